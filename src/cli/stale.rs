use super::outcomes::warn_about_inputs;
use super::{Context, Format, Status};
use crate::library::survey::Survey;
use crate::library::{Policy, Workspace, source_of, todo_list};
use crate::page::parts::counted;
use anyhow::Result;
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
    let survey = survey(context, &workspace, args.since.as_deref())?;
    write_todo_list(context, &workspace, &survey);
    match args.format {
        Format::Json => context.console.json(&to_json(&workspace, &survey))?,
        Format::Text => print_text(context, &workspace, &survey),
    }
    Ok(Status::Done)
}

pub fn survey(context: &Context, workspace: &Workspace, since: Option<&str>) -> Result<Survey> {
    let mut survey = Survey::take(workspace, Policy::LeaveAlone)?;
    since.map(|revision| survey.keep_since(workspace, revision)).transpose()?;
    warn_about_inputs(&context.console, workspace, &survey.inputs);
    Ok(survey)
}

pub fn write_todo_list(context: &Context, workspace: &Workspace, survey: &Survey) {
    if let Err(error) =
        todo_list::rewrite(&workspace.project, survey.stale.iter().filter_map(|stale| source_of(&stale.page)))
    {
        context.console.warning(format_args!(
            "docs-to-update.txt: cannot be written ({error}); check the permissions of the git directory"
        ));
    }
}

pub fn to_json(workspace: &Workspace, survey: &Survey) -> serde_json::Value {
    let path = |page: &String| workspace.shelf.path_of(page);
    let stale: Vec<_> = survey
        .stale
        .iter()
        .map(|it| json!({"source": source_of(&it.page), "page": path(&it.page), "reasons": it.reasons}))
        .collect();
    let orphaned: Vec<_> = survey
        .orphans
        .iter()
        .map(|it| json!({"page": path(&it.page), "moved_to": it.moved_to.as_ref().map(path)}))
        .collect();
    let unverified: Vec<_> =
        survey.unverified.iter().map(|page| json!({"source": source_of(page), "page": path(page)})).collect();
    json!({"stale": stale, "orphaned": orphaned, "unverified": unverified, "without_page": survey.undocumented.len()})
}

pub fn print_text(context: &Context, workspace: &Workspace, survey: &Survey) {
    let (console, shelf) = (&context.console, &workspace.shelf);
    for stale in &survey.stale {
        let source = source_of(&stale.page).map(|source| format!("{source} → ")).unwrap_or_default();
        console.result(format_args!("{source}{}\n    {}", shelf.path_of(&stale.page), stale.reasons.join("\n    ")));
    }
    survey
        .orphans
        .iter()
        .for_each(|orphan| console.result(format_args!("{}\n    {}", shelf.path_of(&orphan.page), orphan.reason())));
    for page in &survey.unverified {
        console.confirm(format_args!(
            "{}\n    unverified: libdoc did not write it, and git's history cannot tell whether it is stale",
            shelf.path_of(page)
        ));
    }
    let count = survey.stale.len() + survey.orphans.len();
    match count {
        0 if shelf.page_set().generated.is_empty() && shelf.source_pages().next().is_none() => {
            console.confirm(format_args!("{} has no pages yet. Run: libdoc generate --all", shelf.shown))
        }
        0 => console.confirm("No page is stale."),
        _ => console.confirm(format_args!("\n{} to update. Run: libdoc update", counted(count, "page"))),
    }
    if !survey.undocumented.is_empty() && !shelf.pages.is_empty() {
        console.confirm(format_args!("{} without a page.", counted(survey.undocumented.len(), "source")));
    }
}
