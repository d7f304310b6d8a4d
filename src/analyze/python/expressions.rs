use super::lower::{Lowering, ScopeKind};
use super::strings::literal_value;
use super::syntax::{Field, Kind, Node};
use crate::model::*;
use crate::prelude::*;

impl Lowering<'_, '_> {
    pub fn optional_expr(&mut self, node: Option<Node>) -> Option<ExprId> {
        node.map(|node| self.expr(node))
    }

    pub fn expr(&mut self, node: Node) -> ExprId {
        let first = self.module.exprs.len();
        if matches!(node.kind(), Kind::Parenthesized | Kind::Type)
            && let Some(inner) = node.first()
        {
            return self.expr(inner);
        }
        let kind = self.expr_kind(node).unwrap_or(ExprKind::Other);
        let id = self.push_expr(first, node.span(), kind);
        if let ExprKind::Call(call) = kind {
            self.module[call].expr = id;
        }
        id
    }

    /// None if the tree lacks a child that valid code would have.
    fn expr_kind(&mut self, node: Node) -> Option<ExprKind> {
        let mut children = node.children();
        Some(match node.kind() {
            Kind::Identifier => ExprKind::Name(None),
            Kind::Literal => ExprKind::Literal,
            Kind::Unary if node.first()?.kind() == Kind::Literal => ExprKind::Literal,
            Kind::Attribute | Kind::MemberType => {
                let object = self.expr(without_star(children.next()?)?);
                ExprKind::Attribute { object, name: children.next()?.span() }
            }
            Kind::Subscript => {
                let object = self.expr(without_star(children.next()?)?);
                ExprKind::Index { object, key: self.one_or_sequence(children)? }
            }
            Kind::GenericType => {
                let object = self.expr(children.next()?);
                ExprKind::Index { object, key: self.one_or_sequence(children.next()?.children())? }
            }
            Kind::Call => self.call(node)?,
            Kind::String | Kind::Concatenated => self.string(node),
            Kind::Sequence => ExprKind::Sequence(self.operands(children)),
            Kind::Dictionary if node.children().all(|entry| entry.kind() == Kind::Pair) => {
                ExprKind::Mapping(self.operands(children.flat_map(Node::children)))
            }
            Kind::Dictionary => ExprKind::Entries(self.operands(children)),
            Kind::Pair => ExprKind::Pair(self.expr(children.next()?), self.expr(children.next()?)),
            Kind::Splat | Kind::DoubleSplat => ExprKind::Spread(self.expr(children.next()?)),
            Kind::Yield => self.yielded(node)?,
            Kind::Comprehension => self.comprehension(node)?,
            Kind::Not => ExprKind::Not(self.expr(children.next()?)),
            Kind::Await => ExprKind::Await(self.expr(children.next()?)),
            Kind::Boolean => self.boolean(children.next()?, children.next()?),
            Kind::Binary | Kind::UnionType => {
                let (left, right) = (children.next()?, children.next()?);
                match (self.operator(left, right).as_str(), self.expr(left), self.expr(right)) {
                    ("+", left, right) => ExprKind::Add(left, right),
                    ("|", left, right) => ExprKind::Union(left, right),
                    _ => ExprKind::Other,
                }
            }
            Kind::Comparison if node.children().count() == 2 => self.comparison(children.next()?, children.next()?),
            Kind::Conditional => {
                let (then, test, otherwise) = (children.next()?, children.next()?, children.next()?);
                self.count_branch();
                let test = self.expr(test);
                let then = self.in_block(BlockKind::If(test), |this| this.expr(then));
                let otherwise = self.in_block(BlockKind::Else(test), |this| this.expr(otherwise));
                ExprKind::Choice { then, otherwise }
            }
            Kind::Lambda => self.lambda(node)?,
            Kind::Walrus => {
                let value = self.expr(node.field(Field::Value)?);
                let source = Source::Value { value: Some(value), annotation: None };
                self.bind_outside_comprehensions(node.field(Field::Name)?.span(), node.span().end, source);
                ExprKind::Through(value)
            }
            other => {
                children.for_each(|child| _ = self.expr(child));
                if other == Kind::Slice { ExprKind::Range } else { ExprKind::Other }
            }
        })
    }

    fn yielded(&mut self, node: Node) -> Option<ExprKind> {
        if let Some(function) = self.current_symbol() {
            self.module[function].is_generator = true;
        }
        let (first, child) = (self.module.exprs.len(), node.first()?);
        let value = self.expr(child);
        let is_from = self.slice(Span { start: node.span().start, end: child.span().start }).contains("from");
        Some(ExprKind::Yield(if is_from {
            self.push_expr(first, child.span(), ExprKind::Spread(value))
        } else {
            value
        }))
    }

