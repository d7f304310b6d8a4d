use super::{Context, Format, Status};
use crate::catalog::source_of;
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
    let (project, stored) = (&workspace.project, &workspace.stored);
    let usual = project.root.join(format!("{}-site", project.settings.output));
    ensure!(
        args.out.is_some() || project.holds(&usual),
        "{}-site: is a link that leads out of the root; remove it, or name a folder with --out",
        project.settings.output
    );
    let folder = paths::real_path(&args.out.as_ref().map_or(usual, |out| project.working_dir.join(out)));
    let inside = project.path_of(&folder).filter(|path| !path.is_empty());
    let shown = inside.unwrap_or_else(|| folder.display().to_string());
    let code = workspace.codebase(|_| false);
    let index = &code.index;
    let is_behind = |(page, stored): &(&String, &crate::library::Stored)| {
        let now = source_of(page).map(|source| index.files.find(source).map(|file| &index.module(file).text_hash));
        now.zip(stored.marker()).is_some_and(|(hash, marker)| hash != Some(&marker.source))
    };
    let behind = stored.pages.iter().filter(is_behind).count();
    if behind > 0 {
        context.console.warning(format_args!(
            "the sources of {} changed, so links to lines and symbols may be off; run `libdoc update` first",
            counted(behind, "page")
        ));
    }
    let pages = stored.pages.iter().map(|(page, stored)| (page.clone(), stored.text().to_owned())).collect();
    let site = Site::new(&workspace, &code, pages, None)?;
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
