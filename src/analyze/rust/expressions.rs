//! Expressions and statements.

use super::lower::{Lowering, between, span};
use crate::model::*;
use crate::prelude::*;
use syn::{BinOp, Expr as E, Stmt};

impl Lowering<'_, '_> {
    pub fn call(&mut self, first: u32, whole: Span, callee: ExprId, args: Vec<Argument>) -> ExprId {
        let expr = self.push(first, whole, ExprKind::Call(CallId::new(self.module.calls.len() as u32)));
        self.module.calls.push(Call { expr, callee, args: args.into() });
        expr
    }

    /// The statements of `block`, and the expression that gives its value.
    pub fn statements(&mut self, block: &syn::Block) -> Option<ExprId> {
        self.in_scope(|this| {
            let mut result = None;
            for (statement, following) in block.stmts.iter().zip((0..block.stmts.len()).rev()) {
                let first = this.next_id();
                result = match statement {
                    Stmt::Item(item) => {
                        this.item(item);
                        None
                    }
                    Stmt::Local(local) => {
                        this.gated(&local.attrs, |this| this.declaration(local));
                        None
                    }
                    Stmt::Expr(expr, end) => {
                        this.expression_statement(attributes_of(expr), end.as_ref(), |this| this.expr(expr))
                    }
                    Stmt::Macro(node) => this
                        .expression_statement(&node.attrs, node.semi_token.as_ref(), |this| this.macro_call(&node.mac)),
                };
                if result.is_none() || following > 0 {
                    this.detach(first);
                }
            }
            result
        })
    }

    fn expression_statement(
        &mut self,
        attributes: &[syn::Attribute],
        end: Option<&syn::Token![;]>,
        lower: impl FnOnce(&mut Self) -> ExprId,
    ) -> Option<ExprId> {
        let mut expr = ExprId::default();
        let whole = self.gated(attributes, |this| {
            expr = lower(this);
            between(this.span_of(expr), end.map_or(this.span_of(expr), span))
        });
        // `return` and `break` have already recorded their own statements.
        if self.module.statements.last().is_none_or(|last| last.span != self.span_of(expr)) {
            self.statement(whole, StatementKind::Expression(expr));
        }
        end.is_none().then_some(expr)
    }

