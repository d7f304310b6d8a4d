//! Links to what a library or a table is given, and may then call.

use super::{Finder, SUBCLASS_HOOK};
use crate::impact::graph::{Link, Node, Reason};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::stdlib;
use crate::model::*;
use crate::prelude::*;

/// The packages whose classes call no method of a subclass, other than those which Python does.
const INERT_BASES: [&str; 3] = ["abc.", "typing.", "typing_extensions."];
/// The methods by which a decorator keeps what it is given.
const STORING_METHODS: [&str; 6] = ["append", "add", "insert", "update", "setdefault", "register"];

impl Finder<'_> {
    /// The classes, and objects of classes, that are given to a library.
    pub(super) fn add_escapes(&mut self) {
        let (index, module, file) = (self.index, self.module, self.file);
        let is_library = |value: &Value| {
            value
                .external()
                .is_some_and(|name| !name.starts_with("typing") && (!stdlib::is_builtin(name) || name == "dict"))
        };
        let calls = module.calls.iter().flat_map(|call| {
            let is_taken = index.callees(file, call).iter().any(is_library);
            let stream = module.keyword_arg(call, "file").filter(|_| module.source(call.callee) == "print");
            call.args.iter().filter(move |_| is_taken).map(|arg| arg.value).chain(stream)
        });
        let is_of_library = |write: &&Write| {
            module.as_attribute(write.target).is_some_and(|(object, _)| index.external(file, object).is_some())
        };
        let assigned = module.writes.iter().filter(is_of_library).filter_map(|write| write.value);
        for given in calls.chain(assigned).flat_map(|arg| module.one_or_many(arg)) {
            // A parameter holds what the callers pass.
            let passed = |(file, expr): (FileId, ExprId)| {
                let parameter =
                    index.module(file).as_variable(expr).filter(|_| index.module(file).receiver_class(expr).is_none());
                let function =
                    parameter.and_then(|it| index.module(file).as_param(it)).map(|(id, _)| SymbolRef { file, id });
                let called =
                    function.map(|it| index.parent(it).filter(|_| index[it].short_name() == "__init__").unwrap_or(it));
                let usages = called.into_iter().flat_map(|called| index.calls_of(called));
                usages.flat_map(move |usage| {
                    index
                        .arguments(usage)
                        .filter(move |(it, _)| Some(it.variable) == parameter)
                        .map(|(_, arg)| (usage.file, arg))
                })
            };
            for (file, expr) in reachable([(file, given)], passed) {
                let class_of = |value: &Value| match *value {
                    Value::Instance(class) | Value::Items(class) | Value::Symbol(class) => Some(class),
                    _ => None,
                };
                let classes = index
                    .meaning(file, expr)
                    .iter()
                    .filter_map(class_of)
                    .filter(|&it| index[it].kind == SymbolKind::Class);
                let link = |class| Link {
                    from: Node::holding(index, file, expr),
                    to: Node::Escaped(class),
                    reason: Reason::Escapes,
                    line: Some(index.module(file).name_line(expr)),
                };
                self.links.extend(classes.map(link));
            }
        }
    }

    /// Whether defining it may hand it to a table or a library, so that it runs though no code names it.
    pub(super) fn is_registered(&self, symbol: SymbolRef) -> bool {
        let (index, module) = (self.index, self.module);
        if module.language != Language::Python || index.parent(symbol).is_some() {
            return false;
        }
        let stores = |function: SymbolRef| {
            let inside = index.module(function.file);
            let is_item = |write: &Write| matches!(inside[write.target].kind, ExprKind::Index { .. });
            let is_storing =
                |call: &Call| inside.last_name(call.callee).is_some_and(|name| STORING_METHODS.contains(&name));
            inside.writes_in(function.id).iter().any(is_item) || inside.calls_in(function.id).iter().any(is_storing)
        };
        let is_unexplained = || {
            let is_named =
                index.graph.uses_of(symbol).iter().any(|usage| !usage.is_in_test || index[symbol.file].is_test);
            !is_named && self.code.calls.handovers(symbol).is_empty() && index.family(symbol).is_none()
        };
        let registers = |&decorator: &ExprId| {
            let own = index.symbol(symbol.file, module.without_call(decorator));
            match (index.decorator_name(symbol.file, decorator), own) {
                (Some(name), _) if name.contains("()") || name.ends_with("register") => true,
                (Some(name), _) => is_third_party(name) && is_unexplained(),
                (None, Some(own)) => index[own].parent.is_some() || stores(own),
                (None, None) => true,
            }
        };
        let lists_subclasses = |class: SymbolRef| {
            let has_own_metaclass = index[class]
                .bases
                .iter()
                .any(|it| it.keyword.is_some() && index.symbol(class.file, it.value).is_some());
            has_own_metaclass || index.module(class.file).text.contains("__subclasses__()")
        };
        index[symbol].decorators.iter().any(registers)
            || index.method(symbol, SUBCLASS_HOOK).is_some_and(stores)
            || index.classes_above(symbol).any(lists_subclasses)
    }
}

/// Whether a library's class is among its ancestors, and so may call any of its methods.
pub(super) fn has_active_base(index: &Index, class: SymbolRef) -> bool {
    index
        .external_bases(class)
        .any(|base| !stdlib::is_builtin(base) && !INERT_BASES.iter().any(|it| base.starts_with(it)))
}

pub(super) fn is_third_party(name: &str) -> bool {
    let package = name.split('.').next().unwrap_or(name);
    !stdlib::contains(package) && !stdlib::is_builtin(name) && !matches!(package, "pytest" | "typing_extensions")
}
