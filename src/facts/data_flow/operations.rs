//! One expression as a chain: the value that it starts from, and what is done to that value in turn.

use crate::facts::prelude::*;
use crate::knowledge::config::is_config_name;
use crate::knowledge::effects::keeps_value;

const DEEPEST: usize = 24;
const SHORT_CALL: usize = 52;

#[derive(Serialize)]
pub struct Operation<'c> {
    /// The function as written, a method with its dot, or an operator with its other operand.
    pub code: String,
    /// The class of an object that is called.
    pub class: Option<&'c str>,
    /// The other variables that go into it.
    pub with: Vec<String>,
}

#[derive(Default)]
pub struct Chain<'c> {
    /// As written. None if it starts from no variable.
    pub source: Option<String>,
    pub operations: Vec<Operation<'c>>,
    /// Each variable that goes into it, with how far that is from the main line of the value.
    pub inputs: Vec<(ExprId, u8)>,
}

/// The expressions of one function.
pub struct Chains<'x, 'c> {
    cx: &'x Context<'c>,
    function: SymbolId,
    /// Whether each expression holds something that derives from a parameter, by position in the function.
    carries_data: Vec<bool>,
    /// What the statement at hand assigns to, as written.
    pub target: String,
}

/// The expression from which a binding takes its value, whole or in part.
pub fn bound_value(module: &Module, source: Source) -> Option<ExprId> {
    match source {
        Source::Value { value, .. } => value,
        Source::Unpacked { value, .. } | Source::Element(value) | Source::Entered(value) => Some(value),
        Source::Updated(target) => {
            slice_by_key(&module.writes, (target.0, target.0 + 1), |it| it.target.0).first()?.value
        }
        Source::Part(part) => {
            let outer = |&part: &PartId| match module[part] {
                Part::Each(of) | Part::Position(of, _) | Part::Rest(of) | Part::Field { of, .. } => Some(of),
                _ => None,
            };
            if let Part::Whole(value) = module[successors(Some(part), outer).last()?] { Some(value) } else { None }
        }
        _ => None,
    }
}

impl<'x, 'c> Chains<'x, 'c> {
    pub fn new(cx: &'x Context<'c>, function: SymbolId) -> Self {
        let (module, symbol) = (cx.module, &cx.module[function]);
        let mut chains =
            Chains { cx, function, carries_data: vec![false; symbol.size() as usize], target: String::new() };
        let is_settings = |param: &Param| is_config_name(&param.name);
        let has_inputs = !symbol.explicit_params().iter().all(is_settings);
        let is_input = |position: u32| {
            let param = &symbol.params[position as usize];
            !has_inputs || (!is_settings(param) && symbol.explicit_params().iter().any(|it| it.name == param.name))
        };
        // What is filled after it was made, as a list is, has no binding that shows where its content is from.
        let filled: FxHashSet<_> =
            super::slice::fillings(module, function).filter_map(|(it, _)| module.as_variable(it)).collect();
        for expr in symbol.expr_ids().filter(|&expr| !module[expr].is_target) {
            let Some(variable) = module.as_variable(expr).filter(|&it| chains.is_own(it)) else { continue };
            if module[expr]
                .parent
                .and_then(|parent| module.own_attribute(parent))
                .is_some_and(|(_, name)| is_config_name(name))
            {
                continue;
            }
            let is_data = |binding: &&Binding| match binding.source {
                Source::Param { position, .. } => is_input(position),
                Source::Updated(_) => true,
                source => bound_value(module, source).is_some_and(|value| {
                    chains.carries(value)
                        || (!has_inputs && module.subtree(value).any(|it| module.as_call(it).is_some()))
                }),
            };
            if (filled.contains(&variable) && module.receiver_class(expr).is_none())
                || module.reaching(expr).iter().any(is_data)
            {
                let around = module.ancestors(expr).take(DEEPEST).filter_map(|it| it.0.checked_sub(symbol.exprs.0));
                around.for_each(|at| chains.carries_data.get_mut(at as usize).into_iter().for_each(|it| *it = true));
            }
        }
        chains
    }

    fn is_own(&self, variable: VariableId) -> bool {
        let (module, scope) = (self.cx.module, self.cx.module[variable].scope);
        module[scope].symbol == Some(self.function) && !module.enclosing_in_body(scope).contains(&BlockKind::Lambda)
    }

