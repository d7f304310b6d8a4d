use super::outcomes::conclude;
use super::{Context, Format, Status};
use crate::grouped;
use crate::jax::byte_size;
use crate::jax::hlo::measurement::Measurement;
use crate::jax::hlo::{Collective, HloModule, read_dump};
use crate::library::Workspace;
use crate::library::generate::{Generation, Request};
use crate::page::parts::counted;
use crate::source::Selector;
use anyhow::{Result, anyhow};
use std::collections::BTreeSet;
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
    let index = workspace.codebase(|_| false).index;
    let (modules, warnings) =
        read_dump(&workspace.project.working_dir.join(&args.dump), &args.dump.to_string_lossy(), &index)?;
    warnings.iter().for_each(|warning| console.warning(warning));
    if args.format == Format::Json {
        console.json(&serde_json::json!({"modules": modules}))?;
    } else {
        let (shown, quiet): (Vec<_>, Vec<_>) =
            modules.iter().partition(|module| !module.collectives.is_empty() || modules.len() == 1);
        let others = (!quiet.is_empty()).then(|| format!("{} without collectives.", counted(quiet.len(), "module")));
        console.result(shown.into_iter().map(describe).chain(others).collect::<Vec<_>>().join("\n\n"));
    }
    if args.attach {
        attach(
            &mut workspace,
            modules.iter().map(|module| Measurement::of(module, &index)).collect(),
            args.format,
            context,
        )
    } else {
        Ok(Status::Done)
    }
}

fn attach(
    workspace: &mut Workspace,
    mut measurements: Vec<Measurement>,
    format: Format,
    context: &Context,
) -> Result<Status> {
    // Among modules that share a name, keep the last one compiled that has collectives.
    measurements.sort_by_key(|it| !it.collectives.is_empty());
    let stored = &mut workspace.stored;
    let mut sources = BTreeSet::new();
    for new in measurements {
        let old = stored.measurements.extract_if(.., |old| old.file_name() == new.file_name()).next();
        if old.is_some() || !new.collectives.is_empty() {
            sources.extend(old.iter().chain([&new]).flat_map(|it| &it.collectives).map(|it| it.path.clone()));
            let text = serde_json::to_string_pretty(&new)? + "\n";
            stored
                .write_measurement(&new.file_name(), text.as_bytes())
                .map_err(|problem| anyhow!("{}", problem.in_file(&stored.path_of(&new.file_name()))))?;
            stored.measurements.push(new);
        }
    }
    stored.measurements.sort_by_key(Measurement::file_name);
    if sources.is_empty() {
        context
            .console
            .warning("nothing was attached: no collective of this dump comes from a source in this repository");
        return Ok(Status::Findings);
    }
    let request = Request { targets: sources.into_iter().map(Selector::Source).collect(), ..Request::default() };
    let report = Generation::new(workspace, &request)?.write()?;
    if format == Format::Text {
        return conclude(&context.console, &report, format, false);
    }
    let left: Vec<_> = report.left_alone().collect();
    left.iter().for_each(|reason| context.console.error(reason));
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
    let device = module.device.as_ref().map(|device| format!(" on {device}")).unwrap_or_default();
    let memory =
        module.memory_bytes.map(|bytes| format!(", {} of memory a device", byte_size(bytes))).unwrap_or_default();
    let mut lines =
        vec![format!("{}: {}{device}{memory}", module.name, counted(module.num_partitions as usize, "partition"))];
    let mut section = |title: String, items: Vec<String>| {
        let more = items
            .len()
            .checked_sub(MOST_SHOWN + 1)
            .map(|count| format!("… and {} more, which --format json lists", count + 1));
        lines.extend((!items.is_empty()).then_some(format!("  {title}")));
        lines.extend(items.into_iter().take(MOST_SHOWN).chain(more).map(|item| format!("    {item}")));
    };
    let collective = |it: &Collective| {
        let across = match (it.groups.as_deref(), it.group_size()) {
            (Some([_]), Some(size)) => format!(" across {}", counted(size, "device")),
            (Some(groups), Some(size)) => format!(" in {} groups of {size}", groups.len()),
            _ => String::new(),
        };
        let times = match (it.executions, it.executions_known) {
            (1, true) => "once".to_owned(),
            (count, true) => format!("{count} times"),
            (count, false) => format!(
                "counted as {} (under a branch, or a loop of unknown length)",
                counted(count as usize, "execution")
            ),
        };
        let origin = if it.explicit { "the program asked for it with" } else { "the compiler added it for" };
        let operation = it.operation.as_deref().unwrap_or("an unnamed operation");
        format!(
            "{} {} of {}{across}, {times}\n      {}: {origin} {operation}",
            byte_size(it.bytes),
            it.kind,
            it.shape,
            place(it)
        )
    };
    let at_least = if module.complete { "" } else { "at least " };
    let title = format!(
        "{}, {at_least}{} a device in all:",
        counted(module.collectives.len(), "collective"),
        byte_size(total(&module.collectives))
    );
    section(title, module.collectives.iter().map(collective).collect());
    let mut by_line: Vec<(u64, String)> = grouped(module.collectives.iter().map(|it| (place(it), it)))
        .into_iter()
        .map(|(place, all)| (total(all), place))
        .collect();
    by_line.sort_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    section(
        "By line:".to_owned(),
        by_line
            .iter()
            .filter(|_| module.collectives.len() > 1)
            .map(|(bytes, place)| format!("{:>10}  {place}", byte_size(*bytes)))
            .collect(),
    );
    section(
        "Inputs, with their shapes on one device:".to_owned(),
        module
            .inputs
            .iter()
            .map(|it| format!("{} {}: {}", it.name, it.shape, it.sharding.as_deref().unwrap_or("no sharding stated")))
            .collect(),
    );
    lines.extend(module.collectives.is_empty().then(|| "  No collectives.".to_owned()));
    lines.join("\n")
}
