//! The output folder as it is on disk.

use crate::catalog::{PageSet, is_page, source_of};
use crate::git::{Entry, Repo};
use crate::jax::hlo::measurement::{self, Measurement};
use crate::library::notes::compose::{Fresh, compose};
use crate::library::notes::note::{NOTE_OPENING, Note};
use crate::library::{Condition, Stored};
use crate::model::Diagnostic;
use crate::model::Problem;
use crate::prelude::*;
use crate::recording::{self, Recording};
use crate::source::{Project, listing_fault};
use crate::store;
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::path::{Path, PathBuf};

pub const ORPHANED_NOTES: &str = "orphaned-notes.md";
pub const NOT_CHECKED_OUT: &str = "is outside the sparse checkout; add it with `git sparse-checkout add`";

fn is_measurement(name: &str) -> bool {
    paths::parent(name) == measurement::FOLDER && name.ends_with(".json")
}

#[derive(Default)]
pub struct StoredPages {
    /// Where the files are.
    pub folder: PathBuf,
    /// Where they belong, which decides their links. It differs for a copy.
    pub home: PathBuf,
    /// The folder as shown to the user: relative to the root if inside it.
    pub shown: String,
    /// Keyed by path within the folder.
    pub pages: BTreeMap<String, Stored>,
    /// Sorted by file name.
    pub measurements: Vec<Measurement>,
    /// Sorted by name.
    pub recordings: Vec<Recording>,
    pub damaged_recordings: Vec<Diagnostic>,
    /// Symbolic links whose names are not page names.
    pub links: Vec<String>,
    /// Temporary files that a killed run left.
    unfinished: Vec<String>,
    /// Whether the file of orphaned notes is tracked, and outside the sparse checkout.
    pub are_orphaned_notes_sparse: bool,
}

impl StoredPages {
    /// The folder that `out` names, or else the one in the settings.
    pub fn locate(project: &Project, out: Option<&Path>) -> Result<StoredPages> {
        let output = &project.settings.output;
        let folder = out.map_or(project.root.join(output), |out| project.working_dir.join(out));
        if out.is_none() && !project.holds(&folder) {
            bail!("{output}: is a link that leads out of the root; replace it with a folder, or name one with --out");
        }
        let folder = paths::real_path(&folder);
        let shown = project.path_of(&folder).unwrap_or_else(|| folder.display().to_string());
        if folder.exists() && !folder.is_dir() {
            bail!("{shown}: is a file, and pages need a folder; move it, or set `output` in libdoc.toml");
        } else if shown.is_empty() {
            bail!("the root itself cannot hold the pages; name a folder of their own");
        }
        Ok(StoredPages { home: folder.clone(), folder, shown, ..StoredPages::default() })
    }

    /// Reads the pages and the measurements. A folder that cannot be listed stops the run, since its pages would look
    /// missing.
    pub fn read(&mut self) -> Result<()> {
        let mut pages = Vec::new();
        for next in walkdir::WalkDir::new(&self.folder) {
            let entry = match next {
                Ok(entry) if !entry.file_type().is_dir() => entry,
                Err(error) if !error.io_error().is_some_and(store::is_absent) => {
                    let fault = listing_fault(&self.folder, &error);
                    bail!("{}: {}", self.path_of(&fault.path), fault.message);
                }
                _ => continue,
            };
            let Some(name) = paths::to_slashes(entry.path().strip_prefix(&self.folder)?) else { continue };
            if is_page(&name) {
                pages.push(name);
            } else if entry.path_is_symlink() {
                self.links.push(name);
            } else if store::is_unfinished(paths::file_name(&name)) {
                self.unfinished.push(name);
            } else if is_measurement(&name) && entry.file_type().is_file() {
                let bytes = std::fs::read(entry.path()).map_err(|error| store::read_fault(&error));
                self.add_measurement(&name, bytes)?;
            } else if recording::name_of(&name).is_some() && entry.file_type().is_file() {
                self.add_recording(&name, std::fs::read(entry.path()).map_err(|error| store::read_fault(&error)));
            }
        }
        let read = |page: String| Stored::read(&self.folder.join(&page)).map(|stored| (page, stored));
        self.pages = pages.into_par_iter().filter_map(read).collect();
        Ok(())
    }

