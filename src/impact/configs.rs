//! The configuration files under which a change matters.

use super::changes::{Cause, Changes};
use super::graph::Node;
use crate::config::ancestors_of;
use crate::config::load::Loading;
use crate::config::reach::Program;
use crate::facts::Codebase;
use crate::flow::start_of;
use crate::index::{FileId, SymbolRef};
use crate::prelude::*;
use crate::settings::Profile;
use crate::source::language_of;

#[derive(Serialize)]
pub struct AffectedConfig {
    pub path: String,
    /// As much of the path as tells it from other files.
    #[serde(skip)]
    pub label: String,
    pub because: String,
}

/// The files that set a changed key or leave it to the base, and those under which `program` can run changed code.
pub fn affected_configs(
    code: &Codebase,
    profiles: &[Profile],
    changes: &Changes,
    programs: &[FileId],
) -> Vec<AffectedConfig> {
    let mut found: BTreeMap<usize, String> = BTreeMap::new();
    let path_of = |file: usize| &code.index.data_files[file].0;
    for family in &code.config().families {
        for (name, files) in &changes.keys {
            let key = family.keys.get(name);
            // The default stands in the base file, or in the schema's source.
            let holds_default = |path: &String| {
                chain(family.base, key.and_then(|key| Some(key.default?.file))).any(|it| path_of(it) == path)
                    || (key.is_some() && language_of(path).is_some())
            };
            let is_default = files.iter().any(holds_default);
            for &file in &family.files {
                let is_overridden = key.is_some_and(|key| key.overrides.iter().any(|at| at.file == file));
                let parent = ancestors_of(&code.index, file).into_iter().find(|&it| files.contains(path_of(it)));
                if files.contains(path_of(file)) {
                    found.entry(file).or_insert_with(|| format!("`{name}` changed there"));
                } else if (is_default || parent.is_some()) && !is_overridden {
                    found.entry(file).or_insert_with(|| format!("`{name}` is inherited there"));
                }
            }
        }
    }
    for file in changes.config_files.iter().filter_map(|path| code.index.data_file(path)) {
        found.entry(file).or_insert_with(|| "changed".to_owned());
    }
    let changed = changes.nodes.iter().filter(|(_, cause)| **cause == Cause::Edited);
    let changed = changed
        .filter_map(|(node, _)| if let Node::Symbol(symbol) = *node { Some(symbol) } else { None })
        .collect_vec();
    if let Some(files) = programs
        .iter()
        .find_map(|&program| running_under(code, profiles, program, &changed, |file| !found.contains_key(&file)))
    {
        files.into_iter().for_each(|(file, because)| _ = found.entry(file).or_insert(because));
    }
    let by_name = grouped(code.index.data_files.iter().map(|(path, _)| (paths::file_name(path), path.as_str())));
    let label = |path: &str| paths::distinct_end(path, by_name[paths::file_name(path)].iter().copied()).to_owned();
    let affected =
        |(file, because)| AffectedConfig { path: path_of(file).clone(), label: label(path_of(file)), because };
    found.into_iter().map(affected).collect()
}

/// Of the files that `is_open` accepts, those under which the program can run one of `changed`.
/// None if it reads no configuration, or never gets there.
fn running_under(
    code: &Codebase,
    profiles: &[Profile],
    entry: FileId,
    changed: &[SymbolRef],
    is_open: impl Fn(usize) -> bool,
) -> Option<Vec<(usize, String)>> {
    let (index, config, calls) = (&code.index, code.config(), &code.calls);
    let program = Program::new(index, calls, &start_of(index, Some(entry).filter(|_| !changed.is_empty())?));
    let reached = program.symbols().filter(|symbol| changed.contains(symbol)).collect_vec();
    let family = program.family(config).filter(|_| !reached.is_empty())?;
    let read = |path: &str| index.data_at(path).cloned();
    let check = |&file: &usize| {
        let loading = Loading { index, config, profiles, read: &read };
        // Settings that do not load switch nothing off.
        let loaded =
            loading.load_file(family, file).ok().map(|it| it.loaded).filter(|loaded| loaded.rejections.is_empty());
        let off = loaded.map(|mut loaded| program.under(config, &mut loaded).off).unwrap_or_default();
        let live = reached.iter().find(|symbol| !off.contains_key(*symbol))?;
        Some((file, format!("{} can then run `{}`", index[entry].path, index[*live].name)))
    };
    let files = config.families[family].files.iter().copied().filter(|&file| is_open(file)).collect_vec();
    Some(files.par_iter().filter_map(check).collect())
}
