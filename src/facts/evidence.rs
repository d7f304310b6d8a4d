//! How a fact refers to a module, a symbol or a line.

use crate::model::{Language, SymbolId, short_name};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct ModuleName<'c> {
    pub path: &'c str,
    /// The name under which it is imported.
    pub name: &'c str,
    pub language: Language,
    pub is_test: bool,
}

/// It holds no line, so that moving a definition changes no fact about its users.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub struct SymbolName<'c> {
    pub module: ModuleName<'c>,
    /// With the classes around it, as in `Cart.add`.
    pub name: &'c str,
    pub is_member: bool,
    pub entry: Entry<'c>,
}

impl<'c> SymbolName<'c> {
    pub fn short(self) -> &'c str {
        short_name(self.name)
    }
}

/// The part of its module's page that documents a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
pub enum Entry<'c> {
    /// With its anchor.
    Heading(&'c str),
    TypeAliases,
    Constants,
    UnitTests,
}

/// A line of source: the evidence for a fact.
#[derive(Clone, Copy, Serialize)]
pub struct Place<'c> {
    pub module: ModuleName<'c>,
    pub line: u32,
    /// The function or class around it. None at module level.
    pub owner: Option<SymbolName<'c>>,
    /// Tells apart owners of one name, such as a getter and its setter.
    pub owner_id: Option<SymbolId>,
    pub is_in_test: bool,
}

impl<'c> Place<'c> {
    /// Equal for places in the same function.
    pub fn owner_key(&self) -> (&'c str, Option<SymbolId>) {
        (self.module.path, self.owner_id)
    }
}

/// Text from a comment or a docstring.
#[derive(Serialize)]
pub struct Quote<'c> {
    pub text: &'c str,
    pub place: Place<'c>,
    /// The definition that it is in, or directly above.
    pub subject: Option<&'c str>,
}

/// An expression as written, with the symbol of the repository that it names, if any.
#[derive(Serialize)]
pub struct Named<'c> {
    pub code: String,
    pub symbol: Option<SymbolName<'c>>,
}

#[derive(Clone, Copy, Serialize)]
pub enum Target<'c> {
    Symbol(SymbolName<'c>),
    Module(ModuleName<'c>),
}
