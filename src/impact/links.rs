//! Finds the links of the graph, file by file.

use super::graph::{Graph, Link, Node, Reason};
use super::mentions::{Mentions, definitions};
use crate::facts::Codebase;
use crate::flow::{CONSTRUCTORS, Through, start_of};
use crate::index::{FileId, Index, SymbolRef, UseKind, Value};
use crate::knowledge::stdlib;
use crate::model::*;
use crate::prelude::*;

/// The packages whose classes call no method of a subclass, other than those which Python does.
const INERT_BASES: [&str; 3] = ["abc.", "typing.", "typing_extensions."];
const SUBCLASS_HOOK: &str = "__init_subclass__";
/// The most methods of a class that is taken to be written for the library that gets its objects.
const LARGEST_PROTOCOL: usize = 30;
/// The methods by which a decorator keeps what it is given.
const STORING_METHODS: [&str; 6] = ["append", "add", "insert", "update", "setdefault", "register"];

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
    let mentions = Mentions::new(index);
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
    Graph::new(index.files.ids().collect_vec().into_par_iter().flat_map_iter(of_file).collect())
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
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
        for usage in index.graph.uses_in_file(file).iter().filter(|usage| usage.kind != UseKind::Call) {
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
            if !is_inert && !module.is_for_type_checkers(module[usage.expr].block) {
                self.add(from, Reason::Uses, [Node::Symbol(usage.target)], Some(usage.expr));
            }
        }
    }

    /// Where it is unknown whose member `x.name` or `getattr(x, …)` is, any class's counts.
    fn add_unknown_receivers(&mut self) {
        let (index, module, file, calls) = (self.index, self.module, self.file, &self.code.calls);
        let resolved: FxHashSet<ExprId> =
            calls.in_file(file).iter().map(|edge| module.without_call(edge.expr)).collect();
        let open: FxHashSet<ExprId> = calls.unresolved_in(file).iter().map(|&call| module.without_call(call)).collect();
        // A library may hand back an object of the repository.
        let is_known = |value: &Value| !matches!(value, Value::Unknown | Value::Named(_) | Value::Made(_));
        for expr in module.expr_ids() {
            let Some((object, name)) = module.as_attribute(expr) else { continue };
            let Some(members) = self.members.get(name) else { continue };
            let is_settled = index.meaning(file, object).iter().any(is_known) || resolved.contains(&expr);
            if open.contains(&expr) || !is_settled {
                self.add(
                    Node::holding(index, file, expr),
                    Reason::Name,
                    members.iter().copied().map(Node::Symbol),
                    Some(expr),
                );
            }
        }
        for call in module.calls.iter().filter(|call| module.source(call.callee) == "getattr") {
            let Some(name) = module.arg(call, 1, "") else { continue };
            let written = if let ExprKind::Text(text) = module[module.through_names(name)].kind {
                &*module[text].value
            } else {
                "{"
            };
            let members: Vec<SymbolRef> =
                match (written.split_once('{'), module.arg(call, 0, "").and_then(|it| module.receiver_class(it))) {
                    (None, _) => self.members.get(written).cloned().unwrap_or_default(),
                    // The name may be one of the strings around, as in a list of parameters.
                    (Some(("", _)), None) => {
                        let around = self.runner(call.expr).symbol().into_iter().flat_map(|it| index[it].expr_ids());
                        around
                            .filter_map(|expr| self.members.get(module.plain_text(expr)?))
                            .flatten()
                            .copied()
                            .collect()
                    }
                    (Some(("", _)), Some(id)) => {
                        self.family_of(SymbolRef { file, id }).flat_map(|class| index.methods(class)).collect()
                    }
                    (Some((start, _)), _) => self
                        .members
                        .iter()
                        .filter(|(name, _)| name.starts_with(start))
                        .flat_map(|(_, all)| all)
                        .copied()
                        .collect(),
                };
            self.add(self.runner(call.expr), Reason::Name, members.into_iter().map(Node::Symbol), Some(call.expr));
        }
    }

    /// The class with its ancestors and all that derive from it.
    fn family_of(&self, class: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        self.index.classes_above(class).chain(reachable([class], |class| self.index.subclasses(class)))
    }

    /// A module that is used as a value, as by `getattr(module, name)` or `globals()`, may have any definition taken from it.
    fn add_whole_modules(&mut self) {
        let (index, module, file) = (self.index, self.module, self.file);
        for expr in module.expr_ids().filter(|_| module.language == Language::Python) {
            let parent = module[expr].parent;
            let is_globals = module.as_call(expr).is_some_and(|call| module.source(call.callee) == "globals");
            let other = match *index.meaning(file, expr) {
                [Value::Module(other)] => other,
                _ if is_globals => file,
                _ => continue,
            };
            let taken = parent.and_then(|parent| match module[parent].kind {
                ExprKind::Attribute { name, .. } => Some(module.slice(name)).filter(|_| !is_globals),
                ExprKind::Index { key, .. } => module.plain_text(key),
                ExprKind::Call(call) => module.plain_text(module.arg(&module[call], 1, "")?),
                _ => None,
            });
            let targets = match taken {
                Some("__file__") => vec![Node::Program(other)],
                Some(name) if parent.is_some_and(|it| module.as_attribute(it).is_some()) => {
                    fallback_of(index, other, name).into_iter().collect()
                }
                _ => definitions(index, other)
                    .filter(|&it| taken.is_none_or(|name| index[it].name == name))
                    .map(Node::Symbol)
                    .collect(),
            };
            self.add(Node::holding(index, file, expr), Reason::Name, targets, Some(expr));
        }
    }

    /// The classes, and objects of classes, that are given to a library.
    fn add_escapes(&mut self) {
        let (index, module, file) = (self.index, self.module, self.file);
        let is_library = |value: &Value| {
            value
                .external()
                .is_some_and(|name| !name.starts_with("typing") && (!stdlib::is_builtin(name) || name == "dict"))
        };
        let calls = module.calls.iter().flat_map(|call| {
            let is_taken = index.callees(file, call).iter().any(is_library);
            let stream = module.keyword_arg(call, "file").filter(|_| module.source(call.callee) == "print");
            call.args.iter().filter(move |_| is_taken).map(|arg| arg.value).chain(stream)
        });
        let is_of_library = |write: &&Write| {
            module.as_attribute(write.target).is_some_and(|(object, _)| index.external(file, object).is_some())
        };
        let assigned = module.writes.iter().filter(is_of_library).filter_map(|write| write.value);
        for given in calls.chain(assigned).flat_map(|arg| module.one_or_many(arg)) {
            // A parameter holds what the callers pass.
            let passed = |(file, expr): (FileId, ExprId)| {
                let parameter =
                    index.module(file).as_variable(expr).filter(|_| index.module(file).receiver_class(expr).is_none());
                let function =
                    parameter.and_then(|it| index.module(file).as_param(it)).map(|(id, _)| SymbolRef { file, id });
                let called =
                    function.map(|it| index.parent(it).filter(|_| index[it].short_name() == "__init__").unwrap_or(it));
                let usages = called.into_iter().flat_map(|called| index.calls_of(called));
                usages.flat_map(move |usage| {
                    index
                        .arguments(usage)
                        .filter(move |(it, _)| Some(it.variable) == parameter)
                        .map(|(_, arg)| (usage.file, arg))
                })
            };
            for (file, expr) in reachable([(file, given)], passed) {
                let class_of = |value: &Value| match *value {
                    Value::Instance(class) | Value::Items(class) | Value::Symbol(class) => Some(class),
                    _ => None,
                };
                let classes = index
                    .meaning(file, expr)
                    .iter()
                    .filter_map(class_of)
                    .filter(|&it| index[it].kind == SymbolKind::Class);
                let link = |class| Link {
                    from: Node::holding(index, file, expr),
                    to: Node::Escaped(class),
                    reason: Reason::Escapes,
                    line: Some(index.module(file).name_line(expr)),
                };
                self.links.extend(classes.map(link));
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
            let submodules = index.import_meaning(file, ImportId(id)).iter();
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
            start_of(index, file).into_iter().map(|node| node.symbol().map_or(Node::Module(file), Node::Symbol));
        self.add(Node::Program(file), Reason::Runs, starts, None);
        let tests = &self.code.tests.of_file(file).tests;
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

    /// What comes with a symbol: its module, and the members that no code has to name.
    fn add_parts(&mut self, symbol: SymbolRef) {
        let (index, node) = (self.index, Node::Symbol(symbol));
        self.add(node, Reason::Imports, [Node::Module(symbol.file)], None);
        // A call of a function with overloads, or a use of a property with a setter, names only one of its definitions.
        let namesakes = index.parent(symbol).into_iter().flat_map(|class| index.files.members(class));
        let namesakes = namesakes
            .filter(|&other| index[symbol].kind == SymbolKind::Property && index[other].name == index[symbol].name);
        self.add(node, Reason::Implies, namesakes.map(Node::Symbol), None);
        if self.is_registered(symbol) {
            self.add(Node::Module(symbol.file), Reason::Registers, [node], index[symbol].decorators.first().copied());
            self.add(Node::Module(symbol.file), Reason::Registers, [Node::Escaped(symbol)], None);
        }
        if index[symbol].form() == Form::Impl {
            return self.add_impl(symbol);
        }
        self.add(
            node,
            Reason::Implies,
            index.parent(symbol).filter(|&it| index[it].form() == Form::Impl).map(Node::Symbol),
            None,
        );
        if index[symbol].kind != SymbolKind::Class {
            return;
        }
        for member in index.files.members(symbol).filter(|&member| !index[member].is_local) {
            let (name, is_function) = (index[member].short_name(), index[member].kind.is_function());
            let reason = match () {
                _ if name == SUBCLASS_HOOK => continue,
                _ if is_special(name) || !is_function => Reason::Implies,
                // Such as a validator, or a callback that a library knows by its decorator.
                _ if index.decorator_names(member).any(is_third_party) => Reason::Escapes,
                _ => continue,
            };
            self.add(node, reason, [Node::Symbol(member)], None);
        }
        let methods = index.classes_above(symbol).flat_map(|class| index.methods(class));
        let methods = methods.filter(|&method| !is_special(index[method].short_name())).collect_vec();
        let is_subclass = has_active_base(index, symbol);
        // An object with very many methods is not made to a library's protocol, so only those count that nothing else explains.
        let may_be_called = |&&method: &&SymbolRef| {
            is_subclass || methods.len() <= LARGEST_PROTOCOL || self.code.calls.callers(method).next().is_none()
        };
        self.add(
            Node::Escaped(symbol),
            Reason::Escapes,
            methods.iter().filter(may_be_called).copied().map(Node::Symbol),
            None,
        );
        self.add(node, Reason::Escapes, is_subclass.then_some(Node::Escaped(symbol)), None);
    }

    /// The methods of another crate's trait, such as `Drop` or `Display`, run wherever the type is in use.
    fn add_impl(&mut self, block: SymbolRef) {
        let index = self.index;
        let is_foreign = !index[block].bases.is_empty() && index.own_traits(block).next().is_none();
        let members = index.files.members(block).filter(|&member| is_foreign || !index[member].kind.is_function());
        let subject = index.implemented_type(block).map_or(Node::Module(block.file), Node::Symbol);
        self.add(subject, Reason::Implies, members.map(Node::Symbol), None);
    }

    /// Whether defining it may hand it to a table or a library, so that it runs though no code names it.
    fn is_registered(&self, symbol: SymbolRef) -> bool {
        let (index, module) = (self.index, self.module);
        if module.language != Language::Python || index.parent(symbol).is_some() {
            return false;
        }
        let stores = |function: SymbolRef| {
            let inside = index.module(function.file);
            let is_item = |write: &Write| matches!(inside[write.target].kind, ExprKind::Index { .. });
            let is_storing =
                |call: &Call| inside.last_name(call.callee).is_some_and(|name| STORING_METHODS.contains(&name));
            inside.writes_in(function.id).iter().any(is_item) || inside.calls_in(function.id).iter().any(is_storing)
        };
        let is_unexplained = || {
            let is_named =
                index.graph.uses_of(symbol).iter().any(|usage| !usage.is_in_test || index[symbol.file].is_test);
            !is_named && self.code.calls.handovers(symbol).is_empty() && index.family(symbol).is_none()
        };
        let registers = |&decorator: &ExprId| {
            let own = index.symbol(symbol.file, module.without_call(decorator));
            match (index.decorator_name(symbol.file, decorator), own) {
                (Some(name), _) if name.contains("()") || name.ends_with("register") => true,
                (Some(name), _) => is_third_party(name) && is_unexplained(),
                (None, Some(own)) => index[own].parent.is_some() || stores(own),
                (None, None) => true,
            }
        };
        let lists_subclasses = |class: SymbolRef| {
            let has_own_metaclass = index[class]
                .bases
                .iter()
                .any(|it| it.keyword.is_some() && index.symbol(class.file, it.value).is_some());
            has_own_metaclass || index.module(class.file).text.contains("__subclasses__()")
        };
        index[symbol].decorators.iter().any(registers)
            || index.method(symbol, SUBCLASS_HOOK).is_some_and(stores)
            || index.classes_above(symbol).any(lists_subclasses)
    }
}

/// The `__getattr__` of a module that does not itself have `name`.
fn fallback_of(index: &Index, file: FileId, name: &str) -> Option<Node> {
    let id =
        index[file].definition(None, "__getattr__").filter(|_| index[file].variable(MODULE_BLOCK, name).is_none())?;
    Some(Node::Symbol(SymbolRef { file, id }))
}

/// Whether a library's class is among its ancestors, and so may call any of its methods.
fn has_active_base(index: &Index, class: SymbolRef) -> bool {
    index
        .external_bases(class)
        .any(|base| !stdlib::is_builtin(base) && !INERT_BASES.iter().any(|it| base.starts_with(it)))
}

fn is_third_party(name: &str) -> bool {
    let package = name.split('.').next().unwrap_or(name);
    !stdlib::contains(package) && !stdlib::is_builtin(name) && !matches!(package, "pytest" | "typing_extensions")
}
