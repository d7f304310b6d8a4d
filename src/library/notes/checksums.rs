//! The comments by which a page tells generated text from a hand edit, and records the source that it describes.
//!
//! A list item or table row that links to another file ends in a checksum of its own, so that two branches can change
//! neighbours. One line under each heading holds the checksum of all other text there, and the fingerprint of the symbol
//! if it is an entry.

use super::marker::{decoded, encoded};
use super::text::heading_of;
use crate::markdown::{Fences, Normalised, Token, tokenise};
use crate::model::{Fingerprint, hash_digits, short_hash};
use crate::page::SOURCE_LABEL;
use crate::prelude::*;
use crate::store::cache::{Digest, digest_of};
use pulldown_cmark::Parser;
use std::borrow::Cow;
use std::ops::Range;

const DIGITS: usize = 6;
// Single signs, since a page has dozens of these comments.
const TEXT: &str = "<!--=";
const SOURCE: &str = "<!--@";

/// The subsections whose items change one by one, though they link to no other file.
const OFTEN_CHANGED: [&str; 9] = [
    "Test files",
    "Imported by",
    "Key features",
    "Who uses it",
    "Component structure",
    "Configuration keys",
    "Environment variables",
    "Constants and variables",
    "External dependencies",
];

fn item_checksum(comment: &str) -> Option<&str> {
    let digits = comment.strip_prefix("<!--")?.strip_suffix("-->")?;
    (digits.len() == DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(digits)
}

/// Whether the whole line is one of these comments.
pub fn is_checksum_line(line: &str) -> bool {
    let line = line.trim();
    (line.starts_with(TEXT) || line.starts_with(SOURCE)) && line.find("-->") == Some(line.len() - 3)
}

/// A line of prose without the checksums in it.
pub fn without_checksums(line: &str) -> Cow<'_, str> {
    if is_checksum_line(line) {
        return "".into();
    }
    let comments = line.match_indices("<!--").filter_map(|(at, _)| line.get(at..at + DIGITS + "<!---->".len()));
    comments
        .filter(|comment| item_checksum(comment).is_some())
        .fold(line.into(), |line, it| line.replace(it, "").into())
}

fn hashes(Fingerprint { code, doc, text, .. }: &Fingerprint) -> String {
    if code == text && doc.is_empty() { text.clone() } else { format!("{code}.{doc}.{text}") }
}

/// `heading` is the symbol under whose heading it stands.
fn parse_fingerprint(field: &str, heading: &str) -> Option<Fingerprint> {
    let (hashes, name) =
        field.split_once('=').map_or((field, heading.to_owned()), |(hashes, name)| (hashes, decoded(name)));
    let parts = if hashes.contains('.') { hashes.split('.').collect() } else { vec![hashes, "", hashes] };
    let (code, doc, text) = parts.into_iter().map(str::to_owned).collect_tuple()?;
    Some(Fingerprint { name, code, doc, text, continues_paragraph: false })
}

/// The symbol whose heading starts `text`.
fn symbol_at(text: &str) -> Option<&str> {
    let (_, heading) = text.lines().next().and_then(heading_of).filter(|(level, _)| *level > 1)?;
    heading.strip_prefix('`')?.strip_suffix('`')
}

/// Text that one checksum covers, and where it stands.
#[derive(Default)]
struct Run {
    text: Normalised,
    ranges: Vec<Range<usize>>,
}

impl Run {
    fn checksum(&self) -> String {
        short_hash::<4>(self.text.as_str()).into_iter().map(char::from).collect()
    }

    /// Hexadecimal, since it stands bare and must not be taken for a person's `<!--TODO-->`.
    fn item_checksum(&self) -> String {
        hash_digits(self.text.as_str(), DIGITS)
    }
}

/// The text that the next checksum of each kind covers.
#[derive(Default)]
struct Covered {
    item: Run,
    rest: Run,
}

impl Covered {
    fn push(&mut self, token: &Token, range: Range<usize>) {
        match token {
            Token::EndOfBlock => self.end_block(),
            Token::EndOfItemLine(_) => {}
            _ => {
                self.item.text.push(token);
                self.item.ranges.extend((self.item.ranges.last() != Some(&range)).then_some(range));
            }
        }
    }

    fn end_block(&mut self) {
        [Token::Code(self.item.text.as_str()), Token::EndOfBlock].iter().for_each(|token| self.rest.text.push(token));
        self.item.text.clear();
        self.rest.ranges.append(&mut self.item.ranges);
    }

    fn take_item(&mut self) -> Run {
        std::mem::take(&mut self.item)
    }

