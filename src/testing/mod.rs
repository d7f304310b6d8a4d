//! The repository's tests, and what each of them reaches.

mod collect;
mod marks;
mod reach;
mod suite;
mod test;

pub use reach::{has_setup, setup_and_teardown, support_of};
pub use suite::Tests;
pub use test::Test;
