//! Each limit in docs/limits.md, from both sides.

use crate::sandbox::*;

/// What libdoc says of one file beside a sound one, which must get its page either way.
fn warnings(path: &str, content: &str) -> String {
    let project = Sandbox::new("--- good.py\nx = 1");
    project.write(path, content);
    project.sh("libdoc -q generate --all && test -f Library/good.py.md").stderr
}

#[track_caller]
fn assert_limit(path: &str, message: &str, [within, past]: [String; 2]) {
    let start = &within[..60];
    assert_eq!(warnings(path, &within), "", "{start}");
    let said = warnings(path, &past);
    assert!(said.contains(path) && said.contains(message), "{start}: {said}");
}

fn nested((opening, core, closing): (&str, &str, &str), levels: usize) -> String {
    [&opening.repeat(levels), core, &closing.repeat(levels)].concat()
}

#[test]
fn rust_may_nest_1500_levels() {
    for form in [
        ("(", "a", ")"),
        ("{", "a", "}"),
        ("f(", "a", ")"),
        ("if a {} else ", "{}", ""),
        ("if a.b() == 1 && c { d() } else ", "{}", ""),
        ("if a == 1 {", "", "}"),
        ("for a in 0..9 {", "", "}"),
        ("match a { _ => ", "a", "}"),
        ("mod m {", "", "}"),
        ("f(a) + ", "a", ""),
        ("a && ", "a", ""),
        ("", "a", ".b(c)"),
        ("|a| ", "a", ""),
        ("!", "a", ""),
    ] {
        // The function's body is a level, and some forms have a few at their core.
        let code = |levels| format!("pub fn f() {{ {} }}", nested(form, levels));
        assert_limit("lib.rs", "more than 1500 levels", [code(1495), code(1500)]);
    }
    let code = |levels| format!("pub type A = {};", nested(("Vec<", "u8", ">"), levels));
    assert_limit("lib.rs", "more than 1500 levels", [code(1499), code(1500)]);
    let chains = nested(("(", "a", &format!("{})", " + a".repeat(1000))), 1000);
    let closures = ["for<'a> |b, c| ", "break 'a |b, c| ", "a < b && c > |b, c| "].map(|link| link.repeat(2000) + "1");
    for body in closures.into_iter().chain([chains]) {
        assert_has(&warnings("lib.rs", &format!("fn f() {{ {body} }}")), &["more than 1500 levels"]);
    }
}

#[test]
fn python_may_nest_3000_levels() {
    for form in [
        ("[", "a", "]"),
        ("(", "a", ")"),
        ("f(k=", "a", ")"),
        ("{1: ", "a", "}"),
        ("a + ", "a", ""),
        ("", "a", ".b"),
        ("", "a", ".b(c)"),
        ("lambda: ", "a", ""),
        ("a and ", "a", ""),
    ] {
        let code = |levels| format!("x = {}\n", nested(form, levels));
        assert_limit("a.py", "more than 3000 levels", [code(3000), code(3001)]);
    }
    let fields = |count| format!("x = f'{}'", nested(("{a:", "", "}"), count));
    for code in [fields(4000), fields(1_000_000), "a = ".repeat(20_000) + "1", "-".repeat(1_000_000) + "a"] {
        assert_has(&warnings("a.py", &code), &["more than 3000 levels"]);
    }
}

#[test]
fn yaml_may_hold_a_million_values_in_100_levels_and_16_mib() {
    let levels = |count: usize| nested(("{a: ", "1", "}"), count);
    assert_limit("x.yml", "more than 100 levels", [levels(100), levels(101)]);
    // A mapping, two keys, a list of 999 values, and a list of 998 aliases of it make 999,004.
    let values = |more: usize| format!("a: &a [{}]\nb: [{}{}]", "1,".repeat(999), "*a,".repeat(998), "1,".repeat(more));
    assert_limit("x.yml", "more than 1000000 keys and values", [values(996), values(997)]);
    let aliases = |count: usize| format!("a: &a {}\nb: [{}]", "x".repeat(1 << 15), "*a,".repeat(count));
    assert_limit("x.yml", "more than 16 MiB", [aliases(510), aliases(511)]);
    let keys: String = (0..1000).map(|at| format!("k{at}: 1,")).collect();
    let long = "x".repeat(100_000);
    for multiplied in [format!("? {long}\n: {{{keys}}}"), format!("a: {{{keys}}} # {long}")] {
        assert_has(&warnings("x.yml", &multiplied), &["x.yml", "more than 16 MiB"]);
    }
}

#[test]
fn a_source_may_have_16_mib_and_any_other_file_2() {
    for (path, mebibytes) in [("a.py", 16), ("x.yml", 2), ("guide.md", 2), ("run.sh", 2), ("pyproject.toml", 2)] {
        let comment = |len: usize| "#".repeat(len - 1) + "\n";
        let sizes = [comment(mebibytes << 20), comment((mebibytes << 20) + 1)];
        assert_limit(path, &format!("the limit of {mebibytes} MiB"), sizes);
    }
}

#[test]
fn a_chain_of_base_configurations_may_have_100_files() {
    let project = Sandbox::new("--- configs/100.yml\nmesh_axes: [x]\nlogical_axis_rules: []");
    (0..100).for_each(|step| project.write(&format!("configs/{step}.yml"), format!("base_config: {}.yml", step + 1)));
    let mesh = |first: usize| project.run(&format!("libdoc sharding mesh --config configs/{first}.yml --devices 1"));
    mesh(1).exits(0);
    assert_has(&mesh(0).exits(2).stderr, &["configs/0.yml: ", "more than 100 files"]);
    project.write("configs/100.yml", "#".repeat((2 << 20) + 1));
    assert_has(&mesh(99).exits(2).stderr, &["configs/100.yml: is larger than the limit of 2 MiB"]);
}
