//! Which files a Python file imports, and which names it takes from them.

use super::layout::{Layout, Location};
use super::lazy;
use super::pytest::settings::RunnerSettings;
use crate::index::graph::Dependency;
use crate::index::{FileId, Files, Resolutions, SourceFile, Use, Value};
use crate::model::*;
use crate::prelude::*;

/// Names a module, and locates its imports.
pub fn source_file(path: String, module: Module, layout: &Layout, runner: &RunnerSettings) -> SourceFile {
    let extends_import_path =
        module.calls.iter().any(|call| matches!(module.source(call.callee), "sys.path.append" | "sys.path.insert"));
    let importer = layout.importer(&path, module.main_block.is_some(), extends_import_path);
    let mut source = SourceFile::new(path.clone(), layout.module_name(&path), runner.is_test(&path, &module), module);
    source.imported = source.module.imports.iter().map(|import| layout.locate(&importer, import)).collect();
    let starred = source.module.imports.iter().zip(&source.imported).filter(|(import, _)| import.is_wildcard());
    source.wildcards = starred.filter_map(|(_, (location, _))| location.file()).collect();
    source.lazy = lazy::exports(&source.module, layout, &importer);
    source
}

pub fn find(files: &Files, file: FileId, meanings: &Resolutions, _: &[Use]) -> BTreeMap<FileId, Dependency> {
    let (source, module) = (&files[file], files.module(file));
    let mut found: BTreeMap<FileId, Dependency> = BTreeMap::new();
    let mut add = |target: FileId, name: Option<&str>, through: Option<FileId>| {
        let dependency = found.entry(target).or_insert_with(|| Dependency { names: Vec::new(), through });
        dependency.through = dependency.through.filter(|_| through.is_some());
        name.into_iter().for_each(|name| dependency.add_name(name));
    };
    // `name`, taken from `holder`, has `values`: they may be its own, a submodule, or re-exported.
    let mut add_member = |holder: Option<FileId>, name: Option<&str>, values: &[Value]| {
        let child_of =
            |holder: FileId| files.layout.child(files[holder].package_folder()?, name.unwrap_or_default()).file();
        let is_submodule = |inner: FileId| holder.is_none_or(|holder| child_of(holder) == Some(inner));
        match values.first() {
            Some(&Value::Module(inner)) if is_submodule(inner) => return add(inner, None, None),
            Some(Value::Folder(_)) => return,
            Some(&Value::Module(inner)) if name.is_some() => add(inner, None, holder),
            _ => {}
        }
        holder.into_iter().for_each(|holder| add(holder, name, None));
        let has_name = values.iter().any(|value| matches!(value, Value::Named(_)));
        for value in values {
            match *value {
                Value::Symbol(_) if has_name => {}
                Value::Symbol(symbol) | Value::Named(symbol)
                    if Some(symbol.file) != holder && files[symbol].parent.is_none() =>
                {
                    add(symbol.file, Some(&files[symbol].name), holder)
                }
                _ => {}
            }
        }
    };
    for ((import, (location, _)), id) in module.imports.iter().zip(&source.imported).zip(0..) {
        let holder = location.file();
        match import.name.as_deref() {
            None | Some("*") => add_member(holder, None, &[]),
            name => add_member(holder, name, meanings.of_import(ImportId::new(id))),
        }
    }
    let wildcard = source.wildcards.first().copied();
    for expr in module.expr_ids().filter(|&expr| !meanings.of(expr).is_empty()) {
        match module[expr].kind {
            ExprKind::Attribute { object, name } => {
                let as_module = |value: &Value| if let Value::Module(holder) = *value { Some(holder) } else { None };
                let holder = meanings.of(object).iter().find_map(as_module);
                if holder.is_some() && !module.slice(name).starts_with("__") {
                    add_member(holder, Some(module.slice(name)), meanings.of(expr));
                }
            }
            ExprKind::Name(None) if wildcard.is_some() => {
                if let Some(Value::Symbol(symbol) | Value::Named(symbol)) = meanings.of(expr).first() {
                    let is_direct =
                        source.imported.iter().any(|(location, _)| *location == Location::File(symbol.file));
                    let holder = if is_direct { Some(symbol.file) } else { wildcard };
                    add_member(holder, Some(module.source(expr)), meanings.of(expr));
                }
            }
            _ => {}
        }
    }
    found.remove(&file);
    found
}
