//! The modules that a run passes through, in the order in which one leads to the next.

use super::listing::Listing;
use super::reading::magnitude;
use crate::facts::prelude::*;
use crate::flow::{Edge, Node, start_of};
use std::collections::VecDeque;

#[derive(Default)]
struct Arrival<'c> {
    /// How much of the file's code can run.
    size: usize,
    /// The first call from each other file, in the order of the run.
    calls: IndexMap<FileId, &'c Edge>,
}

/// Up to `length` files after `start`, each with the call that leads into it. They are those in which most code runs,
/// for most callers and deepest in the run, with the files on the way there.
pub(super) fn follow<'c>(listing: &Listing<'c>, start: FileId, length: usize) -> Vec<(FileId, &'c Edge)> {
    let arrivals = arrivals(listing, start);
    let own_weight = |file: &FileId| magnitude(arrivals[file].size) + magnitude(arrivals[file].calls.len());
    let imports = |from: FileId, file: FileId| listing.code.index.graph.dependencies(from).contains_key(&file);
    // A file follows the start if that calls it, and else the weightiest caller that the run gets to before it. A caller
    // that does not import it is a wrapper, and comes last.
    let call_into = |file: FileId| {
        let calls = arrivals[&file]
            .calls
            .iter()
            .filter(|(from, _)| arrivals.get_index_of(*from) < arrivals.get_index_of(&file));
        calls
            .min_by_key(|(from, _)| (**from != start, !imports(**from, file), Reverse(own_weight(from))))
            .map(|(_, call)| *call)
    };
    let calls: FxHashMap<FileId, &Edge> = arrivals.keys().filter_map(|&file| Some((file, call_into(file)?))).collect();
    let way_to = |last: FileId| successors(Some(last), |file| Some(calls.get(file)?.file)).collect_vec();
    let weight = |file: &FileId| 2 * own_weight(file) + way_to(*file).len() as u32;
    let mut chosen = indexmap::IndexSet::from([start]);
    for &file in arrivals.keys().sorted_by_cached_key(|file| Reverse(weight(file))) {
        let new = way_to(file).into_iter().rev().filter(|file| !chosen.contains(file)).collect_vec();
        chosen.extend(Some(new).filter(|new| chosen.len() + new.len() <= length + 1).unwrap_or_default());
    }
    // Each file is followed by those that it leads to, the deepest branch first.
    let depth_below = |file: FileId| {
        chosen.iter().map(|&other| way_to(other)).filter(|way| way.contains(&file)).map(|way| way.len()).max()
    };
    let order = |file: &FileId| {
        way_to(*file).into_iter().rev().map(|it| (Reverse(depth_below(it)), chosen.get_index_of(&it))).collect_vec()
    };
    chosen.iter().copied().sorted_by_cached_key(order).filter_map(|file| Some((file, *calls.get(&file)?))).collect()
}

/// In the order of how many other files the run must enter first.
fn arrivals<'c>(listing: &Listing<'c>, start: FileId) -> IndexMap<FileId, Arrival<'c>> {
    let (index, calls) = (&listing.code.index, &listing.code.calls);
    let mut pending: VecDeque<(Node, Option<&Edge>)> =
        start_of(index, start).into_iter().map(|node| (node, None)).collect();
    let (mut arrivals, mut seen) = (IndexMap::default(), FxHashSet::default());
    while let Some((node, call)) = pending.pop_front() {
        let arrival: &mut Arrival = arrivals.entry(node.file).or_default();
        call.filter(|call| call.file != node.file)
            .into_iter()
            .for_each(|call| _ = arrival.calls.entry(call.file).or_insert(call));
        if !seen.insert(node) {
            continue;
        }
        arrival.size +=
            node.symbol().filter(|&it| index[it].kind.is_function()).map_or(0, |it| index[it].size() as usize);
        for (next, edge) in
            calls.onward(index, node).into_iter().filter(|(_, edge)| edge.is_none_or(|it| !it.is_forwarded))
        {
            if next.file == node.file {
                pending.push_front((next, edge));
            } else if listing.files.binary_search(&next.file).is_ok() && !index[next.file].is_test {
                pending.push_back((next, edge));
            }
        }
    }
    arrivals
}
