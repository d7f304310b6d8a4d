//! The configuration reference: every key with its default, range, readers and overriding files.

use super::markdown::{code, inline, short_code, shortened};
use super::parts::*;
use super::sections::{default_cell, range_cell};
use super::{Catalog, Linker, key_anchor};
use crate::index::config::{Family, Key};
use crate::index::{FileId, Index};
use crate::model::Data;
use crate::source::paths;
use serde::Serialize;

pub const PAGE: &str = "configuration.md";

#[derive(Serialize)]
pub struct ConfigReference {
    families: Vec<FamilyView>,
}

#[derive(Serialize)]
struct FamilyView {
    title: String,
    origin: String,
    undeclared: Option<Table>,
    disagreements: Option<Table>,
    unread: Option<String>,
    keys: Option<Table>,
}

/// Whether the code reads any configuration.
pub fn is_possible(index: &Index) -> bool {
    index.config.families.iter().any(|family| family.is_read)
}

pub fn build(catalog: &Catalog) -> ConfigReference {
    let link = Linker::new(catalog, PAGE);
    let families = catalog.index.config.families.iter().filter(|family| family.is_read);
    ConfigReference {
        families: families.enumerate().map(|(position, family)| family_view(&link, family, position == 0)).collect(),
    }
}

fn family_view<'c>(link: &Linker<'c>, family: &'c Family, has_anchors: bool) -> FamilyView {
    let index = link.catalog.index;
    let base = family.base.map(|base| index.data_files[base].0.as_str());
    let readers = |key: &str, files: &[FileId]| {
        let links = files
            .iter()
            .map(|&file| format!("[{}]({})", code(link.label(file)), link.module_target(file, Some(&key_anchor(key)))));
        if files.is_empty() { String::new() } else { sentence_list(links, 3) }
    };
    let row = |(name, key): (&'c String, &Key)| {
        let anchor = if has_anchors { format!("<a id=\"{}\"></a>", key_anchor(name)) } else { String::new() };
        let overrides = key.overrides.iter().map(|&it| index.entry(it)).map(|(path, entry)| {
            format!("[{}]({}) {}", code(paths::file_name(path)), link.file_target(path), short_code(&entry.written, 30))
        });
        let overrides = if key.overrides.is_empty() { String::new() } else { sentence_list(overrides, 2) };
        let by_schema =
            family.schema.filter(|_| key.is_read_by_schema).map(|it| format!("The schema, {}.", link.symbol(it)));
        let read_by =
            format!("{} {}", by_schema.unwrap_or_default(), readers(name, family.readers_of(name))).trim().to_owned();
        let meaning = index.description_of(key).map(|text| inline(&shortened(&text, 400))).unwrap_or_default();
        [
            format!("{anchor}{}", code(name)),
            default_cell(link, key),
            range_cell(index, key),
            meaning,
            read_by,
            overrides,
        ]
    };
    let unread: Vec<String> = family.keys.iter().filter(|(_, key)| key.is_unread).map(|(name, _)| code(name)).collect();
    let origins = base.map(|path| link.file(path)).into_iter().chain(family.schema.map(|it| link.symbol(it)));
    let leaves: Vec<_> = family.keys.iter().filter(|(_, key)| !key.is_group).collect();
    FamilyView {
        title: code(
            &base.map_or_else(|| family.schema.map(|it| link.qualified(it)).unwrap_or_default(), str::to_owned),
        ),
        origin: format!("{}, declared by {}.", counted(leaves.len(), "key"), listed(origins)),
        undeclared: Table::new(
            ["Key", "Read by"],
            family.undeclared().map(|(key, files)| [code(key), readers(key, files)]).collect(),
            15,
        ),
        disagreements: Table::new(
            ["Key", "In the file", "In the schema"],
            family.keys.iter().filter_map(|(name, key)| disagreement(index, name, key)).collect(),
            15,
        ),
        unread: (!unread.is_empty()).then(|| sentence_list(unread, 20)),
        keys: Table::new(
            ["Key", "Default", "Valid values", "Meaning", "Read by", "Also set in"],
            leaves.into_iter().map(row).collect(),
            usize::MAX,
        ),
    }
}

fn disagreement(index: &Index, name: &str, key: &Key) -> Option<[String; 3]> {
    let (_, entry) = index.entry(key.default?);
    let differs = !is_same(&entry.value, &index.schema_default(key)?);
    differs.then(|| {
        [
            code(name),
            short_code(&entry.written, 70),
            short_code(&key.field.and_then(|it| index.field_default(&it)).unwrap_or_default(), 70),
        ]
    })
}

/// Equal once a loader has converted them: `1` and `1.0`, `"none"` and null.
fn is_same(a: &Data, b: &Data) -> bool {
    let is_null =
        |data: &Data| *data == Data::Null || data.as_text().is_some_and(|text| text.eq_ignore_ascii_case("none"));
    match (a, b) {
        (Data::List(a), Data::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        _ => a == b || (is_null(a) && is_null(b)) || a.as_number().is_some_and(|number| b.as_number() == Some(number)),
    }
}
