//! Nothing that a person wrote is lost.

use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";
const PAGE: &str = "Library/src/shop/cart.py.md";
const NOTE: &str = "<!-- libdoc:note -->\nMind  the *rounding*.  \n\n## My heading\n\n```\n<!-- /libdoc:note -->\n```\n<!-- /libdoc:note -->";

fn with_note() -> Sandbox {
    let project = Sandbox::documented(SHOP);
    project.replace(PAGE, "Add up the prices.\n\n-", &format!("Add up the prices.\n{NOTE}\n-"));
    project
}

#[test]
fn a_note_is_no_edit_and_stays_where_it_stood() {
    let project = with_note();
    project.sh("libdoc check");
    project.replace(CART, "def total", "def before(): ...\n\n\ndef total");
    project.sh("libdoc update && libdoc check");
    assert_has(&project.read(PAGE), &[&format!("-->\nAdd up the prices.\n\n{NOTE}\n\n-")]);
}

#[test]
fn a_note_outlives_its_symbol_and_returns_with_it() {
    let project = with_note();
    project.replace(CART, "def total", "def sum_up");
    assert_has(&project.sh("libdoc update && libdoc check").stderr, &["`total` is gone; its note is kept"]);
    assert_has(&project.read(PAGE), &["stood under `total`", NOTE]);
    project.replace(CART, "def sum_up", "def total");
    project.sh("libdoc update");
    let page = project.read(PAGE);
    assert!(page.find("### `total`") < page.find(NOTE) && !page.contains("stood under"), "{page}");
}

#[test]
fn a_note_outlives_its_source() {
    let project = with_note();
    assert_has(
        &project.sh("git rm -q src/shop/cart.py && libdoc update && libdoc check").stderr,
        &["orphaned-notes.md"],
    );
    assert_has(&project.read("Library/orphaned-notes.md"), &[CART, "`total`", NOTE]);
}

#[test]
fn an_unclosed_note_and_a_newer_format_stop_that_page_alone() {
    for (old, new, message) in
        [("## 2.", "<!-- libdoc:note -->\nMine.\n## 2.", "never closed"), ("format=2", "format=99", "upgrade libdoc")]
    {
        let project = Sandbox::documented(SHOP);
        project.replace(PAGE, old, new);
        let before = project.read(PAGE);
        project.replace("configs/base.yml", "50", "80");
        assert_has(&project.run("libdoc update --adopt").exits(1).stderr, &[PAGE, message]);
        assert_eq!(project.read(PAGE), before);
        assert_has(&project.read("Library/src/shop/checkout.py.md"), &["`80`"]);
    }
}

#[test]
fn an_edited_page_is_left_alone_until_adopted() {
    let project = Sandbox::documented(SHOP);
    project.replace(PAGE, "Put an item in.\n", "Put an item in.\n\nIt never checks stock.\n\n```sh\nmake stock\n```\n");
    project.replace(CART, "Put an item in.", "Store an item.");
    let before = project.read(PAGE);
    for command in ["libdoc update", "libdoc generate src/shop/cart.py"] {
        assert_has(&project.run(command).exits(1).stderr, &["edited outside a note", "--adopt"]);
    }
    assert_eq!(project.read(PAGE), before);
    project.sh("libdoc update --adopt && libdoc check");
    let page = project.read(PAGE);
    assert_has(
        &page,
        &[
            "<!-- libdoc:note -->\nIt never checks stock.\n\n```sh\nmake stock\n```\n<!-- /libdoc:note -->",
            "Store an item.",
        ],
    );
    assert_lacks(&page, &["Put an item in."]);
}

#[test]
fn an_edited_page_is_not_removed_with_its_source() {
    let project = Sandbox::documented(SHOP);
    project.replace(PAGE, "Holds items.", "Holds my words.");
    project.run("git rm -q src/shop/cart.py && libdoc update").exits(1);
    project.sh("libdoc update --adopt");
    assert_has(&project.read("Library/orphaned-notes.md"), &["Holds my words."]);
}

