//! Replaces or removes a page without losing anything that a person wrote on it.

use super::Workspace;
use super::adopt::{adopt_edits, adopt_foreign};
use super::compose::{Fresh, compose};
use super::shelf::{Condition, ORPHANED_NOTES, Shelf, Stored};
use super::text::{Note, PageText, heading_of};
use crate::model::{Diagnostic, Problem};
use crate::page::markdown::code;
use rustc_hash::FxHashMap;

/// What to do with text outside notes that libdoc did not write.
#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    LeaveAlone,
    Adopt,
    Force,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Written,
    Unchanged,
    Moved { from: String },
    Removed,
    LeftAlone(Diagnostic),
}

/// What happened to each page, by the path shown to the user.
#[derive(Default)]
pub struct Report {
    pub outcomes: Vec<(String, Outcome)>,
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    pub fn pages(&self, wanted: &Outcome) -> Vec<&String> {
        self.outcomes.iter().filter(|(_, outcome)| outcome == wanted).map(|(page, _)| page).collect()
    }

    /// From where, and to where.
    pub fn moved(&self) -> impl Iterator<Item = (&String, &String)> {
        self.outcomes
            .iter()
            .filter_map(|(page, it)| if let Outcome::Moved { from } = it { Some((from, page)) } else { None })
    }

    pub fn left_alone(&self) -> impl Iterator<Item = &Diagnostic> {
        self.outcomes.iter().filter_map(|(_, it)| if let Outcome::LeftAlone(reason) = it { Some(reason) } else { None })
    }

    pub fn merge(mut self, other: Report) -> Report {
        self.outcomes.extend(other.outcomes);
        self.warnings.extend(other.warnings);
        self
    }
}

const REMEDY: &str = "--adopt keeps that text as notes, and --force overwrites it after saving a copy";

/// Versions of pages that git holds, by page. They tell generated text from a person's.
#[derive(Default)]
struct GitVersions {
    committed: FxHashMap<String, String>,
    conflicting: FxHashMap<String, Vec<String>>,
}

impl GitVersions {
    fn read(workspace: &Workspace, policy: Policy) -> GitVersions {
        let mut versions = GitVersions::default();
        let Some(repo) = &workspace.project.repo else { return versions };
        for entry in workspace
            .inventory
            .tracked
            .iter()
            .filter(|entry| entry.stage > 1 || (entry.stage == 0 && policy == Policy::Adopt))
        {
            let Some(page) = crate::source::paths::below(&workspace.shelf.shown, &entry.path) else { continue };
            let text = |bytes: Option<Vec<u8>>| String::from_utf8(bytes?).ok();
            if entry.stage > 0 {
                versions.conflicting.entry(page.to_owned()).or_default().extend(text(repo.read_blob(&entry.blob)));
            } else {
                versions.committed.extend(text(repo.file_at("HEAD", &entry.path)).map(|text| (page.to_owned(), text)));
            }
        }
        versions
    }
}

pub struct Saver<'w> {
    pub shelf: &'w Shelf,
    policy: Policy,
    versions: GitVersions,
    is_dry_run: bool,
}

/// What must outlive a page.
#[derive(Default)]
struct Salvage {
    notes: Vec<Note>,
    needs_copy: bool,
}

impl<'w> Saver<'w> {
    pub fn new(workspace: &'w Workspace, policy: Policy, is_dry_run: bool) -> Self {
        Saver { shelf: &workspace.shelf, policy, versions: GitVersions::read(workspace, policy), is_dry_run }
    }

    /// Whether the page may be replaced under this policy.
    pub fn may_replace(&self, page: &str) -> bool {
        self.salvage(page, None).is_ok()
    }

