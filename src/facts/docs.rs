//! Docstrings and doc comments, and where they disagree with a signature.

use crate::analyze::{doc_summary, docstring};
use crate::facts::prelude::*;
use crate::index::exports::export;
use crate::markdown::{named_addresses, referred_names};

#[derive(Serialize)]
pub struct Doc<'c> {
    pub text: String,
    /// For Markdown, what the paths in its links name. None for a docstring, whose markup is a mixture.
    pub links: Option<Vec<(&'c str, Target<'c>)>>,
}

impl<'c> Doc<'c> {
    /// `text` documents `subject`, or else the module.
    pub(super) fn new(cx: &Context<'c>, subject: Option<SymbolId>, text: &str) -> Self {
        let resolved = |(path, value)| Some((path, cx.code.target(value)?));
        let links = || cx.index.doc_links(cx.file, subject).filter_map(resolved).collect();
        Doc { text: text.to_owned(), links: cx.module.language.conventions().has_markdown_docs.then(links) }
    }
}

/// A name in the markup of a docstring, and what it stands for.
#[derive(Serialize)]
pub enum DocReference<'c> {
    Own(String, Target<'c>),
    Web(String, String),
}

/// The references in `doc`, which is in `file` and documents `subject` or else that module.
pub(super) fn references<'c>(
    cx: &Context<'c>,
    file: FileId,
    subject: Option<SymbolId>,
    doc: &str,
) -> Vec<DocReference<'c>> {
    let (index, module) = (cx.index, cx.index.module(file));
    if module.language.conventions().has_markdown_docs {
        return Vec::new();
    }
    let defined = |file: FileId, name: &str| Some(Target::Symbol(cx.name(export(index, file, name)?.symbol()?)));
    let class = module.nesting(subject).find(|&id| module[id].kind == SymbolKind::Class);
    let target = |name: &str| {
        let module_named = |name: &str| index.files.module_named(paths::parent(&index[file].path), name);
        let by_module = |(at, _): (usize, &str)| defined(module_named(&name[..at])?, &name[at + 1..]);
        class
            .and_then(|class| defined(file, &format!("{}.{name}", module[class].name)))
            .or_else(|| defined(file, name))
            .or_else(|| Some(Target::Module(cx.code.module_name(module_named(name)?))))
            .or_else(|| name.rmatch_indices('.').find_map(by_module))
    };
    // Sections such as See Also name things without markup.
    let listed = doc.contains("---").then(|| docstring::parse(doc, &[]).prose).into_iter().flatten();
    let names = chain(referred_names(doc), listed.flat_map(|prose| referred_names(&prose.text))).unique();
    let own = names.filter_map(|name| target(&name).map(|target| DocReference::Own(name, target)));
    own.chain(named_addresses(doc).into_iter().map(|(name, address)| DocReference::Web(name, address))).collect()
}

pub(super) fn references_of<'c>(cx: &Context<'c>, symbol: SymbolRef) -> Vec<DocReference<'c>> {
    references(cx, symbol.file, Some(symbol.id), cx.index[symbol].doc.as_deref().unwrap_or_default())
}

/// A part of a symbol's documentation.
#[derive(Serialize)]
pub struct Passage<'c> {
    /// The title of a docstring's section.
    pub title: Option<String>,
    /// The header of the `impl` block that it is written on.
    pub block: Option<String>,
    pub doc: Doc<'c>,
}

pub(super) fn passages<'c>(prose: Vec<Prose>) -> Vec<Passage<'c>> {
    let passage = |Prose { title, text }| Passage { title, block: None, doc: Doc { text, links: None } };
    prose.into_iter().map(passage).collect()
}

/// The module's docstring without its licence, or else the string that follows the licence.
pub fn module_doc(module: &Module) -> Option<String> {
    [&module.doc, &module.late_doc].into_iter().flatten().find_map(|doc| {
        let kept: Vec<&str> = doc.split("\n\n").filter(|paragraph| !docstring::is_licence(paragraph)).collect();
        Some(kept.join("\n\n").trim_matches('\n').to_owned()).filter(|doc| !doc.trim().is_empty())
    })
}

/// The first sentence of the module's docstring.
pub(super) fn purpose(module: &Module) -> Option<String> {
    doc_summary(module.language, &module_doc(module)?)
}

/// A function's docstring by section. Empty where documentation is Markdown, which has no sections.
pub(super) fn sections(module: &Module, id: SymbolId) -> Docstring {
    let names: Vec<&str> = module[id].params.iter().map(|param| param.name.as_str()).collect();
    let doc = module[id].doc.as_ref().filter(|_| !module.language.conventions().has_markdown_docs);
    doc.map(|doc| docstring::parse(doc, &names)).unwrap_or_default()
}

/// Whether the function takes the parameter that `entry` describes.
pub(super) fn is_accepted(function: &Symbol, entry: &DocEntry) -> bool {
    let name = entry.bare_name().split('.').next().unwrap_or_default();
    function.params.iter().any(|param| param.name == name || param.kind.is_variadic()) || name == "None"
}

/// A parameter on which a docstring and its signature disagree.
#[derive(Serialize)]
pub struct Drift {
    pub function: SymbolId,
    pub line: u32,
    pub parameter: String,
    /// Documented and absent, rather than present and undocumented.
    pub is_absent: bool,
}

/// Parameters count as undocumented only in a docstring that documents some.
pub fn find_drift(module: &Module) -> Vec<Drift> {
    let mut found = Vec::new();
    for (symbol, function) in module.symbols.iter().zip(module.symbol_ids()) {
        let is_checked = symbol.kind.is_function() && !symbol.is_local && !symbol.is_overload;
        let (Some(span), Some(text), true) = (symbol.doc_span, &symbol.doc, is_checked) else { continue };
        let entries = sections(module, function).params;
        for entry in entries.iter().filter(|entry| !is_accepted(symbol, entry)) {
            let is_its_line = |line: &str| {
                line.trim_start_matches([' ', '\t', '-', '*']).starts_with(entry.bare_name())
                    || line.contains(&format!(" {}:", entry.name))
            };
            let line =
                module.line_at(span.start) + module.slice(span).lines().position(is_its_line).unwrap_or(0) as u32;
            found.push(Drift { function, line, parameter: entry.name.clone(), is_absent: true });
        }
        // An entry in a form that the parser does not know still starts a line of the docstring.
        let starts_a_line = |name: &str| {
            let mut rests =
                text.lines().filter_map(|line| line.trim_start_matches([' ', '-', '*', '`']).strip_prefix(name));
            rests.any(|rest| {
                rest.is_empty() || [":", ",", "`", ";", "(", " (", " :"].iter().any(|sign| rest.starts_with(sign))
            })
        };
        for Param { name, kind, .. } in symbol.explicit_params().iter().filter(|_| !entries.is_empty()) {
            let is_documented = entries.iter().any(|entry| entry.bare_name() == name) || starts_a_line(name);
            if !is_documented && !kind.is_variadic() && !name.starts_with('_') {
                found.push(Drift { function, line: symbol.line, parameter: name.to_string(), is_absent: false });
            }
        }
    }
    found
}
