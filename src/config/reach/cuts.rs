//! The code that settings cut off: branches that are not taken, what follows an early exit, and other entries of a table.

use super::decisions::{Decided, Decisions};
use crate::flow::{Edge, Selection, Through, table_subjects};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;
use std::rc::Rc;

pub struct Cuts<'a, 'i> {
    pub decisions: Decisions<'a, 'i>,
    files: FxHashMap<FileId, Rc<FileCuts>>,
}

#[derive(Default)]
struct FileCuts {
    /// Each block that is not taken, with the reason.
    blocks: FxHashMap<BlockId, String>,
    /// Each block that is left early, with the offset from which it does not run.
    exits: FxHashMap<BlockId, (u32, String)>,
    /// The values of a table under the keys that are not looked up. They are evaluated, and then lost.
    entries: Vec<(Span, String)>,
}

impl<'a, 'i> Cuts<'a, 'i> {
    pub fn new(decisions: Decisions<'a, 'i>) -> Self {
        Cuts { decisions, files: FxHashMap::default() }
    }

    /// Drops what was decided, since more keys may change than was thought.
    pub fn forget(&mut self) {
        self.files.clear();
        self.decisions.values.clear();
    }

    /// The settings with their values, and the place that tests them. None where no setting plays a part.
    fn because(&mut self, file: FileId, offset: u32, keys: &[String]) -> Option<String> {
        let mut shown = |key: &String| {
            let data = self.decisions.key_value(key).and_then(|value| self.decisions.loaded.data_of(&value).ok());
            format!(
                "{key}{}",
                prefixed("=", data.map(|data| crate::markdown::shortened(&data.to_json().to_string(), 60)))
            )
        };
        let (settings, index) = (non_empty(keys.iter().map(&mut shown).join(", "))?, self.decisions.index);
        Some(format!("{settings} at {}:{}", index[file].path, index.module(file).line_at(offset)))
    }

    fn of_file(&mut self, file: FileId) -> Rc<FileCuts> {
        if let Some(known) = self.files.get(&file) {
            return known.clone();
        }
        let (index, mut cuts) = (self.decisions.index, FileCuts::default());
        let module = index.module(file);
        // Inner blocks come later, so an exit is known before the block around it is looked at.
        for (id, block) in module.blocks.iter().enumerate().rev().map(|(id, block)| (BlockId::new(id as u32), block)) {
            let (offset, end) = match block.kind {
                BlockKind::If(test) | BlockKind::Else(test) => (module.start_of(test), module[test].span.end),
                BlockKind::Case { pattern, .. } => (pattern.start, pattern.end),
                _ => continue,
            };
            let Some(Decided { value: is_taken, keys }) = self.decisions.is_taken(file, id) else { continue };
            let Some(because) = self.because(file, offset, &keys) else { continue };
            if !is_taken {
                cuts.blocks.insert(id, because);
            } else if let Some(parent) =
                block.parent.filter(|_| module.exits[id.index()].is_certain() || cuts.exits.contains_key(&id))
            {
                let because = cuts.exits.get(&id).map_or(because, |(_, inner)| inner.clone());
                cuts.exits.insert(parent, (end, because));
            }
        }
        for (table, subject) in table_subjects(index, file).into_iter().sorted() {
            let ExprKind::Mapping(items) = module[table].kind else { continue };
            for (&key, &value) in module.items(items).iter().tuples() {
                let because = self.entry(file, subject, key);
                cuts.entries.extend(because.map(|because| (module[value].span, because)));
            }
        }
        cuts.add_local_functions(index, file);
        self.files.entry(file).or_insert(cuts.into()).clone()
    }

    fn entry(&mut self, file: FileId, subject: ExprId, key: ExprId) -> Option<String> {
        let keys = self.decisions.compared(file, subject, "==", key).filter(|it| !it.value)?.keys;
        self.because(file, self.decisions.index.module(file).start_of(subject), &keys)
    }

    /// Why the expression is not evaluated under these settings, if so.
    pub fn of_expr(&mut self, file: FileId, expr: ExprId) -> Option<String> {
        self.of_file(file).of_expr(self.decisions.index.module(file), expr).cloned()
    }

    /// Why no code gets hold of what the expression names, if so.
    pub fn of_mention(&mut self, file: FileId, expr: ExprId) -> Option<String> {
        self.of_file(file).of_mention(self.decisions.index, file, expr).cloned()
    }

    pub fn of_edge(&mut self, edge: &Edge) -> Option<String> {
        let by_selection = |this: &mut Self| match edge.chosen_in? {
            Selection::Branch(file, block) => {
                let cuts = this.of_file(file);
                this.decisions.index.module(file).enclosing(block).find_map(|outer| cuts.blocks.get(&outer).cloned())
            }
            Selection::Entry { file, subject, key } => this.entry(file, subject, key),
        };
        // What picks the target rules out every call of it, so it says more than the branch around this one.
        by_selection(self).or_else(|| self.of_expr(edge.file, edge.expr)).or_else(|| self.by_target(edge))
    }

