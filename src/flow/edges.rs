//! Reads the calls off a solution, and decides which are certain.

use super::graph::{Edge, FileCalls, Handover, Through};
use super::program::*;
use super::selection::Selection;
use super::solve::{Frame, FrameId, Invocation, Outcome, Solution};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::calls::{Libraries, is_from_anywhere};
use crate::model::*;
use crate::prelude::*;
use std::iter::repeat;

pub const CONSTRUCTORS: [&str; 3] = ["__init__", "__new__", "__post_init__"];

struct Reader<'r> {
    index: &'r Index,
    libraries: &'r Libraries,
    solution: &'r Solution<'r>,
}

/// By file.
pub(super) fn read(index: &Index, libraries: &Libraries, solution: &Solution) -> Vec<FileCalls> {
    let mut frames = vec![Vec::new(); index.files.list.len()];
    (0..).map(FrameId::new).zip(&solution.frames).for_each(|(id, frame)| frames[frame.file.0 as usize].push(id));
    let reader = Reader { index, libraries, solution };
    frames
        .par_iter()
        .with_max_len(4)
        .enumerate()
        .map(|(file, frames)| reader.file(FileId(file as u32), frames))
        .collect()
}

impl<'r> Reader<'r> {
    fn outcomes(&self, frame: FrameId) -> impl Iterator<Item = (&'r Operation, &'r Outcome)> + use<'r> {
        let (Frame { code, first_task, .. }, outcomes) =
            (&self.solution.frames[frame.index()], &self.solution.outcomes);
        code.operations.iter().zip((*first_task..).map(|task| outcomes.of(task)))
    }

    /// The calls and the other operations that ran something, each with every expression that it stands for.
    fn calls(&self, frame: FrameId) -> impl Iterator<Item = (Operation, &'r Outcome)> + use<'r> {
        let repeated = &self.solution.frames[frame.index()].program.repeated_loads;
        let matters = |(operation, outcome): &(&Operation, &Outcome)| {
            matches!(operation.kind, OperationKind::Call { .. })
                || !outcome.invocations.is_empty()
                || !outcome.given.is_empty()
        };
        self.outcomes(frame).filter(matters).flat_map(|(&operation, outcome)| {
            let (first, is_load) = (operation.expr.get(), matches!(operation.kind, OperationKind::Load { .. }));
            let later =
                if is_load { slice_by_key(repeated, (first, first + 1), |(first, _)| first.get()) } else { &[] };
            once(operation.expr)
                .chain(later.iter().map(|(_, expr)| *expr))
                .map(move |expr| (Operation { expr, ..operation }, outcome))
        })
    }

    fn file(&self, file: FileId, frames: &[FrameId]) -> FileCalls {
        let (module, mut calls) = (self.index.module(file), FileCalls::default());
        // For each written call: whether some frame found a target, and whether some frame lost one.
        let mut resolved: FxHashMap<ExprId, (bool, bool)> = FxHashMap::default();
        let mut seen = FxHashSet::default();
        for (frame, (ref operation, outcome)) in frames.iter().flat_map(|&id| repeat(id).zip(self.calls(id))) {
            let expr = operation.expr;
            if let OperationKind::Call { .. } = operation.kind {
                let (has_target, is_incomplete) = resolved.entry(expr).or_default();
                (*has_target, *is_incomplete) =
                    (*has_target || outcome.has_target, *is_incomplete || outcome.is_incomplete);
            }
            for &(function, row) in &outcome.given {
                let library = self.libraries.name(row).to_owned();
                calls.handovers.push((function, Handover { library, file, owner: module.owner_of(expr) }));
            }
            let direct = outcome.invocations.iter().map(|&invocation| (invocation, None));
            let is_forwarded = !outcome.invocations.is_empty() && self.forwards(frame, operation);
            let indirect = if is_forwarded { Vec::new() } else { self.forwarded(outcome) };
            for (Invocation { target, route, .. }, wrapper) in direct.chain(indirect) {
                let Some(target) = target.filter(|&target| self.is_listed(target, outcome, wrapper)) else { continue };
                if module.is_for_type_checkers(module[expr].block)
                    || !seen.insert((expr, target, route.library, route.choice, wrapper, is_forwarded))
                {
                    continue;
                }
                let library = route.library.map(|row| Through::Library(self.libraries.name(row).to_owned()));
                let through =
                    wrapper.map(Through::Wrapper).or(library).or_else(|| self.through(file, operation, target));
                let chosen_in = route.choice.checked_sub(1).map(|at| self.solution.choices[at as usize]);
                let setting = chosen_in.and_then(|selection| selection.setting(self.index));
                if setting.is_some_and(|setting| setting.is_ruled_out(self.index, file, module[expr].block)) {
                    continue;
                }
                let is_elsewhere = |selection: &Selection| match *selection {
                    Selection::Branch(other, block) => other != file || !module.is_within(module[expr].block, block),
                    Selection::Entry { .. } => true,
                };
                let chosen_in = chosen_in.filter(is_elsewhere);
                let caller = match operation.kind {
                    OperationKind::Decorate { .. } => module.owner_of(expr),
                    _ => module.owner_at(module.start_of(expr)),
                };
                calls.edges.push(Edge {
                    file,
                    expr,
                    caller,
                    target,
                    through,
                    chosen_in,
                    is_written: false,
                    is_forwarded,
                });
            }
        }
        let is_named = |expr: ExprId| {
            let callees = module.as_call(expr).map_or(&[][..], |call| self.index.callees(file, call));
            let is_in_library = |name: &str| !name.starts_with("collections.abc.") && !is_from_anywhere(name);
            callees.iter().any(|callee| callee.callable().is_some() || callee.external().is_some_and(is_in_library))
        };
        let open = resolved
            .into_iter()
            .filter(|&(expr, (has_target, is_incomplete))| is_incomplete || !(has_target || is_named(expr)));
        calls.unresolved = open.map(|(expr, _)| expr).collect();
        calls
    }

    /// A class stands for its own constructors. Nested functions have no entry, and the two hooks serve any name or class.
    fn is_listed(&self, target: SymbolRef, outcome: &Outcome, wrapper: Option<SymbolRef>) -> bool {
        let symbol = &self.index[target];
        let class = self.index.parent(target);
        let is_built = || wrapper.is_some() || outcome.invocations.iter().any(|other| other.target == class);
        let is_hook = matches!(symbol.short_name(), "__getattr__" | "__init_subclass__");
        !(symbol.is_local || is_hook || (CONSTRUCTORS.contains(&symbol.short_name()) && is_built()))
    }

    /// What runs because a called wrapper forwards the call, each with the outermost wrapper.
    fn forwarded(&self, outcome: &Outcome) -> Vec<(Invocation, Option<SymbolRef>)> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = outcome.invocations.iter().map(|&invocation| (invocation, None)).collect_vec();
        while let Some((outer, wrapper)) = pending.pop() {
            let is_own = |&frame: &FrameId| self.solution.frames[frame.index()].is_own;
            let Some((frame, function)) = outer.frame.filter(is_own).zip(outer.target) else { continue };
            if !seen.insert((frame, outer.route.choice)) {
                continue;
            }
            let module = self.index.module(function.file);
            let entry = module.nesting(Some(function.id)).find(|&id| !module[id].is_local);
            let wrapper = wrapper.or(entry.map(|id| SymbolRef { id, ..function }));
            let passed_on = self.outcomes(frame).filter(|(operation, _)| self.forwards(frame, operation));
            for mut invocation in passed_on.flat_map(|(_, inner)| &inner.invocations).copied() {
                if outer.route.choice != 0 {
                    invocation.route.choice = outer.route.choice;
                }
                found.push((invocation, wrapper));
                pending.push((invocation, wrapper));
            }
        }
        found
    }

    /// Whether a wrapper passes its arguments on here, or a descriptor its object.
    ///
    /// Only a frame made for one caller or one object counts: a shared frame holds what all callers gave it.
    fn forwards(&self, frame: FrameId, operation: &Operation) -> bool {
        let Frame { file, body, is_own, program, code, .. } = self.solution.frames[frame.index()];
        let module = self.index.module(file);
        let is_getter = || {
            matches!(operation.kind, OperationKind::Call { callee: Operand::Slot(..), .. })
                && code.symbol.is_some_and(|id| module[id].name.ends_with(".__get__"))
        };
        let is_named = |call| self.index.callees(file, call).iter().any(|callee| callee.callable().is_some());
        is_own
            && code.symbol.is_some()
            && (code.forwards(body, operation, &program.arguments) || is_getter())
            && !module.as_call(operation.expr).is_some_and(is_named)
    }

    /// None if the names in the calling function settle that `operation` runs `target`.
    fn through(&self, file: FileId, operation: &Operation, target: SymbolRef) -> Option<Through> {
        let (index, module, expr) = (self.index, self.index.module(file), operation.expr);
        let (subject, holder) = match operation.kind {
            OperationKind::Call { .. } => {
                let callee = module.without_call(expr);
                let object = module.as_attribute(callee).map(|(object, _)| object);
                let is_module = |&object: &ExprId| matches!(index.meaning(file, object), [Value::Module(_)]);
                (callee, object.filter(|object| !is_module(object)).unwrap_or(callee))
            }
            OperationKind::Decorate { .. }
            | OperationKind::Raise(_)
            | OperationKind::Iterate(..)
            | OperationKind::Enter(..) => (expr, expr),
            _ => match module[expr].kind {
                ExprKind::Attribute { object, .. } | ExprKind::Index { object, .. } => (object, object),
                ExprKind::Add(left, _) | ExprKind::Union(left, _) => (left, left),
                _ => (expr, expr),
            },
        };
        let name = index[target].short_name();
        let member = |class: SymbolRef| {
            let found = index.method(class, name)?;
            // A setter stands beside its getter.
            Some(
                if index[target].is_accessor && (found.file, index[found].parent) == (target.file, index[target].parent)
                {
                    target
                } else {
                    found
                },
            )
        };
        let named = index.meaning(file, subject).iter().filter_map(|value| match *value {
            Value::Instance(class) => member(class),
            _ => value.callable().and_then(|callee| {
                if callee == target || index[callee].kind.is_function() { Some(callee) } else { member(callee) }
            }),
        });
        let named: Vec<SymbolRef> = named.collect();
        if named.contains(&target) {
            return None;
        }
        let is_overridden = |&base: &SymbolRef| {
            index[base].short_name() == name
                && index
                    .parent(target)
                    .zip(index.parent(base))
                    .is_some_and(|(own, above)| index.classes_above(own).contains(&above))
        };
        let parameter = module
            .as_variable(holder)
            .filter(|&variable| module.as_param(variable).is_some() && module.receiver_class(holder).is_none());
        Some(match named.into_iter().find(is_overridden) {
            Some(base) => Through::Override(base),
            None if parameter.is_some() => Through::Parameter(module.quote(holder)),
            None if module.as_call(holder).is_some() => {
                Through::Value(format!("{}(…)", module.quote(module.without_call(holder))))
            }
            None => Through::Value(module.quote(if module.receiver_class(holder).is_some() {
                module.without_call(expr)
            } else {
                holder
            })),
        })
    }
}
