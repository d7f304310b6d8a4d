//! What must hold for control to get to some code: the branches around it, and the guards before it.

use super::{code::*, ids::*, is_within, module::*, quote::*};
use crate::prelude::*;

/// More guards than this are summed up as an earlier exit.
const MOST_GUARDS: usize = 12;
/// No guard further up than this many statements is named, to keep the work linear.
const FURTHEST_GUARD: usize = 1000;

#[derive(Default)]
pub struct Guarded {
    /// In source order.
    pub conditions: Vec<Condition>,
    /// An earlier `return`, `break` or `continue` may also skip the code, under conditions that are not among those.
    pub follows_exit: bool,
}

impl Module {
    /// The conditions for the code at `at` in `block`. `own` is a test of the code itself, as of an `assert`.
    ///
    /// An earlier `raise` counts only if it tests the same value, or else each of many checks would repeat all before it.
    pub fn guarded(&self, block: BlockId, at: u32, own: Option<Condition>) -> Guarded {
        let function = self[block].symbol;
        let mut found = self.branches_up_to(block, None);
        let tested: FxHashSet<_> = found.iter().map(|(_, it)| *it).chain(own).flat_map(|it| self.tested(it)).collect();
        let branches = found.len();
        let start = function.map_or(at, |id| self[id].header.end);
        let earlier = self.statements_in(Span { start, end: at });
        let (far, near) = earlier.split_at(earlier.len().saturating_sub(FURTHEST_GUARD));
        let mut follows_exit =
            far.iter().any(|it| matches!(it.kind, StatementKind::Return(_)) && self[it.block].symbol == function);
        for exit in near.iter().filter(|it| it.span.end <= at) {
            let is_raise = self.is_raise(exit);
            let is_exit = is_raise || matches!(exit.kind, StatementKind::Return(_) | StatementKind::Jump);
            let adds_nothing = found.len() >= branches + MOST_GUARDS && (is_raise || follows_exit);
            if !is_exit || adds_nothing || self[exit.block].symbol != function || self.are_exclusive(exit.block, block)
            {
                continue;
            }
            let inner = || self.enclosing(exit.block).take_while(|&outer| !self.is_within(block, outer));
            let has = |is_kind: fn(&BlockKind) -> bool| inner().any(|outer| is_kind(&self[outer].kind));
            let is_in_loop = has(|kind| *kind == BlockKind::Loop);
            let is_in_try = has(|kind| matches!(kind, BlockKind::Try(_)));
            let shared = inner().last().and_then(|outermost| self[outermost].parent);
            let is_handled_here = is_in_try
                && self
                    .enclosing(block)
                    .any(|it| self[it].parent == shared && matches!(self[it].kind, BlockKind::Except(_)));
            if shared.is_none() || is_handled_here || (is_in_loop && exit.kind == StatementKind::Jump) {
                continue;
            }
            let tests = self.branches_up_to(exit.block, shared).into_iter().map(|(_, test)| test);
            let tests = tests.skip_while(|test| found.iter().any(|(_, known)| known == test)).collect_vec();
            let is_related = || {
                !is_in_try
                    && (tested.is_empty() || tests.iter().flat_map(|&it| self.tested(it)).any(|it| tested.contains(it)))
            };
            if is_raise && !is_related() {
                continue;
            }
            // An exception that is handled gets past the guard, whatever its test says.
            let is_protected = |outer: BlockId| {
                matches!(self[outer].kind, BlockKind::Try(_)) && self.may_resume_after(outer, Exit::Raises, block)
            };
            let is_plain = !is_in_loop
                && !inner().any(is_protected)
                && found.len() < branches + MOST_GUARDS
                && !tests.iter().any(|&test| self.is_changed_in(test, Span { start: exit.span.end, end: at }))
                && tests.iter().all(|test| matches!(test, Condition::Holds(_) | Condition::Fails(_)));
            let guard = match tests[..] {
                _ if !is_plain => None,
                [] => None,
                [Condition::Holds(test)] => Some(Condition::Fails(test)),
                [Condition::Fails(test)] => Some(Condition::Holds(test)),
                _ => Some(Condition::NotAll { block: exit.block, innermost: tests.len() }),
            };
            follows_exit |= guard.is_none() && !is_raise;
            found.extend(guard.map(|guard| (exit.block, guard)));
        }
        found.sort_by_key(|(block, _)| *block);
        Guarded { conditions: found.into_iter().map(|(_, condition)| condition).chain(own).collect(), follows_exit }
    }

