//! Finds where the source of an orphaned page went: by its hash, then by git's similarity, then by shared symbols.

use super::Workspace;
use super::shelf::{Stored, source_of};
use super::text::PageText;
use crate::index::{FileId, Index, load};
use crate::page::page_of;
use crate::source::paths;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The untracked files with the very text of a source that is gone, as after `mv` without `git add`.
pub fn untracked_heirs(workspace: &Workspace) -> FxHashSet<String> {
    let is_orphan = |page: &str| source_of(page).is_some_and(|source| workspace.inventory.get(source).is_none());
    let hashes: FxHashSet<String> = workspace
        .shelf
        .pages
        .iter()
        .filter(|(page, _)| is_orphan(page))
        .filter_map(|(_, stored)| Some(stored.marker()?.source))
        .collect();
    let untracked = workspace.inventory.sources().filter(|file| file.is_untracked && !hashes.is_empty()).collect();
    let heirs = load::read_all(&workspace.project, untracked).into_iter().filter_map(|content| {
        let (text, _) = crate::analyze::decode_source(
            crate::source::language_of(&content.file.path)?,
            content.bytes.as_ref().ok()?,
        );
        hashes.contains(&crate::analyze::short_hash(text.as_bytes())).then_some(content.file.path)
    });
    heirs.collect()
}

/// For each of the `orphans` that has one, its new page.
pub fn find_moves(workspace: &Workspace, index: &Index, orphans: &[&str]) -> BTreeMap<String, String> {
    let has_page = |file: FileId| workspace.has_page(&index[file].path);
    let by_hash = |source: &str, stored: &Stored, free: &[FileId]| {
        let hash = stored.marker()?.source;
        let same: Vec<FileId> =
            free.iter().copied().filter(|&file| index.module(file).text_hash == hash && !has_page(file)).collect();
        let nearness = |file: FileId| strsim::sorensen_dice(source, &index[file].path);
        // Copies are common among small files, so with several to choose from the name must stay too.
        let likely = same
            .iter()
            .copied()
            .filter(|&file| same.len() == 1 || paths::file_name(&index[file].path) == paths::file_name(source));
        likely.max_by(|&a, &b| nearness(a).total_cmp(&nearness(b)))
    };
    let by_git = |source: &str, _: &Stored, free: &[FileId]| {
        let candidates: Vec<&str> = free.iter().map(|&file| index[file].path.as_str()).collect();
        index.files.find(&workspace.project.repo.as_ref()?.renamed_to(source, &candidates)?)
    };
    let by_symbols = |source: &str, stored: &Stored, free: &[FileId]| {
        by_symbols(index, source, stored, free.iter().copied().filter(|&file| !has_page(file)))
    };
    let mut free: Vec<FileId> = index.files.ids().collect();
    let mut moves = BTreeMap::new();
    for matcher in [&by_hash as &dyn Fn(&str, &Stored, &[FileId]) -> Option<FileId>, &by_git, &by_symbols] {
        for &page in orphans {
            let Some(source) = source_of(page).filter(|_| !moves.contains_key(page)) else { continue };
            if let Some(heir) = matcher(source, &workspace.shelf.pages[page], &free) {
                free.retain(|&file| file != heir);
                moves.insert(page.to_owned(), page_of(&index[heir].path));
            }
        }
    }
    moves
}

/// The one file that defines most of the page's symbols, and not much else.
fn by_symbols(
    index: &Index,
    source: &str,
    stored: &Stored,
    candidates: impl Iterator<Item = FileId>,
) -> Option<FileId> {
    let page = PageText::parse(stored.text()).ok()?;
    let headings = page.chunks.iter().filter(|chunk| matches!(chunk.place.section, 3 | 4));
    let old: FxHashSet<&str> = headings
        .filter_map(|chunk| chunk.place.heading.strip_prefix('`')?.strip_suffix('`'))
        .filter(|name| *name != "main")
        .collect();
    let score = |file: FileId| {
        let new: FxHashSet<&str> = index
            .symbols(file)
            .filter(|&it| index[it].kind.is_definition())
            .map(|it| index[it].name.as_str())
            .collect();
        let shared = old.intersection(&new).count();
        let has_same_name = paths::file_name(&index[file].path) == paths::file_name(source);
        let is_enough =
            shared >= if has_same_name { 1 } else { 2 } && shared * 2 >= old.len() && shared * 2 >= new.len();
        is_enough.then_some(((shared, has_same_name), file))
    };
    let mut scored: Vec<_> = candidates.filter_map(score).collect();
    scored.sort_unstable();
    let (best, file) = scored.pop()?;
    scored.last().is_none_or(|(next, _)| *next < best).then_some(file)
}
