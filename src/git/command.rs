//! The `git` command, for repositories that git2 cannot open: reftable, SHA-256, sparse and split indexes.
//! Settings are always read through it, as git2 knows neither `GIT_CONFIG_GLOBAL` nor every kind of `includeIf`.

use crate::prelude::*;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn output(work_tree: &Path, args: &[&str], input: Option<&[u8]>) -> Result<Vec<u8>> {
    succeeded(args, run(work_tree, None, args, input)?)
}

/// As [`output`], with `index` for the index file.
pub fn with_index(work_tree: &Path, index: &Path, args: &[&str], input: Option<&[u8]>) -> Result<Vec<u8>> {
    succeeded(args, run(work_tree, Some(index), args, input)?)
}

/// One value of git's configuration, read as the option `kind` says. None only if it is not set.
pub fn setting(work_tree: &Path, kind: &str, key: &str) -> Result<Option<String>> {
    let args = ["config", kind, "--null", "--get", key];
    match run(work_tree, None, &args, None)? {
        unset if unset.status.code() == Some(1) => Ok(None),
        finished => Ok(Some(String::from_utf8_lossy(&succeeded(&args, finished)?).trim_end_matches('\0').to_owned())),
    }
}

fn run(work_tree: &Path, index: Option<&Path>, args: &[&str], input: Option<&[u8]>) -> Result<Output> {
    let mut command = Command::new("git");
    // No file-system monitor and no lazy fetch: libdoc runs nothing that a repository names, and stays offline.
    command.args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "--literal-pathspecs"]).args(args);
    command.current_dir(work_tree).env("GIT_NO_LAZY_FETCH", "1").env("GIT_OPTIONAL_LOCKS", "0");
    // Otherwise git would skip a damaged `.git` and use a repository further up.
    command.env("GIT_CEILING_DIRECTORIES", work_tree.parent().unwrap_or(work_tree));
    for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_CONFIG"] {
        command.env_remove(inherited);
    }
    command.envs(index.map(|path| ("GIT_INDEX_FILE", path)));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("this repository needs the `git` command, which cannot be started")?;
    let stdin = child.stdin.take();
    Ok(std::thread::scope(|scope| {
        scope.spawn(move || stdin.zip(input).map(|(mut stdin, input)| stdin.write_all(input)));
        child.wait_with_output()
    })?)
}

fn succeeded(args: &[&str], finished: Output) -> Result<Vec<u8>> {
    if !finished.status.success() {
        bail!("`git {}` failed: {}", args[0], String::from_utf8_lossy(&finished.stderr).trim());
    }
    Ok(finished.stdout)
}

pub fn text(work_tree: &Path, args: &[&str]) -> Result<String> {
    Ok(String::from_utf8_lossy(&output(work_tree, args, None)?).trim_end().to_owned())
}

/// Splits a `-z` listing into the fields before each tab and the path after it.
pub fn records(listing: &[u8]) -> impl Iterator<Item = (Vec<&str>, &[u8])> {
    listing.split(|&byte| byte == 0).filter_map(|record| {
        let tab = record.iter().position(|&byte| byte == b'\t')?;
        Some((std::str::from_utf8(&record[..tab]).ok()?.split(' ').collect(), &record[tab + 1..]))
    })
}

pub fn read_blobs(work_tree: &Path, ids: &[&str]) -> Vec<Option<Vec<u8>>> {
    if ids.is_empty() {
        return Vec::new();
    }
    let request: String = ids.iter().map(|id| format!("{id}\n")).collect();
    let answer = output(work_tree, &["cat-file", "--batch"], Some(request.as_bytes())).unwrap_or_default();
    let mut rest = &answer[..];
    let mut next = || {
        let (header, after) = rest.split_at_checked(rest.iter().position(|&byte| byte == b'\n')? + 1)?;
        rest = after;
        let size: usize = std::str::from_utf8(header).ok()?.trim_end().rsplit(' ').next()?.parse().ok()?;
        let (content, after) = rest.split_at_checked(size + 1)?;
        rest = after;
        Some(content[..size].to_vec())
    };
    ids.iter().map(|_| next()).collect()
}
