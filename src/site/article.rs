//! Renders Markdown as HTML. On a page, raw HTML is escaped, except for a few harmless tags.

use super::guide_html::{self, Targets};
use super::highlight::{CodeLink, highlight};
use super::html::escape;
use super::links::Document;
use super::navigation::Heading;
use super::{Site, diagram};
use crate::library::notes::note::{NOTE_CLOSING, NOTE_OPENING, REVIEW_OPENING};
use crate::markdown::{Slugs, without_controls};
use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

const HARMLESS_TAGS: [&str; 12] =
    ["details", "summary", "br", "sub", "sup", "kbd", "b", "i", "em", "strong", "code", "hr"];

const TO_REVIEW: &str = "<p class=\"to-review\"><strong>Note to review:</strong> the code has changed since the note \
    above was written or last confirmed.</p>";

/// Longer names may wrap in a table, so that their column does not squeeze the others.
const LONGEST_UNBROKEN_NAME: usize = 24;
/// A cell with more text than this gets a least width, so that it is not squeezed into a strip.
const LONGEST_NARROW_CELL: usize = 48;

pub struct Article {
    pub html: String,
    pub headings: Vec<Heading>,
}

/// What a view adds to the Markdown.
pub trait Additions {
    /// The names to link in the signature under `heading`.
    fn signature_links(&self, _heading: &Heading, _code: &str) -> Vec<CodeLink> {
        Vec::new()
    }

    fn after_heading(&self, _heading: &Heading) -> Option<String> {
        None
    }

    /// What ends the entry under `heading`.
    fn after_entry(&self, _heading: &Heading) -> Option<String> {
        None
    }

    /// What to show in place of a block of code under `heading`, which is given as HTML too.
    fn in_place_of_code(&self, _heading: &Heading, _code: &str, _html: &str) -> Option<String> {
        None
    }

    /// A replacement for the page's own title.
    fn title(&self) -> Option<String> {
        None
    }
}

/// Writes links and images, and knows which links are open.
struct Links<'s> {
    site: &'s Site<'s>,
    document: &'s Document,
    /// For each open link, whether it is kept.
    open: Vec<bool>,
}

impl Targets for Links<'_> {
    fn link(&mut self, address: &str) -> String {
        let href = self.site.rewrite_link(self.document, address);
        self.open.push(href.is_some());
        href.map(|href| format!("<a href=\"{}\">", escape(&href))).unwrap_or_default()
    }

    fn end_of_link(&mut self) -> String {
        if self.open.pop() == Some(true) { "</a>" } else { "" }.to_owned()
    }

    /// A remote image becomes a link, so that the site loads nothing from the network.
    fn image(&mut self, address: &str, text: &str) -> String {
        let (text, is_in_link) = (escape(text), self.open.contains(&true));
        let href = self.site.rewrite_link(self.document, address).filter(|_| !is_in_link && !address.is_empty());
        let label = if text.is_empty() && (is_in_link || href.is_some()) { "image" } else { &text };
        match (self.site.embed_image(self.document, address), href) {
            (Some(data), _) => format!("<img src=\"{data}\" alt=\"{label}\">"),
            (_, Some(href)) => format!("<a href=\"{}\">{label}</a>", escape(&href)),
            _ => label.to_owned(),
        }
    }
}

fn parser(markdown: &str, is_guide: bool) -> Parser<'_> {
    let usual = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let of_guides = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_FOOTNOTES | Options::ENABLE_GFM;
    Parser::new_ext(markdown, if is_guide { usual | of_guides } else { usual })
}

/// The line of each heading, and the anchor that [`render`] gives it.
pub fn guide_headings(markdown: &str) -> Vec<(usize, String)> {
    let markdown = without_controls(markdown);
    let (mut events, mut slugs, mut found) = (parser(&markdown, true).into_offset_iter(), Slugs::default(), Vec::new());
    let (mut line, mut counted) = (1, 0);
    while let Some((_, range)) = events.find(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. }))) {
        let inner = events.by_ref().map(|(event, _)| event);
        let text = plain_text(inner.take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))));
        line += markdown.get(counted..range.start).unwrap_or_default().matches('\n').count();
        counted = range.start;
        found.push((line, slugs.next(&text)));
    }
    found
}

