//! The impact of a change, as data.

use super::changes::{Cause, Changed, Changes};
use super::configs::{AffectedConfig, affected_configs};
use super::graph::{Link, Node, Reason};
use super::links::graph_of;
use super::search::{Search, backwards};
use crate::facts::Codebase;
use crate::index::Index;
use crate::prelude::*;
use crate::settings::Profile;

/// Every step of a chain has a chain of its own, so whole ones would grow as the square of the longest.
const LONGEST_CHAIN: usize = 50;

#[derive(Serialize)]
pub struct Step {
    pub path: String,
    /// None for a module's top level, a program or a file of tests.
    pub symbol: Option<String>,
    /// Of the link to the next step, and else of the definition.
    pub line: Option<u32>,
    /// How it leads to the next step. None in the last.
    pub how: Option<Reason>,
    /// In the last step: what makes it count as changed, if that lies elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub because: Option<String>,
}

#[derive(Serialize)]
pub struct Affected {
    pub path: String,
    pub symbol: Option<String>,
    pub line: Option<u32>,
    pub chain: Vec<Step>,
}

#[derive(Serialize)]
pub struct Impact {
    pub changed: Vec<Changed>,
    pub keys: Vec<String>,
    /// Nearest first, tests aside.
    pub affected: Vec<Affected>,
    pub entry_points: Vec<String>,
    pub configs: Vec<AffectedConfig>,
    pub pages: Vec<String>,
    pub tests: Vec<String>,
    /// How many test files there are in all.
    pub test_files: usize,
    /// For each entry point and test file.
    pub chains: BTreeMap<String, Vec<Step>>,
    pub unread_files: Vec<String>,
}

impl Impact {
    /// Leaves `pages` empty, and `configs` too unless it is given the `profiles` to load them with.
    pub fn new(code: &Codebase, changes: Changes, profiles: Option<&[Profile]>) -> Impact {
        let (index, graph) = (&code.index, graph_of(code));
        let changed = changes.nodes.keys().copied().collect();
        let search = Search::new(index, &graph, &changed);
        let chain_from = |start: Node| Some((start.file(), steps(index, &changes, start, &search.chain_from(start)?)));
        let test_files = index.files.ids().filter(|&file| !code.tests().of_file(file).tests.is_empty()).collect_vec();
        let tests: Vec<_> = test_files.par_iter().map(|&file| Node::Tests(file)).filter_map(chain_from).collect();
        let programs: Vec<_> =
            code.entry_points().programs.par_iter().map(|&file| Node::Program(file)).filter_map(chain_from).collect();

        let derived = changes.nodes.iter().filter(|(_, cause)| !matches!(cause, Cause::MayRead(_)));
        let callers = backwards(&graph, derived.map(|(node, _)| *node), |link| link.reason.is_derived());
        let affected = |&node: &Node| {
            let links = successors(callers[&node], |link| callers[&link.to]).take(LONGEST_CHAIN).collect_vec();
            let (Step { path, symbol, .. }, line) = (step(index, node), node.symbol().map(|symbol| index[symbol].line));
            Affected { path, symbol, line, chain: steps(index, &changes, node, &links) }
        };
        let is_listed = |node: &&Node| {
            let is_test = node.symbol().map_or(index[node.file()].is_test, |symbol| index.is_test_code(symbol));
            let is_only_started =
                matches!(node, Node::Tests(_)) || callers[*node].is_some_and(|link| link.reason == Reason::Runs);
            !is_test && !is_only_started && changes.nodes.get(*node) != Some(&Cause::Edited)
        };
        let affected = callers
            .keys()
            .filter(is_listed)
            .map(affected)
            .unique_by(|it| (it.path.clone(), it.symbol.clone()))
            .collect();
        let paths = |found: &[(_, _)]| {
            found.iter().map(|&(file, _): &(crate::index::FileId, _)| index[file].path.clone()).collect()
        };
        let files = programs.iter().map(|(file, _)| *file).collect_vec();
        Impact {
            affected,
            configs: profiles.map(|profiles| affected_configs(code, profiles, &changes, &files)).unwrap_or_default(),
            entry_points: paths(&programs),
            pages: Vec::new(),
            tests: paths(&tests),
            test_files: test_files.len(),
            chains: programs.into_iter().chain(tests).map(|(file, chain)| (index[file].path.clone(), chain)).collect(),
            changed: changes.symbols,
            keys: changes.keys.into_keys().collect(),
            unread_files: changes.unread_files,
        }
    }
}

fn step(index: &Index, node: Node) -> Step {
    let symbol = node.symbol().map(|symbol| &index[symbol]);
    let (name, line) = (symbol.map(|symbol| symbol.name.clone()), symbol.map(|symbol| symbol.line));
    Step { path: index[node.file()].path.clone(), symbol: name, line, how: None, because: None }
}

fn steps(index: &Index, changes: &Changes, start: Node, links: &[Link]) -> Vec<Step> {
    let end = links.last().map_or(start, |link| link.to);
    // A class and its escaped objects, or a program and its top level, are one step to a reader.
    let is_shown = |link: &&Link| (link.from.file(), link.from.symbol()) != (link.to.file(), link.to.symbol());
    let onward = |link: &Link| {
        let from = step(index, link.from);
        Step { line: link.line.or(from.line), how: Some(link.reason), ..from }
    };
    let because = match changes.nodes.get(&end) {
        Some(Cause::Uses(text) | Cause::MayRead(text)) => Some(text.clone()),
        Some(_) => None,
        None => Some("goes on as its own entry shows".to_owned()),
    };
    let last = Step { because, ..step(index, end) };
    links.iter().filter(is_shown).map(onward).chain([last]).collect()
}
