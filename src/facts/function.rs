//! What a function or method returns, changes and calls.

use super::calls::{Route, possible_callees};
use super::conditions::Conditions;
use super::docs::{self, Passage};
use super::parameters::{ParameterUse, parameter_uses};
use crate::facts::prelude::*;
use crate::index::{Access, Changed};
use crate::knowledge::effects::Effect;

#[derive(Default, Serialize)]
pub struct FunctionFacts<'c> {
    /// The implementation, or the getter.
    pub main: SymbolId,
    /// `main` with its overloads and accessors.
    pub definitions: Vec<SymbolId>,
    pub prose: Vec<Passage<'c>>,
    /// The docstring's sections, other than prose. `params` holds only parameters that the function takes.
    pub doc: Docstring,
    /// Documented parameters that it does not take.
    pub absent_parameters: Vec<DocEntry>,
    pub parameters: Vec<ParameterUse<'c>>,
    pub trait_role: Option<TraitRole<'c>>,
    pub forwards_to: Option<SymbolName<'c>>,
    /// If it has no return type: the values that it returns, early returns aside.
    pub returned: Vec<Expression>,
    pub early_returns: Vec<EarlyReturn<'c>>,
    /// Some other `return` comes before the last early one.
    pub has_earlier_return: bool,
    /// The callees whose exceptions it does not catch, each with their types.
    pub raising_callees: Vec<(SymbolName<'c>, Vec<String>)>,
    /// The callees whose errors it passes on with `?`.
    pub failing_callees: Vec<SymbolName<'c>>,
    pub changes: Vec<Change<'c>>,
    /// The environment variables that it sets, each with the first place.
    pub environment: Vec<(String, Place<'c>)>,
    pub effects: Vec<EffectCall<'c>>,
    pub logs_through: Option<SymbolName<'c>>,
    pub callees: Vec<SymbolName<'c>>,
    pub possible_callees: Vec<(SymbolName<'c>, Route<'c>)>,
}

#[derive(Serialize)]
pub enum TraitRole<'c> {
    /// It implements this method of a trait of the repository.
    Implements(SymbolName<'c>),
    /// It is in the `impl` block of an external trait, with this header.
    PartOf(String),
    /// It is a trait's own method.
    Declares { has_body: bool, implementations: Vec<SymbolName<'c>> },
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Expression {
    pub code: String,
    /// For a call: the function as written, and whether there are arguments.
    pub call: Option<(String, bool)>,
}

impl Expression {
    pub(super) fn new(module: &Module, expr: ExprId) -> Expression {
        let call = module.as_call(expr).map(|call| (module.quote(call.callee), !call.args.is_empty()));
        Expression { code: module.quote(expr), call }
    }
}

#[derive(Serialize)]
pub struct EarlyReturn<'c> {
    pub value: String,
    pub place: Place<'c>,
    pub conditions: Conditions,
}

#[derive(Serialize)]
pub struct Change<'c> {
    pub what: Changed,
    pub name: String,
    /// The variable that the changed expression starts with, such as `self`.
    pub root: &'c str,
    pub place: Place<'c>,
}

#[derive(Serialize)]
pub struct EffectCall<'c> {
    pub effect: Effect,
    pub callee: String,
    /// The first argument, if that is a string.
    pub first_text: Option<&'c str>,
    pub place: Place<'c>,
}

