//! Functions, classes, type aliases and the variables of modules and classes.

use super::lower::{Lowering, ScopeKind};
use super::strings::{clean_doc, literal_value};
use super::syntax::{Field, Kind, Node};
use crate::model::*;
use unicode_normalization::UnicodeNormalization;

/// Python compares identifiers in NFKC form, so `ﬁle` is `file`.
fn normalised(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfkc().collect() }
}

impl Lowering<'_, '_> {
    /// The cleaned text of a statement that is only a string.
    pub fn string_statement(&self, statement: Node) -> Option<String> {
        let mut node = statement.first().filter(|_| statement.kind() == Kind::ExpressionStatement)?;
        if node.span() != statement.span() {
            return None;
        }
        while node.kind() == Kind::Parenthesized {
            node = node.first()?;
        }
        if !matches!(node.kind(), Kind::String | Kind::Concatenated) {
            return None;
        }
        literal_value(self.source(node)).filter(|text| !text.is_formatted).map(|text| clean_doc(&text.value))
    }

    pub fn docstring(&self, body: Node) -> Option<(String, Span)> {
        let first = body.first()?;
        Some((self.string_statement(first)?, first.span()))
    }

    fn add_symbol(&mut self, name: Span, kind: SymbolKind, span: Span, keyword: u32) -> SymbolId {
        let parent = self.current_symbol();
        let short = normalised(self.slice(name));
        let first_expr = self.module.exprs.len() as u32;
        self.module.symbols.push(Symbol {
            name: parent.map_or_else(|| short.clone(), |parent| format!("{}.{short}", self.module[parent].name)),
            kind,
            line: self.module.line_at(keyword),
            span,
            header: span,
            block: self.block,
            parent,
            is_local: parent.is_some_and(|id| self.module[id].is_local || self.module[id].kind.is_function()),
            exprs: (first_expr, first_expr),
            ..Symbol::default()
        });
        SymbolId(self.module.symbols.len() as u32 - 1)
    }

    pub fn variable_symbol(
        &mut self,
        name: Span,
        statement: Span,
        value: Option<ExprId>,
        annotation: Option<ExprId>,
    ) -> SymbolId {
        let text = self.slice(name);
        let kind = if annotation.is_some_and(|expr| self.slice(self.module[expr].span).ends_with("TypeAlias")) {
            SymbolKind::TypeAlias
        } else if self.scope_kind() == ScopeKind::Class {
            SymbolKind::Attribute
        } else if text.chars().any(char::is_uppercase) && !text.chars().any(char::is_lowercase) {
            SymbolKind::Constant
        } else {
            SymbolKind::Variable
        };
        let id = self.add_symbol(name, kind, statement, statement.start);
        (self.module[id].value, self.module[id].annotation) = (value, annotation);
        id
    }

    pub fn type_alias(&mut self, node: Node) -> Option<()> {
        let left = node.field(Field::Left)?.first()?;
        let name = if left.kind() == Kind::GenericType { left.first()? } else { left };
        let value = self.optional_expr(node.field(Field::Right));
        let target = self.expr(name);
        self.module.add_write(target, value, None, WriteKind::Assign);
        let symbol = self.add_symbol(name.span(), SymbolKind::TypeAlias, node.span(), node.span().start);
        self.module[symbol].value = value;
        self.bind(name.span(), node.span().end, Some(symbol), Source::Value { value, annotation: None });
        Some(())
    }

