use super::show::from_root;
use super::{Context, Format, Status};
use crate::catalog::{page_of, source_of};
use crate::library::review::{Review, Reviews};
use crate::model::is_within;
use crate::prelude::*;
use crate::query::{Scope, Subject, code_named};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A function, a class with its methods, or a file or page with all its notes, named as for `show`
    #[arg(required = true)]
    names: Vec<String>,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let (workspace, console) = (context.workspace(None)?, &context.console);
    let (inputs, stored) = (workspace.inputs(|_| false), &workspace.stored);
    let reviews = Reviews::find(&workspace, &inputs, &BTreeMap::new());
    let scope = Scope { code: inputs.codebase(&workspace), pages: &stored.page_set(), output: &stored.shown };
    let due = reviews.0.iter().filter(|review| review.is_due()).collect_vec();
    let (mut chosen, mut unknown) = (Vec::<&Review>::new(), Vec::new());
    for typed in &args.names {
        let name = from_root(&workspace, typed);
        let name = paths::below(&stored.shown, &name).and_then(source_of).unwrap_or(&name);
        // A name that fits one note to review needs no more, even if it means other things too or its symbol is gone.
        let is_named = |review: &&&Review| {
            review.symbol == name || source_of(&review.page).is_some_and(|it| name == format!("{it}:{}", review.symbol))
        };
        let mut named = due.iter().filter(is_named).map(|review| (review.page.clone(), Some(review.symbol.as_str())));
        let index = &scope.code.index;
        let (page, symbol) = match (code_named(scope, name), named.all_equal_value()) {
            (Ok(Subject::Symbol(symbol)), _) => (page_of(&index[symbol.file].path), Some(index[symbol].name.as_str())),
            (_, Ok(only)) => only,
            (Ok(Subject::Module(file)), _) => (page_of(&index[file].path), None),
            (other, _) => {
                other
                    .err()
                    .filter(|_| args.format == Format::Text)
                    .into_iter()
                    .for_each(|answer| console.result(answer));
                unknown.push(typed);
                continue;
            }
        };
        let is_meant =
            |review: &&&Review| review.page == page && symbol.is_none_or(|symbol| is_within(&review.symbol, symbol));
        let meant = due.iter().filter(is_meant).collect_vec();
        if meant.is_empty() {
            console.note(format_args!("{typed} has no note to review"));
        }
        chosen.extend(meant);
    }
    for (page, reviews) in grouped(chosen.iter().map(|review| (&review.page, *review))) {
        Reviews::confirm(stored, page, &reviews)
            .map_err(|problem| anyhow!("{}", problem.in_file(&stored.path_of(page))))?;
    }
    let confirmed = chosen.iter().map(|review| (stored.path_of(&review.page), &review.symbol)).unique();
    match args.format {
        Format::Json => {
            let confirmed = confirmed.map(|(page, symbol)| json!({"page": page, "symbol": symbol})).collect_vec();
            console.json(&json!({"confirmed": confirmed, "unknown": unknown}))?
        }
        Format::Text => {
            confirmed.for_each(|(page, symbol)| console.confirm(format_args!("confirmed {symbol} in {page}")))
        }
    }
    Ok(Status::findings_if(!unknown.is_empty()))
}
