//! Questions about the code, for the terminal, the site and assistants. They need no page.

mod answer;
mod describe;
pub mod dump;
pub mod lookup;
pub mod search;
mod subject;

pub use answer::{Answer, show};
pub use subject::{Scope, Subject};
