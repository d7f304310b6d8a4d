//! Fits an answer into a number of bytes, and says what is left out and where it goes on.
//!
//! An offset is a position in the whole text, so any call can go on from any of them.

use crate::markdown::shortened;
use crate::prelude::*;

/// The room that is kept for the last line, which says how to go on.
const CLOSING_BYTES: usize = 420;
const FEWEST_ITEMS: usize = 2;
const MOST_ITEMS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Titles, each with indented lines or bullets under it.
    Lists,
    Prose,
}

/// As much of `text` from `offset` as fits in `limit` bytes.
pub fn abridged(text: &str, layout: Layout, offset: usize, limit: usize) -> String {
    let start = text.floor_char_boundary(offset);
    if offset >= text.len() && offset > 0 {
        return format!("[The answer ends at byte {}. If the code has changed, ask again from the start.]", text.len());
    } else if text.len() - start <= limit {
        return text[start..].to_owned();
    }
    let room = limit.saturating_sub(CLOSING_BYTES);
    let mut drafts = (FEWEST_ITEMS..=MOST_ITEMS).rev().map(|most| with_short_lists(text, most));
    let fitting = (start == 0 && layout == Layout::Lists).then(|| drafts.find(|(draft, _)| draft.len() <= room));
    match fitting.flatten() {
        Some((draft, Some(next))) => {
            format!("{draft}\n[Lists are shortened. For the rest, in full, call again with offset={next}.]")
        }
        _ => cut(text, start, room),
    }
}

fn is_item(line: &str) -> bool {
    line.starts_with([' ', '\t']) || line.starts_with("- ")
}

/// The text with at most `most` lines in each list, and the offset of the first line that is left out.
fn with_short_lists(text: &str, most: usize) -> (String, Option<usize>) {
    let (mut draft, mut first_gap, mut at) = (String::new(), None, 0);
    let length = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    for lines in text.split_inclusive('\n').collect_vec().chunk_by(|a, b| is_item(a) && is_item(b)) {
        let (shown, left) = lines.split_at(if lines.len() > most + 1 { most } else { lines.len() });
        draft.extend(shown.iter().copied());
        if !left.is_empty() {
            let gap = at + length(shown);
            draft += &format!("  [{} more lines, at offset={gap}]\n", left.len());
            first_gap.get_or_insert(gap);
        }
        at += length(lines);
    }
    (draft, first_gap)
}

/// Whole lines from `start`, and the titles of what comes later.
fn cut(text: &str, start: usize, room: usize) -> String {
    let rest = &text[start..];
    let head = &rest[..rest.floor_char_boundary(room)];
    let (shown, left) = rest.split_at(head.rfind('\n').map_or(head.len(), |at| at + 1));
    let is_title = |line: &&str| line.starts_with("## ") || (!is_item(line) && line.ends_with([':', ')']));
    let has_sections = text.contains("\n## ");
    let titles = left.lines().filter(is_title).filter(|line| !has_sections || line.starts_with("## "));
    let titles = titles.map(|title| shortened(title.trim_start_matches("## ").trim_end_matches(':'), 60)).join("; ");
    let titles = non_empty(titles).map(|all| {
        let end = all.floor_char_boundary(CLOSING_BYTES - 150);
        format!(" Still to come: {}{}.", &all[..end], optional(end < all.len(), "…"))
    });
    format!(
        "{shown}\n[Cut, with {} lines to go.{} Ask for less, or call again with offset={}.]",
        left.lines().count(),
        titles.unwrap_or_default().replace("offset=", "offset "),
        start + shown.len()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn following_the_offsets_gives_every_line_within_the_limit(
            lines in prop::collection::vec(("(|  |- |## )", "[aé ]{0,90}:?"), 0..70),
            layout in prop::sample::select(vec![Layout::Lists, Layout::Prose]),
        ) {
            let text = lines.iter().enumerate().map(|(at, (start, words))| format!("{start}<{at}>{words}")).join("\n");
            let (mut seen, mut offset) = (String::new(), Some(0));
            while let Some(at) = offset {
                let part = abridged(&text, layout, at, 1000);
                prop_assert!(part.len() <= 1000, "{part}");
                offset = part.rsplit_once("offset=").and_then(|(_, rest)| rest.trim_end_matches(['.', ']']).parse().ok());
                prop_assert!(offset.is_none_or(|next| next > at));
                seen += &part;
            }
            prop_assert!(text.lines().all(|line| seen.contains(line)));
        }
    }
}
