//! Updates the pages of what is staged or committed, whatever else the work tree holds.

use super::notes::merge::merge_pages;
use super::review::page_against_source;
use super::staleness::check::Staleness;
use super::update::update;
use super::{Outcome, Policy, Progress, Report, StoredPages, Workspace};
use crate::analyze::decode_text;
use crate::catalog::source_of;
use crate::git::staging::Change;
use crate::git::{Entry, USUAL_MARKER_SIZE};
use crate::prelude::*;
use crate::source::Project;
use crate::store;
use std::path::Path;

/// The pages among some of git's entries, updated in a temporary folder.
pub struct Snapshot<'p> {
    pub workspace: Workspace<'p>,
    pub report: Report,
    pub changes: Vec<Change>,
    /// The earlier content of each file in the folder, by its path there.
    before: BTreeMap<String, Vec<u8>>,
    _folder: tempfile::TempDir,
}

impl<'p> Snapshot<'p> {
    /// None if `entries` hold no Library.
    pub fn update(
        project: Project,
        entries: Vec<Entry>,
        uses_cache: bool,
        progress: &'p dyn Progress,
    ) -> Result<Option<Self>> {
        let (repo, output) = (project.git()?, &project.settings.output);
        if let Some(unmerged) = entries.iter().find(|entry| entry.stage > 0) {
            bail!("{}: is unmerged; resolve its conflict, and `git add` it", unmerged.path);
        }
        let files = entries.iter().filter(|entry| !entry.is_sparse && !entry.is_link);
        let (names, blobs): (Vec<&str>, Vec<&str>) =
            files.filter_map(|entry| Some((paths::below(output, &entry.path)?, &*entry.blob))).unzip();
        let with_content = |(name, bytes): (&str, Option<Vec<u8>>)| {
            Ok((name.to_owned(), bytes.with_context(|| format!("{output}/{name}: git lacks its content; fetch it"))?))
        };
        let before: BTreeMap<_, _> =
            names.into_iter().zip(repo.read_blobs(&blobs)).map(with_content).collect::<Result<_>>()?;
        if before.is_empty() {
            return Ok(None);
        }
        let folder = tempfile::tempdir_in(&repo.git_dir).context("the git directory cannot be written")?;
        for (name, bytes) in before.iter().filter(|(name, _)| !name.split('/').contains(&"..")) {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(folder.path()))
                .and_then(|()| std::fs::write(&path, bytes))?;
        }
        let workspace = Workspace::of_entries(project, entries, folder.path(), uses_cache, progress)?;
        let report = update(&workspace, &Staleness::find(&workspace, Policy::LeaveAlone)?, Policy::LeaveAlone, false);
        let stored = &workspace.stored;
        let touched = report.outcomes.iter().flat_map(|(page, outcome)| match outcome {
            Outcome::Moved { from } => vec![page, from],
            _ => vec![page],
        });
        let touched = touched.filter_map(|page| paths::below(&stored.shown, page)).chain([super::ORPHANED_NOTES]);
        let change = |name: &str| {
            let file = Some(folder.path().join(name)).filter(|file| file.exists());
            let is_same = file.as_ref().and_then(|file| std::fs::read(file).ok()).as_ref() == before.get(name);
            (!is_same).then(|| (stored.path_of(name), file))
        };
        let changes = touched.unique().filter_map(change).collect();
        Ok(Some(Snapshot { workspace, report, changes, before, _folder: folder }))
    }

    /// Makes the same changes in the work tree. A page that differs there keeps what is its own.
    pub fn copy_to_work_tree(&self) -> Result<()> {
        let real = StoredPages::locate(&self.workspace.project, None)?;
        for (path, file) in &self.changes {
            let name = paths::below(&real.shown, path).unwrap_or(path);
            self.copy(&real, name, file.as_deref())
                .with_context(|| format!("{path}: is not updated in the work tree"))?;
        }
        Ok(())
    }

    fn copy(&self, real: &StoredPages, name: &str, file: Option<&Path>) -> Result<()> {
        let (present, new) = (store::read_if_present(&real.folder.join(name))?, file.map(std::fs::read).transpose()?);
        let [old_text, own_text, new_text] =
            [self.before.get(name), present.as_ref(), new.as_ref()].map(|it| it.map(|bytes| decode_text(bytes)));
        let text = match (&own_text, &new_text) {
            (own, None) if *own == old_text => {
                let expected = String::from_utf8(present.unwrap_or_default())?;
                return real.remove(name, &expected).map(drop).map_err(|problem| anyhow!(problem.message));
            }
            (own, Some(new)) if *own == old_text => Some(new.clone()),
            (Some(own), Some(new)) => {
                let is_later =
                    |source| page_against_source(&self.workspace.project, &real.path_of(name), source).is_gt();
                let versions = [old_text.as_deref().unwrap_or_default(), own, new];
                let merged = merge_pages(versions, USUAL_MARKER_SIZE, source_of(name).is_some_and(is_later));
                merged.filter(|merged| !merged.has_conflicts).and_then(|merged| String::from_utf8(merged.bytes).ok())
            }
            _ => None,
        };
        let Some(text) = text.filter(|text| Some(text) != own_text.as_ref()) else { return Ok(()) };
        let has_crlf = present.as_ref().or(new.as_ref()).is_some_and(|bytes| bytes.contains(&b'\r'));
        let text = if has_crlf { text.replace('\n', "\r\n") } else { text };
        real.replace(name, present.as_deref(), text.as_bytes()).map(drop).map_err(|problem| anyhow!(problem.message))
    }
}
