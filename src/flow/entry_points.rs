//! The repository's programs, and the files that each of them can get to.

use super::graph::CallGraph;
use super::search::Node;
use crate::index::{FileId, Index, SymbolRef, TargetKind};
use crate::model::Language;
use crate::prelude::*;

pub struct EntryPoints {
    /// Those that scripts and documents name most come first.
    pub programs: Vec<FileId>,
    /// By file, positions in `programs`.
    reaching: Vec<Vec<usize>>,
}

impl EntryPoints {
    pub fn new(index: &Index, calls: &CallGraph) -> EntryPoints {
        let mentions = &index.mentions;
        let is_installed = |file: FileId| mentions.console_scripts.contains_key(&file);
        let is_program = |&file: &FileId| match index.module(file).language {
            Language::Python => is_installed(file) || index.is_script(file),
            Language::Rust => index.files.crates.target(file).is_some_and(|(_, target)| {
                matches!(target.kind, TargetKind::Bin | TargetKind::Example) && target.path == index[file].path
            }),
        };
        // Only the order of magnitude counts, so that one more script seldom changes a page.
        let rank = |&file: &FileId| {
            let named = [&mentions.launchers, &mentions.documents].map(|all| all.get(&file).map_or(0, BTreeSet::len));
            Reverse((is_installed(file), (1 + named[0] + named[1]).ilog(3)))
        };
        let programs = index.files.ids().filter(|&file| !index[file].is_test).filter(is_program).sorted_by_key(rank);
        let programs = programs.collect_vec();
        let starts = programs.iter().map(|&file| start_of(index, file)).collect_vec();
        EntryPoints { reaching: calls.reached_files(index, &starts), programs }
    }

    /// The other programs from which a chain of calls leads into `file`.
    pub fn reaching(&self, file: FileId) -> impl Iterator<Item = FileId> {
        self.reaching[file.0 as usize].iter().map(|&at| self.programs[at]).filter(move |&program| program != file)
    }
}

/// What runs first when `file` is started as a program.
pub fn start_of(index: &Index, file: FileId) -> Vec<Node> {
    let scripts = index.mentions.console_scripts.get(&file).into_iter().flatten().map(|script| &*script.function);
    let main = index.module(file).language.conventions().starts_at_main.then_some("main");
    let functions = scripts.chain(main).filter_map(|name| index[file].definition(None, name));
    let commands = functions.flat_map(|id| index.with_subcommands(SymbolRef { file, id }));
    chain([Node { file, symbol: None }], commands.map(Node::from)).collect()
}