    pub fn carries(&self, expr: ExprId) -> bool {
        let at = expr.0.checked_sub(self.cx.module[self.function].exprs.0);
        at.and_then(|at| self.carries_data.get(at as usize)).is_some_and(|it| *it)
    }

    /// The variables in `expr` that hold data.
    fn variables(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        self.cx.module.subtree(expr).filter(|&it| self.carries(it) && self.cx.module.as_variable(it).is_some())
    }

    pub fn of(&self, expr: ExprId) -> Chain<'c> {
        self.nested(expr, 0)
    }

    fn nested(&self, expr: ExprId, depth: usize) -> Chain<'c> {
        let module = self.cx.module;
        let children = || module.subtree(expr).filter(|&it| module[it].parent == Some(expr));
        // Of several results the first is the main one, and the others tend to be bookkeeping.
        let aside = if matches!(module[expr].kind, ExprKind::Sequence(_)) { 2 } else { 1 };
        let as_written = || Chain {
            source: Some(module.quote(expr)),
            operations: Vec::new(),
            inputs: self.variables(expr).zip(0..).map(|(name, at)| (name, if at == 0 { 0 } else { aside })).collect(),
        };
        let then = |first: ExprId, code: String, others: &[ExprId]| {
            let mut chain = self.nested(first, depth + 1);
            chain.inputs.extend(others.iter().flat_map(|&other| self.variables(other)).map(|name| (name, 1)));
            chain.operations.push(Operation { code, class: None, with: Vec::new() });
            chain
        };
        match module[expr].kind {
            _ if depth > DEEPEST => as_written(),
            ExprKind::Call(call) => self.call(&module[call], depth),
            ExprKind::Await(inner) | ExprKind::Try(inner) | ExprKind::Spread(inner) | ExprKind::Yield(inner) => {
                self.nested(inner, depth + 1)
            }
            ExprKind::Through(_) if let Some(inner) = children().find(|&it| self.carries(it)) => {
                self.nested(inner, depth + 1)
            }
            ExprKind::Attribute { object, .. } | ExprKind::Index { object, .. }
                if module.as_call(module.chain_root(object)).is_some() =>
            {
                let rest = module.one_line(Span { start: module[object].span.end, ..module[expr].span });
                then(
                    object,
                    rest.trim_start_matches([')', ' ']).to_owned(),
                    &children().filter(|&it| it != object).collect_vec(),
                )
            }
            ExprKind::Add(..) | ExprKind::Union(..) | ExprKind::Other
                if let Some((left, right)) = children().collect_tuple() =>
            {
                let operator =
                    operator_in(module.slice(Span { start: module[left].span.end, end: module.start_of(right) }));
                let is_arithmetic = ["+", "-", "*", "/", "//", "%", "@", "**", "|", "&", "^"].contains(&&*operator);
                let is_turned = ["+", "*"].contains(&&*operator) && self.precedence(right) > self.precedence(left);
                let (first, other) = if is_turned { (right, left) } else { (left, right) };
                let is_compound = matches!(
                    module[other].kind,
                    ExprKind::Add(..)
                        | ExprKind::Union(..)
                        | ExprKind::Other
                        | ExprKind::Choice { .. }
                        | ExprKind::Compare { .. }
                        | ExprKind::And(..)
                        | ExprKind::Or(..)
                );
                let operand = if is_compound { format!("({})", module.quote(other)) } else { module.quote(other) };
                if is_arithmetic && self.carries(first) {
                    then(first, format!("{operator} {operand}"), &[other])
                } else {
                    as_written()
                }
            }
            ExprKind::Comprehension(_) if module.language == Language::Python => {
                let operation = Operation { code: module.quote(expr), class: None, with: Vec::new() };
                Chain { source: None, operations: vec![operation], ..as_written() }
            }
            _ => as_written(),
        }
    }

    /// Which operand is the main one: that with the variable being assigned, then a call, then the latest computed.
    fn precedence(&self, expr: ExprId) -> (bool, bool, Option<u32>) {
        let module = self.cx.module;
        let is_computed = self.carries(expr) && module.as_call(expr).is_some();
        let bound = self.variables(expr).flat_map(|name| module.reaching(name)).map(|binding| binding.at).max();
        (self.variables(expr).any(|name| module.source(name) == self.target), is_computed, bound)
    }

    fn call(&self, call: &Call, depth: usize) -> Chain<'c> {
        let (index, module, file) = (self.cx.index, self.cx.module, self.cx.file);
        let receiver =
            module.as_attribute(call.callee).map(|(object, _)| object).filter(|&object| self.carries(object));
        let arguments = call
            .args
            .iter()
            .filter(|arg| self.carries(arg.value) && !matches!(module[arg.value].kind, ExprKind::Lambda(_)));
        let first = receiver.or(arguments.map(|arg| arg.value).next());
        let mut chain = first.map(|first| self.nested(first, depth + 1)).unwrap_or_default();
        if first.is_some()
            && keeps_its_value(index, file, call, 0)
            && (receiver.is_some() || first == call.args.first().map(|it| it.value))
        {
            return chain;
        }
        let mut with = Vec::new();
        for arg in call.args.iter().filter(|arg| Some(arg.value) != first) {
            chain.inputs.extend(self.variables(arg.value).map(|name| (name, 1)));
            with.extend(self.variables(arg.value).map(|name| module.source(name).to_owned()));
        }
        if receiver.is_none() {
            chain.inputs.extend(self.variables(call.callee).map(|name| (name, 1)));
        }
        let first_names =
            first.into_iter().flat_map(|first| self.variables(first)).map(|it| module.source(it)).collect_vec();
        let with = with.into_iter().unique().filter(|name| !first_names.contains(&&**name)).collect();
        let written = |callee: ExprId| match (module.own_attribute(callee), module.as_call(callee)) {
            (Some((_, name)), _) => format!("self.{name}"),
            (_, Some(maker)) => format!("{}(…)", module.quote(module.without_call(maker.callee))),
            _ if receiver.is_some() => format!(".{}", module.last_name(callee).unwrap_or_default()),
            _ => module.quote(callee) + &optional(module.macro_name(call).is_some(), "!"),
        };
        let classes = index.meaning(file, call.callee).iter().filter_map(Value::instance_of);
        let class = classes.exactly_one().ok().map(|class| index[class].short_name());
        // `.map` and `.get` say little without the function or the key that they are given.
        let detail = call.args.first().filter(|_| receiver.is_some()).and_then(|arg| match module[arg.value].kind {
            ExprKind::Lambda(body) => {
                Some(module.quote(if module.source(body).len() < 30 { arg.value } else { module.without_call(body) }))
            }
            ExprKind::Text(_) => Some(module.quote(arg.value)),
            _ => index.symbol(file, arg.value).map(|_| module.quote(arg.value)),
        });
        let code = match first {
            None if class.is_none() && module.source(call.expr).len() <= SHORT_CALL => module.quote(call.expr),
            _ => {
                written(call.callee)
                    + &detail.filter(|it| it.len() <= SHORT_CALL).map(|it| format!("({it})")).unwrap_or_default()
            }
        };
        chain.operations.push(Operation { code, class, with });
        chain
    }
}

