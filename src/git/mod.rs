//! Git, through git2 where it can open the repository and through the `git` command where it cannot.

pub mod attributes;
mod command;
mod history;
pub mod hooks;
mod merge;
mod repo;
pub mod staging;

pub use merge::*;
pub use repo::{Entry, Repo, work_tree_of};
