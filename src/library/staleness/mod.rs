//! Which pages no longer match the code, and why.

pub mod check;
pub mod dead_links;
mod moves;
mod plan;
mod reasons;
mod recorded;
pub mod status;
pub mod todo_list;
