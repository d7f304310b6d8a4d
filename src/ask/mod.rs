//! Natural-language requests, and prose from a language model that is checked before it is stored.

mod citations;
pub mod explain;
mod prompt;
pub mod request;
pub mod review;
mod suggest;
pub mod writer;

pub use suggest::likely_command;
