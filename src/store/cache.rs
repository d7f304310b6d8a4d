//! Results kept between runs, keyed by a hash of all that they depend on. Any of it may be lost at any time.

use super::files::{is_unfinished, write_atomically};
use crate::prelude::*;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};

/// A hash of libdoc's own sources, so that no build trusts what another computed.
const BUILD: &str = env!("LIBDOC_BUILD");

pub type Digest = [u8; blake3::OUT_LEN];

pub fn digest_of(value: &impl Serialize) -> Digest {
    // Postcard fails only on a sequence of unknown length, which nothing that is hashed has.
    blake3::hash(&postcard::to_stdvec(value).unwrap_or_default()).into()
}

fn checksum(content: &[u8]) -> Digest {
    blake3::Hasher::new().update(BUILD.as_bytes()).update(content).finalize().into()
}

/// The content of a cache file, if it is undamaged and this build wrote it.
fn read(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = file.symlink_metadata().ok()?.is_file().then(|| std::fs::read(file))?.ok()?;
    let sum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
    (sum == checksum(&bytes)).then_some(bytes)
}

/// None for `file` turns the cache off.
pub fn load<T: DeserializeOwned>(file: Option<&Path>) -> Option<T> {
    postcard::from_bytes(&read(file?)?).ok()
}

/// A failure to write costs only time, so it is not reported.
pub fn save(file: Option<&Path>, value: &impl Serialize) {
    let Some((file, Ok(mut bytes))) = file.map(|file| (file, postcard::to_stdvec(value))) else { return };
    bytes.extend(checksum(&bytes));
    let ignore_file = file.with_file_name(".gitignore");
    if write_atomically(file, &bytes).is_ok() && !ignore_file.exists() {
        let _ = write_atomically(&ignore_file, b"*\n");
    }
}

/// The value in `file` if it was computed for `key`, and else a new one, which is saved.
pub fn cached<T: Serialize + DeserializeOwned>(file: Option<PathBuf>, key: Digest, compute: impl FnOnce() -> T) -> T {
    let known = load::<(Digest, T)>(file.as_deref()).filter(|(known, _)| *known == key);
    known.map(|(_, value)| value).unwrap_or_else(|| {
        let value = compute();
        save(file.as_deref(), &(key, &value));
        value
    })
}

/// A folder with a file for each value, so that one more costs one small write. None turns it off.
pub struct Cache(pub Option<PathBuf>);

impl Cache {
    pub fn get_or<T: Serialize + DeserializeOwned>(&self, key: Digest, compute: impl FnOnce() -> T) -> T {
        cached(self.0.as_ref().map(|folder| folder.join(blake3::Hash::from(key).to_string())), key, compute)
    }

    /// Removes the values of all other keys, and what a killed run left.
    pub fn retain(&self, keys: &FxHashSet<Digest>) {
        for entry in self.0.iter().flat_map(std::fs::read_dir).flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if is_unfinished(&name) || blake3::Hash::from_hex(&name).is_ok_and(|key| !keys.contains(key.as_bytes())) {
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
}
