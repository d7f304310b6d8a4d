//! What pages say about a package, against Cargo itself.

use crate::sandbox::*;
use serde_json::Value;
use std::collections::BTreeSet;

const TESTED: &str = "pub fn fire() {}\n#[test]\nfn is_hot() { fire() }";

fn package(folder: &str, name: &str, rest: &str) -> String {
    format!("--- {folder}Cargo.toml\n[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n{rest}\n")
}

fn cargo(project: &Sandbox, command: &str) -> String {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    cargo.args(command.split(' ').skip(1)).current_dir(&project.root);
    let output = cargo.env_remove("CARGO_TARGET_DIR").env("CARGO_NET_OFFLINE", "true").output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The test commands of all pages, each of which must run some test.
#[track_caller]
pub fn working_commands(project: &Sandbox) -> Vec<String> {
    let commands = project.sh("libdoc -q generate --all --strict && grep -rh '^cargo test' Library | sort -u").stdout;
    for command in commands.lines() {
        let said = cargo(project, command);
        assert!(said.contains("test result: ok.") && !said.contains("ok. 0 passed"), "{command}: {said}");
    }
    commands.lines().map(str::to_owned).collect()
}

#[test]
fn the_targets_are_those_of_cargo_metadata() {
    let files = "src/lib.rs src/main.rs src/bin/a.rs src/bin/b/main.rs src/bin/b/part.rs src/bin/.draft.rs src/other.rs \
                 examples/e.rs tests/t.rs tests/u.rs tests/common/mod.rs benches/b.rs build.rs";
    for settings in [
        "edition = '2021'",
        "edition = '2021'\nbuild = false\nautolib = false\nautobins = false\nautoexamples = false\nautobenches = false",
        "edition = '2021'\nautotests = false\n[[test]]\nname = 't'",
        "edition = '2021'\n[[bin]]\nname = 'a'\npath = 'src/other.rs'\n[[test]]\nname = 'renamed'\npath = './tests/t.rs'",
        "edition = '2021'\nbuild = 'src/other.rs'\n[lib]\nname = 'hot'\n[[bin]]\nname = 'kiln'",
        "[[test]]\nname = 't'\n[[bin]]\nname = 'a'",
        "autotests = true\n[[test]]\nname = 't'",
        "edition.workspace = true\n[[test]]\nname = 't'\n[workspace.package]\nedition = '2024'",
    ] {
        let project = Sandbox::new(&format!("--- Cargo.toml\n[package]\nname = 'kiln'\n{settings}"));
        files.split_whitespace().for_each(|path| project.write(path, "fn main() {}\n"));
        let metadata: Value =
            serde_json::from_str(&cargo(&project, "cargo metadata --no-deps --format-version 1")).unwrap();
        let of_cargo = metadata["packages"][0]["targets"].as_array().unwrap().iter().map(|it| {
            let path = std::path::Path::new(it["src_path"].as_str().unwrap()).strip_prefix(&project.root).unwrap();
            let is_script = it["kind"][0] == "custom-build";
            let [kind, name] =
                [&it["kind"][0], &it["name"]].map(|it| if is_script { "\"build\"".into() } else { it.to_string() });
            (path.components().collect::<std::path::PathBuf>().display().to_string(), kind, name)
        });
        let dump = project.sh("libdoc dump").json();
        let of_libdoc = dump["modules"].as_array().unwrap().iter().flat_map(|module| {
            let row = |it: &Value| {
                (module["path"].as_str().unwrap().to_owned(), it["kind"].to_string(), it["name"].to_string())
            };
            module["targets"].as_array().unwrap().iter().map(row)
        });
        assert_eq!(of_libdoc.collect::<BTreeSet<_>>(), of_cargo.collect(), "{settings}");
    }
}

#[test]
fn each_package_is_picked_as_its_workspace_allows() {
    let mut files = package(
        "",
        "top",
        "[dependencies]\nimplied = { path = 'implied' }\n[workspace]\nmembers = ['crates/*']\n\
         default-members = ['crates/listed']\nexclude = ['crates/old']",
    );
    files += &format!("--- src/lib.rs\n{TESTED}\n");
    for (folder, rest) in
        [("implied", ""), ("crates/listed", ""), ("crates/old", ""), ("apart", "[workspace]"), ("stray", "")]
    {
        files += &package(&format!("{folder}/"), folder.rsplit('/').next().unwrap(), rest);
        files += &format!("--- {folder}/src/lib.rs\n{TESTED}\n");
    }
    let selectors = [
        "--manifest-path apart/Cargo.toml",
        "--manifest-path crates/old/Cargo.toml",
        "-p implied",
        "-p listed",
        "-p top",
    ];
    assert_eq!(working_commands(&Sandbox::new(&files)), selectors.map(|it| format!("cargo test {it} --lib is_hot")));
}

#[test]
fn a_command_has_the_features_that_its_tests_need() {
    let features = "[features]\ndefault = ['std', 'fast']\nstd = []\nfast = []\na = []\nb = []\n\
                    [target.'cfg(all())'.dependencies]\nclay = { path = 'clay', optional = true }";
    let gates = [
        "not(feature = \"std\")",
        "all(feature = \"std\", any(feature = \"a\", feature = \"b\"))",
        "all(feature = \"std\", feature = \"clay\")",
        "any()",
    ];
    let tests =
        gates.iter().enumerate().map(|(at, gate)| format!("#[cfg({gate})]\n#[test]\nfn t{at}() {{ fire() }}\n"));
    let project = Sandbox::new(&format!(
        "{}{}--- clay/src/lib.rs\n--- src/lib.rs\npub fn fire() {{}}\n{}\
         /// ```\n/// kiln::cool();\n/// ```\n#[cfg(feature = \"b\")]\npub fn cool() {{}}",
        package("", "kiln", features),
        package("clay/", "clay", ""),
        tests.collect::<String>()
    ));
    assert_eq!(
        working_commands(&project),
        [
            "cargo test --doc --features b lib.rs",
            "cargo test --lib --features a,clay -- t1 t2",
            "cargo test --lib --no-default-features --features fast t0"
        ]
    );
}

#[test]
fn no_command_is_given_for_what_cargo_does_not_run() {
    let documented = format!("/// ```\n/// assert!(true);\n/// ```\n{TESTED}");
    for (library, commands) in [
        ("crate-type = ['cdylib']", 1),
        ("crate-type = ['cdylib', 'rlib']", 2),
        ("harness = false\ndoctest = false", 0),
    ] {
        let settings = format!("[lib]\n{library}\n[[example]]\nname = 'plugin'\ncrate-type = ['cdylib']");
        let project = Sandbox::new(&format!(
            "{}--- src/lib.rs\n{documented}\n--- examples/plugin.rs\npub fn f() {{}}",
            package("", "kiln", &settings)
        ));
        assert_eq!(working_commands(&project).len(), commands, "{library}");
        assert_lacks(&project.page("examples/plugin.rs"), &["cargo run"]);
    }
}

#[test]
fn a_patch_counts_for_its_own_source_and_version() {
    for (dependency, patch, is_used) in [
        (
            "{ package = 'clay', version = '0.1' }",
            "[patch.crates-io]\nother = { package = 'clay', path = 'clay' }",
            true,
        ),
        (
            "{ package = 'clay', git = 'https://example.invalid/clay' }",
            "[patch.'https://example.invalid/clay.git']\nclay.path = 'clay'",
            true,
        ),
        ("{ package = 'clay', version = '2' }", "[patch.crates-io]\nclay.path = 'clay'", false),
        ("{ package = 'clay', git = 'https://example.invalid/clay' }", "[patch.crates-io]\nclay.path = 'clay'", false),
    ] {
        let project = Sandbox::new(&format!(
            "--- Cargo.toml\n[workspace]\nmembers = ['*']\n[workspace.dependencies]\nmud = {dependency}\n{patch}\n\
             {}--- kiln/src/lib.rs\npub fn sell() {{ mud::fire() }}\n{}--- clay/src/lib.rs\npub fn fire() {{}}",
            package("kiln/", "kiln", "[dependencies]\nmud.workspace = true"),
            package("clay/", "clay", ""),
        ));
        assert_eq!(project.callers("clay/src/lib.rs", "fire") == ["sell"], is_used, "{dependency} {patch}");
    }
}

#[test]
fn a_command_heeds_wrapping_macros_compile_errors_and_an_old_resolver() {
    let library = r#"
macro_rules! with_b { ($($item:item)*) => { $(#[cfg(feature = "b")] $item)* } }
#[cfg(all(feature = "a", feature = "b"))]
compile_error!("one or the other");
with_b! { pub mod hot; }
#[cfg(loom)]
pub mod checked;
"#;
    let project = Sandbox::new(&format!(
        "--- Cargo.toml\n[package]\nname = 'top'\nedition = '2018'\n[workspace]\nmembers = ['kiln']\n--- src/lib.rs\n\
         {}--- kiln/src/lib.rs{library}--- kiln/src/hot.rs\n/// ```\n/// ```\n{TESTED}\n--- kiln/src/checked.rs\n{TESTED}",
        package("kiln/", "kiln", "[lib]\ncrate_type = ['cdylib']\n[features]\ndefault = ['a']\na = []\nb = []")
    ));
    assert_eq!(
        working_commands(&project),
        ["cargo test --manifest-path kiln/Cargo.toml --lib --no-default-features --features b hot::"]
    );
}

#[test]
fn a_package_with_a_full_feature_is_tested_with_it() {
    let project = Sandbox::new(&format!(
        "{}--- src/lib.rs\n#[cfg(feature = \"gas\")]\npub fn fire() {{}}\n#[test]\nfn is_hot() {{ fire() }}",
        package("", "kiln", "[features]\nfull = ['gas']\ngas = []")
    ));
    assert_eq!(working_commands(&project), ["cargo test --lib --features full is_hot"]);
}
