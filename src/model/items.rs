//! The parts of the model that Rust needs most: declared modules, traits, conditional compilation and patterns.

use super::{BlockId, ExprId, PartId, Span, VariableId};
use crate::prelude::*;

/// Refines a symbol's kind into a Rust item kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Plain,
    Struct,
    Enum,
    Union,
    Trait,
    /// An `impl` block. The symbol's annotation is the type, and its base is the trait.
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
    /// The conditions of the enclosing gates in this file, outermost first.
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
    /// None if the module's items are in another file.
    pub body: Option<BlockId>,
    /// From `#[path]`, or from each `#[cfg_attr(…, path = …)]`.
    pub paths: Vec<String>,
    /// A plain `#[path]` replaces the default file, whereas with `cfg_attr` the default remains a candidate.
    pub has_fixed_path: bool,
    pub is_visible: bool,
    pub doc: Option<String>,
    pub gates: Vec<String>,
}

/// Code under `#[cfg]`, a `cfg!` test, or items inside a macro invocation.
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
    /// What `*rest` takes of a sequence.
    Rest(PartId),
    /// A field, by name or number, of the struct or variant that `path` names.
    Field {
        of: PartId,
        path: ExprId,
        name: String,
    },
    /// The argument that a method passes to its closure, such as the item in `map`.
    Handed {
        receiver: ExprId,
        method: Span,
    },
}

/// The attributes that make a function a test, by the last part of their path.
pub const TEST_ATTRIBUTES: [&str; 3] = ["test", "rstest", "test_case"];
