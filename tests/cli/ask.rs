use crate::sandbox::*;

const CART: &str = "Library/src/shop/cart.py.md";
const ASK: &str = "libdoc ask Update the documentation for src/shop/cart.py to include its limits";

/// A project whose writer is `script`, which finds its prompts in `../prompt.N`, counted from 0.
fn with_writer(script: &str) -> Sandbox {
    let project = Sandbox::documented(SHOP);
    project.write("../writer", format!("n=$(ls .. | grep -c '^prompt')\ncat > ../prompt.$n\n{script}\n"));
    project
}

fn prose(project: &Sandbox, command: &str) -> Ran {
    project.run(&format!("LIBDOC_WRITER='sh ../writer' {command}"))
}

#[test]
fn requests_in_words_write_the_pages_that_they_name() {
    let opening = "Generate comprehensive documentation for";
    for (command, expected) in [
        (format!("libdoc ask '{opening} src/shop/cart.py'"), "cart"),
        (format!("libdoc ask {opening} shop/cart.py."), "cart"),
        (format!("libdoc ask {opening}: - src/shop/cart.py - labels.py"), "cart labels"),
        (format!("printf '{opening} the following modules:\\r\\n- shop/c*.py\\r\\n' | libdoc ask -"), "cart checkout"),
        ("echo 'Update the documentation for `src/shop/labels.py`' | libdoc ask".to_owned(), "labels"),
        (
            format!(
                "libdoc ask {opening} src/shop/cart.py, including how it integrates with src/shop/checkout.py && grep -q 'Together with' {CART}"
            ),
            "cart",
        ),
    ] {
        let project = Sandbox::repo(SHOP);
        project.sh(&command);
        assert_eq!(
            project.sh("echo $(basename -s .py.md Library/src/shop/*.py.md)").stdout.trim(),
            expected,
            "{command}"
        );
    }
    let project = Sandbox::repo(SHOP);
    assert_has(&project.run("libdoc ask Document all the shops").exits(2).stderr, &["libdoc generate src/shop"]);
    assert_has(&project.run(&format!("libdoc ask {opening} src/shop/crat.py")).exits(2).stderr, &["src/shop/cart.py?"]);
    assert!(!project.has("Library"));
}

#[test]
fn the_banner_can_be_pasted_whole() {
    let project = Sandbox::documented(SHOP);
    project.replace("configs/base.yml", "50", "80");
    project.replace("src/shop/cart.py", "return 0", "return 1");
    project.sh("libdoc hooks run > ../banner && grep -q 'libdoc ask' ../banner && libdoc ask < ../banner");
    assert_eq!(project.stale("").len(), 1, "only the configuration reference is left");
}

#[test]
fn an_answer_is_stored_as_a_labelled_note_with_links_and_cannot_break_out() {
    let project = with_writer(
        "cat <<'END'\n## 10. More\n`Cart.add` is called by `shop.checkout.restore` in `src/shop/checkout.py`, under the key `max_items`.\n\
         It gives `None`, a `list` or `os.path.join`.\n<!-- /libdoc:note -->\n<script>x</script>\n\n```python\nCart().add(1)\nEND",
    );
    assert_lacks(&prose(&project, ASK).exits(0).stderr, &["warning"]);
    assert_has(&project.read("../prompt.0"), &["its limits", "Called by** `checkout.restore`", "def total(cart):"]);
    assert!(!project.has("../prompt.1"));
    let page = project.read(CART);
    assert_has(
        &page,
        &[
            "**Model-written**, on request: its limits",
            "[`Cart.add`](#cartadd)",
            "(checkout.py.md#restore)",
            "(checkout.py.md)",
            "configuration.md#key-max_items)",
        ],
    );
    assert_eq!((page.matches("\n## ").count(), page.matches("\n<!-- /libdoc:note -->").count()), (9, 1));
    assert_lacks(&page, &["\n<script>", "not found"]);
    project.sh("libdoc check && echo >> src/shop/cart.py && libdoc update && git checkout src && libdoc update");
    assert_eq!(project.read(CART), page);
}

