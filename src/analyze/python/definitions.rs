//! Functions, classes, type aliases and the variables of modules and classes.

use super::lower::{Lowering, ScopeKind};
use super::strings::clean_doc;
use super::syntax::span;
use crate::model::*;
use crate::prelude::*;
use ruff_python_ast::{self as ast, AnyParameterRef};
use unicode_normalization::UnicodeNormalization;

/// Python compares identifiers in NFKC form, so `ﬁle` is `file`.
fn normalised(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfkc().collect() }
}

/// The cleaned text of a statement that is only a string.
pub fn string_statement(statement: &ast::Stmt) -> Option<String> {
    Some(clean_doc(statement.as_expr_stmt()?.value.as_string_literal_expr()?.value.to_str()))
}

pub fn docstring(body: &[ast::Stmt]) -> Option<(String, Span)> {
    Some((string_statement(body.first()?)?, span(body.first()?)))
}

/// In the order in which they are written.
pub fn parameters(list: &ast::Parameters) -> impl Iterator<Item = (ParamKind, AnyParameterRef<'_>)> {
    let plain = |kind| move |param| (kind, AnyParameterRef::NonVariadic(param));
    let variadic = |kind| move |param| (kind, AnyParameterRef::Variadic(param));
    chain!(
        list.posonlyargs.iter().map(plain(ParamKind::PositionalOnly)),
        list.args.iter().map(plain(ParamKind::Positional)),
        list.vararg.as_deref().map(variadic(ParamKind::VarPositional)),
        list.kwonlyargs.iter().map(plain(ParamKind::KeywordOnly)),
        list.kwarg.as_deref().map(variadic(ParamKind::VarKeyword))
    )
}

impl Lowering<'_, '_> {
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
        SymbolId::new(self.module.symbols.len() as u32 - 1)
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

    pub fn type_alias(&mut self, node: &ast::StmtTypeAlias) {
        let (name, whole, value) = (span(&*node.name), span(node), Some(self.expr(&node.value)));
        let target = self.expr(&node.name);
        self.module.add_write(target, value, None, WriteKind::Assign);
        let symbol = self.add_symbol(name, SymbolKind::TypeAlias, whole, whole.start);
        self.module[symbol].value = value;
        self.bind(name, whole.end, Some(symbol), Source::Value { value, annotation: None });
    }

    pub fn class(&mut self, statement: &ast::Stmt, node: &ast::StmtClassDef) {
        let id = self.open_definition(statement, &node.name, SymbolKind::Class, &node.decorator_list);
        self.module[id].bases = node.arguments.as_ref().map(|list| self.arguments(list).into()).unwrap_or_default();
        let last = node.arguments.as_deref().map(span).or(node.type_params.as_deref().map(span));
        self.module[id].header.end = last.unwrap_or(span(&node.name)).end;
        self.close_definition(id, &node.name, Vec::new(), &node.body);
    }

    pub fn function(&mut self, statement: &ast::Stmt, node: &ast::StmtFunctionDef) {
        let kind = if self.scope_kind() == ScopeKind::Class { SymbolKind::Method } else { SymbolKind::Function };
        let id = self.open_definition(statement, &node.name, kind, &node.decorator_list);
        let params = parameters(&node.parameters).map(|(kind, param)| self.parameter(kind, param)).collect();
        self.module[id].annotation = self.optional_expr(node.returns.as_deref());
        let last = node.returns.as_ref().map(|returns| self.syntax.bracketed(returns, node));
        self.module[id].header.end = last.unwrap_or(span(&*node.parameters)).end;
        self.module[id].is_async = node.is_async;
        self.apply_decorators(id);
        self.close_definition(id, &node.name, params, &node.body);
    }

    fn open_definition(
        &mut self,
        statement: &ast::Stmt,
        name: &ast::Identifier,
        kind: SymbolKind,
        decorators: &[ast::Decorator],
    ) -> SymbolId {
        let keyword = self.syntax.keyword_start(statement);
        let id = self.add_symbol(span(name), kind, span(statement), keyword);
        self.module[id].header.start = keyword;
        self.module[id].decorators = decorators.iter().map(|decorator| self.expr(&decorator.expression)).collect();
        id
    }

    fn close_definition(
        &mut self,
        id: SymbolId,
        name: &ast::Identifier,
        params: Vec<(Span, Param)>,
        body: &[ast::Stmt],
    ) {
        (self.module[id].doc, self.module[id].doc_span) = docstring(body).unzip();
        self.bind(span(name), self.module[id].span.end, Some(id), Source::Definition);
        let scope = if self.module[id].kind == SymbolKind::Class { ScopeKind::Class } else { ScopeKind::Function };
        self.in_scope(scope, BlockKind::Body, |this| {
            let block = this.block;
            this.module[block].symbol = Some(id);
            this.module[id].body = Some(block);
            let bound = |(position, (name, param)): (u32, (Span, Param))| {
                let source = Source::Param { function: id, position };
                Param { variable: this.bind(name, this.module[id].header.end, None, source), ..param }
            };
            this.module[id].params = (0..).zip(params).map(bound).collect();
            this.suite(body);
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

    fn parameter(&mut self, kind: ParamKind, node: AnyParameterRef) -> (Span, Param) {
        let (annotation, default) = (self.optional_expr(node.annotation()), self.optional_expr(node.default()));
        let param =
            Param { name: node.name().as_str().into(), kind, annotation, default, variable: VariableId::default() };
        (span(node.name()), param)
    }
}
