//! What every command is given, and what it returns.

use super::console::Console;
use crate::library::Workspace;
use crate::prelude::*;
use crate::source::Project;
use clap::ValueEnum;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// The outcome of a command that ran without error.
#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Done,
    Findings,
    /// That of a command that the user gave.
    Exit(u8),
}

impl Status {
    pub fn findings_if(has_findings: bool) -> Status {
        if has_findings { Status::Findings } else { Status::Done }
    }
}

/// What every command is given.
pub struct Context {
    pub directory: PathBuf,
    pub uses_cache: bool,
    pub console: Console,
}

impl Context {
    pub fn project(&self) -> Result<Project> {
        Project::open(&self.directory)
    }

    pub fn workspace(&self, out: Option<&Path>) -> Result<Workspace<'_>> {
        Workspace::open(self.project()?, out, self.uses_cache, &self.console)
    }
}
