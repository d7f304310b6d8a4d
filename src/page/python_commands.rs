//! The commands that run a Python file's program or tests, from the root, once the project there is installed.

use super::markdown::shell_word;
use super::parts::distinct;
use crate::index::testing::{Test, Uncollected};
use crate::index::{FileId, Index, Location};
use crate::knowledge::stdlib;
use crate::source::paths;

/// `PYTHONPATH=… ` for those of `needed` that are not `given`, or nothing.
fn python_path<'r>(index: &Index, needed: impl Iterator<Item = &'r str>, given: &[&str]) -> String {
    let missing = needed.filter(|root| !given.contains(root) && !index.files.layout.is_installed(root));
    let missing = distinct(missing.map(|root| if root.is_empty() { "." } else { root }));
    if missing.is_empty() { String::new() } else { format!("PYTHONPATH={} ", shell_word(&missing.join(":"))) }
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

pub(super) fn run_command(index: &Index, file: FileId) -> Option<String> {
    let (source, module) = (&index[file], index.module(file));
    let name = match paths::file_name(&source.path) {
        stub if stub.ends_with(".pyi") => return None,
        // `-m` would look for a `__main__` in the package.
        "__init__.py" => format!("{}.__init__", source.name),
        _ => source.name.clone(),
    };
    let imports_siblings = module.imports.iter().zip(&source.imported).any(|(import, (location, _))| {
        matches!(location, Location::File(file) if import.level == 0 && index[*file].name != import.module)
    });
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "._".contains(it));
    // Any installed package wins over a plain folder of its name.
    let layout = &index.files.layout;
    let is_in_package = layout.import_root(&source.path, &source.name).is_none_or(|root| {
        let top = paths::join(root, name.split('.').next().unwrap_or_default());
        root == ".." || layout.is_package(&top) || (layout.is_installed(root) && !root.is_empty())
    });
    // A relative import fails in a file that is started by its path.
    let needs_package =
        module.imports.iter().any(|import| import.level > 0 && module.conditions(import.block).is_empty());
    match python_dash_m(index, file)
        .filter(|_| name.contains('.') && (needs_package || (is_plain && is_in_package && !imports_siblings)))
    {
        Some(start) => Some(format!("{start} {}", shell_word(name.strip_suffix(".__main__").unwrap_or(&name)))),
        None if needs_package => None,
        None => {
            let environment = python_path(index, needed_by(index, file), &[paths::parent(&source.path)]);
            Some(format!("{environment}python {}", shell_word(&source.path)))
        }
    }
}

/// The command that runs `tests`, which stand in `file`. With none, all of that file.
pub(super) fn test_command(index: &Index, file: FileId, tests: &[Test]) -> Option<String> {
    let (path, settings) = (&index[file].path, index.files.runner.of(&index[file].path));
    let deselected = settings.options.added("--deselect");
    let is_selected = |test: &Test| {
        let id = format!("{}::{}", paths::relative(settings.folder(), path), index.test_name(*test));
        !deselected.iter().any(|prefix| id.starts_with(prefix))
    };
    let wanted = if tests.is_empty() { index.tests.in_file(file) } else { tests };
    let wanted: Vec<Test> = wanted.iter().copied().filter(|it| deselected.is_empty() || is_selected(it)).collect();
    // pytest takes a file that skips itself for an error, or for one without tests.
    if wanted.is_empty() || index.tests.module_skip(file).is_some() {
        return None;
    }
    let names = if tests.is_empty() { Vec::new() } else { selectors(index, &wanted) };
    let command = by_django(index, file, &wanted, &names)
        .or_else(|| by_unittest(index, file, &names))
        .unwrap_or_else(|| by_pytest(index, file, &wanted, &names));
    let is_skipped = |test: &Test| index.marks(*test).iter().any(|mark| mark.is_skip && !mark.is_conditional);
    Some(if wanted.iter().all(is_skipped) { format!("{command}  # skipped at present") } else { command })
}

