use crate::sandbox::*;
use serde_json::json;

const APP: &str = r#"
--- configs/base.yml
width: 8
depth: 2
block: dense
--- configs/wide.yml
base_config: base.yml
width: 64
block: dense
--- configs/sparse.yml
base_config: base.yml
block: sparse
--- app/__init__.py
--- app/layers.py
SCALE = 2

def dense(config):
    """Dense."""
    return config["width"] * SCALE

def sparse(config):
    return config["depth"]

def unused():
    return "nothing"
--- app/train.py
import sys, yaml
from app import layers

def step(config):
    if config["block"] == "sparse":
        return layers.sparse(config)
    return layers.dense(config)

def main():
    config = yaml.safe_load(open("configs/base.yml"))
    step(config)

if __name__ == "__main__":
    main()
--- app/events.py
import somelib

class Listener:
    def on_event(self):
        return "heard"

def callback():
    return "called"

def listen():
    somelib.subscribe(Listener(), callback)

def connect():
    return "connected"

def later():
    from app import plugin

def page():
    return open("app/page.html").read()
--- app/plugin.py
print("loaded")
--- app/page.html
<p>
--- tests/conftest.py
import pytest
from app.events import connect

@pytest.fixture
def link():
    return connect()

@pytest.fixture
def session(link):
    return link
--- tests/test_dense.py
from app.layers import dense

def test_dense():
    dense({})
--- tests/test_events.py
from app import events

def test_listen():
    events.listen()
    events.later()
--- tests/test_page.py
from app.events import page

def test_page():
    page()
--- tests/test_program.py
import subprocess

def test_program():
    subprocess.run(["python", "-m", "app.train"])
--- tests/test_session.py
def test_session(session):
    pass
"#;

fn tests(project: &Sandbox, options: &str) -> String {
    let listed = project.sh(&format!("libdoc impact --tests {options}")).stdout;
    listed.replace("tests/test_", "").replace(".py\n", " ").trim().to_owned()
}

#[test]
fn each_change_chooses_the_tests_that_can_notice_it() {
    let all = "dense events page program session";
    for (path, old, new, expected) in [
        ("app/layers.py", "* SCALE", "+ SCALE", "dense program"),
        ("app/layers.py", "[\"depth\"]", "[\"depth\"] + 1", "program"),
        ("app/layers.py", "nothing", "none", ""),
        ("app/layers.py", "Dense.", "Thick.", ""),
        ("app/layers.py", "def unused", "# Spare.\ndef added(): ...\ndef unused", ""),
        ("app/layers.py", "SCALE = 2", "SCALE = 3", "dense program"),
        ("app/layers.py", "def unused", "def renamed", "dense program"),
        ("app/layers.py", "def unused():", "def unused(:", "dense program"),
        ("app/events.py", "heard", "seen", "events"),
        ("app/events.py", "called", "run", "events"),
        ("app/events.py", "connected", "open", "session"),
        ("app/events.py", "import somelib", "import somelib, os", all),
        ("app/plugin.py", "loaded", "ready", "events"),
        ("app/page.html", "<p>", "<div>", "page"),
        ("tests/conftest.py", "return link", "return [link]", "session"),
        ("tests/test_page.py", "    page()", "    assert page()", "page"),
    ] {
        let project = Sandbox::repo(APP);
        project.replace(path, old, new);
        assert_eq!(tests(&project, ""), expected, "{path}: {new}");
    }
    let project = Sandbox::repo(APP);
    project.add("--- README.md\nHello.\n--- tests/test_new.py\ndef test_new(): ...");
    assert_eq!(tests(&project, ""), "new");
    project.sh("rm tests/test_new.py app/layers.py");
    assert_eq!(tests(&project, ""), "dense program");
    project.sh("git checkout . && echo pytest > requirements.txt");
    assert_eq!(tests(&project, ""), all);
}

