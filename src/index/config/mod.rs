//! The documented project's own configuration: which keys there are, and where each is read.

mod files;
mod holders;
mod overrides;
mod places;
mod reads;
mod schema;
mod steps;

pub use files::parent_paths;
pub use overrides::Override;
pub use schema::Guard;

use super::fields::Field;
use super::memory::Memory;
use super::reading::{Aspect, note};
use super::{FileId, Index, SymbolRef};
use crate::model::{DataEntry, Diagnostic, ExprId};
use crate::settings::{self, ConfigSettings};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// An entry of one of [`Index::data_files`].
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct EntryRef {
    pub file: usize,
    pub entry: usize,
}

#[derive(Default, Hash)]
pub struct Key {
    /// The key's entry in the base file.
    pub default: Option<EntryRef>,
    /// The key's entries in the files that build on the base.
    pub overrides: Vec<EntryRef>,
    pub field: Option<Field>,
    /// The functions that assign it, each with whether it always does.
    pub computed_in: Vec<(SymbolRef, bool)>,
    pub guards: Vec<Guard>,
    /// The key contains nested keys.
    pub is_group: bool,
    /// The schema's own methods read it.
    pub is_read_by_schema: bool,
    /// No code reads it or an enclosing group, and no string literal names it (as for `getattr`).
    pub is_unread: bool,
}

/// One configuration: a base file with the files that build on it, a schema, or both.
#[derive(Default, Hash)]
pub struct Family {
    pub base: Option<usize>,
    pub schema: Option<SymbolRef>,
    /// The schema's classes, each with the prefix of the keys that it declares.
    classes: Vec<(SymbolRef, String)>,
    pub keys: BTreeMap<String, Key>,
    pub overrides: Vec<Override>,
    /// The family is named in libdoc's settings.
    is_given: bool,
    pub is_read: bool,
    readers: BTreeMap<String, Vec<FileId>>,
}

impl Family {
    /// The non-test files that read `key`.
    pub fn readers_of(&self, key: &str) -> &[FileId] {
        self.readers.get(key).map_or(&[], Vec::as_slice)
    }

    /// The keys that are read and never declared, each with its readers.
    pub fn undeclared(&self) -> impl Iterator<Item = (&String, &Vec<FileId>)> {
        self.readers.iter().filter(|(key, _)| !self.keys.contains_key(*key))
    }

    fn mark_unread(&mut self, index: &Index) {
        let is_read = |name: &str| {
            std::iter::successors(Some(name), |key| Some(key.rsplit_once('.')?.0))
                .any(|it| self.readers.contains_key(it))
        };
        let keys = self.keys.iter_mut().filter(|(name, key)| !key.is_group && !key.is_read_by_schema && !is_read(name));
        let mut unread: FxHashMap<&str, &mut Key> = keys.map(|(name, key)| (name.as_str(), key)).collect();
        let longest = unread.keys().map(|name| name.len()).max().unwrap_or(0);
        let texts = index.files.list.par_iter().filter(|it| !it.is_test).flat_map_iter(|it| &it.module.texts);
        let named: Vec<_> = texts.filter(|it| it.value.len() <= longest && unread.contains_key(&*it.value)).collect();
        named.into_iter().for_each(|text| _ = unread.remove(&*text.value));
        unread.into_values().for_each(|key| key.is_unread = true);
    }
}

#[derive(Clone, Debug, Hash)]
pub struct Read {
    pub family: usize,
    pub key: String,
    pub expr: ExprId,
    /// The read gives a fallback, or only asks whether the key is there.
    pub is_optional: bool,
}

