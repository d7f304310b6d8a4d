use super::{Context, Format, Status};
use crate::prelude::*;
use crate::query::{Answer, show};
use crate::source::Selector;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A symbol, module or configuration key: `add`, `Cart.add`, `shop.cart`, `cart.py:Cart.add`
    name: String,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    // A path is relative to the working directory, and may name a page.
    let is_path = args.name.contains('/') || args.name.ends_with(".py") || args.name.ends_with(".rs");
    let as_path = workspace.targets().select_one(&Selector::Typed(args.name.clone())).ok().filter(|_| is_path);
    let name = as_path.as_ref().unwrap_or(&args.name);
    let answer = workspace.query(|path| as_path.as_deref() == Some(path), |scope| show(scope, name, |_| true));
    match (&answer, args.format) {
        (Answer::One(found), Format::Json) => context.console.json(found)?,
        (Answer::Several(_, all), Format::Json) => context.console.json(&json!({"candidates": all}))?,
        (Answer::Unknown(_, near), Format::Json) => {
            context.console.json(&json!({"candidates": [], "similar": near}))?
        }
        (_, Format::Text) => context.console.result(&answer),
    }
    Ok(Status::findings_if(!matches!(answer, Answer::One(_))))
}
