use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";

#[test]
fn each_change_makes_just_the_right_pages_stale_with_a_reason() {
    for (path, old, new, expected) in [
        (CART, "self, item", "self, item, count=1", &["src/shop/cart.py: new parameter `count` on `Cart.add`"][..]),
        (CART, "return 0", "return 0  # For now.", &["src/shop/cart.py: comments only (or blank lines)"]),
        (CART, "return 0", "return 1", &["src/shop/cart.py: body of `total` changed"]),
        (
            "configs/base.yml",
            "50",
            "80",
            &[
                "src/shop/checkout.py: configs/base.yml: default of `max_items` 50 → 80",
                "Library/configuration.md: configs/base.yml: default of `max_items` 50 → 80",
            ],
        ),
        (
            "configs/base.yml",
            "EUR",
            "GBP",
            &["Library/configuration.md: configs/base.yml: default of `currency` EUR → GBP"],
        ),
        ("tests/test_cart.py", "test_total", "test_sum", &["src/shop/cart.py: tests of `total` changed"]),
        (
            "src/shop/labels.py",
            "    return text",
            "    from shop import cart\n    return cart.total(text)",
            &[
                "src/shop/cart.py: new caller of `total`: `labels.label`; new importer: `labels.py`",
                "src/shop/labels.py: body of `label` changed",
                "Library/README.md: a change in another file alters \"Packages\"",
            ],
        ),
        ("configs/base.yml", "max_items", "\nmax_items", &[]),
        ("tests/test_cart.py", "    # An empty cart.", "\n    # Nothing in it.\n", &[]),
        (
            "src/shop/checkout.py",
            "    cart = ",
            "\n    cart = ",
            &["src/shop/checkout.py: comments only (or blank lines)"],
        ),
    ] {
        let project = Sandbox::documented(SHOP);
        project.replace(path, old, new);
        assert_eq!(project.stale(""), expected);
        project.run("libdoc check").exits(i32::from(!expected.is_empty()));
        project.sh("libdoc update && libdoc check && mv Library ../updated && libdoc generate --all && diff -r Library ../updated");
    }
}

#[test]
fn the_list_of_sources_follows_the_stale_pages() {
    let project = Sandbox::documented(SHOP);
    for path in ["src/shop/labels.py", CART] {
        project.replace(path, "    return", "    return  ");
        project.commit();
    }
    project.add("--- src/shop/new.py\nx = 1");
    project.commit();
    assert_has(&project.sh("libdoc stale").stdout, &["1 source without a page"]);
    assert_eq!(project.read(".git/docs-to-update.txt"), "src/shop/cart.py\nsrc/shop/labels.py\n");
    let sources = |options| project.stale(options).into_iter().filter(|it| it.starts_with("src/")).count();
    assert_eq!((sources("--since HEAD~2"), sources("--since HEAD~1")), (1, 0));
    project.sh("libdoc check --since HEAD");
    project.run("libdoc check --since nonsense").exits(2);
    assert_has(
        &project.sh("libdoc update --dry-run && git diff --quiet").stdout,
        &["would write Library/src/shop/cart.py.md"],
    );
    project.sh("libdoc stale >/dev/null && libdoc generate --from-file .git/docs-to-update.txt");
    assert!(!project.has(".git/docs-to-update.txt"));
}

#[test]
fn a_renamed_source_takes_its_page_and_notes_along() {
    let rewritten =
        "printf 'class Cart:\\n  def add(self, *things): ...\\ndef total(basket): ...\\n' > src/shop/basket.py";
    for change in [
        "mv src/shop/cart.py src/shop/basket.py".to_owned(),
        "git mv src/shop/cart.py src/shop/basket.py && sed -i.x 's/Cart/Bag/; s/total/sum_up/' src/shop/basket.py && rm src/shop/*.x && git commit -qam rename".to_owned(),
        format!("git mv src/shop/cart.py src/shop/basket.py && {rewritten} && git commit -qam rewrite"),
    ] {
        let project = Sandbox::documented(&SHOP.replace("Shopping carts.", &"Shopping carts, line after line.\n".repeat(9)));
        project.replace("Library/src/shop/cart.py.md", "## 2.", "<!-- libdoc:note -->\nMine.\n<!-- /libdoc:note -->\n\n## 2.");
        project.sh(&change);
        let found = project.run("libdoc check --format json").exits(1).json();
        assert_eq!(found["orphaned"], serde_json::json!([{"page": "Library/src/shop/cart.py.md", "moved_to": "Library/src/shop/basket.py.md"}]), "{change}");
        project.sh("libdoc update && libdoc check && ! grep -r cart.py.md Library");
        assert_has(&project.read("Library/src/shop/basket.py.md"), &["Mine."]);
    }
}

