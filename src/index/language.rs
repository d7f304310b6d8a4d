//! The look-ups that each language answers in its own way.

use super::{Change, Deprecation, EnvironmentUse, ExpectedFailure, FileId, Index, Raise, SymbolRef, Use, python, rust};
use crate::model::Language::{Python, Rust};

impl Index {
    /// What `symbol` raises itself and does not catch.
    pub fn raises(&self, symbol: SymbolRef) -> Vec<Raise> {
        match self.module(symbol.file).language {
            Python => self.python_raises(symbol),
            Rust => self.rust_failures(symbol),
        }
    }

    /// What `symbol` changes outside itself, by assignment or by a method such as `append`.
    pub fn changes(&self, symbol: SymbolRef) -> Vec<Change> {
        match self.module(symbol.file).language {
            Python => self.changes_by(symbol, &python::behaviour::MUTATION),
            Rust => self.changes_by(symbol, &rust::behaviour::MUTATION),
        }
    }

    pub fn environment(&self, file: FileId) -> Vec<EnvironmentUse> {
        match self.module(file).language {
            Python => self.python_environment(file),
            Rust => self.rust_environment(file),
        }
    }

    pub fn deprecation(&self, symbol: SymbolRef) -> Option<Deprecation> {
        match self.module(symbol.file).language {
            Python => self.python_deprecation(symbol),
            Rust => rust::behaviour::deprecation(self.module(symbol.file), symbol.id),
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
