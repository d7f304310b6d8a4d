//! What every group of facts is derived from and refers to.

pub use super::codebase::Codebase;
pub use super::context::Context;
pub use super::evidence::*;
pub use super::outline::Heading;
pub use crate::index::{FileId, Index, SymbolRef, Use, UseKind, Value};
pub use crate::model::*;
pub use crate::prelude::*;
