use super::lower::{Lowering, ScopeKind};
use super::syntax::{Field, Kind, Node};
use crate::model::*;
use crate::prelude::*;

impl Lowering<'_, '_> {
    pub fn module_body(&mut self, root: Node) {
        self.module.doc = self.docstring(root).map(|(doc, _)| doc);
        let preamble = root
            .children()
            .take_while(|node| matches!(node.kind(), Kind::ExpressionStatement | Kind::Import | Kind::ImportFrom));
        let strings = preamble.take_while(|node| node.first().is_none_or(|child| child.kind() != Kind::Assignment));
        self.module.late_doc = strings.skip(1).find_map(|statement| self.string_statement(statement));
        self.suite(Some(root));
    }

    pub fn suite(&mut self, block: Option<Node>) {
        let mut assigned = self.module.writes.len()..self.module.writes.len();
        let mut defined = self.module.symbols.len()..self.module.symbols.len();
        for statement in block.into_iter().flat_map(Node::children) {
            let (writes, symbols) = (self.module.writes.len(), self.module.symbols.len());
            self.statement(statement);
            let is_simple = statement.kind() == Kind::ExpressionStatement;
            if is_simple
                && !assigned.is_empty()
                && let Some(doc) = self.string_statement(statement)
            {
                for symbol in &mut self.module.symbols[defined.clone()] {
                    symbol.doc = Some(doc.clone());
                }
                let text = TextId(self.module.texts.len() as u32 - 1);
                self.module.writes[assigned.clone()].iter_mut().for_each(|write| write.doc = Some(text));
            }
            let is_assignment = is_simple || statement.kind() == Kind::TypeAlias;
            assigned = writes..if is_assignment { self.module.writes.len() } else { writes };
            defined = symbols..if is_assignment { self.module.symbols.len() } else { symbols };
        }
    }

    fn statement(&mut self, node: Node) {
        match node.kind() {
            Kind::Function | Kind::Class | Kind::Decorated => self.definition(node),
            Kind::If => self.if_statement(node),
            Kind::For | Kind::While => self.loop_statement(node),
            Kind::Try => self.try_statement(node),
            Kind::With => self.with_statement(node),
            Kind::Match => self.match_statement(node),
            // The true position of unparsed code is unknown, so all of it is ignored.
            Kind::Error => {}
            _ => {
                let kind = self.simple_statement(node).unwrap_or(StatementKind::Other);
                self.module.statements.push(Statement { span: node.span(), block: self.block, kind });
            }
        }
    }

    fn simple_statement(&mut self, node: Node) -> Option<StatementKind> {
        let mut children = node.children();
        Some(match node.kind() {
            Kind::ExpressionStatement => match node.first()?.kind() {
                Kind::Assignment | Kind::AugmentedAssignment => {
                    self.assignment(node.first()?, node.span())?;
                    StatementKind::Assignment
                }
                _ => StatementKind::Expression(self.one_or_sequence(children)?),
            },
            Kind::TypeAlias => {
                self.type_alias(node)?;
                StatementKind::Assignment
            }
            Kind::Return => StatementKind::Return(self.optional_expr(children.next())),
            Kind::Raise => {
                let raised = self.optional_expr(children.next());
                self.optional_expr(children.next());
                StatementKind::Raise(raised)
            }
            Kind::Assert => {
                let test = self.expr(children.next()?);
                let message =
                    children.next().map(|child| self.in_block(BlockKind::Else(test), |this| this.expr(child)));
                StatementKind::Assert { test, message }
            }
            Kind::Import | Kind::ImportFrom => {
                self.import(node);
                StatementKind::Import
            }
            Kind::Jump => StatementKind::Jump,
            other => {
                for child in children {
                    match other {
                        Kind::Global => self.declare_global(child.span()),
                        Kind::Nonlocal => self.declare_nonlocal(child.span()),
                        Kind::Delete => self.delete(child),
                        _ => drop(self.expr(child)),
                    }
                }
                StatementKind::Other
            }
        })
    }

    fn delete(&mut self, node: Node) {
        if node.kind() == Kind::Sequence {
            return node.children().for_each(|child| self.delete(child));
        }
        let target = self.expr(node);
        self.module.add_write(target, None, None, WriteKind::Delete);
    }

    /// Lowers `a = b = value`, and returns the value.
    fn assignment(&mut self, node: Node, statement: Span) -> Option<Option<ExprId>> {
        let left = node.field(Field::Left)?;
        let annotation = self.optional_expr(node.field(Field::Type));
        let value = match node.field(Field::Right) {
            Some(right) if matches!(right.kind(), Kind::Assignment | Kind::AugmentedAssignment) => {
                self.assignment(right, statement)?
            }
            right => self.optional_expr(right),
        };
        if node.kind() == Kind::AugmentedAssignment {
            let target = self.expr(left);
            if left.kind() == Kind::Identifier {
                self.bind(left.span(), statement.end, None, Source::Updated(target));
            }
            self.module.add_write(target, value, annotation, WriteKind::Update);
        } else {
            self.assign_in(left, statement.end, Source::Value { value, annotation }, Some(statement));
        }
        Some(value)
    }

