//! What differs between two versions, as nodes of the newer one's graph.

use super::graph::{Link, Node, Reason};
use super::links::graph_of;
use super::mentions::{compositions, strings, words};
use crate::facts::Codebase;
use crate::index::{FileId, Index, SymbolRef, TargetKind, Value};
use crate::knowledge::config::is_tool_file;
use crate::model::*;
use crate::prelude::*;
use crate::source::{is_manifest, language_of};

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
        let is_meant = |own: &str| name.is_none_or(|name| successors(Some(own), |own| outer_name(own)).contains(&name));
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

    /// As if the default of a key had changed.
    pub fn of_key(code: &Codebase, family: usize, key: &str) -> Changes {
        let default = code.config.families[family].keys.get(key).and_then(|key| code.index.default_of(key));
        let files = default.map(|default| default.path.to_owned()).into_iter().collect();
        let mut changes = Changes { keys: [(key.to_owned(), files)].into(), ..Changes::default() };
        changes.add_readers(code);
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
        let mut parts = differences(&was.fingerprints, &is.fingerprints);
        // Statements that only changed places, or code that does not parse, show in no part.
        let is_hidden = (parts.is_empty() && was.code_hash != is.code_hash) || !is.problems.is_empty();
        if is_hidden && !parts.contains(&("", Difference::Code)) {
            parts.push(("", Difference::Code));
        }
        for (name, change) in parts {
            let named = file
                .into_iter()
                .flat_map(|file| index.symbols(file))
                .filter(|&it| index[it].name == name)
                .collect_vec();
            let line = named.first().map(|&symbol| index[symbol].line);
            self.symbols.push(Changed { path: path.to_owned(), symbol: non_empty(name.to_owned()), change, line });
            if change == Difference::Documentation {
                continue;
            }
            self.nodes.extend(named.iter().map(|&symbol| (Node::Symbol(symbol), Cause::Edited)));
            let earlier = old_file
                .into_iter()
                .flat_map(|it| old.index.symbols(it))
                .filter(|&it| old.index[it].name == name)
                .collect_vec();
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

    fn mark_folder(&mut self, index: &Index, folder: &str, changed: &str) {
        for file in index.files.ids().filter(|&file| paths::below(folder, &index[file].path).is_some()) {
            self.mark(Node::Module(file), Cause::MayRead(format!("may depend on {changed}")));
        }
    }

    /// What led to a symbol or a file that is gone, and so has no link to it any more.
    fn add_former_users(&mut self, old: &Codebase, index: &Index) {
        let now = |node: Node| {
            let file = index.files.find(&old.index[node.file()].path)?;
            Some(match node {
                Node::Symbol(it) | Node::Escaped(it) => {
                    Node::Symbol(index.symbols(file).find(|&own| index[own].name == old.index[it].name)?)
                }
                Node::Module(_) => Node::Module(file),
                Node::Program(_) => Node::Program(file),
                Node::Tests(_) => Node::Tests(file),
            })
        };
        let removed = self.symbols.iter().filter(|changed| changed.change == Difference::Removed);
        let symbols = removed.filter_map(|it| Some((old.index.files.find(&it.path)?, it.symbol.as_ref()?)));
        let symbols =
            symbols.flat_map(|(file, name)| old.index.symbols(file).filter(move |&it| old.index[it].name == *name));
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

    fn add_keys(&mut self, old: &Codebase, new: &Codebase, path: &str) {
        let [was, is] = [old, new].map(|Codebase { index, config, .. }| {
            let file = index.data_file(path);
            let keys = config.families.iter().flat_map(|family| &family.keys).filter(|(_, key)| !key.is_group);
            let entries = keys.flat_map(|(name, key)| chain(&key.default, &key.overrides).map(move |at| (name, *at)));
            entries
                .filter(|(_, at)| Some(at.file) == file)
                .map(|(name, at)| (name, &index.entry(at).1.value))
                .collect::<BTreeMap<_, _>>()
        });
        let values = |index: &Index| {
            index.data_file(path).map(|at| {
                index.data_files[at].1.entries.iter().map(|it| (it.key.clone(), it.value.clone())).collect_vec()
            })
        };
        let is_config = |code: &Codebase| {
            code.index.data_file(path).is_some_and(|at| code.config.families.iter().any(|it| it.files.contains(&at)))
        };
        if (is_config(old) || is_config(new)) && values(&old.index) != values(&new.index) {
            self.config_files.insert(path.to_owned());
        }
        for key in chain(was.keys(), is.keys()).filter(|key| was.get(*key) != is.get(*key)) {
            self.keys.entry(key.to_string()).or_default().insert(path.to_owned());
        }
    }

    /// The code that reads a changed key, a group that holds it, or a key that is computed from it.
    fn add_readers(&mut self, Codebase { index, config, .. }: &Codebase) {
        let mut keys: IndexMap<&str, String> =
            self.keys.keys().map(|key| (key.as_str(), format!("reads `{key}`"))).collect();
        let mut next = 0..;
        while let Some((&source, _)) = next.next().and_then(|at| keys.get_index(at)) {
            let names_it = |code: &str| code.split(|c| !is_name_char(c)).contains(&short_name(source));
            for (name, key) in config.families.iter().flat_map(|family| &family.keys) {
                if key.formulas.iter().any(|it| names_it(&it.code) || it.condition.as_deref().is_some_and(names_it)) {
                    keys.entry(name).or_insert_with(|| format!("reads `{name}`, which is computed from `{source}`"));
                }
            }
        }
        let mut found = Vec::new();
        for (file, read) in
            index.files.ids().flat_map(|file| config.reads_in_file(file).iter().map(move |read| (file, read)))
        {
            let module = index.module(file);
            let is_whole =
                || module[read.expr].parent.is_none_or(|it| config.reads_among(file, (it.0, it.0 + 1)).is_empty());
            let is_inside = |key: &str| successors(outer_name(key), |key| outer_name(key)).contains(&read.key.as_str());
            let cause = keys
                .get(&*read.key)
                .or_else(|| keys.iter().find(|(key, _)| is_inside(key) && is_whole()).map(|(_, it)| it));
            let node = Node::running(index, file, module.start_of(read.expr), module[read.expr].block);
            found.extend(cause.map(|cause| (node, cause.clone())));
        }
        // Whatever loads the configuration may now be refused.
        for (name, key) in
            config.families.iter().flat_map(|family| &family.keys).filter(|(name, _)| keys.contains_key(name.as_str()))
        {
            found.extend(key.guards.iter().map(|guard| (Node::Symbol(guard.function), format!("checks `{name}`"))));
        }
        found.into_iter().for_each(|(node, cause)| self.mark(node, Cause::Uses(cause)));
    }

    /// Files that code may read: by a string with their name or folder, or else because they lie in its package.
    fn add_files(&mut self, Codebase { index, config, .. }: &Codebase, paths: &[&String]) {
        let is_known = |path: &str| {
            index.data_file(path).is_some_and(|at| config.families.iter().any(|it| it.files.contains(&at)))
        };
        // In a configuration file, only a changed value counts.
        let paths =
            paths.iter().copied().filter(|path| !is_known(path) || self.config_files.contains(*path)).collect_vec();
        let mut by_name = FxHashMap::<&str, Vec<&String>>::default();
        for &path in &paths {
            let holds_code =
                index.files.list.iter().any(|source| paths::below(paths::parent(path), &source.path).is_some());
            // A configuration is often chosen by its name alone, as in `model=small`, and data by its folder.
            let other = if is_known(path) {
                Some(paths::stem(path))
            } else {
                Some(paths::file_name(paths::parent(path))).filter(|_| !holds_code)
            };
            chain([paths::file_name(path)], other).for_each(|name| by_name.entry(name).or_default().push(path));
        }
        let mut read: FxHashSet<&String> =
            paths.iter().copied().filter(|path| self.config_files.contains(*path)).collect();
        for file in index.files.ids().filter(|_| !paths.is_empty()) {
            for (expr, text) in strings(index.module(file)) {
                for word in words(text).map(|word| word.trim_matches(['.', '/'])) {
                    for &path in by_name.get(paths::file_name(word)).into_iter().flatten() {
                        let is_whole = paths::without_end(path, word).is_some();
                        // A plain word counts only where it is all of the string, or a test's setting.
                        if is_whole || !text.contains(' ') || index[file].is_test {
                            read.extend(is_whole.then_some(path));
                            self.mark(Node::holding(index, file, expr), Cause::MayRead(format!("may read {path}")));
                        }
                    }
                }
            }
            for (call, path) in compositions(index, file).cartesian_product(self.config_files.first().cloned()) {
                self.mark(Node::holding(index, file, call), Cause::MayRead(format!("may compose {path}")));
            }
        }
        for &path in paths.iter().filter(|path| !read.contains(*path) || sets_up_project(path)) {
            let is_package = |folder: &&str| paths::is_test_folder(folder) || index.files.package_at(folder).is_some();
            let holds_code = |folder: &&str| index.files.list.iter().any(|it| paths::below(folder, &it.path).is_some());
            let is_for_people =
                matches!(paths::extension(path), "md" | "rst") && !paths::is_test_folder(paths::parent(path));
            let package = paths::ancestors(path)
                .filter(is_package)
                .find(holds_code)
                .filter(|_| !is_for_people && !is_tool_file(path));
            match sets_up_project(path).then(|| paths::parent(path)).or(package) {
                Some(folder) => self.mark_folder(index, folder, path),
                None => self.unread_files.push(path.clone()),
            }
        }
    }
}

/// Whether the file says which dependencies are installed, or how tests are run.
fn sets_up_project(path: &str) -> bool {
    let name = paths::file_name(path);
    is_manifest(path) || name.ends_with(".lock") || (name.contains("requirements") && name.ends_with(".txt"))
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
