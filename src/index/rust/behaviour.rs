//! How Rust code changes things, reads the environment, marks an item as deprecated, and expects a panic.

use crate::index::changes::Mutation;
use crate::index::{Access, Deprecation, EnvironmentUse, ExpectedFailure, FileId, Index};
use crate::knowledge::rust::is_mutator;
use crate::model::*;
use crate::prelude::*;

pub const MUTATION: Mutation = Mutation {
    // A builder's `insert` may return a new value.
    is_mutator: |method, is_statement| is_mutator(method) && (is_statement || method != "insert"),
    is_shared: |written| written.starts_with('&'),
    of_global: |_, _, _, _| None,
};

pub fn deprecation(module: &Module, id: SymbolId) -> Option<Deprecation> {
    let arguments = module.attribute(id, "deprecated")?;
    let note = arguments.split_once("note").map(|(_, rest)| rest).or(arguments.strip_prefix('='));
    let quoted = note.and_then(|note| note.split('"').nth(1));
    let text = quoted.map(|text| text.split_whitespace().filter(|word| *word != "\\").join(" "));
    Some(Deprecation { at: module[id].span.start, text })
}

pub fn expected_panic(module: &Module, test: SymbolId) -> Option<ExpectedFailure> {
    Some(ExpectedFailure::Panic(module.attribute(test, "should_panic")?.split('"').nth(1).map(str::to_owned)))
}

impl Index {
    pub(in crate::index) fn rust_environment(&self, file: FileId) -> Vec<EnvironmentUse> {
        let module = self.module(file);
        let read = |call: &Call| {
            let path = self.external(file, call.callee)?;
            let access = match path.strip_prefix("std::env::").or(path.strip_prefix("core::")).unwrap_or(path) {
                "var" | "var_os" => Access::Read,
                "env!" | "option_env!" => Access::Build,
                "set_var" | "remove_var" => Access::Write,
                _ => return None,
            };
            let name = self.constant_text(file, module.arg(call, 0, "")?)?.to_owned();
            let next =
                module[call.expr].parent.and_then(|method| Some((module.last_name(method)?, module.call_of(method)?)));
            let fallback = next
                .filter(|(method, _)| method.starts_with("unwrap_or"))
                .and_then(|(_, call)| module.arg(call, 0, ""));
            let value = if access == Access::Write { module.arg(call, 1, "") } else { fallback };
            let value = value.map(|value| if let ExprKind::Lambda(body) = module[value].kind { body } else { value });
            let is_required = path.ends_with("env!") && !path.contains("option")
                || next.is_some_and(|(method, _)| matches!(method, "unwrap" | "expect"));
            Some(EnvironmentUse { name, access, expr: call.expr, value, is_required })
        };
        module.calls.iter().filter_map(read).collect()
    }
}
