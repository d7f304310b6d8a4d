//! The links from one step of the learning path, or of the project's own reading order, to the next.

use super::addresses::{href, page_address};
use super::html::escape;
use crate::catalog::{README, page_of};
use crate::facts::guides::{HomeFacts, ReadingStep, Reason};
use crate::prelude::*;

pub struct LearningPath {
    title: &'static str,
    /// Each source, with why it is read there as HTML.
    steps: Vec<(String, Option<String>)>,
}

pub fn all(home: &HomeFacts, pages: &BTreeMap<String, String>) -> Vec<LearningPath> {
    let step = |ReadingStep { summary, reason }: &ReadingStep| {
        let why = match reason {
            Reason::Called { module, caller, callee, is_certain } => Some(format!(
                "<code>{}</code> {} its <code>{}</code>",
                escape(caller.map_or(paths::file_name(module.path), |caller| caller.name)),
                if *is_certain { "calls" } else { "may call" },
                escape(callee.name)
            )),
            _ => None,
        };
        (summary.module.path.to_owned(), why)
    };
    let given = home.reading_order.iter().flat_map(|stage| &stage.modules).map(|it| (it.module.path.to_owned(), None));
    let both = [
        ("Reading order", given.unique().collect_vec()),
        ("Learning path", home.learning_path.iter().map(step).collect()),
    ];
    let with_pages = both.into_iter().map(|(title, mut steps)| {
        steps.retain(|(source, _)| pages.contains_key(&page_of(source)));
        LearningPath { title, steps }
    });
    with_pages.filter(|path| path.steps.len() > 1).collect()
}

impl LearningPath {
    /// None if `source` is no step of it.
    pub fn links(&self, source: &str, address: &str) -> Option<String> {
        let (title, at) = (self.title, self.steps.iter().position(|(step, _)| step == source)?);
        let link = |relation: &str, label: &str, (source, why): &(String, Option<String>)| {
            format!(
                "<a rel=\"{relation}\" href=\"{}\"><small>{label}</small><code>{}</code>{}</a>",
                href(address, &page_address(&page_of(source)), None),
                escape(source),
                why.as_ref()
                    .filter(|_| relation == "next")
                    .map(|why| format!("<small>{why}</small>"))
                    .unwrap_or_default()
            )
        };
        Some(format!(
            "<nav class=\"steps\" aria-label=\"{title}\"><p><a href=\"{}\">{title}</a>: step {} of {}{}</p>{}{}</nav>",
            href(address, &page_address(README), None),
            at + 1,
            self.steps.len(),
            optional(at + 1 == self.steps.len(), ", the last"),
            at.checked_sub(1).map(|before| link("prev", "Previous", &self.steps[before])).unwrap_or_default(),
            self.steps.get(at + 1).map(|step| link("next", "Next", step)).unwrap_or_default()
        ))
    }
}
