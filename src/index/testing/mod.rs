//! Test functions, and what each reaches through its helpers, `setUp` and fixtures.

mod runner;

pub use runner::{RunnerSettings, Uncollected, is_test_folder};

use super::reading::{Aspect, note};
use super::{FileId, Files, Index, SymbolRef, UseKind, Value};
use crate::model::*;
use crate::source::paths;
use rustc_hash::{FxHashMap, FxHashSet};

const SET_UP_METHODS: [&str; 6] = ["setUp", "setUpClass", "asyncSetUp", "setup_method", "setup_class", "setup"];
const SET_UP_FUNCTIONS: [&str; 3] = ["setUpModule", "setup_module", "setup_function"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Test {
    /// The file in which the runner finds it.
    pub file: FileId,
    pub class: Option<SymbolRef>,
    pub function: SymbolRef,
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Reach {
    pub test: Test,
    /// The helper, `setUp` or fixture that holds the use, unless the test itself does.
    pub through: Option<SymbolRef>,
}

#[derive(Default)]
pub struct Tests {
    pub runner: RunnerSettings,
    reaches: FxHashMap<SymbolRef, Vec<Reach>>,
    files_with_tests: FxHashSet<FileId>,
}

fn fixture_decorator(module: &Module, symbol: &Symbol) -> Option<ExprId> {
    symbol.decorators.iter().copied().find(|&it| module.last_name(module.without_call(it)) == Some("fixture"))
}

fn is_automatic(module: &Module, symbol: &Symbol) -> bool {
    let flag = fixture_decorator(module, symbol).and_then(|it| module.keyword_arg(module.as_call(it)?, "autouse"));
    flag.is_some_and(|it| module.source(it) == "True")
}

/// The places whose fixtures `function` sees, nearest first.
fn fixture_scopes(files: &Files, function: SymbolRef) -> impl Iterator<Item = (FileId, Option<SymbolId>)> {
    let class = files[function].parent.map(|class| (function.file, Some(class)));
    let conftests = paths::ancestors(&files[function.file].path)
        .filter_map(|folder| files.find(&paths::join(folder, "conftest.py")));
    class.into_iter().chain([(function.file, None)]).chain(conftests.map(|file| (file, None)))
}

/// The pytest fixture that fills the parameter `name` of a test or of another fixture.
pub fn fixture_for(files: &Files, function: SymbolRef, name: &str) -> Option<SymbolRef> {
    let (module, symbol) = (files.module(function.file), &files[function]);
    if !files[function.file].is_test
        || !(symbol.short_name().starts_with("test") || fixture_decorator(module, symbol).is_some())
    {
        return None;
    }
    let parametrized = symbol
        .decorators
        .iter()
        .filter_map(|&it| module.as_call(it))
        .filter(|it| module.last_name(it.callee) == Some("parametrize"));
    let mut given = parametrized
        .filter_map(|call| call.args.first())
        .flat_map(|names| module.source(names.value).split(|it: char| !it.is_alphanumeric() && it != '_'));
    if given.any(|it| it == name) {
        return None;
    }
    let mut candidates = fixture_scopes(files, function)
        .filter_map(|(file, class)| Some(SymbolRef { file, id: files[file].definition(class, name)? }));
    candidates.find(|&it| it != function && fixture_decorator(files.module(it.file), &files[it]).is_some())
}

impl Tests {
    pub fn new(index: &Index, runner: RunnerSettings) -> Tests {
        let mut reaches: FxHashMap<SymbolRef, Vec<Reach>> = FxHashMap::default();
        let mut files_with_tests = FxHashSet::default();
        let mut automatic = FxHashMap::default();
        for test in index.files.ids().flat_map(|file| collect(index, &runner, file)) {
            files_with_tests.insert(test.file);
            let mut pending = vec![test.function];
            for scope in fixture_scopes(&index.files, test.function).filter(|_| !index.module(test.file).is_rust()) {
                pending.extend(automatic.entry(scope).or_insert_with(|| automatic_fixtures(index, scope)).iter());
            }
            pending.extend(
                test.class
                    .into_iter()
                    .flat_map(|class| SET_UP_METHODS.iter().filter_map(move |name| index.method(class, name))),
            );
            pending.extend(
                SET_UP_FUNCTIONS.iter().filter_map(|name| {
                    Some(SymbolRef { file: test.file, id: index[test.file].definition(None, name)? })
                }),
            );
            let mut seen: FxHashSet<SymbolRef> = pending.iter().copied().collect();
            let mut next = 0;
            while let Some(&holder) = pending.get(next) {
                next += 1;
                for target in run_by(index, holder).into_iter().filter(|&target| seen.insert(target)) {
                    if !index.is_test_code(target) {
                        reaches
                            .entry(target)
                            .or_default()
                            .push(Reach { test, through: Some(holder).filter(|&it| it != test.function) });
                    } else if index[target].kind == SymbolKind::Class {
                        pending.extend(index.method(target, "__init__"));
                    } else {
                        pending.push(target);
                    }
                }
            }
        }
        Tests { runner, reaches, files_with_tests }
    }

    pub fn has_tests(&self, file: FileId) -> bool {
        note(file, Aspect::Content);
        self.files_with_tests.contains(&file)
    }

    /// The tests that use `symbol` themselves or through test code, by file and position.
    pub fn reaching(&self, symbol: SymbolRef) -> &[Reach] {
        note(symbol.file, Aspect::Users);
        self.reaches.get(&symbol).map_or(&[], Vec::as_slice)
    }
}

/// What `holder` calls, passes on, reads as a property, or asks for as a fixture.
fn run_by(index: &Index, holder: SymbolRef) -> Vec<SymbolRef> {
    let runs = index.uses_in(holder).iter().filter(|found| match found.kind {
        UseKind::Call | UseKind::Decorates | UseKind::Subclassed => index[found.target].form() != Form::Variant,
        UseKind::Passed => index[found.target].kind.is_function(),
        UseKind::Read => index[found.target].kind == SymbolKind::Property,
        UseKind::Mention => false,
    });
    // What an automatic fixture does only now and then, such as cleaning up a leak, says nothing about each test.
    let module = index.module(holder.file);
    let is_for_every_test = is_automatic(module, &index[holder]);
    let runs = runs.filter(|found| {
        !is_for_every_test
            || module
                .enclosing_in_body(module[found.expr].block)
                .all(|kind| matches!(kind, BlockKind::With(_) | BlockKind::Try(_)))
    });
    let fixtures = index[holder].params.iter().filter_map(|param| fixture_for(&index.files, holder, &param.name));
    runs.map(|found| found.target).chain(fixtures).collect()
}

fn automatic_fixtures(index: &Index, (file, class): (FileId, Option<SymbolId>)) -> Vec<SymbolRef> {
    let module = index.module(file);
    index.symbols(file).filter(|&it| index[it].parent == class && is_automatic(module, &index[it])).collect()
}

fn collect(index: &Index, runner: &RunnerSettings, file: FileId) -> Vec<Test> {
    let path = &index[file].path;
    if index.module(file).is_rust() {
        return index
            .symbols(file)
            .filter(|&it| index.is_rust_test(it))
            .map(|function| Test { file, class: None, function })
            .collect();
    } else if !index[file].is_test {
        return Vec::new();
    }
    let is_test = |it: SymbolRef| {
        index[it].kind.is_function()
            && runner.is_test_function(path, index[it].short_name())
            && fixture_decorator(index.module(it.file), &index[it]).is_none()
    };
    let mut tests = Vec::new();
    for symbol in index.symbols(file).filter(|_| paths::stem(path) != "conftest") {
        if index[symbol].parent.is_none() && is_test(symbol) {
            tests.push(Test { file, class: None, function: symbol });
        } else if index[symbol].kind == SymbolKind::Class
            && (runner.is_test_class(path, index[symbol].short_name())
                || index.external_bases(symbol).any(|base| base.ends_with("TestCase")))
        {
            let methods = index
                .classes_above(symbol)
                .flat_map(|it| index.module(it.file).members(it.id).map(move |id| SymbolRef { id, ..it }));
            let effective =
                methods.filter(|&it| is_test(it) && index.method(symbol, index[it].short_name()) == Some(it));
            tests.extend(effective.map(|function| Test { file, class: Some(symbol), function }));
        }
    }
    tests
}

/// A marker or skip on a test, its class or its file.
pub struct Mark {
    pub name: String,
    pub is_skip: bool,
    pub is_conditional: bool,
    pub reason: Option<String>,
}

impl Index {
    /// The test's name within its file, as pytest writes it.
    pub fn test_name(&self, test: Test) -> String {
        if self.module(test.file).is_rust() {
            return self[test.function].name.clone();
        }
        let class = test.class.map(|class| format!("{}::", self[class].name.replace('.', "::"))).unwrap_or_default();
        format!("{class}{}", self[test.function].short_name())
    }

    pub fn marks(&self, test: Test) -> Vec<Mark> {
        let module = self.module(test.file);
        if module.is_rust() {
            return self.rust_marks(test.function);
        }
        let for_file = self[test.file]
            .definition(None, "pytestmark")
            .and_then(|it| module[it].value)
            .map(|value| module.one_or_many(value));
        let decorated = [Some(test.function), test.class]
            .into_iter()
            .flatten()
            .flat_map(|it| self[it].decorators.iter().map(move |&expr| (it.file, expr)));
        let all = decorated.chain(for_file.into_iter().flatten().map(|expr| (test.file, expr)));
        all.filter_map(|(file, expr)| self.mark(file, expr)).collect()
    }

    fn mark(&self, file: FileId, expr: ExprId) -> Option<Mark> {
        let (file, expr) = self.origin(file, expr);
        let module = self.module(file);
        let path = self.meaning(file, module.without_call(expr)).iter().find_map(Value::external)?;
        let name = path.rsplit('.').next()?;
        let is_skip =
            name.starts_with("skip") && ["pytest.", "unittest.", "absl."].iter().any(|it| path.starts_with(it));
        if !is_skip
            && (!path.starts_with("pytest.mark.") || matches!(name, "parametrize" | "usefixtures" | "filterwarnings"))
        {
            return None;
        }
        let reason = module.as_call(expr).and_then(|call| {
            module.message(module.keyword_arg(call, "reason").or(call.args.last().map(|it| it.value))?)
        });
        Some(Mark { name: name.to_owned(), is_skip, is_conditional: name != "skip", reason })
    }

    /// Whether the tests of `class` run under decorators or after a set-up method.
    pub fn is_prepared(&self, class: SymbolRef) -> bool {
        !self[class].decorators.is_empty() || SET_UP_METHODS.iter().any(|name| self.method(class, name).is_some())
    }
}
