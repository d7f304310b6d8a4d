//! How Python code changes things, marks a function as deprecated, and expects an exception.

use crate::index::changes::Mutation;
use crate::index::{Changed, Deprecation, ExpectedFailure, FileId, Index, SymbolRef, Value};
use crate::knowledge::effects;
use crate::model::*;
use crate::prelude::*;

pub const MUTATION: Mutation = Mutation {
    // `tx.update(grads)` returns something new, whereas the result of `dict.update` is never used.
    is_mutator: |method, is_statement| {
        effects::is_mutator(method) && (is_statement || effects::mutates_and_returns(method))
    },
    is_shared: |_| true,
    of_global,
};

fn of_global(index: &Index, file: FileId, expr: ExprId, is_write: bool) -> Option<(Changed, ExprId)> {
    let (module, root) = (index.module(file), index.module(file).chain_root(expr));
    if !index.meaning(file, root).iter().any(|value| matches!(value, Value::Module(_) | Value::External(_))) {
        return Some((Changed::Global, root));
    }
    let named = module.without_subscript(expr);
    let external = index.external(file, named);
    let is_known_state = external.is_none_or(|name| name.starts_with("sys.")) && named != root;
    (external != Some("os.environ") && (is_write || is_known_state)).then_some((Changed::Foreign, named))
}

/// The exception of a `with assertRaises(…)` or `pytest.raises(…)` around `expr`.
pub fn expected_exception(module: &Module, expr: ExprId) -> Option<ExpectedFailure> {
    let blocks = module.enclosing_in_body(module[expr].block);
    let managers = blocks.filter_map(|kind| if let BlockKind::With(managers) = kind { Some(managers) } else { None });
    let mut calls = managers.flatten().filter_map(|&manager| module.as_call(manager));
    let expecting = calls.find(|call| {
        module.last_name(call.callee).is_some_and(|name| name == "raises" || name.starts_with("assertRaises"))
    })?;
    Some(ExpectedFailure::Exception(module.quote(expecting.args.first()?.value)))
}

/// Whether a message says that `function` is deprecated, and not one of its parameters or something that it handles.
fn announces_deprecation(function: &Symbol, message: &str, has_category: bool) -> bool {
    let message = message.to_lowercase();
    let words = message.split(|c| !is_name_char(c)).filter(|word| !word.is_empty()).collect_vec();
    let Some(at) = words.iter().position(|word| word.starts_with("deprecat")) else { return has_category };
    let names_it = function.name.to_lowercase().split('.').any(|name| words.contains(&name))
        || words
            .iter()
            .tuple_windows()
            .any(|(this, noun)| *this == "this" && ["function", "method", "api"].contains(noun));
    let names_parameter = || function.explicit_params().iter().any(|param| words[..at].contains(&&*param.name));
    let is_predicate = at == 0 || ["is", "been", "was", "be", "now", "warning"].contains(&words[at - 1]);
    let is_alone = words[..at].iter().all(|word| *word == "warning") && message.contains(['.', ':', ',', ';', '!']);
    if has_category {
        names_it || !names_parameter()
    } else {
        (names_it && (is_predicate || at + 1 == words.len())) || is_alone
    }
}

impl Index {
    pub(in crate::index) fn python_deprecation(&self, symbol: SymbolRef) -> Option<Deprecation> {
        let module = self.module(symbol.file);

        let first_text = |call: &Call| call.args.iter().find_map(|arg| module.message(arg.value));
        let is_marker = |&&decorator: &&ExprId| {
            module.last_name(module.without_call(decorator)).is_some_and(|name| name.eq_ignore_ascii_case("deprecated"))
        };
        if let Some(&marker) = self[symbol].decorators.iter().find(is_marker) {
            let text = module.as_call(marker).and_then(first_text);
            return Some(Deprecation { at: module.start_of(marker), text });
        }
        // A warning under a condition, or after a guard, deprecates an argument or a setting.
        let before_exits = self.body(symbol).iter().take_while(|it| !matches!(it.kind, StatementKind::Return(_)));
        let announced =
            before_exits.filter(|statement| Some(statement.block) == self[symbol].body).find_map(|statement| {
                let StatementKind::Expression(expr) = statement.kind else { return None };
                let call = module.as_call(expr)?;
                module.last_name(call.callee).filter(|name| effects::is_announcement(name))?;
                let (text, mut names) =
                    (first_text(call), call.args.iter().filter_map(|arg| module.last_name(arg.value)));
                let has_category = names.any(|name| name.ends_with("DeprecationWarning"));
                text.as_ref()
                    .map_or(has_category, |text| announces_deprecation(&self[symbol], text, has_category))
                    .then_some(Deprecation { at: statement.span.start, text })
            });
        announced.or_else(|| {
            let markers = ["deprecated:", "deprecated.", "deprecated,", "deprecated]", ".. deprecated::"];
            let doc = self[symbol].doc.as_ref()?.to_lowercase();
            let mut lines = doc.lines().map(|line| line.trim_start_matches(['[', '(', '*']));
            let says_so = lines.any(|line| markers.iter().any(|marker| line.starts_with(marker)));
            says_so.then_some(Deprecation { at: self[symbol].doc_span?.start, text: None })
        })
    }
}
