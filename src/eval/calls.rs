//! Calls a value of any kind.

use super::*;
use crate::knowledge::config::{changes_collection, leaves_arguments_alone};
use crate::model::ParamKind;
use crate::model::tree::*;

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub keywords: IndexMap<Name, Value>,
    /// Why there may be more.
    pub gap: Option<Name>,
}

impl Arguments {
    pub fn of(positional: impl IntoIterator<Item = Value>) -> Arguments {
        Arguments { positional: positional.into_iter().collect(), ..Arguments::default() }
    }

    pub fn named(keywords: impl IntoIterator<Item = (Name, Value)>) -> Arguments {
        Arguments { keywords: keywords.into_iter().collect(), ..Arguments::default() }
    }

    /// The argument at `position`, or else under `keyword`.
    pub(super) fn get(&self, position: usize, keyword: &str) -> Option<&Value> {
        self.positional.get(position).or(self.keywords.get(keyword))
    }

    pub(super) fn at(&self, position: usize) -> Value {
        self.positional.get(position).cloned().unwrap_or_else(|| Value::unknown("a call lacks an argument"))
    }

    pub(super) fn is_on(&self, keyword: &str) -> bool {
        self.keywords.get(keyword).is_some_and(Value::is_true)
    }

    pub(super) fn with_first(mut self, first: Value) -> Arguments {
        self.positional.insert(0, first);
        self
    }

    pub(super) fn without_first(mut self) -> Arguments {
        self.positional.drain(..self.positional.len().min(1));
        self
    }

    fn values(&self) -> impl Iterator<Item = &Value> {
        chain(&self.positional, self.keywords.values())
    }
}

