//! Who uses which symbol, and which file depends on which.

use super::files::Files;
use super::layout::Location;
use super::reading::{Aspect, note};
use super::resolve::{Meanings, Value};
use super::{FileId, SymbolRef};
use crate::model::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UseKind {
    Call,
    /// Given as an argument, to be called by someone else.
    Passed,
    Decorates,
    Subclassed,
    /// A variable or property is read.
    Read,
    /// Any other mention, as in an annotation.
    Mention,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Use {
    pub target: SymbolRef,
    pub file: FileId,
    /// The call, or else the name.
    pub expr: ExprId,
    /// The function or class in which it stands.
    pub owner: Option<SymbolId>,
    pub kind: UseKind,
    pub is_in_test: bool,
}

impl Use {
    pub fn user(&self) -> Option<SymbolRef> {
        self.owner.map(|id| SymbolRef { file: self.file, id })
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Dependency {
    /// The top-level names imported or used.
    pub names: BTreeSet<String>,
    /// The module that re-exports them, unless there is also a direct import.
    pub through: Option<FileId>,
}

#[derive(Default)]
pub struct Graph {
    /// By the file in which they stand, in source order.
    outgoing: Vec<Vec<Use>>,
    incoming: FxHashMap<SymbolRef, Vec<Use>>,
    dependencies: Vec<BTreeMap<FileId, Dependency>>,
    dependents: Vec<Vec<FileId>>,
}

impl Graph {
    /// From the uses and the dependencies of each file.
    pub fn new(outgoing: Vec<Vec<Use>>, dependencies: Vec<BTreeMap<FileId, Dependency>>) -> Graph {
        let dependents = vec![Vec::new(); outgoing.len()];
        let mut graph = Graph { outgoing, dependencies, dependents, ..Graph::default() };
        for found in graph.outgoing.iter().flatten() {
            graph.incoming.entry(found.target).or_default().push(*found);
        }
        for (file, dependencies) in (0..).map(FileId).zip(&graph.dependencies) {
            dependencies.keys().for_each(|dependency| graph.dependents[dependency.0 as usize].push(file));
        }
        graph
    }

    /// Sorted by path, then by position.
    pub fn uses_of(&self, symbol: SymbolRef) -> &[Use] {
        note(symbol.file, Aspect::Users);
        self.incoming.get(&symbol).map_or(&[], Vec::as_slice)
    }

    pub fn uses_in_file(&self, file: FileId) -> &[Use] {
        note(file, Aspect::Content);
        &self.outgoing[file.0 as usize]
    }

    /// The uses whose expressions have ids in `exprs`.
    pub fn uses_among(&self, file: FileId, exprs: (u32, u32)) -> &[Use] {
        let all = self.uses_in_file(file);
        let first = all.partition_point(|it| it.expr.0 < exprs.0);
        &all[first..first + all[first..].partition_point(|it| it.expr.0 < exprs.1)]
    }

    pub fn dependencies(&self, file: FileId) -> &BTreeMap<FileId, Dependency> {
        note(file, Aspect::Content);
        &self.dependencies[file.0 as usize]
    }

    pub fn dependents(&self, file: FileId) -> &[FileId] {
        note(file, Aspect::Users);
        &self.dependents[file.0 as usize]
    }
}

/// Built-in functions that only look at a function or class that they are given.
const INSPECTORS: [&str; 9] =
    ["isinstance", "issubclass", "super", "hasattr", "getattr", "setattr", "print", "cast", "type"];

pub fn find_uses(files: &Files, file: FileId, meanings: &Meanings) -> Vec<Use> {
    let module = files.module(file);
    let mut roles: FxHashMap<ExprId, UseKind> = FxHashMap::default();
    for symbol in &module.symbols {
        roles.extend(symbol.decorators.iter().map(|&decorator| (decorator, UseKind::Decorates)));
        for base in symbol.bases.iter().filter(|base| base.keyword.is_none()) {
            let class = match module[base.value].kind {
                ExprKind::Index { object, .. } | ExprKind::Type { path: object, .. } => object,
                _ => base.value,
            };
            roles.insert(class, UseKind::Subclassed);
        }
    }
    // The `size` of `@size.setter` goes on defining the property, and does not read it.
    let of_accessors = module.symbols.iter().filter(|it| it.is_accessor).flat_map(|it| &it.decorators);
    let accessed: FxHashSet<ExprId> = of_accessors
        .filter(|&&it| matches!(module.last_name(it), Some("setter" | "deleter")))
        .map(|&it| module.chain_root(it))
        .filter(|&it| module.as_variable(it).is_some_and(|variable| module[variable].scope != MODULE_BLOCK))
        .collect();
    let mut uses = Vec::new();
    for expr in module.expr_ids() {
        let mut add = |target: SymbolRef, kind: UseKind| {
            if !files[target].is_local {
                let at = module[expr].span.start;
                let is_in_test = files[file].is_test || module.is_test_at(at);
                uses.push(Use { target, file, expr, kind, owner: module.owner_at(at), is_in_test });
            }
        };
        match module[expr].kind {
            ExprKind::Call(call) => {
                let callees = meanings.callees(call).iter();
                let mut targets: Vec<_> = callees
                    .filter_map(|it| if let Value::Named(named) = it { Some(*named) } else { it.callable() })
                    .collect();
                targets.sort_unstable();
                targets.dedup();
                for target in targets {
                    add(
                        target,
                        if module.is_for_type_checkers(module[expr].block) { UseKind::Mention } else { UseKind::Call },
                    );
                }
            }
            ExprKind::Name(None) if module.is_rust() && module.source(expr) == "Self" => {}
            ExprKind::Attribute { .. } if module.is_rust() && module[expr].is_target => {
                for value in meanings.of(expr) {
                    if let Value::Named(field) = value {
                        add(*field, UseKind::Mention);
                    }
                }
            }
            ExprKind::Name(_) if accessed.contains(&expr) => {}
            ExprKind::Name(_) | ExprKind::Attribute { .. } if !module[expr].is_target => {
                let receiving = module[expr].parent.and_then(|parent| module.as_call(parent));
                let is_callee = receiving.is_some_and(|call| call.callee == expr);
                let is_passed = receiving
                    .is_some_and(|call| !INSPECTORS.contains(&module.last_name(call.callee).unwrap_or_default()));
                for value in meanings.of(expr) {
                    match (value, value.callable()) {
                        (Value::Named(named), _) if is_callee && files[*named].form() == Form::Variant => {}
                        (Value::Named(named), _) => add(*named, UseKind::Read),
                        (_, Some(target)) if !is_callee && module.receiver_class(expr).is_none() => {
                            add(
                                target,
                                roles.get(&expr).copied().unwrap_or(if is_passed {
                                    UseKind::Passed
                                } else {
                                    UseKind::Mention
                                }),
                            );
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
    uses
}

pub fn dependencies_of(files: &Files, file: FileId, meanings: &Meanings, uses: &[Use]) -> BTreeMap<FileId, Dependency> {
    match files.module(file).language {
        Language::Python => find_python_dependencies(files, file, meanings),
        Language::Rust => find_rust_dependencies(files, file, meanings, uses),
    }
}

fn find_python_dependencies(files: &Files, file: FileId, meanings: &Meanings) -> BTreeMap<FileId, Dependency> {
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

/// The files of the modules that it declares, of what it imports, and of what it uses. Unit tests do not count.
fn find_rust_dependencies(
    files: &Files,
    file: FileId,
    meanings: &Meanings,
    uses: &[Use],
) -> BTreeMap<FileId, Dependency> {
    let module = files.module(file);
    let counts = |at: u32| files[file].is_test || !module.is_test_at(at);
    let mut found: BTreeMap<FileId, Dependency> = BTreeMap::new();
    let mut add = |target: FileId, symbol: Option<SymbolId>| {
        let inside = files.module(target);
        let top = std::iter::successors(symbol, |&id| inside[id].parent).last();
        // A file that only has an `impl` block for a type offers the method, not the type.
        let is_visitor = |&id: &SymbolId| {
            inside[id].form() == Form::Impl && files[target].definition(None, inside[id].short_name()).is_none()
        };
        let top = top.filter(|id| !is_visitor(id)).or(symbol).map(|id| &inside[id].name);
        let names = &mut found.entry(target).or_default().names;
        names.extend(top.filter(|name| !names.contains(*name)).cloned());
    };
    for (at, _) in module.namespaces.iter().enumerate().filter(|(_, it)| counts(it.at)) {
        files.crates.children.get(&(file, at)).into_iter().flatten().for_each(|&child| add(child, None));
    }
    for (_, id) in module.imports.iter().zip(0..).filter(|(import, _)| counts(import.span.start)) {
        for value in meanings.of_import(ImportId(id)) {
            match *value {
                Value::Module(target) => add(target, None),
                Value::Symbol(it) | Value::Named(it) => add(it.file, Some(it.id)),
                _ => {}
            }
        }
    }
    uses.iter().filter(|it| counts(module[it.expr].span.start)).for_each(|it| add(it.target.file, Some(it.target.id)));
    found.remove(&file);
    found
}
