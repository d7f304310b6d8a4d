//! The files that pages are made from. They are always read and hashed, so no edit is missed whatever its time stamp;
//! they are indexed only if something asks.

use super::Workspace;
use super::notes::model_notes::searchable;
use super::stored::pages::ORPHANED_NOTES;
use super::unreadable::Unreadable;
use crate::catalog::{CONFIG_REFERENCE, SHARDING_REPORT, is_reference, page_of};
use crate::facts::{Codebase, Purpose, deserves_page, is_worth_a_page};
use crate::index::load::{self, Content};
use crate::index::{FileId, Index};
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::query::Scope;
use crate::query::search::SearchIndex;
use crate::source::{File, FileKind, Inventory};
use crate::store::cache::{self, Cache, Digest, digest_of};
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

/// The work tree, and the two ends of a range of commits.
const MOST_KEPT: usize = 3;

#[derive(Clone, PartialEq)]
enum Version {
    /// With the untracked files that count.
    WorkTree(Vec<String>),
    Commit(String),
}

/// The inputs that were used last, each with its code base, the latest at the end.
#[derive(Default)]
pub(super) struct KeptCodebases(RefCell<Vec<Inputs>>);

#[derive(Serialize, Deserialize)]
pub struct SourceSummary {
    /// See [`crate::model::Module::source_hashes`].
    pub hashes: [String; 2],
    /// It defines, does or says something.
    pub is_worth_a_page: bool,
    /// `--all` covers it.
    pub deserves_page: bool,
}

/// As much of the index as it takes to tell which pages there should be.
#[derive(Default, Serialize, Deserialize)]
pub struct Summary {
    pub sources: BTreeMap<String, SourceSummary>,
    /// The references and reports for which there is something to say.
    pub overviews: Vec<String>,
    /// What could not be read. Each source gets one line.
    pub warnings: Vec<Diagnostic>,
}

pub struct Inputs {
    /// Of every file and the settings.
    pub digest: Digest,

    /// How many untracked sources and configuration files were left out.
    pub untracked: usize,
    /// Files that a partial clone lacks. Without them, only a page's own source can tell whether it is stale.
    pub unfetched: Vec<String>,
    pub unreadable: Unreadable,
    contents: Cell<Vec<Content>>,
    folder_links: Vec<(String, String)>,
    version: Version,
    codebase: OnceCell<Arc<Codebase>>,
    summary: OnceCell<Summary>,
}

