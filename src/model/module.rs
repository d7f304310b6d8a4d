use super::{code::*, diagnostic::*, fingerprint::*, ids::*, items::*, language::*, symbol::*};
use crate::prelude::*;

/// One source file. Every table is in source order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Module {
    pub language: Language,
    /// Decoded, with `\n` line ends.
    #[serde(skip)]
    pub text: String,
    pub line_starts: Vec<u32>,
    pub text_hash: String,
    /// A hash of the text without comments and blank lines.
    pub code_hash: String,
    pub packed_fingerprints: Vec<PackedFingerprint>,
    /// The [`source_hash`] of those.
    pub fingerprints_hash: String,
    pub doc: Option<String>,
    /// A string that would be the docstring, but follows a licence or the imports.
    pub late_doc: Option<String>,
    /// The names that the module declares as its interface.
    pub exports: Option<Vec<String>>,
    /// The block that runs only when the file is started as a program.
    pub main_block: Option<BlockId>,
    pub symbols: Vec<Symbol>,
    pub imports: Vec<Import>,
    pub blocks: Vec<Block>,
    pub variables: Vec<Variable>,
    pub statements: Vec<Statement>,
    pub exprs: Vec<Expr>,
    /// By expression, whether it is assigned to or deleted, rather than read.
    pub targets: Vec<bool>,
    pub operands: Vec<ExprId>,
    pub texts: Vec<Text>,
    pub calls: Vec<Call>,
    pub writes: Vec<Write>,
    /// How control leaves each of `blocks`.
    pub exits: Vec<Exit>,
    pub finally_spans: Vec<Span>,
    pub loop_headers: Vec<(BlockId, Span)>,
    /// What `async for` iterates over, and what `async with` enters.
    pub async_subjects: BTreeSet<ExprId>,
    pub comments: Vec<Span>,
    pub remarks: Vec<Remark>,
    /// The test-only parts of the file. None is nested in another.
    pub test_spans: Vec<Span>,
    pub namespaces: Vec<Namespace>,
    pub gates: Vec<Gate>,
    pub parts: Vec<Part>,
    pub unsafe_blocks: Vec<Span>,
    /// The paths that doc comments link to, each with the symbol whose comment it is.
    pub doc_links: Vec<(Option<SymbolId>, String)>,
    /// Why some of the file could not be read.
    pub problems: Vec<Problem>,
}

pub const MODULE_BLOCK: BlockId = BlockId::new(0);

/// Makes `module[id]` work.
macro_rules! tables {
    ($($table:ident[$id:ty]: $item:ty),*) => {$(
        impl std::ops::Index<$id> for Module {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Module {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.index()]
            }
        }
    )*};
}

tables! {
    symbols[SymbolId]: Symbol, exprs[ExprId]: Expr, calls[CallId]: Call, blocks[BlockId]: Block,
    variables[VariableId]: Variable, imports[ImportId]: Import, texts[TextId]: Text, parts[PartId]: Part
}

impl Module {
    /// Gives back the spare room of the large tables, which can be half of each.
    pub fn shrink_to_fit(&mut self) {
        fn fit<T>(table: &mut Vec<T>) {
            *table = without_spare_room(std::mem::take(table));
        }
        macro_rules! fit_each {
            ($($table:ident),*) => {$(fit(&mut self.$table);)*};
        }
        fit_each!(
            symbols,
            imports,
            blocks,
            variables,
            statements,
            exprs,
            targets,
            operands,
            texts,
            calls,
            writes,
            line_starts,
            comments
        );
    }

    /// The hashes by which a page may name this text: that of page format 1, and that of its fingerprints.
    pub fn source_hashes(&self) -> [&String; 2] {
        [&self.text_hash, &self.fingerprints_hash]
    }

    pub fn has_source_hash(&self, hash: &str) -> bool {
        self.source_hashes().into_iter().any(|own| own == hash)
    }

    pub fn slice(&self, span: impl Into<Span>) -> &str {
        self.text.get(span.into().range()).unwrap_or_default()
    }

    pub fn literal(&self, id: TextId) -> &str {
        match self[id].value {
            TextValue::Written(span) => self.slice(span),
            TextValue::Decoded(ref value) => value,
        }
    }

    /// The value of each string literal, with whether it is formatted.
    pub fn literals(&self) -> impl Iterator<Item = (&str, bool)> {
        (0..self.texts.len() as u32).map(TextId::new).map(|id| (self.literal(id), self[id].is_formatted))
    }

    /// The name of the macro that `call` invokes, if it is one.
    pub fn macro_name(&self, call: &Call) -> Option<&str> {
        let after = self.text.get(self[call.callee].span.end as usize..self[call.expr].span.end as usize)?;
        self.last_name(call.callee).filter(|_| after.trim_start().starts_with('!'))
    }

