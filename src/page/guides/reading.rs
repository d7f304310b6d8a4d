//! Where a repository starts, and in which order to read on from there.

use crate::index::{FileId, Index};
use crate::page::markdown::code;
use crate::page::parts::listed;
use crate::page::sections::command;
use crate::page::{Catalog, Linker};
use crate::source::paths;
use std::cmp::Reverse;
use std::collections::BTreeSet;

/// How many modules are read from each start, the start included.
const STEPS_FROM_STARTS: [usize; 2] = [8, 4];
const SIDE_FOLDERS: [&str; 9] =
    ["examples", "example", "benches", "benchmarks", "docs", "scripts", "tools", "fuzz", "hooks"];

/// The number of binary digits, so that a rank moves only when a count doubles or halves.
fn magnitude(count: usize) -> u32 {
    usize::BITS - count.leading_zeros()
}

fn reach(index: &Index, start: FileId) -> usize {
    let (mut seen, mut pending) = (vec![false; index.files.list.len()], vec![start]);
    while let Some(file) = pending.pop() {
        if !std::mem::replace(&mut seen[file.0 as usize], true) {
            pending.extend(index.graph.dependencies(file).keys().filter(|next| !seen[next.0 as usize]));
        }
    }
    seen.into_iter().filter(|&it| it).count()
}

fn importers(index: &Index, file: FileId) -> usize {
    index.graph.dependents(file).iter().filter(|&&user| !index[user].is_test).count()
}

fn is_on_the_side(index: &Index, file: FileId) -> bool {
    let path = &index[file].path;
    paths::parent(path).split('/').any(|folder| SIDE_FOLDERS.contains(&folder)) || path == "setup.py"
}

/// The programs, those that the repository installs, launches and writes about most first.
pub(super) fn entry_points(catalog: &Catalog) -> Vec<FileId> {
    let (index, outside) = (catalog.index, &catalog.index.outside);
    let is_program = |&file: &FileId| {
        !index[file].is_test && (command(index, file).is_some() || outside.console_scripts.contains_key(&file))
    };
    let mut programs: Vec<FileId> = catalog.listed_modules().iter().copied().filter(is_program).collect();
    programs.sort_by_cached_key(|file| {
        let mentions = [&outside.launchers, &outside.documents].map(|by| by.get(file).map_or(0, BTreeSet::len));
        let is_installed = u32::from(outside.console_scripts.contains_key(file));
        let weight = 2 * magnitude(mentions[0] + mentions[1]) + magnitude(reach(index, *file)) + 4 * is_installed;
        let leads_nowhere = is_installed == 0 && index.graph.dependencies(*file).is_empty();
        (is_on_the_side(index, *file), leads_nowhere, Reverse((weight, magnitude(index.module(*file).exprs.len()))))
    });
    programs
}

/// The modules from which reading starts, each with the reason.
fn starts(catalog: &Catalog, programs: &[FileId]) -> Vec<(FileId, String)> {
    let index = catalog.index;
    let tops = catalog.listed_modules().iter().copied().filter(|&file| {
        let source = &index[file];
        let is_package_top =
            matches!(paths::stem(&source.path), "__init__" | "lib") && !source.name.contains(['.', ':']);
        !source.is_test && (is_package_top || importers(index, file) == 0) && !programs.contains(&file)
    });
    let top = tops.min_by_key(|&file| {
        let is_package = matches!(paths::stem(&index[file].path), "__init__" | "lib");
        (is_on_the_side(index, file), Reverse(magnitude(reach(index, file)) + u32::from(is_package)), !is_package)
    });
    let top = top.map(|file| {
        match importers(index, file) == 0 && !matches!(paths::stem(&index[file].path), "__init__" | "lib") {
            true => (file, "No other module imports it, so reading can start here.".to_owned()),
            false => (file, format!("The top of {}, which its users import.", code(&index[file].name))),
        }
    });
    let program = |&file: &FileId| {
        let installed = index.outside.console_scripts.get(&file).and_then(|scripts| scripts.first());
        let command = installed.map(|it| it.command.clone()).or_else(|| command(index, file)).unwrap_or_default();
        let launched =
            if index.outside.launchers.contains_key(&file) { ", which the repository's scripts launch" } else { "" };
        (file, format!("An entry point{launched}: {}.", code(&command)))
    };
    let mut starts: Vec<_> = programs.iter().take(STEPS_FROM_STARTS.len()).map(program).chain(top).collect();
    // A library's own scripts reach little of it, and are no place to begin.
    let widest = starts
        .iter()
        .filter(|(file, _)| !is_on_the_side(index, *file))
        .map(|(file, _)| magnitude(reach(index, *file)))
        .max();
    starts.sort_by_key(|(file, _)| is_on_the_side(index, *file) || Some(magnitude(reach(index, *file)) + 1) < widest);
    starts
}

/// From each start, the weightiest module that something already read imports, again and again.
pub(super) fn learning_path(link: &Linker, programs: &[FileId]) -> Vec<String> {
    let (catalog, index) = (link.catalog, link.catalog.index);
    let weight = |file: FileId| {
        let uses = index.graph.dependencies(file).len();
        magnitude(index.module(file).exprs.len()) + magnitude(importers(index, file)) / 2 + magnitude(uses) / 2
    };
    let mut steps: Vec<(FileId, String)> = Vec::new();
    for ((start, reason), length) in starts(catalog, programs).into_iter().zip(STEPS_FROM_STARTS) {
        let first = steps.len();
        if steps.iter().any(|(read, _)| *read == start) || (first > 0 && is_on_the_side(index, start)) {
            continue;
        }
        steps.push((start, reason));
        while steps.len() < first + length {
            let offered = steps[first..]
                .iter()
                .flat_map(|(from, _)| index.graph.dependencies(*from).keys().map(move |to| (*from, *to)));
            let unread = offered.filter(|(_, to)| {
                catalog.listed_modules().binary_search(to).is_ok()
                    && !index[*to].is_test
                    && steps.iter().all(|(read, _)| read != to)
            });
            // What the start itself imports comes before the depths of a library.
            let Some((from, next)) =
                unread.min_by_key(|&(from, to)| Reverse(weight(to) + 3 * u32::from(from == start)))
            else {
                break;
            };
            steps.push((next, why_imported(link, from, next)));
        }
    }
    let line = |((file, reason), number): ((FileId, String), usize)| {
        let purpose = Some(catalog.one_line(file)).filter(|it| !it.is_empty()).map(|it| format!("{it}<br>"));
        format!("{number}. {}: {}*Why:* {reason}", link.module_by_path(file), purpose.unwrap_or_default())
    };
    steps.into_iter().zip(1..).map(line).collect()
}

fn why_imported(link: &Linker, importer: FileId, file: FileId) -> String {
    let names = &link.catalog.index.graph.dependencies(importer)[&file].names;
    let (verb, importer) = (link.catalog.index.verb_of_import(importer, file), code(link.label(importer)));
    match names.len() {
        0 => format!("{importer} {verb} it."),
        1 | 2 => format!("{importer} uses its {}.", listed(names.iter().map(|name| code(name)))),
        _ => format!(
            "{importer} uses its {}.",
            listed(names.iter().take(2).map(|name| code(name)).chain(["more".to_owned()]))
        ),
    }
}
