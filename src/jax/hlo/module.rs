//! A compiled module, as far as libdoc reads it.

use crate::prelude::*;
use std::sync::Arc;

/// The ids of the devices in each group. Shared, since thousands of collectives may list the same thousands of devices.
pub type Groups = Arc<[Vec<u64>]>;

#[derive(Default, Serialize)]
pub struct HloModule {
    pub name: String,
    pub num_partitions: u64,
    pub device: Option<String>,
    pub memory_bytes: Option<u64>,
    /// False if some of the text could not be read, so that totals are too low.
    pub complete: bool,
    pub inputs: Vec<Input>,
    /// Sorted by traffic, largest first.
    pub collectives: Vec<Collective>,
}

#[derive(Serialize)]
pub struct Input {
    pub name: String,
    /// The shape on one device.
    pub shape: String,
    /// The sharding, described in words. None if the dump gives none.
    pub sharding: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Collective {
    pub name: String,
    pub kind: String,
    pub shape: String,
    /// The result's size on one device, for one execution.
    pub bytes: u64,
    pub executions: u64,
    /// False inside a branch, or a loop with an unknown trip count; each of those counts as one execution.
    pub executions_known: bool,
    pub groups: Option<Groups>,
    /// True if the program called the collective, false if the compiler inserted it.
    pub explicit: bool,
    /// The JAX operation that it came from.
    pub operation: Option<String>,
    pub source_file: Option<String>,
    pub source_line: Option<u32>,
    /// The source file in this repository, and the function at that line.
    pub path: Option<String>,
    pub symbol: Option<String>,
    /// The Python stack, innermost frame first.
    #[serde(skip)]
    pub(super) frames: Vec<(String, u32)>,
}

impl Collective {
    pub fn traffic(&self) -> u64 {
        self.bytes.saturating_mul(self.executions)
    }

    pub fn group_size(&self) -> Option<usize> {
        Some(self.groups.as_ref()?.first()?.len())
    }
}
