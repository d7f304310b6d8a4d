//! What an expression can hold, once values are followed. It tells a configuration from other things of the same name.

use super::program::{BodyId, Operand, Program, RESULT};
use super::solve::Contents;
use crate::index::{FileId, SymbolRef};
use crate::model::{ExprId, SymbolId, VariableId};
use crate::prelude::*;

/// What the configuration files hold, as far as following values needs it.
#[derive(Default)]
pub struct Documents {
    /// The dotted keys that hold further keys.
    pub groups: BTreeSet<String>,
    /// What the `_target_` under each key can name, each with whether it is `_partial_`.
    pub targets: BTreeMap<String, Vec<(SymbolRef, bool)>>,
}

/// The expression that gives the content of a file: a call such as `yaml.safe_load(f)`, or `@hydra.main(…)`.
pub type DocumentSource = (FileId, ExprId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object<'i> {
    /// An instance of the class, or the class itself.
    Instance(SymbolRef),
    /// A file's content, or the part of it under a dotted key.
    Document(DocumentSource, &'i str),
    /// A module or a function.
    Code,
    /// Plain data, a library's object, or more than could be followed.
    Other,
}

/// What is kept of a file's [`Program`].
struct Operands {
    by_expr: Vec<(ExprId, Operand)>,
    bodies: FxHashMap<SymbolId, BodyId>,
}

pub struct Objects {
    files: Vec<Operands>,
    contents: Contents,
}

impl Objects {
    pub(super) fn new(programs: Vec<Program>, contents: Contents) -> Objects {
        let operands = |Program { bodies, operands, .. }| Operands {
            by_expr: operands,
            bodies: bodies.iter().zip(0..).filter_map(|(body, id)| Some((body.symbol?, id))).collect(),
        };
        Objects { files: programs.into_par_iter().map(operands).collect(), contents }
    }

    /// Empty if nothing is known to get there.
    pub fn of(&self, file: FileId, expr: ExprId) -> Vec<Object<'_>> {
        let operands = &self.files[file.0 as usize].by_expr;
        match operands.binary_search_by_key(&expr, |(known, _)| *known).ok().map(|at| &operands[at].1) {
            Some(&Operand::Slot(body, slot)) => self.contents.of_slot(file, body.get(), slot),
            Some(&Operand::Global(file, variable)) => self.of_global(FileId(file.get()), variable),
            Some(&(Operand::Instance(file, id) | Operand::Class(file, id))) => {
                vec![Object::Instance(SymbolRef { file: FileId(file.get()), id })]
            }
            Some(&Operand::Document(source)) => vec![Object::Document((file, source), "")],
            Some(Operand::Module(_)) => vec![Object::Code],
            _ => Vec::new(),
        }
    }

    pub fn of_global(&self, file: FileId, variable: VariableId) -> Vec<Object<'_>> {
        self.contents.of_global(file, variable)
    }

    pub fn returned_by(&self, function: SymbolRef) -> Vec<Object<'_>> {
        let body = self.files[function.file.0 as usize].bodies.get(&function.id);
        body.map(|&body| self.contents.of_slot(function.file, body, RESULT)).unwrap_or_default()
    }
}