    fn operands<'s>(&mut self, nodes: impl Iterator<Item = Node<'s>>) -> Operands {
        let items = nodes.map(|node| self.expr(node)).collect();
        self.module.add_operands(items)
    }

    /// Lowers comma-separated expressions that have no parent node. Two or more become a sequence.
    pub fn one_or_sequence<'s>(&mut self, nodes: impl Iterator<Item = Node<'s>>) -> Option<ExprId> {
        let nodes: Vec<Node> = nodes.collect();
        match nodes.as_slice() {
            [] => None,
            [only] => Some(self.expr(*only)),
            [head, .., tail] => {
                let first = self.module.exprs.len();
                let kind = ExprKind::Sequence(self.operands(nodes.iter().copied()));
                Some(self.push_expr(first, Span { start: head.span().start, end: tail.span().end }, kind))
            }
        }
    }

    fn operator(&self, left: Node, right: Node) -> String {
        operator_in(self.slice(Span { start: left.span().end, end: right.span().start }))
    }

    fn boolean(&mut self, left: Node, right: Node) -> ExprKind {
        let is_and = self.operator(left, right) == "and";
        let left = self.expr(left);
        if is_and {
            ExprKind::And(left, self.in_block(BlockKind::If(left), |this| this.expr(right)))
        } else {
            ExprKind::Or(left, self.in_block(BlockKind::Else(left), |this| this.expr(right)))
        }
    }

    fn comparison(&mut self, left: Node, right: Node) -> ExprKind {
        let operator = match self.operator(left, right).as_str() {
            "==" => Comparison::Equal,
            "!=" => Comparison::NotEqual,
            "is" => Comparison::Is,
            "isnot" => Comparison::IsNot,
            "in" => Comparison::In,
            "notin" => Comparison::NotIn,
            _ => Comparison::Order,
        };
        ExprKind::Compare { left: self.expr(left), operator, right: self.expr(right) }
    }

    fn string(&mut self, node: Node) -> ExprKind {
        let parts = once(node).chain(node.children());
        for field in parts.flat_map(Node::children).filter(|part| part.kind() == Kind::Interpolation) {
            for part in field.children() {
                self.expr(part);
            }
        }
        literal_value(self.source(node)).map_or(ExprKind::Literal, |text| self.module.add_text(text))
    }

    fn call(&mut self, node: Node) -> Option<ExprKind> {
        let function = without_star(node.first()?)?;
        let callee = self.expr(function);
        let list = node.field(Field::Arguments)?;
        let args = match list.kind() {
            Kind::ArgumentList => self.arguments(list),
            _ => vec![Argument::positional(self.expr(list))],
        };
        let is_own_package = |expr: ExprId| matches!(self.slice(self.module[expr].span), "__name__" | "__package__");
        if matches!(self.source(function), "importlib.import_module" | "import_module" | "__import__")
            && let Some(name) = args.first().and_then(|arg| self.module.plain_text(arg.value))
            && let dotted = name.trim_start_matches('.')
            && starts_name(dotted)
            && (dotted == name || args.get(1).is_some_and(|arg| is_own_package(arg.value)))
        {
            let (module, span, block) = (dotted.to_owned(), node.span(), self.block);
            let level = (name.len() - dotted.len()) as u32;
            self.module.imports.push(Import { module, level, is_dynamic: true, span, block, ..Import::default() });
        }
        self.module.calls.push(Call { expr: ExprId::default(), callee, args });
        Some(ExprKind::Call(CallId(self.module.calls.len() as u32 - 1)))
    }

    pub fn arguments(&mut self, list: Node) -> Vec<Argument> {
        let argument = |node: Node| {
            let (keyword, is_spread, value) = match node.kind() {
                Kind::Keyword => (node.first().map(Node::span), false, node.field(Field::Value)?),
                Kind::Splat | Kind::DoubleSplat => (None, true, node.first()?),
                _ => (None, self.source(node).starts_with('*'), node),
            };
            Some(Argument { keyword, is_spread, value: self.expr(value) })
        };
        list.children().filter_map(argument).collect()
    }

    fn comprehension(&mut self, node: Node) -> Option<ExprKind> {
        let iterable = |this: &mut Self, clause: Node| {
            this.one_or_sequence(clause.children().filter(|child| child.role() == Field::Right))
        };
        // The first iterable is evaluated outside the comprehension's scope.
        let mut outermost = iterable(self, node.child(Kind::ForClause)?);
        self.count_branch();
        self.in_scope(ScopeKind::Comprehension, BlockKind::Loop, |this| {
            for clause in node.children().skip(1) {
                if clause.kind() == Kind::IfClause {
                    let test = this.expr(clause.first()?);
                    this.open_block(BlockKind::If(test));
                    continue;
                }
                let items = match outermost.take() {
                    Some(items) => items,
                    None => {
                        let items = iterable(this, clause)?;
                        this.open_block(BlockKind::Loop);
                        items
                    }
                };
                this.assign(clause.field(Field::Left)?, node.span().start, Source::Element(items));
            }
            Some(ExprKind::Comprehension(this.expr(node.first()?)))
        })
    }

    fn lambda(&mut self, node: Node) -> Option<ExprKind> {
        let params = || node.field(Field::Parameters).into_iter().flat_map(Node::children);
        for param in params() {
            self.optional_expr(param.field(Field::Value));
        }
        self.in_scope(ScopeKind::Function, BlockKind::Lambda, |this| {
            let named = params().filter_map(|param| {
                Some((param.kind(), param.first().or((param.kind() == Kind::Identifier).then_some(param))?))
            });
            for (position, (form, name)) in (0..).zip(named) {
                let kind = match form {
                    Kind::Splat => ParamKind::VarPositional,
                    Kind::DoubleSplat => ParamKind::VarKeyword,
                    _ => ParamKind::Positional,
                };
                this.bind(name.span(), node.span().start, None, Source::LambdaParam { position, kind });
            }
            Some(ExprKind::Lambda(this.expr(node.field(Field::Body)?)))
        })
    }
}

/// The grammar reads `*a.b`, `*a[b]` and `*a(b)` as if the star were part of `a`.
fn without_star(node: Node) -> Option<Node> {
    if node.kind() == Kind::Splat { node.first() } else { Some(node) }
}
