//! Git, through git2 where it can open the repository and through the `git` command where it cannot.

mod command;
mod history;
pub mod hooks;
mod repo;

pub use repo::{Entry, Repo, work_tree_of};
