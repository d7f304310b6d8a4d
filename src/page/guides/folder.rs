//! The `README.md` of a folder: its modules and subfolders, one line each.

use crate::facts::guides::{FolderFacts, FolderSummary, ModuleSummary, Offer};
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
        purpose: describe_folder(link, &facts.summary),
        contents: contents(link, facts),
    }
}

pub fn contents(link: &Linker, facts: &FolderFacts) -> Contents {
    let folder = |(name, summary): &(&str, FolderSummary)| {
        link.folder(&format!("{name}/"), &paths::join(&facts.path, name))
            + &prefixed(": ", mention_folder(link, summary))
    };
    let module = |summary: &ModuleSummary| module_line(link, paths::file_name(summary.module.path), summary);
    let folders = List::whole(facts.folders.iter().map(folder));
    Contents { folders, modules: List::whole(facts.modules.iter().map(module)) }
}

/// What a folder is for, and what it provides to whom.
pub fn describe_folder(link: &Linker, summary: &FolderSummary) -> Option<String> {
    folder_text(link, summary, 3)
}

/// The same for a list of folders, which should seldom change: only its own words, if it has any.
pub fn mention_folder(link: &Linker, summary: &FolderSummary) -> Option<String> {
    summary.purpose.as_deref().map(brief).or_else(|| folder_text(link, summary, 2))
}

fn folder_text(link: &Linker, FolderSummary { purpose, offer }: &FolderSummary, most: usize) -> Option<String> {
    let names = |symbols: &[SymbolName]| first_few(symbols.iter().map(|&symbol| link.short(symbol)), most);
    let offer = offer.as_ref().map(|offer| match offer {
        Offer::Provides(symbols, users) => {
            let users = users.iter().map(|folder| link.folder(&folder_label(folder), folder));
            format!("Provides {} to {}.", names(symbols), first_few(users, 2))
        }
        Offer::Serves(paths) => format!("Serves {}.", first_few(codes(paths), most)),
        Offer::Runs(programs) => {
            format!("Programs to run: {}.", first_few(programs.iter().map(|&it| link.module(it)), most))
        }
        Offer::Defines(symbols) => format!("Offers {}.", names(symbols)),
    });
    non_empty(chain(purpose.as_deref().map(brief), offer).join(" "))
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
