//! Links to what comes with a symbol, though no code names it.

use super::escapes::{has_active_base, is_third_party};
use super::{Finder, SUBCLASS_HOOK};
use crate::impact::graph::{Node, Reason};
use crate::index::SymbolRef;
use crate::model::*;
use crate::prelude::*;

/// The most methods of a class that is taken to be written for the library that gets its objects.
const LARGEST_PROTOCOL: usize = 30;

impl Finder<'_> {
    /// What comes with a symbol: its module, and the members that no code has to name.
    pub(super) fn add_parts(&mut self, symbol: SymbolRef) {
        let (index, node) = (self.index, Node::Symbol(symbol));
        self.add(node, Reason::Imports, [Node::Module(symbol.file)], None);
        // A call of a function with overloads, or a use of a property with a setter, names only one of its definitions.
        let class = index.parent(symbol).filter(|_| index[symbol].kind == SymbolKind::Property);
        let members = class.into_iter().flat_map(|class| index.files.members(class));
        let namesakes = members.filter(|&other| index[other].name == index[symbol].name);
        self.add(node, Reason::Implies, namesakes.map(Node::Symbol), None);
        if self.is_registered(symbol) {
            self.add(Node::Module(symbol.file), Reason::Registers, [node], index[symbol].decorators.first().copied());
            self.add(Node::Module(symbol.file), Reason::Registers, [Node::Escaped(symbol)], None);
        }
        if index[symbol].form() == Form::Impl {
            return self.add_impl(symbol);
        }
        self.add(
            node,
            Reason::Implies,
            index.parent(symbol).filter(|&it| index[it].form() == Form::Impl).map(Node::Symbol),
            None,
        );
        if index[symbol].kind != SymbolKind::Class {
            return;
        }
        for member in index.files.members(symbol).filter(|&member| !index[member].is_local) {
            let (name, is_function) = (index[member].short_name(), index[member].kind.is_function());
            let reason = match () {
                _ if name == SUBCLASS_HOOK => continue,
                _ if is_special(name) || !is_function => Reason::Implies,
                // Such as a validator, or a callback that a library knows by its decorator.
                _ if index.decorator_names(member).any(is_third_party) => Reason::Escapes,
                _ => continue,
            };
            self.add(node, reason, [Node::Symbol(member)], None);
        }
        let methods = index.classes_above(symbol).flat_map(|class| index.methods(class));
        let methods = methods.filter(|&method| !is_special(index[method].short_name())).collect_vec();
        let is_subclass = has_active_base(index, symbol);
        // An object with very many methods is not made to a library's protocol, so only those count that nothing else explains.
        let may_be_called = |&&method: &&SymbolRef| {
            is_subclass || methods.len() <= LARGEST_PROTOCOL || self.code.calls.callers(method).next().is_none()
        };
        self.add(
            Node::Escaped(symbol),
            Reason::Escapes,
            methods.iter().filter(may_be_called).copied().map(Node::Symbol),
            None,
        );
        self.add(node, Reason::Escapes, is_subclass.then_some(Node::Escaped(symbol)), None);
    }

    /// The methods of another crate's trait, such as `Drop` or `Display`, run wherever the type is in use.
    fn add_impl(&mut self, block: SymbolRef) {
        let index = self.index;
        let is_foreign = !index[block].bases.is_empty() && index.own_traits(block).next().is_none();
        let members = index.files.members(block).filter(|&member| is_foreign || !index[member].kind.is_function());
        let subject = index.implemented_type(block).map_or(Node::Module(block.file), Node::Symbol);
        self.add(subject, Reason::Implies, members.map(Node::Symbol), None);
    }
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}
