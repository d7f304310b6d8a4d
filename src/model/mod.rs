//! What the analysers find in one file: plain owned data, independent of any parser and of other files.

mod code;
mod data;
mod diagnostic;
mod docstring;
mod flow;
mod items;
mod module;
mod quote;
mod symbol;
mod table;

pub use code::*;
pub use data::*;
pub use diagnostic::*;
pub use docstring::*;
pub use items::*;
pub use module::*;
pub use quote::*;
pub use symbol::*;

use serde::{Deserialize, Serialize};

/// A byte range of [`Module::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Declares the index type of one of a module's tables, so that `module[id]` works.
macro_rules! table_id {
    ($id:ident, $item:ty, $table:ident) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Module {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Module {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    };
}

table_id!(SymbolId, Symbol, symbols);
table_id!(ExprId, Expr, exprs);
table_id!(CallId, Call, calls);
table_id!(BlockId, Block, blocks);
table_id!(VariableId, Variable, variables);
table_id!(ImportId, Import, imports);
table_id!(TextId, Text, texts);
table_id!(PartId, Part, parts);
