//! What a function or method returns, changes and calls.

use super::annotations;
use super::calls::{Route, possible_callees};
use super::docs::{self, DocReference, Passage};
use super::parameters::{ParameterUse, parameter_uses};
use super::recorded::FunctionRuns;
use super::returns::{Returned, returned};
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
    pub references: Vec<DocReference<'c>>,
    /// The docstring's sections, other than prose. `params` holds only parameters that the function takes.
    pub doc: Docstring,
    /// Documented parameters that it does not take.
    pub absent_parameters: Vec<DocEntry>,
    pub parameters: Vec<ParameterUse<'c>>,
    pub trait_role: Option<TraitRole<'c>>,
    pub forwards_to: Option<SymbolName<'c>>,
    pub returned: Vec<Returned<'c>>,
    /// The method of an ancestor whose documentation it has, for want of its own.
    pub doc_from: Option<SymbolName<'c>>,
    /// The callees whose exceptions it does not catch, each with their types.
    pub raising_callees: Vec<(SymbolName<'c>, Vec<String>)>,
    /// The callees whose errors it passes on with `?`.
    pub failing_callees: Vec<SymbolName<'c>>,
    pub changes: Vec<Change<'c>>,
    /// The environment variables that it sets, each with the first place.
    pub environment: Vec<(String, Place<'c>)>,
    pub effects: Vec<EffectCall<'c>>,
    /// The first call of a function of the repository that only logs or prints.
    pub logs_at: Option<(Effect, Place<'c>)>,
    pub callees: Vec<SymbolName<'c>>,
    /// The types of which it writes a literal.
    pub built: Vec<SymbolName<'c>>,
    pub possible_callees: Vec<(SymbolName<'c>, Route<'c>)>,
    pub runs: FunctionRuns<'c>,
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
pub struct Change<'c> {
    pub what: Changed,
    pub name: String,
    /// The variable that the changed expression starts with, such as `self`.
    pub root: &'c str,
    pub deferred_in: Option<&'c str>,
    pub place: Place<'c>,
}

#[derive(Serialize)]
pub struct EffectCall<'c> {
    pub effect: Effect,
    pub callee: String,
    /// The first argument, if that is a string.
    pub first_text: Option<&'c str>,
    /// The nested function that holds it, if that runs only later.
    pub deferred_in: Option<&'c str>,
    pub place: Place<'c>,
}

impl<'c> FunctionFacts<'c> {
    pub(super) fn new(cx: &Context<'c>, heading: &Heading) -> Self {
        let (index, module, main) = (cx.index, cx.module, cx.symbol(heading.main));
        let doc_from =
            index.documenting_ancestor(main).filter(|_| heading.symbols.iter().all(|&id| module[id].doc.is_none()));
        let documented = chain(heading.symbols.iter().map(|&id| cx.symbol(id)), doc_from);
        let doc = documented.map(|it| docs::sections(index.module(it.file), it.id));
        let mut doc = doc.fold(Docstring::default(), Docstring::merge);
        let mut absent_parameters =
            doc.params.extract_if(.., |entry| !docs::is_accepted(&index[main], entry)).collect_vec();
        absent_parameters.retain(|_| doc_from.is_none());
        annotations::add_to(&mut doc, index, main);
        let forwards_to = index.forwards_to(main);
        let runs_now = |usage: &&Use| usage.kind == UseKind::Call && module.deferred_in(usage.expr).is_none();
        let logging = index.uses_in(main).iter().filter(runs_now).find(|call| index.is_log_wrapper(call.target));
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
            let (callee, deferred_in) = (module.quote(call.callee), module.deferred_in(call.expr));
            Some(EffectCall { effect, callee, first_text, deferred_in, place: cx.place_of(call.expr) })
        };
        let written = cx.environment.iter().filter(|found| found.access == Access::Write);
        let written =
            written.filter(|it| module.owner_of(it.expr) == Some(main.id) && module.deferred_in(it.expr).is_none());
        let written = written.unique_by(|found| &found.name);
        let (built, callees): (Vec<_>, Vec<_>) = certain
            .map(|edge| edge.target)
            .unique()
            .filter(is_listed)
            .partition(|&it| matches!(index[it].form(), Form::Struct | Form::Union));
        let raising = index.raises_through_callees(main).into_iter();
        FunctionFacts {
            main: main.id,
            definitions: heading.symbols.clone(),
            prose: docs::passages(std::mem::take(&mut doc.prose)),
            doc,
            absent_parameters,
            parameters: parameter_uses(cx, main),
            forwards_to: forwards_to.map(|target| cx.name(target)),
            returned: returned(cx, main.id),
            doc_from: doc_from.map(|method| cx.name(method)),
            references: docs::references_of(cx, doc_from.unwrap_or(main)),
            raising_callees: raising.map(|(callee, types)| (cx.name(callee), types)).collect(),
            changes: changes(cx, heading),
            environment: written.map(|found| (found.name.clone(), cx.place_of(found.expr))).collect(),
            effects: module.calls_in(main.id).iter().filter_map(effect_call).collect(),
            logs_at: logging.map(|call| (logging_effect(index, call.target), cx.place_of(call.expr))),
            callees: cx.code.names(callees),
            built: cx.code.names(built),
            possible_callees: possible_callees(cx, main),
            runs: FunctionRuns::new(cx, main),
            ..FunctionFacts::default()
        }
    }
}

/// A project's own `log` counts as logging, even if it uses `print`.
fn logging_effect(index: &Index, wrapper: SymbolRef) -> Effect {
    let mut calls = index.module(wrapper.file).calls_in(wrapper.id).iter();
    let logs = calls.any(|call| index.effect_of(wrapper.file, call) == Some(Effect::Logs));
    let names = [&index[wrapper].name, short_name(&index[wrapper.file].name)];
    if logs || names.iter().flat_map(|name| name.split(['_', '.'])).any(|word| word.to_lowercase().starts_with("log")) {
        Effect::Logs
    } else {
        Effect::Prints
    }
}

/// A constructor is expected to set its object's attributes, so those are left out.
fn changes<'c>(cx: &Context<'c>, heading: &Heading) -> Vec<Change<'c>> {
    let module = cx.module;
    let is_constructor = module.language.conventions().constructors.contains(&module[heading.main].short_name());
    let all = heading.symbols.iter().flat_map(|&id| cx.index.changes(cx.symbol(id)));
    let listed = all.filter(|change| !(is_constructor && change.what == Changed::OwnAttribute));
    let facts = listed.unique_by(|change| (change.what, &change.name)).map(|change| Change {
        root: module.source(module.chain_root(change.expr)),
        deferred_in: module.deferred_in(change.expr),
        place: cx.place_of(change.expr),
        what: change.what,
        name: change.name.clone(),
    });
    facts.collect()
}
