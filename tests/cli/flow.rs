//! Calls that are found by following values. The cases are in `tests/fixtures/calls/`.

use crate::sandbox::*;
use itertools::Itertools;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// A project from one section of a fixture. A paragraph of one code span names the file that follows it.
#[derive(Default)]
struct Case {
    title: String,
    files: Vec<(String, String)>,
}

fn cases(fixture: &str) -> Vec<Case> {
    let path = format!("{}/tests/fixtures/calls/{fixture}.md", env!("CARGO_MANIFEST_DIR"));
    let (markdown, mut cases, mut name) = (std::fs::read_to_string(path).unwrap(), Vec::<Case>::new(), None);
    for ((before, _), (event, span), (after, _)) in Parser::new(&markdown).into_offset_iter().tuple_windows() {
        match (before, event, after) {
            (_, Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }), _) => {
                cases.push(Case { title: markdown[span].trim().to_owned(), ..Case::default() })
            }
            (Event::Start(Tag::Paragraph), Event::Code(path), Event::End(TagEnd::Paragraph)) => name = Some(path),
            (Event::Start(Tag::CodeBlock(_)), Event::Text(text), _) => {
                let path = name.take().map_or("main.py".to_owned(), |path| path.to_string());
                cases.last_mut().unwrap().files.push((path, text.to_string()));
            }
            _ => {}
        }
    }
    assert!(!cases.is_empty());
    cases
}

/// For each path and line with a call, the comment that describes it.
fn comments(dump: &Value) -> BTreeMap<(String, usize), String> {
    let mut found = BTreeMap::<_, [BTreeSet<&str>; 3]>::new();
    for module in dump["modules"].as_array().unwrap() {
        for symbol in module["symbols"].as_array().unwrap() {
            for (kind, field) in ["callers", "possible_callers", "unresolved_calls"].into_iter().enumerate() {
                for call in symbol[field].as_array().unwrap() {
                    let path = call["path"].as_str().or(module["path"].as_str()).unwrap().to_owned();
                    let line = found.entry((path, call["line"].as_u64().unwrap() as usize)).or_default();
                    line[kind].insert(symbol["name"].as_str().unwrap());
                }
            }
        }
    }
    let comment = |[certain, possible, unknown]: [BTreeSet<&str>; 3]| {
        let lists = [("calls", certain), ("may call", possible)].into_iter().filter(|(_, names)| !names.is_empty());
        let lists = lists.map(|(verb, names)| format!("{verb}: {}", names.iter().join(", ")));
        lists.chain((!unknown.is_empty()).then(|| "unknown".to_owned())).join("; ")
    };
    found.into_iter().map(|(place, names)| (place, comment(names))).collect()
}

