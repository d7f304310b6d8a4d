//! The table cells of a configuration key, on a module's page and in the reference.

use crate::page::prelude::*;

const MOST_FORMULAS: usize = 3;

/// The default, the valid values and the meaning.
pub fn cells(link: &Linker, key: &KeyFacts) -> [String; 3] {
    [default(link, key), valid_values(key), meaning(key)]
}

fn valid_values(key: &KeyFacts) -> String {
    key.range.as_ref().or(key.annotation.as_ref()).map(|range| short_code(range, 200)).unwrap_or_default()
}

fn meaning(key: &KeyFacts) -> String {
    let description = key.description.as_ref().map(|text| inline(&shortened(text, 400)));
    let variable = key.variable.as_ref().map(|name| format!("From the environment variable {}.", code(name)));
    chain(description, variable).join(" ")
}

/// The same for a module's page: no type that the default shows, and no formula that only sometimes applies.
pub fn brief_cells(link: &Linker, key: &KeyFacts) -> [String; 3] {
    let range = valid_values(key);
    let is_plain =
        |text: &str| text.split(" | ").all(|name| matches!(name, "int" | "float" | "bool" | "str" | "None" | "Any"));
    let is_obvious = key.range.is_none() && key.default.is_some() && key.annotation.as_deref().is_some_and(is_plain);
    let meaning = match key.description.as_deref().filter(|text| text.len() > 130 && key.variable.is_none()) {
        Some(text) => inline(&shortened(text, 130)),
        None => meaning(key),
    };
    let functions =
        listed(key.computed_in.iter().map(|(function, _)| link.symbol_target("computed", *function)).take(1));
    let default = match (&key.formulas[..], plain_default(key)) {
        _ if key.computed_in.is_empty() => default(link, key),
        ([only], _) if key.is_always_computed() && only.condition.is_none() => {
            format!("{functions} as {}", short_code(&only.code, 80))
        }
        _ if key.is_always_computed() => functions,
        (_, Some(value)) => format!("{value}, or {functions}"),
        _ => default(link, key),
    };
    [default, optional(!is_obvious, range), meaning]
}

pub fn plain_default(key: &KeyFacts) -> Option<String> {
    key.default.as_ref().filter(|_| !key.is_always_computed()).map(|default| short_code(&default.written, 40))
}

/// A row for each value of the key that picks code.
pub fn selections<'k>(link: &'k Linker, name: &'k str, key: &'k KeyFacts) -> impl Iterator<Item = [String; 3]> + 'k {
    key.selects.iter().map(move |(value, targets)| {
        [code(name), short_code(value, 70), abridged(targets.iter().map(|&it| link.short(it)), 4)]
    })
}

fn formulas(key: &KeyFacts) -> Option<String> {
    let formula =
        |it: &KeyFormula| short_code(&it.code, 160) + &prefixed(" when ", it.condition.as_deref().map(long_code));
    let more = key.formulas.len().saturating_sub(MOST_FORMULAS);
    non_empty(
        chain(key.formulas.iter().take(MOST_FORMULAS).map(formula), (more > 0).then(|| format!("{more} more")))
            .join(", or "),
    )
}

fn default(link: &Linker, key: &KeyFacts) -> String {
    let is_computed = key.is_always_computed();
    let assigners = key.computed_in.iter().filter(|(_, is_always)| *is_always == is_computed);
    let functions = listed(assigners.map(|(function, _)| link.short(*function)));
    let formula = prefixed(if is_computed { " as " } else { " with " }, formulas(key));
    let value = key.default.as_ref().map(|default| (short_code(&default.written, 70), default.origin, default.path));
    let default = match value {
        Some((value, DefaultOrigin::BaseFile, _)) if is_computed => {
            return format!("computed in {functions}{formula}; {value} in the file");
        }
        _ if is_computed => return format!("computed in {functions}{formula}"),
        Some((value, DefaultOrigin::OtherFile, path)) => format!("{value} in {}", link.file(path)),
        Some((value, ..)) => value,
        None if key.field.is_some() => "required".to_owned(),
        None => "none".to_owned(),
    };
    if functions.is_empty() { default } else { format!("{default}; {functions} may replace it{formula}") }
}

pub fn origins(link: &Linker, origin: &ConfigOrigin) -> Vec<String> {
    let flask = origin.is_flask.then(|| "the code that fills Flask's `app.config`".to_owned());
    chain!(
        origin.base_file.map(|path| link.file(path)),
        origin.schema.map(|schema| link.symbol(schema) + &optional(origin.has_variants, " or a variant")),
        flask
    )
    .collect()
}
