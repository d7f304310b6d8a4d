//! Tells a long-running command whether any file of a workspace has changed, in a few milliseconds.
//!
//! It polls, which unlike file events works on network drives and in containers.

use super::Workspace;
use crate::prelude::*;
use crate::settings;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// The coarsest clock of a file system. Two writes within this time may leave the same time stamp.
const CLOCK_STEP: Duration = Duration::from_secs(2);

pub struct Watch {
    entries: Vec<Entry>,
    /// Something changed while the workspace was being opened.
    is_outdated: bool,
}

struct Entry {
    path: PathBuf,
    stamp: Option<Stamp>,
    /// A hash of the content, for as long as the stamp is too recent to prove anything.
    content: Option<blake3::Hash>,
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    size: u64,
    changed: SystemTime,
}

/// The time of the inode's last change, which unlike that of the content no program can set back.
#[cfg(unix)]
fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
fn change_time(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

impl Stamp {
    fn of(path: &Path) -> Option<Stamp> {
        let metadata = path.symlink_metadata().ok()?;
        Some(Stamp { size: metadata.len(), changed: change_time(&metadata).unwrap_or(SystemTime::UNIX_EPOCH) })
    }

    fn is_recent(self, now: SystemTime) -> bool {
        now.duration_since(self.changed).is_ok_and(|age| age < CLOCK_STEP)
    }
}

/// Of a folder, the names in it.
fn content_hash(path: &Path) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => _ = hasher.update(&std::fs::read(path).unwrap_or_default()),
        Ok(metadata) if metadata.is_dir() => {
            let names = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.file_name());
            names.sorted().for_each(|name| _ = hasher.update(name.as_encoded_bytes()).update(b"/"));
        }
        _ => {}
    }
    hasher.finalize()
}

impl Watch {
    /// Call it before any source is read. `opened` is a time before the workspace was opened.
    pub fn new(Workspace { project, inventory, .. }: &Workspace, opened: SystemTime) -> Watch {
        let (root, settings) = (&project.root, &project.settings);
        let named = chain!(
            inventory.files.iter().map(|file| &*file.path),
            inventory.folders.iter().map(String::as_str),
            [settings::FILE_NAME],
            settings.profile_file()
        );
        let ignore_files = inventory.folders.iter().map(|folder| root.join(folder).join(".gitignore"));
        let own_folders = chain([&settings.output], &settings.templates).map(|folder| root.join(folder));
        let own_files = own_folders.flat_map(|folder| walkdir::WalkDir::new(folder).into_iter().flatten());
        let all = chain!(
            named.map(|path| root.join(path)),
            ignore_files.filter(|file| file.exists()),
            own_files.map(|entry| entry.into_path()),
            project.repo.iter().map(|repo| repo.git_dir.join("index"))
        );
        let entry = |path: PathBuf| {
            let stamp = Stamp::of(&path);
            let is_recent = stamp.is_some_and(|stamp| stamp.is_recent(SystemTime::now()));
            Entry { content: is_recent.then(|| content_hash(&path)), path, stamp }
        };
        let entries: Vec<Entry> = all.collect_vec().into_par_iter().map(entry).collect();
        let meanwhile = opened..SystemTime::now();
        let is_outdated = entries.iter().filter_map(|entry| entry.stamp).any(|it| meanwhile.contains(&it.changed));
        Watch { entries, is_outdated }
    }

    pub fn has_changed(&mut self) -> bool {
        let now = SystemTime::now();
        let differs = |entry: &mut Entry| {
            let differs = Stamp::of(&entry.path) != entry.stamp
                || entry.content.is_some_and(|known| known != content_hash(&entry.path));
            entry.content.take_if(|_| entry.stamp.is_none_or(|stamp| !stamp.is_recent(now)));
            differs
        };
        self.is_outdated = self.is_outdated || self.entries.par_iter_mut().any(differs);
        self.is_outdated
    }
}
