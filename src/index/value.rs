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
    pool: Vec<Values>,
    of_exprs: Vec<u32>,
    of_calls: Vec<u32>,
    of_imports: Vec<u32>,
    /// The method resolution order of each class.
    pub mros: BTreeMap<SymbolId, Values>,
    /// What each annotation says that its variable or result holds.
    pub annotations: FxHashMap<ExprId, Values>,
    /// What each parameter holds, by its annotation or its fixture.
    pub parameters: FxHashMap<VariableId, Values>,
    /// The Rust method calls whose receiver has a known type, and so no choice of implementations.
    pub concrete_calls: FxHashSet<ExprId>,
    /// The target of each of [`Module::doc_links`].
    pub doc_links: Vec<Option<Value>>,
}

/// What has values in [`Resolutions`].
pub enum Subject<'m> {
    Import(ImportId),
    Expr(ExprId),
    Call(&'m Call),
}

impl Resolutions {
    /// Interns the values of each import, expression and call of a file, in that order.
    pub fn new<'m>(module: &'m Module, mut resolve: impl FnMut(Subject<'m>) -> Values) -> Resolutions {
        let mut pool = vec![Values::new()];
        let mut positions: FxHashMap<Values, u32> = FxHashMap::default();
        let mut store = |values: Values| match values.is_empty() {
            true => 0,
            false => *positions.entry(values).or_insert_with_key(|values| {
                pool.push(values.clone());
                pool.len() as u32 - 1
            }),
        };
        let of_imports =
            (0..module.imports.len() as u32).map(|id| store(resolve(Subject::Import(ImportId(id))))).collect();
        let of_exprs = module.expr_ids().map(|expr| store(resolve(Subject::Expr(expr)))).collect();
        let of_calls = module.calls.iter().map(|call| store(resolve(Subject::Call(call)))).collect();
        Resolutions { pool: without_spare_room(pool), of_imports, of_exprs, of_calls, ..Resolutions::default() }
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
}
