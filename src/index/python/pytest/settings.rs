//! Which files and names pytest collects, by the project's own settings.

use super::options::{Options, SETTINGS_FILES, listed_strings};
use super::patterns::{PathPatterns, below, fnmatch, globs};
use crate::index::manifest::{lookup, parse_toml};
use crate::model::*;
use crate::prelude::*;
use globset::GlobSet;
use std::iter::repeat;

const NOT_ENTERED: [&str; 9] = ["*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}"];

/// Why a bare `pytest` does not collect a test file.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Uncollected {
    Ignored,
    NameDoesNotMatch,
    OutsideTestPaths,
    /// The project has no settings for pytest, and `unittest` finds the file.
    LeftToUnittest,
}

/// pytest's settings for one folder.
pub struct Settings {
    /// The settings file. Empty for pytest's defaults.
    pub file: String,
    pub options: Options,
    /// `testpaths`. None if it is unset or matches nothing.
    test_paths: Option<GlobSet>,
    files: PathPatterns,
    /// The patterns in `files` that are specific to tests, unlike `*.py`.
    pub(super) test_only_files: PathPatterns,
    not_entered: PathPatterns,
    ignored: GlobSet,
    classes: GlobSet,
    functions: GlobSet,
}

/// The paths that a `conftest.py` tells pytest to ignore.
struct Conftest {
    collect_ignore: Option<Vec<String>>,
    collect_ignore_glob: Option<Vec<String>>,
}

pub struct RunnerSettings {
    /// The settings of each folder that has a settings file, deepest first.
    by_folder: Vec<Settings>,
    defaults: Settings,
    /// Keyed by path.
    conftests: BTreeMap<String, Conftest>,
    /// The plugins that settings and entry points load, as (the folder where it applies, module name).
    pub plugins: Vec<(String, String)>,
}

impl RunnerSettings {
    pub fn read(manifests: &[(String, String)], modules: &[(String, Module)]) -> RunnerSettings {
        let named = |name: &'static str| manifests.iter().filter(move |(path, _)| paths::file_name(path) == name);
        let mut by_folder: Vec<Settings> = Vec::new();
        for (name, section) in SETTINGS_FILES {
            for (path, text) in named(name) {
                if by_folder.iter().all(|settings| settings.folder() != paths::parent(path)) {
                    by_folder.extend(
                        Options::read(name, section, text).map(|options| Settings::new(path, options, modules)),
                    );
                }
            }
        }
        by_folder.sort_by_key(|settings| Reverse(settings.folder().len()));
        let named_plugins =
            by_folder.iter().flat_map(|settings| repeat(settings.folder()).zip(settings.options.added("-p")));
        let mut plugins = named_plugins.map(|(folder, name)| (folder.to_owned(), name.to_owned())).collect_vec();
        for (path, text) in named("pyproject.toml").filter(|(_, text)| text.contains("pytest11")) {
            let document = parse_toml(text);
            let keys = ["project.entry-points.pytest11", "tool.poetry.plugins.pytest11"];
            let points = keys.into_iter().filter_map(|key| lookup(document.as_ref()?, key)?.as_table()).flatten();
            plugins.extend(
                points.filter_map(|(_, value)| Some((paths::parent(path).to_owned(), value.as_str()?.to_owned()))),
            );
        }
        let conftests = modules.iter().filter(|(path, _)| paths::file_name(path) == "conftest.py");
        let lists = |module| Conftest {
            collect_ignore: listed_strings(module, "collect_ignore"),
            collect_ignore_glob: listed_strings(module, "collect_ignore_glob"),
        };
        RunnerSettings {
            by_folder,
            defaults: Settings::new("", Options::default(), &[]),
            conftests: conftests.map(|(path, module)| (path.clone(), lists(module))).collect(),
            plugins,
        }
    }

    /// The settings that apply when pytest is given `path`.
    pub fn of(&self, path: &str) -> &Settings {
        self.by_folder.iter().find(|settings| paths::below(settings.folder(), path).is_some()).unwrap_or(&self.defaults)
    }

    /// Each `pythonpath` entry, as (the folder where it applies, import root).
    pub fn python_paths(&self) -> impl Iterator<Item = (String, String)> {
        self.by_folder
            .iter()
            .flat_map(|settings| settings.python_path().map(|root| (settings.folder().to_owned(), root)))
    }

    /// The `conftest.py` files that pytest loads for `path`, nearest first, up to the folder of its settings file.
    pub fn conftests(&self, path: &str) -> impl Iterator<Item = &str> {
        let top = self.of(path).folder();
        let folders = paths::ancestors(path).take_while(move |folder| folder.len() >= top.len());
        folders.filter_map(|folder| Some(self.conftests.get_key_value(&paths::join(folder, "conftest.py"))?.0.as_str()))
    }

