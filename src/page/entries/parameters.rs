//! The table of a function's parameters.

use super::docs::entry_cells;
use crate::page::prelude::*;

const MOST_ARGUMENTS: usize = 4;

/// A row that would only repeat the signature is left out.
pub fn table(page: &Page, function: &FunctionFacts) -> Option<Table> {
    let (parameters, documented) = (page.facts[function.main].declaration.explicit_parameters(), &function.doc.params);
    let row = |(parameter, usage): (&Parameter, &ParameterUse)| {
        let entries = documented.iter().filter(|entry| entry.bare_name() == parameter.name).collect_vec();
        let mut meaning = entries.iter().filter_map(|entry| non_empty(cell_blocks(&entry.text))).collect_vec();
        if meaning.is_empty() {
            meaning.extend(observed_use(page, usage));
        }
        let annotation = parameter.annotation.as_ref().map(|annotation| &annotation.one_line);
        let other_types =
            entries.iter().filter_map(|entry| entry.type_text.as_ref()).filter(|&text| Some(text) != annotation);
        let types =
            chain(annotation.map(|text| short_code(text, 60)), other_types.map(|text| cell_blocks(text))).join("<br>");
        let required = optional(!parameter.kind.is_variadic(), "required");
        let default = parameter.default.as_ref().map_or(required, |value| short_code(&value.one_line, 60));
        (!meaning.is_empty() || !entries.is_empty())
            .then(|| [code(&parameter.starred_name()), types, default, meaning.join("<br>")])
    };
    let others =
        documented.iter().filter(|entry| parameters.iter().all(|parameter| parameter.name != entry.bare_name()));
    let others = others.map(entry_cells).map(|[name, types, meaning]| [name, types, String::new(), meaning]);
    let rows = parameters.iter().zip(&function.parameters).filter_map(row).chain(others);
    Table::new(["Parameter", "Type", "Default", "Meaning"], rows, usize::MAX)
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
    are_few.then(|| format!("Where callers give it, it is {}.", joined_with(values, "or")))
}
