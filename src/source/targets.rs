//! Resolves the targets that the user typed to sources.

use super::{File, Inventory, Project, language_of};
use crate::prelude::*;
use crate::spelling::closest;
use globset::GlobBuilder;

/// A way to name sources, with the text that the user gave.
#[derive(Clone)]
pub enum Selector {
    /// A file, folder, glob, module name or page, from the working directory.
    Typed(String),
    /// A line of a list.
    Listed(String),
    /// In a request, where the end of a path is enough.
    Abbreviated(String),
    Category(String),
    /// The exact path from the root.
    Source(String),
}

pub struct Target {
    pub path: String,
    /// The file was named explicitly, rather than matched by a folder or glob.
    pub is_named: bool,
}

fn named(path: &str) -> Vec<Target> {
    vec![Target { path: path.to_owned(), is_named: true }]
}

pub struct TargetFinder<'p> {
    pub project: &'p Project,
    pub inventory: &'p Inventory,
    /// The folder of the pages.
    pub output: &'p str,
}

impl TargetFinder<'_> {
    pub fn select(&self, selector: &Selector) -> Result<Vec<Target>> {
        match selector {
            Selector::Typed(written) => self.find(written),
            Selector::Listed(line) => self.find_listed(line),
            Selector::Abbreviated(written) => self.find_abbreviated(written),
            Selector::Category(name) => {
                self.project.settings.category(name).map(|category| self.matching(|source| category.holds(source)))
            }
            Selector::Source(path) => Ok(named(path)),
        }
    }

    pub fn select_all(&self, selectors: &[Selector]) -> Result<Vec<Target>> {
        selectors.iter().map(|selector| self.select(selector)).flatten_ok().collect()
    }

    /// The path of the one source that `selector` must mean.
    pub fn select_one(&self, selector: &Selector) -> Result<String> {
        let (Selector::Typed(written)
        | Selector::Listed(written)
        | Selector::Abbreviated(written)
        | Selector::Category(written)
        | Selector::Source(written)) = selector;
        match &self.select(selector)?[..] {
            [only] => Ok(only.path.clone()),
            many => bail!("{written}: means {} sources; name one file", many.len()),
        }
    }

    /// Resolves a file, folder, glob, dotted module name or page path.
    fn find(&self, written: &str) -> Result<Vec<Target>> {
        let real = paths::real_path(&self.project.working_dir.join(written));
        let Some(path) = self.project.path_of(&real) else {
            bail!("{written}: lies outside the root, {}; run libdoc there with -C", self.project.root.display());
        };
        let path = paths::below(self.output, &path).map_or(&*path, |page| page.strip_suffix(".md").unwrap_or(page));
        if self.is_source(path) {
            return Ok(named(path));
        }
        let mut found = self.matching(|source| paths::below(path, source).is_some());
        if found.is_empty() && written.contains(['*', '?', '[', '{']) {
            let glob = GlobBuilder::new(path).literal_separator(true).build();
            let glob =
                glob.map_err(|error| anyhow!("{written}: is not a valid glob: {}", error.kind()))?.compile_matcher();
            found = self.matching(|source| {
                glob.is_match(source)
                    || paths::ancestors(source).any(|folder| !folder.is_empty() && glob.is_match(folder))
            });
        }
        if found.is_empty() && written.contains("::") {
            found = self.rust_module_named(written)?;
        } else if found.is_empty() && !written.contains('/') {
            found = self.module_named(written)?;
        }
        if found.is_empty() {
            bail!("{written}: {}", self.why_not(written, path));
        }
        Ok(found)
    }

    /// Resolves a line of a list, whose paths may start at the working directory, the root or the top of the work tree.
    fn find_listed(&self, line: &str) -> Result<Vec<Target>> {
        self.find(line).or_else(|error| {
            let from_top = self.project.repo.as_ref().and_then(|repo| line.strip_prefix(&repo.prefix));
            let path = from_top.into_iter().chain([line]).find(|path| self.is_source(path)).ok_or(error)?;
            Ok(named(path))
        })
    }

    /// Resolves a target as [`Self::find_listed`] does or, failing that, as a path suffix such as `layers/moe.py`.
    fn find_abbreviated(&self, written: &str) -> Result<Vec<Target>> {
        let Err(error) = self.find_listed(written) else { return self.find_listed(written) };
        let is_suffix = !written.starts_with(['/', '.']) || written.starts_with("./");
        let glob = self.project.root.join("**").join(written.trim_start_matches("./"));
        let found = glob.to_str().filter(|_| is_suffix).and_then(|glob| self.find(glob).ok()).ok_or(error)?;
        match language_of(written).filter(|_| !written.contains(['*', '?', '[', '{'])) {
            Some(_) if found.len() > 1 => {
                let paths = found.iter().map(|target| &target.path).join(", ");
                bail!("{written}: could be any of {paths}; give more of the path")
            }
            file => Ok(found.into_iter().map(|target| Target { is_named: file.is_some(), ..target }).collect()),
        }
    }

    fn is_source(&self, path: &str) -> bool {
        self.inventory.get(path).is_some_and(File::is_source)
    }

    /// The sources that `matches` accepts. Untracked files count only if no match is tracked, as in a new package.
    fn matching(&self, matches: impl Fn(&str) -> bool) -> Vec<Target> {
        let is_match = |file: &&File| matches(&file.path) && self.project.filter.includes(&file.path);
        let files = self.inventory.sources().filter(is_match).collect_vec();
        let is_all_new = files.iter().all(|file| file.is_untracked);
        let files = files.into_iter().filter(|file| is_all_new || !file.is_untracked);
        files.map(|file| Target { path: file.path.clone(), is_named: false }).collect()
    }

    /// The module or package whose path ends in the dotted `name`, the one nearest the root if several do.
    fn module_named(&self, name: &str) -> Result<Vec<Target>> {
        let tail = name.replace('.', "/");
        let is_import_root =
            |folder: &str| folder.is_empty() || self.inventory.get(&format!("{folder}/__init__.py")).is_none();
        let is_match = |path: &str| paths::without_end(path, &tail).is_some_and(is_import_root);
        let matches = self.inventory.sources().filter_map(|File { path, .. }| match path.strip_suffix(".py") {
            Some(module) if is_match(module) => Some(path.as_str()),
            _ => paths::ancestors(path).find(|folder| is_match(folder)),
        });
        let matches = matches.sorted_by_key(|path| (path.matches('/').count(), *path)).dedup().collect_vec();
        match matches[..] {
            [first, second, ..] if first.matches('/').count() == second.matches('/').count() => {
                bail!("{name}: could be any of {}; give the path", matches.join(", "))
            }
            [file, ..] if self.is_source(file) => Ok(named(file)),
            [folder, ..] => Ok(self.matching(|source| paths::below(folder, source).is_some())),
            [] => Ok(Vec::new()),
        }
    }

    /// The conventional file of `crate::a::b`. In a workspace, the crate's name selects the folder.
    fn rust_module_named(&self, name: &str) -> Result<Vec<Target>> {
        let (first, rest) = name.split_once("::").unwrap_or_default();
        let ends = [".rs", "/mod.rs"].map(|end| format!("src/{}{end}", rest.replace("::", "/")));
        let sources = self.inventory.sources().map(|file| file.path.as_str());
        let mut matches: Vec<&str> = sources.filter(|path| ends.iter().any(|end| path.ends_with(end))).collect();
        let is_in_crate = |path: &&str| path.replace('-', "_").split('/').any(|folder| folder == first);
        if matches.iter().any(is_in_crate) {
            matches.retain(is_in_crate);
        }
        if matches.len() > 1 {
            bail!("{name}: could be any of {}; give the path", matches.join(", "));
        }
        Ok(matches.into_iter().flat_map(named).collect())
    }

    fn why_not(&self, written: &str, path: &str) -> String {
        let on_disk = self.project.root.join(path);
        let left_out =
            "by `.gitignore`, by the settings, or as part of a virtual environment, build folder or nested project";
        if on_disk.is_dir() {
            return format!("holds no source that libdoc reads; any there are left out {left_out}");
        } else if on_disk.exists() && language_of(path).is_some() {
            return format!("is left out {left_out}");
        } else if on_disk.exists() {
            return "is not a source file; libdoc documents .py, .pyi and .rs files".to_owned();
        }
        let cause = if written.contains(['*', '?']) { "matches no source" } else { "no such file, folder or module" };
        match self.suggestions(written, path).as_slice() {
            [] => format!("{cause}; paths are relative to the working directory"),
            likely => format!("{cause}; did you mean {}?", likely.join(" or ")),
        }
    }

    /// The sources or folders that were probably meant, as the user would type them.
    fn suggestions(&self, written: &str, path: &str) -> Vec<String> {
        let is_dotted = !written.contains('/') && language_of(written).is_none();
        let wanted = if is_dotted { written.replace('.', "/") } else { path.to_owned() };
        let all = self.inventory.sources().flat_map(|file| paths::ancestors(&file.path).chain([file.path.as_str()]));
        let all =
            all.filter(|other| !other.is_empty() && (language_of(path).is_none() || language_of(other).is_some()));
        let mut all = all.sorted().dedup().collect_vec();
        let Some(stem) = closest(paths::stem(&wanted), all.iter().map(|other| paths::stem(other))) else {
            return Vec::new();
        };
        all.retain(|other| paths::stem(other) == stem);
        let nearness = |other: &str| strsim::sorensen_dice(&wanted.to_lowercase(), &other.to_lowercase());
        all.sort_by(|a, b| nearness(b).total_cmp(&nearness(a)));
        all.iter().take(3).map(|other| self.project.as_typed(other)).collect()
    }
}
