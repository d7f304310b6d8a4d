//! The tools that read and write pages.

use crate::ask::explain::usual_place;
use crate::ask::review::review;
use crate::ask::writer;
use crate::catalog::{page_of, source_of};
use crate::library::generate::{Generation, Request};
use crate::library::notes::note::Note;
use crate::library::notes::text::{Chunk, PageText};
use crate::library::staleness::check::{Orphan, Staleness};
use crate::library::{Outcome, Policy, Report, Workspace};
use crate::markdown::without_links;
use crate::model::short_name;
use crate::prelude::*;
use crate::source::Selector;

pub fn page(workspace: &Workspace, path: &str, section: Option<String>) -> Result<String> {
    let request = Request { targets: vec![Selector::Source(one_source(workspace, path)?)], ..Request::default() };
    let text = Generation::new(workspace, &request)?.preview()?.concat();
    let page = PageText::parse(&text).map_err(|problem| anyhow!(problem.message))?;
    let chunks = section.map_or(Ok(&page.chunks[..]), |heading| part_under(&page, &heading))?;
    let with_notes = |chunk: &Chunk| {
        let notes = page.notes.iter().filter(|note| note.place == chunk.place);
        chunk.readable(without_links) + &notes.map(|note| format!("Note: {}\n\n", note.words())).join("")
    };
    Ok(crate::render::tidy(&chunks.iter().map(with_notes).collect::<String>()))
}

pub fn stale(workspace: &Workspace) -> Result<String> {
    let staleness = Staleness::find(workspace, Policy::LeaveAlone)?;
    let name = |page: &str| source_of(page).map_or_else(|| workspace.stored.path_of(page), str::to_owned);
    let stale = staleness.stale.iter().map(|stale| format!("{}: {}", name(&stale.page), stale.reasons.join("; ")));
    let orphan = |orphan: &Orphan| {
        format!("{}: {}; run `libdoc update`", workspace.stored.path_of(&orphan.page), orphan.reason())
    };
    let notes = staleness
        .reviews
        .due()
        .map(|(page, symbol)| format!("{}: the note on `{symbol}` is to be reviewed", name(page)));
    let lines = chain!(stale, staleness.orphans.iter().map(orphan), notes).join("\n");
    Ok(non_empty(lines).unwrap_or("No page is stale.".to_owned()))
}

pub fn generate(workspace: &Workspace, paths: &[String], with: &[String]) -> Result<String> {
    ensure!(!paths.is_empty(), "`paths` is empty; name a file, a folder or a glob");
    let with = with.iter().map(|path| one_source(workspace, path).map(Selector::Source)).collect::<Result<_>>()?;
    let targets = paths.iter().cloned().map(Selector::Abbreviated).collect();
    let request = Request { targets, with, ..Request::default() };
    let report = Generation::new(workspace, &request)?.write()?;
    let lists = [("wrote", Outcome::Written), ("already up to date:", Outcome::Unchanged)];
    let lines = lists
        .iter()
        .flat_map(|(verb, outcome)| report.pages(outcome).into_iter().map(move |page| format!("{verb} {page}")));
    let text = lines.chain(report.warnings.iter().map(|diagnostic| format!("warning: {diagnostic}"))).join("\n");
    all_written(&report).with_context(|| text.clone())?;
    Ok(text)
}

pub fn add_note(
    mut workspace: Workspace,
    path: &str,
    text: &str,
    heading: Option<&str>,
    accepts_flags: bool,
) -> Result<String> {
    let limit = writer::LONGEST_ANSWER;
    ensure!(text.len() <= limit, "the note is longer than {} KiB; shorten it", limit >> 10);
    let source = &one_source(&workspace, path)?;
    let request = Request { targets: vec![Selector::Source(source.clone())], ..Request::default() };
    let generation = Generation::new(&workspace, &request)?;
    let (index, writer) = (&generation.inputs.codebase(&workspace).index, generation.writer());
    let file = index.files.find(source).with_context(|| format!("{source}: cannot be read"))?;
    let reviewed = review(&writer, &workspace.inventory, file, text);
    ensure!(
        reviewed.faults.is_empty() || accepts_flags,
        "Not stored: {}. Fix that and call again, or set accept_flags to store the note with a visible flag.",
        reviewed.faults.join("; ")
    );
    ensure!(!reviewed.is_empty, "Not stored: the note is empty.");
    let preview = generation.preview()?.concat();
    let page = PageText::parse(&preview).map_err(|problem| anyhow!(problem.message))?;
    let place = heading
        .map_or_else(|| Ok(usual_place(&page)), |title| part_under(&page, title).map(|part| part[0].place.clone()))?;
    let note = Note::by_model(place, &index.module(file).code_hash, "", &reviewed.markdown);
    all_written(&generation.write()?)?;
    drop(writer);
    drop(generation);
    workspace.unlock();
    let shown = workspace.stored.path_of(&page_of(source));
    let stored = workspace.stored.put_note(&workspace.project.root, &page_of(source), note, None);
    stored.map_err(|problem| anyhow!("{}", problem.in_file(&shown)))?;
    Ok(format!("Added the note to {shown}."))
}

fn all_written(report: &Report) -> Result<()> {
    let left: Vec<String> = report.left_alone().map(ToString::to_string).collect();
    ensure!(left.is_empty(), left.join("\n"));
    Ok(())
}

fn one_source(workspace: &Workspace, path: &str) -> Result<String> {
    workspace.targets().select_one(&Selector::Abbreviated(path.to_owned()))
}

/// Finds a section by number or by a word of its title, or an entry by name, together with its subsections.
fn part_under<'p, 't>(page: &'p PageText<'t>, wanted: &str) -> Result<&'p [Chunk<'t>]> {
    let wanted = wanted.trim().trim_matches(['`', '#', ' ']);
    let level = |chunk: &Chunk| {
        chunk.lines.first().map_or(0, |line| line.text.bytes().take_while(|&byte| byte == b'#').count())
    };
    let title = |chunk: &Chunk| chunk.place.heading.trim_matches('`').to_owned();
    let is_section = |chunk: &Chunk| {
        level(chunk) == 2
            && (chunk.place.section.to_string() == wanted
                || title(chunk).to_lowercase().contains(&wanted.to_lowercase()))
    };
    let chunks = || page.chunks.iter();
    let found = chunks().position(|chunk| title(chunk) == wanted).or_else(|| chunks().position(is_section));
    let by_short_name = || chunks().position(|chunk| short_name(&title(chunk)).eq_ignore_ascii_case(wanted));
    let sections = || chunks().filter(|chunk| level(chunk) == 2).map(title).join(", ");
    let missing = || format!("the page has no heading `{wanted}`; its sections are {}", sections());
    let first = found.or_else(by_short_name).with_context(missing)?;
    let inside = page.chunks[first + 1..].iter().take_while(|chunk| level(chunk) > level(&page.chunks[first])).count();
    Ok(&page.chunks[first..=first + inside])
}
