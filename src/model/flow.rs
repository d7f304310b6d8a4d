//! Which bindings of a name can give it its value at one place.

use super::{code::*, ids::*, module::*};
use crate::prelude::*;
use smallvec::SmallVec;

/// A name that is bound more often than this is looked at only near each use, to keep the work linear.
const MOST_BINDINGS: usize = 64;

pub type Bindings<'m> = SmallVec<[&'m Binding; 2]>;

impl Module {
    /// The bindings that can reach the name `expr`.
    pub fn reaching(&self, expr: ExprId) -> Bindings<'_> {
        let Some(id) = self.as_variable(expr) else { return Bindings::new() };
        let (variable, place) = (&self[id], &self[expr]);
        if variable.bindings.len() == 1 {
            return variable.bindings.iter().collect();
        }
        let crosses_function = self.enclosing(place.block).take_while(|&block| block != variable.scope).any(|block| {
            match self[block].kind {
                BlockKind::Body => self[block].symbol.is_some_and(|symbol| self[symbol].kind.is_function()),
                BlockKind::Lambda => true,
                _ => false,
            }
        });
        if crosses_function && variable.scope == MODULE_BLOCK {
            return self.final_bindings(id);
        }
        let is_cut_off = |binding: &Binding| self.exits_before(binding.block, place);
        let mut found = self.bindings_before(variable, place.span.start, place.block, is_cut_off);
        let killer =
            found.first().filter(|binding| self.is_within(place.block, binding.block)).map(|binding| binding.block);
        let later = variable.bindings.partition_point(|binding| binding.at <= place.span.start);
        for binding in variable.bindings[later..].iter().take(MOST_BINDINGS) {
            let comes_round = self.enclosing(binding.block).any(|block| {
                self[block].kind == BlockKind::Loop
                    && self.is_within(place.block, block)
                    && !killer.is_some_and(|killer| self.is_within(killer, block))
            });
            if (comes_round && !is_cut_off(binding))
                || (crosses_function && !self.are_exclusive(binding.block, place.block))
            {
                found.push(binding);
            }
        }
        found
    }

    /// The bindings that can hold once the variable's scope has run to its end.
    pub fn final_bindings(&self, variable: VariableId) -> Bindings<'_> {
        self.bindings_before(&self[variable], u32::MAX, self[variable].scope, |_| false)
    }

    fn bindings_before<'m>(
        &'m self,
        variable: &'m Variable,
        offset: u32,
        block: BlockId,
        is_cut_off: impl Fn(&Binding) -> bool,
    ) -> Bindings<'m> {
        let end = variable.bindings.partition_point(|binding| binding.at <= offset);
        let mut found = Bindings::new();
        for binding in variable.bindings[..end].iter().rev().take(MOST_BINDINGS) {
            // An exception may come between two bindings in a `try`.
            let is_interrupted = |later: &Binding| {
                let mut around = self.enclosing(later.block).take_while(|&outer| !self.is_within(block, outer));
                around.any(|outer| {
                    matches!(self[outer].kind, BlockKind::Try(_)) && self.may_resume_after(outer, Exit::Raises, block)
                })
            };
            let is_replaced =
                found.iter().any(|later| self.is_within(binding.block, later.block) && !is_interrupted(later));
            if is_replaced || self.are_exclusive(binding.block, block) || is_cut_off(binding) {
                continue;
            }
            found.push(binding);
            if self.is_within(block, binding.block) || self.covers_both_arms(&found, block) {
                break;
            }
        }
        found.reverse();
        found
    }

    /// Whether the bindings lie in every arm that can lead to `block`, of a choice that is always made on the way.
    fn covers_both_arms(&self, found: &Bindings, block: BlockId) -> bool {
        let mut covered: SmallVec<[BlockId; 4]> = SmallVec::new();
        for binding in found {
            let mut arm = binding.block;
            while let (BlockKind::If(test) | BlockKind::Else(test), Some(parent)) = (&self[arm].kind, self[arm].parent)
            {
                let has_other_arm =
                    covered.iter().any(|&other| other != arm && self[other].kind == BlockKind::Else(*test));
                if !has_other_arm && self.exits[arm.index()] != Exit::OtherArm {
                    break;
                } else if self.is_within(block, parent) {
                    return true;
                }
                arm = parent;
            }
            covered.push(arm);
        }
        false
    }

    /// Whether control that is in `block` always leaves the function before it can get to `place`.
    fn exits_before(&self, block: BlockId, place: &Expr) -> bool {
        let (mut exit, mut is_in_try) = (Exit::Continues, false);
        for outer in self.enclosing(block) {
            let is_shared = self.is_within(place.block, outer);
            match self[outer].kind {
                // A function's bindings of a global outlive its `return`.
                BlockKind::Body if !is_shared => return false,
                // What resumes around both comes back to `place` only in a loop.
                _ if is_shared && self.loop_depth(outer) == 0 => break,
                BlockKind::Try(_) | BlockKind::Except(_) | BlockKind::Afterwards => is_in_try |= !is_shared,
                _ => {}
            }
            if !is_shared && !exit.is_certain() {
                exit = self.exits[outer.index()];
            }
            if self.may_resume_after(outer, exit, place.block) {
                exit = Exit::Continues;
            }
        }
        exit.is_certain() && !(is_in_try && self.finally_spans.iter().any(|span| span.contains(place.span)))
    }

    /// Whether an exception in `block` may be handled, so that `next` or the code after `block` runs.
    pub(super) fn may_resume_after(&self, block: BlockId, exit: Exit, next: BlockId) -> bool {
        let goes_on = |handler: &Handler| {
            !self.exits.get(handler.block.index()).is_some_and(|exit| exit.is_certain())
                || self.is_within(next, handler.block)
        };
        match &self[block].kind {
            BlockKind::Try(handlers) => handlers.iter().any(goes_on),
            // Any context manager may swallow what is raised in it.
            BlockKind::With(_) if exit == Exit::Raises => true,
            BlockKind::With(managers) => managers.iter().any(|&manager| self.caught_by_manager(manager).is_some()),
            _ => false,
        }
    }

    /// The exception types that a context manager such as `suppress(…)` catches.
    pub fn caught_by_manager(&self, manager: ExprId) -> Option<&[Argument]> {
        let call = self.as_call(manager)?;
        matches!(self.last_name(call.callee)?, "suppress" | "raises" | "assertRaises").then_some(&call.args)
    }

    pub fn find_exits(&self) -> Vec<Exit> {
        let (mut exits, mut jumps) = (vec![Exit::Continues; self.blocks.len()], FxHashSet::default());
        for statement in &self.statements {
            match statement.kind {
                // A `break` or `continue` may skip a later `return`.
                StatementKind::Jump => jumps.extend(
                    self.enclosing(statement.block).take_while_inclusive(|&block| self[block].kind != BlockKind::Loop),
                ),
                StatementKind::Return(_) => exits[statement.block.index()] = Exit::Returns,
                StatementKind::Raise(_) => exits[statement.block.index()] = Exit::Raises,
                _ => {}
            }
        }
        // Inner blocks come after outer ones, and an `else` after its `if`.
        let mut else_arms = FxHashMap::default();
        for (at, block) in self.blocks.iter().enumerate().rev() {
            if jumps.contains(&BlockId::new(at as u32)) {
                exits[at] = Exit::Continues;
            }
            let parent = block.parent.unwrap_or_default().index();
            match block.kind {
                BlockKind::Else(test) => _ = else_arms.insert(test, at),
                BlockKind::If(test) if let Some(&other) = else_arms.get(&test) => match (exits[at], exits[other]) {
                    (Exit::Returns, Exit::Returns) => exits[parent] = Exit::Returns,
                    (own, others) if own.is_certain() && others.is_certain() => exits[parent] = Exit::Raises,
                    (own, _) if own.is_certain() => exits[other] = Exit::OtherArm,
                    (_, others) if others.is_certain() => exits[at] = Exit::OtherArm,
                    _ => {}
                },
                BlockKind::With(_)
                    if exits[at].is_certain()
                        && !self.may_resume_after(BlockId::new(at as u32), exits[at], MODULE_BLOCK) =>
                {
                    exits[parent] = exits[at]
                }
                _ => {}
            }
        }
        exits
    }

    /// Whether the blocks lie in different arms of one `if` or `match`.
    pub fn are_exclusive(&self, a: BlockId, b: BlockId) -> bool {
        let (mut a, mut b) = (a, b);
        // A block's id is greater than its parent's, so this climbs to the children of the common ancestor.
        while self[a].parent != self[b].parent {
            let deeper = if self[a].parent > self[b].parent { &mut a } else { &mut b };
            match self[*deeper].parent {
                Some(parent) => *deeper = parent,
                None => return false,
            }
        }
        match (&self[a].kind, &self[b].kind) {
            (BlockKind::If(x), BlockKind::Else(y)) | (BlockKind::Else(x), BlockKind::If(y)) => x == y,
            (BlockKind::Case { subject: x, .. }, BlockKind::Case { subject: y, .. }) => x == y && a != b,
            _ => false,
        }
    }

    /// The expression that the name `expr` certainly holds, if one assignment alone reaches it.
    pub fn assigned_value(&self, expr: ExprId) -> Option<ExprId> {
        match self.reaching(expr).as_slice() {
            [Binding { source: Source::Value { value, .. }, .. }] => *value,
            _ => None,
        }
    }

    /// Follows names to what was assigned to them, as far as that is certain.
    pub fn through_names(&self, expr: ExprId) -> ExprId {
        successors(Some(expr), |&name| self.assigned_value(name)).take(8).last().unwrap_or(expr)
    }
}
