//! Which symbols have a heading on a module's page, in which order, and under which anchor.

use super::evidence::Entry;
use crate::index::{FileId, Index, SymbolRef};
use crate::markdown::Slugs;
use crate::model::*;
use crate::prelude::*;

/// The symbols under one heading: a definition with its overloads, accessors or `impl` blocks.
pub struct Heading {
    pub symbols: Vec<SymbolId>,
    /// The one that calls resolve to: the implementation, or the getter.
    pub main: SymbolId,
}

pub struct Outline {
    /// Each class with its methods.
    pub classes: Vec<(Heading, Vec<Heading>)>,
    pub functions: Vec<Heading>,
    /// By symbol.
    anchors: Vec<Option<Box<str>>>,
}

impl Outline {
    /// The page's other headings all have a hyphen in their anchors, so none can collide with a symbol's.
    pub fn new(index: &Index, file: FileId) -> Outline {
        let (source, module) = (&index[file], index.module(file));
        let mut slugs = Slugs::default();
        slugs.next(&source.path);
        let mut anchors = vec![None; module.symbols.len()];
        let mut heading = |symbols: Vec<SymbolId>| {
            let anchor = slugs.next(&module[symbols[0]].name);
            symbols.iter().for_each(|id| anchors[id.index()] = Some(anchor.as_str().into()));
            let main = symbols.iter().copied().rfind(|&id| !module[id].is_continuation()).unwrap_or(symbols[0]);
            Heading { symbols, main }
        };
        let is_shown = |&id: &SymbolId| source.is_test || !module.is_test_at(module[id].span.start);
        let documented = || module.symbol_ids().filter(|&id| !module[id].is_local).filter(is_shown);
        let is_class =
            |&id: &SymbolId| module[id].kind == SymbolKind::Class || index.is_made_class(SymbolRef { file, id });
        // The `impl` blocks of an external type or a type parameter are grouped by its name.
        let subject = |id: SymbolId| match index.implemented_type(SymbolRef { file, id }) {
            _ if index.is_blanket_impl(SymbolRef { file, id }) => Err(&module[id].name),
            None if module[id].form() == Form::Impl => Err(&module[id].name),
            implemented => Ok(implemented.unwrap_or(SymbolRef { file, id })),
        };
        let class = |mut parts: Vec<SymbolId>| {
            parts.sort_by_key(|&id| module[id].form() == Form::Impl);
            let mut methods =
                group_overloads(module, parts.iter().flat_map(|&part| module.members(part)).filter(is_shown));
            methods.sort_by_key(|group| !index.is_required(SymbolRef { file, id: group[0] }));
            (heading(parts), methods.into_iter().map(&mut heading).collect())
        };
        let classes =
            grouped(documented().filter(is_class).map(|id| (subject(id), id))).into_values().map(class).collect();
        let functions = group_overloads(module, documented().filter(|&id| module[id].parent.is_none()));
        Outline { classes, functions: functions.into_iter().map(heading).collect(), anchors }
    }

    pub fn entry(&self, index: &Index, symbol: SymbolRef) -> Entry<'_> {
        let mut outer = index.module(symbol.file).nesting(Some(symbol.id));
        match outer.find_map(|id| self.anchors[id.index()].as_deref()) {
            Some(anchor) => Entry::Heading(anchor),
            None if index.is_test_code(symbol) && !index[symbol.file].is_test => Entry::UnitTests,
            None if index[symbol].kind == SymbolKind::TypeAlias => Entry::TypeAliases,
            None => Entry::Constants,
        }
    }
}

fn group_overloads(module: &Module, symbols: impl Iterator<Item = SymbolId>) -> Vec<Vec<SymbolId>> {
    let mut groups: Vec<Vec<SymbolId>> = Vec::new();
    let mut latest: FxHashMap<&str, usize> = FxHashMap::default();
    for id in symbols.filter(|&id| module[id].kind.is_function()) {
        let continues =
            |&at: &usize| module[id].is_accessor || groups[at].last().is_some_and(|&last| module[last].is_overload);
        match latest.get(module[id].name.as_str()).copied().filter(continues) {
            Some(at) => groups[at].push(id),
            None => {
                latest.insert(&module[id].name, groups.len());
                groups.push(vec![id]);
            }
        }
    }
    groups
}