    /// Cheaper than taking the item, whose room the next one can use.
    fn take_item_checksum(&mut self) -> String {
        let checksum = self.item.item_checksum();
        self.item.text.clear();
        self.item.ranges.clear();
        checksum
    }

    fn take_rest(&mut self) -> Run {
        self.end_block();
        std::mem::take(&mut self.rest)
    }
}

/// The text under one heading.
struct Part<'b> {
    range: Range<usize>,
    /// Of what no item's checksum covers.
    checksum: String,
    symbol: Option<&'b str>,
}

impl<'b> Part<'b> {
    fn new(body: &'b str, range: Range<usize>, rest: &Run) -> Self {
        Part { symbol: symbol_at(&body[range.clone()]), range, checksum: rest.checksum() }
    }

    /// Below an entry's signature, where no line next to it changes with other files. Otherwise at the end.
    fn comment_offset(&self, body: &str) -> usize {
        let text = &body[self.range.clone()];
        let (mut fences, mut end) = (Fences::default(), 0);
        for line in whole_lines(text) {
            end += line.len();
            if fences.is_code(line) && fences.closing().is_none() && self.symbol.is_some() {
                break;
            }
        }
        self.range.start + text[..end].trim_end().len()
    }
}

fn is_often_changed(part: &str) -> bool {
    whole_lines(part)
        .take(3)
        .filter_map(|line| line.trim_end().strip_prefix("### "))
        .any(|title| OFTEN_CHANGED.contains(&title))
}

/// Adds the checksums and the fingerprints to generated text.
pub fn with_checksums(body: &str, fingerprints: &[Fingerprint]) -> String {
    let (mut covered, mut insertions) = (Covered::default(), Vec::<(usize, String)>::new());
    let (mut parts, mut start, mut has_own_checksums) = (Vec::new(), 0, false);
    // An item may have thousands of lines, so each is searched once.
    let mut searched = 0;
    tokenise(body, Parser::new(body), |token, range| match token {
        Token::EndOfItemLine(at) => {
            let from = covered.item.ranges.first().map_or(at, |first| first.start.max(searched));
            let item = body.get(from..at).unwrap_or_default();
            searched = at;
            let links_out = memchr::memchr_iter(b']', item.as_bytes())
                .any(|at| item[at..].starts_with("](") && !item[at..].starts_with("](#"));
            if links_out || has_own_checksums {
                insertions.push((at, ["<!--", &covered.take_item_checksum(), "-->"].concat()));
            }
        }
        Token::Heading => {
            has_own_checksums = is_often_changed(&body[range.start..]);
            parts.push(Part::new(body, std::mem::replace(&mut start, range.start)..range.start, &covered.take_rest()))
        }
        _ => covered.push(&token, range),
    });
    parts.push(Part::new(body, start..body.len(), &covered.take_rest()));
    let mut unplaced: IndexMap<&str, &Fingerprint> = fingerprints.iter().map(|it| (it.name.as_str(), it)).collect();
    unplaced.swap_remove("");
    let empty = Run::default().checksum();
    for part in parts.iter().filter(|part| part.checksum != empty || part.symbol.is_some()) {
        let fingerprint = part.symbol.and_then(|name| unplaced.swap_remove(name)).map(hashes);
        insertions
            .push((part.comment_offset(body), format!("\n{TEXT}{}{}-->", part.checksum, prefixed(" ", fingerprint))));
    }
    // The fingerprints without an entry end the page.
    let others = fingerprints.iter().filter(|it| it.name.is_empty() || unplaced.contains_key(&*it.name)).collect_vec();
    let written = |part: &&Fingerprint| hashes(part) + &prefixed("=", non_empty(encoded(&part.name)));
    let line = |paragraph: &[&Fingerprint]| format!("{SOURCE}{}-->\n", paragraph.iter().map(written).join(" "));
    let lines = others.chunk_by(|_, next| next.continues_paragraph).map(line).join("");
    insertions.push((body.len(), prefixed("\n", non_empty(lines))));
    insertions.sort_by_key(|(at, _)| *at);
    let (mut text, mut copied) = (String::with_capacity(body.len() * 9 / 8), 0);
    for (at, insertion) in insertions {
        text.extend([&body[copied..at], &insertion]);
        copied = at;
    }
    text
}

/// What the comments in generated text say.
#[derive(Default)]
pub struct Checked {
    /// Every checksum fits, and there is no text without one.
    pub is_intact: bool,
    /// Of the whole text, whatever a formatter did to it.
    pub digest: Digest,
    pub fingerprints: Vec<Fingerprint>,
    pub checksums: Vec<String>,
    /// Where the text stands that no checksum vouches for.
    pub suspects: Vec<Range<usize>>,
    /// The link definitions that no generated text uses, with their labels.
    pub unused_definitions: Vec<(String, Range<usize>)>,
}

