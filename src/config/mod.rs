//! The documented project's own configuration: which keys there are, and where each is read.

mod build;
mod family;
mod files;
mod holders;
mod overrides;
mod reads;
mod schema;
mod scopes;
mod steps;

pub use family::*;
pub use files::parent_paths;
