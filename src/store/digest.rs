//! A strong hash of any value.

use std::hash::{Hash, Hasher};

pub type Digest = [u8; 16];

/// BLAKE3 is fast only on long inputs, so the many short writes are gathered first.
struct Gatherer(Vec<u8>);

impl Hasher for Gatherer {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        u64::from_le_bytes(first_bytes(&self.0))
    }
}

fn first_bytes<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|at| hash.as_bytes()[at])
}

pub fn digest_of(value: &impl Hash) -> Digest {
    let mut gatherer = Gatherer(Vec::new());
    value.hash(&mut gatherer);
    first_bytes(&gatherer.0)
}
