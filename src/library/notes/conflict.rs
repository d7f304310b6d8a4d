//! The markers that git leaves in a file that it could not merge.

use std::ops::Range;

const SHORTEST_MARKER: usize = 7;

pub struct Conflict {
    /// From the first marker to the end of the last.
    pub whole: Range<usize>,
    /// Ours and theirs.
    sides: [Range<usize>; 2],
}

/// A conflict whose closing marker has not been reached yet.
struct Open {
    marker_len: usize,
    first_line: Range<usize>,
    /// The offset of the `|||||||` marker, in the diff3 and zdiff3 styles.
    base: Option<usize>,
    separator: Option<Range<usize>>,
}

/// The character and length of a conflict marker.
fn marker_of(line: &str) -> Option<(char, usize)> {
    let sign = line.chars().next().filter(|c| "<|=>".contains(*c))?;
    let label = line.trim_start_matches(sign);
    let len = line.len() - label.len();
    (len >= SHORTEST_MARKER && (label.trim().is_empty() || (sign != '=' && label.starts_with(' '))))
        .then_some((sign, len))
}

/// The conflicts in `text`, in order. A nested conflict counts as part of the side that contains it.
pub fn find(text: &str) -> Vec<Conflict> {
    let (mut found, mut open, mut end) = (Vec::<Conflict>::new(), Vec::<Open>::new(), 0);
    if !text.contains("<<<<<<< ") {
        return found;
    }
    for line in text.split_inclusive('\n') {
        let place = end..end + line.len();
        end = place.end;
        let Some((sign, marker_len)) = marker_of(line) else { continue };
        match (sign, open.last_mut().filter(|conflict| conflict.marker_len == marker_len)) {
            ('<', _) => open.push(Open { marker_len, first_line: place, base: None, separator: None }),
            ('|', Some(Open { base: base @ None, separator: None, .. })) => *base = Some(place.start),
            ('=', Some(Open { separator: separator @ None, .. })) => *separator = Some(place),
            ('>', Some(Open { first_line, base, separator: Some(separator), .. })) => {
                let sides = [first_line.end..base.unwrap_or(separator.start), separator.end..place.start];
                found.truncate(found.partition_point(|conflict| conflict.whole.start < first_line.start));
                found.push(Conflict { whole: first_line.start..place.end, sides });
                open.pop();
            }
            _ => {}
        }
    }
    found
}

/// Our and their version of `text`.
pub fn sides(text: &str, conflicts: &[Conflict]) -> [String; 2] {
    [0, 1].map(|side| {
        let (mut version, mut copied) = (String::new(), 0);
        for conflict in conflicts {
            version.extend([&text[copied..conflict.whole.start], &text[conflict.sides[side].clone()]]);
            copied = conflict.whole.end;
        }
        version + &text[copied..]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn each_side_comes_back_as_it_was(
            parts in prop::collection::vec(prop::sample::select(vec![
                "", "word\n", "```\n", "========\n", "é\r\n", "<<<<<<< a\n1\n=======\n2\n>>>>>>> b\n",
            ]), 2),
            base in prop::sample::select(vec!["", "||||||| base\nold\n"]),
        ) {
            let text = format!("top\n<<<<<<< HEAD\n{}{base}=======\n{}>>>>>>> side\nend", parts[0], parts[1]);
            prop_assert_eq!(sides(&text, &find(&text)), [0, 1].map(|side| format!("top\n{}end", parts[side])));
        }
    }
}
