//! Results kept between runs, keyed by a hash of all that they depend on. Any of it may be lost at any time.

use super::write_atomically;
use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// A hash of libdoc's own sources, so that no build trusts what another computed.
const BUILD: &str = env!("LIBDOC_BUILD");

const KEY_LEN: usize = blake3::OUT_LEN;
const CHECKSUM_LEN: usize = 8;

type Key = [u8; KEY_LEN];

struct Record {
    range: Range<usize>,
    is_used: AtomicBool,
}

/// One file of records: key, checksum, length, value.
#[derive(Default)]
pub struct Cache {
    /// None turns the cache off.
    file: Option<PathBuf>,
    stored: Vec<u8>,
    records: FxHashMap<Key, Record>,
    added: Mutex<Vec<u8>>,
}

fn checksum(key: &Key, value: &[u8]) -> [u8; KEY_LEN] {
    *blake3::keyed_hash(key, value).as_bytes()
}

impl Cache {
    pub fn open(file: Option<PathBuf>) -> Cache {
        let stored = file
            .as_ref()
            .filter(|file| file.symlink_metadata().is_ok_and(|it| it.is_file()))
            .and_then(|file| std::fs::read(file).ok())
            .filter(|it| it.starts_with(BUILD.as_bytes()))
            .unwrap_or_default();
        let mut records = FxHashMap::default();
        let mut at = BUILD.len();
        while let Some((key, rest)) = stored.get(at..).and_then(<[u8]>::split_first_chunk::<KEY_LEN>) {
            let Some(len) = rest.get(CHECKSUM_LEN..).and_then(<[u8]>::first_chunk::<4>) else { break };
            let end = at + KEY_LEN + CHECKSUM_LEN + 4 + u32::from_le_bytes(*len) as usize;
            if end <= stored.len() {
                records.insert(*key, Record { range: at..end, is_used: AtomicBool::new(false) });
            }
            at = end;
        }
        Cache { file, stored, records, added: Mutex::default() }
    }

    pub fn get<'c, T: Deserialize<'c>>(&'c self, key: &blake3::Hash) -> Option<T> {
        let record = self.records.get(key.as_bytes())?;
        let (sum, rest) = self.stored[record.range.clone()][KEY_LEN..].split_at(CHECKSUM_LEN);
        let value = Some(&rest[4..]).filter(|value| checksum(key.as_bytes(), value).starts_with(sum))?;
        record.is_used.store(true, Ordering::Relaxed);
        postcard::from_bytes(value).ok()
    }

    pub fn put<T: Serialize>(&self, key: &blake3::Hash, value: &T) {
        if self.file.is_some()
            && let Ok(value) = postcard::to_stdvec(value)
        {
            let sum = checksum(key.as_bytes(), &value);
            if let Ok(mut added) = self.added.lock() {
                for part in [key.as_bytes(), &sum[..CHECKSUM_LEN], &(value.len() as u32).to_le_bytes(), &value] {
                    added.extend_from_slice(part);
                }
            }
        }
    }

    /// Keeps what this run used or added. A failure to write costs only time, so it is not reported.
    pub fn save(self) {
        let (Some(file), Ok(added)) = (&self.file, self.added.into_inner()) else { return };
        if added.is_empty() {
            return;
        }
        let used = self.records.values().filter(|record| record.is_used.load(Ordering::Relaxed));
        // Of two records with one key, the later counts.
        let kept = used.map(|it| &self.stored[it.range.clone()]);
        let parts: Vec<&[u8]> = [BUILD.as_bytes()].into_iter().chain(kept).chain([&added[..]]).collect();
        if write_atomically(file, &parts.concat()).is_ok() && !file.with_file_name(".gitignore").exists() {
            let _ = write_atomically(&file.with_file_name(".gitignore"), b"*\n");
        }
    }
}

/// The one value in a cache file of its own.
pub fn recall<T: DeserializeOwned>(file: Option<PathBuf>) -> Option<T> {
    Cache::open(file).get(&blake3::hash(b""))
}

pub fn remember(file: Option<PathBuf>, value: &impl Serialize) {
    let cache = Cache { file, ..Cache::default() };
    cache.put(&blake3::hash(b""), value);
    cache.save();
}
