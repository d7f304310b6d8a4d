//! The whole repository with its names resolved: imports, calls, tests and configuration keys.

mod about;
pub mod behaviour;
pub mod classes;
pub mod config;
pub mod environment;
pub mod fields;
mod files;
mod findings;
pub mod flags;
mod graph;
pub mod handover;
mod import_path;
mod layout;
mod lazy;
pub mod load;
mod manifest;
mod memory;
mod offers;
mod outside;
mod packaging;
pub mod raises;
pub mod reading;
mod resolve;
pub mod rust;
pub mod testing;

pub use files::{Files, SourceFile};
pub use graph::{Dependency, Use, UseKind};
pub use layout::Location;
pub use resolve::{Ancestor, Value};

use crate::model::*;
use crate::settings::Settings;
use crate::store::Cache;
use graph::Graph;
use layout::{Layout, LayoutInput};
use rayon::prelude::*;
use resolve::Meanings;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolRef {
    pub file: FileId,
    pub id: SymbolId,
}

pub struct Index {
    pub files: Files,
    pub graph: Graph,
    pub data_files: Vec<(String, DataFile)>,
    pub config: config::Config,
    pub tests: testing::Tests,
    pub outside: outside::Outside,
    pub about: about::About,
    /// About files that are neither source nor YAML.
    pub diagnostics: Vec<Diagnostic>,
    meanings: Vec<Meanings>,
    needed_roots: Vec<Vec<String>>,
}

impl Index {
    pub fn new(
        analyses: load::Analyses,
        settings: &Settings,
        folder_links: &[(String, String)],
        root_name: &str,
        cache: &Cache,
    ) -> Index {
        let load::Analyses { modules, data_files, documents, scripts, manifests, readme, mut diagnostics } = analyses;
        diagnostics.extend(manifest::invalid_python_settings(&manifests));
        let runner = testing::RunnerSettings::read(&manifests, &modules);
        let layout = Layout::new(&LayoutInput {
            modules: &modules,
            manifests: &manifests,
            folder_links,
            given_roots: &settings.roots,
            root_name,
            runner: &runner,
        });
        let crates = rust::Crates::new(&modules, &manifests);
        let source_file = |((path, module), id): ((String, Module), u32)| {
            let placement = crates.placements.get(&FileId(id));
            let is_test = runner.is_test(&path, &module)
                || placement.is_some_and(|it| it.is_test)
                || (!module.text.is_empty()
                    && module.test_spans.first().is_some_and(|it| it.range().len() == module.text.len()));
            let name = placement.map_or_else(|| layout.module_name(&path), |it| it.name.clone());
            SourceFile::new(path, name, module, is_test, &layout)
        };
        let ids = 0..modules.len() as u32;
        let list: Vec<SourceFile> = modules.into_par_iter().zip(ids).map(source_file).collect();
        let mut files =
            Files { offers: offers::Offers::new(&list, &layout), list, layout, crates, runner, plugins: Vec::new() };
        testing::add_fixtures(&mut files);
        let (findings, memory) = findings::find_all(&files, cache);
        let each = findings.into_iter().map(|it| (it.meanings, it.uses, it.dependencies));
        let (meanings, uses, dependencies) = each.collect();
        let (graph, outside) = rayon::join(
            || Graph::new(uses, dependencies),
            || outside::Outside::new(&files, &documents, &scripts, &manifests),
        );
        let mut index = Index {
            needed_roots: import_path::needed_roots(&files, &graph),
            files,
            graph,
            data_files,
            meanings,
            outside,
            diagnostics,
            about: about::About::new(readme, &manifests),
            config: Default::default(),
            tests: Default::default(),
        };
        (index.config, index.tests) =
            rayon::join(|| config::Config::new(&index, &settings.config, &memory), || testing::Tests::new(&index));
        index
    }

    pub fn module(&self, file: FileId) -> &Module {
        self.files.module(file)
    }

