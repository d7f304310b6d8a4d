//! Finds dead links in generated pages, including their notes.

use crate::library::notes::note::{NOTE_CLOSING, NOTE_OPENING};
use crate::library::{StoredPages, Workspace};
use crate::markdown::Slugs;
use crate::model::{Diagnostic, Problem};
use crate::prelude::*;
use crate::store::cache::{self, digest_of};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Scan {
    anchors: FxHashSet<String>,
    /// Each target within the repository and whether it stands in a note, with the offset of its first use.
    links: FxHashMap<(String, bool), usize>,
}

fn scan(text: &str) -> Scan {
    let (mut scan, mut slugs) = (Scan::default(), Slugs::default());
    let mut heading: Option<String> = None;
    // A model's links were valid when written and `update` cannot change them, so they must not fail a check.
    let (mut is_by_model, mut is_in_note) = (false, false);
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::End(TagEnd::Heading(_)) => scan.anchors.extend(heading.take().map(|text| slugs.next(&text))),
            Event::Text(part) | Event::Code(part) => heading.iter_mut().for_each(|text| text.push_str(&part)),
            Event::Html(html) | Event::InlineHtml(html) => {
                is_in_note = html.contains(NOTE_OPENING) || (is_in_note && !html.contains(NOTE_CLOSING));
                is_by_model =
                    html.contains("<!-- libdoc:written ") || (is_by_model && !html.contains("<!-- /libdoc:note"));
                let values = [" id=\"", " name=\""].into_iter().flat_map(|attribute| html.split(attribute).skip(1));
                scan.anchors.extend(values.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())));
            }
            Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) => {
                let has_scheme = dest_url.split(['/', '#', '?']).next().is_some_and(|first| first.contains(':'));
                if link_type != LinkType::Email && !is_by_model && !has_scheme && !dest_url.starts_with('/') {
                    scan.links.entry((dest_url.into_string(), is_in_note)).or_insert(range.start);
                }
            }
            _ => {}
        }
    }
    scan
}

/// The results that depend only on the pages' text, and so can be cached.
#[derive(Serialize, Deserialize)]
struct Links {
    /// Links to anchors that a page lacks, each with whether it stands in a note.
    dead: Vec<(Diagnostic, bool)>,
    /// Links to files other than generated pages, by target file. Only each page's first link to a file is kept.
    outward: BTreeMap<String, Vec<(Diagnostic, bool)>>,
}

fn classify_links(pages: &[(String, &str)]) -> Links {
    let scans: FxHashMap<&str, Scan> = pages.par_iter().map(|(path, text)| (path.as_str(), scan(text))).collect();
    let of_page = |(path, text): &(String, &str)| {
        let mut links: Vec<_> = scans[path.as_str()].links.iter().collect();
        links.sort_unstable_by_key(|(_, offset)| **offset);
        let (mut found, mut files, mut counted) = (Vec::new(), FxHashSet::default(), (0, 1));
        for ((target, is_in_note), &offset) in links {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let [file, anchor] = [file.split('?').next().unwrap_or(file), anchor]
                .map(|part| percent_decode_str(part).decode_utf8_lossy());
            let file = if file.is_empty() { path.clone() } else { paths::resolve(paths::parent(path), &file) };
            let outward = match scans.get(file.as_str()) {
                Some(other) if anchor.is_empty() || other.anchors.contains(&*anchor) => continue,
                Some(_) => None,
                None if files.insert((file.clone(), is_in_note)) => Some(file),
                None => continue,
            };
            counted = (offset, counted.1 + text[counted.0..offset].matches('\n').count() as u32);
            let message = format!("dead link to {target}");
            found.push((outward, (Problem::at(counted.1, message).in_file(path), *is_in_note)));
        }
        found
    };
    let mut links = Links { dead: Vec::new(), outward: BTreeMap::new() };
    for (file, link) in pages.par_iter().flat_map_iter(of_page).collect::<Vec<_>>() {
        file.map_or(&mut links.dead, |file| links.outward.entry(file).or_default()).push(link);
    }
    links
}

fn links_of(workspace: &Workspace, stored: &StoredPages) -> Links {
    let generated = stored.pages.iter().filter(|(_, stored)| stored.marker().is_some());
    let pages: Vec<(String, &str)> = generated.map(|(name, page)| (stored.path_of(name), page.text())).collect();
    let hashes: Vec<_> = pages.par_iter().map(|(path, text)| (path, digest_of(text))).collect();
    cache::cached(workspace.cache_file("links"), digest_of(&hashes), || classify_links(&pages))
}

/// Searches the pages that were just written, so that the `check` that often follows finds the result in the cache.
pub fn prepare(workspace: &Workspace) {
    let stored = workspace.uses_cache.then(|| StoredPages::locate(&workspace.project, None));
    if let Some(Ok(mut stored)) = stored
        && stored.read().is_ok()
    {
        links_of(workspace, &stored);
    }
}

/// The dead links that `is_checked` accepts, given the page and whether the link stands in a note.
pub fn find(workspace: &Workspace, is_checked: impl Fn(&str, bool) -> bool) -> Vec<Diagnostic> {
    let stored = &workspace.stored;
    let Links { mut dead, outward } = links_of(workspace, stored);
    let sparse: FxHashSet<&str> =
        workspace.inventory.tracked.iter().filter(|entry| entry.is_sparse).map(|entry| entry.path.as_str()).collect();
    // libdoc looks at nothing outside the root.
    let exists = |file: &str| {
        workspace.inventory.get(file).is_some()
            || sparse.contains(file)
            || file.starts_with("..")
            || workspace.project.root.join(file).exists()
    };
    dead.extend(outward.into_iter().filter(|(file, _)| !exists(file)).flat_map(|(_, links)| links));
    dead.retain(|(link, is_in_note)| {
        paths::below(&stored.shown, &link.path).is_some_and(|page| is_checked(page, *is_in_note))
    });
    dead.into_iter().map(|(link, _)| link).sorted().collect()
}
