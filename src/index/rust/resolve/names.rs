//! Resolves paths through scopes, `use` declarations, globs and other crates.

use super::{FileId, Resolver, SymbolRef};
use crate::index::rust::cargo::TargetKind;
use crate::index::rust::crates::ModuleRef;
use crate::knowledge::rust as known;
use crate::model::*;
use crate::prelude::*;
use arcstr::ArcStr;
use smallvec::{SmallVec, smallvec};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Def {
    Module(ModuleRef),
    Item(SymbolRef),
    /// An item outside the repository, by path. A macro's path ends in `!`.
    External(ArcStr),
}

/// A name has several definitions when `cfg` chooses between them.
pub(super) type Defs = SmallVec<[Def; 1]>;

/// Rust's three namespaces.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum NameKind {
    Type,
    Value,
    Macro,
}

const ALL_KINDS: [NameKind; 3] = [NameKind::Type, NameKind::Value, NameKind::Macro];

#[derive(Clone, Copy)]
enum Entry {
    Item(SymbolId),
    Namespace(usize),
    Import(ImportId),
}

/// What each block of one file declares. Glob imports are stored under `*`.
pub(super) struct Scopes<'f>(FxHashMap<(BlockId, &'f str), SmallVec<[Entry; 1]>>);

impl<'f> Scopes<'f> {
    pub fn new(module: &'f Module) -> Self {
        let items = module.symbol_ids().filter(|&id| module[id].form() != Form::Impl);
        let items = items.map(|id| (module[id].block, module[id].short_name(), Entry::Item(id)));
        let namespaces =
            module.namespaces.iter().zip(0..).map(|(found, at)| (found.block, &*found.name, Entry::Namespace(at)));
        let imports = module.imports.iter().zip((0..).map(ImportId::new));
        let imports = imports.filter_map(|(import, id)| Some((import.block, import.bound_name()?, Entry::Import(id))));
        let mut scopes = Scopes(FxHashMap::default());
        for (block, name, entry) in chain!(items, namespaces, imports) {
            scopes.0.entry((block, name)).or_default().push(entry);
        }
        scopes
    }
}

fn fits(symbol: &Symbol, wanted: NameKind) -> bool {
    match (symbol.form(), symbol.kind) {
        (Form::Macro, _) => wanted == NameKind::Macro,
        (Form::Struct | Form::Variant, _) => wanted != NameKind::Macro,
        (Form::Field, _) => false,
        (_, SymbolKind::Class | SymbolKind::TypeAlias) => wanted == NameKind::Type,
        _ => wanted == NameKind::Value,
    }
}

fn add(found: &mut Defs, more: impl IntoIterator<Item = Def>) {
    found.extend(more.into_iter().filter(|def| !found.contains(def)).collect::<Defs>());
}

fn is_module(module: &Module, block: BlockId) -> bool {
    module[block].kind == BlockKind::Body && module[block].symbol.is_none_or(|id| module[id].body != Some(block))
}

