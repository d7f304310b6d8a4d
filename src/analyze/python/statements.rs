use super::definitions::{docstring, string_statement};
use super::lower::{Lowering, ScopeKind};
use super::syntax::span;
use crate::model::*;
use crate::prelude::*;
use ruff_python_ast::{self as ast, Expr as Node, Stmt};

impl Lowering<'_, '_> {
    pub fn module_body(&mut self, body: &[Stmt]) {
        self.module.doc = docstring(body).map(|(doc, _)| doc);
        let preamble = body.iter().take_while(|it| matches!(it, Stmt::Expr(_) | Stmt::Import(_) | Stmt::ImportFrom(_)));
        self.module.late_doc = preamble.skip(1).find_map(string_statement);
        self.suite(body);
    }

    pub fn suite(&mut self, body: &[Stmt]) {
        let (mut assigned, mut defined) = (0..0, 0..0);
        for statement in body {
            let (writes, symbols) = (self.module.writes.len(), self.module.symbols.len());
            self.statement(statement);
            if !assigned.is_empty()
                && let Some(doc) = string_statement(statement)
            {
                for symbol in &mut self.module.symbols[defined] {
                    symbol.doc = Some(doc.clone());
                }
                let text = TextId::new(self.module.texts.len() as u32 - 1);
                self.module.writes[assigned].iter_mut().for_each(|write| write.doc = Some(text));
            }
            (assigned, defined) = match statement {
                Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) | Stmt::TypeAlias(_) => {
                    (writes..self.module.writes.len(), symbols..self.module.symbols.len())
                }
                _ => (0..0, 0..0),
            };
        }
    }

    fn statement(&mut self, node: &Stmt) {
        match node {
            // The parser makes one up for a decorator at which the file was cut.
            Stmt::FunctionDef(function) if function.name.is_empty() => {}
            Stmt::FunctionDef(function) => self.function(node, function),
            Stmt::ClassDef(class) => self.class(node, class),
            Stmt::If(it) => self.if_statement(it),
            Stmt::For(it) => self.loop_statement(node, Some(&it.target), &it.iter, [&it.body, &it.orelse]),
            Stmt::While(it) => self.loop_statement(node, None, &it.test, [&it.body, &it.orelse]),
            Stmt::Try(it) => self.try_statement(it),
            Stmt::With(it) => self.with_statement(it),
            Stmt::Match(it) => self.match_statement(it),
            _ => {
                let kind = self.simple_statement(node);
                self.module.statements.push(Statement { span: span(node), block: self.block, kind });
            }
        }
    }

    fn simple_statement(&mut self, node: &Stmt) -> StatementKind {
        let whole = span(node);
        match node {
            Stmt::Expr(it) => return StatementKind::Expression(self.expr(&it.value)),
            Stmt::Return(it) => return StatementKind::Return(self.optional_expr(it.value.as_deref())),
            Stmt::Raise(it) => {
                let raised = self.optional_expr(it.exc.as_deref());
                self.optional_expr(it.cause.as_deref());
                return StatementKind::Raise(raised);
            }
            Stmt::Assert(it) => {
                let test = self.expr(&it.test);
                let message = it.msg.as_ref().map(|it| self.in_block(BlockKind::Else(test), |this| this.expr(it)));
                return StatementKind::Assert { test, message };
            }
            Stmt::Assign(it) => {
                let source = Source::Value { value: Some(self.expr(&it.value)), annotation: None };
                it.targets.iter().rev().for_each(|target| self.assign_in(target, whole.end, source, Some(whole)));
            }
            Stmt::AnnAssign(it) => {
                let annotation = Some(self.expr(&it.annotation));
                let source = Source::Value { value: self.optional_expr(it.value.as_deref()), annotation };
                self.assign_in(&it.target, whole.end, source, Some(whole));
            }
            Stmt::AugAssign(it) => {
                let (value, target) = (self.expr(&it.value), self.expr(&it.target));
                if it.target.is_name_expr() {
                    self.bind(span(&*it.target), whole.end, None, Source::Updated(target));
                }
                self.module.add_write(target, Some(value), None, WriteKind::Update);
            }
            Stmt::TypeAlias(it) => self.type_alias(it),
            Stmt::Import(it) => self.import(whole, None, 0, &it.names),
            Stmt::ImportFrom(it) => self.import(whole, Some(it.module.as_deref().unwrap_or("")), it.level, &it.names),
            Stmt::Global(it) => it.names.iter().for_each(|name| self.declare_global(span(name))),
            Stmt::Nonlocal(it) => it.names.iter().for_each(|name| self.declare_nonlocal(span(name))),
            Stmt::Delete(it) => it.targets.iter().for_each(|target| self.delete(target)),
            _ => {}
        }
        match node {
            Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) | Stmt::TypeAlias(_) => StatementKind::Assignment,
            Stmt::Import(_) | Stmt::ImportFrom(_) => StatementKind::Import,
            Stmt::Break(_) | Stmt::Continue(_) => StatementKind::Jump,
            _ => StatementKind::Other,
        }
    }

    fn delete(&mut self, node: &Node) {
        if let Some(items) = items_of(node) {
            return items.iter().for_each(|item| self.delete(item));
        }
        let target = self.expr(node);
        self.module.add_write(target, None, None, WriteKind::Delete);
    }

    /// Binds the names in a target that defines no symbol, such as a loop's.
    pub fn assign(&mut self, target: &Node, at: u32, source: Source) {
        self.assign_in(target, at, source, None);
    }

    fn assign_in(&mut self, target: &Node, at: u32, source: Source, statement: Option<Span>) {
        if let Node::Starred(starred) = target {
            return self.assign_in(&starred.value, at, source, statement);
        }
        let Some(targets) = items_of(target) else {
            let expr = self.expr(target);
            return self.assign_to(expr, at, source, statement);
        };
        let starred = targets.iter().position(Node::is_starred_expr);
        let value = if let Source::Value { value, .. } = source { value } else { None };
        for (position, item) in targets.iter().enumerate() {
            let part = match value.filter(|_| starred.is_none()).map(|value| (value, self.module[value].kind)) {
                Some((_, ExprKind::Sequence(items))) if self.module.items(items).len() == targets.len() => {
                    Source::Value { value: Some(self.module.items(items)[position]), annotation: None }
                }
                Some((value, _)) => Source::Unpacked { value, position: position as u32 },
                None if let Some(part) = self.element_part(source, position).filter(|_| starred.is_none()) => part,
                None => self.part(source, |whole| match starred.filter(|&starred| starred <= position) {
                    Some(starred) if starred == position => Part::Rest(whole),
                    Some(_) => Part::Each(whole),
                    None => Part::Position(whole, position as u32),
                }),
            };
            self.assign_in(item, at, part, statement);
        }
    }

    /// Assigns to one name, attribute or item.
    fn assign_to(&mut self, target: ExprId, at: u32, source: Source, statement: Option<Span>) {
        let (value, annotation) = match source {
            Source::Value { value, annotation } => (value, annotation),
            _ => (None, None),
        };
        if let Expr { kind: ExprKind::Name(_), span: name, .. } = self.module[target] {
            let defines = statement.filter(|_| matches!(self.scope_kind(), ScopeKind::Module | ScopeKind::Class));
            let symbol = defines.map(|span| self.variable_symbol(name, span, value, annotation));
            self.bind(name, at, symbol, source);
        }
        self.note_assigned_doc(target, value);
        self.module.add_write(target, value, annotation, WriteKind::Assign);
        self.module.writes.last_mut().into_iter().for_each(|write| write.source = source);
    }

    /// `name.__doc__ = "…"` documents a variable, such as one that holds a `partial`.
    fn note_assigned_doc(&mut self, target: ExprId, value: Option<ExprId>) {
        let ExprKind::Attribute { object, name } = self.module[target].kind else { return };
        let is_doc = self.slice(name.into()) == "__doc__" && self.scope_kind() == ScopeKind::Module;
        let Some(doc) = value.filter(|_| is_doc).and_then(|value| self.module.plain_text(value)).map(super::clean_doc)
        else {
            return;
        };
        let name = self.slice(self.module[object].span);
        let variable = self.module.symbols.iter_mut().rfind(|symbol| symbol.name == name);
        if let Some(variable) = variable.filter(|symbol| !symbol.kind.is_definition()) {
            variable.doc = Some(doc);
        }
    }

    /// A part of what `whole` gives.
    fn part(&mut self, whole: Source, take: impl FnOnce(PartId) -> Part) -> Source {
        let mut add = |part: Part| {
            self.module.parts.push(part);
            PartId::new(self.module.parts.len() as u32 - 1)
        };
        let whole = match whole {
            Source::Part(part) => part,
            Source::Value { value: Some(value), .. } => add(Part::Whole(value)),
            Source::Unpacked { value, position } => {
                let outer = add(Part::Whole(value));
                add(Part::Position(outer, position))
            }
            Source::Element(items) => {
                let outer = add(Part::Whole(items));
                add(Part::Each(outer))
            }
            _ => return Source::Unknown,
        };
        Source::Part(add(take(whole)))
    }

    /// The source of the target at `position` in `for i, x in enumerate(xs)` or `for x, y in zip(xs, ys)`.
    fn element_part(&self, source: Source, position: usize) -> Option<Source> {
        let Source::Element(items) = source else { return None };
        let call = self.module.as_call(items)?;
        let argument = match self.slice(self.module[call.callee].span) {
            "enumerate" if position == 1 => call.args.first(),
            "zip" if call.args.iter().all(|arg| !arg.is_spread) => call.args.get(position),
            _ => None,
        };
        argument.map(|arg| Source::Element(arg.value))
    }

    fn import(&mut self, statement: Span, from: Option<&str>, level: u32, items: &[ast::Alias]) {
        for item in items {
            let id = ImportId::new(self.module.imports.len() as u32);
            let written = span(item.asname.as_ref().unwrap_or(&item.name));
            // `import a.b` binds `a`.
            let first = self.slice(written).split(['.', ' ', '\t', '\\']).next().unwrap_or_default();
            if first != "*" {
                let bound = Span { end: written.start + first.len() as u32, ..written };
                self.bind(bound, statement.end, None, Source::Import(id));
            }
            let (module, name) = (from.unwrap_or(&item.name).to_owned(), from.map(|_| item.name.to_string()));
            let (alias, span, block) = (item.asname.as_ref().map(ToString::to_string), span(item), self.block);
            self.module.imports.push(Import { module, level, name, alias, span, block, ..Import::default() });
        }
    }

    fn if_statement(&mut self, node: &ast::StmtIf) {
        let outer = self.block;
        let clauses = node.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body));
        for (condition, body) in once((Some(&*node.test), &node.body)).chain(clauses) {
            let Some(condition) = condition else {
                self.suite(body);
                continue;
            };
            self.count_branch();
            let test = self.expr(condition);
            self.in_block(BlockKind::If(test), |this| {
                if this.scope_kind() == ScopeKind::Module && this.is_main_test(test) {
                    this.module.main_block.get_or_insert(this.block);
                }
                this.suite(body);
            });
            self.open_block(BlockKind::Else(test));
        }
        self.block = outer;
    }

    fn is_main_test(&self, test: ExprId) -> bool {
        let ExprKind::Compare { left, operator: Comparison::Equal, right } = self.module[test].kind else {
            return false;
        };
        [(left, right), (right, left)].iter().any(|&(name, value)| {
            self.slice(self.module[name].span) == "__name__" && self.module.plain_text(value) == Some("__main__")
        })
    }

    /// With a `target`, `head` gives the items of a `for`. Otherwise it is the test of a `while`.
    fn loop_statement(&mut self, node: &Stmt, target: Option<&Node>, head: &Node, [body, otherwise]: [&[Stmt]; 2]) {
        self.count_branch();
        let items = target.map(|target| (target, self.expr(head)));
        let is_async = matches!(node, Stmt::For(it) if it.is_async);
        self.module.async_subjects.extend(items.filter(|_| is_async).map(|(_, items)| items));
        self.in_block(BlockKind::Loop, |this| {
            let header = Span { end: this.syntax.bracketed(head, node).end, ..span(node) };
            this.module.loop_headers.push((this.block, header));
            match items {
                Some((target, items)) => this.assign(target, span(head).end, Source::Element(items)),
                None => _ = this.expr(head),
            }
            this.suite(body);
        });
        self.afterwards(otherwise);
    }

    fn afterwards(&mut self, body: &[Stmt]) {
        if !body.is_empty() {
            self.in_block(BlockKind::Afterwards, |this| this.suite(body));
        }
    }

    fn try_statement(&mut self, node: &ast::StmtTry) {
        let protected = self.in_block(BlockKind::Try(Box::default()), |this| {
            this.suite(&node.body);
            this.block
        });
        let handlers = node.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(it)| self.handler(it)).collect();
        self.module[protected].kind = BlockKind::Try(handlers);
        self.afterwards(&node.orelse);
        self.module.finally_spans.extend(node.finalbody.first().map(|it| Span { start: span(it).start, ..span(node) }));
        self.suite(&node.finalbody);
    }

    fn handler(&mut self, clause: &ast::ExceptHandlerExceptHandler) -> Handler {
        self.count_branch();
        let types = self.optional_expr(clause.type_.as_deref());
        self.in_block(BlockKind::Except(types), |this| {
            if let (Some(types), Some(alias)) = (types, clause.name.as_ref().map(span)) {
                let target = this.expr_at(alias, |_| ExprKind::Name(None));
                this.assign_to(target, alias.end, Source::Caught(types), None);
            }
            this.suite(&clause.body);
            Handler { types, block: this.block }
        })
    }

    fn with_statement(&mut self, node: &ast::StmtWith) {
        let enter = |item: &ast::WithItem| {
            let manager = self.expr(&item.context_expr);
            self.module.async_subjects.extend(node.is_async.then_some(manager));
            item.optional_vars.iter().for_each(|target| self.assign(target, span(item).end, Source::Entered(manager)));
            manager
        };
        let managers = node.items.iter().map(enter).collect();
        self.in_block(BlockKind::With(managers), |this| this.suite(&node.body));
    }

    fn match_statement(&mut self, node: &ast::StmtMatch) {
        let subject = self.expr(&node.subject);
        for case in &node.cases {
            self.count_branch();
            self.in_block(BlockKind::Case { subject, pattern: span(&case.pattern) }, |this| {
                this.pattern(&case.pattern);
                if let Some(guard) = this.optional_expr(case.guard.as_deref()) {
                    this.open_block(BlockKind::If(guard));
                }
                this.suite(&case.body);
            });
        }
    }

    /// Binds what a pattern captures, and reads the classes and constants that it names.
    fn pattern(&mut self, node: &ast::Pattern) {
        use ast::Pattern::*;
        let (named, parts, captured): (Vec<&Node>, Vec<&ast::Pattern>, _) = match node {
            MatchValue(it) => (vec![&it.value], Vec::new(), None),
            MatchSingleton(_) => return,
            MatchSequence(ast::PatternMatchSequence { patterns, .. })
            | MatchOr(ast::PatternMatchOr { patterns, .. }) => (Vec::new(), patterns.iter().collect(), None),
            MatchMapping(it) => (it.keys.iter().collect(), it.patterns.iter().collect(), it.rest.as_ref()),
            MatchClass(ast::PatternMatchClass { cls, arguments, .. }) => {
                let keywords = arguments.keywords.iter().map(|keyword| &keyword.pattern);
                (vec![cls], arguments.patterns.iter().chain(keywords).collect(), None)
            }
            MatchStar(it) => (Vec::new(), Vec::new(), it.name.as_ref()),
            MatchAs(it) => (Vec::new(), it.pattern.as_deref().into_iter().collect(), it.name.as_ref()),
        };
        self.other(named.into_iter().filter(|it| it.is_name_expr() || it.is_attribute_expr()));
        parts.into_iter().for_each(|part| self.pattern(part));
        captured.map(span).into_iter().for_each(|name| _ = self.bind(name, name.end, None, Source::Unknown));
    }
}

/// The targets in a tuple or list of them.
fn items_of(target: &Node) -> Option<&[Node]> {
    match target {
        Node::Tuple(ast::ExprTuple { elts, .. }) | Node::List(ast::ExprList { elts, .. }) => Some(elts),
        _ => None,
    }
}
