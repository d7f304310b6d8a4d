//! The resolved values of one file's expressions, calls and imports.

use super::{Value, Values};
use crate::model::*;
use crate::prelude::*;

/// A set of values in one file's [`Resolutions`]. Equal sets have the same id.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SetId(u32);

impl SetId {
    pub const EMPTY: SetId = SetId(0);
}

#[derive(Default)]
pub struct Resolutions {
    /// The values of each set, one set after another.
    values: Vec<Value>,
    /// Where each set starts in `values`. One more entry ends the last.
    starts: Vec<u32>,
    /// Until the file is resolved.
    ids: FxHashMap<Values, SetId>,
    of_exprs: Vec<SetId>,
    of_calls: Vec<SetId>,
    of_imports: Vec<SetId>,
    annotations: FxHashMap<ExprId, SetId>,
    parameters: FxHashMap<VariableId, SetId>,
    /// The method resolution order of each class.
    mros: FxHashMap<SymbolId, SetId>,
    /// The Rust method calls whose receiver has a known type, and so no choice of implementations.
    pub concrete_calls: FxHashSet<ExprId>,
    /// The target of each of [`Module::doc_links`].
    pub doc_links: Vec<Option<Value>>,
}

/// What has values in [`Resolutions`]. Imports, expressions and calls are each added in the order of their ids.
pub enum Subject {
    NextImport,
    NextExpr,
    NextCall,
    Annotation(ExprId),
    Parameter(VariableId),
    Mro(SymbolId),
}

impl Resolutions {
    pub fn new(module: &Module) -> Resolutions {
        let [of_imports, of_exprs, of_calls] =
            [module.imports.len(), module.exprs.len(), module.calls.len()].map(Vec::with_capacity);
        let ids = FxHashMap::with_capacity_and_hasher(module.exprs.len() / 8, Default::default());
        Resolutions { starts: vec![0, 0], ids, of_imports, of_exprs, of_calls, ..Self::default() }
    }

    pub fn intern(&mut self, values: Values) -> SetId {
        let store = |values: &Values| {
            self.values.extend_from_slice(values);
            self.starts.push(self.values.len() as u32);
            SetId(self.starts.len() as u32 - 2)
        };
        if values.is_empty() { SetId::EMPTY } else { *self.ids.entry(values).or_insert_with_key(store) }
    }

    pub fn add(&mut self, subject: Subject, values: Values) {
        let set = self.intern(values);
        self.add_set(subject, set);
    }

    pub fn add_set(&mut self, subject: Subject, set: SetId) {
        match subject {
            Subject::NextImport => self.of_imports.push(set),
            Subject::NextExpr => self.of_exprs.push(set),
            Subject::NextCall => self.of_calls.push(set),
            Subject::Annotation(expr) => _ = self.annotations.insert(expr, set),
            Subject::Parameter(variable) => self.parameters.extend((set != SetId::EMPTY).then_some((variable, set))),
            Subject::Mro(class) => _ = self.mros.insert(class, set),
        }
    }

    pub fn finished(self) -> Resolutions {
        let (values, starts) = (without_spare_room(self.values), without_spare_room(self.starts));
        Resolutions { values, starts, ids: FxHashMap::default(), ..self }
    }

    pub fn values(&self, SetId(at): SetId) -> &[Value] {
        &self.values[self.starts[at as usize] as usize..self.starts[at as usize + 1] as usize]
    }

    /// None if the expression has not been added yet.
    pub fn known(&self, expr: ExprId) -> Option<SetId> {
        self.of_exprs.get(expr.index()).copied()
    }

    pub fn of(&self, expr: ExprId) -> &[Value] {
        self.values(self.of_exprs[expr.index()])
    }

    /// What a call runs: for an instance, its `__call__`.
    pub fn callees(&self, call: CallId) -> &[Value] {
        self.values(self.of_calls[call.index()])
    }

    pub fn of_import(&self, import: ImportId) -> &[Value] {
        self.values(self.of_imports[import.index()])
    }

    /// What an annotation says that its variable or result holds. None if `expr` is no annotation.
    pub fn of_annotation(&self, expr: ExprId) -> Option<&[Value]> {
        self.annotations.get(&expr).map(|&set| self.values(set))
    }

    /// What a parameter holds, by its annotation or its fixture.
    pub fn of_parameter(&self, parameter: VariableId) -> &[Value] {
        self.parameters.get(&parameter).map_or(&[], |&set| self.values(set))
    }

    pub fn mro(&self, class: SymbolId) -> &[Value] {
        self.mros.get(&class).map_or(&[], |&set| self.values(set))
    }
}
