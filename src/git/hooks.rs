//! Installs libdoc's hooks beside whatever hooks are already there.
//!
//! Each git hook gets a short block that calls `libdoc-hook` in the git directory. The block goes right after the
//! first line of an existing shell script, so that no `exit` or `exec` can skip it. Any other hook is moved aside
//! and called afterwards.

use super::Repo;
use crate::paths::real_path;
use crate::prelude::*;
use crate::store::{read_if_present, write_executable};
use std::fs;
use std::path::{Path, PathBuf};

const HOOKS: [&str; 4] = ["post-merge", "post-commit", "post-checkout", "post-rewrite"];
/// Installed only on request, since it changes what is committed.
const PRE_COMMIT: &str = "pre-commit";
const POST_MERGE: &str = include_str!("../../hooks/post-merge");
const SUPPORT_FILES: [(&str, &str); 2] = [
    ("libdoc-hook", include_str!("../../hooks/libdoc-hook")),
    ("update-docs-helper.py", include_str!("../../hooks/update-docs-helper.py")),
];

const SHEBANG: &str = "#!/bin/sh\n";
const BLOCK_OPENING: &str = "# >>> libdoc";
const BLOCK_CLOSING: &str = "# <<< libdoc\n";
const MOVED_ASIDE: &str = ".before-libdoc";
/// The command with which husky runs a hook.
const BY_HUSKY: &str = "sh -e ";
const DISABLED: &str = ".disabled";

/// Whether one hook will run.
#[derive(Serialize)]
pub struct HookStatus {
    pub name: &'static str,
    pub path: PathBuf,
    pub installed: bool,
    /// Why it will not run.
    pub problem: Option<String>,
}

fn block(hook: &str) -> String {
    let block = POST_MERGE.replace("\r\n", "\n").trim_start_matches(SHEBANG).replace("post-merge", hook);
    match hook {
        PRE_COMMIT => {
            block.replace("says which documentation pages a pull made stale", "updates the pages of what is staged")
        }
        _ => block,
    }
}

fn unreadable(path: &Path) -> String {
    format!("{}: cannot be read, and is left alone; check its permissions", path.display())
}

fn call_of_moved(interpreter: &str, hook: &str) -> String {
    format!("exec {interpreter}\"$(dirname \"$0\")/{hook}{MOVED_ASIDE}\" \"$@\"\n")
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    path.with_added_extension(suffix.trim_start_matches('.'))
}

fn without_block(text: &str) -> Option<String> {
    let (before, rest) = text.split_once(BLOCK_OPENING)?;
    Some([before, rest.split_once(BLOCK_CLOSING)?.1].concat())
}

fn has_block(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| without_block(&text).is_some())
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|metadata| std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0);
    #[cfg(not(unix))]
    path.exists()
}

/// Rewrites a file and keeps its mode.
fn rewrite(path: &Path, text: &str) -> std::io::Result<()> {
    let permissions = path.metadata()?.permissions();
    write_executable(path, text.as_bytes())?;
    fs::set_permissions(path, permissions)
}

pub struct Hooks {
    /// The folder of the hooks that get libdoc's block.
    folder: PathBuf,
    /// The git directory's own `hooks`, whatever `core.hooksPath` says.
    support_folder: PathBuf,
    /// husky runs each of its hooks with `sh`, executable or not.
    is_husky: bool,
    /// `core.hooksPath` goes through `.git`, which is a file in a linked work tree or a submodule.
    is_path_through_git_file: bool,
}

