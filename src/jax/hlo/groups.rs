//! `replica_groups`, in each of its three notations.

use super::shapes::bracketed_len;
use crate::prelude::*;

const MOST_DEVICES: u64 = 1 << 20;

fn numbers(text: &str) -> Option<Vec<u64>> {
    text.split(',').map(|number| number.trim().parse().ok()).collect()
}

fn product(shape: &[u64]) -> Option<u64> {
    let total = shape.iter().try_fold(1u64, |total, &size| total.checked_mul(size));
    total.filter(|total| (1..=MOST_DEVICES).contains(total))
}

/// The content of the brackets at the start of `text`, and what follows them.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text.split_at(bracketed_len(text)?);
    Some((&inside[1..inside.len() - 1], rest))
}

/// The flat indices of an array of `shape`, after its axes are permuted into `order`.
fn transposed(shape: &[u64], order: &[usize]) -> Option<Vec<u64>> {
    product(shape).filter(|_| order.len() == shape.len() && (0..shape.len()).all(|axis| order.contains(&axis)))?;
    Some(order.iter().fold(vec![0], |positions, &axis| {
        let stride: u64 = shape[axis + 1..].iter().product();
        positions.into_iter().flat_map(|position| (0..shape[axis]).map(move |step| position + step * stride)).collect()
    }))
}

/// Expands iota notation such as `[2,4]T(1,0)`: count from 0, reshape, transpose.
fn counted(text: &str) -> Option<Vec<u64>> {
    let (shape, rest) = bracketed(text)?;
    let shape = numbers(shape)?;
    let order = match rest.strip_prefix('T') {
        Some(order) => numbers(bracketed(order)?.0)?.into_iter().map(|axis| axis as usize).collect(),
        None => (0..shape.len()).collect_vec(),
    };
    transposed(&shape, &order)
}

fn cut(devices: &[u64], size: u64) -> Option<Vec<Vec<u64>>> {
    (size > 0 && (devices.len() as u64).is_multiple_of(size))
        .then(|| devices.chunks(size as usize).map(<[u64]>::to_vec).collect())
}

/// Expands the groups at the start of `text`. `{}` means all devices.
pub fn expand(text: &str, devices: u64) -> Option<Vec<Vec<u64>>> {
    if let Some(mesh) = text.strip_prefix("mesh") {
        return over_mesh(mesh);
    }
    let (inside, rest) = bracketed(text)?;
    match rest.strip_prefix("<=") {
        Some(order) => cut(&counted(order)?, *numbers(inside)?.last()?),
        None if inside.is_empty() => Some(vec![(0..product(&[devices])?).collect()]),
        None => {
            let groups = inside.split('}').map(|group| group.trim_start_matches([',', ' ', '{']));
            groups.filter(|group| !group.is_empty()).map(numbers).collect()
        }
    }
}

/// Expands `['a'=2,'b'=4], device_ids=(…) {'a','b':(2)2}`: the listed axes move last, and each group spans them.
fn over_mesh(text: &str) -> Option<Vec<Vec<u64>>> {
    let (axes, mut rest) = bracketed(text)?;
    let mut device_ids = None;
    if let Some(ids) = rest.strip_prefix(", device_ids=") {
        let (ids, after) = bracketed(ids)?;
        (device_ids, rest) = (Some(if ids.starts_with('[') { counted(ids)? } else { numbers(ids)? }), after);
    }
    let axes = axes
        .split(',')
        .map(|axis| axis.rsplit_once('=').and_then(|(name, size)| Some((name.trim(), size.parse().ok()?))));
    let axes: Vec<(&str, u64)> = axes.collect::<Option<_>>()?;
    // Each listed axis as a range of factors: a sub-axis `(2)4` spans from 2 to 8.
    let listed = bracketed(rest.trim_start())?.0.split(',').filter(|item| !item.is_empty()).map(|item| {
        let (name, part) =
            item.trim().split_once(":(").map_or((item.trim(), None), |(name, part)| (name, part.split_once(')')));
        let axis = axes.iter().position(|(known, _)| *known == name)?;
        let (from, size): (u64, u64) =
            part.map_or(Some((1, axes[axis].1)), |(from, size)| from.parse().ok().zip(size.parse().ok()))?;
        Some((axis, from, product(&[from, size])?))
    });
    let listed: Vec<(usize, u64, u64)> = listed.collect::<Option<_>>()?;
    let mut pieces = Vec::new();
    for (axis, &(_, size)) in axes.iter().enumerate() {
        let bounds = listed.iter().filter(|(other, ..)| *other == axis).flat_map(|&(_, from, to)| [from, to]);
        for (from, to) in bounds.chain([1, size]).sorted().dedup().tuple_windows() {
            pieces.push((from > 0 && to <= size && to.is_multiple_of(from)).then_some((axis, from, to))?);
        }
    }
    let shape: Vec<u64> = pieces.iter().map(|(_, from, to)| to / from).collect();
    let spanned = listed.iter().filter(|(_, from, to)| from != to);
    let last: Vec<usize> =
        spanned.map(|range| pieces.iter().position(|piece| piece == range)).collect::<Option<_>>()?;
    let order: Vec<usize> =
        (0..pieces.len()).filter(|piece| !last.contains(piece)).chain(last.iter().copied()).collect();
    let devices = transposed(&shape, &order)?
        .into_iter()
        .map(|at| device_ids.as_ref().map_or(Some(at), |ids: &Vec<u64>| ids.get(at as usize).copied()));
    cut(&devices.collect::<Option<Vec<_>>>()?, last.iter().map(|&piece| shape[piece]).product())
}
