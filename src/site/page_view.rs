//! A page of the Library, with what the site adds to its Markdown.

use super::addresses::{href, symbols_address};
use super::article::{self, Additions};
use super::diagram::{Flowchart, Node};
use super::frame::{Frame, framed};
use super::highlight::CodeLink;
use super::html::escape;
use super::links::Document;
use super::names::name_span;
use super::navigation::Heading;
use super::symbol_data::{callees, callers};
use super::{Site, config_explorer, flow_picture, navigation};
use crate::catalog::{is_reference, page_of, source_of};
use crate::index::{FileId, SymbolRef};
use crate::page::Linker;
use crate::prelude::*;

const MOST_NEIGHBOURS: usize = 8;

/// What the index adds to the page of a source.
struct ModulePage<'s> {
    site: &'s Site<'s>,
    address: &'s str,
    file: FileId,
    by_anchor: FxHashMap<&'s str, Vec<SymbolRef>>,
}

struct Overview;

impl Additions for Overview {}

pub fn page(site: &Site, page: &str, address: &str) -> Result<String> {
    let (index, markdown) = (&site.code.index, &site.pages[page]);
    let file = source_of(page).and_then(|path| index.files.find(path));
    let mut frame = Frame::default();
    let additions: &dyn Additions = match file {
        Some(file) => {
            // A page that is held back as it was does not name the problem itself.
            let problems = index.module(file).problems.iter();
            let untold = problems.filter(|problem| !markdown.contains(&crate::markdown::inline(&problem.message)));
            frame.problems = untold.map(|problem| problem.in_file(&index[file].path)).collect();
            (frame.trail, frame.scripts) = (site.tree.trail(address, page), &["calls.js"]);
            let symbols = index.symbols(file).filter(|&symbol| index[symbol].kind.is_definition());
            let by_anchor = symbols.into_group_map_by(|&it| crate::catalog::anchor_of(site.code.name(it).entry));
            &ModulePage { site, address, file, by_anchor: by_anchor.into_iter().collect() }
        }
        None if is_reference(page) => {
            (frame.kind, frame.scripts) = ("reference", &["config.js"]);
            &config_explorer::Controls { site, page }
        }
        None => &Overview,
    };
    let article = article::render(site, &Document::of_page(site, page), markdown, additions);
    let steps: String = site.learning_paths.iter().filter_map(|path| path.links(source_of(page)?, address)).collect();
    let frame = Frame {
        title: article.headings.first().map_or(page, |heading| &heading.text).to_owned(),
        outline: navigation::outline(&article.headings),
        body: article.html + &steps,
        ..frame
    };
    framed(site, address, page, frame)
}

impl Additions for ModulePage<'_> {
    fn signature_links(&self, heading: &Heading, code: &str) -> Vec<CodeLink> {
        let index = &self.site.code.index;
        let mut targets = FxHashMap::default();
        for &symbol in self.by_anchor.get(heading.anchor.as_str()).into_iter().flatten() {
            for found in index.graph.uses_among(symbol.file, index[symbol].exprs) {
                let (module, expr) = (index.module(symbol.file), found.expr);
                let is_certain = index.graph.uses_among(symbol.file, (expr.get(), expr.get() + 1)).len() == 1;
                let name = name_span(module, expr).filter(|span| is_certain && span.end <= index[symbol].header.end);
                targets.extend(name.map(|span| (index.module(symbol.file).slice(span), found.target)));
            }
        }
        let words = code.split(|c| !is_name_char(c)).filter_map(|word| {
            let start = word.as_ptr() as usize - code.as_ptr() as usize;
            let (before, after) = (code[..start].trim_end(), &code[start + word.len()..]);
            let is_parameter =
                before.ends_with(['(', ',']) && after.starts_with([':', '=']) && !after.starts_with("::");
            let is_defined_here = ["def", "class", "fn"].iter().any(|keyword| before.ends_with(keyword));
            let target = targets.get(word).filter(|_| !is_parameter && !is_defined_here)?;
            Some((start..start + word.len(), format!("href=\"{}\"", self.site.symbol_href(self.address, *target))))
        });
        words.collect()
    }

    fn after_entry(&self, heading: &Heading) -> Option<String> {
        let (code, index) = (self.site.code, &self.site.code.index);
        let is_main = |symbol: &&SymbolRef| index[**symbol].name == heading.text && !index[**symbol].is_continuation();
        let symbol = *self.by_anchor.get(heading.anchor.as_str())?.iter().rfind(is_main)?;
        let lists = [("callers", "Callers", callers(code, symbol)), ("callees", "Callees", callees(code, symbol))];
        let folds = lists.into_iter().filter(|(.., calls)| !calls.is_empty()).map(|(list, title, calls)| {
            let possible = calls.iter().filter(|call| !call.is_certain()).count();
            let counts = [(calls.len() - possible, "certain"), (possible, "possible")];
            let counts = counts.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{count} {kind}"));
            format!("<details data-list={list}><summary>{title}: {}</summary></details>", counts.format(", "))
        });
        let data = href(self.address, &symbols_address(&index[symbol.file].path), None);
        non_empty(folds.collect())
            .map(|folds| format!("<div class=calls data-from=\"{data}\" data-symbol={}>{folds}</div>", symbol.id.get()))
    }

    fn in_place_of_code(&self, heading: &Heading, code: &str, html: &str) -> Option<String> {
        let flows = (heading.anchor == "data-flow").then(|| crate::facts::data_flows_of(self.site.code, self.file))?;
        // A page that was edited by hand, or is held back, may show other flows than the code has.
        let is_current = flows.iter().map(crate::page::data_flow::draw).join("\n\n") == code;
        let pictures = is_current.then(|| flow_picture::figures(self.site, self.address, &flows))?;
        Some(format!("{pictures}<details><summary>As text</summary>{html}</details>"))
    }

    fn after_heading(&self, heading: &Heading) -> Option<String> {
        let file = Some(self.file).filter(|_| heading.anchor == "9-related-modules--references")?;
        let (site, index) = (self.site, &self.site.code.index);
        let link = Linker::new(&site.catalog, &page_of(&index[file].path));
        let centre = Node { label: link.label(&index[file].path).to_owned(), href: None, is_current: true };
        let mut chart = Flowchart { nodes: vec![centre], arrows: Vec::new() };
        let importers: Vec<FileId> =
            index.graph.dependents(file).iter().copied().filter(|&file| !index[file].is_test).collect();
        let imported = index.graph.dependencies(file).keys().copied().collect();
        for (mut files, list, is_incoming) in [(importers, "#imported-by", true), (imported, "#depends-on", false)] {
            files.sort_by_key(|&file| Reverse(index.graph.dependents(file).len()));
            let more = if files.len() > MOST_NEIGHBOURS { files.split_off(MOST_NEIGHBOURS - 1).len() } else { 0 };
            let named = files
                .into_iter()
                .map(|file| (link.label(&index[file].path).to_owned(), site.module_href(self.address, file)));
            for (label, href) in named.chain((more > 0).then(|| (format!("{more} more"), list.to_owned()))) {
                let id = chart.nodes.len();
                chart.arrows.push(if is_incoming { (id, 0, false) } else { (0, id, false) });
                chart.nodes.push(Node { label, href: Some(href), is_current: false });
            }
        }
        Some(chart).filter(|chart| !chart.arrows.is_empty())?.draw("What imports this module, and what it imports")
    }

    fn title(&self) -> Option<String> {
        Some(format!("<code>{}</code>", escape(paths::file_name(&self.site.code.index[self.file].path))))
    }
}
