//! The output folder as it is on disk.

use super::marker::{FORMAT, Marker};
use super::text::{NOTE_OPENING, PageText, conflict_sides};
use crate::git::Entry;
use crate::jax::hlo::measurement::{self, Measurement};
use crate::model::Problem;
use crate::page::{PageSet, config_reference, guides, sharding_report};
use crate::source::{Project, language_of, paths};
use crate::store;
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
use std::path::{Path, PathBuf};

pub const ORPHANED_NOTES: &str = "orphaned-notes.md";

/// The source that a page documents. None for an overview.
pub fn source_of(page: &str) -> Option<&str> {
    page.strip_suffix(".md").filter(|source| language_of(source).is_some())
}

pub fn is_overview(page: &str) -> bool {
    [config_reference::PAGE, sharding_report::PAGE].contains(&page) || guides::is_guide(page)
}

fn is_page(name: &str) -> bool {
    source_of(name).is_some() || is_overview(name)
}

pub enum Stored {
    Text(String),
    /// Git has it as part of an unfinished merge.
    Unmerged(String),
    /// Tracked, and outside the sparse checkout.
    NotCheckedOut,
    Unreadable(Problem),
}

/// What a page's text shows about who wrote it.
pub enum Condition<'t> {
    Intact(PageText<'t>),
    Edited(PageText<'t>),
    Foreign(PageText<'t>),
    Conflicted([String; 2]),
    /// It cannot be taken apart, so it must not be rewritten.
    Broken(Problem),
    NotCheckedOut,
}

impl Stored {
    pub fn text(&self) -> &str {
        if let Stored::Text(text) | Stored::Unmerged(text) = self { text } else { "" }
    }

    pub fn marker(&self) -> Option<Marker> {
        let first = self.text().lines().find(|line| !line.starts_with("<<<<<<<"))?;
        Marker::parse(first.trim_start_matches('\u{feff}')).or_else(|| PageText::parse(self.text()).ok()?.marker)
    }

    pub fn condition(&self) -> Condition<'_> {
        let text = match self {
            Stored::Text(text) | Stored::Unmerged(text) => text,
            Stored::NotCheckedOut => return Condition::NotCheckedOut,
            Stored::Unreadable(problem) => return Condition::Broken(problem.clone()),
        };
        let marker = self.marker();
        if let Some(format) = marker.as_ref().map(|marker| marker.format).filter(|&format| format > FORMAT) {
            return Condition::Broken(Problem::whole_file(format!(
                "has page format {format}, and this libdoc knows only up to {FORMAT}; upgrade libdoc"
            )));
        }
        // Markers that a docstring or a note only quotes stand in a code fence.
        let is_conflict = |_: &[String; 2]| {
            let mut fences = crate::page::markdown::Fences::default();
            marker.is_some() && text.lines().any(|line| !fences.is_code(line) && line.starts_with("<<<<<<< "))
        };
        match (conflict_sides(text).filter(is_conflict), PageText::parse(text)) {
            (Some(_), Ok(page)) if matches!(self, Stored::Text(_)) && !page.is_edited() => Condition::Intact(page),
            (Some(sides), _) => Condition::Conflicted(sides),
            (_, Err(problem)) => Condition::Broken(problem),
            (_, Ok(page)) if page.marker.is_none() => Condition::Foreign(page),
            (_, Ok(page)) if page.is_edited() => Condition::Edited(page),
            (_, Ok(page)) => Condition::Intact(page),
        }
    }
}

pub struct Shelf {
    pub folder: PathBuf,
    /// The folder as shown to the user: from the root, if it lies in it.
    pub shown: String,
    /// By path within the folder.
    pub pages: BTreeMap<String, Stored>,
    /// Sorted by file name.
    pub measurements: Vec<Measurement>,
    /// Temporary files that a killed run left.
    unfinished: Vec<String>,
}

impl Shelf {
    /// The folder that `out` names, or else the one in the settings.
    pub fn locate(project: &Project, out: Option<&Path>) -> Result<Shelf> {
        let folder = out.map_or_else(
            || project.root.join(&project.settings.output),
            |out| paths::real_path(&project.working_dir.join(out)),
        );
        if out.is_none() && !project.holds(&folder) {
            bail!(
                "{}: is a link that leads out of the root; replace it with a folder, or name one with --out",
                project.settings.output
            );
        }
        let folder = paths::real_path(&folder);
        let shown = folder
            .strip_prefix(&project.root)
            .ok()
            .and_then(paths::to_slashes)
            .unwrap_or_else(|| folder.display().to_string());
        if folder.exists() && !folder.is_dir() {
            bail!("{shown}: is a file, and pages need a folder; move it, or set `output` in libdoc.toml");
        } else if shown.is_empty() {
            bail!("the root itself cannot hold the pages; name a folder of their own");
        }
        Ok(Shelf { folder, shown, pages: BTreeMap::new(), measurements: Vec::new(), unfinished: Vec::new() })
    }

    pub fn read_pages(&mut self) {
        let entries =
            walkdir::WalkDir::new(&self.folder).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
        let found = entries.filter_map(|entry| {
            Some((paths::to_slashes(entry.path().strip_prefix(&self.folder).ok()?)?, entry.file_type().is_file()))
        });
        let (found, others): (Vec<(String, bool)>, Vec<_>) = found.partition(|(page, _)| is_page(page));
        self.unfinished = others
            .into_iter()
            .map(|(name, _)| name)
            .filter(|name| store::is_unfinished(paths::file_name(name)))
            .collect();
        let read = |(page, is_file): (String, bool)| {
            let stored = match is_file.then(|| std::fs::read(self.folder.join(&page)).map(String::from_utf8)) {
                Some(Ok(Ok(text))) => Stored::Text(text),
                Some(Ok(Err(_))) => Stored::Unreadable(Problem::whole_file("is not UTF-8; save it as UTF-8")),
                Some(Err(error)) => {
                    Stored::Unreadable(Problem::whole_file(format!("cannot be read ({error}); check its permissions")))
                }
                None => Stored::Unreadable(Problem::whole_file(
                    "is a link or a special file; remove it to have a page written here",
                )),
            };
            (page, stored)
        };
        self.pages = found.into_par_iter().map(read).collect();
    }

    /// Marks the pages that are in an unfinished merge, and adds those outside a sparse checkout.
    pub fn note_git_states(&mut self, tracked: &[Entry]) {
        for entry in tracked.iter().filter(|entry| entry.stage > 0 || entry.is_sparse) {
            let Some(page) = paths::below(&self.shown, &entry.path).filter(|page| is_page(page)) else { continue };
            match self.pages.get_mut(page) {
                Some(stored @ Stored::Text(_)) if entry.stage > 0 => {
                    *stored = Stored::Unmerged(stored.text().to_owned())
                }
                None if entry.is_sparse => drop(self.pages.insert(page.to_owned(), Stored::NotCheckedOut)),
                _ => {}
            }
        }
    }

    /// A faulty one stops the run, since going on would drop its figures from the pages.
    pub fn read_measurements(&mut self) -> Result<()> {
        let folder = walkdir::WalkDir::new(self.folder.join(measurement::FOLDER)).follow_root_links(false).max_depth(1);
        let files = folder
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_file() && it.path().extension().is_some_and(|it| it == "json"));
        for file in files {
            let path = self.path_of(&format!("{}/{}", measurement::FOLDER, file.file_name().display()));
            let bytes =
                std::fs::read(file.path()).map_err(|error| Problem::whole_file(format!("cannot be read ({error})")));
            match bytes.and_then(|bytes| Measurement::parse(&bytes)) {
                Ok(measurement) => self.measurements.push(measurement),
                Err(problem) => bail!("{}", problem.in_file(&path)),
            }
        }
        self.measurements.sort_by_key(Measurement::file_name);
        Ok(())
    }

    pub fn page_set(&self) -> PageSet {
        let is_generated = |(page, stored): &(&String, &Stored)| match stored {
            Stored::NotCheckedOut => true,
            Stored::Unreadable(_) => !guides::is_guide(page),
            _ => stored.marker().is_some(),
        };
        let (generated, foreign): (Vec<_>, Vec<_>) = self.pages.iter().partition(is_generated);
        let names = |pages: Vec<(&String, &Stored)>| pages.into_iter().map(|(page, _)| page.clone()).collect();
        PageSet { generated: names(generated), foreign: names(foreign) }
    }

    /// The Markdown files in the folder that are not pages, such as the orphaned notes.
    pub fn other_documents(&self) -> impl Iterator<Item = (String, String)> {
        let files = walkdir::WalkDir::new(&self.folder).into_iter().flatten().filter(|it| it.file_type().is_file());
        files.filter_map(|file| {
            let name = paths::to_slashes(file.path().strip_prefix(&self.folder).ok()?)?;
            let is_other = name.ends_with(".md") && !self.pages.contains_key(&name);
            Some((name, crate::analyze::decode_text(&is_other.then(|| std::fs::read(file.path()).ok())??).0))
        })
    }

    /// The pages of sources, overviews aside.
    pub fn source_pages(&self) -> impl Iterator<Item = &String> {
        self.pages.keys().filter(|page| source_of(page).is_some())
    }

    /// A page's path as shown to the user.
    pub fn path_of(&self, page: &str) -> String {
        paths::join(&self.shown, page)
    }

    pub fn write(&self, page: &str, text: &[u8]) -> Result<(), Problem> {
        let path = self.folder.join(page);
        if paths::ancestors(page).any(|folder| !folder.is_empty() && self.folder.join(folder).is_symlink()) {
            return Err(Problem::whole_file("lies behind a link; replace the link with a folder"));
        }
        let is_generated = is_page(page) && !str::from_utf8(text).is_ok_and(|it| it.contains(NOTE_OPENING));
        let write = if is_generated { store::write_atomically } else { store::write_durably };
        write(&path, text).map_err(|error| {
            let remedy = if matches!(error.kind(), StorageFull | QuotaExceeded | FileTooLarge) {
                "free some space"
            } else {
                "check the folder and its permissions"
            };
            Problem::whole_file(format!("cannot be written ({}); {remedy}", error.kind()))
        })
    }

    pub fn remove_unfinished(&self) {
        self.unfinished.iter().for_each(|name| _ = std::fs::remove_file(self.folder.join(name)));
    }

    /// Removes a page, and the folders that this leaves empty.
    pub fn remove(&self, page: &str) -> Result<(), Problem> {
        std::fs::remove_file(self.folder.join(page)).map_err(|error| {
            Problem::whole_file(format!("cannot be removed ({error}); check the folder's permissions"))
        })?;
        let _ = paths::ancestors(page)
            .filter(|folder| !folder.is_empty())
            .try_for_each(|folder| std::fs::remove_dir(self.folder.join(folder)));
        Ok(())
    }
}
