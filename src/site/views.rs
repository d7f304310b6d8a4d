//! The two kinds of HTML file: a page, and a source.

use super::addresses::{ASSETS, href, page_address, source_address};
use super::article::{self, Additions};
use super::diagram::{Flowchart, Node};
use super::highlight::{CodeLink, highlight};
use super::html::escape;
use super::navigation::Heading;
use super::{Site, navigation};
use crate::catalog::{page_of, source_of};
use crate::index::{FileId, SymbolRef, Use};
use crate::model::ExprKind;
use crate::page::Linker;
use crate::prelude::*;
use std::fmt::Write;

const MOST_NEIGHBOURS: usize = 8;

#[derive(Default, Serialize)]
struct Frame {
    title: String,
    project: String,
    /// The relative path from this file to the top of the site, with a final `/` unless empty.
    root: String,
    assets: &'static str,
    version: Option<String>,
    is_source: bool,
    // The remaining fields are HTML.
    tree: String,
    trail: String,
    body: String,
    outline: String,
}

fn framed(site: &Site, address: &str, page: &str, frame: Frame) -> Result<String> {
    let frame = Frame {
        project: site.code.index.about.title().to_owned(),
        root: "../".repeat(address.matches('/').count()),
        assets: ASSETS,
        version: site.version.clone(),
        tree: site.tree.html(address, page),
        ..frame
    };
    Ok(site.layout.render("layout", &frame)?)
}

/// What the index adds to the page of a source.
struct ModulePage<'s> {
    site: &'s Site<'s>,
    address: &'s str,
    file: Option<FileId>,
    by_anchor: FxHashMap<&'s str, Vec<SymbolRef>>,
}

pub fn page(site: &Site, page: &str, address: &str) -> Result<String> {
    let index = &site.code.index;
    let file = source_of(page).and_then(|path| index.files.find(path));
    let mut by_anchor: FxHashMap<&str, Vec<SymbolRef>> = FxHashMap::default();
    for symbol in
        file.into_iter().flat_map(|file| index.symbols(file)).filter(|&symbol| index[symbol].kind.is_definition())
    {
        by_anchor.entry(crate::catalog::anchor_of(site.code.name(symbol).entry)).or_default().push(symbol);
    }
    let article = article::render(site, page, &site.pages[page], &ModulePage { site, address, file, by_anchor });
    let frame = Frame {
        title: article.headings.first().map_or(page, |heading| &heading.text).to_owned(),
        trail: if file.is_some() { site.tree.trail(address, page) } else { String::new() },
        outline: navigation::outline(&article.headings),
        body: article.html,
        ..Frame::default()
    };
    framed(site, address, page, frame)
}

/// The span of the name that `found` uses.
fn used_name(site: &Site, found: &Use) -> Option<crate::model::Span> {
    let module = site.code.index.module(found.file);
    let named = &module[module.without_call(found.expr)];
    let is_certain = site.code.index.graph.uses_among(found.file, (found.expr.0, found.expr.0 + 1)).len() == 1;
    match named.kind {
        ExprKind::Attribute { name, .. } if is_certain => Some(name),
        ExprKind::Name(_) if is_certain => Some(named.span),
        _ => None,
    }
}

impl Additions for ModulePage<'_> {
    fn signature_links(&self, heading: &Heading, code: &str) -> Vec<CodeLink> {
        let index = &self.site.code.index;
        let mut targets = FxHashMap::default();
        for &symbol in self.by_anchor.get(heading.anchor.as_str()).into_iter().flatten() {
            for found in index.graph.uses_among(symbol.file, index[symbol].exprs) {
                let name = used_name(self.site, found).filter(|span| span.end <= index[symbol].header.end);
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
            Some((start..start + word.len(), self.site.symbol_href(self.address, *target)))
        });
        words.collect()
    }

    fn after_heading(&self, heading: &Heading) -> Option<String> {
        let file = self.file.filter(|_| heading.anchor == "9-related-modules--references")?;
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
        Some(format!("<code>{}</code>", escape(paths::file_name(&self.site.code.index[self.file?].path))))
    }
}

pub fn source(site: &Site, path: &str, address: &str) -> Result<String> {
    let index = &site.code.index;
    let file = index.files.find(path);
    let attached = site.attachments.get(path).map(|bytes| crate::analyze::decode_text(bytes)).unwrap_or_default();
    let text = file.map_or(attached.as_str(), |file| &index.module(file).text);
    let uses = file.into_iter().flat_map(|file| index.graph.uses_in_file(file));
    let mut links: Vec<CodeLink> = uses
        .filter_map(|usage| Some((used_name(site, usage)?.range(), site.definition_href(address, usage.target))))
        .collect();
    links.sort_by_key(|(range, _)| range.start);
    let page = page_of(path);
    let mut body = format!("<h1><code>{}</code></h1>\n", escape(paths::file_name(path)));
    if site.pages.contains_key(&page) {
        let href = href(address, &page_address(&page), None);
        writeln!(body, "<p><a href=\"{href}\">Documentation of this file</a></p>")?;
    }
    body.push_str("<div class=\"code listing\"><pre><code>");
    for (line, number) in highlight(path.rsplit('.').next().unwrap_or_default(), text, &links).iter().zip(1..) {
        write!(body, "<span id=L{number}><a href=#L{number} tabindex=-1></a>{line}\n</span>")?;
    }
    body.push_str("</code></pre></div>");
    let symbols =
        file.into_iter().flat_map(|file| index.symbols(file)).filter(|&symbol| index[symbol].kind.is_definition());
    let item = |symbol: SymbolRef| {
        let depth = if index[symbol].parent.is_some() { 3 } else { 2 };
        let target = href(address, &source_address(path), Some(&format!("L{}", index[symbol].line)));
        format!("<li class=\"depth{depth} name\"><a href=\"{target}\">{}</a></li>", escape(index[symbol].short_name()))
    };
    let (title, trail, outline) =
        (format!("{path} (source)"), site.tree.trail(address, path), symbols.map(item).collect());
    let frame = Frame { title, is_source: true, trail, body, outline, ..Frame::default() };
    framed(site, address, &page, frame)
}
