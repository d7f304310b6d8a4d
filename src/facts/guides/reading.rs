//! Where a repository starts, and in which order to read on from there.

use super::listing::{Listing, ModuleSummary};
use crate::facts::language::run_command;
use crate::facts::prelude::*;
use crate::facts::related::Dependent;

/// How many modules are read from each start, the start included.
const STEPS_FROM_STARTS: [usize; 2] = [10, 4];
const SIDE_FOLDERS: [&str; 9] =
    ["examples", "example", "benches", "benchmarks", "docs", "scripts", "tools", "fuzz", "hooks"];

#[derive(Serialize)]
pub struct ReadingStep<'c> {
    pub summary: ModuleSummary<'c>,
    pub reason: Reason<'c>,
}

#[derive(Serialize)]
pub enum Reason<'c> {
    Program {
        command: String,
        is_launched: bool,
    },
    TopOfPackage,
    NotImported,
    /// By a function of an earlier step, or by its code at module level.
    Called {
        module: ModuleName<'c>,
        caller: Option<SymbolName<'c>>,
        callee: SymbolName<'c>,
        is_certain: bool,
    },
    /// By an earlier step.
    Imported(Dependent<'c>),
}

/// The number of binary digits, so that a rank moves only when a count doubles or halves.
pub(super) fn magnitude(count: usize) -> u32 {
    usize::BITS - count.leading_zeros()
}

/// The magnitude of the number of files that `start` imports, directly or not.
fn reach(index: &Index, start: FileId) -> u32 {
    magnitude(reachable([start], |file| index.graph.dependencies(file).keys().copied()).len())
}

/// Whether it is an example, a script or the like, rather than part of the product.
fn is_auxiliary(index: &Index, file: FileId) -> bool {
    let path = &index[file].path;
    paths::parent(path).split('/').any(|folder| SIDE_FOLDERS.contains(&folder)) || path == "setup.py"
}

/// Those that the repository installs, launches and writes about most come first.
pub(super) fn programs(listing: &Listing) -> Vec<FileId> {
    let (index, mentions) = (&listing.code.index, &listing.code.index.mentions);
    let is_installed = |file: &FileId| mentions.console_scripts.contains_key(file);
    let is_program = |file: &FileId| is_installed(file) || run_command(listing.code, *file).is_some();
    let mut programs = listing.without_tests().filter(is_program).collect_vec();
    programs.sort_by_cached_key(|file| {
        let named =
            [&mentions.launchers, &mentions.documents].iter().map(|by| by.get(file).map_or(0, BTreeSet::len)).sum();
        let weight = 2 * magnitude(named) + reach(index, *file) + 4 * u32::from(is_installed(file));
        let leads_nowhere = !is_installed(file) && index.graph.dependencies(*file).is_empty();
        (is_auxiliary(index, *file), leads_nowhere, Reverse((weight, magnitude(index.module(*file).exprs.len()))))
    });
    programs
}

/// The repository's programs, the foremost first.
pub fn ranked_programs(code: &Codebase) -> Vec<FileId> {
    programs(&Listing { code, files: code.index.files.ids().collect() })
}

/// The foremost program, or the foremost of those that can get to `goal`.
pub fn main_program(code: &Codebase, goal: Option<FileId>) -> Option<FileId> {
    let gets_there = |&program: &FileId| {
        goal.is_none_or(|goal| program == goal || code.entry_points().reaching(goal).contains(&program))
    };
    ranked_programs(code).into_iter().find(gets_there)
}

/// The modules from which reading starts.
fn starts<'c>(listing: &Listing<'c>, programs: &[FileId]) -> Vec<(FileId, Reason<'c>)> {
    let (index, mentions) = (&listing.code.index, &listing.code.index.mentions);
    let is_package = |file: FileId| matches!(paths::stem(&index[file].path), "__init__" | "lib");
    let is_top = |&file: &FileId| {
        (is_package(file) && !index[file].name.contains(['.', ':'])) || index.importer_count(file) == 0
    };
    let tops = listing.without_tests().filter(|file| is_top(file) && !programs.contains(file)).collect_vec();
    let top = tops.into_par_iter().min_by_key(|&file| {
        (is_auxiliary(index, file), Reverse(reach(index, file) + u32::from(is_package(file))), !is_package(file))
    });
    let top = top.map(|file| (file, if is_package(file) { Reason::TopOfPackage } else { Reason::NotImported }));
    let program = |&file: &FileId| {
        let installed = mentions.console_scripts.get(&file).and_then(|scripts| Some(scripts.first()?.command.clone()));
        let command = installed.or_else(|| run_command(listing.code, file)).unwrap_or_default();
        (file, Reason::Program { command, is_launched: mentions.launchers.contains_key(&file) })
    };
    let mut starts: Vec<_> = programs.iter().take(STEPS_FROM_STARTS.len()).map(program).chain(top).collect();
    // A library's own scripts reach little of it, and are no place to begin.
    let widest =
        starts.iter().filter(|(file, _)| !is_auxiliary(index, *file)).map(|(file, _)| reach(index, *file)).max();
    starts.sort_by_key(|(file, _)| is_auxiliary(index, *file) || Some(reach(index, *file) + 1) < widest);
    starts
}

/// From each start, follows the run. Where that is short, as from the top of a library, it goes on with the most
/// important module that one already on the path imports.
pub(super) fn learning_path<'c>(listing: &Listing<'c>, programs: &[FileId]) -> Vec<ReadingStep<'c>> {
    let index = &listing.code.index;
    let weight = |file: FileId| {
        let uses = index.graph.dependencies(file).len();
        magnitude(index.module(file).exprs.len()) + magnitude(index.importer_count(file)) / 2 + magnitude(uses) / 2
    };
    let mut steps: Vec<(FileId, Reason)> = Vec::new();
    for ((start, reason), length) in starts(listing, programs).into_iter().zip(STEPS_FROM_STARTS) {
        let first = steps.len();
        if steps.iter().any(|(read, _)| *read == start) || (first > 0 && is_auxiliary(index, start)) {
            continue;
        }
        let run = if matches!(reason, Reason::Program { .. }) {
            super::run::follow(listing, start, length - 1)
        } else {
            Vec::new()
        };
        steps.push((start, reason));
        for (file, call) in run.into_iter().filter(|(file, _)| steps.iter().all(|(read, _)| read != file)).collect_vec()
        {
            let (code, is_certain) = (listing.code, call.through.is_none());
            let (module, caller) = (code.module_name(call.file), call.caller().map(|caller| code.name(caller)));
            steps.push((file, Reason::Called { module, caller, callee: code.name(call.target), is_certain }));
        }
        while steps.len() < first + length {
            let read = steps[first..].iter().map(|(file, _)| *file);
            let imports = read.flat_map(|from| index.graph.dependencies(from).keys().map(move |to| (from, *to)));
            let unread = imports.filter(|(_, to)| {
                listing.files.binary_search(to).is_ok()
                    && !index[*to].is_test
                    && steps.iter().all(|(read, _)| read != to)
            });
            // What the start itself imports comes before what those modules import.
            let Some((from, next)) =
                unread.min_by_key(|&(from, to)| Reverse(weight(to) + 3 * u32::from(from == start)))
            else {
                break;
            };
            steps.push((next, Reason::Imported(Dependent::new(listing.code, from, next))));
        }
    }
    steps.into_iter().map(|(file, reason)| ReadingStep { summary: listing.summary(file), reason }).collect()
}
