//! The addresses of the site's files.

use crate::catalog::{LLMS, README};
use crate::markdown::link_target;
use crate::paths;

// No leading `_` or `.`, since GitHub Pages drops such folders.
pub const ASSETS: &str = "libdoc-assets";
const SOURCES: &str = "libdoc-source";
const GUIDES: &str = "libdoc-guides";
const VALUES: &str = "libdoc-values";

pub fn page_address(page: &str) -> String {
    match paths::file_name(page) {
        LLMS => page.to_owned(),
        README => paths::join(paths::parent(page), "index.html"),
        "index.md" => format!("{page}.html"),
        _ => format!("{}.html", page.strip_suffix(".md").unwrap_or(page)),
    }
}

pub fn source_address(path: &str) -> String {
    format!("{SOURCES}/{path}.html")
}

/// The script that describes a source's symbols. `cards.js` derives it from the source's address in the same way.
pub fn symbols_address(path: &str) -> String {
    format!("{SOURCES}/{path}.js")
}

pub fn guide_address(path: &str) -> String {
    format!("{GUIDES}/{path}.html")
}

/// The script with the effective values under a configuration file.
pub fn values_address(family: usize, path: &str) -> String {
    format!("{VALUES}/{family}/{path}.js")
}

/// The relative URL between two addresses. It is percent-encoded, so it is safe in an attribute and has no scheme.
pub fn href(from: &str, to: &str, anchor: Option<&str>) -> String {
    let anchor = anchor.map(|anchor| format!("#{}", link_target(anchor))).unwrap_or_default();
    if from == to && !anchor.is_empty() {
        anchor
    } else {
        link_target(&paths::relative(paths::parent(from), to)) + &anchor
    }
}

pub fn data_address(media_type: &str, bytes: &[u8]) -> String {
    use base64::Engine;
    format!("data:{media_type};base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// An SVG file could run scripts when opened by itself, so it is only ever embedded.
const IMAGE_TYPES: [(&str, &str); 6] = [
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("svg", "image/svg+xml"),
];

pub fn image_type(path: &str) -> Option<&'static str> {
    let extension = path.rsplit_once('.')?.1;
    IMAGE_TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, media_type)| *media_type)
}
