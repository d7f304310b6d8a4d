//! What differs between two versions, as nodes of the newer one's graph.

mod files;
mod keys;

use super::graph::{Link, Node, Reason};
use super::links::graph_of;
use crate::facts::Codebase;
use crate::index::{FileId, Index, SymbolRef, TargetKind, Value};
use crate::model::*;
use crate::prelude::*;
use crate::source::language_of;

#[derive(Serialize)]
pub struct Changed {
    pub path: String,
    /// None for a module's top level.
    pub symbol: Option<String>,
    pub change: Difference,
    pub line: Option<u32>,
}

#[derive(Default)]
pub struct Changes {
    pub symbols: Vec<Changed>,
    /// Each key, with the files in which its value changed.
    pub keys: BTreeMap<String, BTreeSet<String>>,
    /// The changed files, other than sources, that nothing is known to read.
    pub unread_files: Vec<String>,
    /// The configuration files that changed.
    pub(super) config_files: BTreeSet<String>,
    pub(super) nodes: IndexMap<Node, Cause>,
}

/// Why a node counts as changed.
#[derive(PartialEq)]
pub(super) enum Cause {
    Edited,
    /// It uses a key that changed, or code that is gone.
    Uses(String),
    /// It may read a file that changed.
    MayRead(String),
}

impl Changes {
    /// `paths` are those of all the files that differ.
    pub fn between(old: &Codebase, new: &Codebase, paths: &BTreeSet<String>) -> Changes {
        let mut changes = Changes::default();
        let sources = chain(&old.index.files.list, &new.index.files.list).map(|source| &source.path);
        sources.sorted().dedup().for_each(|path| changes.add_source(old, new, path));
        for change in crate::diff::config_changes(old, new) {
            // Another choice in a list of defaults changes a key in a file that is itself the same.
            let files = changes.keys.entry(change.change.symbol.unwrap_or_default()).or_default();
            files.extend(paths.get(&change.path).cloned());
        }
        changes.add_former_users(old, &new.index);
        let others = paths.iter().filter(|path| language_of(path).is_none()).collect_vec();
        others.iter().for_each(|path| changes.add_keys(old, new, path));
        changes.add_readers(new);
        changes.add_files(new, &others);
        changes
    }

    /// As if the body of a function had changed, or anything in a class or a module.
    pub fn of_code(Codebase { index, .. }: &Codebase, file: FileId, symbol: Option<SymbolRef>) -> Changes {
        let (mut changes, name) = (Changes::default(), symbol.map(|symbol| index[symbol].name.as_str()));
        let line = symbol.map(|symbol| index[symbol].line);
        changes.symbols.push(Changed {
            path: index[file].path.clone(),
            symbol: name.map(str::to_owned),
            change: Difference::Code,
            line,
        });
        let is_meant = |own: &str| name.is_none_or(|name| is_within(own, name));
        let inside = index
            .symbols(file)
            .filter(|&other| is_meant(&index[other].name))
            .chain(symbol.into_iter().flat_map(|it| index.methods(it)));
        changes.nodes.extend(
            inside
                .map(Node::Symbol)
                .chain(symbol.is_none().then_some(Node::Module(file)))
                .map(|node| (node, Cause::Edited)),
        );
        changes
    }

    fn mark(&mut self, node: Node, cause: Cause) {
        self.nodes.entry(node).or_insert(cause);
    }

