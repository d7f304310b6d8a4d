//! Finds the attributes of one file's module and classes by name. The tables hold positions, and no copy of a name.

use crate::model::*;
use hashbrown::HashTable;
use smallvec::SmallVec;
use std::hash::BuildHasher;

#[derive(Default)]
pub struct Scopes {
    /// Those in the body of the module or of a class.
    variables: HashTable<VariableId>,
    /// For each class and name, the positions of the writes to that attribute of `self`.
    own_writes: HashTable<SmallVec<[u32; 4]>>,
}

fn hash(key: impl std::hash::Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(key)
}

fn variable_key(module: &Module, id: VariableId) -> (BlockId, &str) {
    (module[id].scope, module.slice(module[id].name))
}

fn write_key(module: &Module, position: u32) -> Option<(SymbolId, &str)> {
    module.own_attribute(module.writes[position as usize].target)
}

impl Scopes {
    pub fn new(module: &Module) -> Scopes {
        let mut scopes = Scopes::default();
        for id in (0..module.variables.len() as u32).map(VariableId::new) {
            let scope = &module[module[id].scope];
            if scope.kind == BlockKind::Body && scope.symbol.is_none_or(|owner| module[owner].kind == SymbolKind::Class)
            {
                let (key, key_of) = (variable_key(module, id), |id: &VariableId| variable_key(module, *id));
                scopes
                    .variables
                    .entry(hash(key), |other| key_of(other) == key, |other| hash(key_of(other)))
                    .or_insert(id);
            }
        }
        for position in 0..module.writes.len() as u32 {
            let (key, key_of) = (write_key(module, position), |writes: &SmallVec<_>| write_key(module, writes[0]));
            if key.is_some() {
                let entry =
                    scopes.own_writes.entry(hash(key), |other| key_of(other) == key, |other| hash(key_of(other)));
                entry.or_insert_with(SmallVec::new).get_mut().push(position);
            }
        }
        scopes
    }

    pub fn variable(&self, module: &Module, scope: BlockId, name: &str) -> Option<VariableId> {
        self.variables.find(hash((scope, name)), |&id| variable_key(module, id) == (scope, name)).copied()
    }

    /// In no order.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.variables.iter().copied()
    }

    /// Positions in [`Module::writes`].
    pub fn own_writes(&self, module: &Module, class: SymbolId, name: &str) -> &[u32] {
        let key = Some((class, name));
        self.own_writes.find(hash(key), |writes| write_key(module, writes[0]) == key).map_or(&[], |writes| writes)
    }
}