impl<'c> FunctionFacts<'c> {
    pub(super) fn new(cx: &Context<'c>, heading: &Heading) -> Self {
        let (index, module, main) = (cx.index, cx.module, cx.symbol(heading.main));
        let mut doc =
            heading.symbols.iter().map(|&id| docs::sections(module, id)).fold(Docstring::default(), Docstring::merge);
        let absent_parameters = doc.params.extract_if(.., |entry| !docs::is_accepted(&index[main], entry)).collect();
        let (early, forwards_to) = (early_returns(module, main.id), index.forwards_to(main));
        let early_return = |&(statement, value): &(&Statement, Option<ExprId>)| EarlyReturn {
            value: value.map_or(module.language.conventions().no_value.to_owned(), |value| module.quote(value)),
            place: cx.place(statement.span.start),
            conditions: Conditions::of_block(module, statement.block),
        };
        let up_to_last = |last: &Statement| {
            module.returns(main.id).take_while(|(other, _)| other.span.start < last.span.end).count()
        };
        let called = || index.uses_in(main).iter().filter(|usage| usage.kind == UseKind::Call).map(|call| call.target);
        let certain = cx.code.calls.calls_in(index, main).iter().filter(|edge| edge.through.is_none());
        let is_listed = |&callee: &SymbolRef| {
            index[callee].form() != Form::Variant
                && index[callee].kind != SymbolKind::Property
                && Some(callee) != forwards_to
                && callee != main
                && !index.is_log_wrapper(callee)
        };
        let effect_call = |call: &Call| {
            let (effect, first_text) =
                (index.effect_of(cx.file, call)?, module.arg(call, 0, "").and_then(|arg| module.plain_text(arg)));
            Some(EffectCall { effect, callee: module.quote(call.callee), first_text, place: cx.place_of(call.expr) })
        };
        let written = cx.environment.iter().filter(|found| found.access == Access::Write);
        let written =
            written.filter(|found| module.owner_of(found.expr) == Some(main.id)).unique_by(|found| &found.name);
        let raising = index.raises_through_callees(main).into_iter();
        FunctionFacts {
            main: main.id,
            definitions: heading.symbols.clone(),
            prose: docs::passages(std::mem::take(&mut doc.prose)),
            doc,
            absent_parameters,
            parameters: parameter_uses(cx, main),
            forwards_to: forwards_to.map(|target| cx.name(target)),
            early_returns: early.iter().map(early_return).collect(),
            has_earlier_return: early.last().is_some_and(|(last, _)| up_to_last(last) > early.len()),
            raising_callees: raising.map(|(callee, types)| (cx.name(callee), types)).collect(),
            changes: changes(cx, heading),
            environment: written.map(|found| (found.name.clone(), cx.place_of(found.expr))).collect(),
            effects: module.calls_in(main.id).iter().filter_map(effect_call).collect(),
            logs_through: called().find(|&callee| index.is_log_wrapper(callee)).map(|wrapper| cx.name(wrapper)),
            callees: cx.code.names(certain.map(|edge| edge.target).unique().filter(is_listed)),
            possible_callees: possible_callees(cx, main),
            ..FunctionFacts::default()
        }
    }
}

/// The `return`s directly under an `if` that skip the rest of the function, with their values.
pub(super) fn early_returns(module: &Module, function: SymbolId) -> Vec<(&Statement, Option<ExprId>)> {
    let last = module.statements_in(module[function].span).last();
    let early = module.returns(function).filter(|(statement, value)| {
        let block = &module[statement.block];
        block.parent == module[function].body
            && matches!(block.kind, BlockKind::If(test) if module.source(test).len() < 400)
            && last.is_some_and(|last| {
                last.span.start > statement.span.start && !module.are_exclusive(last.block, statement.block)
            })
            && value.is_none_or(|value| module.subtree(value).all(|part| module.as_call(part).is_none()))
    });
    early.collect()
}

/// A constructor is expected to set its object's attributes, so those are left out.
fn changes<'c>(cx: &Context<'c>, heading: &Heading) -> Vec<Change<'c>> {
    let module = cx.module;
    let is_constructor = module.language.conventions().constructors.contains(&module[heading.main].short_name());
    let all = heading.symbols.iter().flat_map(|&id| cx.index.changes(cx.symbol(id)));
    let listed = all.filter(|change| !(is_constructor && change.what == Changed::OwnAttribute));
    let facts = listed.unique_by(|change| (change.what, change.name.clone())).map(|change| Change {
        root: module.source(module.chain_root(change.expr)),
        place: cx.place_of(change.expr),
        what: change.what,
        name: change.name,
    });
    facts.collect()
}
