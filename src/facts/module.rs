//! All the facts about one source file.

use super::call_tree::{CallTree, call_trees};
use super::class::ClassFacts;
use super::configuration::Configuration;
use super::data_flow::{DataFlow, data_flows};
use super::docs::Doc;
use super::function::FunctionFacts;
use super::overview::Overview;
use super::pairing::Pairing;
use super::patterns::Pattern;
use super::performance::Performance;
use super::recorded::ModuleRuns;
use super::related::Related;
use super::symbol::SymbolFacts;
use super::testing::Testing;
use super::usage::Usage;
use crate::facts::prelude::*;

#[derive(Serialize)]
pub struct ModuleFacts<'c> {
    pub module: ModuleName<'c>,
    /// Hashes of the source, and of its code without comments and blank lines.
    pub text_hash: &'c str,
    pub code_hash: &'c str,
    pub fingerprints: Vec<Fingerprint>,
    pub line_count: usize,
    /// Why some of the file could not be read.
    pub problems: &'c [Problem],
    /// As written, licence included.
    pub doc: Option<&'c str>,
    /// Every symbol but the local ones. Other facts refer to them by id.
    pub symbols: BTreeMap<SymbolId, SymbolFacts<'c>>,
    pub overview: Overview<'c>,
    pub data_flows: Vec<DataFlow<'c>>,
    pub call_trees: Vec<CallTree<'c>>,
    pub patterns: Vec<Pattern<'c>>,
    pub classes: Vec<ClassFacts<'c>>,
    pub type_aliases: Vec<(SymbolId, Doc<'c>)>,
    pub functions: Vec<FunctionFacts<'c>>,
    pub configuration: Configuration<'c>,
    pub usage: Usage<'c>,
    pub pairings: Vec<Pairing<'c>>,
    pub performance: Performance<'c>,
    pub testing: Testing<'c>,
    pub runs: ModuleRuns<'c>,
    pub related: Related<'c>,
}

/// What each language supplies. It starts from the shared `new` of each group of facts, and adds its own fields.
pub(super) trait LanguageFacts {
    fn overview<'c>(cx: &Context<'c>) -> Overview<'c>;
    fn patterns<'c>(cx: &Context<'c>) -> Vec<Pattern<'c>>;
    fn class<'c>(cx: &Context<'c>, heading: &Heading, shared: ClassFacts<'c>) -> ClassFacts<'c>;
    fn function<'c>(cx: &Context<'c>, heading: &Heading) -> FunctionFacts<'c>;
    fn configuration<'c>(cx: &Context<'c>) -> Configuration<'c>;
    fn usage<'c>(cx: &Context<'c>) -> Usage<'c>;
    fn performance<'c>(cx: &Context<'c>) -> Performance<'c>;
    fn testing<'c>(cx: &Context<'c>) -> Testing<'c>;
    fn related<'c>(cx: &Context<'c>) -> Related<'c>;
}

impl<'c> ModuleFacts<'c> {
    pub(super) fn new<L: LanguageFacts>(cx: &Context<'c>, paired: &[FileId]) -> Self {
        let module = cx.module;
        let functions = |headings: &[Heading]| headings.iter().map(|heading| L::function(cx, heading)).collect();
        let class = |(heading, methods): &(Heading, Vec<Heading>)| {
            L::class(cx, heading, ClassFacts::new(cx, heading, functions(methods)))
        };
        let aliases = module.symbol_ids().filter(|&id| {
            module[id].kind == SymbolKind::TypeAlias && module[id].parent.is_none() && cx.may_name(cx.symbol(id))
        });
        let with_doc = |id| (id, Doc::new(cx, Some(id), module[id].doc.as_deref().unwrap_or_default()));
        ModuleFacts {
            module: cx.code.module_name(cx.file),
            text_hash: &module.text_hash,
            code_hash: &module.code_hash,
            fingerprints: module.fingerprints(),
            line_count: module.line_starts.len(),
            problems: &module.problems,
            doc: module.doc.as_deref(),
            symbols: cx.index.symbols(cx.file).map(|symbol| (symbol.id, SymbolFacts::new(cx.code, symbol))).collect(),
            overview: L::overview(cx),
            data_flows: data_flows(cx),
            call_trees: call_trees(cx),
            patterns: L::patterns(cx),
            classes: cx.outline.classes.iter().map(class).collect(),
            type_aliases: aliases.map(with_doc).collect(),
            functions: functions(&cx.outline.functions),
            configuration: L::configuration(cx),
            usage: L::usage(cx),
            pairings: paired.iter().map(|&other| Pairing::new(cx, other)).collect(),
            performance: L::performance(cx),
            testing: L::testing(cx),
            runs: ModuleRuns::new(cx),
            related: L::related(cx),
        }
    }

    /// Every method, and then every function.
    pub fn callables(&self) -> impl Iterator<Item = &FunctionFacts<'c>> {
        self.classes.iter().flat_map(|class| &class.methods).chain(&self.functions)
    }
}

impl<'c> std::ops::Index<SymbolId> for ModuleFacts<'c> {
    type Output = SymbolFacts<'c>;
    fn index(&self, id: SymbolId) -> &SymbolFacts<'c> {
        &self.symbols[&id]
    }
}
