//! Finds where the source of an orphaned page went: by its text, its folder, git's similarity, or shared symbols.

use super::recorded::Recorded;
use crate::analyze::{decode_source, short_hash};
use crate::catalog::{page_of, source_of};
use crate::facts::is_worth_a_page;
use crate::git::Repo;
use crate::index::{FileId, Index};
use crate::library::notes::text::PageText;
use crate::library::{Stored, Workspace};
use crate::prelude::*;
use crate::source::language_of;
use std::cell::OnceCell;

/// The untracked files that documented sources were renamed to, as after `mv` without `git add`.
pub fn untracked_renames(workspace: &Workspace) -> FxHashSet<String> {
    let is_gone = |page: &str| source_of(page).is_some_and(|source| workspace.inventory.get(source).is_none());
    let pages = workspace.stored.pages.iter().filter(|(page, stored)| is_gone(page) && stored.marker().is_some());
    let orphans: Vec<&str> = pages.map(|(page, _)| page.as_str()).collect();
    if orphans.is_empty()
        || workspace.inventory.sources().all(|file| !file.is_untracked || workspace.has_page(&file.path))
    {
        return FxHashSet::default();
    }
    let moves = find_moves(workspace, &workspace.codebase(|path| language_of(path).is_some()).index, &orphans);
    moves.values().filter_map(|page| source_of(page)).map(str::to_owned).collect()
}

/// Maps each of the `orphans` whose source moved to its new page.
pub fn find_moves(workspace: &Workspace, index: &Index, orphans: &[&str]) -> BTreeMap<String, String> {
    let orphan = |&page| {
        let stored = &workspace.stored.pages[page];
        Some(Orphan { workspace, index, page, source: source_of(page)?, stored, revision: OnceCell::new() })
    };
    let orphans: Vec<Orphan> = orphans.iter().filter_map(orphan).collect();
    let mut search =
        Search { pending: orphans.iter().collect(), free: index.files.ids().collect(), moves: BTreeMap::new() };
    for matcher in [Orphan::by_unique_text, Orphan::by_text_and_name, Orphan::by_git, Orphan::by_symbols] {
        search.run(matcher);
        let folders = folder_moves(&search.moves);
        search.run(|orphan, free| orphan.by_folder(&folders, free));
    }
    search.moves
}

/// Maps each folder that pages moved out of to the folder that most of them moved to.
pub fn folder_moves(moves: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let mut votes: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for (from, to) in moves {
        for (old, new) in paths::ancestors(from).zip(paths::ancestors(to)).take_while(|(old, new)| old != new) {
            *votes.entry(old).or_default().entry(new).or_default() += 1;
            // If a folder kept its name or its depth, its parent may have moved too.
            if paths::file_name(old) != paths::file_name(new) && old.matches('/').count() != new.matches('/').count() {
                break;
            }
        }
    }
    let winner = |(old, counts): (&str, BTreeMap<&str, usize>)| {
        Some((old.to_owned(), counts.into_iter().max_by_key(|(_, count)| *count)?.0.to_owned()))
    };
    votes.into_iter().filter_map(winner).collect()
}

struct Search<'o> {
    pending: Vec<&'o Orphan<'o>>,
    /// The sources that no page has moved to yet.
    free: Vec<FileId>,
    moves: BTreeMap<String, String>,
}

impl<'o> Search<'o> {
    fn run(&mut self, matcher: impl Fn(&Orphan<'o>, &[FileId]) -> Option<FileId>) {
        self.pending.retain(|orphan| {
            let Some(moved_to) = matcher(orphan, &self.free) else { return true };
            self.free.retain(|&file| file != moved_to);
            self.moves.insert(orphan.page.to_owned(), page_of(&orphan.index[moved_to].path));
            false
        });
    }
}

/// A page whose source is gone.
struct Orphan<'w> {
    workspace: &'w Workspace<'w>,
    index: &'w Index,
    page: &'w str,
    source: &'w str,
    stored: &'w Stored,
    /// The latest revision that contains the source.
    revision: OnceCell<Option<String>>,
}

