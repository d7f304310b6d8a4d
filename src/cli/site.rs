use super::{Context, Format, Status};
use crate::library::Policy;
use crate::library::staleness::check::Staleness;
use crate::page::parts::counted;
use crate::prelude::*;
use crate::site::Site;
use crate::site::publish::publish;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the site [default: Library-site, which git ignores]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let workspace = context.workspace(None)?;
    let project = &workspace.project;
    let usual = project.root.join(format!("{}-site", project.settings.output));
    ensure!(
        args.out.is_some() || project.holds(&usual),
        "{}-site: is a link that leads out of the root; remove it, or name a folder with --out",
        project.settings.output
    );
    let folder = paths::real_path(&args.out.as_ref().map_or(usual, |out| project.working_dir.join(out)));
    let inside = project.path_of(&folder).filter(|path| !path.is_empty());
    let shown = inside.unwrap_or_else(|| folder.display().to_string());
    let staleness = Staleness::find(&workspace, Policy::LeaveAlone)?;
    if !staleness.is_clean() {
        context.console.warning(format_args!(
            "the site shows the code as it is, and the Library is behind it by {}; run `libdoc update`",
            counted(staleness.outdated.len(), "page")
        ));
    }
    let site = Site::new(&workspace, staleness.inputs.codebase(&workspace), staleness.preview(&workspace)?, None)?;
    let is_new = !folder.exists();
    publish(&site, &folder, &shown, &context.console)?;
    if is_new && args.out.is_none() {
        crate::store::write_atomically(&folder.join(".gitignore"), b"*\n")?;
    }
    let (index, pages) = (format!("{shown}/index.html"), site.page_count());
    match args.format {
        Format::Json => context.console.json(&json!({"folder": shown, "index": index, "pages": pages}))?,
        Format::Text => {
            context.console.confirm(format_args!("Wrote a site of {}. Open {index}", counted(pages, "page")))
        }
    }
    Ok(Status::Done)
}
