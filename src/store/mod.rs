//! Writing to disk safely, and the cache.

pub mod cache;
mod files;
mod guarded;

pub use files::*;
pub use guarded::*;
