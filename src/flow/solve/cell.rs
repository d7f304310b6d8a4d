//! A set of values that only grows, up to its limits.

use super::readers::ReaderList;
use super::values::{Held, UNKNOWN, ValueId};
use smallvec::SmallVec;

/// Past a limit, [`UNKNOWN`] replaces the values, since so many are most often a mix-up.
const MOST_VALUES: usize = 200;
/// Each collection brings cells of its own, so they cost more than other values.
const MOST_COLLECTIONS: u8 = 48;

#[derive(Default)]
pub struct Cell {
    /// Sorted, and each value once.
    pub values: SmallVec<[Held; 2]>,
    /// The tasks to run again when it changes.
    pub readers: ReaderList,
    collections: u8,
    is_full: bool,
}

impl Cell {
    /// Whether it changed.
    pub fn add(&mut self, held: Held, is_collection: impl Fn(ValueId) -> bool) -> bool {
        let at = match self.values.binary_search_by_key(&held.value, |known| known.value) {
            // A value that gets here under two conditions needs neither.
            Ok(at) => return self.values[at].choice != held.choice && std::mem::take(&mut self.values[at].choice) != 0,
            Err(_) if self.is_full || (self.collections > MOST_COLLECTIONS && is_collection(held.value)) => {
                return false;
            }
            Err(at) => at,
        };
        self.values.insert(at, held);
        self.collections += u8::from(is_collection(held.value));
        self.is_full = self.values.len() > MOST_VALUES;
        if self.is_full || (self.collections > MOST_COLLECTIONS && is_collection(held.value)) {
            self.values.retain(|known| !self.is_full && !is_collection(known.value) && *known != UNKNOWN);
            self.values.insert(self.values.partition_point(|known| *known < UNKNOWN), UNKNOWN);
        }
        true
    }
}
