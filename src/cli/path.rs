use super::show::from_root;
use super::{Context, Format, Status};
use crate::prelude::*;
use crate::query::shortest_path;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A function or class, named as for `show`, or a file to run as a script
    from: String,
    /// A function, a class with its methods, or a file with all that it defines
    to: String,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let (from, to) = (from_root(&workspace, &args.from), from_root(&workspace, &args.to));
    let found = workspace.query(|path| path == from || path == to, |scope| shortest_path(scope, &from, &to));
    match (&found, args.format) {
        (Ok(chain), Format::Json) => context.console.json(chain)?,
        (Ok(chain), Format::Text) => context.console.result(chain),
        (Err(answer), Format::Json) => {
            let mut json = answer.to_json();
            json["path"] = json!([]);
            context.console.json(&json)?
        }
        (Err(answer), Format::Text) => context.console.result(answer),
    }
    Ok(Status::findings_if(!found.is_ok_and(|chain| !chain.path.is_empty())))
}
