//! The configuration reference: every key with its default, range, readers and overriding files.

use super::keys;
use crate::catalog::CONFIG_REFERENCE;
use crate::page::prelude::*;

/// A split reference names keys up to this size, so that links to them still land, and stays small.
const MOST_LISTED_BYTES: usize = 200_000;
/// In a split reference, further configurations get only a link to their part.
const MOST_SECTIONS: usize = 150;

#[derive(Serialize)]
pub struct View {
    title: String,
    /// In a part, the link to the whole.
    whole: Option<String>,
    families: Vec<FamilyView>,
    further_parts: Option<List>,
}

#[derive(Serialize)]
struct FamilyView {
    title: String,
    origin: String,
    undeclared: Option<Table>,
    disagreements: Option<Table>,
    unread: Option<String>,
    selections: Option<Table>,
    keys: Option<Table>,
    parts: Option<List>,
}

pub fn view(link: &Linker, ReferenceFacts { title, families }: &ReferenceFacts) -> View {
    let (mut anchors, mut room) = (FxHashSet::default(), MOST_LISTED_BYTES);
    let is_split = families.iter().any(|family| !family.parts.is_empty());
    let (own, further) = families.split_at(if is_split { families.len().min(MOST_SECTIONS) } else { families.len() });
    let further = further.iter().flat_map(|family| &family.parts).unique_by(|(page, ..)| page);
    let mut section = |family: &ConfigFacts| {
        let size =
            family.parts.iter().flat_map(|(page, _, names)| names.iter().map(|name| page.len() + 3 * name.len() + 30));
        let left = room.checked_sub(size.sum());
        room = left.unwrap_or(room);
        family_view(link, family, title.is_some(), left.is_some(), &mut anchors)
    };
    View {
        title: format!("Configuration reference{}", prefixed(": ", title.map(code))),
        whole: title.map(|_| format!("[the configuration reference]({})", link.page_target(CONFIG_REFERENCE))),
        families: own.iter().map(&mut section).collect(),
        further_parts: List::whole(further.map(|(page, title, _)| part_link(link, page, title, None))),
    }
}

/// Plain code if the part has not been generated.
fn part_link(link: &Linker, page: &str, label: &str, key: Option<&str>) -> String {
    let target = link.page_target(page) + &prefixed("#", key.map(key_anchor));
    if link.catalog.pages.generated.contains(page) { code_link(label, &target) } else { code(label) }
}

/// `anchors` holds those that the page has so far. Without `has_room`, the keys of its parts are only counted.
fn family_view(
    link: &Linker,
    ConfigFacts { origin, keys, undeclared, parts }: &ConfigFacts,
    is_part: bool,
    has_room: bool,
    anchors: &mut FxHashSet<String>,
) -> FamilyView {
    let mut anchor =
        |name: &str| optional(anchors.insert(key_anchor(name)), format!("<a id=\"{}\"></a>", key_anchor(name)));
    let readers = |modules: &[ModuleName]| {
        let reader = |&module: &ModuleName| {
            code_link(link.label(module.path), &link.module_target(module, Some("configuration-keys")))
        };
        sentence_list(modules.iter().map(reader), 3).unwrap_or_default()
    };
    let setting = |&KeyOverride { path, written, .. }: &KeyOverride| {
        format!("{} {}", code_link(paths::file_name(path), &link.file_target(path)), short_code(written, 30))
    };
    let shown = keys.iter().filter(|_| parts.is_empty());
    let row = |key: &KeyEntry| {
        let schema = origin.schema.filter(|_| key.is_read_by_schema);
        let by_schema = schema.map(|schema| format!("The schema, {}. ", link.symbol(schema)));
        let read_by = by_schema.unwrap_or_default() + &readers(&key.readers);
        let [default, range, meaning] = keys::cells(link, &key.facts);
        let set_in = sentence_list(key.overrides.iter().map(setting), 2).unwrap_or_default();
        [anchor(key.name) + &code(key.name), default, range, meaning, read_by.trim().to_owned(), set_in]
    };
    let table = Table::new(
        ["Key", "Default", "Valid values", "Meaning", "Read by", "Also set in"],
        shown.clone().map(row),
        usize::MAX,
    );
    let part = |(page, title, names): &(&str, &str, Vec<&str>)| {
        let mut names = names.iter().map(|name| anchor(name) + &part_link(link, page, name, Some(name)));
        format!(
            "**{}**: {}",
            part_link(link, page, title, None),
            if has_room { names.join(", ") } else { counted(names.len(), "key") }
        )
    };
    let disagreement = |key: &KeyEntry| {
        let (in_file, in_schema) = (&key.facts.default.as_ref()?.written, key.differing_default.as_ref()?);
        Some([code(key.name), short_code(in_file, 70), short_code(in_schema, 70)])
    };
    let title = origin.base_file.map(str::to_owned).or_else(|| Some(link.qualified(origin.schema?)));
    let undeclared = undeclared.iter().map(|(key, modules)| [code(key), readers(modules)]);
    let amiss = keys.iter().filter(|_| !is_part);
    FamilyView {
        title: code(&title.unwrap_or_else(|| "app.config".to_owned())),
        origin: format!("Declared by {}.", listed(keys::origins(link, origin))),
        undeclared: Table::new(["Key", "Read by"], undeclared, 15),
        disagreements: Table::new(["Key", "In the file", "In the schema"], amiss.clone().filter_map(disagreement), 15),
        unread: sentence_list(amiss.filter(|key| key.is_unread).map(|key| code(key.name)), 20),
        selections: Table::new(
            ["Key", "Value", "Selects"],
            shown.flat_map(|key| keys::selections(link, key.name, &key.facts)),
            30,
        ),
        keys: table,
        parts: List::whole(parts.iter().map(part)),
    }
}
