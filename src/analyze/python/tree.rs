//! Builds the tree that the interpreter evaluates.

use super::strings::{literal_value, unescape};
use super::syntax::{Field, Kind, Node};
use crate::model::tree::*;
use crate::model::{ParamKind, Span};
use crate::prelude::*;
use std::cell::Cell;
use std::sync::Arc;

/// None if the text has a syntax error.
pub fn tree_of(text: &str) -> Option<Suite> {
    let (syntax, faults) = super::parse(text, false)?;
    let builder = Builder { text, has_yielded: Cell::new(false) };
    (faults.is_empty() && syntax.depth() <= super::DEEPEST_NESTING).then(|| builder.suite(Some(syntax.root())))
}

struct Builder<'t> {
    text: &'t str,
    has_yielded: Cell<bool>,
}

impl Builder<'_> {
    fn source(&self, node: Node) -> &str {
        self.between(node.span().start, node.span().end)
    }

    fn between(&self, start: u32, end: u32) -> &str {
        self.text.get(start as usize..end as usize).unwrap_or_default()
    }

    fn name(&self, node: Node) -> Name {
        self.source(node).into()
    }

    fn operator(&self, left: Node, right: Node) -> Name {
        crate::model::operator_in(self.between(left.span().end, right.span().start)).into()
    }

    fn suite(&self, block: Option<Node>) -> Suite {
        let statement = |node: Node| {
            let span = node.field(Field::Definition).unwrap_or(node).span();
            Statement { span, kind: self.statement(node).unwrap_or(StatementKind::Unsupported) }
        };
        block.into_iter().flat_map(Node::children).map(statement).collect()
    }

    fn body(&self, node: Option<Node>) -> Suite {
        self.suite(node.and_then(|node| node.child(Kind::Block)))
    }

    fn statement(&self, node: Node) -> Option<StatementKind> {
        let (first, second) = (node.first(), node.children().nth(1));
        let names = || node.children().map(|name| self.name(name)).collect();
        let otherwise = || self.body(node.child(Kind::Else));
        Some(match node.kind() {
            Kind::ExpressionStatement if matches!(first?.kind(), Kind::Assignment | Kind::AugmentedAssignment) => {
                self.assignment(first?)?
            }
            Kind::ExpressionStatement => StatementKind::Expression(self.one_or_tuple(node.children())?),
            Kind::TypeAlias => {
                let (targets, value) = (vec![self.expr(first?)], Some(self.expr(second?)));
                StatementKind::Assign { targets, annotation: None, value }
            }
            Kind::Return => StatementKind::Return(first.map(|value| self.expr(value))),
            Kind::Raise => StatementKind::Raise(first.map(|value| self.expr(value))),
            Kind::Assert => StatementKind::Assert(self.expr(first?), second.map(|message| self.expr(message))),
            Kind::Delete => StatementKind::Delete(self.exprs(node.children())),
            Kind::Import | Kind::ImportFrom => StatementKind::Import,
            Kind::Global => StatementKind::Global(names()),
            Kind::Nonlocal => StatementKind::Nonlocal(names()),
            Kind::Jump if self.source(node) == "break" => StatementKind::Break,
            Kind::Jump => StatementKind::Continue,
            Kind::If => {
                let mut rest = otherwise();
                for clause in node.children().filter(|it| it.kind() == Kind::Elif).collect_vec().into_iter().rev() {
                    let kind = StatementKind::If(self.expr(clause.first()?), self.body(Some(clause)), rest);
                    rest = vec![Statement { span: clause.span(), kind }];
                }
                StatementKind::If(self.expr(first?), self.body(Some(node)), rest)
            }
            Kind::For => {
                let (target, items) = (self.expr(first?), self.expr(node.field(Field::Right)?));
                StatementKind::For { target, items, body: self.body(Some(node)), otherwise: otherwise() }
            }
            Kind::While => {
                StatementKind::While { test: self.expr(first?), body: self.body(Some(node)), otherwise: otherwise() }
            }
            Kind::Try => StatementKind::Try {
                body: self.body(Some(node)),
                handlers: node.children().filter(|it| it.kind() == Kind::Except).map(|it| self.handler(it)).collect(),
                otherwise: otherwise(),
                finally: self.body(node.child(Kind::Finally)),
            },
            Kind::With => {
                let items = first?.children().filter_map(Node::first).map(|item| {
                    let (manager, target) = split_as(item);
                    (self.expr(manager), target.map(|target| self.expr(target)))
                });
                StatementKind::With(items.collect(), self.body(Some(node)))
            }
            Kind::Match => {
                let subject = self.one_or_tuple(node.children().filter(|child| child.role() == Field::Subject))?;
                StatementKind::Match(subject, node.field(Field::Body)?.children().map(|it| self.case(it)).collect())
            }
            Kind::Function | Kind::Class | Kind::Decorated => self.definition(node)?,
            _ => (self.source(node) == "pass").then_some(StatementKind::Pass)?,
        })
    }

    fn assignment(&self, node: Node) -> Option<StatementKind> {
        if node.kind() == Kind::AugmentedAssignment {
            let (left, right) = (node.field(Field::Left)?, node.field(Field::Right)?);
            let operator = self.operator(left, right).trim_end_matches('=').into();
            return Some(StatementKind::Update { target: self.expr(left), operator, value: self.expr(right) });
        }
        let links = successors(Some(node), |link| link.field(Field::Right).filter(|it| it.kind() == Kind::Assignment));
        let links = links.collect_vec();
        Some(StatementKind::Assign {
            targets: self.exprs(links.iter().filter_map(|link| link.field(Field::Left))),
            annotation: node.field(Field::Type).map(|annotation| Arc::new(self.expr(annotation))),
            value: links.last()?.field(Field::Right).map(|value| self.expr(value)),
        })
    }

    fn handler(&self, clause: Node) -> Handler {
        let caught = clause.first().filter(|child| child.kind() != Kind::Block).map(split_as);
        let name = caught.and_then(|(_, name)| name).or(clause.field(Field::Alias)).map(|name| self.name(name));
        Handler { types: caught.map(|(types, _)| self.expr(types)), name, body: self.body(Some(clause)) }
    }

    fn case(&self, clause: Node) -> Case {
        let mut parts =
            clause.children().filter(|it| it.kind() == Kind::CasePattern).map(|it| self.pattern(it)).collect_vec();
        let pattern = if parts.len() == 1 { parts.remove(0) } else { Pattern::Sequence(parts) };
        let guard = clause.field(Field::Guard).and_then(Node::first).map(|guard| self.expr(guard));
        Case { pattern, guard, body: self.body(Some(clause)) }
    }

    fn pattern(&self, node: Node) -> Pattern {
        let (source, children) = (self.source(node), node.children().collect_vec());
        let parts = || children.iter().map(|&child| self.pattern(child)).collect();
        let has_sign = |child: &Node| self.between(0, child.span().start).ends_with('-');
        match (node.kind(), &children[..]) {
            _ if source == "_" => Pattern::Capture(None),
            (Kind::CasePattern, [only]) if has_sign(only) => {
                Pattern::Value(Expr { span: node.span(), kind: ExprKind::Literal(source.into()) })
            }
            (Kind::CasePattern, &[only]) => self.pattern(only),
            (Kind::DottedName, &[only]) => Pattern::Capture(Some(self.name(only))),
            (Kind::DottedName | Kind::String | Kind::Concatenated | Kind::Literal, _) => {
                Pattern::Value(self.expr(node))
            }
            (Kind::ClassPattern, &[class]) => Pattern::Instance(self.expr(class)),
            (Kind::Sequence, &[only]) if source.starts_with('(') && !source.contains(',') => self.pattern(only),
            (Kind::Sequence, _) if !source.contains('*') => Pattern::Sequence(parts()),
            (Kind::Other, [_, _, ..]) if !source.starts_with('{') && !children.iter().any(has_sign) => {
                Pattern::AnyOf(parts())
            }
            _ => Pattern::Unsupported(source.split(|c| !is_name_char(c)).map(Name::from).collect()),
        }
    }

    fn definition(&self, outer: Node) -> Option<StatementKind> {
        let node = outer.field(Field::Definition).unwrap_or(outer);
        let decorators = self.exprs(outer.children().filter(|it| it.kind() == Kind::Decorator).filter_map(Node::first));
        let name = self.name(node.field(Field::Name)?);
        Some(if node.kind() == Kind::Class {
            let bases = node.field(Field::Superclasses).map(|list| self.arguments(list)).unwrap_or_default();
            StatementKind::Class { name, bases, body: self.body(Some(node)), decorators }
        } else {
            let outer_has_yielded = self.has_yielded.replace(false);
            let body = self.body(Some(node));
            let is_generator = self.has_yielded.replace(outer_has_yielded);
            StatementKind::Function(Function { name, params: self.params(node), body, is_generator }.into(), decorators)
        })
    }

    fn params(&self, function: Node) -> Vec<Param> {
        let (mut params, mut plain) = (Vec::<Param>::new(), ParamKind::Positional);
        for node in function.field(Field::Parameters).into_iter().flat_map(Node::children) {
            let pattern = if node.kind() == Kind::Other { node.first().unwrap_or(node) } else { node };
            let kind = match pattern.kind() {
                Kind::Splat | Kind::KeywordSeparator => ParamKind::VarPositional,
                Kind::DoubleSplat => ParamKind::VarKeyword,
                _ => plain,
            };
            if kind == ParamKind::VarPositional {
                plain = ParamKind::KeywordOnly;
            }
            if !matches!(node.kind(), Kind::KeywordSeparator | Kind::PositionalSeparator) {
                let default = node.field(Field::Value).map(|default| self.expr(default));
                params.push(Param { name: self.name(pattern.first().unwrap_or(pattern)), kind, default });
            }
        }
        params
    }

    fn arguments(&self, list: Node) -> Vec<Argument> {
        let argument = |node: Node| match (node.kind(), node.first(), node.field(Field::Value)) {
            (Kind::Keyword, Some(name), Some(value)) => Argument::Keyword(self.name(name), self.expr(value)),
            (Kind::DoubleSplat, Some(mapping), _) => Argument::Keywords(self.expr(mapping)),
            _ => Argument::Positional(self.expr(node)),
        };
        list.children().map(argument).collect()
    }

    fn exprs<'s>(&self, nodes: impl Iterator<Item = Node<'s>>) -> Vec<Expr> {
        nodes.map(|node| self.expr(node)).collect()
    }

    fn one_or_tuple<'s>(&self, nodes: impl Iterator<Item = Node<'s>>) -> Option<Expr> {
        let mut items = self.exprs(nodes);
        let span = Span { start: items.first()?.span.start, end: items.last()?.span.end };
        if items.len() == 1 {
            items.pop()
        } else {
            Some(Expr { span, kind: ExprKind::Collection(Collection::Tuple, items) })
        }
    }

    fn expr(&self, node: Node) -> Expr {
        let (span, kind) = (node.span(), self.expr_kind(node).unwrap_or(ExprKind::Unsupported));
        // The grammar reads `*a.b`, `*a[b]` and `*a(b)` as if the star were part of `a`.
        let is_chain = matches!(node.kind(), Kind::Attribute | Kind::Subscript | Kind::Call);
        let is_starred = is_chain && self.source(node).starts_with('*');
        Expr { span, kind: if is_starred { ExprKind::Spread(Expr { span, kind }.into()) } else { kind } }
    }

    fn head(&self, node: Node) -> Box<Expr> {
        match self.expr(node) {
            Expr { kind: ExprKind::Spread(inner), .. } => inner,
            plain => plain.into(),
        }
    }

    fn expr_kind(&self, node: Node) -> Option<ExprKind> {
        let (first, second, source) = (node.first(), node.children().nth(1), self.source(node));
        let boxed = |child: Option<Node>| Some(Box::new(self.expr(child?)));
        let is_bare = first.is_some_and(|first| first.span().start == node.span().start);
        let collection = |round: Collection| match source.chars().next() {
            _ if node.kind() == Kind::Dictionary || first.is_some_and(|it| it.kind() == Kind::Pair) => {
                Collection::Dictionary
            }
            Some('[') if !is_bare => Collection::List,
            Some('{') if !is_bare => Collection::Set,
            _ => round,
        };
        Some(match node.kind() {
            Kind::Parenthesized | Kind::Type => self.expr(first?).kind,
            Kind::Identifier => ExprKind::Name(source.into()),
            Kind::Literal => ExprKind::Literal(source.into()),
            Kind::DottedName => node.children().skip(1).fold(self.expr(first?).kind, |kind, part| {
                ExprKind::Attribute(Expr { span: node.span(), kind }.into(), self.name(part))
            }),
            Kind::String => ExprKind::Text(self.text_parts(node)?),
            Kind::Concatenated => ExprKind::Text(
                node.children()
                    .map(|part| self.text_parts(part))
                    .collect::<Option<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect(),
            ),
            Kind::Attribute | Kind::MemberType => ExprKind::Attribute(self.head(first?), self.name(second?)),
            Kind::Subscript => ExprKind::Index(self.head(first?), self.one_or_tuple(node.children().skip(1))?.into()),
            Kind::GenericType => ExprKind::Index(boxed(first)?, self.one_or_tuple(second?.children())?.into()),
            Kind::Slice => {
                let (mut bounds, mut from, mut at) = ([None, None, None], node.span().start, 0);
                for bound in node.children() {
                    at += self.between(from, bound.span().start).matches(':').count();
                    (*bounds.get_mut(at)?, from) = (Some(self.expr(bound)), bound.span().end);
                }
                ExprKind::Slice(bounds.into())
            }
            Kind::Call if second?.kind() == Kind::ArgumentList => {
                ExprKind::Call(self.head(first?), self.arguments(second?))
            }
            Kind::Call => ExprKind::Call(self.head(first?), vec![Argument::Positional(self.expr(second?))]),
            Kind::Sequence | Kind::Dictionary => {
                ExprKind::Collection(collection(Collection::Tuple), self.exprs(node.children()))
            }
            Kind::Pair => ExprKind::Pair(boxed(first)?, boxed(second)?),
            Kind::Splat | Kind::DoubleSplat => ExprKind::Spread(boxed(first)?),
            Kind::Comprehension => {
                let clause = |clause: Node| match clause.kind() {
                    Kind::IfClause => Some(Clause::If(self.expr(clause.first()?))),
                    _ => Some(Clause::For(self.expr(clause.first()?), self.one_or_tuple(clause.children().skip(1))?)),
                };
                let clauses = node.children().skip(1).map(clause).collect::<Option<_>>()?;
                ExprKind::Comprehension(collection(Collection::Generator), boxed(first)?, clauses)
            }
            Kind::Not => ExprKind::Unary("not".into(), boxed(first)?),
            Kind::Unary => ExprKind::Unary(source.get(..1)?.into(), boxed(first)?),
            Kind::Binary | Kind::UnionType => {
                ExprKind::Binary(boxed(first)?, self.operator(first?, second?), boxed(second)?)
            }
            Kind::Boolean => {
                ExprKind::Boolean(boxed(first)?, &*self.operator(first?, second?) == "and", boxed(second)?)
            }
            Kind::Comparison => {
                let links = node.children().tuple_windows();
                ExprKind::Compare(boxed(first)?, links.map(|(a, b)| (self.operator(a, b), self.expr(b))).collect())
            }
            Kind::Conditional => {
                ExprKind::Choice([second?, first?, node.children().nth(2)?].map(|it| self.expr(it)).into())
            }
            Kind::Lambda => {
                let kind = StatementKind::Return(Some(self.expr(node.field(Field::Body)?)));
                let (name, body) = ("<lambda>".into(), vec![Statement { span: node.span(), kind }]);
                ExprKind::Lambda(Function { name, params: self.params(node), body, is_generator: false }.into())
            }
            Kind::Walrus => ExprKind::Walrus(self.name(first?), boxed(second)?),
            Kind::Yield => {
                self.has_yielded.set(true);
                let (value, span) = (boxed(first)?, node.span());
                let is_from = self.between(span.start, value.span.start).contains("from");
                ExprKind::Yield(if is_from { Expr { span, kind: ExprKind::Spread(value) }.into() } else { value })
            }
            _ => return None,
        })
    }

    fn text_parts(&self, node: Node) -> Option<Vec<TextPart>> {
        let source = self.source(node);
        let text = literal_value(source)?;
        if !text.is_formatted {
            return Some(vec![TextPart::Plain(text.value.into())]);
        }
        let open = source.find(['"', '\''])?;
        let width = if source[open..].starts_with("\"\"\"") || source[open..].starts_with("'''") { 3 } else { 1 };
        let plain = |start: u32, end: u32| {
            let (written, mut value) = (self.between(start, end).replace("{{", "{").replace("}}", "}"), String::new());
            if source[..open].contains(['r', 'R']) {
                value = written
            } else {
                unescape(&written, &mut value)
            }
            TextPart::Plain(value.into())
        };
        let (mut parts, mut from) = (Vec::new(), node.span().start + open as u32 + width);
        for field in node.children().filter(|child| child.kind() == Kind::Interpolation) {
            let value = field.first()?;
            let rest = self.between(value.span().end, field.span().end - 1);
            let (conversion, format) = rest.split_once(':').unwrap_or((rest, ""));
            parts.push(plain(from, field.span().start));
            if conversion.contains('=') {
                parts.push(TextPart::Plain(format!("{}=", self.source(value)).into()));
            }
            let is_repr = conversion.contains("!r") || (conversion.trim() == "=" && format.is_empty());
            parts.push(TextPart::Field { value: self.expr(value), is_repr, format: format.into() });
            from = field.span().end;
        }
        parts.push(plain(from, node.span().end - width));
        Some(parts)
    }
}

/// The two sides of `a as b`.
fn split_as(node: Node) -> (Node, Option<Node>) {
    match (node.kind(), node.first()) {
        (Kind::Parenthesized, Some(inner)) => split_as(inner),
        (Kind::AsPattern, Some(value)) => (value, node.field(Field::Alias).map(|alias| alias.first().unwrap_or(alias))),
        _ => (node, None),
    }
}
