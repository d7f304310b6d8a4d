//! What the targets in `.fuzz/` run. Each takes any text, and panics only if a promise is broken.

use crate::analyze::{self, docstring};
use crate::facts::Codebase;
use crate::index::Index;
use crate::index::load::Analyses;
use crate::jax::sharding;
use crate::library::notes::compose::{Fresh, compose};
use crate::library::notes::conflict;
use crate::library::notes::note::{NOTE_CLOSING, NOTE_OPENING};
use crate::library::notes::text::PageText;
use crate::markdown::{self, rewrite};
use crate::model::Language;
use crate::settings::{BUILT_IN, Settings};

/// Markdown from outside must stay within the note or the entry that it is put in.
fn assert_contained(markdown: &str) {
    let page = format!("# Title\n\n{NOTE_OPENING}\n{markdown}\n{NOTE_CLOSING}\n\n## End\n");
    assert!(
        PageText::parse_generated(&page).is_ok_and(|page| (page.notes.len(), page.chunks.len()) == (1, 2)),
        "{markdown:?}"
    );
}

/// As every source is read: with `\n` line ends.
fn as_read(text: &str) -> String {
    analyze::decode_text(text.as_bytes())
}

pub fn docstrings(text: &str) {
    let text = markdown::without_controls(&as_read(text)).into_owned();
    docstring::parse(&text, &["a", "b"]);
    docstring::summary(&text);
    markdown::without_links(&markdown::cell_blocks(&text, &[]));
    assert_contained(&markdown::blocks(&text, &[]));
}

pub fn hlo(bytes: &[u8]) {
    for collective in crate::jax::hlo::parse(bytes).into_iter().flat_map(|(module, _)| module.collectives) {
        collective.traffic();
    }
}

pub fn notes(text: &str) {
    conflict::sides(text, &conflict::find(text));
    let Ok(old) = PageText::parse(text) else { return };
    let marker = old.marker.clone().filter(|marker| marker.format > 0).unwrap_or_default();
    let fresh = Fresh::new(marker, "# T\n\n## 1. A\n\nText.\n\n### `f`\n\nMore.\n", &[], false);
    let new = compose(&fresh, &old.notes, "\n").text;
    let texts = |page: &PageText| {
        let mut texts: Vec<String> = page.notes.iter().map(|note| note.text.clone()).collect();
        texts.sort();
        texts
    };
    assert_eq!(PageText::parse(&new).map(|page| texts(&page)), Ok(texts(&old)));
}

/// Requests, and the answers to them.
pub fn requests(text: &str) {
    crate::ask::request::parse(text);
    crate::ask::question::parse(text);
    crate::query::search::words(text);
    let text = markdown::without_controls(&as_read(text)).into_owned();
    assert_contained(&rewrite::rewrite(analyze::rust::doc::events(&text), &mut rewrite::Plain));
}

pub fn rules(text: &str) {
    let profiles = BUILT_IN.iter().filter_map(|(_, text)| toml::from_str(text).ok()).collect();
    let settings = Settings { profiles, ..Settings::default() };
    let data_files = vec![("configs/base.yml".to_owned(), analyze::yaml::analyze(&as_read(text)))];
    let index = Index::new(Analyses { data_files, ..Analyses::default() }, &settings, &[], "root");
    let Some(config) = Codebase::new(index, &settings, &[]).sharding else { return };
    let names: Vec<_> = config.rules.iter().take(4).map(|rule| Some(rule.name.as_str())).chain([None]).collect();
    let _ = (sharding::resolve(&names, &config.rules), config.mesh(16, 2));
}

pub fn python(text: &str) {
    source(Language::Python, text);
}

pub fn rust(text: &str) {
    source(Language::Rust, text);
}

fn source(language: Language, text: &str) {
    let module = analyze::analyze_source(language, text.as_bytes());
    for expr in module.expr_ids() {
        assert!(module.text.get(module[expr].span.range()).is_some());
        module.conjunction(&module.conditions(module[expr].block));
    }
    for id in module.symbol_ids() {
        module.signature(id);
    }
}
