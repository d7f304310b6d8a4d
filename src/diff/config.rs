//! Changes to configuration keys and their defaults.

use super::change::ChangeKind::*;
use super::change::{Change, FileChange};
use crate::facts::{Codebase, DefaultOrigin, KeyDefault, configurations};
use crate::markdown::{code, short_code};
use crate::prelude::*;

/// Each change is reported in the file that declares the key.
pub fn config_changes(old: &Codebase, new: &Codebase) -> Vec<FileChange> {
    let (mut before, mut after, mut changes) = (defaults(old), defaults(new), Vec::new());
    // Of configurations that are much alike, an edit can change which one the code is taken to read.
    let (was_unread, is_unread) = (unread_keys(old), unread_keys(new));
    before.retain(|id, _| after.contains_key(id) || !is_unread.contains(id));
    after.retain(|id, _| before.contains_key(id) || !was_unread.contains(id));
    let mut add = |kind, key: &str, default: &KeyDefault, description| {
        let change =
            Change { kind, breaking: kind == Removed, symbol: Some(key.to_owned()), description, is_public: true };
        changes.push(FileChange { path: default.path.to_owned(), area: "config", change });
    };
    let shown = |default: &KeyDefault| short_code(&default.written, 80);
    for (id @ (_, key), was) in &before {
        match after.get(id) {
            None => add(Removed, key, was, format!("removed key {}", code(key))),
            Some(is) if is.origin == DefaultOrigin::Schema && is.written == was.written => {}
            Some(is)
                if is.origin != DefaultOrigin::Schema
                    && was.origin != DefaultOrigin::Schema
                    && is.value == was.value => {}
            Some(is) => add(Changed, key, is, format!("default of {} {} → {}", code(key), shown(was), shown(is))),
        }
    }
    for ((_, key), is) in after.iter().filter(|(id, _)| !before.contains_key(*id)) {
        add(Added, key, is, format!("new key {}, by default {}", code(key), shown(is)));
    }
    changes
}

/// The keys of the configurations that no code is known to read, each after the name of its base file.
fn unread_keys(code: &Codebase) -> FxHashSet<(&str, &str)> {
    let unread = code.config().families.iter().filter(|family| !family.is_read);
    let named = unread.filter_map(|family| Some((paths::stem(&code.index.data_files[family.base?].0), family)));
    named.flat_map(|(base, family)| family.keys.keys().map(move |key| (base, key.as_str()))).collect()
}

/// By the name of the base file and the key, so that moving the file changes nothing. Schemas count as code.
fn defaults(code: &Codebase) -> BTreeMap<(&str, &str), KeyDefault<'_>> {
    let keys = configurations(code).into_iter().flat_map(|config| {
        config
            .keys
            .into_iter()
            .filter_map(move |key| Some(((paths::stem(config.origin.base_file?), key.name), key.facts.default?)))
    });
    keys.collect()
}
