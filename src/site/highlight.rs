//! Highlights code as HTML, one string per line.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;
use tree_sitter_highlight::{HighlightConfiguration, HighlightEvent, Highlighter};

/// A larger file is probably data, and is not highlighted.
const LARGEST_HIGHLIGHTED: usize = 1 << 20;

/// The captures that get a colour, each with its CSS class.
const CLASSES: [(&str, &str); 10] = [
    ("keyword", "k"),
    ("string", "s"),
    ("comment", "c"),
    ("number", "n"),
    ("constant", "n"),
    ("boolean", "n"),
    ("function", "f"),
    ("type", "t"),
    ("attribute", "a"),
    ("property", "t"),
];

type Grammar = LazyLock<Option<HighlightConfiguration>>;

// The grammars' stock queries test every identifier against patterns, which is slow, so these two are custom.
static PYTHON: Grammar =
    LazyLock::new(|| grammar(tree_sitter_python::LANGUAGE.into(), include_str!("assets/python.scm")));
static RUST: Grammar = LazyLock::new(|| grammar(tree_sitter_rust::LANGUAGE.into(), include_str!("assets/rust.scm")));
static YAML: Grammar = LazyLock::new(|| grammar(tree_sitter_yaml::LANGUAGE.into(), tree_sitter_yaml::HIGHLIGHTS_QUERY));

thread_local!(static HIGHLIGHTER: RefCell<Highlighter> = RefCell::new(Highlighter::new()));

fn grammar(language: tree_sitter::Language, query: &str) -> Option<HighlightConfiguration> {
    let mut grammar = HighlightConfiguration::new(language, "", query, "", "").ok()?;
    grammar.configure(&CLASSES.map(|(capture, _)| capture));
    Some(grammar)
}

/// A name in the code, and the attributes of its link.
pub type CodeLink = (Range<usize>, String);

/// The end offset and CSS class of each highlighted run of `code`, in order.
fn runs(tag: &str, code: &str) -> Option<Vec<(usize, Option<&'static str>)>> {
    // Complete a signature with a body, since error recovery is slow and highlights badly.
    let (grammar, ending) = match tag {
        _ if code.len() > LARGEST_HIGHLIGHTED => return None,
        "python" | "py" | "pyi" | "pycon" => (&PYTHON, ": ..."),
        "rust" | "rs" => (&RUST, ";"),
        "yaml" | "yml" => (&YAML, ""),
        _ => return None,
    };
    let is_signature =
        ["def ", "async def ", "class ", "@"].iter().any(|start| code.starts_with(start)) && !code.contains(":\n");
    let whole = format!("{code}{}", if is_signature || ending == ";" { ending } else { "" });
    HIGHLIGHTER.with_borrow_mut(|highlighter| {
        let (mut found, mut open) = (Vec::new(), Vec::new());
        for event in highlighter.highlight(grammar.as_ref()?, whole.as_bytes(), None, None, |_| None).ok()? {
            match event.ok()? {
                HighlightEvent::HighlightStart(class) => open.push(CLASSES[class.0].1),
                HighlightEvent::HighlightEnd => drop(open.pop()),
                HighlightEvent::Source { end, .. } => found.push((end.min(code.len()), open.last().copied())),
            }
        }
        Some(found)
    })
}

/// Returns the HTML of each line. `links` must be sorted, and each must lie within one line.
pub fn highlight(tag: &str, code: &str, links: &[CodeLink]) -> Vec<String> {
    let mut lines = vec![String::new()];
    let (mut at, mut links) = (0, links.iter().peekable());
    for (end, class) in runs(tag, code).unwrap_or_default().into_iter().chain([(code.len(), None)]) {
        while at < end {
            while links.next_if(|(range, _)| range.start < at).is_some() {}
            let link = links.next_if(|(range, _)| range.start == at && !range.is_empty());
            let next_link = links.peek().map_or(end, |(range, _)| range.start.clamp(at + 1, end));
            let stop = code.ceil_char_boundary(link.map_or(next_link, |(range, _)| range.end));
            for (position, part) in code[at..stop].split('\n').enumerate() {
                lines.extend((position > 0).then(String::new));
                let Some(line) = lines.last_mut().filter(|_| !part.is_empty()) else { continue };
                line.extend(link.into_iter().flat_map(|(_, attributes)| ["<a ", attributes, ">"]));
                line.extend(class.into_iter().flat_map(|class| ["<span class=", class, ">"]));
                html_escape::encode_double_quoted_attribute_to_string(crate::markdown::without_controls(part), line);
                line.extend(class.map(|_| "</span>").into_iter().chain(link.map(|_| "</a>")));
            }
            at = stop;
        }
    }
    lines
}
