//! Notes follow a file or a folder that moves.

use crate::sandbox::*;

const PACKAGE: &str = r#"
--- main.py
def main(): ...
--- pkg/__init__.py
"""A package."""
--- pkg/a.py
from pkg import b
def alpha(): return b.beta()
def omega(): ...
--- pkg/b.py
def beta(): ...
--- pkg/c.py
from pkg import a
--- pkg/sub/__init__.py
"""A package."""
"#;

const PAGES: [&str; 7] = ["README", "__init__.py", "a.py", "b.py", "c.py", "sub/README", "sub/__init__.py"];

#[test]
fn the_notes_of_a_folder_and_its_files_follow_it() {
    let moved = "mv pkg lib && sed -i s/pkg/lib/ lib/*.py";
    for change in [
        moved.to_owned(),
        format!("{moved} && libdoc generate lib"),
        format!("{moved} && git add -A && git commit -qm move && libdoc generate --all"),
        format!("rm -rf .git && {moved}"),
        format!("rm -rf .git && {moved} && libdoc generate --all"),
    ] {
        let project = Sandbox::documented(PACKAGE);
        PAGES.iter().for_each(|page| project.add_note(&format!("Library/pkg/{page}.md"), &format!("On {page}.")));
        project.commit();
        project.sh(&format!("{change} && libdoc update && libdoc check"));
        assert!(!project.has("Library/orphaned-notes.md") && !project.has("Library/pkg"), "{change}");
        for page in PAGES {
            assert_has(&project.read(&format!("Library/lib/{page}.md")), &[&note(&format!("On {page}."))]);
        }
    }
}

#[test]
fn a_note_follows_its_file_however_that_was_moved() {
    for (change, page) in [
        ("mv pkg/a.py pkg/d.py && libdoc generate pkg/d.py", "pkg/d.py"),
        ("mv pkg/a.py pkg/d.py && echo 'def more(): ...' >> pkg/d.py", "pkg/d.py"),
        (
            "echo 'def one(): ...' > pkg/a.py && libdoc update && mv pkg/a.py pkg/d.py && echo '# Why.' >> pkg/d.py",
            "pkg/d.py",
        ),
        ("echo 'x = 1' > pkg/a.py && git commit -qam rewrite && mv pkg/a.py pkg/d.py", "pkg/d.py"),
        ("echo \"coverage = 'all'\" > libdoc.toml && mkdir tests && git mv pkg/a.py tests", "tests/a.py"),
    ] {
        let project = Sandbox::documented(PACKAGE);
        project.add_note("Library/pkg/a.py.md", "Mine.");
        project.sh(&format!("{change} && libdoc update && libdoc check"));
        assert!(!project.has("Library/orphaned-notes.md"), "{change}");
        assert_has(&project.read(&format!("Library/{page}.md")), &["Mine."]);
    }
}

#[test]
fn the_note_of_a_deleted_file_does_not_go_to_its_twin() {
    let project = Sandbox::documented(PACKAGE);
    project.add_note("Library/pkg/sub/__init__.py.md", "Mine.");
    project.sh("git rm -q pkg/sub/__init__.py && libdoc update");
    assert_eq!(project.sh("grep -rl Mine Library").stdout, "Library/orphaned-notes.md\n");
}

#[test]
fn the_note_of_a_deleted_file_does_not_go_to_a_scratch_file() {
    let project = Sandbox::documented(PACKAGE);
    project.add_note("Library/pkg/a.py.md", "Mine.");
    project.write("scratch/a.py", "def alpha(other): return 9\n");
    project.sh("git rm -q pkg/a.py && libdoc update");
    assert_eq!(project.sh("grep -rl Mine Library").stdout, "Library/orphaned-notes.md\n");
}

#[test]
fn the_notes_of_folders_that_hold_only_folders_follow_too() {
    let project = Sandbox::documented("--- top/mid/low/a.py\ndef f(): ...");
    project.add_note("Library/top/README.md", "Mine.");
    project.sh("git mv top/mid/low top/mid/lower && git mv top upper && libdoc update && libdoc check");
    assert_has(&project.read("Library/upper/README.md"), &["Mine."]);
}
