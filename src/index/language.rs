//! The look-ups that each language answers in its own way.

use super::effects::*;
use super::{FileId, Index, SymbolRef, Use, python, rust};
use crate::model::Language::{Python, Rust};
use crate::model::SymbolId;
use crate::prelude::*;

impl Index {
    /// Found once for a file, since every caller's page asks again.
    pub fn effects_in(&self, file: FileId) -> &FxHashMap<SymbolId, Effects> {
        let module = self.module(file);
        let effects_of = |id: SymbolId| {
            let symbol = SymbolRef { file, id };
            let (raises, mutation, deprecation) = match module.language {
                Python => (self.python_raises(symbol), &python::behaviour::MUTATION, self.python_deprecation(symbol)),
                Rust => {
                    (self.rust_failures(symbol), &rust::behaviour::MUTATION, rust::behaviour::deprecation(module, id))
                }
            };
            let changes = if module[id].kind.is_function() { self.changes_by(symbol, mutation) } else { Vec::new() };
            let has_any = !raises.is_empty() || !changes.is_empty() || deprecation.is_some();
            let (raises, changes) = (without_spare_room(raises).into(), without_spare_room(changes).into());
            has_any.then(|| (id, Effects { raises, changes, deprecation: deprecation.map(Box::new) }))
        };
        self[file].effects.get_or_init(|| module.symbol_ids().filter_map(effects_of).collect())
    }

    fn effects(&self, symbol: SymbolRef) -> Option<&Effects> {
        self.effects_in(symbol.file).get(&symbol.id)
    }

    /// What `symbol` raises itself and does not catch.
    pub fn raises(&self, symbol: SymbolRef) -> &[Raise] {
        self.effects(symbol).map_or(&[], |effects| &effects.raises)
    }

    /// What a function changes outside itself, by assignment or by a method such as `append`.
    pub fn changes(&self, function: SymbolRef) -> &[Change] {
        self.effects(function).map_or(&[], |effects| &effects.changes)
    }

    pub fn deprecation(&self, symbol: SymbolRef) -> Option<&Deprecation> {
        self.effects(symbol)?.deprecation.as_deref()
    }

    pub fn environment(&self, file: FileId) -> Vec<EnvironmentUse> {
        match self.module(file).language {
            Python => self.python_environment(file),
            Rust => self.rust_environment(file),
        }
    }

    /// How the test around `call` expects it to fail, if it does.
    pub fn expected_failure(&self, call: &Use) -> Option<ExpectedFailure> {
        match self.module(call.file) {
            module if module.language == Python => python::behaviour::expected_exception(module, call.expr),
            module => rust::behaviour::expected_panic(module, call.owner?),
        }
    }
}
