//! Generates the text of pages, for one index and one set of pages.

use super::Workspace;
use super::compose::Fresh;
use super::marker::{FORMAT, Marker};
use super::shelf::source_of;
use super::text::PageText;
use crate::index::Index;
use crate::jax::sharding::ShardingConfig;
use crate::page::{self, Catalog, PageSet, config_reference, guides, sharding_report};
use crate::render::Renderer;
use crate::settings::Settings;
use crate::source::paths;
use anyhow::Result;
use serde_json::to_value;

/// All that a page says, before a template lays it out.
#[derive(Hash)]
pub struct Draft {
    marker: Marker,
    template: &'static str,
    view: serde_json::Value,
}

pub struct Press<'w> {
    pub catalog: Catalog<'w>,
    renderer: &'w Renderer,
    settings: &'w Settings,
}

impl Workspace<'_> {
    /// For the pages that there are.
    pub fn catalog<'w>(&'w self, index: &'w Index) -> Catalog<'w> {
        self.catalog_of(index, self.shelf.page_set())
    }

    fn catalog_of<'w>(&'w self, index: &'w Index, pages: PageSet) -> Catalog<'w> {
        let places = [&self.project.root, &self.shelf.folder].map(|path| paths::to_slashes(path).unwrap_or_default());
        Catalog::new(index, pages, &self.shelf.measurements, &self.project.filter, places)
    }
}

impl<'w> Press<'w> {
    pub fn new(workspace: &'w Workspace, index: &'w Index, pages: PageSet) -> Self {
        Press {
            catalog: workspace.catalog_of(index, pages),
            settings: &workspace.project.settings,
            renderer: &workspace.renderer,
        }
    }

    /// None if what the page documents is gone. Of `paired`, the sources that still exist are kept.
    pub fn print(&self, page: &str, paired: &[String]) -> Result<Option<Fresh>> {
        self.draft(page, paired)?.map(|draft| self.finish(draft)).transpose()
    }

    /// The first half of [`Press::print`].
    pub fn draft(&self, page: &str, paired: &[String]) -> Result<Option<Draft>> {
        let (catalog, index) = (&self.catalog, self.catalog.index);
        let mut marker = Marker { format: FORMAT, layout: self.renderer.layout.clone(), ..Marker::default() };
        let (template, view) = match source_of(page).map(|source| index.files.find(source)) {
            Some(None) => return Ok(None),
            Some(Some(file)) => {
                let mut others: Vec<_> =
                    paired.iter().filter_map(|path| index.files.find(path)).filter(|&other| other != file).collect();
                others.sort_unstable();
                others.dedup();
                let module = index.module(file);
                marker.paired = others.iter().map(|&other| index[other].path.clone()).collect();
                (marker.source, marker.code, marker.is_partial) =
                    (module.text_hash.clone(), module.code_hash.clone(), !module.problems.is_empty());
                ("page", to_value(page::build(catalog, file, &others)))
            }
            None if page == guides::LLMS => ("llms", to_value(guides::llms::build(catalog))),
            None if page == guides::README => ("index", to_value(guides::home::build(catalog, self.settings))),
            None if guides::is_guide(page) => ("folder", to_value(guides::folder::build(catalog, paths::parent(page)))),
            None if !overview_is_possible(index, page) => return Ok(None),
            None if page == sharding_report::PAGE => {
                ("sharding-report", to_value(sharding_report::build(catalog, &self.settings.sharding.aliases)))
            }
            None => ("config-reference", to_value(config_reference::build(catalog))),
        };
        Ok(Some(Draft { marker, template, view: view? }))
    }

    pub fn finish(&self, Draft { mut marker, template, view }: Draft) -> Result<Fresh> {
        let body = self.renderer.render_value(template, view)?;
        let parsed = PageText::parse_generated(&body).ok().filter(|parsed| parsed.notes.is_empty());
        marker.text = parsed
            .ok_or_else(|| {
                anyhow::anyhow!("a template writes note markers, which only people may; remove them from it")
            })?
            .hashes;
        Ok(Fresh { marker, body, is_marker_last: template == "llms" })
    }
}

pub fn overview_is_possible(index: &Index, page: &str) -> bool {
    match page {
        config_reference::PAGE => config_reference::is_possible(index),
        sharding_report::PAGE => ShardingConfig::of(index).is_some(),
        _ => false,
    }
}
