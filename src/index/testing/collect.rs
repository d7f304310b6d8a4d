//! The tests that pytest, `unittest` or Cargo finds in a file.

use super::fixtures::is_fixture;
use super::names::held_by;
use super::settings::Settings;
use super::{Test, Uncollected};
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::stdlib;
use crate::model::*;
use crate::source::paths;
use rustc_hash::{FxHashMap, FxHashSet};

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
    let mut collector =
        Collector { index, settings, file, alias: None, switches: FxHashMap::default(), tests: Vec::new() };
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
    /// The module-level variable that names the current test, if that differs from its definition.
    alias: Option<(FileId, VariableId)>,
    /// The `__test__` settings of each file, filled in on demand.
    switches: FxHashMap<FileId, FxHashMap<&'i str, bool>>,
    tests: Vec<Test>,
}

impl Collector<'_> {
    fn switch_on(&mut self, symbol: SymbolRef) -> Option<bool> {
        let of_file = self.switches.entry(symbol.file).or_insert_with(|| switches(self.index.module(symbol.file)));
        of_file.get(self.index[symbol].name.as_str()).copied()
    }

    fn add(&mut self, name: &str, symbol: SymbolRef, class: Option<SymbolRef>) {
        let index = self.index;
        if index[symbol].kind == SymbolKind::Class {
            self.add_class(name, symbol);
        } else if matches!(index[symbol].kind, SymbolKind::Function | SymbolKind::Method) {
            let is_named_so = match class {
                // `unittest` finds these by its own prefix, whatever pytest's settings say.
                Some(class) if index.is_test_case(class) => name.starts_with("test"),
                _ => self.settings.is_test_function(name),
            };
            if self.switch_on(symbol).unwrap_or(is_named_so) && !is_fixture(index.module(symbol.file), &index[symbol]) {
                self.tests.push(Test { file: self.file, class, function: symbol, alias: self.alias });
            }
        }
    }

    fn add_class(&mut self, name: &str, class: SymbolRef) {
        let (index, before) = (self.index, self.tests.len());
        let is_test_case = index.is_test_case(class);
        let switch =
            index.classes_above(class).find_map(|it| self.switch_on(it).or(switch_in(index, it.file, Some(it.id))));
        if !switch.unwrap_or(is_test_case || self.settings.is_test_class(name)) {
            return;
        }
        let members = effective_members(index, class);
        let has_constructor = ["__init__", "__new__"].iter().any(|name| index.method(class, name).is_some())
            || index.family(class).is_some_and(|family| family.has_fields)
            || index.external_bases(class).any(|base| base != "object" && stdlib::is_builtin(base));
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
    let mut seen = FxHashSet::default();
    let of_class = |it: SymbolRef| {
        let members = index.module(it.file).members(it.id).map(move |id| SymbolRef { id, ..it });
        members.filter(move |member| {
            index[it.file].definition(Some(it.id), index[*member].short_name()) == Some(member.id)
        })
    };
    index.classes_above(class).flat_map(of_class).filter(|&it| seen.insert(index[it].short_name())).collect()
}

/// `@abstractmethod` takes effect only under `ABCMeta`.
fn is_abstract(index: &Index, class: SymbolRef, members: &[SymbolRef]) -> bool {
    let has_metaclass =
        |it: SymbolRef| index[it].bases.iter().any(|base| index.external(it.file, base.value) == Some("abc.ABCMeta"));
    (index.external_bases(class).any(|it| it == "abc.ABC" || it.ends_with(".Protocol"))
        || index.classes_above(class).any(has_metaclass))
        && members.iter().any(|&it| index.has_decorator(it, |name| name.starts_with("abc.abstract")))
}

/// The value of `__test__ = …` in the body of a module or class.
fn switch_in(index: &Index, file: FileId, class: Option<SymbolId>) -> Option<bool> {
    let module = index.module(file);
    truth(module, module[index[file].definition(class, "__test__")?].value?)
}

/// Each `name.__test__ = …` at the top of a module.
fn switches(module: &Module) -> FxHashMap<&str, bool> {
    let at_top = module.writes.iter().filter(|write| module[write.target].block == MODULE_BLOCK);
    at_top
        .filter_map(|it| Some((module.source(it.target).strip_suffix(".__test__")?, truth(module, it.value?)?)))
        .collect()
}

fn truth(module: &Module, value: ExprId) -> Option<bool> {
    module.source(value).to_lowercase().parse().ok()
}

impl Index {
    pub fn is_test_case(&self, class: SymbolRef) -> bool {
        self.external_bases(class).any(|base| base.ends_with("TestCase"))
    }

    /// Why a bare `pytest` does not collect `file`, and the file that says so (empty for the defaults).
    pub fn uncollected(&self, file: FileId) -> Option<(Uncollected, &str)> {
        let (path, tests, layout) = (&self[file].path, self.tests.in_file(file), &self.files.layout);
        let is_for_unittest = || {
            paths::file_name(path).starts_with("test")
                // `unittest` discovery only descends into packages.
                && layout.import_root(path, &self[file].name) == Some(layout.base_folder(path))
                && !tests.is_empty()
                && tests.iter().all(|test| test.class.is_some_and(|class| self.is_test_case(class)))
        };
        match self
            .files
            .runner
            .uncollected(path)
            .filter(|_| !self.module(file).is_rust() && paths::stem(path) != "conftest")?
        {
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
