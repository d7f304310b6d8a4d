//! pytest's fixtures: which ones a test can see, and which it requests.

use super::names::module_members;
use super::options::listed_strings;
use crate::index::{FileId, Files, Fixture, SymbolRef};
use crate::model::*;
use crate::prelude::*;

fn decorator(module: &Module, symbol: &Symbol) -> Option<ExprId> {
    let imported_name = |name: ExprId| match module[module.as_variable(name)?].bindings.first()?.source {
        Source::Import(import) => module[import].name.as_deref(),
        _ => None,
    };
    let is_marker = |expr: ExprId| {
        let callee = module.without_call(expr);
        matches!(imported_name(callee).or(module.last_name(callee)), Some("fixture" | "yield_fixture"))
    };
    symbol.decorators.iter().copied().find(|&expr| is_marker(expr))
}

pub fn is_fixture(module: &Module, symbol: &Symbol) -> bool {
    decorator(module, symbol).is_some()
}

fn fixture(files: &Files, name: &str, function: SymbolRef) -> Option<Fixture> {
    let module = files.module(function.file);
    let options = module.as_call(decorator(module, &files[function])?);
    let option = |keyword: &str| Some(module.through_names(module.keyword_arg(options?, keyword)?));
    Some(Fixture {
        name: option("name").and_then(|name| module.plain_text(name)).unwrap_or(name).to_owned(),
        function,
        class: files[function].parent,
        is_automatic: option("autouse").is_some_and(|value| module.source(value) == "True"),
    })
}

/// The fixtures that `file` defines or imports, then those of the modules in its `pytest_plugins`.
fn provided_by(files: &Files, file: FileId, seen: &mut Vec<FileId>) -> Vec<Fixture> {
    if seen.contains(&file) {
        return Vec::new();
    }
    seen.push(file);
    let members =
        module_members(files, file).into_iter().filter_map(|member| fixture(files, member.name, member.definition));
    let mut fixtures: Vec<Fixture> = members.collect();
    for name in
        listed_strings(files.module(file), "pytest_plugins").iter().flatten().flat_map(|names| names.split(',')).rev()
    {
        let plugin = files.module_named(paths::parent(&files[file].path), name);
        fixtures.extend(plugin.into_iter().flat_map(|plugin| provided_by(files, plugin, seen)));
    }
    fixtures
}

/// Sets each file's fixtures. Those of a plugin loaded by the settings are stored with the plugin's file.
pub fn add_fixtures(files: &mut Files) {
    let locate = |(folder, name): &(String, String)| Some((folder.clone(), files.module_named(folder, name)?));
    files.plugins = files.runner.plugins.iter().filter_map(locate).collect();
    let of_file = |file: FileId| {
        let (source, module) = (&files[file], files.module(file));
        let is_loaded = source.is_test || files.plugins.iter().any(|(_, plugin)| *plugin == file);
        let defines_some = || module.symbols.iter().any(|symbol| is_fixture(module, symbol));
        if module.language != Language::Python || !(is_loaded || defines_some()) {
            return Vec::new();
        }
        let methods = module.symbol_ids().filter(|&id| module[id].parent.is_some() && !module[id].is_local);
        let methods = methods.filter_map(|id| fixture(files, module[id].short_name(), SymbolRef { file, id }));
        methods.chain(provided_by(files, file, &mut Vec::new())).collect()
    };
    let all: Vec<Vec<Fixture>> = (0..files.list.len() as u32).into_par_iter().map(FileId).map(of_file).collect();
    files.list.iter_mut().zip(all).for_each(|(source, fixtures)| source.fixtures = fixtures);
}

/// The fixtures visible to a test in `file` and `classes`. An override comes before the fixture it overrides.
pub fn visible(files: &Files, file: FileId, classes: Vec<SymbolRef>) -> impl Iterator<Item = &Fixture> {
    let path = &files[file].path;
    let conftests =
        files.runner.conftests(path).filter_map(|path| files.find(path)).filter(move |&other| other != file);
    let plugins =
        files.plugins.iter().filter(move |(folder, _)| paths::below(folder, path).is_some()).map(|(_, file)| *file);
    let modules = once(file).chain(conftests).chain(plugins).map(|file| (file, None));
    let scopes = classes.into_iter().map(|class| (class.file, Some(class.id))).chain(modules);
    scopes.flat_map(move |(file, class)| files[file].fixtures.iter().filter(move |fixture| fixture.class == class))
}

/// The fixture called `name` in `visible`. A fixture that requests its own name gets the one it overrides.
pub fn chosen<'f>(visible: impl Iterator<Item = &'f Fixture>, name: &str, asker: SymbolRef) -> Option<&'f Fixture> {
    let namesakes: Vec<&Fixture> = visible.filter(|fixture| fixture.name == name).collect();
    namesakes.get(namesakes.iter().rposition(|fixture| fixture.function == asker).map_or(0, |at| at + 1)).copied()
}

/// The parameters to which a `parametrize` mark gives values itself, and not through a fixture.
pub fn parametrized_names(module: &Module, mark: ExprId) -> Vec<&str> {
    let Some(call) = module.as_call(mark).filter(|call| module.last_name(call.callee) == Some("parametrize")) else {
        return Vec::new();
    };
    let names = |expr: Option<ExprId>| -> Vec<&str> {
        let items = expr.into_iter().flat_map(|list| module.one_or_many(module.through_names(list)));
        items.filter_map(|item| module.plain_text(item)).flat_map(|text| text.split(',')).map(str::trim).collect()
    };
    let indirect = module.arg(call, 2, "indirect");
    let mut direct = names(module.arg(call, 0, "argnames"));
    direct
        .retain(|name| indirect.is_none_or(|value| module.source(value) != "True") && !names(indirect).contains(name));
    direct
}

/// The parameters left for fixtures. Each `@patch` that creates a mock consumes one leading parameter.
pub fn fixture_params<'m>(module: &Module, function: &'m Symbol) -> impl Iterator<Item = &'m Param> + use<'m> {
    let makes_mock = |call: &&Call| {
        let written = module.source(call.callee);
        let position_of_new = if written.ends_with("patch.object") { 2 } else { 1 };
        (written.ends_with("patch") || position_of_new == 2) && module.arg(call, position_of_new, "new").is_none()
    };
    let mocks = function.decorators.iter().filter_map(|&expr| module.as_call(expr)).filter(makes_mock).count();
    function.explicit_params().iter().filter(|param| param.default.is_none() && !param.kind.is_variadic()).skip(mocks)
}

/// Whether pytest fills `param` of `function` with a fixture, judging by that function alone.
pub fn asks_for_fixture(files: &Files, function: SymbolRef, param: &Param) -> bool {
    let (source, symbol) = (&files[function.file], &files[function]);
    let is_test = || source.is_test && files.runner.of(&source.path).is_test_function(symbol.short_name());
    (is_fixture(&source.module, symbol) || is_test())
        && fixture_params(&source.module, symbol).any(|other| other.variable == param.variable)
        && symbol
            .decorators
            .iter()
            .all(|&mark| !parametrized_names(&source.module, mark).contains(&param.name.as_str()))
}
