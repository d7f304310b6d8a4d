//! Lowers lists, tuples, sets and dictionaries.

use super::*;

pub(super) const GROWING_METHODS: [&str; 8] =
    ["append", "appendleft", "extend", "insert", "add", "update", "setdefault", "put"];

/// The expressions whose collection the code may add to: those that an attribute, a module's variable, or a variable
/// that is added to holds.
pub(super) fn growing(module: &Module) -> FxHashSet<ExprId> {
    let written = module.writes.iter().map(|write| match module[write.target].kind {
        ExprKind::Index { object, .. } => object,
        _ => write.target,
    });
    let methods = module.calls.iter().filter_map(|call| module.as_attribute(call.callee));
    let added_to = methods.filter(|(_, name)| GROWING_METHODS.contains(name)).map(|(object, _)| object);
    let changed: FxHashSet<VariableId> =
        written.chain(added_to).filter_map(|object| module.as_variable(object)).collect();
    let variables = (0..).map(VariableId::new).zip(&module.variables).filter(|(id, variable)| {
        let scope = &module[variable.scope];
        changed.contains(id) || scope.symbol.is_none_or(|owner| module[owner].kind == SymbolKind::Class)
    });
    let bound = variables.flat_map(|(_, variable)| &variable.bindings).filter_map(|binding| match binding.source {
        Source::Value { value, .. } => value,
        _ => None,
    });
    let is_tuple = |&value: &ExprId| {
        matches!(module[value].kind, ExprKind::Sequence(_)) && !module.source(value).starts_with(['[', '{'])
    };
    bound.chain(module.writes.iter().filter_map(|write| write.value)).filter(|value| !is_tuple(value)).collect()
}

impl<'i> Lowering<'i, '_> {
    pub(super) fn collection(&mut self, at: Position) -> Operand {
        let module = self.module;
        let (is_mapping, entries) = match module[at.expr].kind {
            ExprKind::Mapping(items) => (
                true,
                module.items(items).iter().tuples().map(|(&key, &value)| self.pair(key, self.operand(value))).collect(),
            ),
            ExprKind::Entries(items) => (true, self.entries(module.items(items))),
            ExprKind::Sequence(items) => (false, self.entries(module.items(items))),
            ExprKind::Comprehension(item) => {
                (matches!(module[item].kind, ExprKind::Pair(..)), vec![self.entry(Key::Computed, item)])
            }
            _ => return Operand::Nothing,
        };
        let is_data = |entry: &Entry| {
            [entry.key_value, entry.value].iter().all(|it| matches!(it, Operand::Foreign | Operand::Nothing))
        };
        let is_empty = entries.is_empty() && !module.source(at.expr).starts_with('(');
        if !is_empty && !self.growing.contains(&at.expr) && entries.iter().all(is_data) {
            return Operand::Foreign;
        }
        self.compute_collection(at, is_mapping, &entries)
    }

    pub(super) fn compute_collection(&mut self, at: Position, is_mapping: bool, entries: &[Entry]) -> Operand {
        let start = self.program.entries.len();
        self.program.entries.extend(entries);
        self.compute(at, OperationKind::Collection { is_mapping, entries: Span::new(start, start + entries.len()) })
    }

    pub(super) fn insertion(&mut self, object: Operand, entry: Entry) -> OperationKind {
        self.program.entries.push(entry);
        OperationKind::Insert { object, entry: self.program.entries.len() as u32 - 1 }
    }

    pub(super) fn empty_collection(&mut self, at: Position, target: Operand, is_mapping: bool) {
        self.emit(at, target, OperationKind::Collection { is_mapping, entries: Span::default() });
    }

    fn entries(&self, items: &[ExprId]) -> Vec<Entry> {
        let counted = items.iter().take_while(|&&item| !matches!(self.module[item].kind, ExprKind::Spread(_))).count();
        let key = |at: usize| if at < counted { Key::Position(at as u32) } else { Key::Computed };
        items.iter().enumerate().map(|(at, &item)| self.entry(key(at), item)).collect()
    }

    /// `position` is the key of an item that has none of its own.
    pub(super) fn entry(&self, position: Key, item: ExprId) -> Entry {
        match self.module[item].kind {
            ExprKind::Spread(from) => Entry { key: None, key_value: Operand::Nothing, value: self.operand(from) },
            ExprKind::Pair(key, value) => self.pair(key, self.operand(value)),
            _ => Entry { key: Some(position), key_value: Operand::Nothing, value: self.operand(item) },
        }
    }

    pub(super) fn pair(&self, key: ExprId, value: Operand) -> Entry {
        let key_value = if let Operand::Text(_) = self.operand(key) { Operand::Foreign } else { self.operand(key) };
        Entry { key: Some(self.key(key)), key_value, value }
    }
}
