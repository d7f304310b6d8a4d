//! Python as a syntax tree, exact enough to evaluate. It is built on demand, for the few files that load a configuration.

use super::{ParamKind, Span};
use std::sync::Arc;

pub type Name = Arc<str>;
pub type Suite = Vec<Statement>;

pub struct Statement {
    pub span: Span,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Expression(Expr),
    Assign {
        targets: Vec<Expr>,
        annotation: Option<Arc<Expr>>,
        value: Option<Expr>,
    },
    Update {
        target: Expr,
        operator: Name,
        value: Expr,
    },
    Return(Option<Expr>),
    Raise(Option<Expr>),
    Assert(Expr, Option<Expr>),
    Delete(Vec<Expr>),
    /// The module's own table of imports says what it binds.
    Import,
    Global(Vec<Name>),
    Nonlocal(Vec<Name>),
    Break,
    Continue,
    Pass,
    If(Expr, Suite, Suite),
    For {
        target: Expr,
        items: Expr,
        body: Suite,
        otherwise: Suite,
    },
    While {
        test: Expr,
        body: Suite,
        otherwise: Suite,
    },
    Try {
        body: Suite,
        handlers: Vec<Handler>,
        otherwise: Suite,
        finally: Suite,
    },
    /// Each manager with its target.
    With(Vec<(Expr, Option<Expr>)>, Suite),
    Match(Expr, Vec<Case>),
    Function(Arc<Function>, Vec<Expr>),
    Class {
        name: Name,
        bases: Vec<Argument>,
        body: Suite,
        decorators: Vec<Expr>,
    },
    Unsupported,
}

pub struct Handler {
    pub types: Option<Expr>,
    pub name: Option<Name>,
    pub body: Suite,
}

pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Suite,
}

pub enum Pattern {
    Value(Expr),
    /// Matches anything. `_` has no name.
    Capture(Option<Name>),
    AnyOf(Vec<Pattern>),
    Sequence(Vec<Pattern>),
    /// A class without arguments.
    Instance(Expr),
    /// With the names that it may bind.
    Unsupported(Vec<Name>),
}

pub struct Function {
    pub name: Name,
    pub params: Vec<Param>,
    pub body: Suite,
    pub is_generator: bool,
}

pub struct Param {
    pub name: Name,
    pub kind: ParamKind,
    pub default: Option<Expr>,
}

pub enum Argument {
    Positional(Expr),
    Keyword(Name, Expr),
    /// `**mapping`
    Keywords(Expr),
}

pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Collection {
    Tuple,
    List,
    Set,
    Dictionary,
    Generator,
}

pub enum ExprKind {
    Name(Name),
    /// A number, `True`, `False`, `None` or `...`, as written.
    Literal(Name),
    Text(Vec<TextPart>),
    Attribute(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<[Option<Expr>; 3]>),
    Call(Box<Expr>, Vec<Argument>),
    /// A dictionary's items are pairs and spreads.
    Collection(Collection, Vec<Expr>),
    Pair(Box<Expr>, Box<Expr>),
    Spread(Box<Expr>),
    Comprehension(Collection, Box<Expr>, Vec<Clause>),
    Unary(Name, Box<Expr>),
    Binary(Box<Expr>, Name, Box<Expr>),
    /// `and` if true, and otherwise `or`.
    Boolean(Box<Expr>, bool, Box<Expr>),
    /// Operators are written without spaces, as in `notin`.
    Compare(Box<Expr>, Vec<(Name, Expr)>),
    /// The test, and the two values.
    Choice(Box<[Expr; 3]>),
    Lambda(Arc<Function>),
    Walrus(Name, Box<Expr>),
    Yield(Box<Expr>),
    Unsupported,
}

pub enum TextPart {
    Plain(Name),
    Field { value: Expr, is_repr: bool, format: Name },
}

pub enum Clause {
    For(Expr, Expr),
    If(Expr),
}
