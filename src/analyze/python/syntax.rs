//! Ruff's syntax tree of a text, and the positions that its nodes lack.

use super::lexer::{self, Token};
use crate::model::Span;
use ruff_python_ast::token::{TokenKind, parenthesized_range};
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal};
use ruff_python_ast::{self as ast, AnyNodeRef};
use ruff_python_parser::{ParseError, Parsed};
use ruff_text_size::Ranged;

/// Lowering recurses once a level. CPython itself gives up far sooner.
pub const DEEPEST_NESTING: usize = 3000;

/// The parser's stack grows with the nesting, which in a longer text could use up the memory.
const LONGEST_UNCHECKED: usize = 256 << 10;

pub fn span(node: &impl Ranged) -> Span {
    Span { start: node.start().into(), end: node.end().into() }
}

pub struct Syntax(Parsed<ast::ModModule>);

impl Syntax {
    /// None if the text is nested too deeply.
    pub fn parse(text: &str) -> Option<Syntax> {
        if text.len() > LONGEST_UNCHECKED && is_far_too_deep(&lexer::lex(text.as_bytes())) {
            return None;
        }
        let parsed = ruff_python_parser::parse_unchecked_source(text, ast::PySourceType::Python);
        if parsed.errors().is_empty() && is_too_short_to_be_deep(parsed.tokens()) {
            return Some(Syntax(parsed));
        }
        let brackets = if parsed.errors().is_empty() { round_bracket_depth(parsed.tokens()) } else { 0 };
        let mut nesting = Nesting { depth: 0, deepest: brackets };
        nesting.visit_body(parsed.suite());
        if nesting.deepest > DEEPEST_NESTING {
            // Dropping it would recurse as deep.
            std::mem::forget(parsed);
            return None;
        }
        Some(Syntax(parsed))
    }

    pub fn body(&self) -> &[ast::Stmt] {
        self.0.suite()
    }

    pub fn errors(&self) -> &[ParseError] {
        self.0.errors()
    }

    pub fn comments(&self) -> Vec<Span> {
        self.0.tokens().iter().filter(|token| token.kind() == TokenKind::Comment).map(span).collect()
    }

    /// The span of `expr` with any round brackets around it.
    pub fn bracketed<'a>(&self, expr: &ast::Expr, parent: impl Into<AnyNodeRef<'a>>) -> Span {
        span(&parenthesized_range(expr.into(), parent.into(), self.0.tokens()).unwrap_or(expr.range()))
    }

    /// The span of `key: value`, or without a key of `**value`.
    pub fn entry(&self, key: Option<&ast::Expr>, value: &ast::Expr, parent: &ast::Expr) -> Span {
        let value = self.bracketed(value, parent);
        let start = key.map(|key| self.bracketed(key, parent).start);
        Span { start: start.unwrap_or_else(|| self.last_before(value.start, TokenKind::DoubleStar)), ..value }
    }

    /// Where a function or class starts, without its decorators.
    pub fn keyword_start(&self, statement: &ast::Stmt) -> u32 {
        let (name, keyword) = match statement {
            ast::Stmt::FunctionDef(function) if function.is_async => (&function.name, TokenKind::Async),
            ast::Stmt::FunctionDef(function) => (&function.name, TokenKind::Def),
            ast::Stmt::ClassDef(class) => (&class.name, TokenKind::Class),
            _ => return span(statement).start,
        };
        self.last_before(span(name).start, keyword)
    }

    /// The start of the last token before `offset` that is neither a comment nor layout.
    pub fn code_before(&self, offset: u32) -> u32 {
        use TokenKind::*;
        self.last_token(offset, |kind| !matches!(kind, Comment | Newline | NonLogicalNewline | Indent | Dedent))
    }

    fn last_before(&self, offset: u32, kind: TokenKind) -> u32 {
        self.last_token(offset, |other| other == kind)
    }

    fn last_token(&self, offset: u32, is_wanted: impl Fn(TokenKind) -> bool) -> u32 {
        let tokens = self.0.tokens();
        let before = &tokens[..tokens.partition_point(|token| span(token).start < offset)];
        before.iter().rfind(|token| is_wanted(token.kind())).map_or(offset, |token| span(token).start)
    }
}

/// Each level of nesting takes a token of its logical line, or an indentation.
fn is_too_short_to_be_deep(tokens: &[ast::token::Token]) -> bool {
    let (mut indentation, mut length) = (0usize, 0);
    tokens.iter().all(|token| {
        match token.kind() {
            TokenKind::Indent => indentation += 1,
            TokenKind::Dedent => indentation = indentation.saturating_sub(1),
            TokenKind::Newline => length = 0,
            _ => length += 1,
        }
        2 * (indentation + length) < DEEPEST_NESTING
    })
}

/// The tree has no node for brackets that only group.
fn round_bracket_depth(tokens: &[ast::token::Token]) -> usize {
    let depths = tokens.iter().scan(0usize, |depth, token| {
        *depth = (*depth + usize::from(token.kind() == TokenKind::Lpar))
            .saturating_sub(usize::from(token.kind() == TokenKind::Rpar));
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

/// Whether brackets, fields or operators alone show that the text is over the limit.
fn is_far_too_deep(lexed: &lexer::Lexed) -> bool {
    let mut items = lexed.lines.iter().flat_map(|line| line.split(|token| token.kind == lexer::TokenKind::Sign(b',')));
    let length = |item: &[Token]| item.iter().filter(|token| token.kind != lexer::TokenKind::String).count();
    lexed.has_deep_field
        || lexed.lines.iter().flatten().any(|token| token.depth > DEEPEST_NESTING)
        || items.any(|item| length(item) > LONGEST_UNCHECKED)
}

/// Measures the depth of a tree. A level is a block, a pair of brackets, or a link in a chain of operators or calls.
struct Nesting {
    depth: usize,
    deepest: usize,
}

impl Nesting {
    fn levels(node: AnyNodeRef) -> usize {
        match node {
            AnyNodeRef::ExprBoolOp(chain) => chain.values.len().saturating_sub(1),
            // A method call is one link.
            AnyNodeRef::ExprCall(call) => usize::from(!call.func.is_attribute_expr()),
            AnyNodeRef::ExprName(_) | AnyNodeRef::ExprNumberLiteral(_) | AnyNodeRef::ExprStringLiteral(_) => 0,
            AnyNodeRef::StmtAssign(chain) => chain.targets.len().saturating_sub(1),
            AnyNodeRef::InterpolatedElement(field) => usize::from(field.format_spec.is_some()),
            AnyNodeRef::StmtExpr(_) | AnyNodeRef::StmtReturn(_) => 0,
            _ => usize::from(node.is_expression() || node.is_statement() || node.is_pattern()),
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for Nesting {
    fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
        self.depth += Nesting::levels(node);
        self.deepest = self.deepest.max(self.depth);
        if self.deepest > DEEPEST_NESTING { TraversalSignal::Skip } else { TraversalSignal::Traverse }
    }

    fn leave_node(&mut self, node: AnyNodeRef<'a>) {
        self.depth -= Nesting::levels(node);
    }
}