impl<'f> Resolver<'f> {
    fn entries(&self, (file, block): ModuleRef, name: &'f str) -> &'f [Entry] {
        self.tables.scopes[&file].0.get(&(block, name)).map_or(&[], |entries| entries)
    }

    /// What the body of a type, a trait or an `impl` block defines under `name`.
    pub(super) fn defined_in(&self, holder: SymbolRef, name: &'f str) -> impl Iterator<Item = SymbolRef> + use<'f> {
        let entries = self.files[holder].body.map_or(&[][..], |body| self.entries((holder.file, body), name));
        entries
            .iter()
            .filter_map(move |entry| if let Entry::Item(id) = *entry { Some(SymbolRef { id, ..holder }) } else { None })
    }

    fn module_around(&self, file: FileId, block: BlockId) -> ModuleRef {
        let module = self.files.module(file);
        (file, module.enclosing(block).find(|&block| is_module(module, block)).unwrap_or(MODULE_BLOCK))
    }

    fn parent_module(&self, (file, block): ModuleRef) -> Option<ModuleRef> {
        let declared = || self.files.crates.placements[&file].parent.map(|(space, _)| space);
        let (file, block) = self.files.module(file)[block].parent.map(|outer| (file, outer)).or_else(declared)?;
        Some(self.module_around(file, block))
    }

    fn crate_root(&self, file: FileId) -> ModuleRef {
        (self.files.crates.placements[&file].root, MODULE_BLOCK)
    }

    fn other_crate(&self, file: FileId, name: &str) -> Option<Def> {
        let crates = &self.files.crates;
        let library = |folder: &str| {
            let package = crates.packages.iter().find(|package| package.folder() == folder)?;
            let target = package.targets.iter().find(|target| target.kind == TargetKind::Lib)?;
            Some((target.name.replace('-', "_"), Def::Module((self.files.find(&target.path)?, MODULE_BLOCK))))
        };
        let external = || Def::External(name.into());
        let Some((package, _)) = crates.target(file) else { return known::is_standard_crate(name).then(external) };
        if let Some(folder) = package.dependencies.get(name) {
            return Some(folder.as_deref().and_then(library).map_or_else(external, |(_, root)| root));
        }
        // A library's name may differ from its package's.
        let mut near =
            [package.folder()].into_iter().chain(package.dependencies.values().flatten().map(String::as_str));
        known::is_standard_crate(name)
            .then(external)
            .or_else(|| near.find_map(|folder| library(folder).filter(|(own, _)| own == name)).map(|(_, root)| root))
    }

    /// Looks `name` up in `space` itself. `viewer` is the module with the glob import, if any, and limits visibility.
    fn declared(
        &mut self,
        space: ModuleRef,
        name: &'f str,
        wanted: NameKind,
        viewer: Option<ModuleRef>,
        seen: &mut Vec<ModuleRef>,
    ) -> Defs {
        let (file, module) = (space.0, self.files.module(space.0));
        let sees_all = viewer.is_none_or(|outer| {
            successors(Some(outer), |&outer| self.parent_module(outer)).any(|outer| outer == space)
        });
        let mut found = Defs::new();
        for entry in self.entries(space, name) {
            match *entry {
                Entry::Item(id)
                    if fits(&module[id], wanted)
                        && (sees_all || module[id].item.as_ref().is_some_and(|item| !item.visibility.is_empty())) =>
                {
                    found.push(Def::Item(SymbolRef { file, id }));
                }
                Entry::Namespace(at) if wanted == NameKind::Type && (sees_all || module.namespaces[at].is_visible) => {
                    let children = self.files.crates.children.get(&(file, at)).into_iter().flatten();
                    let inline = module.namespaces[at].body.map(|body| (file, body));
                    found.extend(chain(inline, children.map(|&child| (child, MODULE_BLOCK))).map(Def::Module));
                }
                Entry::Import(id) if sees_all || module[id].is_exported => {
                    // An external name's namespace is unknown, so a definition in the repository takes precedence.
                    let has_own = found.iter().any(|def| !matches!(def, Def::External(_)));
                    let more = self.import(file, id, wanted).into_iter();
                    add(&mut found, more.filter(|def| !(has_own && matches!(def, Def::External(_)))));
                }
                _ => {}
            }
        }
        if !found.is_empty() || seen.contains(&space) {
            return found;
        }
        seen.push(space);
        for entry in self.entries(space, "*") {
            let Entry::Import(id) = *entry else { continue };
            for source in
                if sees_all || module[id].is_exported { self.import(file, id, NameKind::Type) } else { Defs::new() }
            {
                let viewer = Some(viewer.unwrap_or_else(|| self.module_around(file, space.1)));
                found.extend(match source {
                    Def::Module(inner) => self.deeper(|this| this.declared(inner, name, wanted, viewer, seen)),
                    Def::Item(holder) => {
                        let members = self.defined_in(holder, name);
                        members.filter(|&member| fits(&self.files[member], wanted)).map(Def::Item).collect()
                    }
                    Def::External(_) => Defs::new(),
                });
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }

    /// Resolves the first segment of a path from `block`.
    fn in_scope(&mut self, file: FileId, block: BlockId, name: &'f str, wanted: NameKind) -> Defs {
        let (module, space) = (self.files.module(file), self.module_around(file, block));
        match name {
            "crate" => return smallvec![Def::Module(self.crate_root(file))],
            "self" => return smallvec![Def::Module(space)],
            "super" => return self.parent_module(space).map(Def::Module).into_iter().collect(),
            "Self" => return self.own_type(file, block).as_def().into_iter().collect(),
            _ => {}
        }
        let other_crate = self.other_crate(file, name).filter(|_| wanted == NameKind::Type);
        let is_of_type = |block: BlockId| {
            module[block].symbol.is_some_and(|id| {
                module[id].body == Some(block) && matches!(module[id].kind, SymbolKind::Class | SymbolKind::Attribute)
            })
        };
        for scope in module.enclosing(block).take_while(|&block| block >= space.1).filter(|&block| !is_of_type(block)) {
            let found = self.declared((file, scope), name, wanted, None, &mut Vec::new());
            // After `use anyhow::anyhow`, `anyhow::…` still refers to the crate.
            let is_namesake =
                other_crate.is_some() && matches!(found.first(), Some(Def::External(path)) if path.starts_with(name));
            if !found.is_empty() && !is_namesake {
                return found;
            }
        }
        match wanted {
            NameKind::Macro => match self.crate_macros(space, name) {
                found if found.is_empty() => smallvec![Def::External(name.into())],
                found => found,
            },
            _ => Defs::from_iter(other_crate.or(known::is_in_prelude(name).then(|| Def::External(name.into())))),
        }
    }

    /// The macros called `name` in the nearest ancestor file that defines one, or else in the only file that does.
    fn crate_macros(&self, space: ModuleRef, name: &'f str) -> Defs {
        let all = self.tables.macros.get(&(self.crate_root(space.0).0, name)).map_or(&[][..], Vec::as_slice);
        let mut above = successors(Some(space), |&outer| self.parent_module(outer)).map(|(file, _)| file);
        let only = all.first().map(|found| found.file).filter(|&file| all.iter().all(|found| found.file == file));
        let file = above.find(|&file| all.iter().any(|found| found.file == file)).or(only);
        all.iter().filter(|found| Some(found.file) == file).map(|&found| Def::Item(found)).collect()
    }

    /// Resolves the next segment of a path. `call` is set if the path is a callee.
    fn step(&mut self, defs: Defs, name: &'f str, wanted: NameKind, call: Option<(FileId, &'f Call)>) -> Defs {
        let mut found = Defs::new();
        for def in defs {
            let more = match def {
                Def::Module(space) if name == "super" => {
                    self.parent_module(space).map(Def::Module).into_iter().collect()
                }
                Def::Module(space) => {
                    let mut found = self.declared(space, name, wanted, None, &mut Vec::new());
                    if found.is_empty() && wanted == NameKind::Macro && space == self.crate_root(space.0) {
                        found = self.crate_macros(space, name);
                    }
                    found
                }
                Def::Item(item) => {
                    let holder = self.type_of_item(item, &[]);
                    self.associated(&holder, name, call).into_iter().map(Def::Item).collect()
                }
                Def::External(path) => smallvec![Def::External(format!("{path}::{name}").into())],
            };
            add(&mut found, more);
        }
        found
    }

    fn walk(&mut self, start: Defs, rest: &[&'f str], wanted: NameKind) -> Defs {
        let kind_at = |at: usize| if at + 1 == rest.len() { wanted } else { NameKind::Type };
        rest.iter().enumerate().fold(start, |defs, (at, name)| self.step(defs, name, kind_at(at), None))
    }

    fn import(&mut self, file: FileId, id: ImportId, wanted: NameKind) -> Defs {
        if let Some(known) = self.imports.get(&(file, id, wanted)) {
            return known.clone();
        }
        self.imports.insert((file, id, wanted), Defs::new());
        let import = &self.files.module(file)[id];
        let parts: Vec<&str> =
            import.module.split("::").chain(import.name.as_deref()).filter(|part| !matches!(*part, "" | "*")).collect();
        let found = self.deeper(|this| {
            let Some((&first, rest)) = parts.split_first() else { return Defs::new() };
            let kind = if rest.is_empty() { wanted } else { NameKind::Type };
            let mut start = match (import.level, first) {
                (0, _) => this.in_scope(file, import.block, first, kind),
                (_, "self") => smallvec![Def::Module(this.crate_root(file))],
                _ => this.other_crate(file, first).into_iter().collect(),
            };
            if start.is_empty() {
                // Before the 2018 edition, a `use` started at the crate's root.
                start = this.declared(this.crate_root(file), first, kind, None, &mut Vec::new());
            }
            let may_be_crate = first.starts_with(char::is_lowercase) && !matches!(first, "super" | "self");
            let is_crate = start.is_empty() && kind == NameKind::Type && may_be_crate;
            let namesakes = this.entries(this.module_around(file, import.block), first);
            let is_declared = namesakes.iter().any(|entry| matches!(entry, Entry::Namespace(_)));
            start.extend((is_crate && !is_declared).then(|| Def::External(first.into())));
            start.retain(|def| {
                !rest.is_empty() || wanted == NameKind::Type || !matches!(def, Def::External(path) if **path == *first)
            });
            this.walk(start, rest, wanted)
        });
        self.imports.insert((file, id, wanted), found.clone());
        found
    }

    /// Everything that an import brings into scope, in all namespaces.
    pub(super) fn imported(&mut self, file: FileId, id: ImportId) -> Defs {
        let kinds = &ALL_KINDS[..if self.files.module(file)[id].is_wildcard() { 1 } else { 3 }];
        kinds.iter().flat_map(|&kind| self.import(file, id, kind)).unique().collect()
    }

    pub(super) fn doc_link(&mut self, file: FileId, subject: Option<SymbolId>, path: &'f str) -> Defs {
        let module = self.files.module(file);
        let block = subject.map_or(MODULE_BLOCK, |id| module[id].body.unwrap_or(module[id].block));
        let own_type =
            module.nesting(subject).find(|&id| module[id].kind == SymbolKind::Class).map(|id| module[id].short_name());
        let parts: Vec<&str> =
            path.split("::").map(|part| own_type.filter(|_| part == "Self").unwrap_or(part)).collect();
        let mut attempt = |parts: &[&'f str], wanted| {
            let start = self.in_scope(file, block, parts[0], if parts.len() == 1 { wanted } else { NameKind::Type });
            Some(self.walk(start, &parts[1..], wanted))
                .filter(|found| matches!(found.first(), Some(Def::Item(_) | Def::Module(_))))
        };
        let found = ALL_KINDS.into_iter().find_map(|wanted| attempt(&parts, wanted));
        // A field is documented with its struct.
        let holder = parts.split_last().map(|(_, outer)| outer).filter(|outer| !outer.is_empty());
        found
            .or_else(|| attempt(holder?, NameKind::Type).filter(|found| matches!(found.first(), Some(Def::Item(_)))))
            .unwrap_or_default()
    }

    /// The definitions that a name, a path, a field or a method refers to.
    pub(super) fn meaning(&mut self, file: FileId, expr: ExprId) -> Defs {
        if !matches!(self.files.module(file)[expr].kind, ExprKind::Name(None) | ExprKind::Attribute { .. }) {
            return Defs::new();
        } else if let Some(known) = self.meanings.get(&(file, expr)) {
            return known.clone();
        }
        self.meanings.insert((file, expr), Defs::new());
        let found = self.deeper(|this| this.evaluate(file, expr));
        self.meanings.insert((file, expr), found.clone());
        found
    }

    fn evaluate(&mut self, file: FileId, expr: ExprId) -> Defs {
        let module = self.files.module(file);
        let call = module.call_of(expr);
        let wanted = match module[expr].parent.map(|parent| (parent, module[parent].kind)) {
            Some((_, ExprKind::Type { path, .. })) if path == expr => NameKind::Type,
            Some((parent, ExprKind::Attribute { object, .. })) if object == expr && is_path_step(module, parent) => {
                NameKind::Type
            }
            _ if call.is_some_and(|call| module.macro_name(call).is_some()) => NameKind::Macro,
            _ if call.is_some_and(|call| module.source(call.expr).ends_with('}')) => NameKind::Type,
            _ => NameKind::Value,
        };
        let mut found = match module[expr].kind {
            ExprKind::Attribute { object, name } if !is_path_step(module, expr) => {
                let (receivers, name) = (self.types_of(file, object), module.slice(name));
                let members = receivers.iter().flat_map(|receiver| match call {
                    Some(call) => self.method(receiver, name, (file, call)).1,
                    None => self.field(receiver, name).map(|(field, _)| field).into_iter().collect(),
                });
                members.unique().map(Def::Item).collect()
            }
            // Several `impl` blocks of a type may each have an `Error`; `Self::Error` is this one's.
            ExprKind::Attribute { object, name }
                if wanted == NameKind::Type
                    && module.source(object) == "Self"
                    && let Some(own) = self.in_enclosing_impl(file, expr, module.slice(name)) =>
            {
                smallvec![Def::Item(own)]
            }
            ExprKind::Attribute { object, name } => {
                let call = call.map(|call| (file, call));
                match self.meaning(file, object) {
                    defs if defs.is_empty() => {
                        let holder = self.path_type(file, object, &[], &[]);
                        self.associated(&holder, module.slice(name), call).into_iter().map(Def::Item).collect()
                    }
                    defs => self.step(defs, module.slice(name), wanted, call),
                }
            }
            _ => self.in_scope(file, module[expr].block, module.source(expr), wanted),
        };
        for def in found.iter_mut().filter(|_| wanted == NameKind::Macro) {
            if let Def::External(path) = def {
                *path = format!("{}!", path.strip_prefix("std::").unwrap_or(path)).into();
            }
        }
        found
    }
}

/// Whether an attribute follows `::` rather than `.`.
pub(super) fn is_path_step(module: &Module, expr: ExprId) -> bool {
    matches!(module[expr].kind, ExprKind::Attribute { name, .. } if module.text[..name.start as usize].trim_end().ends_with(':'))
}
