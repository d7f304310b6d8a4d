//! What pages ask about Rust code: `impl` blocks, fields, tests, and the commands that run things.

use super::cargo::{Selector, TargetKind};
use crate::index::environment::{Access, EnvironmentUse};
use crate::index::testing::Mark;
use crate::index::{FileId, Index, SymbolRef, Use, Value};
use crate::model::*;

#[derive(Clone, Copy, PartialEq)]
pub enum CargoAction {
    Run,
    Test,
    Doctest,
}

impl Index {
    /// The repository type that an `impl` block is for.
    pub fn implemented_type(&self, block: SymbolRef) -> Option<SymbolRef> {
        match self.meaning(block.file, self[block].annotation.filter(|_| self[block].form() == Form::Impl)?) {
            [Value::Instance(own)] => Some(*own),
            _ => None,
        }
    }

    /// The repository traits that an `impl` block implements, or that a trait has as supertraits.
    pub fn own_traits(&self, holder: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        let module = self.module(holder.file);
        self[holder].bases.iter().filter_map(move |base| match module[base.value].kind {
            ExprKind::Type { path, .. } => self.symbol(holder.file, path),
            _ => None,
        })
    }

    fn blocks_naming(&self, named: SymbolRef) -> Vec<SymbolRef> {
        let mut blocks: Vec<_> = self
            .graph
            .uses_of(named)
            .iter()
            .filter_map(|it| it.user())
            .filter(|&it| self[it].form() == Form::Impl)
            .collect();
        blocks.dedup();
        blocks
    }

    /// The `impl` blocks of a type, in any file.
    pub fn impls_of(&self, own: SymbolRef) -> Vec<SymbolRef> {
        self.blocks_naming(own).into_iter().filter(|&it| self.implemented_type(it) == Some(own)).collect()
    }

    pub fn implementors(&self, own_trait: SymbolRef) -> Vec<SymbolRef> {
        self.blocks_naming(own_trait).into_iter().filter(|&it| self.own_traits(it).any(|it| it == own_trait)).collect()
    }

    /// The functions that assign `field` or a part of it, borrow it mutably, or call a method such as `push` on it.
    pub fn changers_of(&self, field: SymbolRef) -> impl Iterator<Item = &Use> {
        self.graph.uses_of(field).iter().filter(|found| {
            let (module, mut place) = (self.module(found.file), found.expr);
            while let Some(parent) = module[place].parent.filter(|_| !module[place].is_target) {
                match module[parent].kind {
                    ExprKind::Attribute { name, .. } if module.call_of(parent).is_some() => {
                        return crate::knowledge::rust::is_mutator(module.slice(name));
                    }
                    ExprKind::Attribute { .. } => place = parent,
                    ExprKind::Index { object, .. } if object == place => place = parent,
                    ExprKind::Through(_) => return module.source(parent).starts_with("&mut "),
                    _ => return false,
                }
            }
            module[place].is_target
        })
    }

    /// The target of an intra-doc link in the doc comment of `subject`, or of the file.
    pub fn doc_link(&self, file: FileId, subject: Option<SymbolId>, path: &str) -> Option<&Value> {
        let links = &self.module(file).doc_links;
        let order = |id: Option<SymbolId>| id.map_or(u32::MAX, |id| id.0);
        let first = links.partition_point(|(id, _)| order(*id) < order(subject));
        let at =
            first + links[first..].iter().take_while(|(id, _)| *id == subject).position(|(_, known)| known == path)?;
        self.meanings_of(file).doc_links[at].as_ref()
    }

