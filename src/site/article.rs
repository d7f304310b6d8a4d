//! Renders one page's Markdown as HTML. Raw HTML is escaped, except for a few harmless tags.

use super::highlight::{CodeLink, highlight};
use super::html::escape;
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

pub struct Article {
    pub html: String,
    pub headings: Vec<Heading>,
}

/// What a view adds to the Markdown.
pub trait Additions {
    /// The names to link in the signature under `heading`.
    fn signature_links(&self, heading: &Heading, code: &str) -> Vec<CodeLink>;
    fn after_heading(&self, heading: &Heading) -> Option<String>;
    /// A replacement for the page's own title.
    fn title(&self) -> Option<String>;
}

pub fn render(site: &Site, page: &str, markdown: &str, additions: &dyn Additions) -> Article {
    let markdown = markdown.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let markdown = without_controls(&markdown);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut events = Parser::new_ext(&markdown, options);
    let (mut output, mut headings, mut slugs) = (Vec::<Event>::new(), Vec::<Heading>::new(), Slugs::default());
    let (mut kept_links, mut paragraph, mut awaits_signature) = (Vec::new(), 0, false);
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
                let html = heading_html(&heading, title.unwrap_or_else(|| words_html(&inner)))
                    + &additions.after_heading(&heading).unwrap_or_default();
                awaits_signature = heading.is_code;
                headings.push(heading);
                raw(html)
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let text = plain_text(events.by_ref().take_while(|event| *event != Event::End(TagEnd::CodeBlock)));
                let tag = crate::markdown::rewrite::fence_tag(&kind);
                let subject = headings.last().filter(|_| std::mem::take(&mut awaits_signature));
                let drawn =
                    (tag == "mermaid").then(|| diagram::mermaid(&text, &|target| site.rewrite_link(page, target)));
                raw(drawn.flatten().unwrap_or_else(|| {
                    let code = text.trim_end_matches('\n');
                    let links = subject.map(|heading| additions.signature_links(heading, code)).unwrap_or_default();
                    let class = if subject.is_some() { "code signature" } else { "code" };
                    let html = highlight(tag, code, &links).join("\n");
                    format!("<div class=\"{class}\"><pre><code>{html}</code></pre></div>\n")
                }))
            }
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                let href = site.rewrite_link(page, &format!("{scheme}{dest_url}"));
                kept_links.push(href.is_some());
                raw(href.map(|href| format!("<a href=\"{}\">", escape(&href))).unwrap_or_default())
            }
            Event::End(TagEnd::Link) => raw(if kept_links.pop() == Some(true) { "</a>" } else { "" }.to_owned()),
            Event::Start(Tag::Image { dest_url, .. }) => {
                let mut depth = 1;
                let inner = events.by_ref().take_while(|event| {
                    depth += i32::from(matches!(event, Event::Start(Tag::Image { .. })))
                        - i32::from(*event == Event::End(TagEnd::Image));
                    depth > 0
                });
                let text = escape(&plain_text(inner));
                // A remote image becomes a link, so that the site loads nothing from the network.
                let href =
                    site.rewrite_link(page, &dest_url).filter(|_| kept_links.is_empty()).map(|href| escape(&href));
                raw(match (site.embed_image(page, &dest_url), href) {
                    (Some(data), _) => format!("<img src=\"{data}\" alt=\"{text}\">"),
                    (_, Some(href)) => {
                        format!("<a href=\"{href}\">{}</a>", if text.is_empty() { "image" } else { &text })
                    }
                    _ => text,
                })
            }
            Event::Start(Tag::HtmlBlock) => {
                raw(harmless(&plain_text(events.by_ref().take_while(|event| *event != Event::End(TagEnd::HtmlBlock)))))
            }
            Event::InlineHtml(html) if html.starts_with("<a ") && anchor_name(&html).is_none() => {
                kept_links.push(false);
                raw(escape(&html))
            }
            Event::InlineHtml(html) if &*html == "</a>" && kept_links.pop_if(|is_kept| !*is_kept).is_some() => {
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
                    raw("</div>\n".to_owned())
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
            // On a phone each cell gets its own line, labelled with its column title.
            Event::Start(Tag::TableCell) => match &mut column {
                Some(at) => raw(format!(
                    "<td data-title=\"{}\">",
                    titles.get(std::mem::replace(at, *at + 1)).map_or("", String::as_str)
                )),
                None => {
                    paragraph = output.len();
                    event
                }
            },
            Event::End(TagEnd::TableCell) if column.is_none() => {
                titles.push(escape(&plain_text(output[paragraph..].iter().cloned())));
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

fn words_html(events: &[Event]) -> String {
    let part = |event: &Event| match event {
        Event::Code(text) => format!("<code>{}</code>", escape(text)),
        Event::Text(text) | Event::InlineHtml(text) => escape(text),
        _ => String::new(),
    };
    events.iter().map(part).collect()
}

fn heading_html(heading: &Heading, words: String) -> String {
    let (level, anchor) = (heading.level, escape(&heading.anchor));
    let class = if heading.is_code && level != HeadingLevel::H1 { " class=\"symbol\"" } else { "" };
    format!(
        "<{level} id=\"{anchor}\"{class}>{words}<a class=\"permalink\" href=\"#{anchor}\" aria-label=\"Link to this heading\"></a></{level}>\n"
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
