//! Making the text of pages from facts, and saving it.

pub mod cache;
pub mod report;
pub mod save;
pub mod writer;
