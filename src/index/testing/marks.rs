//! The markers and skips on a test.

use super::Test;
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;

/// A marker or skip on a test, its class or its file.
pub struct Mark {
    pub name: String,
    pub is_skip: bool,
    pub is_conditional: bool,
    pub reason: Option<String>,
}

impl Index {
    pub fn marks(&self, test: Test) -> Vec<Mark> {
        if self.module(test.file).is_rust() {
            return self.rust_marks(test.function);
        }
        let marks = self.mark_expressions(test).into_iter().filter_map(|(file, expr)| self.mark(file, expr));
        marks.chain(self.tests.module_skip(test.file).and_then(|call| self.mark(test.file, call))).collect()
    }

    /// A module-level call of `pytest.skip`, which stops the whole file from being collected.
    pub(super) fn find_module_skip(&self, file: FileId) -> Option<ExprId> {
        let module = self.module(file);
        let mut at_top = module.calls.iter().filter(|call| module[call.expr].block == MODULE_BLOCK);
        at_top.find(|call| self.external(file, call.callee) == Some("pytest.skip")).map(|call| call.expr)
    }

    /// The test's class and those around it, each followed by its ancestors.
    pub(super) fn classes_around(&self, test: Test) -> Vec<SymbolRef> {
        let nested = std::iter::successors(test.class, |&it| self[it].parent.map(|id| SymbolRef { id, ..it }));
        nested.flat_map(|class| self.classes_above(class)).collect()
    }

    /// The decorators and `pytestmark`s that apply to `test`, with aliases resolved.
    pub(super) fn mark_expressions(&self, test: Test) -> Vec<(FileId, ExprId)> {
        let classes = self.classes_around(test);
        let decorated = std::iter::once(&test.function).chain(&classes);
        let decorators = decorated.flat_map(|&it| self[it].decorators.iter().map(move |&expr| (it.file, expr)));
        let scopes = classes.iter().map(|class| (class.file, Some(class.id))).chain([(test.file, None)]);
        let lists = scopes.filter_map(|(file, class)| {
            Some(self.origin(file, self.module(file)[self[file].definition(class, "pytestmark")?].value?))
        });
        let listed =
            lists.flat_map(|(file, list)| self.module(file).one_or_many(list).into_iter().map(move |it| (file, it)));
        decorators.chain(listed).map(|(file, expr)| self.origin(file, expr)).collect()
    }

    fn mark(&self, file: FileId, expr: ExprId) -> Option<Mark> {
        let module = self.module(file);
        let path = self.meaning(file, module.without_call(expr)).iter().find_map(Value::external)?;
        let name = path.rsplit('.').next()?;
        let is_skip =
            name.starts_with("skip") && ["pytest.", "unittest.", "absl."].iter().any(|it| path.starts_with(it));
        if !is_skip
            && (!path.starts_with("pytest.mark.") || matches!(name, "parametrize" | "usefixtures" | "filterwarnings"))
        {
            return None;
        }
        let reason = module.as_call(expr).and_then(|call| {
            module.message(
                module.keyword_arg(call, "reason").or(call
                    .args
                    .iter()
                    .rfind(|it| it.keyword.is_none())
                    .map(|it| it.value))?,
            )
        });
        Some(Mark { name: name.to_owned(), is_skip, is_conditional: name != "skip", reason })
    }
}
