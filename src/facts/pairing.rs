//! How a module works together with one that was named with `--with`.

use crate::facts::prelude::*;
use std::collections::VecDeque;

#[derive(Serialize)]
pub struct Pairing<'c> {
    pub other: ModuleName<'c>,
    pub connections: Vec<Connection<'c>>,
    pub shared_keys: Vec<&'c str>,
}

#[derive(Serialize)]
pub enum Connection<'c> {
    Uses {
        place: Place<'c>,
        kind: UseKind,
        symbols: Vec<SymbolName<'c>>,
    },
    /// The first imports the second, and uses no symbol of it.
    Imports(ModuleName<'c>, ModuleName<'c>),
    /// Neither imports the other, and this is the shortest chain of imports between them.
    Indirect(Vec<ModuleName<'c>>),
    None,
}

impl<'c> Pairing<'c> {
    pub(super) fn new(cx: &Context<'c>, other: FileId) -> Self {
        let (code, index) = (cx.code, cx.index);
        let mut connections = Vec::new();
        for (from, to) in [(cx.file, other), (other, cx.file)] {
            let uses = index.graph.uses_in_file(from).iter().filter(|usage| usage.target.file == to);
            let by_user = grouped(uses.map(|usage| ((usage.owner, usage.kind), usage)));
            if by_user.is_empty() && index.graph.dependencies(from).contains_key(&to) {
                connections.push(Connection::Imports(code.module_name(from), code.module_name(to)));
            }
            connections.extend(by_user.values().map(|uses| Connection::Uses {
                place: code.place_of(uses[0]),
                kind: uses[0].kind,
                symbols: code.names(uses.iter().map(|usage| usage.target).unique()),
            }));
        }
        if connections.is_empty() {
            let chain = import_chain(index, cx.file, other).or_else(|| import_chain(index, other, cx.file));
            connections.push(chain.map_or(Connection::None, |chain| Connection::Indirect(code.module_names(chain))));
        }
        let shared = code.config().keys_in_file(cx.file).filter(|key| code.config().keys_in_file(other).contains(key));
        Pairing { other: code.module_name(other), connections, shared_keys: shared.map(|(_, name)| name).collect() }
    }
}

fn import_chain(index: &Index, from: FileId, to: FileId) -> Option<Vec<FileId>> {
    let (mut importers, mut pending) = (FxHashMap::default(), VecDeque::from([from]));
    while let Some(file) = pending.pop_front() {
        for (&next, dependency) in index.graph.dependencies(file) {
            if next != from && dependency.through.is_none() && !importers.contains_key(&next) {
                importers.insert(next, file);
                pending.push_back(next);
            }
        }
    }
    let backwards = successors(Some(to), |file| importers.get(file).copied()).collect_vec();
    (backwards.len() > 1).then(|| backwards.into_iter().rev().collect())
}
