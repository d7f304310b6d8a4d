//! The merge driver for pages, and the attributes that select it.

use super::{Repo, command};
use crate::prelude::*;
use crate::store::{read_if_present, write_atomically};
use std::path::Path;

/// Where libdoc is missing or too old, git's own merge takes over.
const DRIVER: &str = "\"${LIBDOC_BIN:-$(git config --type=path libdoc.binary || echo libdoc)}\" merge-page %O %A %B %L; \
    status=$?; [ $status -le 1 ] && exit $status; git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B";
const KEY: &str = "merge.libdoc.driver";
const ATTRIBUTE: &str = " merge=libdoc";
const GENERATED: &str = " linguist-generated=true";

/// The pattern for `files` in `folder`, whose name may hold spaces and wildcards.
fn pattern(folder: &str, files: &str) -> String {
    let escaped = |c: char| if "*?[]\\".contains(c) { format!("\\{c}") } else { c.to_string() };
    let pattern = format!("/{}/{files}", folder.chars().map(escaped).join(""));
    if pattern.contains([' ', '"']) {
        format!("\"{}\"", pattern.replace('\\', "\\\\").replace('"', "\\\""))
    } else {
        pattern
    }
}

fn driver_lines(output: &str) -> [String; 2] {
    ["**/*.md", "llms.txt"].map(|files| pattern(output, files) + ATTRIBUTE)
}

/// Appends those of `lines` that the file lacks. Returns whether there were any.
fn append_missing(path: &Path, lines: impl IntoIterator<Item = String>) -> std::io::Result<bool> {
    let mut bytes = read_if_present(path)?.unwrap_or_default();
    let old = String::from_utf8_lossy(&bytes).into_owned();
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let missing = lines.into_iter().filter(|line| !old.lines().any(|other| other.trim() == line)).join(line_end);
    if !missing.is_empty() {
        let gap = optional(!old.is_empty() && !old.ends_with('\n'), line_end);
        bytes.extend([&gap, &missing, line_end].concat().bytes());
        write_atomically(path, &bytes)?;
    }
    Ok(!missing.is_empty())
}

/// Adds the lines for the pages in `output` and for a shell script to a `.gitattributes` beside them. Returns whether it lacked any.
pub fn write_shared(path: &Path, output: &str, script: &str, repo: Option<&Repo>) -> std::io::Result<bool> {
    let is_free = repo.is_none_or(|repo| !repo.has_other_driver(&format!("{}{output}", repo.prefix)));
    append_missing(
        path,
        chain(
            [format!("/{script} eol=lf"), pattern(output, "**") + GENERATED],
            driver_lines(output).into_iter().filter(|_| is_free),
        ),
    )
}

impl Repo {
    /// Whether the project has chosen another way to merge the pages in `folder`, which is given from the top.
    fn has_other_driver(&self, folder: &str) -> bool {
        let answer = command::text(&self.work_tree, &["check-attr", "merge", "--", &format!("{folder}/a.py.md")]);
        answer.is_ok_and(|line| !line.ends_with(": unspecified") && !line.ends_with(": libdoc"))
    }

    /// Sets the driver up in this clone, for the pages in `folders`. It then serves branches without `.gitattributes` too.
    pub fn install_driver(&self, folders: &[String]) -> Result<()> {
        self.set_config(KEY, DRIVER)?;
        let path = self.common_dir.join("info/attributes");
        let lines =
            folders.iter().filter(|folder| !self.has_other_driver(folder)).flat_map(|folder| driver_lines(folder));
        append_missing(&path, lines).map(drop).with_context(|| format!("{}: cannot be written", path.display()))
    }

    pub fn uninstall_driver(&self) -> Result<()> {
        if self.has_driver() {
            command::text(&self.work_tree, &["config", "--local", "--remove-section", "merge.libdoc"]).ok();
        }
        let path = self.common_dir.join("info/attributes");
        let Some(old) = read_if_present(&path)? else { return Ok(()) };
        let lines = old.split_inclusive(|&byte| byte == b'\n');
        let kept = lines.filter(|line| !line.trim_ascii_end().ends_with(ATTRIBUTE.as_bytes())).collect_vec().concat();
        let result = if kept.is_empty() { std::fs::remove_file(&path) } else { write_atomically(&path, &kept) };
        result.with_context(|| format!("{}: cannot be restored", path.display()))
    }

    pub fn has_driver(&self) -> bool {
        self.config_text(KEY).is_some()
    }
}
