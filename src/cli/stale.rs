use super::outcomes::warn_about_inputs;
use super::{Context, Format, Status};
use crate::catalog::source_of;
use crate::library::staleness::check::{Orphan, Stale, Staleness};
use crate::library::staleness::todo_list;
use crate::library::{Policy, Workspace};
use crate::page::parts::counted;
use crate::prelude::*;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// Only what changes after REV made stale
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let staleness = staleness(context, &workspace, args.since.as_deref())?;
    write_todo_list(context, &workspace, &staleness);
    match args.format {
        Format::Json => context.console.json(&to_json(&workspace, &staleness))?,
        Format::Text => print_text(context, &workspace, &staleness),
    }
    Ok(Status::Done)
}

pub fn staleness(context: &Context, workspace: &Workspace, since: Option<&str>) -> Result<Staleness> {
    let mut staleness = Staleness::find(workspace, Policy::LeaveAlone)?;
    since.map(|revision| staleness.keep_since(workspace, revision)).transpose()?;
    warn_about_inputs(&context.console, workspace, &staleness.inputs);
    Ok(staleness)
}

pub fn write_todo_list(context: &Context, workspace: &Workspace, staleness: &Staleness) {
    if let Err(error) =
        todo_list::rewrite(&workspace.project, staleness.stale.iter().filter_map(|stale| source_of(&stale.page)))
    {
        context.console.warning(format_args!(
            "docs-to-update.txt: cannot be written ({error}); check the permissions of the git directory"
        ));
    }
}

pub fn to_json(workspace: &Workspace, staleness: &Staleness) -> serde_json::Value {
    let path = |page: &String| workspace.stored.path_of(page);
    let stale = |stale: &Stale| json!({"source": source_of(&stale.page), "page": path(&stale.page), "reasons": stale.reasons, "changes_text": stale.changes_text});
    let orphan = |orphan: &Orphan| json!({"page": path(&orphan.page), "moved_to": orphan.moved_to.as_ref().map(path)});
    let unverified = |page: &String| json!({"source": source_of(page), "page": path(page)});
    let to_review = |(page, symbol)| json!({"page": workspace.stored.path_of(page), "symbol": symbol});
    json!({
        "stale": staleness.stale.iter().map(stale).collect_vec(),
        "orphaned": staleness.orphans.iter().map(orphan).collect_vec(),
        "unverified": staleness.unverified.iter().map(unverified).collect_vec(),
        "notes_to_review": staleness.reviews.due().map(to_review).collect_vec(),
        "without_page": staleness.undocumented.len(),
    })
}

pub const HOW_TO_CONFIRM: &str = "Edit each, or run `libdoc confirm NAME` if it still holds.";

/// For a command that brings pages up to date, which confirms no note.
pub fn remind_of_notes(context: &Context, staleness: &Staleness) {
    let count = staleness.reviews.due().count();
    if count > 0 {
        context.console.note(format_args!("{} to review, which `libdoc stale` lists", counted(count, "note")));
    }
}

pub fn print_notes(context: &Context, workspace: &Workspace, staleness: &Staleness) {
    for (page, symbol) in staleness.reviews.due() {
        let page = workspace.stored.path_of(page);
        context.console.result(format_args!("{page}\n    note to review: the code of `{symbol}` has changed"));
    }
    if let count @ 1.. = staleness.reviews.due().count() {
        context.console.confirm(format_args!("{} to review. {HOW_TO_CONFIRM}", counted(count, "note")));
    }
}

pub fn print_text(context: &Context, workspace: &Workspace, staleness: &Staleness) {
    let (console, stored) = (&context.console, &workspace.stored);
    for stale in &staleness.stale {
        let source = source_of(&stale.page).map(|source| format!("{source} → ")).unwrap_or_default();
        console.result(format_args!("{source}{}\n    {}", stored.path_of(&stale.page), stale.reasons.join("\n    ")));
    }
    for orphan in &staleness.orphans {
        console.result(format_args!("{}\n    {}", stored.path_of(&orphan.page), orphan.reason()));
    }
    for page in &staleness.unverified {
        let reason = "unverified: libdoc did not write it, and git's history cannot tell whether it is stale";
        console.confirm(format_args!("{}\n    {reason}", stored.path_of(page)));
    }
    let count = staleness.stale.len() + staleness.orphans.len();
    match count {
        0 if stored.page_set().generated.is_empty() && stored.source_pages().next().is_none() => {
            console.confirm(format_args!("{} has no pages yet. Run: libdoc generate --all", stored.shown))
        }
        0 => console.confirm("No page is stale."),
        _ => console.confirm(format_args!("\n{} to update. {}", counted(count, "page"), staleness.remedy())),
    }
    if !staleness.undocumented.is_empty() && !stored.pages.is_empty() {
        console.confirm(format_args!("{} without a page.", counted(staleness.undocumented.len(), "source")));
    }
    print_notes(context, workspace, staleness);
}
