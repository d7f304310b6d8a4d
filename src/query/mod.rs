//! Questions about the code, for the terminal, the site and assistants. They need no page.

mod answer;
mod describe;
pub mod dump;
pub mod lookup;
mod path;
pub mod routes;
pub mod search;
mod subject;

pub use answer::{Answer, show};
pub use path::{code_named, code_or_key_named, entry_named, shortest_path, symbol_named};
pub use subject::{Scope, Subject};
