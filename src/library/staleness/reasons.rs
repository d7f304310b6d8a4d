//! Explains why a page is stale. Only the old page is consulted, so a shallow clone gives the same reasons.

use super::recorded::Recorded;
use crate::analyze::analyze_source;
use crate::diff::module_changes;
use crate::facts::{Codebase, Interface};
use crate::library::notes::compose::Fresh;
use crate::library::notes::text::{Chunk, PageText};
use crate::markdown::{line_key, shortened, visible_text, without_links};
use crate::model::{Difference, Language, Module, differences, outer_name};
use crate::page::parts::abridged;
use crate::prelude::*;

const MOST_REASONS: usize = 12;
const KEY_COLUMNS: [(&str, &str); 5] = [
    ("Default", "default"),
    ("Valid values", "valid values"),
    ("Meaning", "comment"),
    ("Read by", "readers"),
    ("Also set in", "overrides"),
];
const COMMENTS_ONLY: &str = "comments only (or blank lines)";

fn described_changes(old: &Module, new: &Module) -> Vec<String> {
    module_changes(&Interface::new(old), &Interface::new(new)).into_iter().map(|change| change.description).collect()
}

pub fn explain_foreign(old: &Module, new: &Module) -> Vec<String> {
    let changes = described_changes(old, new).into_iter();
    let comments = (old.code_hash == new.code_hash).then(|| COMMENTS_ONLY.to_owned());
    let origin = "its source changed after this page, which libdoc did not write, was last committed".to_owned();
    capped(changes.chain(comments).chain([origin]).collect())
}

/// `module` is the page's source, if it has one.
pub fn explain(code: &Codebase, page: &str, module: Option<&Module>, old: &PageText, fresh: &Fresh) -> Vec<String> {
    let (Some(marker), Ok(new)) = (&old.marker, PageText::parse_generated(&fresh.body)) else { return Vec::new() };
    let (before, after, mut reasons) = (Recorded::new(old), Recorded::new(&new), Vec::new());
    let module = module.filter(|module| !old.source_hash().is_some_and(|hash| module.has_source_hash(&hash)));
    let mut has_new_code = false;
    if let Some(module) = module {
        let changes = differences(old.fingerprints(), fresh.fingerprints());
        has_new_code = old.format_1_code().map_or(!changes.is_empty(), |code| code != module.code_hash);
        reasons.extend(signature_changes(module.language, &before, &after));
        if old.format_1_code().is_none() {
            reasons.extend(changes.into_iter().filter_map(|change| part_change(module, &before, &after, change)));
        }
        let fallback = if has_new_code { "code changed, with the same signatures" } else { COMMENTS_ONLY };
        reasons.extend(reasons.is_empty().then(|| fallback.to_owned()));
    }
    if marker.format != fresh.marker.format {
        reasons
            .push(format!("the page has format {}, and an update moves it to {}", marker.format, fresh.marker.format));
        return capped(reasons);
    } else if marker.layout != fresh.marker.layout {
        reasons.push("the templates changed, or this version of libdoc renders differently".to_owned());
    }
    if page == crate::catalog::CONFIG_REFERENCE && before.keys.is_empty() != after.keys.is_empty() {
        reasons.push("its keys move between this page and its parts".to_owned());
    } else {
        reasons.extend(key_changes(code, &before, &after, has_new_code));
    }
    if !has_new_code {
        reasons.extend(user_changes(&before, &after));
    }
    let has_line_links = |page: &PageText| {
        page.chunks.iter().flat_map(|chunk| &chunk.lines).any(|line| line.is_for_machines() && line.text.contains("#L"))
    };
    if reasons.is_empty() && has_line_links(old) != has_line_links(&new) {
        reasons.push("the setting `line-links` changed".to_owned());
    } else if reasons.is_empty() {
        reasons.extend(changed_parts(old, &new));
    }
    let is_unpaired = marker.paired != fresh.marker.paired;
    let last_resort =
        if is_unpaired { "a module given with --with is gone" } else { "a merge left it behind its source" };
    reasons.extend(reasons.is_empty().then(|| last_resort.to_owned()));
    capped(reasons)
}

