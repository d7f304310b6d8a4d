//! What differs between two versions, as nodes of the newer one's graph.

use super::graph::Node;
use super::mentions::words;
use crate::facts::Codebase;
use crate::index::{FileId, Index, SymbolRef};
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
    /// Each node that changed, with the cause if that lies elsewhere.
    pub(super) nodes: IndexMap<Node, Option<String>>,
    /// How many of those, from the first, the code shows. The others only may read a changed file.
    pub(super) derived: usize,
}

impl Changes {
    /// `paths` are those of all the files that differ.
    pub fn between(old: &Codebase, new: &Codebase, paths: &BTreeSet<String>) -> Changes {
        let mut changes = Changes::default();
        let sources = chain(&old.index.files.list, &new.index.files.list).map(|source| &source.path);
        sources.sorted().dedup().for_each(|path| changes.add_source(old, new, path));
        for change in crate::diff::config_changes(old, new) {
            changes.keys.entry(change.change.symbol.unwrap_or_default()).or_default().insert(change.path);
        }
        let others = paths.iter().filter(|path| language_of(path).is_none()).collect_vec();
        others.iter().for_each(|path| changes.add_keys(old, new, path));
        changes.add_readers(new);
        changes.derived = changes.nodes.len();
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
            inside.map(Node::Symbol).chain(symbol.is_none().then_some(Node::Module(file))).map(|node| (node, None)),
        );
        Changes { derived: changes.nodes.len(), ..changes }
    }

    /// As if the default of a key had changed.
    pub fn of_key(code: &Codebase, family: usize, key: &str) -> Changes {
        let default = code.config.families[family].keys.get(key).and_then(|key| code.index.default_of(key));
        let files = default.map(|default| default.path.to_owned()).into_iter().collect();
        let mut changes = Changes { keys: [(key.to_owned(), files)].into(), ..Changes::default() };
        changes.add_readers(code);
        Changes { derived: changes.nodes.len(), ..changes }
    }

    fn mark(&mut self, node: Node, cause: impl FnOnce() -> String) {
        self.nodes.entry(node).or_insert_with(|| Some(cause()));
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
            self.nodes.extend(named.iter().map(|&symbol| (Node::Symbol(symbol), None)));
            let earlier = old_file
                .into_iter()
                .flat_map(|it| old.index.symbols(it))
                .filter(|&it| old.index[it].name == name)
                .collect_vec();
            if change == Difference::Removed {
                earlier.iter().for_each(|&symbol| self.add_former_users(old, index, symbol));
            }
            let is_on_import = || match (earlier.first(), named.first()) {
                _ if is.language != Language::Python => name.is_empty(),
                (Some(&before), Some(&after)) if index[after].kind.is_function() => {
                    on_import(&old.index, before) != on_import(index, after)
                }
                (None, Some(&after)) if index[after].kind.is_definition() => false,
                _ => true,
            };
            if let Some(file) = file.filter(|_| old_file.is_none() || is_on_import()) {
                self.nodes.insert(Node::Module(file), None);
            }
        }
        if let (Some(gone), None) = (old_file, file) {
            for user in
                old.index.graph.dependents(gone).iter().filter_map(|&user| index.files.find(&old.index[user].path))
            {
                self.mark(Node::Module(user), || format!("imported {path}, which is gone"));
            }
        }
    }

    /// The code that used a symbol which is gone, and which the new version so no longer links to it.
    fn add_former_users(&mut self, old: &Codebase, index: &Index, symbol: SymbolRef) {
        let calls = old.calls.callers(symbol).map(|edge| (edge.file, edge.expr));
        for (file, expr) in calls.chain(old.index.graph.uses_of(symbol).iter().map(|usage| (usage.file, usage.expr))) {
            let Some(now) = index.files.find(&old.index[file].path) else { continue };
            let name = Node::holding(&old.index, file, expr).symbol().map(|user| &old.index[user].name);
            let user = index.symbols(now).find(|&user| Some(&index[user].name) == name);
            if let Some(node) = user.map(Node::Symbol).or(name.is_none().then_some(Node::Module(now))) {
                self.mark(node, || format!("used `{}`, which is gone", old.index[symbol].name));
            }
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
        found.into_iter().for_each(|(node, cause)| self.mark(node, || cause));
    }

    /// Files that code may read: by a string with their name, or else because they lie in its package.
    fn add_files(&mut self, new: &Codebase, paths: &[&String]) {
        let index = &new.index;
        let names: FxHashMap<&str, Vec<&String>> =
            grouped(paths.iter().map(|&it| (paths::file_name(it), it))).into_iter().collect();
        let is_config = |path: &str| self.keys.values().any(|files| files.contains(path));
        // A configuration is often chosen by its name alone, as in `model=small`.
        let stems = grouped(paths.iter().filter(|path| is_config(path)).map(|&it| (paths::stem(it), it)));
        let mut read: FxHashSet<&String> = paths.iter().copied().filter(|path| is_config(path)).collect();
        for file in index.files.ids().filter(|_| !paths.is_empty()) {
            for (expr, word) in words(index.module(file)) {
                let named =
                    chain(names.get(paths::file_name(word)), stems.get(word).filter(|_| index[file].is_test)).flatten();
                for &path in named.filter(|path| !is_documentation(path) || index[file].is_test) {
                    read.insert(path);
                    self.mark(Node::holding(index, file, expr), || format!("names {path}"));
                }
            }
        }
        for &path in paths.iter().filter(|path| !read.contains(*path) || sets_up_project(path)) {
            let is_package = |folder: &&str| {
                paths::is_test_folder(folder) || index.files.find(&paths::join(folder, "__init__.py")).is_some()
            };
            let holds_code = |folder: &&str| index.files.list.iter().any(|it| paths::below(folder, &it.path).is_some());
            let package = paths::ancestors(path).filter(is_package).find(holds_code);
            let is_data = (!is_documentation(path) || paths::is_test_folder(paths::parent(path)))
                && index.data_file(path).is_none_or(|at| new.config.families.iter().all(|it| !it.files.contains(&at)));
            let Some(folder) = sets_up_project(path).then(|| paths::parent(path)).or(package.filter(|_| is_data))
            else {
                self.unread_files.push(path.clone());
                continue;
            };
            for file in index.files.ids().filter(|&file| paths::below(folder, &index[file].path).is_some()) {
                self.mark(Node::Module(file), || format!("may depend on {path}"));
            }
        }
    }
}

fn is_documentation(path: &str) -> bool {
    matches!(paths::extension(path), "md" | "rst") || is_tool_file(path)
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
    index[function].decorators.iter().copied().chain(calling).map(|expr| module.quote(expr)).collect()
}
