//! A test as a script of its own: its imports, the helpers that it names, its fixtures written out, and its body.

use super::examples::import_line;
use crate::facts::examples::CallExample;
use crate::facts::prelude::*;
use crate::index::Fixture;
use crate::index::python::pytest::fixtures;
use crate::knowledge::stdlib;
use crate::testing::{Test, setup_and_teardown};

const MOST_SUBJECTS: usize = 10;
const TESTS_A_SUBJECT: usize = 8;
const MOST_LINES: usize = 30;
const MOST_HELPERS: usize = 6;
/// Signs of code that an excerpt would alter, or that depends on being in a function or in an imported module.
const DOUBTS: [&str; 12] = [
    "nonlocal ",
    "locals()",
    "globals()",
    "__module__",
    "__qualname__",
    "getsource",
    "pickle",
    "skip",
    "xfail",
    "sys.argv",
    "://",
    "from .",
];

/// The test that best shows one of `subjects`, of which the first matter most.
pub fn best<'c>(cx: &Context<'c>, subjects: &[SymbolRef]) -> Option<CallExample<'c>> {
    let mut excerpt = None;
    let with_tests =
        subjects.iter().map(|&subject| (subject, candidates(cx, subject))).filter(|(_, tests)| !tests.is_empty());
    for (subject, tests) in with_tests.take(MOST_SUBJECTS) {
        for test in tests {
            let Some(example) = example(cx, subject, test, excerpt.is_some()) else { continue };
            if example.is_runnable {
                return Some(example);
            }
            excerpt = excerpt.or(Some(example).filter(|example| example.unbound.len() <= 2));
        }
    }
    excerpt
}

/// The tests that use `subject` themselves and assert something: first those named after it, and then the plainest.
fn candidates<'c>(cx: &Context<'c>, subject: SymbolRef) -> Vec<&'c Test> {
    let (index, tests) = (cx.index, cx.code.tests());
    let reaching = tests.reaching(subject).filter(|(_, through)| through.is_none()).map(|(test, _)| test);
    let reads = index.graph.uses_of(subject).iter().filter(|usage| usage.is_in_test && usage.kind == UseKind::Read);
    let reading = reads
        .filter_map(|usage| tests.of_file(usage.file).tests.iter().find(|test| Some(test.function) == usage.user()));
    let text = |test: &Test| index.module(test.function.file).slice(index[test.function].span);
    let name = index[subject].short_name().replace('_', "").to_lowercase();
    let rank = |test: &&Test| {
        let is_named = test.name.replace('_', "").to_lowercase().contains(&name);
        let expects_failure = text(test).contains("raises") || text(test).contains("Raises");
        (
            !test.marks.is_empty(),
            expects_failure,
            !is_named,
            index[test.function].size().max(32).ilog2(),
            test.name.len() / 8,
        )
    };
    let fit = reaching.chain(reading).filter(|test| {
        test.file != cx.file && index[test.function].decorators.is_empty() && text(test).contains("assert")
    });
    fit.unique_by(|test| test.function).sorted_by_cached_key(rank).take(TESTS_A_SUBJECT).collect()
}

fn example<'c>(cx: &Context<'c>, subject: SymbolRef, test: &'c Test, must_run: bool) -> Option<CallExample<'c>> {
    let index = cx.index;
    let statements = index.module(test.function.file).statements_in(index[test.function].span);
    // One of them may be the docstring.
    if statements.len() > MOST_LINES + 1 || (must_run && !can_run_alone(cx, test)) {
        return None;
    }
    let visible = fixtures::visible(&index.files, test.file, Vec::from_iter(test.class)).collect_vec();
    let (imports, helpers, unbound, requested) = Default::default();
    let mut script = Script { index, visible, imports, helpers, unbound, requested, is_doubtful: false };
    let is_test_case = test.class.is_some_and(|class| !index[class].bases.is_empty());
    let body = if is_test_case { script.as_class(test)? } else { script.as_statements(test)? };
    let imports = non_empty(script.imports.iter().sorted_by_key(|line| line.starts_with("from")).join("\n"));
    let code = chain!(imports, script.helpers.values().map(|(_, text)| text.clone()), [body]).join("\n\n");
    let is_runnable = script.unbound.is_empty()
        && !script.is_doubtful
        && can_run_alone(cx, test)
        && !DOUBTS.iter().any(|sign| code.contains(sign))
        && !script.visible.iter().any(|fixture| fixture.is_automatic && prepares(index, fixture.function));
    let place = cx.code.place(test.function.file, index[test.function].header.start);
    // Moving a string of several lines to the margin would change it.
    let is_fit = !["\"\"\"", "'''"].iter().any(|quotes| code.contains(quotes))
        && (is_runnable || !must_run)
        && code.lines().filter(|line| !line.is_empty()).count() <= MOST_LINES
        && crate::analyze::python::is_valid(&code);
    is_fit.then(|| CallExample { callee: cx.name(subject), place, code, is_runnable, unbound: script.unbound })
}

