//! Which files pytest collects, by the project's own settings.

use crate::source::paths;
use globset::{Glob, GlobSet};
use std::collections::BTreeMap;

/// In the order in which pytest looks for them.
const SETTINGS_FILES: [(&str, &str); 6] = [
    ("pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];

type Options = BTreeMap<String, Vec<String>>;

struct Settings {
    file: String,
    test_paths: Vec<String>,
    file_patterns: GlobSet,
    class_patterns: GlobSet,
    function_patterns: GlobSet,
    ignored: GlobSet,
}

/// Why a bare `pytest` passes over a test file.
#[derive(Clone, Copy, PartialEq)]
pub enum Uncollected {
    Ignored,
    NameDoesNotMatch,
    OutsideTestPaths,
}

/// The settings of each folder that has some, deepest first, and then pytest's defaults.
#[derive(Default)]
pub struct RunnerSettings(Vec<Settings>);

pub fn is_test_folder(folder: &str) -> bool {
    folder.split('/').any(|part| part == "test" || part == "tests")
}

impl RunnerSettings {
    pub fn read(manifests: &[(String, String)]) -> RunnerSettings {
        let mut found: Vec<Settings> = Vec::new();
        for (name, section) in SETTINGS_FILES {
            for (path, text) in manifests.iter().filter(|(path, _)| paths::file_name(path) == name) {
                let options =
                    if name.ends_with(".toml") { toml_options(text, section) } else { ini_options(text, section) };
                if let Some(options) =
                    options.filter(|_| found.iter().all(|it| paths::parent(&it.file) != paths::parent(path)))
                {
                    found.push(Settings::new(path, &options));
                }
            }
        }
        found.sort_by_key(|settings| std::cmp::Reverse(paths::parent(&settings.file).len()));
        found.push(Settings::new("", &Options::new()));
        RunnerSettings(found)
    }

    fn nearest(&self, path: &str) -> Option<&Settings> {
        self.0.iter().find(|settings| paths::below(paths::parent(&settings.file), path).is_some())
    }

    pub fn is_test(&self, path: &str) -> bool {
        let stem = paths::stem(path);
        let is_named_so =
            stem.starts_with("test_") || stem.ends_with("_test") || stem.ends_with("_tests") || stem == "conftest";
        is_named_so
            || is_test_folder(paths::parent(path))
            || (!path.ends_with(".rs") && self.uncollected(path).is_none())
    }

    /// Why a bare `pytest` does not collect `path`, and the settings file that says so (empty for the defaults).
    pub fn uncollected(&self, path: &str) -> Option<(Uncollected, &str)> {
        let settings = self.nearest(path).filter(|_| !path.ends_with(".rs"))?;
        let relative = paths::below(paths::parent(&settings.file), path)?;
        let is_under = |folder: &String| {
            folder == "." || folder == relative || folder.contains('*') || paths::below(folder, relative).is_some()
        };
        let reason = if settings.ignored.is_match(relative) {
            Uncollected::Ignored
        } else if !settings.file_patterns.is_match(paths::file_name(path)) && !settings.file_patterns.is_match(relative)
        {
            Uncollected::NameDoesNotMatch
        } else if !settings.test_paths.is_empty() && !settings.test_paths.iter().any(is_under) {
            Uncollected::OutsideTestPaths
        } else {
            return None;
        };
        Some((reason, &settings.file))
    }

    pub fn is_test_class(&self, path: &str, name: &str) -> bool {
        self.nearest(path).is_some_and(|settings| settings.class_patterns.is_match(name))
    }

    pub fn is_test_function(&self, path: &str, name: &str) -> bool {
        self.nearest(path).is_some_and(|settings| settings.function_patterns.is_match(name))
    }
}

impl Settings {
    fn new(file: &str, options: &Options) -> Settings {
        let list = |key: &str, default: &[&str]| {
            options.get(key).cloned().unwrap_or_else(|| default.iter().map(|&it| it.to_owned()).collect())
        };
        let prefixes = |key: &str, default: &str| {
            globs(list(key, &[default]).into_iter().flat_map(|it| {
                [format!("{it}*"), it].into_iter().filter(|it| it.matches('*').count() <= 2 && !it.ends_with("**"))
            }))
        };
        let tidy = |path: &str| path.trim_start_matches("./").trim_end_matches('/').to_owned();
        let words: Vec<String> = list("addopts", &[])
            .iter()
            .flat_map(|word| word.splitn(2, '='))
            .map(|it| tidy(it.trim_matches(['"', '\''])))
            .collect();
        let ignored = words
            .windows(2)
            .filter(|pair| pair[0] == "--ignore" || pair[0] == "--ignore-glob")
            .map(|pair| pair[1].clone());
        let not_entered = list("norecursedirs", &[]).into_iter().map(|folder| format!("**/{}/**", tidy(&folder)));
        Settings {
            file: file.to_owned(),
            test_paths: list("testpaths", &[]).iter().map(|path| tidy(path)).collect(),
            file_patterns: globs(list("python_files", &["test_*.py", "*_test.py"]).into_iter()),
            class_patterns: prefixes("python_classes", "Test"),
            function_patterns: prefixes("python_functions", "test"),
            ignored: globs(ignored.flat_map(|path| [format!("{path}/**"), path]).chain(not_entered)),
        }
    }
}

fn globs(patterns: impl Iterator<Item = String>) -> GlobSet {
    GlobSet::new(patterns.filter_map(|pattern| Glob::new(&pattern).ok())).unwrap_or_default()
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_owned)
}

fn toml_options(text: &str, section: &str) -> Option<Options> {
    let document = toml::Value::Table(text.parse().ok()?);
    let table = section.split('.').try_fold(&document, |table, key| table.get(key))?;
    let options = table.get("ini_options").unwrap_or(table).as_table()?.iter().map(|(key, value)| {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        (key.clone(), items.iter().filter_map(toml::Value::as_str).flat_map(words).collect())
    });
    Some(options.collect())
}

fn ini_options(text: &str, section: &str) -> Option<Options> {
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    lines.find(|line| line.trim() == format!("[{section}]"))?;
    let (mut options, mut key) = (Options::new(), String::new());
    for line in lines.take_while(|line| !line.starts_with('[')) {
        let mut value = line;
        if let Some((name, rest)) = line.split_once(['=', ':']).filter(|_| !line.starts_with([' ', '\t'])) {
            (key, value) = (name.trim().to_owned(), rest);
        }
        options.entry(key.clone()).or_default().extend(words(value));
    }
    Some(options)
}
