//! Hydra: which programs use it, and which files make up their configurations.

mod defaults;

pub use defaults::*;

use crate::flow::DocumentSource;
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::config::is_hydra_entry;
use crate::model::*;
use crate::prelude::*;

/// A primary configuration.
#[derive(Clone, Default)]
pub struct App {
    pub folder: String,
    /// From `folder`, without an extension.
    pub name: String,
    /// The `@hydra.main(…)` and `compose(…)` that load it.
    pub sources: Vec<DocumentSource>,
    /// `config_path` names a file, as before Hydra 1.0. Options then merge at the top level, over the primary file.
    pub is_legacy: bool,
}

/// A dataclass that `ConfigStore.store` offers in place of a file.
#[derive(Clone)]
pub struct Stored {
    /// The group and the name.
    pub path: String,
    pub package: Option<String>,
    pub class: SymbolRef,
}

pub fn find_apps(index: &Index) -> Vec<App> {
    let mut apps: IndexMap<(String, String), App> = IndexMap::default();
    for file in hydra_users(index) {
        let module = index.module(file);
        for call in module.calls.iter().filter(|call| index.external(file, call.callee).is_some_and(is_hydra_entry)) {
            let is_main = module.last_name(call.callee) == Some("main");
            let text = |call, position, keyword| index.constant_text(file, module.arg(call, position, keyword)?);
            let whole =
                text(call, 0, "config_path").filter(|path| is_main && matches!(paths::extension(path), "yaml" | "yml"));
            let given_name = module.arg(call, usize::from(is_main), "config_name");
            let written = whole.map(paths::file_name).or_else(|| index.constant_text(file, given_name?));
            let is_own_name =
                given_name.is_some_and(|it| module.source(module.through_names(it)).ends_with("Path(__file__).stem"));
            let Some(written) = written.or(is_own_name.then(|| paths::stem(&index[file].path))) else { continue };
            let name = written.trim_end_matches(".yaml").trim_end_matches(".yml");
            let initialiser =
                module.calls.iter().find(|call| index.external(file, call.callee) == Some("hydra.initialize"));
            let own = paths::parent(&index[file].path);
            let given = if is_main { Some(call) } else { initialiser }.and_then(|call| text(call, 0, "config_path"));
            // A folder that the code computes is the nearest that has the file.
            let holders =
                index.data_files.iter().filter_map(|(path, _)| paths::without_end(path.rsplit_once('.')?.0, name));
            let nearest = || {
                holders.min_by_key(|folder| paths::relative(own, folder).matches('/').count()).unwrap_or(own).to_owned()
            };
            let folder = whole.map(paths::parent).or(given).map_or_else(nearest, |given| paths::resolve(own, given));
            let app =
                App { folder: folder.clone(), name: name.to_owned(), is_legacy: whole.is_some(), ..App::default() };
            apps.entry((folder, name.to_owned())).or_insert(app).sources.push((file, call.expr));
        }
    }
    let mut apps = apps.into_values().collect_vec();
    for (path, _) in index
        .data_files
        .iter()
        .filter(|(_, data)| has_defaults_list(data))
        .sorted_by_key(|(path, _)| path.matches('/').count())
    {
        let is_part = |app: &App| {
            paths::below(&app.folder, path).is_some_and(|rest| rest.contains('/') || !app.sources.is_empty())
        };
        if !apps.iter().any(is_part) && !paths::is_test_folder(path) {
            apps.push(App {
                folder: paths::parent(path).to_owned(),
                name: paths::stem(path).to_owned(),
                ..App::default()
            });
        }
    }
    apps
}

fn hydra_users(index: &Index) -> impl Iterator<Item = FileId> {
    index
        .files
        .ids_without_tests()
        .filter(|&file| index.module(file).imports.iter().any(|import| import.module.starts_with("hydra")))
}

fn has_defaults_list(data: &DataFile) -> bool {
    let is_hydra = |item: &Data| {
        item.as_text() == Some("_self_")
            || matches!(item, Data::Map(choice) if matches!(&choice[..], [(_, Data::Text(_))]))
    };
    matches!(data.get("defaults"), Some(DataEntry { value: Data::List(items), .. }) if items.iter().any(is_hydra))
}

pub fn find_stored(index: &Index) -> Vec<Stored> {
    let in_file = |file: FileId| {
        let module = index.module(file);
        module.calls.iter().filter(move |call| module.last_name(call.callee) == Some("store")).filter_map(move |call| {
            let text = |position, keyword| index.constant_text(file, module.arg(call, position, keyword)?);
            let class = index.symbol(file, module.without_call(module.arg(call, 1, "node")?))?;
            let path = paths::join(text(2, "group").unwrap_or_default(), text(0, "name")?.trim_end_matches(".yaml"));
            Some(Stored { path, package: text(3, "package").map(str::to_owned), class })
        })
    };
    hydra_users(index).flat_map(in_file).collect()
}

/// The function or class of the repository that a `_target_` names.
pub fn target_named(index: &Index, folder: &str, dotted: &str) -> Option<SymbolRef> {
    dotted.rmatch_indices('.').find_map(|(at, _)| {
        let file = index.files.module_named(folder, &dotted[..at]).or(index.files.module_named("", &dotted[..at]))?;
        let mut names = dotted[at + 1..].split('.');
        let first = names.next()?;
        let imported = || {
            let id = index.module(file).imports.iter().position(|import| import.bound_name() == Some(first))?;
            index.import_meaning(file, ImportId::new(id as u32)).iter().find_map(crate::index::Value::callable)
        };
        let top = index[file].definition(None, first).map(|id| SymbolRef { file, id }).or_else(imported)?;
        names.try_fold(top, |holder, name| index.files.member(holder, name))
    })
}
