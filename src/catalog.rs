//! The names of pages and anchors, and which pages exist.

use crate::facts::Entry;
use crate::prelude::*;
use crate::source::language_of;

pub const README: &str = "README.md";
pub const LLMS: &str = "llms.txt";
pub const CONFIG_REFERENCE: &str = "configuration.md";
const REFERENCE_PARTS: &str = "configuration";
/// No page of a source ends so, even if the repository has a folder named as that of the parts.
const PART_ENDING: &str = ".keys.md";
pub const SHARDING_REPORT: &str = "sharding.md";

/// Pages by their paths within the output folder.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct PageSet {
    pub generated: BTreeSet<String>,
    /// Written by someone else, so their anchors are unknown.
    pub foreign: BTreeSet<String>,
}

impl PageSet {
    pub fn contains(&self, page: &str) -> bool {
        self.generated.contains(page) || self.foreign.contains(page)
    }
}

pub fn page_of(source: &str) -> String {
    [source, ".md"].concat()
}

/// The source that a page documents. None for an overview.
pub fn source_of(page: &str) -> Option<&str> {
    page.strip_suffix(".md").filter(|source| language_of(source).is_some())
}

/// Whether the page leads to other pages: the index, that of a folder, or `llms.txt`.
pub fn is_guide(page: &str) -> bool {
    page == LLMS || paths::file_name(page) == README
}

pub fn is_page(name: &str) -> bool {
    source_of(name).is_some() || is_guide(name) || is_reference(name) || name == SHARDING_REPORT
}

/// The page of the part of a split configuration reference that has this title.
pub fn reference_part(title: &str) -> String {
    let mut words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.join("-").to_lowercase().chars().tail(100).collect();
    format!("{REFERENCE_PARTS}/{name}{PART_ENDING}")
}

/// Whether the page is the configuration reference or a part of it.
pub fn is_reference(page: &str) -> bool {
    page == CONFIG_REFERENCE || (paths::parent(page) == REFERENCE_PARTS && page.ends_with(PART_ENDING))
}

/// The guides that lead to the page of a source.
pub fn guides_above(page: &str) -> impl Iterator<Item = String> {
    paths::ancestors(page).map(|folder| paths::join(folder, README)).chain([LLMS.to_owned()])
}

pub fn anchor_of(entry: Entry<'_>) -> &str {
    match entry {
        Entry::Heading(anchor) => anchor,
        Entry::TypeAliases => "3-classes--methods",
        Entry::Constants => "5-configuration--parameters",
        Entry::UnitTests => "8-testing--verification",
    }
}

pub fn key_anchor(key: &str) -> String {
    format!("key-{}", key.replace(|c: char| !c.is_alphanumeric() && c != '_', "-").to_lowercase())
}