impl Workspace<'_> {
    /// Reads the work tree. An untracked file counts if it has a page or `also_counts` says so.
    pub fn inputs(&self, also_counts: impl Fn(&str) -> bool) -> Inputs {
        let is_given = |path: &str| self.project.settings.config.files.iter().any(|given| given == path);
        // The manifest of a crate that is new to git comes with that crate's sources.
        let is_of_new_crate = |path: &str| {
            let counted = |file: &File| file.is_untracked && (self.has_page(&file.path) || also_counts(&file.path));
            path.strip_suffix("Cargo.toml").is_some_and(|folder| {
                self.inventory.sources().any(|file| file.path.starts_with(folder) && counted(file))
            })
        };
        let counts = |path: &str| self.has_page(path) || also_counts(path) || is_given(path) || is_of_new_crate(path);
        let (files, left_out): (Vec<_>, Vec<_>) =
            self.inventory.files.iter().partition(|file| !file.is_untracked || counts(&file.path));
        let counted = files.iter().filter(|file| file.is_untracked).map(|file| file.path.clone());
        let version = Version::WorkTree(counted.collect());
        let untracked = left_out.iter().filter(|file| file.is_source() || file.kind == FileKind::Data).count();
        self.kept_inputs(&version).unwrap_or_else(|| Inputs { untracked, ..self.read(files, &self.inventory, version) })
    }

    /// Reads a commit, from git's objects.
    pub fn codebase_at(&self, commit: &str) -> Result<Arc<Codebase>> {
        let (repo, version) = (self.project.git()?, Version::Commit(commit.to_owned()));
        if let Some(inputs) = self.kept_inputs(&version) {
            return Ok(inputs.into_codebase(self));
        }
        let inventory = Inventory::of_entries(&self.project, repo, repo.files_at(commit)?);
        Ok(self.read(inventory.files.iter().collect(), &inventory, version).into_codebase(self))
    }

    fn kept_inputs(&self, version: &Version) -> Option<Inputs> {
        let mut kept = self.kept.as_ref()?.0.borrow_mut();
        let at = kept.iter().position(|inputs| inputs.version == *version)?;
        kept[at..].rotate_left(1);
        kept.last().and_then(|inputs| Some(inputs.with_codebase(inputs.codebase.get()?)))
    }

    /// What is wrong in the files and the settings.
    pub fn warnings(&self, inputs: &Inputs) -> Vec<Diagnostic> {
        let notes = self.stored.path_of(ORPHANED_NOTES);
        let is_unmerged = self.inventory.tracked.iter().any(|entry| entry.stage > 0 && entry.path == notes);
        let conflict =
            is_unmerged.then(|| Diagnostic::new(&notes, "has a merge conflict; keep both sides, and `git add` it"));
        let unmatched =
            self.project.settings.unmatched_entries(self.inventory.sources().map(|file| file.path.as_str()));
        let of_files = chain!(&self.inventory.diagnostics, &self.inventory.unlisted, &inputs.summary(self).warnings);
        chain!(of_files.cloned(), self.linked_folders(), conflict, unmatched).collect()
    }

    pub fn codebase(&self, also_counts: impl Fn(&str) -> bool) -> Arc<Codebase> {
        self.inputs(also_counts).into_codebase(self)
    }

    /// Answers a question about the code. An untracked file counts if it has a page or `also_counts` says so.
    pub fn query<T>(&self, also_counts: impl Fn(&str) -> bool, ask: impl FnOnce(Scope) -> T) -> T {
        // A kept code base serves every question, so it has all files.
        let code = self.codebase(|path| self.kept.is_some() || also_counts(path));
        let answer = ask(Scope { code: &code, pages: &self.stored.page_set(), output: &self.stored.shown });
        rayon::spawn(move || drop(code));
        answer
    }

    pub fn search_index(&self) -> SearchIndex {
        self.query(|_| false, |scope| SearchIndex::new(scope, searchable(self.stored.texts())))
    }

    fn read(&self, files: Vec<&File>, inventory: &Inventory, version: Version) -> Inputs {
        let contents = load::read_all(&self.project, files);
        let hashes: Vec<_> = contents.iter().map(|content| (&content.file.path, content.hash)).collect();
        let unlisted = inventory.unlisted.iter().cloned().chain(self.linked_folders());
        let root_name = self.project.root.file_name().map(|name| name.to_string_lossy());
        Inputs {
            digest: digest_of(&(&self.project.settings.text, root_name, &inventory.folder_links, hashes)),
            untracked: 0,
            unfetched: contents
                .iter()
                .filter(|content| content.is_unfetched())
                .map(|content| content.file.path.clone())
                .collect(),
            unreadable: Unreadable(contents.iter().filter_map(Content::disk_fault).chain(unlisted).collect()),
            contents: contents.into(),
            folder_links: inventory.folder_links.clone(),
            version,
            codebase: OnceCell::new(),
            summary: OnceCell::new(),
        }
    }
}

impl Inputs {
    fn is_work_tree(&self) -> bool {
        matches!(self.version, Version::WorkTree(_))
    }

