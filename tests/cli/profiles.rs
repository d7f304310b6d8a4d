//! The conventions of a family of projects: detected, named, or written by the project.

use crate::sandbox::*;

const MAXTEXT_STYLE: &str = r#"
--- configs/base.yml
mesh_axes: [data, tensor]
logical_axis_rules: [[batch, data], [mlp, tensor]]
ici_data_parallelism: -1
ici_tensor_parallelism: 2
steps: 10
--- check.py
def validate(raw_keys):
    return raw_keys["steps"] > 0
"#;

const OWN_STYLE: &str = r#"
--- libdoc.toml
profile = "tools/profile.toml"
--- tools/profile.toml
config-names = ["knobs"]

[sharding]
mesh-axes-key = "axes"
rules-key = "layout"
levels = ["local", "remote"]
size-key = "{axis}_{level}"
--- configs/base.yml
axes: [data, tensor]
layout: [[batch, data], [mlp, tensor]]
data_local: -1
tensor_local: 2
steps: 10
--- check.py
def validate(knobs):
    return knobs["steps"] > 0
"#;

const MESH: &str = "libdoc sharding mesh --config configs/base.yml --devices 8";

#[test]
fn a_detected_profile_and_a_projects_own_give_the_same_answers() {
    for files in [MAXTEXT_STYLE, OWN_STYLE] {
        let project = Sandbox::new(files);
        assert_eq!(project.sh(MESH).stdout, "data    4\ntensor  2\n");
        assert_has(&project.page("check.py"), &["Configuration keys", "steps | 10 |"]);
    }
}

#[test]
fn none_turns_the_conventions_off() {
    let project = Sandbox::new(MAXTEXT_STYLE);
    project.write("libdoc.toml", "profile = \"none\"\n");
    assert_lacks(&project.page("check.py"), &["Configuration keys"]);
    assert_has(&project.run(MESH).exits(2).stderr, &["libdoc.toml", "`[sharding]`"]);
}

#[test]
fn a_change_to_the_profile_makes_pages_stale() {
    let project = Sandbox::documented(OWN_STYLE);
    project.replace("tools/profile.toml", "knobs", "dials");
    for options in ["", "--since HEAD"] {
        assert!(project.stale(options).iter().any(|line| line.starts_with("check.py: ")), "{options}");
    }
}

#[test]
fn a_bad_profile_is_named_with_the_cause() {
    for (setting, profile, parts) in [
        ("t5x", "", ["libdoc.toml", "no profile `t5x`", "\"maxtext\""]),
        ("gone.toml", "", ["libdoc.toml", "`gone.toml`", "does not exist"]),
        ("../own.toml", "", ["libdoc.toml", "`../own.toml`", "leaves the root"]),
        ("own.toml", "\nconfig-name = []", ["own.toml:2", "unknown key", "`config-names`?"]),
        ("own.toml", "[sharding]\nrules-key = \"r\"", ["own.toml:1", "missing", "`mesh-axes-key`"]),
    ] {
        let project = Sandbox::new(MAXTEXT_STYLE);
        project.write("libdoc.toml", format!("profile = \"{setting}\"\n"));
        project.write("own.toml", profile);
        assert_has(&project.run("libdoc generate --all").exits(2).stderr, &parts);
    }
}
