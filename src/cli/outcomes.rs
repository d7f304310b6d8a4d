//! Shared by `generate` and `update`: the options for text that libdoc did not write, and printing the report.

use super::{Console, Format, Status};
use crate::catalog::source_of;
use crate::library::{Inputs, Outcome, Policy, Report, Workspace};
use crate::page::parts::counted;
use crate::prelude::*;
use serde_json::json;

const MOST_LINES: usize = 20;

#[derive(clap::Args)]
pub struct PolicyArgs {
    /// Keep text that libdoc did not write by turning it into notes
    #[arg(long, conflicts_with = "force")]
    adopt: bool,
    /// Overwrite text that libdoc did not write, after saving a copy
    #[arg(long)]
    force: bool,
}

impl PolicyArgs {
    pub fn policy(&self) -> Policy {
        match (self.adopt, self.force) {
            (true, _) => Policy::Adopt,
            (_, true) => Policy::Force,
            _ => Policy::LeaveAlone,
        }
    }
}

/// Warns about unreadable inputs, and returns the number of warnings.
pub fn warn_about_inputs(console: &Console, workspace: &Workspace, inputs: &Inputs) -> usize {
    let warnings = workspace.warnings(inputs);
    warnings.iter().for_each(|warning| console.warning(warning));
    // These may be intentional, so they do not fail `--strict`.
    workspace.doubtful_conflicts().for_each(|warning| console.warning(warning));
    if inputs.untracked > 0 {
        let files = counted(inputs.untracked, "untracked file");
        console.note(format_args!("{files} left out; `git add` makes a file count"));
    }
    warnings.len()
}

/// Warns of a page whose source is gone. For commands that write pages but never move or remove them.
pub fn warn_about_orphans(console: &Console, workspace: &Workspace) {
    let is_gone = |page: &str| source_of(page).is_some_and(|source| workspace.inventory.get(source).is_none());
    if let Some((page, _)) =
        workspace.stored.pages.iter().find(|(page, stored)| is_gone(page) && stored.marker().is_some())
    {
        let page = workspace.stored.path_of(page);
        console.warning(format_args!("{page}: its source has moved or gone; `libdoc update` moves or removes it"));
    }
}

/// Prints the report in `format`.
pub fn print_outcome(console: &Console, report: &Report, format: Format, is_dry_run: bool) -> Result<Status> {
    let status = print_report(console, report, format == Format::Text, is_dry_run);
    if format == Format::Json {
        console.json(&report_json(report, is_dry_run))?;
    }
    Ok(status)
}

pub fn report_json(report: &Report, is_dry_run: bool) -> serde_json::Value {
    let moved: Vec<_> = report.moved().map(|(from, to)| json!({"page": from, "moved_to": to})).collect();
    let left: Vec<_> =
        report.left_alone().map(|diagnostic| json!({"page": diagnostic.path, "reason": diagnostic.message})).collect();
    let [written, unchanged, removed] =
        [Outcome::Written, Outcome::Unchanged, Outcome::Removed].map(|outcome| report.pages(&outcome));
    json!({"written": written, "unchanged": unchanged, "moved": moved, "removed": removed, "left_alone": left, "dry_run": is_dry_run})
}

/// Prints the warnings and errors and, if `lists_pages`, what was done.
pub fn print_report(console: &Console, report: &Report, lists_pages: bool, is_dry_run: bool) -> Status {
    report.warnings.iter().for_each(|warning| console.warning(warning));
    let [written, unchanged, removed] =
        [Outcome::Written, Outcome::Unchanged, Outcome::Removed].map(|outcome| report.pages(&outcome));
    let (moved, left): (Vec<_>, Vec<_>) = (report.moved().collect(), report.left_alone().collect());
    left.iter().for_each(|reason| console.error(reason));
    let status = Status::findings_if(!left.is_empty());
    if !lists_pages {
        return status;
    }
    let [write, shift, remove] =
        if is_dry_run { ["would write", "would move", "would remove"] } else { ["wrote", "moved", "removed"] };
    let mut lines: Vec<String> = moved.iter().map(|(from, to)| format!("{shift} {from} → {to}")).collect();
    lines.extend(removed.iter().map(|page| format!("{remove} {page}")));
    let listed = written.iter().filter(|_| is_dry_run || written.len() <= MOST_LINES);
    lines.extend(listed.map(|page| format!("{write} {page}")));
    let pages = |count: usize| (count > 0).then(|| counted(count, "page"));
    let counts = [(write, written.len()), (shift, moved.len()), (remove, removed.len())];
    let counts = counts.map(|(verb, count)| Some(format!("{verb} {}", pages(count)?)));
    let others = [("already up to date", unchanged.len()), ("left alone", left.len())];
    let others = others.map(|(state, count)| Some(format!("{} {state}", pages(count)?)));
    let totals = chain(counts, others).flatten().collect_vec();
    if totals.is_empty() {
        lines.push("All pages are up to date.".to_owned());
    } else if lines.len() != 1 || totals.len() > 1 {
        lines.push(format!("{}.", capitalised(&totals.join("; "))));
    }
    console.confirm(lines.join("\n"));
    status
}
