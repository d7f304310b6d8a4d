//! What surrounds the content of every HTML file, and the pages that have no content.

use super::Site;
use super::addresses::{ASSETS, href, page_address, source_address};
use super::html::escape;
use crate::catalog::README;
use crate::model::Diagnostic;
use crate::prelude::*;
use std::sync::LazyLock;

const MOST_PROBLEMS: usize = 10;

#[derive(Default, Serialize)]
pub struct Frame {
    pub title: String,
    /// The class of the body.
    pub kind: &'static str,
    /// Those beyond the ones that every page has.
    pub scripts: &'static [&'static str],
    /// Those of the file that is shown.
    #[serde(skip)]
    pub problems: Vec<Diagnostic>,
    // The remaining fields are HTML.
    pub trail: String,
    pub body: String,
    pub outline: String,
}

#[derive(Default, Serialize)]
struct Layout<'s> {
    #[serde(flatten)]
    frame: Frame,
    project: &'s str,
    /// The path from this file to the top of the site, with a final `/` unless empty.
    root: String,
    assets: &'static str,
    version: Option<&'s str>,
    /// HTML, like `alert`. Empty if there is no site.
    tree: String,
    alert: String,
}

fn render(layout: Layout) -> Result<String> {
    static TEMPLATE: LazyLock<Result<handlebars::Handlebars, handlebars::TemplateError>> = LazyLock::new(|| {
        let mut registry = handlebars::Handlebars::new();
        registry.register_template_string("layout", include_str!("assets/layout.hbs")).map(|()| registry)
    });
    let registry = TEMPLATE.as_ref().map_err(|error| anyhow!("{error}"))?;
    Ok(registry.render("layout", &Layout { assets: ASSETS, ..layout })?)
}

/// `page` is the one to mark in the folder tree.
pub fn framed(site: &Site, address: &str, page: &str, frame: Frame) -> Result<String> {
    let everywhere = site.live.iter().flat_map(|live| &live.problems);
    let problems = chain(everywhere, &frame.problems).unique_by(|it| (&it.path, it.line)).collect_vec();
    render(Layout {
        project: site.code.index.about.title(),
        root: "../".repeat(address.matches('/').count()),
        version: site.live.as_ref().map(|live| live.version.as_str()),
        tree: site.tree.html(address, page),
        alert: alert(site, address, &problems),
        frame,
        ..Layout::default()
    })
}

fn alert(site: &Site, address: &str, problems: &[&Diagnostic]) -> String {
    let item = |Diagnostic { path, line, message }: &Diagnostic| {
        let place = format!("<code>{}{}</code>", escape(path), prefixed(":", *line));
        let target = Some(source_address(path)).filter(|target| site.items.contains_key(target));
        let anchor = line.and_then(|line| site.line_anchor(path, &format!("L{line}")));
        let linked = target.map(|to| format!("<a href=\"{}\">{place}</a>", href(address, &to, anchor.as_deref())));
        format!("<p>{}: {}</p>", linked.unwrap_or(place), escape(message))
    };
    let rest = (problems.len() > MOST_PROBLEMS).then(|| format!("<p>And {} more.</p>", problems.len() - MOST_PROBLEMS));
    problems.iter().take(MOST_PROBLEMS).map(|problem| item(problem)).chain(rest).collect()
}

pub fn missing_page(site: &Site, address: &str) -> Result<String> {
    let mut above = paths::ancestors(address.strip_prefix("libdoc-source/").unwrap_or(address));
    let folder = above.find(|folder| site.pages.contains_key(&paths::join(folder, README))).unwrap_or_default();
    let link = |folder: &str| href(address, &page_address(&paths::join(folder, README)), None);
    let nearest = format!("go to <a href=\"{}\"><code>{}/</code></a>, ", link(folder), escape(folder));
    let body = format!(
        "<h1>No such page</h1>\n<p>Nothing is at <code>{}</code>. Its source may have been deleted or moved. If it \
         comes back, so does this page.</p>\n<p>Press <kbd>/</kbd> to search, {}or go to \
         <a href=\"{}\">the home page</a>.</p>",
        escape(address),
        optional(!folder.is_empty(), nearest),
        link("")
    );
    let frame = Frame { title: "No such page".to_owned(), body, ..Frame::default() };
    framed(site, address, &paths::join(folder, README), frame)
}

pub fn fault_page(error: &str, version: &str) -> Result<String> {
    let title = "The site cannot be built".to_owned();
    let body = format!("<h1>{title}</h1>\n<p>This page comes back by itself once the error above is mended.</p>");
    render(Layout {
        frame: Frame { title, body, ..Frame::default() },
        project: "libdoc",
        root: "/".to_owned(),
        version: Some(version),
        alert: format!("<pre>{}</pre>", escape(error)),
        ..Layout::default()
    })
}
