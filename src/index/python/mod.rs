//! What the index knows about Python.

pub mod behaviour;
pub mod dependencies;
pub mod environment;
pub mod fields;
pub mod flags;
pub mod import_path;
pub mod layout;
pub mod lazy;
mod packaging;
mod path_objects;
pub mod pytest;
pub mod raises;
pub mod resolve;
pub mod routes;
mod scripts;
