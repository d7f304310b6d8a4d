//! One file for each section of a module's page. Its `View` has the variables of the template of the same name.

pub mod architecture;
mod call_tree;
pub mod configuration;
pub mod data_flow;
pub mod definitions;
pub mod overview;
pub mod performance;
pub mod related;
pub mod testing;
pub mod usage;
