//! What a test reaches through its helpers, `setUp` and fixtures.

use super::collect::is_test_case;
use super::marks::{classes_around, mark_expressions};
use super::test::Test;
use crate::flow::CallGraph;
use crate::index::python::pytest::fixtures;
use crate::index::{Fixture, Index, SymbolRef, UseKind};
use crate::model::*;
use crate::prelude::*;

const PYTEST_METHODS: [&str; 4] = ["setup_method", "setup_class", "teardown_method", "teardown_class"];
const UNITTEST_METHODS: [&str; 7] =
    ["setUp", "setUpClass", "asyncSetUp", "setUpTestData", "tearDown", "tearDownClass", "asyncTearDown"];
const AROUND_MODULE: [&str; 4] = ["setUpModule", "setup_module", "tearDownModule", "teardown_module"];
const AROUND_FUNCTION: [&str; 2] = ["setup_function", "teardown_function"];

/// The methods and functions that the runner calls before and after `test`.
pub fn setup_and_teardown(index: &Index, test: &Test) -> Vec<SymbolRef> {
    let methods = test.class.into_iter().flat_map(|class| {
        let of_unittest = UNITTEST_METHODS.iter().filter(move |_| is_test_case(index, class));
        of_unittest.chain(&PYTEST_METHODS).filter_map(move |name| index.method(class, name))
    });
    let functions = AROUND_MODULE.iter().chain(AROUND_FUNCTION.iter().filter(|_| test.class.is_none()));
    let functions =
        functions.filter_map(|name| Some(SymbolRef { file: test.file, id: index[test.file].definition(None, name)? }));
    methods.chain(functions).collect()
}

/// A test, helper or fixture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Holder {
    pub function: SymbolRef,
    is_automatic: bool,
}

/// What a holder runs.
struct Targets {
    test_code: Vec<SymbolRef>,
    tested: Vec<SymbolRef>,
    /// The fixtures that it fetches with `getfixturevalue`.
    fetched: Vec<String>,
}

/// Remembers the targets of each holder, since many tests share one.
pub struct Helpers<'i> {
    index: &'i Index,
    calls: &'i CallGraph,
    targets: FxHashMap<Holder, Targets>,
}

impl<'i> Helpers<'i> {
    pub fn new(index: &'i Index, calls: &'i CallGraph) -> Self {
        Helpers { index, calls, targets: FxHashMap::default() }
    }

    fn targets(&mut self, holder @ Holder { function, is_automatic }: Holder) -> &Targets {
        let (index, module) = (self.index, self.index.module(function.file));
        self.targets.entry(holder).or_insert_with(|| {
            let all = run_by(index, self.calls, function, is_automatic).into_iter().unique();
            let (test_code, mut tested): (Vec<_>, Vec<_>) = all.partition(|&target| index.is_test_code(target));
            // A fixture may itself be part of the product.
            tested.extend((!index.is_test_code(function)).then_some(function));
            let entered = |target: SymbolRef| match index[target].kind {
                SymbolKind::Class => index.method(target, "__init__"),
                _ => Some(target),
            };
            let calls = module.calls_in(function.id).iter();
            let fetches = calls.filter(|call| module.last_name(call.callee) == Some("getfixturevalue"));
            let fetched =
                fetches.filter_map(|call| index.constant_text(function.file, module.arg(call, 0, "argname")?));
            Targets {
                test_code: test_code.into_iter().filter_map(entered).collect(),
                tested,
                fetched: fetched.map(str::to_owned).collect(),
            }
        })
    }

    /// For each of `tests`, which share a file and a class: the test and the helpers and fixtures that it runs.
    pub fn holders_of(&mut self, tests: &[Test]) -> Vec<Vec<Holder>> {
        walk_each(self.index, tests, |mut walk| {
            walk.finish(self);
            walk.holders.into_iter().map(as_holder).collect()
        })
    }

    /// The symbols outside test code that one of the holders found so far uses.
    pub fn used_by(&self, holder: Holder) -> impl Iterator<Item = SymbolRef> {
        self.targets.get(&holder).into_iter().flat_map(|targets| &targets.tested).copied()
    }
}

fn as_holder((function, fixture): (SymbolRef, Option<&Fixture>)) -> Holder {
    Holder { function, is_automatic: fixture.is_some_and(|fixture| fixture.is_automatic) }
}

/// Walks the test code that one test runs.
struct Walk<'i> {
    index: &'i Index,
    test: &'i Test,
    visible: &'i [&'i Fixture],
    /// The names that `parametrize` fills, which hide fixtures.
    parametrized: Vec<&'i str>,
    /// The test, helpers and fixtures found so far, each with its [`Fixture`] if it is one.
    holders: Vec<(SymbolRef, Option<&'i Fixture>)>,
    seen: FxHashSet<SymbolRef>,
}

