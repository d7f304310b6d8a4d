//! One expression as a chain: the value that it starts from, and what is done to that value in turn.

use super::pass_through::keeps_its_value;
use super::updates::fillings;
use crate::facts::prelude::*;
use crate::knowledge::config::is_config_name;

const DEEPEST: usize = 24;
const SHORT_CALL: usize = 52;
const LONGEST_ARGUMENT: usize = 90;

#[derive(Serialize)]
pub struct Operation<'c> {
    /// The function as written, a method with its dot, or an operator with its other operand.
    pub code: String,
    /// The class of an object that is called.
    pub class: Option<&'c str>,
    /// What else goes into it, the most telling first: a computed argument, and then variables.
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
    /// Constant arguments count too.
    pub is_detailed: bool,
}

/// The expression from which a binding takes its value, whole or in part.
pub fn bound_value(module: &Module, source: Source) -> Option<ExprId> {
    match source {
        Source::Value { value, .. } => value,
        Source::Unpacked { value, .. } | Source::Element(value) | Source::Entered(value) => Some(value),
        Source::Updated(target) => {
            slice_by_key(&module.writes, (target.get(), target.get() + 1), |it| it.target.get()).first()?.value
        }
        Source::Part(part) => {
            let outer = |&part: &PartId| match module[part] {
                Part::Each(of) | Part::Position(of, _) | Part::Rest(of) | Part::Field { of, .. } => Some(of),
                _ => None,
            };
            let Part::Whole(whole) = module[successors(Some(part), outer).last()?] else { return None };
            after_annotation(module, whole).or(Some(whole))
        }
        _ => None,
    }
}

/// For the type in `let pattern: Type = value`, from which the pattern takes its meaning: the value.
fn after_annotation(module: &Module, written: ExprId) -> Option<ExprId> {
    let rest = Span { start: module[written].span.end, ..module.statement_of(written)?.span };
    module
        .text
        .get(rest.range())?
        .trim_start()
        .strip_prefix("= ")
        .or(module.slice(rest).trim_start().strip_prefix("=\n"))?;
    let inside = module[module[module[written].block].symbol?].expr_ids().filter(|&it| rest.contains(module[it].span));
    inside.max_by_key(|&it| module[it].span.range().len())
}

/// An operation whose value at hand is the right operand. The order counts in a sum, which may join strings or tuples.
fn after(left: &str, operator: &str) -> String {
    if operator == "+" { format!("{left} + …") } else { format!("{operator} {left}") }
}

impl<'x, 'c> Chains<'x, 'c> {
    pub fn new(cx: &'x Context<'c>, function: SymbolId) -> Self {
        let (module, symbol) = (cx.module, &cx.module[function]);
        let mut chains = Chains {
            cx,
            function,
            carries_data: vec![false; symbol.size() as usize],
            target: String::new(),
            is_detailed: false,
        };
        let is_settings = |param: &Param| is_config_name(&param.name);
        let has_inputs = symbol.explicit_params().iter().any(|param| !is_settings(param) && param.default.is_none());
        let is_input = |position: u32| {
            let param = &symbol.params[position as usize];
            !has_inputs || (!is_settings(param) && symbol.explicit_params().iter().any(|it| it.name == param.name))
        };
        // What is filled after it was made, as a list is, has no binding that shows where its content is from.
        let filled: FxHashSet<_> = fillings(module, function).filter_map(|(it, _)| module.as_variable(it)).collect();
        for expr in symbol.expr_ids().filter(|&expr| !module.is_target(expr)) {
            let Some(variable) =
                module.as_variable(expr).filter(|&it| chains.is_own(it) || chains.is_set_in_closure(it))
            else {
                continue;
            };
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
            if chains.is_in_closure(variable)
                || (filled.contains(&variable) && module.receiver_class(expr).is_none())
                || module.reaching(expr).iter().any(is_data)
            {
                let around = module.ancestors(expr).take(DEEPEST).filter_map(|it| it.get().checked_sub(symbol.exprs.0));
                around.for_each(|at| chains.carries_data.get_mut(at as usize).into_iter().for_each(|it| *it = true));
            }
        }
        chains
    }

