//! The tests that pytest, `unittest` or Cargo finds in a file.

use super::fixtures::is_fixture;
use super::names::held_by;
use super::settings::Settings;
use super::{Test, Uncollected};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::source::paths;

pub fn collect(index: &Index, file: FileId) -> Vec<Test> {
    let (source, runner) = (&index[file], &index.files.runner);
    if source.module.is_rust() {
        let tests = index.symbols(file).filter(|&it| index.is_rust_test(it));
        return tests.map(|function| Test { file, class: None, function, alias: None }).collect();
    }
    let is_searched = source.path.ends_with(".py")
        && paths::stem(&source.path) != "conftest"
        && (source.is_test || runner.uncollected(&source.path).is_none());
    if !is_searched || switch_in(index, file, None) == Some(false) {
        return Vec::new();
    }
    let settings = runner.of(&source.path);
    let takes_imported =
        settings.options.list("collect_imported_tests", &[]).iter().all(|it| !it.eq_ignore_ascii_case("false"));
    let mut collector = Collector { index, settings, file, alias: None, tests: Vec::new() };
    for held in held_by(&index.files, file).into_iter().filter(|it| takes_imported || it.definition.file == file) {
        collector.alias = (held.name != index[held.definition].name).then_some(held.variable);
        collector.add(held.name, held.definition, None);
    }
    collector.tests.sort_unstable_by_key(|test| (test.class.unwrap_or(test.function), *test));
    collector.tests
}

struct Collector<'i> {
    index: &'i Index,
    settings: &'i Settings,
    file: FileId,
    /// Of the name at the top of the module that is being searched.
    alias: Option<(FileId, VariableId)>,
    tests: Vec<Test>,
}

impl Collector<'_> {
    fn add(&mut self, name: &str, symbol: SymbolRef, class: Option<SymbolRef>) {
        let index = self.index;
        if index[symbol].kind == SymbolKind::Class {
            self.add_class(name, symbol);
        } else if matches!(index[symbol].kind, SymbolKind::Function | SymbolKind::Method) {
            let is_named_so = match class {
                // `unittest` finds these, by a prefix of its own.
                Some(class) if index.is_test_case(class) => name.starts_with("test"),
                _ => self.settings.is_test_function(name),
            };
            if switch_on(index, symbol).unwrap_or(is_named_so) && !is_fixture(index.module(symbol.file), &index[symbol])
            {
                self.tests.push(Test { file: self.file, class, function: symbol, alias: self.alias });
            }
        }
    }

    fn add_class(&mut self, name: &str, class: SymbolRef) {
        let (index, before) = (self.index, self.tests.len());
        let is_test_case = index.is_test_case(class);
        let switch =
            index.classes_above(class).find_map(|it| switch_on(index, it).or(switch_in(index, it.file, Some(it.id))));
        if !switch.unwrap_or(is_test_case || self.settings.is_test_class(name)) {
            return;
        }
        let members = effective_members(index, class);
        let has_constructor = ["__init__", "__new__"].iter().any(|name| index.method(class, name).is_some())
            || index.family(class).is_some_and(|family| family.has_fields);
        if is_abstract(index, class, &members) || (has_constructor && !is_test_case) {
            return;
        }
        for member in members {
            let is_own = member.file == class.file && index[member].parent == Some(class.id);
            if index[member].kind != SymbolKind::Class || (is_own && !is_test_case) {
                self.add(index[member].short_name(), member, Some(class));
            }
        }
        let fallback = index.method(class, "runTest").filter(|_| is_test_case && self.tests.len() == before);
        self.tests.extend(fallback.map(|function| Test {
            file: self.file,
            class: Some(class),
            function,
            alias: self.alias,
        }));
    }
}

/// What `class` defines or inherits, without what is overridden.
fn effective_members(index: &Index, class: SymbolRef) -> Vec<SymbolRef> {
    let mut seen = rustc_hash::FxHashSet::default();
    let of_class = |it: SymbolRef| {
        let members = index.module(it.file).members(it.id).map(move |id| SymbolRef { id, ..it });
        members.filter(move |member| {
            index[it.file].definition(Some(it.id), index[*member].short_name()) == Some(member.id)
        })
    };
    index.classes_above(class).flat_map(of_class).filter(|&it| seen.insert(index[it].short_name())).collect()
}

/// `@abstractmethod` has force only under `ABCMeta`.
fn is_abstract(index: &Index, class: SymbolRef, members: &[SymbolRef]) -> bool {
    let has_metaclass =
        |it: SymbolRef| index[it].bases.iter().any(|base| index.external(it.file, base.value) == Some("abc.ABCMeta"));
    (index.external_bases(class).any(|it| it == "abc.ABC" || it.ends_with(".Protocol"))
        || index.classes_above(class).any(has_metaclass))
        && members.iter().any(|&it| index.has_decorator(it, |name| name.starts_with("abc.abstract")))
}

fn truth(module: &Module, value: ExprId) -> Option<bool> {
    module.source(value).to_lowercase().parse().ok()
}

/// `__test__ = …` in the body of a module or class.
fn switch_in(index: &Index, file: FileId, class: Option<SymbolId>) -> Option<bool> {
    truth(index.module(file), index.module(file)[index[file].definition(class, "__test__")?].value?)
}

/// `symbol.__test__ = …` beside its definition.
fn switch_on(index: &Index, symbol: SymbolRef) -> Option<bool> {
    let (module, statements) = (index.module(symbol.file), &index.module(symbol.file).statements);
    let next = statements.get(statements.partition_point(|it| it.span.start < index[symbol].span.end))?;
    let value = module.slice(next.span).strip_prefix(index[symbol].short_name())?.strip_prefix(".__test__")?;
    value.trim_start_matches([' ', '=']).to_lowercase().parse().ok()
}

impl Index {
    pub fn is_test_case(&self, class: SymbolRef) -> bool {
        self.external_bases(class).any(|base| base.ends_with("TestCase"))
    }

    /// Why a bare `pytest` does not collect `file`, and the file that says so (empty for the defaults).
    pub fn uncollected(&self, file: FileId) -> Option<(Uncollected, &str)> {
        let (path, tests) = (&self[file].path, self.tests.in_file(file));
        let is_for_unittest = || {
            paths::file_name(path).starts_with("test")
                && !tests.is_empty()
                && tests.iter().all(|test| test.class.is_some_and(|class| self.is_test_case(class)))
        };
        match self.files.runner.uncollected(path).filter(|_| !self.module(file).is_rust())? {
            (Uncollected::NameDoesNotMatch, "") if is_for_unittest() => Some((Uncollected::LeftToUnittest, "")),
            other => Some(other),
        }
    }

    /// The test's name within its file, as pytest writes it.
    pub fn test_name(&self, test: Test) -> String {
        if self.module(test.file).is_rust() {
            return self[test.function].name.clone();
        }
        let classes = test.class.into_iter().flat_map(|class| self[class].name.split('.'));
        let mut parts: Vec<&str> = classes.chain([self[test.function].short_name()]).collect();
        if let Some((file, variable)) = test.alias {
            parts[0] = self.module(file).slice(self.module(file)[variable].name);
        }
        parts.join("::")
    }
}
