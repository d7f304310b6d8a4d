//! Finds the links of the graph, file by file.

mod by_name;
mod escapes;
mod members;

use super::graph::{Graph, Link, Node, Reason};
use super::mentions::Mentions;
use crate::facts::Codebase;
use crate::flow::{CONSTRUCTORS, Through, start_of};
use crate::index::{FileId, Index, SymbolRef, UseKind, Value};
use crate::model::*;
use crate::prelude::*;
use by_name::fallback_of;
use escapes::{has_active_base, is_third_party};

const SUBCLASS_HOOK: &str = "__init_subclass__";

struct Finder<'c> {
    code: &'c Codebase,
    index: &'c Index,
    module: &'c Module,
    file: FileId,
    members: &'c FxHashMap<&'c str, Vec<SymbolRef>>,
    links: Vec<Link>,
}

pub fn graph_of(code @ Codebase { index, .. }: &Codebase) -> Graph {
    let mut members = FxHashMap::<_, Vec<_>>::default();
    for symbol in index.files.ids().flat_map(|file| index.symbols(file)) {
        if index[symbol].kind.is_function() && index[symbol].parent.is_some() {
            members.entry(index[symbol].short_name()).or_default().push(symbol);
        }
    }
    // The tests are collected now, or each thread would do it.
    let (mentions, _) = rayon::join(|| Mentions::new(index), || code.tests());
    let of_file = |file: FileId| {
        let mut finder = Finder { code, index, module: index.module(file), file, members: &members, links: Vec::new() };
        finder.add_calls_and_uses();
        finder.add_unknown_receivers();
        finder.add_whole_modules();
        finder.add_escapes();
        finder.add_imports();
        finder.add_starts();
        index.symbols(file).for_each(|symbol| finder.add_parts(symbol));
        finder.links.extend(mentions.links_from(file));
        finder.links
    };
    let mut links: Vec<Link> = index.files.ids().collect_vec().into_par_iter().flat_map_iter(of_file).collect();
    // An edit outdates a function's record, and the tests that ran it before still matter most.
    for &(file, function) in &code.recorded.tests_ever {
        links.push(Link { from: Node::Tests(file), to: Node::Symbol(function), reason: Reason::Recorded, line: None });
    }
    Graph::new(links)
}