    pub fn definition(&mut self, whole: Node) {
        let node = whole.field(Field::Definition).unwrap_or(whole);
        let (Some(name), Some(body)) = (node.field(Field::Name), node.field(Field::Body)) else { return };
        let is_class = node.kind() == Kind::Class;
        let span = Span { start: whole.span().start, end: node.code_end().max(name.span().end) };
        let kind = match self.scope_kind() {
            _ if is_class => SymbolKind::Class,
            ScopeKind::Class => SymbolKind::Method,
            _ => SymbolKind::Function,
        };
        let id = self.add_symbol(name.span(), kind, span, node.span().start);
        let decorators = whole.children().filter(|child| child.kind() == Kind::Decorator).filter_map(Node::first);
        self.module[id].decorators = decorators.map(|decorator| self.expr(decorator)).collect();
        self.module[id].bases = node.field(Field::Superclasses).map(|list| self.arguments(list)).unwrap_or_default();
        let params = node.field(Field::Parameters).map(|list| self.parameters(list)).unwrap_or_default();
        self.module[id].annotation = self.optional_expr(node.field(Field::ReturnType));
        let header_end = node.children().filter(|part| part.role() != Field::Body).last().unwrap_or(name).span().end;
        self.module[id].header = Span { start: node.span().start, end: header_end };
        self.module[id].is_async = self.source(node).starts_with("async");
        (self.module[id].doc, self.module[id].doc_span) = self.docstring(body).unzip();
        if !is_class {
            self.apply_decorators(id);
        }
        self.bind(name.span(), span.end, Some(id), Source::Definition);
        self.in_scope(if is_class { ScopeKind::Class } else { ScopeKind::Function }, BlockKind::Body, |this| {
            let block = this.block;
            this.module[block].symbol = Some(id);
            this.module[id].body = Some(block);
            for (position, (name, mut param)) in params.into_iter().enumerate() {
                let source = Source::Param { function: id, position: position as u32 };
                param.variable = this.bind(name, header_end, None, source);
                this.module[id].params.push(param);
            }
            this.suite(Some(body));
        });
        self.module[id].exprs.1 = self.module.exprs.len() as u32;
    }

    /// Applies the decorators that Python itself defines, such as `property` and `classmethod`.
    fn apply_decorators(&mut self, id: SymbolId) {
        let names: Vec<&str> =
            self.module[id].decorators.iter().map(|&expr| self.slice(self.module[expr].span)).collect();
        let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.rsplit('.').next().unwrap_or(name)));
        let symbol = &mut self.module[id];
        symbol.is_overload = has(&["overload"]);
        if symbol.kind != SymbolKind::Method {
            return;
        }
        symbol.is_accessor = has(&["setter", "deleter"]);
        if symbol.is_accessor || has(&["property", "cached_property", "abstractproperty", "getter"]) {
            symbol.kind = SymbolKind::Property;
        }
        let takes_class = matches!(symbol.short_name(), "__new__" | "__init_subclass__" | "__class_getitem__");
        symbol.receiver = if takes_class || has(&["classmethod", "abstractclassmethod"]) {
            Receiver::Class
        } else if has(&["staticmethod", "abstractstaticmethod"]) {
            Receiver::None
        } else {
            Receiver::Instance
        };
    }

    fn parameters(&mut self, list: Node) -> Vec<(Span, Param)> {
        let mut params: Vec<(Span, Param)> = Vec::new();
        let mut plain = ParamKind::Positional;
        for node in list.children() {
            let pattern = match node.kind() {
                Kind::PositionalSeparator => {
                    params.iter_mut().for_each(|(_, param)| param.kind = ParamKind::PositionalOnly);
                    continue;
                }
                Kind::KeywordSeparator => {
                    plain = ParamKind::KeywordOnly;
                    continue;
                }
                Kind::Identifier | Kind::Splat | Kind::DoubleSplat => node,
                _ => node.first().unwrap_or(node),
            };
            let kind = match pattern.kind() {
                Kind::Splat => ParamKind::VarPositional,
                Kind::DoubleSplat => ParamKind::VarKeyword,
                _ => plain,
            };
            if kind == ParamKind::VarPositional {
                plain = ParamKind::KeywordOnly;
            }
            let name = pattern.first().unwrap_or(pattern).span();
            let annotation = self.optional_expr(node.field(Field::Type));
            let default = self.optional_expr(node.field(Field::Value));
            let variable = VariableId::default();
            params.push((name, Param { name: normalised(self.slice(name)), kind, annotation, default, variable }));
        }
        params
    }
}
