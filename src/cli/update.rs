use super::outcomes::{PolicyArgs, print_outcome, warn_about_inputs};
use super::{Context, Format, Status, prose, staged, stale};
use crate::ask::explain::Scope;
use crate::library::staleness::check::Staleness;
use crate::library::update::update;
use crate::library::{Policy, Report, Workspace};
use crate::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also have a writer rewrite the model-written notes whose code has changed
    #[arg(long, conflicts_with = "dry_run")]
    explain: bool,
    /// Update the pages of what is staged, and stage them; unstaged work does not count
    #[arg(long, conflicts_with_all = ["dry_run", "explain", "adopt", "force"])]
    staged: bool,
    #[command(flatten)]
    policy: PolicyArgs,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    writer: prose::WriterArgs,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    if args.staged {
        return print_outcome(
            &context.console,
            &staged::update_staged(context, context.project()?)?,
            args.format,
            false,
        );
    }
    let workspace = context.workspace(None)?;
    let mut staleness = Staleness::find(&workspace, args.policy.policy())?;
    warn_about_inputs(&context.console, &workspace, &staleness.inputs);
    let report = if args.dry_run {
        update(&workspace, &staleness, args.policy.policy(), true)
    } else {
        apply(context, &workspace, &mut staleness, args.policy.policy())
    };
    stale::remind_of_notes(context, &staleness);
    if args.explain {
        drop(workspace);
        return prose::finish(context, &args.writer, None, &report, &Scope::Outdated, args.format);
    }
    print_outcome(&context.console, &report, args.format, args.dry_run)
}

/// Updates the pages, then reduces the staleness and `docs-to-update.txt` to what is still stale.
pub fn apply(context: &Context, workspace: &Workspace, staleness: &mut Staleness, policy: Policy) -> Report {
    let report = update(workspace, staleness, policy, false);
    let is_left = |page: &str| report.left_alone().any(|reason| reason.path == workspace.stored.path_of(page));
    staleness.stale.retain(|stale| is_left(&stale.page));
    staleness.orphans.retain(|orphan| is_left(&orphan.page));
    stale::write_todo_list(context, workspace, staleness);
    report
}