    /// Binds the names in a target that defines no symbol, such as a loop's.
    pub fn assign(&mut self, target: Node, at: u32, source: Source) {
        self.assign_in(target, at, source, None);
    }

    fn assign_in(&mut self, target: Node, at: u32, source: Source, statement: Option<Span>) {
        let (value, annotation) = match source {
            Source::Value { value, annotation } => (value, annotation),
            _ => (None, None),
        };
        match target.kind() {
            Kind::Sequence => {
                let is_fixed = target.children().all(|item| item.kind() != Kind::Splat);
                let is_bracketed_name = target.children().count() == 1 && !self.source(target).contains([',', '[']);
                let starred = target.children().position(|item| item.kind() == Kind::Splat);
                for (position, item) in target.children().enumerate() {
                    let part = match value.filter(|_| is_fixed).map(|value| (value, self.module[value].kind)) {
                        _ if is_bracketed_name => source,
                        Some((_, ExprKind::Sequence(items))) if items.len as usize == target.children().count() => {
                            Source::Value { value: Some(self.module.items(items)[position]), annotation: None }
                        }
                        Some((value, _)) => Source::Unpacked { value, position: position as u32 },
                        None if let Some(element) = self.element_part(source, position).filter(|_| is_fixed) => element,
                        None => self.part(source, |whole| match starred.filter(|&starred| starred <= position) {
                            Some(starred) if starred == position => Part::Rest(whole),
                            Some(_) => Part::Each(whole),
                            None => Part::Position(whole, position as u32),
                        }),
                    };
                    self.assign_in(item, at, part, statement);
                }
            }
            Kind::Splat => target.children().for_each(|inner| self.assign_in(inner, at, source, statement)),
            Kind::Parenthesized => target.children().for_each(|inner| self.assign_in(inner, at, source, statement)),
            kind => {
                let expr = self.expr(target);
                if kind == Kind::Identifier {
                    let defines =
                        statement.filter(|_| matches!(self.scope_kind(), ScopeKind::Module | ScopeKind::Class));
                    let symbol = defines.map(|span| self.variable_symbol(target.span(), span, value, annotation));
                    self.bind(target.span(), at, symbol, source);
                }
                self.note_assigned_doc(expr, value);
                self.module.add_write(expr, value, annotation, WriteKind::Assign);
                self.module.writes.last_mut().into_iter().for_each(|write| write.source = source);
            }
        }
    }

