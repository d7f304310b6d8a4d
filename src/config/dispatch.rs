//! The branches and tables by which a key picks code: what each value selects, and which values have no case.

use super::{Config, Read};
use crate::index::{FileId, Index, SymbolRef, UseKind};
use crate::model::*;
use crate::prelude::*;

/// A branch with more statements does more than pick something.
const MOST_STATEMENTS: usize = 4;

/// A place that fails for every value of a key but those that it lists.
pub struct Dispatch<'c> {
    pub read: &'c Read,
    /// The `raise`, or the look-up in a table.
    pub offset: u32,
    pub handled: Vec<Data>,
    /// The values with which the code gets there at all, if branches around it limit them.
    pub possible: Option<Vec<Data>>,
}

pub struct Dispatches<'c> {
    index: &'c Index,
    file: FileId,
    module: &'c Module,
    reads: &'c [Read],
}

impl<'c> Dispatches<'c> {
    pub fn new(index: &'c Index, config: &'c Config, file: FileId) -> Self {
        Dispatches { index, file, module: index.module(file), reads: config.reads_in_file(file) }
    }

    /// The read of which `expr` holds the value.
    pub fn read_behind(&self, expr: ExprId) -> Option<&'c Read> {
        let module = self.module;
        let inner = |&expr: &ExprId| {
            let same_value =
                module.as_attribute(module.without_call(expr)).filter(|(_, name)| matches!(*name, "value" | "lower"));
            let assigned = || {
                let (class, name) = module.own_attribute(expr)?;
                self.index[self.file].own_writes(class, name).exactly_one().ok()?.value
            };
            same_value.map(|(object, _)| object).or_else(|| module.assigned_value(expr)).or_else(assigned)
        };
        successors(Some(expr), inner)
            .take(4)
            .find_map(|expr| Some(&self.reads[self.reads.binary_search_by_key(&expr, |read| read.expr).ok()?]))
    }

    fn constant(&self, expr: ExprId) -> Option<Data> {
        let member =
            self.module.as_attribute(expr).filter(|(_, name)| *name == "value").map_or(expr, |(member, _)| member);
        self.index.literal_data(self.file, member, 0)
    }

    /// The key that `test` compares, and the values for which it holds.
    fn tested(&self, test: ExprId) -> Option<(&'c Read, Vec<Data>)> {
        match self.module[test].kind {
            ExprKind::Compare { left, operator: Comparison::Equal | Comparison::Is, right } => {
                Some((self.read_behind(left)?, vec![self.constant(right)?]))
            }
            ExprKind::Compare { left, operator: Comparison::In, right }
                if let Some(Data::List(values)) = self.constant(right) =>
            {
                Some((self.read_behind(left)?, values))
            }
            ExprKind::Or(left, right) => {
                let ((read, values), (other, more)) = (self.tested(left)?, self.tested(right)?);
                (read.key == other.key).then(|| (read, [values, more].concat()))
            }
            _ => None,
        }
    }

    /// The key that picks `block`, and the values for which it does.
    fn arm(&self, block: &Block) -> Option<(&'c Read, Vec<Data>)> {
        let (subject, pattern) = match block.kind {
            BlockKind::If(test) => return self.tested(test),
            BlockKind::Case { subject, pattern } => (subject, pattern),
            _ => return None,
        };
        let (module, read) = (self.module, self.read_behind(subject)?);
        let option = |written: &str| {
            let later = (subject.get()..module.exprs.len() as u32)
                .map(ExprId::new)
                .take_while(|&expr| module.start_of(expr) < pattern.end);
            let mut named = later.filter(|&expr| pattern.contains(module[expr].span) && module.source(expr) == written);
            named.next().map_or_else(
                || written.starts_with(['"', '\'']).then(|| Data::Text(written.trim_matches(['"', '\'']).into())),
                |expr| self.constant(expr),
            )
        };
        Some((read, module.slice(pattern).split('|').map(|written| option(written.trim())).collect::<Option<_>>()?))
    }

    /// Each look-up of a key in a dictionary that is written out: the look-up, and the entries with their file.
    fn tables(&self) -> impl Iterator<Item = (&'c Read, ExprId, FileId, Vec<(Data, ExprId)>)> {
        let (index, module) = (self.index, self.module);
        module.expr_ids().filter_map(move |expr| {
            let (table, key) = match module[expr].kind {
                ExprKind::Index { object, key } if !module.is_target(expr) => (object, key),
                ExprKind::Call(call) if let Some((object, "get")) = module.as_attribute(module[call].callee) => {
                    (object, module.arg(&module[call], 0, "")?)
                }
                _ => return None,
            };
            let (read, (file, table)) = (self.read_behind(key)?, index.origin(self.file, table));
            let ExprKind::Mapping(items) = index.module(file)[table].kind else { return None };
            let entries = index
                .module(file)
                .items(items)
                .iter()
                .tuples()
                .map(|(&key, &value)| Some((index.literal_data(file, key, 0)?, value)));
            Some((read, expr, file, entries.collect::<Option<Vec<_>>>().filter(|entries| entries.len() > 1)?))
        })
    }

    /// Each key with a value of it, and a class or function that the value picks.
    pub fn selections(&self) -> Vec<(&'c Read, Data, SymbolRef)> {
        let (module, mut found) = (self.module, Vec::new());
        let arms: FxHashMap<BlockId, _> = (0..)
            .map(BlockId::new)
            .zip(&module.blocks)
            .filter_map(|(id, block)| Some((id, self.arm(block)?)))
            .collect();
        let inside = module.statements.iter().filter_map(|statement| {
            Some((module.enclosing(statement.block).find(|block| arms.contains_key(block))?, statement))
        });
        for (block, statements) in
            grouped(inside).into_iter().filter(|(_, statements)| statements.len() <= MOST_STATEMENTS)
        {
            let is_own =
                |value: &ExprId| statements.iter().any(|statement| statement.span.contains(module[*value].span));
            let returned = statements
                .iter()
                .filter_map(|statement| if let StatementKind::Return(value) = statement.kind { value } else { None });
            let (first, (read, values)) = (
                module.writes.partition_point(|write| module.start_of(write.target) < statements[0].span.start),
                &arms[&block],
            );
            let assigned =
                module.writes[first..].iter().take(2 * MOST_STATEMENTS).filter_map(|write| write.value).filter(is_own);
            let picked = returned.chain(assigned).flat_map(|value| self.picked(self.file, value, 0)).collect_vec();
            found.extend(values.iter().cartesian_product(picked).map(|(value, target)| (*read, value.clone(), target)));
        }
        for (read, _, file, entries) in self.tables() {
            found.extend(entries.into_iter().flat_map(|(key, value)| {
                self.picked(file, value, 0).into_iter().map(move |target| (read, key.clone(), target))
            }));
        }
        found
    }

    /// The classes that `value` names or makes, and the functions that it names.
    fn picked(&self, file: FileId, value: ExprId, depth: u8) -> Vec<SymbolRef> {
        let (index, module) = (self.index, self.index.module(file));
        let parts = match module[value].kind {
            _ if depth > 4 => return Vec::new(),
            ExprKind::Sequence(items) => module.items(items).to_vec(),
            ExprKind::Choice { then, otherwise } => vec![then, otherwise],
            _ => {
                let usage = index.graph.uses_among(file, (value.get(), value.get() + 1)).first();
                return match usage.map(|usage| (usage.target, usage.kind, &index[usage.target])) {
                    Some((target, _, symbol)) if symbol.kind == SymbolKind::Class => Vec::from_iter(
                        index.external_bases(target).all(|base| !base.starts_with("enum.")).then_some(target),
                    ),
                    Some((target, kind, symbol)) if symbol.kind == SymbolKind::Function && kind != UseKind::Call => {
                        vec![target]
                    }
                    // A variable such as `Wrapped = wrap(Layer)` stands for what it wraps.
                    Some((target, _, symbol))
                        if symbol.parent.is_none()
                            && let Some(call) =
                                symbol.value.and_then(|value| index.module(target.file).as_call(value)) =>
                    {
                        call.args.first().map(|arg| self.picked(target.file, arg.value, depth + 1)).unwrap_or_default()
                    }
                    _ => Vec::new(),
                };
            }
        };
        parts.into_iter().flat_map(|part| self.picked(file, part, depth + 1)).collect()
    }

    pub fn exhaustive(&self) -> Vec<Dispatch<'c>> {
        let module = self.module;
        let raises =
            module.statements.iter().filter(|statement| matches!(statement.kind, StatementKind::Raise(Some(_))));
        let mut found = raises.filter_map(|raise| self.cases_before(raise)).collect_vec();
        for (read, expr, _, entries) in self.tables() {
            let is_guarded = module.enclosing_in_body(module[expr].block).next().is_some();
            if module.as_call(expr).is_none() && !is_guarded {
                found.push(Dispatch {
                    read,
                    offset: module.start_of(expr),
                    handled: entries.into_iter().map(|(key, _)| key).collect(),
                    possible: None,
                });
            }
        }
        found
    }

    /// If `raise` is what is left once the branches on one key have failed: those branches.
    fn cases_before(&self, raise: &Statement) -> Option<Dispatch<'c>> {
        let module = self.module;
        let around = module
            .enclosing(raise.block)
            .take_while_inclusive(|&block| module[block].kind != BlockKind::Body)
            .collect_vec();
        let start_of = |block: &Block| match block.kind {
            BlockKind::If(test) => module.start_of(test),
            BlockKind::Case { pattern, .. } => pattern.start,
            _ => u32::MAX,
        };
        // An `elif` stands beside its `if`.
        let home = |block: &Block| {
            module
                .enclosing(block.parent?)
                .find(|id| around.contains(id) || !matches!(module[*id].kind, BlockKind::Else(_)))
        };
        let is_alternative = |(id, block): &(BlockId, &Block)| {
            let is_beside = home(block).is_some_and(|parent| around.contains(&parent))
                && !around.contains(id)
                && start_of(block) < raise.span.start;
            is_beside && (module.exits[id.index()].is_certain() || module.are_exclusive(*id, raise.block))
        };
        let earlier = (0..)
            .map(BlockId::new)
            .zip(&module.blocks)
            .filter(is_alternative)
            .map(|(_, block)| (block, self.arm(block)))
            .collect_vec();
        let (last, Some((read, _))) = earlier.last()? else { return None };
        let is_default = match module[raise.block].kind {
            BlockKind::Else(test) => last.kind == BlockKind::If(test),
            BlockKind::Case { pattern, .. } if module.matches_anything(pattern) => true,
            _ => home(last) == Some(raise.block),
        };
        let is_same = |other: &Read| (other.family, &other.key) == (read.family, &read.key);
        let mentions_key = |test: ExprId| module.subtree(test).any(|part| self.read_behind(part).is_some_and(is_same));
        let is_unclear = |block: &Block| match block.kind {
            BlockKind::If(test) => self.tested(test).is_none() && mentions_key(test),
            BlockKind::Case { subject, pattern } => {
                self.arm(block).is_none() && mentions_key(subject) && !module.matches_anything(pattern)
            }
            _ => false,
        };
        let arms = earlier.iter().filter_map(|(_, arm)| arm.clone().filter(|(other, _)| is_same(other))).collect_vec();
        let limits = around.iter().filter_map(|&block| self.arm(&module[block])).find(|(other, _)| is_same(other));
        let is_clear =
            !chain(earlier.iter().map(|(block, _)| *block), around.iter().map(|&block| &module[block])).any(is_unclear);
        (is_default && is_clear && arms.len() > 1).then(|| Dispatch {
            read,
            offset: raise.span.start,
            handled: arms.into_iter().flat_map(|(_, values)| values).collect(),
            possible: limits.map(|(_, values)| values),
        })
    }
}
