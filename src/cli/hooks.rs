use super::banner::banner;
use super::{Context, Format, Status, outcomes, staged, stale, update};
use crate::git::Repo;
use crate::git::hooks::Hooks;
use crate::library::staleness::check::Staleness;
use crate::library::{Policy, Workspace};
use crate::prelude::*;
use crate::settings;
use crate::source::Project;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[arg(long, default_value = "text", global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add libdoc to the hooks that end a pull, and set up the merge driver; existing hooks keep running
    Install {
        /// Also update and stage the pages of what is staged, before each commit
        #[arg(long)]
        pre_commit: bool,
    },
    /// Restore the hooks to what they were, and remove the merge driver
    Uninstall,
    /// Say whether the hooks will really run; exits 1 if not
    Status,
    /// Do what the hooks do: list the stale pages of every root, and rewrite docs-to-update.txt
    Run {
        /// Also update and commit the pages, if git's setting libdoc.autoUpdate is true
        #[arg(long)]
        after_pull: bool,
        /// Instead, do `update --staged` in every root
        #[arg(long, conflicts_with = "after_pull")]
        before_commit: bool,
    },
}

/// Finds the repository without reading any root's settings, since hooks belong to the whole work tree.
fn repository(context: &Context) -> Result<Option<Repo>> {
    crate::git::work_tree_of(&paths::real_folder(&context.directory)?).map_or(Ok(None), Repo::discover)
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    match args.action {
        Action::Run { before_commit: true, .. } => return in_each_root(context, args.format, stage_root),
        Action::Run { after_pull, .. } => {
            return in_each_root(context, args.format, |context, root, format| {
                notify_root(context, root, after_pull, format)
            });
        }
        _ => {}
    }
    let repo = repository(context)?.with_context(|| {
        format!("{}: is not in a git repository, which hooks need", paths::real_path(&context.directory).display())
    })?;
    match args.action {
        Action::Install { pre_commit } => install(context, &repo, pre_commit)?,
        Action::Uninstall => Hooks::of(&repo)?.uninstall().and_then(|()| repo.uninstall_driver())?,
        Action::Status | Action::Run { .. } => {}
    }
    if matches!(args.action, Action::Uninstall) && args.format == Format::Text {
        context.console.confirm("Removed libdoc from the hooks.");
        return Ok(Status::Done);
    }
    let will_run = print_status(context, &repo, args.format)?;
    Ok(Status::findings_if(matches!(args.action, Action::Status) && !will_run))
}

/// Installs the hooks, and the merge driver for the pages of every root.
pub fn install(context: &Context, repo: &Repo, pre_commit: bool) -> Result<()> {
    let whole = Repo::discover(&repo.work_tree)?.context("the repository is gone")?;
    let projects = roots(context, &whole)?.into_iter().filter_map(|root| Project::open(&root).ok());
    let folders = projects.filter_map(|project| Some(project.repo?.prefix + &project.settings.output));
    whole.install_driver(&folders.collect_vec())?;
    Hooks::of(repo)?.install(pre_commit)
}

/// Where the hooks will find libdoc.
fn find_binary(repo: &Repo) -> Option<PathBuf> {
    let given = std::env::var_os("LIBDOC_BIN").map(PathBuf::from);
    let name = given.or_else(|| repo.config_path("libdoc.binary").ok()?).unwrap_or("libdoc".into());
    let (folders, top) =
        (std::env::var_os("PATH").unwrap_or_default(), (name.components().count() > 1).then(|| repo.work_tree.clone()));
    let mut candidates = std::env::split_paths(&folders).chain(top).map(|folder| folder.join(&name));
    candidates.find(|path| path.is_file() || path.with_extension(std::env::consts::EXE_EXTENSION).is_file())
}

/// Prints the hooks' status, and returns whether all of them will run.
pub fn print_status(context: &Context, repo: &Repo, format: Format) -> Result<bool> {
    let mut statuses = Hooks::of(repo)?.status();
    statuses
        .iter_mut()
        .for_each(|status| status.path = status.path.strip_prefix(&repo.work_tree).unwrap_or(&status.path).to_owned());
    let binary = find_binary(repo);
    let will_run = binary.is_some() && statuses.iter().all(|status| status.problem.is_none());
    if format == Format::Json {
        context.console.json(&json!({"will_run": will_run, "hooks": statuses, "binary": binary, "merge_driver": repo.has_driver(), "auto_update": repo.config_flag("libdoc.autoUpdate")}))?;
        return Ok(will_run);
    }
    for status in &statuses {
        match &status.problem {
            None => context.console.confirm(format_args!("{:<14} installed in {}", status.name, status.path.display())),
            Some(problem) => context.console.result(format_args!("{:<14} will not run: {problem}", status.name)),
        }
    }
    context.console.confirm(match repo.has_driver() {
        true => "merge driver   installed",
        false => "merge driver   not installed, so pages merge as plain text; run `libdoc hooks install`",
    });
    if binary.is_none() {
        let remedy = "put it on the PATH, or set: git config libdoc.binary PATH";
        context.console.warning(format_args!("the hooks will not find libdoc; {remedy}"));
    } else if will_run {
        context.console.confirm("libdoc will run after each pull.");
    }
    Ok(will_run)
}

/// The roots of the work tree: its top, those that git tracks, and the one in which libdoc was started.
fn roots(context: &Context, repo: &Repo) -> Result<BTreeSet<PathBuf>> {
    let own = context.directory.canonicalize().ok().and_then(|path| {
        path.ancestors().find(|folder| folder.join(settings::FILE_NAME).is_file()).map(Path::to_owned)
    });
    let tracked = repo.tracked()?;
    let files = tracked.iter().filter(|entry| paths::file_name(&entry.path) == settings::FILE_NAME);
    let is_present =
        |path: &str| !repo.work_tree.join(path).metadata().is_err_and(|error| crate::store::is_absent(&error));
    let nested = files.filter(|file| is_present(&file.path)).map(|file| repo.work_tree.join(paths::parent(&file.path)));
    Ok(chain!(nested, own.filter(|root| root.starts_with(&repo.work_tree)), [repo.work_tree.clone()]).collect())
}

/// `work` prints its result, or returns it as JSON.
fn in_each_root(
    context: &Context,
    format: Format,
    work: impl Fn(&Context, &Path, Format) -> Result<Option<serde_json::Value>>,
) -> Result<Status> {
    let repo = repository(context)?;
    let roots = repo.as_ref().map_or_else(|| Ok([context.directory.clone()].into()), |repo| roots(context, repo))?;
    let (mut reports, mut failure) = (Vec::new(), None);
    // An error in one root must not hide another's stale pages.
    for root in &roots {
        let folder = repo.as_ref().and_then(|repo| root.strip_prefix(&repo.work_tree).ok());
        match (work(context, root, format), folder.filter(|path| !path.as_os_str().is_empty())) {
            (Ok(report), _) => reports.extend(report),
            (Err(error), Some(folder)) => _ = failure.get_or_insert(error.context(format!("in {}", folder.display()))),
            (Err(error), None) => _ = failure.get_or_insert(error),
        }
    }
    if format == Format::Json {
        context.console.json(&json!({"roots": reports}))?;
    }
    failure.map_or(Ok(Status::Done), Err)
}

fn stage_root(context: &Context, root: &Path, format: Format) -> Result<Option<serde_json::Value>> {
    let report = staged::update_staged(context, Project::open(root)?)?;
    outcomes::print_report(&context.console, &report, format == Format::Text && !report.outcomes.is_empty(), false);
    Ok(Some(outcomes::report_json(&report, false)))
}

/// Does what `libdoc.autoUpdate` asks. A failure is only a warning, since the banner then says what is stale.
fn auto_update(context: &Context, root: &Path, format: Format) {
    let in_work_tree = || {
        let workspace = Workspace::open(Project::open(root)?, None, context.uses_cache, &context.console)?;
        let mut staleness = Staleness::find(&workspace, Policy::LeaveAlone)?;
        Ok(update::apply(context, &workspace, &mut staleness, Policy::LeaveAlone))
    };
    let committed = Project::open(root).and_then(|project| staged::update_committed(context, project));
    match committed.and_then(|report| report.map_or_else(in_work_tree, Ok)) {
        Ok(report) if report.outcomes.is_empty() => {}
        Ok(report) => _ = outcomes::print_report(&context.console, &report, format == Format::Text, false),
        Err(error) => context.console.warning(format_args!("libdoc.autoUpdate left the pages alone: {error:#}")),
    }
}

/// Prints the banner for one root, or returns its content as JSON.
fn notify_root(
    context: &Context,
    root: &Path,
    is_after_pull: bool,
    format: Format,
) -> Result<Option<serde_json::Value>> {
    let project = Project::open(root)?;
    let output = project.root.join(&project.settings.output).metadata();
    if output.map_or_else(|error| crate::store::is_absent(&error), |found| !found.is_dir()) {
        crate::library::staleness::todo_list::rewrite(&project, std::iter::empty())?;
        return Ok(None);
    }
    if is_after_pull && project.repo.as_ref().is_some_and(|repo| repo.config_flag("libdoc.autoUpdate")) {
        auto_update(context, root, format);
    }
    let workspace = Workspace::open(project, None, context.uses_cache, &context.console)?;
    let staleness = Staleness::find(&workspace, Policy::LeaveAlone)?;
    stale::write_todo_list(context, &workspace, &staleness);
    let prefix = workspace.project.repo.as_ref().map_or("", |repo| &repo.prefix);
    if format == Format::Text {
        banner(&workspace, &staleness, prefix).into_iter().for_each(|text| context.console.result(text));
        return Ok(None);
    }
    let mut report = stale::to_json(&workspace, &staleness);
    report["root"] = prefix.trim_end_matches('/').into();
    Ok(Some(report))
}
