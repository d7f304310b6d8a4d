//! The documented project's own configuration: which keys there are, where each is read, and what values they get.

mod build;
mod dispatch;
mod family;
mod files;
mod flask;
mod holders;
mod hydra;
mod inline;
pub mod lint;
pub mod load;
mod loaders;
mod overrides;
mod pairing;
pub mod reach;
mod reads;
mod schema;
mod scopes;
mod steps;
mod unread;
mod values;

pub use family::*;
pub use files::{ConfigFiles, ancestors_of};
pub use loaders::Loader;
pub use unread::Mentions;