/// Whether a call only annotates, casts or copies its first argument or its receiver.
fn keeps_its_value(index: &Index, file: FileId, call: &Call, depth: usize) -> bool {
    let module = index.module(file);
    let returns_first = |function: SymbolRef| {
        let (module, symbol) = (index.module(function.file), &index[function]);
        let is_kept = |expr: ExprId| {
            let inner = |&expr: &ExprId| {
                let call = module.as_call(expr).filter(|call| keeps_its_value(index, function.file, call, depth + 1));
                call.and_then(|call| Some(call.args.first()?.value))
            };
            let innermost = successors(Some(expr), inner).last().unwrap_or(expr);
            let first = symbol.explicit_params().first().map(|param| param.variable);
            first.is_some_and(|first| module.as_variable(innermost) == Some(first) && module[first].bindings.len() == 1)
        };
        let values = module.returns(function.id).map(|(_, value)| value);
        let mut values = values.filter(|value| value.is_none_or(|value| module.source(value) != "None")).peekable();
        symbol.kind.is_function()
            && values.peek().is_some()
            && values.all(|value| value.is_some_and(|value| module.outcomes(value).into_iter().all(is_kept)))
            && index.changes(function).iter().all(|change| change.what != crate::index::Changed::Argument)
    };
    match index.callees(file, call).iter().filter_map(Value::callable).collect_vec()[..] {
        [] => module.last_name(call.callee).is_some_and(keeps_value),
        ref functions => depth < 4 && functions.iter().all(|&function| returns_first(function)),
    }
}