#[test]
fn a_foreign_page_is_adopted_or_copied_but_never_lost() {
    let foreign = "# Carts\n\nBy someone.\n\n## 4. Functions\n\nTotals are rounded.\n```\nunclosed\n";
    let project = Sandbox::repo(SHOP);
    project.write(PAGE, foreign);
    assert_has(&project.run("libdoc generate --all").exits(1).stderr, &["was not written by libdoc"]);
    assert_eq!(project.read(PAGE), foreign);
    project.sh("libdoc generate src/shop/cart.py --adopt && libdoc check");
    assert_has(
        &project.read(PAGE),
        &[
            "### Carts\n\nBy someone.",
            "<!-- libdoc:note -->\nTotals are rounded.\n```\nunclosed\n```\n<!-- /libdoc:note -->\n\n### `total`",
        ],
    );
    project.write(PAGE, foreign);
    project.sh("libdoc generate src/shop/cart.py --force");
    assert_eq!(project.read(&format!("{PAGE}.bak")), foreign);
    assert_lacks(&project.read(PAGE), &["By someone."]);
}

#[test]
fn a_foreign_page_is_stale_once_its_source_changes() {
    let project = Sandbox::repo(SHOP);
    project.write(PAGE, "By someone.\n");
    project.commit();
    project.sh("libdoc check");
    project.replace(CART, "def total(cart)", "def total(cart, tax)");
    project.commit();
    assert_has(&project.stale("")[0], &[CART, "new parameter `tax` on `total`"]);
    assert_has(&project.sh("libdoc hooks run").stdout, &["✓ src/shop/cart.py"]);
    project.run("libdoc update").exits(1);
    let shallow =
        project.sh("git clone -q --depth 1 file://$PWD ../shallow && libdoc -C ../shallow check --format json").json();
    assert_eq!(shallow["unverified"][0]["page"], PAGE);
}

#[test]
fn update_resolves_a_conflict_and_keeps_the_notes_of_both_sides() {
    for style in ["merge", "diff3"] {
        let project = Sandbox::documented(SHOP);
        for (start, old, new, words) in
            [("-b side", "self, item", "self, item, count", "Theirs."), ("main", "return 0", "return 1", "Ours.")]
        {
            project.sh(&format!("git checkout -q {start}"));
            project.replace(CART, old, new);
            project.replace(PAGE, "## 2.", &format!("<!-- libdoc:note -->\n{words}\n<!-- /libdoc:note -->\n\n## 2."));
            project.sh("libdoc update");
            project.commit();
        }
        project.run(&format!("git -c merge.conflictStyle={style} merge side")).exits(1);
        project.sh("libdoc update && libdoc check");
        let page = project.read(PAGE);
        assert_has(&page, &["-->\nOurs.\n<!--", "-->\nTheirs.\n<!--", "self, item, count", "`1`"]);
        assert_lacks(&page, &["<<<<", "====", ">>>>"]);
        assert!(!project.has(&format!("{PAGE}.bak")));
    }
}

#[test]
fn a_note_may_hold_conflict_markers_and_a_page_that_is_not_utf_8_fails_check() {
    let project = Sandbox::documented(SHOP);
    let note = "<!-- libdoc:note -->\n<<<<<<< a\nOne.\n=======\nTwo.\n>>>>>>> b\n<!-- /libdoc:note -->";
    project.replace(PAGE, "## 2.", &format!("{note}\n## 2."));
    project.replace(CART, "return 0", "return 1");
    project.sh("libdoc update && libdoc check");
    assert_has(&project.read(PAGE), &[note]);
    project.write(PAGE, [project.read(PAGE).as_bytes(), b"caf\xe9"].concat());
    assert_has(&project.run("libdoc check").exits(1).stdout, &["is not UTF-8"]);
}

/// Runs `command`, and `meanwhile` after libdoc has read the pages: it then waits for a template that is a pipe.
fn interrupted(project: &Sandbox, command: &str, meanwhile: &str) -> Ran {
    project.add("--- libdoc.toml\ntemplates = 'templates'");
    project.run(&format!(
        "mkdir templates && mkfifo templates/prompt.hbs && {{ {command} & }} && \
         {{ {meanwhile}; }} 3> templates/prompt.hbs && wait $!"
    ))
}

