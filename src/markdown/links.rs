//! Link targets, and the anchors of headings.

use crate::prelude::*;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

const UNSAFE_IN_LINKS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'&')
    .add(b'(')
    .add(b')')
    .add(b':')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'`')
    .add(b'|')
    .add(b'*')
    .add(b'\'');

/// Replaces each link in a line of a generated page with its label.
pub fn without_links(line: &str) -> String {
    without_links_to(line, |_| true)
}

/// The same for the links whose address or label `is_dropped` accepts.
pub fn without_links_to(line: &str, is_dropped: impl Fn(&str) -> bool) -> String {
    let count_ticks = |text: &str| text.bytes().filter(|&byte| byte == b'`').count();
    let (mut text, mut rest, mut is_in_code) = (String::with_capacity(line.len()), line, false);
    let closing_of = |rest: &str, at: usize| match rest.as_bytes().get(at + 1) {
        Some(b'(') => Some((at, ')')),
        Some(b'[') => Some((at, ']')),
        _ => None,
    };
    while let Some((at, closing)) = memchr::memchr_iter(b']', rest.as_bytes()).find_map(|at| closing_of(rest, at)) {
        let (before, after) = (&rest[..at], &rest[at + 2..]);
        is_in_code ^= count_ticks(before) % 2 == 1;
        let outside_code = |&(at, _): &(usize, &str)| count_ticks(&before[at..]) % 2 == 0;
        match before
            .rmatch_indices('[')
            .find(outside_code)
            .zip(after.find(closing))
            .filter(|&(_, end)| !is_in_code && is_dropped(&after[..end]))
        {
            Some(((opening, _), end)) => {
                text.extend([&before[..opening], &before[opening + 1..]]);
                rest = &after[end + 1..];
            }
            None => {
                text.push_str(&rest[..=at]);
                rest = &rest[at + 1..];
            }
        }
    }
    text + rest
}

pub fn link_target(path: &str) -> String {
    utf8_percent_encode(path, UNSAFE_IN_LINKS).to_string()
}

/// The anchor that GitHub gives a heading with this visible text, before it numbers repeats.
pub fn slug(heading: &str) -> String {
    let is_kept =
        |&c: &char| c.is_alphanumeric() || " -_".contains(c) || unicode_normalization::char::is_combining_mark(c);
    heading.to_lowercase().chars().filter(is_kept).map(|c| if c == ' ' { '-' } else { c }).collect()
}

/// Gives each heading of one page its anchor.
#[derive(Default)]
pub struct Slugs(FxHashMap<String, u32>);

impl Slugs {
    pub fn next(&mut self, heading: &str) -> String {
        let base = slug(heading);
        let mut anchor = base.clone();
        while self.0.contains_key(&anchor) {
            let repeats = self.0.entry(base.clone()).or_default();
            *repeats += 1;
            anchor = format!("{base}-{repeats}");
        }
        self.0.insert(anchor.clone(), 0);
        anchor
    }
}
