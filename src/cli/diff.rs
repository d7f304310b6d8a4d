use super::revisions::Revisions;
use super::{Console, Status};
use crate::diff::{ChangeKind, FileChange, api_changes, config_changes};
use crate::library::Workspace;
use crate::markdown::code;
use crate::prelude::*;
use serde_json::json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum DiffFormat {
    #[value(alias = "text")]
    Markdown,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    /// One after which code or settings that worked can fail
    Breaking,
}

#[derive(clap::Args)]
pub struct Args {
    /// OLD..NEW; OLD alone means OLD..HEAD, and OLD...NEW starts where the two branched
    #[arg(value_name = "REV[..REV]", required_unless_present = "working_tree")]
    range: Option<String>,
    /// Compare OLD, or else HEAD, with uncommitted work
    #[arg(long)]
    working_tree: bool,
    /// Exit 1 if there is such a change
    #[arg(long, value_name = "KIND")]
    fail_on: Option<FailOn>,
    #[arg(long, default_value = "markdown")]
    format: DiffFormat,
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    let revisions = Revisions::parse(workspace, args.range.as_deref().unwrap_or("HEAD"), args.working_tree)?;
    ensure!(
        !args.working_tree || revisions.new.is_none(),
        "--working-tree is the newer version; give only the older one"
    );
    let [before, after] = revisions.read(workspace)?;
    let skip = |problem| console.warning(format_args!("{problem}; it is not compared"));
    let mut entries = api_changes(&before.index, &after.index, skip);
    entries.retain(|entry| entry.change.is_public && workspace.project.filter.includes(&entry.path));
    entries.extend(config_changes(&before, &after));
    entries.sort_by_key(|entry| (!entry.change.breaking, entry.area == "api"));
    match args.format {
        DiffFormat::Json => console.json(&json!({"from": revisions.old, "to": revisions.new, "changes": entries}))?,
        DiffFormat::Markdown => console.result(markdown(&revisions, &entries)),
    }
    Ok(Status::findings_if(args.fail_on.is_some() && entries.iter().any(|entry| entry.change.breaking)))
}

fn markdown(Revisions { names: (from, to), .. }: &Revisions, entries: &[FileChange]) -> String {
    let title = |entry: &FileChange| match entry.change.kind {
        _ if entry.change.breaking => "Breaking changes",
        _ if entry.area == "config" => "Configuration",
        ChangeKind::Added => "Added",
        ChangeKind::Changed | ChangeKind::Removed => "Changed",
    };
    let mut lines =
        vec![format!("# Changes from {} to {}", code(from), to.as_deref().map_or("the working tree".to_owned(), code))];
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
