//! The raw HTML in a guide, which is often its layout. Tags are written anew, with no attribute but a checked address.

use super::html::escape;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

/// None of these is a tag of the site's own frame, so a stray end tag closes nothing there.
const KEPT_TAGS: [&str; 31] = [
    "details",
    "summary",
    "p",
    "br",
    "hr",
    "sub",
    "sup",
    "kbd",
    "b",
    "i",
    "em",
    "strong",
    "code",
    "pre",
    "blockquote",
    "ul",
    "ol",
    "li",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "h1",
    "h2",
    "h3",
    "h4",
    "dl",
    "dt",
    "dd",
];
const HIDDEN_CONTENT: [&str; 4] = ["script", "style", "svg", "template"];

/// The HTML of a link's start tag and of an image, from their addresses.
pub trait Targets {
    fn link(&mut self, address: &str) -> String;
    fn end_of_link(&mut self) -> String;
    fn image(&mut self, address: &str, text: &str) -> String;
}

pub fn rewritten(html: &str, targets: &mut dyn Targets) -> String {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let attribute = |tag: &StartTag<()>, name: &str| tag.attributes.get(name.as_bytes()).map(|value| text(value));
    let (mut done, mut is_hidden, mut emitter) = (String::new(), false, DefaultEmitter::default());
    emitter.naively_switch_states(true);
    for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
        let new = match &token {
            Token::String(words) => escape(&text(words)),
            Token::StartTag(tag) => match &*text(&tag.name) {
                "a" => targets.link(&attribute(tag, "href").unwrap_or("about:".to_owned())),
                "img" => targets
                    .image(&attribute(tag, "src").unwrap_or_default(), &attribute(tag, "alt").unwrap_or_default()),
                name if KEPT_TAGS.contains(&name) => format!("<{name}>"),
                name => {
                    is_hidden |= HIDDEN_CONTENT.contains(&name);
                    continue;
                }
            },
            Token::EndTag(tag) => match &*text(&tag.name) {
                "a" => targets.end_of_link(),
                name if KEPT_TAGS.contains(&name) => format!("</{name}>"),
                name => {
                    is_hidden &= !HIDDEN_CONTENT.contains(&name);
                    continue;
                }
            },
            _ => continue,
        };
        done.extend((!is_hidden).then_some(new));
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    struct Dropped;

    impl Targets for Dropped {
        fn link(&mut self, _: &str) -> String {
            String::new()
        }
        fn end_of_link(&mut self) -> String {
            String::new()
        }
        fn image(&mut self, _: &str, _: &str) -> String {
            String::new()
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn only_kept_tags_come_out_and_without_attributes(pieces in prop::collection::vec(prop::sample::select(vec![
            "<", ">", "</", "<!--", "-->", "script", "p", "a", "div", " id=\"", "\"", " onclick=x", "&lt;", " ", "é", "/", "img",
        ]), 0..14)) {
            let html = rewritten(&pieces.concat(), &mut Dropped);
            for tag in html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()) {
                prop_assert!(KEPT_TAGS.contains(&tag.trim_start_matches('/')), "{html}");
            }
        }
    }
}