    fn is_own(&self, variable: VariableId) -> bool {
        self.cx.module[self.cx.module[variable].scope].symbol == Some(self.function) && !self.is_in_closure(variable)
    }

    fn is_in_closure(&self, variable: VariableId) -> bool {
        self.cx.module.enclosing_in_body(self.cx.module[variable].scope).contains(&BlockKind::Lambda)
    }

    /// Whether a statement in a closure assigns it. Such a closure does the work of a loop's body.
    fn is_set_in_closure(&self, variable: VariableId) -> bool {
        let is_assigned = |binding: &Binding| matches!(binding.source, Source::Value { value: Some(_), .. });
        self.is_in_closure(variable) && self.cx.module[variable].bindings.iter().any(is_assigned)
    }

    /// Whether `expr` lies in a closure, where every value derives from what the closure is given.
    pub fn is_inner(&self, expr: ExprId) -> bool {
        self.cx.module.enclosing_in_body(self.cx.module[expr].block).contains(&BlockKind::Lambda)
    }

    pub fn carries(&self, expr: ExprId) -> bool {
        let at = expr.get().checked_sub(self.cx.module[self.function].exprs.0);
        at.and_then(|at| self.carries_data.get(at as usize)).is_some_and(|it| *it)
    }

    /// The variables in `expr` that hold data.
    fn variables(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        self.cx.module.subtree(expr).filter(|&it| self.carries(it) && self.cx.module.as_variable(it).is_some())
    }

