use crate::sandbox::*;

#[test]
fn a_syntax_error_gives_a_warning_and_a_partial_page_with_the_true_structure() {
    for (fault, line) in [
        ("        x = = 1", 3),
        ("        x = (1,", 3),
        ("        x = 'open", 3),
        ("        pass\n    def broken(:\n        def inner(): ...", 4),
        ("<<<<<<< HEAD", 3),
        ("        x = 1\n            y = 2\n        z = 3", 4),
        ("        x = 1\n      y = 2", 4),
        ("        x = 1\n   def odd(self):\n        pass", 4),
        ("        x = 1\n        else:\n            y = 2\n        z = 3", 4),
        ("        x = 1\n        except A:\n            y = 2", 4),
        ("        x = 1\n        case 1:\n            y = 2", 4),
        ("        try:\n            x = 1", 4),
        ("        match x:\n            y = 1", 3),
        ("        match x:\n            case 1: pass\n            y = 1", 5),
        ("        @lone\n        x = 1", 3),
        ("        if x: pass\n        else: pass\n        else: pass", 5),
        ("        x = 1\n\ty = 2", 4),
        ("        x = 1\n    @property\n   def odd(self):\n        pass", 5),
        ("        x = 1\n    @property\n    deff odd(self):\n        pass", 5),
        ("        x = 1\n    @property\n        return 1", 5),
        ("        try: pass\n        except* B: pass\n        except A: pass", 5),
        ("\n\n    # Nothing yet.", 2),
        ("        print 'a'", 3),
        ("        f(a=1, 2)", 3),
        ("        1 = x", 3),
    ] {
        let project = Sandbox::new(&format!(
            "--- bad.py\nclass A:\n    def first(self):\n{fault}\n    def second(self): ...\ndef third(): ...\n--- good.py\nx = 1"
        ));
        assert_has(&project.sh("libdoc generate --all").stderr, &[&format!("warning: bad.py:{line}: ")]);
        assert_has(&project.page("bad.py"), &["This page is partial."]);
        assert_eq!(
            field_of_each(&project.module("bad.py")["symbols"], "name"),
            ["A", "A.first", "A.second", "third"],
            "{fault}"
        );
        assert_eq!(project.symbol("bad.py", "A.second")["kind"], "method", "{fault}");
        assert!(project.has("Library/good.py.md"));
        project.run("libdoc generate --all --strict").exits(1);
    }
}

#[test]
fn one_line_that_is_indented_wrongly_does_not_cost_a_class() {
    for (start, line) in [
        ("import a\n class A:", 2),
        ("class A:\n  '''Doc.'''", 2),
        ("class A:\n    '''Doc.'''\n     def first(self): ...", 3),
        ("class A:\n    x = (1,", 2),
    ] {
        let project = Sandbox::new(&format!("--- a.py\n{start}\n    @property\n    def size(self): ..."));
        assert_has(&project.sh("libdoc dump").stderr, &[&format!("a.py:{line}: ")]);
        assert_eq!(project.symbol("a.py", "A.size")["kind"], "property", "{start}");
    }
}

