//! Prints only the pages that may have changed. For each page, the cache remembers its marker and what it was made from.

use super::compose::Fresh;
use super::marker::Marker;
use super::press::Press;
use super::{Condition, Inputs, Stored, Workspace, source_of};
use crate::index::reading::{Facet, recording};
use crate::page::{PageSet, guides, sharding_report};
use crate::store::{self, Digest, digest_of};
use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::OnceLock;

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    /// Of the marker that the page got, which holds hashes of all its text.
    marker: Digest,
    /// Of the file's bytes, when it was last found to have that marker and no hand edit.
    bytes: Option<Digest>,
    /// Of the templates, the measurements, the set of pages and the page's `--with` paths.
    context: Digest,
    /// Of all the files, when the record last held.
    inputs: Digest,
    /// The digest of the parts of the index that the page read, and those parts. None for a page that reads nearly all.
    reads: Option<(Digest, Vec<Facet>)>,
    /// Of what the template was given.
    draft: Option<Digest>,
}

/// A page, and its `--with` paths.
pub type Order<'p> = (&'p String, Vec<String>);

/// Calls `act` with the fresh text of each ordered page, unless what is on disk is known to be that text already or the
/// page's subject is gone. Returns what `act` gave, and the pages that were known to be fresh.
pub fn print_changed<'p, T: Send>(
    workspace: &Workspace,
    inputs: &Inputs,
    pages: &PageSet,
    orders: Vec<Order<'p>>,
    act: impl Fn(&Press, &'p String, Fresh) -> T + Sync,
) -> Result<(Vec<T>, Vec<&'p String>)> {
    let (shelf, progress, file) = (&workspace.shelf, workspace.progress, workspace.cache_file("pages"));
    let mut records: BTreeMap<String, Record> = store::recall(file.clone()).unwrap_or_default();
    let (now, is_remembered) = (inputs.digest, file.is_some());
    let measurements = serde_json::to_string(&shelf.measurements)?;
    let shared =
        digest_of(&(workspace.renderer.templates_hash, measurements, pages, &shelf.folder, &workspace.project.root));
    let with_record = |(page, paired): Order<'p>| {
        let context = digest_of(&(shared, &paired));
        let if_on_disk = |record: &Record| {
            let stored = shelf.pages.get(page)?;
            let bytes = matches!(stored, Stored::Text(_)).then(|| digest_of(&blake3::hash(stored.text().as_bytes())));
            let is_known = bytes.is_some() && bytes == record.bytes;
            (is_known || intact_marker(stored).is_some_and(|it| digest_of(&it) == record.marker))
                .then(|| Record { bytes, ..record.clone() })
        };
        (page, paired, context, records.get(page).filter(|record| record.context == context).and_then(if_on_disk))
    };
    let (same, mut doubtful): (Vec<_>, Vec<_>) = orders
        .into_par_iter()
        .map(with_record)
        .partition(|(.., record)| record.as_ref().is_some_and(|it| it.inputs == now));
    let (mut unchanged, mut has_news) = (Vec::new(), false);
    for (page, record) in same.into_iter().filter_map(|(page, .., record)| Some((page, record?))) {
        let bytes = record.bytes;
        has_news |= records.insert(page.clone(), record).is_none_or(|old| old.bytes != bytes);
        unchanged.push(page);
    }
    if doubtful.is_empty() {
        store::remember(file.filter(|_| has_news), &records);
        return Ok((Vec::new(), unchanged));
    }

    let index = inputs.index(workspace);
    let press = Press::new(workspace, index, pages.clone());
    let of_index = digest_of(&(inputs.data_digest, index.shared_digest(), press.catalog.listed_modules()));
    let digests: Vec<OnceLock<Digest>> = (0..index.facet_count()).map(|_| OnceLock::new()).collect();
    let digest_of_reads = |reads: &[Facet]| {
        let each = reads.iter().map(|&facet| Some(digests.get(facet.0 as usize)?.get_or_init(|| index.digest(facet))));
        digest_of(&(of_index, each.collect::<Vec<_>>()))
    };
    progress.begin("Printing", doubtful.len());
    let settle = |(page, paired, context, record): (&'p String, Vec<String>, Digest, Option<Record>)| {
        progress.advance();
        let holds = |it: &Record| it.reads.as_ref().is_some_and(|(digest, reads)| digest_of_reads(reads) == *digest);
        if record.as_ref().is_some_and(holds) {
            return Ok(record.map(|record| (page, Record { inputs: now, ..record }, None)));
        }
        let (draft, reads) = recording(index.files.list.len(), || press.draft(page, &paired));
        let Some(draft) = draft? else { return Ok(None) };
        // These read nearly every file, and the first two also the project's README, which is no facet.
        let is_tracked = ![guides::README, guides::LLMS, sharding_report::PAGE].contains(&page.as_str());
        let reads = (is_remembered && is_tracked).then(|| (digest_of_reads(&reads), reads));
        let of_draft = is_remembered.then(|| digest_of(&draft));
        if let Some(record) = record.filter(|it| it.draft == of_draft) {
            return Ok(Some((page, Record { inputs: now, reads, ..record }, None)));
        }
        let fresh = press.finish(draft)?;
        let record =
            Record { marker: digest_of(&fresh.marker), bytes: None, context, inputs: now, reads, draft: of_draft };
        Ok(Some((page, record, Some(act(&press, page, fresh)))))
    };
    // The largest pages first, so that no thread is left alone with one at the end.
    let size = |page: &str| {
        source_of(page).and_then(|it| index.files.find(it)).map_or(usize::MAX, |file| index.module(file).text.len())
    };
    doubtful.sort_by_cached_key(|(page, ..)| std::cmp::Reverse(size(page)));
    let mut settled: Vec<_> =
        doubtful.into_iter().par_bridge().filter_map(|order| settle(order).transpose()).collect::<Result<_>>()?;
    settled.sort_by_key(|(page, ..)| *page);
    let mut results = Vec::new();
    for (page, record, result) in settled {
        records.insert(page.clone(), record);
        unchanged.extend(result.is_none().then_some(page));
        results.extend(result);
    }
    records.retain(|page, _| pages.contains(page));
    store::remember(file, &records);
    Ok((results, unchanged))
}

fn intact_marker(stored: &Stored) -> Option<Marker> {
    if let Condition::Intact(page) = stored.condition() { page.marker } else { None }
}
