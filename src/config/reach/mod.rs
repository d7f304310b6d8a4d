//! What can run from an entry point, and what given settings switch off.
//!
//! The call graph is walked twice: whole, and without the code that the settings cut off. What only the first walk
//! gets to is off.

mod changes;
mod cuts;
mod decisions;
mod walk;

use super::load::{Loaded, Method};
use super::{Config, Loader};
use crate::flow::{CallGraph, Edge, Node, Through};
use crate::index::{FileId, Index, SymbolRef, UseKind, Value};
use crate::model::*;
use crate::prelude::*;
use changes::Changes;
use cuts::Cuts;
use decisions::Decisions;
use indexmap::IndexSet;
use std::collections::VecDeque;
use walk::Walk;

/// A call of `target`, or a mention by which code gets hold of it.
#[derive(Clone, Copy)]
struct Link<'i> {
    target: SymbolRef,
    /// None for an entry point, and for the constructor that comes with a class.
    place: Option<(FileId, ExprId)>,
    edge: Option<&'i Edge>,
    /// A class names `target` as its base, which makes no instance of it.
    is_base: bool,
}

impl Link<'_> {
    fn to(target: SymbolRef) -> Self {
        Link { target, place: None, edge: None, is_base: false }
    }
}

/// All that can run from an entry point, whatever the settings.
pub struct Program<'i> {
    index: &'i Index,
    calls: &'i CallGraph,
    starts: Vec<Link<'i>>,
    /// In the order in which they are reached.
    links: IndexMap<SymbolRef, Vec<Link<'i>>>,
    /// The files whose code runs at import, and the entry's own.
    files: IndexSet<FileId>,
}

/// The code that runs while the configuration loads, and so sees values that are not final.
#[derive(Clone)]
struct LoadPhase {
    method: Method,
    functions: FxHashSet<SymbolRef>,
    /// Those of `functions` that are also called afterwards.
    shared: FxHashSet<SymbolRef>,
}

impl LoadPhase {
    fn covers(&self, index: &Index, file: FileId, expr: ExprId) -> bool {
        let (module, owner) = (index.module(file), index.module(file).owner_of(expr));
        let is_own = match self.method {
            Method::Project(Loader::Inline { file: own, function, end, .. }) => {
                (own, function) == (file, owner) && module.start_of(expr) < end
            }
            Method::Project(Loader::Variable(variable)) => {
                variable.file == file && owner.is_none() && !module.is_in_main_block(module[expr].block)
            }
            _ => false,
        };
        is_own || owner.is_some_and(|id| self.functions.contains(&SymbolRef { file, id }))
    }
}

pub struct Reach<'a, 'i> {
    /// Each with the settings that switch it off.
    pub off: IndexMap<SymbolRef, String>,
    cuts: Cuts<'a, 'i>,
}

impl<'i> Program<'i> {
    pub fn new(index: &'i Index, calls: &'i CallGraph, entry: &[Node]) -> Self {
        let mut files: IndexSet<FileId> = entry.iter().map(|node| node.file).collect();
        let mut program =
            Program { index, calls, starts: Vec::new(), links: IndexMap::default(), files: IndexSet::new() };
        let mut next = 0..;
        while let Some(&file) = next.next().and_then(|at| files.get_index(at)) {
            files.extend(index.graph.dependencies(file).keys());
            program.starts.extend(program.at_import(file, entry.contains(&Node { file, symbol: None })));
        }
        program.starts.extend(entry.iter().filter_map(|node| node.symbol()).map(Link::to));
        let mut pending: VecDeque<SymbolRef> = program.starts.iter().map(|link| link.target).collect();
        let is_test = entry.iter().any(|node| index[node.file].is_test);
        while let Some(symbol) = pending.pop_front() {
            if !program.links.contains_key(&symbol) && (is_test || !index.is_test_code(symbol)) {
                let links = program.links_of(symbol);
                pending.extend(links.iter().map(|link| link.target));
                program.links.insert(symbol, links);
            }
        }
        Program { files, ..program }
    }

