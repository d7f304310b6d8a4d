use super::{Context, Format, Status, agents, hooks};
use crate::git::attributes;
use crate::prelude::*;
use crate::{settings, store};
use serde_json::json;

const ATTRIBUTES: &str = ".gitattributes";
const SCRIPT_PATH: &str = "scripts/update-docs-from-pull.sh";
const SCRIPT: &str = include_str!("../../scripts/update-docs-from-pull.sh");

#[derive(clap::Args)]
pub struct Args {
    /// Also add the MCP server to .mcp.json, and a few lines about it to AGENTS.md
    #[arg(long)]
    agents: bool,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let project = context.project()?;
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for addition in args.agents.then(|| agents::additions(&project)).transpose()?.unwrap_or_default() {
        if addition.write()? { &mut written } else { &mut kept }.push(addition.name);
    }
    for (name, text) in [(settings::FILE_NAME, settings::STARTER), (SCRIPT_PATH, SCRIPT)] {
        let path = project.root.join(name);
        if path.symlink_metadata().is_ok() {
            kept.push(name);
            continue;
        } else if !project.holds(&path) {
            bail!("{name}: lies behind a link that leads out of the root; replace the link with a folder");
        }
        let write = if name == SCRIPT_PATH { store::write_executable } else { store::write_atomically };
        write(&path, text.replace("\r\n", "\n").as_bytes()).with_context(|| format!("{name}: cannot be written"))?;
        written.push(name);
    }
    let path = project.root.join(ATTRIBUTES);
    ensure!(!path.is_symlink(), "{ATTRIBUTES}: is a link, which git ignores; replace it with a file");
    let is_new = attributes::write_shared(&path, &project.settings.output, SCRIPT_PATH, project.repo.as_ref())
        .with_context(|| format!("{ATTRIBUTES}: cannot be written"))?;
    if is_new { &mut written } else { &mut kept }.push(ATTRIBUTES);
    project.repo.iter().try_for_each(|repo| hooks::install(context, repo, false))?;
    if args.format == Format::Json {
        context.console.json(&json!({"written": written, "kept": kept, "hooks_installed": project.repo.is_some()}))?;
        return Ok(Status::Done);
    }
    written.iter().for_each(|name| context.console.confirm(format_args!("wrote {name}")));
    kept.iter().for_each(|name| context.console.confirm(format_args!("kept {name}, which was already there")));
    match &project.repo {
        Some(repo) => drop(hooks::print_status(context, repo, Format::Text)?),
        None => context.console.note("this is no git repository, so no hooks were installed"),
    }
    let has_pages = project.root.join(&project.settings.output).join(crate::catalog::README).exists();
    context.console.confirm(if has_pages { "Next: libdoc update" } else { "Next: libdoc generate --all" });
    Ok(Status::Done)
}
