//! The listing of a file, in which names lead to their definitions.

use super::addresses::{guide_address, href, page_address};
use super::frame::{Frame, framed};
use super::highlight::highlight;
use super::html::escape;
use super::{Site, names};
use crate::catalog::{CONFIG_REFERENCE, page_of};
use crate::index::SymbolRef;
use crate::markdown::link_target;
use crate::prelude::*;
use std::fmt::Write;

pub fn source(site: &Site, path: &str, address: &str) -> Result<String> {
    let (index, page) = (&site.code.index, page_of(path));
    let file = index.files.find(path);
    let attached = site.attachments.get(path).map(|bytes| crate::analyze::decode_text(bytes)).unwrap_or_default();
    let text = file.map_or(attached.as_str(), |file| &index.module(file).text);
    let links = file.map(|file| names::links(site, file, address)).unwrap_or_default();
    let is_explored = site.explorer.files().any(|(_, file)| index.data_files[file].0 == path);
    let to = |target: String| href(address, &target, None);
    let others = chain!(
        site.pages.contains_key(&page).then(|| (to(page_address(&page)), "Documentation of this file")),
        site.guides.contains_key(path).then(|| (to(guide_address(path)), "This guide, rendered")),
        is_explored.then(|| {
            let query = link_target(path).replace('+', "%2B");
            (format!("{}?file={query}", to(page_address(CONFIG_REFERENCE))), "Effective values under this file")
        })
    );
    let mut body = format!("<h1><code>{}</code></h1>\n", escape(paths::file_name(path)));
    body.extend(others.map(|(href, label)| format!("<p><a href=\"{href}\">{label}</a></p>\n")));
    body.push_str("<div class=\"code listing\"><pre><code>");
    for (line, number) in highlight(paths::extension(path), text, &links).iter().zip(1..) {
        write!(body, "<span id=L{number}>{line}\n</span>")?;
    }
    body.push_str("</code></pre></div>");
    let symbols = file.into_iter().flat_map(|file| index.symbols(file));
    let item = |symbol: SymbolRef| {
        let (depth, line) = (if index[symbol].parent.is_some() { 3 } else { 2 }, index[symbol].line);
        format!("<li class=\"depth{depth} name\"><a href=\"#L{line}\">{}</a></li>", escape(index[symbol].short_name()))
    };
    let of_data = index.data_file(path).and_then(|at| index.data_files[at].1.problem.as_ref());
    let problems = file.into_iter().flat_map(|file| &index.module(file).problems).chain(of_data);
    let frame = Frame {
        title: format!("{path} (source)"),
        kind: "source",
        scripts: &["calls.js", "cards.js"],
        problems: problems.map(|problem| problem.in_file(path)).collect(),
        trail: site.tree.trail(address, path),
        outline: symbols.filter(|&symbol| index[symbol].kind.is_definition()).map(item).collect(),
        body,
    };
    framed(site, address, &page, frame)
}
