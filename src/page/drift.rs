//! Docstrings that disagree with their signatures.

use crate::analyze::docstring;
use crate::model::*;

pub struct Drift {
    pub symbol: SymbolId,
    pub line: u32,
    pub parameter: String,
    /// Documented and absent, rather than present and undocumented.
    pub is_absent: bool,
}

pub fn parsed_doc(symbol: &Symbol) -> Docstring {
    let names: Vec<&str> = symbol.params.iter().map(|param| param.name.as_str()).collect();
    symbol.doc.as_ref().filter(|_| symbol.item.is_none()).map(|doc| docstring::parse(doc, &names)).unwrap_or_default()
}

/// Whether a documented name can be given to the function.
pub fn is_accepted(symbol: &Symbol, entry: &DocEntry) -> bool {
    let name = entry.bare_name().split('.').next().unwrap_or_default();
    symbol.params.iter().any(|param| param.name == name || param.is_variadic()) || name == "None"
}

/// Parameters count as undocumented only in a docstring that documents some.
pub fn find_drift(module: &Module) -> Vec<Drift> {
    let mut found = Vec::new();
    for id in module
        .symbol_ids()
        .filter(|&id| module[id].kind.is_function() && !module[id].is_local && !module[id].is_overload)
    {
        let symbol = &module[id];
        let (Some(span), true) = (symbol.doc_span, symbol.doc.as_ref().is_some_and(|doc| doc.contains([':', '-'])))
        else {
            continue;
        };
        let doc = parsed_doc(symbol);
        for entry in doc.params.iter().filter(|entry| !is_accepted(symbol, entry)) {
            let starts_line = |line: &str| {
                line.trim_start_matches([' ', '\t', '-', '*']).starts_with(entry.bare_name())
                    || line.contains(&format!(" {}:", entry.name))
            };
            let offset = module.slice(span).lines().position(starts_line).unwrap_or(0) as u32;
            found.push(Drift {
                symbol: id,
                line: module.line_at(span.start) + offset,
                parameter: entry.name.clone(),
                is_absent: true,
            });
        }
        // An entry in a form that was not recognised still starts a line of the docstring.
        let starts_a_line = |name: &str| {
            let lines =
                symbol.doc.iter().flat_map(|doc| doc.lines()).map(|line| line.trim_start_matches([' ', '-', '*', '`']));
            lines.filter_map(|line| line.strip_prefix(name)).any(|rest| {
                rest.is_empty()
                    || rest.starts_with([':', ',', '`', ';', '('])
                    || rest.starts_with(" (")
                    || rest.starts_with(" :")
            })
        };
        let is_documented = |param: &Param| {
            doc.params.iter().any(|entry| entry.bare_name() == param.name) || starts_a_line(&param.name)
        };
        let missing = symbol
            .explicit_params()
            .iter()
            .filter(|param| !param.is_variadic() && !param.name.starts_with('_') && !is_documented(param));
        found.extend(missing.filter(|_| !doc.params.is_empty()).map(|param| Drift {
            symbol: id,
            line: symbol.line,
            parameter: param.name.clone(),
            is_absent: false,
        }));
    }
    found
}