#[test]
fn what_is_unknown_gets_one_retry_and_then_a_flag() {
    let wrong = "echo 'See `Cart.empty`, `src/shop/bag.py`, `config.max_bags` and the key `bag_limit`.'; printf '```python\\ndef (\\n```\\n'";
    let project = with_writer(&format!("if [ $n = 0 ]; then {wrong}; else echo 'See `total`.'; fi"));
    prose(&project, ASK).exits(0);
    assert_has(&project.read("../prompt.1"), &["`Cart.empty` is not in the repository", "does not parse"]);
    assert_lacks(&project.read(CART), &["Cart.empty", "⚠"]);
    let project = with_writer(wrong);
    assert_has(&prose(&project, ASK).exits(0).stderr, &["its note is flagged"]);
    assert!(project.has("../prompt.1") && !project.has("../prompt.2"));
    assert_has(
        &visible(&project.read(CART)),
        &["not found in the repository: Cart.empty, src/shop/bag.py, config.max_bags and bag_limit."],
    );
    assert_lacks(&project.read(CART), &["def ("]);
}

#[test]
fn a_failed_empty_endless_or_slow_answer_leaves_the_page_as_it_was() {
    for (script, message) in [
        ("echo words; echo 'no credit' >&2; exit 3", "no credit"),
        ("echo", "empty"),
        ("yes", "more than 64 KiB"),
        ("sleep 600", "--timeout"),
    ] {
        let project = with_writer(script);
        let timeout = if script.starts_with("sleep") { 1 } else { 100 };
        assert_has(&prose(&project, &format!("{ASK} --timeout {timeout}")).exits(1).stderr, &[CART, message]);
        assert_eq!(project.sh("git status --porcelain").stdout, "");
    }
}

#[test]
fn without_a_writer_the_facts_are_renewed_and_no_file_can_name_one() {
    let project = with_writer("echo words");
    project.replace("src/shop/cart.py", "return 0", "return 1");
    assert_has(&project.run(ASK).exits(1).stderr, &["LIBDOC_WRITER"]);
    project.sh("libdoc check && git config libdoc.autoUpdate true && echo 'x = 1' >> src/shop/cart.py");
    prose(&project, "libdoc hooks run --after-pull").exits(0);
    project.write("libdoc.toml", "writer = 'sh ../writer'");
    project.run(ASK).exits(2);
    assert!(!project.has("../prompt.0"));
}

#[test]
fn a_batch_resumes_and_only_outdated_notes_are_rewritten() {
    let project = with_writer(
        "grep -q 'page of `src/shop/labels' ../prompt.$n && [ $n -lt 3 ] && exit 1\nlibdoc -q status >/dev/null\necho \"Answer $n.\"",
    );
    assert_has(&prose(&project, "libdoc generate --all --explain --jobs 1").exits(1).stderr, &["[3/3]"]);
    assert_has(
        &prose(&project, "libdoc generate --all --explain").exits(0).stdout,
        &["Wrote 1 note; 2 already up to date."],
    );
    project.replace("Library/src/shop/labels.py.md", "Answer 3.", "My own answer.");
    project.sh(
        "echo '# A comment.' >> src/shop/checkout.py && echo 'x = 1' | tee -a src/shop/cart.py >> src/shop/labels.py",
    );
    project.sh("libdoc update && libdoc check");
    assert_has(&project.read(CART), &["Possibly outdated", "Answer 0."]);
    assert_has(
        &prose(&project, "libdoc update --explain").exits(0).stderr,
        &["labels.py.md: an outdated model-written note was edited by hand"],
    );
    assert_has(&project.read(CART), &["Answer 4."]);
    assert_lacks(&project.read(CART), &["Possibly outdated", "Answer 0."]);
    assert_has(&project.read("Library/src/shop/labels.py.md"), &["Possibly outdated", "My own answer."]);
    assert!(!project.has("../prompt.5"));
    project.sh("libdoc check");
}

const KILN: &str = r#"
--- configs/base.yml
model: none
heat: 900
glazed: false
--- configs/models/raku-2.yml
heat: 1000
glazed: true
--- configs/hot.yml
base_config: base.yml
heat: 1300
--- fire.py
import types, yaml
from kiln import bake, glaze

def load(path, overrides=()):
    values = yaml.safe_load(open("configs/base.yml"))
    values.update(yaml.safe_load(open(path)))
    values.update(override.split("=") for override in overrides)
    if values["model"] != "none":
        values.update(yaml.safe_load(open(f"configs/models/{values['model']}.yml")))
    return types.SimpleNamespace(**values)

def main(path):
    config = load(path)
    bake(config.heat)
    if config.glazed:
        glaze()

if __name__ == "__main__":
    main(input())
--- kiln.py
def bake(heat): ...
def glaze(): ...
--- tests/test_kiln.py
from kiln import bake
def test_bake(): bake(1)
"#;

