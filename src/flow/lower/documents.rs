//! Where the content of configuration files goes, beyond what plain operations show.

use super::*;
use crate::knowledge::config::{is_config_name, is_hydra_entry, is_schema_name};

impl Lowering<'_, '_> {
    /// Hydra calls a function under `@hydra.main` with the configuration.
    pub(super) fn hydra_parameters(&mut self) {
        for symbol in self.module.symbols.iter().filter(|symbol| !symbol.params.is_empty()) {
            let is_main =
                |&&decorator: &&ExprId| self.index.decorator_name(self.file, decorator).is_some_and(is_hydra_entry);
            if let Some((&expr, body)) = symbol.decorators.iter().find(is_main).zip(symbol.body) {
                let at = Position { body: self.body(body), offset: 0, expr };
                self.emit(at, Operand::slot(at.body, 1), OperationKind::Copy(Operand::Document(expr)));
            }
        }
    }

    /// A loader that merges or wraps a file's content, as in `{**defaults, **read(path)}`, still gives that content.
    pub(super) fn merged_documents(&mut self) {
        let module = self.module;
        let is_loader =
            |id: SymbolId| module[id].name.split(['.', '_']).any(|word| is_config_name(word) || is_schema_name(word));
        let returned = module
            .symbol_ids()
            .filter(|&id| module[id].kind.is_function() && is_loader(id))
            .flat_map(|id| module.returns(id));
        let assigned = module.writes.iter().filter(|write| module.last_name(write.target).is_some_and(is_config_name));
        for whole in chain(returned.filter_map(|(_, value)| value), assigned.filter_map(|write| write.value)) {
            let (whole, mut pending) = (module.through_names(whole), vec![module.through_names(whole)]);
            let target @ Operand::Slot(..) = self.operand(whole) else { continue };
            while let Some(expr) = pending.pop() {
                let parts = match module[expr].kind {
                    ExprKind::Call(call) if self.may_merge(&module[call]) => {
                        module[call].args.iter().map(|arg| arg.value).collect()
                    }
                    ExprKind::Entries(items) => module.items(items).to_vec(),
                    ExprKind::Spread(inner) => vec![inner],
                    ExprKind::Union(left, right) => vec![left, right],
                    _ => Vec::new(),
                };
                parts
                    .iter()
                    .for_each(|&part| self.emit(self.at(whole), target, OperationKind::Documents(self.operand(part))));
                pending.extend(parts);
            }
        }
    }

    /// A schema has keys of its own, and of a library only `dict` is known to keep them.
    fn may_merge(&self, call: &Call) -> bool {
        let is_schema =
            self.index.symbol(self.file, call.callee).is_some_and(|callee| self.index.can_be_schema(callee));
        !is_schema && self.index.external(self.file, call.callee).is_none_or(|name| name == "dict")
    }
}
