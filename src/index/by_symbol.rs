//! A list for each symbol of the repository, all in one vector.

use super::{Files, SymbolRef};
use crate::prelude::*;

pub struct BySymbol<T> {
    /// By file, the number of its first symbol among all.
    first_symbols: Vec<u32>,
    /// By that number, where its list starts. One more entry ends the last list.
    starts: Vec<u32>,
    items: Vec<T>,
}

/// The sum of the counts before each, and then of all.
fn running_sums(counts: impl Iterator<Item = u32>) -> Vec<u32> {
    counts.chain([0]).scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect()
}

impl<T: Copy> BySymbol<T> {
    /// Each list keeps the order of `items`.
    pub fn new(files: &Files, items: impl Iterator<Item = (SymbolRef, T)> + Clone) -> Self {
        let first_symbols = running_sums(files.list.iter().map(|source| source.module.symbols.len() as u32));
        let number = |symbol: SymbolRef| first_symbols[symbol.file.0 as usize] as usize + symbol.id.index();
        let mut counts = vec![0; first_symbols[files.list.len()] as usize];
        items.clone().for_each(|(symbol, _)| counts[number(symbol)] += 1);
        let starts = running_sums(counts.into_iter());
        let (mut sorted, mut next) =
            (without_spare_room(items.clone().map(|(_, item)| item).collect()), starts.clone());
        for (symbol, item) in items {
            sorted[next[number(symbol)] as usize] = item;
            next[number(symbol)] += 1;
        }
        BySymbol { first_symbols, starts, items: sorted }
    }

    pub fn of(&self, symbol: SymbolRef) -> &[T] {
        let number = self.first_symbols[symbol.file.0 as usize] as usize + symbol.id.index();
        &self.items[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
