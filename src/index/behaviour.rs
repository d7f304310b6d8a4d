//! What a function does besides returning: what it changes, and whether it is deprecated.

use super::{Index, SymbolRef, Value};
use crate::knowledge::effects;
use crate::model::*;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Changed {
    Global,
    Argument,
    OwnAttribute,
    /// A variable or attribute of another module.
    Foreign,
}

pub struct Change {
    pub what: Changed,
    pub name: String,
    pub expr: ExprId,
    /// Replaced, rather than altered in place.
    pub is_assigned: bool,
}

pub struct Deprecation {
    pub at: u32,
    pub text: Option<String>,
}

impl Index {
    /// Whether `method` only stands in for what subclasses define.
    pub fn is_abstract(&self, method: SymbolRef) -> bool {
        let module = self.module(method.file);
        let only_raises = || matches!(self.body(method), [only @ Statement { kind: StatementKind::Raise(_), .. }] if Some(only.block) == self[method].body && module.slice(only.span).contains("NotImplementedError"));
        self[method].kind == SymbolKind::Method
            && (self.has_decorator(method, |name| name == "abc.abstractmethod") || only_raises())
    }

    /// The simple statements of `symbol`, less its docstring.
    pub fn body(&self, symbol: SymbolRef) -> &[Statement] {
        let statements = self.module(symbol.file).statements_in(self[symbol].span);
        statements
            .get(usize::from(self[symbol].doc_span.is_some() && self[symbol].item.is_none())..)
            .unwrap_or_default()
    }

    /// What `symbol` changes outside itself, by assignment or by a method such as `append`.
    pub fn changes(&self, symbol: SymbolRef) -> Vec<Change> {
        let module = self.module(symbol.file);
        let written = module.writes_in(symbol.id).iter().filter(|it| it.value.is_some() || it.annotation.is_none());
        let written = written.map(|write| (write.target, Some(write.kind)));
        let mutated = module.calls_in(symbol.id).iter().filter_map(|call| match module[call.callee].kind {
            ExprKind::Attribute { object, name }
                if (if module.is_rust() { crate::knowledge::rust::is_mutator } else { effects::is_mutator })(
                    module.slice(name),
                ) && self.callees(symbol.file, call).iter().all(|it| it.callable().is_none()) =>
            {
                // `tx.update(grads)` returns something new; `dict.update` and its like return nothing worth keeping.
                let is_statement = module.is_rust() && module.slice(name) != "insert"
                    || module
                        .statement_at(module[call.expr].span.start)
                        .is_some_and(|it| it.kind == StatementKind::Expression(call.expr));
                (is_statement || effects::mutates_and_returns(module.slice(name))).then_some((object, None))
            }
            _ => None,
        });
        let mut changes: Vec<Change> =
            written.chain(mutated).filter_map(|(expr, kind)| self.change(symbol, expr, kind)).collect();
        changes.sort_by_key(|change| change.expr);
        changes
    }

    /// `write` is None for the receiver of a mutating method.
    fn change(&self, symbol: SymbolRef, expr: ExprId, write: Option<WriteKind>) -> Option<Change> {
        let module = self.module(symbol.file);
        let root = module.chain_root(expr);
        let variable = module.as_variable(root)?;
        let is_rebinding = root == expr && write.is_some();
        let change = |what: Changed, named: ExprId, name: &str| Change {
            what,
            name: name.to_owned(),
            expr,
            is_assigned: named == expr && write == Some(WriteKind::Assign),
        };
        let first_step = module[root].parent.filter(|_| root != expr);
        if let Some(class) = module.receiver_class(root) {
            let attribute = first_step.filter(|_| self[symbol].parent == Some(class))?;
            return Some(change(Changed::OwnAttribute, attribute, module.own_attribute(attribute)?.1));
        }
        if module[variable].scope == MODULE_BLOCK && !module.is_rust() {
            let is_module = |it: ExprId| {
                self.meaning(symbol.file, it).iter().any(|value| matches!(value, Value::Module(_) | Value::External(_)))
            };
            if !is_module(root) {
                return Some(change(Changed::Global, root, module.source(root)));
            }
            let named = if let ExprKind::Index { object, .. } = module[expr].kind { object } else { expr };
            let external = self.external(symbol.file, named);
            let is_known_state = external.is_none_or(|name| name.starts_with("sys.")) && named != root;
            return (external != Some("os.environ") && (write.is_some() || is_known_state))
                .then(|| change(Changed::Foreign, named, &module.quote(named)));
        }
        let is_argument = module.reaching(root).iter().any(|it| matches!(it.source, Source::Param { function, position } if function == symbol.id && !self[symbol].params[position as usize].is_variadic()));
        // In Rust, the caller sees a change only through a mutable reference.
        let is_borrowed = || {
            module
                .as_param(variable)
                .and_then(|(id, at)| module[id].params[at].annotation)
                .is_some_and(|it| module.source(it).starts_with('&'))
        };
        (is_argument && !is_rebinding && (!module.is_rust() || is_borrowed()))
            .then(|| change(Changed::Argument, root, module.source(root)))
    }

