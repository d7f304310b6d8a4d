//! The `README.md` of a folder: its modules and subfolders, one line each.

use crate::facts::guides::{FolderFacts, ModuleSummary};
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
    path: String,
    trail: String,
    purpose: Option<String>,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
pub struct Contents {
    folders: Option<List>,
    modules: Option<List>,
}

pub fn folder(link: &Linker, facts: &FolderFacts) -> View {
    let folders = paths::ancestors(&facts.path).filter(|folder| !folder.is_empty());
    let above = folders.map(|folder| link.folder(paths::file_name(folder), folder));
    let index = link.catalog.pages.contains(README).then(|| format!("[Index]({})", link.page_target(README)));
    View {
        path: code(&format!("{}/", facts.path)),
        trail: above.chain(index).collect_vec().iter().rev().join(" / "),
        purpose: facts.purpose.as_deref().map(brief),
        contents: contents(link, facts),
    }
}

pub fn contents(link: &Linker, facts: &FolderFacts) -> Contents {
    let folder = |(name, purpose): &(&str, Option<String>)| {
        link.folder(&format!("{name}/"), &paths::join(&facts.path, name))
            + &prefixed(": ", purpose.as_deref().map(brief))
    };
    let module = |summary: &ModuleSummary| module_line(link, paths::file_name(summary.module.path), summary);
    let folders = List::whole(facts.folders.iter().map(folder));
    Contents { folders, modules: List::whole(facts.modules.iter().map(module)) }
}

pub fn module_line(link: &Linker, label: &str, summary: &ModuleSummary) -> String {
    link.module_as(label, summary.module)
        + &optional(!link.has_page(summary.module), " (no page yet)")
        + &prefixed(": ", describe(summary))
}

/// What a module is for, or else the first things that it defines.
pub fn describe(ModuleSummary { purpose, defined, extended, .. }: &ModuleSummary) -> Option<String> {
    match purpose {
        Some(purpose) => Some(brief(purpose)),
        None if !defined.is_empty() => Some(format!("Defines {}.", first_few(codes(defined), 3))),
        None => (!extended.is_empty()).then(|| format!("Holds `impl` blocks for {}.", abridged(codes(extended), 3))),
    }
}
