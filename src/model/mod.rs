//! What the analysers find in one file: plain owned data, independent of any parser and of other files.

mod code;
mod data;
mod diagnostic;
mod docstring;
mod fingerprint;
mod flow;
mod guards;
mod ids;
mod items;
mod language;
mod module;
mod quote;
mod symbol;
pub mod tree;

pub use code::*;
pub use data::*;
pub use diagnostic::*;
pub use docstring::*;
pub use fingerprint::*;
pub use guards::*;
pub use ids::*;
pub use items::*;
pub use language::*;
pub use module::*;
pub use quote::*;
pub use symbol::*;
