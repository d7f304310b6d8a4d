//! The state of the walk from syn's tree to the model: blocks, local names, and `cfg` gates.
//!
//! Spans are built from tokens, since syn computes a whole node's span by converting the node back to tokens.

use super::doc;
use crate::model::*;
use crate::prelude::*;
use syn::spanned::Spanned;

const MOST_ALTERNATIVES: usize = 32;

pub(super) struct Lowering<'t, 'm> {
    pub text: &'t str,
    pub module: &'m mut Module,
    pub block: BlockId,
    /// The path of the enclosing inline modules, each followed by `::`.
    pub prefix: String,
    pub gates: Vec<String>,
    /// The variables in scope, by name, innermost last. `bound` lists their names in binding order.
    locals: FxHashMap<&'t str, Vec<VariableId>>,
    bound: Vec<&'t str>,
    /// The `cfg` of each `let` that has one. None for a variable that stands for several of those.
    gated_lets: FxHashMap<VariableId, Option<String>>,
    items: FxHashMap<(BlockId, &'t str), VariableId>,
    /// Expressions that have no parent so far.
    orphans: Vec<ExprId>,
}

pub(super) fn lower(text: &str, attributes: &[syn::Attribute], items: &[syn::Item], module: &mut Module) {
    module.doc = doc::text_of(attributes);
    let (prefix, gates, locals, bound, gated_lets, defined, orphans) = Default::default();
    let block = MODULE_BLOCK;
    let mut lowering =
        Lowering { text, module, block, prefix, gates, locals, bound, gated_lets, items: defined, orphans };
    lowering.gated(attributes, |this| {
        items.iter().for_each(|item| this.item(item));
        Span::new(0, text.len())
    });
    module.statements.sort_by_key(|statement| statement.span.start);
    module.writes.sort_by_key(|write| write.target);
    module.gates.sort_by_key(|gate| gate.span.start);
    module.unsafe_blocks.sort_by_key(|span| span.start);
    module.test_spans.sort_by_key(|span| (span.start, Reverse(span.end)));
    module.test_spans.dedup_by(|inner, outer| outer.contains(*inner));
    doc::find_links(module);
}

pub(super) fn span(tokens: &impl Spanned) -> Span {
    let range = tokens.span().byte_range();
    Span::new(range.start, range.end)
}

pub(super) fn between(first: Span, last: Span) -> Span {
    Span { start: first.start, end: last.end.max(first.start) }
}

/// Whether a `cfg` predicate can hold only in a test build.
fn needs_test(predicate: &syn::Meta) -> bool {
    match predicate {
        syn::Meta::Path(path) => path.is_ident("test"),
        syn::Meta::List(list) if list.path.is_ident("all") || list.path.is_ident("cfg") => {
            nested(list).iter().any(needs_test)
        }
        _ => false,
    }
}

pub(super) fn nested(list: &syn::MetaList) -> Vec<syn::Meta> {
    let parsed = list.parse_args_with(syn::punctuated::Punctuated::<syn::Meta, syn::Token![,]>::parse_terminated);
    parsed.into_iter().flatten().collect()
}

impl<'t> Lowering<'t, '_> {
    pub fn slice(&self, span: Span) -> &'t str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn one_line(&self, span: Span) -> String {
        let joined = self.slice(span).split_whitespace().join(" ");
        joined.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    }

    /// Runs `work`, which returns the span of what it lowered, under the `cfg` attributes among `attributes`.
    pub fn gated(&mut self, attributes: &[syn::Attribute], work: impl FnOnce(&mut Self) -> Span) -> Span {
        let outer = self.gates.len();
        let gates = || attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
        let conditions: Vec<String> = gates().map(|attribute| self.one_line(span(&attribute.meta))).collect();
        self.gates.extend(conditions);
        let span = work(self);
        self.module.gates.extend(self.gates.drain(outer..).map(|condition| Gate { span, condition }));
        let is_test = |attribute: &syn::Attribute| {
            attribute.path().segments.last().is_some_and(|last| TEST_ATTRIBUTES.iter().any(|name| last.ident == name))
        };
        if gates().any(|attribute| needs_test(&attribute.meta)) || attributes.iter().any(is_test) {
            self.module.test_spans.push(span);
        }
        span
    }

    pub fn count_branch(&mut self) {
        if let Some(symbol) = self.module.owner(self.block) {
            self.module[symbol].branches += 1;
        }
    }

    /// Runs `work` in a new block, and forgets the names that it binds.
    pub fn in_block<T>(&mut self, kind: BlockKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.block;
        self.block = self.module.add_block(outer, kind);
        let result = self.in_scope(work);
        self.block = outer;
        result
    }

    pub fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bound.len();
        let result = work(self);
        for name in self.bound.drain(outer..) {
            self.locals.get_mut(name).and_then(Vec::pop);
        }
        result
    }

    /// Always makes a new variable, since a `let` shadows an earlier one.
    pub fn bind(&mut self, name: Span, source: Source) -> VariableId {
        let binding = Binding { at: name.end, block: self.block, symbol: None, source };
        let (id, text) = (self.module.add_variable(name, self.block), self.slice(name));
        self.module[id].bindings.push(binding);
        self.locals.entry(text).or_default().push(id);
        self.bound.push(text);
        id
    }

    /// Binds the name of a `let` under a `cfg`. Other builds have the `let`s of that name under other `cfg`s before it.
    pub fn bind_in_some_builds(&mut self, name: Span, source: Source) {
        let own = self.bind(name, source);
        self.gated_lets.insert(own, self.gates.last().cloned());
        let alternatives = self.alternatives(name).unique_by(|(_, gate)| *gate).map(|(id, _)| id).collect_vec();
        if alternatives.len() > 1 {
            let any = self.bind(name, source);
            self.module[any].bindings =
                alternatives.iter().rev().map(|&id| self.module[id].bindings[0].clone()).collect();
            self.gated_lets.insert(any, None);
        }
    }

    /// The latest `let`s of a name that are all under a `cfg`, each with that, the last first.
    fn alternatives(&self, name: Span) -> impl Iterator<Item = (VariableId, &String)> {
        let latest = self.locals.get(self.slice(name)).into_iter().flatten().rev().take(MOST_ALTERNATIVES);
        latest.map_while(|id| Some((*id, self.gated_lets.get(id)?))).filter_map(|(id, gate)| Some((id, gate.as_ref()?)))
    }

    /// Records an item under its name. Resolving it is left to the index, which knows the other files.
    pub fn bind_item(&mut self, name: Span, symbol: SymbolId) {
        let known = self.items.entry((self.block, self.slice(name)));
        let variable = *known.or_insert_with(|| self.module.add_variable(name, self.block));
        let binding = Binding { at: name.end, block: self.block, symbol: Some(symbol), source: Source::Definition };
        self.module[variable].bindings.push(binding);
    }

    pub fn local(&self, name: Span) -> Option<VariableId> {
        let last = *self.locals.get(self.slice(name))?.last()?;
        Some(self.alternatives(name).find(|(_, gate)| self.gates.contains(gate)).map_or(last, |(id, _)| id))
    }

    /// The id that the next expression will get.
    pub fn next_id(&self) -> u32 {
        self.module.exprs.len() as u32
    }

    /// Adds an expression, and makes it the parent of every parentless expression from index `first` on.
    pub fn push(&mut self, first: u32, span: Span, kind: ExprKind) -> ExprId {
        let id = ExprId::new(self.next_id());
        while let Some(child) = self.orphans.pop_if(|child| child.get() >= first) {
            self.module[child].parent = Some(id);
        }
        self.orphans.push(id);
        self.module.add_expr(span, self.block, kind);
        id
    }

    pub fn leaf(&mut self, span: Span, kind: ExprKind) -> ExprId {
        self.push(self.next_id(), span, kind)
    }

    /// Leaves the expressions from `first` on without a parent, so that they do not become the block's operands.
    pub fn detach(&mut self, first: u32) {
        while self.orphans.pop_if(|expr| expr.get() >= first).is_some() {}
    }

    pub fn span_of(&self, expr: ExprId) -> Span {
        self.module[expr].span
    }

    pub fn statement(&mut self, span: Span, kind: StatementKind) {
        self.module.statements.push(Statement { span, block: self.block, kind });
    }
}
