use super::{Context, Format, Status};
use crate::index::Index;
use crate::library::Workspace;
use crate::model::Language;
use crate::page::parts::counted;
use crate::prelude::*;
use crate::recording::{self, Coverage, logs, run};
use serde_json::json;
use std::ffi::OsString;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("action").required(true).args(["command", "list", "remove"]))]
pub struct Args {
    /// The recording's name. The same name replaces a recording
    #[arg(long, default_value = "default", value_parser = name, conflicts_with_all = ["list", "remove"])]
    name: String,
    /// List the recordings, and how much of each still matches the code
    #[arg(long)]
    list: bool,
    /// Remove a recording
    #[arg(long, value_name = "NAME", value_parser = name)]
    remove: Option<String>,
    /// For --list
    #[arg(long, default_value = "text", conflicts_with_all = ["command", "remove"])]
    format: Format,
    /// The command to run, after `--`
    #[arg(last = true)]
    command: Vec<OsString>,
}

fn name(text: &str) -> Result<String, &'static str> {
    let rule = "a name has up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit";
    recording::is_valid_name(text).then(|| text.to_owned()).ok_or(rule)
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = Workspace::with_damaged_recordings(context.project()?, None, context.uses_cache, &context.console)?;
    match &args.remove {
        Some(name) => remove(&workspace, name, context),
        None if args.list => list(&workspace, args.format, context),
        None => record(workspace, args, context),
    }
}

fn list(workspace: &Workspace, format: Format, Context { console, .. }: &Context) -> Result<Status> {
    let (coverage, damaged) = (&workspace.codebase(|_| true).recorded.coverage, &workspace.stored.damaged_recordings);
    let line = |Coverage { name, functions, matching, tests }: &Coverage| {
        let tests = optional(*tests > 0, format!(", from {}", counted(*tests, "test")));
        format!("{name}: {matching} of {} still match the code{tests}", counted(*functions, "function"))
    };
    let entry = |Coverage { name, functions, matching, tests }: &Coverage| json!({"name": name, "functions": functions, "matching": matching, "tests": tests});
    match format {
        Format::Json => console.json(&json!({"recordings": coverage.iter().map(entry).collect_vec()}))?,
        Format::Text if coverage.is_empty() && damaged.is_empty() => console.confirm("There are no recordings."),
        Format::Text => coverage.iter().for_each(|it| console.result(line(it))),
    }
    damaged.iter().for_each(|fault| console.error(fault));
    Ok(Status::findings_if(!damaged.is_empty()))
}

fn remove(Workspace { stored, .. }: &Workspace, name: &str, context: &Context) -> Result<Status> {
    let file = recording::file_of(name);
    let path = stored.path_of(&file);
    let is_removed = stored.remove_recording(&file).map_err(|problem| anyhow!("{}", problem.in_file(&path)))?;
    ensure!(is_removed, "{path}: does not exist; `libdoc record --list` names the recordings");
    context.console.confirm(format_args!("Removed {path}. `libdoc update` takes it off the pages."));
    Ok(Status::Done)
}

/// Standard output is the command's alone.
fn record(mut workspace: Workspace, args: &Args, Context { console, .. }: &Context) -> Result<Status> {
    // Read before the run, so that an edit in the meantime makes a record outdated and not wrong.
    let code = workspace.codebase(|_| true);
    workspace.unlock();
    let Workspace { project, stored, .. } = &workspace;
    let finished = run::run(&args.command, &project.working_dir, &project.root, python_sources(&code.index))?;
    let logs::Outcome { recording, faults, ended, cut_short } = logs::read(&code.index, code.tests(), &finished.logs);
    let (file, status) = (recording::file_of(&args.name), Status::Exit(finished.exit_code));
    let path = stored.path_of(&file);
    for fault in &faults {
        console.warning(format_args!("the recorder stopped early, and the command went on: {fault}"));
    }
    let functions = recording.functions.iter().filter(|it| it.counts.calls > 0).count();
    // A pool ends its idle workers with a signal, so one process that was cut short is no sign by itself.
    let is_killed = cut_short > 0 && (finished.exit_code > 128 || (ended == 0 && finished.exit_code != 0));
    let has_earlier = stored.folder.join(&file).exists();
    let obstacle = if finished.logs.is_empty() {
        Some(
            "the command started no Python that loads the recorder; that takes Python 3.10 or later, without -I, -E or -S, and with PYTHONPATH passed on",
        )
    } else if functions == 0 {
        Some(
            "none of the repository's functions ran outside its tests; if the project is installed as a copy, install it with `pip install -e`",
        )
    } else if has_earlier && (is_killed || !faults.is_empty()) {
        Some("the run was killed or its recording cut short; give another --name to keep such a run")
    } else {
        None
    };
    if let Some(obstacle) = obstacle {
        console.warning(format_args!(
            "nothing was recorded{}: {obstacle}",
            optional(has_earlier, format!(", and {path} is kept"))
        ));
        return Ok(status);
    }
    stored
        .write_measurement(&file, recording.to_text()?.as_bytes())
        .map_err(|problem| anyhow!("{}", problem.in_file(&path)))?;
    if is_killed {
        console.warning("the run was killed, so the recording holds only what ran until then, with incomplete counts");
    }
    console.note(format_args!(
        "recorded {} in {path}; `libdoc update` puts it on the pages",
        counted(functions, "function")
    ));
    Ok(status)
}

fn python_sources(index: &Index) -> impl Iterator<Item = &str> {
    index.files.list.iter().filter(|source| source.module.language == Language::Python).map(|source| &*source.path)
}
