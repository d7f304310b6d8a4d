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
        let index = self.catalog.index;
        let mut marker = Marker { format: FORMAT, layout: self.renderer.layout.clone(), ..Marker::default() };
        let body = match source_of(page).map(|source| index.files.find(source)) {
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
                self.renderer.render("page", &page::build(&self.catalog, file, &others))?
            }
            None if page == guides::LLMS => self.renderer.render("llms", &guides::llms::build(&self.catalog))?,
            None if page == guides::README => {
                self.renderer.render("index", &guides::home::build(&self.catalog, self.settings))?
            }
            None if guides::is_guide(page) => {
                self.renderer.render("folder", &guides::folder::build(&self.catalog, paths::parent(page)))?
            }
            None if !overview_is_possible(index, page) => return Ok(None),
            None if page == sharding_report::PAGE => self
                .renderer
                .render("sharding-report", &sharding_report::build(&self.catalog, &self.settings.sharding.aliases))?,
            None => self.renderer.render("config-reference", &config_reference::build(&self.catalog))?,
        };
        let parsed = PageText::parse(&body).ok().filter(|parsed| parsed.notes.is_empty());
        marker.text = parsed
            .ok_or_else(|| {
                anyhow::anyhow!("a template writes note markers, which only people may; remove them from it")
            })?
            .hashes();
        Ok(Some(Fresh { marker, body, is_marker_last: page == guides::LLMS }))
    }
}

pub fn overview_is_possible(index: &Index, page: &str) -> bool {
    match page {
        config_reference::PAGE => config_reference::is_possible(index),
        sharding_report::PAGE => ShardingConfig::of(index).is_some(),
        _ => false,
    }
}