    /// Whether a statement in `span` assigns or changes something that `test` looks at, so that it may no longer hold.
    fn is_changed_in(&self, test: Condition, span: Span) -> bool {
        let tested = self.tested(test);
        let is_tested = |target: &str| tested.iter().any(|it| is_within(it, target) || is_within(target, it));
        let changes = |statement: &Statement| match statement.kind {
            StatementKind::Assignment => {
                let targets = self.slice(statement.span).split('=').next().unwrap_or_default();
                targets
                    .split(['[', ':'])
                    .next()
                    .unwrap_or_default()
                    .split(|c| !is_name_char(c) && c != '.')
                    .any(|it| !it.is_empty() && is_tested(it))
            }
            StatementKind::Expression(expr) => {
                let receiver = self.as_call(expr).and_then(|call| self.as_attribute(call.callee));
                receiver.is_some_and(|(object, _)| tested.contains(&self.source(object)))
            }
            _ => false,
        };
        self.statements_in(span).iter().take(200).any(changes)
    }

    /// The conditions of `block` inside `outer`, outermost first, each with its block.
    pub fn branches_up_to(&self, block: BlockId, outer: Option<BlockId>) -> Vec<(BlockId, Condition)> {
        let inside = self.enclosing(block).take_while(|&id| Some(id) != outer && self[id].kind != BlockKind::Body);
        let mut found = inside.filter_map(|id| Some((id, Condition::of(&self[id].kind)?))).collect_vec();
        found.reverse();
        found
    }

    /// Whether the statement raises, panics or returns an error through a macro.
    pub fn is_raise(&self, statement: &Statement) -> bool {
        match statement.kind {
            StatementKind::Expression(expr) => self.as_call(expr).is_some_and(|call| self.is_diverging_macro(call)),
            kind => matches!(kind, StatementKind::Raise(_)),
        }
    }

    pub fn is_diverging_macro(&self, call: &Call) -> bool {
        matches!(self.macro_name(call), Some("panic" | "bail" | "unreachable" | "todo" | "unimplemented"))
    }

    /// The local variables, or their attributes and items, that a condition looks at, as written.
    fn tested(&self, condition: Condition) -> Vec<&str> {
        let roots = match condition {
            Condition::Holds(test) | Condition::Fails(test) | Condition::Matches { subject: test, .. } => vec![test],
            Condition::Compared { left, right, .. } => vec![left, right],
            _ => Vec::new(),
        };
        let is_local = |&name: &ExprId| self.as_variable(name).is_some_and(|id| self[id].scope != MODULE_BLOCK);
        let is_part = |&part: &ExprId| {
            matches!(self[part].kind, ExprKind::Attribute { .. } | ExprKind::Index { .. })
                && self.call_of(part).is_none()
        };
        let whole = |name| self.source(self.ancestors(name).skip(1).take_while(is_part).last().unwrap_or(name));
        roots.into_iter().flat_map(|root| self.subtree(root)).filter(is_local).map(whole).collect()
    }

    /// Drops each `x != a` that a later `x == b` implies, as along an `elif` chain.
    pub fn without_implied(&self, conditions: &[Condition]) -> Vec<Condition> {
        let options = |test: ExprId| {
            let ExprKind::Compare { left, operator, right } = self[test].kind else { return None };
            let values = match (operator, self[right].kind) {
                (Comparison::Equal | Comparison::Is, _) => vec![right],
                (Comparison::In, ExprKind::Sequence(items)) => self.items(items).to_vec(),
                _ => return None,
            };
            let is_member = |value| self.last_name(value).is_some_and(|name| !name.contains(char::is_lowercase));
            let text = |value| {
                (self.is_constant(value) || is_member(value))
                    .then(|| self.plain_text(value).unwrap_or(self.source(value)))
            };
            Some((self.source(left), values.into_iter().map(text).collect::<Option<Vec<_>>>()?))
        };
        let held =
            conditions.iter().filter_map(|it| if let Condition::Holds(test) = *it { options(test) } else { None });
        let held = held.collect_vec();
        let is_implied = |condition: &Condition| match *condition {
            Condition::Fails(test) if let Some((subject, ruled_out)) = options(test) => {
                held.iter().any(|(other, values)| *other == subject && !values.iter().any(|it| ruled_out.contains(it)))
            }
            _ => false,
        };
        conditions.iter().copied().filter(|condition| !is_implied(condition)).collect()
    }

    /// The expressions that can give `expr` its value: the arms of a conditional or a `match`, or else itself.
    pub fn outcomes(&self, expr: ExprId) -> Vec<ExprId> {
        let arms = match self[expr].kind {
            ExprKind::Choice { then, otherwise } => vec![then, otherwise],
            ExprKind::OneOf(arms) => self.items(arms).to_vec(),
            ExprKind::Through(tail)
                if self.source(expr).ends_with('}') && !self.source(expr).starts_with(['&', '*']) =>
            {
                vec![tail]
            }
            _ => return vec![expr],
        };
        arms.into_iter().flat_map(|arm| self.outcomes(arm)).collect()
    }

    /// The header of a `for` or `while` statement, given the block of its body.
    pub fn loop_header(&self, block: BlockId) -> Option<Span> {
        let at = self.loop_headers.binary_search_by_key(&block, |(block, _)| *block).ok()?;
        Some(self.loop_headers[at].1)
    }
}
