//! Results kept between runs, keyed by a hash of all that they depend on. Any of it may be lost at any time.

use super::files::write_atomically;
use crate::prelude::*;
use serde::de::DeserializeOwned;
use serde_bytes::Bytes;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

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
    let mut bytes = std::fs::read(Some(file).filter(|file| file.is_file() && !file.is_symlink())?).ok()?;
    let sum = bytes.split_off(bytes.len().checked_sub(blake3::OUT_LEN)?);
    (sum == checksum(&bytes)).then_some(bytes)
}

/// None for `file` turns the cache off.
pub fn load<T: DeserializeOwned>(file: Option<&Path>) -> Option<T> {
    postcard::from_bytes(&read(file?)?).ok()
}

/// A failure to write costs only time, so it is not reported.
pub fn save(file: Option<&Path>, value: &impl Serialize) {
    let Some(file) = file else { return };
    let size = postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default()).unwrap_or(0);
    let Ok(mut bytes) = postcard::to_extend(value, Vec::with_capacity(size + blake3::OUT_LEN)) else { return };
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

/// Many values in one file, each decoded by the thread that asks for it.
pub struct Cache {
    file: Option<PathBuf>,
    content: Vec<u8>,
    /// Where each value stands in `content`.
    stored: FxHashMap<Digest, Range<usize>>,
    added: Mutex<Vec<(Digest, Vec<u8>)>>,
}

impl Cache {
    pub fn open(file: Option<PathBuf>) -> Cache {
        let content = file.as_deref().and_then(read).unwrap_or_default();
        let entries: Vec<(Digest, &Bytes)> = postcard::from_bytes(&content).unwrap_or_default();
        let range = |value: &Bytes| {
            let start = value.as_ptr().addr() - content.as_ptr().addr();
            start..start + value.len()
        };
        let stored = entries.into_iter().map(|(key, value)| (key, range(value))).collect();
        Cache { file, content, stored, added: Mutex::default() }
    }

    pub fn get_or<T: Serialize + DeserializeOwned>(&self, key: Digest, compute: impl FnOnce() -> T) -> T {
        self.stored.get(&key).and_then(|range| postcard::from_bytes(&self.content[range.clone()]).ok()).unwrap_or_else(
            || {
                let value = compute();
                if let (Some(Ok(bytes)), Ok(mut added)) =
                    (self.file.as_ref().map(|_| postcard::to_stdvec(&value)), self.added.lock())
                {
                    added.push((key, bytes));
                }
                value
            },
        )
    }

    /// Saves the values of `keys`, if any of them is new.
    pub fn save(self, keys: &FxHashSet<Digest>) {
        if let Some(added) = self.added.into_inner().ok().filter(|added| !added.is_empty()) {
            let kept = self.stored.iter().filter(|(key, _)| keys.contains(*key));
            let kept = kept.map(|(key, range)| (key, Bytes::new(&self.content[range.clone()])));
            let all = kept.chain(added.iter().map(|(key, value)| (key, Bytes::new(value))));
            save(self.file.as_deref(), &all.collect_vec());
        }
    }
}
