//! The tests that pytest or `unittest` finds in a file.

use super::marks::{mark, mark_expressions, module_skip};
use super::test::{Test, TestModule};
use crate::index::python::pytest::fixtures::is_fixture;
use crate::index::python::pytest::names::module_members;
use crate::index::python::pytest::settings::Settings;
use crate::index::{FileId, Index, SymbolRef, Uncollected};
use crate::knowledge::stdlib;
use crate::model::*;
use crate::prelude::*;

pub fn collect(index: &Index, file: FileId) -> TestModule {
    let (source, runner) = (&index[file], &index.files.runner);
    let settings = runner.of(&source.path);
    let mut collector =
        Collector { index, settings, file, alias: None, test_flags: FxHashMap::default(), tests: Vec::new() };
    let is_conftest = paths::stem(&source.path) == "conftest";
    let uncollected = runner.uncollected(&source.path).filter(|_| !is_conftest);
    if source.path.ends_with(".py")
        && !is_conftest
        && (source.is_test || uncollected.is_none())
        && test_flag_in(index, file, None) != Some(false)
    {
        let takes_imported =
            settings.options.list("collect_imported_tests", &[]).iter().all(|word| !word.eq_ignore_ascii_case("false"));
        for member in module_members(&index.files, file)
            .into_iter()
            .filter(|member| takes_imported || member.definition.file == file)
        {
            collector.alias = (member.name != index[member.definition].name).then_some(member.name);
            collector.add(member.name, member.definition, None);
        }
    }
    let mut tests = collector.tests;
    tests.sort_by_key(|test| (test.class.unwrap_or(test.function), test.class, test.function));
    let skip = tests.first().and_then(|_| module_skip(index, file));
    for test in &mut tests {
        let marks = mark_expressions(index, test).into_iter().chain(skip.map(|call| (file, call)));
        test.marks = marks.filter_map(|(file, expr)| mark(index, file, expr)).collect();
    }
    let uncollected = uncollected.map(|found| match found {
        (Uncollected::NameDoesNotMatch, "") if is_for_unittest(index, file, &tests) => {
            (Uncollected::LeftToUnittest, String::new())
        }
        (reason, settings) => (reason, settings.to_owned()),
    });
    TestModule { tests, uncollected, is_skipped: skip.is_some() }
}

fn is_for_unittest(index: &Index, file: FileId, tests: &[Test]) -> bool {
    let (path, layout) = (&index[file].path, &index.files.layout);
    paths::file_name(path).starts_with("test")
        // `unittest` discovery only descends into packages.
        && layout.import_root(path, &index[file].name) == Some(layout.base_folder(path))
        && !tests.is_empty()
        && tests.iter().all(|test| test.class.is_some_and(|class| is_test_case(index, class)))
}

pub fn is_test_case(index: &Index, class: SymbolRef) -> bool {
    index.external_bases(class).any(|base| base.ends_with("TestCase"))
}

struct Collector<'i> {
    index: &'i Index,
    settings: &'i Settings,
    file: FileId,
    /// The name under which the file holds the current function or outermost class, if it is not its own.
    alias: Option<&'i str>,
    /// The `__test__` settings of each file, filled in on demand.
    test_flags: FxHashMap<FileId, FxHashMap<&'i str, bool>>,
    tests: Vec<Test>,
}

