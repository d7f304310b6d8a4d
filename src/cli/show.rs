use super::{Console, Format, Status};
use crate::library::Workspace;
use crate::prelude::*;
use crate::query::{Answer, show};
use crate::source::Selector;

#[derive(clap::Args)]
pub struct Args {
    /// A symbol, module or configuration key: `add`, `Cart.add`, `shop.cart`, `cart.py:Cart.add`
    name: String,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    let name = from_root(workspace, &args.name);
    let answer = workspace.query(|path| path == name, |scope| show(scope, &name, |_| true));
    match args.format {
        Format::Json => console.json(&answer.to_json())?,
        Format::Text => console.result(&answer),
    }
    Ok(Status::findings_if(!matches!(answer, Answer::One(_))))
}

/// A typed path is relative to the working directory, and may name a page. Any other name stays as it is.
pub fn from_root(workspace: &Workspace, name: &str) -> String {
    let is_path = name.contains('/') || name.ends_with(".py") || name.ends_with(".rs");
    let source = is_path.then(|| workspace.targets().select_one(&Selector::Typed(name.to_owned())).ok());
    source.flatten().unwrap_or_else(|| name.to_owned())
}