    pub fn deprecation(&self, symbol: SymbolRef) -> Option<Deprecation> {
        let module = self.module(symbol.file);
        if module.is_rust() {
            let said = module.attribute(symbol.id, "deprecated")?;
            let note = said.split_once("note").map(|(_, rest)| rest).or(said.strip_prefix('='));
            let text = note
                .and_then(|it| it.split('"').nth(1))
                .map(|it| it.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" "));
            return Some(Deprecation { at: self[symbol].span.start, text });
        }
        let first_text = |call: &Call| call.args.iter().find_map(|arg| module.message(arg.value));
        let is_marker = |&&it: &&ExprId| {
            module.last_name(module.without_call(it)).is_some_and(|name| name.eq_ignore_ascii_case("deprecated"))
        };
        if let Some(&marker) = self[symbol].decorators.iter().find(is_marker) {
            return Some(Deprecation {
                at: module[marker].span.start,
                text: module.as_call(marker).and_then(first_text),
            });
        }
        // A warning under a condition deprecates an argument or a setting, not the function.
        let announced =
            self.body(symbol).iter().filter(|it| Some(it.block) == self[symbol].body).find_map(|statement| {
                let StatementKind::Expression(expr) = statement.kind else { return None };
                let call = module
                    .as_call(expr)
                    .filter(|call| effects::is_announcement(module.last_name(call.callee).unwrap_or_default()))?;
                let text = first_text(call);
                let has_category = call
                    .args
                    .iter()
                    .any(|arg| module.last_name(arg.value).is_some_and(|it| it.ends_with("DeprecationWarning")));
                (has_category || text.as_ref().is_some_and(|it| it.to_lowercase().contains("deprecated")))
                    .then_some(Deprecation { at: statement.span.start, text })
            });
        announced.or_else(|| {
            let mut lines = self[symbol]
                .doc
                .as_ref()?
                .lines()
                .map(|line| line.trim_end().trim_start_matches(['[', '(', '*']).to_lowercase());
            let says_so = lines.any(|line| {
                ["deprecated:", "deprecated.", "deprecated,", "deprecated]", ".. deprecated::"]
                    .iter()
                    .any(|it| line.starts_with(it))
            });
            says_so.then_some(Deprecation { at: self[symbol].doc_span?.start, text: None })
        })
    }

    /// The function to which `symbol` hands all its parameters, doing nothing else but warn.
    pub fn forwards_to(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        let module = self.module(symbol.file);
        let (last, before) = self.body(symbol).split_last().filter(|_| self[symbol].branches == 0)?;
        let StatementKind::Return(Some(value)) = last.kind else { return None };
        let call = module.as_call(value).filter(|_| Some(last.block) == self[symbol].body)?;
        let only_warns = before.is_empty()
            || (before.len() == 1 && self.deprecation(symbol).is_some_and(|it| it.at == before[0].span.start));
        let params = self[symbol].explicit_params();
        let hands_on_all = !params.is_empty()
            && call.args.len() == params.len()
            && params
                .iter()
                .all(|param| call.args.iter().any(|arg| module.as_variable(arg.value) == Some(param.variable)));
        self.symbol(symbol.file, call.callee)
            .filter(|&it| only_warns && hands_on_all && self[it].kind.is_function() && !self[it].is_local)
    }
}