    fn build(&self, workspace: &Workspace, purpose: Purpose) -> Arc<Codebase> {
        let (contents, Workspace { progress, project, .. }) = (self.contents.take(), workspace);
        let (cache, keys) =
            (Cache(workspace.cache_file("models")), contents.iter().map(|content| content.hash).collect());
        progress.begin("Reading", contents.len());
        let analyses = load::analyze_all(contents, &cache, &|| progress.advance());
        if self.is_work_tree() {
            cache.retain(&keys);
            // Earlier releases kept these, which can be large.
            let outdated = ["analyses", "findings"].into_iter().filter_map(|name| workspace.cache_file(name));
            outdated.for_each(|file| _ = std::fs::remove_file(file));
        }
        let root_name = project.root.file_name().unwrap_or_default().to_string_lossy();
        let index = Index::new(analyses, &project.settings, &self.folder_links, &root_name);
        let code = Arc::new(Codebase::new(index, &project.settings, &workspace.stored.recordings, purpose));
        if let Some(mut kept) = workspace.kept.as_ref().map(|kept| kept.0.borrow_mut()) {
            let surplus = (kept.len() + 1).saturating_sub(MOST_KEPT);
            kept.drain(..surplus);
            kept.push(self.with_codebase(&code));
        }
        code
    }

    pub fn codebase(&self, workspace: &Workspace) -> &Codebase {
        self.codebase.get_or_init(|| self.build(workspace, Purpose::Pages))
    }

    fn into_codebase(mut self, workspace: &Workspace) -> Arc<Codebase> {
        // One that is kept serves pages too.
        let purpose = if workspace.kept.is_some() { Purpose::Pages } else { Purpose::Questions };
        self.codebase.take().unwrap_or_else(|| self.build(workspace, purpose))
    }

    /// A copy that needs no contents, since it has what they give.
    fn with_codebase(&self, code: &Arc<Codebase>) -> Inputs {
        Inputs {
            unfetched: self.unfetched.clone(),
            unreadable: Unreadable(self.unreadable.0.clone()),
            contents: Cell::default(),
            folder_links: Vec::new(),
            version: self.version.clone(),
            codebase: code.clone().into(),
            summary: OnceCell::new(),
            ..*self
        }
    }

    pub fn summary(&self, workspace: &Workspace) -> &Summary {
        self.summary.get_or_init(|| {
            let file = workspace.cache_file("summary").filter(|_| self.is_work_tree());
            let has_report = workspace.stored.pages.contains_key(SHARDING_REPORT);
            let key = digest_of(&(self.digest, has_report));
            cache::cached(file, key, || Summary::of(self.codebase(workspace), workspace, has_report))
        })
    }
}

impl Summary {
    /// The mesh takes a load of the configuration, so it is looked for only if its report is stored.
    fn of(code: &Codebase, workspace: &Workspace, has_report: bool) -> Summary {
        let (index, config) = (&code.index, code.config());
        let source = |file: FileId| {
            let summary = SourceSummary {
                hashes: index.module(file).source_hashes().map(String::clone),
                is_worth_a_page: is_worth_a_page(index.module(file)),
                deserves_page: deserves_page(&index[file], &workspace.project.filter),
            };
            (index[file].path.clone(), summary)
        };
        let of_sources = index.files.list.iter().filter_map(|source| {
            let mut warning = source.module.problems.first()?.in_file(&source.path);
            let more = source.module.problems.len() - 1;
            warning.message += &optional(more > 0, format!(" (and {more} more)"));
            warning.message += &optional(
                !warning.message.contains(';'),
                "; only the rest of the file is documented until this is fixed",
            );
            Some(warning)
        });
        let overviews = chain(
            config.families.iter().any(|family| family.is_read).then_some(CONFIG_REFERENCE),
            (has_report && code.sharding().is_some()).then_some(SHARDING_REPORT),
        );
        let of_others = chain!(&config.diagnostics, &index.diagnostics, &index.files.crates.diagnostics);
        Summary {
            sources: index.files.ids().map(source).collect(),
            overviews: overviews.map(str::to_owned).chain(code.reference().parts().cloned()).collect(),
            warnings: of_others.cloned().chain(of_sources).collect(),
        }
    }

    /// The pages that `--all` writes, guides aside.
    pub fn deserved_pages(&self) -> impl Iterator<Item = String> {
        let of_sources = self.sources.iter().filter(|(_, source)| source.deserves_page).map(|(path, _)| page_of(path));
        of_sources.chain(self.overviews.iter().filter(|page| is_reference(page)).cloned())
    }
}