/// Whether the test runs without a mark, and without any call that its module makes on import.
fn can_run_alone(cx: &Context, test: &Test) -> bool {
    let (module, own) = (cx.index.module(test.file), cx.code.tests().of_file(test.file));
    let does_work = |it: &Statement| {
        it.block == MODULE_BLOCK && matches!(it.kind, StatementKind::Expression(expr) if module.as_call(expr).is_some())
    };
    test.marks.is_empty()
        && own.uncollected.as_ref().is_none_or(|(reason, _)| *reason == crate::index::Uncollected::LeftToUnittest)
        && !module.statements.iter().any(does_work)
}

/// Whether a fixture does anything before the test that the test may rely on, and does not only clean up after it.
fn prepares(index: &Index, fixture: SymbolRef) -> bool {
    let module = index.module(fixture.file);
    let before = index[fixture].expr_ids().take_while(|&expr| !module.source(expr).starts_with("yield")).last();
    let is_early = |expr: ExprId| Some(expr) <= before;
    let is_shared = |target: ExprId| {
        module.as_variable(module.chain_root(target)).is_some_and(|it| module[it].scope == MODULE_BLOCK)
    };
    let patches = |call: &Call| {
        matches!(module.last_name(call.callee), Some("setenv" | "setattr" | "patch" | "object" | "chdir"))
            && module.conditions(module[call.expr].block).is_empty()
    };
    index.uses_in(fixture).iter().any(|usage| is_early(usage.expr) && !index.is_test_code(usage.target))
        || module.writes_in(fixture.id).iter().any(|write| is_early(write.target) && is_shared(write.target))
        || module.calls_in(fixture.id).iter().any(|call| is_early(call.expr) && patches(call))
}

struct Script<'c> {
    index: &'c Index,
    visible: Vec<&'c Fixture>,
    imports: BTreeSet<String>,
    /// By name, the module-level definitions that it needs, each after its own needs.
    helpers: IndexMap<&'c str, (FileId, String)>,
    unbound: BTreeSet<&'c str>,
    requested: FxHashSet<SymbolRef>,
    is_doubtful: bool,
}

impl<'c> Script<'c> {
    fn as_statements(&mut self, test: &Test) -> Option<String> {
        let (module, function) = (self.index.module(test.function.file), &self.index[test.function]);
        let uses_self = function.expr_ids().any(|expr| module.receiver_class(expr).is_some());
        if uses_self || function.is_async || function.is_generator || module.returns(test.function.id).next().is_some()
        {
            return None;
        }
        self.is_doubtful |= !setup_and_teardown(self.index, test).is_empty();
        let mut fixtures = Vec::new();
        self.request_for(test.function, &mut fixtures);
        self.bind_names(test.function.file, function.expr_ids());
        // Written out, they share one scope.
        let locals = |function: SymbolRef| {
            let (module, symbol) = (self.index.module(function.file), &self.index[function]);
            let assigned =
                module.writes_in(function.id).iter().filter(|it| Some(module[it.target].block) == symbol.body);
            assigned.filter(|it| module.as_variable(it.target).is_some()).map(|it| module.source(it.target)).unique()
        };
        fixtures
            .iter()
            .map(|(_, fixture)| *fixture)
            .chain([test.function])
            .flat_map(locals)
            .all_unique()
            .then_some(())?;
        let body = body_of(module, function)?;
        fixtures.into_iter().rev().try_fold(body, |inner, (name, fixture)| around(self.index, fixture, name, &inner))
    }

