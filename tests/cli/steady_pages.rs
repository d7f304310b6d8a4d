//! What must leave a committed page alone, and what must not go unnoticed.

use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";
const PAGE: &str = "Library/src/shop/cart.py.md";

fn changed_lines(project: &Sandbox) -> Vec<String> {
    let diff = project.sh("libdoc -q update && git diff -U0 Library").stdout;
    diff.lines().filter(|line| line.starts_with('+') && !line.starts_with("+++")).map(str::to_owned).collect()
}

#[test]
fn moving_lines_changes_one_fingerprint_and_no_text() {
    let project = Sandbox::documented(SHOP);
    assert_lacks(&project.read(PAGE), &["#L"]);
    project.replace(CART, "class Cart", "# One.\n# Two.\nclass Cart");
    project.run("libdoc check").exits(1);
    project.sh("libdoc check --gate content");
    let changed = changed_lines(&project);
    assert!(changed.len() == 1 && changed[0].starts_with("+<!--="), "{changed:?}");
}

#[test]
fn reasons_name_what_changed() {
    for (old, new, reason) in [
        ("return item", "return [item]", "body of `Cart.add` changed"),
        ("Put an item in", "Adds", "docstring of `Cart.add` changed"),
        ("Shopping carts", "Carts", "the module's docstring changed"),
        ("\nclass Cart", "import os\nclass Cart", "imports or other top-level code changed"),
        ("\nclass Cart", "LIMIT = 3\nclass Cart", "new `LIMIT`"),
        ("return 0\n", "return 0\n\n", "comments only (or blank lines)"),
    ] {
        let project = Sandbox::documented(SHOP);
        project.replace(CART, old, new);
        assert_eq!(project.stale("")[0], format!("{CART}: {reason}"));
    }
}

#[test]
fn moving_a_statement_past_a_definition_lists_the_page() {
    let project = Sandbox::documented("--- a.py\ndef f():\n    pass\nprint(1)");
    project.write("a.py", "print(1)\ndef f():\n    pass\n");
    assert_eq!(project.stale("").len(), 1);
}

#[test]
fn lines_are_linked_on_request_and_always_on_the_site() {
    let project = Sandbox::documented(SHOP);
    project.sh("libdoc site");
    assert_has(&project.sh("cat Library-site/src/shop/cart.py*.html").stdout, &["#L12\">source"]);
    project.write("libdoc.toml", "line-links = true\n");
    project.sh("libdoc update && libdoc check");
    assert_has(&project.read(PAGE), &["cart.py#L12"]);
    project.replace(CART, "def total", "\ndef total");
    project.sh("libdoc update");
    assert_has(&project.read(PAGE), &["cart.py#L13"]);
}

#[test]
fn the_content_gate_fails_on_what_readers_see() {
    let project = Sandbox::documented(&format!("{SHOP}--- libdoc.toml\ngate = \"content\""));
    project.replace(CART, "return item", "item.touch()\n        return item");
    assert_eq!(project.sh("libdoc check --format json").json()["stale"][0]["changes_text"], false);
    project.run("libdoc check --gate source").exits(1);
    project.replace(CART, "Put an item in", "Adds");
    project.run("libdoc check").exits(1);
}

#[test]
fn every_kind_of_hand_edit_is_noticed_and_kept() {
    for (old, new, kept) in [
        ("Add up the prices.", "Add up the **net** prices.", "**net**"),
        ("- **Tested by**", "- Mine.\n- **Tested by**", "Mine."),
        ("[`Cart`](#cart): Holds items.", "[`Cart`](https://example.org): Holds items.", "example.org"),
        ("def total(cart)", "def total(cart)  # slow", "# slow"),
        ("### Key features", "### Key features, mine", "features, mine"),
        ("## 4. Functions", "[docs]: https://example.org\n\n## 4. Functions", "[docs]: https"),
        ("## 4. Functions", "<!-- remember this -->\n\n## 4. Functions", "remember this"),
    ] {
        let project = Sandbox::documented(SHOP);
        project.replace(PAGE, old, new);
        project.replace(CART, "return 0", "return 1");
        assert_has(&project.run("libdoc update").exits(1).stderr, &["was edited outside a note"]);
        project.sh("libdoc update --adopt && libdoc check");
        assert_has(&project.read(PAGE), &[kept]);
    }
}

#[test]
#[ignore = "needs prettier and mdformat, which .ci/run installs"]
fn a_formatter_makes_no_edit_and_nothing_stale() {
    for formatter in ["prettier --write", "prettier --prose-wrap always --write", "mdformat", "mdformat --number"] {
        let project = Sandbox::new("");
        project.sh(&format!("cp -R '{}/examples/tinylm/.' . && git init -q", env!("CARGO_MANIFEST_DIR")));
        let (page, source) = ("Library/tinylm/model.py.md", "tinylm/model.py");
        let words = "* See *the* [paper][p]\n\n[p]: https://example.org/p";
        project.replace(page, "## 4. Functions", &format!("{}\n\n## 4. Functions", note(words)));
        project.commit();
        project.sh(&format!("{formatter} Library && ! git diff --quiet && libdoc check && libdoc --no-cache check"));
        project.commit();
        assert_eq!(
            project.sh("libdoc update && libdoc generate --all >/dev/null && git status --short").stdout,
            "All pages are up to date.\n"
        );

        project.replace(page, "## 2. Architecture", "Mine.\n\n## 2. Architecture");
        project.write(source, project.read(source) + "\n\ndef added():\n    pass\n");
        project.sh("libdoc update --adopt && libdoc check");
        let text = project.read(page);
        assert_has(&text, &[&note("Mine."), "[p]: https://example.org/p"]);
        assert_eq!(text.matches("<!-- libdoc:note -->").count(), 2, "{formatter}: {text}");
    }
}
