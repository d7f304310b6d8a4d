//! `llms.txt`: every page with one line, in the form that llmstxt.org proposes.

use super::folder::describe;
use crate::facts::guides::ModuleSummary;
use crate::page::prelude::*;

const OVERVIEWS: [(&str, &str, &str); 3] = [
    (README, "Index", "Packages, entry points and a reading order."),
    (CONFIG_REFERENCE, "Configuration reference", "Every key with its default and its readers."),
    (SHARDING_REPORT, "Sharding", "Mesh axes and logical axis rules."),
];

#[derive(Serialize)]
pub struct View {
    title: String,
    description: Option<String>,
    sections: Vec<Section>,
}

#[derive(Serialize)]
struct Section {
    title: String,
    links: Vec<String>,
}

pub fn llms(link: &Linker, about: &About, modules: &[ModuleSummary]) -> View {
    let overviews = OVERVIEWS.into_iter().filter(|(page, ..)| link.catalog.pages.generated.contains(*page));
    let overviews = overviews.map(|(page, title, text)| ("Overviews".to_owned(), format!("[{title}]({page}): {text}")));
    let modules = modules.iter().filter(|summary| link.has_page(summary.module)).map(|summary| {
        let (path, target) = (summary.module.path, link.module_target(summary.module, None));
        let folder = if path.contains('/') { escape(paths::parent(path)) } else { "Top level".to_owned() };
        (folder, format!("[{}]({target}){}", escape(path), prefixed(": ", describe(summary))))
    });
    let sections = grouped(overviews.chain(modules)).into_iter().map(|(title, links)| Section { title, links });
    View {
        title: inline(about.title()),
        description: about.description.as_ref().map(|(text, _)| inline(text)),
        sections: sections.collect(),
    }
}
