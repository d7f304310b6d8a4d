//! What a page records about the code. A stored page holds no facts, so this reads them back from its Markdown.

use crate::library::notes::checksums::without_checksums;
use crate::library::notes::text::{Chunk, PageText};
use crate::markdown::{line_key, without_links};
use crate::prelude::*;

/// The label of each point that lists a symbol's users, and what one of them is called.
const RELATIONS: [(&str, &str); 7] = [
    ("- **Called by", "caller"),
    ("- **Possibly", "possible caller"),
    ("- **Built by", "caller"),
    ("- **Passed on by", "user"),
    ("- **Read by", "reader"),
    ("- **Subclassed by", "subclass"),
    (TESTED_BY, "test file"),
];
const TESTED_BY: &str = "- **Tested by";

pub struct Recorded<'t> {
    pub symbols: BTreeMap<&'t str, Symbol<'t>>,
    /// The row of each configuration key, as cells by column title.
    pub keys: BTreeMap<&'t str, FxHashMap<&'t str, &'t str>>,
    pub importers: Vec<&'t str>,
}

pub struct Symbol<'t> {
    pub signature: Vec<&'t str>,
    /// The names of its users, by what they are called. The last are its test files.
    pub users: [(&'static str, Vec<&'t str>); RELATIONS.len()],
    /// The point about its tests, as plain text.
    pub tests: Option<String>,
}

impl<'t> Recorded<'t> {
    pub fn new(page: &'t PageText) -> Self {
        let symbol = |chunk: &'t Chunk| {
            let name = chunk.place.heading.strip_prefix('`')?.strip_suffix('`')?;
            let block = chunk.lines.iter().skip_while(|line| !line.is_code).take_while(|line| line.is_code);
            let signature = block.map(|line| line.text).filter(|line| !line.starts_with("```")).collect();
            let users = RELATIONS.map(|(label, noun)| (noun, linked(chunk, label)));
            let tests = non_empty(
                point(chunk, TESTED_BY).map(|line| line_key(&without_links(&without_checksums(line)))).collect(),
            );
            Some((name, Symbol { signature, users, tests }))
        };
        let importers = page.chunks.iter().find(|chunk| chunk.place.heading == "Imported by");
        Recorded {
            symbols: page
                .chunks
                .iter()
                .filter(|chunk| matches!(chunk.place.section, 3 | 4))
                .filter_map(symbol)
                .collect(),
            keys: key_rows(page),
            importers: importers.map(|chunk| linked(chunk, "- ")).unwrap_or_default(),
        }
    }
}

fn prose<'t>(chunk: &'t Chunk) -> impl Iterator<Item = &'t str> {
    chunk.lines.iter().filter(|line| !line.is_code).map(|line| line.text)
}

/// The lines of the bullet points that start with `prefix`.
fn point<'t>(chunk: &'t Chunk, prefix: &str) -> impl Iterator<Item = &'t str> {
    let mut is_inside = false;
    prose(chunk).filter(move |line| {
        is_inside = line.starts_with(prefix) || (is_inside && line.starts_with(' '));
        is_inside
    })
}

/// The names that the bullet points starting with `prefix` list: their code spans outside brackets, linked or not.
fn linked<'t>(chunk: &'t Chunk, prefix: &str) -> Vec<&'t str> {
    let mut depth = 0;
    let pieces = point(chunk, prefix).flat_map(|line| line.split('`').enumerate());
    let names = pieces.filter(|(position, piece)| {
        let is_code = position % 2 == 1;
        depth += if is_code { 0 } else { piece.matches('(').count() as isize - piece.matches(')').count() as isize };
        is_code && depth == 0 && !piece.ends_with('/')
    });
    names.map(|(_, name)| name).collect()
}

fn key_rows<'t>(page: &'t PageText) -> BTreeMap<&'t str, FxHashMap<&'t str, &'t str>> {
    let cells = |line: &'t str| line.trim_start_matches("| ").trim_end_matches(" |").split(" | ").map(str::trim);
    let (mut rows, mut titles) = (BTreeMap::new(), "");
    for line in page.chunks.iter().flat_map(prose) {
        let first = cells(line).next().unwrap_or_default();
        if first == "Key" || !line.starts_with('|') {
            titles = line;
        }
        if titles.contains("| Default") && first.ends_with('`') {
            let key = first.rsplit("</a>").next().unwrap_or_default().trim_matches('`');
            rows.insert(key, cells(titles).zip(cells(line)).collect());
        } else if let Some((key, default)) = line.strip_prefix('`').and_then(|rest| rest.split_once("` = ")) {
            rows.entry(key).or_insert_with(|| FxHashMap::from_iter([("Default", default.trim_end_matches(','))]));
        }
    }
    rows
}
