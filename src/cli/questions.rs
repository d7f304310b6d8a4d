//! The commands that answer a question about the code. `ask` and the MCP server put theirs to the same ones.

use super::*;
use crate::library::Workspace;
use crate::mcp::Transcript;
use crate::prelude::*;
use clap::Parser;

#[derive(Parser)]
pub enum Question {
    /// Print one symbol, module or configuration key, with its callers
    Show(show::Args),
    /// Print a shortest chain of calls from one function or script to another
    Path(path::Args),
    /// Print the values of a configuration and where each comes from, or check it
    Config(config::Args),
    /// Say what can run from an entry point, and what given settings switch off
    Reach(reach::Args),
    /// Say what a change can affect: code, entry points, configurations, pages and tests
    Impact(impact::Args),
    /// Report what changed in the API and the configuration between commits
    Diff(diff::Args),
    /// Explain how a JAX project shards its arrays
    Sharding(sharding::Args),
}

impl Question {
    pub fn from_words(words: &[String]) -> Result<Question> {
        Question::try_parse_from(chain(["libdoc"], words.iter().map(String::as_str))).map_err(|error| {
            // The rest is about usage on a command line.
            let text = error.to_string();
            let cause = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            anyhow!("{}", cause.split_whitespace().join(" "))
        })
    }

    pub fn answer(&self, workspace: &Workspace, console: &Console) -> Result<Status> {
        match self {
            Question::Show(args) => show::run(args, workspace, console),
            Question::Path(args) => path::run(args, workspace, console),
            Question::Config(args) => config::run(args, workspace, console),
            Question::Reach(args) => reach::run(args, workspace, console),
            Question::Impact(args) => impact::run(args, workspace, console),
            Question::Diff(args) => diff::run(args, workspace, console),
            Question::Sharding(args) => sharding::run(args, workspace, console),
        }
    }
}

/// What the command line `words` prints.
pub fn transcript(workspace: &Workspace, words: &[String]) -> Result<Transcript> {
    Console::capture(|console| Question::from_words(words)?.answer(workspace, console).map(drop))
}