    /// `name.__doc__ = "…"` documents a variable, such as one that holds a `partial`.
    fn note_assigned_doc(&mut self, target: ExprId, value: Option<ExprId>) {
        let ExprKind::Attribute { object, name } = self.module[target].kind else { return };
        let is_doc = self.slice(name) == "__doc__" && self.scope_kind() == ScopeKind::Module;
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
            PartId(self.module.parts.len() as u32 - 1)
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

    fn import(&mut self, node: Node) {
        let text = self.text;
        let dotted = |name: Node| name.children().map(|part| &text[part.span().range()]).join(".");
        let (from, level) = match node.field(Field::ModuleName) {
            _ if node.kind() == Kind::Import => (None, 0),
            None => (Some("__future__".to_owned()), 0),
            Some(name) if name.kind() == Kind::DottedName => (Some(dotted(name)), 0),
            Some(relative) => {
                let dots = relative.first().map_or(0, |prefix| self.source(prefix).matches('.').count());
                (Some(relative.child(Kind::DottedName).map(dotted).unwrap_or_default()), dots as u32)
            }
        };

        for item in node.children().filter(|item| item.role() != Field::ModuleName) {
            let (name, bound, alias) = match (item.kind(), item.first()) {
                (Kind::Wildcard, _) => ("*".to_owned(), None, None),
                (Kind::AliasedImport, Some(name)) => {
                    let alias = item.field(Field::Alias);
                    (dotted(name), alias, alias.map(|alias| self.source(alias).to_owned()))
                }
                (_, first) => (dotted(item), first, None),
            };
            let (module, name) = match &from {
                Some(from) => (from.clone(), Some(name)),
                None => (name, None),
            };
            let id = ImportId(self.module.imports.len() as u32);
            if let Some(bound) = bound {
                self.bind(bound.span(), node.span().end, None, Source::Import(id));
            }
            let (span, block) = (item.span(), self.block);
            self.module.imports.push(Import { module, level, name, alias, span, block, ..Import::default() });
        }
    }

    fn if_statement(&mut self, node: Node) {
        let outer = self.block;
        let clauses = node.children().filter(|clause| matches!(clause.kind(), Kind::Elif | Kind::Else));
        for clause in once(node).chain(clauses) {
            let Some(condition) = clause.field(Field::Condition) else {
                self.suite(clause.field(Field::Body));
                continue;
            };
            self.count_branch();
            let test = self.expr(condition);
            self.in_block(BlockKind::If(test), |this| {
                if this.scope_kind() == ScopeKind::Module && this.is_main_test(test) {
                    this.module.main_block.get_or_insert(this.block);
                }
                this.suite(clause.field(Field::Body));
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

    fn loop_statement(&mut self, node: Node) {
        self.count_branch();
        let items = self.optional_expr(node.field(Field::Right));
        self.in_block(BlockKind::Loop, |this| {
            let last = node.field(Field::Right).or(node.field(Field::Condition));
            this.module
                .loop_headers
                .extend(last.map(|last| (this.block, Span { end: last.span().end, ..node.span() })));
            this.optional_expr(node.field(Field::Condition));
            if let (Some(items), Some(target)) = (items, node.field(Field::Left)) {
                this.assign(target, this.module[items].span.end, Source::Element(items));
            }
            this.suite(node.field(Field::Body));
        });
        if let Some(clause) = node.child(Kind::Else) {
            self.in_block(BlockKind::Afterwards, |this| this.suite(clause.field(Field::Body)));
        }
    }

    fn try_statement(&mut self, node: Node) {
        let protected = self.in_block(BlockKind::Try(Vec::new()), |this| {
            this.suite(node.field(Field::Body));
            this.block
        });
        let mut handlers = Vec::new();
        for clause in node.children() {
            match clause.kind() {
                Kind::Except => handlers.push(self.handler(clause)),
                Kind::Else => self.in_block(BlockKind::Afterwards, |this| this.suite(clause.field(Field::Body))),
                Kind::Finally => {
                    self.module.finally_spans.push(clause.span());
                    self.suite(clause.child(Kind::Block));
                }
                _ => {}
            }
        }
        self.module[protected].kind = BlockKind::Try(handlers);
    }

    fn handler(&mut self, clause: Node) -> Handler {
        self.count_branch();
        let pattern = clause.child(Kind::AsPattern);
        let (types, alias) = match pattern {
            Some(pattern) => (self.optional_expr(pattern.first()), pattern.field(Field::Alias).and_then(Node::first)),
            None => (
                self.one_or_sequence(clause.children().filter(|child| child.role() == Field::Value)),
                clause.field(Field::Alias),
            ),
        };
        self.in_block(BlockKind::Except(types), |this| {
            if let (Some(types), Some(alias)) = (types, alias) {
                this.assign(alias, alias.span().end, Source::Caught(types));
            }
            this.suite(clause.child(Kind::Block));
            Handler { types, block: this.block }
        })
    }

    fn with_statement(&mut self, node: Node) {
        let mut managers = Vec::new();
        for item in node.first().into_iter().flat_map(Node::children).filter_map(Node::first) {
            let item = if item.kind() == Kind::Parenthesized { item.first().unwrap_or(item) } else { item };
            let is_named = item.kind() == Kind::AsPattern;
            let manager = self.expr(if is_named { item.first().unwrap_or(item) } else { item });
            if let Some(target) = item.field(Field::Alias).filter(|_| is_named) {
                self.assign(target.first().unwrap_or(target), item.span().end, Source::Entered(manager));
            }
            managers.push(manager);
        }
        self.in_block(BlockKind::With(managers), |this| this.suite(node.field(Field::Body)));
    }

    fn match_statement(&mut self, node: Node) {
        let Some(subject) = self.one_or_sequence(node.children().filter(|child| child.role() == Field::Subject)) else {
            return;
        };
        for case in node.field(Field::Body).into_iter().flat_map(Node::children) {
            let patterns: Vec<Node> = case.children().filter(|child| child.kind() == Kind::CasePattern).collect();
            let (Some(first), Some(last)) = (patterns.first(), patterns.last()) else { continue };
            let pattern = Span { start: first.span().start, end: last.span().end };
            self.count_branch();
            self.in_block(BlockKind::Case { subject, pattern }, |this| {
                patterns.iter().for_each(|&part| this.pattern(part, false));
                if let Some(guard) = this.optional_expr(case.field(Field::Guard).and_then(Node::first)) {
                    this.open_block(BlockKind::If(guard));
                }
                this.suite(case.field(Field::Body));
            });
        }
    }

    /// Binds what a pattern captures, and reads the classes and constants that it names.
    fn pattern(&mut self, node: Node, names_class: bool) {
        match node.kind() {
            Kind::DottedName if names_class || node.children().count() > 1 => {
                let first = self.module.exprs.len();
                let mut chain = None;
                for part in node.children() {
                    let kind =
                        chain.map_or(ExprKind::Name(None), |object| ExprKind::Attribute { object, name: part.span() });
                    chain = Some(self.push_expr(first, Span { start: node.span().start, end: part.span().end }, kind));
                }
            }
            Kind::Identifier => drop(self.bind(node.span(), node.span().end, None, Source::Unknown)),
            Kind::String | Kind::Concatenated => {}
            kind => {
                for (position, child) in node.children().enumerate().skip(usize::from(kind == Kind::KeywordPattern)) {
                    self.pattern(child, kind == Kind::ClassPattern && position == 0);
                }
            }
        }
    }
}
