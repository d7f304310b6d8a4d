//! Walks a program without the code that is cut off.
//!
//! No value holds a class or a function before running code has named it. So a call through a value waits until then,
//! and a call of a method waits for a class whose instances have that method.

use super::cuts::Cuts;
use super::{Link, Program};
use crate::index::{Index, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;
use std::collections::VecDeque;

#[derive(Default)]
pub struct Walk<'i> {
    pub live: FxHashSet<SymbolRef>,
    /// The target of each link that is cut, with the reason.
    pub cut: VecDeque<(SymbolRef, String)>,
    pending: VecDeque<Link<'i>>,
    /// The classes and functions that a value can hold, and the methods that an instance can have.
    held: FxHashSet<SymbolRef>,
    /// By target.
    waiting: FxHashMap<SymbolRef, Vec<Link<'i>>>,
    /// The last names of the calls that run and are not resolved.
    unresolved: FxHashSet<&'i str>,
}

impl<'i> Walk<'i> {
    pub fn new(program: &Program<'i>, cuts: &mut Cuts) -> Self {
        let (index, mut walk) =
            (program.index, Walk { pending: program.starts.iter().copied().collect(), ..Walk::default() });
        let all = || chain(&program.starts, program.links.values().flatten());
        let named: FxHashSet<SymbolRef> = all().filter(|link| link.edge.is_none()).map(|link| link.target).collect();
        let made = all().filter(|link| !link.is_base).flat_map(|link| methods_of(index, link.target));
        let of_made: FxHashSet<SymbolRef> = made.collect();
        // What the whole program is not seen to name or make comes from somewhere else, so it waits for nothing.
        for symbol in program.symbols() {
            let is_seen = if is_method(index, symbol) { of_made.contains(&symbol) } else { named.contains(&symbol) };
            if may_be_registered(index, symbol) {
                walk.hold(index, symbol);
            } else if !is_seen {
                walk.held.insert(symbol);
            }
        }
        while !walk.pending.is_empty() {
            while let Some(link) = walk.pending.pop_front() {
                walk.follow(program, cuts, link);
            }
            // Python, a library, or a call that is not resolved may run a method of a class that is in use.
            let may_run = |&method: &SymbolRef| {
                let name = index[method].short_name();
                let is_in_use =
                    walk.held.contains(&method) && index.parent(method).is_some_and(|class| walk.live.contains(&class));
                is_in_use
                    && !walk.live.contains(&method)
                    && (name.starts_with("__") && name.ends_with("__") || walk.unresolved.contains(name))
            };
            walk.pending = program.symbols().filter(may_run).map(Link::to).collect();
        }
        walk
    }

    fn follow(
        &mut self,
        program: &Program<'i>,
        cuts: &mut Cuts,
        link @ Link { target, place, edge, is_base }: Link<'i>,
    ) {
        let (index, Some(links)) = (program.index, program.links.get(&target)) else { return };
        let because = match edge {
            Some(edge) => cuts.of_edge(edge),
            None => place.and_then(|(file, expr)| cuts.of_mention(file, expr)),
        };
        let is_by_value = edge.is_some_and(|edge| {
            let module = index.module(edge.file);
            let receiver =
                module.as_attribute(module.without_call(edge.expr)).map(|(object, _)| index.meaning(edge.file, object));
            let names_class = matches!(receiver, Some([Value::Super(_) | Value::Symbol(_)]));
            if is_method(index, target) {
                !names_class
            } else {
                edge.through.is_some() || module.last_name(module.without_call(edge.expr)).is_none()
            }
        });
        if let Some(because) = because {
            return self.cut.push_back((target, because));
        } else if is_by_value && !self.held.contains(&target) {
            return self.waiting.entry(target).or_default().push(link);
        } else if !is_base && !is_method(index, target) {
            self.hold(index, target);
        }
        if self.live.insert(target) {
            self.pending.extend(links);
            let module = index.module(target.file);
            let calls = program
                .calls
                .unresolved(index, target)
                .into_iter()
                .filter(|&expr| cuts.of_expr(target.file, expr).is_none());
            self.unresolved.extend(calls.filter_map(|expr| module.last_name(module.without_call(expr))));
        }
    }

    fn hold(&mut self, index: &Index, symbol: SymbolRef) {
        for held in chain([symbol], methods_of(index, symbol)) {
            self.held.insert(held);
            self.pending.extend(self.waiting.remove(&held).into_iter().flatten());
        }
    }
}

fn is_method(index: &Index, symbol: SymbolRef) -> bool {
    index[symbol].kind.is_function() && index[symbol].parent.is_some()
}

/// The methods that an instance of the class has, which leaves out those that it overrides.
fn methods_of(index: &Index, class: SymbolRef) -> impl Iterator<Item = SymbolRef> {
    let is_nearest = move |&method: &SymbolRef| {
        index.method(class, index[method].short_name()).is_some_and(|found| index.parent(found) == index.parent(method))
    };
    index.classes_above(class).flat_map(|holder| index.methods(holder)).filter(is_nearest)
}

/// Whether defining it may put it into a table, so that it can be called though no code names it.
fn may_be_registered(index: &Index, symbol: SymbolRef) -> bool {
    let module = index.module(symbol.file);
    let is_registering = |&decorator: &ExprId| {
        index.decorator_name(symbol.file, decorator).is_none_or(|name| name.contains("()"))
            || module.source(decorator).contains("register")
    };
    let lists_subclasses = |class: SymbolRef| {
        index.module(class.file).text.contains("__subclasses__")
            || index[class].bases.iter().any(|base| base.keyword.is_some())
    };
    (!is_method(index, symbol) && index[symbol].decorators.iter().any(is_registering))
        || index.method(symbol, "__init_subclass__").is_some()
        || index.classes_above(symbol).any(lists_subclasses)
}