    /// The verb for how `user` depends on `file` when it uses none of its names.
    pub fn verb_of_import(&self, user: FileId, file: FileId) -> &'static str {
        let parent = self.files.crates.placements.get(&file).and_then(|it| it.parent);
        if parent.is_some_and(|((parent, _), _)| parent == user) { "declares" } else { "imports" }
    }

    /// The features that a gate's condition names.
    pub fn features_in(condition: &str) -> impl Iterator<Item = &str> {
        let rests = condition
            .match_indices("feature")
            .filter(|(at, _)| !condition[..*at].ends_with('_'))
            .map(|(at, word)| &condition[at + word.len()..]);
        rests.filter_map(|rest| rest.trim_start().strip_prefix('=')?.split('"').nth(1))
    }

    /// Whether the condition asks for `feature` to be off.
    pub fn negates(condition: &str, feature: &str) -> bool {
        let before = condition.split(&format!("\"{feature}\"")).next().unwrap_or_default();
        let mut open = Vec::new();
        for (at, bracket) in before.match_indices(['(', ')']) {
            if bracket == "(" { open.push(before[..at].trim_end().ends_with("not")) } else { _ = open.pop() }
        }
        open.into_iter().filter(|&is_not| is_not).count() % 2 == 1
    }

    /// The Cargo command that selects the crate of `file` and enables the features that it and `gates` need. None if
    /// there is no such command.
    pub fn cargo_words(&self, action: CargoAction, file: FileId, gates: &[&String]) -> Option<Vec<String>> {
        let (crates, module) = (&self.files.crates, self.module(file));
        let (package, target) = crates.target(file).filter(|(_, target)| match action {
            CargoAction::Run => target.is_program,
            CargoAction::Test => target.has_harness && target.kind != TargetKind::Build,
            CargoAction::Doctest => target.has_doctests,
        })?;
        let mut words = vec!["cargo", if action == CargoAction::Run { "run" } else { "test" }];
        match package.selector {
            Selector::Default => {}
            Selector::Name => words.extend(["-p", &package.name]),
            Selector::ManifestPath => words.extend(["--manifest-path", &package.manifest]),
            Selector::Refused => return None,
        }
        let option = format!("--{}", if action == CargoAction::Doctest { "doc" } else { target.kind.word() });
        words.push(&option);
        words.extend((target.kind != TargetKind::Lib).then_some(target.name.as_str()));
        let of_file =
            module.gates.iter().filter(|it| it.span.range().len() == module.text.len()).map(|it| &it.condition);
        let needed: Vec<&String> =
            crates.placements[&file].gates.iter().chain(of_file).chain(gates.iter().copied()).collect();
        let features = package.feature_options(&target.required_features, &needed, action == CargoAction::Test)?;
        Some(words.into_iter().map(str::to_owned).chain(features).collect())
    }

    /// A symbol's path within its crate, as the test runner prints it.
    pub fn path_in_crate(&self, symbol: SymbolRef) -> String {
        let name = &self[symbol].name;
        self[symbol.file].name.split_once("::").map_or_else(|| name.clone(), |(_, module)| format!("{module}::{name}"))
    }

    pub fn is_rust_test(&self, function: SymbolRef) -> bool {
        TEST_ATTRIBUTES.iter().any(|name| self.module(function.file).attribute(function.id, name).is_some())
    }

    pub(in crate::index) fn rust_marks(&self, function: SymbolRef) -> Vec<Mark> {
        let module = self.module(function.file);
        let mark = |name: &str| {
            let reason = module.attribute(function.id, name)?.split('"').nth(1).map(str::to_owned);
            Some(Mark { name: name.to_owned(), is_skip: name == "ignore", is_conditional: false, reason })
        };
        ["ignore", "should_panic"].into_iter().filter_map(mark).collect()
    }

    pub(in crate::index) fn rust_environment(&self, file: FileId) -> Vec<EnvironmentUse> {
        let module = self.module(file);
        let read = |call: &Call| {
            let path = self.external(file, call.callee)?;
            let access = match path.strip_prefix("std::env::").or(path.strip_prefix("core::")).unwrap_or(path) {
                "var" | "var_os" => Access::Read,
                "env!" | "option_env!" => Access::Build,
                "set_var" | "remove_var" => Access::Write,
                _ => return None,
            };
            let name = self.constant_text(file, module.arg(call, 0, "")?)?.to_owned();
            let next =
                module[call.expr].parent.and_then(|method| Some((module.last_name(method)?, module.call_of(method)?)));
            let fallback = next
                .filter(|(method, _)| method.starts_with("unwrap_or"))
                .and_then(|(_, call)| module.arg(call, 0, ""));
            let value = if access == Access::Write { module.arg(call, 1, "") } else { fallback };
            let value = value.map(|it| if let ExprKind::Lambda(body) = module[it].kind { body } else { it });
            let is_required = path.ends_with("env!") && !path.contains("option")
                || next.is_some_and(|(method, _)| matches!(method, "unwrap" | "expect"));
            Some(EnvironmentUse { name, access, expr: call.expr, value, is_required })
        };
        module.calls.iter().filter_map(read).collect()
    }
}