impl Collector<'_> {
    fn test_flag_of(&mut self, symbol: SymbolRef) -> Option<bool> {
        let of_file = self.test_flags.entry(symbol.file).or_insert_with(|| test_flags(self.index.module(symbol.file)));
        of_file.get(self.index[symbol].name.as_str()).copied()
    }

    fn add(&mut self, name: &str, symbol: SymbolRef, class: Option<SymbolRef>) {
        let index = self.index;
        if index[symbol].kind == SymbolKind::Class {
            self.add_class(name, symbol);
        } else if matches!(index[symbol].kind, SymbolKind::Function | SymbolKind::Method) {
            let is_named_so = match class {
                // `unittest` finds these by its own prefix, whatever pytest's settings say.
                Some(class) if is_test_case(index, class) => name.starts_with("test"),
                _ => self.settings.is_test_function(name),
            };
            if self.test_flag_of(symbol).unwrap_or(is_named_so)
                && !is_fixture(index.module(symbol.file), &index[symbol])
            {
                self.push(class, symbol);
            }
        }
    }

    fn add_class(&mut self, name: &str, class: SymbolRef) {
        let (index, before) = (self.index, self.tests.len());
        let is_unittest = is_test_case(index, class);
        let switch = index
            .classes_above(class)
            .find_map(|holder| self.test_flag_of(holder).or(test_flag_in(index, holder.file, Some(holder.id))));
        if !switch.unwrap_or(is_unittest || self.settings.is_test_class(name)) {
            return;
        }
        let members = effective_members(index, class);
        let has_constructor = ["__init__", "__new__"].iter().any(|name| index.method(class, name).is_some())
            || index.family(class).is_some_and(|family| family.has_fields)
            || index.external_bases(class).any(|base| base != "object" && stdlib::is_builtin(base));
        if is_abstract(index, class, &members) || (has_constructor && !is_unittest) {
            return;
        }
        for member in members {
            let is_own = member.file == class.file && index[member].parent == Some(class.id);
            if index[member].kind != SymbolKind::Class || (is_own && !is_unittest) {
                self.add(index[member].short_name(), member, Some(class));
            }
        }
        let fallback = index.method(class, "runTest").filter(|_| is_unittest && self.tests.len() == before);
        fallback.into_iter().for_each(|function| self.push(Some(class), function));
    }

    fn push(&mut self, class: Option<SymbolRef>, function: SymbolRef) {
        let classes = class.into_iter().flat_map(|class| self.index[class].name.split('.'));
        let mut parts: Vec<&str> = classes.chain([self.index[function].short_name()]).collect();
        parts[0] = self.alias.unwrap_or(parts[0]);
        self.tests.push(Test { file: self.file, class, function, name: parts.join("::"), marks: Vec::new() });
    }
}

/// What `class` defines or inherits, without what is overridden.
fn effective_members(index: &Index, class: SymbolRef) -> Vec<SymbolRef> {
    let of_class = |holder: SymbolRef| {
        index
            .files
            .members(holder)
            .filter(move |&member| index.files.member(holder, index[member].short_name()) == Some(member))
    };
    index.classes_above(class).flat_map(of_class).unique_by(|&member| index[member].short_name()).collect()
}

/// `@abstractmethod` takes effect only under `ABCMeta`.
fn is_abstract(index: &Index, class: SymbolRef, members: &[SymbolRef]) -> bool {
    let has_metaclass = |holder: SymbolRef| {
        index[holder].bases.iter().any(|base| index.external(holder.file, base.value) == Some("abc.ABCMeta"))
    };
    (index.external_bases(class).any(|base| base == "abc.ABC" || base.ends_with(".Protocol"))
        || index.classes_above(class).any(has_metaclass))
        && members.iter().any(|&member| index.has_decorator(member, |name| name.starts_with("abc.abstract")))
}

/// The value of `__test__ = …` in the body of a module or class.
fn test_flag_in(index: &Index, file: FileId, class: Option<SymbolId>) -> Option<bool> {
    let module = index.module(file);
    truth(module, module[index[file].definition(class, "__test__")?].value?)
}

/// Each `name.__test__ = …` at the top of a module.
fn test_flags(module: &Module) -> FxHashMap<&str, bool> {
    let at_top = module.writes.iter().filter(|write| module[write.target].block == MODULE_BLOCK);
    let flag =
        |write: &Write| Some((module.source(write.target).strip_suffix(".__test__")?, truth(module, write.value?)?));
    at_top.filter_map(flag).collect()
}

fn truth(module: &Module, value: ExprId) -> Option<bool> {
    module.source(value).to_lowercase().parse().ok()
}
