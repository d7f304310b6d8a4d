//! The pages as they are on disk, and what to keep of one that is replaced.

pub mod orphaned_notes;
pub mod page;
pub mod pages;
pub mod salvage;
