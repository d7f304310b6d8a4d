//! Re-renders real Markdown, such as a Rust doc comment or a model's answer, so that it cannot add a heading, HTML or
//! a marker to a page.

use super::inline::{escaped_run, guard_line_start};
use super::text::{code, fenced, row};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

const DEEPEST_NESTING: usize = 8;

/// The choices that differ from one kind of text to another.
pub trait Dialect {
    /// The destination for a link. None drops the link and keeps its label.
    fn address(&mut self, target: &str) -> Option<String>;

    /// The Markdown for a code span outside a link.
    fn code_span(&mut self, text: &str) -> String {
        code(text)
    }

    /// The Markdown for a block of code.
    fn code_block(&mut self, kind: &CodeBlockKind, text: &str) -> String;

    /// Called with the words of each paragraph, item or cell before they are written.
    fn begin_passage(&mut self, _words: &str) {}
}

/// The language of a fence, if it is a plain word.
pub fn fence_tag<'k>(kind: &'k CodeBlockKind) -> &'k str {
    let CodeBlockKind::Fenced(info) = kind else { return "text" };
    let tag = info.split([' ', ',']).next().unwrap_or_default();
    if !tag.is_empty() && tag.chars().all(|c| c.is_ascii_alphanumeric() || c == '+') { tag } else { "text" }
}

#[derive(Default)]
struct Writer<'e> {
    markdown: String,
    /// The inline events of the passage that is open.
    passage: Vec<Event<'e>>,
    /// For each open list, its next number if it is ordered.
    lists: Vec<Option<u64>>,
    /// The line prefix of each open item or block quote.
    margins: Vec<String>,
    /// The bullet of an item that has no line yet.
    bullet: Option<String>,
    cells: Vec<String>,
}

pub fn rewrite<'e>(mut events: impl Iterator<Item = Event<'e>>, dialect: &mut dyn Dialect) -> String {
    let mut writer = Writer::default();
    while let Some(event) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                writer.flush(dialect);
                let parts =
                    events.by_ref().map_while(|event| if let Event::Text(part) = event { Some(part) } else { None });
                let text = parts.fold(String::new(), |text, part| text + &part);
                // Unindent code, since the line-based page parser does not recognise a deeply indented fence.
                writer.margins.iter_mut().for_each(String::clear);
                writer.bullet = None;
                writer.block(&dialect.code_block(&kind, text.trim_matches('\n')), true);
            }
            Event::Start(Tag::List(start)) => {
                writer.flush(dialect);
                writer.lists.push(start);
            }
            Event::End(TagEnd::List(_)) => _ = writer.lists.pop(),
            Event::Start(Tag::Item) => writer.open_item(),
            Event::Start(Tag::BlockQuote(_)) => {
                writer.flush(dialect);
                writer.margins.push(if writer.margins.is_empty() { "> " } else { "" }.to_owned());
            }
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => {
                writer.flush(dialect);
                writer.margins.pop();
                writer.bullet = None;
            }
            Event::End(TagEnd::Heading(_)) => {
                let title = super::blocks::bold(writer.inline(dialect));
                writer.block(&title, true);
            }
            Event::End(TagEnd::TableCell) => {
                let cell = writer.inline(dialect);
                writer.cells.push(cell);
            }
            Event::End(end @ (TagEnd::TableHead | TagEnd::TableRow)) => {
                let cells = std::mem::take(&mut writer.cells);
                writer.block(&row(cells.iter().cloned()), end == TagEnd::TableHead);
                if end == TagEnd::TableHead {
                    writer.block(&format!("|{}", "---|".repeat(cells.len())), false);
                }
            }
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::HtmlBlock | Tag::Table(_))
            | Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock)
            | Event::Rule => writer.flush(dialect),
            inline => writer.passage.push(inline),
        }
    }
    writer.flush(dialect);
    writer.markdown.trim_end().to_owned()
}

