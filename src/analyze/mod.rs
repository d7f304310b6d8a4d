//! Analyses one file's text into the model. Nothing here sees a path, the disk or another file.

mod decode;
pub mod docstring;
mod fingerprints;
pub mod guides;
pub mod hydra_value;
mod mentions;
pub mod python;
mod readme;
mod remarks;
pub mod rust;
mod tables;
mod toml;
pub mod yaml;

pub use decode::decode_text;
pub use mentions::{find_mentions, first_command};
pub use readme::introduction;
pub use remarks::{attached_comment, step_comment};

use crate::model::{Block, BlockKind, DataFile, Language, Module, Problem, Span};
use crate::prelude::*;

pub fn analyze_source(language: Language, bytes: &[u8]) -> Module {
    let (text, problem) = decode_source(language, bytes);
    analyze_text(language, text, problem)
}

/// The text of a source with `\n` line endings, and any decoding problem.
pub fn decode_source(language: Language, bytes: &[u8]) -> (String, Option<Problem>) {
    match language {
        Language::Python => decode::decode_python(bytes),
        Language::Rust => decode::decode_rust(bytes),
    }
}

pub fn analyze_text(language: Language, text: String, problem: Option<Problem>) -> Module {
    let line_starts: Vec<u32> =
        once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1)).collect();
    let mut module = Module {
        language,
        text_hash: short_hash(text.as_bytes()),
        text,
        line_starts,
        blocks: vec![Block { parent: None, symbol: None, kind: BlockKind::Body }],
        problems: problem.into_iter().collect(),
        ..Module::default()
    };
    match language {
        Language::Python => python::analyze(&mut module),
        Language::Rust => rust::analyze(&mut module),
    }
    module.remarks = remarks::find_remarks(&module);
    module.code_hash = code_hash(&module);
    module.packed_fingerprints = fingerprints::fingerprints(&module);
    module.fingerprints_hash = crate::model::source_hash(&module.fingerprints());
    module.exits = module.find_exits();
    module.refer_to_written_texts();
    module.shrink_to_fit();
    module
}

/// Reads a configuration file with this extension. JSON is a subset of YAML.
pub fn analyze_data(extension: &str, text: &str) -> DataFile {
    if extension == "toml" { toml::analyze(text) } else { yaml::analyze(text) }
}

/// Whether `code` parses as `language`.
pub fn is_valid(language: Language, code: &str) -> bool {
    match language {
        Language::Python => python::is_valid(code),
        Language::Rust => rust::is_valid(code),
    }
}

/// The first sentence of a docstring, on one line.
pub fn doc_summary(language: Language, doc: &str) -> Option<String> {
    match language {
        Language::Python => docstring::summary(doc),
        Language::Rust => rust::doc::summary(doc),
    }
}

pub fn short_hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}

fn code_hash(module: &Module) -> String {
    let text = module.without_comments(Span::new(0, module.text.len()));
    let mut code = String::with_capacity(text.len() + 1);
    whole_lines(&text).map(str::trim_end).filter(|line| !line.is_empty()).for_each(|line| code.extend([line, "\n"]));
    short_hash(code.as_bytes())
}
