//! What picks a function or class: a branch such as `if config.kind == "dense"`, or the key of a table's entry.

use crate::index::{FileId, Index, SymbolRef, Use, UseKind, Value};
use crate::model::*;
use crate::prelude::*;

/// How far a function's callers are searched for a branch that rules a setting out.
const MOST_CALLS_UP: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Branch(FileId, BlockId),
    /// The table is looked up only with `subject`.
    Entry {
        file: FileId,
        subject: ExprId,
        key: ExprId,
    },
}

impl Selection {
    /// The block in which the choice is made, and the conditions that it needs, the outermost first.
    pub fn conditions(self, index: &Index) -> (FileId, BlockId, Vec<Condition>) {
        match self {
            Selection::Branch(file, block) => (file, block, index.module(file).conditions(block)),
            Selection::Entry { file, subject, key } => {
                let condition = Condition::Compared { left: subject, right: key, are_equal: true };
                (file, index.module(file)[subject].block, vec![condition])
            }
        }
    }

    /// From the innermost condition that compares an attribute with constants.
    pub fn setting(self, index: &Index) -> Option<Setting<'_>> {
        let (file, _, conditions) = self.conditions(index);
        conditions.into_iter().rev().find_map(|condition| Setting::of(index, file, condition))
    }
}

pub struct Setting<'i> {
    pub name: &'i str,
    /// The strings, or the values of the enum members, of which it must be one.
    pub values: Vec<&'i str>,
    /// The object is named like a configuration, of which a run has one.
    is_global: bool,
}

impl<'i> Setting<'i> {
    /// Whether the branches on every way to `block` need the setting to have another value.
    pub fn is_ruled_out(&self, index: &Index, file: FileId, block: BlockId) -> bool {
        self.is_global && self.is_ruled_out_within(index, file, block, MOST_CALLS_UP)
    }

    fn is_ruled_out_within(&self, index: &Index, file: FileId, block: BlockId, calls_up: u8) -> bool {
        let module = index.module(file);
        let same = |condition| Setting::of(index, file, condition).filter(|it| it.is_global && it.name == self.name);
        let rules_out = |condition| match condition {
            Condition::Fails(test) => {
                same(Condition::Holds(test)).is_some_and(|not| self.values.iter().all(|it| not.values.contains(it)))
            }
            _ => same(condition).is_some_and(|needed| !self.values.iter().any(|it| needed.values.contains(it))),
        };
        // Only a private function has all its callers in the repository.
        let by_callers = |id: SymbolId| {
            let uses =
                index.graph.uses_of(SymbolRef { file, id }).iter().filter(|usage| !usage.is_in_test).collect_vec();
            let is_ruled_out = |usage: &&Use| {
                let block = index.module(usage.file)[usage.expr].block;
                usage.kind == UseKind::Call && self.is_ruled_out_within(index, usage.file, block, calls_up - 1)
            };
            let name = module[id].short_name();
            name.starts_with('_') && !name.ends_with("__") && !uses.is_empty() && uses.iter().all(is_ruled_out)
        };
        module.conditions(block).into_iter().any(rules_out)
            || (calls_up > 0 && module.owner(block).is_some_and(by_callers))
    }

    fn of(index: &'i Index, file: FileId, condition: Condition) -> Option<Self> {
        let module = index.module(file);
        let (subject, options) = match condition {
            Condition::Holds(test) => match module[behind_flag(index, file, test)].kind {
                ExprKind::Compare { left, operator: Comparison::Equal | Comparison::Is, right } => (left, vec![right]),
                ExprKind::Compare { left, operator: Comparison::In, right } => {
                    let ExprKind::Sequence(items) = module[right].kind else { return None };
                    (left, module.items(items).to_vec())
                }
                _ => return None,
            },
            Condition::Compared { left, right, are_equal: true } => (left, vec![right]),
            Condition::Matches { subject, pattern } => {
                let after = (subject.get()..module.exprs.len() as u32).map(ExprId::new);
                let inside = after.skip_while(|&expr| module.start_of(expr) < pattern.start);
                let inside = inside.take_while(|&expr| module[expr].span.end <= pattern.end);
                let names = inside.filter(|&expr| module[expr].parent.is_none()).collect_vec();
                (names.len() == module.slice(pattern).split('|').count()).then_some((subject, names))?
            }
            _ => return None,
        };
        let text = |option: ExprId| {
            let member = || index.meaning(file, option).iter().find_map(Value::named);
            index.constant_text(file, option).or_else(|| index.constant_text(member()?.file, index[member()?].value?))
        };
        let (object, name) = module.as_attribute(subject)?;
        let is_global = matches!(module.last_name(object), Some("config" | "cfg"));
        Some(Setting { name, values: options.into_iter().map(text).collect::<Option<_>>()?, is_global })
    }
}

/// What a flag such as `is_dense` or `self.is_dense` is assigned, if that happens once. Otherwise, the test itself.
fn behind_flag(index: &Index, file: FileId, test: ExprId) -> ExprId {
    let module = index.module(file);
    let assigned = || {
        let (object, name) = module.as_attribute(test)?;
        index[file].own_writes(module.receiver_class(object)?, name).exactly_one().ok()?.value
    };
    assigned().unwrap_or_else(|| module.through_names(test))
}
