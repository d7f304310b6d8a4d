//! The command line, and the command that it names.

use super::*;
use crate::prelude::*;
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

/// Writes one Markdown page for each source file, from the code alone.
#[derive(Parser)]
#[command(
    name = "libdoc",
    version,
    after_help = "Exit codes: 0 done, 1 findings or pages left unwritten, 2 could not run."
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    no_cache: bool,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true)]
    color: clap::ColorChoice,
    /// Print only findings, warnings and errors
    #[arg(short, long, global = true)]
    quiet: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write the pages of files, folders, globs or modules
    Generate(generate::Args),
    /// Print the model as JSON
    Dump(dump::Args),
    /// List stale pages with reasons
    Stale(stale::Args),
    /// Fail if a page is stale or has a dead link
    Check(check::Args),
    /// Regenerate stale pages, and move or remove those whose sources moved or went
    Update(update::Args),
    /// Say that the notes on these symbols still hold, though their code has changed
    Confirm(confirm::Args),

    /// Manage the merge driver, and the git hooks that report stale pages after a pull
    Hooks(hooks::Args),
    /// Merge three versions of a page, as git does through the driver that `hooks install` sets up
    MergePage(merge_page::Args),
    /// Write libdoc.toml, .gitattributes and scripts/update-docs-from-pull.sh, and install the hooks
    Init(init::Args),
    /// Count the pages that are fresh, stale and missing, and say what to document next
    Status(status::Args),
    /// Search modules, symbols, configuration keys, docstrings and notes
    Search(search::Args),
    #[command(flatten)]
    Question(questions::Question),
    /// Turn the pages into a static web site
    Site(site::Args),
    /// Serve the site on this machine, and reload it when a file changes
    Serve(serve::Args),
    /// Take a question or a request in words, such as "What breaks if I change Cart.add?"
    Ask(ask::Args),
    /// Serve coding assistants: the Model Context Protocol on standard input and output
    Mcp,

    /// Trace the collectives in an XLA dump to source lines
    Hlo(hlo::Args),
    /// Run a command, and record the types, shapes, calls and times of the repository's functions
    Record(record::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs libdoc with a command line whose first item is the program's name, and returns the exit code: 0 for done,
/// 1 for findings, 2 if it could not run. `record` returns the exit code of its command.
///
/// ```
/// assert_eq!(libdoc::run(["libdoc", "--version"]), 0);
/// assert_eq!(libdoc::run(["libdoc", "--no-such-flag"]), 2);
/// ```
pub fn run(command_line: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let cli = match Cli::try_parse_from(command_line.into_iter().map(Into::into)) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let console = Console::new(cli.color, cli.quiet);
    let context = Context { directory: cli.directory.unwrap_or(".".into()), uses_cache: !cli.no_cache, console };
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build();
    let result =
        threads.map_err(anyhow::Error::from).and_then(|threads| threads.install(|| dispatch(cli.command, &context)));
    match result.and_then(|status| context.console.finish().map(|()| status)) {
        Ok(Status::Done) => 0,
        Ok(Status::Findings) => 1,
        Ok(Status::Exit(code)) => code,
        Err(error) => {
            context.console.error(format_args!("{error:#}"));
            2
        }
    }
}

fn dispatch(command: Command, context: &Context) -> Result<Status> {
    match command {
        Command::Generate(args) => generate::run(args, context),
        Command::Dump(args) => dump::run(&args, context),
        Command::Stale(args) => stale::run(&args, context),
        Command::Check(args) => check::run(&args, context),
        Command::Update(args) => update::run(&args, context),
        Command::Confirm(args) => confirm::run(&args, context),
        Command::MergePage(args) => merge_page::run(&args),

        Command::Hooks(args) => hooks::run(&args, context),
        Command::Init(args) => init::run(&args, context),
        Command::Status(args) => status::run(&args, context),
        Command::Search(args) => search::run(&args, context),
        Command::Question(question) => question.answer(&context.workspace(None)?, &context.console),
        Command::Site(args) => site::run(&args, context),
        Command::Serve(args) => serve::run(&args, context),
        Command::Ask(args) => ask::run(&args, context),
        Command::Mcp => crate::mcp::serve(&context.project()?.root, context.uses_cache, questions::transcript)
            .map(|()| Status::Done),
        Command::Hlo(args) => hlo::run(&args, context),
        Command::Record(args) => record::run(&args, context),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "libdoc", &mut script);
            context.console.result(String::from_utf8_lossy(&script).trim_end());
            Ok(Status::Done)
        }
    }
}
