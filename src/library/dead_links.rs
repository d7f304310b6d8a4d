//! Links in generated pages, notes included, that lead nowhere.

use super::Workspace;
use crate::model::Diagnostic;
use crate::page::markdown::Slugs;
use crate::source::paths;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
struct Scan {
    anchors: FxHashSet<String>,
    /// Each target within the repository, with the offset of its first use.
    links: FxHashMap<String, usize>,
}

fn scan(text: &str) -> Scan {
    let (mut scan, mut slugs) = (Scan::default(), Slugs::default());
    let mut heading: Option<String> = None;
    // A model's links were sound when it wrote them, and `update` may not touch them, so they must not fail a check.
    let mut is_by_model = false;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
            Event::End(TagEnd::Heading(_)) => scan.anchors.extend(heading.take().map(|text| slugs.next(&text))),
            Event::Text(part) | Event::Code(part) => heading.iter_mut().for_each(|text| text.push_str(&part)),
            Event::Html(html) | Event::InlineHtml(html) => {
                is_by_model =
                    html.contains("<!-- libdoc:written ") || (is_by_model && !html.contains("<!-- /libdoc:note"));
                let values = [" id=\"", " name=\""].into_iter().flat_map(|attribute| html.split(attribute).skip(1));
                scan.anchors.extend(values.filter_map(|rest| Some(rest.split_once('"')?.0.to_owned())));
            }
            Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) => {
                let has_scheme = dest_url.split(['/', '#', '?']).next().is_some_and(|first| first.contains(':'));
                if link_type != LinkType::Email
                    && !is_by_model
                    && !has_scheme
                    && !dest_url.starts_with('/')
                    && !scan.links.contains_key(&*dest_url)
                {
                    scan.links.insert(dest_url.into_string(), range.start);
                }
            }
            _ => {}
        }
    }
    scan
}

/// The dead links of the pages that `is_checked` accepts.
pub fn find(workspace: &Workspace, is_checked: impl Fn(&str) -> bool + Sync) -> Vec<Diagnostic> {
    let shelf = &workspace.shelf;
    let generated: Vec<_> = shelf.pages.iter().filter(|(_, stored)| stored.marker().is_some()).collect();
    let scans: FxHashMap<String, (&str, Scan)> = generated
        .par_iter()
        .map(|(page, stored)| (shelf.path_of(page), (stored.text(), scan(stored.text()))))
        .collect();
    let sparse = workspace.inventory.tracked.iter().filter(|entry| entry.is_sparse).map(|entry| entry.path.as_str());
    let known: FxHashSet<&str> =
        workspace.inventory.files.iter().map(|file| file.path.as_str()).chain(sparse).collect();
    let root = &workspace.project.root;
    let check_page = |path: String| {
        let (text, own) = &scans[&path];
        let is_alive = |target: &str| {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let [file, anchor] = [file.split('?').next().unwrap_or(file), anchor]
                .map(|part| percent_decode_str(part).decode_utf8_lossy());
            let file = if file.is_empty() { path.clone() } else { paths::resolve(paths::parent(&path), &file) };
            match scans.get(&file) {
                Some((_, other)) => anchor.is_empty() || other.anchors.contains(&*anchor),
                // libdoc looks at nothing outside the root.
                None => known.contains(file.as_str()) || file.starts_with("..") || root.join(&file).exists(),
            }
        };
        let dead = own.links.iter().filter(|(target, _)| !is_alive(target)).map(|(target, &offset)| {
            let line = text[..offset].matches('\n').count() as u32 + 1;
            Diagnostic { path: path.clone(), line: Some(line), message: format!("dead link to {target}") }
        });
        dead.collect::<Vec<_>>()
    };
    let mut dead: Vec<Diagnostic> = generated
        .par_iter()
        .filter(|(page, _)| is_checked(page))
        .flat_map_iter(|(page, _)| check_page(shelf.path_of(page)))
        .collect();
    dead.sort();
    dead
}