impl Hooks {
    pub fn of(repo: &Repo) -> Result<Hooks> {
        let support_folder = real_path(&repo.common_dir.join("hooks"));
        let folder = match repo.config_path("core.hooksPath")? {
            None => support_folder.clone(),
            // With an empty path git looks for `/post-merge`, and so runs no hooks, as with `/dev/null`.
            Some(path) if path.as_os_str().is_empty() => PathBuf::from("/dev/null"),
            Some(path) => repo.work_tree.join(path),
        };
        let git_file = Some(repo.work_tree.join(".git")).filter(|path| path.is_file());
        // The main work tree shares this setting, and there it names a folder in the common git directory.
        let in_main = git_file.and_then(|file| Some(real_path(&repo.common_dir.join(folder.strip_prefix(file).ok()?))));
        let (is_path_through_git_file, folder) = (in_main.is_some(), in_main.unwrap_or(folder));
        // husky regenerates `.husky/_`, and calls the hooks in `.husky` from there.
        let is_generated = folder.ends_with("_") && (folder.join("h").exists() || folder.ends_with(".husky/_"));
        let husky_folder = folder.parent().filter(|_| is_generated);
        let (is_husky, folder) = (husky_folder.is_some(), husky_folder.unwrap_or(&folder).to_owned());
        Ok(Hooks { is_husky, folder, support_folder, is_path_through_git_file })
    }

    /// The file to install into. pre-commit regenerates its hook, but runs `HOOK.legacy` first, so that is used.
    fn slot(&self, hook: &str) -> PathBuf {
        let path = self.folder.join(hook);
        let is_pre_commit = fs::read_to_string(&path).is_ok_and(|text| text.contains("File generated by pre-commit"));
        if is_pre_commit { with_suffix(&path, ".legacy") } else { path }
    }

    /// The hooks that end a pull, and the one before a commit if it is wanted or there already.
    fn names(&self, wants_pre_commit: bool) -> impl Iterator<Item = &'static str> {
        HOOKS.into_iter().chain((wants_pre_commit || has_block(&self.slot(PRE_COMMIT))).then_some(PRE_COMMIT))
    }

    pub fn install(&self, wants_pre_commit: bool) -> Result<()> {
        if self.folder.exists() && !self.folder.is_dir() {
            bail!("core.hooksPath names no folder, so git runs no hooks; unset it first");
        }
        for (name, text) in SUPPORT_FILES {
            let path = self.support_folder.join(name);
            let old = read_if_present(&path).with_context(|| unreadable(&path))?;
            let is_someone_elses =
                old.is_some_and(|old| !String::from_utf8_lossy(&old).contains("Installed by libdoc"));
            let moved = if is_someone_elses { move_aside(&path) } else { Ok(()) };
            moved
                .and_then(|()| Ok(write_executable(&path, text.replace("\r\n", "\n").as_bytes())?))
                .with_context(|| format!("{}: cannot be written", path.display()))?;
        }
        for hook in self.names(wants_pre_commit) {
            let path = self.slot(hook);
            let path = Some(with_suffix(&path, DISABLED))
                .filter(|disabled| has_block(disabled) && !path.exists())
                .unwrap_or(path);
            // A symbolic link is moved aside without being read.
            let old =
                if path.is_symlink() { None } else { read_if_present(&path).with_context(|| unreadable(&path))? };
            self.install_one(hook, &path, old).with_context(|| format!("{}: cannot be written", path.display()))?;
        }
        Ok(())
    }

    fn install_one(&self, hook: &str, path: &Path, old: Option<Vec<u8>>) -> Result<()> {
        if old.is_none() && !path.is_symlink() {
            return Ok(write_executable(path, [SHEBANG, &block(hook)].concat().as_bytes())?);
        }
        let old = old.and_then(|bytes| String::from_utf8(bytes).ok());
        let is_text = old.is_some();
        let is_ours = old.as_deref().and_then(without_block);
        let text = is_ours.clone().or(old).unwrap_or_default();
        let first_line = text.split_inclusive('\n').next().filter(|line| line.starts_with("#!"));
        let is_shell = |line: &str| {
            line.ends_with('\n')
                && line.split(['/', ' ', '\n']).any(|word| matches!(word, "sh" | "bash" | "dash" | "zsh" | "ksh"))
        };
        if first_line.map_or(self.is_husky && is_text, is_shell)
            && (self.is_husky || is_executable(path) || is_ours.is_some())
        {
            let (head, tail) = text.split_at(first_line.map_or(0, str::len));
            rewrite(path, &[head, &block(hook), tail].concat())?;
            if is_ours.is_some() && !self.is_husky && !is_executable(path) {
                write_executable(path, &fs::read(path)?)?;
            }
            return Ok(());
        }
        // A hook that is not executable is disabled and must stay so, unless husky runs it.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let call = match (is_executable(path), self.is_husky) {
            (true, _) => call_of_moved("", &name),
            (_, true) => call_of_moved(BY_HUSKY, &name),
            _ => String::new(),
        };
        move_aside(path)?;
        Ok(write_executable(path, [SHEBANG, &block(hook), &call].concat().as_bytes())?)
    }

    pub fn uninstall(&self) -> Result<()> {
        for (folder, hook) in
            [&self.folder, &self.support_folder].into_iter().cartesian_product(self.names(true).collect_vec())
        {
            for suffix in ["", ".legacy", DISABLED] {
                let path = folder.join(format!("{hook}{suffix}"));
                uninstall_one(&path, hook).with_context(|| format!("{}: cannot be restored", path.display()))?;
            }
        }
        for path in SUPPORT_FILES.map(|(name, _)| self.support_folder.join(name)) {
            if fs::read_to_string(&path).is_ok_and(|text| text.contains("Installed by libdoc")) {
                fs::remove_file(&path)
                    .and_then(|()| move_back(&with_suffix(&path, MOVED_ASIDE), &path))
                    .with_context(|| format!("{}: cannot be removed", path.display()))?;
            }
        }
        Ok(())
    }

    pub fn status(&self) -> Vec<HookStatus> {
        let switch = format!("post-merge{DISABLED}");
        let is_disabled = self.folder.join(&switch).exists() || self.support_folder.join(&switch).exists();
        let status = |name: &'static str| {
            let path = self.slot(name);
            let installed = has_block(&path);
            let problem = if is_disabled {
                Some("turned off by post-merge.disabled; rename that file back to post-merge".to_owned())
            } else if let Err(error) = read_if_present(&path) {
                Some(crate::store::read_fault(&error))
            } else if self.is_path_through_git_file {
                Some(
                    "core.hooksPath leads into .git, which is a file in this work tree, so git runs no hook here; \
                     unset it, or make it absolute"
                        .to_owned(),
                )
            } else if !installed && has_block(&self.support_folder.join(name)) {
                let folder = self.folder.display();
                Some(format!("core.hooksPath makes git look in {folder} instead; run `libdoc hooks install` again"))
            } else if !installed || !self.support_folder.join(SUPPORT_FILES[0].0).exists() {
                Some("not installed; run `libdoc hooks install`".to_owned())
            } else if self.is_husky && !self.folder.join("_").join(name).exists() {
                Some("husky is not set up in this work tree; run `npx husky`".to_owned())
            } else if !self.is_husky && [path.clone(), self.folder.join(name)].iter().any(|path| !is_executable(path)) {
                Some("not executable; run `libdoc hooks install` again".to_owned())
            } else {
                None
            };
            HookStatus { name, path, installed, problem }
        };
        self.names(false).map(status).collect()
    }
}

