//! Turns text from a repository into Markdown that shows exactly that text, and nothing more.

mod blocks;
mod inline;
pub mod rewrite;

pub use blocks::{blocks, cell_blocks};
pub use inline::{escape, inline, web_address};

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

fn longest_run(text: &str, mark: char) -> usize {
    text.split(|character| character != mark).map(str::len).max().unwrap_or(0)
}

/// A code span.
pub fn code(text: &str) -> String {
    if !text.is_empty() && !text.contains(['`', '\n']) && !text.starts_with(' ') {
        return ["`", text, "`"].concat();
    }
    let ticks = "`".repeat(longest_run(text, '`') + 1);
    format!("{ticks} {} {ticks}", text.replace('\n', " "))
}

/// `text` cut to `limit` characters, with an ellipsis if it was longer.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

pub fn short_code(text: &str, limit: usize) -> String {
    code(&shortened(text, limit))
}

/// A fenced block, without a final line end.
pub fn fenced(tag: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_run(text, '`').max(2) + 1);
    format!("{ticks}{tag}\n{text}\n{ticks}")
}

/// A table row from cells that are Markdown on one line.
pub fn row(cells: impl Iterator<Item = String>) -> String {
    format!("| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
}

/// Replaces each link in a line of a generated page with its label.
pub fn without_links(line: &str) -> String {
    let (mut text, mut rest) = (String::new(), line);
    while let Some((at, closing)) =
        [("](", ')'), ("][", ']')].into_iter().filter_map(|(sign, closing)| Some((rest.find(sign)?, closing))).min()
    {
        let (before, after) = (&rest[..at], &rest[at + 2..]);
        let is_in_code = (text.matches('`').count() + before.matches('`').count()) % 2 == 1;
        let outside_code = |&(at, _): &(usize, &str)| before[at..].matches('`').count() % 2 == 0;
        match before.rmatch_indices('[').find(outside_code).zip(after.find(closing)).filter(|_| !is_in_code) {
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

/// Makes control characters and direction overrides visible, so that they cannot affect a terminal or an editor.
pub fn without_controls(text: &str) -> std::borrow::Cow<'_, str> {
    let picture =
        |c: char| char::from_u32(0x2400 + c as u32).filter(|_| c < ' ').unwrap_or(char::REPLACEMENT_CHARACTER);
    if text.contains(is_control) {
        text.chars().map(|c| if is_control(c) { picture(c) } else { c }).collect()
    } else {
        text.into()
    }
}

pub fn is_control(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Tracks fenced code blocks, line by line.
#[derive(Default)]
pub struct Fences {
    open: Option<(char, usize)>,
}

impl Fences {
    /// Takes the next line, and tells whether it belongs to a fenced block, the fences included.
    pub fn is_code(&mut self, line: &str) -> bool {
        let text = line.trim_start_matches(' ');
        let mark = text.chars().next().filter(|c| "`~".contains(*c) && line.len() - text.len() < 4);
        let split = mark.map(|mark| (mark, text.trim_start_matches(mark)));
        let fence = split.map(|(mark, rest)| (mark, text.len() - rest.len(), rest)).filter(|(_, len, _)| *len >= 3);
        match (self.open, fence) {
            (Some((open, width)), Some((mark, len, rest)))
                if mark == open && len >= width && rest.trim().is_empty() =>
            {
                self.open = None
            }
            (None, Some((mark, len, rest))) if mark == '~' || !rest.contains('`') => self.open = Some((mark, len)),
            (open, _) => return open.is_some(),
        }
        true
    }

    /// The line that would close the block that is still open.
    pub fn closing(&self) -> Option<String> {
        self.open.map(|(mark, len)| mark.to_string().repeat(len))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    /// The visible text without white space. Panics on anything that text from a source must never become.
    fn visible(markdown: &str) -> String {
        let document = format!("{markdown}\n\n[w]: trap\n");
        let mut text = String::new();
        for event in Parser::new_ext(
            &document,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH | Options::ENABLE_TASKLISTS,
        ) {
            match event {
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::InlineHtml(html) if &*html == "<br>" => {}
                Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("http"), "{markdown:?}"),
                Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Rule
                | Event::InlineMath(_)
                | Event::TaskListMarker(_)
                | Event::Start(Tag::Heading { .. } | Tag::Image { .. } | Tag::BlockQuote(_)) => {
                    panic!("{event:?} in {markdown:?}")
                }
                _ => {}
            }
        }
        text.split_whitespace().collect()
    }

    fn text_of(pieces: &[&'static str]) -> impl Strategy<Value = String> + use<> {
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..14).prop_map(|pieces| pieces.concat())
    }

    const SIGNS: [&str; 27] = [
        "w",
        " ",
        "*",
        "_",
        "__",
        "<",
        ">",
        "<b>",
        "[",
        "]",
        "(",
        ")",
        "!",
        "&",
        "&amp;",
        "\\",
        "|",
        "#",
        "~",
        "$",
        "-",
        "+",
        "1.",
        "=",
        "é",
        "<!--",
        "javascript:w",
    ];

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn escaped_text_shows_as_itself(text in text_of(&[&SIGNS[..], &["`", "http://w.example/"]].concat())) {
            let expected: String = text.split_whitespace().collect();
            prop_assert_eq!(visible(&escape(&text)), expected.clone());
            prop_assert_eq!(visible(&code(&text)), expected.clone());
            prop_assert_eq!(visible(&format!("|h|\n|-|\n{}", row([escape(&text)].into_iter()))), format!("h{expected}"));
            prop_assert_eq!(visible(&fenced("text", &text)), expected);
        }

        #[test]
        fn a_docstring_keeps_its_words_and_stays_in_its_place(
            text in text_of(&[&SIGNS[..], &["`", "```", "\n", "\n\n", "\n    ", "\n- ", "\n# ", "\n---", "\n>>> ", "::", "](http://e.example)", "**"]].concat())
        ) {
            for markdown in [blocks(&text), format!("|h|\n|-|\n{}", row([cell_blocks(&text)].into_iter()))] {
                let shown = visible(&format!("{markdown}\n\nend"));
                prop_assert_eq!(shown.matches('w').count(), text.matches('w').count(), "{:?}", markdown);
                prop_assert!(shown.ends_with("end"), "{:?}", markdown);
            }
        }
    }
}
