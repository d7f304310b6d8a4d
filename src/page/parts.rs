//! The building blocks of views, and the wording of lists.

use crate::markdown::{code, row};
use crate::prelude::*;

pub const FOLDED_REST: &str = "<details><summary> and more</summary>";

/// Bullet points, each Markdown on one line.
#[derive(Serialize)]
pub struct List {
    pub shown: Vec<String>,
    pub folded: Vec<String>,
    pub folded_count: usize,
}

impl List {
    /// None if there are no items. One or two items too many are shown rather than folded.
    pub fn new(items: impl IntoIterator<Item = String>, limit: usize) -> Option<List> {
        let mut shown: Vec<String> = items.into_iter().collect();
        let folded = if shown.len() > limit.saturating_add(2) { shown.split_off(limit) } else { Vec::new() };
        (!shown.is_empty() || !folded.is_empty()).then_some(List { shown, folded_count: folded.len(), folded })
    }

    pub fn whole(items: impl IntoIterator<Item = String>) -> Option<List> {
        List::new(items, usize::MAX)
    }
}

#[derive(Serialize)]
pub struct Table {
    /// The row of titles, and the rule under it.
    pub head: String,
    #[serde(flatten)]
    pub rows: List,
}

impl Table {
    /// A column that is empty in every row is left out.
    pub fn new<const N: usize>(
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
        limit: usize,
    ) -> Option<Table> {
        let rows = rows.into_iter().collect_vec();
        let is_used: [bool; N] = std::array::from_fn(|column| rows.iter().any(|cells| !cells[column].is_empty()));
        let line = |cells: [String; N]| {
            row(cells.into_iter().zip(is_used).filter_map(|(cell, is_used)| is_used.then_some(cell)))
        };
        let rule = "---|".repeat(is_used.iter().filter(|&&used| used).count());
        let head = format!("{}\n|{rule}", line(titles.map(str::to_owned)));
        Some(Table { head, rows: List::new(rows.into_iter().map(line), limit)? })
    }
}

/// A block of code with a line that says where it is from.
#[derive(Serialize)]
pub struct Example {
    pub caption: String,
    /// Fenced.
    pub code: String,
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    joined_with(items, "and")
}

pub fn joined_with(items: impl IntoIterator<Item = String>, word: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {word} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A list that ends a sentence, and folds what comes after the first `limit` items. None if there are no items.
pub fn sentence_list(items: impl IntoIterator<Item = String>, limit: usize) -> Option<String> {
    folding_list(items, limit, "", " ")
}

/// The same with a line for each folded item, for a list that other files add to: two branches can then both do so.
pub fn open_list(items: impl IntoIterator<Item = String>, limit: usize) -> Option<String> {
    folding_list(items, limit, "\n  ", "\n  ")
}

fn folding_list(items: impl IntoIterator<Item = String>, limit: usize, start: &str, gap: &str) -> Option<String> {
    let List { shown, folded, .. } = List::new(items, limit)?;
    if folded.is_empty() {
        return Some(listed(shown) + ".");
    }
    let (shown, folded) = (shown.join(", "), folded.join(&format!(",{gap}")));
    Some(format!("{shown}{FOLDED_REST}{start}{folded}.</details>"))
}

/// The first `limit` items, and "more" if there are more.
pub fn first_few(items: impl Iterator<Item = String>, limit: usize) -> String {
    listed(items.take(limit + 1).enumerate().map(|(at, item)| if at < limit { item } else { "more".to_owned() }))
}

/// Each name as a code span.
pub fn codes<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> impl Iterator<Item = String> {
    names.into_iter().map(|name| code(name.as_ref()))
}

/// ` (text)`, or else nothing.
pub fn bracketed(text: Option<String>) -> String {
    text.map(|text| format!(" ({text})")).unwrap_or_default()
}

pub fn folder_label(folder: &str) -> String {
    format!("{}/", if folder.is_empty() { "." } else { folder })
}

/// A list that only counts what comes after the first `limit` items, for what stands in full elsewhere.
pub fn abridged(items: impl IntoIterator<Item = String>, limit: usize) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > limit + 1 {
        let rest = items.split_off(limit).len();
        items.push(format!("{rest} more"));
    }
    listed(items)
}

/// `1 class`, `2 classes`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix("ty")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ties"),
        _ if noun.ends_with('s') || noun.ends_with("ch") => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}
