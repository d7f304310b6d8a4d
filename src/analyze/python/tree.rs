//! Builds the tree that the interpreter evaluates.

use super::definitions::parameters;
use super::syntax::{Syntax, span};
use crate::model::Span;
use crate::model::tree::*;
use crate::prelude::*;
use ruff_python_ast::{self as ast, Expr as Node, Stmt};
use std::cell::Cell;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// None if the text has a syntax error.
pub fn tree_of(text: &str) -> Option<Suite> {
    let syntax = Syntax::parse(text).filter(|syntax| syntax.errors().is_empty())?;
    Some(Builder { text, syntax: &syntax, has_yielded: Cell::new(false) }.suite(syntax.body()))
}

struct Builder<'t> {
    text: &'t str,
    syntax: &'t Syntax,
    has_yielded: Cell<bool>,
}

fn name(identifier: &ast::Identifier) -> Name {
    identifier.as_str().into()
}

impl Builder<'_> {
    fn source(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    fn suite(&self, body: &[Stmt]) -> Suite {
        let statement = |node| Statement {
            span: Span { start: self.syntax.keyword_start(node), ..span(node) },
            kind: self.statement(node),
        };
        body.iter().map(statement).collect()
    }

    fn statement(&self, node: &Stmt) -> StatementKind {
        match node {
            Stmt::Expr(it) => StatementKind::Expression(self.expr(&it.value)),
            Stmt::Assign(it) => {
                let (targets, value) = (self.exprs(&it.targets), Some(self.expr(&it.value)));
                StatementKind::Assign { targets, annotation: None, value }
            }
            Stmt::AnnAssign(it) => StatementKind::Assign {
                targets: vec![self.expr(&it.target)],
                annotation: Some(Arc::new(self.expr(&it.annotation))),
                value: self.optional(&it.value),
            },
            Stmt::AugAssign(it) => StatementKind::Update {
                target: self.expr(&it.target),
                operator: it.op.as_str().into(),
                value: self.expr(&it.value),
            },
            Stmt::TypeAlias(it) => {
                let (targets, value) = (vec![self.expr(&it.name)], Some(self.expr(&it.value)));
                StatementKind::Assign { targets, annotation: None, value }
            }
            Stmt::Return(it) => StatementKind::Return(self.optional(&it.value)),
            Stmt::Raise(it) => StatementKind::Raise(self.optional(&it.exc)),
            Stmt::Assert(it) => StatementKind::Assert(self.expr(&it.test), self.optional(&it.msg)),
            Stmt::Delete(it) => StatementKind::Delete(self.exprs(&it.targets)),
            Stmt::Import(_) | Stmt::ImportFrom(_) => StatementKind::Import,
            Stmt::Global(it) => StatementKind::Global(it.names.iter().map(name).collect()),
            Stmt::Nonlocal(it) => StatementKind::Nonlocal(it.names.iter().map(name).collect()),
            Stmt::Break(_) => StatementKind::Break,
            Stmt::Continue(_) => StatementKind::Continue,
            Stmt::Pass(_) => StatementKind::Pass,
            Stmt::If(it) => {
                let rest = it.elif_else_clauses.iter().rfold(Suite::new(), |rest, clause| {
                    let body = self.suite(&clause.body);
                    let Some(test) = &clause.test else { return body };
                    vec![Statement { span: span(clause), kind: StatementKind::If(self.expr(test), body, rest) }]
                });
                StatementKind::If(self.expr(&it.test), self.suite(&it.body), rest)
            }
            Stmt::For(it) => StatementKind::For {
                target: self.expr(&it.target),
                items: self.expr(&it.iter),
                body: self.suite(&it.body),
                otherwise: self.suite(&it.orelse),
            },
            Stmt::While(it) => {
                let (body, otherwise) = (self.suite(&it.body), self.suite(&it.orelse));
                StatementKind::While { test: self.expr(&it.test), body, otherwise }
            }
            Stmt::Try(it) => StatementKind::Try {
                body: self.suite(&it.body),
                handlers: it.handlers.iter().map(|handler| self.handler(handler)).collect(),
                otherwise: self.suite(&it.orelse),
                finally: self.suite(&it.finalbody),
            },
            Stmt::With(it) => {
                let items =
                    it.items.iter().map(|item| (self.expr(&item.context_expr), self.optional(&item.optional_vars)));
                StatementKind::With(items.collect(), self.suite(&it.body))
            }
            Stmt::Match(it) => {
                StatementKind::Match(self.expr(&it.subject), it.cases.iter().map(|case| self.case(case)).collect())
            }
            Stmt::FunctionDef(it) => {
                let outer_has_yielded = self.has_yielded.replace(false);
                let body = self.suite(&it.body);
                let is_generator = self.has_yielded.replace(outer_has_yielded);
                let function =
                    Function { name: name(&it.name), params: self.params(&it.parameters), body, is_generator };
                StatementKind::Function(function.into(), self.decorators(&it.decorator_list))
            }
            Stmt::ClassDef(it) => StatementKind::Class {
                name: name(&it.name),
                bases: it.arguments.as_ref().map(|list| self.arguments(list)).unwrap_or_default(),
                body: self.suite(&it.body),
                decorators: self.decorators(&it.decorator_list),
            },
            Stmt::IpyEscapeCommand(_) => StatementKind::Unsupported,
        }
    }

    fn decorators(&self, list: &[ast::Decorator]) -> Vec<Expr> {
        list.iter().map(|decorator| self.expr(&decorator.expression)).collect()
    }

    fn handler(&self, ast::ExceptHandler::ExceptHandler(clause): &ast::ExceptHandler) -> Handler {
        Handler {
            types: self.optional(&clause.type_),
            name: clause.name.as_ref().map(name),
            body: self.suite(&clause.body),
        }
    }

    fn case(&self, clause: &ast::MatchCase) -> Case {
        Case {
            pattern: self.pattern(&clause.pattern),
            guard: self.optional(&clause.guard),
            body: self.suite(&clause.body),
        }
    }

    fn pattern(&self, node: &ast::Pattern) -> Pattern {
        use ast::Pattern::*;
        let source = self.source(span(node));
        let parts = |patterns: &[ast::Pattern]| patterns.iter().map(|part| self.pattern(part)).collect();
        match node {
            MatchValue(it) => Pattern::Value(self.expr(&it.value)),
            MatchSingleton(_) => Pattern::Value(Expr { span: span(node), kind: ExprKind::Literal(source.into()) }),
            MatchAs(it) if it.pattern.is_none() => Pattern::Capture(it.name.as_ref().map(name)),
            MatchClass(it) if it.arguments.patterns.is_empty() && it.arguments.keywords.is_empty() => {
                Pattern::Instance(self.expr(&it.cls))
            }
            MatchSequence(it) if !it.patterns.iter().any(ast::Pattern::is_match_star) => {
                Pattern::Sequence(parts(&it.patterns))
            }
            MatchOr(it) => Pattern::AnyOf(parts(&it.patterns)),
            _ => Pattern::Unsupported(
                source.nfkc().collect::<String>().split(|c| !is_name_char(c)).map(Name::from).collect(),
            ),
        }
    }

    fn params(&self, list: &ast::Parameters) -> Vec<Param> {
        let param = |(kind, param): (_, ast::AnyParameterRef)| Param {
            name: name(param.name()),
            kind,
            default: param.default().map(|default| self.expr(default)),
        };
        parameters(list).map(param).collect()
    }

    fn arguments(&self, list: &ast::Arguments) -> Vec<Argument> {
        let argument = |argument| match argument {
            ast::ArgOrKeyword::Arg(value) => Argument::Positional(self.expr(value)),
            ast::ArgOrKeyword::Keyword(ast::Keyword { arg: Some(keyword), value, .. }) => {
                Argument::Keyword(name(keyword), self.expr(value))
            }
            ast::ArgOrKeyword::Keyword(mapping) => Argument::Keywords(self.expr(&mapping.value)),
        };
        list.iter_source_order().map(argument).collect()
    }

    fn exprs(&self, nodes: &[Node]) -> Vec<Expr> {
        nodes.iter().map(|node| self.expr(node)).collect()
    }

    fn optional(&self, node: &Option<Box<Node>>) -> Option<Expr> {
        node.as_ref().map(|node| self.expr(node))
    }

    fn expr(&self, node: &Node) -> Expr {
        Expr { span: span(node), kind: self.expr_kind(node) }
    }

    fn expr_kind(&self, node: &Node) -> ExprKind {
        let boxed = |child: &Node| Box::new(self.expr(child));
        match node {
            Node::Name(it) => ExprKind::Name(it.id.as_str().into()),
            Node::NumberLiteral(_) | Node::BooleanLiteral(_) | Node::NoneLiteral(_) | Node::EllipsisLiteral(_) => {
                ExprKind::Literal(self.source(span(node)).into())
            }
            Node::StringLiteral(it) => ExprKind::Text(vec![TextPart::Plain(it.value.to_str().into())]),
            Node::FString(it) => ExprKind::Text(it.value.iter().flat_map(|part| self.text_parts(part)).collect()),
            Node::Attribute(it) => ExprKind::Attribute(boxed(&it.value), name(&it.attr)),
            Node::Subscript(it) => ExprKind::Index(boxed(&it.value), boxed(&it.slice)),
            Node::Slice(it) => ExprKind::Slice([&it.lower, &it.upper, &it.step].map(|it| self.optional(it)).into()),
            Node::Call(it) => ExprKind::Call(boxed(&it.func), self.arguments(&it.arguments)),
            Node::Tuple(it) => ExprKind::Collection(Collection::Tuple, self.exprs(&it.elts)),
            Node::List(it) => ExprKind::Collection(Collection::List, self.exprs(&it.elts)),
            Node::Set(it) => ExprKind::Collection(Collection::Set, self.exprs(&it.elts)),
            Node::Dict(it) => {
                let entries = it.items.iter().map(|item| self.entry(item.key.as_ref(), &item.value, node));
                ExprKind::Collection(Collection::Dictionary, entries.collect())
            }
            Node::Starred(it) => ExprKind::Spread(boxed(&it.value)),
            Node::ListComp(it) => self.comprehension(Collection::List, self.expr(&it.elt), &it.generators),
            Node::SetComp(it) => self.comprehension(Collection::Set, self.expr(&it.elt), &it.generators),
            Node::Generator(it) => self.comprehension(Collection::Generator, self.expr(&it.elt), &it.generators),
            Node::DictComp(it) => {
                let entry = self.entry(it.key.as_deref(), &it.value, node);
                self.comprehension(Collection::Dictionary, entry, &it.generators)
            }
            Node::UnaryOp(it) => ExprKind::Unary(it.op.as_str().into(), boxed(&it.operand)),
            Node::BinOp(it) => ExprKind::Binary(boxed(&it.left), it.op.as_str().into(), boxed(&it.right)),
            Node::BoolOp(it) => {
                let link = |(left, right): (Expr, &Node)| Expr {
                    span: Span { end: self.syntax.bracketed(right, node).end, ..span(node) },
                    kind: ExprKind::Boolean(left.into(), it.op.is_and(), boxed(right)),
                };
                let Some((first, rest)) = it.values.split_first() else { return ExprKind::Unsupported };
                rest.iter().fold(self.expr(first), |left, right| link((left, right))).kind
            }
            Node::Compare(it) => {
                let operators = it.ops.iter().map(|operator| operator.as_str().replace(' ', "").into());
                ExprKind::Compare(boxed(&it.left), operators.zip(self.exprs(&it.comparators)).collect())
            }
            Node::If(it) => ExprKind::Choice([&it.test, &it.body, &it.orelse].map(|it| self.expr(it)).into()),
            Node::Lambda(it) => {
                let outer_has_yielded = self.has_yielded.replace(false);
                let body = vec![Statement { span: span(node), kind: StatementKind::Return(Some(self.expr(&it.body))) }];
                let is_generator = self.has_yielded.replace(outer_has_yielded);
                let params = it.parameters.as_ref().map(|list| self.params(list)).unwrap_or_default();
                ExprKind::Lambda(Function { name: "<lambda>".into(), params, body, is_generator }.into())
            }
            Node::Named(it) => {
                ExprKind::Walrus(it.target.as_name_expr().map_or("", |name| &name.id).into(), boxed(&it.value))
            }
            Node::Yield(it) => {
                self.has_yielded.set(true);
                it.value.as_deref().map(boxed).map_or(ExprKind::Unsupported, ExprKind::Yield)
            }
            Node::YieldFrom(it) => {
                self.has_yielded.set(true);
                ExprKind::Yield(Expr { span: span(node), kind: ExprKind::Spread(boxed(&it.value)) }.into())
            }
            Node::Await(_) | Node::BytesLiteral(_) | Node::TString(_) | Node::IpyEscapeCommand(_) => {
                ExprKind::Unsupported
            }
        }
    }

    fn entry(&self, key: Option<&Node>, value: &Node, parent: &Node) -> Expr {
        let kind = match key {
            Some(key) => ExprKind::Pair(self.expr(key).into(), self.expr(value).into()),
            None => ExprKind::Spread(self.expr(value).into()),
        };
        Expr { span: self.syntax.entry(key, value, parent), kind }
    }

    fn comprehension(&self, collection: Collection, item: Expr, loops: &[ast::Comprehension]) -> ExprKind {
        let clauses = loops.iter().flat_map(|it| {
            let tests = it.ifs.iter().map(|test| Clause::If(self.expr(test)));
            once(Clause::For(self.expr(&it.target), self.expr(&it.iter))).chain(tests)
        });
        ExprKind::Comprehension(collection, item.into(), clauses.collect())
    }

    fn text_parts(&self, part: &ast::FStringPart) -> Vec<TextPart> {
        let elements = match part {
            ast::FStringPart::Literal(plain) => return vec![TextPart::Plain(plain.as_str().into())],
            ast::FStringPart::FString(formatted) => &formatted.elements,
        };
        let mut parts = Vec::new();
        for element in elements {
            match element {
                ast::InterpolatedStringElement::Literal(plain) => parts.push(TextPart::Plain((*plain.value).into())),
                ast::InterpolatedStringElement::Interpolation(field) => {
                    let format = field.format_spec.as_deref().map(|format| self.source(span(format)));
                    let is_repr = match field.conversion {
                        ast::ConversionFlag::None => field.debug_text.is_some() && format.is_none(),
                        conversion => conversion == ast::ConversionFlag::Repr,
                    };
                    parts.extend(field.debug_text.as_ref().map(|text| TextPart::Plain(text.as_str().into())));
                    let (mut value, format) = (self.expr(&field.expression), format.unwrap_or_default().into());
                    if field.conversion == ast::ConversionFlag::Ascii {
                        value.kind = ExprKind::Unsupported;
                    }
                    parts.push(TextPart::Field { value, is_repr, format });
                }
            }
        }
        parts
    }
}