    /// Hydra calls only what a `_target_` of this composition names.
    fn by_target(&mut self, edge: &Edge) -> Option<String> {
        let (index, loaded) = (self.decisions.index, &self.decisions.loaded);
        let family = &self.decisions.config.families[loaded.family?];
        matches!(&edge.through, Some(Through::Library(name)) if name.starts_with("hydra.utils")).then_some(())?;
        let is_it = |dotted: &str| short_name(dotted) == index[edge.target].short_name();
        let mut chosen =
            loaded.values.iter().filter(|(key, _)| key.ends_with("_target_")).map(|(_, value)| value.as_text());
        if self.decisions.changed.may_change("_target_")
            || chosen.any(|dotted| dotted.is_none_or(|dotted| is_it(dotted)))
        {
            return None;
        }
        let offers_it = |key: &crate::config::Key| {
            chain(&key.default, &key.overrides).any(|&at| index.entry(at).1.value.as_text().is_some_and(is_it))
        };
        let (key, _) = family.keys.iter().find(|(name, key)| name.ends_with("_target_") && offers_it(key))?;
        self.because(edge.file, index.module(edge.file).start_of(edge.expr), std::slice::from_ref(key))
    }
}

impl FileCuts {
    fn of_expr(&self, module: &Module, expr: ExprId) -> Option<&String> {
        let Expr { span, block, .. } = module[expr];
        let is_finally = module.finally_spans.iter().any(|finally| finally.contains(span));
        // The arm that leaves early runs itself, so an exit counts only for what lies outside such an arm.
        let mut is_in_leaving_arm = false;
        for outer in module.enclosing(block) {
            let exit =
                self.exits.get(&outer).filter(|(offset, _)| *offset < span.start && !is_in_leaving_arm && !is_finally);
            if let Some(because) = self.blocks.get(&outer).or(exit.map(|(_, because)| because)) {
                return Some(because);
            }
            let test_end = match module[outer].kind {
                BlockKind::If(test) | BlockKind::Else(test) => module[test].span.end,
                BlockKind::Case { pattern, .. } => pattern.end,
                _ => 0,
            };
            is_in_leaving_arm = module[outer]
                .parent
                .and_then(|parent| self.exits.get(&parent))
                .is_some_and(|(offset, _)| *offset == test_end);
        }
        None
    }

    fn of_mention(&self, index: &Index, file: FileId, expr: ExprId) -> Option<&String> {
        let module = index.module(file);
        // A call in an entry is made all the same, and may use its arguments.
        let only_passes_on = |call: &Call| {
            index.external(file, call.callee) == Some("functools.partial")
                || index.symbol(file, call.callee).is_some_and(|callee| has_no_calls(index, callee))
        };
        let is_lost = |entry: &&(Span, String)| {
            let mut around = module.ancestors(expr).take_while(|&outer| entry.0.contains(module[outer].span));
            entry.0.contains(module[expr].span) && around.all(|outer| module.as_call(outer).is_none_or(only_passes_on))
        };
        self.of_expr(module, expr).or_else(|| self.entries.iter().find(is_lost).map(|(_, because)| because))
    }

    /// A nested function is cut off with all its uses.
    fn add_local_functions(&mut self, index: &Index, file: FileId) {
        let module = index.module(file);
        for variable in
            module.variables.iter().zip(0..).map(|(variable, id)| (VariableId::new(id), &variable.bindings[..]))
        {
            let (variable, &[Binding { symbol: Some(id), .. }]) = variable else { continue };
            let (function, is_own) = (&module[id], |expr: &ExprId| module.as_variable(*expr) == Some(variable));
            let Some((outer, body)) = function.parent.zip(function.body).filter(|_| {
                function.is_local && function.kind == SymbolKind::Function && function.decorators.is_empty()
            }) else {
                continue;
            };
            let uses = module[outer].expr_ids().filter(is_own).collect_vec();
            let first = |reasons: Option<Vec<&String>>| reasons?.first().map(|&because| because.clone());
            if let Some(because) = first(uses.iter().map(|&expr| self.of_expr(module, expr)).collect()) {
                self.blocks.insert(body, because);
            } else if let Some(because) = first(uses.iter().map(|&expr| self.of_mention(index, file, expr)).collect()) {
                self.entries.extend(has_no_calls(index, SymbolRef { file, id }).then_some((function.span, because)));
            }
        }
    }
}

fn has_no_calls(index: &Index, function: SymbolRef) -> bool {
    index[function].kind == SymbolKind::Function && index.module(function.file).calls_in(function.id).is_empty()
}
