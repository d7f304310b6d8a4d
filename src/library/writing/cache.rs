//! Skips the pages that are known to be fresh: all of them if no file changed, and else those whose facts hash the same.

use super::writer::PageWriter;
use crate::catalog::{PageSet, source_of};
use crate::library::notes::compose::{Fresh, compose, identity};
use crate::library::{Condition, Inputs, Stored, Workspace};
use crate::prelude::*;
use crate::store::cache::{self, Digest, digest_of};
use itertools::Either;

/// Hashes of what a page was last made from, and of the result.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Record {
    /// Every file, and all else that a page can depend on.
    inputs: Digest,
    /// The page's facts, the catalog and the templates.
    facts: Digest,
    /// The page's generated text, which a formatter or a note leaves the same. Only taken of a page whose bytes differ.
    identity: Option<Digest>,
    /// Its bytes, by which most pages are recognised without being parsed.
    bytes: Digest,
}

/// Calls `act` with the fresh text of each of the `wanted` pages, each given with its `--with` paths, unless the page on
/// disk is known to have that text or its subject is gone. Returns the results, and the pages known to be fresh.
pub fn print_changed<'p, T: Send>(
    workspace: &Workspace,
    inputs: &Inputs,
    pages: &PageSet,
    wanted: Vec<(&'p String, Vec<String>)>,
    act: impl Fn(&PageWriter, &'p String, Fresh) -> T + Sync,
) -> Result<(Vec<T>, Vec<&'p String>)> {
    let (Workspace { stored, renderer, progress, project, .. }, file) = (workspace, workspace.cache_file("pages"));
    let mut records: BTreeMap<String, Record> = cache::load(file.as_deref()).unwrap_or_default();
    let places = [&stored.home, &project.root].map(|path| path.to_string_lossy());
    let shared =
        digest_of(&(inputs.digest, renderer.templates_hash, &stored.measurements, &stored.recordings, pages, places));
    let is_on_disk = |page: &String, record: &Record| match stored.pages.get(page) {
        Some(Stored::Text(text)) if digest_of(text) == record.bytes => true,
        Some(other) => {
            matches!(other.condition(), Condition::Intact(text) if record.identity.is_some() && identity(&text) == record.identity)
        }
        None => false,
    };
    let (mut unchanged, doubtful): (Vec<_>, Vec<_>) = wanted.into_par_iter().partition_map(|(page, paired)| {
        let inputs = digest_of(&(shared, &paired));
        match records.get(page).copied().filter(|record| is_on_disk(page, record)) {
            Some(record) if record.inputs == inputs => Either::Left(page),
            record => Either::Right((page, paired, inputs, record)),
        }
    });
    if doubtful.is_empty() {
        return Ok((Vec::new(), unchanged));
    }
    let writer = PageWriter::new(workspace, inputs.codebase(workspace), pages.clone());
    let context = digest_of(&(renderer.templates_hash, &writer.catalog));
    progress.begin("Printing", doubtful.len());
    let print = |(page, paired, inputs, old): (&'p String, Vec<String>, Digest, Option<Record>)| {
        progress.advance();
        let Some(page_facts) = writer.facts(page, &paired) else { return Ok(None) };
        if file.is_none() {
            return Ok(Some((page, None, Some(act(&writer, page, writer.render(page, &page_facts)?)))));
        }
        let facts = blake3::hash(&postcard::to_stdvec(&(context, &page_facts))?).into();
        if let Some(old) = old.filter(|old| old.facts == facts) {
            return Ok(Some((page, Some(Record { inputs, ..old }), None)));
        }
        let fresh = writer.render(page, &page_facts)?;
        let text = compose(&fresh, &[], "\n").text;
        let identity = stored.pages.get(page).filter(|old| old.text() != text).map(|_| fresh.identity());
        let record = Record { inputs, facts, identity, bytes: digest_of(&text) };
        Ok(Some((page, Some(record), Some(act(&writer, page, fresh)))))
    };
    let print_all = |pages: Vec<_>| pages.into_par_iter().with_max_len(1).map(print).collect::<Result<Vec<_>>>();
    // The page of every source needs the mesh, which one thread loads.
    let (of_sources, others): (Vec<_>, Vec<_>) = doubtful.into_iter().partition(|(page, ..)| source_of(page).is_some());
    let print_sources = || {
        if !of_sources.is_empty() {
            writer.code.sharding();
        }
        print_all(of_sources)
    };
    let (of_sources, others) = rayon::join(print_sources, || print_all(others));
    let printed = chain(others?, of_sources?);
    let mut results = Vec::new();
    for (page, record, result) in printed.flatten().sorted_by_key(|(page, ..)| *page) {
        records.extend(record.map(|record| (page.clone(), record)));
        unchanged.extend(result.is_none().then_some(page));
        results.extend(result);
    }
    records.retain(|page, _| pages.contains(page));
    cache::save(file.as_deref(), &records);
    Ok((results, unchanged))
}
