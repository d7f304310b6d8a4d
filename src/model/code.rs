//! Function bodies, in just enough detail to resolve names and to state conditions.

use super::{BlockId, CallId, ExprId, ImportId, ParamKind, PartId, ShortSpan, Span, SymbolId, TextId, VariableId};
use crate::prelude::*;
use smallvec::SmallVec;

/// An expression. Operands precede their parent, so each subtree is a contiguous range of ids.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub span: Span,
    pub block: BlockId,
    pub parent: Option<ExprId>,
    pub kind: ExprKind,
}

/// A range of [`Module::operands`](super::Module::operands).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operands(pub ShortSpan);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExprKind {
    /// Without a variable, the name is built in or comes from a wildcard import.
    Name(Option<VariableId>),
    Attribute {
        object: ExprId,
        name: ShortSpan,
    },
    Index {
        object: ExprId,
        key: ExprId,
    },
    Call(CallId),
    Text(TextId),
    /// A number, a boolean or the null value.
    Literal,
    Sequence(Operands),
    /// Alternating keys and values.
    Mapping(Operands),
    /// A dictionary with `**` in it. Each entry is a `Pair` or a `Spread`.
    Entries(Operands),
    /// `key: value`
    Pair(ExprId, ExprId),
    /// `*items` or `**items` in a collection, or what `yield from` takes.
    Spread(ExprId),
    Yield(ExprId),
    /// A collection built by a loop, with the expression that gives each item.
    Comprehension(ExprId),
    Not(ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    Compare {
        left: ExprId,
        operator: Comparison,
        right: ExprId,
    },
    Add(ExprId, ExprId),
    Union(ExprId, ExprId),
    Choice {
        then: ExprId,
        otherwise: ExprId,
    },
    Await(ExprId),
    Lambda(ExprId),
    /// A wrapper typed like its inner expression: `&`, `*`, parentheses, `:=`, a block's tail, or a cast's type.
    Through(ExprId),
    /// The value of one of several branches.
    OneOf(Operands),
    /// `value?`
    Try(ExprId),
    /// `let pattern = subject`, as a test.
    Matches {
        subject: ExprId,
        pattern: ShortSpan,
    },
    /// A type as written, by its path and arguments.
    Type {
        path: ExprId,
        args: Operands,
    },
    /// Any type that implements these traits.
    Bounds(Operands),
    /// `start..end`, or a slice's `start:end`.
    Range,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Equal,
    NotEqual,
    Is,
    IsNot,
    In,
    NotIn,
    Order,
}

/// A string literal. [`Module::literal`](super::Module::literal) gives its value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Text {
    pub value: TextValue,
    /// Its value keeps the fields as written, in braces.
    pub is_formatted: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TextValue {
    /// Most values stand in the source as they are.
    Written(Span),
    Decoded(Box<str>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub expr: ExprId,
    pub callee: ExprId,
    pub args: Box<[Argument]>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Argument {
    pub keyword: Option<ShortSpan>,
    pub is_spread: bool,
    pub value: ExprId,
}

impl Argument {
    pub fn positional(value: ExprId) -> Argument {
        Argument { keyword: None, is_spread: false, value }
    }
}

/// A region of code that runs under one condition, loop, handler or definition.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub parent: Option<BlockId>,
    /// The innermost enclosing function or class, even a local one.
    pub symbol: Option<SymbolId>,
    pub kind: BlockKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BlockKind {
    /// The body of the module, or of [`Block::symbol`].
    Body,
    Lambda,
    If(ExprId),
    Else(ExprId),
    Loop,
    /// Code that a `try` protects.
    Try(Box<[Handler]>),
    /// A handler, with the types that it catches.
    Except(Option<ExprId>),
    With(Box<[ExprId]>),
    Case {
        subject: ExprId,
        pattern: Span,
    },
    /// Code that runs only if a `try` or a loop ended normally.
    Afterwards,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Exit {
    /// Control may go on after the block.
    Continues,
    /// Every path through the block returns.
    Returns,
    /// Every path through the block raises or returns, and some path raises.
    Raises,
    /// The other arm of its `if` always exits, so what follows runs only after this one.
    OtherArm,
}

impl Exit {
    pub fn is_certain(self) -> bool {
        matches!(self, Exit::Returns | Exit::Raises)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    /// The caught types. None for a bare `except`.
    pub types: Option<ExprId>,
    pub block: BlockId,
}

/// A name in one scope, with every place that binds it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: Span,
    /// The block that opens its scope.
    pub scope: BlockId,
    pub bindings: SmallVec<[Binding; 1]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binding {
    /// The offset from which the name has this value.
    pub at: u32,
    pub block: BlockId,
    /// The definition that this binding makes, if it makes one.
    pub symbol: Option<SymbolId>,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Definition,
    Param {
        function: SymbolId,
        position: u32,
    },
    LambdaParam {
        position: u32,
        kind: ParamKind,
    },
    Import(ImportId),
    Value {
        value: Option<ExprId>,
        annotation: Option<ExprId>,
    },
    Unpacked {
        value: ExprId,
        position: u32,
    },
    /// Changed by an operator such as `+=`, with the name as it is read there.
    Updated(ExprId),
    Element(ExprId),
    Entered(ExprId),
    Caught(ExprId),
    Part(PartId),
    /// A type parameter, with its bounds.
    Generic(ExprId),
    Unknown,
}

/// One imported name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Import {
    /// Dotted, without the leading dots of a relative import.
    pub module: String,
    /// The number of leading dots. In Rust, 1 for a path that starts at a crate.
    pub level: u32,
    /// The name taken from the module; `*` for all.
    pub name: Option<String>,
    pub alias: Option<String>,
    /// Made by a call with the module's name as a string.
    pub is_dynamic: bool,
    /// Re-exported, as by `pub use`.
    pub is_exported: bool,
    pub span: Span,
    pub block: BlockId,
}

impl Import {
    pub fn is_wildcard(&self) -> bool {
        self.name.as_deref() == Some("*")
    }

    /// The name that it takes from the module, as it is called here.
    pub fn bound_name(&self) -> Option<&str> {
        self.alias.as_deref().or(self.name.as_deref())
    }

    pub fn written_module(&self) -> String {
        ".".repeat(self.level as usize) + &self.module
    }
}

/// A statement without a body.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Statement {
    pub span: Span,
    pub block: BlockId,
    pub kind: StatementKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StatementKind {
    Expression(ExprId),
    Assignment,
    Return(Option<ExprId>),
    /// Without an expression, re-raises the current exception.
    Raise(Option<ExprId>),
    Assert {
        test: ExprId,
        message: Option<ExprId>,
    },
    Import,
    /// `break` or `continue`.
    Jump,
    Other,
}

/// An assignment to a name, attribute or item, or its deletion.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub target: ExprId,
    pub value: Option<ExprId>,
    pub annotation: Option<ExprId>,
    /// Unlike `value`, also says where a target gets its value in a loop or a tuple.
    pub source: Source,
    pub kind: WriteKind,
    /// The string that follows the statement, by convention its docstring.
    pub doc: Option<TextId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WriteKind {
    Assign,
    Update,
    Delete,
}

/// A TODO, FIXME or NOTE comment, with the lines that continue it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub at: u32,
    pub is_todo: bool,
    pub text: String,
}

/// The operator in the text between two operands, without spaces, brackets and comments.
pub fn operator_in(between: &str) -> String {
    let code = between.lines().flat_map(|line| line.split('#').next().unwrap_or_default().chars());
    code.filter(|&character| !character.is_whitespace() && !matches!(character, '\\' | '(' | ')')).collect()
}
