//! The index, and the look-ups that work alike in every language.

use super::graph::Graph;
use super::{About, FileId, Files, Location, Mentions, Resolutions, SourceFile, SymbolRef, Use, UseKind, Value};
use crate::model::*;

pub struct Index {
    pub files: Files,
    pub graph: Graph,
    pub data_files: Vec<(String, DataFile)>,
    /// The Markdown and reStructuredText files, each with its text, by path.
    pub guides: Vec<(String, String)>,
    pub mentions: Mentions,
    pub about: About,
    /// About files that are neither source nor YAML.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) routes: std::sync::OnceLock<super::Routes>,
    pub(super) meanings: Vec<Resolutions>,
    pub(super) needed_roots: Vec<Vec<String>>,
}

impl Index {
    pub fn module(&self, file: FileId) -> &Module {
        self.files.module(file)
    }

    /// The content of the configuration file at `path`.
    pub fn data_at(&self, path: &str) -> Option<&DataFile> {
        self.data_file(path).map(|at| &self.data_files[at].1)
    }

    /// The position of a configuration file in `data_files`.
    pub fn data_file(&self, path: &str) -> Option<usize> {
        self.data_files.binary_search_by(|(known, _)| known.as_str().cmp(path)).ok()
    }

    pub(super) fn meanings_of(&self, file: FileId) -> &Resolutions {
        &self.meanings[file.0 as usize]
    }

    /// The folders that must be on Python's import path for `file` to load, beyond those that are installed.
    pub fn needed_roots(&self, file: FileId) -> &[String] {
        &self.needed_roots[file.0 as usize]
    }

    pub fn meaning(&self, file: FileId, expr: ExprId) -> &[Value] {
        self.meanings_of(file).of(expr)
    }

    pub fn declared(&self, file: FileId, annotation: ExprId) -> &[Value] {
        self.meanings_of(file).of_annotation(annotation).unwrap_or_default()
    }

    pub fn is_annotation(&self, file: FileId, expr: ExprId) -> bool {
        self.meanings_of(file).of_annotation(expr).is_some()
    }

    pub fn declared_parameter(&self, file: FileId, parameter: VariableId) -> &[Value] {
        self.meanings_of(file).of_parameter(parameter)
    }

    /// The class, trait or `impl` block of a member.
    pub fn parent(&self, member: SymbolRef) -> Option<SymbolRef> {
        self[member].parent.map(|id| SymbolRef { id, ..member })
    }

    pub fn is_concrete_call(&self, file: FileId, call: ExprId) -> bool {
        self.meanings_of(file).concrete_calls.contains(&call)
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

    pub fn decorator_names(&self, symbol: SymbolRef) -> impl Iterator<Item = &str> {
        self[symbol].decorators.iter().filter_map(move |&decorator| self.decorator_name(symbol.file, decorator))
    }

    pub fn has_decorator(&self, symbol: SymbolRef, wanted: impl Fn(&str) -> bool) -> bool {
        self.decorator_names(symbol).any(wanted)
    }

    /// Follows names, across files too, to the expression that was assigned, as far as that is certain.
    pub fn origin(&self, mut file: FileId, mut expr: ExprId) -> (FileId, ExprId) {
        for _ in 0..8 {
            expr = self.module(file).through_names(expr);
            let mut named = self.meaning(file, expr).iter().filter_map(Value::named);
            let constant = named.next().filter(|&symbol| named.next().is_none() && self[symbol].parent.is_none());
            match constant.and_then(|symbol| Some((symbol.file, self[symbol].value?))) {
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
    pub fn mro(&self, class: SymbolRef) -> &[Value] {
        self.meanings_of(class.file).mro(class.id)
    }

    /// The uses in the body of `symbol`, nested functions included. Its decorators and defaults run at definition.
    pub fn uses_in(&self, symbol: SymbolRef) -> &[Use] {
        let uses = self.graph.uses_among(symbol.file, self[symbol].exprs);
        let module = self.module(symbol.file);
        &uses[uses.partition_point(|usage| module[usage.expr].span.end <= self[symbol].header.end)..]
    }

    pub fn calls_of(&self, symbol: SymbolRef) -> impl Iterator<Item = &Use> {
        self.graph.uses_of(symbol).iter().filter(|usage| usage.kind == UseKind::Call)
    }

    pub fn called_or_passed(&self, function: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        let uses = self.uses_in(function).iter();
        uses.filter(|usage| matches!(usage.kind, UseKind::Call | UseKind::Passed)).map(|usage| usage.target)
    }

    /// How many modules import `file`, tests aside.
    pub fn importer_count(&self, file: FileId) -> usize {
        self.graph.dependents(file).iter().filter(|&&user| !self[user].is_test).count()
    }

    /// The simple statements of `symbol`, less its docstring.
    pub fn body(&self, symbol: SymbolRef) -> &[Statement] {
        let statements = self.module(symbol.file).statements_in(self[symbol].span);
        let has_docstring = self[symbol].doc_span.is_some() && self[symbol].item.is_none();
        statements.get(usize::from(has_docstring)..).unwrap_or_default()
    }

    /// The line of a use: for a call, that of the called name.
    pub fn line_of(&self, found: &Use) -> u32 {
        self.module(found.file).name_line(found.expr)
    }

    pub fn is_test_code(&self, symbol: SymbolRef) -> bool {
        self[symbol.file].is_test || self.module(symbol.file).is_test_at(self[symbol].span.start)
    }

    /// The first line at which `user` imports or uses something of `file`.
    pub fn import_line(&self, user: FileId, file: FileId) -> Option<u32> {
        let module = self.module(user);
        let is_of_file = |value: &Value| matches!(*value, Value::Module(other) | Value::Symbol(SymbolRef { file: other, .. }) | Value::Named(SymbolRef { file: other, .. }) if other == file);
        let brings_it = |&id: &usize| {
            self[user].imported.get(id).is_some_and(|(location, _)| *location == Location::File(file))
                || self.import_meaning(user, ImportId::new(id as u32)).iter().any(is_of_file)
        };
        let imported =
            (0..module.imports.len()).find(brings_it).map(|id| module.line_at(module.imports[id].span.start));
        let declaration = self.files.crates.declaration(file).filter(|(parent, _)| *parent == user);
        let declared = declaration.map(|(_, at)| module.line_at(module.namespaces[at].at));
        let first_use = || self.graph.uses_in_file(user).iter().find(|usage| usage.target.file == file);
        imported.or(declared).or_else(|| Some(self.line_of(first_use()?)))
    }

    /// The symbols of `file` with this name, of which overloads and setters make several.
    pub fn symbols_named(&self, file: FileId, name: &str) -> impl Iterator<Item = SymbolRef> {
        self.symbols(file).filter(move |&symbol| self[symbol].name == name)
    }

    /// The symbols of `file`, local ones aside.
    pub fn symbols(&self, file: FileId) -> impl Iterator<Item = SymbolRef> + '_ {
        self.module(file).symbol_ids().map(move |id| SymbolRef { file, id }).filter(|&symbol| !self[symbol].is_local)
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
