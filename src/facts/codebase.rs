//! Everything that facts are derived from, and the names by which they refer to it.

use super::evidence::*;
use super::hidden_uses::SpelledNames;
use super::outline::Outline;
use super::python::guides::GuideExamples;
use super::reference::ReferenceLayout;
use crate::config::{Config, ConfigFiles};
use crate::flow::{CallGraph, EntryPoints};
use crate::index::exports::PublicNames;
use crate::index::{FileId, Index, SymbolRef, Use, Value};
use crate::jax::sharding::ShardingConfig;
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
    outlines: Vec<OnceLock<Outline>>,
    reference: OnceLock<ReferenceLayout>,
    spelled_names: OnceLock<SpelledNames>,
    public_names: OnceLock<PublicNames>,
    guide_examples: OnceLock<GuideExamples>,
}

impl Codebase {
    pub fn new(index: Index, settings: &Settings, recordings: &[Recording]) -> Codebase {
        let recorded = Recorded::new(&index, recordings);
        let missed = |known: &CallGraph| recorded.missed_calls(&index, known);
        let files = ConfigFiles::new(&index, settings);
        let (calls, (config, (tests, entry_points))) =
            CallGraph::new(&index, &settings.libraries, &files.documents, missed, |calls, objects| {
                let configure = || Config::new(&index, settings, &files, calls, objects);
                rayon::join(configure, || (Tests::new(&index, calls), EntryPoints::new(&index, calls)))
            });
        let outlines = index.files.ids().map(|_| OnceLock::new()).collect();
        let (sharding, reference, spelled_names, public_names, guide_examples) = Default::default();
        Codebase {
            profiles: settings.profiles.clone(),
            sharding,
            index,
            calls,
            entry_points,
            config,
            tests,
            recorded,
            outlines,
            reference,
            spelled_names,
            public_names,
            guide_examples,
        }
    }

    /// Builds in parallel the tables that nearly every page needs. Built on first use, each would block all threads.
    pub fn prepare_for_pages(&self) {
        rayon::join(|| self.sharding(), || (self.spelled_names(), self.public_names(), self.guide_examples()));
    }

    /// None in a repository without a mesh.
    pub fn sharding(&self) -> Option<&ShardingConfig> {
        self.sharding.get_or_init(|| ShardingConfig::of(&self.index, &self.config, &self.profiles)).as_ref()
    }

    pub(super) fn spelled_names(&self) -> &SpelledNames {
        self.spelled_names.get_or_init(|| SpelledNames::new(&self.index))
    }

    pub fn public_names(&self) -> &PublicNames {
        self.public_names.get_or_init(|| PublicNames::new(&self.index))
    }

    pub(super) fn guide_examples(&self) -> &GuideExamples {
        self.guide_examples.get_or_init(|| GuideExamples::new(&self.index))
    }

    pub fn reference(&self) -> &ReferenceLayout {
        self.reference.get_or_init(|| ReferenceLayout::new(&self.index, &self.config))
    }

    pub(super) fn outline(&self, file: FileId) -> &Outline {
        self.outlines[file.0 as usize].get_or_init(|| Outline::new(&self.index, file))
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
