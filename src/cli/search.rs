use super::{Context, Format, Status};
use crate::prelude::*;
use crate::query::search::words;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A name, part of one, or words from a docstring, note, guide or YAML file
    #[arg(required = true)]
    query: Vec<String>,
    /// How many results to print
    #[arg(long, value_name = "N", default_value = "10")]
    limit: std::num::NonZeroUsize,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let query = args.query.join(" ");
    ensure!(!words(&query).is_empty(), "`{query}` holds no letter or digit to search for");
    let workspace = context.workspace(None)?;
    let index = workspace.search_index();
    let found = index.search(&query);
    let shown = &found[..found.len().min(args.limit.get())];
    if args.format == Format::Json {
        let result = |entry: &&crate::query::search::Entry| {
            let mut json = json!(entry);
            json["page"] = json!(entry.page.as_ref().map(|page| workspace.stored.path_of(page)));
            json
        };
        context.console.json(&json!({"results": shown.iter().map(result).collect_vec(), "total": found.len()}))?;
    } else if found.is_empty() {
        context.console.note(format_args!("nothing matches `{query}`"));
    } else {
        shown.iter().for_each(|entry| context.console.result(entry));
    }
    Ok(Status::findings_if(found.is_empty()))
}