#[test]
fn a_range_and_a_symbol_give_what_the_working_tree_does() {
    let project = Sandbox::documented(APP);
    project.replace("app/layers.py", "[\"depth\"]", "[\"depth\"] + 1");
    let edited = project.sh("libdoc impact --format json").json();
    assert_eq!(edited["changed"], json!([{"path": "app/layers.py", "symbol": "sparse", "change": "code", "line": 7}]));
    assert_eq!(field_of_each(&edited["affected"], "symbol"), ["step", "main", "null"]);
    assert_eq!(edited["entry_points"], json!(["app/train.py"]));
    assert_eq!(edited["pages"], json!(["Library/app/layers.py.md"]));
    assert_eq!(field_of_each(&edited["configs"], "path"), ["configs/sparse.yml"]);
    let chain = &edited["chains"]["tests/test_program.py"];
    assert_eq!(field_of_each(chain, "symbol"), ["null", "test_program", "null", "main", "step", "sparse"]);
    assert_eq!(field_of_each(chain, "line")[4], "6");
    project.commit();
    for options in ["HEAD^..HEAD", "HEAD^", "HEAD^...", "--symbol layers.sparse"] {
        assert_eq!(project.sh(&format!("libdoc impact {options} --format json")).json(), edited, "{options}");
    }
    assert_eq!(project.sh("libdoc impact").stdout, "No code and no configuration key changed.\n");
    assert_eq!(project.run("libdoc impact --tests --symbol nowhere").exits(1).stdout, "");
    assert_has(&project.run("libdoc impact nowhere").exits(2).stderr, &["`nowhere` is no commit"]);
}

#[test]
fn a_key_affects_its_readers_and_the_files_that_inherit_it() {
    let project = Sandbox::repo(APP);
    project.replace("configs/base.yml", "width: 8", "width: 16");
    for options in ["", "--symbol width"] {
        let found = project.sh(&format!("libdoc impact {options} --format json")).json();
        assert_eq!(found["keys"], json!(["width"]));
        assert_eq!(found["affected"][0]["chain"][0]["because"], "reads `width`");
        assert_eq!(field_of_each(&found["configs"], "path"), ["configs/base.yml", "configs/sparse.yml"]);
        assert_eq!(tests(&project, options), "dense program");
    }
}

#[test]
fn rust_tests_are_chosen_through_calls_traits_and_the_program() {
    let files = r#"
--- Cargo.toml
[package]
name = "till"
--- src/lib.rs
pub struct Coin(pub u32);
impl std::fmt::Display for Coin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "coin")
    }
}
pub fn double(n: u32) -> u32 {
    n * 2
}
#[test]
fn doubles() {
    assert_eq!(double(1), 2);
}
--- src/main.rs
fn main() {
    till::double(3);
}
--- tests/coin.rs
#[test]
fn shows() {
    till::Coin(1).to_string();
}
--- tests/program.rs
#[test]
fn runs() {
    std::process::Command::new(env!("CARGO_BIN_EXE_till"));
}
"#;
    for (old, new, expected) in
        [("n * 2", "n + n", "src/lib.rs\ntests/program.rs\n"), ("\"coin\"", "\"cent\"", "tests/coin.rs\n")]
    {
        let project = Sandbox::repo(files);
        project.replace("src/lib.rs", old, new);
        assert_eq!(project.sh("libdoc impact --tests").stdout, expected);
    }
}

#[test]
fn the_comment_is_short_and_keeps_names_as_text() {
    let project = Sandbox::repo(APP);
    let functions: String = (0..200).map(|number| format!("def f{number}(): ...\n")).collect();
    project.write("app/<b>@x.py", functions);
    project.replace("app/layers.py", "* SCALE", "+ SCALE");
    let comment = project.sh("libdoc impact --format markdown").stdout;
    assert!(comment.starts_with("<!-- libdoc:impact -->\n") && comment.lines().count() < 70, "{comment}");
    assert_has(&visible(&comment), &["app/<b>@x.py", "tests/test_dense.py: runs test_dense → calls dense"]);
}

#[test]
#[ignore = "needs jq, which .ci/run installs"]
fn the_action_posts_one_comment_and_then_updates_it() {
    let project = Sandbox::new(
        r#"
--- bin/gh
case "$*" in
*--method*) echo "$*" >>sent ;;
*/pulls*) cat pulls.json ;;
*) cat comments.json ;;
esac
--- event.json
{"workflow_run": {"head_sha": "abc", "head_repository": {"id": 2}}}
--- pulls.json
[{"number": 5, "head": {"sha": "abc", "repo": {"id": 1}}}]
[{"number": 7, "head": {"sha": "abc", "repo": {"id": 2}}}]
--- comments.json
[{"id": 1, "user": {"type": "User"}, "body": "<!-- libdoc:impact --> A person's."}]
--- report.md
<!-- libdoc:impact -->
Text.
"#,
    );
    let script = format!("{}/scripts/post-impact.sh", env!("CARGO_MANIFEST_DIR"));
    let post = format!(
        "chmod +x bin/gh && PATH=$PWD/bin:$PATH GITHUB_REPOSITORY=o/r GITHUB_EVENT_PATH=event.json sh '{script}' report.md"
    );
    project.sh(&post);
    project.replace("comments.json", "User", "Bot");
    project.sh(&post);
    let expected = ["POST repos/o/r/issues/7/comments", "PATCH repos/o/r/issues/comments/1"];
    assert_eq!(
        project.read("sent"),
        expected.map(|call| format!("api --silent --method {call} --field body=@report.md\n")).concat()
    );
    project.write("report.md", "Anything else.");
    project.run(&post).exits(2);
}

