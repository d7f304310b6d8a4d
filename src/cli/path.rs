use super::config_options::{ConfigOptions, with_loading};
use super::reach::load_for;
use super::show::from_root;
use super::{Console, Format, Status};
use crate::config::reach::Program;
use crate::library::Workspace;
use crate::prelude::*;
use crate::query::{entry_named, shortest_path};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A function or class, named as for `show`, or a file to run as a script
    from: String,
    /// A function, a class with its methods, or a file with all that it defines
    to: String,
    #[command(flatten)]
    options: ConfigOptions,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    let (from, to) = (from_root(workspace, &args.from), from_root(workspace, &args.to));
    let found = workspace.query(
        |path| path == from || path == to || args.options.name(workspace, path),
        |scope| {
            let Some(entry) = entry_named(scope, &from).ok().filter(|_| args.options.are_given()) else {
                return Ok(shortest_path(scope, &from, &to, &mut |_| None));
            };
            let request = args.options.request(workspace, scope)?;
            with_loading(workspace, scope.code, &[&request], |loading| {
                let program = Program::new(loading.index, &scope.code.calls, &entry);
                let mut loaded = load_for(loading, &program, &request, true)?.context("no configuration was found")?;
                if let Some(refusal) = loaded.refusals(loading.index).first() {
                    bail!("{}: the loader would refuse these settings: {}", refusal.place, refusal.message);
                }
                let mut reach = program.under(loading.config, &mut loaded);
                Ok(shortest_path(scope, &from, &to, &mut |edge| reach.cuts(edge)))
            })
        },
    )?;
    match (&found, args.format) {
        (Ok(chain), Format::Json) => console.json(chain)?,
        (Ok(chain), Format::Text) => console.result(chain),
        (Err(answer), Format::Json) => {
            let mut json = answer.to_json();
            json["path"] = json!([]);
            console.json(&json)?
        }
        (Err(answer), Format::Text) => console.unclear(answer),
    }
    Ok(Status::findings_if(!found.is_ok_and(|chain| !chain.path.is_empty())))
}