impl Writer<'_> {
    fn open_item(&mut self) {
        let bullet = match self.lists.last_mut() {
            Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => "- ".to_owned(),
        };
        if self.bullet.is_some() {
            self.margins.last_mut().into_iter().for_each(String::clear);
        }
        self.margins.push(if self.margins.len() < DEEPEST_NESTING { " ".repeat(bullet.len()) } else { String::new() });
        self.bullet = Some(bullet);
    }

    fn flush(&mut self, dialect: &mut dyn Dialect) {
        let text = self.inline(dialect);
        self.block(&text, true);
    }

    fn block(&mut self, text: &str, wants_gap: bool) {
        if text.is_empty() {
            return;
        }
        let bullet = self.bullet.take();
        let follows_item = self.markdown.lines().next_back().is_some_and(|line| {
            let line = line.trim_start_matches([' ', '>']);
            line.starts_with("- ") || line.split_once(". ").is_some_and(|(number, _)| number.parse::<u64>().is_ok())
        });
        if wants_gap && !self.markdown.is_empty() && !(bullet.is_some() && follows_item) {
            self.markdown.push('\n');
        }
        let margins = &self.margins[..self.margins.len().saturating_sub(usize::from(bullet.is_some()))];
        self.markdown.extend([&margins.concat(), &bullet.unwrap_or_default(), text, "\n"]);
    }

    fn inline(&mut self, dialect: &mut dyn Dialect) -> String {
        let passage = std::mem::take(&mut self.passage);
        let words = passage.iter().filter_map(|event| if let Event::Text(part) = event { Some(&**part) } else { None });
        dialect.begin_passage(&words.collect::<String>());
        let (mut markdown, mut plain) = (String::new(), String::new());
        let mut links: Vec<Option<String>> = Vec::new();
        for event in passage {
            let is_in_link = links.iter().any(Option::is_some);
            let sign = match event {
                Event::Html(tag) | Event::InlineHtml(tag) if matches!(tag.trim(), "<br>" | "<br/>" | "<br />") => {
                    plain.push(' ');
                    continue;
                }
                Event::Text(part) | Event::Html(part) | Event::InlineHtml(part) => {
                    plain.push_str(&part);
                    continue;
                }
                Event::SoftBreak => {
                    plain.push(' ');
                    continue;
                }
                Event::HardBreak => "<br>".to_owned(),
                Event::Code(text) if is_in_link => code(&text),
                Event::Code(text) => dialect.code_span(&text),
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => "*".to_owned(),
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => "**".to_owned(),
                Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) => {
                    let is_bare = matches!(link_type, pulldown_cmark::LinkType::Autolink);
                    links.push(dialect.address(&dest_url).filter(|_| !is_in_link && !is_bare));
                    if links.last().is_some_and(Option::is_some) { "[" } else { "" }.to_owned()
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    links.pop().flatten().map(|address| format!("]({address})")).unwrap_or_default()
                }
                _ => continue,
            };
            if !sign.is_empty() {
                markdown.push_str(&escaped_run(&std::mem::take(&mut plain), is_in_link));
                super::inline::separate(&mut markdown, &sign);
                markdown.push_str(&sign);
            }
        }
        markdown.push_str(&escaped_run(&plain, false));
        guard_line_start(markdown.trim().to_owned())
    }
}

/// Keeps web links and every block of code.
pub struct Plain;

impl Dialect for Plain {
    fn address(&mut self, target: &str) -> Option<String> {
        let is_on_the_web = target.starts_with("https://") || target.starts_with("http://");
        let is_unsafe = |c: char| c.is_ascii() && (!c.is_ascii_graphic() || "()<>\"\\`|".contains(c));
        let safe = |c: char| if is_unsafe(c) { format!("%{:02X}", c as u32) } else { c.to_string() };
        is_on_the_web.then(|| target.chars().map(safe).collect())
    }

    fn code_block(&mut self, kind: &CodeBlockKind, text: &str) -> String {
        fenced(fence_tag(kind), text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::library::notes::note::{NOTE_CLOSING, NOTE_OPENING};
    use crate::library::notes::text::PageText;
    use proptest::prelude::*;
    use pulldown_cmark::{Options, Parser};

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn rewritten_text_keeps_its_words_and_stays_in_its_note(pieces in prop::collection::vec(prop::sample::select(vec![
            "w", " ", "\n", "\n\n", "\n## ", "\n- ", "\n    - ", "\n1. ", "\n> ", "\n```", "\n      ```\n", "\n~~~\n", "`", "*", "\n===", "<b>", "<",
            NOTE_CLOSING, NOTE_OPENING, "[", "](javascript:x)", "](http://e.example)", "!", "\n|a|\n|-|\n", "\\", "&#10;", "&#35;",
        ]), 0..16)) {
            let text = pieces.concat();
            let events = |text| Parser::new_ext(text, Options::ENABLE_TABLES);
            let markdown = rewrite(events(&text), &mut Plain);
            let words = |text| events(text).map(|event| match event {
                Event::Text(part) | Event::Code(part) | Event::Html(part) | Event::InlineHtml(part) => part.matches('w').count(),
                _ => 0,
            }).sum::<usize>();
            prop_assert_eq!(words(&markdown), words(&text), "{:?}", markdown);
            for event in events(&markdown) {
                let is_unsafe = match &event {
                    Event::Start(Tag::Link { dest_url, .. }) => !dest_url.starts_with("http"),
                    Event::InlineHtml(html) | Event::Html(html) => html.trim() != "<br>",
                    other => matches!(other, Event::Start(Tag::Heading { .. } | Tag::Image { .. })),
                };
                prop_assert!(!is_unsafe, "{event:?} in {markdown:?}");
            }
            let page = format!("# T\n{NOTE_OPENING}\n{markdown}\n{NOTE_CLOSING}\n## End\n");
            let page = PageText::parse(&page).unwrap();
            prop_assert_eq!((page.notes.len(), page.chunks.len()), (1, 2), "{:?}", markdown);
        }
    }
}