    /// Marks the pages that are in an unfinished merge, and adds what lies outside a sparse checkout.
    pub fn note_git_states(&mut self, repo: &Repo, tracked: &[Entry]) -> Result<()> {
        let special =
            tracked.chunk_by(|a, b| a.path == b.path).filter(|stages| stages[0].stage > 0 || stages[0].is_sparse);
        for stages in special {
            let Some(name) = paths::below(&self.shown, &stages[0].path) else { continue };
            if let Some(stored) = self.pages.get_mut(name).filter(|_| stages[0].stage > 0) {
                let blobs =
                    stages.iter().filter(|entry| entry.stage > 1).filter_map(|entry| repo.read_blob(&entry.blob));
                stored.mark_unmerged(blobs.filter_map(|bytes| String::from_utf8(bytes).ok()).collect());
            } else if !stages[0].is_sparse || self.folder.join(name).symlink_metadata().is_ok() {
                continue;
            } else if is_page(name) {
                self.pages.insert(name.to_owned(), Stored::NotCheckedOut);
            } else if is_measurement(name) {
                let bytes = repo.read_blob(&stages[0].blob);
                self.add_measurement(name, bytes.ok_or_else(|| NOT_CHECKED_OUT.to_owned()))?;
            } else if recording::name_of(name).is_some() {
                self.add_recording(name, repo.read_blob(&stages[0].blob).ok_or_else(|| NOT_CHECKED_OUT.to_owned()));
            } else {
                self.are_orphaned_notes_sparse |= name == ORPHANED_NOTES;
            }
        }
        Ok(())
    }

    /// An invalid measurement stops the run, since continuing would drop its figures from the pages.
    fn add_measurement(&mut self, name: &str, bytes: Result<Vec<u8>, String>) -> Result<()> {
        match bytes.map_err(Problem::whole_file).and_then(|bytes| Measurement::parse(&bytes)) {
            Ok(measurement) => self.measurements.push(measurement),
            Err(problem) => bail!("{}", problem.in_file(&self.path_of(name))),
        }
        self.measurements.sort_by_key(Measurement::file_name);
        Ok(())
    }

    fn add_recording(&mut self, file: &str, bytes: Result<Vec<u8>, String>) {
        let name = recording::name_of(file).unwrap_or(file);
        match bytes.map_err(Problem::whole_file).and_then(|bytes| Recording::parse(name, &bytes)) {
            Ok(recording) => self.recordings.push(recording),
            Err(problem) => self.damaged_recordings.push(problem.in_file(&self.path_of(file))),
        }
        self.recordings.sort_by(|a, b| a.name.cmp(&b.name));
    }

    /// Continuing would drop their figures from the pages.
    pub fn refuse_damaged_recordings(&self) -> Result<()> {
        self.damaged_recordings.first().map_or(Ok(()), |fault| Err(anyhow!("{fault}")))
    }

    /// Returns whether it was there.
    pub fn remove_recording(&self, file: &str) -> Result<bool, Problem> {
        match std::fs::remove_file(self.place_of(file)?) {
            Err(error) if store::is_absent(&error) => return Ok(false),
            removed => removed.map_err(writing_fault)?,
        }
        store::remove_empty_folders(&self.folder, Path::new(file));
        Ok(true)
    }

    pub fn page_set(&self) -> PageSet {
        let is_generated = |(page, stored): &(&String, &Stored)| match stored {
            Stored::NotCheckedOut => true,
            Stored::Unreadable(_) => !crate::catalog::is_guide(page),
            _ => stored.marker().is_some(),
        };
        let (generated, foreign): (Vec<_>, Vec<_>) = self.pages.iter().partition(is_generated);
        let names = |pages: Vec<(&String, &Stored)>| pages.into_iter().map(|(page, _)| page.clone()).collect();
        PageSet { generated: names(generated), foreign: names(foreign) }
    }

