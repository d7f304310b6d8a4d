//! The Library as a web site. Every address is relative, and nothing is loaded from the network.

mod addresses;
mod article;
mod contents;
mod diagram;
mod files;
mod highlight;
mod html;
mod links;
mod navigation;
pub mod publish;
pub mod server;
mod views;

pub use contents::Site;