    fn salvage(&self, page: &str, fresh: Option<&Fresh>) -> Result<Salvage, Problem> {
        let Some(stored) = self.shelf.pages.get(page) else { return Ok(Salvage::default()) };
        let fresh = fresh.and_then(|fresh| PageText::parse(&fresh.body).ok());
        let is_newer = stored.marker().is_some_and(|marker| marker.format > super::marker::FORMAT);
        let (old, adopted) = match (stored.condition(), self.policy) {
            (Condition::Intact(old), _) => (old, Vec::new()),
            (Condition::Conflicted(sides), _) => return self.salvage_conflict(page, &sides),
            (Condition::NotCheckedOut, _) => {
                return Err(Problem::whole_file(
                    "is outside the sparse checkout; add it with `git sparse-checkout add`",
                ));
            }
            (Condition::Broken(_), Policy::Force) if !is_newer && !stored.text().is_empty() => {
                return Ok(Salvage { notes: Vec::new(), needs_copy: true });
            }
            (Condition::Broken(problem), _) => return Err(problem),
            (Condition::Edited(_), Policy::LeaveAlone) => {
                return Err(Problem::whole_file(format!("was edited outside a note, and is left alone; {REMEDY}")));
            }
            (Condition::Foreign(_), Policy::LeaveAlone) => {
                return Err(Problem::whole_file(format!("was not written by libdoc, and is left alone; {REMEDY}")));
            }
            (Condition::Edited(old) | Condition::Foreign(old), Policy::Force) => {
                return Ok(Salvage { notes: old.notes, needs_copy: true });
            }
            (Condition::Foreign(old), Policy::Adopt) => {
                let adopted = fresh.map(|fresh| adopt_foreign(&old, &fresh)).unwrap_or_default();
                (old, adopted)
            }
            (Condition::Edited(old), Policy::Adopt) => {
                let committed = self.versions.committed.get(page).and_then(|text| PageText::parse(text).ok());
                let committed = committed.filter(|it| it.marker.is_some() && !it.is_edited());
                let adopted = adopt_edits(&old, &fresh.iter().chain(&committed).collect::<Vec<_>>());
                (old, adopted)
            }
        };
        Ok(Salvage { notes: adopted.into_iter().chain(old.notes).collect(), needs_copy: false })
    }

    /// Takes the notes of both sides. Unless git shows that neither side was edited by hand, the file is also copied.
    fn salvage_conflict(&self, page: &str, sides: &[String; 2]) -> Result<Salvage, Problem> {
        let from_git: Vec<PageText> = self
            .versions
            .conflicting
            .get(page)
            .into_iter()
            .flatten()
            .filter_map(|text| PageText::parse(text).ok())
            .collect();
        if self.policy != Policy::Force && from_git.iter().any(|side| side.marker.is_none() || side.is_edited()) {
            return Err(Problem::whole_file(
                "has a merge conflict, and one side was edited outside a note; resolve it by hand, or use --force to overwrite it after saving a copy",
            ));
        }
        let in_file = [PageText::parse(&sides[0])?, PageText::parse(&sides[1])?];
        let known: rustc_hash::FxHashSet<&str> = from_git
            .iter()
            .flat_map(|side| &side.chunks)
            .flat_map(|chunk| &chunk.lines)
            .map(|line| line.text)
            .collect();
        let is_accounted_for = |side: &PageText| {
            !side.is_edited() || side.chunks.iter().flat_map(|chunk| &chunk.lines).all(|line| known.contains(line.text))
        };
        let needs_copy = !in_file.iter().all(is_accounted_for) || from_git.iter().any(PageText::is_edited);
        let [ours, theirs] = in_file;
        let is_new = |note: &Note| {
            ours.notes.iter().all(|other| other.text != note.text || other.place.heading != note.place.heading)
        };
        let added: Vec<Note> = theirs.notes.into_iter().filter(is_new).collect();
        Ok(Salvage { notes: ours.notes.into_iter().chain(added).collect(), needs_copy })
    }

    fn keep_copy(&self, page: &str, report: &mut Report) -> Result<(), Problem> {
        let names =
            (1..).map(|number| if number == 1 { format!("{page}.bak") } else { format!("{page}.{number}.bak") });
        let copy =
            names.into_iter().find(|name| self.shelf.folder.join(name).symlink_metadata().is_err()).unwrap_or_default();
        self.shelf.write(&copy, self.shelf.pages[page].text().as_bytes())?;
        report.warnings.push(Diagnostic::new(
            &self.shelf.path_of(page),
            format!("its old text is saved as {}", self.shelf.path_of(&copy)),
        ));
        Ok(())
    }

    fn reported(&self, page: &str, work: impl FnOnce(&mut Report) -> Result<Outcome, (String, Problem)>) -> Report {
        let mut report = Report::default();
        let outcome = work(&mut report)
            .unwrap_or_else(|(page, problem)| Outcome::LeftAlone(problem.in_file(&self.shelf.path_of(&page))));
        report.outcomes.push((self.shelf.path_of(page), outcome));
        report
    }

    /// The text that `save` would write. A page that may not be replaced gives no notes.
    pub fn preview(&self, page: &str, fresh: &Fresh) -> String {
        compose(fresh, &self.salvage(page, Some(fresh)).unwrap_or_default().notes, "\n").text
    }

