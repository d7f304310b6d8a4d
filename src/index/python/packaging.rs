//! Finds a Python project's code from its packaging metadata.

use crate::index::manifest::{ini_section, lookup, parse_toml, strings};
use crate::model::{ExprId, Module};
use crate::prelude::*;
use toml::Value;

/// Keys of `pyproject.toml` that name folders which hold top-level packages.
const ROOT_KEYS: [&str; 7] = [
    "tool.setuptools.packages.find.where",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pdm.build.package-dir",
    "tool.maturin.python-source",
    "tool.uv.build-backend.module-root",
    "tool.py-build-cmake.module.directory",
];
/// Keys that name the packages' own folders.
const PACKAGE_KEYS: [&str; 3] =
    ["tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages", "tool.scikit-build.wheel.packages"];

/// The build backends that ignore what is left under `tool.setuptools`.
const OTHER_BACKENDS: [&str; 5] = ["flit_core", "hatchling", "poetry", "pdm", "uv_build"];

#[derive(Default)]
pub struct Project {
    /// The folders whose packages and modules it installs.
    pub roots: BTreeSet<String>,
    /// The folders of the packages whose names differ from their folders', by dotted name.
    pub renamed: BTreeMap<String, String>,
}

/// The projects that can be installed, by folder.
pub fn read_projects(manifests: &[(String, String)], modules: &[(String, Module)]) -> BTreeMap<String, Project> {
    let of_manifests = manifests.iter().filter_map(|(path, text)| match paths::file_name(path) {
        "pyproject.toml" => Some((path, of_pyproject(&parse_toml(text)?)?)),
        "setup.cfg" => Some((path, of_setup_cfg(text)?)),
        _ => None,
    });
    let scripts = modules.iter().filter(|(path, _)| paths::file_name(path) == "setup.py");
    let mut projects = BTreeMap::<String, Project>::new();
    for (path, places) in of_manifests.chain(scripts.filter_map(|(path, module)| Some((path, of_setup_py(module)?)))) {
        let project = projects.entry(paths::parent(path).to_owned()).or_default();
        for (name, folder) in places {
            let folder = paths::resolve(paths::parent(path), &folder);
            match paths::without_end(&folder, &name.replace('.', "/")) {
                Some(root) => _ = project.roots.insert(root.to_owned()),
                None => _ = project.renamed.insert(name, folder),
            }
        }
    }
    projects
}

/// Pairs of dotted package name and folder. An empty name means all top-level packages.
type Places = Vec<(String, String)>;

fn of_pyproject(document: &Value) -> Option<Places> {
    ["project", "build-system", "tool.poetry", "tool.setuptools"].into_iter().find_map(|key| lookup(document, key))?;
    let is_off = |key: &str| lookup(document, key) == Some(&Value::Boolean(false));
    if is_off("tool.poetry.package-mode") || is_off("tool.uv.package") {
        return None;
    }
    let backend = lookup(document, "build-system.build-backend").and_then(Value::as_str).unwrap_or_default();
    let has_other_backend = OTHER_BACKENDS.iter().any(|name| backend.starts_with(name));
    let is_in_force = |key: &&&str| !(has_other_backend && key.starts_with("tool.setuptools"));
    let values = |keys: &'static [&str]| keys.iter().filter(is_in_force).filter_map(|key| lookup(document, key));
    let pairs = |value| {
        Value::as_table(value).into_iter().flatten().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
    };
    let mut places: Vec<(&str, &str)> = values(&ROOT_KEYS).flat_map(strings).map(|folder| ("", folder)).collect();
    places.extend(
        values(&PACKAGE_KEYS).flat_map(strings).map(|path| (paths::file_name(path.trim_end_matches('/')), path)),
    );
    places.extend(values(&["tool.setuptools.package-dir", "tool.scikit-build.wheel.packages"]).flat_map(pairs));
    // As a table, Hatch's `sources` gives each folder its place in the wheel.
    places.extend(values(&ROOT_KEYS).flat_map(pairs).map(|(folder, name)| (name, folder)));
    let forced = values(&["tool.hatch.build.targets.wheel.force-include"]).flat_map(pairs);
    places.extend(forced.map(|(folder, name)| (name, folder)));
    let of_poetry = values(&["tool.poetry.packages"]).filter_map(Value::as_array).flatten();
    let text = |table, key| Value::get(table, key).and_then(Value::as_str).unwrap_or_default();
    places.extend(of_poetry.map(|value| (text(value, "to"), text(value, "from"))));
    let dotted = |name: &str| name.trim_matches('/').replace('/', ".");
    Some(places.into_iter().map(|(name, folder)| (dotted(name), folder.to_owned())).collect())
}

fn of_setup_cfg(text: &str) -> Option<Places> {
    let options = ini_section(text, "options").or_else(|| ini_section(text, "metadata"))?;
    let entries = options.get("package_dir").into_iter().flat_map(|text| text.split(['\n', ',']));
    let pairs = entries.filter_map(|entry| entry.split_once('='));
    let mut places: Places = pairs.map(|(name, folder)| (name.trim().to_owned(), folder.trim().to_owned())).collect();
    let found_in = ini_section(text, "options.packages.find").and_then(|mut options| options.remove("where"));
    places.extend(found_in.map(|folder| (String::new(), folder.trim().to_owned())));
    Some(places)
}

fn of_setup_py(module: &Module) -> Option<Places> {
    let setup = module.calls.iter().find(|call| module.last_name(call.callee) == Some("setup"))?;
    let spread =
        setup.args.iter().filter(|arg| arg.is_spread).flat_map(|arg| module.entries(module.through_names(arg.value)));
    let in_spread = spread.into_iter().find(|(key, _)| *key == "package_dir").map(|(_, table)| table);
    let table = module.keyword_arg(setup, "package_dir").or(in_spread);
    let entries = table.into_iter().flat_map(|table| module.entries(module.through_names(table)));
    let text = |value: ExprId| Some(module.plain_text(module.through_names(value))?.to_owned());
    Some(entries.filter_map(|(name, folder)| Some((name.to_owned(), text(folder)?))).collect())
}
