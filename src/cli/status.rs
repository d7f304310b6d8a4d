use super::{Context, Format, Status, stale};
use crate::catalog::{README, source_of};
use crate::library::staleness::status::{Tally, suggestions, tally};
use crate::page::parts::counted;
use crate::paths::shell_word;
use crate::prelude::*;
use serde_json::json;

const MOST_SUGGESTIONS: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value = "text")]
    format: Format,
}

fn in_words(tally: &Tally) -> String {
    let unverified = optional(tally.unverified > 0, format!(", {} unverified", tally.unverified));
    format!("{} fresh, {} stale, {} missing{unverified}", tally.fresh, tally.stale, tally.missing)
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let (stored, staleness) = (&workspace.stored, stale::staleness(context, &workspace, None)?);
    let whole = tally(&workspace, &staleness, |_| true);
    let categories = workspace.project.settings.categories.iter();
    let categories: Vec<_> =
        categories.map(|group| (group, tally(&workspace, &staleness, |path| group.holds(path)))).collect();
    let stale_overviews = staleness.outdated.iter().filter(|page| source_of(page).is_none()).count();
    let mut next = suggestions(&workspace, &staleness);
    next.truncate(MOST_SUGGESTIONS);
    if args.format == Format::Json {
        let category = |(category, tally): &(&crate::settings::Group, Tally)| {
            let mut json = json!(tally);
            (json["name"], json["priority"]) = (json!(category.name), json!(category.priority));
            json
        };
        let mut json = json!(whole);
        (json["stale_overviews"], json["next"]) = (json!(stale_overviews), json!(next));
        json["categories"] = categories.iter().map(category).collect();
        return context.console.json(&json).map(|()| Status::Done);
    }
    let mut lines = vec![format!("Pages in {}: {}.", stored.shown, in_words(&whole))];
    let width = categories.iter().map(|(category, _)| category.name.chars().count()).max().unwrap_or(0);
    lines
        .extend(categories.iter().map(|(category, tally)| format!("  {:<width$}  {}", category.name, in_words(tally))));
    if !staleness.is_clean() {
        let overviews = optional(stale_overviews > 0, format!(", {} among them", counted(stale_overviews, "overview")));
        lines.push(format!(
            "\n{} to update{overviews}. {}",
            counted(staleness.outdated.len(), "page"),
            staleness.remedy()
        ));
    }
    if let Some(first) = next.first() {
        let width = next.iter().map(|next| next.source.chars().count()).max().unwrap_or(0);
        lines.push("\nDocument next:".to_owned());
        lines.extend(next.iter().map(|next| format!("  {:<width$}  {}", next.source, next.reason)));
        lines.push(format!("Run: libdoc generate {}", shell_word(&first.source)));
    }
    context.console.result(lines.join("\n"));
    if stored.page_set().foreign.contains(README) {
        let path = stored.path_of(README);
        let remedy = "`generate --all --adopt` joins the two";
        context.console.note(format_args!("{path} is your own, so there is no index; {remedy}"));
    }
    Ok(Status::Done)
}
