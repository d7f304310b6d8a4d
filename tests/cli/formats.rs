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
    assert_eq!(project.sh("libdoc -q update && libdoc check && libdoc site").stderr, "");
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

#[test]
fn format_1_moves_to_format_2_and_a_hand_edit_in_it_is_still_noticed() {
    for history in ["true", "rm -rf .git"] {
        let project = stored("pages");
        let page = "docs/net/step.py.md";
        project.replace(page, "## 5. Configuration", "Mine.\n\n## 5. Configuration");
        project.sh(history);
        assert_has(&project.run("libdoc update").exits(1).stderr, &[page, "was edited outside a note"]);
        let notes = project.read(page).matches("<!-- libdoc:note -->").count();
        project.sh("libdoc update --adopt && libdoc check");
        assert_has(&project.read(page), &["format=2", " with=net/run.py", &note("Mine."), "A note under a symbol."]);
        if history == "true" {
            assert_eq!(project.read(page).matches("<!-- libdoc:note -->").count(), notes + 1);
        }
    }
}

#[test]
fn a_note_on_a_page_of_format_1_is_flagged_if_history_shows_its_code_changed() {
    let project = stored("pages");
    project.write("net/step.py", project.read("net/step.py") + "\n\ndef added(): ...\n");
    project.sh("libdoc check --gate notes");
    project.replace("net/step.py", "    return ", "    return -");
    project.run("libdoc update && libdoc check --gate notes").exits(1);
}

#[test]
fn format_2_opens_whole_with_its_flag_and_its_formatting() {
    let project = stored("fingerprints");
    assert_has(&updated(&project), &["A note to review.", "Together with net/run.py"]);
    assert_eq!(field_of_each(&project.sh("libdoc stale --format json").json()["notes_to_review"], "symbol"), ["step"]);
}

#[test]
fn a_recording_opens_whole_and_still_matches_its_code() {
    let project = stored("recording");
    assert_has(&updated(&project), &["x | float64[2, 3]", "test_step.py (test_step)", "No recorded test ran idle."]);
}
