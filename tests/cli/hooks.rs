//! Every way that a pull can end, with real git.

use crate::sandbox::*;

const BANNER: &str = "📚 Documentation Update Needed";
const CART: &str = "src/shop/cart.py";
const LOCAL_COMMIT: &str = "echo mine > local.txt && git add local.txt && git commit -qm local";
const CLASHING_COMMIT: &str = "echo mine > notes.txt && git commit -qam local";
const RESOLVE: &str = "echo both > notes.txt; git add notes.txt";

/// A clone with hooks, whose origin has since changed a source and `notes.txt`.
fn behind(init: &str, clone: &str) -> Sandbox {
    let origin = Sandbox::new(&format!("{SHOP}--- notes.txt\nfirst"));
    origin.sh(&format!("git init -q {init} && git add -A && libdoc generate --all"));
    origin.commit();
    origin.sh(&format!("git clone -q {clone} file://$PWD ../clone && libdoc -C ../clone hooks install"));
    origin.write("notes.txt", "theirs\n");
    origin.commit();
    origin.replace(CART, "self, item", "self, item, count=1");
    origin.commit();
    origin.at("../clone")
}

#[track_caller]
fn assert_banners(project: &Sandbox, script: &str, count: usize) {
    let output = project.sh(script).all();
    assert_eq!(output.matches(BANNER).count(), count, "{script}\n{output}");
}

#[test]
fn every_end_of_a_pull_prints_the_banner_once() {
    for script in [
        "git pull".to_owned(),
        "git pull --rebase".to_owned(),
        format!("{LOCAL_COMMIT} && git pull"),
        format!("{CLASHING_COMMIT}; git pull; {RESOLVE}; git commit -m merge"),
        format!("{LOCAL_COMMIT} && git commit -qm more --allow-empty && git pull --rebase"),
        format!("{LOCAL_COMMIT} && echo edit >> local.txt && git pull --rebase --autostash"),
        format!("{CLASHING_COMMIT}; git pull --rebase; {RESOLVE}; git rebase --continue"),
        "echo theirs > notes.txt && git commit -qam same && git pull --rebase".to_owned(),
        "echo theirs > notes.txt && git commit -qam same && git -c rebase.backend=apply pull --rebase".to_owned(),
        format!("{LOCAL_COMMIT} && git pull --squash && git commit -m squash"),
        format!("{CLASHING_COMMIT}; git pull --squash; {RESOLVE}; git commit -m squash"),
    ] {
        let clone = behind("", "");
        assert_banners(&clone, &script, 1);
        assert_eq!(clone.read(".git/docs-to-update.txt"), "src/shop/cart.py\n");
        assert_eq!(clone.sh("git status --porcelain Library").stdout, "");
    }
}

#[test]
fn the_banner_gives_the_page_the_reason_and_the_remedy() {
    assert_has(
        &behind("", "").sh("git pull").all(),
        &[
            "  ✓ src/shop/cart.py\n    → Library/src/shop/cart.py.md\n      new parameter `count` on `Cart.add`\n",
            "Run:  libdoc update",
            "following modules:\n  - src/shop/cart.py\n=====",
        ],
    );
}

#[test]
fn the_banner_shows_ten_entries_and_one_line_for_orphans_alone() {
    let project =
        Sandbox::documented(&(0..12).map(|number| format!("--- m{number}.py\nx = {number}\n")).collect::<String>());
    assert_eq!(project.sh("rm m0.py && libdoc hooks run").stdout.lines().count(), 1);
    let banner = project.sh("for file in *.py; do echo y = 1 >> $file; done; libdoc hooks run").stdout;
    assert_eq!(banner.matches('✓').count(), 10);
    assert_has(&banner, &["and 1 more: `libdoc stale`"]);
}

#[test]
fn everything_else_is_silent() {
    let clone = behind("", "");
    clone.sh(&format!("{LOCAL_COMMIT} && git pull"));
    let ordinary = "git commit -q --amend -m again && git pull -q && git switch -q -c other HEAD~1 && git switch -q main && git checkout -q -- . && git commit -qm empty --allow-empty";
    assert_eq!(clone.sh(ordinary).all(), "");
    assert_eq!(clone.sh("libdoc -q update && git commit -qam docs && git -C ../project commit -qm empty --allow-empty && git pull -q").all(), "");
    assert_banners(
        &behind("", ""),
        &format!("{CLASHING_COMMIT}; git pull --squash; git reset -q --hard; {LOCAL_COMMIT}"),
        0,
    );
}

#[test]
fn a_hook_never_fails_git() {
    let clone = behind("", "");
    let output = clone.sh("LIBDOC_BIN=absent git pull -q && LIBDOC_BIN=absent git switch -q -c other HEAD~1").all();
    assert!(output.lines().count() == 1 && output.contains("not on the PATH"), "{output}");
    assert_has(&clone.sh("echo nonsense > libdoc.toml && git rebase -q main").stderr, &["libdoc.toml:1"]);
}