    /// The calls that importing `file` makes, and what it names other than to define a variable, a class or a function.
    fn at_import(&self, file: FileId, is_main: bool) -> Vec<Link<'i>> {
        let module = self.index.module(file);
        let runs = |expr: ExprId| {
            let block = module[expr].block;
            module.nesting(module[block].symbol).all(|id| !module[id].kind.is_function())
                && (is_main || !module.is_in_main_block(block))
        };
        let calls = self.calls.in_file(file).iter().filter(|edge| runs(edge.expr)).map(call);
        let is_stored = |expr: ExprId| {
            let last = module.symbols.partition_point(|symbol| symbol.span.start <= module.start_of(expr));
            module
                .nesting(last.checked_sub(1).map(|at| SymbolId::new(at as u32)))
                .any(|id| module[id].span.contains(module[expr].span) && !module.is_in_main_block(module[id].block))
        };
        let mentions = self
            .mentions(file, (0, module.exprs.len() as u32))
            .filter(|link| link.place.is_some_and(|(_, expr)| runs(expr) && !is_stored(expr)));
        calls.chain(mentions).collect()
    }

    fn mentions(&self, file: FileId, exprs: (u32, u32)) -> impl Iterator<Item = Link<'i>> + use<'i> {
        let (index, module) = (self.index, self.index.module(file));
        let gives_value = move |expr: ExprId| {
            let whole = module.ancestors(expr).last().unwrap_or(expr);
            let is_type_test = module
                .ancestors(expr)
                .skip(1)
                .take(2)
                .any(|outer| module.as_call(outer).is_some_and(|call| module.source(call.callee) == "isinstance"));
            !index.is_annotation(file, whole) && !is_type_test
        };
        // The graph has the calls of functions and classes, and the reads of properties.
        let uses = index.graph.uses_among(file, exprs).iter().filter(move |usage| match usage.kind {
            UseKind::Mention | UseKind::Passed => gives_value(usage.expr),
            UseKind::Call | UseKind::Read => !index[usage.target].kind.is_definition(),
            UseKind::Decorates | UseKind::Subclassed => true,
        });
        uses.map(move |usage| Link {
            target: usage.target,
            place: Some((file, usage.expr)),
            edge: None,
            is_base: usage.kind == UseKind::Subclassed,
        })
    }

    fn links_of(&self, symbol: SymbolRef) -> Vec<Link<'i>> {
        let (index, file, module) = (self.index, symbol.file, self.index.module(symbol.file));
        let own = &index[symbol];
        if !own.kind.is_definition() {
            let value = own.value.and_then(|value| Some((module.subtree(value).next()?.get(), value.get() + 1)));
            return value.into_iter().flat_map(|exprs| self.mentions(file, exprs)).collect();
        }
        let is_own =
            |link: &Link| link.place.is_some_and(|(_, expr)| module.owner_at(module.start_of(expr)) == Some(symbol.id));
        let onward = self.calls.onward(index, symbol.into()).into_iter();
        let calls = onward.filter_map(|(node, edge)| edge.map(call).or(node.symbol().map(Link::to)));
        calls.chain(self.mentions(file, own.exprs).filter(is_own)).collect()
    }

    /// The configuration that the program loads, or else the one that it reads most.
    pub fn family(&self, config: &Config) -> Option<usize> {
        let is_started = |family: &super::Family| {
            family.app.iter().flat_map(|app| &app.sources).any(|(file, _)| Some(file) == self.files.first())
        };
        let reads = self.links.keys().flat_map(|&symbol| config.reads_among(symbol.file, self.index[symbol].exprs));
        let counts = reads.filter(|read| read.is_followed).map(|read| read.family).counts();
        let is_loaded = |at: usize| config.families[at].base.is_some() || config.families[at].is_flask;
        let most_read = counts
            .into_iter()
            .max_by_key(|&(at, count)| (is_loaded(at), config.families[at].is_root, count, Reverse(at)));
        config.families.iter().position(is_started).or(most_read.map(|(at, _)| at))
    }

    /// The files that the program tells the family's loader to load.
    pub fn named_files(&self, family: &super::Family) -> Vec<usize> {
        let is_in_program = |&(file, expr): &(FileId, ExprId)| match self.index.module(file).owner_of(expr) {
            Some(id) => self.links.contains_key(&SymbolRef { file, id }),
            None => self.files.contains(&file),
        };
        family.named_loads.iter().filter(|(call, _)| is_in_program(call)).map(|(_, file)| *file).unique().collect()
    }

    fn load_phase(&self, method: Method) -> LoadPhase {
        let mut phase = LoadPhase { method, functions: FxHashSet::default(), shared: FxHashSet::default() };
        let mut pending = match method {
            Method::Project(Loader::Function(loader)) => vec![loader],
            Method::Project(loader) => self
                .calls
                .in_file(loader.file())
                .iter()
                .filter(|edge| phase.covers(self.index, edge.file, edge.expr))
                .map(|edge| edge.target)
                .collect(),
            _ => Vec::new(),
        };
        let found = &mut phase.functions;
        while let Some(symbol) = pending.pop() {
            let is_sure = |edge: &Edge| {
                matches!(edge.through, None | Some(Through::Library(_))) || self.index.can_be_schema(edge.target)
            };
            let onward =
                found.insert(symbol).then(|| self.calls.onward(self.index, symbol.into())).into_iter().flatten();
            pending.extend(onward.filter(|(_, edge)| edge.is_none_or(is_sure)).filter_map(|(node, _)| node.symbol()));
        }
        let is_called_later = |&helper: &SymbolRef| {
            let is_later = |edge: &Edge| {
                !phase.covers(self.index, edge.file, edge.expr)
                    && edge.caller().is_some_and(|caller| self.links.contains_key(&caller))
            };
            method != Method::Project(Loader::Function(helper)) && self.calls.callers(helper).any(is_later)
        };
        phase.shared = phase.functions.iter().copied().filter(is_called_later).collect();
        phase
    }

    /// Starts as if no code changed a key. Each change that can then run makes less certain, until no more is found.
    pub fn under<'a>(&self, config: &'i Config, loaded: &'a mut Loaded<'i>) -> Reach<'a, 'i> {
        let (index, loading, method, mut prefixes) =
            (self.index, self.load_phase(loaded.method), loaded.method, loaded.prefixes(self.index, config));
        let (changed, values) = Default::default();
        // Reads of one configuration cannot be told from those of another that the program loads beside it.
        if loaded.family.is_some_and(|at| self.named_files(&config.families[at]).len() > 1) {
            prefixes.clear();
        }
        let mut cuts = Cuts::new(Decisions {
            index,
            config,
            loaded,
            prefixes: prefixes.clone(),
            changed,
            loading: loading.clone(),
            values,
            depth: 0,
        });
        let Walk { live, mut cut, .. } = loop {
            let walk = Walk::new(self, &mut cuts);
            let runs_later = |file: FileId, expr: ExprId| {
                let owner = index.module(file).owner_of(expr).map(|id| SymbolRef { file, id });
                owner.is_none_or(|owner| walk.live.contains(&owner))
                    && (!loading.covers(index, file, expr)
                        || owner.is_some_and(|owner| loading.shared.contains(&owner)))
                    && cuts.of_expr(file, expr).is_none()
            };
            let files = chain(&self.files, self.links.keys().map(|symbol| &symbol.file)).copied().unique();
            let found = Changes::new(index, config, method, &prefixes, files, runs_later);
            if !cuts.decisions.changed.add(found) {
                break walk;
            }
            cuts.forget();
        };
        let mut reach = Reach { off: IndexMap::default(), cuts };
        let imported_late = self.imported_late(&live);
        // What only cut code leads to is off for the same reason.
        while let Some((symbol, because)) = cut.pop_front() {
            if let Some(links) =
                self.links.get(&symbol).filter(|_| !live.contains(&symbol) && !reach.off.contains_key(&symbol))
            {
                let onward = chain(
                    links.iter().map(|link| link.target),
                    index.classes_above(symbol).flat_map(|class| index.methods(class)),
                );
                cut.extend(onward.map(|next| (next, String::clone(&because))));
                reach.off.insert(symbol, because);
            }
        }
        // The body of a class runs with its import, though no method of it does.
        reach.off.retain(|symbol, _| index[*symbol].kind != SymbolKind::Class || !imported_late.contains(&symbol.file));
        reach
    }

    /// The files that a function which can run is the first to import.
    fn imported_late(&self, live: &FxHashSet<SymbolRef>) -> FxHashSet<FileId> {
        let index = self.index;
        let imported = |file: FileId, runs: &dyn Fn(Option<SymbolRef>) -> bool| {
            let module = index.module(file);
            let imports = module
                .imports
                .iter()
                .zip(0..)
                .filter(|(import, _)| runs(module.owner(import.block).map(|id| SymbolRef { file, id })));
            let meanings = imports.flat_map(|(_, id)| index.import_meaning(file, ImportId::new(id)));
            meanings
                .filter_map(|it| {
                    if let Value::Module(file) = it {
                        Some(*file)
                    } else {
                        it.callable().or(it.named()).map(|symbol| symbol.file)
                    }
                })
                .collect_vec()
        };
        let closure = |mut pending: Vec<FileId>| {
            let mut found = FxHashSet::default();
            while let Some(file) = pending.pop() {
                pending
                    .extend(found.insert(file).then(|| imported(file, &|owner| owner.is_none())).into_iter().flatten());
            }
            found
        };
        let late = self
            .files
            .iter()
            .flat_map(|&file| imported(file, &|owner| owner.is_some_and(|owner| live.contains(&owner))));
        &closure(late.collect()) - &closure(Vec::from_iter(self.files.first().copied()))
    }

    pub fn symbols(&self) -> impl Iterator<Item = SymbolRef> {
        self.links.keys().copied()
    }
}

impl Reach<'_, '_> {
    /// Why a run under these settings cannot make the call, if so.
    pub fn cuts(&mut self, edge: &Edge) -> Option<String> {
        self.cuts.of_edge(edge).or_else(|| self.off.get(&edge.target).cloned())
    }
}

fn call(edge: &Edge) -> Link<'_> {
    Link { target: edge.target, place: Some((edge.file, edge.expr)), edge: Some(edge), is_base: false }
}
