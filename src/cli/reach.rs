use super::config_options::{ConfigOptions, print_refusals, warn_about, with_loading};
use super::show::from_root;
use super::{Console, Format, Status};
use crate::config::load::{Loaded, Loading, Request};
use crate::config::reach::Program;
use crate::index::{Index, SymbolRef};
use crate::library::Workspace;
use crate::page::parts::counted;
use crate::prelude::*;
use crate::query::entry_named;
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A function or class, named as for `show`, or a file to run as a script
    entry: String,
    #[command(flatten)]
    options: ConfigOptions,
    /// Also list what can run
    #[arg(long)]
    live: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

/// The configuration that `program` runs with. None if it reads none and no option names one.
pub fn load_for<'i>(
    loading: &Loading<'i>,
    program: &Program,
    request: &Request,
    are_given: bool,
) -> Result<Option<Loaded<'i>>> {
    let own = program.family(loading.config);
    let is_chosen = request.file.is_some() || request.symbol.is_some();
    let family = own.filter(|_| !is_chosen).or_else(|| loading.family_for(request, &[]));
    let named = family
        .filter(|_| !is_chosen)
        .and_then(|at| program.named_files(&loading.config.families[at]).into_iter().next());
    let request = Request {
        file: request.file.clone().or(named.map(|at| loading.index.data_files[at].0.clone())),
        ..request.clone()
    };
    (own.is_some() || are_given).then(|| loading.load(family, &request)).transpose()
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    let name = from_root(workspace, &args.entry);
    workspace.query(
        |path| path == name || args.options.name(workspace, path),
        |scope| {
            let (code, request) = (scope.code, args.options.request(workspace, scope)?);
            let entry = match entry_named(scope, &name) {
                Ok(entry) => entry,
                Err(answer) if args.format == Format::Json => {
                    let mut json = answer.to_json();
                    (json["live"], json["off"]) = (json!([]), json!([]));
                    return console.json(&json).map(|()| Status::Findings);
                }
                Err(answer) => {
                    console.unclear(answer);
                    return Ok(Status::Findings);
                }
            };
            with_loading(workspace, code, &[&request], |loading| {
                let program = Program::new(loading.index, &code.calls, &entry);
                let mut loaded = load_for(loading, &program, &request, args.options.are_given())?;
                loaded.iter().for_each(|loaded| warn_about(console, loaded));
                if let Some(loaded) = loaded.as_ref().filter(|loaded| !loaded.rejections.is_empty()) {
                    match args.format {
                        Format::Json => {
                            console.json(&json!({"live": [], "off": [], "rejected": loaded.refusals(loading.index)}))?
                        }
                        Format::Text => _ = print_refusals(console, loading, loaded),
                    }
                    return Ok(Status::Findings);
                } else if let Some(reason) = loaded.as_mut().and_then(Loaded::failure) {
                    console.warning(format_args!("the configuration is unknown, so nothing counts as off: {reason}"));
                }
                let off = loaded.as_mut().map(|loaded| program.under(loading.config, loaded).off).unwrap_or_default();
                let listed = program.symbols().filter(|&symbol| code.index[symbol].kind.is_definition()).sorted();
                let (off, live): (Vec<_>, Vec<_>) =
                    listed.map(|symbol| (symbol, off.get(&symbol))).partition(|(_, because)| because.is_some());
                print(args, &code.index, &live, &off, console).map(|()| Status::Done)
            })
        },
    )
}

type Listed<'l> = &'l [(SymbolRef, Option<&'l String>)];

fn print(args: &Args, index: &Index, live: Listed, off: Listed, console: &Console) -> Result<()> {
    if args.format == Format::Json {
        let entry = |&(symbol, because): &(SymbolRef, Option<&String>)| {
            let mut json = json!({"path": index[symbol.file].path, "symbol": index[symbol].name, "kind": index[symbol].kind, "line": index[symbol].line});
            because.into_iter().for_each(|because| json["because"] = because.as_str().into());
            json
        };
        return console
            .json(&json!({"live": live.iter().map(entry).collect_vec(), "off": off.iter().map(entry).collect_vec()}));
    }
    let mut groups = grouped(chain(off, live.iter().filter(|_| args.live)).map(|&(symbol, because)| (because, symbol)));
    groups
        .sort_by(|a, in_a, b, in_b| (a.is_none(), Reverse(in_a.len()), a).cmp(&(b.is_none(), Reverse(in_b.len()), b)));
    for (because, symbols) in groups {
        console.result(because.map_or("Can run:".to_owned(), |because| format!("Off, because {because}:")));
        // A class that is off stands for its methods.
        let shown = symbols
            .iter()
            .filter(|&&symbol| because.is_none() || index.parent(symbol).is_none_or(|class| !symbols.contains(&class)));
        for (file, names) in grouped(shown.map(|&symbol| (symbol.file, index[symbol].name.as_str()))) {
            console.result(format_args!("    {}: {}", index[file].path, names.join(", ")));
        }
    }
    let hint = optional(!args.live, " --live lists what can run.");
    console.confirm(format_args!(
        "{} can run from {}, and these settings switch off {}.{hint}",
        counted(live.len(), "definition"),
        args.entry,
        off.len()
    ));
    Ok(())
}
