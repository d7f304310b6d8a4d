//! The Library as a web site. Every address is relative, and nothing is loaded from the network.

mod addresses;
mod article;
mod attachments;
mod config_explorer;
mod contents;
mod diagram;
mod files;
mod flow_picture;
mod frame;
mod guide_dialects;
mod guide_html;
mod guide_view;
mod highlight;
mod html;
mod learning_path;
mod links;
mod names;
mod navigation;
mod page_view;
pub mod publish;
pub mod server;
mod source_view;
mod symbol_data;

pub use contents::{Live, Site};
pub use files::file_without_site;
