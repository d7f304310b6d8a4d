//! Facts for the pages that lead to other pages: the index, one for each folder, and `llms.txt`.
//!
//! Every commit could touch those pages, so they hold no line counts and rank by coarse steps: see docs/measurements.md.

mod home;
mod listing;
mod offer;
mod packages;
mod reading;
mod run;

pub use home::*;
pub use listing::*;
pub use offer::Offer;
pub use packages::*;
pub use reading::*;
