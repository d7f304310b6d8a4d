//! `llms.txt`: every page with one line, in the form that llmstxt.org proposes.

use super::{LLMS, README, described};
use crate::page::markdown::{escape, inline};
use crate::page::parts::grouped;
use crate::page::{Catalog, Linker, config_reference, sharding_report};
use crate::source::paths;
use serde::Serialize;

#[derive(Serialize)]
pub struct LlmsView {
    title: String,
    description: Option<String>,
    sections: Vec<Section>,
}

#[derive(Serialize)]
struct Section {
    title: String,
    links: Vec<String>,
}

pub fn build(catalog: &Catalog) -> LlmsView {
    let (index, link) = (catalog.index, Linker::new(catalog, LLMS));
    let overviews = [
        (README, "Index", "Packages, entry points and a reading order."),
        (config_reference::PAGE, "Configuration reference", "Every key with its default and its readers."),
        (sharding_report::PAGE, "Sharding", "Mesh axes and logical axis rules."),
    ];
    let overviews = overviews
        .into_iter()
        .filter(|(page, ..)| catalog.pages.generated.contains(*page))
        .map(|(page, title, text)| ("Overviews".to_owned(), format!("[{title}]({page}): {text}")));
    let modules = catalog.listed_modules().iter().filter(|&&file| catalog.has_page(file)).map(|&file| {
        let path = &index[file].path;
        let folder = Some(paths::parent(path)).filter(|it| !it.is_empty()).map_or("Top level".to_owned(), escape);
        (folder, described(format!("[{}]({})", escape(path), link.module_target(file, None)), catalog.one_line(file)))
    });
    LlmsView {
        title: catalog.title(),
        description: index.about.description.as_ref().map(|(text, _)| inline(text)),
        sections: grouped(overviews.chain(modules))
            .into_iter()
            .map(|(title, links)| Section { title, links })
            .collect(),
    }
}
