//! Each folder of `tests/fixtures/formats` is a project as some version left it. Never regenerate one: add another.

use crate::sandbox::*;

fn stored(name: &str) -> Sandbox {
    let project = Sandbox::new("");
    project.sh(&format!("cp -R '{}/tests/fixtures/formats/{name}/.' . && git init -q", env!("CARGO_MANIFEST_DIR")));
    project.commit();
    project
}

/// Updates the pages, which must need no `--adopt`, and gives back those of `net/step.py`.
fn updated(project: &Sandbox) -> String {
    let notes = "find docs -type f | sort | xargs sed -n '/^<!-- libdoc:note -->/,/^<!-- .libdoc:note -->/p'";
    let before = project.sh(notes).stdout;
    assert_eq!(project.sh("libdoc update && libdoc check && libdoc site").stderr, "");
    assert_eq!(project.sh(notes).stdout, before);
    visible(&project.read("docs/net/step.py.md"))
}

#[test]
fn pages_notes_settings_a_measurement_and_a_hook_open_whole() {
    let project = stored("pages");
    assert_has(
        &updated(&project),
        &[
            "A note under a symbol.",
            "stood under gone",
            "Together with net/run.py",
            "all-reduce",
            "jit_step",
            "Laid out by this project.",
        ],
    );
    project.sh("install -m 755 hooks/* .git/hooks/ && echo 'x = 1' >> net/step.py");
    assert_has(&project.sh(".git/hooks/post-merge 0").all(), &["Documentation Update Needed"]);
}

#[test]
fn guides_categories_and_model_written_notes_open_whole() {
    let project = stored("guides-and-prose");
    assert_has(&updated(&project), &["Possibly outdated", "Model-written, on request: the sum"]);
    assert_has(&project.read("docs/README.md"), &["A note in the index.", "Core (priority 1)", "Stage 1: First"]);
    project.sh("libdoc update --explain --writer 'grep -q \"the sum\" && echo Anew.'");
    assert_has(&project.read("docs/net/step.py.md"), &["Anew."]);
}