#[derive(Default)]
pub struct Config {
    pub families: Vec<Family>,
    /// The reads of each file, in source order.
    reads: Vec<Vec<Read>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Config {
    pub fn new(index: &Index, settings: &ConfigSettings, memory: &Memory) -> Config {
        let mut families = files::find_families(index, &settings.files);
        let unknown_schemas = schema::join_schemas(index, &settings.schemas, &mut families);
        let reads = reads::find_reads(index, settings, memory, &mut families);
        for (file, read) in index
            .files
            .ids()
            .zip(&reads)
            .filter(|(file, _)| !index[*file].is_test)
            .flat_map(|(file, reads)| reads.iter().map(move |read| (file, read)))
        {
            families[read.family].is_read = true;
            let readers = families[read.family].readers.entry(read.key.clone()).or_default();
            readers.extend((readers.last() != Some(&file)).then_some(file));
        }
        let mut config = Config { families, reads, diagnostics: Vec::new() };
        overrides::find_overrides(index, &mut config);
        config.families.iter_mut().filter(|family| family.is_read).for_each(|family| family.mark_unread(index));
        let unknown_files =
            settings.files.iter().filter(|path| index.data_files.iter().all(|(known, _)| known != *path));
        for (key, name) in
            unknown_files.map(|it| ("files", it)).chain(unknown_schemas.into_iter().map(|it| ("schemas", it)))
        {
            config.diagnostics.push(Diagnostic::new(
                settings::FILE_NAME,
                format!("`config.{key}` names `{name}`, which was not found; correct or remove it"),
            ));
        }
        for (path, data) in &index.data_files {
            // Other YAML is often a template, which is not meant to parse.
            let is_config = files::is_likely_config(path) || settings.files.contains(path);
            let problem = data.problem.as_ref().filter(|_| is_config || data.is_refused);
            config.diagnostics.extend(problem.map(|problem| {
                let mut diagnostic = problem.in_file(path);
                diagnostic
                    .message
                    .extend((!data.is_refused).then_some("; its keys are left off the pages until it is mended"));
                diagnostic
            }));
        }
        config
    }

    pub fn reads_in_file(&self, file: FileId) -> &[Read] {
        note(file, Aspect::Content);
        &self.reads[file.0 as usize]
    }

    /// The reads whose expressions have ids in `exprs`.
    pub fn reads_among(&self, file: FileId, exprs: (u32, u32)) -> &[Read] {
        let all = self.reads_in_file(file);
        let first = all.partition_point(|read| read.expr.0 < exprs.0);
        &all[first..first + all[first..].partition_point(|read| read.expr.0 < exprs.1)]
    }

    /// The key that `read` reads. None if it is never declared.
    pub fn key(&self, read: &Read) -> Option<&Key> {
        self.families[read.family].keys.get(&read.key)
    }
}

/// A key's default as code or YAML, and the file that gives it.
pub struct DefaultValue<'i> {
    pub written: String,
    pub path: &'i str,
    pub entry: Option<&'i DataEntry>,
}

impl Index {
    pub fn entry(&self, at: EntryRef) -> (&str, &DataEntry) {
        let (path, data) = &self.data_files[at.file];
        (path, &data.entries[at.entry])
    }

    /// The key's default: from the base file, else from the schema, else from the only other file that sets it.
    pub fn default_of(&self, key: &Key) -> Option<DefaultValue<'_>> {
        let from_file = |at: EntryRef| {
            let (path, entry) = self.entry(at);
            DefaultValue { written: entry.written.clone(), path, entry: Some(entry) }
        };
        let from_schema = || {
            let field = key.field.as_ref()?;
            Some(DefaultValue { written: self.field_default(field)?, path: &self[field.symbol.file].path, entry: None })
        };
        let only_other = || key.overrides.first().copied().filter(|_| key.overrides.len() == 1 && key.field.is_none());
        key.default.map(from_file).or_else(from_schema).or_else(|| only_other().map(from_file))
    }

    /// The key's comment in YAML, else its description in the schema. A comment above a key may be about its
    /// neighbours, so it wins only if it mentions this key.
    pub fn description_of(&self, key: &Key) -> Option<String> {
        let entry = self.default_of(key).and_then(|default| default.entry);
        let comment = entry.and_then(|entry| entry.comment.clone());
        let from_schema = || {
            let field = key.field.as_ref()?;
            let symbol = &self[field.symbol];
            self.field_description(field)
                .or(symbol.doc.clone())
                .or_else(|| crate::analyze::attached_comment(self.module(field.symbol.file), symbol.span))
        };
        match entry.zip(comment.as_deref()) {
            Some((entry, text)) if !entry.is_comment_above || speaks_of(text, &entry.key) => comment,
            _ => from_schema().or(comment),
        }
    }
}

/// Whether `comment` is a sentence that holds most of the words of `key`.
fn speaks_of(comment: &str, key: &str) -> bool {
    let comment = comment.to_lowercase();
    let words: Vec<&str> =
        key.split(['_', '.']).filter(|word| word.len() > 2 && !matches!(*word, "use" | "enable" | "num")).collect();
    comment.split_whitespace().count() >= 5
        && words.iter().filter(|word| comment.contains(**word)).count() * 3 >= words.len() * 2
}
