//! Shapes and shardings, as HLO text writes them.

use crate::prelude::*;
/// The length of the bracketed text at the start of `text`.
pub fn bracketed_len(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closing = text.bytes().position(|byte| {
        depth += i64::from(matches!(byte, b'(' | b'{' | b'[')) - i64::from(matches!(byte, b')' | b'}' | b']'));
        depth <= 0
    });
    closing.filter(|&at| at > 0).map(|at| at + 1)
}

/// The second item of a tuple shape.
pub fn second_item(tuple: &str) -> Option<&str> {
    let mut depth = 0;
    let mut items = tuple.strip_prefix('(')?.strip_suffix(')')?.split(|character| {
        depth += i64::from("({[".contains(character)) - i64::from(")}]".contains(character));
        character == ',' && depth == 0
    });
    items.nth(1).map(str::trim)
}

/// The arrays in a shape, each as its element type and its dimensions.
fn arrays(shape: &str) -> impl Iterator<Item = (&str, &str)> {
    shape.split_inclusive(']').filter_map(|part| {
        let (before, dimensions) = part.strip_suffix(']')?.rsplit_once('[')?;
        Some((before.rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?, dimensions))
    })
}

/// The shape without layouts and comments.
pub fn plain(shape: &str) -> String {
    let arrays: Vec<String> = arrays(shape).map(|(element, dimensions)| format!("{element}[{dimensions}]")).collect();
    if arrays.len() == 1 { arrays.concat() } else { format!("({})", arrays.join(", ")) }
}

/// The shape's size in bytes. None if an element type or a dimension is not recognised.
pub fn bytes(shape: &str) -> Option<u64> {
    let mut sizes = arrays(shape).map(|(element, dimensions)| {
        let width = element.strip_prefix("bf").or(element.strip_prefix(['f', 's', 'u', 'c']));
        let bits: u64 = match element {
            "pred" => 8,
            "token" => 0,
            _ => width?.split('e').next()?.parse().ok()?,
        };
        let mut extents = dimensions
            .split(',')
            .filter(|size| !size.is_empty())
            .map(|size| size.trim_start_matches("<=").parse::<u64>().ok());
        Some(extents.try_fold(bits, |total, extent| total.checked_mul(extent?))?.div_ceil(8))
    });
    let first = sizes.next()??;
    sizes.try_fold(first, |total, size| total.checked_add(size?))
}

/// Describes a sharding such as `{devices=[2,1,4]<=[8] last_tile_dim_replicate}` in words.
pub fn sharding_in_words(sharding: &str) -> String {
    if let Some((_, dimensions)) = sharding.strip_prefix("{mesh[").and_then(|rest| rest.split_once("], ")) {
        let Some((dimensions, _)) = dimensions.strip_prefix('[').and_then(|rest| rest.split_once(']')) else {
            return dimensions.trim_end_matches('}').to_owned();
        };
        let axes = dimensions.split('}').map(|axes| axes.trim_start_matches([',', ' ', '{']).replace('\'', ""));
        let sharded = axes.enumerate().filter(|(_, axes)| !axes.is_empty());
        let splits = sharded.map(|(axis, axes)| format!("axis {axis} sharded over {axes}")).join(", ");
        return non_empty(splits).unwrap_or("replicated".to_owned());
    }
    let tiles = sharding.strip_prefix("{devices=[").filter(|_| !sharding.contains("last_tile_dims"));
    let Some((tiles, _)) = tiles.and_then(|rest| rest.split_once(']')) else {
        return sharding.trim_matches(['{', '}']).to_owned();
    };
    let mut tiles: Vec<&str> = tiles.split(',').collect();
    let copies = tiles.pop_if(|_| sharding.contains("last_tile_dim_replicate"));
    let copies = copies.map(|count| format!("each piece on {count} devices"));
    let splits = tiles.iter().enumerate().filter(|(_, ways)| **ways != "1");
    let splits = splits.map(|(axis, ways)| format!("axis {axis} sharded {ways} ways"));
    splits.chain(copies).join(", ")
}
