use super::impact_text::{markdown, text, whole_text};
use super::revisions::Revisions;
use super::show::from_root;
use super::{Console, Status};
use crate::catalog::page_of;
use crate::impact::{Changes, Impact};
use crate::library::Workspace;
use crate::library::writing::writer::changed_pages;
use crate::prelude::*;
use crate::query::{Answer, Subject, code_or_key_named};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ImpactFormat {
    Text,
    Json,
    /// A comment for a pull request
    Markdown,
}

#[derive(clap::Args)]
pub struct Args {
    /// OLD..NEW, or OLD...NEW from where the two branched; OLD alone is compared with the working tree [default: HEAD]
    #[arg(value_name = "REV[..REV]")]
    range: Option<String>,
    /// Suppose that this function, class, module or configuration key changed, named as for `show`
    #[arg(long, value_name = "NAME", conflicts_with = "range")]
    symbol: Option<String>,
    /// Print only the test files to run, one a line
    #[arg(long)]
    tests: bool,
    #[arg(long, default_value = "text")]
    format: ImpactFormat,
}

pub fn run(args: &Args, workspace: &Workspace, console: &Console) -> Result<Status> {
    let is_whole = !args.tests || args.format == ImpactFormat::Json;
    let found = match &args.symbol {
        Some(name) => of_name(workspace, name, is_whole),
        None => Ok(of_range(console, workspace, args.range.as_deref().unwrap_or("HEAD"), is_whole)?),
    };
    match (&found, args.format) {
        (Err(answer), ImpactFormat::Json) => console.json(&answer.to_json())?,
        // A script that runs what is printed must not be given a message.
        (Err(answer), _) if args.tests => console.error(answer),
        (Err(answer), _) => console.unclear(answer),
        (Ok(impact), ImpactFormat::Json) => console.json(impact)?,
        (Ok(impact), _) if args.tests => {
            impact.tests.iter().for_each(|path| console.result(workspace.project.as_typed(path)))
        }
        (Ok(impact), ImpactFormat::Text) if console.is_captured() => console.result(whole_text(impact)),
        (Ok(impact), ImpactFormat::Text) => console.result(text(impact)),
        (Ok(impact), ImpactFormat::Markdown) => console.result(markdown(impact)),
    }
    Ok(Status::findings_if(found.is_err()))
}

/// Unless `is_whole`, the pages and the configurations are left out, since they take longest.
fn of_range(console: &Console, workspace: &Workspace, range: &str, is_whole: bool) -> Result<Impact> {
    let revisions = Revisions::parse(workspace, range, !range.contains(".."))?;
    let [old, new] = revisions.read(workspace)?;
    let mut paths = workspace.project.git()?.changed_paths(&revisions.old, revisions.new.as_deref())?;
    paths.retain(|path| {
        paths::below(&workspace.stored.shown, path).is_none() && !workspace.project.filter.excludes(path)
    });
    for source in new.index.files.list.iter().filter(|source| paths.contains(&source.path)) {
        let problem = source.module.problems.first().map(|problem| problem.in_file(&source.path));
        problem
            .into_iter()
            .for_each(|it| console.warning(format_args!("{it}; all that imports it counts as affected")));
    }
    let profiles = is_whole.then_some(&workspace.project.settings.profiles[..]);
    let impact = Impact::new(&new, Changes::between(&old, &new, &paths), profiles);
    let pages = if is_whole { changed_pages(workspace, &old, &new)? } else { Vec::new() };
    Ok(Impact { pages: pages.iter().map(|page| workspace.stored.path_of(page)).collect(), ..impact })
}

fn of_name(workspace: &Workspace, typed: &str, is_whole: bool) -> Result<Impact, Answer> {
    let name = from_root(workspace, typed);
    workspace.query(
        |_| true,
        |scope| {
            let (code, subject) = (scope.code, code_or_key_named(scope, &name)?);
            let (changes, files) = match subject {
                Subject::Symbol(symbol) => (Changes::of_code(code, symbol.file, Some(symbol)), vec![symbol.file]),
                Subject::Module(file) => (Changes::of_code(code, file, None), vec![file]),
                Subject::Key { family, name } => {
                    (Changes::of_key(code, family, name), code.config().families[family].readers_of(name).to_vec())
                }
                Subject::Feature { .. } => (Changes::default(), Vec::new()),
            };
            let pages =
                files.iter().map(|&file| page_of(&code.index[file].path)).filter(|page| scope.pages.contains(page));
            let impact = Impact::new(code, changes, is_whole.then_some(&workspace.project.settings.profiles[..]));
            Ok(Impact { pages: pages.map(|page| workspace.stored.path_of(&page)).collect(), ..impact })
        },
    )
}