#[test]
fn hooks_work_in_every_kind_of_repository() {
    for (init, clone, prepare) in [
        ("", "--depth 1", "true"),
        ("", "--filter=blob:none", "true"),
        ("", "", "git sparse-checkout set Library"),
        (
            "",
            "",
            "git config core.hooksPath .githooks && ! libdoc hooks status && libdoc hooks install && libdoc hooks status",
        ),
        ("", "", "git worktree add -q --track -b linked ../linked origin/main && cd ../linked"),
        (
            "",
            "",
            "git init -q ../super && cd ../super && git submodule -q add ../project part && cd part && git reset -q --hard HEAD~1 && libdoc hooks install",
        ),
        ("--object-format=sha256", "", "true"),
    ] {
        assert_banners(
            &behind(init, clone),
            &format!(
                "{prepare} && git pull && test -s \"$(git rev-parse --git-dir)/docs-to-update.txt\" && libdoc diff HEAD~1 | grep count"
            ),
            1,
        );
    }
}

#[test]
fn hooks_work_with_reftable() {
    let probe = Sandbox::new("").run("git init -q --ref-format=reftable");
    if probe.code != 0 && std::env::var_os("CI").is_none() {
        return eprintln!("skipped: this git is older than 2.45");
    }
    assert_banners(&behind("", "--ref-format=reftable"), "git pull && ! libdoc check --since HEAD~1", 1);
}

#[test]
fn hooks_cover_every_root_in_the_work_tree() {
    let project = Sandbox::repo("--- a.py\nx = 1\n--- sub/libdoc.toml\n--- sub/b.py\nx = 1");
    let output = project.sh("libdoc generate --all && libdoc -C sub generate --all && echo y = 1 | tee -a a.py sub/b.py && libdoc hooks run").stdout;
    assert_has(&output, &["✓ a.py", "→ sub/Library/b.py.md", "libdoc -C sub update"]);
    assert_eq!(project.read(".git/docs-to-update.txt"), "a.py\nsub/b.py\n");
    project.sh("libdoc update");
    assert_eq!(project.read(".git/docs-to-update.txt"), "sub/b.py\n");
}

#[test]
fn existing_hooks_keep_running_and_come_back_as_they_were() {
    for (hook, text) in [
        (".git/hooks/post-merge", "#!/bin/sh\necho \"ran $(basename \"$0\") $1\"\nexit 0\n"),
        (".git/hooks/post-merge", "#!/usr/bin/env perl\nprint \"ran post-merge $ARGV[0]\";\n"),
    ] {
        let clone = behind("", "");
        clone.sh("libdoc hooks uninstall");
        clone.write(hook, text);
        let listing = clone.sh(&format!("chmod +x {hook} && ls .git/hooks")).stdout;
        assert_has(
            &clone.sh("libdoc hooks install && libdoc hooks install && git pull").all(),
            &[BANNER, "ran post-merge 0"],
        );
        assert_eq!(clone.sh("libdoc -q hooks uninstall && ls .git/hooks").stdout, listing);
        assert_eq!(clone.read(hook), text);
    }
}

#[test]
fn renaming_post_merge_turns_every_notice_off() {
    let clone = behind("", "");
    clone.sh("mv .git/hooks/post-merge .git/hooks/post-merge.disabled");
    assert_has(&clone.run("libdoc hooks status").exits(1).stdout, &["turned off"]);
    assert_banners(&clone, &format!("{LOCAL_COMMIT} && git pull --rebase"), 0);
}

#[test]
fn pages_are_updated_only_for_a_user_who_opted_in() {
    let clone = behind("", "");
    assert_banners(&clone, "git config libdoc.autoUpdate true && git pull && libdoc check", 0);
    assert_eq!(clone.sh("git status --short; git diff --name-only HEAD^").stdout, "Library/src/shop/cart.py.md\n");
}

#[test]
fn the_helper_and_the_script_work_as_written() {
    let project = Sandbox::documented(SHOP);
    let python = python();
    project.sh("libdoc init && libdoc init && libdoc check");
    let helper = format!("{python} .git/hooks/update-docs-helper.py \"$PWD\"");
    project.sh(&format!("{helper} && [ ! -f .git/docs-to-update.txt ] && scripts/update-docs-from-pull.sh --check"));
    project.replace(CART, "return 0", "return 1");
    assert_banners(
        &project,
        &format!("{helper} && [ -f .git/docs-to-update.txt ] && scripts/update-docs-from-pull.sh"),
        2,
    );
    project.run("scripts/update-docs-from-pull.sh --check").exits(1);
    project.sh("scripts/update-docs-from-pull.sh --update && scripts/update-docs-from-pull.sh --check");
    for command in [&helper, "scripts/update-docs-from-pull.sh --check"] {
        project.run(&format!("LIBDOC_BIN=absent {command}")).exits(2);
    }
}

