//! The repository's packages, and a diagram of how they depend on each other.

use super::README;
use crate::index::FileId;
use crate::page::markdown::fenced;
use crate::page::parts::{Table, grouped, listed, sentence_list};
use crate::page::{Catalog, Linker};
use crate::source::paths;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MOST_NODES: usize = 12;
const MOST_ARROWS_A_NODE: usize = 2;

/// A folder with what lies under it and is no package of its own; or one module, in a project that is one package.
struct Package<'i> {
    path: &'i str,
    is_folder: bool,
    files: Vec<FileId>,
    /// By position, with the number of modules here that import from there.
    uses: BTreeMap<usize, usize>,
}

pub(super) struct Packages {
    pub diagram: Option<String>,
    pub caption: String,
    pub table: Option<Table>,
}

/// Splits every folder that holds more than a third of the modules into its subfolders.
fn divide<'i>(catalog: &Catalog<'i>) -> Vec<Package<'i>> {
    let index = catalog.index;
    let files: Vec<FileId> = catalog.listed_modules().iter().copied().filter(|&file| !index[file].is_test).collect();
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    files
        .iter()
        .flat_map(|&file| paths::ancestors(&index[file].path))
        .for_each(|it| *sizes.entry(it).or_default() += 1);
    let package_of = |file: FileId| {
        let path = index[file].path.as_str();
        paths::ancestors(path)
            .take_while(|folder| sizes[folder] * 3 <= files.len())
            .last()
            .unwrap_or(paths::parent(path))
    };
    let mut groups = grouped(files.iter().map(|&file| (package_of(file), file)));
    let is_folder = groups.iter().filter(|(_, files)| files.len() > 1).count() > 1;
    if !is_folder {
        groups = files.iter().map(|&file| (index[file].path.as_str(), vec![file])).collect();
    }
    groups.sort();
    let homes: BTreeMap<FileId, usize> =
        groups.iter().enumerate().flat_map(|(at, (_, files))| files.iter().map(move |&file| (file, at))).collect();
    let package = |(at, (path, files)): (usize, (&'i str, Vec<FileId>))| {
        let mut uses = BTreeMap::new();
        for &file in &files {
            let used: BTreeSet<usize> =
                index.graph.dependencies(file).keys().filter_map(|it| homes.get(it)).copied().collect();
            used.into_iter().filter(|&other| other != at).for_each(|other| *uses.entry(other).or_default() += 1);
        }
        Package { path, is_folder, files, uses }
    };
    groups.into_iter().enumerate().map(package).collect()
}

pub(super) fn packages(link: &Linker) -> Packages {
    let all = divide(link.catalog);
    let name = |package: &Package| match package.is_folder {
        true => link.folder(&format!("{}/", if package.path.is_empty() { "." } else { package.path }), package.path),
        false => link.module(package.files[0]),
    };
    let row = |package: &Package| {
        let used: Vec<String> =
            package.uses.keys().map(|&other| link.folder(&label(&all, other), all[other].path)).collect();
        [
            name(package),
            package.files.len().to_string(),
            link.catalog.folder_purpose(package.path).unwrap_or_else(|| largest(link, package)),
            if used.is_empty() { String::new() } else { sentence_list(used, 4) },
        ]
    };
    let mut by_size: Vec<&Package> = all.iter().filter(|package| package.is_folder).collect();
    by_size.sort_by_key(|package| Reverse(package.files.len().ilog2()));
    let drawn = drawn_nodes(&all);
    let noun = if by_size.is_empty() { "module" } else { "package" };
    let selection = if drawn.len() < all.len() {
        format!(" Only the largest and most connected {noun}s are drawn.")
    } else {
        String::new()
    };
    Packages {
        diagram: diagram(link, &all, &drawn),
        caption: format!(
            "An arrow leads from a {noun} to one that it imports from. Each shows its {MOST_ARROWS_A_NODE} main dependencies at most.{selection}"
        ),
        table: Table::new(
            ["Package", "Modules", "Purpose", "Imports from"],
            by_size.into_iter().map(row).collect(),
            MOST_NODES,
        ),
    }
}

/// In place of a docstring: the modules that hold most of the package's code.
fn largest(link: &Linker, package: &Package) -> String {
    let mut files = package.files.clone();
    files.sort_by_key(|&file| Reverse(link.catalog.index.module(file).exprs.len().max(1).ilog2()));
    let more = (files.len() > 3).then(|| "more".to_owned());
    format!("Holds {}.", listed(files.into_iter().take(3).map(|file| link.module(file)).chain(more)))
}

/// The shortest end of a package's path that no other package has.
fn label(all: &[Package], at: usize) -> String {
    let path = all[at].path;
    let ends = path.rmatch_indices('/').map(|(slash, _)| &path[slash + 1..]);
    let is_unique = |end: &&str| {
        all.iter()
            .filter(|it| it.path.strip_suffix(*end).is_some_and(|rest| rest.is_empty() || rest.ends_with('/')))
            .count()
            == 1
    };
    ends.into_iter().find(is_unique).unwrap_or(if path.is_empty() { "(top level)" } else { path }).to_owned()
}

fn drawn_nodes(all: &[Package]) -> Vec<usize> {
    let mut weights = vec![0; all.len()];
    for (at, package) in all.iter().enumerate() {
        for (&other, &count) in &package.uses {
            weights[at] += count;
            weights[other] += count;
        }
    }
    let mut nodes: Vec<usize> = (0..all.len()).filter(|&at| weights[at] > 0).collect();
    nodes.sort_by_key(|&at| Reverse(usize::ilog2(weights[at]) + all[at].files.len().ilog2()));
    nodes.truncate(MOST_NODES);
    nodes.sort_unstable();
    nodes
}

fn diagram(link: &Linker, all: &[Package], nodes: &[usize]) -> Option<String> {
    let mut arrows = Vec::new();
    for (from, &at) in nodes.iter().enumerate() {
        let used =
            all[at].uses.iter().filter_map(|(other, count)| Some((nodes.binary_search(other).ok()?, count.ilog2())));
        let mut used: Vec<(usize, u32)> = used.collect();
        used.sort_by_key(|(_, weight)| Reverse(*weight));
        arrows.extend(used.into_iter().take(MOST_ARROWS_A_NODE).map(|(to, _)| (from, to)));
    }
    arrows.sort_unstable();
    let mut lines = vec!["flowchart LR".to_owned()];
    lines.extend(nodes.iter().enumerate().map(|(id, &at)| format!("  n{id}[\"{}\"]", mermaid_text(&label(all, at)))));
    lines.extend(arrows.iter().filter_map(|&(from, to)| match arrows.contains(&(to, from)) {
        true => (from < to).then(|| format!("  n{from} <--> n{to}")),
        false => Some(format!("  n{from} --> n{to}")),
    }));
    for (id, package) in nodes.iter().map(|&at| &all[at]).enumerate() {
        let guide = Some(paths::join(package.path, README)).filter(|page| link.catalog.pages.contains(page));
        let target = match package.is_folder {
            true => guide.map(|page| link.page_target(&page)),
            false => Some(link.module_target(package.files[0], None)),
        };
        lines.extend(target.map(|target| format!("  click n{id} \"{target}\"")));
    }
    (!arrows.is_empty()).then(|| fenced("mermaid", &lines.join("\n")))
}

/// Mermaid reads HTML and Markdown in a label, so all but plain characters are given by number.
fn mermaid_text(text: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || " ./-()".contains(it) || (it == '_' && !text.contains("__"));
    text.chars().map(|it| if is_plain(it) { it.to_string() } else { format!("#{};", it as u32) }).collect()
}
