//! The calls that following values finds, and those that it cannot resolve.

use super::conditions::Conditions;
use crate::facts::prelude::*;
use crate::flow::{self, Edge};

/// What makes a call possible rather than certain.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub enum Through<'c> {
    /// The call names this method, which the target overrides or implements.
    Override(SymbolName<'c>),
    Library(String),
    /// A function of the repository that passes the call on.
    Wrapper(SymbolName<'c>),
    Parameter(String),
    /// Any other expression that holds the target or its object, as written.
    Value(String),
    /// Reading misses the call, and the recording of this name has it.
    Recording(String),
}

/// How a call gets to its target.
#[derive(Default, PartialEq, Eq, Hash, Serialize)]
pub struct Route<'c> {
    /// None for a certain call.
    pub through: Option<Through<'c>>,
    pub choice: Option<Choice<'c>>,
    /// Unless the call is certain: the recordings in which it happened.
    pub recordings: Vec<&'c str>,
}

/// The branch, often far from the call, that picks the target.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Choice<'c> {
    /// None at module level.
    pub made_in: Option<SymbolName<'c>>,
    /// Only the innermost.
    pub condition: Conditions,
    /// An attribute and the strings that it must be one of, from the innermost branch that tests for such.
    pub setting: Option<(&'c str, Vec<&'c str>)>,
}

#[derive(Serialize)]
pub struct Caller<'c> {
    /// Its line is that of the called name.
    pub place: Place<'c>,
    pub route: Route<'c>,
}

#[derive(Serialize)]
pub struct UnresolvedCall {
    pub line: u32,
    /// What is called, as written.
    pub code: String,
}

impl<'c> Route<'c> {
    pub fn new(code: &'c Codebase, edge: &Edge) -> Self {
        let through = edge.through.clone().map(|through| match through {
            flow::Through::Override(base) => Through::Override(code.name(base)),
            flow::Through::Library(name) => Through::Library(name),
            flow::Through::Wrapper(wrapper) => Through::Wrapper(code.name(wrapper)),
            flow::Through::Parameter(name) => Through::Parameter(name),
            flow::Through::Value(written) => Through::Value(written),
            flow::Through::Recording(name) => Through::Recording(name),
        });
        let recordings = through.as_ref().map(|_| code.recorded.confirming(&code.index, edge)).unwrap_or_default();
        Route { through, recordings, choice: edge.chosen_in.and_then(|selection| Choice::new(code, selection)) }
    }

    /// What all of `edges` have in common. One certain call makes the route certain.
    pub fn shared<'e>(code: &'c Codebase, edges: impl Iterator<Item = &'e Edge> + Clone) -> Self {
        let is_one_choice = edges.clone().map(|edge| edge.chosen_in).all_equal();
        let Some(plainest) = edges.min_by_key(|edge| &edge.through) else {
            return Route::default();
        };
        let route = Route::new(code, plainest);
        Route { choice: route.choice.filter(|_| is_one_choice), ..route }
    }
}

impl<'c> Choice<'c> {
    fn new(code: &'c Codebase, selection: flow::Selection) -> Option<Self> {
        let (file, block, mut conditions) = selection.conditions(&code.index);
        let (module, innermost) = (code.index.module(file), conditions.pop()?);
        Some(Choice {
            made_in: module.owner(block).map(|id| code.name(SymbolRef { file, id })),
            condition: Conditions::new(module, &[innermost]),
            setting: selection.setting(&code.index).map(|setting| (setting.name, setting.values)),
        })
    }
}

/// The calls that the index lacks, or whose condition it lacks, by path and position.
pub(super) fn callers(code: &Codebase, symbol: SymbolRef) -> Vec<Caller<'_>> {
    let caller = |edge: &Edge| Caller { place: place_of_call(code, edge), route: Route::new(code, edge) };
    code.calls.callers(symbol).filter(|edge| !edge.is_written || edge.chosen_in.is_some()).map(caller).collect()
}

fn place_of_call<'c>(code: &'c Codebase, edge: &Edge) -> Place<'c> {
    let start = code.place(edge.file, code.index.module(edge.file).start_of(edge.expr));
    Place { line: edge.line(&code.index), owner: edge.caller().map(|it| code.name(it)), owner_id: edge.caller, ..start }
}

/// What `function` may call and never certainly calls, in order. Overrides stand with the method that they override.
pub(super) fn possible_callees<'c>(cx: &Context<'c>, function: SymbolRef) -> Vec<(SymbolName<'c>, Route<'c>)> {
    let edges = cx.code.calls.calls_in(cx.index, function).iter();
    let is_confirmed = |edge: &Edge| !cx.code.recorded.confirming(cx.index, edge).is_empty();
    // A recording has a call of these for every attribute that is read.
    let is_lookup = |edge: &Edge| {
        matches!(edge.through, Some(flow::Through::Recording(_)))
            && cx.index[edge.target].short_name().starts_with("__getattr")
    };
    let edges = edges
        .filter(|edge| (!edge.is_override() || is_confirmed(edge)) && !is_lookup(edge) && cx.may_name(edge.target));
    let by_target = grouped(edges.map(|edge| (edge.target, edge)));
    // Where a class's method is listed, the class itself adds little.
    let holders: FxHashSet<_> = by_target.keys().filter_map(|&it| cx.index.parent(it)).collect();
    let by_target = by_target.into_iter().filter(|(target, _)| !holders.contains(target));
    let routes = by_target.map(|(target, edges)| (cx.name(target), Route::shared(cx.code, edges.into_iter())));
    routes.filter(|(_, route)| route.through.is_some()).collect()
}

pub(super) fn unresolved_calls(code: &Codebase, symbol: SymbolRef) -> Vec<UnresolvedCall> {
    let module = code.index.module(symbol.file);
    let fact = |call| UnresolvedCall { line: module.name_line(call), code: module.quote(module.without_call(call)) };
    code.calls.unresolved(&code.index, symbol).into_iter().map(fact).collect()
}

/// One link of a chain of calls.
pub struct ChainStep<'c> {
    pub module: ModuleName<'c>,
    /// None for the code outside a module's definitions.
    pub symbol: Option<SymbolName<'c>>,
    /// That of the call of the next step. Without such a call, that of the definition.
    pub line: u32,
    pub route: Route<'c>,
    /// The branches around the call.
    pub conditions: Conditions,
}

impl<'c> ChainStep<'c> {
    pub fn new(code: &'c Codebase, (node, call): flow::Step) -> Self {
        let (index, module, symbol) = (&code.index, code.index.module(node.file), node.symbol());
        ChainStep {
            module: code.module_name(node.file),
            symbol: symbol.map(|symbol| code.name(symbol)),
            line: call.map_or_else(|| symbol.map_or(1, |symbol| index[symbol].line), |call| call.line(index)),
            route: call.map(|call| Route::new(code, call)).unwrap_or_default(),
            conditions: call.map(|call| Conditions::of_block(module, module[call.expr].block)).unwrap_or_default(),
        }
    }
}
