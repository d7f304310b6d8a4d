use super::console::Console;
use super::outcomes::print_outcome;
use super::{Context, Format, Status};
use crate::jax::byte_size;
use crate::jax::hlo::measurement::Measurement;
use crate::jax::hlo::{Collective, HloModule, Input, read_dump};
use crate::library::Workspace;
use crate::library::generate::{Generation, Request};
use crate::page::parts::counted;
use crate::prelude::*;
use crate::source::Selector;
use serde_json::json;
use std::path::PathBuf;

const MOST_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// A folder written with XLA_FLAGS=--xla_dump_to=…, or one *after_optimizations.txt
    dump: PathBuf,
    /// Store a summary beside the pages, and show it on those of the sources concerned
    #[arg(long)]
    attach: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let (mut workspace, console) = (context.workspace(None)?, &context.console);
    let index = &workspace.codebase(|_| false).index;
    let (modules, warnings) =
        read_dump(&workspace.project.working_dir.join(&args.dump), &args.dump.to_string_lossy(), index)?;
    warnings.iter().for_each(|warning| console.warning(warning));
    if args.format == Format::Json {
        console.json(&json!({"modules": modules}))?;
    } else {
        let (shown, quiet): (Vec<_>, Vec<_>) =
            modules.iter().partition(|module| !module.collectives.is_empty() || modules.len() == 1);
        let others = (!quiet.is_empty()).then(|| format!("{} without collectives.", counted(quiet.len(), "module")));
        console.result(shown.into_iter().map(describe).chain(others).join("\n\n"));
    }
    if !args.attach {
        return Ok(Status::Done);
    }
    let measurements = modules.iter().map(|module| Measurement::of(module, index)).collect();
    attach(&mut workspace, measurements, args.format, console)
}

fn attach(
    workspace: &mut Workspace,
    mut measurements: Vec<Measurement>,
    format: Format,
    console: &Console,
) -> Result<Status> {
    // Among modules that share a name, keep the last one compiled that has collectives.
    measurements.sort_by_key(|run| !run.collectives.is_empty());
    let stored = &mut workspace.stored;
    let mut sources = BTreeSet::new();
    for new in measurements {
        let old = stored.measurements.extract_if(.., |old| old.file_name() == new.file_name()).next();
        if old.is_some() || !new.collectives.is_empty() {
            sources.extend(
                old.iter().chain([&new]).flat_map(|run| &run.collectives).map(|measured| measured.path.clone()),
            );
            let text = serde_json::to_string_pretty(&new)? + "\n";
            stored
                .write_measurement(&new.file_name(), text.as_bytes())
                .map_err(|problem| anyhow!("{}", problem.in_file(&stored.path_of(&new.file_name()))))?;
            stored.measurements.push(new);
        }
    }
    stored.measurements.sort_by_key(Measurement::file_name);
    if sources.is_empty() {
        console.warning("nothing was attached: no collective of this dump comes from a source in this repository");
        return Ok(Status::Findings);
    }
    let request = Request { targets: sources.into_iter().map(Selector::Source).collect(), ..Request::default() };
    let report = Generation::new(workspace, &request)?.write()?;
    if format == Format::Text {
        return print_outcome(console, &report, format, false);
    }
    let left: Vec<_> = report.left_alone().collect();
    left.iter().for_each(|reason| console.error(reason));
    Ok(Status::findings_if(!left.is_empty()))
}

fn place(collective: &Collective) -> String {
    let Some((file, line)) = collective.path.as_ref().or(collective.source_file.as_ref()).zip(collective.source_line)
    else {
        return "no source line".to_owned();
    };
    format!("{file}:{line}{}", collective.symbol.as_ref().map(|name| format!(" ({name})")).unwrap_or_default())
}

fn total<'c>(collectives: impl IntoIterator<Item = &'c Collective>) -> u64 {
    collectives.into_iter().map(Collective::traffic).fold(0, u64::saturating_add)
}

fn describe(module: &HloModule) -> String {
    let device = prefixed(" on ", module.device.as_ref());
    let memory =
        module.memory_bytes.map(|bytes| format!(", {} of memory a device", byte_size(bytes))).unwrap_or_default();
    let mut lines =
        vec![format!("{}: {}{device}{memory}", module.name, counted(module.num_partitions as usize, "partition"))];
    let mut section = |title: String, items: Vec<String>| {
        let hidden = items.len().saturating_sub(MOST_SHOWN);
        let more = (hidden > 0).then(|| format!("… and {hidden} more, which --format json lists"));
        lines.extend((!items.is_empty()).then_some(format!("  {title}")));
        lines.extend(items.into_iter().take(MOST_SHOWN).chain(more).map(|item| format!("    {item}")));
    };
    let collective = |collective: &Collective| {
        let across = match (collective.groups.as_deref(), collective.group_size()) {
            (Some([_]), Some(size)) => format!(" across {}", counted(size, "device")),
            (Some(groups), Some(size)) => format!(" in {} groups of {size}", groups.len()),
            _ => String::new(),
        };
        let times = match (collective.executions, collective.executions_known) {
            (1, true) => "once".to_owned(),
            (count, true) => format!("{count} times"),
            (count, false) => format!(
                "counted as {} (under a branch, or a loop of unknown length)",
                counted(count as usize, "execution")
            ),
        };
        let origin = if collective.explicit { "the program asked for it with" } else { "the compiler added it for" };
        let operation = collective.operation.as_deref().unwrap_or("an unnamed operation");
        let (size, place, Collective { kind, shape, .. }) =
            (byte_size(collective.bytes), place(collective), collective);
        format!("{size} {kind} of {shape}{across}, {times}\n      {place}: {origin} {operation}")
    };
    let at_least = if module.complete { "" } else { "at least " };
    let (count, size) = (counted(module.collectives.len(), "collective"), byte_size(total(&module.collectives)));
    section(format!("{count}, {at_least}{size} a device in all:"), module.collectives.iter().map(collective).collect());
    let by_line = grouped(module.collectives.iter().map(|collective| (place(collective), collective)));
    let by_line = by_line.into_iter().map(|(place, all)| (total(all), place)).filter(|_| module.collectives.len() > 1);
    let by_line = by_line.sorted_by_key(|(bytes, _)| Reverse(*bytes));
    section(
        "By line:".to_owned(),
        by_line.map(|(bytes, place)| format!("{:>10}  {place}", byte_size(bytes))).collect(),
    );
    let input = |Input { name, shape, sharding }: &Input| {
        format!("{name} {shape}: {}", sharding.as_deref().unwrap_or("no sharding stated"))
    };
    section("Inputs, with their shapes on one device:".to_owned(), module.inputs.iter().map(input).collect());
    let none = if module.complete { "  No collectives." } else { "  No collectives in what could be read." };
    lines.extend(module.collectives.is_empty().then(|| none.to_owned()));
    lines.join("\n")
}