impl<'i> Walk<'i> {
    fn new(index: &'i Index, test: &'i Test, visible: &'i [&'i Fixture], around: &[SymbolRef]) -> Self {
        let mut walk =
            Walk { index, test, visible, parametrized: Vec::new(), holders: Vec::new(), seen: FxHashSet::default() };
        walk.add(test.function, None);
        if !visible.is_empty() {
            let automatic = visible.iter().filter(|fixture| fixture.is_automatic).map(|fixture| fixture.name.as_str());
            let mut used: Vec<&str> = automatic.collect();
            used.extend(index.files.runner.of(&index[test.file].path).options.list("usefixtures", &[]));
            for (file, mark) in mark_expressions(index, test) {
                let module = index.module(file);
                walk.parametrized.extend(fixtures::parametrized_names(module, mark));
                let call = module.as_call(mark).filter(|call| module.last_name(call.callee) == Some("usefixtures"));
                used.extend(
                    call.iter().flat_map(|call| &call.args).filter_map(|arg| index.constant_text(file, arg.value)),
                );
            }
            used.into_iter().for_each(|name| walk.request(name, test.function));
        }
        around.iter().for_each(|&function| walk.add(function, None));
        walk
    }

    fn add(&mut self, holder: SymbolRef, fixture: Option<&'i Fixture>) {
        if self.seen.insert(holder) {
            self.holders.push((holder, fixture));
        }
    }

    fn request(&mut self, name: &str, asker: SymbolRef) {
        let fixture = fixtures::chosen(self.visible.iter().copied(), name, asker);
        if let Some(fixture) = fixture.filter(|_| !self.parametrized.contains(&name)) {
            self.add(fixture.function, Some(fixture));
        }
    }

    /// Adds all the test code that the holders lead to.
    fn finish(&mut self, helpers: &mut Helpers) {
        let mut next = 0;
        while let Some(&(holder, fixture)) = self.holders.get(next) {
            next += 1;
            let targets = helpers.targets(as_holder((holder, fixture)));
            targets.test_code.iter().for_each(|&target| self.add(target, None));
            if !self.visible.is_empty() {
                self.request_parameters(holder, fixture.is_some());
                targets.fetched.iter().for_each(|name| self.request(name, holder));
            }
        }
    }

    fn request_parameters(&mut self, holder: SymbolRef, is_fixture: bool) {
        let (index, module) = (self.index, self.index.module(holder.file));
        // pytest passes no fixtures to the methods of a `TestCase`.
        if is_fixture
            || (holder == self.test.function && !self.test.class.is_some_and(|class| is_test_case(index, class)))
        {
            let params = fixtures::fixture_params(module, &index[holder]);
            params.for_each(|param| self.request(&param.name, holder));
        }
    }
}

/// What `holder` calls or may call, passes on, reads as a property, or requests over HTTP.
fn run_by(index: &Index, calls: &CallGraph, holder: SymbolRef, is_automatic: bool) -> Vec<SymbolRef> {
    let runs = index.uses_in(holder).iter().filter(|found| match found.kind {
        UseKind::Call | UseKind::Decorates | UseKind::Subclassed => index[found.target].form() != Form::Variant,
        UseKind::Passed => index[found.target].kind.is_function(),
        UseKind::Read => index[found.target].kind == SymbolKind::Property,
        UseKind::Mention => false,
    });
    // An autouse fixture's conditional calls, such as cleaning up a leak, say nothing about each test.
    let module = index.module(holder.file);
    let is_always = move |expr: ExprId| {
        module.enclosing_in_body(module[expr].block).all(|kind| matches!(kind, BlockKind::With(_) | BlockKind::Try(_)))
    };
    // A test of a base class's method says nothing about the overrides.
    let followed = calls.calls_in(index, holder).iter().filter(|edge| !edge.is_override());
    let all = chain!(
        runs.map(|found| (found.expr, found.target)),
        followed.map(|edge| (edge.expr, edge.target)),
        index.routes().requested_by(holder)
    );
    all.filter(|&(expr, _)| !is_automatic || is_always(expr)).map(|(_, target)| target).collect()
}

/// Whether the tests of `class` run under decorators or between set-up and tear-down methods.
pub fn has_setup(index: &Index, class: SymbolRef) -> bool {
    let mut names = UNITTEST_METHODS.iter().chain(&PYTEST_METHODS).chain(&["setup"]);
    !index[class].decorators.is_empty() || names.any(|name| index.method(class, name).is_some())
}

/// Calls `read` with a walk for each of `tests`, which share a file and a class.
fn walk_each<T>(index: &Index, tests: &[Test], mut read: impl FnMut(Walk) -> T) -> Vec<T> {
    let has_fixtures = index.module(tests[0].file).language == Language::Python;
    let fixtures = fixtures::visible(&index.files, tests[0].file, classes_around(index, &tests[0]));
    let visible = fixtures.filter(|_| has_fixtures).collect_vec();
    let around = setup_and_teardown(index, &tests[0]);
    tests.iter().map(|test| read(Walk::new(index, test, &visible, &around))).collect()
}

/// The fixtures and the set-up and tear-down functions that the runner calls for the `tests` of a file.
pub fn support_of(index: &Index, calls: &CallGraph, tests: &[Test]) -> Vec<SymbolRef> {
    let mut helpers = Helpers::new(index, calls);
    let mut support = |mut walk: Walk| {
        // A string may name a fixture that `getfixturevalue` is given through a variable.
        let (module, test) = (index.module(walk.test.function.file), walk.test.function);
        index[test].expr_ids().filter_map(|expr| module.plain_text(expr)).for_each(|name| walk.request(name, test));
        let started = walk.holders.len();
        walk.finish(&mut helpers);
        let holders = walk.holders.iter().enumerate();
        holders
            .filter(|(at, (_, fixture))| *at < started || fixture.is_some())
            .map(|(_, (holder, _))| *holder)
            .collect_vec()
    };
    tests
        .chunk_by(|a, b| a.class == b.class)
        .flat_map(|tests| walk_each(index, tests, &mut support))
        .flatten()
        .unique()
        .collect()
}
