//! The sections of a docstring, and the lines that open them.

use crate::model::{DocEntry, Docstring};

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Params,
    Attributes,
    Returns,
    Yields,
    Raises,
    Prose,
}

impl Section {
    pub fn entries(self, parsed: &mut Docstring) -> &mut Vec<DocEntry> {
        match self {
            Section::Params | Section::Prose => &mut parsed.params,
            Section::Attributes => &mut parsed.attributes,
            Section::Returns => &mut parsed.returns,
            Section::Yields => &mut parsed.yields,
            Section::Raises => &mut parsed.raises,
        }
    }
}

pub fn section_named(title: &str) -> Option<Section> {
    Some(match title.to_ascii_lowercase().as_str() {
        "args" | "arg" | "arguments" | "parameters" | "params" | "parameter" => Section::Params,
        "keyword args" | "keyword arguments" | "keyword parameters" | "kwargs" | "other parameters" => Section::Params,
        "attributes" | "attribute" | "fields" => Section::Attributes,
        "returns" | "return" => Section::Returns,
        "yields" | "yield" => Section::Yields,
        "raises" | "raise" | "throws" | "exceptions" => Section::Raises,
        "example" | "examples" | "example usage" | "usage" | "note" | "notes" | "warning" | "warnings" | "warns"
        | "see also" | "references" | "reference" | "todo" | "methods" | "deprecated" => Section::Prose,
        _ => return None,
    })
}

pub struct Header<'d> {
    pub title: &'d str,
    pub section: Section,
    pub is_underlined: bool,
    /// What follows the colon, as in `Returns: the sum`.
    pub rest: &'d str,
}

pub fn header<'d>(lines: &[&'d str], at: usize) -> Option<Header<'d>> {
    let line = lines[at].trim();
    let below = lines.get(at + 1).map_or("", |next| next.trim());
    let is_underlined = below.len() >= 3 && below.chars().all(|c| c == '-' || c == '=');
    if is_underlined && line.starts_with(char::is_alphabetic) && line.len() < 40 {
        let title = line.trim_end_matches(':');
        let section = section_named(title).unwrap_or(Section::Prose);
        return Some(Header { title, section, is_underlined, rest: "" });
    }
    // epytext writes `@note: text`.
    if let Some((title @ ("note" | "warning" | "see" | "since" | "deprecated" | "attention" | "author"), rest)) =
        line.strip_prefix('@').and_then(|field| field.split_once(':'))
    {
        return Some(Header { title, section: Section::Prose, is_underlined: false, rest: rest.trim() });
    }
    let (title, rest) = line.split_once(':')?;
    let (title, rest) = (title.trim_end(), rest.trim());
    let section = section_named(title)?;
    // `returns: …` and `params: …` in lower case are the names of parameters.
    let is_header = rest.is_empty() || (section != Section::Prose && title.starts_with(char::is_uppercase));
    (is_header && !rest.starts_with(':')).then_some(Header { title, section, is_underlined: false, rest })
}