    /// Adds the fixtures of `function` to `order`, each after those that it takes itself.
    fn request_for(&mut self, function: SymbolRef, order: &mut Vec<(&'c str, SymbolRef)>) {
        let index = self.index;
        for param in fixtures::fixture_params(index.module(function.file), &index[function]) {
            match fixtures::chosen(self.visible.iter().copied(), &param.name, function) {
                Some(fixture) if self.requested.len() > MOST_HELPERS || !self.requested.insert(fixture.function) => {
                    self.is_doubtful |= self.requested.len() > MOST_HELPERS;
                }
                Some(fixture) => {
                    self.request_for(fixture.function, order);
                    let symbol = &index[fixture.function];
                    let inside = symbol
                        .expr_ids()
                        .filter(|&expr| index.module(fixture.function.file).start_of(expr) > symbol.header.end);
                    self.bind_names(fixture.function.file, inside);
                    self.is_doubtful |= symbol.is_async || symbol.parent.is_some();
                    order.push((&param.name, fixture.function));
                }
                None => _ = self.unbound.insert(&param.name),
            }
        }
    }

    /// The class with only what the test needs, and the call that runs it.
    fn as_class(&mut self, test: &Test) -> Option<String> {
        let class = test
            .class
            .filter(|&class| self.index.parent(test.function) == Some(class) && self.index[class].parent.is_none())?;
        let (index, module) = (self.index, self.index.module(class.file));
        let used = |member: SymbolRef| {
            let names = index[member].expr_ids().filter_map(|expr| module.own_attribute(expr));
            names.filter_map(|(_, name)| index.files.member(class, name)).collect_vec()
        };
        let (around, outside): (Vec<_>, Vec<_>) =
            setup_and_teardown(index, test).into_iter().partition(|&it| index.parent(it) == Some(class));
        let members = reachable(around.into_iter().chain([test.function]), used).into_iter().sorted().collect_vec();
        self.is_doubtful |= !outside.is_empty() || !index[class].decorators.is_empty();
        self.bind_names(class.file, index[class].bases.iter().flat_map(|base| module.subtree(base.value)));
        let margin = " ".repeat(module.column_at(index[test.function].span.start));
        let mut lines = vec![module.excerpt(index[class].header) + ":"];
        for member in members {
            self.bind_names(
                class.file,
                index[member].value.into_iter().flat_map(|value| module.subtree(value)).chain(index[member].expr_ids()),
            );
            lines.extend(without_docstring(module, &index[member]).lines().map(|line| format!("{margin}{line}")));
        }
        let is_unittest = index.external_bases(class).any(|base| base.starts_with("unittest."));
        self.is_doubtful |= !is_unittest;
        self.imports.extend(is_unittest.then(|| "import unittest".to_owned()));
        Some(lines.join("\n") + &optional(is_unittest, "\n\nunittest.main()"))
    }

    fn bind_names(&mut self, file: FileId, exprs: impl Iterator<Item = ExprId>) {
        let module = self.index.module(file);
        for expr in exprs.filter(|&expr| !module.is_target(expr)) {
            let is_bound = match (module[expr].kind, module.source(expr)) {
                (ExprKind::Name(None), name @ "__file__") => {
                    self.add_helper(name, file, format!("{name} = {:?}", self.index[file].path))
                }
                (ExprKind::Name(None), name) => stdlib::is_builtin(name) && name != "__name__",
                (ExprKind::Name(Some(variable)), name) if module[variable].scope == MODULE_BLOCK => {
                    self.bind_global(file, variable, name)
                }
                _ => true,
            };
            self.unbound.extend((!is_bound).then(|| module.source(expr)));
        }
    }

    fn bind_global(&mut self, file: FileId, variable: VariableId, name: &'c str) -> bool {
        let module = self.index.module(file);
        let import = |binding: &Binding| {
            if let Source::Import(id) = binding.source { import_line(self.index, file, id) } else { None }
        };
        if let Some(lines) = module[variable].bindings.iter().map(import).collect::<Option<Vec<_>>>() {
            self.is_doubtful |= lines.iter().any(|(_, is_doubtful)| *is_doubtful);
            self.imports.extend(lines.into_iter().map(|(line, _)| line));
            return true;
        }
        let [Binding { symbol: Some(id), block: MODULE_BLOCK, .. }] = module[variable].bindings[..] else {
            return false;
        };
        let symbol = &module[id];
        let is_filled = |statement: &Statement| {
            let rest = module.slice(statement.span).strip_prefix(name).filter(|_| statement.block == MODULE_BLOCK);
            rest.is_some_and(|rest| rest.starts_with(['.', '[']))
        };
        if module.statements.iter().any(is_filled) || symbol.size() > 200 || self.requested.len() > 2 * MOST_HELPERS {
            return false;
        } else if self.requested.insert(SymbolRef { file, id }) {
            self.bind_names(
                file,
                symbol.value.into_iter().flat_map(|value| module.subtree(value)).chain(symbol.expr_ids()),
            );
            return self.add_helper(name, file, without_docstring(module, symbol));
        }
        true
    }

    /// False if another file has taken the name.
    fn add_helper(&mut self, name: &'c str, file: FileId, text: String) -> bool {
        self.helpers.entry(name).or_insert((file, text)).0 == file
    }
}

/// The statements of a function, without its docstring. None if they share a line with its header.
fn body_of(module: &Module, function: &Symbol) -> Option<String> {
    let after = function.doc_span.unwrap_or(function.header).end;
    let rest = module.slice(Span { start: after, ..function.span }).split_once('\n')?.1.trim_start();
    non_empty(module.excerpt(Span { start: function.span.end - rest.len() as u32, ..function.span }))
}

fn without_docstring(module: &Module, symbol: &Symbol) -> String {
    let Some(doc) = symbol.doc_span.filter(|doc| doc.end < symbol.span.end) else { return module.excerpt(symbol.span) };
    let parts = [Span { end: doc.start, ..symbol.span }, Span { start: doc.end, ..symbol.span }];
    module.at_margin(symbol.span, &parts.map(|part| module.without_comments(part)).concat())
}

/// The body of a fixture, with `inner` where it returns or yields its value.
fn around(index: &Index, fixture: SymbolRef, name: &str, inner: &str) -> Option<String> {
    let (module, symbol) = (index.module(fixture.file), &index[fixture]);
    let is_own = |statement: &&Statement| module[statement.block].symbol == Some(fixture.id);
    let gives = |statement: &&Statement| {
        ["return", "yield"].contains(&module.slice(statement.span).split(' ').next().unwrap_or_default())
    };
    let mut exits = module.statements_in(symbol.span).iter().filter(is_own).filter(gives);
    let body = body_of(module, symbol)?;
    let Some(exit) = exits.next() else { return Some(format!("{body}\n{inner}")) };
    let written = module.excerpt(exit.span);
    let is_plain =
        exits.next().is_none() && module.conditions(exit.block).is_empty() && !written.starts_with("yield from");
    let lines = body.lines().collect_vec();
    let at = lines.iter().rposition(|line| Some(line.trim_start()) == written.lines().next()).filter(|_| is_plain)?;
    let margin = &lines[at][..lines[at].len() - lines[at].trim_start().len()];
    let assignment =
        written.split_once(' ').filter(|(_, value)| *value != name).map(|(_, value)| format!("{name} = {value}"));
    let middle =
        chain(assignment.iter().flat_map(|text| text.lines()), inner.lines()).map(|line| format!("{margin}{line}"));
    let (before, after) = (&lines[..at], lines.get(at + written.lines().count()..)?);
    Some(chain!(before.iter().map(ToString::to_string), middle, after.iter().map(ToString::to_string)).join("\n"))
}