fn move_aside(path: &Path) -> Result<()> {
    let moved = with_suffix(path, MOVED_ASIDE);
    if moved.symlink_metadata().is_ok() {
        bail!("{} is in the way; merge the two, or remove one", moved.display());
    }
    Ok(fs::rename(path, moved)?)
}

fn move_back(moved: &Path, path: &Path) -> std::io::Result<()> {
    if moved.symlink_metadata().is_ok() { fs::rename(moved, path) } else { Ok(()) }
}

fn uninstall_one(path: &Path, hook: &str) -> std::io::Result<()> {
    let text = read_if_present(path)?.and_then(|bytes| String::from_utf8(bytes).ok());
    let Some(rest) = text.as_deref().and_then(without_block) else { return Ok(()) };
    let names = [hook.to_owned(), format!("{hook}.legacy")];
    let is_called =
        |name: &&String| ["", BY_HUSKY].iter().any(|how| rest == [SHEBANG, &call_of_moved(how, name)].concat());
    let called = names.iter().find(is_called);
    if rest != SHEBANG && called.is_none() {
        return rewrite(path, &rest);
    }
    fs::remove_file(path)?;
    let original = called.map_or(path.to_owned(), |name| path.with_file_name(name));
    move_back(&with_suffix(&original, MOVED_ASIDE), path)
}
