//! The markers and skips on a test.

use super::test::{Mark, Test};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;

/// The test's class and those around it, each followed by its ancestors.
pub fn classes_around(index: &Index, test: &Test) -> Vec<SymbolRef> {
    let nested = successors(test.class, |&class| index.parent(class));
    nested.flat_map(|class| index.classes_above(class)).collect()
}

/// The decorators and `pytestmark`s that apply to `test`, with aliases resolved.
pub fn mark_expressions(index: &Index, test: &Test) -> Vec<(FileId, ExprId)> {
    let classes = classes_around(index, test);
    let decorated = once(&test.function).chain(&classes);
    let decorators =
        decorated.flat_map(|&symbol| index[symbol].decorators.iter().map(move |&expr| (symbol.file, expr)));
    let scopes = classes.iter().map(|class| (class.file, Some(class.id))).chain([(test.file, None)]);
    let lists = scopes.filter_map(|(file, class)| {
        Some(index.origin(file, index.module(file)[index[file].definition(class, "pytestmark")?].value?))
    });
    let listed =
        lists.flat_map(|(file, list)| index.module(file).one_or_many(list).into_iter().map(move |mark| (file, mark)));
    decorators.chain(listed).map(|(file, expr)| index.origin(file, expr)).collect()
}

pub fn mark(index: &Index, file: FileId, expr: ExprId) -> Option<Mark> {
    let module = index.module(file);
    let path = index.meaning(file, module.without_call(expr)).iter().find_map(Value::external)?;
    let name = path.rsplit('.').next()?;
    let is_skip =
        name.starts_with("skip") && ["pytest.", "unittest.", "absl."].iter().any(|start| path.starts_with(start));
    if !is_skip
        && (!path.starts_with("pytest.mark.") || matches!(name, "parametrize" | "usefixtures" | "filterwarnings"))
    {
        return None;
    }
    let reason = module.as_call(expr).and_then(|call| {
        let last = call.args.iter().rfind(|arg| arg.keyword.is_none()).map(|arg| arg.value);
        module.message(module.keyword_arg(call, "reason").or(last)?)
    });
    Some(Mark { name: name.to_owned(), is_skip, is_conditional: name != "skip", reason })
}

/// A module-level call of `pytest.skip`, which stops the whole file from being collected.
pub fn module_skip(index: &Index, file: FileId) -> Option<ExprId> {
    let module = index.module(file);
    let mut at_top = module.calls.iter().filter(|call| module[call.expr].block == MODULE_BLOCK);
    at_top.find(|call| index.external(file, call.callee) == Some("pytest.skip")).map(|call| call.expr)
}
