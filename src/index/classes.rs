//! Look-ups that go through classes: ancestors, methods and constructors.

use super::{FileId, Index, SymbolRef, Use, UseKind, Value};
use crate::knowledge::classes::{self, ClassFamily};
use crate::model::*;
use crate::prelude::*;

impl Index {
    /// The class and those of its ancestors that lie in the repository.
    pub fn classes_above(&self, class: SymbolRef) -> impl DoubleEndedIterator<Item = SymbolRef> + '_ {
        self.mro(class).iter().filter_map(Value::callable)
    }

    /// Whether `symbol` is a variable that holds a class made by a call, such as `Point = namedtuple(…)`.
    pub fn is_made_class(&self, symbol: SymbolRef) -> bool {
        let values = self[symbol].value.map_or(&[][..], |value| self.meaning(symbol.file, value));
        super::python::resolve::is_made_class(self.module(symbol.file), &self[symbol], values)
    }

    pub fn external_bases(&self, class: SymbolRef) -> impl Iterator<Item = &str> {
        self.mro(class).iter().filter_map(Value::external)
    }

    pub fn subclasses(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let bases = self.graph.uses_of(class).iter().filter(|found| found.kind == UseKind::Subclassed);
        bases
            .filter_map(Use::user)
            .filter(|&user| user != class && self.classes_above(user).contains(&class))
            .dedup()
            .collect()
    }

    /// The method called `name` that `class` defines or inherits from the repository.
    pub fn method(&self, class: SymbolRef, name: &str) -> Option<SymbolRef> {
        let defined = self.classes_above(class).find_map(|holder| self.files.member(holder, name));
        defined.filter(|&method| self[method].kind.is_function())
    }

    /// The nearest documented method that `method` overrides, if it has no documentation itself. A constructor's is
    /// about the ancestor.
    pub fn documenting_ancestor(&self, method: SymbolRef) -> Option<SymbolRef> {
        let name = Some(self[method].short_name())
            .filter(|name| !matches!(*name, "__init__" | "__new__" | "__post_init__"))?;
        let above = self.classes_above(self.parent(method).filter(|_| self[method].doc.is_none())?).skip(1);
        above
            .filter_map(|class| self.files.member(class, name))
            .find(|&other| self[other].kind.is_function() && self[other].doc.is_some())
    }

    /// The function that a call of `callee` runs: for a class, its `__init__`.
    pub(super) fn function_behind(&self, callee: SymbolRef) -> Option<SymbolRef> {
        if self[callee].kind == SymbolKind::Class { self.method(callee, "__init__") } else { Some(callee) }
    }

    /// The nearest class at or above `class` that defines or assigns the attribute `name`.
    pub fn declaring_class(&self, class: SymbolRef, name: &str) -> Option<SymbolRef> {
        self.classes_above(class).find(|&SymbolRef { file, id }| {
            self[file].definition(Some(id), name).is_some() || self[file].own_writes(id, name).next().is_some()
        })
    }
    /// The parameter of `callee` that each argument of `call` gives, where that is certain.
    pub fn bound_args(&self, file: FileId, call: &Call, callee: &Value) -> Vec<(SymbolRef, &Param, ExprId)> {
        let Some(target) = callee.callable() else { return Vec::new() };
        let Some(function) = self.function_behind(target) else { return Vec::new() };
        let has_receiver = function != target || matches!(callee, Value::Bound(_));
        let params = if has_receiver { self[function].explicit_params() } else { &self[function].params };
        let module = self.module(file);
        let mut is_counted = !matches!(callee, Value::Partial(_));
        let bind = |(position, arg): (usize, &Argument)| {
            is_counted &= !arg.is_spread;
            let param = match arg.keyword {
                Some(keyword) => {
                    params.iter().find(|param| param.name == module.slice(keyword) && !param.kind.is_variadic())
                }
                None => params.get(position).filter(|param| is_counted && param.is_positional()),
            };
            Some((function, param?, arg.value))
        };
        call.args.iter().enumerate().filter_map(bind).collect()
    }

    /// The parameters that a call gives to its target, each with the argument.
    pub fn arguments(&self, &Use { file, expr, target, .. }: &Use) -> impl Iterator<Item = (&Param, ExprId)> {
        let bound = self.module(file).as_call(expr).into_iter().flat_map(move |call| {
            let callees = self.callees(file, call).iter().filter(move |callee| callee.callable() == Some(target));
            callees.flat_map(move |callee| self.bound_args(file, call, callee))
        });
        bound.map(|(_, param, value)| (param, value))
    }

    /// The function, class or variable at the top of the module that holds `symbol`; for an `impl` block, its type.
    pub fn top_level(&self, symbol: SymbolRef) -> SymbolRef {
        let outer = self.module(symbol.file).nesting(Some(symbol.id));
        let top = SymbolRef { id: outer.last().unwrap_or(symbol.id), ..symbol };
        self.implemented_type(top).unwrap_or(top)
    }

    /// The methods that `class` or its `impl` blocks define.
    pub fn methods(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let holders = once(class).chain(self.impls_of(class));
        let members = holders.flat_map(|holder| self.files.members(holder));
        members.filter(|&member| self[member].kind.is_function() && !self[member].is_local).collect()
    }

    pub fn can_be_schema(&self, class: SymbolRef) -> bool {
        let is_schema = |holder| self.family(holder).is_some_and(|family| family.can_be_schema);
        self[class].kind == SymbolKind::Class && self.classes_above(class).any(is_schema)
    }

    /// The framework that makes `class` what it is, by a decorator or a base.
    pub fn family(&self, class: SymbolRef) -> Option<&'static ClassFamily> {
        self.decorator_names(class).chain(self.external_bases(class)).find_map(classes::family_of)
    }
}
