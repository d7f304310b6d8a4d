//! Extracts a project's title and description from its README.

use crate::model::Introduction;
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};

const FEWEST_WORDS: usize = 4;
/// A paragraph after more headings than this is about something else, such as installation.
const MOST_HEADINGS: usize = 2;

/// The title and the first paragraph of prose, as plain text with code spans. reStructuredText reads well enough too.
pub fn introduction(text: &str) -> Introduction {
    let mut found = Introduction::default();
    let (mut words, mut plain_words, mut headings) = (String::new(), 0, 0);
    let (mut links, mut images, mut containers) = (0, 0, 0);
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) => (words, plain_words) = Default::default(),
            Event::Start(Tag::Link { .. }) => links += 1,
            Event::End(TagEnd::Link) => links -= 1,
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Start(Tag::BlockQuote(_) | Tag::List(_)) => containers += 1,
            Event::End(TagEnd::BlockQuote(_) | TagEnd::List(_)) => containers -= 1,
            Event::Text(part) if images == 0 => {
                let is_word = |word: &&str| links == 0 && word.starts_with(char::is_alphabetic);
                plain_words += part.split_whitespace().filter(is_word).count();
                words.push_str(&part);
            }
            Event::Code(part) => words.extend(["`", &part, "`"]),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::End(TagEnd::Heading(level)) => {
                let title = words.trim_matches(['=', '`', ' ']);
                if headings == 0 && level == HeadingLevel::H1 && !title.is_empty() {
                    found.title = Some(title.to_owned());
                }
                headings += 1;
            }
            Event::End(TagEnd::Paragraph) if containers == 0 && plain_words >= FEWEST_WORDS => {
                let is_markup = words.starts_with(['|', ':']) || words.starts_with("..");
                if headings <= MOST_HEADINGS && !is_markup && !super::docstring::is_licence(&words) {
                    found.lead = Some(words.trim().to_owned());
                    break;
                }
            }
            _ => {}
        }
    }
    found
}
