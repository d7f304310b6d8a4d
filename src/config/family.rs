//! A configuration: its keys, with their defaults and readers.

use super::Loader;
use super::hydra::{App, Stored};
use crate::flow::DocumentSource;
use crate::index::{Field, FileId, Index, SymbolRef};
use crate::model::{DataEntry, Diagnostic, ExprId};
use crate::prelude::*;

/// An entry of one of [`Index::data_files`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntryRef {
    pub file: usize,
    pub entry: usize,
}

#[derive(Clone, Default)]
pub struct Key {
    /// The key's entry in the base file.
    pub default: Option<EntryRef>,
    /// The key's entries in the files that build on the base.
    pub overrides: Vec<EntryRef>,
    pub field: Option<Field>,
    /// The value that code gives it, where no file or field declares it.
    pub assigned: Option<(FileId, ExprId)>,
    /// The environment variable that gives it, in a class of pydantic-settings.
    pub variable: Option<String>,
    /// What the schema assigns to it.
    pub formulas: Vec<Formula>,
    /// The classes and functions that each of its values picks.
    pub selects: BTreeMap<String, Vec<SymbolRef>>,
    /// The files in which they do.
    pub selected_in: BTreeSet<FileId>,
    /// The functions that assign it, each with whether it always does.
    pub computed_in: Vec<(SymbolRef, bool)>,
    pub guards: Vec<Guard>,
    /// The key contains nested keys.
    pub is_group: bool,
    /// The schema's own methods read it.
    pub is_read_by_schema: bool,
    /// No code outside tests names it, or takes a group around it whole.
    pub is_unread: bool,
}

/// One configuration: a base file with the files that build on it, a schema, or both.
#[derive(Clone, Default)]
pub struct Family {
    pub base: Option<usize>,
    /// The base, and the files that build on it or that it includes.
    pub files: Vec<usize>,
    pub schema: Option<SymbolRef>,
    /// Code builds the schema from these files, or the settings name it. Otherwise, only their keys agree.
    pub(super) is_schema_known: bool,
    /// The related classes that the loader builds in place of the schema, if it is told to.
    pub variants: Vec<SymbolRef>,
    /// No other configuration has a field of its class.
    pub(super) is_root: bool,
    pub loader: Option<Loader>,
    /// The calls that tell the loader which file to load, each with that file.
    pub(super) named_loads: Vec<(DocumentSource, usize)>,
    pub(super) app: Option<App>,
    /// The dataclasses that Hydra puts under a key.
    pub(super) stored: Vec<(SymbolRef, String)>,
    /// It is Flask's `app.config`, which these expressions give.
    pub is_flask: bool,
    pub(super) sources: Vec<DocumentSource>,
    /// The schema's classes, each with the prefix of the keys that it declares.
    pub(super) classes: Vec<(SymbolRef, String)>,
    pub keys: BTreeMap<String, Key>,
    pub overrides: Vec<Override>,
    /// The family is named in libdoc's settings.
    pub(super) is_given: bool,
    pub is_read: bool,
    pub(super) readers: BTreeMap<String, Vec<FileId>>,
}

impl Family {
    /// The file that is loaded unless another is asked for: the one that the code names, or else the base.
    pub(super) fn default_file(&self) -> Option<usize> {
        self.named_loads.iter().map(|(_, file)| *file).all_equal_value().ok().or(self.base)
    }

    /// The non-test files that read `key`.
    pub fn readers_of(&self, key: &str) -> &[FileId] {
        self.readers.get(key).map_or(&[], Vec::as_slice)
    }
}

#[derive(Clone, Debug)]
pub struct Read {
    pub family: usize,
    pub key: String,
    pub expr: ExprId,
    /// The read gives a fallback, or only asks whether the key is there.
    pub is_optional: bool,
    /// The object holds this configuration. Otherwise, only its name and its keys suggest that.
    pub is_followed: bool,
}

