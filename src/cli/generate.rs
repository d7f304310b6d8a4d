use super::outcomes::{PolicyArgs, print_outcome, warn_about_inputs, warn_about_orphans};
use super::{Context, Format, Status, prose};
use crate::ask::explain::Scope;
use crate::library::generate::{Generation, Request};
use crate::prelude::*;
use crate::source::Selector;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A file, folder, quoted glob, dotted module name or page
    #[arg(value_name = "TARGET", required_unless_present_any = ["all", "from_file", "category"])]
    targets: Vec<String>,
    /// Every source that is not a test, and the configuration reference
    #[arg(long)]
    all: bool,
    /// The sources of a category in libdoc.toml
    #[arg(long, value_name = "NAME")]
    category: Vec<String>,
    /// Read targets from FILE, one a line; - is standard input
    #[arg(long, value_name = "FILE")]
    from_file: Option<PathBuf>,
    /// Add how the target and PATH work together, from now on
    #[arg(long, value_name = "PATH")]
    with: Vec<String>,
    /// Undo --with
    #[arg(long, value_name = "PATH")]
    without: Vec<String>,
    /// Write the pages to DIR
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the pages and write nothing
    #[arg(long, conflicts_with = "format")]
    stdout: bool,
    /// Exit 1 if there are warnings
    #[arg(long)]
    strict: bool,
    /// Also have a writer add a note that explains each module
    #[arg(long, conflicts_with = "stdout")]
    explain: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    writer: prose::WriterArgs,
}

fn read_list(file: &Path, working_dir: &Path) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    let read = if file == Path::new("-") {
        std::io::stdin().read_to_end(&mut bytes)
    } else {
        std::fs::File::open(working_dir.join(file)).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    read.with_context(|| format!("{}: the list of targets cannot be read", file.display()))?;
    let text = crate::analyze::decode_text(&bytes);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("# "));
    Ok(lines.map(str::to_owned).collect())
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let console = &context.console;
    // Before the lock is taken, since another libdoc may be what writes to the pipe.
    let listed =
        args.from_file.as_deref().map(|file| read_list(file, &context.directory)).transpose()?.unwrap_or_default();
    let workspace = context.workspace(args.out.as_deref())?;
    let request = Request {
        targets: chain!(
            args.targets.into_iter().map(Selector::Typed),
            args.category.into_iter().map(Selector::Category),
            listed.into_iter().map(Selector::Listed)
        )
        .collect(),
        is_all: args.all,
        overviews: Vec::new(),
        with: args.with.into_iter().map(Selector::Typed).collect(),
        without: args.without,
        policy: args.policy.policy(),
    };
    let generation = Generation::new(&workspace, &request)?;
    let warnings = warn_about_inputs(console, &workspace, &generation.inputs);
    if args.stdout {
        generation.preview()?.iter().for_each(|page| console.result(page.trim_end()));
        return Ok(Status::findings_if(args.strict && warnings > 0));
    } else if generation.pages.is_empty() && args.format == Format::Text {
        console.confirm("Nothing to write: no source that defines or says anything was found.");
        return Ok(Status::findings_if(args.strict && warnings > 0));
    }
    let report = generation.write()?;
    warn_about_orphans(console, &workspace);
    let scope = Scope::Pages(generation.pages.into_iter().collect(), String::new());
    let inputs = generation.inputs;
    rayon::spawn(move || drop(inputs));
    if args.all && args.out.is_none() {
        crate::library::staleness::dead_links::prepare(&workspace);
    }
    drop(workspace);
    let status = match args.explain {
        true => prose::finish(context, &args.writer, args.out.as_deref(), &report, &scope, args.format)?,
        false => print_outcome(console, &report, args.format, false)?,
    };
    Ok(Status::findings_if(status == Status::Findings || (args.strict && warnings + report.warnings.len() > 0)))
}
