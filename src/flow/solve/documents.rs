//! The content of configuration files as values, and Hydra's `instantiate`.

use super::*;
use std::ops::Bound;

impl<'i> Solver<'i> {
    /// The part of a document under `key`. A leaf is plain data.
    pub(super) fn part_of(&mut self, document: Held, key: Key) -> Set {
        let Value::Document { source, key: outer } = self.value(document) else { return Set::new() };
        let outer = self.names.text(outer);
        let keys = match key {
            Key::Name(name) => {
                Vec::from_iter(self.documents.groups.get(&dotted(outer, self.names.text(name))).map(String::as_str))
            }
            _ => self.keys_with_targets(outer),
        };
        let part = |key| {
            let key = self.names.intern(key);
            self.intern(Value::Document { source, key })
        };
        keys.into_iter().map(part).chain([FOREIGN]).collect()
    }

    /// The keys directly under `outer` that have a `_target_`.
    fn keys_with_targets(&self, outer: &str) -> Vec<&'i str> {
        let prefix = dotted(outer, "");
        let later = self.documents.targets.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let below = later.map_while(|(key, _)| Some((key.as_str(), key.strip_prefix(&prefix)?)));
        below.filter(|(_, name)| !name.is_empty() && !name.contains('.')).map(|(key, _)| key).collect()
    }

    pub(super) fn call_document(&mut self, document: Held, method: &str) -> Set {
        let key = if method == "get" { self.constant_argument(0) } else { Key::Computed };
        let parts = self.part_of(document, key);
        match method {
            "values" => self.sequence_of(&parts),
            "items" => self.tuples_of(&[smallvec![FOREIGN], parts]),
            _ => parts,
        }
    }

    /// Calls the `_target_` under `key`, with what the keys inside it instantiate and with `given`.
    pub(super) fn instantiate(&mut self, key: &'i str, given: &Arguments, route: Route) -> Set {
        let mut args = given.clone();
        for inner in self.keys_with_targets(key) {
            args.keywords
                .push((self.names.intern(short_name(inner)), self.instantiate(inner, &Arguments::default(), route)));
        }
        let mut result: Set = smallvec![FOREIGN];
        for &(target, is_partial) in self.documents.targets.get(key).into_iter().flatten() {
            let names = self.index[target].name.split('.');
            let module = self.one(Value::Module(target.file));
            let callees = names.fold(module, |objects, name| self.each(&objects, |this, it| this.load_named(it, name)));
            let made = self.call(&callees, &args, route);
            result.extend(if is_partial { callees } else { made });
        }
        result
    }
}

fn dotted(outer: &str, name: &str) -> String {
    if outer.is_empty() { name.to_owned() } else { format!("{outer}.{name}") }
}
