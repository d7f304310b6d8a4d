//! The projects in `fixtures/cases`, each a kind of fault, with model-labelled expectations.

use crate::sandbox::*;
use serde_json::Value;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/cases");

fn open(case: &str) -> (Sandbox, Value) {
    let project = Sandbox::new("");
    project.sh(&format!("cp -R '{CASES}/{case}/.' ."));
    let expected: Value = serde_json::from_str(&project.read("expect.json")).unwrap();
    for (link, target) in expected["symlinks"].as_object().into_iter().flatten() {
        project.sh(&format!("ln -s {target} {link}"));
    }
    (project, expected)
}

#[test]
fn every_case_shows_what_it_should_without_a_warning() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let mut count = 0;
    for case in std::fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
        let (project, expected) = open(&case);
        assert_eq!(project.run("libdoc generate --all --strict").code, 0, "{case}");
        let page = squeezed(&project.page(expected["file"].as_str().unwrap()));
        for (list, is_wanted) in [("contains", true), ("absent", false)] {
            for text in expected[list].as_array().unwrap() {
                assert_eq!(page.contains(&squeezed(text.as_str().unwrap())), is_wanted, "{case}: {text} in {page}");
            }
        }
        count += 1;
    }
    assert!(count > 40);
}

/// Silence would pass these cases' own expectations.
#[test]
fn the_cases_about_other_tools_say_what_is_right() {
    for (case, right) in [
        ("absl-alias", "--warmth | 940 | Alias for --heat."),
        ("argparse-help-placeholders", "peak heat (default: 940), 100% safe"),
        ("attrs-private-name", "def __init__(self, glaze: str)"),
        ("cargo-workspace-exclude", "cargo test --manifest-path crates/old/Cargo.toml --lib is_hot"),
        ("click-group", "python mod.py fire --degrees DEGREES\npython mod.py glaze COLOUR"),
        ("base-yaml-paired-with-sibling-schema", "Declared by configs/base.yml and schema.TrainConfig."),
        ("hydra-package-global", "degrees | 940"),
        ("hydra-primary-overrides-base", "degrees | 1260"),
        ("keys-credited-to-empty-subclass", "Declared by oven.OvenConfig"),
        ("never-read-key-of-base-class", "heat | 200 | int | ovens.py"),
        ("nnx-last-rule-wins", "P('data', 'tensor')"),
        ("pydantic-annotated-field-default", "degrees | 940"),
        ("pydantic-annotated-model-config", "def __init__(self, *, degrees: int = 940)"),
        ("pydantic-settings-env", "From the environment variable KILN_DEGREES."),
        ("yaml-tags", "secret | !ENV TOKEN"),
        ("pytest-abstract-test-class", "python -m pytest tests/test_glaze.py::TestReal::test_hot\n"),
        ("pytest-class-pytestmark", "skips test_hot: \"cracked\""),
        ("pytest-class-with-init", "uses it, and holds no tests of its own"),
        ("pytest-python-files-star", "Called by shop.sell."),
        ("unittest-tests-py", "python -m unittest shop.tests.GlazeTest.test_hot"),
    ] {
        let (project, expected) = open(case);
        assert_has(&project.page(expected["file"].as_str().unwrap()), &[right]);
    }
}

#[test]
fn the_cases_about_statements_and_markup_say_what_is_right() {
    for (case, right) in [
        ("deprecated-overload", "Deprecated in the overload def close(day: int) -> int"),
        ("numpy-see-also", "riddle: Coarser than this.\nwinnow: Uses wind rather than a mesh.\ngrind\ncrush\n"),
        ("package-init-not-imported", "runs whenever a module of its package is imported, as by garden.py."),
        ("raise-after-guard-return", "TypeError when trays is not None and not isinstance(trays, list)."),
        ("rest-tables", "Oak | 720 | \n"),
        ("rest-tables", "Birch | pale | \n"),
        ("rust-failure-in-cfg-block", "Fails with Unlit under cfg(not(feature = \"gas\"))."),
        ("rust-guarded-unwrap", "Returns 0 when x.is_none(); otherwise x.unwrap()."),
        ("rust-serde-default-function", "Also named in trip::Crossing."),
        ("side-effect-of-returned-closure", "its inner on_term, when called, exits the process"),
        ("type-comment-signature", "sacks | list[Fraction]"),
    ] {
        let (project, expected) = open(case);
        assert_has(&project.page(expected["file"].as_str().unwrap()), &[right]);
    }
}

#[test]
fn grammar_faults_leave_each_definition_in_its_place() {
    for (case, names) in [
        ("grammar-dedent-in-brackets", &["Abacus", "Abacus.add", "Abacus.reset", "Abacus.shake"][..]),
        ("grammar-backslash-line", &["bake", "cool"]),
        ("grammar-comment-after-decorator", &["Lantern", "Lantern.wick", "Lantern.light"]),
        ("definitions-under-if", &["Pump", "Valve", "prime", "Pump"]),
    ] {
        assert_eq!(field_of_each(&open(case).0.module("mod.py")["symbols"], "name"), names, "{case}");
    }
    assert_eq!(
        open("grammar-comment-after-decorator").0.symbol("mod.py", "Lantern.wick")["decorators"][0],
        "staticmethod"
    );
    assert_eq!(open("grammar-type-call-assignment").0.module("mod.py")["variables"], serde_json::json!([]));
    assert_eq!(
        open("all-built-in-pieces").0.module("mod.py")["exports"],
        serde_json::json!(["sow", "weed", "prune", "graft", "reap"])
    );
    assert_eq!(open("symlinked-folder").0.module("shared/gauges.py")["dependents"][0], "boiler/__init__.py");
}

#[test]
fn other_forms_of_those_faults_are_read_too() {
    let project = Sandbox::new(
        r#"
--- mod.py
import os
x: Arr[:] = 1
y = *[1], 2
z = a[*(1, 2)]
name = t"{x!r:=>9}"
if x: type(x).y = 1
type Pair[K = str, V = int] = dict[K, V][:]

class Box[T: int = bool]:
    size: Grid[1:2, ...]

    async def fill[U = str](self, *rest: *Ts, how: dict[str, int].x = {1:
2}) -> (
        int
    ):
        return f"{how["a"]:=5}" + rb'\N' + b'\U'

    def last(self): ...
"#,
    );
    let module = project.module("mod.py");
    assert_eq!(module["problems"], serde_json::json!([]));
    assert_eq!(field_of_each(&module["symbols"], "name"), ["Box", "Box.fill", "Box.last"]);
    assert_eq!(field_of_each(&module["symbols"][1]["params"], "annotation"), ["null", "*Ts", "dict[str, int].x"]);
    assert_has(
        &project.page("mod.py"),
        &["type Pair[K = str, V = int] = dict[K, V][:]", "Grid[1:2, ...]", "    int\n)"],
    );
}
