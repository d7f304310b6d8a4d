//! What every view is made of: facts, Markdown, and shared wording.

pub use super::links::*;
pub use super::module_page::*;
pub use super::parts::*;
pub use super::phrases::*;
pub use crate::catalog::*;
pub use crate::facts::*;
pub use crate::markdown::*;
pub use crate::prelude::*;