impl Orphan<'_> {
    /// The repository, and its latest revision that contains the source. None if git cannot tell.
    fn history(&self) -> Option<(&Repo, &String)> {
        let repo = self.workspace.project.repo.as_ref()?;
        Some((repo, self.revision.get_or_init(|| repo.last_revision_with(self.source)).as_ref()?))
    }

    /// The text hash of `path` in the last revision that contained the source.
    fn earlier_hash(&self, path: &str) -> Option<String> {
        let (repo, revision) = self.history()?;
        Some(short_hash(decode_source(language_of(path)?, &repo.file_at(revision, path)?).0.as_bytes()))
    }

    /// Whether git shows that `file` did not exist in the last revision that contained the source.
    fn is_new_file(&self, file: FileId) -> bool {
        self.history().is_some() && self.earlier_hash(&self.index[file].path).is_none()
    }

    /// The files with the text that the page documents, or else with the source's last committed text.
    fn same_text(&self, free: &[FileId]) -> Vec<FileId> {
        let with_hash = |hash: Option<String>| -> Vec<FileId> {
            // A copy that already existed is not the moved source, if it has its own page or is not worth one.
            let is_twin = |file: FileId| {
                let source = &self.index[file];
                (self.workspace.has_page(&source.path) || !is_worth_a_page(&source.module))
                    && self.earlier_hash(&source.path).as_ref() == Some(&source.module.text_hash)
            };
            let is_same =
                |file: FileId| hash.as_ref().is_some_and(|hash| self.index.module(file).has_source_hash(hash));
            free.iter().copied().filter(|&file| is_same(file) && !is_twin(file)).collect()
        };
        let as_documented = with_hash(self.stored.source_hash());
        if as_documented.is_empty() { with_hash(self.earlier_hash(self.source)) } else { as_documented }
    }

    fn by_unique_text(&self, free: &[FileId]) -> Option<FileId> {
        let mut same = self.same_text(free);
        if same.len() > 1 {
            same.retain(|&file| !self.workspace.has_page(&self.index[file].path));
        }
        if let [only] = same[..] { Some(only) } else { None }
    }

    /// Small files are often identical, so among several candidates the file name must match too.
    fn by_text_and_name(&self, free: &[FileId]) -> Option<FileId> {
        let path = |file: FileId| self.index[file].path.as_str();
        let nearness = |file: FileId| strsim::sorensen_dice(self.source, path(file));
        let namesakes = self
            .same_text(free)
            .into_iter()
            .filter(|&file| paths::file_name(path(file)) == paths::file_name(self.source));
        namesakes.max_by(|&a, &b| nearness(a).total_cmp(&nearness(b)))
    }

    /// The file in the same place below a folder that has moved as a whole.
    fn by_folder(&self, folders: &BTreeMap<String, String>, free: &[FileId]) -> Option<FileId> {
        paths::ancestors(self.source).find_map(|old| {
            let moved_to = self.index.files.find(&paths::join(folders.get(old)?, paths::below(old, self.source)?))?;
            let is_emptied = self.index.files.list.iter().all(|source| paths::below(old, &source.path).is_none());
            (is_emptied && free.contains(&moved_to) && self.earlier_hash(&self.index[moved_to].path).is_none())
                .then_some(moved_to)
        })
    }

    fn by_git(&self, free: &[FileId]) -> Option<FileId> {
        let candidates: Vec<&str> = free.iter().map(|&file| self.index[file].path.as_str()).collect();
        self.index.files.find(&self.workspace.project.repo.as_ref()?.renamed_to(self.source, &candidates)?)
    }

    /// The one file that defines most of the page's symbols, and not much else.
    fn by_symbols(&self, free: &[FileId]) -> Option<FileId> {
        let (index, source) = (self.index, self.source);
        let page = PageText::parse(self.stored.text()).ok()?;
        let old: FxHashSet<&str> = Recorded::new(&page).symbols.into_keys().filter(|name| *name != "main").collect();
        let score = |file: FileId| {
            let definitions = index.symbols(file).filter(|&symbol| index[symbol].kind.is_definition());
            let new: FxHashSet<&str> = definitions.map(|symbol| &*index[symbol].name).collect();
            let shared = old.intersection(&new).count();
            let has_same_name = paths::file_name(&index[file].path) == paths::file_name(source);
            // One shared name is weak evidence, and an untracked file may be a scratch file.
            let path = &index[file].path;
            let is_untracked = self.workspace.inventory.get(path).is_some_and(|file| file.is_untracked);
            let is_same_in_place = old == new && paths::parent(path) == paths::parent(source) && self.is_new_file(file);
            let needed = if (has_same_name && (!is_untracked || old == new)) || is_same_in_place { 1 } else { 2 };
            let is_enough = shared >= needed && shared * 2 >= old.len() && shared * 2 >= new.len();
            let is_free = || !self.workspace.has_page(&index[file].path) || self.is_new_file(file);
            (is_enough && is_free()).then_some(((shared, has_same_name), file))
        };
        let best = free.iter().copied().filter_map(score).max_set_by_key(|(score, _)| *score);
        best.into_iter().exactly_one().ok().map(|(_, file)| file)
    }
}