pub fn render(site: &Site, document: &Document, markdown: &str, additions: &dyn Additions) -> Article {
    let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let markdown = without_controls(&markdown);
    let (mut events, mut links) = (parser(&markdown, document.is_guide), Links { site, document, open: Vec::new() });
    let (mut output, mut headings, mut slugs) = (Vec::<Event>::new(), Vec::<Heading>::new(), Slugs::default());
    let (mut paragraph, mut awaits_signature, mut cell) = (0, false, 0);
    let (mut titles, mut column) = (Vec::<String>::new(), None::<usize>);
    let raw = |html: String| Event::Html(html.into());
    while let Some(event) = events.next() {
        let next = match event {
            Event::Start(Tag::Heading { level, .. }) => {
                let inner: Vec<Event> =
                    events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))).collect();
                let text = plain_text(inner.iter().cloned());
                let heading =
                    Heading { level, anchor: slugs.next(&text), text, is_code: matches!(inner[..], [Event::Code(_)]) };
                let title = additions.title().filter(|_| headings.is_empty() && level == HeadingLevel::H1);
                let html = heading_html(&heading, title.unwrap_or_else(|| words_html(&inner, document.is_guide)))
                    + &additions.after_heading(&heading).unwrap_or_default();
                awaits_signature = heading.is_code && !document.is_guide;
                headings.push(heading);
                raw(html)
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let text = plain_text(events.by_ref().take_while(|event| *event != Event::End(TagEnd::CodeBlock)));
                let tag = crate::markdown::rewrite::fence_tag(&kind);
                let subject = headings.last().filter(|_| std::mem::take(&mut awaits_signature));
                let drawn =
                    (tag == "mermaid").then(|| diagram::mermaid(&text, &|target| site.rewrite_link(document, target)));
                raw(drawn.flatten().unwrap_or_else(|| {
                    let code = text.trim_end_matches('\n');
                    let links = subject.map(|heading| additions.signature_links(heading, code)).unwrap_or_default();
                    let class = if subject.is_some() { "code signature" } else { "code" };
                    let html = highlight(tag, code, &links).join("\n");
                    let html = format!("<div class=\"{class}\"><pre><code>{html}</code></pre></div>\n");
                    headings.last().and_then(|heading| additions.in_place_of_code(heading, code, &html)).unwrap_or(html)
                }))
            }
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                raw(links.link(&format!("{scheme}{dest_url}")))
            }
            Event::End(TagEnd::Link) => raw(links.end_of_link()),
            Event::TaskListMarker(is_done) => Event::Text(if is_done { "☑ " } else { "☐ " }.into()),
            Event::Start(Tag::Image { dest_url, .. }) => {
                let mut depth = 1;
                let inner = events.by_ref().take_while(|event| {
                    depth += i32::from(matches!(event, Event::Start(Tag::Image { .. })))
                        - i32::from(*event == Event::End(TagEnd::Image));
                    depth > 0
                });
                raw(links.image(&dest_url, &plain_text(inner)))
            }
            Event::Start(Tag::HtmlBlock) => {
                let html = plain_text(events.by_ref().take_while(|event| *event != Event::End(TagEnd::HtmlBlock)));
                raw(if document.is_guide { guide_html::rewritten(&html, &mut links) } else { harmless(&html) })
            }
            Event::Html(html) | Event::InlineHtml(html) if document.is_guide => {
                raw(guide_html::rewritten(&html, &mut links))
            }
            Event::InlineHtml(html) if html.starts_with("<a ") && anchor_name(&html).is_none() => {
                links.open.push(false);
                raw(escape(&html))
            }
            Event::InlineHtml(html) if &*html == "</a>" && links.open.pop_if(|is_kept| !*is_kept).is_some() => {
                raw(escape(&html))
            }
            Event::Html(html) | Event::InlineHtml(html) => raw(harmless(&html)),
            Event::Start(Tag::Paragraph) => {
                paragraph = output.len();
                event
            }
            Event::End(TagEnd::Paragraph) => match paragraph_class(&output[paragraph + 1..]) {
                Some(class) => {
                    output[paragraph] = raw(format!("<div class=\"{class}\">"));
                    let entry = headings.last().filter(|_| class == "to-source");
                    raw("</div>\n".to_owned() + &entry.and_then(|it| additions.after_entry(it)).unwrap_or_default())
                }
                None => event,
            },
            Event::Start(Tag::Table(_)) => {
                (titles, column) = (Vec::new(), None);
                output.push(raw("<div class=\"table\">".to_owned()));
                event
            }
            Event::Start(Tag::TableRow) => {
                column = Some(0);
                event
            }
            Event::Start(Tag::TableCell) => {
                cell = output.len();
                event
            }
            // Where a table is too wide, each cell gets its own line, labelled with its column title.
            Event::End(TagEnd::TableCell) => {
                let inner = output[cell..].iter().filter(|event| !matches!(event, Event::Html(_)));
                let text = plain_text(inner.cloned());
                match &mut column {
                    Some(at) => {
                        let title = titles.get(std::mem::replace(at, *at + 1)).map_or("", String::as_str);
                        let class = if text.len() > LONGEST_NARROW_CELL { " class=\"long\"" } else { "" };
                        output[cell] = raw(format!("<td data-title=\"{title}\"{class}>"));
                    }
                    None => titles.push(escape(&text)),
                }
                event
            }
            Event::Code(name) if column.is_some() && name.len() > LONGEST_UNBROKEN_NAME => raw(format!(
                "<code>{}</code>",
                escape(&name).replace('_', "_<wbr>").replace('/', "/<wbr>").replace('.', ".<wbr>")
            )),
            Event::End(TagEnd::Table) => {
                column = None;
                output.push(event);
                raw("</div>".to_owned())
            }
            other => other,
        };
        output.push(next);
    }
    let mut html = String::with_capacity(markdown.len() * 2);
    html::push_html(&mut html, output.into_iter());
    Article { html, headings }
}

