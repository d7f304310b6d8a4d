//! The commands that run a Python file's program or tests, from the root, once the project there is installed.

use crate::facts::prelude::*;
use crate::facts::testing::TestCommand;
use crate::index::{Location, Uncollected};
use crate::knowledge::stdlib;
use crate::paths::{self, shell_word};
use crate::testing::Test;

/// `PYTHONPATH=… ` for those of `needed` that are not `given`, or nothing.
fn python_path<'r>(index: &Index, needed: impl Iterator<Item = &'r str>, given: &[&str]) -> String {
    let missing = needed.filter(|root| !given.contains(root) && !index.files.layout.is_installed(root));
    let missing = missing.map(|root| if root.is_empty() { "." } else { root }).unique().join(":");
    if missing.is_empty() { String::new() } else { format!("PYTHONPATH={} ", shell_word(&missing)) }
}

fn needed_by(index: &Index, file: FileId) -> impl Iterator<Item = &str> {
    index.needed_roots(file).iter().map(String::as_str)
}

/// `python -m`, with what it takes to import `file` by its name. None if that name leads elsewhere.
fn python_dash_m(index: &Index, file: FileId) -> Option<String> {
    let (source, layout) = (&index[file], &index.files.layout);
    let is_hidden_by_package =
        index.files.find(&format!("{}/__init__.py", source.path.trim_end_matches(".py"))).is_some();
    let top = source.name.split('.').next()?;
    if paths::stem(&source.path).contains('.') || is_hidden_by_package || stdlib::contains(top) || top.starts_with('-')
    {
        return None;
    }
    let needed = layout.import_root(&source.path, &source.name).into_iter().chain(needed_by(index, file));
    Some(format!("{}python -m", python_path(index, needed, &[""])))
}

/// How to start the module as a program, if it is one.
pub fn run_command(index: &Index, file: FileId) -> Option<String> {
    let (source, module) = (&index[file], index.module(file));
    if !index.is_script(file) {
        return None;
    }
    let name = match paths::file_name(&source.path) {
        stub if stub.ends_with(".pyi") => return None,
        // pip runs it, and people do not.
        "setup.py" if module.imports.iter().any(|import| import.module.starts_with("setuptools")) => return None,
        // `-m` would look for a `__main__` in the package.
        "__init__.py" => format!("{}.__init__", source.name),
        _ => source.name.clone(),
    };
    let imports_siblings = module.imports.iter().zip(&source.imported).any(|(import, (location, _))| {
        matches!(location, Location::File(file) if import.level == 0 && index[*file].name != import.module)
    });
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    // Any installed package wins over a plain folder of its name.
    let layout = &index.files.layout;
    let is_in_package = layout.import_root(&source.path, &source.name).is_none_or(|root| {
        let top = paths::join(root, name.split('.').next().unwrap_or_default());
        root == ".." || layout.is_package(&top) || (layout.is_installed(root) && !root.is_empty())
    });
    // A relative import fails in a file that is started by its path.
    let needs_package =
        module.imports.iter().any(|import| import.level > 0 && module.conditions(import.block).is_empty());
    let runs_as_module = name.contains('.') && (needs_package || (is_plain && is_in_package && !imports_siblings));
    match python_dash_m(index, file).filter(|_| runs_as_module) {
        Some(start) => Some(format!("{start} {}", shell_word(name.strip_suffix(".__main__").unwrap_or(&name)))),
        None if needs_package => None,
        None => {
            let environment = python_path(index, needed_by(index, file), &[paths::parent(&source.path)]);
            Some(format!("{environment}python {}", shell_word(&source.path)))
        }
    }
}

/// The command that runs `tests`, which are in `file`. With none, all of that file.
pub fn test_command(code: &Codebase, file: FileId, tests: &[&Test]) -> Option<TestCommand> {
    let (index, own) = (&code.index, code.tests().of_file(file));
    let (path, settings) = (&index[file].path, index.files.runner.of(&index[file].path));
    let (deselected, relative) = (settings.options.added("--deselect"), paths::relative(settings.folder(), path));
    let mut wanted = if tests.is_empty() { own.tests.iter().collect() } else { tests.to_vec() };
    wanted.retain(|test| !deselected.iter().any(|prefix| format!("{relative}::{}", test.name).starts_with(prefix)));
    // pytest reports a file that skips itself as an error, or as having no tests.
    if wanted.is_empty() || own.is_skipped {
        return None;
    }
    let names = if tests.is_empty() { Vec::new() } else { selectors(index, &wanted) };
    let line = by_django(index, file, &wanted, &names).or_else(|| {
        own.uncollected.as_ref().filter(|(reason, _)| *reason == Uncollected::LeftToUnittest)?;
        Some(format!("{} unittest {}", python_dash_m(index, file)?, arguments(&index[file].name, ".", &names)))
    });
    let is_skipped = wanted.iter().all(|test| test.marks.iter().any(|mark| mark.is_skip && !mark.is_conditional));
    Some(TestCommand { line: line.unwrap_or_else(|| by_pytest(index, file, &wanted, &names)), is_skipped })
}

