//! How a Rust function panics, and which errors it creates.

use crate::index::{Empty, FileId, Index, Manner, Raise, SymbolRef, Value};
use crate::knowledge::rust::{keeps_error, keeps_wrapper, returns_option, returns_result};
use crate::model::*;
use crate::prelude::*;

impl Index {
    /// The explicit panics in `function`, and the errors that it creates and returns.
    pub(in crate::index) fn rust_failures(&self, function: SymbolRef) -> Vec<Raise> {
        let module = self.module(function.file);
        let is_test = module.is_test_at(self[function].span.start);
        let own = module
            .calls_in(function.id)
            .iter()
            .filter(|call| module[module[call.expr].block].symbol == Some(function.id));
        let own = own.filter(|call| module.is_test_at(module.start_of(call.expr)) == is_test);
        own.filter_map(|call| self.failure(function, call)).sorted_by_key(|raise| raise.at).collect()
    }

    fn failure(&self, function: SymbolRef, call: &Call) -> Option<Raise> {
        let module = self.module(function.file);
        let (name, block) = (module.last_name(call.callee)?, module[call.expr].block);
        let arg = |position: usize| module.arg(call, position, "");
        let is_foreign = self.callees(function.file, call).iter().all(|value| value.external().is_some());
        let is_in_closure = module.enclosing_in_body(block).any(|kind| *kind == BlockKind::Lambda);
        let receiver = module.as_attribute(call.callee).map(|(object, _)| object);
        let compared = |are_equal: bool| Some(Condition::Compared { left: arg(0)?, right: arg(1)?, are_equal });
        let error_name = |error: ExprId| {
            let error = error_origin(module, error);
            if let Some(name) = module.as_call(error).and_then(|call| module.macro_name(call)) {
                return if name == "format" { "String".to_owned() } else { format!("{name}!") };
            } else if module.source(error) == "None" {
                return "Err(None)".to_owned();
            }
            let first = module.subtree(error).filter(|&part| module.start_of(part) == module.start_of(error));
            let path = first
                .filter(|&part| module.last_name(part).is_some() && !module.source(part).contains(['.', '(']))
                .last();
            path.map_or("Err".to_owned(), |path| module.quote(path))
        };
        // The manner, the name, a further condition, and which argument holds the message.
        let (manner, type_name, condition, said) =
            match (module.macro_name(call).is_some(), name.trim_start_matches("debug_")) {
                _ if !is_foreign => return None,
                (true, "panic" | "unreachable" | "todo" | "unimplemented") => {
                    (Manner::Panic, format!("{name}!"), None, arg(0))
                }
                (true, "assert") => (Manner::Panic, format!("{name}!"), arg(0).map(Condition::Fails), arg(1)),
                (true, kind @ ("assert_eq" | "assert_ne")) => {
                    (Manner::Panic, format!("{name}!"), compared(kind == "assert_ne"), arg(2))
                }
                (false, "unwrap") if call.args.is_empty() => (Manner::Panic, name.to_owned(), None, None),
                (false, "expect")
                    if call.args.len() == 1
                        && module.subtree(arg(0)?).any(|part| module.plain_text(part).is_some()) =>
                {
                    (Manner::Panic, name.to_owned(), None, arg(0))
                }
                _ if is_in_closure => return None,
                (true, "bail") => (Manner::Error, "bail!".to_owned(), None, arg(0)),
                (true, "ensure") => (Manner::Error, "ensure!".to_owned(), arg(0).map(Condition::Fails), arg(1)),
                (false, "Err" | "ok_or" | "ok_or_else") if is_returned(module, function.id, call.expr) => {
                    (Manner::Error, error_name(arg(0)?), None, arg(0))
                }
                _ => return None,
            };
        let first_text =
            |expr: ExprId| module.subtree(error_origin(module, expr)).find(|&part| module.plain_text(part).is_some());
        let Guarded { conditions, follows_exit } = module.guarded(block, module.start_of(call.expr), condition);
        let unwrapped = receiver.filter(|_| module.macro_name(call).is_none());
        if manner == Manner::Panic && unwrapped.is_some_and(|value| is_known_to_be_filled(module, value, &conditions)) {
            return None;
        }
        Some(Raise {
            at: module[call.callee].span.end - 1,
            type_name,

            follows_return: follows_exit,
            conditions,
            message: said.and_then(first_text).and_then(|text| module.message(text)),
            manner,
            unwrapped: unwrapped.map(|value| match manner {
                Manner::Error => (value, Some(Empty::None)),
                _ => (value, self.empty_variant(function.file, value)),
            }),
            ..Raise::default()
        })
    }

