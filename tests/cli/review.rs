//! Notes whose code has changed.

use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";
const PAGE: &str = "Library/src/shop/cart.py.md";

fn with_notes() -> Sandbox {
    let project = Sandbox::documented(SHOP);
    for symbol in ["Cart", "Cart.add", "total"] {
        let heading = format!("# `{symbol}`\n");
        project.replace(PAGE, &heading, &format!("{heading}\n{}\n\n", note(&format!("On {symbol}."))));
    }
    project.add_note(PAGE, "On no symbol.");
    project.commit();
    project
}

#[track_caller]
fn assert_due(project: &Sandbox, symbols: &[&str]) {
    let found = project.sh("libdoc stale --format json").json();
    assert_eq!(field_of_each(&found["notes_to_review"], "symbol"), symbols);
    project.run("libdoc check --gate notes").exits(i32::from(!symbols.is_empty()));
}

#[test]
fn a_change_of_code_flags_its_notes_and_update_confirms_none() {
    let project = with_notes();
    project.replace(CART, "return 0", "# Nothing.\n    return 0");
    project.replace(CART, "Add up", "Sum");
    assert_due(&project, &[]);
    project.replace(CART, "return item", "return [item]");
    assert_due(&project, &["Cart", "Cart.add"]);
    project.sh("libdoc update && libdoc check && libdoc generate --all && libdoc site");
    assert_due(&project, &["Cart", "Cart.add"]);
    assert_has(
        &project.sh("libdoc hooks run").stdout,
        &["2 notes to review", "Cart.add, in Library/src/shop/cart.py.md"],
    );
    assert_eq!(project.sh("cat Library-site/src/shop/cart.py*.html").stdout.matches("Note to review").count(), 2);
    project.replace(CART, "return [item]", "return item");
    assert_due(&project, &[]);
}

#[test]
fn confirming_holds_until_the_next_change() {
    for before in ["true", "libdoc update"] {
        let project = with_notes();
        project.replace(CART, "return 0", "return 1");
        project.replace(CART, "return item", "return [item]");
        project.sh(&format!("{before} && libdoc confirm total"));
        assert_due(&project, &["Cart", "Cart.add"]);
        project.sh("libdoc update && libdoc confirm src/shop/cart.py && libdoc check");
        assert_due(&project, &[]);
        assert_lacks(&project.read(PAGE), &["libdoc:review"]);
        project.replace(CART, "return 1", "return 2");
        assert_due(&project, &["total"]);
        assert_has(&project.run("libdoc confirm totl").exits(1).stdout, &["total"]);
    }
}

#[test]
fn editing_a_note_confirms_it_for_the_code_of_that_time() {
    for between in ["true", "libdoc update", "git commit -qam code", "libdoc update && git commit -qam code"] {
        let project = with_notes();
        project.replace(CART, "return 0", "return 1");
        project.sh(between);
        project.replace(PAGE, "On total.", "Always one.");
        assert_due(&project, &[]);
        project.commit();
        assert_due(&project, &[]);
        project.replace(CART, "return 1", "return 2");
        assert_due(&project, &["total"]);
        project.sh("libdoc update");
        assert_due(&project, &["total"]);
    }
}

#[test]
fn a_flag_follows_a_moved_page_and_outlives_the_symbol() {
    let project = with_notes();
    project.replace(CART, "return 0", "return 1");
    project.sh("git mv src/shop/cart.py src/shop/basket.py && libdoc update");
    assert_due(&project, &["total"]);
    project.replace("src/shop/basket.py", "def total", "def grand_total");
    project.sh("libdoc update");
    assert_due(&project, &["total"]);
    project.sh("libdoc confirm total");
    assert_due(&project, &[]);
}

#[test]
fn the_notes_gate_finds_a_dead_link_in_a_note_of_a_stale_page() {
    let project = with_notes();
    project.replace(CART, "Shopping", "Its");
    project.sh("libdoc check --gate notes");
    project.replace(PAGE, "On no symbol.", "See [this](gone.md).");
    assert_has(&project.run("libdoc check --gate notes").exits(1).stdout, &["dead link to gone.md"]);
}

#[test]
fn a_note_that_is_edited_but_not_staged_stays_confirmed() {
    let project = with_notes();
    project.replace(CART, "return 0", "return 1");
    project.sh("libdoc hooks install --pre-commit && git add src && touch -d '1 minute ago' src/shop/cart.py");
    project.replace(PAGE, "On total.", "Always one.");
    project.sh("git commit -qm code");
    assert_due(&project, &[]);
}

#[test]
fn a_note_that_came_through_a_conflict_is_flagged() {
    let project = Sandbox::documented(SHOP);
    project.sh("git switch -qc side");
    project.replace(PAGE, ">\nAdd up the prices.\n", &format!(">\nAdd up the prices.\n{}\n", note("Zero.")));
    project.sh("git commit -qam note && git switch -q main");
    project.replace(CART, "prices.\"\"\"\n    return 0", "lot.\"\"\"\n    return 1");
    project.run("libdoc update && git commit -qam code && git merge side").exits(1);
    project.sh("libdoc update && git commit -qam merge");
    assert_due(&project, &["total"]);
}
