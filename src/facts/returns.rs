//! What a function returns, and under which condition.

use super::conditions::Conditions;
use super::function::Expression;
use crate::facts::prelude::*;

/// One way to return. It applies if its conditions hold and no earlier one of the function applies.
#[derive(Serialize)]
pub struct Returned<'c> {
    pub value: Expression,
    /// The value is only a variable's name, or the call of a function of the repository.
    pub is_opaque: bool,
    pub place: Place<'c>,
    pub conditions: Conditions,
    pub is_in_loop: bool,
}

/// In source order. Errors are left out, since they stand among what the function raises.
pub(super) fn returned<'c>(cx: &Context<'c>, function: SymbolId) -> Vec<Returned<'c>> {
    let (module, symbol) = (cx.module, &cx.module[function]);
    let nothing = || Expression { code: module.language.conventions().no_value.to_owned(), call: None };
    let mut outcomes = Vec::new();
    for (statement, value) in module.returns(function).filter(|_| !symbol.is_generator) {
        match value {
            Some(value) => outcomes
                .extend(module.outcomes(value).into_iter().map(|it| (module[it].span, module[it].block, Some(it)))),
            None => outcomes.push((statement.span, statement.block, None)),
        }
    }
    outcomes.retain(|(.., value)| value.is_none_or(|value| is_value(module, value)));
    outcomes.sort_by_key(|(span, ..)| span.start);
    let falls_through = module.language == Language::Python
        && outcomes.iter().any(|(.., value)| value.is_some_and(|it| module.source(it) != "None"))
        && outcomes
            .iter()
            .all(|(_, block, _)| module.enclosing_in_body(*block).all(|it| matches!(it, BlockKind::If(_))))
        && module.statements_in(symbol.span).iter().rfind(|it| module[it.block].symbol == Some(function)).is_some_and(
            |last| matches!(last.kind, StatementKind::Return(_)) && matches!(module[last.block].kind, BlockKind::If(_)),
        );
    outcomes.extend(
        symbol
            .body
            .filter(|_| falls_through)
            .map(|body| (Span { start: symbol.span.end - 1, ..symbol.span }, body, None)),
    );
    let arms = outcomes.iter().map(|(_, block, _)| *block);
    let exits = module.statements_in(symbol.span).iter().flat_map(|it| module.enclosing(it.block));
    let exits = exits.filter(|block| module.exits[block.index()].is_certain());
    let test_of = |block: BlockId| if let BlockKind::If(test) = module[block].kind { Some(test) } else { None };
    let told: FxHashSet<ExprId> = arms.chain(exits).filter_map(test_of).collect();
    let case = |(span, block, value): (Span, BlockId, Option<ExprId>)| {
        let mut conditions = module.conditions(block);
        conditions.retain(|condition| !matches!(condition, Condition::Fails(test) if told.contains(test)));
        let is_own = |call: &Call| cx.index.callees(cx.file, call).iter().any(|callee| callee.callable().is_some());
        let is_opaque =
            |value: ExprId| module.as_variable(value).is_some() || module.as_call(value).is_some_and(is_own);
        Returned {
            value: value.map_or_else(nothing, |value| Expression::new(module, value)),
            is_opaque: value.is_none_or(is_opaque),
            place: cx.place(span.start),
            conditions: Conditions::at(module, span.start, &conditions),
            is_in_loop: module.loop_depth(block) > 0,
        }
    };
    outcomes.into_iter().map(case).collect()
}

/// In Rust a function's last expression may also be a loop, a block of statements, an exit or an error.
pub(super) fn is_value(module: &Module, expr: ExprId) -> bool {
    let text = module.source(expr);
    let first_word = text.split(|c| !is_name_char(c)).next().unwrap_or_default();
    let is_statement = module[expr].kind == ExprKind::Other
        && (text.starts_with('{')
            || matches!(first_word, "return" | "loop" | "for" | "while" | "break" | "continue" | "unsafe"));
    let is_failure =
        module.as_call(expr).is_some_and(|call| module.is_diverging_macro(call) || text.starts_with("Err("));
    module.language != Language::Rust || !(is_statement || is_failure)
}
