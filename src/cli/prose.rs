//! Shared by `ask`, `generate --explain` and `update --explain`: the writer's options, and reporting its notes.

use super::outcomes::{print_report, report_json};
use super::{Context, Format, Status};
use crate::ask::explain::{Limits, NotesReport, Scope, explain};
use crate::ask::writer::Writer;
use crate::library::Report;
use crate::page::parts::counted;
use crate::prelude::*;
use std::path::Path;
use std::time::Duration;

const NO_WRITER: &str = "the facts are up to date, but prose needs a writer: a command that reads a prompt on standard input \
    and prints Markdown. Give one with --writer or LIBDOC_WRITER, as in LIBDOC_WRITER='claude -p'";

#[derive(clap::Args)]
#[command(next_help_heading = "Prose")]
pub struct WriterArgs {
    /// A command that reads a prompt on standard input and prints Markdown
    #[arg(long, value_name = "COMMAND", env = "LIBDOC_WRITER", hide_env_values = true)]
    writer: Option<String>,
    /// How many writers run at once
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// How long one answer may take
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How much of the facts and the source a prompt holds
    #[arg(long, value_name = "BYTES", default_value = "48000")]
    budget: usize,
}

/// Reports the pages that were just written, and adds their notes. The caller must have dropped its workspace.
pub fn finish(
    context: &Context,
    args: &WriterArgs,
    out: Option<&Path>,
    report: &Report,
    scope: &Scope,
    format: Format,
) -> Result<Status> {
    let console = &context.console;
    let mut status = print_report(console, report, format == Format::Text, false);
    let mut notes = NotesReport::default();
    match args.writer.clone().filter(|command| !command.trim().is_empty()) {
        None => {
            console.error(NO_WRITER);
            status = Status::Findings;
        }
        Some(command) => {
            let mut workspace = context.workspace(out)?;
            workspace.unlock();
            let (working_dir, timeout) =
                (workspace.project.working_dir.clone(), Duration::from_secs(args.timeout.into()));
            let writer = Writer { command, working_dir, timeout };
            notes = explain(&workspace, &writer, scope, &Limits { jobs: args.jobs.into(), budget: args.budget })?;
            notes.warnings.iter().for_each(|warning| console.warning(warning));
            notes.failed.iter().for_each(|failure| console.error(failure));
            if format == Format::Text {
                let kept =
                    optional(!notes.up_to_date.is_empty(), format!("; {} already up to date", notes.up_to_date.len()));
                console.confirm(format_args!("Wrote {}{kept}.", counted(notes.written.len(), "note")));
            }
        }
    }
    if format == Format::Json {
        let mut json = report_json(report, false);
        json["notes"] = serde_json::to_value(&notes)?;
        console.json(&json)?;
    }
    Ok(if notes.failed.is_empty() { status } else { Status::Findings })
}
