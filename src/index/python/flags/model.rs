//! What a program accepts on its command line.

use crate::model::{ExprId, SymbolId};

/// The names that lead from a program to one of its subcommands. Empty for the program itself.
pub type CommandPath = Vec<String>;

#[derive(Default)]
pub struct Flag {
    pub names: Vec<String>,
    pub expr: ExprId,
    pub is_required: bool,
    /// The flag is the first of a required, mutually exclusive group.
    pub stands_for_group: bool,
    /// The minimum number of values that follow the flag.
    pub values: usize,
    /// The flag consumes all following words, unless its value is attached with `=`.
    pub is_greedy: bool,
    pub default: Option<String>,
    pub choices: Option<ExprId>,
    pub help: Option<String>,
    /// The commands that accept the flag. Empty if unknown.
    pub commands: Vec<CommandPath>,
    /// Those of [`CommandLine::functions`] that take it.
    pub functions: Vec<SymbolId>,
}

#[derive(Default)]
pub struct CommandLine {
    /// In source order.
    pub flags: Vec<Flag>,
    pub subcommands: Vec<CommandPath>,
    /// The functions that a decorator has made commands, whose parameters come from flags.
    pub functions: Vec<SymbolId>,
    /// The commands that require a subcommand, even one whose name is unknown.
    pub groups: Vec<CommandPath>,
    /// The required flags cannot be determined: some are defined elsewhere, or conditionally.
    pub is_uncertain: bool,
}
