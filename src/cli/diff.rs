use super::{Context, Status};
use crate::diff::{Change, ChangeKind, config_changes, module_changes};
use crate::facts::Interface;
use crate::index::{Index, SourceFile};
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

#[derive(Serialize)]
struct Entry {
    path: String,
    /// `api` or `config`.
    area: &'static str,
    #[serde(flatten)]
    change: Change,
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
    let mut entries = api_entries(context, &before.index, &after.index);
    entries.retain(|entry| entry.change.is_public && workspace.project.filter.includes(&entry.path));
    let of_keys = config_changes(&before, &after).into_iter();
    entries.extend(of_keys.map(|(path, change)| Entry { path, area: "config", change }));
    entries.sort_by_key(|entry| (!entry.change.breaking, entry.area == "api"));
    match args.format {
        DiffFormat::Json => context.console.json(&json!({"from": old, "to": new, "changes": entries}))?,
        DiffFormat::Markdown => context.console.result(markdown(from, to, &entries)),
    }
    Ok(Status::Done)
}

fn api_entries(context: &Context, old: &Index, new: &Index) -> Vec<Entry> {
    let mut added: Vec<&SourceFile> =
        new.files.list.iter().filter(|file| !file.is_test && old.files.find(&file.path).is_none()).collect();
    let mut entries = Vec::new();
    let mut add = |path: &str, change: Change| entries.push(Entry { path: path.to_owned(), area: "api", change });
    let whole = |kind, breaking, description| Change { kind, breaking, symbol: None, description, is_public: true };
    for was in old.files.list.iter().filter(|file| !file.is_test) {
        let same_path = new.files.find(&was.path).map(|file| &new[file]);
        let Some(is) = same_path.or_else(|| Some(added.remove(added.iter().position(|file| is_moved(was, file))?)))
        else {
            let description = format!("removed module {}", code(&was.name));
            add(&was.path, whole(ChangeKind::Removed, !was.module.symbols.is_empty(), description));
            continue;
        };
        if is.path != was.path {
            let description = format!("module {} moved here from {}", code(&was.name), code(&was.path));
            add(&is.path, whole(ChangeKind::Changed, is.name != was.name, description));
        }
        match was.module.problems.first().or(is.module.problems.first()) {
            _ if was.module.text_hash == is.module.text_hash => {}
            Some(problem) => context.console.warning(format_args!("{}; it is not compared", problem.in_file(&is.path))),
            None => module_changes(&Interface::new(&was.module), &Interface::new(&is.module))
                .into_iter()
                .for_each(|change| add(&is.path, change)),
        }
    }
    for file in added.into_iter().filter(|file| !file.module.symbols.is_empty()) {
        add(&file.path, whole(ChangeKind::Added, false, format!("new module {}", code(&file.name))));
    }
    entries
}

/// Whether two files define mostly the same things.
fn is_moved(old: &SourceFile, new: &SourceFile) -> bool {
    let [before, after] = [old, new].map(|file| {
        let symbols = file.module.symbols.iter().filter(|symbol| !symbol.is_local && symbol.name != "main");
        symbols.map(|symbol| &symbol.name).collect::<BTreeSet<_>>()
    });
    !before.is_empty() && before.intersection(&after).count() * 3 >= before.len().max(after.len()) * 2
}

fn markdown(from: &str, to: &str, entries: &[Entry]) -> String {
    let title = |entry: &Entry| match entry.change.kind {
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
