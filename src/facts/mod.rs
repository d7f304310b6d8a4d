//! What libdoc knows about the code, as typed and serialisable data with its evidence and without wording.
//!
//! Facts hold names and lines, never a handle on the index. So whatever is made from facts alone, as a page is, stays
//! the same as long as their hash does.
//!
//! Each file holds one group of facts and the function that derives them. `python/` and `rust/` fill in the fields that
//! depend on the language.

mod annotations;
mod call_tree;
mod calls;
mod class;
mod codebase;
mod conditions;
mod configuration;
mod context;
mod data_flow;
mod declaration;
mod docs;
mod evidence;
mod examples;
mod function;
pub mod guides;
mod hidden_uses;
mod keys;
mod language;
mod module;
mod outline;
mod overview;
mod pairing;
mod parameters;
mod patterns;
mod performance;
mod prelude;
mod python;
pub mod recorded;
mod reference;
mod related;
mod returns;
mod routes;
mod rust;
pub mod sharding;
mod symbol;
mod testing;
mod usage;

pub use crate::index::{
    About, Access, Changed, ConsoleScript, Empty, ExpectedFailure, Manner, TargetKind, Uncollected, UseKind,
};
pub use call_tree::*;
pub use calls::*;
pub use class::*;
pub use codebase::*;
pub use conditions::*;
pub use configuration::*;
pub use data_flow::*;
pub use declaration::*;
pub use docs::*;
pub use evidence::*;
pub use examples::CallExample;
pub use function::*;
pub use hidden_uses::HiddenImport;
pub use keys::*;
pub use language::*;
pub use module::*;
pub use overview::*;
pub use pairing::*;
pub use parameters::*;
pub use patterns::*;
pub use performance::*;
pub use reference::*;
pub use related::*;
pub use returns::*;
pub use routes::*;
pub use symbol::*;
pub use testing::*;
pub use usage::*;
