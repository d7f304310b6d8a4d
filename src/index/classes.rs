//! Ancestors, subclasses and fields.

use super::{Ancestor, Index, SymbolRef, UseKind};
use crate::knowledge::classes::{self, ClassFamily};

impl Index {
    /// The class and those of its ancestors that lie in the repository.
    pub fn classes_above(&self, class: SymbolRef) -> impl DoubleEndedIterator<Item = SymbolRef> + '_ {
        self.lineage(class).iter().filter_map(Ancestor::class)
    }

    /// Whether `symbol` is a variable that holds a class made by a call, such as `Point = namedtuple(…)`.
    pub fn is_made_class(&self, symbol: SymbolRef) -> bool {
        let values = self[symbol].value.map_or(&[][..], |value| self.meaning(symbol.file, value));
        super::resolve::is_made_class(self.module(symbol.file), &self[symbol], values)
    }

    pub fn external_bases(&self, class: SymbolRef) -> impl Iterator<Item = &str> {
        self.lineage(class)
            .iter()
            .filter_map(|ancestor| if let Ancestor::External(name) = ancestor { Some(&**name) } else { None })
    }

    pub fn subclasses(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let bases = self.graph.uses_of(class).iter().filter(|found| found.kind == UseKind::Subclassed);
        let mut found: Vec<_> = bases
            .filter_map(|found| found.user())
            .filter(|&user| user != class && self.classes_above(user).any(|it| it == class))
            .collect();
        found.dedup();
        found
    }

    /// The method called `name` that `class` defines or inherits from the repository.
    pub fn method(&self, class: SymbolRef, name: &str) -> Option<SymbolRef> {
        let defined = self
            .classes_above(class)
            .find_map(|it| Some(SymbolRef { id: self[it.file].definition(Some(it.id), name)?, ..it }));
        defined.filter(|&method| self[method].kind.is_function())
    }

    /// The methods that `class` or its `impl` blocks define.
    pub fn methods(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let holders = std::iter::once(class).chain(self.impls_of(class));
        let members = holders.flat_map(|it| self.module(it.file).members(it.id).map(move |id| SymbolRef { id, ..it }));
        members.filter(|&it| self[it].kind.is_function() && !self[it].is_local).collect()
    }

    /// The framework that makes `class` what it is, by a decorator or a base.
    pub fn family(&self, class: SymbolRef) -> Option<&'static ClassFamily> {
        let decorators =
            self[class].decorators.iter().filter_map(|&decorator| self.decorator_name(class.file, decorator));
        decorators.chain(self.external_bases(class)).find_map(classes::family_of)
    }
}
