//! The only place where facts are chosen by language.

use super::module::ModuleFacts;
use super::{python, rust};
use crate::facts::prelude::*;

pub use rust::feature_of_package;

/// `paired` are the modules given with `--with`.
pub fn module_facts<'c>(code: &'c Codebase, file: FileId, paired: &[FileId]) -> ModuleFacts<'c> {
    let cx = Context::new(code, file);
    match cx.module.language {
        Language::Python => ModuleFacts::new::<python::Python>(&cx, paired),
        Language::Rust => ModuleFacts::new::<rust::Rust>(&cx, paired),
    }
}

/// The command that runs `file`, if it is a program.
pub(super) fn run_command(code: &Codebase, file: FileId) -> Option<String> {
    match code.index.module(file).language {
        Language::Python => python::run_command(&code.index, file),
        Language::Rust => rust::run_command(&code.index, file),
    }
}