    /// What follows `name` in the first such attribute of `symbol`: `("why")` for `#[name("why")]`.
    pub fn attribute(&self, symbol: SymbolId, name: &str) -> Option<&str> {
        self.attributes(symbol, name).next()
    }

    pub fn attributes<'m>(&'m self, symbol: SymbolId, name: &str) -> impl Iterator<Item = &'m str> {
        self[symbol].decorators.iter().filter_map(move |&expr| {
            let text = self.source(expr);
            let (path, rest) = text.split_at(text.find(['(', '=', ' ']).unwrap_or(text.len()));
            (path.rsplit(':').next() == Some(name)).then_some(rest.trim())
        })
    }

    pub fn without_comments(&self, span: Span) -> String {
        let mut text = String::with_capacity(span.range().len());
        let mut from = span.start;
        for comment in slice_by_key(&self.comments, (span.start, span.end), |comment| comment.start) {
            text.push_str(self.slice(Span { start: from, end: comment.start }).trim_end_matches([' ', '\t']));
            from = comment.end.min(span.end);
        }
        text.push_str(self.slice(Span { start: from, end: span.end }));
        text
    }

    pub fn source(&self, expr: ExprId) -> &str {
        self.slice(self[expr].span)
    }

    pub fn line_at(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    pub fn is_target(&self, expr: ExprId) -> bool {
        self.targets[expr.index()]
    }

    pub fn start_of(&self, expr: ExprId) -> u32 {
        self[expr].span.start
    }

    pub fn is_test_at(&self, offset: u32) -> bool {
        let after = self.test_spans.partition_point(|span| span.start <= offset);
        self.test_spans[..after].last().is_some_and(|span| offset < span.end)
    }

    pub fn column_at(&self, offset: u32) -> usize {
        let start = self.line_starts.get(self.line_at(offset) as usize - 1);
        (offset - start.copied().unwrap_or(0)) as usize
    }

    pub fn items(&self, operands: Operands) -> &[ExprId] {
        &self.operands[Span::from(operands.0).range()]
    }

    /// The items of a tuple or list, or else the expression alone.
    pub fn one_or_many(&self, expr: ExprId) -> Vec<ExprId> {
        if let ExprKind::Sequence(items) = self[expr].kind { self.items(items).to_vec() } else { vec![expr] }
    }

    /// The entries of `{"key": value}` or `dict(key=value)` whose keys are literals.
    pub fn entries(&self, expr: ExprId) -> Vec<(&str, ExprId)> {
        match self[expr].kind {
            ExprKind::Mapping(items) => {
                let pairs = self.items(items).iter().tuples();
                pairs.filter_map(|(&key, &value)| Some((self.plain_text(key)?, value))).collect()
            }
            ExprKind::Call(call) if self.source(self[call].callee) == "dict" => {
                self[call].args.iter().filter_map(|arg| Some((self.slice(arg.keyword?), arg.value))).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn expr_ids(&self) -> impl Iterator<Item = ExprId> + use<> {
        (0..self.exprs.len() as u32).map(ExprId::new)
    }

    pub fn symbol_ids(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId::new)
    }

    /// The symbols defined directly in `parent`.
    pub fn members(&self, parent: SymbolId) -> impl Iterator<Item = SymbolId> + '_ {
        let span = self[parent].span;
        let inside = (parent.get() + 1..self.symbols.len() as u32).map(SymbolId::new);
        inside.take_while(move |&id| span.contains(self[id].span)).filter(move |&id| self[id].parent == Some(parent))
    }

    /// `block` and those around it, innermost first.
    pub fn enclosing(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        successors(Some(block), |&id| self[id].parent)
    }

    /// The blocks around `block`, up to but excluding the body of its function or class.
    pub fn enclosing_in_body(&self, block: BlockId) -> impl Iterator<Item = &BlockKind> + '_ {
        self.enclosing(block).map(|id| &self[id].kind).take_while(|kind| **kind != BlockKind::Body)
    }

    pub fn is_within(&self, block: BlockId, outer: BlockId) -> bool {
        self.enclosing(block).any(|id| id == outer)
    }

    pub fn is_in_main_block(&self, block: BlockId) -> bool {
        self.main_block.is_some_and(|main| self.is_within(block, main))
    }

    pub fn loop_depth(&self, block: BlockId) -> usize {
        self.enclosing_in_body(block).filter(|kind| **kind == BlockKind::Loop).count()
    }

    /// `expr` and the expressions around it, innermost first.
    pub fn ancestors(&self, expr: ExprId) -> impl Iterator<Item = ExprId> + '_ {
        successors(Some(expr), |&inner| self[inner].parent)
    }

    /// `symbol` and the definitions around it, innermost first.
    pub fn nesting(&self, symbol: Option<SymbolId>) -> impl Iterator<Item = SymbolId> + '_ {
        successors(symbol, |&id| self[id].parent)
    }

    /// The function's own `return` statements, with their values.
    pub fn returns(&self, function: SymbolId) -> impl Iterator<Item = (&Statement, Option<ExprId>)> {
        self.statements_in(self[function].span).iter().filter_map(move |statement| match statement.kind {
            StatementKind::Return(value) if self[statement.block].symbol == Some(function) => Some((statement, value)),
            _ => None,
        })
    }

    pub fn is_constant(&self, expr: ExprId) -> bool {
        self[expr].kind == ExprKind::Literal || self.plain_text(expr).is_some()
    }

    /// The nested function or lambda that holds `expr`, unless the function around it calls that by its name.
    pub fn deferred_in(&self, expr: ExprId) -> Option<&str> {
        let block = self[expr].block;
        let is_called = |inner: SymbolId, outer: SymbolId| {
            let is_it = |binding: &&Binding| binding.symbol == Some(inner);
            self.calls_in(outer).iter().any(|call| self.reaching(call.callee).iter().any(is_it))
        };
        let inner = self.nesting(self[block].symbol).filter(|&id| self[id].is_local && self[id].kind.is_function());
        let mut deferred = inner.filter(|&id| self.owner(block).is_some_and(|outer| !is_called(id, outer)));
        let is_in_lambda =
            self.language == Language::Python && self.enclosing_in_body(block).contains(&BlockKind::Lambda);
        deferred.next().map(|id| self[id].short_name()).or(is_in_lambda.then_some("lambda"))
    }

    /// Whether `block` lies under `if TYPE_CHECKING`, and so never runs.
    pub fn is_for_type_checkers(&self, block: BlockId) -> bool {
        self.enclosing(block)
            .any(|id| matches!(self[id].kind, BlockKind::If(test) if self.last_name(test) == Some("TYPE_CHECKING")))
    }

    /// The innermost symbol around `block` that has an entry on the page.
    pub fn owner(&self, block: BlockId) -> Option<SymbolId> {
        self.nesting(self[block].symbol).find(|&id| !self[id].is_local)
    }

    pub fn owner_of(&self, expr: ExprId) -> Option<SymbolId> {
        self.owner(self[expr].block)
    }

    /// The innermost non-local function or class whose text, decorators included, holds `offset`.
    pub fn owner_at(&self, offset: u32) -> Option<SymbolId> {
        let last = self.symbols.partition_point(|symbol| symbol.span.start <= offset).checked_sub(1)?;
        self.nesting(Some(SymbolId::new(last as u32))).find(|&id| {
            let symbol = &self[id];
            !symbol.is_local && symbol.kind.is_definition() && offset < symbol.span.end
        })
    }

    /// As [`Module::owner_at`], but a comment directly above a definition belongs to that definition.
    pub fn subject_at(&self, offset: u32) -> Option<SymbolId> {
        let next = self.symbols.partition_point(|symbol| symbol.span.start <= offset);
        let is_below = |symbol: &&Symbol| {
            let span = Span { start: offset, end: symbol.span.start };
            let only_comments = || !self.slice(span).contains("\n\n") && self.without_comments(span).trim().is_empty();
            symbol.kind.is_definition()
                && !symbol.is_local
                && self.column_at(offset) == self.column_at(span.end)
                && span.range().len() < 4000
                && only_comments()
        };
        self.symbols.get(next).filter(is_below).map(|_| SymbolId::new(next as u32)).or_else(|| self.owner_at(offset))
    }

    /// The value of a string literal that has no fields.
    pub fn plain_text(&self, expr: ExprId) -> Option<&str> {
        match self[expr].kind {
            ExprKind::Text(id) if !self[id].is_formatted => Some(self.literal(id)),
            _ => None,
        }
    }

    pub fn as_call(&self, expr: ExprId) -> Option<&Call> {
        if let ExprKind::Call(id) = self[expr].kind { Some(&self[id]) } else { None }
    }

    pub fn as_variable(&self, expr: ExprId) -> Option<VariableId> {
        if let ExprKind::Name(variable) = self[expr].kind { variable } else { None }
    }

    /// The call of which `expr` is the callee.
    pub fn call_of(&self, expr: ExprId) -> Option<&Call> {
        self.as_call(self[expr].parent?).filter(|call| call.callee == expr)
    }

    /// The function that a decorator or call names: `a.b` in both `a.b` and `a.b(c)`.
    pub fn without_call(&self, expr: ExprId) -> ExprId {
        self.as_call(expr).map_or(expr, |call| call.callee)
    }

    /// `a` in both `a` and `a[b]`.
    pub fn without_subscript(&self, expr: ExprId) -> ExprId {
        if let ExprKind::Index { object, .. } = self[expr].kind { object } else { expr }
    }

    /// The object and the name in `object.name`.
    pub fn as_attribute(&self, expr: ExprId) -> Option<(ExprId, &str)> {
        if let ExprKind::Attribute { object, name } = self[expr].kind { Some((object, self.slice(name))) } else { None }
    }

    /// The last part of a name or attribute.
    pub fn last_name(&self, expr: ExprId) -> Option<&str> {
        match self[expr].kind {
            ExprKind::Name(_) => Some(self.source(expr)),
            ExprKind::Attribute { name, .. } => Some(self.slice(name)),
            _ => None,
        }
    }

    /// The expression from which a chain of attributes and items starts: `a` in `a.b[0].c`.
    pub fn chain_root(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Attribute { object, .. } | ExprKind::Index { object, .. } = self[expr].kind {
            expr = object;
        }
        expr
    }

    pub fn keyword_arg(&self, call: &Call, keyword: &str) -> Option<ExprId> {
        call.args.iter().find(|arg| arg.keyword.is_some_and(|span| self.slice(span) == keyword)).map(|arg| arg.value)
    }

    /// The argument given at `position`, or else under `keyword`.
    pub fn arg(&self, call: &Call, position: usize, keyword: &str) -> Option<ExprId> {
        let mut positional = call.args.iter().take_while(|arg| arg.keyword.is_none() && !arg.is_spread);
        positional.nth(position).map(|arg| arg.value).or_else(|| self.keyword_arg(call, keyword))
    }

    /// `expr` and every expression inside it.
    pub fn subtree(&self, expr: ExprId) -> impl Iterator<Item = ExprId> + use<> {
        let span = self[expr].span;
        let inside = (0..expr.get()).rev().take_while(|&id| span.contains(self[ExprId::new(id)].span)).count();
        (expr.get() - inside as u32..=expr.get()).map(ExprId::new)
    }

    pub fn statements_in(&self, span: Span) -> &[Statement] {
        slice_by_key(&self.statements, (span.start, span.end), |statement| statement.span.start)
    }

    pub fn statement_of(&self, expr: ExprId) -> Option<&Statement> {
        let offset = self.start_of(expr);
        let after = self.statements.partition_point(|statement| statement.span.start <= offset);
        self.statements[..after].last().filter(|statement| offset < statement.span.end)
    }

    pub fn writes_in(&self, symbol: SymbolId) -> &[Write] {
        slice_by_key(&self.writes, self[symbol].exprs, |write| write.target.get())
    }

    pub fn calls_in(&self, symbol: SymbolId) -> &[Call] {
        slice_by_key(&self.calls, self[symbol].exprs, |call| call.expr.get())
    }

    /// The comments that are not documentation.
    pub fn plain_comments(&self) -> impl Iterator<Item = Span> {
        let is_doc = |span: Span| ["///", "//!", "/**", "/*!"].iter().any(|mark| self.slice(span).starts_with(mark));
        self.comments.iter().copied().filter(move |&span| !is_doc(span))
    }

    /// If `variable` is a parameter, even one reassigned later: its function and position.
    pub fn as_param(&self, variable: VariableId) -> Option<(SymbolId, usize)> {
        match self[variable].bindings.first()?.source {
            Source::Param { function, position } => Some((function, position as usize)),
            _ => None,
        }
    }

    /// The line of the name that `expr` is or calls, which in a chain of calls is not the first line.
    pub fn name_line(&self, expr: ExprId) -> u32 {
        self.line_at(self[self.without_call(expr)].span.end.saturating_sub(1))
    }

    /// If `expr` is a method's `self` or `cls`: the method's class.
    pub fn receiver_class(&self, expr: ExprId) -> Option<SymbolId> {
        let (method, position) = self.as_param(self.as_variable(expr)?)?;
        let method = &self[method];
        let is_receiver = position == 0 && method.receiver != Receiver::None && method.params[0].is_positional();
        method.parent.filter(|_| is_receiver)
    }

    /// The class and attribute name of an expression like `self.name`.
    pub fn own_attribute(&self, expr: ExprId) -> Option<(SymbolId, &str)> {
        self.as_attribute(expr).and_then(|(object, name)| Some((self.receiver_class(object)?, name)))
    }
}
