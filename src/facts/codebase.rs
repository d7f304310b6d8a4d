//! Everything that facts are derived from, and the names by which they refer to it.

use super::context::FileTables;
use super::docs::Drift;
use super::evidence::*;
use super::hidden_uses::SpelledNames;
use super::outline::Outline;
use super::python::guides::GuideExamples;
use super::reference::ReferenceLayout;
use crate::config::{Config, ConfigFiles, Mentions};
use crate::flow::{CallGraph, EntryPoints, Objects, Programs};
use crate::index::exports::PublicNames;
use crate::index::{FileId, Index, SymbolRef, Use, Value};
use crate::jax::sharding::ShardingConfig;
use crate::prelude::*;
use crate::recording::{Recorded, Recording};
use crate::settings::Settings;
use crate::testing::Tests;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct Codebase {
    pub index: Index,
    pub calls: CallGraph,
    pub recorded: Recorded,
    settings: Settings,
    entry_points: OnceLock<EntryPoints>,
    tests: OnceLock<Tests>,
    config: OnceLock<Config>,
    /// What `config` is made from. It is too large to keep afterwards.
    config_inputs: Mutex<Option<Arc<(ConfigFiles, Objects)>>>,
    sharding: OnceLock<Option<ShardingConfig>>,
    reference: OnceLock<ReferenceLayout>,
    tables: Tables,
}

/// Decides what is worked out in advance, and never an answer.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// They need everything.
    Pages,
    /// Each needs little beyond the calls, and gets that on first use.
    Questions,
}

/// What nearly every page needs, and the index alone gives.
#[derive(Default)]
struct Tables {
    files: Vec<OnceLock<FileTables>>,
    spelled_names: OnceLock<SpelledNames>,
    public_names: OnceLock<PublicNames>,
    guide_examples: OnceLock<GuideExamples>,
}

impl Tables {
    fn empty(index: &Index) -> Tables {
        Tables { files: index.files.ids().map(|_| OnceLock::new()).collect(), ..Tables::default() }
    }

    fn filled(index: &Index) -> Tables {
        let of_file = |file: FileId| {
            index.effects_in(file);
            FileTables::new(index, file).into()
        };
        index.routes();
        Tables {
            files: index.files.ids().collect_vec().into_par_iter().map(of_file).collect(),
            spelled_names: SpelledNames::new(index).into(),
            public_names: PublicNames::new(index).into(),
            guide_examples: GuideExamples::new(index).into(),
        }
    }
}

/// For a `make` that works in parallel. `get_or_init` could deadlock, since a waiting thread takes jobs that may ask again.
fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    if cell.get().is_none() {
        _ = cell.set(make());
    }
    cell.wait()
}

impl Codebase {
    pub fn new(index: Index, settings: &Settings, recordings: &[Recording], purpose: Purpose) -> Codebase {
        let recorded = Recorded::new(&index, recordings);
        let (programs, files) =
            rayon::join(|| Programs::new(&index, &settings.libraries), || ConfigFiles::new(&index, settings));
        // Following values takes one thread, which leaves the others free.
        let in_advance = || match purpose {
            Purpose::Pages => (Tables::filled(&index), Some(Mentions::new(&index))),
            Purpose::Questions => (Tables::empty(&index), None),
        };
        let ((mut calls, objects), (tables, mentions)) = rayon::join(|| programs.solve(&files.documents), in_advance);
        calls.add(&index, recorded.missed_calls(&index, &calls));
        let (tests, entry_points) = (OnceLock::new(), OnceLock::new());
        let config = mentions.map(|mentions| {
            let config = || Config::new(&index, settings, &files, || mentions, &calls, &objects);
            let others = || (tests.set(Tests::new(&index, &calls)), entry_points.set(EntryPoints::new(&index, &calls)));
            rayon::join(config, others).0
        });
        let code = Codebase {
            index,
            calls,
            recorded,
            settings: settings.clone(),
            entry_points,
            tests,
            config: OnceLock::new(),
            config_inputs: Mutex::new(Some(Arc::new((files, objects)))),
            sharding: OnceLock::new(),
            reference: OnceLock::new(),
            tables,
        };
        config.into_iter().for_each(|config| code.keep_config(config));
        code
    }

    pub fn tests(&self) -> &Tests {
        get_or_make(&self.tests, || Tests::new(&self.index, &self.calls))
    }

    pub fn entry_points(&self) -> &EntryPoints {
        get_or_make(&self.entry_points, || EntryPoints::new(&self.index, &self.calls))
    }

    /// Before parallel work, in which each thread would otherwise make these for itself.
    pub fn complete(&self) {
        rayon::join(|| self.config(), || (self.tests(), self.entry_points()));
    }

    pub fn config(&self) -> &Config {
        // It holds no lock meanwhile, for the reason given at `get_or_make`.
        if self.config.get().is_none() {
            let inputs = self.config_inputs.lock().unwrap_or_else(PoisonError::into_inner).clone();
            if let Some((files, objects)) = inputs.as_deref() {
                let Codebase { index, settings, calls, .. } = self;
                self.keep_config(Config::new(index, settings, files, || Mentions::new(index), calls, objects));
            }
        }
        self.config.wait()
    }

    fn keep_config(&self, config: Config) {
        _ = self.config.set(config);
        let inputs = self.config_inputs.lock().unwrap_or_else(PoisonError::into_inner).take();
        rayon::spawn(move || drop(inputs));
    }

    /// None in a repository without a mesh.
    pub fn sharding(&self) -> Option<&ShardingConfig> {
        let config = self.config();
        self.sharding.get_or_init(|| ShardingConfig::of(&self.index, config, &self.settings.profiles)).as_ref()
    }

    pub(super) fn spelled_names(&self) -> &SpelledNames {
        self.tables.spelled_names.get_or_init(|| SpelledNames::new(&self.index))
    }

    pub fn public_names(&self) -> &PublicNames {
        self.tables.public_names.get_or_init(|| PublicNames::new(&self.index))
    }

    pub(super) fn guide_examples(&self) -> &GuideExamples {
        self.tables.guide_examples.get_or_init(|| GuideExamples::new(&self.index))
    }

    pub fn reference(&self) -> &ReferenceLayout {
        let config = self.config();
        self.reference.get_or_init(|| ReferenceLayout::new(&self.index, config))
    }

    pub fn docstring_drift(&self, file: FileId) -> &[Drift] {
        &self.file_tables(file).drift
    }

    pub(super) fn outline(&self, file: FileId) -> &Outline {
        &self.file_tables(file).outline
    }

    pub(super) fn file_tables(&self, file: FileId) -> &FileTables {
        self.tables.files[file.0 as usize].get_or_init(|| FileTables::new(&self.index, file))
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