fn plain_text<'e>(events: impl Iterator<Item = Event<'e>>) -> String {
    let text =
        |event| if let Event::Text(text) | Event::Code(text) | Event::Html(text) = event { Some(text) } else { None };
    events.filter_map(text).fold(String::new(), |all, part| all + &part)
}

fn words_html(events: &[Event], is_guide: bool) -> String {
    let part = |event: &Event| match event {
        Event::Code(text) => format!("<code>{}</code>", escape(text)),
        Event::InlineHtml(_) if is_guide => String::new(),
        Event::Text(text) | Event::InlineHtml(text) => escape(text),
        _ => String::new(),
    };
    events.iter().map(part).collect()
}

fn heading_html(heading: &Heading, words: String) -> String {
    let (level, anchor) = (heading.level, escape(&heading.anchor));
    let class = if heading.is_code && level != HeadingLevel::H1 { " class=\"symbol\"" } else { "" };
    format!(
        "<{level} id=\"{anchor}\"{class}>{words}<a class=\"permalink\" href=\"#{anchor}\" aria-label=\"Link to this heading\" tabindex=\"-1\"></a></{level}>\n"
    )
}

/// The CSS class of a paragraph that is styled specially, or whose content is invalid in a `<p>`.
fn paragraph_class(inner: &[Event]) -> Option<&'static str> {
    match inner {
        [Event::Start(Tag::Strong), Event::Text(label), ..] if &**label == "Contents:" => Some("contents"),
        [Event::Html(_), Event::Text(label), Event::Html(_)] if &**label == "source" => Some("to-source"),
        _ if inner.iter().any(|event| matches!(event, Event::Html(html) if &**html == "<details>")) => {
            Some("paragraph")
        }
        _ => None,
    }
}

fn anchor_name(tag: &str) -> Option<&str> {
    let name = tag.strip_prefix("<a id=\"").or_else(|| tag.strip_prefix("<a name=\""))?.strip_suffix("\">")?;
    name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)).then_some(name)
}

/// Keeps harmless tags, drops comments, and shows all else as text.
fn harmless(mut rest: &str) -> String {
    let mut html = String::new();
    while let Some(start) = rest.find('<') {
        html.push_str(&escape(&rest[..start]));
        rest = &rest[start..];
        let ending = if rest.starts_with("<!--") { "-->" } else { ">" };
        let tag = rest.find(ending).map_or("<", |end| &rest[..end + ending.len()]);
        let name = tag.trim_start_matches(['<', '/']).trim_end_matches(['>', '/', ' ']);
        let is_closing = tag.starts_with("</");
        html.push_str(&match (tag, anchor_name(tag)) {
            (NOTE_OPENING, _) => "<aside class=\"note\">".to_owned(),
            (NOTE_CLOSING, _) => "</aside>".to_owned(),
            _ if tag.starts_with(REVIEW_OPENING) => TO_REVIEW.to_owned(),
            (_, Some(name)) => format!("<a id=\"{name}\">"),
            _ if tag.starts_with("<!--") => String::new(),
            _ if HARMLESS_TAGS.contains(&name) || matches!(tag, "</a>" | "<details open>") => {
                format!("<{}{name}>", if is_closing { "/" } else { "" })
            }
            _ => escape(tag),
        });
        rest = &rest[tag.len()..];
    }
    html + &escape(rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn only_harmless_tags_stay_tags(pieces in prop::collection::vec(prop::sample::select(vec![
            "<", ">", "</", "<!--", "-->", "script", "b", "a", " id=\"", "\"", " onclick=x", "details", " ", "é", "/", "img",
        ]), 0..12)) {
            let html = harmless(&pieces.concat());
            for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
                let is_anchor = anchor_name(&format!("<{tag}>")).is_some() || tag == "/a";
                prop_assert!(is_anchor || HARMLESS_TAGS.contains(&tag.trim_start_matches('/')), "{html}");
            }
        }
    }
}