#[test]
fn a_deleted_source_loses_its_page_and_every_link_to_it() {
    let project = Sandbox::documented(SHOP);
    project.sh("git rm -q src/shop/cart.py && libdoc update && libdoc check && ! grep -r cart.py Library");
    assert!(!project.has("Library/src/shop/cart.py.md") && !project.has("Library/orphaned-notes.md"));
}

#[test]
fn a_source_that_newly_fails_to_parse_keeps_its_page() {
    let project = Sandbox::documented(SHOP);
    project.replace("src/shop/labels.py", "def label(text)", "def label(text");
    project.replace(CART, "return 0", "return 1");
    assert_has(&project.run("libdoc update").exits(1).stderr, &["Library/src/shop/labels.py.md: is kept"]);
    assert_eq!(project.sh("git diff --name-only Library").stdout, "Library/src/shop/cart.py.md\n");
}

#[test]
fn full_coverage_demands_and_writes_pages_for_new_sources() {
    let project = Sandbox::documented(&format!("{SHOP}--- libdoc.toml\ncoverage = 'all'"));
    project.add("--- src/new.py\nx = 1\n--- src/shop/labels.py");
    project.commit();
    assert_eq!(project.stale("")[0], "src/new.py: has no page yet");
    project.sh(
        "libdoc update && libdoc check && mv Library ../updated && libdoc generate --all && diff -r Library ../updated",
    );
}

#[test]
fn check_annotates_a_pull_request_and_finds_dead_links() {
    let project = Sandbox::documented(SHOP);
    project.replace(
        "Library/src/shop/labels.py.md",
        "## 2.",
        "<!-- libdoc:note -->\n[a](gone.md) [b](cart.py.md#nope) [c](cart.py.md#total)\n<!-- /libdoc:note -->\n## 2.",
    );
    project.replace(CART, "def total(cart)", "def total(cart, tax)");
    let annotations = project.run("libdoc check --format github").exits(1).stdout;
    assert_has(
        &annotations,
        &[
            "::error file=src/shop/cart.py,line=1,title=Stale documentation::",
            "new parameter `tax`",
            "dead link to gone.md",
            "dead link to cart.py.md#nope",
        ],
    );
    assert_eq!(annotations.lines().count(), 3);
}

#[test]
fn a_changed_template_is_a_reason_of_its_own() {
    let project = Sandbox::documented(SHOP);
    project.add("--- libdoc.toml\ntemplates = 't'\n--- t/testing.hbs\nNone.");
    assert_has(&project.stale("")[0], &["the templates changed"]);
}

#[test]
fn other_kinds_of_clone_give_the_same_answer() {
    let project = Sandbox::documented(SHOP);
    project.replace("configs/base.yml", "50", "80");
    project.commit();
    let expected = project.stale("");
    for (name, options, then) in [
        ("shallow", "--depth 1", "true"),
        ("partial", "--filter=blob:none", "true"),
        ("crlf", "-c core.autocrlf=true", "grep -q \"$(printf '\\r')\" Library/configuration.md"),
        ("sparse", "", "git sparse-checkout set Library"),
        ("sparse-index", "", "git sparse-checkout set --sparse-index Library"),
        ("split-index", "", "git update-index --split-index"),
    ] {
        project.sh(&format!("git clone -q {options} file://$PWD ../{name} && cd ../{name} && {then}"));
        let clone = project.at(&format!("../{name}"));
        assert_eq!(clone.stale(""), expected, "{name}");
        clone.sh("libdoc update && libdoc check");
        assert_eq!(clone.sh("git diff --name-only").stdout.lines().count(), 2, "{name}");
    }
}

#[test]
fn a_source_that_a_partial_clone_lacks_is_not_a_deleted_source() {
    let project = Sandbox::documented(SHOP);
    project.sh("git clone -q --filter=blob:none --sparse file://$PWD ../thin && cd ../thin && git sparse-checkout set Library && libdoc update && libdoc check && git diff --quiet");
}

#[test]
fn generating_a_renamed_source_points_to_the_page_left_behind() {
    let project = Sandbox::documented(SHOP);
    let ran = project.sh("git mv src/shop/labels.py src/shop/tags.py && libdoc generate --strict src/shop/tags.py");
    assert_has(&ran.stderr, &["Library/src/shop/labels.py.md: its source has moved or gone; `libdoc update`"]);
}

#[test]
fn a_source_that_does_not_parse_is_to_be_mended_before_an_update() {
    let project = Sandbox::documented("--- a.py\ndef f():\n    return 1\n");
    project.replace("a.py", "return 1", "return 2");
    assert_has(&project.sh("libdoc stale").all(), &["to update. Run: libdoc update"]);
    project.replace("a.py", "return 2", "return 2 +");
    for command in ["libdoc stale", "libdoc check", "libdoc status"] {
        assert_has(&project.run(command).all(), &["Mend the files that cannot be read or parsed, then run"]);
    }
}
