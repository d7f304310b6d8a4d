//! Which files are read, and what targets and settings mean.

use crate::sandbox::*;

fn sources(project: &Sandbox) -> Vec<String> {
    field_of_each(&project.sh("libdoc dump").json()["modules"], "path")
}

#[test]
fn every_form_of_target_finds_the_file() {
    let project = Sandbox::repo(SHOP);
    for command in [
        "libdoc generate src/shop/cart.py",
        "libdoc generate src/shop",
        "libdoc generate 'src/*/ca*.py'",
        "libdoc generate shop.cart",
        "libdoc generate Library/src/shop/cart.py.md",
        "cd src/shop && libdoc generate ./cart.py",
        "libdoc -C src generate shop/cart.py",
        "printf 'src/shop/cart.py\\r\\n\\n' | libdoc generate --from-file -",
    ] {
        project.sh(&format!("rm -rf Library; {command}"));
        assert!(project.has("Library/src/shop/cart.py.md"), "{command}");
        assert!(!project.has("Library/src/shop/__init__.py.md"), "{command}");
    }
}

#[test]
fn all_leaves_out_tests_and_empty_files() {
    let project = Sandbox::repo(&format!(
        "{SHOP}--- pytest.ini\n[pytest]\npython_files = check_*.py\n--- check_it.py\nx = 1\n--- src/notice.py\n\"\"\"Copyright 2020 Someone. All rights reserved.\"\"\""
    ));
    let pages = project.sh("libdoc -q generate --all && find Library -name '*.md' ! -name README.md | sort").stdout;
    assert_eq!(
        pages,
        "Library/configuration.md\nLibrary/src/shop/cart.py.md\nLibrary/src/shop/checkout.py.md\nLibrary/src/shop/labels.py.md\n"
    );
}

#[test]
fn a_missing_target_suggests_the_likely_file() {
    let project = Sandbox::repo(SHOP);
    for target in ["src/Shop/old/cart.py", "src/shop/crat.py", "shop.carts"] {
        assert_has(
            &project.run(&format!("libdoc generate {target}")).exits(2).stderr,
            &[target, "did you mean src/shop/cart.py"],
        );
    }
    assert_has(&project.run("libdoc generate configs/base.yml").exits(2).stderr, &["not a source file"]);
    assert_has(&project.run("libdoc generate ../x.py").exits(2).stderr, &["outside the root"]);
    assert!(!project.has("Library"));
}

#[test]
fn ignored_files_environments_and_nested_roots_are_not_read() {
    let project = Sandbox::new(
        "--- ../.gitignore\n*.py\n--- .gitignore\n*_gen.py\n--- a.py\n--- a_gen.py\n--- pkg/.gitignore\n!kept_gen.py\n--- pkg/kept_gen.py\n--- env/pyvenv.cfg\n--- env/x.py\n--- build/lib/a.py\n--- pkg/build/__init__.py\n--- other/libdoc.toml\n--- other/x.py\n--- .git.old/.git\n--- .git.old/x.py",
    );
    assert_eq!(sources(&project), ["a.py", "pkg/build/__init__.py", "pkg/kept_gen.py"]);
}

#[test]
fn an_untracked_file_counts_only_as_a_target_or_with_a_page() {
    let project = Sandbox::documented(SHOP);
    project.add("--- src/scratch.py\nfrom shop.cart import total\ndef play():\n    total(1)");
    assert_has(&project.sh("libdoc generate --all src").stderr, &["1 untracked file left out"]);
    assert_lacks(&project.read("Library/src/shop/cart.py.md"), &["scratch"]);
    project.sh("libdoc generate src/scratch.py && libdoc check");
    assert_has(&project.read("Library/src/shop/cart.py.md"), &["scratch.py.md#play"]);
}

#[test]
fn a_root_without_tracked_sources_is_read_as_if_outside_git() {
    let project = Sandbox::repo("--- .gitignore\nwork/\n--- work/libdoc.toml\n--- work/a.py\nx = 1");
    assert_eq!(sources(&project.at("work")), ["a.py"]);
}

