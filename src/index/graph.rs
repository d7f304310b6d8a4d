//! Who uses which symbol, and which file depends on which.

use super::{BySymbol, FileId, Files, Resolutions, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;
use compact_str::CompactString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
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

#[derive(Clone, Copy, Debug)]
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

#[derive(Clone, Debug, Default)]
pub struct Dependency {
    /// The top-level names imported or used, sorted.
    pub names: Vec<CompactString>,
    /// The module that re-exports them, unless there is also a direct import.
    pub through: Option<FileId>,
}

impl Dependency {
    pub fn add_name(&mut self, name: &str) {
        if let Err(at) = self.names.binary_search_by(|known| known.as_str().cmp(name)) {
            self.names.insert(at, name.into());
        }
    }
}

pub struct Graph {
    /// By the file in which they stand, in source order.
    outgoing: Vec<Vec<Use>>,
    incoming: BySymbol<Use>,
    dependencies: Vec<BTreeMap<FileId, Dependency>>,
    dependents: Vec<Vec<FileId>>,
}

impl Graph {
    /// From the uses and the dependencies of each file.
    pub fn new(files: &Files, outgoing: Vec<Vec<Use>>, dependencies: Vec<BTreeMap<FileId, Dependency>>) -> Graph {
        let dependents = vec![Vec::new(); outgoing.len()];
        let incoming = BySymbol::new(files, outgoing.iter().flatten().map(|usage| (usage.target, *usage)));
        let mut graph = Graph { outgoing, incoming, dependencies, dependents };
        for (file, dependencies) in (0..).map(FileId).zip(&graph.dependencies) {
            dependencies.keys().for_each(|dependency| graph.dependents[dependency.0 as usize].push(file));
        }
        graph
    }

    /// Sorted by path, then by position.
    pub fn uses_of(&self, symbol: SymbolRef) -> &[Use] {
        self.incoming.of(symbol)
    }

    pub fn uses_in_file(&self, file: FileId) -> &[Use] {
        &self.outgoing[file.0 as usize]
    }

    /// The uses whose expressions have ids in `exprs`.
    pub fn uses_among(&self, file: FileId, exprs: (u32, u32)) -> &[Use] {
        slice_by_key(self.uses_in_file(file), exprs, |usage| usage.expr.get())
    }

    pub fn dependencies(&self, file: FileId) -> &BTreeMap<FileId, Dependency> {
        &self.dependencies[file.0 as usize]
    }

    pub fn dependents(&self, file: FileId) -> &[FileId] {
        &self.dependents[file.0 as usize]
    }
}

/// Built-in functions that only look at a function or class that they are given.
const INSPECTORS: [&str; 9] =
    ["isinstance", "issubclass", "super", "hasattr", "getattr", "setattr", "print", "cast", "type"];

pub fn find_uses(files: &Files, file: FileId, meanings: &Resolutions) -> Vec<Use> {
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
    let of_accessors = module.symbols.iter().filter(|symbol| symbol.is_accessor).flat_map(|symbol| &symbol.decorators);
    let setters = of_accessors.filter(|&&decorator| matches!(module.last_name(decorator), Some("setter" | "deleter")));
    let is_local =
        |&name: &ExprId| module.as_variable(name).is_some_and(|variable| module[variable].scope != MODULE_BLOCK);
    let accessed: FxHashSet<ExprId> = setters.map(|&decorator| module.chain_root(decorator)).filter(is_local).collect();
    let mut uses = Vec::new();
    for expr in module.expr_ids() {
        let mut add = |target: SymbolRef, kind: UseKind| {
            if !files[target].is_local {
                let at = module.start_of(expr);
                let is_in_test = files[file].is_test || module.is_test_at(at);
                uses.push(Use { target, file, expr, kind, owner: module.owner_at(at), is_in_test });
            }
        };
        match module[expr].kind {
            ExprKind::Call(call) => {
                let kind =
                    if module.is_for_type_checkers(module[expr].block) { UseKind::Mention } else { UseKind::Call };
                let targets = meanings.callees(call).iter().filter_map(|callee| callee.named().or(callee.callable()));
                targets.sorted().dedup().for_each(|target| add(target, kind));
            }
            ExprKind::Name(None) if module.source(expr) == "Self" && module.language == Language::Rust => {}
            // Where fields are declared, assigning one is a use of it.
            ExprKind::Attribute { .. } if module.is_target(expr) && module.language.conventions().is_checked => {
                meanings.of(expr).iter().filter_map(Value::named).for_each(|field| add(field, UseKind::Mention));
            }
            ExprKind::Name(_) if accessed.contains(&expr) => {}
            ExprKind::Name(_) | ExprKind::Attribute { .. } if !module.is_target(expr) => {
                let receiving = module[expr].parent.and_then(|parent| module.as_call(parent));
                let is_callee = receiving.is_some_and(|call| call.callee == expr);
                let is_passed = receiving
                    .is_some_and(|call| !INSPECTORS.contains(&module.last_name(call.callee).unwrap_or_default()));
                for value in meanings.of(expr) {
                    match (value, value.callable()) {
                        (Value::Named(named), _) if is_callee && files[*named].form() == Form::Variant => {}
                        (Value::Named(named), _) => add(*named, UseKind::Read),
                        (_, Some(target)) if !is_callee && module.receiver_class(expr).is_none() => {
                            let usual = if is_passed { UseKind::Passed } else { UseKind::Mention };
                            add(target, roles.get(&expr).copied().unwrap_or(usual));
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
