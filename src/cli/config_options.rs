//! The options by which a command is told which configuration to load.

use super::console::Console;
use crate::config::load::{Loaded, Loading, Request};
use crate::facts::Codebase;
use crate::index::load::read_data_file;
use crate::library::Workspace;
use crate::prelude::*;
use crate::query::{Scope, symbol_named};
use std::path::{Path, PathBuf};

#[derive(Clone, Default, clap::Args)]
pub struct ConfigOptions {
    /// By default, the repository's base configuration. Also a class, or a function that returns one
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// As on the project's own command line
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// An environment variable. All others are unset while the configuration loads
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// The number of devices, over all slices
    #[arg(long, value_name = "N")]
    pub devices: Option<u64>,
    /// The number of slices that the devices form. By default, 1
    #[arg(long, value_name = "S", requires = "devices")]
    slices: Option<u64>,
}

/// A typed path as one from the root.
fn from_root(workspace: &Workspace, typed: &Path) -> String {
    let project = &workspace.project;
    let [root, file] = [project.root.clone(), paths::real_path(&project.working_dir.join(typed))]
        .map(|path| paths::to_slashes(&path).unwrap_or_default());
    paths::relative(&root, &file)
}

impl ConfigOptions {
    pub fn are_given(&self) -> bool {
        self.config.is_some() || !self.set.is_empty() || !self.env.is_empty() || self.devices.is_some()
    }

    /// The same machine and environment, with another file and no settings.
    pub fn with_file_alone(&self, file: PathBuf) -> ConfigOptions {
        ConfigOptions { config: Some(file), set: Vec::new(), ..self.clone() }
    }

    pub fn slices(&self) -> u64 {
        self.slices.unwrap_or(1)
    }

    /// Whether an untracked file counts, since the options name it.
    pub fn name(&self, workspace: &Workspace, path: &str) -> bool {
        self.config.as_ref().is_some_and(|typed| from_root(workspace, typed).split(':').next() == Some(path))
    }

    pub fn request(&self, workspace: &Workspace, scope: Scope) -> Result<Request> {
        let variable = |given: &String| {
            let (name, value) =
                given.split_once('=').with_context(|| format!("--env {given}: write it as NAME=VALUE"))?;
            anyhow::Ok((name.to_owned(), value.to_owned()))
        };
        let (devices, slices) = (self.devices, self.slices());
        if devices.is_some_and(|devices| devices == 0 || slices == 0 || !devices.is_multiple_of(slices)) {
            bail!(
                "{} devices do not divide into {slices} slices; --devices counts all slices, and both must be above 0",
                devices.unwrap_or(0)
            );
        }
        let environment = self.env.iter().map(variable).try_collect()?;
        let mut request = Request { settings: self.set.clone(), environment, devices, slices, ..Request::default() };
        if let Some(typed) = &self.config {
            let (name, path) = (typed.to_string_lossy(), from_root(workspace, typed));
            let may_be_symbol =
                !workspace.project.working_dir.join(typed).exists() && !crate::knowledge::config::is_data_file(&name);
            request.symbol = may_be_symbol
                .then(|| symbol_named(scope, if name.contains(".py:") { &path } else { &name }))
                .transpose()?
                .flatten();
            if request.symbol.is_none() && paths::extension(&path) == "py" {
                bail!("{path}: is Python; name the function or class that gives the configuration, as {path}:NAME");
            }
            request.file = request.symbol.is_none().then_some(path);
        }
        Ok(request)
    }
}

/// Gives `work` what loading needs. `requests` may name files outside the root, whose parents are then read too.
pub fn with_loading<T>(
    workspace: &Workspace,
    code: &Codebase,
    requests: &[&Request],
    work: impl FnOnce(&Loading) -> T,
) -> T {
    let (project, index, config) = (&workspace.project, &code.index, code.config());
    let is_outside = requests.iter().any(|request| request.file.as_ref().is_some_and(|path| path.starts_with("..")));
    // A file in the root cannot make libdoc read one outside it.
    let is_allowed = |file: &PathBuf| {
        file.metadata().map_or_else(|error| !crate::store::is_absent(&error), |metadata| metadata.is_file())
            && (is_outside || project.holds(file))
    };
    let is_chosen = |path: &str| requests.iter().any(|request| request.file.as_deref() == Some(path));
    let read = |path: &str| match index.data_file(path) {
        Some(at) => Some(index.data_files[at].1.clone()),
        None if !is_chosen(path) && !crate::knowledge::config::is_data_file(path) => None,
        None => Some(project.root.join(path)).filter(is_allowed).map(|path| read_data_file(&path)),
    };
    work(&Loading { index, config, profiles: &project.settings.profiles, read: &read })
}

/// Says why the loader would refuse the settings. False if it would not.
pub fn print_refusals(console: &Console, loading: &Loading, loaded: &Loaded) -> bool {
    let refusals = loaded.refusals(loading.index);
    refusals.iter().for_each(|it| {
        console.result(format_args!("{}: rejected: {}", it.place, crate::markdown::shortened(&it.message, 2000)))
    });
    !refusals.is_empty()
}

/// Says what the answer leaves out of account.
pub fn warn_about(console: &Console, loaded: &Loaded) {
    loaded.misspelling.iter().for_each(|message| console.warning(message));
    if loaded.interpreter.reads_dotenv {
        console.warning(
            "the program also takes variables from a .env file, which libdoc does not read; give them with --env",
        );
    }
}