#[test]
fn import_roots_are_found_without_settings() {
    let project = Sandbox::new(
        "--- one/pyproject.toml\n--- one/src/core/__init__.py\n--- one/src/core/util.py\n--- one/tests/test_it.py\nfrom core import util\n\
         --- two/setup.py\n--- two/core/__init__.py\n--- two/core/util.py\n--- two/core/types.py\n--- two/core/main.py\nimport types, core.util\n\
         --- lib/extra/__init__.py\n--- lib/extra/no_init/deep-er.py\n--- scripts/helper.py\n--- scripts/run.py\nimport helper, extra, docs\n--- docs/conf.py",
    );
    assert_eq!(project.module("one/tests/test_it.py")["dependencies"], serde_json::json!(["one/src/core/util.py"]));
    assert_eq!(project.module("two/core/main.py")["dependencies"], serde_json::json!(["two/core/util.py"]));
    assert_eq!(
        project.module("scripts/run.py")["dependencies"],
        serde_json::json!(["lib/extra/__init__.py", "scripts/helper.py"])
    );
    assert_eq!(project.module("one/src/core/util.py")["name"], "core.util");
    assert_eq!(project.module("lib/extra/no_init/deep-er.py")["name"], "extra.no_init.deep-er");
}

#[test]
fn settings_choose_files_roots_output_and_templates() {
    let project = Sandbox::new(
        "--- libdoc.toml\ninclude = ['code']\nexclude = ['*_pb2.py']\nroots = ['code/deep']\noutput = 'docs/api'\ntemplates = 'looks'\n\
         --- looks/performance.hbs\nNot shown here.\n--- code/deep/ns/a.py\nx = 1\n--- code/b_pb2.py\nx = 1\n--- tool.py\nimport ns.a",
    );
    assert_eq!(
        project.sh("libdoc -q generate --all && libdoc -q check && find docs -name '*.py.md'").stdout,
        "docs/api/code/deep/ns/a.py.md\n"
    );
    assert_has(
        &project.read("docs/api/code/deep/ns/a.py.md"),
        &["Not shown here.", "`ns.a`", "(../../../../../tool.py)"],
    );
}

#[test]
fn bad_settings_name_the_file_the_cause_and_the_remedy() {
    for (files, message) in [
        ("\nexclued = []", "libdoc.toml:2: unknown key `exclued`; did you mean `exclude`?"),
        ("[config]\nfile = []", "did you mean `files`?"),
        ("coverage = 'al'", "did you mean `all`?"),
        ("output = '../out'", "leaves the root"),
        ("required-version = '9'\nfuture = 1", "install that version"),
        ("templates = 't'\n--- t/overveiw.hbs", "did you mean overview.hbs?"),
        ("templates = 't'\n--- t/overview.hbs\n{{nothing}}", "t/overview.hbs:1"),
        ("templates = 't'\n--- t/list.hbs\n{{> overview}}", "includes itself"),
    ] {
        let project = Sandbox::new(&format!("--- a.py\nx = 1\n--- libdoc.toml\n{files}"));
        assert_has(&project.run("libdoc generate --all").exits(2).stderr, &[message]);
    }
}

#[test]
fn out_and_stdout_leave_the_library_alone() {
    let project = Sandbox::repo(SHOP);
    assert_has(
        &project.sh("libdoc generate src/shop/cart.py --stdout").stdout,
        &["## 9. Related Modules & References"],
    );
    project.sh("libdoc generate src/shop/cart.py --out ../pages");
    assert_has(&project.read("../pages/src/shop/cart.py.md"), &["[src]: ../../../project/src/shop/cart.py"]);
    assert_eq!(project.sh("git status --porcelain").stdout, "");
}

#[test]
fn show_lists_what_a_page_cuts_short() {
    let project = Sandbox::repo(
        "
--- run.sh
python tool.py
--- tool.py
def certain(): ...
def handed(): ...
def apply(step):
    certain()
    step()
if __name__ == '__main__':
    apply(handed)",
    );
    let shown = project.sh("libdoc show apply --format json").json();
    let symbols = |list: &str| field_of_each(&shown[list], "symbol");
    assert_eq!([symbols("callees"), symbols("possible_callees")], [["certain"], ["handed"]]);
    assert_has(&project.sh("libdoc show tool.py").all(), &["No import of it was found.", "run.sh  (launches it)"]);
}

#[test]
fn modules_of_one_name_are_told_apart() {
    let program = |app: &str| {
        format!(
            "\n--- {app}/train.py\nfrom shared import build\ndef run():\n    build()\nif __name__ == '__main__':\n    run()"
        )
    };
    let project =
        Sandbox::documented(&format!("--- shared.py\ndef build(): ...{}{}", program("left"), program("right")));
    assert_has(&visible(&project.read("Library/shared.py.md")), &["Called by left.train.run and right.train.run"]);
    assert_has(&project.read("Library/README.md"), &["| [`left/train.py`]", "| [`right/train.py`]"]);
}
