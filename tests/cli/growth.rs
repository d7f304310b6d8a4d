//! What the answers are at the limits that keep the work in step with the input. `benches/scaling.rs` times these shapes.

use crate::sandbox::*;

/// `#` is the turn, and `§` the next one.
fn repeated(text: &str, times: usize) -> String {
    (0..times).map(|turn| text.replace('#', &turn.to_string()).replace('§', &(turn + 1).to_string())).collect()
}

#[test]
fn of_many_tests_that_share_a_helper_the_page_names_the_first_and_dump_has_all() {
    let project = Sandbox::documented(&format!(
        "--- a.py\ndef f(): ...\n--- tests/test_a.py\nimport a\ndef helper():\n    a.f()\n{}\
         class TestLate:\n    def test_it(self):\n        helper()\n--- tests/test_b.py\nfrom test_a import helper\n\
         def test_other():\n    helper()\n",
        repeated("def test_#():\n    helper()\n", 120)
    ));
    assert_has(&project.page("a.py"), &["test_0, test_1, test_2 and more through helper", "test_other"]);
    let tests = project.symbol("a.py", "f")["tested_by"].clone();
    assert_eq!(tests.as_array().unwrap().len(), 122);
    assert_eq!(tests[119], "tests/test_a.py::test_119");
}

#[test]
fn a_very_long_chain_to_a_change_is_cut_and_says_where_it_goes_on() {
    let project = Sandbox::repo(&format!("--- a.py\ndef f0(): ...\n{}", repeated("def f§():\n    f#()\n", 60)));
    let impact = project.sh("libdoc impact --symbol f0 --format json").json();
    let affected = impact["affected"].as_array().unwrap();
    let end = |name: &str| {
        let entry = affected.iter().find(|it| it["symbol"] == name).unwrap();
        entry["chain"].as_array().unwrap().last().unwrap().clone()
    };
    assert_eq!((&end("f60")["symbol"], end("f60")["because"].is_string()), (&"f10".into(), true));
    assert_eq!((&end("f10")["symbol"], end("f10")["because"].is_string()), (&"f0".into(), false));
}

#[test]
fn a_return_far_above_a_raise_is_not_forgotten() {
    let body = repeated("    y = #\n", 1100);
    let project =
        Sandbox::documented(&format!("--- a.py\ndef f(x):\n    if x:\n        return 1\n{body}    raise KeyError\n"));
    assert_has(&project.page("a.py"), &["KeyError, unless an earlier exit is taken"]);
}

#[test]
fn a_table_of_more_classes_than_the_limit_gives_an_unresolved_call() {
    let unresolved = |count: usize| {
        let (classes, entries) = (repeated("class C#:\n    def run(self): ...\n", count), repeated("C#, ", count));
        let project =
            Sandbox::new(&format!("--- a.py\n{classes}TABLE = [{entries}]\ndef make(at):\n    return TABLE[at]()\n"));
        project.symbol("a.py", "make")["unresolved_calls"].as_array().unwrap().len()
    };
    assert_eq!((unresolved(150), unresolved(250)), (0, 1));
}

#[test]
fn the_cache_follows_no_link() {
    let name = "a".repeat(64);
    let project = Sandbox::new(&format!("--- a.py\ndef f(): ...\n--- data/{name}\nMine.\n"));
    for link in ["mkdir .libdoc-cache; ln -s ../data .libdoc-cache/models", "ln -s data .libdoc-cache"] {
        project.sh(&format!("rm -rf Library .libdoc-cache; {link}; libdoc generate --all"));
        assert_eq!(project.sh("ls -A data").stdout.trim(), name);
    }
}

#[test]
fn the_cache_drops_the_models_of_text_that_is_gone() {
    let project = Sandbox::documented("--- a.py\ndef f(): ...\n--- b.py\ndef g(): ...\n");
    project.sh("for name in h i j; do echo \"def $name(): ...\" >> a.py; libdoc stale; done");
    assert_eq!(project.sh("ls .git/libdoc/models* | wc -l").stdout.trim(), "2");
}