/// The names of one or two tests, or of their one class. None stands for the whole file.
fn selectors(index: &Index, tests: &[Test]) -> Vec<String> {
    // absl, `parameterized` and ddt replace a test, or its class, with several whose names have suffixes.
    let is_replaced = |symbol| {
        let is_generator = |name: &str| {
            ["absl.testing.parameterized.", "parameterized.", "ddt."].iter().any(|it| name.starts_with(it))
        };
        index.has_decorator(symbol, |name| is_generator(name) && name != "ddt.ddt")
    };
    let names: Vec<String> = tests.iter().map(|&test| index.test_name(test)).collect();
    let classes = names.iter().map(|name| name.rsplit_once("::").map(|(class, _)| class.to_owned()));
    match classes.collect::<Option<Vec<_>>>().map(distinct).unwrap_or_default() {
        _ if tests.iter().filter_map(|test| test.class).any(is_replaced) => Vec::new(),
        _ if tests.len() <= 2 && !tests.iter().any(|test| is_replaced(test.function)) => names,
        classes if classes.len() == 1 => classes,
        _ => Vec::new(),
    }
}

/// `start` with each of `names` joined to it by `separator`, or alone if there are none.
fn arguments(start: &str, separator: &str, names: &[String]) -> String {
    let each: Vec<String> =
        names.iter().map(|it| shell_word(&[start, separator, &it.replace("::", separator)].concat())).collect();
    if each.is_empty() { shell_word(start) } else { each.join(" ") }
}

/// Always through `python -m`, which puts the root on the import path as a bare `pytest` does not.
fn by_pytest(index: &Index, file: FileId, tests: &[Test], names: &[String]) -> String {
    let (files, path) = (&index.files, &index[file].path);
    let settings = files.runner.of(path);
    let loaded: Vec<FileId> = files.runner.conftests(path).filter_map(|it| files.find(it)).chain([file]).collect();
    let inserts_folders = settings.options.added("--import-mode").last() != Some(&"importlib");
    let inserted = loaded.iter().filter(|_| inserts_folders).map(|&it| files.layout.base_folder(files.path(it)));
    let declared: Vec<String> = settings.python_path().collect();
    let given: Vec<&str> = inserted.chain(declared.iter().map(String::as_str)).chain([""]).collect();
    let environment = python_path(index, loaded.iter().flat_map(|&it| needed_by(index, it)), &given);

    // A selection in `addopts` would drop the tests that the command names, and an empty one overrides it.
    let may_drop_some = |expression: &&str| {
        let words: Vec<&str> = expression.split_whitespace().filter(|word| *word != "and").collect();
        let is_borne = |name: &str| tests.iter().any(|&test| index.marks(test).iter().any(|mark| mark.name == name));
        !words.chunks(2).all(|pair| matches!(pair, ["not", name] if !name.starts_with('(') && !is_borne(name)))
    };
    let markers = if settings.options.added("-m").last().is_some_and(may_drop_some) { " -m ''" } else { "" };
    let keywords = if settings.options.added("-k").is_empty() { "" } else { " -k ''" };
    format!("{environment}python -m pytest {}{markers}{keywords}", arguments(path, "::", names))
}

fn by_unittest(index: &Index, file: FileId, names: &[String]) -> Option<String> {
    index.uncollected(file).filter(|(reason, _)| *reason == Uncollected::LeftToUnittest)?;
    Some(format!("{} unittest {}", python_dash_m(index, file)?, arguments(&index[file].name, ".", names)))
}

/// Django's test cases need its settings, which only `manage.py` loads unless pytest is set up for it.
fn by_django(index: &Index, file: FileId, tests: &[Test], names: &[String]) -> Option<String> {
    let (files, path) = (&index.files, &index[file].path);
    let is_of_django = |base: &str| base.starts_with("django.") || base.starts_with("rest_framework.");
    tests.iter().filter_map(|test| test.class).find(|&class| index.external_bases(class).any(is_of_django))?;
    let options = &files.runner.of(path).options;
    if options.get("DJANGO_SETTINGS_MODULE").is_some()
        || !options.added("--ds").is_empty()
        || files.runner.conftests(path).next().is_some()
    {
        return None;
    }
    let script = files.path(paths::ancestors(path).find_map(|folder| files.find(&paths::join(folder, "manage.py")))?);
    let module = paths::below(paths::parent(script), path)?.trim_end_matches(".py").replace('/', ".");
    Some(format!("python {} test {}", shell_word(script), arguments(&module, ".", names)))
}