    pub fn of(&self, expr: ExprId) -> Chain<'c> {
        self.nested(expr, 0)
    }

    /// The chain of `target += value`.
    pub fn of_update(&self, operator: &str, value: ExprId) -> Chain<'c> {
        let (module, mut chain) = (self.cx.module, self.of(value));
        let operation =
            |operand: &str| Operation { code: format!("{operator} {operand}"), class: None, with: Vec::new() };
        if ["+", "*"].contains(&operator) && !chain.operations.is_empty() && chain.source.is_some() {
            chain.operations.push(Operation { code: after(&self.target, operator), class: None, with: Vec::new() });
            return chain;
        }
        Chain { source: Some(self.target.clone()), operations: vec![operation(&operand(module, value))], ..chain }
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
                if is_arithmetic && self.carries(first) {
                    let written = operand(module, other);
                    then(
                        first,
                        if is_turned { after(&written, &operator) } else { format!("{operator} {written}") },
                        &[other],
                    )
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
        let main =
            arguments.min_by_key(|arg| (module.source(arg.value) != self.target, is_computed(module, arg.value)));
        let first = receiver.or(main.map(|arg| arg.value));
        let mut chain = first.map(|first| self.nested(first, depth + 1)).unwrap_or_default();
        if first.is_some()
            && keeps_its_value(index, file, call, 0)
            && (receiver.is_some() || first == call.args.first().map(|it| it.value))
        {
            return chain;
        }
        let others = call.args.iter().filter(|arg| Some(arg.value) != first);
        chain.inputs.extend(others.clone().flat_map(|arg| self.variables(arg.value)).map(|name| (name, 1)));
        let mut is_first_named = true;
        // Where several parts of one object go in, the object does.
        if let Some(root) =
            first.filter(|_| receiver.is_none() && chain.operations.is_empty()).map(|it| module.chain_root(it))
            && others.clone().any(|arg| module.source(module.chain_root(arg.value)) == module.source(root))
        {
            chain.source = Some(module.quote(root));
            is_first_named = !self.is_detailed;
        }
        if receiver.is_none() {
            chain.inputs.extend(self.variables(call.callee).map(|name| (name, 1)));
        }
        let written = |callee: ExprId| match (module.own_attribute(callee), module.as_call(callee)) {
            (Some((_, name)), _) => format!("self.{name}"),
            (_, Some(maker)) => format!("{}(…)", module.quote(module.without_call(maker.callee))),
            _ if receiver.is_some() => format!(".{}", module.last_name(callee).unwrap_or_default()),
            _ => module.quote(callee) + &optional(module.macro_name(call).is_some(), "!"),
        };
        let classes = index.meaning(file, call.callee).iter().filter_map(Value::instance_of);
        let class = classes.exactly_one().ok().map(|class| index[class].short_name());
        let are_literals = call.args.iter().all(|arg| module[arg.value].kind == ExprKind::Literal);
        // `.map` and `.get` say little without the function or the key that they are given.
        let detail = call.args.first().filter(|_| receiver.is_some()).and_then(|arg| match module[arg.value].kind {
            _ if are_literals => Some(call.args.iter().map(|it| written_argument(module, it)).join(", ")),
            ExprKind::Lambda(body) => {
                Some(module.quote(if module.source(body).len() < 30 { arg.value } else { module.without_call(body) }))
            }
            ExprKind::Text(_) => Some(written_argument(module, arg)),
            _ => index.symbol(file, arg.value).map(|_| written_argument(module, arg)),
        });
        let is_whole = first.is_none() && class.is_none() && module.quote(call.expr).len() <= SHORT_CALL;
        let shown = call
            .args
            .iter()
            .filter(|arg| Some(arg.value) != first || !is_first_named)
            .skip(usize::from(detail.is_some()))
            .filter(|_| !(is_whole || are_literals));
        let with = self.other_inputs(shown, chain.source.as_deref().filter(|_| chain.operations.is_empty()));
        let code = match is_whole {
            true => module.quote(call.expr),
            _ => {
                written(call.callee)
                    + &detail.filter(|it| it.len() <= SHORT_CALL).map(|it| format!("({it})")).unwrap_or_default()
            }
        };
        chain.operations.push(Operation { code, class, with });
        chain
    }

    fn other_inputs<'a>(&self, arguments: impl Iterator<Item = &'a Argument>, source: Option<&str>) -> Vec<String> {
        let (module, mut telling, mut plain) = (self.cx.module, Vec::new(), Vec::new());
        let arguments = arguments.collect_vec();
        for &argument in &arguments {
            let (value, written) = (argument.value, written_argument(module, argument));
            let is_own =
                |call: &Call| self.cx.index.callees(self.cx.file, call).iter().any(|it| it.callable().is_some());
            let is_literal =
                module[value].kind == ExprKind::Literal && !["None", "..."].contains(&module.source(value));
            let is_length = module.as_call(value).is_some_and(|call| module.source(call.callee) == "len");
            match module[value].kind {
                ExprKind::Lambda(body) => telling
                    .extend(module.as_call(body).filter(|it| is_own(it)).map(|it| module.quote(it.callee) + "(…)")),
                _ if (is_computed(module, value) || is_length) && written.len() <= LONGEST_ARGUMENT => {
                    telling.push(written)
                }
                ExprKind::Text(_) | ExprKind::Mapping(_) | ExprKind::Sequence(_) | ExprKind::Literal
                    if self.is_detailed && written.len() <= SHORT_CALL =>
                {
                    plain.push(written)
                }
                _ if is_literal && arguments.len() <= 2 => plain.push(written),
                ExprKind::Attribute { .. }
                    if self.carries(value) && module.as_variable(module.chain_root(value)).is_some() =>
                {
                    plain.push(module.quote(value))
                }
                _ => plain.extend(self.variables(value).map(|name| {
                    let attribute = module[name].parent.filter(|&it| module.own_attribute(it).is_some());
                    module.source(attribute.unwrap_or(name)).to_owned()
                })),
            }
        }
        let later = telling.split_off(telling.len().min(1));
        chain!(telling, plain, later).unique().filter(|name| Some(&**name) != source).collect()
    }
}

/// Whether operators make the value.
fn is_computed(module: &Module, expr: ExprId) -> bool {
    use ExprKind::*;
    match module[expr].kind {
        Other => !module.source(expr).starts_with(['-', '{']) && !module.source(expr).ends_with('}'),
        kind => matches!(kind, Add(..) | Union(..) | Choice { .. } | Compare { .. } | And(..) | Or(..)),
    }
}

fn operand(module: &Module, expr: ExprId) -> String {
    if is_computed(module, expr) { format!("({})", module.quote(expr)) } else { module.quote(expr) }
}

fn written_argument(module: &Module, argument: &Argument) -> String {
    argument.keyword.map(|name| format!("{}=", module.slice(name))).unwrap_or_default() + &module.quote(argument.value)
}