/// Words a change of one part of the source. None where its signature, or that of its class, tells it already.
fn part_change(
    module: &Module,
    old: &Recorded,
    new: &Recorded,
    (name, difference): (&str, Difference),
) -> Option<String> {
    let [was, is] = [old, new].map(|page| page.symbols.get(name).map(|symbol| &symbol.signature));
    let has_same_class = outer_name(name).is_none_or(|it| old.symbols.contains_key(it) == new.symbols.contains_key(it));
    let doc = if module.language == Language::Rust { "doc comment" } else { "docstring" };
    Some(match difference {
        Difference::Documentation if name.is_empty() => format!("the module's {doc} changed"),
        _ if name.is_empty() => "imports or other top-level code changed".to_owned(),
        Difference::Documentation => format!("{doc} of `{name}` changed"),
        _ if was != is || !has_same_class => return None,
        Difference::Added => format!("new `{name}`"),
        Difference::Removed => format!("removed `{name}`"),
        Difference::Code if module.symbols.iter().any(|it| it.name == name && it.kind.is_definition()) => {
            format!("body of `{name}` changed")
        }
        Difference::Code => format!("`{name}` changed"),
    })
}

fn capped(reasons: Vec<String>) -> Vec<String> {
    let mut reasons = reasons.into_iter().unique().collect_vec();
    if reasons.len() > MOST_REASONS + 1 {
        let more = reasons.split_off(MOST_REASONS).len();
        reasons.push(format!("and {more} more"));
    }
    reasons
}

/// Parses the old and new form of each changed signature, and compares them as `libdoc diff` does.
fn signature_changes(language: Language, old: &Recorded, new: &Recorded) -> Vec<String> {
    let (before, after) = (&old.symbols, &new.symbols);
    let is_outermost =
        |name: &str| outer_name(name).is_none_or(|class| before.contains_key(class) == after.contains_key(class));
    let mut reasons = Vec::new();
    for (name, symbol) in after {
        let lines = &symbol.signature;
        let Some(earlier) = before.get(name).map(|symbol| &symbol.signature) else {
            let is_function = lines.iter().any(|line| {
                line.starts_with("def ") || line.starts_with("async def ") || line.split(' ').contains(&"fn")
            });
            let noun = match language {
                _ if is_function && name.contains(['.', ':']) => "method",
                _ if is_function => "function",
                Language::Python => "class",
                Language::Rust => "item",
            };
            reasons.extend(is_outermost(name).then(|| format!("new {noun} `{name}`")));
            continue;
        };
        if earlier != lines {
            let [was, is] = [earlier, lines].map(|lines| match language {
                Language::Python => analyze_source(language, stub(name, lines).as_bytes()),
                Language::Rust => analyze_source(language, rust_stub(name, lines).as_bytes()),
            });
            let changes = described_changes(&was, &is);
            reasons.extend(if changes.is_empty() { vec![format!("signature of `{name}` changed")] } else { changes });
        }
    }
    let removed = before.keys().filter(|name| !after.contains_key(*name) && is_outermost(name));
    reasons.extend(removed.map(|name| format!("removed `{name}`")));
    reasons
}

/// A Python stub of the last definition in `lines`, nested in the classes of the dotted `name`.
fn stub(name: &str, lines: &[&str]) -> String {
    let classes: Vec<&str> = name.split('.').rev().skip(1).collect();
    let openings =
        classes.iter().rev().enumerate().map(|(depth, class)| format!("{}class {class}:\n", " ".repeat(depth)));
    let is_header = |line: &&str| ["def ", "async def ", "class "].iter().any(|keyword| line.starts_with(keyword));
    let header = lines.iter().rposition(is_header).unwrap_or(0);
    let first = if lines[..header].iter().any(is_header) { header } else { 0 };
    let definition = lines[first..].iter().map(|line| format!("\n{}{line}", " ".repeat(classes.len())));
    openings.chain(definition).collect::<String>() + ": ...\n"
}

fn rust_stub(name: &str, lines: &[&str]) -> String {
    let header = lines.join("\n");
    name.rsplit_once("::")
        .map_or_else(|| format!("{header} {{}}"), |(holder, _)| format!("impl {holder} {{ {header} {{}} }}"))
}

