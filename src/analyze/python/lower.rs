//! The state of the walk from syntax to model: blocks, scopes, and Python's rules for looking up a name.

use super::syntax::Syntax;
use crate::model::*;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScopeKind {
    Module,
    Class,
    Function,
    Comprehension,
}

struct Scope<'t> {
    kind: ScopeKind,
    parent: usize,
    block: BlockId,
    names: FxHashMap<&'t str, VariableId>,
}

pub(super) struct Lowering<'t, 'm> {
    pub text: &'t str,
    pub syntax: &'t Syntax,
    pub module: &'m mut Module,
    pub block: BlockId,
    scope: usize,
    scopes: Vec<Scope<'t>>,
    /// Names and their scopes, resolved at the end, since an assignment anywhere in a function makes a name local.
    names: Vec<(ExprId, usize)>,
    /// Expressions that have no parent so far.
    orphans: Vec<ExprId>,
}

pub(super) fn lower(text: &str, syntax: &Syntax, module: &mut Module) {
    let scope = Scope { kind: ScopeKind::Module, parent: 0, block: MODULE_BLOCK, names: FxHashMap::default() };
    let (names, orphans) = Default::default();
    // Typical code has an expression in every 17 bytes.
    module.exprs.reserve(text.len() / 12);
    let mut lowering =
        Lowering { text, syntax, module, block: MODULE_BLOCK, scope: 0, scopes: vec![scope], names, orphans };
    lowering.module_body(syntax.body());
    lowering.look_up_names();
    module.variables.iter_mut().for_each(|variable| variable.bindings.sort_by_key(|binding| binding.at));
    module.writes.sort_by_key(|write| write.target);
}

impl<'t> Lowering<'t, '_> {
    pub fn slice(&self, span: Span) -> &'t str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn scope_kind(&self) -> ScopeKind {
        self.scopes[self.scope].kind
    }

    pub fn current_symbol(&self) -> Option<SymbolId> {
        self.module[self.block].symbol
    }

    pub fn count_branch(&mut self) {
        if let Some(symbol) = self.module.owner(self.block) {
            self.module[symbol].branches += 1;
        }
    }

    /// Opens a block inside the current one. The caller restores `self.block`.
    pub fn open_block(&mut self, kind: BlockKind) -> BlockId {
        self.block = self.module.add_block(self.block, kind);
        self.block
    }

    pub fn in_block<T>(&mut self, kind: BlockKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.block;
        self.open_block(kind);
        let result = work(self);
        self.block = outer;
        result
    }

    pub fn in_scope<T>(&mut self, kind: ScopeKind, block: BlockKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer_scope, outer_block) = (self.scope, self.block);
        let block = self.open_block(block);
        self.scopes.push(Scope { kind, parent: outer_scope, block, names: FxHashMap::default() });
        self.scope = self.scopes.len() - 1;
        let result = work(self);
        (self.scope, self.block) = (outer_scope, outer_block);
        result
    }

    fn variable_in(&mut self, scope: usize, name: Span) -> VariableId {
        let text = self.slice(name);
        let Scope { names, block, .. } = &mut self.scopes[scope];
        *names.entry(text).or_insert_with(|| self.module.add_variable(name, *block))
    }

    pub fn bind(&mut self, name: Span, at: u32, symbol: Option<SymbolId>, source: Source) -> VariableId {
        let variable = self.variable_in(self.scope, name);
        self.module[variable].bindings.push(Binding { at, block: self.block, symbol, source });
        variable
    }

    /// Binds as `:=` does: outside any comprehension.
    pub fn bind_outside_comprehensions(&mut self, name: Span, at: u32, source: Source) {
        let inner = self.scope;
        while self.scope_kind() == ScopeKind::Comprehension {
            self.scope = self.scopes[self.scope].parent;
        }
        self.bind(name, at, None, source);
        self.scope = inner;
    }

    pub fn declare_global(&mut self, name: Span) {
        let variable = self.variable_in(0, name);
        let text = self.slice(name);
        self.scopes[self.scope].names.insert(text, variable);
    }

    pub fn declare_nonlocal(&mut self, name: Span) {
        let text = self.slice(name);
        let outer = successors(Some(self.scope), |&scope| (scope != 0).then(|| self.scopes[scope].parent));
        let functions: Vec<_> = outer.skip(1).filter(|&scope| self.scopes[scope].kind == ScopeKind::Function).collect();
        let holder = functions.iter().find(|&&scope| self.scopes[scope].names.contains_key(text)).or(functions.first());
        if let Some(&holder) = holder {
            let variable = self.variable_in(holder, name);
            self.scopes[self.scope].names.insert(text, variable);
        }
    }

    /// Adds an expression, and makes it the parent of every parentless expression from index `first` on.
    pub fn push_expr(&mut self, first: usize, span: Span, kind: ExprKind) -> ExprId {
        let id = ExprId::new(self.module.exprs.len() as u32);
        while let Some(child) = self.orphans.pop_if(|child| child.index() >= first) {
            self.module[child].parent = Some(id);
        }
        self.orphans.push(id);
        self.module.add_expr(span, self.block, kind);
        if kind == ExprKind::Name(None) {
            self.names.push((id, self.scope));
        }
        id
    }

    fn look_up_names(&mut self) {
        for &(expr, from) in &self.names {
            let (span, is_target) = (self.module[expr].span, self.module.is_target(expr));
            let name = self.slice(span);
            let mut index = from;
            let variable = loop {
                let scope = &self.scopes[index];
                // Only a class's own body sees its names, and only once they are bound.
                let found = scope.names.get(name).copied().filter(|&variable| {
                    let is_bound = |binding: &Binding| {
                        binding.at <= span.start && !matches!(binding.source, Source::Value { value: None, .. })
                    };
                    scope.kind != ScopeKind::Class
                        || (index == from && (is_target || self.module[variable].bindings.iter().any(is_bound)))
                });
                if found.is_some() || index == 0 {
                    break found;
                }
                index = scope.parent;
            };
            self.module[expr].kind = ExprKind::Name(variable);
        }
    }
}