    fn meanings_of(&self, file: FileId) -> &Meanings {
        reading::note(file, reading::Aspect::Content);
        &self.meanings[file.0 as usize]
    }

    /// The folders that must be on Python's import path for `file` to load, beyond those that are installed.
    pub fn needed_roots(&self, file: FileId) -> &[String] {
        reading::note(file, reading::Aspect::Content);
        &self.needed_roots[file.0 as usize]
    }

    pub fn meaning(&self, file: FileId, expr: ExprId) -> &[Value] {
        self.meanings_of(file).of(expr)
    }

    pub fn import_meaning(&self, file: FileId, import: ImportId) -> &[Value] {
        self.meanings_of(file).of_import(import)
    }

    pub fn callees(&self, file: FileId, call: &Call) -> &[Value] {
        match self.module(file)[call.expr].kind {
            ExprKind::Call(id) => self.meanings_of(file).callees(id),
            _ => &[],
        }
    }

    /// The dotted name of what `expr` is, if that lies outside the repository.
    pub fn external(&self, file: FileId, expr: ExprId) -> Option<&str> {
        self.meaning(file, expr).iter().find_map(Value::external)
    }

    /// The function or class of the repository that `expr` is, if it can be only one.
    pub fn symbol(&self, file: FileId, expr: ExprId) -> Option<SymbolRef> {
        let mut symbols = self.meaning(file, expr).iter().filter_map(Value::callable);
        symbols.next().filter(|_| symbols.next().is_none())
    }

    /// The external name of a decorator, looking through its call and through `partial`.
    pub fn decorator_name(&self, file: FileId, decorator: ExprId) -> Option<&str> {
        let module = self.module(file);
        match self.external(file, module.without_call(decorator))? {
            "functools.partial" => self.external(file, module.arg(module.as_call(decorator)?, 0, "")?),
            name => Some(name),
        }
    }

    pub fn has_decorator(&self, symbol: SymbolRef, wanted: impl Fn(&str) -> bool) -> bool {
        self[symbol]
            .decorators
            .iter()
            .any(|&decorator| self.decorator_name(symbol.file, decorator).is_some_and(&wanted))
    }

    /// Follows names, across files too, to the expression that was assigned, as far as that is certain.
    pub fn origin(&self, mut file: FileId, mut expr: ExprId) -> (FileId, ExprId) {
        for _ in 0..8 {
            expr = self.module(file).through_names(expr);
            let mut named = self
                .meaning(file, expr)
                .iter()
                .filter_map(|it| if let Value::Named(named) = it { Some(*named) } else { None });
            let constant = named.next().filter(|&it| named.next().is_none() && self[it].parent.is_none());
            match constant.and_then(|it| Some((it.file, self[it].value?))) {
                Some(next) => (file, expr) = next,
                None => break,
            }
        }
        (file, expr)
    }

    /// The string that `expr` certainly is.
    pub fn constant_text(&self, file: FileId, expr: ExprId) -> Option<&str> {
        let (file, expr) = self.origin(file, expr);
        self.module(file).plain_text(expr)
    }

    /// The class and its ancestors, in the order in which they are searched.
    pub fn lineage(&self, class: SymbolRef) -> &[Ancestor] {
        self.meanings_of(class.file).lineages.get(&class.id).map_or(&[], |lineage| lineage)
    }

    /// The uses in the body of `symbol`, nested functions included. Its decorators and defaults run at definition.
    pub fn uses_in(&self, symbol: SymbolRef) -> &[Use] {
        let uses = self.graph.uses_among(symbol.file, self[symbol].exprs);
        let module = self.module(symbol.file);
        &uses[uses.partition_point(|it| module[it.expr].span.end <= self[symbol].header.end)..]
    }

    /// The line of a use: for a call, that of the called name.
    pub fn line_of(&self, found: &Use) -> u32 {
        let module = self.module(found.file);
        module.line_at(module[module.without_call(found.expr)].span.end.saturating_sub(1))
    }

