//! The tree of pages on disk. Each folder builds on those before it: `notes`, `stored`, `writing`, `staleness`.

pub mod generate;
mod inputs;
pub mod notes;
pub mod review;
mod snapshot;
pub mod staleness;
mod stored;
mod unreadable;
pub mod update;
mod watch;
mod workspace;
pub mod writing;

pub use inputs::Inputs;
pub use snapshot::Snapshot;
pub use stored::orphaned_notes::merge_orphaned_notes;
pub use stored::page::{Condition, Stored};
use stored::pages::ORPHANED_NOTES;
pub use stored::pages::StoredPages;
pub use stored::salvage::Policy;
pub use watch::Watch;
pub use workspace::{Progress, Workspace};
pub use writing::report::{Outcome, Report};
