//! Test functions, and what each reaches through its helpers, `setUp` and fixtures.

mod collect;
mod fixtures;
mod marks;
mod names;
mod options;
mod patterns;
mod settings;
mod test_files;

pub use fixtures::{Fixture, add_fixtures, asks_for_fixture, fixture_for};
pub use marks::Mark;
pub use settings::{RunnerSettings, Uncollected};
pub use test_files::{is_named_as_test, is_test_folder};

use super::reading::{Aspect, note};
use super::{FileId, Index, SymbolRef, UseKind};
use crate::model::*;
use rustc_hash::{FxHashMap, FxHashSet};

const PYTEST_METHODS: [&str; 4] = ["setup_method", "setup_class", "teardown_method", "teardown_class"];
const UNITTEST_METHODS: [&str; 7] =
    ["setUp", "setUpClass", "asyncSetUp", "setUpTestData", "tearDown", "tearDownClass", "asyncTearDown"];
const AROUND_MODULE: [&str; 4] = ["setUpModule", "setup_module", "tearDownModule", "teardown_module"];
const AROUND_FUNCTION: [&str; 2] = ["setup_function", "teardown_function"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Test {
    /// The file in which the runner finds it.
    pub file: FileId,
    pub class: Option<SymbolRef>,
    pub function: SymbolRef,
    /// The variable under which that file imports or aliases the function or outermost class, if renamed.
    alias: Option<(FileId, VariableId)>,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Reach {
    pub test: Test,
    /// The helper, `setUp` or fixture that contains the use. None if the test itself does.
    pub through: Option<SymbolRef>,
}

#[derive(Default)]
pub struct Tests {
    reaches: FxHashMap<SymbolRef, Vec<Reach>>,
    by_file: Vec<Vec<Test>>,
    module_skips: FxHashMap<FileId, ExprId>,
}

impl Tests {
    pub fn new(index: &Index) -> Tests {
        let by_file: Vec<Vec<Test>> = index.files.ids().map(|file| collect::collect(index, file)).collect();
        let mut reaches: FxHashMap<SymbolRef, Vec<Reach>> = FxHashMap::default();
        for alike in by_file.iter().flat_map(|tests| tests.chunk_by(|a, b| a.class == b.class)) {
            let (file, is_rust) = (alike[0].file, index.module(alike[0].file).is_rust());
            let visible = fixtures::visible(&index.files, file, index.classes_around(alike[0])).filter(|_| !is_rust);
            let (visible, around): (Vec<&Fixture>, _) = (visible.collect(), run_around(index, alike[0]));
            for &test in alike {
                for (target, holder) in Walk::new(index, test, &visible, &around).reached() {
                    let through = Some(holder).filter(|&it| it != test.function);
                    reaches.entry(target).or_default().push(Reach { test, through });
                }
            }
        }
        let with_tests = by_file.iter().filter_map(|tests| Some(tests.first()?.file));
        let module_skips = with_tests.filter_map(|file| Some((file, index.find_module_skip(file)?))).collect();
        Tests { reaches, by_file, module_skips }
    }

    pub fn module_skip(&self, file: FileId) -> Option<ExprId> {
        note(file, Aspect::Content);
        self.module_skips.get(&file).copied()
    }

    pub fn in_file(&self, file: FileId) -> &[Test] {
        note(file, Aspect::Content);
        &self.by_file[file.0 as usize]
    }

    pub fn has_tests(&self, file: FileId) -> bool {
        !self.in_file(file).is_empty()
    }

    /// The tests that use `symbol` themselves or through test code, by file and position.
    pub fn reaching(&self, symbol: SymbolRef) -> &[Reach] {
        note(symbol.file, Aspect::Users);
        self.reaches.get(&symbol).map_or(&[], Vec::as_slice)
    }
}

/// The methods and functions that the runner calls before and after `test`.
fn run_around(index: &Index, test: Test) -> Vec<SymbolRef> {
    let methods = test.class.into_iter().flat_map(|class| {
        let of_unittest = UNITTEST_METHODS.iter().filter(move |_| index.is_test_case(class));
        of_unittest.chain(&PYTEST_METHODS).filter_map(move |name| index.method(class, name))
    });
    let functions = AROUND_MODULE.iter().chain(AROUND_FUNCTION.iter().filter(|_| test.class.is_none()));
    let functions =
        functions.filter_map(|name| Some(SymbolRef { file: test.file, id: index[test.file].definition(None, name)? }));
    methods.chain(functions).collect()
}

/// Walks the test code that one test runs.
struct Walk<'i> {
    index: &'i Index,
    test: Test,
    visible: &'i [&'i Fixture],
    /// The names that `parametrize` fills, which hide fixtures.
    parametrized: Vec<&'i str>,
    /// The test, helpers and fixtures found so far, each with its [`Fixture`] if it is one.
    holders: Vec<(SymbolRef, Option<&'i Fixture>)>,
    seen: FxHashSet<SymbolRef>,
}

impl<'i> Walk<'i> {
    fn new(index: &'i Index, test: Test, visible: &'i [&'i Fixture], around: &[SymbolRef]) -> Self {
        let mut walk =
            Walk { index, test, visible, parametrized: Vec::new(), holders: Vec::new(), seen: FxHashSet::default() };
        walk.add(test.function, None);
        if !visible.is_empty() {
            let automatic = visible.iter().filter(|it| it.is_automatic).map(|it| it.name.as_str());
            let mut used: Vec<&str> = automatic.collect();
            used.extend(index.files.runner.of(&index[test.file].path).options.list("usefixtures", &[]));
            for (file, mark) in index.mark_expressions(test) {
                let module = index.module(file);
                walk.parametrized.extend(fixtures::parametrized_names(module, mark));
                let call = module.as_call(mark).filter(|it| module.last_name(it.callee) == Some("usefixtures"));
                used.extend(call.iter().flat_map(|it| &it.args).filter_map(|arg| index.constant_text(file, arg.value)));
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

    /// The non-test symbols that the test reaches, each with the test code that uses it.
    fn reached(mut self) -> Vec<(SymbolRef, SymbolRef)> {
        let (index, mut reached, mut next) = (self.index, Vec::new(), 0);
        while let Some(&(holder, fixture)) = self.holders.get(next) {
            next += 1;
            if let Some(fixture) = fixture.filter(|it| !index.is_test_code(it.function)) {
                reached.push((fixture.function, self.test.function));
            }
            for target in run_by(index, holder, fixture.is_some_and(|it| it.is_automatic)) {
                if !index.is_test_code(target) {
                    reached.extend(self.seen.insert(target).then_some((target, holder)));
                } else if index[target].kind == SymbolKind::Class {
                    index.method(target, "__init__").into_iter().for_each(|init| self.add(init, None));
                } else {
                    self.add(target, None);
                }
            }
            if !self.visible.is_empty() {
                self.request_for(holder, fixture.is_some());
            }
        }
        reached
    }

    /// Requests the fixtures that `holder` takes as parameters, or fetches with `getfixturevalue`.
    fn request_for(&mut self, holder: SymbolRef, is_fixture: bool) {
        let (index, module) = (self.index, self.index.module(holder.file));
        // pytest passes no fixtures to the methods of a `TestCase`.
        if is_fixture || (holder == self.test.function && !self.test.class.is_some_and(|it| index.is_test_case(it))) {
            let params = fixtures::fixture_params(module, &index[holder]);
            params.for_each(|param| self.request(&param.name, holder));
        }
        let fetches =
            module.calls_in(holder.id).iter().filter(|it| module.last_name(it.callee) == Some("getfixturevalue"));
        let names = fetches.filter_map(|call| index.constant_text(holder.file, module.arg(call, 0, "argname")?));
        names.for_each(|name| self.request(name, holder));
    }
}

/// What `holder` calls, passes on, or reads as a property.
fn run_by(index: &Index, holder: SymbolRef, is_automatic: bool) -> impl Iterator<Item = SymbolRef> {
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
    runs.filter(move |found| !is_automatic || is_always(found.expr)).map(|found| found.target)
}

impl Index {
    /// Whether the tests of `class` run under decorators or between set-up and tear-down methods.
    pub fn is_prepared(&self, class: SymbolRef) -> bool {
        let mut names = UNITTEST_METHODS.iter().chain(&PYTEST_METHODS).chain(&["setup"]);
        !self[class].decorators.is_empty() || names.any(|name| self.method(class, name).is_some())
    }
}
