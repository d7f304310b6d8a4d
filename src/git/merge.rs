//! Git's merge of three texts, line by line.

use crate::prelude::*;
use git2::{FileFavor, MergeFileInput, MergeFileOptions};

pub const USUAL_MARKER_SIZE: u16 = 7;

pub struct Merged {
    pub bytes: Vec<u8>,
    pub has_conflicts: bool,
}

#[derive(Clone, Copy)]
pub enum OnConflict {
    /// With markers of this length.
    Mark(u16),
    TakeOurs,
}

/// `versions` are the base, ours and theirs.
pub fn merge_lines(versions: [&[u8]; 3], on_conflict: OnConflict) -> Result<Merged> {
    // `merge_file` does not start libgit2, as other calls do, and would crash.
    git2::Config::new()?;
    let [base, ours, theirs] = versions.map(|bytes| {
        let mut input = MergeFileInput::new();
        input.content(bytes);
        input
    });
    let mut options = MergeFileOptions::new();
    match on_conflict {
        OnConflict::Mark(size) => options.our_label("ours").their_label("theirs").marker_size(size),
        OnConflict::TakeOurs => options.favor(FileFavor::Ours),
    };
    let merged = git2::merge_file(&base, &ours, &theirs, Some(&mut options))?;
    // Binary files are not merged at all, and give no content.
    ensure!(merged.is_automergeable() || !merged.content().is_empty(), "the versions are not text");
    Ok(Merged { bytes: merged.content().to_vec(), has_conflicts: !merged.is_automergeable() })
}
