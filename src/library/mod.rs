//! The tree of pages on disk. Each folder builds on those before it: `notes`, `stored`, `writing`, `staleness`.

pub mod generate;
mod inputs;
pub mod notes;
pub mod staleness;
mod stored;
mod unreadable;
pub mod update;
mod workspace;
pub mod writing;

pub use inputs::Inputs;
pub use stored::page::{Condition, Stored};
pub use stored::pages::StoredPages;
pub use stored::salvage::Policy;
pub use workspace::{Progress, Workspace};
pub use writing::report::{Outcome, Report};
