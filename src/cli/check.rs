use super::{Context, Status, stale};
use crate::catalog::source_of;
use crate::library::Workspace;
use crate::library::staleness::check::Staleness;
use crate::library::staleness::dead_links;
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::settings::Gate;

#[derive(Clone, Copy, clap::ValueEnum)]
enum CheckFormat {
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(clap::Args)]
pub struct Args {
    /// Only what changes after REV made stale
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// What fails, besides dead links [default: the setting `gate`, or source]
    #[arg(long)]
    gate: Option<Gate>,
    /// Also report docstrings whose parameters differ from the signature
    #[arg(long)]
    docstrings: bool,
    #[arg(long, default_value = "text")]
    format: CheckFormat,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let console = &context.console;
    let workspace = context.workspace(None)?;
    let staleness = stale::staleness(context, &workspace, args.since.as_deref())?;
    let gate = args.gate.unwrap_or(workspace.project.settings.gate);
    let failing = failing_pages(&staleness, gate);
    // An update mends the links that libdoc wrote on a stale page, and a page that fails anyway is not searched.
    let is_checked = |page: &str, is_in_note: bool| match gate {
        Gate::Source => !staleness.outdated.contains(page),
        Gate::Content => !failing.contains(page),
        Gate::Notes => is_in_note || !staleness.outdated.contains(page),
    };
    let dead = dead_links::find(&workspace, is_checked);
    let to_review = |(page, symbol): (&str, &str)| {
        let message = format!("The code of `{symbol}` has changed. Edit its note, or run `libdoc confirm {symbol}`.");
        Diagnostic::new(&workspace.stored.path_of(page), message)
    };
    let notes = staleness.reviews.due().map(to_review).collect_vec();
    let drift = if args.docstrings { docstring_drift(&workspace, &staleness) } else { Vec::new() };
    match args.format {
        CheckFormat::Json => {
            let mut json = stale::to_json(&workspace, &staleness);
            json["dead_links"] = serde_json::to_value(&dead)?;
            json["docstrings"] = serde_json::to_value(&drift)?;
            console.json(&json)?;
        }
        CheckFormat::Text => {
            dead.iter().chain(&drift).for_each(|finding| console.result(finding));
            stale::print_text(context, &workspace, &staleness);
            if failing.len() < staleness.stale.len() + staleness.orphans.len() {
                console.confirm(format_args!("Stale pages that fail this gate: {}.", failing.len()));
            }
        }
        CheckFormat::Github => {
            let prefix = workspace.project.repo.as_ref().map_or("", |repo| &repo.prefix);
            let stale = stale_findings(&workspace, &staleness, &failing);
            for (title, findings) in [("Stale documentation", &stale), ("Dead link", &dead), ("Docstring", &drift)] {
                findings.iter().for_each(|finding| console.result(annotation("error", prefix, title, finding)));
            }
            let level = if gate == Gate::Notes { "error" } else { "warning" };
            notes.iter().for_each(|note| console.result(annotation(level, prefix, "Note to review", note)));
        }
    }
    let has_notes = gate == Gate::Notes && !notes.is_empty();
    Ok(Status::findings_if(!failing.is_empty() || has_notes || !dead.is_empty() || !drift.is_empty()))
}

fn failing_pages(staleness: &Staleness, gate: Gate) -> FxHashSet<&str> {
    let stale = staleness.stale.iter().filter(|stale| gate == Gate::Source || stale.changes_text).map(|it| &*it.page);
    stale.chain(staleness.orphans.iter().map(|orphan| &*orphan.page)).filter(|_| gate != Gate::Notes).collect()
}

fn docstring_drift(workspace: &Workspace, staleness: &Staleness) -> Vec<Diagnostic> {
    let code = staleness.inputs.codebase(workspace);
    let files = code.index.files.ids_without_tests();
    let findings = files.filter(|&file| workspace.project.filter.includes(&code.index[file].path)).flat_map(|file| {
        let source = &code.index[file];
        code.docstring_drift(file).iter().map(|drift| {
            let (function, parameter) = (&source.module[drift.function].name, &drift.parameter);
            let message = match drift.is_absent {
                true => format!("the docstring of `{function}` describes `{parameter}`, which it does not take"),
                false => format!("the docstring of `{function}` leaves `{parameter}` undocumented"),
            };
            Diagnostic { path: source.path.clone(), line: Some(drift.line), message }
        })
    });
    findings.collect()
}

/// Reports each stale page against its source, if it has one, since that is the file in the pull request.
fn stale_findings(workspace: &Workspace, staleness: &Staleness, failing: &FxHashSet<&str>) -> Vec<Diagnostic> {
    let stale = staleness.stale.iter().filter(|stale| failing.contains(&*stale.page)).map(|stale| {
        let page = workspace.stored.path_of(&stale.page);
        let message = format!("{page} is stale: {}. Run `libdoc update`.", stale.reasons.join("; "));
        Diagnostic::new(source_of(&stale.page).unwrap_or(&page), message)
    });
    let orphans = staleness.orphans.iter().filter(|orphan| failing.contains(&*orphan.page)).map(|orphan| {
        let message = format!("This page is orphaned: {}. Run `libdoc update`.", orphan.reason());
        Diagnostic::new(&workspace.stored.path_of(&orphan.page), message)
    });
    stale.chain(orphans).collect()
}

fn annotation(level: &str, prefix: &str, title: &str, finding: &Diagnostic) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&format!("{prefix}{}", finding.path)).replace(':', "%3A").replace(',', "%2C");
    format!("::{level} file={file},line={},title={title}::{}", finding.line.unwrap_or(1), data(&finding.message))
}
