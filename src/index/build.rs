//! Builds the index from the analyses of all files.

use super::graph::{Graph, find_uses};
use super::load::Analyses;
use super::python::layout::{Layout, LayoutInput};
use super::python::pytest::fixtures;
use super::python::pytest::settings::RunnerSettings;
use super::python::{self, import_path};
use super::{About, FileId, Files, Index, Mentions, manifest, rust};
use crate::model::{Language, Module};
use crate::prelude::*;
use crate::settings::Settings;

impl Index {
    pub fn new(analyses: Analyses, settings: &Settings, folder_links: &[(String, String)], root_name: &str) -> Index {
        let Analyses { modules, data_files, documents, guides, scripts, manifests, readme, mut diagnostics } = analyses;
        diagnostics.extend(manifest::invalid_python_settings(&manifests));
        let (runner, crates) = (RunnerSettings::read(&manifests, &modules), rust::Crates::new(&modules, &manifests));
        let input = LayoutInput {
            modules: &modules,
            manifests: &manifests,
            folder_links,
            given_roots: &settings.roots,
            root_name,
            runner: &runner,
        };
        let layout = Layout::new(&input);
        let source_file = |(id, (path, module)): (usize, (String, Module))| match module.language {
            Language::Python => python::dependencies::source_file(path, module, &layout, &runner),
            Language::Rust => rust::dependencies::source_file(path, module, &crates.placements[&FileId(id as u32)]),
        };
        let list = modules.into_par_iter().enumerate().map(source_file).collect();
        let mut files = Files { list, layout, crates, runner, plugins: Vec::new() };
        fixtures::add_fixtures(&mut files);

        let rust_tables = rust::SharedTables::new(&files);
        let resolve = |file: FileId| {
            let (meanings, find_dependencies): (_, fn(_, _, &_, &_) -> _) = match files.module(file).language {
                Language::Python => (python::resolve::resolve_file(&files, file), python::dependencies::find),
                Language::Rust => (rust_tables.resolve_file(&files, file), rust::dependencies::find),
            };
            let uses = without_spare_room(find_uses(&files, file, &meanings));
            ((find_dependencies(&files, file, &meanings, &uses[..]), uses), meanings)
        };
        let ((dependencies, uses), meanings) =
            (0..files.list.len() as u32).into_par_iter().with_max_len(4).map(FileId).map(resolve).unzip();
        let (graph, (mentions, about)) = rayon::join(
            || Graph::new(&files, uses, dependencies),
            || (Mentions::new(&files, &documents, &scripts, &manifests), About::new(readme, &manifests)),
        );
        Index {
            needed_roots: import_path::needed_roots(&files, &graph),
            mentions,
            about,
            files,
            graph,
            data_files,
            guides,
            routes: Default::default(),
            meanings,
            diagnostics,
        }
    }
}
