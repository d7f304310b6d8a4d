//! Writing to disk safely, and the cache.

mod cache;
mod digest;

pub use cache::{Cache, recall, remember};
pub use digest::{Digest, digest_of};

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces `path` in one step, so that no reader and no crash ever sees half of it.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    write_with_mode(path, content, 0o666, false)
}

/// Also waits for the disk, so that not even a power cut loses it. For what cannot be made again.
pub fn write_durably(path: &Path, content: &[u8]) -> io::Result<()> {
    write_with_mode(path, content, 0o666, true)
}

/// Whether a file of this name is one that a killed run did not finish.
pub fn is_unfinished(name: &str) -> bool {
    name.starts_with(".libdoc-") && name.ends_with(".tmp")
}

pub fn write_executable(path: &Path, content: &[u8]) -> io::Result<()> {
    write_with_mode(path, content, 0o777, false)
}

/// The mode is narrowed by the umask, as for any new file.
fn write_with_mode(path: &Path, content: &[u8], mode: u32, waits: bool) -> io::Result<()> {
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
    if waits {
        file.as_file().sync_data()?;
    }
    file.persist(path).map(drop).map_err(|error| error.error)
}

/// Waits until no other run holds `folder`, and holds it until the result is dropped.
/// Where a folder cannot be locked, runs go unguarded: each write is still atomic.
pub fn lock_folder(folder: &Path) -> Option<fs::File> {
    let handle = fs::File::open(folder).ok()?;
    handle.lock().ok().map(|()| handle)
}
