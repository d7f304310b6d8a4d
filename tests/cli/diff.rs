use crate::sandbox::*;

fn changed() -> Sandbox {
    let project =
        Sandbox::repo(&format!("{SHOP}--- src/shop/old.py\ndef a(x, y=1): ...\ndef b(): ...\ndef _private(): ..."));
    project.replace("src/shop/cart.py", "self, item", "self, item, count=1");
    project.replace("src/shop/cart.py", "def total(cart)", "def grand_total(cart)");
    project.replace("configs/base.yml", "50", "80");
    project.add("--- src/shop/old.py\ndef a(y, *, x): ...\ndef b(): ...");
    project.sh("git mv src/shop/labels.py src/shop/tags.py");
    project.commit();
    project.sh("rm -r src");
    project
}

#[test]
fn diff_reads_commits_and_puts_breaking_changes_first() {
    let report = changed().sh("libdoc diff HEAD~1..HEAD").stdout;
    let (breaking, rest) = report.split_once("## Configuration").unwrap();
    assert_has(
        breaking,
        &[
            "removed function `total`",
            "parameter `x` of `a` is now keyword-only",
            "default of `y` on `a` `1` → none",
            "module `shop.labels` moved",
        ],
    );
    assert_has(
        rest,
        &["default of `max_items` `50` → `80`", "new parameter `count` on `Cart.add`", "new function `grand_total`"],
    );
    assert_lacks(&report, &["_private"]);
}

#[test]
fn diff_gives_json_and_refuses_an_unknown_revision() {
    let project = changed();
    let flags = field_of_each(&project.sh("libdoc diff HEAD~1 --format json").json()["changes"], "breaking");
    assert!(flags.is_sorted_by(|a, b| a >= b) && flags[0] == "true" && flags[flags.len() - 1] == "false", "{flags:?}");
    assert_has(&project.run("libdoc diff nowhere..HEAD").exits(2).stderr, &["`nowhere` is no commit"]);
}
