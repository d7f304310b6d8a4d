//! What changed between two versions of a module's interface, or of a configuration.

mod change;
mod commands;
mod config;
mod interface;
mod modules;

pub use change::*;
pub use config::config_changes;
pub use interface::module_changes;
pub use modules::api_changes;
