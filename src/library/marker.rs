//! The HTML comment by which libdoc knows its own pages.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::fmt;

pub const FORMAT: u32 = 1;
pub const OPENING: &str = "<!-- libdoc:page ";

const UNSAFE_IN_COMMENT: &AsciiSet = &CONTROLS.add(b' ').add(b',').add(b'%').add(b'<').add(b'>').add(b'=');

/// Text as the value of a field in an HTML comment.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, UNSAFE_IN_COMMENT).to_string().replace("--", "-%2D")
}

pub fn decoded(value: &str) -> String {
    percent_decode_str(value).decode_utf8_lossy().into_owned()
}

#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct Marker {
    pub format: u32,
    /// Hashes of the source, and of its code without comments and blank lines. Empty for an overview.
    pub source: String,
    pub code: String,
    /// A hash of the templates and wording that made the page.
    pub layout: String,
    /// A hash of the generated text of each section.
    pub text: Vec<String>,
    /// The `--with` paths.
    pub paired: Vec<String>,
    pub is_partial: bool,
}

impl Marker {
    pub fn parse(line: &str) -> Option<Marker> {
        let fields = line.trim().strip_prefix(OPENING)?.strip_suffix("-->")?;
        let mut marker = Marker::default();
        for field in fields.split_whitespace() {
            match field.split_once('=').unwrap_or((field, "")) {
                ("format", value) => marker.format = value.parse().ok()?,
                ("source", value) => marker.source = value.to_owned(),
                ("code", value) => marker.code = value.to_owned(),
                ("layout", value) => marker.layout = value.to_owned(),
                ("text", value) => marker.text = value.split('.').map(str::to_owned).collect(),
                ("with", value) => marker.paired = value.split(',').map(decoded).collect(),
                ("partial", _) => marker.is_partial = true,
                _ => {}
            }
        }
        (marker.format > 0).then_some(marker)
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{OPENING}format={}", self.format)?;
        let paired: Vec<String> = self.paired.iter().map(|path| encoded(path)).collect();
        let fields = [
            ("source", &self.source),
            ("code", &self.code),
            ("layout", &self.layout),
            ("text", &self.text.join(".")),
            ("with", &paired.join(",")),
        ];
        for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_empty()) {
            write!(f, " {name}={value}")?;
        }
        write!(f, "{} -->", if self.is_partial { " partial" } else { "" })
    }
}
