//! References to a source from other files: documents that name it, and scripts that launch it.

use super::manifest::{lookup, parse_toml};
use super::{FileId, Files, Location};
use crate::model::{MODULE_BLOCK, Mention, Source};
use crate::prelude::*;

/// A command that installing the project provides.
#[derive(Serialize)]
pub struct ConsoleScript {
    pub command: String,
    pub function: String,
    pub manifest: String,
}

#[derive(Default)]
pub struct Mentions {
    pub documents: FxHashMap<FileId, BTreeSet<String>>,
    pub launchers: FxHashMap<FileId, BTreeSet<String>>,
    /// Each command that launches the file, with the script or document that has it.
    pub commands: FxHashMap<FileId, Vec<(String, String)>>,
    pub console_scripts: FxHashMap<FileId, Vec<ConsoleScript>>,
}

struct Names<'f> {
    files: &'f Files,
    by_file_name: FxHashMap<&'f str, Vec<FileId>>,
    by_module_name: FxHashMap<&'f str, FileId>,
}

impl Names<'_> {
    fn find(&self, mention: &Mention, holder: &str) -> Option<FileId> {
        if mention.is_module_name {
            let main = format!("{}.__main__", mention.name);
            return self.by_module_name.get(main.as_str()).or(self.by_module_name.get(mention.name.as_str())).copied();
        }
        let name = mention.name.as_str();
        let namesakes = self.by_file_name.get(paths::file_name(name))?;
        let beside = self.files.find(&paths::resolve(paths::parent(holder), name));
        // A URL or `$ROOT/…` ends with the path. Prose may give only a suffix, which counts if it is unique.
        let ends_with = |whole: &str, end: &str| paths::without_end(whole, end).is_some();
        let is_whole =
            |path: &str| path == name || (ends_with(name, path) && (path.contains('/') || name.starts_with('$')));
        let whole =
            namesakes.iter().filter(|&&id| is_whole(&self.files[id].path)).max_by_key(|&&id| self.files[id].path.len());
        let mut partial = namesakes.iter().filter(|&&id| ends_with(&self.files[id].path, name));
        beside.or(whole.copied()).or_else(|| partial.next().copied().filter(|_| partial.next().is_none()))
    }
}

/// Follows `from .cli import main` to the file that defines the function, and its name there.
fn defining_file<'f>(files: &'f Files, file: FileId, name: &'f str) -> (FileId, &'f str) {
    let imported_from = |&(file, name): &(FileId, &'f str)| {
        let (source, variable) = (&files[file], files[file].variable(MODULE_BLOCK, name)?);
        // Take the first binding, not a fallback under `except ImportError`.
        let Source::Import(id) = source.module.final_bindings(variable).first()?.source else { return None };
        let (Location::File(from), _) = source.imported[id.index()] else { return None };
        let name = source.module[id].name.as_deref()?;
        files[from].variable(MODULE_BLOCK, name).map(|_| (from, name))
    };
    successors(Some((file, name)), imported_from).take(8).last().unwrap_or((file, name))
}

impl Mentions {
    pub fn new(
        files: &Files,
        documents: &[(String, Vec<Mention>)],
        scripts: &[(String, Vec<Mention>)],
        manifests: &[(String, String)],
    ) -> Mentions {
        let mut names = Names { files, by_file_name: FxHashMap::default(), by_module_name: FxHashMap::default() };
        for id in files.ids() {
            names.by_file_name.entry(paths::file_name(&files[id].path)).or_default().push(id);
            names.by_module_name.entry(&files[id].name).or_insert(id);
        }
        let mut all = Mentions::default();
        for (holders, found, must_launch) in
            [(documents, &mut all.documents, false), (scripts, &mut all.launchers, true)]
        {
            for (path, mentions) in holders {
                for mention in mentions.iter().filter(|mention| mention.is_launched || !must_launch) {
                    let Some(file) = names.find(mention, path) else { continue };
                    found.entry(file).or_default().insert(path.clone());
                    all.commands.entry(file).or_default().extend(mention.command.clone().map(|it| (it, path.clone())));
                }
            }
        }
        for (path, text) in manifests.iter().filter(|(path, _)| paths::file_name(path) == "pyproject.toml") {
            let (manifest, tables) = (parse_toml(text), ["project.scripts", "tool.poetry.scripts"]);
            for (command, entry) in
                tables.iter().filter_map(|key| lookup(manifest.as_ref()?, key)?.as_table()).flatten()
            {
                let Some((module, function)) = entry.as_str().and_then(|entry| entry.split_once(':')) else { continue };
                if let Some(&file) = names.by_module_name.get(module) {
                    let (file, function) = defining_file(files, file, function.trim());
                    let (command, manifest) = (command.clone(), path.clone());
                    let script = ConsoleScript { command, function: function.to_owned(), manifest };
                    all.console_scripts.entry(file).or_default().push(script);
                }
            }
        }
        all
    }
}