/// The interpreter itself, since a version manager's shim needs the real home folder.
fn python() -> String {
    let output =
        std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs git-lfs, pre-commit and husky on the PATH; .ci/run installs them"]
fn real_hook_managers_and_libdoc_both_keep_running() {
    let pre_commit = "printf 'repos:\\n- repo: local\\n  hooks:\\n  - {id: a, name: theirs-ran, entry: \"true\", language: system, always_run: true, stages: [post-merge]}\\n' > .pre-commit-config.yaml && pre-commit install -t post-merge";
    let husky = "husky && echo 'echo theirs-ran' > .husky/post-merge";
    for (before, after, sign) in [
        ("git lfs install --local", "true", "git-lfs post-merge"),
        (pre_commit, "pre-commit install -t post-merge", "theirs-ran"),
        ("true", pre_commit, "theirs-ran"),
        (husky, "husky", "theirs-ran"),
    ] {
        let clone = behind("", "");
        clone.sh(&format!(
            "libdoc hooks uninstall && {before} && libdoc hooks install && {after} && libdoc hooks status"
        ));
        let output = clone.sh("GIT_TRACE=1 git pull").all();
        assert_has(&output, &[sign]);
        assert_eq!(output.matches(BANNER).count(), 1, "{before}");
        let output = clone.sh("libdoc hooks uninstall && git reset -q --hard HEAD~1 && GIT_TRACE=1 git pull").all();
        assert!(output.contains(sign) && !output.contains(BANNER), "{output}");
    }
}

#[test]
fn running_the_hooks_gives_json_for_each_root_even_when_nothing_is_stale() {
    let project = Sandbox::documented("--- a.py\ndef f(): ...\n--- inner/libdoc.toml\n--- inner/b.py\ndef g(): ...");
    project.sh("libdoc -C inner generate --all");
    let roots = |project: &Sandbox| project.sh("libdoc hooks run --format json").json()["roots"].clone();
    assert_eq!(field_of_each(&roots(&project), "root"), ["", "inner"]);
    project.replace("a.py", "f()", "f(x)");
    let roots = roots(&project);
    assert_eq!(field_of_each(&roots[0]["stale"], "source"), ["a.py"]);
    assert_eq!(roots[1]["stale"], serde_json::json!([]));
}

#[test]
fn the_hooks_path_is_the_one_that_git_uses() {
    for setting in [
        "export GIT_CONFIG_GLOBAL=~/more",
        "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=~/elsewhere",
        "git config --global 'includeIf.hasconfig:remote.*.url:file://**.path' ~/more",
    ] {
        let clone = behind("", "");
        clone.sh("git config --file ~/more core.hooksPath '~/elsewhere'");
        assert_has(&clone.run(&format!("{setting}; libdoc hooks status")).exits(1).stdout, &["elsewhere instead"]);
        assert_banners(&clone, &format!("{setting}; libdoc hooks install && libdoc hooks status && git pull"), 1);
    }
}

#[test]
fn a_linked_work_tree_installs_for_the_main_one_if_the_hooks_path_leads_into_git() {
    let clone = behind("", "");
    clone.sh("libdoc hooks uninstall && git config core.hooksPath .git/hooks && git worktree add -q -b side ../linked");
    let linked = clone.at("../linked");
    assert_has(&linked.sh("libdoc hooks install").stdout, &["git runs no hook here; unset it"]);
    linked.run("libdoc hooks status").exits(1);
    assert_banners(&linked, "git pull origin main", 0);
    assert_banners(&clone, "libdoc hooks status && git pull", 1);
}

#[test]
fn a_hook_that_cannot_be_read_as_text_is_kept() {
    let project = Sandbox::repo(SHOP);
    let hook = b"echo caf\xe9 > ran\n";
    project.write(".husky/post-merge", hook);
    project.sh("git config core.hooksPath .husky/_ && libdoc hooks install && sh .husky/post-merge 0 && test -f ran");
    project.sh("libdoc hooks uninstall && git config --unset core.hooksPath");
    assert_eq!(std::fs::read(project.root.join(".husky/post-merge")).unwrap(), hook);
    project.sh("echo mine > .git/hooks/libdoc-hook && chmod 000 .git/hooks/libdoc-hook");
    assert_has(&project.run_unprivileged("libdoc hooks install").exits(2).stderr, &["libdoc-hook: cannot be read"]);
}

#[test]
fn hooks_that_git_would_not_run_or_that_cannot_be_read_are_not_called_done() {
    let project = Sandbox::repo(SHOP);
    for (path, message) in [("", "names no folder"), ("~nobody-here/hooks", "`git config` failed")] {
        assert_has(
            &project.run(&format!("git config core.hooksPath '{path}'; libdoc hooks install")).exits(2).stderr,
            &[message],
        );
    }
    project.sh("sed -i /hooksPath/d .git/config && libdoc hooks install && chmod 000 .git/hooks/post-merge");
    assert_has(&project.run_unprivileged("libdoc hooks status").exits(1).stdout, &["cannot be read"]);
    assert_has(
        &project.run_unprivileged("libdoc hooks uninstall").exits(2).stderr,
        &["post-merge: cannot be restored"],
    );
}
