//! Resolves the targets that the user typed to sources.

use super::{File, Inventory, Project, language_of, paths};
use crate::spelling::closest;
use anyhow::{Result, anyhow, bail};
use globset::GlobBuilder;
use itertools::Itertools;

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
                self.project.settings.category(name).map(|category| self.sweep(|source| category.holds(source)))
            }
            Selector::Source(path) => Ok(vec![Target { path: path.clone(), is_named: true }]),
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
        let Some(path) = real.strip_prefix(&self.project.root).ok().and_then(paths::to_slashes) else {
            bail!("{written}: lies outside the root, {}; run libdoc there with -C", self.project.root.display());
        };
        let path = match paths::below(self.output, &path) {
            Some(page) => page.strip_suffix(".md").unwrap_or(page),
            None => &path,
        };
        if self.is_source(path) {
            return Ok(vec![Target { path: path.to_owned(), is_named: true }]);
        }
        let mut found = self.sweep(|source| paths::below(path, source).is_some());
        if found.is_empty() && written.contains(['*', '?', '[', '{']) {
            let glob = GlobBuilder::new(path).literal_separator(true).build();
            let glob =
                glob.map_err(|error| anyhow!("{written}: is not a valid glob: {}", error.kind()))?.compile_matcher();
            found = self.sweep(|source| {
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
            Ok(vec![Target { path: path.to_owned(), is_named: true }])
        })
    }

    /// Resolves a target as [`Self::find_listed`] does or, failing that, as a path suffix such as `layers/moe.py`.
    fn find_abbreviated(&self, written: &str) -> Result<Vec<Target>> {
        let error = match self.find_listed(written) {
            Ok(found) => return Ok(found),
            Err(error) => error,
        };
        let from_root = self.project.root.join("**").join(written.trim_start_matches("./"));
        let Some(found) = from_root
            .to_str()
            .filter(|_| !written.starts_with(['/', '.']) || written.starts_with("./"))
            .and_then(|glob| self.find(glob).ok())
        else {
            return Err(error);
        };
        match language_of(written).filter(|_| !written.contains(['*', '?', '[', '{'])) {
            Some(_) if found.len() > 1 => {
                bail!(
                    "{written}: could be any of {}; give more of the path",
                    found.iter().map(|it| &*it.path).collect::<Vec<_>>().join(", ")
                )
            }
            file => Ok(found.into_iter().map(|target| Target { is_named: file.is_some(), ..target }).collect()),
        }
    }

    fn is_source(&self, path: &str) -> bool {
        self.inventory.get(path).is_some_and(File::is_source)
    }

    /// The sources that `matches` accepts. Untracked files count only if no match is tracked, as in a new package.
    fn sweep(&self, matches: impl Fn(&str) -> bool) -> Vec<Target> {
        let files: Vec<&File> = self
            .inventory
            .sources()
            .filter(|file| matches(&file.path) && self.project.filter.includes(&file.path))
            .collect();
        let is_all_new = files.iter().all(|file| file.is_untracked);
        let files = files.into_iter().filter(|file| is_all_new || !file.is_untracked);
        files.map(|file| Target { path: file.path.clone(), is_named: false }).collect()
    }

    /// The module or package whose path ends in the dotted `name`, the one nearest the root if several do.
    fn module_named(&self, name: &str) -> Result<Vec<Target>> {
        let tail = name.replace('.', "/");
        let starts_at_import_root = |path: &str| {
            let Some(above) = path.strip_suffix(&tail).filter(|above| above.is_empty() || above.ends_with('/')) else {
                return false;
            };
            above.is_empty() || self.inventory.get(&format!("{above}__init__.py")).is_none()
        };
        let mut matches: Vec<&str> = Vec::new();
        for file in self.inventory.sources() {
            let is_match = file.path.strip_suffix(".py").is_some_and(starts_at_import_root);
            matches.extend(
                is_match
                    .then_some(file.path.as_str())
                    .or_else(|| paths::ancestors(&file.path).find(|it| starts_at_import_root(it))),
            );
        }
        matches.sort_by_key(|path| (path.matches('/').count(), *path));
        matches.dedup();
        match matches[..] {
            [first, second, ..] if first.matches('/').count() == second.matches('/').count() => {
                bail!("{name}: could be any of {}; give the path", matches.join(", "))
            }
            [file, ..] if self.is_source(file) => Ok(vec![Target { path: file.to_owned(), is_named: true }]),
            [folder, ..] => Ok(self.sweep(|source| paths::below(folder, source).is_some())),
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
        Ok(matches.into_iter().map(|path| Target { path: path.to_owned(), is_named: true }).collect())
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
        match self.likely(written, path).as_slice() {
            [] => format!("{cause}; paths are relative to the working directory"),
            likely => format!("{cause}; did you mean {}?", likely.join(" or ")),
        }
    }

    /// The sources or folders that were probably meant, as the user would type them.
    fn likely(&self, written: &str, path: &str) -> Vec<String> {
        let is_dotted = !written.contains('/') && language_of(written).is_none();
        let wanted = if is_dotted { written.replace('.', "/") } else { path.to_owned() };
        let all = self.inventory.sources().flat_map(|file| paths::ancestors(&file.path).chain([file.path.as_str()]));
        let mut all: Vec<&str> =
            all.filter(|it| !it.is_empty() && (language_of(path).is_none() || language_of(it).is_some())).collect();
        all.sort_unstable();
        all.dedup();
        let Some(stem) = closest(paths::stem(&wanted), all.iter().map(|it| paths::stem(it))) else { return Vec::new() };
        all.retain(|it| paths::stem(it) == stem);
        let nearness = |it: &str| strsim::sorensen_dice(&wanted.to_lowercase(), &it.to_lowercase());
        all.sort_by(|a, b| nearness(b).total_cmp(&nearness(a)));
        all.iter().take(3).map(|it| self.project.as_typed(it)).collect()
    }
}
