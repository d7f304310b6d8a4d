use super::Status;
use crate::git::{Merged, OnConflict, USUAL_MARKER_SIZE, merge_lines};
use crate::library::merge_orphaned_notes;
use crate::library::notes::merge::merge_pages;
use crate::prelude::*;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The version that both sides started from
    base: PathBuf,
    /// Our version, which the result replaces
    ours: PathBuf,
    theirs: PathBuf,
    /// The length of conflict markers
    #[arg(default_value_t = USUAL_MARKER_SIZE)]
    marker_size: u16,
}

pub fn run(args: &Args) -> Result<Status> {
    let read = |path: &PathBuf| std::fs::read(path).with_context(|| format!("{}: cannot be read", path.display()));
    let versions = [read(&args.base)?, read(&args.ours)?, read(&args.theirs)?];
    let by_notes = match versions.each_ref().map(|bytes| str::from_utf8(bytes)) {
        [Ok(base), Ok(ours), Ok(theirs)] => merge_orphaned_notes([base, ours, theirs])
            .map(|text| Merged { bytes: text.into_bytes(), has_conflicts: false })
            .or_else(|| merge_pages([base, ours, theirs], args.marker_size, false)),
        _ => None,
    };
    let by_lines = || merge_lines(versions.each_ref().map(Vec::as_slice), OnConflict::Mark(args.marker_size));
    let merged = by_notes.map_or_else(by_lines, Ok)?;
    crate::store::write_atomically(&args.ours, &merged.bytes)
        .with_context(|| format!("{}: cannot be written", args.ours.display()))?;
    Ok(Status::findings_if(merged.has_conflicts))
}
