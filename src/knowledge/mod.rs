//! Tables of what libraries mean, keyed by dotted name. Teaching libdoc a library is a change here and nowhere else.

pub mod calls;
pub mod classes;
pub mod config;
pub mod effects;
pub mod performance;
pub mod rust;
pub mod sharding;
pub mod stdlib;
mod table;
