//! `--adopt` keeps all of a hand edit, and nothing else.

use crate::sandbox::*;

const CART: &str = "src/shop/cart.py";
const PAGE: &str = "Library/src/shop/cart.py.md";

/// Each has lines that the generated page has too.
const EDITS: [&str; 7] = [
    "<details>\n<summary>How</summary>\n```sh\n# run\n```\n</details>",
    "<div>\n```sh\n# one\n\n# two\n```\n</div>",
    "| A | B | C |\n|---|---|---|\n| 1 | 2 | 3 |\n\nSee [the sum][sum]. It calls:\n\n```python\ndef add(self, item)\n```\n\n[sum]: ../../../src/shop/cart.py#L9",
    "Holds items.\nHolds items.",
    "A line break  \nafter two spaces.",
    "- ```sh\n  run it\n  ```\n\nThen wait.",
    "### Test files\n\nMine.",
];

fn notes_of(project: &Sandbox) -> String {
    project.sh(&format!("sed -n '/^<!-- libdoc:note/,/^<!-- .libdoc:note/p' {PAGE}")).stdout
}

#[test]
fn an_edit_becomes_a_note_line_for_line() {
    for edit in EDITS {
        for (before, after) in [
            ("true", "true"),
            ("true", "sed -i '1i # Moved down.' src/shop/cart.py && sed -i s/prices/sums/ src/shop/cart.py"),
            ("true", "git commit -qam edit && sed -i s/prices/sums/ src/shop/cart.py && git commit -qam source"),
            ("rm -rf .git", "true"),
        ] {
            let project = Sandbox::documented(SHOP);
            project.sh(before);
            project.replace(PAGE, "### `total`\n", &format!("### `total`\n\n{edit}\n\n"));
            project.sh(&format!("{after} && libdoc update --adopt && libdoc check"));
            assert_eq!(notes_of(&project), note(edit) + "\n", "{before}; {after}");
        }
    }
}

#[test]
fn without_the_original_only_link_definitions_of_ones_own_are_kept() {
    let project = Sandbox::new(SHOP);
    project.sh("libdoc generate --all");
    let edit = "See [here][mine].\n\n[mine]: ../../../src/shop/cart.py#L2";
    project.write(PAGE, format!("{}\n{edit}\n", project.read(PAGE)));
    project.replace(CART, "class Cart", "\nclass Cart");
    project.sh("libdoc update --adopt && libdoc check");
    assert_eq!(notes_of(&project), note(edit) + "\n");
}

#[test]
fn a_row_added_to_a_generated_table_keeps_its_head() {
    let project = Sandbox::documented(SHOP);
    let head = "| Test file | Reaches |\n|---|---|\n";
    project.replace(PAGE, head, &format!("{head}| by hand | all |\n"));
    project.sh("libdoc update --adopt");
    assert_eq!(notes_of(&project), note(&format!("{head}| by hand | all |")) + "\n");
}