    /// Why a bare `pytest` does not collect `path`, and the file that says so (empty for the defaults).
    pub fn uncollected(&self, path: &str) -> Option<(Uncollected, &str)> {
        let settings = self.of(path);
        // Collection starts at a `testpaths` entry, which is collected whatever its name.
        let way = || once(path).chain(paths::ancestors(path));
        let start =
            settings.test_paths.as_ref().map_or(Some(settings.folder()), |set| way().find(|step| set.is_match(step)));
        for step in way().take_while(|step| step.len() > start.unwrap_or(settings.folder()).len()) {
            let is_not_entered = step != path && settings.not_entered.is_match(step);
            if is_not_entered && settings.options.get("norecursedirs").is_none() {
                return Some((Uncollected::Ignored, ""));
            } else if is_not_entered || settings.ignored.is_match(step) {
                return Some((Uncollected::Ignored, &settings.file));
            } else if let Some(conftest) = self.ignoring_conftest(step) {
                return Some((Uncollected::Ignored, conftest));
            }
        }
        if start != Some(path) && !settings.files.is_match(path) {
            return Some((Uncollected::NameDoesNotMatch, &settings.file));
        }
        start.is_none().then_some((Uncollected::OutsideTestPaths, &settings.file))
    }

    /// The `conftest.py` that ignores `path`. Only the nearest `collect_ignore` and `collect_ignore_glob` count.
    fn ignoring_conftest(&self, path: &str) -> Option<&str> {
        let nearest = |list: fn(&Conftest) -> &Option<Vec<String>>| {
            self.conftests(path).find_map(|conftest| Some((conftest, list(&self.conftests[conftest]).as_ref()?)))
        };
        let by_path = nearest(|conftest| &conftest.collect_ignore)
            .filter(|(conftest, list)| list.iter().any(|entry| paths::resolve(paths::parent(conftest), entry) == path));
        let by_glob = nearest(|conftest| &conftest.collect_ignore_glob).filter(|(conftest, list)| {
            fnmatch(list.iter().map(|entry| below(paths::parent(conftest), entry))).is_match(path)
        });
        by_path.or(by_glob).map(|(conftest, _)| conftest)
    }
}

impl Settings {
    fn new(file: &str, options: Options, modules: &[(String, Module)]) -> Settings {
        let folder = paths::parent(file);
        // A pattern is a prefix, or else a glob.
        let names = |key: &str, default: &str| {
            let patterns = options.list(key, &[default]).into_iter();
            fnmatch(
                patterns.map(|name| if name.contains(['*', '?', '[']) { name.to_owned() } else { format!("{name}*") }),
            )
        };
        let test_paths = globs(options.list("testpaths", &[]).into_iter().map(|entry| below(folder, entry)), true);
        let exists = |(path, _): &(String, Module)| {
            paths::ancestors(path).chain([path.as_str()]).any(|part| test_paths.is_match(part))
        };
        let files = options.list("python_files", &["test_*.py", "*_test.py"]);
        let is_test_only = |pattern: &&str| {
            let stem = paths::stem(pattern);
            pattern.contains("test") || (stem.contains(char::is_alphanumeric) && stem != "__init__")
        };
        let ignored = options.added("--ignore").into_iter().map(globset::escape);
        let ignored = ignored.chain(options.added("--ignore-glob").into_iter().map(str::to_owned));
        Settings {
            file: file.to_owned(),
            test_paths: (!test_paths.is_empty() && modules.iter().any(exists)).then_some(test_paths),
            test_only_files: PathPatterns::new(files.iter().copied().filter(is_test_only).collect()),
            files: PathPatterns::new(files),
            not_entered: PathPatterns::new(options.list("norecursedirs", &NOT_ENTERED)),
            ignored: fnmatch(ignored.map(|entry| below(folder, &entry))),
            classes: names("python_classes", "Test"),
            functions: names("python_functions", "test"),
            options,
        }
    }

    pub fn folder(&self) -> &str {
        paths::parent(&self.file)
    }

    pub fn python_path(&self) -> impl Iterator<Item = String> {
        self.options.list("pythonpath", &[]).into_iter().map(|entry| paths::resolve(self.folder(), entry))
    }

    pub fn is_test_class(&self, name: &str) -> bool {
        self.classes.is_match(name)
    }

    pub fn is_test_function(&self, name: &str) -> bool {
        self.functions.is_match(name)
    }
}
