//! What cannot be read is not taken for absent.

use crate::sandbox::*;

fn with_notes() -> Sandbox {
    let project = Sandbox::documented(SHOP);
    for page in ["src/shop/cart.py.md", "src/shop/README.md", "configuration.md"] {
        project.add_note(&format!("Library/{page}"), "Mine.");
    }
    project.commit();
    project
}

#[test]
fn no_page_is_removed_or_emptied_for_want_of_a_permission() {
    for start in ["true", "mv .git ../git"] {
        for (mode, path, code) in [
            ("000", "src/shop", 1),
            ("400", "src", 1),
            ("000", "src/shop/cart.py", 1),
            ("000", "tests", 1),
            ("000", "configs", 1),
            ("000", "configs/base.yml", 1),
            ("000", "Library/src", 2),
            ("300", "Library/src/shop", 2),
            ("000", "Library/src/shop/cart.py.md", 1),
        ] {
            let project = with_notes();
            project.sh(&format!("cp -R Library ../before && {start} && chmod {mode} {path}"));
            for command in ["libdoc check", "libdoc update --force"] {
                assert_has(&project.run_unprivileged(command).exits(code).all(), &[path, "check its permissions"]);
            }
            project.run_unprivileged("libdoc generate --all");
            project.sh(&format!("chmod 755 {path} && diff -r Library ../before && libdoc check"));
        }
    }
}

#[test]
fn an_unlistable_folder_that_no_page_needs_is_only_a_warning() {
    let project = with_notes();
    project.replace("src/shop/labels.py", "return text", "return text + text");
    project.sh("mkdir -m 000 database");
    assert_has(
        &project.run_unprivileged("libdoc update && libdoc check").exits(0).stderr,
        &["database: cannot be listed"],
    );
}

#[test]
fn a_repository_that_git_refuses_is_not_taken_for_a_plain_folder() {
    let by_another_user = is_root().then(|| (format!("chown -R {NOBODY} ."), "safe.directory"));
    let damages = ["rm -r .git/refs", "echo '[' >> .git/config", "mv .git ../git && echo 'gitdir: gone' > .git"];
    for (damage, message) in damages.map(|it| (it.to_owned(), "git cannot open")).into_iter().chain(by_another_user) {
        let project = with_notes();
        project
            .sh(&format!("git init -q .. && git sparse-checkout set Library && cp -R Library ../before && {damage}"));
        for command in ["libdoc update", "libdoc diff HEAD~1", "libdoc hooks run"] {
            assert_has(&project.run(command).exits(2).stderr, &[message]);
        }
        project.sh("diff -r Library ../before");
    }
}

#[test]
fn an_empty_git_folder_only_marks_the_root() {
    Sandbox::new(SHOP).sh("mkdir .git && libdoc -C src generate --all && test -f Library/README.md");
}

#[test]
fn the_reference_outlasts_a_syntax_error_in_its_configuration() {
    let project = with_notes();
    project.write("configs/base.yml", "max_items: [\n");
    project.sh("libdoc update");
    assert_has(&project.read("Library/configuration.md"), &["Mine."]);
    project.sh("git rm -qf configs/base.yml && libdoc update && test ! -e Library/configuration.md");
}

#[test]
fn settings_and_orphaned_notes_outside_a_sparse_checkout_are_not_absent() {
    let project = with_notes();
    project.add("--- libdoc.toml\n--- Library/orphaned-notes.md\nOld.");
    project.commit();
    project.sh("git sparse-checkout set --no-cone '/*' '!orphaned-notes.md' && git rm -q src/shop/cart.py");
    assert_has(&project.run("libdoc update").exits(1).stderr, &["orphaned-notes.md is outside the sparse checkout"]);
    assert_has(&project.read("Library/src/shop/cart.py.md"), &["Mine."]);
    project.sh("git sparse-checkout set --no-cone '/*' '!libdoc.toml'");
    assert_has(&project.run("libdoc update").exits(2).stderr, &["libdoc.toml: is outside the sparse checkout"]);
}

#[test]
fn a_page_waits_for_what_it_rests_on_and_for_nothing_else() {
    for (change, unread, code) in [
        ("git mv src/shop/cart.py src/shop/bag.py && chmod 000 src/shop/bag.py", "src/shop/bag.py", 1),
        ("mv Library/src ../away && ln -s ../../away Library/src", "Library/src", 1),
        ("chmod 000 Cargo.toml", "Cargo.toml", 1),
        ("echo 'x = 1' >> src/shop/cart.py && chmod 000 other/cart.py", "other/cart.py", 0),
    ] {
        let project = with_notes();
        project.add("--- Cargo.toml\n[package]\nname = 'till'\n--- src/lib.rs\npub fn open() {}\n--- other/cart.py");
        project.sh(&format!("git add -A && libdoc generate --all && git add -A && {change}"));
        assert_has(&project.run_unprivileged("libdoc update").exits(code).stderr, &[unread]);
        project.sh(
            "test -f Library/README.md && test -f Library/src/shop/cart.py.md && grep -q till Library/src/lib.rs.md",
        );
    }
}