impl Finder<'_> {
    fn add(&mut self, from: Node, reason: Reason, targets: impl IntoIterator<Item = Node>, expr: Option<ExprId>) {
        let line = expr.map(|expr| self.module.name_line(expr));
        self.links.extend(targets.into_iter().map(|to| Link { from, to, reason, line }));
    }

    fn runner(&self, expr: ExprId) -> Node {
        Node::running(self.index, self.file, self.module.start_of(expr), self.module[expr].block)
    }

    fn add_calls_and_uses(&mut self) {
        let (index, module, file) = (self.index, self.module, self.file);
        for edge in self.code.calls.in_file(file).iter().filter(|edge| !edge.is_forwarded) {
            let reason = match edge.through {
                None => Reason::Calls,
                Some(Through::Library(_)) => Reason::ThroughLibrary,
                Some(Through::Recording(_)) => Reason::Recorded,
                Some(_) => Reason::MayCall,
            };
            let (runner, holder) = (self.runner(edge.expr), Node::holding(index, file, edge.expr));
            let constructors = CONSTRUCTORS.iter().filter_map(|name| index.method(edge.target, name)).map(Node::Symbol);
            let is_class = index[edge.target].kind == SymbolKind::Class;
            let run = if is_class { constructors.collect() } else { vec![Node::Symbol(edge.target)] };
            self.add(holder, reason, chain(run.clone(), [Node::Symbol(edge.target)]), Some(edge.expr));
            // The call runs for all who import the module, but an object that it makes is in use only where it is read.
            self.add(runner, reason, run, Some(edge.expr));
        }
        let uses =
            index.graph.uses_in_file(file).iter().filter(|it| !module.is_for_type_checkers(module[it.expr].block));
        for usage in uses.filter(|usage| usage.kind != UseKind::Call) {
            let from = Node::holding(index, file, usage.expr);
            // A library may act on the annotations of a class or a function that it decorates, or of its own subclass.
            let ignores_annotations = |own: SymbolRef| {
                let subject = index.parent(own).filter(|_| !index[own].kind.is_definition()).unwrap_or(own);
                let is_field = subject != own;
                index.decorator_names(subject).all(|name| !is_field && !is_third_party(name))
                    && !has_active_base(index, subject)
            };
            let is_inert = module.language == Language::Python
                && module.ancestors(usage.expr).last().is_some_and(|whole| index.is_annotation(file, whole))
                && from.symbol().is_some_and(ignores_annotations);
            if usage.kind == UseKind::Subclassed {
                let hooks =
                    index.classes_above(usage.target).filter_map(|class| index.files.member(class, SUBCLASS_HOOK));
                self.add(self.runner(usage.expr), Reason::Calls, hooks.map(Node::Symbol), Some(usage.expr));
            }
            if !is_inert {
                self.add(from, Reason::Uses, [Node::Symbol(usage.target)], Some(usage.expr));
            }
        }
    }

    fn add_imports(&mut self) {
        let (index, module, file) = (self.index, self.module, self.file);
        if module.language != Language::Python {
            return;
        }
        let above =
            paths::ancestors(&index[file].path).filter_map(|it| index.files.package_at(it)).find(|&it| it != file);
        self.add(Node::Module(file), Reason::Imports, above.map(Node::Module), None);
        for ((import, (location, _)), id) in module.imports.iter().zip(&index[file].imported).zip(0..) {
            let submodules = index.import_meaning(file, ImportId::new(id)).iter();
            let submodules =
                submodules.filter_map(|value| if let Value::Module(file) = *value { Some(file) } else { None });
            let (from, line) =
                (Node::running(index, file, import.span.start, import.block), Some(module.line_at(import.span.start)));
            let imported = chain(location.file(), submodules).filter(|_| !module.is_for_type_checkers(import.block));
            self.links.extend(imported.map(|other| Link {
                from,
                to: Node::Module(other),
                reason: Reason::Imports,
                line,
            }));
            let hook =
                location.file().zip(import.name.as_deref()).and_then(|(other, name)| fallback_of(index, other, name));
            self.links.extend(hook.map(|to| Link { from, to, reason: Reason::Implies, line }));
        }
    }

    /// What running the file starts, as a program or as tests.
    fn add_starts(&mut self) {
        let (index, file) = (self.index, self.file);
        let starts =
            start_of(index, file).into_iter().map(|node| node.symbol().map_or(Node::Module(node.file), Node::Symbol));
        self.add(Node::Program(file), Reason::Runs, starts, None);
        let tests = &self.code.tests().of_file(file).tests;
        if tests.is_empty() {
            return;
        }
        let is_python = self.module.language == Language::Python;
        let own = tests.iter().flat_map(|test| chain(test.class, [test.function]));
        let support = crate::testing::support_of(index, &self.code.calls, tests);
        self.add(Node::Tests(file), Reason::Runs, own.chain(support).map(Node::Symbol), None);
        let plugins =
            index.files.plugins.iter().filter(|(folder, _)| paths::below(folder, &index[file].path).is_some());
        let conftests = index.files.runner.conftests(&index[file].path).filter_map(|path| index.files.find(path));
        for loaded in chain!([file], conftests, plugins.map(|(_, plugin)| *plugin)).filter(|_| is_python).collect_vec()
        {
            let hooks = index.symbols(loaded).filter(|&symbol| index[symbol].name.starts_with("pytest_"));
            self.add(Node::Tests(file), Reason::Runs, hooks.map(Node::Symbol).chain([Node::Module(loaded)]), None);
        }
    }
}
