//! What a module is for, what matters most in it, and how it is started.

use super::docs::{self, Doc, DocReference};
use super::routes::RouteFacts;
use crate::analyze::doc_summary;
use crate::facts::prelude::*;
use crate::index::exports::{export, reexports};
use crate::index::{ConsoleScript, SourceFile, TargetKind};
use crate::settings::PathFilter;

const MOST_KEY_SYMBOLS: usize = 3;

#[derive(Default, Serialize)]
pub struct Overview<'c> {
    /// Without any licence.
    pub doc: Option<Doc<'c>>,
    /// The first sentence of `doc`.
    pub purpose: Option<String>,
    pub references: Vec<DocReference<'c>>,
    /// The symbols most used from other files, each with the first sentence of its documentation.
    pub key_symbols: Vec<(SymbolName<'c>, Option<String>)>,
    /// The top-level names, the most used first.
    pub defined: Vec<&'c str>,
    /// The types of its `impl` blocks.
    pub extended: Vec<&'c str>,
    /// The command that runs it as a program.
    pub command: Option<String>,
    pub console_scripts: &'c [ConsoleScript],
    /// The shell scripts that start it.
    pub launchers: Vec<&'c str>,
    /// The other programs from which a chain of calls leads here, the best known first.
    pub reached_from: Vec<ModuleName<'c>>,
    /// The Cargo targets that start at this file. A page names the one that the file was placed in.
    pub targets: Vec<CargoTarget<'c>>,
    /// The conditions on the `mod` declarations that lead to it.
    pub gates: &'c [String],
    pub submodules: Vec<Submodule<'c>>,
    pub reexports: Vec<Reexport<'c>>,
    /// Those that it declares or handles.
    pub routes: Vec<RouteFacts<'c>>,
}

#[derive(Serialize)]
pub struct Reexport<'c> {
    pub name: String,
    pub target: Option<Target<'c>>,
    pub summary: Option<String>,
}

impl<'c> Reexport<'c> {
    pub(super) fn new(code: &'c Codebase, name: String, value: Option<&Value>) -> Self {
        let symbol = value.and_then(|value| value.callable().or(value.named()));
        let summary =
            symbol.and_then(|it| doc_summary(code.index.module(it.file).language, code.index[it].doc.as_deref()?));
        Reexport { name, target: value.and_then(|value| code.target(value)), summary }
    }

    /// What `file` imports in order to offer it.
    pub(super) fn all(code: &'c Codebase, file: FileId) -> Vec<Self> {
        let meant = |name: &str| export(&code.index, file, name)?.symbol().map(Value::Symbol);
        reexports(&code.index, file)
            .into_iter()
            .map(|name| Reexport::new(code, name.to_owned(), meant(name).as_ref()))
            .collect()
    }
}

#[derive(Serialize)]
pub struct CargoTarget<'c> {
    pub name: &'c str,
    pub kind: TargetKind,
    pub package: &'c str,
    pub manifest: &'c str,
    pub required_features: &'c [String],
    pub features: Vec<&'c String>,
    pub has_doctests: bool,
    pub is_placed_here: bool,
}

#[derive(Serialize)]
pub struct Submodule<'c> {
    pub name: &'c str,
    pub place: Place<'c>,
    /// None for an inline module.
    pub file: Option<ModuleName<'c>>,
    pub gates: &'c [String],
    pub summary: Option<String>,
}

impl<'c> Overview<'c> {
    pub(super) fn new(cx: &Context<'c>) -> Self {
        let (module, mentions) = (cx.module, &cx.index.mentions);
        let with_summary = |&symbol: &SymbolRef| {
            (cx.name(symbol), cx.index[symbol].doc.as_deref().and_then(|doc| doc_summary(module.language, doc)))
        };
        let top = || module.symbols.iter().filter(|symbol| symbol.parent.is_none());
        let definitions = top()
            .filter(|symbol| symbol.kind.is_definition() && !symbol.is_continuation() && cx.shows(symbol.span.start));
        let ranked = cx.ranked.iter().map(|&symbol| &cx.index[symbol]);
        let names = chain!(ranked, definitions, top().filter(|symbol| !symbol.kind.is_definition()))
            .map(|symbol| &*symbol.name);
        let submodules =
            module.namespaces.iter().filter(|found| !module.is_test_at(found.at)).map(|found| &*found.name);
        Overview {
            doc: docs::module_doc(module).map(|text| Doc::new(cx, None, &text)),
            purpose: docs::purpose(module),
            references: docs::references(cx, cx.file, None, &docs::module_doc(module).unwrap_or_default()),
            key_symbols: cx.ranked.iter().take(MOST_KEY_SYMBOLS).map(with_summary).collect(),
            defined: names.chain(submodules).filter(|name| *name != "__all__").unique().collect(),
            extended: extended_types(module),
            console_scripts: mentions.console_scripts.get(&cx.file).map_or(&[], Vec::as_slice),
            launchers: mentions.launchers.get(&cx.file).into_iter().flatten().map(String::as_str).collect(),
            reached_from: cx.code.module_names(cx.code.entry_points().reaching(cx.file)),
            ..Overview::default()
        }
    }
}

pub(super) fn extended_types(module: &Module) -> Vec<&str> {
    module.symbols.iter().filter(|symbol| symbol.form() == Form::Impl).map(|block| &*block.name).unique().collect()
}

/// Whether the file defines, re-exports, does or says anything.
pub fn is_worth_a_page(module: &Module) -> bool {
    let is_constant = |expr: ExprId| matches!(module[expr].kind, ExprKind::Text(_) | ExprKind::Literal);
    let does_work =
        |statement: &Statement| matches!(statement.kind, StatementKind::Expression(expr) if !is_constant(expr));
    !module.symbols.is_empty()
        || !module.namespaces.is_empty()
        || !module.problems.is_empty()
        || module.imports.iter().any(|import| import.module != "__future__")
        || module.statements.iter().any(does_work)
        || docs::module_doc(module).is_some()
}

/// Whether `--all` covers this file.
pub fn deserves_page(source: &SourceFile, filter: &PathFilter) -> bool {
    !source.is_test && filter.includes(&source.path) && is_worth_a_page(&source.module)
}