#[test]
fn a_note_saved_during_a_run_is_kept() {
    let save = |page: &str| format!("printf '\\n{}\\n' >> {page}", note("Precious."));
    for (change, command, holder) in [
        ("echo 'x = 1' >> src/shop/cart.py", "libdoc update", PAGE),
        ("echo 'x = 1' >> src/shop/cart.py", "libdoc generate --all --force", PAGE),
        ("git mv src/shop/cart.py src/shop/bag.py", "libdoc update", "Library/src/shop/bag.py.md"),
        ("git rm -q src/shop/cart.py", "libdoc update", "Library/orphaned-notes.md"),
    ] {
        let project = with_note();
        project.sh(change);
        interrupted(&project, command, &save(PAGE)).exits(0);
        assert_eq!(project.sh("grep -rl Precious Library").stdout.trim(), holder);
        project.sh("rm -r libdoc.toml templates && libdoc check");
    }
}

#[test]
fn other_text_saved_during_a_run_is_left_alone() {
    for change in ["echo 'x = 1' >> src/shop/cart.py", "rm Library/src/shop/cart.py.md"] {
        let project = Sandbox::documented(SHOP);
        project.sh(change);
        let ran = interrupted(&project, "libdoc generate --all --force", &format!("echo Precious. >> {PAGE}"));
        assert_has(&ran.exits(1).stderr, &[PAGE, "left alone"]);
        assert!(project.read(PAGE).ends_with("Precious.\n"));
    }
}

#[test]
fn a_fence_in_a_list_or_a_quotation_is_a_fence() {
    for words in [
        "- ```sh\n  run it\n  ```",
        "10. ~~~\n    <!-- /libdoc:note -->\n    ~~~",
        "- Run:\n\n  ```sh\n  left open",
        "- - ```\n    <!-- libdoc:note -->\n    ```\n> ```\n> quoted\n> ```",
        // Markdown ends the HTML at the blank line, but the format has always read this as one block.
        "<details>\n```\none\n\ntwo\n```\n</details>",
    ] {
        let project = Sandbox::documented(SHOP);
        project.replace(PAGE, "## 2.", &format!("{}\n\n## 2.", note(words)));
        project.add_note(PAGE, words);
        project.replace(CART, "return 0", "return 1");
        project.sh("libdoc update");
        assert!(project.stale("").is_empty());
        assert_eq!(project.read(PAGE).matches(&note(words)).count(), 2, "{words}");
    }
}

#[test]
fn a_conflict_in_a_fence_of_a_note_is_reported_and_mended() {
    let quoted = "```\n<<<<<<< HEAD\nquoted\n=======\nonly\n>>>>>>> side\n```";
    for merge in ["git merge side", "git -c merge.conflictStyle=diff3 rebase side"] {
        let project = Sandbox::documented(SHOP);
        project.replace(PAGE, "## 2.", &format!("{}\n\n## 2.", note(quoted)));
        project.add_note(PAGE, "```\nOLD\n```");
        project.commit();
        for (start, word) in [("-b side", "THEIRS"), ("main", "OURS")] {
            project.sh(&format!("git checkout -q {start} && sed -i s/OLD/{word}/ {PAGE} && git commit -qam {word}"));
        }
        project.run(merge).exits(1);
        assert_has(&project.run("libdoc check").exits(1).stdout, &["has a merge conflict"]);
        project.sh("libdoc update && libdoc check");
        let page = project.read(PAGE);
        assert_has(&page, &[&note("```\nOURS\n```"), &note("```\nTHEIRS\n```"), &note(quoted)]);
        assert_eq!(page.matches("<<<<<<<").count(), 1);
        assert_has(&project.sh("git add -A && libdoc check").stderr, &["holds the markers of a merge conflict"]);
    }
}

#[test]
fn the_notes_of_the_other_side_are_kept_where_git_leaves_no_markers() {
    let project = Sandbox::documented(&format!("{SHOP}--- .gitattributes\n*.md -merge"));
    for (start, words) in [("-b side", "Theirs."), ("main", "Ours.")] {
        project.sh(&format!("git checkout -q {start}"));
        project.add_note(PAGE, words);
        project.commit();
    }
    project.run("git merge side").exits(1);
    project.run("libdoc check").exits(1);
    assert_has(&project.sh("libdoc update && libdoc check").stderr, &["is unmerged in git"]);
    assert_has(&project.read(PAGE), &[&note("Ours."), &note("Theirs.")]);
}
