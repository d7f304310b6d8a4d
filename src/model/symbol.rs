use super::{Argument, BlockId, ExprId, Form, Item, Span, SymbolId};
use crate::prelude::*;
use compact_str::CompactString;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SymbolKind {
    #[default]
    Function,
    Method,
    Property,
    Class,
    Constant,
    Variable,
    Attribute,
    TypeAlias,
}

impl SymbolKind {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Property)
    }

    /// Whether it is a function or class, rather than an assigned name.
    pub fn is_definition(self) -> bool {
        self.is_function() || self == Self::Class
    }

    pub fn noun(self, form: Form) -> &'static str {
        match (form, self) {
            (Form::Struct, _) => "struct",
            (Form::Enum, _) => "enum",
            (Form::Union, _) => "union",
            (Form::Trait, _) => "trait",
            (Form::Impl, _) => "impl",
            (Form::Macro, _) => "macro",
            (Form::Variant, _) => "variant",
            (Form::Field, _) => "field",
            (Form::Static, _) => "static",
            (_, Self::Function) => "function",
            (_, Self::Method) => "method",
            (_, Self::Property) => "property",
            (_, Self::Class) => "class",
            (_, Self::Constant) => "constant",
            (_, Self::Variable) => "variable",
            (_, Self::Attribute) => "attribute",
            (_, Self::TypeAlias) => "type alias",
        }
    }
}

/// A function's implicit first argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    #[default]
    None,
    Instance,
    Class,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Symbol {
    /// The name qualified by the enclosing classes and functions, joined by `.`, or in Rust by `::`.
    pub name: String,
    pub kind: SymbolKind,
    /// The line of its keyword, or of the assignment.
    pub line: u32,
    /// The whole definition, decorators included.
    pub span: Span,
    /// From the keyword to the end of the signature.
    pub header: Span,
    /// The block in which it is defined.
    pub block: BlockId,
    pub body: Option<BlockId>,
    /// The class or function around it.
    pub parent: Option<SymbolId>,
    /// Defined inside a function, so it has no entry of its own on a page.
    pub is_local: bool,
    pub is_public: bool,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_overload: bool,
    /// The setter or deleter of a property.
    pub is_accessor: bool,
    pub receiver: Receiver,
    pub doc: Option<String>,
    pub doc_span: Option<Span>,
    pub decorators: Box<[ExprId]>,
    pub bases: Box<[Argument]>,
    pub params: Box<[Param]>,
    /// A function's return type, or a variable's type.
    pub annotation: Option<ExprId>,
    pub value: Option<ExprId>,
    /// The half-open range of its expressions' ids.
    pub exprs: (u32, u32),
    pub branches: u32,
    /// Only in Rust.
    pub item: Option<Box<Item>>,
}

impl Symbol {
    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }

    /// The number of its expressions, which unlike its lines does not depend on layout.
    pub fn size(&self) -> u32 {
        self.exprs.1 - self.exprs.0
    }

    pub fn form(&self) -> Form {
        self.item.as_ref().map_or(Form::Plain, |item| item.form)
    }

    pub fn gates(&self) -> &[String] {
        self.item.as_ref().map_or(&[], |item| &item.gates)
    }

    /// Whether it only extends another symbol, as a property setter or an `impl` block does.
    pub fn is_continuation(&self) -> bool {
        self.is_accessor || self.form() == Form::Impl
    }

    pub fn expr_ids(&self) -> impl Iterator<Item = ExprId> + use<> {
        (self.exprs.0..self.exprs.1).map(ExprId::new)
    }

    /// The parameters that a caller supplies.
    pub fn explicit_params(&self) -> &[Param] {
        let has_receiver = self.receiver != Receiver::None && self.params.first().is_some_and(Param::is_positional);
        &self.params[usize::from(has_receiver)..]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParamKind {
    PositionalOnly,
    Positional,
    VarPositional,
    KeywordOnly,
    VarKeyword,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: CompactString,
    pub kind: ParamKind,
    pub annotation: Option<ExprId>,
    pub default: Option<ExprId>,
    pub variable: super::VariableId,
}

impl Param {
    pub fn is_positional(&self) -> bool {
        self.kind.is_positional()
    }
}

impl ParamKind {
    pub fn is_positional(self) -> bool {
        matches!(self, ParamKind::PositionalOnly | ParamKind::Positional)
    }

    pub fn is_variadic(self) -> bool {
        matches!(self, ParamKind::VarPositional | ParamKind::VarKeyword)
    }
}

/// The last part of a qualified name.
pub fn short_name(name: &str) -> &str {
    split_at_last(name, *b".:").map_or(name, |(_, last)| last)
}

/// A qualified name without its last part.
pub fn outer_name(name: &str) -> Option<&str> {
    name.rsplit_once('.').or(name.rsplit_once("::")).map(|(outer, _)| outer)
}

/// Whether the qualified `name` is `outer`, or lies within it.
pub fn is_within(name: &str, outer: &str) -> bool {
    successors(Some(name), |name| outer_name(name)).contains(&outer)
}
