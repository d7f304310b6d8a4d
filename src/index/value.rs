//! What a name can refer to.

use crate::model::*;
use crate::prelude::*;
use smallvec::SmallVec;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolRef {
    pub file: FileId,
    pub id: SymbolId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Module(FileId),
    /// A package without `__init__.py`.
    Folder(Arc<str>),
    /// A function or class, or a variable that holds a class made by a call.
    Symbol(SymbolRef),
    /// A method bound to its receiver.
    Bound(SymbolRef),
    /// A function or class with some arguments already given.
    Partial(SymbolRef),
    Instance(SymbolRef),
    /// A collection of instances.
    Items(SymbolRef),
    Super(SymbolRef),
    /// An external object, by dotted name. `a.b().c` is the attribute `c` of the result of `a.b()`.
    External(Arc<str>),
    /// What an external function returns, or an instance of an external class.
    Made(Arc<str>),
    /// A literal, including a collection literal.
    Data,
    /// Accompanies other values when the expression may also have an unresolved one.
    Unknown,
    /// Accompanies other values when the expression names a variable or property. Assignments do not propagate it.
    Named(SymbolRef),
}

pub type Values = SmallVec<[Value; 2]>;

impl Value {
    /// The function or class that this value refers to.
    pub fn callable(&self) -> Option<SymbolRef> {
        match *self {
            Value::Symbol(symbol) | Value::Bound(symbol) | Value::Partial(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn external(&self) -> Option<&str> {
        if let Value::External(name) = self { Some(name) } else { None }
    }

    pub fn instance_of(&self) -> Option<SymbolRef> {
        if let Value::Instance(class) = *self { Some(class) } else { None }
    }

    pub fn named(&self) -> Option<SymbolRef> {
        if let Value::Named(variable) = *self { Some(variable) } else { None }
    }
}

/// The resolved values of one file's expressions, calls and imports.
#[derive(Default)]
pub struct Resolutions {
    /// Each set of values once. The other tables hold positions in it.
    pool: Vec<Values>,
    /// The reverse of `pool`, until the file is resolved.
    positions: FxHashMap<Values, u32>,
    of_exprs: Vec<u32>,
    of_calls: Vec<u32>,
    of_imports: Vec<u32>,
    annotations: FxHashMap<ExprId, u32>,
    parameters: FxHashMap<VariableId, u32>,
    /// The method resolution order of each class.
    pub mros: FxHashMap<SymbolId, Values>,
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
}

impl Resolutions {
    pub fn new(module: &Module) -> Resolutions {
        let [of_imports, of_exprs, of_calls] =
            [module.imports.len(), module.exprs.len(), module.calls.len()].map(Vec::with_capacity);
        Resolutions { pool: vec![Values::new()], of_imports, of_exprs, of_calls, ..Self::default() }
    }

    pub fn add(&mut self, subject: Subject, values: Values) {
        let store = |values: &Values| {
            self.pool.push(values.clone());
            self.pool.len() as u32 - 1
        };
        let at = if values.is_empty() { 0 } else { *self.positions.entry(values).or_insert_with_key(store) };
        match subject {
            Subject::NextImport => self.of_imports.push(at),
            Subject::NextExpr => self.of_exprs.push(at),
            Subject::NextCall => self.of_calls.push(at),
            Subject::Annotation(expr) => _ = self.annotations.insert(expr, at),
            Subject::Parameter(variable) => self.parameters.extend((at > 0).then_some((variable, at))),
        }
    }

    pub fn finished(self) -> Resolutions {
        Resolutions { pool: without_spare_room(self.pool), positions: FxHashMap::default(), ..self }
    }

    /// None if the expression has not been added yet.
    pub fn known(&self, expr: ExprId) -> Option<&Values> {
        Some(&self.pool[*self.of_exprs.get(expr.0 as usize)? as usize])
    }

    pub fn of(&self, expr: ExprId) -> &[Value] {
        &self.pool[self.of_exprs[expr.0 as usize] as usize]
    }

    /// What a call runs: for an instance, its `__call__`.
    pub fn callees(&self, call: CallId) -> &[Value] {
        &self.pool[self.of_calls[call.0 as usize] as usize]
    }

    pub fn of_import(&self, import: ImportId) -> &[Value] {
        &self.pool[self.of_imports[import.0 as usize] as usize]
    }

    /// What an annotation says that its variable or result holds. None if `expr` is no annotation.
    pub fn of_annotation(&self, expr: ExprId) -> Option<&[Value]> {
        Some(&self.pool[*self.annotations.get(&expr)? as usize])
    }

    /// What a parameter holds, by its annotation or its fixture.
    pub fn of_parameter(&self, parameter: VariableId) -> &[Value] {
        &self.pool[self.parameters.get(&parameter).map_or(0, |&at| at as usize)]
    }
}
