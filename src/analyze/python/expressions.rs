use super::lower::{Lowering, ScopeKind};
use super::strings::template_text;
use super::syntax::span;
use crate::model::*;
use crate::prelude::*;
use ruff_python_ast::{self as ast, Expr as Node};

impl Lowering<'_, '_> {
    pub fn optional_expr(&mut self, node: Option<&Node>) -> Option<ExprId> {
        node.map(|node| self.expr(node))
    }

    pub fn expr(&mut self, node: &Node) -> ExprId {
        self.expr_at(span(node), |this| this.expr_kind(node))
    }

    /// Adds an expression around those that `lower` adds.
    pub fn expr_at(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> ExprKind) -> ExprId {
        let first = self.module.exprs.len();
        let kind = lower(self);
        let id = self.push_expr(first, span, kind);
        if let ExprKind::Call(call) = kind {
            self.module[call].expr = id;
        }
        id
    }

    fn expr_kind(&mut self, node: &Node) -> ExprKind {
        match node {
            Node::Name(_) => ExprKind::Name(None),
            Node::Attribute(it) => ExprKind::Attribute { object: self.expr(&it.value), name: span(&it.attr).into() },
            Node::Subscript(it) => ExprKind::Index { object: self.expr(&it.value), key: self.expr(&it.slice) },
            Node::Call(call) => self.call(call),
            Node::StringLiteral(it) => self.module.add_text(it.value.to_str(), false),
            Node::FString(it) => self.template(it.into(), it.value.elements()),
            Node::TString(it) => self.template(it.into(), it.value.elements()),
            Node::NumberLiteral(_)
            | Node::BooleanLiteral(_)
            | Node::NoneLiteral(_)
            | Node::EllipsisLiteral(_)
            | Node::BytesLiteral(_) => ExprKind::Literal,
            Node::Tuple(ast::ExprTuple { elts, .. })
            | Node::List(ast::ExprList { elts, .. })
            | Node::Set(ast::ExprSet { elts, .. }) => ExprKind::Sequence(self.operands(elts)),
            Node::Dict(it) if it.items.iter().all(|item| item.key.is_some()) => {
                ExprKind::Mapping(self.operands(it.items.iter().flat_map(|item| chain(&item.key, [&item.value]))))
            }
            Node::Dict(it) => {
                let entries = it.items.iter().map(|item| self.entry(item.key.as_ref(), &item.value, node)).collect();
                ExprKind::Entries(self.module.add_operands(entries))
            }
            Node::Starred(it) => ExprKind::Spread(self.expr(&it.value)),
            Node::Yield(it) => self.yielded(|this| this.optional_expr(it.value.as_deref())),
            Node::YieldFrom(it) => {
                self.yielded(|this| Some(this.expr_at(span(&*it.value), |this| ExprKind::Spread(this.expr(&it.value)))))
            }
            Node::ListComp(ast::ExprListComp { elt, generators, .. })
            | Node::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Node::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(span(node), generators, |this| this.expr(elt))
            }
            Node::DictComp(it) => {
                self.comprehension(span(node), &it.generators, |this| this.entry(it.key.as_deref(), &it.value, node))
            }
            Node::UnaryOp(it) => match (it.op, &*it.operand) {
                (ast::UnaryOp::Not, operand) => ExprKind::Not(self.expr(operand)),
                (_, Node::NumberLiteral(_) | Node::BooleanLiteral(_)) => ExprKind::Literal,
                (_, operand) => self.other([operand]),
            },
            Node::Await(it) => ExprKind::Await(self.expr(&it.value)),
            Node::BoolOp(it) => self.boolean(it, &it.values),
            Node::BinOp(it) => match (it.op, self.expr(&it.left), self.expr(&it.right)) {
                (ast::Operator::Add, left, right) => ExprKind::Add(left, right),
                (ast::Operator::BitOr, left, right) => ExprKind::Union(left, right),
                _ => ExprKind::Other,
            },
            Node::Compare(it) => match (&*it.ops, &*it.comparators) {
                (&[operator], [right]) => ExprKind::Compare {
                    left: self.expr(&it.left),
                    operator: comparison(operator),
                    right: self.expr(right),
                },
                (_, rest) => self.other(chain([&*it.left], rest)),
            },
            Node::If(it) => {
                self.count_branch();
                let test = self.expr(&it.test);
                let then = self.in_block(BlockKind::If(test), |this| this.expr(&it.body));
                let otherwise = self.in_block(BlockKind::Else(test), |this| this.expr(&it.orelse));
                ExprKind::Choice { then, otherwise }
            }
            Node::Lambda(lambda) => self.lambda(lambda),
            Node::Named(it) => {
                let value = self.expr(&it.value);
                let source = Source::Value { value: Some(value), annotation: None };
                self.bind_outside_comprehensions(span(&*it.target), span(node).end, source);
                ExprKind::Through(value)
            }
            Node::Slice(it) => {
                self.other(chain!(&it.lower, &it.upper, &it.step).map(|bound| &**bound));
                ExprKind::Range
            }
            Node::IpyEscapeCommand(_) => ExprKind::Other,
        }
    }

    pub fn other<'n>(&mut self, operands: impl IntoIterator<Item = &'n Node>) -> ExprKind {
        operands.into_iter().for_each(|operand| _ = self.expr(operand));
        ExprKind::Other
    }

    fn entry(&mut self, key: Option<&Node>, value: &Node, parent: &Node) -> ExprId {
        self.expr_at(self.syntax.entry(key, value, parent), |this| match key {
            Some(key) => ExprKind::Pair(this.expr(key), this.expr(value)),
            None => ExprKind::Spread(this.expr(value)),
        })
    }

    fn yielded(&mut self, value: impl FnOnce(&mut Self) -> Option<ExprId>) -> ExprKind {
        let is_in_lambda = self.module.enclosing_in_body(self.block).contains(&BlockKind::Lambda);
        if let Some(function) = self.current_symbol().filter(|_| !is_in_lambda) {
            self.module[function].is_generator = true;
        }
        value(self).map_or(ExprKind::Other, ExprKind::Yield)
    }

    fn operands<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Operands {
        let items = nodes.into_iter().map(|node| self.expr(node)).collect();
        self.module.add_operands(items)
    }

    /// The first `values` of a chain of `and` or `or`, grouped from the left.
    fn boolean(&mut self, chain: &ast::ExprBoolOp, values: &[Node]) -> ExprKind {
        let (left, right) = match values {
            [left, right] => (self.expr(left), right),
            [.., before, right] => {
                let so_far = Span { end: self.syntax.bracketed(before, chain).end, ..span(chain) };
                (self.expr_at(so_far, |this| this.boolean(chain, &values[..values.len() - 1])), right)
            }
            _ => return self.other(values),
        };
        match chain.op {
            ast::BoolOp::And => ExprKind::And(left, self.in_block(BlockKind::If(left), |this| this.expr(right))),
            ast::BoolOp::Or => ExprKind::Or(left, self.in_block(BlockKind::Else(left), |this| this.expr(right))),
        }
    }

    fn template<'n>(
        &mut self,
        string: ast::StringLike,
        elements: impl Iterator<Item = &'n ast::InterpolatedStringElement>,
    ) -> ExprKind {
        elements.filter_map(|element| element.as_interpolation()).for_each(|field| self.field(field));
        self.module.add_text(template_text(self.text, string), true)
    }

    fn field(&mut self, field: &ast::InterpolatedElement) {
        self.expr(&field.expression);
        field.format_spec.iter().flat_map(|format| format.elements.interpolations()).for_each(|it| self.field(it));
    }

    fn call(&mut self, node: &ast::ExprCall) -> ExprKind {
        let (callee, args) = (self.expr(&node.func), self.arguments(&node.arguments));
        let is_own_package = |expr: ExprId| matches!(self.slice(self.module[expr].span), "__name__" | "__package__");
        if matches!(self.slice(span(&*node.func)), "importlib.import_module" | "import_module" | "__import__")
            && let Some(name) = args.first().and_then(|arg| self.module.plain_text(arg.value))
            && let dotted = name.trim_start_matches('.')
            && starts_name(dotted)
            && (dotted == name || args.get(1).is_some_and(|arg| is_own_package(arg.value)))
        {
            let (module, span, block) = (dotted.to_owned(), span(node), self.block);
            let level = (name.len() - dotted.len()) as u32;
            self.module.imports.push(Import { module, level, is_dynamic: true, span, block, ..Import::default() });
        }
        self.module.calls.push(Call { expr: ExprId::default(), callee, args: args.into() });
        ExprKind::Call(CallId::new(self.module.calls.len() as u32 - 1))
    }

    pub fn arguments(&mut self, list: &ast::Arguments) -> Vec<Argument> {
        let mut args = Vec::with_capacity(list.len());
        args.extend(list.iter_source_order().map(|argument| match argument {
            ast::ArgOrKeyword::Keyword(it) => Argument {
                keyword: it.arg.as_ref().map(|name| span(name).into()),
                is_spread: it.arg.is_none(),
                value: self.expr(&it.value),
            },
            ast::ArgOrKeyword::Arg(Node::Starred(it)) => {
                Argument { keyword: None, is_spread: true, value: self.expr(&it.value) }
            }
            // With the call's brackets, its text is an expression too.
            ast::ArgOrKeyword::Arg(Node::Generator(it)) if !it.parenthesized && list.len() == 1 => {
                let lower = |this: &mut Self| this.comprehension(span(list), &it.generators, |this| this.expr(&it.elt));
                Argument::positional(self.expr_at(span(list), lower))
            }
            ast::ArgOrKeyword::Arg(node) => Argument::positional(self.expr(node)),
        }));
        args
    }

    fn comprehension(
        &mut self,
        whole: Span,
        clauses: &[ast::Comprehension],
        item: impl FnOnce(&mut Self) -> ExprId,
    ) -> ExprKind {
        // The first iterable is evaluated outside the comprehension's scope.
        let mut outermost = self.optional_expr(clauses.first().map(|clause| &clause.iter));
        self.count_branch();
        self.in_scope(ScopeKind::Comprehension, BlockKind::Loop, |this| {
            for clause in clauses {
                let items = outermost.take().unwrap_or_else(|| {
                    let items = this.expr(&clause.iter);
                    this.open_block(BlockKind::Loop);
                    items
                });
                this.module.async_subjects.extend(clause.is_async.then_some(items));
                this.assign(&clause.target, whole.start, Source::Element(items));
                for test in &clause.ifs {
                    let test = this.expr(test);
                    this.open_block(BlockKind::If(test));
                }
            }
            ExprKind::Comprehension(item(this))
        })
    }

    fn lambda(&mut self, node: &ast::ExprLambda) -> ExprKind {
        let params = || node.parameters.iter().flat_map(|list| super::definitions::parameters(list));
        params().for_each(|(_, param)| _ = self.optional_expr(param.default()));
        self.in_scope(ScopeKind::Function, BlockKind::Lambda, |this| {
            for (position, (kind, param)) in (0..).zip(params()) {
                this.bind(span(param.name()), span(node).start, None, Source::LambdaParam { position, kind });
            }
            ExprKind::Lambda(this.expr(&node.body))
        })
    }
}

fn comparison(operator: ast::CmpOp) -> Comparison {
    match operator {
        ast::CmpOp::Eq => Comparison::Equal,
        ast::CmpOp::NotEq => Comparison::NotEqual,
        ast::CmpOp::Is => Comparison::Is,
        ast::CmpOp::IsNot => Comparison::IsNot,
        ast::CmpOp::In => Comparison::In,
        ast::CmpOp::NotIn => Comparison::NotIn,
        ast::CmpOp::Lt | ast::CmpOp::LtE | ast::CmpOp::Gt | ast::CmpOp::GtE => Comparison::Order,
    }
}
