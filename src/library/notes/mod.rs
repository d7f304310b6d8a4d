//! A page's text: what libdoc generated, and the notes that people wrote in it. Nothing here touches the disk.

pub mod adopt;
pub mod checksums;
pub mod compose;
pub mod conflict;
pub mod marker;
pub mod merge;
pub mod model_notes;
pub mod note;
pub mod text;