fn check(fixture: &str) {
    let mut faults = Vec::new();
    for Case { title, files } in cases(fixture) {
        let project = Sandbox::new("");
        files.iter().for_each(|(path, text)| project.write(path, text));
        let found = comments(&project.sh("libdoc dump").json());
        for (path, text) in &files {
            for (line, number) in text.lines().zip(1..) {
                let actual = found.get(&(path.clone(), number)).map_or("nothing", String::as_str);
                let expected = line.split_once("  # ").or(line.split_once(" // ")).map(|(_, comment)| comment);
                if expected.map_or(actual.contains("may call"), |expected| expected != actual) {
                    faults.push(format!("{title}\n  {path}:{number}: {}\n  found: {actual}", line.trim()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn values() {
    check("values");
}

#[test]
fn classes() {
    check("classes");
}

#[test]
fn libraries() {
    check("libraries");
}

#[test]
fn rust() {
    check("rust");
}

const TRAINER: &str = r#"
--- app/__init__.py
--- app/layers.py
class Layer:
    def run(self): ...

class Dense(Layer):
    def run(self): ...

class Sparse(Layer):
    def run(self): ...

def pick(config):
    if config.kind == "dense":
        return Dense
    return Sparse

def run_any(layer: Layer):
    layer.run()
--- app/steps.py
from app.layers import pick

def step(config):
    apply(config, pick(config)())

def apply(config, layer):
    if config.is_training:
        layer.run()

def unused(): ...
--- app/train.py
import jax
from app.steps import step

def compiled(function):
    return jax.jit(function)

def main(config, hook):
    compiled(step)(config)
    hook()

if __name__ == "__main__":
    main(None, None)
--- tests/test_steps.py
from app.layers import pick

def test_pick(config):
    for layer in [pick(config)()]:
        layer.run()
"#;

#[test]
fn path_gives_each_step_with_its_line_and_condition() {
    let project = Sandbox::new(TRAINER);
    let found = project.sh("libdoc path app/train.py Dense.run --format json").json();
    let step = |step: &Value| ["symbol", "line", "certain", "when"].map(|field| step[field].to_string()).join(" ");
    assert_eq!(
        found["path"].as_array().unwrap().iter().map(step).collect_vec(),
        [
            r#"null 12 true "__name__ == \"__main__\"""#,
            r#""main" 8 false null"#,
            r#""step" 4 true null"#,
            r#""apply" 8 false "config.is_training and kind is dense""#,
            r#""Dense.run" 5 true null"#
        ]
    );
    assert_has(&project.sh("libdoc path main step").all(), &["app/train.py:8  main\n    may call, through jax.jit\n"]);
}

#[test]
fn path_prefers_certain_calls_to_a_shorter_chain() {
    let project = Sandbox::new(
        "--- a.py\ndef goal(): ...\ndef via(): goal()\ndef start(action=goal):\n    action()\n    via()\n",
    );
    let found = project.sh("libdoc path start goal --format json").json();
    assert_eq!(field_of_each(&found["path"], "symbol"), ["start", "via", "goal"]);
}

#[test]
fn path_exits_1_without_a_chain_or_with_an_unclear_name() {
    let project = Sandbox::new(TRAINER);
    assert_has(&project.run("libdoc path main unused").exits(1).all(), &["No chain of calls from `main` to `unused`"]);
    assert_eq!(project.run("libdoc path main unused --format json").exits(1).json()["path"], serde_json::json!([]));
    assert_has(&project.run("libdoc path main run").exits(1).all(), &["Dense.run", "Sparse.run"]);
    assert_has(&project.run("libdoc path mian step").exits(1).all(), &["main"]);
}

#[test]
fn pages_word_possible_and_unknown_calls() {
    let project = Sandbox::new(TRAINER);
    let [layers, steps, train] =
        ["layers", "steps", "train"].map(|name| visible(&project.page(&format!("app/{name}.py"))));
    assert_has(&layers, &["Reached from the entry point train.py.", "Overrides Layer.run, which run_any calls."]);
    assert_has(&layers, &["(through parameter layer, when kind is dense)"]);
    assert_has(&steps, &["Possibly called by train.main (through jax.jit)"]);
    assert_has(&train, &["steps.step (possibly, through jax.jit)", "hook (target unknown)"]);
    assert_eq!(field_of_each(&project.symbol("app/train.py", "main")["unresolved_calls"], "text"), ["hook"]);
}

#[test]
fn a_test_reaches_what_it_may_call() {
    let project = Sandbox::new(TRAINER);
    let tests = |name: &str| project.symbol("app/layers.py", name)["tested_by"].to_string();
    assert_has(&tests("Sparse.run"), &["test_pick"]);
    assert_eq!(tests("Layer.run"), "[]");
    project.write("tests/test_train.py", "from app.train import main\ndef test_main():\n    main(None, None)\n");
    assert_has(
        &visible(&project.page("app/steps.py")),
        &["as tests of its callers: test_train.py (through train.main)"],
    );
}

#[test]
fn a_bad_library_row_is_refused_with_its_place() {
    for (row, cause) in [
        ("names = [\"a.b\"]\ndoes = \"warps\"", "wraps"),
        ("names = [\"a.b\"]\ndoes = \"calls\"\narguments = [-1]", "a position such as 0"),
        ("does = \"calls\"", "names"),
        ("names = [\"a.b()\"]\ndoes = \"calls\"", "entry 1 of `libraries` has \"a.b()\" for a name"),
        ("names = [\"a.b\"]\ndoes = \"calls\"\narguments = [\"0\"]", "a position without quotes"),
        ("names = [\"a.b\"]\ndoes = \"runs\"", "without `methods`"),
        ("names = [\"a.b\"]\ndoes = \"python\"", "only built-in rows"),
        ("names = [\"a.b\"]\ndoes = \"returns\"\npasses = \"rest\"", "has `passes`"),
    ] {
        let project = Sandbox::new(&format!("--- a.py\n--- libdoc.toml\n[[libraries]]\n{row}\n"));
        assert_has(&project.run("libdoc dump").exits(2).all(), &["libdoc.toml", cause]);
    }
}

#[test]
fn a_table_past_the_limit_leaves_its_call_unresolved() {
    let table = |size: usize| {
        let functions = (0..size).map(|n| format!("def f{n}(): ...\n")).join("");
        let items = (0..size).map(|n| format!("f{n}")).join(", ");
        let project = Sandbox::new(&format!("--- a.py\n{functions}def run(n):\n    [{items}][n]()\n"));
        project.symbol("a.py", "run")["unresolved_calls"].as_array().unwrap().len()
    };
    assert_eq!((table(150), table(250)), (0, 1));
}

#[test]
fn lists_of_functions_do_not_count_toward_the_limit_on_collections() {
    let functions = (0..60).map(|n| format!("def f{n}(): ...\n")).join("");
    let lists = (0..60).map(|n| format!("{n}: [f{n}]")).join(", ");
    let project = Sandbox::new(&format!("--- a.py\n{functions}def run(n, m):\n    {{{lists}}}[n][m]()\n"));
    assert_eq!(project.symbol("a.py", "run")["unresolved_calls"], Value::Array(Vec::new()));
    assert_eq!(project.symbol("a.py", "f59")["possible_callers"][0]["symbol"], "run");
}

#[test]
fn past_the_limit_on_values_collections_are_given_up_before_functions() {
    let lists = (0..250).map(|n| format!("{n}: [f]")).join(", ");
    let project =
        Sandbox::new(&format!("--- a.py\ndef f(): ...\ndef g(): ...\ndef run(k):\n    {{'a': g, {lists}}}[k]()\n"));
    assert_eq!(project.symbol("a.py", "g")["possible_callers"][0]["symbol"], "run");
    assert_eq!(project.symbol("a.py", "run")["unresolved_calls"].as_array().unwrap().len(), 1);
}

/// Files are solved in the order of their paths, so the test names them anew for each order.
#[test]
fn the_order_of_files_and_the_number_of_threads_change_nothing() {
    let cases = ["values", "classes", "libraries"].into_iter().flat_map(cases).filter(|case| case.files.len() == 1);
    let texts = cases.map(|case| case.files[0].1.clone()).collect_vec();
    let linked = [
        "def apply(f, x):\n    return f(x)\nTABLE = []\ndef run():\n    for f in TABLE:\n        f().go()\n",
        "from @0 import TABLE, apply\nclass A:\n    def go(self): ...\ndef make(_):\n    return A\nTABLE.append(apply(make, 1))\n",
        "from @0 import TABLE\nfrom @1 import A\nclass B(A):\n    def go(self): ...\nTABLE.append(B)\n",
    ];
    let texts = linked.map(str::to_owned).into_iter().chain(texts).collect_vec();
    let calls = |seed: u64| {
        let mut names = (0..texts.len()).map(|n| format!("m{n:03}")).collect_vec();
        fastrand::Rng::with_seed(seed).shuffle(&mut names);
        let project = Sandbox::new("");
        for (name, text) in names.iter().zip(&texts) {
            project.write(&format!("{name}.py"), text.replace("@0", &names[0]).replace("@1", &names[1]));
        }
        let found = comments(&project.sh(&format!("RAYON_NUM_THREADS={} libdoc dump", 1 + seed % 4)).json());
        let original = |path: &str| names.iter().position(|name| path.starts_with(name)).unwrap();
        found.into_iter().map(|((path, line), comment)| ((original(&path), line), comment)).collect::<BTreeMap<_, _>>()
    };
    let first = calls(0);
    assert_eq!(first[&(0, 6)], "may call: A, A.go, B, B.go");
    (1..8).for_each(|seed| assert_eq!(calls(seed), first, "seed {seed}"));
}

#[test]
fn path_does_not_leave_a_wrapper_for_another_callers_function() {
    let project = Sandbox::new(
        "--- a.py\ndef timed(f, *args):\n    f(*args)\ndef load(): ...\ndef save(): ...\n\
         def read():\n    timed(load)\ndef write():\n    timed(save)\n",
    );
    project.sh("libdoc path read load && libdoc path timed save");
    project.run("libdoc path read save").exits(1);
}

#[test]
fn a_certain_call_states_the_branch_that_picks_its_target() {
    let project = Sandbox::new(TRAINER);
    project.write("main.py", "from app.layers import pick\ndef main(config):\n    pick(config)().run()\n");
    let found = project.sh("libdoc path main.main Dense.run --format json").json();
    assert_eq!((&found["path"][0]["certain"], &found["path"][0]["when"]), (&true.into(), &"kind is dense".into()));
    assert_has(&visible(&project.page("app/layers.py")), &["Called by main.main (when kind is dense)"]);
}

#[test]
fn path_takes_a_function_over_the_module_of_the_same_name() {
    let project = Sandbox::new("--- main.py\ndef goal(): ...\ndef main():\n    goal()\n");
    assert_has(&project.sh("libdoc path main goal").all(), &["main.py:3  main"]);
}

#[test]
fn a_tables_key_is_a_condition_only_if_nothing_else_reads_the_table() {
    let when = |other_use: &str| {
        let project = Sandbox::new(&format!(
            "--- a.py\nimport enum\nclass Kind(enum.Enum):\n    DENSE = 'dense'\ndef dense(): ...\n\
             TABLE = {{Kind.DENSE: [dense]}}\ndef run(config):\n    TABLE[config.kind][0]()\n{other_use}\n"
        ));
        project.symbol("a.py", "dense")["possible_callers"][0]["when"].clone()
    };
    assert_eq!(when("known = 1 in TABLE"), "kind is dense");
    assert_eq!([when("print(TABLE.values())"), when("TABLE[input()]")], [Value::Null, Value::Null]);
}