impl Checked {
    fn compare(&mut self, written: &str, run: Run) {
        if written != if written.len() == DIGITS { run.item_checksum() } else { run.checksum() } {
            self.is_intact = false;
            self.suspects.extend(run.ranges);
        }
    }
}

/// `text` is a page without its marker and notes.
pub fn check(text: &str) -> Checked {
    let (mut covered, mut whole) = (Covered::default(), Normalised::default());
    let (mut checked, mut used) = (Checked { is_intact: true, ..Checked::default() }, BTreeMap::new());
    let (mut expected, mut heading, empty) = (None, "", Run::default().checksum());
    let parser = Parser::new(text);
    let definitions = parser.reference_definitions().iter();
    let mut unused_definitions = definitions
        .map(|(label, it)| (label.to_lowercase(), it.span.clone()))
        .sorted_by_key(|(_, range)| range.start)
        .collect_vec();
    tokenise(text, parser, |token, range| {
        whole.push(&token);
        match token {
            Token::Comment(comment) if let Some(checksum) = item_checksum(comment) => {
                checked.checksums.push(checksum.to_owned());
                checked.compare(checksum, covered.take_item())
            }
            Token::Comment(comment) if is_checksum_line(comment) => {
                let mut fields = comment.trim()[TEXT.len()..].trim_end_matches("-->").split_whitespace();
                let owner = if comment.starts_with(TEXT) { heading } else { "" };
                if comment.starts_with(TEXT) {
                    expected = fields.next().map(str::to_owned);
                    checked.checksums.extend(expected.clone());
                }
                checked.fingerprints.extend(fields.filter_map(|field| parse_fingerprint(field, owner)));
            }
            Token::Heading => {
                heading = symbol_at(&text[range.start..]).unwrap_or_default();
                checked.compare(&expected.take().unwrap_or_else(|| empty.clone()), covered.take_rest())
            }
            Token::Reference(label, target) => {
                used.entry(label.to_lowercase()).or_insert_with(|| target.to_owned());
                covered.push(&token, range)
            }
            _ => covered.push(&token, range),
        }
    });
    unused_definitions.retain(|(label, _)| !used.contains_key(label) && label != SOURCE_LABEL);
    checked.compare(&expected.unwrap_or(empty), covered.take_rest());
    Checked { digest: digest_of(&(whole.as_str(), used)), unused_definitions, ..checked }
}

/// Whether the line has the form of libdoc's link definitions, which lead to the source or to a line of it.
pub fn is_own_definition(line: &str) -> bool {
    let Some((label, target)) = line.strip_prefix('[').and_then(|rest| rest.split_once("]: ")) else { return false };
    let has_line = target.rsplit_once("#L").is_some_and(|(_, line)| line.parse::<u32>().is_ok());
    target.starts_with("../") && (has_line || label == SOURCE_LABEL)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    const BLOCKS: [&str; 9] = [
        "## Title",
        "### `f`",
        "Some *words* and [a link](x.md).",
        "- one\n- two **bold**\n  - inner",
        "- item\n  ```sh\n  run\n  ```",
        "| A | B |\n|---|---|\n| `a\\|b` |  |\n| c | d |",
        "```python\n# no heading\n- x\n```",
        "a <details><summary>more</summary>\nb,\nc.</details>",
        "> quoted\n> - item",
    ];

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn checksums_are_invisible_and_notice_any_added_word(
            blocks in prop::collection::vec(prop::sample::select(BLOCKS.to_vec()), 0..6),
            line in any::<prop::sample::Index>(),
        ) {
            let body = format!("# Page\n\n{}\n", blocks.join("\n\n"));
            let part = |name: &str| Fingerprint { name: name.to_owned(), text: "1".to_owned(), ..Fingerprint::default() };
            let parts = [part(""), part("f"), part("f.size"), part("x --> y")];
            let text = with_checksums(&body, &parts);
            let Checked { is_intact, mut fingerprints, .. } = check(&text);
            fingerprints.sort_by_key(|part| part.name.clone());
            prop_assert!(is_intact && fingerprints == parts, "{text}");
            prop_assert_eq!(crate::markdown::visible_text(&text), crate::markdown::visible_text(&body));
            let mut lines = text.lines().map(str::to_owned).collect_vec();
            line.get_mut(&mut lines).push_str(" word");
            prop_assert!(!check(&lines.join("\n")).is_intact, "{lines:#?}");
        }
    }
}