/// The names of one or two tests, or of their one class. None stands for the whole file.
fn selectors(index: &Index, tests: &[&Test]) -> Vec<String> {
    // absl, `parameterized` and ddt replace a test, or its class, with several whose names have suffixes.
    let is_replaced = |symbol| {
        let is_generator = |name: &str| {
            ["absl.testing.parameterized.", "parameterized.", "ddt."].iter().any(|start| name.starts_with(start))
        };
        index.has_decorator(symbol, |name| is_generator(name) && name != "ddt.ddt")
    };
    let names: Vec<String> = tests.iter().map(|test| test.name.clone()).collect();
    let mut classes = names.iter().map(|name| name.rsplit_once("::").map(|(class, _)| class.to_owned()));
    match classes.all_equal_value().ok().flatten() {
        _ if tests.iter().filter_map(|test| test.class).any(is_replaced) => Vec::new(),
        _ if tests.len() <= 2 && !tests.iter().any(|test| is_replaced(test.function)) => names,
        class => class.into_iter().collect(),
    }
}

/// `start` with each of `names` joined to it by `separator`, or alone if there are none.
fn arguments(start: &str, separator: &str, names: &[String]) -> String {
    let mut each = names.iter().map(|name| shell_word(&[start, separator, &name.replace("::", separator)].concat()));
    non_empty(each.join(" ")).unwrap_or_else(|| shell_word(start))
}

/// Always through `python -m`, which puts the root on the import path as a bare `pytest` does not.
fn by_pytest(index: &Index, file: FileId, tests: &[&Test], names: &[String]) -> String {
    let (files, path) = (&index.files, &index[file].path);
    let settings = files.runner.of(path);
    let loaded: Vec<FileId> = files.runner.conftests(path).filter_map(|path| files.find(path)).chain([file]).collect();
    let inserts_folders = settings.options.added("--import-mode").last() != Some(&"importlib");
    let inserted = loaded.iter().filter(|_| inserts_folders).map(|&file| files.layout.base_folder(&files[file].path));
    let declared: Vec<String> = settings.python_path().collect();
    let given: Vec<&str> = inserted.chain(declared.iter().map(String::as_str)).chain([""]).collect();
    let environment = python_path(index, loaded.iter().flat_map(|&file| needed_by(index, file)), &given);

    // A selection in `addopts` would drop the tests that the command names, and an empty one overrides it.
    let may_drop_some = |expression: &&str| {
        let words: Vec<&str> = expression.split_whitespace().filter(|word| *word != "and").collect();
        let is_borne = |name: &str| tests.iter().any(|test| test.marks.iter().any(|mark| mark.name == name));
        !words.chunks(2).all(|pair| matches!(pair, ["not", name] if !name.starts_with('(') && !is_borne(name)))
    };
    let markers = if settings.options.added("-m").last().is_some_and(may_drop_some) { " -m ''" } else { "" };
    let keywords = if settings.options.added("-k").is_empty() { "" } else { " -k ''" };
    format!("{environment}python -m pytest {}{markers}{keywords}", arguments(path, "::", names))
}

/// Django's test cases need its settings, which only `manage.py` loads unless pytest is set up for it.
fn by_django(index: &Index, file: FileId, tests: &[&Test], names: &[String]) -> Option<String> {
    let (files, path) = (&index.files, &index[file].path);
    let is_of_django = |base: &str| base.starts_with("django.") || base.starts_with("rest_framework.");
    tests.iter().filter_map(|test| test.class).find(|&class| index.external_bases(class).any(is_of_django))?;
    let options = &files.runner.of(path).options;
    let has_settings = options.get("DJANGO_SETTINGS_MODULE").is_some() || !options.added("--ds").is_empty();
    if has_settings || files.runner.conftests(path).next().is_some() {
        return None;
    }
    let script = &files[paths::ancestors(path).find_map(|folder| files.find(&paths::join(folder, "manage.py")))?].path;
    let module = paths::below(paths::parent(script), path)?.trim_end_matches(".py").replace('/', ".");
    Some(format!("python {} test {}", shell_word(script), arguments(&module, ".", names)))
}