impl Interpreter<'_> {
    pub(super) fn closure(&mut self, code: &Arc<Function>) -> Eval {
        let default = |param: &Param| param.default.as_ref().map(|default| self.expr(default)).transpose();
        let defaults = code.params.iter().map(default).try_collect()?;
        let scope = self.scopes().find(|&scope| !matches!(self.heap[scope].shape, Shape::Class(_))).unwrap_or_default();
        let Frame { file, class, .. } = self.frame;
        Ok(Kind::Function(Closure { code: code.clone(), file, scope, class, defaults }.into()).into())
    }

    pub(super) fn arguments(&mut self, written: &[Argument]) -> Eval<Arguments> {
        let mut args = Arguments::default();
        for argument in written {
            match argument {
                Argument::Positional(Expr { kind: ExprKind::Spread(items), .. }) => {
                    match self.expr(items).and_then(|items| self.items(&items)) {
                        Err(Exit::Unknown(reason)) => args.gap = Some(reason),
                        items => args.positional.extend(items?),
                    }
                }
                Argument::Positional(value) => {
                    let value = self.expr(value)?;
                    args.positional.push(args.gap.as_deref().map_or(value, Value::unknown));
                }
                Argument::Keyword(name, expr) => {
                    let mut value = self.expr(expr)?;
                    if let Some(file) = self.frame.file.filter(|_| value.origins().is_empty()) {
                        value = value.set_at(Origin::Code(file, expr.span.start));
                    }
                    args.keywords.insert(name.clone(), value);
                }
                Argument::Keywords(mapping) => {
                    let mapping = self.expr(mapping)?;
                    let (entries, gap) = self.known_entries(&mapping)?;
                    args.keywords.extend(entries);
                    args.gap = args.gap.or(gap);
                }
            }
        }
        Ok(args)
    }

    /// A call that is not evaluated and whose result is dropped is taken to change what it is given.
    pub(super) fn call_expr(&mut self, callee: &Expr, written: &[Argument], is_statement: bool) -> Eval {
        let (function, args) = (self.expr(callee)?, self.arguments(written)?);
        self.frame.offset = callee.span.start;
        let name = self.frame.file.map_or("", |file| self.index.module(file).slice(callee.span));
        let changes_arguments = is_statement || name.starts_with("heapq.");
        let changes_receiver = is_statement || changes_collection(crate::model::short_name(name));
        let given = args.values().filter(|_| changes_arguments).chain(changes_receiver.then_some(&function));
        let given = given.filter(|it| !it.objects().is_empty()).cloned().collect_vec();
        let result = self.call(&function, args);
        if let Err(Exit::Unknown(reason)) = &result
            && !leaves_arguments_alone(function.as_library().unwrap_or(name))
        {
            self.may_raise(reason);
            let reason = self.reason(format!("`{name}` may change it"));
            given.iter().for_each(|value| self.heap.forget(value, &reason));
        }
        result
    }

    pub fn call(&mut self, callee: &Value, args: Arguments) -> Eval {
        self.nested(|this| match &callee.known()?.kind {
            Kind::Function(closure) => this.call_function(closure, args),
            Kind::Bound(pair) => this.call(&pair.0, args.with_first(pair.1.clone())),
            Kind::Library(name) => this.call_library(name, args),
            Kind::Method(receiver, name) => this.call_builtin_method(receiver, name, args),
            Kind::Record(record) => this.call_record(record, args),
            Kind::Object(id) => match this.heap[*id].shape {
                Shape::Class(_) => this.construct(*id, args),
                _ => this.call_method(callee, "__call__", args),
            },
            _ => this.unknown("what is called is not a function"),
        })
    }

    pub(super) fn call_method(&mut self, object: &Value, name: &str, args: Arguments) -> Eval {
        let method = self.attribute(object, name)?;
        self.call(&method, args)
    }

    /// Runs a function up to the offset `end`, and gives what its variable then holds.
    pub fn variable_after(&mut self, function: &Value, args: Arguments, end: u32, variable: &str) -> Eval {
        let Kind::Function(closure) = &function.known()?.kind else { return self.unknown("a function is expected") };
        let scope = self.heap.add(Shape::Scope(Some(closure.scope)));
        self.heap.change(scope).entries = self.bind_arguments(closure, args)?;
        self.frame = Frame { file: closure.file, scope, ..Frame::default() };
        self.run_until(&closure.code.body, end, variable)
    }

    pub(super) fn run_until(&mut self, body: &[Statement], end: u32, variable: &str) -> Eval {
        match self.suite(&body[..body.partition_point(|statement| statement.span.start < end)]) {
            Err(Exit::Return(_)) => self.unknown("the function returns before it has loaded its configuration"),
            result => result.and_then(|()| self.variable(variable)),
        }
    }

    fn call_function(&mut self, closure: &Closure, args: Arguments) -> Eval {
        let (receiver, scope) = (args.positional.first().cloned(), self.heap.add(Shape::Scope(Some(closure.scope))));
        self.heap.change(scope).entries = self.bind_arguments(closure, args)?;
        let yielded = closure.code.is_generator.then(|| self.heap.add(Shape::Iterator));
        let frame = Frame { file: closure.file, scope, class: closure.class, receiver, yielded, ..Frame::default() };
        let (caller, start) = (std::mem::replace(&mut self.frame, frame), self.possible_exits.len());
        let result = self.suite(&closure.code.body);
        self.frame = caller;
        let mut returns = self.take_exits(start, |exit| matches!(exit, Exit::Return(_))).into_iter();
        let mut value = match (result, returns.as_slice()) {
            (Ok(()), _) => Value::NONE,
            (Err(Exit::Return(value)), _) => value,
            (Err(Exit::Raise(_)), [(Exit::Return(value), reason), ..]) => {
                self.may_raise(reason);
                value.clone()
            }
            (Err(exit), _) => return Err(exit),
        };
        while let Some((Exit::Return(other), reason)) = returns.next() {
            value = value.or(&other, &reason);
        }
        Ok(yielded.map_or(value, |items| Kind::Object(items).into()))
    }

    fn bind_arguments(&mut self, closure: &Closure, args: Arguments) -> Eval<IndexMap<Name, Value>> {
        let Arguments { positional, mut keywords, gap } = args;
        let (mut positional, mut bound) = (positional.into_iter(), IndexMap::default());
        let unknown = gap.as_deref().map(Value::unknown);
        for (param, default) in closure.code.params.iter().zip(&closure.defaults) {
            let value = match param.kind {
                ParamKind::VarPositional => {
                    Some(Value::tuple(positional.by_ref())).map(|rest| unknown.clone().unwrap_or(rest))
                }
                ParamKind::VarKeyword => {
                    let rest = self.heap.mapping(Shape::Dictionary, std::mem::take(&mut keywords));
                    rest.as_object().into_iter().for_each(|id| self.heap.change(id).gap.clone_from(&gap));
                    Some(rest)
                }
                ParamKind::PositionalOnly => positional.next(),
                kind => kind
                    .is_positional()
                    .then(|| positional.next())
                    .flatten()
                    .or_else(|| keywords.shift_remove(&param.name)),
            };
            let Some(value) = value.or(unknown.clone()).or(default.clone()) else {
                return self.unknown(format!("`{}` is called without `{}`", closure.code.name, param.name));
            };
            bound.insert(param.name.clone(), value);
        }
        match keywords.keys().next() {
            Some(extra) => {
                self.error("TypeError", format!("{}() got an unexpected keyword argument '{extra}'", closure.code.name))
            }
            None if positional.next().is_some() => {
                self.unknown(format!("`{}` gets too many arguments", closure.code.name))
            }
            None => Ok(bound),
        }
    }
}
