//! The configuration keys that changed, and the code that reads them.

use super::{Cause, Changes};
use crate::facts::Codebase;
use crate::impact::graph::Node;
use crate::index::Index;
use crate::model::*;
use crate::prelude::*;

impl Changes {
    /// As if the default of a key had changed.
    pub fn of_key(code: &Codebase, family: usize, key: &str) -> Changes {
        let default = code.config().families[family].keys.get(key).and_then(|key| code.index.default_of(key));
        let files = default.map(|default| default.path.to_owned()).into_iter().collect();
        let mut changes = Changes { keys: [(key.to_owned(), files)].into(), ..Changes::default() };
        changes.add_readers(code);
        changes
    }

    pub(super) fn add_keys(&mut self, old: &Codebase, new: &Codebase, path: &str) {
        let [was, is] = [old, new].map(|code| {
            let (index, config) = (&code.index, code.config());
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
        if (is_config(old, path) || is_config(new, path)) && values(&old.index) != values(&new.index) {
            self.config_files.insert(path.to_owned());
        }
        for key in chain(was.keys(), is.keys()).filter(|key| was.get(*key) != is.get(*key)) {
            self.keys.entry(key.to_string()).or_default().insert(path.to_owned());
        }
    }

    /// The code that reads a changed key, a group that holds it, or a key that is computed from it.
    pub(super) fn add_readers(&mut self, code: &Codebase) {
        let (index, config) = (&code.index, code.config());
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
            let is_whole = || {
                module[read.expr].parent.is_none_or(|it| config.reads_among(file, (it.get(), it.get() + 1)).is_empty())
            };
            let is_inside = |key: &str| is_within(key, &read.key);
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
}

pub(super) fn is_config(code: &Codebase, path: &str) -> bool {
    let (index, config) = (&code.index, code.config());
    index.data_file(path).is_some_and(|at| config.families.iter().any(|family| family.files.contains(&at)))
}
