//! The `README.md` of a folder: its modules and subfolders, one line each.

use super::{README, described};
use crate::page::markdown::code;
use crate::page::parts::{List, distinct};
use crate::page::{Catalog, Linker};
use crate::source::paths;
use serde::Serialize;

#[derive(Serialize)]
pub struct FolderView {
    path: String,
    trail: String,
    purpose: Option<String>,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
pub(super) struct Contents {
    folders: Option<List>,
    modules: Option<List>,
}

pub fn build(catalog: &Catalog, folder: &str) -> FolderView {
    let link = Linker::new(catalog, &paths::join(folder, README));
    let mut trail: Vec<String> = paths::ancestors(folder)
        .filter(|above| !above.is_empty())
        .map(|above| link.folder(paths::file_name(above), above))
        .collect();
    trail.extend(catalog.pages.contains(README).then(|| format!("[Index]({})", link.page_target(README))));
    trail.reverse();
    FolderView {
        path: code(&format!("{folder}/")),
        trail: trail.join(" / "),
        purpose: catalog.folder_purpose(folder),
        contents: contents(&link, folder),
    }
}

pub(super) fn contents(link: &Linker, folder: &str) -> Contents {
    let (catalog, index) = (link.catalog, link.catalog.index);
    let inside = || {
        catalog.listed_modules().iter().filter_map(|&file| Some((file, paths::below(folder, index.files.path(file))?)))
    };
    let folders = distinct(inside().filter_map(|(_, rest)| Some(rest.split_once('/')?.0))).into_iter().map(|name| {
        let path = paths::join(folder, name);
        described(link.folder(&format!("{name}/"), &path), &catalog.folder_purpose(&path).unwrap_or_default())
    });
    let modules = inside().filter(|(_, rest)| !rest.contains('/')).map(|(file, name)| {
        let remark = if catalog.has_page(file) { "" } else { " (no page yet)" };
        described(format!("[{}]({}){remark}", code(name), link.module_target(file, None)), catalog.one_line(file))
    });
    Contents { folders: List::whole(folders), modules: List::whole(modules) }
}