    /// Writes `page` with its own notes and those of `moved_from`, which is then removed.
    pub fn save(&self, page: &str, fresh: &Fresh, moved_from: Option<&str>) -> Report {
        self.reported(page, |report| {
            let stored = self.shelf.pages.get(page);
            if moved_from.is_none() && matches!(stored.map(Stored::condition), Some(Condition::Intact(old)) if old.marker.as_ref() == Some(&fresh.marker)) {
                return Ok(Outcome::Unchanged);
            }
            let mut notes: Vec<Note> = Vec::new();
            for earlier in std::iter::once(page).chain(moved_from) {
                let salvage = self.salvage(earlier, Some(fresh)).map_err(|problem| (earlier.to_owned(), problem))?;
                if salvage.needs_copy && !self.is_dry_run {
                    self.keep_copy(earlier, report).map_err(|problem| (earlier.to_owned(), problem))?;
                }
                let unseen: Vec<Note> = salvage.notes.into_iter().filter(|note| !notes.contains(note)).collect();
                notes.extend(unseen);
            }
            let earlier = stored.or(moved_from.and_then(|from| self.shelf.pages.get(from)));
            let has_crlf = earlier.and_then(|it| it.text().split_inclusive('\n').next()).is_some_and(|line| line.ends_with("\r\n"));
            let composed = compose(fresh, &notes, if has_crlf { "\r\n" } else { "\n" });
            for heading in composed.lost_headings {
                report.warnings.push(Diagnostic::new(&self.shelf.path_of(page), format!("{heading} is gone; its note is kept at the top of that section, to be moved or deleted")));
            }
            if !self.is_dry_run {
                self.shelf.write(page, composed.text.as_bytes()).map_err(|problem| (page.to_owned(), problem))?;
                moved_from.map_or(Ok(()), |from| self.shelf.remove(from).map_err(|problem| (from.to_owned(), problem)))?;
            }
            Ok(moved_from.map_or(Outcome::Written, |from| Outcome::Moved { from: self.shelf.path_of(from) }))
        })
    }

    /// Removes a page whose source is gone, after moving its notes to the file of orphaned notes.
    pub fn retire(&self, page: &str) -> Report {
        let work = |report: &mut Report| {
            let salvage = self.salvage(page, None)?;
            if !salvage.notes.is_empty() {
                let message =
                    format!("its source is gone; its notes are kept in {}", self.shelf.path_of(ORPHANED_NOTES));
                report.warnings.push(Diagnostic::new(&self.shelf.path_of(page), message));
            }
            if !self.is_dry_run {
                if salvage.needs_copy {
                    self.keep_copy(page, report)?;
                }
                self.keep_orphaned_notes(page, &salvage.notes)?;
                self.shelf.remove(page)?;
            }
            Ok(Outcome::Removed)
        };
        self.reported(page, |report| work(report).map_err(|problem| (page.to_owned(), problem)))
    }

    fn keep_orphaned_notes(&self, page: &str, notes: &[Note]) -> Result<(), Problem> {
        if notes.is_empty() {
            return Ok(());
        }
        let path = self.shelf.folder.join(ORPHANED_NOTES);
        let mut text = match std::fs::read(&path) {
            _ if path.is_symlink() => {
                return Err(Problem::whole_file(format!(
                    "has notes, and {ORPHANED_NOTES} is a link; replace that with a file"
                )));
            }
            Ok(text) => text,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                b"# Orphaned notes\n\nThe sources of these notes are gone. Move each to a page, or delete it.\n"
                    .to_vec()
            }
            Err(error) => {
                return Err(Problem::whole_file(format!("has notes, and {ORPHANED_NOTES} cannot be read ({error})")));
            }
        };
        let mut section = format!("\n## {}\n", code(page.strip_suffix(".md").unwrap_or(page)));
        for note in notes {
            let heading = Some(&note.place.heading).filter(|it| !it.is_empty() && heading_of(it).is_none());
            section.extend([
                heading.map(|heading| format!("\n### {heading}\n")).unwrap_or_default(),
                format!("\n{}\n", note.text),
            ]);
        }
        // An interrupted run may have saved them already.
        if !text.windows(section.len()).any(|part| part == section.as_bytes()) {
            text.extend(section.bytes());
        }
        self.shelf.write(ORPHANED_NOTES, &text)
    }
}