    /// Whether `value` is an `Option` or a `Result`, by a declared type or by the method that gives it.
    fn empty_variant(&self, file: FileId, value: ExprId) -> Option<Empty> {
        let module = self.module(file);
        let declared = |file: FileId, written: ExprId| {
            let module = self.module(file);
            let is_path = |&part: &ExprId| matches!(module[part].kind, ExprKind::Type { .. });
            let outermost = module.subtree(written).filter(is_path).last()?;
            let ExprKind::Type { path, .. } = module[outermost].kind else { return None };
            match module.last_name(path)? {
                "Option" => Some(Empty::None),
                name => name.ends_with("Result").then_some(Empty::Err),
            }
        };
        let of_symbol = |values: &[Value]| {
            let symbol = values.iter().find_map(|value| value.named().or(value.callable()))?;
            declared(symbol.file, self[symbol].annotation?)
        };
        if let Some(call) = module.as_call(value) {
            return of_symbol(self.callees(file, call)).or_else(|| match module.last_name(call.callee)? {
                _ if self.callees(file, call).iter().any(|callee| callee.callable().is_some()) => None,
                method if keeps_wrapper(method) => self.empty_variant(file, module.as_attribute(call.callee)?.0),
                method if returns_option(method) => Some(Empty::None),
                method => returns_result(method).then_some(Empty::Err),
            });
        }
        match (module[value].kind, module.reaching(value).first().map(|binding| binding.source)) {
            (ExprKind::Await(inner), _) if module.as_call(inner).is_some() => self.empty_variant(file, inner),
            (_, Some(Source::Param { function, position })) => {
                declared(file, module[function].params.get(position as usize)?.annotation?)
            }
            (_, Some(Source::Value { annotation: Some(written), .. })) => declared(file, written),
            (_, Some(Source::Value { value: Some(value), .. })) => self.empty_variant(file, value),
            _ => of_symbol(self.meaning(file, value)),
        }
    }
}

/// The outermost expression around `result` that is an error if it is, as `result.await.context("…")`.
pub fn with_same_error(module: &Module, result: ExprId) -> ExprId {
    let outer = |&inner: &ExprId| {
        let parent = module[inner].parent?;
        match module.as_attribute(parent) {
            Some((_, method)) if keeps_error(method) => Some(module.call_of(parent)?.expr),
            _ => matches!(module[parent].kind, ExprKind::Await(_)).then_some(parent),
        }
    };
    successors(Some(result), outer).last().unwrap_or(result)
}

/// Whether the value of `expr` leaves `function`: by `return`, by `?`, or as its last expression.
fn is_returned(module: &Module, function: SymbolId, expr: ExprId) -> bool {
    let result = module[function].item.as_ref().and_then(|item| item.result);
    let mut value = with_same_error(module, expr);
    while let Some(parent) = module[value].parent.filter(|_| Some(value) != result) {
        match module[parent].kind {
            ExprKind::Through(inner) if inner == value => value = parent,
            ExprKind::OneOf(values) if module.items(values).contains(&value) => value = parent,
            ExprKind::Try(_) => return true,
            kind => return kind == ExprKind::Other && module.source(parent).starts_with("return"),
        }
    }
    Some(value) == result
}

/// The expression that creates an error, looking through variables, closures, wrappers and `with_*` methods.
fn error_origin(module: &Module, mut error: ExprId) -> ExprId {
    for _ in 0..8 {
        let call = module.as_call(error);
        error = match (module[error].kind, call.map(|call| (call, module[call.callee].kind))) {
            (ExprKind::Lambda(body), _) => body,
            (ExprKind::Name(_), _) if module.as_call(module.through_names(error)).is_some() => {
                module.through_names(error)
            }
            (_, Some((call, _))) if matches!(module.source(call.callee), "Some" | "Box::new") => {
                module.arg(call, 0, "").unwrap_or(error)
            }
            (_, Some((call, ExprKind::Attribute { object, name })))
                if module.slice(name).starts_with("with_") && module.source(call.callee).contains('.') =>
            {
                object
            }
            _ => break,
        };
    }
    error
}

/// Whether `conditions` guarantee that `value` is `Some` or `Ok`, as in `if a.is_some() { a.unwrap() }`.
fn is_known_to_be_filled(module: &Module, value: ExprId, conditions: &[Condition]) -> bool {
    let value = module.quote(value);
    let value = value.trim_end_matches(".as_ref()").trim_end_matches(".as_mut()");
    let settles = |test: ExprId, joint: &str, other_joint: &str, checks: [&str; 2], opposites: [&str; 2]| {
        let is_check = |term: &str, checks: [&str; 2]| term.strip_prefix(value).is_some_and(|it| checks.contains(&it));
        let is_enough =
            |term: &str| term.strip_prefix('!').map_or(is_check(term, checks), |it| is_check(it, opposites));
        let test = module.quote(test);
        !test.contains(other_joint) && test.split(joint).any(is_enough)
    };
    let (filled, empty) = ([".is_some()", ".is_ok()"], [".is_none()", ".is_err()"]);
    conditions.iter().any(|condition| match *condition {
        Condition::Holds(test) => settles(test, " && ", "||", filled, empty),
        Condition::Fails(test) => settles(test, " || ", "&&", empty, filled),
        _ => false,
    })
}
