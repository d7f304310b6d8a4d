//! The table of a function's parameters.

use super::docs::entry_cells;
use crate::page::prelude::*;
use crate::page::recorded::{beyond_annotation, recorded_in};

const MOST_ARGUMENTS: usize = 4;

/// It holds only what the signature above it does not.
pub fn table(page: &Page, function: &FunctionFacts, links: &Links) -> Option<Table> {
    let (parameters, documented) = (page.facts[function.main].declaration.explicit_parameters(), &function.doc.params);
    let row = |(parameter, usage): (&Parameter, &ParameterUse)| {
        let entries = documented.iter().filter(|entry| entry.bare_name() == parameter.name).collect_vec();
        let said =
            non_empty(entries.iter().filter_map(|entry| non_empty(cell_blocks(&entry.text, links))).join("<br>"));
        let meaning = said.or_else(|| observed_use(page, usage)).unwrap_or_default();
        let annotation = parameter.annotation.as_ref().map(|annotation| &annotation.one_line);
        let is_new = |text: &&String| annotation.is_none_or(|written| written != text.trim_end_matches(", optional"));
        let types = entries.iter().filter_map(|entry| entry.type_text.as_ref()).filter(is_new);
        let types = types.map(|text| cell_blocks(text, links)).join("<br>");
        let seen = function.runs.parameters.iter().find(|(name, _)| **name == parameter.name).map(|(_, value)| value);
        let seen = seen.and_then(|value| beyond_annotation(value, annotation.map(String::as_str))).unwrap_or_default();
        [&meaning, &types, &seen]
            .iter()
            .any(|cell| !cell.is_empty())
            .then(|| [code(&parameter.starred_name()), types, seen, meaning])
    };
    let others =
        documented.iter().filter(|entry| parameters.iter().all(|parameter| parameter.name != entry.bare_name()));
    let others = others
        .map(|entry| entry_cells(entry, links))
        .map(|[name, types, meaning]| [name, types, String::new(), meaning]);
    let rows = parameters.iter().zip(&function.parameters).filter_map(row).chain(others);
    Table::new(["Parameter", "Type", &recorded_in(&function.runs.recordings), "Meaning"], rows, usize::MAX)
}

/// For a parameter that nothing describes: what callers pass.
fn observed_use(page: &Page, ParameterUse { arguments }: &ParameterUse) -> Option<String> {
    let value = |argument: &Passed| match argument {
        Passed::Literal(literal) => short_code(literal, 30),
        Passed::Instance(class) => format!("a {}", page.link.symbol(*class)),
        Passed::Symbol(symbol) => page.link.symbol(*symbol),
    };
    let values = arguments.iter().map(value).unique().collect_vec();
    let are_few = (1..=MOST_ARGUMENTS).contains(&values.len());
    are_few.then(|| format!("Where known callers give it, it is {}.", joined_with(values, "or")))
}
