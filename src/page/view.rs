//! From the facts of any page to its template and view.

use super::sections::*;
use super::{config_reference, guides, sharding_report};
use crate::facts::guides::{FolderFacts, HomeFacts, ModuleSummary};
use crate::facts::sharding::ShardingFacts;
use crate::model::Problem;
use crate::page::prelude::*;
use serde_json::{Result, Value, to_value};

#[derive(Serialize)]
pub enum PageFacts<'c> {
    Module(Box<ModuleFacts<'c>>),
    Home(Box<HomeFacts<'c>>),
    Folder(FolderFacts<'c>),
    Llms(&'c About, Vec<ModuleSummary<'c>>),
    Configuration(ReferenceFacts<'c>),
    Sharding(ShardingFacts<'c>),
}

impl PageFacts<'_> {
    pub fn template_and_view(&self, catalog: &Catalog, page: &str) -> Result<(&'static str, Value)> {
        let link = Linker::new(catalog, page);
        Ok(match self {
            PageFacts::Module(facts) => ("page", to_value(module_view(&Page::new(facts, link)))?),
            PageFacts::Home(facts) => ("index", to_value(guides::home(&link, facts))?),
            PageFacts::Folder(facts) => ("folder", to_value(guides::folder(&link, facts))?),
            PageFacts::Llms(about, modules) => ("llms", to_value(guides::llms(&link, about, modules))?),
            PageFacts::Configuration(facts) => ("config-reference", to_value(config_reference::view(&link, facts))?),
            PageFacts::Sharding(facts) => ("sharding-report", to_value(sharding_report::view(&link, facts))?),
        })
    }
}

#[derive(Serialize)]
struct ModuleView {
    path: String,
    module_name: String,
    /// Why the page is partial, if it is.
    problems: Vec<String>,
    overview: overview::View,
    architecture: architecture::View,
    classes: definitions::ClassesView,
    functions: definitions::FunctionsView,
    configuration: configuration::View,
    usage: usage::View,
    performance: performance::View,
    testing: testing::View,
    related: related::View,
    link_definitions: Vec<String>,
}

fn module_view(page: &Page) -> ModuleView {
    let problem = |Problem { line, message }: &Problem| match *line {
        Some(_) if !page.link.catalog.has_line_links => {
            format!("In the {}: {}", page.at_line("source", "", 0), inline(message))
        }
        Some(line) => format!("{}: {}", page.at_line(&format!("line {line}"), "problem", line), inline(message)),
        None => format!("the file {}", inline(message)),
    };
    ModuleView {
        path: code(page.facts.module.path),
        module_name: code(page.facts.module.name),
        problems: page.facts.problems.iter().map(problem).collect(),
        overview: overview::view(page),
        architecture: architecture::view(page),
        classes: definitions::classes(page),
        functions: definitions::functions(page),
        configuration: configuration::view(page),
        usage: usage::view(page),
        performance: performance::view(page),
        testing: testing::view(page),
        related: related::view(page),
        link_definitions: page.link_definitions(),
    }
}
