use super::{Context, Status};
use crate::diff::{ChangeKind, FileChange, api_changes, config_changes};
use crate::markdown::code;
use crate::prelude::*;
use serde_json::json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DiffFormat {
    #[value(alias = "text")]
    Markdown,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// OLD..NEW; OLD alone means OLD..HEAD, and OLD...NEW starts where the two branched
    #[arg(value_name = "REV[..REV]")]
    range: String,
    #[arg(long, default_value = "markdown")]
    format: DiffFormat,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let repo = workspace.project.git()?;
    let (from, to) = args.range.split_once("...").or(args.range.split_once("..")).unwrap_or((&args.range, ""));
    let [from, to] = [from, to].map(|revision| if revision.is_empty() { "HEAD" } else { revision });
    let (mut old, new) = (repo.commit_id(from)?, repo.commit_id(to)?);
    if args.range.contains("...") {
        old = repo.merge_base(&old, &new).with_context(|| {
            format!("{from} and {to} have no common ancestor here; in a shallow clone, fetch more history")
        })?;
    }
    let (before, after) =
        (workspace.inputs_at(&old)?.into_codebase(&workspace), workspace.inputs_at(&new)?.into_codebase(&workspace));
    let skip = |problem| context.console.warning(format_args!("{problem}; it is not compared"));
    let mut entries = api_changes(&before.index, &after.index, skip);
    entries.retain(|entry| entry.change.is_public && workspace.project.filter.includes(&entry.path));
    entries.extend(config_changes(&before, &after));
    entries.sort_by_key(|entry| (!entry.change.breaking, entry.area == "api"));
    match args.format {
        DiffFormat::Json => context.console.json(&json!({"from": old, "to": new, "changes": entries}))?,
        DiffFormat::Markdown => context.console.result(markdown(from, to, &entries)),
    }
    Ok(Status::Done)
}

fn markdown(from: &str, to: &str, entries: &[FileChange]) -> String {
    let title = |entry: &FileChange| match entry.change.kind {
        _ if entry.change.breaking => "Breaking changes",
        _ if entry.area == "config" => "Configuration",
        ChangeKind::Added => "Added",
        ChangeKind::Changed | ChangeKind::Removed => "Changed",
    };
    let mut lines = vec![format!("# Changes from {} to {}", code(from), code(to))];
    for section in ["Breaking changes", "Configuration", "Changed", "Added"] {
        let of_section = entries.iter().filter(|entry| title(entry) == section);
        let files = grouped(of_section.map(|entry| (&entry.path, &entry.change.description)));
        lines.extend((!files.is_empty()).then(|| format!("\n## {section}\n")));
        for (path, descriptions) in files {
            lines.push(format!("- {}", code(path)));
            lines.extend(descriptions.into_iter().map(|description| format!("  - {description}")));
        }
    }
    lines.extend(entries.is_empty().then(|| "\nNo public definition and no configuration default changed.".to_owned()));
    lines.join("\n")
}
