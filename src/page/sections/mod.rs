//! One file for each section of a page.

mod architecture;
mod call_tree;
mod command_line;
mod configuration;
mod definitions;
mod overview;
mod pairing;
mod patterns;
mod performance;
mod related;
mod sharded;
mod testing;
mod usage;

pub(super) use architecture::{Architecture, architecture};
pub(super) use configuration::{Configuration, configuration, default_cell, range_cell};
pub(super) use definitions::{Classes, Functions, classes, functions};
pub(super) use overview::{Overview, command, overview, rank_symbols};
pub use overview::{is_worth_a_page, module_doc, purpose};
pub(super) use performance::{Performance, performance};
pub(super) use related::{Related, related};
pub(super) use testing::{Testing, testing};
pub(super) use usage::{Usage, usage};