    /// The Markdown files in the folder that are not pages, such as the orphaned notes.
    pub fn other_documents(&self) -> impl Iterator<Item = (String, String)> {
        let files =
            walkdir::WalkDir::new(&self.folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.filter_map(|file| {
            let name = paths::to_slashes(file.path().strip_prefix(&self.folder).ok()?)?;
            let is_other = name.ends_with(".md") && !self.pages.contains_key(&name);
            Some((name, crate::analyze::decode_text(&is_other.then(|| std::fs::read(file.path()).ok())??)))
        })
    }

    /// The pages of sources, without the overviews.
    pub fn source_pages(&self) -> impl Iterator<Item = &String> {
        self.pages.keys().filter(|page| source_of(page).is_some())
    }

    pub fn texts(&self) -> impl Iterator<Item = (&String, &str)> {
        self.pages.iter().map(|(page, stored)| (page, stored.text()))
    }

    /// The `--with` paths of a page.
    pub fn paired(&self, page: &str) -> Vec<String> {
        self.pages.get(page).and_then(Stored::marker).map(|marker| marker.paired).unwrap_or_default()
    }

    /// A page's path as shown to the user.
    pub fn path_of(&self, page: &str) -> String {
        paths::join(&self.shown, page)
    }

    /// Writes `page` if it still holds `expected`, or if that is None and it does not exist. Returns whether it did.
    pub fn replace(&self, page: &str, expected: Option<&[u8]>, text: &[u8]) -> Result<bool, Problem> {
        let is_generated = is_page(page) && !str::from_utf8(text).is_ok_and(|text| text.contains(NOTE_OPENING));
        store::replace_if(&self.place_of(page)?, expected, text, !is_generated).map_err(writing_fault)
    }

    /// Adds a note to the page as it is now on disk, or replaces the note whose text is `replaced`.
    /// The caller must not hold the lock on `root`.
    pub fn put_note(&self, root: &Path, page: &str, note: Note, replaced: Option<&str>) -> Result<(), Problem> {
        let _lock = crate::store::lock_folder(root);
        self.change_notes(page, |notes| {
            match notes.iter_mut().find(|it| Some(&*it.text) == replaced || it.text == note.text) {
                Some(earlier) => {
                    *earlier = Note { text: note.text, is_outdated: false, stamp: None, ..earlier.clone() }
                }
                None => notes.push(note),
            }
        })
    }

    /// Changes the notes of the page as it is now on disk, and nothing else on it.
    pub fn change_notes(&self, page: &str, change: impl FnOnce(&mut Vec<Note>)) -> Result<(), Problem> {
        let text = std::fs::read_to_string(self.folder.join(page))
            .map_err(|error| Problem::whole_file(format!("cannot be read ({error}); generate it again")))?;
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let stored = Stored::Text(text);
        let mut old = match stored.condition() {
            Condition::Intact(old) => old,
            Condition::Broken(problem) => return Err(problem),
            Condition::Conflicted(_) => {
                return Err(Problem::whole_file("has a merge conflict; run `libdoc update` first"));
            }
            _ => return Err(Problem::whole_file("was edited outside a note; `libdoc update --adopt` keeps that text")),
        };
        change(&mut old.notes);
        let fresh = Fresh::of_text(old.marker.clone().unwrap_or_default(), &old.generated(), false);
        let new = compose(&fresh, &old.notes, line_end).text;
        self.replace(page, Some(stored.text().as_bytes()), new.as_bytes())?.then_some(()).ok_or_else(changed_meanwhile)
    }

    pub fn write_measurement(&self, name: &str, text: &[u8]) -> Result<(), Problem> {
        let old = store::read_if_present(&self.place_of(name)?).map_err(writing_fault)?;
        self.replace(name, old.as_deref(), text)?.then_some(()).ok_or_else(changed_meanwhile)
    }

    /// Saves `text` beside `page`, and returns the copy's path as shown to the user.
    pub fn write_backup(&self, page: &str, text: &str) -> Result<String, Problem> {
        let copy = store::write_backup(&self.place_of(page)?, text.as_bytes()).map_err(writing_fault)?;
        Ok(self.path_of(&paths::join(paths::parent(page), &copy.file_name().unwrap_or_default().to_string_lossy())))
    }

    fn place_of(&self, page: &str) -> Result<PathBuf, Problem> {
        if paths::ancestors(page).any(|folder| !folder.is_empty() && self.folder.join(folder).is_symlink()) {
            return Err(Problem::whole_file("lies behind a link; replace the link with a folder"));
        }
        Ok(self.folder.join(page))
    }

    pub fn remove_unfinished(&self) {
        self.unfinished.iter().for_each(|name| _ = std::fs::remove_file(self.folder.join(name)));
    }

    /// Removes `page` if it still holds `expected`, and the folders that this leaves empty. Returns whether it did.
    pub fn remove(&self, page: &str, expected: &str) -> Result<bool, Problem> {
        let is_removed = store::remove_if(&self.folder.join(page), expected.as_bytes()).map_err(|error| {
            Problem::whole_file(format!("cannot be removed ({error}); check the folder's permissions"))
        })?;
        store::remove_empty_folders(&self.folder, Path::new(page));
        Ok(is_removed)
    }
}

pub fn changed_meanwhile() -> Problem {
    Problem::whole_file("was changed while libdoc ran, and is left alone; run the command again")
}

fn writing_fault(error: std::io::Error) -> Problem {
    let is_full = matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge);
    let remedy = if is_full { "free some space" } else { "check the folder and its permissions" };
    Problem::whole_file(format!("cannot be written ({}); {remedy}", error.kind()))
}
