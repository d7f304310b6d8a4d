//! Turns text from a repository into Markdown that shows exactly that text, and nothing more.

mod blocks;
mod directives;
mod fences;
mod inline;
mod links;
mod markup;
pub mod rewrite;
mod tables;
mod text;
mod tokens;

pub use blocks::{blocks, cell_blocks};
pub use fences::Fences;
pub use inline::{escape, inline, web_address};
pub use links::*;
pub use markup::{Links, named_addresses, referred_names};
pub use text::*;
pub use tokens::*;

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    /// The visible text without white space. Panics on anything that text from a source must never become.
    fn visible(markdown: &str) -> String {
        let document = format!("{markdown}\n\n[w]: trap\n");
        let mut text = String::new();
        for event in Parser::new_ext(
            &document,
            Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH | Options::ENABLE_TASKLISTS,
        ) {
            match event {
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::InlineHtml(html) if &*html == "<br>" => {}
                Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("http"), "{markdown:?}"),
                Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Rule
                | Event::InlineMath(_)
                | Event::TaskListMarker(_)
                | Event::Start(Tag::Heading { .. } | Tag::Image { .. } | Tag::BlockQuote(_)) => {
                    panic!("{event:?} in {markdown:?}")
                }
                _ => {}
            }
        }
        text.split_whitespace().collect()
    }

    fn text_of(pieces: &[&'static str]) -> impl Strategy<Value = String> + use<> {
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..14).prop_map(|pieces| pieces.concat())
    }

    const SIGNS: [&str; 27] = [
        "w",
        " ",
        "*",
        "_",
        "__",
        "<",
        ">",
        "<b>",
        "[",
        "]",
        "(",
        ")",
        "!",
        "&",
        "&amp;",
        "\\",
        "|",
        "#",
        "~",
        "$",
        "-",
        "+",
        "1.",
        "=",
        "é",
        "<!--",
        "javascript:w",
    ];

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn escaped_text_shows_as_itself(text in text_of(&[&SIGNS[..], &["`", "http://w.example/"]].concat())) {
            let expected: String = text.split_whitespace().collect();
            prop_assert_eq!(visible(&escape(&text)), expected.clone());
            prop_assert_eq!(visible(&code(&text)), expected.clone());
            prop_assert_eq!(visible(&format!("|h|\n|-|\n{}", row([escape(&text)].into_iter()))), format!("h{expected}"));
            prop_assert_eq!(visible(&fenced("text", &text)), expected);
        }

        #[test]
        fn a_docstring_keeps_its_words_and_stays_in_its_place(
            text in text_of(&[&SIGNS[..], &["`", "```", "\n", "\n\n", "\n    ", "\n- ", "\n# ", "\n---", "\n>>> ", "::", "](http://e.example)", "**",
                "\n.. note:: ", "\n.. math::", "\n!!! tip ", "\n+-+-+", "\n|w|w|", "\n|-|-|", "\n== ==", ":class:", "C{", "L{", "}", "]_", "`_"]].concat())
        ) {
            for markdown in [blocks(&text, &[]), format!("|h|\n|-|\n{}", row([cell_blocks(&text, &[])].into_iter()))] {
                let shown = visible(&format!("{markdown}\n\nend"));
                prop_assert_eq!(shown.matches(['w', 'W']).count(), text.matches('w').count(), "{:?}", markdown);
                prop_assert!(shown.ends_with("end"), "{:?}", markdown);
            }
        }
    }
}
