//! pytest's settings and fixtures, which name resolution needs. `crate::testing` collects the tests.

pub mod fixtures;
pub mod names;
mod options;
mod patterns;
pub mod settings;
mod test_files;
