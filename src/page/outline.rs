//! Which symbols have a heading on a module's page, in which order, and under which anchor.

use super::markdown::Slugs;
use super::parts::grouped;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use rustc_hash::FxHashMap;

/// What stands under one heading: a definition with its overloads, accessors or `impl` blocks.
pub struct Heading {
    pub symbols: Vec<SymbolId>,
}

pub struct Outline {
    /// Each class, followed by its methods.
    pub classes: Vec<(Heading, Vec<Heading>)>,
    pub functions: Vec<Heading>,
    anchors: FxHashMap<SymbolId, String>,
}

impl Heading {
    /// The symbol that calls resolve to: the implementation, or the getter.
    pub fn main(&self, module: &Module) -> SymbolId {
        self.symbols.iter().copied().rfind(|&id| !module[id].is_continuation()).unwrap_or(self.symbols[0])
    }
}

impl Outline {
    /// Every other heading above these has a hyphen in its anchor, as no name can, so none of them is counted.
    pub fn new(index: &Index, file: FileId) -> Outline {
        let (source, module) = (&index[file], index.module(file));
        let mut slugs = Slugs::default();
        slugs.next(&source.path);
        let mut anchors = FxHashMap::default();
        let mut heading = |symbols: Vec<SymbolId>| {
            let anchor = slugs.next(&module[symbols[0]].name);
            anchors.extend(symbols.iter().map(|&id| (id, anchor.clone())));
            Heading { symbols }
        };
        let documented = || {
            module
                .symbol_ids()
                .filter(|&id| !module[id].is_local && (source.is_test || !module.is_test_at(module[id].span.start)))
        };
        let is_class =
            |&id: &SymbolId| module[id].kind == SymbolKind::Class || index.is_made_class(SymbolRef { file, id });
        // The blocks for a type from elsewhere are gathered by its name.
        let subject = |id: SymbolId| match index.implemented_type(SymbolRef { file, id }) {
            None if module[id].form() == Form::Impl => Err(&module[id].name),
            implemented => Ok(implemented.unwrap_or(SymbolRef { file, id })),
        };
        let classes =
            grouped(documented().filter(is_class).map(|id| (subject(id), id))).into_iter().map(|(_, mut parts)| {
                parts.sort_by_key(|&id| module[id].form() == Form::Impl);
                let members = parts.iter().flat_map(|&part| module.members(part));
                let methods =
                    group(module, members.filter(|&id| source.is_test || !module.is_test_at(module[id].span.start)));
                (heading(parts), methods.into_iter().map(&mut heading).collect())
            });
        let classes = classes.collect();
        let functions =
            group(module, documented().filter(|&id| module[id].parent.is_none())).into_iter().map(heading).collect();
        Outline { classes, functions, anchors }
    }

    pub fn anchor(&self, symbol: SymbolId) -> Option<&str> {
        self.anchors.get(&symbol).map(String::as_str)
    }

    /// Every function and method.
    pub fn callables(&self) -> impl Iterator<Item = &Heading> {
        self.classes.iter().flat_map(|(_, methods)| methods).chain(&self.functions)
    }
}

fn group(module: &Module, symbols: impl Iterator<Item = SymbolId>) -> Vec<Vec<SymbolId>> {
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
