//! Markdown reduced to what a formatter leaves alone: words, links and kinds of block, without spacing or syntax.
//!
//! A table is read as the paragraph that plain CommonMark sees, since some formatters know no tables.

use crate::prelude::*;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Parser, Tag, TagEnd};
use std::ops::Range;

/// Formatters lay out code in other languages, such as YAML, anew.
const VERBATIM_LANGUAGES: [&str; 6] = ["", "text", "python", "rust", "sh", "mermaid"];

pub enum Token<'t> {
    /// What a reader sees. White space and `|` in it only separate words.
    Words(&'t str),
    /// Visible too, and exact.
    Code(&'t str),
    /// What a reader does not see as text, such as emphasis or a link's target.
    Markup(&'t str),
    /// The label of a link's definition, and its target.
    Reference(&'t str, &'t str),
    Comment(&'t str),
    /// The offset at which the text of a line ends, in a list, the body of a table, or a paragraph that links to a file.
    EndOfItemLine(usize),
    Heading,
    EndOfBlock,
}

fn is_table_rule(line: &str) -> bool {
    line.bytes().all(|byte| b"|-: \\".contains(&byte)) && line.contains('|') && line.contains('-')
}

/// Whether the line is a heading within a section, other than a symbol's.
fn is_subtitle(line: &str) -> bool {
    line.strip_prefix("### ").is_some_and(|title| !title.starts_with('`'))
}

/// Calls `take` with each token of `parser`, which reads `markdown`, and with where it stands.
pub fn tokenise(markdown: &str, parser: Parser, mut take: impl FnMut(Token, Range<usize>)) {
    let line_from =
        |offset: usize| whole_lines(&markdown[offset..]).next().unwrap_or_default().trim_end_matches(['\n', '\r']);
    let (mut depth, mut is_in_table, mut is_in_rule, mut text_end) = (0, false, false, None::<usize>);
    let mut has_link = false;
    let mut events = parser.into_offset_iter().peekable();
    while let Some((event, range)) = events.next() {
        let is_container = matches!(event, Event::Start(Tag::Item | Tag::BlockQuote(_)));
        let mut take =
            |token: Token| take(token, if is_container { range.start..range.start + 1 } else { range.clone() });
        let is_inline = match &event {
            Event::Text(_) | Event::Code(_) | Event::InlineHtml(_) => true,
            Event::Start(tag) => matches!(tag, Tag::Emphasis | Tag::Strong | Tag::Link { .. } | Tag::Image { .. }),
            Event::End(tag) => matches!(tag, TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image),
            _ => false,
        };
        if is_inline {
            text_end = Some(range.end).filter(|_| !is_in_rule);
        } else {
            is_in_rule = false;
            let ends_linking_paragraph = event == Event::End(TagEnd::Paragraph) && has_link;
            if let Some(end) = text_end.take().filter(|_| depth > 0 || is_in_table || ends_linking_paragraph) {
                take(Token::EndOfItemLine(markdown[..end].strip_suffix(" |").map_or(end, str::len)));
            }
        }
        match event {
            Event::Text(_) if is_in_rule => {}
            Event::Text(text) => take(Token::Words(&text)),
            Event::Code(text) => {
                [Token::Markup("`"), Token::Words(&text), Token::Markup("`")].into_iter().for_each(&mut take)
            }
            Event::Html(html) | Event::InlineHtml(html) if html.trim_start().starts_with("<!--") => {
                take(Token::Comment(html.trim()))
            }
            Event::InlineHtml(html) => take(Token::Markup(&html)),
            Event::Html(html) => take(Token::Words(&html)),
            Event::SoftBreak if is_table_rule(line_from(range.end)) => {
                (is_in_rule, is_in_table) = (true, true);
                take(Token::EndOfBlock)
            }
            Event::SoftBreak | Event::HardBreak => take(Token::Words(" ")),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => take(Token::Markup("*")),
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => take(Token::Markup("**")),
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                has_link |= !dest_url.contains("://");
                let target = percent_decode_str(&dest_url).decode_utf8_lossy();
                take(match link_type {
                    LinkType::Reference | LinkType::Collapsed | LinkType::Shortcut => Token::Reference(&id, &target),
                    _ => Token::Markup(&target),
                });
                take(Token::Markup(&title))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => take(Token::Markup("]")),
            Event::Start(Tag::CodeBlock(kind)) => {
                let text = |(event, _)| if let Event::Text(text) = event { Some(text) } else { None };
                let tag = if let CodeBlockKind::Fenced(info) = &kind { info.as_ref() } else { "" };
                let mut code: String = events.by_ref().map_while(text).map(CowStr::into_string).collect();
                if !VERBATIM_LANGUAGES.contains(&tag) {
                    code.retain(|c| !c.is_whitespace() && !"\"',;".contains(c));
                }
                [Token::EndOfBlock, Token::Markup(tag), Token::Code(&code), Token::EndOfBlock]
                    .into_iter()
                    .for_each(&mut take)
            }
            Event::Start(Tag::Heading { level, .. }) => {
                take(Token::Heading);
                take(Token::Markup(&"#".repeat(level as usize)))
            }
            // A title counts as part of the item or heading that directly follows, and so needs no checksum of its own.
            Event::End(TagEnd::Heading(_))
                if events.next_if(|(it, _)| matches!(it, Event::Start(Tag::List(_)))).is_some() =>
            {
                depth += usize::from(events.next().is_some());
                take(Token::Markup(" -"))
            }
            Event::End(TagEnd::Heading(HeadingLevel::H2))
                if events.next_if(|(_, next)| is_subtitle(line_from(next.start))).is_some() =>
            {
                take(Token::Markup(" ###"))
            }
            Event::Start(Tag::Item) => {
                depth += 1;
                take(Token::EndOfBlock);
                take(Token::Markup("-"))
            }
            Event::Start(Tag::BlockQuote(_)) => [Token::Markup(">"), Token::EndOfBlock].into_iter().for_each(&mut take),
            Event::Rule => take(Token::Markup("---")),
            Event::Start(Tag::Paragraph) => {}
            other => {
                depth -= usize::from(other == Event::End(TagEnd::Item));
                (is_in_table, has_link) = (false, false);
                take(Token::EndOfBlock)
            }
        }
    }
}

/// Whether `text` is ASCII words with single spaces, as nearly all is.
fn is_normal(text: &str) -> bool {
    let (mut is_odd, mut previous) = (false, 0);
    for byte in text.bytes() {
        is_odd |= !(b' '..=b'~').contains(&byte) | (byte == b'|') | ((byte == b' ') & (previous == b' '));
        previous = byte;
    }
    !is_odd
}

/// Tokens as text, with one space wherever words are apart.
#[derive(Default)]
pub struct Normalised(String);

impl Normalised {
    pub fn push(&mut self, token: &Token) {
        match token {
            Token::Words(text) if is_normal(text) => {
                let has_space = self.0.is_empty() || self.0.ends_with(' ');
                self.0.push_str(text.strip_prefix(' ').filter(|_| has_space).unwrap_or(text))
            }
            Token::Words(text) => {
                for (position, word) in text.split(|c: char| c.is_whitespace() || c == '|').enumerate() {
                    if position > 0 {
                        self.separate();
                    }
                    self.0.push_str(word);
                }
            }
            Token::Code(text) | Token::Markup(text) | Token::Comment(text) => self.0.push_str(text),
            Token::Reference(..) => self.0.push('['),
            Token::EndOfBlock | Token::Heading => self.separate(),
            Token::EndOfItemLine(_) => {}
        }
    }

    fn separate(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with(' ') {
            self.0.push(' ');
        }
    }

    pub fn as_str(&self) -> &str {
        self.0.trim_end_matches(' ')
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// The same for any two texts that only a formatter tells apart.
pub fn normalised(markdown: &str) -> String {
    let mut text = Normalised::default();
    tokenise(markdown, Parser::new(markdown), |token, _| text.push(&token));
    text.as_str().to_owned()
}

/// What a reader sees, without links, emphasis and comments.
pub fn visible_text(markdown: &str) -> String {
    let mut text = Normalised::default();
    tokenise(markdown, Parser::new(markdown), |token, _| {
        if !matches!(token, Token::Markup(_) | Token::Reference(..) | Token::Comment(_)) {
            text.push(&token)
        }
    });
    text.as_str().to_owned()
}

/// A line without what a formatter or a change of page format may alter, to compare it with other lines.
pub fn line_key(line: &str) -> String {
    if is_table_rule(line) {
        return "|-|".to_owned();
    }
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
    let text = line.strip_prefix("- ").or(line.strip_prefix("* ")).or(unnumbered).unwrap_or(line);
    let mut parts = text.split("][");
    let unlabelled = chain(parts.next(), parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest)));
    let kept = unlabelled.flat_map(str::chars).filter(|&c| !c.is_whitespace() && !"\\[]".contains(c));
    kept.map(|c| if c == '_' { '*' } else { c }).collect()
}
