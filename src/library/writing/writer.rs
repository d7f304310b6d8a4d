//! Generates the text of pages, for one code base and one set of pages.

use crate::catalog::{self, PageSet, source_of};
use crate::facts::guides::{HomeFacts, Listing};
use crate::facts::sharding::ShardingFacts;
use crate::facts::{self, Codebase};
use crate::index::FileId;
use crate::library::Workspace;
use crate::library::notes::compose::Fresh;
use crate::library::notes::marker::{FORMAT, Marker};
use crate::library::notes::text::PageText;
use crate::page::{Catalog, PageFacts};
use crate::prelude::*;
use crate::render::Renderer;
use crate::settings::{Coverage, Settings};
use crate::store::cache::digest_of;

pub struct PageWriter<'w> {
    pub code: &'w Codebase,
    pub catalog: Catalog<'w>,
    listing: Listing<'w>,
    renderer: &'w Renderer,
    settings: &'w Settings,
}

impl<'w> PageWriter<'w> {
    pub fn new(workspace: &'w Workspace, code: &'w Codebase, pages: PageSet) -> Self {
        let (Workspace { project, stored, renderer, .. }, index) = (workspace, &code.index);
        code.complete();
        let is_listed = |&file: &FileId| {
            pages.contains(&catalog::page_of(&index[file].path)) || facts::deserves_page(&index[file], &project.filter)
        };
        let listing = Listing { code, files: index.files.ids().filter(is_listed).collect() };
        let [root, output] = [&project.root, &stored.home].map(|path| paths::to_slashes(path).unwrap_or_default());
        let sources = index.files.list.iter().map(|source| &*source.path).collect();
        let (measurements, has_line_links) = (&stored.measurements, project.settings.line_links);
        let catalog = Catalog { pages, sources, measurements, root, output, has_line_links, is_for_display: false };
        PageWriter { code, catalog, listing, renderer, settings: &project.settings }
    }

    /// For pages that are only shown, as on the site. They link to lines.
    pub fn for_display(self) -> Self {
        PageWriter { catalog: Catalog { has_line_links: true, is_for_display: true, ..self.catalog }, ..self }
    }

    /// None if what the page documents is gone. Of the `--with` paths in `paired`, those that still exist are kept.
    pub fn print(&self, page: &str, paired: &[String]) -> Result<Option<Fresh>> {
        self.facts(page, paired).map(|facts| self.render(page, &facts)).transpose()
    }

    pub fn facts(&self, page: &str, paired: &[String]) -> Option<PageFacts<'w>> {
        let (code, listing, files) = (self.code, &self.listing, &self.code.index.files);
        Some(match page {
            catalog::README => PageFacts::Home(HomeFacts::new(listing, self.settings).into()),
            catalog::LLMS => {
                PageFacts::Llms(&code.index.about, listing.files.iter().map(|&file| listing.summary(file)).collect())
            }
            _ if catalog::is_reference(page) => PageFacts::Configuration(facts::ReferenceFacts::new(code, page)?),
            catalog::SHARDING_REPORT => PageFacts::Sharding(ShardingFacts::new(code, &self.settings.sharding.aliases)?),
            _ if catalog::is_guide(page) => PageFacts::Folder(listing.folder(paths::parent(page))),
            _ => {
                let file = files.find(source_of(page)?)?;
                let others = paired.iter().filter_map(|path| files.find(path)).filter(|&other| other != file);
                PageFacts::Module(facts::module_facts(code, file, &others.sorted().dedup().collect_vec()).into())
            }
        })
    }

    pub fn render(&self, page: &str, facts: &PageFacts) -> Result<Fresh> {
        let (template, view) = facts.template_and_view(&self.catalog, page)?;
        let body = self.renderer.render_value(template, view)?;
        let has_notes =
            body.contains("libdoc:note") && !PageText::parse_generated(&body).is_ok_and(|it| it.notes.is_empty());
        ensure!(!has_notes, "a template writes note markers, which only people may; remove them from it");
        let mut marker = Marker { format: FORMAT, layout: self.renderer.layout.clone(), ..Marker::default() };
        let PageFacts::Module(facts) = facts else { return Ok(Fresh::new(marker, &body, &[], page == catalog::LLMS)) };
        marker.paired = facts.pairings.iter().map(|pairing| pairing.other.path.to_owned()).collect();
        marker.is_partial = !facts.problems.is_empty();
        let mut fresh = match self.catalog.is_for_display {
            true => Fresh::of_text(marker, &body, false),
            false => Fresh::new(marker, &body, &facts.fingerprints, false),
        };
        facts.code_hash.clone_into(&mut fresh.code);
        Ok(fresh)
    }
}

/// The pages that differ between two versions of the code: of those that are stored, and under full coverage new ones.
pub fn changed_pages(workspace: &Workspace, old: &Codebase, new: &Codebase) -> Result<Vec<String>> {
    let (Workspace { project, stored, .. }, mut pages) = (workspace, workspace.stored.page_set());
    if project.settings.coverage == Coverage::All && !pages.generated.is_empty() {
        let deserving = new.index.files.list.iter().filter(|source| facts::deserves_page(source, &project.filter));
        pages.generated.extend(deserving.map(|source| catalog::page_of(&source.path)));
    }
    let writers = [old, new].map(|code| PageWriter::new(workspace, code, pages.clone()));
    let if_changed = |page: &String| {
        let facts = writers.each_ref().map(|writer| writer.facts(page, &stored.paired(page)));
        let differs = match &facts {
            // Facts hold line numbers, so they can differ where the text does not.
            [Some(was), Some(is)] => {
                digest_of(was) != digest_of(is)
                    && writers[0].render(page, was)?.body != writers[1].render(page, is)?.body
            }
            [was, is] => was.is_some() || is.is_some(),
        };
        Ok(differs.then(|| page.clone()))
    };
    pages.generated.par_iter().filter_map(|page| if_changed(page).transpose()).collect()
}
