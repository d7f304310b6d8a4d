//! What a name can refer to.

use crate::model::*;
use arcstr::ArcStr;
use smallvec::SmallVec;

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
    Folder(ArcStr),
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
    External(ArcStr),
    /// What an external function returns, or an instance of an external class.
    Made(ArcStr),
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
