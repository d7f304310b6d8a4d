//! The modules, documents, libraries and papers around a module.

use super::hidden_uses::{HiddenImport, hidden_import};
use crate::facts::prelude::*;
use crate::index::Location;
use crate::markdown::web_address;
use compact_str::CompactString;

const NO_REFERENCES: [&str; 6] = ["licenses/", "/LICENSE", "example.", "shields.io", "localhost", "127.0.0.1"];

#[derive(Default, Serialize)]
pub struct Related<'c> {
    /// Each with its line.
    pub imports: Vec<(&'c Import, u32)>,
    pub dependencies: Vec<Dependency<'c>>,
    pub dependents: Vec<Dependent<'c>>,
    /// If there are none: why something may load it all the same.
    pub hidden_import: Option<HiddenImport<'c>>,
    /// Modules that should be in the repository and are not, each with its first import.
    pub unresolved: Vec<(String, Place<'c>)>,
    /// The `.pyi` of a `.py`, or the other way round.
    pub stub_or_source: Option<ModuleName<'c>>,
    pub documents: Vec<&'c str>,
    /// Third-party packages, each with the names that are used of it.
    pub libraries: BTreeMap<&'c str, BTreeSet<&'c str>>,
    pub standard_modules: BTreeSet<&'c str>,
    /// Modules that are the only other reader of several keys, each with those keys.
    pub key_sharers: Vec<(ModuleName<'c>, Vec<&'c str>)>,
    /// The web addresses in docstrings and comments, each at its first place.
    pub citations: Vec<Quote<'c>>,
}

#[derive(Serialize)]
pub struct Dependency<'c> {
    pub module: ModuleName<'c>,
    /// The module that re-exports it, unless there is also a direct import.
    pub through: Option<ModuleName<'c>>,
    /// The names taken from it.
    pub names: &'c [CompactString],
}

#[derive(Serialize)]
pub struct Dependent<'c> {
    pub module: ModuleName<'c>,
    pub line: Option<u32>,
    pub names: &'c [CompactString],
    pub is_through_reexport: bool,
    /// It has the `mod` declaration.
    pub is_parent: bool,
}

impl<'c> Dependent<'c> {
    pub(super) fn new(code: &'c Codebase, user: FileId, file: FileId) -> Self {
        let (index, dependency) = (&code.index, &code.index.graph.dependencies(user)[&file]);
        let is_imported =
            |&file: &FileId| index[user].imported.iter().any(|(location, _)| *location == Location::File(file));
        Dependent {
            module: code.module_name(user),
            line: index.import_line(user, dependency.through.filter(is_imported).unwrap_or(file)),
            names: &dependency.names,
            is_through_reexport: dependency.through.is_some(),
            is_parent: index.files.crates.declaration(file).is_some_and(|(parent, _)| parent == user),
        }
    }
}

pub fn dependents(code: &Codebase, file: FileId) -> Vec<Dependent<'_>> {
    code.index.graph.dependents(file).iter().map(|&user| Dependent::new(code, user, file)).collect()
}

impl<'c> Related<'c> {
    pub(super) fn new(cx: &Context<'c>) -> Self {
        let (code, index, module) = (cx.code, cx.index, cx.module);
        let dependencies = index.graph.dependencies(cx.file).iter().map(|(&file, found)| Dependency {
            module: code.module_name(file),
            through: found.through.map(|file| code.module_name(file)),
            names: &found.names,
        });
        let texts = module.doc.as_deref().map(|doc| (0, doc)).into_iter().chain(cx.docs_and_comments());
        let addresses = texts.flat_map(|(at, text)| {
            let starts = text.match_indices("http").filter(|(start, _)| !text[..*start].ends_with(['"', '\'']));
            starts.filter_map(move |(start, _)| Some((web_address(&text[start..])?, at)))
        });
        let cited = addresses.filter(|(address, _)| !NO_REFERENCES.iter().any(|part| address.contains(part)));
        Related {
            imports: module.imports.iter().map(|import| (import, module.line_at(import.span.start))).collect(),
            dependencies: dependencies.collect(),
            dependents: dependents(code, cx.file),
            hidden_import: index.graph.dependents(cx.file).is_empty().then(|| hidden_import(code, cx.file)).flatten(),
            documents: index.mentions.documents.get(&cx.file).into_iter().flatten().map(String::as_str).collect(),
            key_sharers: key_sharers(cx),
            citations: cited.unique_by(|(address, _)| *address).map(|(address, at)| cx.quote(address, at)).collect(),
            ..Related::default()
        }
    }
}

/// Keys with more than two readers are left out, since their readers change with most commits.
fn key_sharers<'c>(cx: &Context<'c>) -> Vec<(ModuleName<'c>, Vec<&'c str>)> {
    let shared = cx.code.config().keys_in_file(cx.file).filter_map(|(family, key)| {
        let family = &cx.code.config().families[family];
        match *family.readers_of(key) {
            _ if family.keys.get(key).is_some_and(|key| key.is_read_by_schema) => None,
            [own, other] | [other, own] if own == cx.file => Some((other, key)),
            _ => None,
        }
    });
    let sharers = grouped(shared).into_iter().filter(|(_, keys)| keys.len() > 1);
    sharers.map(|(file, keys)| (cx.code.module_name(file), keys)).collect()
}
