//! Everything that facts are derived from, and the names by which they refer to it.

use super::context::FileTables;
use super::evidence::*;
use super::hidden_uses::SpelledNames;
use super::outline::Outline;
use super::python::guides::GuideExamples;
use super::reference::ReferenceLayout;
use crate::config::{Config, ConfigFiles, Mentions};
use crate::flow::{CallGraph, EntryPoints, Programs};
use crate::index::exports::PublicNames;
use crate::index::{FileId, Index, SymbolRef, Use, Value};
use crate::jax::sharding::ShardingConfig;
use crate::prelude::*;
use crate::recording::{Recorded, Recording};
use crate::settings::{Profile, Settings};
use crate::testing::Tests;
use std::sync::OnceLock;

pub struct Codebase {
    pub index: Index,
    pub calls: CallGraph,
    pub entry_points: EntryPoints,
    pub config: Config,
    pub tests: Tests,
    pub recorded: Recorded,
    profiles: Vec<Profile>,
    sharding: OnceLock<Option<ShardingConfig>>,
    reference: OnceLock<ReferenceLayout>,
    tables: Tables,
}

/// What nearly every page needs, and the index alone gives.
struct Tables {
    files: Vec<FileTables>,
    spelled_names: SpelledNames,
    public_names: PublicNames,
    guide_examples: GuideExamples,
}

impl Tables {
    fn new(index: &Index) -> Tables {
        Tables {
            files: index.files.ids().collect_vec().into_par_iter().map(|file| FileTables::new(index, file)).collect(),
            spelled_names: SpelledNames::new(index),
            public_names: PublicNames::new(index),
            guide_examples: GuideExamples::new(index),
        }
    }
}

impl Codebase {
    /// Following values takes one thread. `meanwhile` runs beside it.
    pub fn new(index: Index, settings: &Settings, recordings: &[Recording], meanwhile: fn()) -> Codebase {
        let recorded = Recorded::new(&index, recordings);
        let (programs, files) =
            rayon::join(|| Programs::new(&index, &settings.libraries), || ConfigFiles::new(&index, settings));
        let tables = || {
            meanwhile();
            index.routes();
            (Tables::new(&index), Mentions::new(&index))
        };
        let ((mut calls, objects), (tables, mentions)) = rayon::join(|| programs.solve(&files.documents), tables);
        calls.add(&index, recorded.missed_calls(&index, &calls));
        let (config, (tests, entry_points)) = rayon::join(
            || Config::new(&index, settings, &files, mentions, &calls, &objects),
            || (Tests::new(&index, &calls), EntryPoints::new(&index, &calls)),
        );
        rayon::spawn(move || drop(objects));
        let (profiles, sharding, reference) = (settings.profiles.clone(), OnceLock::new(), OnceLock::new());
        Codebase { index, calls, entry_points, config, tests, recorded, profiles, sharding, reference, tables }
    }

    /// None in a repository without a mesh.
    pub fn sharding(&self) -> Option<&ShardingConfig> {
        self.sharding.get_or_init(|| ShardingConfig::of(&self.index, &self.config, &self.profiles)).as_ref()
    }

    pub(super) fn spelled_names(&self) -> &SpelledNames {
        &self.tables.spelled_names
    }

    pub fn public_names(&self) -> &PublicNames {
        &self.tables.public_names
    }

    pub(super) fn guide_examples(&self) -> &GuideExamples {
        &self.tables.guide_examples
    }

    pub fn reference(&self) -> &ReferenceLayout {
        self.reference.get_or_init(|| ReferenceLayout::new(&self.index, &self.config))
    }

    pub(super) fn outline(&self, file: FileId) -> &Outline {
        &self.file_tables(file).outline
    }

    pub(super) fn file_tables(&self, file: FileId) -> &FileTables {
        &self.tables.files[file.0 as usize]
    }

    pub fn module_name(&self, file: FileId) -> ModuleName<'_> {
        let source = &self.index[file];
        ModuleName { path: &source.path, name: &source.name, language: source.module.language, is_test: source.is_test }
    }

    pub fn name(&self, symbol: SymbolRef) -> SymbolName<'_> {
        SymbolName {
            module: self.module_name(symbol.file),
            name: &self.index[symbol].name,
            is_member: self.index[symbol].parent.is_some(),
            entry: self.outline(symbol.file).entry(&self.index, symbol),
        }
    }

    pub(super) fn names(&self, symbols: impl IntoIterator<Item = SymbolRef>) -> Vec<SymbolName<'_>> {
        symbols.into_iter().map(|symbol| self.name(symbol)).collect()
    }

    pub(super) fn module_names(&self, files: impl IntoIterator<Item = FileId>) -> Vec<ModuleName<'_>> {
        files.into_iter().map(|file| self.module_name(file)).collect()
    }

    pub(super) fn target(&self, value: &Value) -> Option<Target<'_>> {
        match *value {
            Value::Symbol(symbol) | Value::Named(symbol) => Some(Target::Symbol(self.name(symbol))),
            Value::Module(file) => Some(Target::Module(self.module_name(file))),
            _ => None,
        }
    }

    pub(super) fn place(&self, file: FileId, offset: u32) -> Place<'_> {
        let (source, module) = (&self.index[file], self.index.module(file));
        let owner_id = module.owner_at(offset);
        Place {
            module: self.module_name(file),
            line: module.line_at(offset),
            owner: owner_id.map(|id| self.name(SymbolRef { file, id })),
            owner_id,
            is_in_test: source.is_test || module.is_test_at(offset),
        }
    }

    pub(super) fn place_of(&self, usage: &Use) -> Place<'_> {
        self.place(usage.file, self.index.module(usage.file)[usage.expr].span.start)
    }
}
