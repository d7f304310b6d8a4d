//! Replaces or removes a file only if it still holds what was read, since an editor may save it at any moment.

use super::files::{is_absent, temporary_beside};
use crate::prelude::*;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Atomically writes `content` if `path` holds `expected` (None for no file), and returns whether it did.
/// `is_durable` syncs to disk, so that the content survives a power cut.
pub fn replace_if(path: &Path, expected: Option<&[u8]>, content: &[u8], is_durable: bool) -> io::Result<bool> {
    let new = temporary_beside(path, content, 0o666, is_durable)?;
    match expected {
        None => create(new, path),
        Some(expected) if holds(path, expected)? => swap_in(new, content, path, expected),
        Some(_) => Ok(false),
    }
}

/// Removes `path` if it holds `expected`. Returns whether it did.
pub fn remove_if(path: &Path, expected: &[u8]) -> io::Result<bool> {
    if !holds(path, expected)? {
        return Ok(false);
    }
    // An editor may save between the check and the removal, so move the file aside and check again.
    let old = temporary_beside(path, b"", 0o666, false)?;
    std::fs::rename(path, &old)?;
    let is_same = holds(&old, expected).unwrap_or(false);
    if !is_same {
        rescue(old, once(path.to_owned()).chain(backup_names(path)))?;
    }
    Ok(is_same)
}

/// Saves `content` under the first free name of `PATH.bak`, `PATH.2.bak`, …, and returns that name.
pub fn write_backup(path: &Path, content: &[u8]) -> io::Result<PathBuf> {
    let free = backup_names(path).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    if replace_if(&free, None, content, true)? { Ok(free) } else { Err(ErrorKind::AlreadyExists.into()) }
}

fn backup_names(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1..).map(|number| path.with_added_extension(if number == 1 { "bak".to_owned() } else { format!("{number}.bak") }))
}

fn holds(path: &Path, expected: &[u8]) -> io::Result<bool> {
    match path.symlink_metadata() {
        Ok(found) => Ok(found.is_file() && found.len() == expected.len() as u64 && std::fs::read(path)? == expected),
        Err(error) if is_absent(&error) => Ok(false),
        Err(error) => Err(error),
    }
}

fn create(new: TempPath, path: &Path) -> io::Result<bool> {
    match new.persist_noclobber(path) {
        Ok(()) => Ok(true),
        Err(_) if path.symlink_metadata().is_ok() => Ok(false),
        // Some file systems support only a rename that overwrites.
        Err(refused) => Ok(refused.path.persist(path).map(|()| true)?),
    }
}

/// Atomically swaps the two files, and swaps them back if the old one changed after the caller's check.
fn swap_in(new: TempPath, content: &[u8], path: &Path, expected: &[u8]) -> io::Result<bool> {
    if exchange(&new, path).is_err() {
        return Ok(new.persist(path).map(|()| true)?);
    }
    let taken_out = new;
    if holds(&taken_out, expected).unwrap_or(false) {
        return Ok(true);
    }
    if exchange(&taken_out, path).is_err() || !holds(&taken_out, content).unwrap_or(false) {
        rescue(taken_out, backup_names(path))?;
    }
    Ok(false)
}

/// Keeps a temporary file that holds the user's text, by renaming it to the first free name in `names`.
fn rescue(file: TempPath, mut names: impl Iterator<Item = PathBuf>) -> io::Result<()> {
    std::fs::rename(file.keep()?, names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default())
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_save_after_the_last_look_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let page = folder.path().join("page.md");
        std::fs::write(&page, "saved meanwhile").unwrap();
        let new = temporary_beside(&page, b"new", 0o666, false).unwrap();
        assert!(!swap_in(new, b"new", &page, b"as read").unwrap());
        assert_eq!(std::fs::read_to_string(&page).unwrap(), "saved meanwhile");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
