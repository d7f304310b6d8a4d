//! Which Python files are meant to be run.

use crate::index::{FileId, Index};
use crate::model::*;
use crate::paths;

impl Index {
    pub fn is_script(&self, file: FileId) -> bool {
        self.module(file).main_block.is_some()
            || short_name(&self[file].name) == "__main__"
            || self.is_unguarded_script(file)
    }

    /// It does its work when loaded, nothing imports it, and a document or a shell script names it.
    fn is_unguarded_script(&self, file: FileId) -> bool {
        let (source, mentions) = (&self[file], &self.mentions);
        let is_work = |statement: &Statement| {
            matches!(statement.kind, StatementKind::Expression(expr) if source.module.as_call(expr).is_some())
                && source.module[statement.block].symbol.is_none()
        };
        (mentions.documents.contains_key(&file) || mentions.launchers.contains_key(&file))
            && !source.is_test
            && !matches!(paths::stem(&source.path), "__init__" | "conf" | "setup")
            && source.module.statements.iter().any(is_work)
            && self.graph.dependents(file).is_empty()
    }
}
