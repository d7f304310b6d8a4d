//! The configuration reference: every key with its default, range, readers and overriding files.

use super::keys;
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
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

pub fn view(link: &Linker, families: &[ConfigFacts]) -> View {
    View { families: families.iter().enumerate().map(|(at, family)| family_view(link, family, at == 0)).collect() }
}

fn family_view(link: &Linker, ConfigFacts { origin, keys, undeclared }: &ConfigFacts, has_anchors: bool) -> FamilyView {
    let readers = |key: &str, modules: &[ModuleName]| {
        let reader = |&module: &ModuleName| {
            code_link(link.label(module.path), &link.module_target(module, Some(&key_anchor(key))))
        };
        sentence_list(modules.iter().map(reader), 3).unwrap_or_default()
    };
    let setting = |&KeyOverride { path, written, .. }: &KeyOverride| {
        format!("{} {}", code_link(paths::file_name(path), &link.file_target(path)), short_code(written, 30))
    };
    let row = |key: &KeyEntry| {
        let name = optional(has_anchors, format!("<a id=\"{}\"></a>", key_anchor(key.name))) + &code(key.name);
        let schema = origin.schema.filter(|_| key.is_read_by_schema);
        let by_schema = schema.map(|schema| format!("The schema, {}. ", link.symbol(schema)));
        let read_by = by_schema.unwrap_or_default() + &readers(key.name, &key.readers);
        let [default, range, meaning] = keys::cells(link, &key.facts);
        let set_in = sentence_list(key.overrides.iter().map(setting), 2).unwrap_or_default();
        [name, default, range, meaning, read_by.trim().to_owned(), set_in]
    };
    let disagreement = |key: &KeyEntry| {
        let (in_file, in_schema) = (&key.facts.default.as_ref()?.written, key.differing_default.as_ref()?);
        Some([code(key.name), short_code(in_file, 70), short_code(in_schema, 70)])
    };
    let leaves = || keys.iter().filter(|key| !key.facts.is_group);
    let title = origin.base_file.map(str::to_owned).or_else(|| Some(link.qualified(origin.schema?)));
    let undeclared = undeclared.iter().map(|(key, modules)| [code(key), readers(key, modules)]);
    let titles = ["Key", "Default", "Valid values", "Meaning", "Read by", "Also set in"];
    FamilyView {
        title: code(&title.unwrap_or_default()),
        origin: format!("{}, declared by {}.", counted(leaves().count(), "key"), listed(keys::origins(link, origin))),
        undeclared: Table::new(["Key", "Read by"], undeclared, 15),
        disagreements: Table::new(["Key", "In the file", "In the schema"], keys.iter().filter_map(disagreement), 15),
        unread: sentence_list(keys.iter().filter(|key| key.is_unread).map(|key| code(key.name)), 20),
        keys: Table::new(titles, leaves().map(row), usize::MAX),
    }
}
