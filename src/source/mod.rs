//! Finding the files of a project, in the work tree or in a commit.

mod inventory;

mod project;
mod skipped;
mod targets;

pub use inventory::{File, FileKind, Inventory, is_manifest, language_of, listing_fault};
pub use project::Project;
pub use skipped::PROJECT_FILES;
pub use targets::{Selector, Target, TargetFinder};
