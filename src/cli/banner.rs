//! The banner that the hooks print after a pull.

use crate::catalog::source_of;
use crate::library::Workspace;
use crate::library::staleness::check::Staleness;
use crate::page::parts::counted;
use crate::paths::shell_word;
use crate::prelude::*;

const RULE: &str = "======================================================================";
const MOST_ENTRIES: usize = 10;
const MOST_REASONS: usize = 3;

/// None if there is nothing to do. Paths are relative to the top of the work tree, where git runs hooks.
pub fn banner(workspace: &Workspace, staleness: &Staleness, prefix: &str) -> Option<String> {
    let libdoc = format!("libdoc{}", prefixed(" -C ", prefix.strip_suffix('/').map(shell_word)));
    non_empty(
        chain(pages(workspace, staleness, prefix, &libdoc), notes(workspace, staleness, prefix, &libdoc)).join("\n"),
    )
}

fn notes(workspace: &Workspace, staleness: &Staleness, prefix: &str, libdoc: &str) -> Option<String> {
    let due = staleness
        .reviews
        .due()
        .map(|(page, symbol)| format!("  {symbol}, in {prefix}{}", workspace.stored.path_of(page)));
    let mut lines = due.collect_vec();
    let count = Some(lines.len()).filter(|&count| count > 0)?;
    if count > MOST_ENTRIES {
        lines.splice(MOST_ENTRIES.., [format!("  … and more: `{libdoc} stale` lists them all.")]);
    }
    let remedy = super::stale::HOW_TO_CONFIRM.replace("libdoc", libdoc);
    Some(format!(
        "📝 {} to review, since the code has changed:\n{}\n{remedy}",
        counted(count, "note"),
        lines.join("\n")
    ))
}

fn pages(workspace: &Workspace, staleness: &Staleness, prefix: &str, libdoc: &str) -> Option<String> {
    let stale: Vec<_> = staleness.stale.iter().filter_map(|stale| Some((source_of(&stale.page)?, stale))).collect();
    if stale.is_empty() {
        let count = staleness.stale.len() + staleness.orphans.len();
        return (count > 0).then(|| {
            format!("📚 {} to refresh, move or remove. Run:  {libdoc} update", counted(count, "documentation page"))
        });
    }
    let shown = &stale[..stale.len().min(MOST_ENTRIES)];
    let mut lines = vec![RULE.to_owned(), "📚 Documentation Update Needed".to_owned(), RULE.to_owned(), String::new()];
    for (source, stale) in shown {
        lines.push(format!("  ✓ {prefix}{source}\n    → {prefix}{}", workspace.stored.path_of(&stale.page)));
        lines.extend(stale.reasons.iter().take(MOST_REASONS).map(|reason| format!("      {reason}")));
        lines.extend((stale.reasons.len() > MOST_REASONS).then(|| "      …".to_owned()));
        lines.push(String::new());
    }
    if stale.len() > shown.len() {
        lines.push(format!("  … and {} more: `{libdoc} stale` lists them all.\n", stale.len() - shown.len()));
    }
    if !staleness.orphans.is_empty() {
        lines.push(format!("  Also {} whose source moved or went.\n", counted(staleness.orphans.len(), "page")));
    }
    lines.push(format!("Run:  {libdoc} update\n"));
    lines.push("Or give this to Claude Code or another assistant (it should run\n`libdoc ask`, and put its own words in libdoc:note blocks):\n".to_owned());
    lines.push("  Generate comprehensive documentation for the following modules:".to_owned());
    lines.extend(shown.iter().map(|(source, _)| format!("  - {prefix}{source}")));
    lines.push(RULE.to_owned());
    Some(lines.join("\n"))
}
