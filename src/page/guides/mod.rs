//! The pages that lead to other pages: the index, one for each folder, and `llms.txt`.

mod folder;
mod home;
mod llms;
mod packages;

pub use folder::folder;
pub use home::home;
pub use llms::llms;
