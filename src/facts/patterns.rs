//! Design patterns, which each language recognises only by their exact shape.

use crate::facts::prelude::*;
#[derive(Serialize)]
pub enum Pattern<'c> {
    Plays(Role, SymbolName<'c>),
    /// A function that only calls another with the same arguments.
    Forwarding {
        function: SymbolName<'c>,
        target: SymbolName<'c>,
    },
    Factory {
        function: SymbolName<'c>,
        products: Vec<SymbolName<'c>>,
    },
    /// A dictionary of functions or classes.
    Table {
        variable: SymbolId,
        keys: usize,
    },
    /// A dictionary that a decorator fills.
    Registry {
        variable: &'c str,
        place: Place<'c>,
        decorator: SymbolName<'c>,
    },
    /// `kind` is `custom_vjp` or the like.
    Derivative {
        kind: &'static str,
        function: String,
        place: Place<'c>,
        rules: Vec<Named<'c>>,
    },
}

#[derive(Clone, Copy, Serialize)]
pub enum Role {
    /// A framework's kind of class, as `knowledge` names it.
    Family(&'static str),
    ContextManager,
    AbstractBase,
    Newtype,
    Builder,
    Drop,
    Iterator,
    Error,
}