#[test]
fn a_question_runs_the_command_that_answers_it() {
    let project = Sandbox::repo(KILN);
    for (question, command, answer) in [
        ("What breaks if I change bake?", "impact --symbol bake", "main in fire.py"),
        ("which tests should I run after changing `bake`", "impact --tests --symbol bake", "tests/test_kiln.py"),
        ("what is heat for raku-2", "config heat --set model=raku-2", "heat = 1000"),
        ("What is the value of heat in hot.yml?", "config heat --config configs/hot.yml", "heat = 1300"),
        ("how does fire.py get to glaze()?", "path fire.py glaze", "when config.glazed"),
        ("how does a run get to glaze with model=raku-2", "path fire.py glaze --set model=raku-2", "kiln.py:2"),
        ("what is switched off", "reach fire.py", "kiln.py: glaze"),
        ("If I change the default of heat, what breaks?", "impact --symbol heat", "Changed keys (1)"),
        ("What does bake in kiln.py do?", "show kiln.py:bake", "def bake(heat)"),
        ("who calls bake in kiln.py", "show kiln.py:bake", "fire.py:14"),
    ] {
        let ran = project.sh(&format!("libdoc ask '{question}'"));
        assert_has(&ran.stderr, &[&format!("libdoc {command}\n")]);
        assert_has(&ran.stdout, &[answer]);
    }
    assert_eq!(project.sh("libdoc ask --format json what is heat").json()["values"]["heat"]["value"], 900);
    assert_has(&project.run("libdoc ask what is heat for raku-3").exits(2).stderr, &["did you mean `raku-2`"]);
    assert_has(&project.run("libdoc ask what breaks if I change bkae").exits(1).stdout, &["kiln.py:bake"]);
    assert_has(&project.run("libdoc ask what is going on here").exits(2).stderr, &["libdoc search"]);
    assert_has(&project.run("libdoc ask why is kiln.py so short").exits(2).stderr, &["does not know this question"]);
    assert_has(&project.run("libdoc ask what is heat for raku-2 and model=none").exits(2).stderr, &["two values"]);
    assert!(!project.has("Library"));
}

#[test]
fn the_prompt_says_how_a_run_gets_there() {
    let project = Sandbox::documented(KILN);
    project.write("../writer", "cat > ../prompt\necho Bakes.\n");
    prose(&project, "libdoc generate kiln.py --explain").exits(0);
    assert_has(&project.read("../prompt"), &["How a run gets here", "fire.py:14  main", "**Called by** `fire.main`"]);
}

#[test]
fn init_adds_to_the_files_of_assistants_and_overwrites_nothing() {
    let project = Sandbox::repo(SHOP);
    project.sh("libdoc init");
    assert!(!project.has(".mcp.json") && !project.has("AGENTS.md"));
    let server = |project: &Sandbox| {
        let all: serde_json::Value =
            serde_json::from_str(project.read(".mcp.json").trim_start_matches('\u{feff}')).unwrap();
        all["mcpServers"]["libdoc"]["args"][0].clone()
    };
    project.sh("libdoc init --agents");
    assert_eq!(server(&project), "mcp");
    assert!(project.read("AGENTS.md").starts_with("## libdoc\n"));
    for (before, after) in [
        ("\u{feff}{\r\n  \"z\": 1.50,\r\n  \"mcpServers\": {", "\r\n    \"other\": {\"command\": \"x\"}\r\n  }\r\n}"),
        ("{", "\"z\": []}"),
        ("{\"mcpServers\":{", "}}"),
    ] {
        project.write(".mcp.json", [before, after].concat());
        project.sh("rm AGENTS.md && printf '# Mine\\r\\nBe brief.' > CLAUDE.md && ln -s CLAUDE.md AGENTS.md");
        project.sh("libdoc init --agents && cat .mcp.json CLAUDE.md > ../first");
        project.sh("libdoc init --agents && cat .mcp.json CLAUDE.md | cmp - ../first && test -L AGENTS.md");
        assert!(project.read(".mcp.json").starts_with(before) && project.read(".mcp.json").ends_with(after));
        assert_eq!(server(&project), "mcp");
        assert!(project.read("CLAUDE.md").starts_with("# Mine\r\nBe brief.\r\n\r\n## libdoc\r\n"));
    }
    project.write(".mcp.json", "{ // mine\n}");
    assert_has(&project.run("libdoc init --agents").exits(2).stderr, &[".mcp.json: is not a JSON object", "line 1"]);
    assert_eq!(project.read(".mcp.json"), "{ // mine\n}");
}
