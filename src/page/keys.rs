//! The table cells of a configuration key, on a module's page and in the reference.

use crate::page::prelude::*;
/// The default, the valid values and the meaning.
pub fn cells(link: &Linker, key: &KeyFacts) -> [String; 3] {
    let range = key.range.as_ref().or(key.annotation.as_ref()).map(|range| short_code(range, 200));
    let meaning = key.description.as_ref().map(|text| inline(&shortened(text, 400)));
    [default(link, key), range.unwrap_or_default(), meaning.unwrap_or_default()]
}

fn default(link: &Linker, key: &KeyFacts) -> String {
    let is_computed = key.is_always_computed();
    let assigners = key.computed_in.iter().filter(|(_, is_always)| *is_always == is_computed);
    let functions = listed(assigners.map(|(function, _)| link.short(*function)));
    let value = key.default.as_ref().map(|default| (short_code(&default.written, 70), default.origin, default.path));
    let default = match value {
        Some((value, DefaultOrigin::BaseFile, _)) if is_computed => {
            return format!("computed in {functions}; {value} in the file");
        }
        _ if is_computed => return format!("computed in {functions}"),
        Some((value, DefaultOrigin::OtherFile, path)) => format!("{value} in {}", link.file(path)),
        Some((value, ..)) => value,
        None if key.field.is_some() => "required".to_owned(),
        None => "none".to_owned(),
    };
    if functions.is_empty() { default } else { format!("{default}; {functions} may replace it") }
}

pub fn origins(link: &Linker, origin: &ConfigOrigin) -> Vec<String> {
    chain(origin.base_file.map(|path| link.file(path)), origin.schema.map(|schema| link.symbol(schema))).collect()
}
