use crate::sandbox::*;

const APP: &str = r#"
--- README.md
# Shopkeeper

[![build](https://ci.example/badge.svg)](https://ci.example)

> Needs Python 3.12 or later to run.

Shopkeeper runs a *small* shop.
--- run.sh
python -m app.main
--- app/__init__.py
"""The shop itself."""
--- app/main.py
"""Opens the shop."""
from app.store import shelf
from app.money import till
if __name__ == "__main__":
    shelf.fill()
--- app/store/__init__.py
"""Goods."""
--- app/store/shelf.py
from app.money.till import price
def fill(): ...
--- app/money/__init__.py
"""Prices."""
--- app/money/till.py
"""The till."""
def price(): ...
"#;

#[test]
fn the_index_says_what_the_repository_is_and_where_to_begin() {
    let project = Sandbox::documented(APP);
    let index = project.read("Library/README.md");
    assert_has(&index, &["```mermaid", "n1[\"money\"]", "n2 --> n1", "[`app/money/`](app/money/README.md)"]);
    let text = visible(&index);
    assert_has(
        &text,
        &["Shopkeeper runs a small shop.", "every module (100%)", "python -m app.main", "main.py calls its fill."],
    );
    assert_lacks(&text, &["Needs Python"]);
    let path = text.split("Learning path").nth(1).unwrap();
    assert!(path.trim_start().starts_with("app/main.py: Opens the shop.Why: An entry point"), "{path}");
    assert_has(&visible(&project.read("Library/app/store/README.md")), &["Goods.", "shelf.py: Defines fill."]);
    let llms = project.read("Library/llms.txt");
    assert!(llms.starts_with("# Shopkeeper\n\n> Shopkeeper runs"), "{llms}");
    assert_has(&llms, &["- [app/money/till.py](app/money/till.py.md): The till."]);
    project.sh("git clone -q . ../elsewhere && libdoc -C ../elsewhere check");
}

#[test]
fn guides_come_with_the_first_page_stay_fresh_and_go_with_the_last() {
    let project = Sandbox::repo(APP);
    project.sh("libdoc generate app/money/till.py && libdoc check");
    assert!(project.has("Library/app/README.md") && !project.has("Library/app/store"));
    assert_has(&visible(&project.read("Library/README.md")), &["1 of 6 modules"]);
    project.sh("libdoc generate app/store/shelf.py && libdoc check");
    project.commit();
    project.replace("app/money/till.py", "The till.", "Takes money.");
    let stale = project.sh("libdoc stale --format json").json();
    let guide = stale["stale"].as_array().unwrap().iter().find(|it| it["page"] == "Library/app/money/README.md");
    assert!(guide.unwrap()["source"].is_null());
    assert_eq!(project.read(".git/docs-to-update.txt"), "app/money/till.py\n");
    project.sh("libdoc generate app/money/till.py && libdoc check");
    project.sh("mkdir app/stock && git mv app/store/shelf.py app/stock/ && libdoc update && libdoc check");
    assert!(project.has("Library/app/stock/README.md") && !project.has("Library/app/store"));
}

#[test]
fn a_readme_of_ones_own_and_notes_in_guides_are_kept() {
    let project = Sandbox::repo(&format!("{APP}--- Library/README.md\n# Ours\n\nRead this first."));
    project.sh("libdoc generate --all && libdoc generate app/main.py --force && libdoc update && libdoc check");
    assert_eq!(project.read("Library/README.md"), "# Ours\n\nRead this first.\n");
    project.sh("libdoc generate --all --adopt");
    project.replace("app/main.py", "Opens the shop", "Unlocks the door");
    project.sh("libdoc update && libdoc check");
    assert_has(&project.read("Library/README.md"), &["Read this first.", "Unlocks the door"]);
}

#[test]
fn categories_are_shown_documented_and_suggested_by_priority() {
    let project = Sandbox::repo(&format!(
        r#"{APP}--- libdoc.toml
[[categories]]
name = "Money matters"
priority = 2
modules = ["app/money/t*.py", "app/gone.py"]
[[categories]]
name = "Shelves"
priority = 1
modules = ["shelf.py"]
[[reading-order]]
name = "Backwards"
modules = ["till.py", "main.py"]"#
    ));
    let status = project.sh("libdoc status --format json").json();
    assert_eq!(field_of_each(&status["next"], "source")[..2], ["app/store/shelf.py", "app/money/till.py"]);
    assert_has(&project.sh("libdoc generate --category money-matters").stderr, &["`app/gone.py`", "matches no source"]);
    assert!(project.has("Library/app/money/till.py.md") && !project.has("Library/app/main.py.md"));
    assert_has(
        &visible(&project.read("Library/README.md")),
        &[
            "Backwards\ntill.py: The till.\napp/main.py (no page yet)",
            "Shelves (priority 1)\nshelf.py (no page yet): Defines fill.\nMoney matters",
        ],
    );
    assert_has(&project.run("libdoc generate --category Shelfs").exits(2).stderr, &["did you mean `Shelves`?"]);
    project.sh("libdoc generate app/main.py && echo 'x = 1' >> app/main.py");
    assert_has(&project.sh("libdoc status").stdout, &["1 fresh, 1 stale, 4 missing", "in the category \"Shelves\""]);
}