#[derive(Default)]
pub struct Config {
    pub families: Vec<Family>,
    /// The reads of each file, in source order.
    pub(super) reads: Vec<Vec<Read>>,
    /// The same for assignments to keys.
    pub(super) writes: Vec<Vec<Read>>,
    /// For each file, the expressions that hold a configuration which is changed there, or copied with changes.
    pub(super) holders: Vec<FxHashMap<ExprId, Vec<super::scopes::Scope>>>,
    pub(super) stored: Vec<Stored>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Config {
    pub fn reads_in_file(&self, file: FileId) -> &[Read] {
        &self.reads[file.0 as usize]
    }

    /// The family and name of each key that `file` reads.
    pub fn keys_in_file(&self, file: FileId) -> impl Iterator<Item = (usize, &str)> {
        self.reads_in_file(file).iter().map(|read| (read.family, read.key.as_str())).unique()
    }

    /// The reads whose expressions have ids in `exprs`.
    pub fn reads_among(&self, file: FileId, exprs: (u32, u32)) -> &[Read] {
        slice_by_key(self.reads_in_file(file), exprs, |read| read.expr.get())
    }

    /// Whether the configuration of `read` is known, and has no such key.
    pub fn is_undeclared(&self, read: &Read) -> bool {
        // Without a schema, the command line or a file of the user's own may add the key that a fallback waits for.
        let family = &self.families[read.family];
        read.is_followed
            && self.key(read).is_none()
            && !family.is_flask
            && (!read.is_optional || family.is_schema_known)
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
        let from_code = || {
            let (file, value) = key.assigned?;
            Some(DefaultValue { written: self.module(file).quote(value), path: &self[file].path, entry: None })
        };
        let only_other = || key.overrides.first().copied().filter(|_| key.overrides.len() == 1 && key.field.is_none());
        key.default.map(from_file).or_else(from_schema).or_else(from_code).or_else(|| only_other().map(from_file))
    }

    /// The key's comment in YAML, else its description in the schema. A comment above a key may be about its
    /// neighbours, so it wins only if it mentions this key.
    pub fn description_of(&self, key: &Key) -> Option<String> {
        let entry = self.default_of(key).and_then(|default| default.entry);
        let comment = entry.and_then(|entry| entry.comment.clone());
        let from_schema = || {
            let field = key.field.as_ref()?;
            let symbol = &self[field.symbol];
            let comment = || crate::analyze::attached_comment(self.module(field.symbol.file), symbol.span);
            self.field_description(field).or(symbol.doc.clone()).or_else(comment)
        };
        match entry.zip(comment.as_deref()) {
            Some((entry, text)) if !entry.is_comment_above || mentions_key(text, &entry.key) => comment,
            _ => from_schema().or(comment),
        }
    }
}

/// Whether `comment` is a sentence that holds most of the words of `key`.
fn mentions_key(comment: &str, key: &str) -> bool {
    let comment = comment.to_lowercase();
    let words: Vec<&str> =
        key.split(['_', '.']).filter(|word| word.len() > 2 && !matches!(*word, "use" | "enable" | "num")).collect();
    comment.split_whitespace().count() >= 5
        && words.iter().filter(|word| comment.contains(**word)).count() * 3 >= words.len() * 2
}

/// A value that a validator or a property gives to a key.
#[derive(Clone, PartialEq)]
pub struct Formula {
    pub function: SymbolRef,
    pub code: String,
    pub condition: Option<String>,
}

/// A condition under which the schema rejects a configuration.
#[derive(Clone)]
pub struct Guard {
    pub function: SymbolRef,
    pub condition: String,
}

/// A way to set a key without editing a file.
#[derive(Clone)]
pub struct Override {
    pub function: SymbolRef,
    /// It reads variables named by this and the key in capitals. None if it parses `key=value` arguments.
    pub environment_prefix: Option<String>,
}
