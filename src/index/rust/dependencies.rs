//! Which files a Rust file depends on.

use crate::index::graph::Dependency;
use crate::index::{FileId, Files, Resolutions, SourceFile, Use, Value};
use crate::model::*;
use crate::prelude::*;

pub fn source_file(path: String, module: Module, placement: &super::crates::Placement) -> SourceFile {
    let is_all_test = !module.text.is_empty()
        && module.test_spans.first().is_some_and(|span| span.range().len() == module.text.len());
    let is_test = placement.is_test || is_all_test || paths::is_named_as_test(&path);
    SourceFile::new(path, placement.name.clone(), is_test, module)
}

/// The files of the modules that it declares, of what it imports, and of what it uses. Unit tests do not count.
pub fn find(files: &Files, file: FileId, meanings: &Resolutions, uses: &[Use]) -> BTreeMap<FileId, Dependency> {
    let module = files.module(file);
    let counts = |at: u32| files[file].is_test || !module.is_test_at(at);
    let mut found: BTreeMap<FileId, Dependency> = BTreeMap::new();
    let mut add = |target: FileId, symbol: Option<SymbolId>| {
        let inside = files.module(target);
        let top = inside.nesting(symbol).last();
        // A file that only has an `impl` block for a type offers the method, not the type.
        let is_of_foreign_type = |&id: &SymbolId| {
            inside[id].form() == Form::Impl && files[target].definition(None, inside[id].short_name()).is_none()
        };
        let top = top.filter(|id| !is_of_foreign_type(id)).or(symbol).map(|id| &inside[id].name);
        let dependency = found.entry(target).or_default();
        top.into_iter().for_each(|name| dependency.add_name(name));
    };
    for (at, _) in module.namespaces.iter().enumerate().filter(|(_, namespace)| counts(namespace.at)) {
        files.crates.children.get(&(file, at)).into_iter().flatten().for_each(|&child| add(child, None));
    }
    for (_, id) in module.imports.iter().zip(0..).filter(|(import, _)| counts(import.span.start)) {
        for value in meanings.of_import(ImportId::new(id)) {
            match *value {
                Value::Module(target) => add(target, None),
                Value::Symbol(symbol) | Value::Named(symbol) => add(symbol.file, Some(symbol.id)),
                _ => {}
            }
        }
    }
    uses.iter()
        .filter(|usage| counts(module.start_of(usage.expr)))
        .for_each(|usage| add(usage.target.file, Some(usage.target.id)));
    found.remove(&file);
    found
}
