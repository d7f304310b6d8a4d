//! What pages ask about Rust code: `impl` blocks, panics and errors, tests, and the commands that run things.

use super::cargo::TargetKind;
use crate::index::behaviour::{Manner, Raise};
use crate::index::environment::{Access, EnvironmentUse};
use crate::index::testing::Mark;
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;

impl Index {
    /// The type of the repository that an `impl` block is for.
    pub fn implemented_type(&self, block: SymbolRef) -> Option<SymbolRef> {
        match self.meaning(block.file, self[block].annotation.filter(|_| self[block].form() == Form::Impl)?) {
            [Value::Instance(own)] => Some(*own),
            _ => None,
        }
    }

    /// The traits of the repository that a block implements, or that a trait requires.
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

    /// Where a path in the doc comment of `subject`, or of the file, leads.
    pub fn doc_link(&self, file: FileId, subject: Option<SymbolId>, path: &str) -> Option<&Value> {
        let links = &self.module(file).doc_links;
        let order = |id: Option<SymbolId>| id.map_or(u32::MAX, |id| id.0);
        let first = links.partition_point(|(id, _)| order(*id) < order(subject));
        let at =
            first + links[first..].iter().take_while(|(id, _)| *id == subject).position(|(_, known)| known == path)?;
        self.meanings_of(file).doc_links[at].as_ref()
    }

    /// What `user` does with a module of which it uses no name.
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

