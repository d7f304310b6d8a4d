//! Words facts as views, which templates lay out. Every string in a view is Markdown, already escaped.
//!
//! Nothing here sees the index, so a page is a function of its [`PageFacts`] and the [`Catalog`].

mod config_reference;
mod entries;
mod guides;
mod keys;
mod links;
mod module_page;
pub mod parts;
mod phrases;
mod prelude;
pub mod recorded;
mod sections;
mod sharding_report;
mod view;

pub use links::{Catalog, Linker};
pub use module_page::SOURCE_LABEL;
pub use sections::data_flow;
pub use view::PageFacts;
