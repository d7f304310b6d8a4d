//! Reading and writing one file.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces `path` in one step, so that no reader and no crash ever sees half of it.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    Ok(temporary_beside(path, content, 0o666, false)?.persist(path)?)
}

/// Whether `error` proves that there is nothing at a path. Any other error says nothing about what is there.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// None only if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if is_absent(&error) => Ok(None),
        read => read.map(Some),
    }
}

/// Whether a file of this name is one that a killed run did not finish.
pub fn is_unfinished(name: &str) -> bool {
    name.starts_with(".libdoc-") && name.ends_with(".tmp")
}

pub fn write_executable(path: &Path, content: &[u8]) -> io::Result<()> {
    Ok(temporary_beside(path, content, 0o777, false)?.persist(path)?)
}

/// The mode is narrowed by the umask, as for any new file.
pub(super) fn temporary_beside(
    path: &Path,
    content: &[u8],
    mode: u32,
    is_durable: bool,
) -> io::Result<tempfile::TempPath> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    builder.prefix(".libdoc-").suffix(".tmp");
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    let _ = mode;
    let mut file = builder
        .tempfile_in(folder)
        .or_else(|_| fs::create_dir_all(folder).and_then(|()| builder.tempfile_in(folder)))?;
    file.as_file_mut().write_all(content)?;
    if is_durable {
        file.as_file().sync_data()?;
    }
    Ok(file.into_temp_path())
}

/// Waits until no other run holds `folder`, and holds it until the result is dropped.
/// Where a folder cannot be locked, runs go unguarded: each write is still atomic.
pub fn lock_folder(folder: &Path) -> Option<fs::File> {
    let handle = fs::File::open(folder).ok()?;
    handle.lock().ok().map(|()| handle)
}

/// What to tell the user about a file, after its name.
pub fn read_fault(error: &io::Error) -> String {
    format!("cannot be read ({error}); check its permissions")
}

/// Removes the folders between `top` and `file` that are empty.
pub fn remove_empty_folders(top: &Path, file: &Path) {
    let mut folders = file.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
    let _ = folders.try_for_each(|folder| fs::remove_dir(top.join(folder)));
}
