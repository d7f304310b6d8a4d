//! What `generate` and `update` share: the choice about foreign text, and the account of what was done.

use super::{Console, Format, Status};
use crate::library::{Indexed, Outcome, Policy, Report, Workspace};
use crate::page::parts::{capitalised, counted};
use anyhow::Result;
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

/// Prints what could not be read, and returns how many warnings that made.
pub fn warn_about_inputs(console: &Console, workspace: &Workspace, indexed: &Indexed) -> usize {
    let warnings = workspace.warnings(indexed);
    warnings.iter().for_each(|warning| console.warning(warning));
    if indexed.untracked > 0 {
        console.note(format_args!(
            "{} left out; `git add` makes a file count",
            counted(indexed.untracked, "untracked file")
        ));
    }
    warnings.len()
}

pub fn print_report(console: &Console, report: &Report, format: Format, is_dry_run: bool) -> Result<Status> {
    report.warnings.iter().for_each(|warning| console.warning(warning));
    let pages = |wanted: Outcome| {
        report.outcomes.iter().filter(|(_, outcome)| *outcome == wanted).map(|(page, _)| page).collect::<Vec<_>>()
    };
    let (written, unchanged, removed) = (pages(Outcome::Written), pages(Outcome::Unchanged), pages(Outcome::Removed));
    let (mut moved, mut left) = (Vec::new(), Vec::new());
    for (page, outcome) in &report.outcomes {
        match outcome {
            Outcome::Moved { from } => moved.push((from, page)),
            Outcome::LeftAlone(reason) => left.push(reason),
            _ => {}
        }
    }
    left.iter().for_each(|reason| console.error(reason));
    let status = Status::findings_if(!left.is_empty());
    if format == Format::Json {
        let moved: Vec<_> = moved.iter().map(|(from, to)| json!({"page": from, "moved_to": to})).collect();
        let left: Vec<_> = left.iter().map(|it| json!({"page": it.path, "reason": it.message})).collect();
        console.json(&json!({"written": written, "unchanged": unchanged, "moved": moved, "removed": removed, "left_alone": left, "dry_run": is_dry_run}))?;
        return Ok(status);
    }
    let [write, shift, remove] =
        if is_dry_run { ["would write", "would move", "would remove"] } else { ["wrote", "moved", "removed"] };
    let mut lines: Vec<String> = moved.iter().map(|(from, to)| format!("{shift} {from} → {to}")).collect();
    lines.extend(removed.iter().map(|page| format!("{remove} {page}")));
    lines.extend(
        written.iter().filter(|_| is_dry_run || written.len() <= MOST_LINES).map(|page| format!("{write} {page}")),
    );
    let counts = [(write, written.len()), (shift, moved.len()), (remove, removed.len())]
        .into_iter()
        .filter(|(_, count)| *count > 0);
    let others = [("already up to date", unchanged.len()), ("left alone", left.len())]
        .into_iter()
        .filter(|(_, count)| *count > 0);
    let totals: Vec<String> = counts
        .map(|(verb, count)| format!("{verb} {}", counted(count, "page")))
        .chain(others.map(|(state, count)| format!("{} {state}", counted(count, "page"))))
        .collect();
    if totals.is_empty() {
        lines.push("All pages are up to date.".to_owned());
    } else if lines.len() != 1 || totals.len() > 1 {
        lines.push(format!("{}.", capitalised(&totals.join("; "))));
    }
    console.confirm(lines.join("\n"));
    Ok(status)
}