    /// The parameter of `callee` that each argument of `call` gives, where that is certain.
    pub fn bound_args<'i>(
        &'i self,
        file: FileId,
        call: &'i Call,
        callee: &Value,
    ) -> Vec<(SymbolRef, &'i Param, ExprId)> {
        let Some(target) = callee.callable() else { return Vec::new() };
        let is_class = self[target].kind == SymbolKind::Class;
        let Some(function) = (if is_class { self.method(target, "__init__") } else { Some(target) }) else {
            return Vec::new();
        };
        let params = if is_class || matches!(callee, Value::Bound(_)) {
            self[function].explicit_params()
        } else {
            &self[function].params
        };
        let module = self.module(file);
        let mut is_counted = !matches!(callee, Value::Partial(_));
        let bind = |(position, arg): (usize, &Argument)| {
            is_counted &= !arg.is_spread;
            let param = match arg.keyword {
                Some(keyword) => {
                    params.iter().find(|param| param.name == module.slice(keyword) && !param.is_variadic())
                }
                None => params.get(position).filter(|param| is_counted && param.is_positional()),
            };
            Some((function, param?, arg.value))
        };
        call.args.iter().enumerate().filter_map(bind).collect()
    }

    pub fn is_test_code(&self, symbol: SymbolRef) -> bool {
        self[symbol.file].is_test || self.module(symbol.file).is_test_at(self[symbol].span.start)
    }

    /// The first line at which `user` imports or uses something of `file`.
    pub fn import_line(&self, user: FileId, file: FileId) -> Option<u32> {
        let module = self.module(user);
        let is_of_file = |value: &Value| matches!(*value, Value::Module(it) | Value::Symbol(SymbolRef { file: it, .. }) | Value::Named(SymbolRef { file: it, .. }) if it == file);
        let brings_it = |&id: &usize| {
            self[user].imported.get(id).is_some_and(|(location, _)| *location == Location::File(file))
                || self.import_meaning(user, ImportId(id as u32)).iter().any(is_of_file)
        };
        let imported =
            (0..module.imports.len()).find(brings_it).map(|id| module.line_at(module.imports[id].span.start));
        let declared = || {
            self.files
                .crates
                .placements
                .get(&file)?
                .parent
                .filter(|((parent, _), _)| *parent == user)
                .map(|(_, at)| module.line_at(module.namespaces[at].at))
        };
        imported
            .or_else(declared)
            .or_else(|| Some(self.line_of(self.graph.uses_in_file(user).iter().find(|it| it.target.file == file)?)))
    }

    /// The symbols of `file`, local ones aside.
    pub fn symbols(&self, file: FileId) -> impl Iterator<Item = SymbolRef> + '_ {
        self.module(file).symbol_ids().map(move |id| SymbolRef { file, id }).filter(|&symbol| !self[symbol].is_local)
    }

    /// The function, class or variable at the top of the module that holds `symbol`; for an `impl` block, its type.
    pub fn top_level(&self, symbol: SymbolRef) -> SymbolRef {
        let outer = std::iter::successors(Some(symbol.id), |&id| self.module(symbol.file)[id].parent);
        let top = SymbolRef { id: outer.last().unwrap_or(symbol.id), ..symbol };
        self.implemented_type(top).unwrap_or(top)
    }
}

/// Freeing millions of small things takes a tenth of a short run, and a process that is ending need not wait for it.
impl Drop for Index {
    fn drop(&mut self) {
        use std::mem::take;
        let of_code = (take(&mut self.files.list), take(&mut self.meanings), take(&mut self.graph));
        let bulk = (of_code, take(&mut self.data_files), take(&mut self.config), take(&mut self.tests));
        let _ = std::thread::Builder::new().spawn(move || drop(bulk));
    }
}

impl std::ops::Index<FileId> for Index {
    type Output = SourceFile;
    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file]
    }
}

impl std::ops::Index<SymbolRef> for Index {
    type Output = Symbol;
    fn index(&self, symbol: SymbolRef) -> &Symbol {
        &self.files[symbol]
    }
}