fn key_changes(code: &Codebase, old: &Recorded, new: &Recorded, has_new_code: bool) -> Vec<String> {
    let (before, after) = (&old.keys, &new.keys);
    let mut reasons = Vec::new();
    for (key, row) in after {
        let Some(earlier) = before.get(key) else {
            reasons.push(if has_new_code { format!("now reads the key `{key}`") } else { format!("new key `{key}`") });
            continue;
        };
        let mut families = code.config().families.iter().filter(|family| family.is_read);
        let declared = families.find_map(|family| code.index.default_of(family.keys.get(*key)?));
        let origin = declared.map(|default| format!("{}: ", default.path)).unwrap_or_default();
        let cells = |title: &str| {
            [earlier, row].map(|row| visible_text(&without_links(row.get(title).copied().unwrap_or_default())))
        };
        for (title, what) in KEY_COLUMNS {
            match cells(title) {
                [was, is] if was.trim() == is.trim() => {}
                [was, is] if title == "Default" => {
                    reasons.push(format!("{origin}default of `{key}` {} → {}", shortened(&was, 70), shortened(&is, 70)))
                }
                _ if title == "Meaning" => reasons.push(format!("{origin}{what} of `{key}` changed")),
                _ => reasons.push(format!("{what} of `{key}` changed")),
            }
        }
    }
    reasons.extend(before.keys().filter(|key| !after.contains_key(*key)).map(|key| {
        if has_new_code { format!("no longer reads the key `{key}`") } else { format!("removed key `{key}`") }
    }));
    reasons
}

/// Callers, tests, subclasses and importers that were added or removed.
fn user_changes(old: &Recorded, new: &Recorded) -> Vec<String> {
    let (mut reasons, mut retested) = (Vec::new(), Vec::new());
    let mut compare = |was: &[&str], is: &[&str], what: String| {
        for (verb, these, others) in [("new", is, was), ("lost", was, is)] {
            let names = these.iter().filter(|name| !others.contains(name)).map(|name| format!("`{name}`"));
            reasons.extend(non_empty(abridged(names, 3)).map(|names| format!("{verb} {what}: {names}")));
        }
    };
    for (name, symbol) in &new.symbols {
        let Some(earlier) = old.symbols.get(name) else { continue };
        for ((noun, was), (_, is)) in earlier.users.iter().zip(&symbol.users) {
            compare(was, is, format!("{noun} of `{name}`"));
        }
        if earlier.users.last() == symbol.users.last() && earlier.tests != symbol.tests {
            retested.push(format!("`{name}`"));
        }
    }
    compare(&old.importers, &new.importers, "importer".to_owned());
    reasons.extend(non_empty(abridged(retested, 3)).map(|names| format!("tests of {names} changed")));
    reasons
}

fn changed_parts(old: &PageText, new: &PageText) -> Vec<String> {
    let lines = |page: &'_ PageText, shown: fn(&str) -> String| -> BTreeMap<(usize, String), String> {
        let text = |chunk: &Chunk| chunk.readable(|line| line_key(&shown(line))).replace('\n', "");
        page.chunks.iter().map(|chunk| ((chunk.place.section, chunk.place.heading.clone()), text(chunk))).collect()
    };
    let differing = |shown: fn(&str) -> String| {
        let (before, after) = (lines(old, shown), lines(new, shown));
        let changed = after.keys().chain(before.keys()).filter(|place| before.get(*place) != after.get(*place));
        changed.map(|(_, heading)| heading.clone()).unique().collect_vec()
    };
    match differing(without_links) {
        headings if !headings.is_empty() => {
            let quoted = headings.into_iter().map(|heading| match heading.as_str() {
                "" => "the top of the page".to_owned(),
                _ if heading.starts_with('`') => heading,
                _ => format!("\"{heading}\""),
            });
            vec![format!("a change in another file alters {}", abridged(quoted, 4))]
        }
        _ if !differing(str::to_owned).is_empty() => {
            vec!["a page or file that it links to came, went or moved".to_owned()]
        }
        _ => Vec::new(),
    }
}
