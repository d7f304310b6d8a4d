use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";
const PAGE: &str = "Library/src/shop/cart.py.md";

fn put_note(project: &Sandbox, symbol: &str, words: &str) {
    project.replace(PAGE, &format!("# `{symbol}`\n"), &format!("# `{symbol}`\n\n{}\n\n", note(words)));
}

/// Makes each change on a branch of its own, and merges the two.
fn merged(setup: &str, theirs: impl Fn(&Sandbox), ours: impl Fn(&Sandbox)) -> (Sandbox, Ran) {
    let project = Sandbox::documented(SHOP);
    put_note(&project, "total", "First.\n\nSecond.\n\nThird.");
    project.sh(setup);
    project.commit();
    project.sh("git switch -qc side");
    for change in [&theirs as &dyn Fn(&Sandbox), &ours] {
        change(&project);
        project.run("libdoc update");
        project.commit();
        project.sh("git switch -q main");
    }
    let ran = project.run("git merge side");
    (project, ran)
}

#[test]
fn changes_to_different_parts_of_a_file_merge_without_a_driver() {
    let (project, ran) = merged(
        "true",
        |it| {
            it.replace(CART, "return 0", "return len(cart)");
            it.replace(CART, "\n\nclass Cart", "\nimport os\n\n\nclass Cart");
        },
        |it| it.replace(CART, "return item", "item.touch()\n        return item"),
    );
    ran.exits(0);
    project.sh("libdoc check");
}

#[test]
fn the_driver_keeps_the_notes_of_both_sides() {
    for setup in ["libdoc init", "libdoc hooks install"] {
        let (project, ran) = merged(
            setup,
            |it| {
                it.replace(CART, "def total(cart)", "def total(cart, tax=0)");
                it.replace(PAGE, "First.", "One.");
                put_note(it, "Cart", "Theirs.");
            },
            |it| {
                it.replace(CART, "return 0", "return 1\n\n\ndef empty(): ...");
                it.replace(PAGE, "Third.", "Three.");
                put_note(it, "Cart", "Ours.");
            },
        );
        ran.exits(0);
        project.sh("libdoc update && libdoc check");
        assert_has(
            &project.read(PAGE),
            &[&note("One.\n\nSecond.\n\nThree."), &note("Ours."), &note("Theirs."), "tax=0", "`empty`"],
        );
    }
}

#[test]
fn only_two_changes_to_one_note_conflict() {
    let deleted = |it: &Sandbox| it.replace(PAGE, &note("First.\n\nSecond.\n\nThird."), "");
    let (project, ran) = merged("libdoc init", deleted, |it| it.replace(CART, "return 0", "return 1"));
    ran.exits(0);
    assert_lacks(&project.read(PAGE), &["Second."]);

    let reworded = |it: &Sandbox| it.replace(PAGE, "Second.", "Theirs.");
    for theirs in [&reworded as &dyn Fn(&Sandbox), &deleted] {
        let (project, ran) = merged("libdoc init", theirs, |it| it.replace(PAGE, "Second.", "Ours."));
        ran.exits(1);
        assert_eq!(project.read(PAGE).matches("<<<<<<< ").count(), 1);
        let had_theirs = project.read(PAGE).contains("Theirs.");
        project.sh("libdoc update && git add -A && libdoc check");
        assert_has(&project.read(PAGE), &["Ours."]);
        assert_eq!(project.read(PAGE).contains("Theirs."), had_theirs);
    }
}

#[test]
fn a_hand_edit_on_one_side_survives_the_driver() {
    let edit = |it: &Sandbox| it.replace(PAGE, "Add up the prices.", "Add up the prices. Mine.");
    let (project, ran) = merged("libdoc init", edit, |it| it.replace(CART, "the prices", "all prices"));
    ran.exits(0);
    project.sh("libdoc update --adopt");
    assert_has(&project.read(PAGE), &["Mine.", "all prices"]);
}

#[test]
fn a_note_from_one_side_is_to_be_reviewed_if_the_other_changed_its_code() {
    let (project, ran) = merged(
        "libdoc init",
        |it| put_note(it, "Cart.add", "Cheap."),
        |it| it.replace(CART, "return item", "return [item]"),
    );
    assert_has(&ran.exits(0).all(), &["1 note to review", "Cart.add"]);
    project.run("libdoc update && libdoc check --gate notes").exits(1);
}

#[test]
fn orphaned_notes_of_both_sides_are_kept() {
    let remove = |name: &'static str| {
        move |it: &Sandbox| {
            it.add_note(&format!("Library/src/shop/{name}.py.md"), &format!("On {name}."));
            it.sh(&format!("git rm -q src/shop/{name}.py"));
        }
    };
    let (project, ran) = merged("libdoc init", remove("labels"), remove("checkout"));
    ran.exits(0);
    assert_has(&project.read("Library/orphaned-notes.md"), &[&note("On labels."), &note("On checkout.")]);
}

#[test]
fn without_libdoc_git_merges_pages_as_text() {
    let setup = "libdoc init && git config libdoc.binary missing";
    let (project, ran) = merged(setup, |it| put_note(it, "Cart", "Theirs."), |it| it.replace(PAGE, "Third.", "Ours."));
    ran.exits(0);
    assert_has(&project.read(PAGE), &["Theirs.", "Ours."]);
}

#[test]
fn init_marks_the_pages_and_covers_new_modules() {
    let project = Sandbox::repo(&format!("{SHOP}--- .gitattributes\n*.png binary"));
    project.sh("libdoc init && libdoc init && libdoc generate --all");
    assert_eq!(project.read(".gitattributes").lines().count(), 5);
    let attributes = project.sh(&format!("git check-attr -a {PAGE}")).stdout;
    assert_has(&attributes, &["linguist-generated: true", "merge: libdoc"]);
    project.add("--- src/shop/tax.py\ndef rate(): ...");
    project.sh("git add -A && libdoc update && test -f Library/src/shop/tax.py.md");
    project.sh("libdoc hooks uninstall && ! git config merge.libdoc.driver && ! test -e .git/info/attributes");
}

#[test]
fn the_driver_serves_an_oddly_named_folder_and_yields_to_the_projects_own() {
    let project = Sandbox::repo(&format!(
        "{SHOP}--- sub/libdoc.toml\noutput = \"my [docs]\"\n--- .gitattributes\nLibrary/** merge=union"
    ));
    project.sh("libdoc hooks install");
    let answer = project.sh(&format!("git check-attr merge 'sub/my [docs]/a.py.md' {PAGE}")).stdout;
    assert_has(&answer, &["a.py.md: merge: libdoc", "cart.py.md: merge: union"]);
}
