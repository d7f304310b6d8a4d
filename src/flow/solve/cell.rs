//! The cells: sets of values that only grow, up to their limits.

use super::packed::{Packed, Unpacked};
use super::readers::ReaderList;
use super::values::{CellId, Held, Set, UNKNOWN, ValueId};
use smallvec::{SmallVec, smallvec};

/// Past a limit, [`UNKNOWN`] replaces the values, since so many are most often a mix-up.
const MOST_VALUES: usize = 200;
/// Each collection brings cells of its own, so they cost more than other values.
const MOST_COLLECTIONS: u8 = 48;

/// In the order in which a cell gives its values up.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Worth {
    Collection,
    /// It does not count toward [`MOST_COLLECTIONS`].
    CollectionOfCallables,
    Other,
}

/// Five cells in six hold one value at most, and have it in place.
pub struct Cells {
    cells: Vec<Cell>,
    sets: Vec<ValueSet>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// One value without a choice, or else a position in `Cells::sets`.
    content: Packed,
    /// The tasks to run again when it changes.
    readers: ReaderList,
}

impl Cells {
    pub fn with_capacity(capacity: usize) -> Cells {
        Cells { cells: Vec::with_capacity(capacity), sets: Vec::with_capacity(capacity / 4) }
    }

    pub fn next_id(&self) -> CellId {
        self.cells.len() as CellId
    }

    pub fn add_empty(&mut self, count: u32) {
        self.cells.resize(self.cells.len() + count as usize, Cell::default());
    }

    pub fn values(&self, cell: CellId) -> Set {
        match self.cells[cell as usize].content.get() {
            Unpacked::Empty => Set::new(),
            Unpacked::One(value) => smallvec![Held::new(value)],
            Unpacked::Many(at) => Set::from_slice(&self.sets[at as usize].values),
        }
    }

    pub fn readers(&mut self, cell: CellId) -> &mut ReaderList {
        &mut self.cells[cell as usize].readers
    }

    /// Whether the cell changed.
    pub fn add(&mut self, cell: CellId, more: &[Held], worth: impl Fn(ValueId) -> Worth) -> bool {
        let cell = &mut self.cells[cell as usize];
        let at = match (cell.content.get(), more) {
            (_, []) => return false,
            (Unpacked::Many(at), _) => at,
            (Unpacked::One(value), _) if more.iter().all(|held| held.value == value) => return false,
            (Unpacked::Empty, [first, rest @ ..]) if first.choice == 0 && rest.iter().all(|held| held == first) => {
                cell.content = Packed::new(Unpacked::One(first.value));
                return true;
            }
            (few, _) => {
                let mut set = ValueSet::default();
                if let Unpacked::One(value) = few {
                    set.add(Held::new(value), 1, &worth);
                }
                cell.content = Packed::new(Unpacked::Many(self.sets.len() as u32));
                self.sets.push(set);
                self.sets.len() as u32 - 1
            }
        };
        let set = &mut self.sets[at as usize];
        set.values[..] != *more && more.iter().filter(|&&held| set.add(held, more.len(), &worth)).count() > 0
    }
}

#[derive(Default)]
struct ValueSet {
    /// Sorted, and each value once.
    values: SmallVec<[Held; 2]>,
    /// How many it took of [`Worth::Collection`].
    collections: u8,
    /// [`UNKNOWN`] stands for all values of this worth or less.
    given_up: Option<Worth>,
}

impl ValueSet {
    /// Whether it changed. `held` is one of `together` values that are being added.
    fn add(&mut self, held: Held, together: usize, worth: impl Fn(ValueId) -> Worth) -> bool {
        let at = match self.values.binary_search_by_key(&held.value, |known| known.value) {
            // A value that gets here under two conditions needs neither.
            Ok(at) => return self.values[at].choice != held.choice && std::mem::take(&mut self.values[at].choice) != 0,
            Err(at) => at,
        };
        let own_worth = worth(held.value);
        if Some(own_worth) <= self.given_up {
            return false;
        }
        // Doubling would leave a third of the solver's largest table unused.
        if self.values.len() == self.values.capacity() {
            self.values.grow(together.min(MOST_VALUES).max(self.values.len() * 5 / 4 + 2));
        }
        self.values.insert(at, held);
        self.collections += u8::from(own_worth == Worth::Collection);
        if own_worth == Worth::Collection && self.collections > MOST_COLLECTIONS {
            self.give_up(Worth::Collection, &worth);
        }
        for next in [Worth::CollectionOfCallables, Worth::Other] {
            if self.values.len() > MOST_VALUES {
                self.give_up(next, &worth);
            }
        }
        true
    }

    fn give_up(&mut self, most: Worth, worth: impl Fn(ValueId) -> Worth) {
        self.given_up = Some(most);
        self.values.retain(|known| worth(known.value) > most && *known != UNKNOWN);
        self.values.insert(self.values.partition_point(|known| *known < UNKNOWN), UNKNOWN);
        self.values.shrink_to_fit();
    }
}
