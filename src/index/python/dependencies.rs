//! Which files a Python file imports, and which names it takes from them.

use super::layout::{Layout, Location};
use super::lazy;
use super::pytest::settings::RunnerSettings;
use crate::index::graph::Dependency;
use crate::index::{FileId, Files, Meanings, SourceFile, Use, Value};
use crate::model::*;
use std::collections::{BTreeMap, BTreeSet};

/// Names a module, and locates its imports.
pub fn source_file(path: String, module: Module, layout: &Layout, runner: &RunnerSettings) -> SourceFile {
    let extends_import_path =
        module.calls.iter().any(|call| matches!(module.source(call.callee), "sys.path.append" | "sys.path.insert"));
    let importer = layout.importer(&path, module.main_block.is_some(), extends_import_path);
    let mut source = SourceFile::new(path.clone(), layout.module_name(&path), runner.is_test(&path, &module), module);
    source.imported = source.module.imports.iter().map(|import| layout.locate(&importer, import)).collect();
    let starred = source.module.imports.iter().zip(&source.imported).filter(|(import, _)| import.is_wildcard());
    source.wildcards = starred
        .filter_map(|(_, (location, _))| if let Location::File(from) = location { Some(*from) } else { None })
        .collect();
    source.lazy = lazy::exports(&source.module, layout, &importer);
    source
}

pub fn find(files: &Files, file: FileId, meanings: &Meanings, _: &[Use]) -> BTreeMap<FileId, Dependency> {
    let (source, module) = (&files[file], files.module(file));
    let mut found: BTreeMap<FileId, Dependency> = BTreeMap::new();
    let mut add = |target: FileId, name: Option<&str>, through: Option<FileId>| {
        let dependency = found.entry(target).or_insert_with(|| Dependency { names: BTreeSet::new(), through });
        dependency.through = dependency.through.filter(|_| through.is_some());
        if let Some(name) = name.filter(|name| !dependency.names.contains(*name)) {
            dependency.names.insert(name.to_owned());
        }
    };
    // `name`, taken from `holder`, has `values`: they may be its own, a submodule, or re-exported.
    let mut add_member = |holder: Option<FileId>, name: Option<&str>, values: &[Value]| {
        let is_submodule = |inner: FileId| {
            holder.is_none_or(|it| {
                files[it]
                    .package_folder()
                    .is_some_and(|folder| files.layout.child(folder, name.unwrap_or_default()) == Location::File(inner))
            })
        };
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
                Value::Symbol(it) | Value::Named(it) if Some(it.file) != holder && files[it].parent.is_none() => {
                    add(it.file, Some(&files[it].name), holder)
                }
                _ => {}
            }
        }
    };
    for ((import, (location, _)), id) in module.imports.iter().zip(&source.imported).zip(0..) {
        let holder = if let Location::File(holder) = location { Some(*holder) } else { None };
        match import.name.as_deref() {
            None | Some("*") => add_member(holder, None, &[]),
            name => add_member(holder, name, meanings.of_import(ImportId(id))),
        }
    }
    let wildcard = source.wildcards.first().copied();
    for expr in module.expr_ids().filter(|&expr| !meanings.of(expr).is_empty()) {
        match module[expr].kind {
            ExprKind::Attribute { object, name } => {
                let holder = meanings
                    .of(object)
                    .iter()
                    .find_map(|it| if let Value::Module(holder) = it { Some(*holder) } else { None });
                if holder.is_some() && !module.slice(name).starts_with("__") {
                    add_member(holder, Some(module.slice(name)), meanings.of(expr));
                }
            }
            ExprKind::Name(None) if wildcard.is_some() => {
                if let Some(Value::Symbol(it) | Value::Named(it)) = meanings.of(expr).first() {
                    let is_direct = source.imported.iter().any(|(location, _)| *location == Location::File(it.file));
                    add_member(
                        if is_direct { Some(it.file) } else { wildcard },
                        Some(module.source(expr)),
                        meanings.of(expr),
                    );
                }
            }
            _ => {}
        }
    }
    found.remove(&file);
    found
}
