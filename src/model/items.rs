//! What only a language with declared modules, traits and conditional compilation has.

use super::{BlockId, ExprId, PartId, Span, VariableId};
use serde::{Deserialize, Serialize};

/// Which sort of item a symbol is, where its kind does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Plain,
    Struct,
    Enum,
    Union,
    Trait,
    /// Its annotation is the type, and its base the trait.
    Impl,
    Macro,
    Variant,
    Field,
    Static,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Item {
    pub form: Form,
    /// As written; empty if private.
    pub visibility: String,
    pub generics: Option<Span>,
    pub type_params: Vec<VariableId>,
    pub is_unsafe: bool,
    /// The conditions of the gates around it in this file, outermost first.
    pub gates: Vec<String>,
    /// The last expression of a function.
    pub result: Option<ExprId>,
    /// The patterns of a macro.
    pub rules: Vec<Span>,
}

/// A `mod` item.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Namespace {
    pub name: String,
    pub at: u32,
    pub block: BlockId,
    /// None if its items stand in another file.
    pub body: Option<BlockId>,
    /// From `#[path]`, or from each `#[cfg_attr(…, path = …)]`.
    pub paths: Vec<String>,
    /// A plain `#[path]` rules out the file of the module's name, which a `cfg_attr` leaves for the other cases.
    pub has_fixed_path: bool,
    pub is_visible: bool,
    pub doc: Option<String>,
    pub gates: Vec<String>,
}

/// Code that is compiled, or taken, only under a condition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gate {
    pub span: Span,
    /// `cfg(…)`, or the name and `!` of a macro around items.
    pub condition: String,
}

/// What a pattern binds a name to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Part {
    Unknown,
    Whole(ExprId),
    /// Each item of a collection.
    Each(PartId),
    Position(PartId, u32),
    /// A field, by name or number, of the struct or variant that `path` names.
    Field {
        of: PartId,
        path: ExprId,
        name: String,
    },
    /// What a method hands to the closure that it is given.
    Handed {
        receiver: ExprId,
        method: Span,
    },
}

/// The attributes that make a function a test, by the last part of their path.
pub const TEST_ATTRIBUTES: [&str; 3] = ["test", "rstest", "test_case"];
