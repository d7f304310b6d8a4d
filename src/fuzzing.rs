//! What the targets in `.fuzz/` run. Each takes any text, and panics only if a promise is broken.

use crate::analyze::{self, docstring};
use crate::config::load::{Loading, Request};
use crate::facts::{Codebase, Purpose, module_facts};
use crate::index::load::Analyses;
use crate::index::{FileId, Index, SymbolRef};
use crate::jax::sharding;
use crate::library::notes::compose::{Fresh, compose};
use crate::library::notes::conflict;
use crate::library::notes::note::{NOTE_CLOSING, NOTE_OPENING};
use crate::library::notes::text::PageText;
use crate::markdown::{self, rewrite};
use crate::model::Language;
use crate::recording::{Recording, logs};
use crate::settings::{BUILT_IN, Settings};

/// The code that recordings are matched with.
const RECORDED: &str = include_str!("../examples/tinylm/tinylm/model.py");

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

/// A project of one module and one configuration file.
fn project(path: &str, source: &str, recordings: &[Recording]) -> Codebase {
    let modules = vec![(path.to_owned(), analyze::analyze_source(Language::Python, source.as_bytes()))];
    let data_files = vec![("configs/base.yml".to_owned(), analyze::yaml::analyze("size: 2\nnames: [a, b]\n"))];
    let settings = Settings::default();
    let index = Index::new(Analyses { modules, data_files, ..Analyses::default() }, &settings, &[], "root");
    Codebase::new(index, &settings, recordings, Purpose::Questions)
}

/// Follows the module's values, and evaluates its last definition as the loader of a configuration.
pub fn evaluator(text: &str) {
    let code = project("loader.py", text, &[]);
    let (index, config) = (&code.index, code.config());
    let read = |path: &str| index.data_at(path).cloned();
    let loading = Loading { index, config, profiles: &[], read: &read };
    let is_loader = |symbol: &SymbolRef| index[*symbol].parent.is_none() && index[*symbol].kind.is_definition();
    let symbol = index.symbols(FileId(0)).filter(is_loader).last();
    let request = Request { symbol, settings: vec!["size=3".to_owned()], ..Request::default() };
    if let Ok(mut loaded) = loading.load(loading.family_for(&request, &[]), &request) {
        loaded.refusals(index);
        loaded.values.clone().values().for_each(|value| _ = loaded.data_of(value));
    }
}

/// Both the stored recording and the recorder's log. What libdoc writes from either, it must read again.
pub fn recordings(text: &str) {
    let stored = Recording::parse("run", text.as_bytes()).into_iter().collect::<Vec<_>>();
    let code = project("tinylm/model.py", RECORDED, &stored);
    module_facts(&code, FileId(0), &[]);
    let logged = logs::read(&code.index, code.tests(), &[text.to_owned()]).recording;
    for written in stored.iter().chain([&logged]).filter_map(|recording| recording.to_text().ok()) {
        let again = Recording::parse("run", written.as_bytes()).ok().and_then(|again| again.to_text().ok());
        assert_eq!(again, Some(written));
    }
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
    let code = Codebase::new(index, &settings, &[], Purpose::Questions);
    let Some(config) = code.sharding() else { return };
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