    /// `cargo VERB`, with the options that pick the crate of `file` and switch on what it and `gates` need.
    pub fn cargo_words(&self, verb: &str, file: FileId, gates: &[&String]) -> Option<Vec<String>> {
        let crates = &self.files.crates;
        let (package, target) = crates.target(file).filter(|(_, target)| target.kind != TargetKind::Build)?;
        let mut words = vec!["cargo", verb];
        let is_in_workspace = package.folder().is_empty() || package.is_member;
        words.extend(
            if is_in_workspace { ["-p", &package.name] } else { ["--manifest-path", &package.manifest] }
                .into_iter()
                .filter(|_| !package.folder().is_empty()),
        );
        let option = format!("--{}", target.kind.word());
        words.push(&option);
        words.extend((target.kind != TargetKind::Lib).then_some(target.name.as_str()));
        let needed =
            crates.placements[&file].gates.iter().chain(gates.iter().copied()).filter(|it| !it.contains("not("));
        let mut features: Vec<&str> = needed
            .flat_map(|it| Index::features_in(it))
            .chain(target.required_features.iter().map(String::as_str))
            .collect();
        features.retain(|it| package.features.contains_key(*it) && !package.is_on_by_default(it));
        features.sort_unstable();
        features.dedup();
        let features = features.join(",");
        words.extend(["--features", &features].into_iter().filter(|_| !features.is_empty()));
        Some(words.into_iter().map(str::to_owned).collect())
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

    /// The panics that `function` asks for by name, and the errors that it makes and returns.
    pub(in crate::index) fn rust_failures(&self, function: SymbolRef) -> Vec<Raise> {
        let module = self.module(function.file);
        let own = module
            .calls_in(function.id)
            .iter()
            .filter(|call| module[module[call.expr].block].symbol == Some(function.id));
        let mut found: Vec<Raise> = own.filter_map(|call| self.failure(function, call)).collect();
        found.sort_by_key(|raise| raise.at);
        found
    }

    fn failure(&self, function: SymbolRef, call: &Call) -> Option<Raise> {
        let module = self.module(function.file);
        let (name, block) = (module.last_name(call.callee)?, module[call.expr].block);
        let arg = |position: usize| module.arg(call, position, "");
        let is_foreign = self.callees(function.file, call).iter().all(|it| it.external().is_some());
        let is_in_closure = module.enclosing_in_body(block).any(|kind| *kind == BlockKind::Lambda);
        let receiver =
            if let ExprKind::Attribute { object, .. } = module[call.callee].kind { Some(object) } else { None };
        let compared = |are_equal: bool| Some(Condition::Compared { left: arg(0)?, right: arg(1)?, are_equal });
        let error_name = |error: ExprId| {
            let error = if let ExprKind::Lambda(body) = module[error].kind { body } else { error };
            let first = module.subtree(error).filter(|&it| module[it].span.start == module[error].span.start);
            let path =
                first.filter(|&it| module.last_name(it).is_some() && !module.source(it).contains(['.', '('])).last();
            path.map_or("Err".to_owned(), |it| module.quote(it))
        };
        // The manner, the name, a further condition, and which argument holds the message.
        let (manner, type_name, condition, said) =
            match (module.macro_name(call).is_some(), name.trim_start_matches("debug_")) {
                _ if !is_foreign => return None,
                (true, "panic" | "unreachable" | "todo" | "unimplemented") => {
                    (Manner::Panic, format!("{name}!"), None, arg(0))
                }
                (true, "assert") => (Manner::Panic, format!("{name}!"), arg(0).map(Condition::Fails), arg(1)),
                (true, kind @ ("assert_eq" | "assert_ne")) => {
                    (Manner::Panic, format!("{name}!"), compared(kind == "assert_ne"), arg(2))
                }
                (false, "unwrap") if call.args.is_empty() => (Manner::Panic, name.to_owned(), None, None),
                (false, "expect")
                    if call.args.len() == 1 && module.subtree(arg(0)?).any(|it| module.plain_text(it).is_some()) =>
                {
                    (Manner::Panic, name.to_owned(), None, arg(0))
                }
                _ if is_in_closure => return None,
                (true, "bail") => (Manner::Error, "bail!".to_owned(), None, arg(0)),
                (true, "ensure") => (Manner::Error, "ensure!".to_owned(), arg(0).map(Condition::Fails), arg(1)),
                (false, "Err") if is_returned(module, function.id, call.expr) => {
                    (Manner::Error, error_name(arg(0)?), None, arg(0))
                }
                (false, "ok_or" | "ok_or_else") if is_returned(module, function.id, call.expr) => {
                    (Manner::Error, error_name(arg(0)?), None, arg(0))
                }
                _ => return None,
            };
        let first_text = |it: ExprId| module.subtree(it).find(|&part| module.plain_text(part).is_some());
        let earlier =
            module.statements_in(Span { start: self[function].header.end, end: module[call.expr].span.start });
        let conditions: Vec<Condition> = module.conditions(block).into_iter().chain(condition).collect();
        let is_exit =
            |it: &Statement| matches!(it.kind, StatementKind::Return(_)) && it.span.end <= module[call.expr].span.start;
        let empty = receiver.filter(|_| module.macro_name(call).is_none());
        Some(Raise {
            at: module[call.callee].span.end - 1,
            type_name,
            class: None,
            follows_return: conditions.is_empty() && empty.is_none() && earlier.iter().any(is_exit),
            conditions,
            message: said.and_then(first_text).and_then(|it| module.message(it)),
            is_assert: false,
            is_reraise: false,
            nested_in: None,
            manner,
            empty,
        })
    }
}

/// Whether the value of `expr` leaves `function`: by `return`, by `?`, or as its last expression.
fn is_returned(module: &Module, function: SymbolId, expr: ExprId) -> bool {
    let result = module[function].item.as_ref().and_then(|item| item.result);
    let mut value = expr;
    while let Some(parent) = module[value].parent.filter(|_| Some(value) != result) {
        match module[parent].kind {
            ExprKind::Through(inner) if inner == value => value = parent,
            ExprKind::OneOf(values) if module.items(values).contains(&value) => value = parent,
            ExprKind::Try(_) => return true,
            kind => return kind == ExprKind::Other && module.source(parent).starts_with("return"),
        }
    }
    Some(value) == result
}
