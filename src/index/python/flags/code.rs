use crate::index::{FileId, Index};
use crate::model::*;

/// One file, with the queries on calls that the absl, argparse and click readers share.
#[derive(Clone, Copy)]
pub struct Code<'i> {
    pub index: &'i Index,
    pub file: FileId,
    pub module: &'i Module,
}

impl<'i> Code<'i> {
    pub fn external(self, expr: ExprId) -> Option<&'i str> {
        self.index.external(self.file, expr)
    }

    pub fn text(self, expr: ExprId) -> Option<&'i str> {
        self.index.constant_text(self.file, expr)
    }

    /// The call's leading string arguments.
    pub fn names(self, call: &Call) -> Vec<&'i str> {
        (0..).map_while(|position| self.text(self.module.arg(call, position, "")?)).collect()
    }

    /// A keyword argument, as code.
    pub fn option(self, call: &Call, keyword: &str) -> Option<String> {
        self.module.keyword_arg(call, keyword).map(|value| self.module.quote(value))
    }

    pub fn is_true(self, call: &Call, keyword: &str) -> bool {
        self.option(call, keyword).is_some_and(|value| value == "True")
    }

    /// The calls of a method of this name, each with its receiver.
    pub fn method_calls(self, method: &'static str) -> impl Iterator<Item = (&'i Call, ExprId)> {
        let all = self.module.calls.iter().filter_map(move |call| Some((call, self.module.as_attribute(call.callee)?)));
        all.filter_map(move |(call, (receiver, name))| (name == method).then_some((call, receiver)))
    }
}
