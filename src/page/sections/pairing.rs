//! `--with`: how this module and another work together.

use crate::index::{FileId, Use, UseKind};
use crate::page::Page;
use crate::page::markdown::code;
use crate::page::parts::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::VecDeque;

#[derive(Serialize)]
pub struct Pairing {
    path: String,
    facts: Option<List>,
}

pub(super) fn pairing(page: &Page, other: FileId) -> Pairing {
    let index = page.index;
    let mut facts = Vec::new();
    for (from, to) in [(page.file, other), (other, page.file)] {
        let uses = index.graph.uses_in_file(from).iter().filter(|it| it.target.file == to);
        let joined = grouped(uses.map(|it: &Use| ((it.owner, verb(it.kind)), it)));
        if joined.is_empty() && index.graph.dependencies(from).contains_key(&to) {
            facts.push(format!("{} imports {}.", page.link.module(from), page.link.module(to)));
        }
        for ((_, verb), uses) in joined {
            let targets = distinct(uses.iter().map(|it| it.target)).into_iter().map(|it| page.link.symbol(it));
            facts.push(format!("{} {verb} {}", page.user(uses[0]), sentence_list(targets, 6)));
        }
    }
    if facts.is_empty() {
        let chain = import_path(page, page.file, other).or_else(|| import_path(page, other, page.file));
        facts.push(match chain {
            Some(chain) => format!(
                "Neither imports the other. The shortest import path is {}.",
                chain.into_iter().map(|it| page.link.module(it)).collect::<Vec<_>>().join(" → ")
            ),
            None => format!("No call, shared type or import path joins this module and {}.", page.link.module(other)),
        });
    }
    let theirs = index.config.reads_in_file(other);
    let shared = distinct(index.config.reads_in_file(page.file).iter().map(|read| (read.family, read.key.as_str())));
    let shared: Vec<String> = shared
        .into_iter()
        .filter(|&(family, key)| theirs.iter().any(|it| it.family == family && it.key == key))
        .map(|(_, key)| page.key_link(key))
        .collect();
    if !shared.is_empty() {
        facts.insert(facts.len().min(8), format!("Both read {}", sentence_list(shared, 10)));
    }
    Pairing { path: code(&index[other].path), facts: List::new(facts, 12) }
}

fn verb(kind: UseKind) -> &'static str {
    match kind {
        UseKind::Call => "calls",
        UseKind::Passed => "passes on",
        UseKind::Decorates => "is decorated with",
        UseKind::Subclassed => "derives from",
        UseKind::Read => "reads",
        UseKind::Mention => "names",
    }
}

fn import_path(page: &Page, from: FileId, to: FileId) -> Option<Vec<FileId>> {
    let (mut importers, mut pending) = (FxHashMap::default(), VecDeque::from([from]));
    while let Some(file) = pending.pop_front() {
        for (&next, _) in
            page.index.graph.dependencies(file).iter().filter(|(next, it)| **next != from && it.through.is_none())
        {
            if let std::collections::hash_map::Entry::Vacant(unseen) = importers.entry(next) {
                unseen.insert(file);
                pending.push_back(next);
            }
        }
    }
    let mut chain: Vec<FileId> = std::iter::successors(Some(to), |file| importers.get(file).copied()).collect();
    chain.reverse();
    (chain.len() > 1).then_some(chain)
}
