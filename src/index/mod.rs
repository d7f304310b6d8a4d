//! The whole repository with its names resolved: what each expression refers to, and who uses what.

mod about;
mod behaviour;
mod build;
mod by_symbol;
mod changes;
mod classes;
mod effects;
pub mod exports;
mod files;
mod graph;
mod language;
pub mod load;
mod lookup;
mod manifest;
mod mentions;
pub mod python;
mod resolutions;
pub mod rust;
mod scopes;
mod value;

pub use about::*;
pub use by_symbol::BySymbol;
pub use effects::*;
pub use files::*;
pub use graph::{Use, UseKind};
pub use lookup::*;
pub use mentions::*;
pub use python::fields::*;
pub use python::flags;
pub use python::layout::Location;
pub use python::pytest::settings::Uncollected;
pub use python::routes::{HttpRoute, Routes};
pub use resolutions::*;
pub use rust::cargo::{Package, TargetKind};
pub use value::*;
