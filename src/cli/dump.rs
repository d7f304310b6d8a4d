use super::outcomes::warn_about_inputs;
use super::{Context, Status};
use crate::prelude::*;
use crate::query::dump;
use crate::source::Selector;
use serde_json::Value;

#[derive(clap::Args)]
pub struct Args {
    /// As for `generate`; with none, every source, tests too
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    #[arg(long, default_value = "json", value_parser = ["json"])]
    format: String,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let targets =
        workspace.targets().select_all(&args.targets.iter().cloned().map(Selector::Typed).collect::<Vec<_>>())?;
    let paths: BTreeSet<&str> = targets.iter().map(|target| target.path.as_str()).collect();
    let inputs = workspace.inputs(|path| paths.contains(path));
    warn_about_inputs(&context.console, &workspace, &inputs);
    let code = inputs.codebase(&workspace);
    let is_wanted =
        |path: &str| if paths.is_empty() { workspace.project.filter.includes(path) } else { paths.contains(path) };
    let files: Vec<_> = code.index.files.ids().filter(|&file| is_wanted(&code.index[file].path)).collect();
    let modules: Vec<Value> = files.into_par_iter().map(|file| dump::module(code, file)).collect();
    let document = Value::from_iter([("format", Value::from(dump::FORMAT)), ("modules", Value::from(modules))]);
    context.console.json(&document)?;
    Ok(Status::Done)
}