#[test]
fn many_unclosed_brackets_are_not_taken_for_deep_nesting() {
    let project = Sandbox::new(&format!("--- a.py\n{}", "def f():\n    g(\n".repeat(3100)));
    assert_has(&project.sh("libdoc dump >/dev/null").stderr, &["a.py:2: syntax error"]);
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_goes_on() {
    let deep = format!("x = {}1{}\n", "[".repeat(20_000), "]".repeat(20_000));
    for (content, message) in [
        (&b"def ok(): ...\nx = '\xff'\n"[..], "bad.py:2: bytes that are not UTF-8"),
        (b"# coding: klingon\n", "bad.py:1: unknown encoding `klingon`"),
        (b"\x7fELF\0\0", "a NUL byte"),
        (b"\xff\xfex\0", "saved as UTF-16LE"),
        (b"print 'hello'\n", "bad.py:1: Python 2 statement"),
        (b"def f():\nx = 1\n", "missing indented block"),
        (deep.as_bytes(), "nested more than"),
    ] {
        let project = Sandbox::new("--- good.py\nx = 1");
        project.write("bad.py", content);
        assert_has(&project.sh("libdoc generate --all").stderr, &[message]);
        assert_has(&project.page("bad.py"), &["This page is partial."]);
        assert!(project.has("Library/good.py.md"));
    }
}

#[test]
fn latin_1_is_not_read_as_windows_1252() {
    let project = Sandbox::new("");
    project.write("a.py", b"#!/bin/python\n# vim: set fileencoding=latin-1 :\n'\xe9\x80'\n");
    assert_eq!(project.module("a.py")["doc"], "é\u{80}");
}

#[test]
fn faulty_and_exploding_yaml_is_refused_by_name() {
    let levels: String = (1..12)
        .map(|level| format!("a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(",")))
        .collect();
    let project = Sandbox::new(&format!(
        "--- a.py\nx = 1\n--- configs/bomb.yml\na0: &a0 x\n{levels}--- configs/base.yml\na: 1\nb: [\n"
    ));
    assert_has(
        &project.sh("libdoc generate --all").stderr,
        &["configs/base.yml:", "not valid YAML", "configs/bomb.yml:", "once aliases are expanded"],
    );
}

#[test]
fn odd_file_names_give_live_links_and_safe_commands() {
    let project = Sandbox::new("--- lib.py\ndef f(): ...");
    for name in ["a b.py", "c#d.py", "[e](f).py", "-g.py", "h|`i`.py", "é%20.py", "tests/test_$(x)'.py"] {
        project.write(name, "import lib\ndef test_it():\n    lib.f()\n");
    }
    project.write("bell\x07.py", "x = 1\n");
    assert_has(&project.page("lib.py"), &["[e](f).py", "h|`i`.py", "pytest 'tests/test_$(x)'\\''.py::test_it'"]);
    assert_has(&project.sh("libdoc generate -- -g.py '[e](f).py'").stderr, &["bell␇.py"]);
}

#[test]
fn links_never_lead_out_of_the_root() {
    let project = Sandbox::new("--- ../outside/secret.py\nx = 1\n--- pkg/a.py\nx = 1");
    project.sh("ln -s ../outside away && ln -s ../outside/secret.py leak.py && ln -s . loop && mkdir Library && ln -s ../../outside Library/pkg");
    assert_eq!(field_of_each(&project.sh("libdoc dump").json()["modules"], "path"), ["pkg/a.py"]);
    assert_has(&project.run("libdoc generate --all").exits(1).stderr, &["lies behind a link"]);
    assert_has(
        &project.run("rm -r Library && ln -s ../outside Library && libdoc generate --all").exits(2).stderr,
        &["leads out of the root"],
    );
    assert_eq!(project.sh("ls ../outside").stdout, "secret.py\n");
}

#[test]
fn a_corrupt_cache_a_closed_pipe_and_two_runs_at_once_do_no_harm() {
    let project = Sandbox::documented(SHOP);
    project.sh("for file in .git/libdoc/models*/*; do printf 'XXXXXXXXXXXXXXXX' | dd of=$file bs=1 seek=60 conv=notrunc; done; rm .git/libdoc/pages*; libdoc check");
    assert_eq!(project.sh("libdoc dump | true").stderr, "");
    project.sh("rm -r Library; libdoc generate --all & libdoc generate --all; wait $!");
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = Sandbox::documented(SHOP);
    project.sh("libdoc check && cp -p src/shop/cart.py ../before");
    project.replace("src/shop/cart.py", "return 0", "return 1");
    project.run("touch -r ../before src/shop/cart.py && libdoc check").exits(1);
}

#[test]
fn an_escape_that_names_no_character_is_a_syntax_error() {
    let project = Sandbox::new("--- a.py\n\"\\N{BULLET}\"\nx = f\"\\N{-} \\N{}\"");
    assert_eq!(project.module("a.py")["doc"], "•");
    assert_has(&project.sh("libdoc dump").stderr, &["a.py:2: syntax error"]);
}