    fn add_source(&mut self, old: &Codebase, new: &Codebase, path: &str) {
        let (index, empty) = (&new.index, Module::default());
        let [old_file, file] = [old, new].map(|code| code.index.files.find(path));
        let (was, is) =
            (old_file.map_or(&empty, |it| old.index.module(it)), file.map_or(&empty, |it| index.module(it)));
        if was.text_hash == is.text_hash {
            return;
        }
        let [before, after] = [was, is].map(|module| module.fingerprints());
        let mut parts = differences(&before, &after);
        // Statements that only changed places, or code that does not parse, show in no part.
        let is_hidden = (parts.is_empty() && was.code_hash != is.code_hash) || !is.problems.is_empty();
        if is_hidden && !parts.contains(&("", Difference::Code)) {
            parts.push(("", Difference::Code));
        }
        for (name, change) in parts {
            let named = file.into_iter().flat_map(|file| index.symbols_named(file, name)).collect_vec();
            let line = named.first().map(|&symbol| index[symbol].line);
            self.symbols.push(Changed { path: path.to_owned(), symbol: non_empty(name.to_owned()), change, line });
            if change == Difference::Documentation {
                continue;
            }
            self.nodes.extend(named.iter().map(|&symbol| (Node::Symbol(symbol), Cause::Edited)));
            let earlier = old_file.into_iter().flat_map(|file| old.index.symbols_named(file, name)).collect_vec();
            let is_on_import = || match (earlier.first(), named.first()) {
                _ if is.language != Language::Python => name.is_empty(),
                (Some(&before), Some(&after)) if index[after].kind.is_function() => {
                    on_import(&old.index, before) != on_import(index, after)
                }
                (None, Some(&after)) if index[after].kind.is_definition() => !unbound_names(index, after).is_empty(),
                _ => true,
            };
            if let Some(file) = file.filter(|_| old_file.is_none() || is_on_import()) {
                self.nodes.insert(Node::Module(file), Cause::Edited);
            }
        }
        let built = file
            .and_then(|file| index.files.crates.target(file))
            .filter(|(_, target)| target.kind == TargetKind::Build);
        if let Some((package, _)) = built.filter(|_| was.code_hash != is.code_hash) {
            self.mark_folder(index, package.folder(), path);
        }
    }

    /// What led to a symbol or a file that is gone, and so has no link to it any more.
    fn add_former_users(&mut self, old: &Codebase, index: &Index) {
        let now = |node: Node| {
            let file = index.files.find(&old.index[node.file()].path)?;
            Some(match node {
                Node::Symbol(it) | Node::Escaped(it) => {
                    Node::Symbol(index.symbols_named(file, &old.index[it].name).next()?)
                }
                Node::Module(_) => Node::Module(file),
                Node::Program(_) => Node::Program(file),
                Node::Tests(_) => Node::Tests(file),
            })
        };
        let removed = self.symbols.iter().filter(|changed| changed.change == Difference::Removed);
        let symbols = removed.filter_map(|it| Some((old.index.files.find(&it.path)?, it.symbol.as_ref()?)));
        let symbols = symbols.flat_map(|(file, name)| old.index.symbols_named(file, name));
        let files = old.index.files.ids().filter(|&file| now(Node::Module(file)).is_none());
        let gone = chain(symbols.map(Node::Symbol), files.flat_map(|file| [Node::Module(file), Node::Program(file)]))
            .collect_vec();
        let Some(graph) = (!gone.is_empty()).then(|| graph_of(old)) else { return };
        // A mere namesake, or a class that only held it, does not miss it.
        let is_use = |link: &&Link| link.reason.is_telling() || link.reason == Reason::Mentions;
        for link in gone.into_iter().flat_map(|node| graph.to(node)).filter(is_use) {
            let name = link.to.symbol().map_or(&old.index[link.to.file()].path, |symbol| &old.index[symbol].name);
            now(link.from)
                .into_iter()
                .for_each(|user| self.mark(user, Cause::Uses(format!("used `{name}`, which is gone"))));
        }
    }
}

/// The code that a function's definition runs: its decorators, and the defaults that call something.
fn on_import(index: &Index, function: SymbolRef) -> Vec<String> {
    let module = index.module(function.file);
    let defaults = index[function].params.iter().filter_map(|param| param.default);
    let calling = defaults.filter(|&default| module.subtree(default).any(|expr| module.as_call(expr).is_some()));
    index[function]
        .decorators
        .iter()
        .copied()
        .chain(calling)
        .chain(unbound_names(index, function))
        .map(|expr| module.quote(expr))
        .collect()
}

/// The names in a definition's header that nothing binds, so that importing its module fails.
fn unbound_names(index: &Index, symbol: SymbolRef) -> Vec<ExprId> {
    let module = index.module(symbol.file);
    let is_unbound = |&expr: &ExprId| {
        module[expr].kind == ExprKind::Name(None)
            && index.meaning(symbol.file, expr).iter().all(|it| *it == Value::Unknown)
    };
    index[symbol]
        .expr_ids()
        .filter(|&expr| module[expr].span.end <= index[symbol].header.end)
        .filter(is_unbound)
        .collect()
}
