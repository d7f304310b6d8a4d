//! Command-line flags and subcommands, as argparse, absl and click make them.

mod absl;
mod argparse;
mod click;
mod code;
mod model;

pub use model::*;

use crate::index::{FileId, Index, SymbolRef, Use, UseKind};
use crate::model::*;
use crate::prelude::*;
use code::Code;

impl Index {
    /// Whether `file` calls a function in another file that requires flags.
    pub fn requires_flags_elsewhere(&self, file: FileId) -> bool {
        let module = self.module(file);
        let uses = self.graph.uses_in_file(file).iter();
        uses.filter(|usage| usage.kind == UseKind::Call && usage.target.file != file).any(|call| {
            let (callee, other) = (&self[call.target], self.module(call.target.file));
            let line = self.command_line(call.target.file);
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

    /// `function`, and if it is a group of click's, the commands under it at any depth.
    pub fn with_subcommands(&self, function: SymbolRef) -> IndexSet<SymbolRef> {
        let added = |usage: &Use| {
            let (file, module) = (usage.file, self.module(usage.file));
            let method = module[usage.expr].parent.filter(|_| !usage.is_in_test)?;
            match module.as_attribute(method)?.1 {
                "add_command" => self.symbol(file, module.arg(module.call_of(method)?, 0, "cmd")?),
                "command" | "group" => usage.user().filter(|&user| module.start_of(method) < self[user].header.start),
                _ => None,
            }
        };
        let is_command = |group: SymbolRef| self.command_line(group.file).functions.contains(&group.id);
        reachable([function], |group| {
            (if is_command(group) { self.graph.uses_of(group) } else { &[] }).iter().filter_map(added)
        })
    }

    pub fn command_line(&self, file: FileId) -> &CommandLine {
        self[file].command_line.get_or_init(|| self.read_command_line(file).into())
    }

    fn read_command_line(&self, file: FileId) -> CommandLine {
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
