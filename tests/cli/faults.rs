//! What goes wrong around libdoc: the disk, the process, the names of files.

use crate::sandbox::*;
use std::os::unix::ffi::OsStrExt;

const CART: &str = "Library/src/shop/cart.py.md";

/// A project whose page has a note, and is stale.
fn with_a_note() -> Sandbox {
    let project = Sandbox::documented(SHOP);
    project.replace(CART, "## 2.", "<!-- libdoc:note -->\nMine.\n<!-- /libdoc:note -->\n\n## 2.");
    project.replace("src/shop/cart.py", "return 0", "return 1");
    project.commit();
    project
}

#[test]
fn a_full_disk_is_reported_and_leaves_each_page_whole() {
    let project = with_a_note();
    // A limit on the size of files fails a write in the middle, as a full disk does.
    assert_has(&project.run("trap '' XFSZ; ulimit -f 1; libdoc update").exits(1).stderr, &[CART, "free some space"]);
    assert_eq!(project.sh("git status --porcelain").stdout, "");
    assert_has(&project.run("libdoc dump > /dev/full").exits(2).stderr, &["standard output cannot be written"]);
}

#[test]
fn a_kill_in_the_middle_of_a_write_loses_nothing_and_is_cleaned_up() {
    let project = with_a_note();
    assert!(project.run("ulimit -f 1; libdoc --no-cache update").code > 128);
    assert_has(&project.sh("git diff --exit-code && git status --porcelain").stdout, &["?? Library/src/shop/.libdoc-"]);
    assert_eq!(project.sh("libdoc -q update && git status --porcelain").stdout, format!(" M {CART}\n"));
    assert_has(&project.read(CART), &["Mine."]);
}

#[test]
fn a_read_only_tree_can_be_checked_and_a_write_names_the_remedy() {
    let project = with_a_note();
    project.sh("chmod -R a-w .");
    for (command, code, message) in
        [("check", 1, "body of `total` changed"), ("update", 1, "its permissions"), ("site", 2, "permissions")]
    {
        assert_has(&project.run_unprivileged(&format!("libdoc {command}")).exits(code).all(), &[message]);
    }
    project.sh("chmod -R u+w .");
}

#[test]
fn names_that_differ_by_case_stay_apart_and_one_that_is_not_utf_8_is_named() {
    let project = Sandbox::new(
        "--- Pkg/a.py\ndef upper(): ...\n--- pkg/a.py\nclass Item: ...\ndef item(): ...\n--- pkg/A.py\nfrom Pkg.a import upper\nfrom pkg.a import item\ndef f(): upper(item())",
    );
    std::fs::write(project.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), "x = 1\n").unwrap();
    assert_has(
        &project.sh("libdoc generate --all && libdoc check && libdoc site").stderr,
        &["caf\u{fffd}.py: its name is not UTF-8"],
    );
    assert_has(&project.read("Library/pkg/A.py.md"), &["(../Pkg/a.py.md#upper)", "(a.py.md#item-1)"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = Sandbox::documented(
        "--- a.py\ndef evil(x='\x1b[2J'):\n    'Wipes \\x1b]0;title\\x07 and \\x9b31m \\u202e.'\n--- b.rs\n/// Wipes \x1b[2J.\npub fn wicked() {}",
    );
    for command in [
        "search wipes",
        "search wipes --format json",
        "show evil",
        "show wicked",
        "generate a.py b.rs --stdout",
        "dump",
    ] {
        let said = project.sh(&format!("libdoc --color never {command}")).all();
        assert!(
            said.contains("Wipes") && !said.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{command}: {said:?}"
        );
    }
}

#[test]
fn a_cycle_of_base_configs_ends() {
    let project = Sandbox::new(
        "--- configs/a.yml\nbase_config: b.yml\nrate: 1\nmesh_axes: [x]\nlogical_axis_rules: []\n--- configs/b.yml\nbase_config: a.yml\n--- configs/c.yml\nbase_config: c.yml\n--- run.py\ndef f(config): return config.rate",
    );
    project.sh("libdoc generate --all && libdoc check");
    assert_has(
        &project.run("libdoc sharding mesh --config configs/a.yml --devices 1").exits(2).stderr,
        &["configs/a.yml"],
    );
}

#[test]
fn every_file_of_the_cache_may_be_cut_or_filled_with_rubbish() {
    let project = with_a_note();
    let expected = project.run("libdoc check").exits(1).stdout;
    for damage in [
        "truncate -s 60 $file",
        "head -c 999 /dev/zero >> $file",
        "yes | head -c 40 | dd of=$file bs=1 seek=64 conv=notrunc",
        "rm $file; mkdir $file",
    ] {
        let files = "$(find .git/libdoc -type f ! -name .gitignore)";
        project.sh(&format!("test $(ls .git/libdoc | wc -l) = 4 && for file in {files}; do {damage}; done"));
        assert_eq!(project.run("libdoc check").exits(1).stdout, expected, "{damage}");
    }
}

#[test]
fn what_pasting_leaves_in_yaml_and_settings_is_named() {
    let project = Sandbox::new("--- run.py\ndef f(config): return config.rate");
    for (text, cause) in [
        ("```yaml\nrate: 1\n```", ":1: not valid YAML: a Markdown code fence"),
        ("a: 1\nrate:\u{a0}1\nb: 2", ":2: not valid YAML: a no-break space"),
    ] {
        project.write("configs/base.yml", text);
        assert_has(&project.sh("libdoc dump").stderr, &[cause]);
    }
    project.write("libdoc.toml", "\noutput\u{a0}= 'docs'");
    assert_has(&project.run("libdoc dump").exits(2).stderr, &["libdoc.toml:2: not valid TOML: a no-break space"]);
}

#[test]
fn a_pyproject_that_does_not_parse_is_named_unless_it_may_be_a_template() {
    let project = Sandbox::new("--- run.py\ndef f(): ...\n--- template/pyproject.toml\n{% if x %}");
    project.sh("libdoc generate --all --strict");
    project.write("pyproject.toml", "[project]\nname = shop");
    for _cold_then_cached in 0..2 {
        let run = project.run("libdoc generate --all --strict").exits(1);
        assert_has(&run.stderr, &["pyproject.toml:2: is not valid TOML"]);
    }
}
