//! Command-line flags and subcommands, as argparse, absl and click make them.

mod absl;
mod argparse;
mod click;

use crate::index::{FileId, Index, UseKind};
use crate::model::*;
use crate::prelude::*;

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
}

#[derive(Default)]
pub struct CommandLine {
    /// In source order.
    pub flags: Vec<Flag>,
    pub subcommands: Vec<CommandPath>,
    /// The commands that require a subcommand, even one whose name is unknown.
    pub groups: Vec<CommandPath>,
    /// The required flags cannot be determined: some are defined elsewhere, or conditionally.
    pub is_uncertain: bool,
}

impl Index {
    /// Whether `file` calls a function in another file that requires flags.
    pub fn requires_flags_elsewhere(&self, file: FileId) -> bool {
        let (module, mut lines) = (self.module(file), FxHashMap::default());
        let uses = self.graph.uses_in_file(file).iter();
        uses.filter(|usage| usage.kind == UseKind::Call && usage.target.file != file).any(|call| {
            let (callee, other) = (&self[call.target], self.module(call.target.file));
            let line = lines.entry(call.target.file).or_insert_with(|| self.command_line(call.target.file));
            // A call such as `main()` in a `__main__.py` runs the whole of the other program.
            let is_start = call.owner.is_none()
                && callee.kind == SymbolKind::Function
                && module.as_call(call.expr).is_some_and(|call| call.args.is_empty());
            let is_reached = |flag: &Flag| {
                let is_guarded = other.main_block.is_some_and(|main| other.is_within(other[flag.expr].block, main));
                (is_start && !is_guarded) || callee.span.contains(other[flag.expr].span)
            };
            line.flags.iter().any(|flag| flag.is_required && is_reached(flag)) || (is_start && !line.groups.is_empty())
        })
    }

    pub fn command_line(&self, file: FileId) -> CommandLine {
        let mut line = CommandLine::default();
        let is_library = |name: &str| {
            ["argparse", "absl", "click", "cloup", "ml_collections"].iter().any(|known| name.contains(known))
        };
        let may_have_flags = |module: &Module| {
            module.imports.iter().any(|import| is_library(&import.module)) || module.text.contains("add_argument")
        };
        if may_have_flags(self.module(file)) {
            let code = Code { index: self, file, module: self.module(file) };
            [absl::add, argparse::add, click::add].into_iter().for_each(|add| add(code, &mut line));
        }
        line.flags.sort_by_key(|flag| flag.expr);
        let module = self.module(file);
        let is_conditional = |flag: &Flag| {
            let mut around =
                module.enclosing(module[flag.expr].block).filter(|&block| Some(block) != module.main_block);
            around.any(|block| {
                matches!(module[block].kind, BlockKind::If(_) | BlockKind::Else(_) | BlockKind::Case { .. })
            })
        };
        line.is_uncertain |= line.flags.iter().any(|flag| flag.is_required && is_conditional(flag));
        line
    }
}

/// One file, with the queries on calls that the absl, argparse and click readers share.
#[derive(Clone, Copy)]
struct Code<'i> {
    index: &'i Index,
    file: FileId,
    module: &'i Module,
}

impl<'i> Code<'i> {
    fn external(self, expr: ExprId) -> Option<&'i str> {
        self.index.external(self.file, expr)
    }

    fn text(self, expr: ExprId) -> Option<&'i str> {
        self.index.constant_text(self.file, expr)
    }

    /// The call's leading string arguments.
    fn names(self, call: &Call) -> Vec<&'i str> {
        (0..).map_while(|position| self.text(self.module.arg(call, position, "")?)).collect()
    }

    /// A keyword argument, as code.
    fn option(self, call: &Call, keyword: &str) -> Option<String> {
        self.module.keyword_arg(call, keyword).map(|value| self.module.quote(value))
    }

    fn is_true(self, call: &Call, keyword: &str) -> bool {
        self.option(call, keyword).is_some_and(|value| value == "True")
    }

    /// The calls of a method of this name, each with its receiver.
    fn method_calls(self, method: &'static str) -> impl Iterator<Item = (&'i Call, ExprId)> {
        let all = self.module.calls.iter().filter_map(move |call| Some((call, self.module.as_attribute(call.callee)?)));
        all.filter_map(move |(call, (receiver, name))| (name == method).then_some((call, receiver)))
    }
}