    fn declaration(&mut self, local: &syn::Local) -> Span {
        let (first, whole) = (self.next_id(), between(span(&local.let_token), span(&local.semi_token)));
        let (pattern, annotation) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.written_type(&typed.ty))),
            pattern => (pattern, None),
        };
        let value = local.init.as_ref().map(|init| self.expr(&init.expr));
        if let Some((subject, (_, otherwise))) = value.zip(local.init.as_ref().and_then(|init| init.diverge.as_ref())) {
            let kind = ExprKind::Matches { subject, pattern: span(pattern).into() };
            let test = self.push(first, between(whole, self.span_of(subject)), kind);
            self.count_branch();
            self.in_block(BlockKind::Else(test), |this| this.expr(otherwise));
        }
        let is_gated = local.attrs.iter().any(|attribute| attribute.path().is_ident("cfg"));
        match pattern {
            syn::Pat::Ident(node) if is_gated && node.subpat.is_none() => {
                let source = match node.mutability {
                    Some(_) => Source::Part(self.part(annotation.or(value).map_or(Part::Unknown, Part::Whole))),
                    None => Source::Value { value, annotation },
                };
                self.bind_in_some_builds(span(&node.ident), source);
            }
            syn::Pat::Ident(node) if node.mutability.is_none() && node.subpat.is_none() => {
                self.bind(span(&node.ident), Source::Value { value, annotation });
            }
            _ => {
                let of = self.part(annotation.or(value).map_or(Part::Unknown, Part::Whole));
                self.pattern(pattern, of);
            }
        }
        self.statement(whole, StatementKind::Assignment);
        whole
    }

    fn braced(&mut self, start: Option<Span>, block: &syn::Block) -> ExprId {
        let (first, braces) = (self.next_id(), span(&block.brace_token.span.join()));
        let kind = self.statements(block).map_or(ExprKind::Other, ExprKind::Through);
        self.push(first, between(start.unwrap_or(braces), braces), kind)
    }

    fn arguments<'e>(
        &mut self,
        args: impl IntoIterator<Item = &'e E>,
        mut lower: impl FnMut(&mut Self, &E) -> ExprId,
    ) -> Vec<Argument> {
        args.into_iter().map(|arg| Argument::positional(lower(self, arg))).collect()
    }

    fn closure(&mut self, closure: &syn::ExprClosure, handed: Part) -> ExprId {
        let first = self.next_id();
        let body = self.in_block(BlockKind::Lambda, |this| {
            let of = this.part(if closure.inputs.len() == 1 { handed } else { Part::Unknown });
            closure.inputs.iter().for_each(|input| this.pattern(input, of));
            this.return_type(&closure.output);
            this.expr(&closure.body)
        });
        let keyword = closure.asyncness.as_ref().map(span).or(closure.capture.as_ref().map(span));
        let start = keyword.unwrap_or(span(&closure.inputs_begin));
        self.push(first, between(start, self.span_of(body)), ExprKind::Lambda(body))
    }

    fn method_call(&mut self, call: &syn::ExprMethodCall) -> ExprId {
        let (first, receiver, method) = (self.next_id(), self.expr(&call.receiver), span(&call.method));
        let start = self.span_of(receiver);
        let callee =
            self.push(first, between(start, method), ExprKind::Attribute { object: receiver, name: method.into() });
        call.turbofish.iter().for_each(|list| drop(self.angled_args(list)));
        let args = self.arguments(&call.args, |this, arg| match arg {
            E::Closure(closure) => this.closure(closure, Part::Handed { receiver, method }),
            _ => this.expr(arg),
        });
        self.call(first, between(start, span(&call.paren_token.span.close())), callee, args)
    }

    fn if_expression(&mut self, node: &syn::ExprIf) -> (Span, ExprKind) {
        self.count_branch();
        let (test, then) = self.in_scope(|this| {
            let test = this.expr(&node.cond);
            (test, this.in_block(BlockKind::If(test), |this| this.braced(None, &node.then_branch)))
        });
        let otherwise =
            node.else_branch.as_ref().map(|(_, other)| self.in_block(BlockKind::Else(test), |this| this.expr(other)));
        let whole = between(span(&node.if_token), self.span_of(otherwise.unwrap_or(then)));
        (whole, ExprKind::OneOf(self.module.add_operands([then].into_iter().chain(otherwise).collect())))
    }

    fn match_expression(&mut self, matching: &syn::ExprMatch) -> (Span, ExprKind) {
        let subject = self.expr(&matching.expr);
        let of = self.part(Part::Whole(subject));
        let mut values = Vec::new();
        for arm in &matching.arms {
            let (pattern, guard) =
                if let syn::Pat::Guard(node) = &arm.pat { (&*node.pat, Some(&node.guard)) } else { (&arm.pat, None) };
            self.count_branch();
            self.gated(&arm.attrs, |this| {
                let value = this.in_block(BlockKind::Case { subject, pattern: span(pattern) }, |this| {
                    this.pattern(pattern, of);
                    match guard.map(|guard| this.expr(guard)) {
                        Some(test) => this.in_block(BlockKind::If(test), |this| this.expr(&arm.body)),
                        None => this.expr(&arm.body),
                    }
                });
                values.push(value);
                this.span_of(value)
            });
        }
        (
            between(span(&matching.match_token), span(&matching.brace_token.span.close())),
            ExprKind::OneOf(self.module.add_operands(values)),
        )
    }

    fn loop_expression(&mut self, keyword: Span, body: &syn::Block, head: impl FnOnce(&mut Self)) -> (Span, ExprKind) {
        self.count_branch();
        let header = Span { end: span(&body.brace_token.span.open()).start, ..keyword };
        let body = self.in_block(BlockKind::Loop, |this| {
            this.module.loop_headers.push((this.block, header));
            head(this);
            this.braced(None, body)
        });
        (between(keyword, self.span_of(body)), ExprKind::Other)
    }

    fn assignment(&mut self, target: ExprId, value: ExprId, kind: WriteKind) -> ExprKind {
        self.module.add_write(target, Some(value), None, kind);
        ExprKind::Other
    }

    fn operation(&mut self, node: &syn::ExprBinary) -> (Span, ExprKind) {
        let (left, right) = (self.expr(&node.left), self.expr(&node.right));
        let compare = |operator| ExprKind::Compare { left, operator, right };
        let kind = match node.op {
            BinOp::And(_) => ExprKind::And(left, right),
            BinOp::Or(_) => ExprKind::Or(left, right),
            BinOp::Eq(_) => compare(Comparison::Equal),
            BinOp::Ne(_) => compare(Comparison::NotEqual),
            BinOp::Lt(_) | BinOp::Le(_) | BinOp::Gt(_) | BinOp::Ge(_) => compare(Comparison::Order),
            _ if self.slice(span(&node.op)).ends_with('=') => self.assignment(left, right, WriteKind::Update),
            _ => ExprKind::Other,
        };
        (between(self.span_of(left), self.span_of(right)), kind)
    }

    /// Lowers a prefix expression: `sign`, then `operand`.
    fn unary(&mut self, sign: Span, operand: &E, kind: impl FnOnce(ExprId) -> ExprKind) -> (Span, ExprKind) {
        let inner = self.expr(operand);
        (between(sign, self.span_of(inner)), kind(inner))
    }

    /// Lowers a postfix expression: `operand`, then a suffix that ends at `end`.
    fn postfix(
        &mut self,
        operand: &E,
        end: Span,
        kind: impl FnOnce(&mut Self, ExprId) -> ExprKind,
    ) -> (Span, ExprKind) {
        let inner = self.expr(operand);
        (between(self.span_of(inner), end), kind(self, inner))
    }

    fn exit_expression(
        &mut self,
        keyword: Span,
        value: Option<&E>,
        kind: fn(Option<ExprId>) -> StatementKind,
    ) -> (Span, ExprKind) {
        let value = value.map(|value| self.expr(value));
        let whole = between(keyword, value.map_or(keyword, |value| self.span_of(value)));
        // A closure's `return` leaves only the closure.
        let is_in_closure = self.module.enclosing_in_body(self.block).any(|kind| *kind == BlockKind::Lambda);
        self.statement(whole, if is_in_closure { StatementKind::Other } else { kind(value) });
        (whole, ExprKind::Other)
    }

    pub fn expr(&mut self, expr: &E) -> ExprId {
        let first = self.next_id();
        let (whole, kind) = match expr {
            E::Path(node) => return self.path(node.qself.as_ref(), &node.path, true).0,
            E::MethodCall(node) => return self.method_call(node),
            E::Macro(node) => return self.macro_call(&node.mac),
            E::Closure(node) => return self.closure(node, Part::Unknown),
            E::Block(node) => return self.braced(None, &node.block),
            E::Const(node) => return self.braced(Some(span(&node.const_token)), &node.block),
            E::Group(node) => return self.expr(&node.expr),
            E::Unsafe(node) => {
                let block = self.braced(Some(span(&node.unsafe_token)), &node.block);
                self.module.unsafe_blocks.push(self.span_of(block));
                return block;
            }
            E::Call(node) => {
                let (callee, args) = (self.expr(&node.func), self.arguments(&node.args, Self::expr));
                let whole = between(self.span_of(callee), span(&node.paren_token.span.close()));
                return self.call(first, whole, callee, args);
            }
            E::Struct(node) => return self.struct_literal(node),
            E::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
                (span(text), self.module.add_text(text.value(), false))
            }
            E::Lit(node) => (span(&node.lit), ExprKind::Literal),
            E::If(node) => self.if_expression(node),
            E::Match(node) => self.match_expression(node),
            E::Binary(node) => self.operation(node),
            E::Assign(node) => {
                let (target, value) = (self.expr(&node.left), self.expr(&node.right));
                (between(self.span_of(target), self.span_of(value)), self.assignment(target, value, WriteKind::Assign))
            }
            E::Let(node) => {
                let subject = self.expr(&node.expr);
                let of = self.part(Part::Whole(subject));
                self.pattern(&node.pat, of);
                (
                    between(span(&node.let_token), self.span_of(subject)),
                    ExprKind::Matches { subject, pattern: span(&node.pat).into() },
                )
            }
            E::Loop(node) => self.loop_expression(span(&node.loop_token), &node.body, |_| {}),
            E::While(node) => {
                self.loop_expression(span(&node.while_token), &node.body, |this| _ = this.expr(&node.cond))
            }
            E::ForLoop(node) => {
                let items = Part::Whole(self.expr(&node.expr));
                let each = Part::Each(self.part(items));
                let each = self.part(each);
                self.loop_expression(span(&node.for_token), &node.body, |this| this.pattern(&node.pat, each))
            }
            E::Async(node) => {
                let body = self.in_block(BlockKind::Lambda, |this| this.braced(None, &node.block));
                (between(span(&node.async_token), self.span_of(body)), ExprKind::Other)
            }
            E::Return(node) => {
                self.exit_expression(span(&node.return_token), node.expr.as_deref(), StatementKind::Return)
            }
            E::Break(node) => {
                self.exit_expression(span(&node.break_token), node.expr.as_deref(), |_| StatementKind::Jump)
            }
            E::Continue(node) => self.exit_expression(span(&node.continue_token), None, |_| StatementKind::Jump),
            E::Reference(node) => self.unary(span(&node.and_token), &node.expr, ExprKind::Through),
            E::RawAddr(node) => self.unary(span(&node.and_token), &node.expr, |_| ExprKind::Other),
            E::Unary(node) => self.unary(span(&node.op), &node.expr, |inner| match node.op {
                syn::UnOp::Not(_) => ExprKind::Not(inner),
                syn::UnOp::Deref(_) => ExprKind::Through(inner),
                _ => ExprKind::Other,
            }),
            E::Try(node) => self.postfix(&node.expr, span(&node.question_token), |_, inner| ExprKind::Try(inner)),
            E::Await(node) => self.postfix(&node.base, span(&node.await_token), |_, inner| ExprKind::Await(inner)),
            E::Field(node) => self.postfix(&node.base, span(&node.member), |_, object| ExprKind::Attribute {
                object,
                name: span(&node.member).into(),
            }),
            E::Index(node) => self.postfix(&node.expr, span(&node.bracket_token.span.close()), |this, object| {
                ExprKind::Index { object, key: this.expr(&node.index) }
            }),
            E::Cast(node) => {
                self.postfix(&node.expr, span(&node.ty), |this, _| ExprKind::Through(this.written_type(&node.ty)))
            }
            E::Paren(node) => (span(&node.paren_token.span.join()), ExprKind::Through(self.expr(&node.expr))),
            E::Tuple(node) => {
                let items = node.elems.iter().map(|item| self.expr(item)).collect();
                (span(&node.paren_token.span.join()), ExprKind::Sequence(self.module.add_operands(items)))
            }
            E::Array(node) => {
                let items: Vec<ExprId> = node.elems.iter().map(|item| self.expr(item)).collect();
                let kind = items.first().copied().map_or(ExprKind::Other, ExprKind::Comprehension);
                (span(&node.bracket_token.span.join()), kind)
            }
            E::Repeat(node) => {
                let (item, _) = (self.expr(&node.expr), self.expr(&node.len));
                (span(&node.bracket_token.span.join()), ExprKind::Comprehension(item))
            }
            E::Range(node) => {
                let [start, end] = [&node.start, &node.end].map(|side| side.as_ref().map(|side| self.expr(side)));
                let [start, end] = [start, end].map(|side| side.map_or(span(&node.limits), |side| self.span_of(side)));
                (between(start, end), ExprKind::Range)
            }
            other => (span(other), ExprKind::Other),
        };
        self.push(first, whole, kind)
    }

    /// Lowers a struct literal as a call of the type, with a keyword argument for each field.
    fn struct_literal(&mut self, node: &syn::ExprStruct) -> ExprId {
        let first = self.next_id();
        let (callee, _) = self.path(node.qself.as_ref(), &node.path, false);
        let field = |field: &syn::FieldValue| Argument {
            keyword: Some(span(&field.member).into()),
            ..Argument::positional(self.expr(&field.expr))
        };
        let mut args = node.fields.iter().map(field).collect_vec();
        args.extend(node.rest.as_ref().map(|rest| Argument { keyword: None, is_spread: true, value: self.expr(rest) }));
        self.call(first, between(self.span_of(callee), span(&node.brace_token.span.close())), callee, args)
    }
}

/// The attributes of `expr`, for the kinds of expression that can be statements under a `cfg`.
fn attributes_of(expr: &E) -> &[syn::Attribute] {
    match expr {
        E::Block(syn::ExprBlock { attrs, .. })
        | E::Unsafe(syn::ExprUnsafe { attrs, .. })
        | E::If(syn::ExprIf { attrs, .. })
        | E::Match(syn::ExprMatch { attrs, .. })
        | E::ForLoop(syn::ExprForLoop { attrs, .. })
        | E::Call(syn::ExprCall { attrs, .. })
        | E::MethodCall(syn::ExprMethodCall { attrs, .. })
        | E::Macro(syn::ExprMacro { attrs, .. })
        | E::Try(syn::ExprTry { attrs, .. })
        | E::Return(syn::ExprReturn { attrs, .. }) => attrs,
        _ => &[],
    }
}
