//! Pages that libdoc stages or commits.

use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";
const PAGE: &str = "Library/src/shop/cart.py.md";

/// Checks `HEAD` as CI would.
#[track_caller]
fn assert_committed_pages_fresh(project: &Sandbox) {
    project.sh("rm -rf ../fresh && git clone -q . ../fresh && libdoc -C ../fresh check");
}

#[test]
fn the_hook_commits_the_pages_of_what_is_staged_and_no_more() {
    let project = Sandbox::documented(SHOP);
    project.sh("libdoc hooks install --pre-commit && libdoc hooks install");
    project.replace(CART, "Add up", "Sum");
    project.sh("git add src");
    project.replace(CART, "Holds items", "Unstaged");
    project.replace("src/shop/labels.py", "Print", "Unstaged");
    project.add_note(PAGE, "Unstaged.");
    project.sh("git commit -qm sum");
    assert_committed_pages_fresh(&project);
    assert_lacks(&project.sh("git show HEAD").stdout, &["Unstaged"]);
    assert_has(&project.read(PAGE), &["Sum the prices", &note("Unstaged.")]);
    project.sh("libdoc hooks uninstall && ! test -e .git/hooks/pre-commit");
}

#[test]
fn the_hook_serves_every_way_to_commit() {
    for commit in ["git commit -qam x", "git commit -qm x src", "git add -A && git commit -q --amend -m x"] {
        let project = Sandbox::documented(&format!("{SHOP}--- libdoc.toml\ncoverage = \"all\""));
        project.sh("libdoc hooks install --pre-commit");
        project.replace(CART, "Add up", "Sum");
        project.add("--- src/shop/tax.py\ndef rate(): ...");
        project.sh(&format!("git mv src/shop/labels.py src/shop/tags.py && git add src/shop/tax.py && {commit}"));
        assert_committed_pages_fresh(&project);
        assert_eq!(project.sh("git status --short").stdout, "", "{commit}");
    }
}

#[test]
fn staged_pages_are_updated_without_a_hook_too() {
    let project = Sandbox::documented(SHOP);
    project.replace(CART, "Add up", "Sum");
    assert_eq!(project.sh("libdoc update --staged --format json").json()["written"], serde_json::json!([]));
    project.sh("git add src && libdoc update --staged");
    assert_eq!(project.sh("git status --short").stdout, format!("M  {PAGE}\nM  {CART}\n"));
}

/// A clone that has opted in, and whose origin has changed a source but not its page.
fn behind() -> (Sandbox, Sandbox) {
    let origin = Sandbox::documented(SHOP);
    origin.sh("git clone -q . ../clone && cd ../clone && libdoc hooks install && git config libdoc.autoUpdate true");
    origin.replace(CART, "Add up", "Sum");
    origin.commit();
    let clone = origin.at("../clone");
    (origin, clone)
}

#[test]
fn an_automatic_update_does_not_block_the_next_pull() {
    let local = "echo x > local.txt && git add . && git commit -qm local";
    for (setup, pull) in [
        ("git config --global --unset pull.rebase", "git pull"),
        ("true", "git pull --rebase"),
        (local, "git pull"),
        (local, "git pull --rebase"),
    ] {
        let (origin, clone) = behind();
        clone.sh(&format!("{setup} && {pull} && libdoc check"));
        assert_eq!(clone.sh("git status --short").stdout, "", "{setup}; {pull}");
        origin.replace(CART, "Sum the", "Total the");
        origin.sh("libdoc update");
        origin.commit();
        clone.sh(&format!("{pull} && libdoc check && git symbolic-ref HEAD"));
        assert_eq!(clone.sh("git status --short").stdout, "", "{setup}; {pull}");
    }
}

#[test]
fn an_automatic_update_commits_no_work_of_ones_own() {
    let (_origin, clone) = behind();
    clone.replace("src/shop/labels.py", "Print", "Mine");
    clone.add_note(PAGE, "Mine.");
    clone.sh("git add src && git pull");
    assert_committed_pages_fresh(&clone);
    assert_lacks(&clone.sh("git show HEAD").stdout, &["Mine"]);
    assert_eq!(clone.sh("git status --short").stdout, format!(" M {PAGE}\nM  src/shop/labels.py\n"));
    assert_has(&clone.read(PAGE), &["Sum the", "Mine."]);
}

#[test]
fn where_pulls_must_fast_forward_nothing_is_committed() {
    let (_origin, clone) = behind();
    let ran = clone.sh("git config pull.ff only && git pull");
    assert_has(&ran.all(), &["fast-forwarding", "Documentation Update Needed"]);
    assert_eq!(clone.sh("git status --short && git log --oneline @{upstream}..").stdout, "");
}
