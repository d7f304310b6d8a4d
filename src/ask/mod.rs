//! Questions and requests in words, and prose from a language model that is checked before it is stored.

mod citations;
mod command;
pub mod explain;
mod prompt;
pub mod question;
pub mod request;
pub mod review;
mod suggest;
pub mod writer;

pub use command::command_for;
pub use suggest::likely_command;