#[test]
fn code_that_is_reached_in_roundabout_ways_is_followed() {
    let files = "--- app/__init__.py\n--- app/io.py\nimport json\ndef load(x):\n    json.load(x)\n--- app/m.py\ndef f():\n    return 1\nclass R:\n    def read(self):\n        return 1\nif __name__ == '__main__':\n    f()\n--- conf/model.yaml\n_target_: app.m.R\n--- tests/test_other.py\ndef test_other():\n    assert 'my app is fine'\n--- tests/test_it.py\nimport pytest, hydra, importlib, subprocess";
    for body in [
        "from app import m; getattr(m, name)()",
        "pytest.importorskip('app.m').f()",
        "importlib.import_module(f'app.{name}').f()",
        "subprocess.run(['python', '-c', 'from app.m import f; f()'])",
        "from app import m; subprocess.run(['python', m.__file__])",
        "from app import io, m; io.load(m.R())",
        "from app import m; print(file=m.R())",
        "hydra.utils.instantiate(hydra.compose('model'))",
    ] {
        let project = Sandbox::repo(&format!("{files}\ndef test_it(name):\n    {body}"));
        project.sh("sed -i 's/return 1/return 2/' app/m.py");
        assert_eq!(tests(&project, ""), "it", "{body}");
        project.sh("rm app/m.py");
        assert_eq!(tests(&project, ""), "it", "{body}");
    }
    let project = Sandbox::repo(APP);
    project.sh("rm tests/conftest.py");
    assert_eq!(tests(&project, ""), "dense events page program session");
}

#[test]
fn a_key_that_is_spelled_as_the_program_does_not_run_it() {
    let project = Sandbox::repo(
        "--- tool/__init__.py\n--- tool/__main__.py\ndef main(): ...\nmain()\n\
         --- tests/test_key.py\ndef test_it():\n    assert {'tool': 1}['tool']\n\
         --- tests/test_run.py\nimport subprocess\ndef test_it():\n    subprocess.run(['python', '-m', 'tool'])\n",
    );
    assert_eq!(project.sh("libdoc impact --symbol main --tests").stdout, "tests/test_run.py\n");
}

#[test]
fn words_of_a_message_in_an_attribute_name_no_function() {
    let project = Sandbox::repo(
        r#"
--- Cargo.toml
[package]
name = "tool"
version = "0.1.0"
--- src/lib.rs
pub fn command() {}
pub fn is_valid() {}
#[error("an empty command was given")]
#[check(with = "is_valid(a, b)")]
pub struct Fault;
--- tests/fault.rs
#[test]
fn builds() { let _ = tool::Fault; }
"#,
    );
    let tests =
        |name: &str| project.sh(&format!("libdoc impact --symbol {name} --format json")).json()["tests"].clone();
    assert_eq!([tests("command"), tests("is_valid")], [json!([]), json!(["tests/fault.rs"])]);
}

#[test]
fn a_new_key_in_one_of_two_like_configurations_is_the_only_changed_key() {
    let file = |name: &str| format!("\n--- conf/{name}.yaml\ndefaults: [_self_]\nrate: 1\nepochs: 2");
    let program =
        "--- train.py\nimport hydra\n@hydra.main(config_path='conf')\ndef main(cfg):\n    print(cfg.rate, cfg.epochs)";
    let project = Sandbox::repo(&[program, &file("a"), &file("b")].concat());
    project.replace("conf/b.yaml", "rate: 1", "rate: 1\nextra: 1");
    assert_eq!(project.sh("libdoc impact --format json").json()["keys"], json!(["extra"]));
}

#[test]
fn a_modules_dictionary_brings_its_definitions() {
    let project = Sandbox::repo(
        "
--- nets.py
def small(): ...
--- tests/test_build.py
import nets
def test_build(name):
    nets.__dict__[name]()",
    );
    assert_eq!(project.sh("libdoc impact --symbol small --tests").stdout.trim(), "tests/test_build.py");
}
