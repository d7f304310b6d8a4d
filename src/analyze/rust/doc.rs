//! Doc comments: their text, their first sentence, and the paths that they link to.

use crate::analyze::docstring::{first_sentence, indent_of, is_licence};
use crate::model::Module;
use crate::prelude::*;
use pulldown_cmark::{BrokenLink, CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};

/// The text of the `doc` attributes, without their common indentation.
pub(super) fn text_of(attributes: &[syn::Attribute]) -> Option<String> {
    let mut lines: Vec<String> = Vec::new();
    for value in attributes.iter().flat_map(|attribute| doc_values(&attribute.meta)) {
        let is_starred = value.contains('\n')
            && value.lines().skip(1).all(|line| line.trim().is_empty() || line.trim_start().starts_with('*'));
        let unstarred = |line: &str| {
            line.trim_start().strip_prefix('*').filter(|_| is_starred).unwrap_or(line).trim_end().to_owned()
        };
        lines.extend(value.split('\n').map(unstarred));
    }
    let margin = lines.iter().filter(|line| !line.is_empty()).map(|line| indent_of(line)).min()?;
    let text = lines.iter().map(|line| line.get(margin..).unwrap_or_default()).join("\n");
    Some(text.trim_matches('\n').to_owned())
}

/// Stands in a doc comment for a file that it includes, until that has been read.
const INCLUDED: &str = "Included from `";

/// What `doc = …` gives, also inside `cfg_attr`.
fn doc_values(meta: &syn::Meta) -> Vec<String> {
    match meta {
        syn::Meta::List(list) if list.path.is_ident("cfg_attr") => {
            super::lower::nested(list).iter().flat_map(doc_values).collect()
        }
        syn::Meta::NameValue(syn::MetaNameValue { path, value: syn::Expr::Macro(call), .. })
            if path.is_ident("doc") && call.mac.path.is_ident("include_str") =>
        {
            Vec::from_iter(
                call.mac.parse_body::<syn::LitStr>().ok().map(|file| format!(" {INCLUDED}{}`.", file.value())),
            )
        }
        _ => Vec::from_iter(meta.path().is_ident("doc").then(|| text_value(meta)).flatten()),
    }
}

/// Puts the text of the files that doc comments include in their places.
pub fn include_files<'t>(module: &mut Module, read: impl Fn(&str) -> Option<&'t str>) {
    if !module.text.contains("include_str") {
        return;
    }
    let included = |line: &str| read(line.trim().strip_prefix(INCLUDED)?.strip_suffix("`.")?);
    for doc in chain(&mut module.doc, module.symbols.iter_mut().flat_map(|symbol| &mut symbol.doc)) {
        *doc = doc
            .lines()
            .flat_map(|line| included(line).unwrap_or(line).split('\n'))
            .map(|line| line.trim_end_matches('\r'))
            .join("\n");
    }
    find_links(module);
}

pub(super) fn find_links(module: &mut Module) {
    let docs = module.symbol_ids().map(|id| (Some(id), &module[id].doc)).chain([(None, &module.doc)]);
    let links = docs.flat_map(|(id, text)| text.iter().flat_map(|text| linked_paths(text)).map(move |path| (id, path)));
    module.doc_links = links.collect();
}

/// The path in a link's target, such as `a::B` in ``[`struct@a::B`]`` or `[a::B()]`.
pub fn linked_path(target: &str) -> Option<&str> {
    let path = target.trim_matches('`').rsplit('@').next()?.split(['#', '<']).next()?;
    let path = path.trim_end_matches("()").trim_end_matches('!').trim_start_matches('&');

    path.split("::").all(is_identifier).then_some(path)
}

/// Parses Markdown as rustdoc does: `[Name]` is a link even without a definition.
pub fn events(doc: &str) -> impl Iterator<Item = Event<'_>> {
    fn as_path(link: BrokenLink<'_>) -> Option<(CowStr<'_>, CowStr<'_>)> {
        linked_path(&link.reference).is_some().then(|| (link.reference.clone(), "".into()))
    }
    // rustdoc does not show the `struct@` of a link's label.
    let without_kind = |text: CowStr<'_>| {
        let (kind, path) = text.split_once('@')?;
        let is_kind = "struct enum trait union mod module const constant fn function method derive type value macro prim primitive";
        is_kind.split(' ').contains(&kind).then(|| CowStr::from(path.to_owned()))
    };
    Parser::new_with_broken_link_callback(doc, Options::ENABLE_TABLES, Some(as_path)).map(move |event| match event {
        Event::Code(text) => Event::Code(without_kind(text.clone()).unwrap_or(text)),
        Event::Text(text) if linked_path(&text).is_some() => Event::Text(without_kind(text.clone()).unwrap_or(text)),
        other => other,
    })
}

fn linked_paths(doc: &str) -> Vec<String> {
    let path = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => linked_path(&dest_url).map(str::to_owned),
        _ => None,
    };
    if doc.contains('[') { events(doc).filter_map(path).collect() } else { Vec::new() }
}

/// The first sentence of prose, as plain text with code spans.
pub fn summary(doc: &str) -> Option<String> {
    let (mut text, mut images, mut title) = (String::new(), 0, None);
    for event in events(doc) {
        match event {
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Text(part) if images == 0 => text.push_str(&part),
            Event::Code(part) => text.extend(["`", &part, "`"]),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            Event::End(TagEnd::Heading(_))
                if matches!(&*text, "Example" | "Examples" | "Errors" | "Panics" | "Safety") =>
            {
                break;
            }
            Event::End(TagEnd::Heading(_)) => title = title.or(Some(text.clone())),
            Event::End(TagEnd::Paragraph) if text.contains(char::is_alphanumeric) && !is_licence(&text) => {
                return Some(first_sentence(text.trim()).to_owned());
            }
            _ => {}
        }
    }
    title
}

/// Whether rustdoc treats a code block as Rust. A block without a language counts.
pub fn is_rust_block(kind: &CodeBlockKind) -> bool {
    let is_for_rust = |word: &str| {
        matches!(word, "" | "rust" | "no_run" | "should_panic" | "compile_fail" | "test_harness" | "standalone_crate")
            || word.starts_with("edition")
            || word.starts_with("ignore")
    };
    if let CodeBlockKind::Fenced(info) = kind { info.split([',', ' ']).next().is_some_and(is_for_rust) } else { true }
}

/// An example without the lines that rustdoc hides.
pub fn visible_code(code: &str) -> String {
    let is_hidden = |line: &&str| line.trim() == "#" || line.trim_start().starts_with("# ");
    let unescaped = |line: &str| line.replacen('#', "", usize::from(line.trim_start().starts_with("##")));
    code.lines().filter(|line| !is_hidden(line)).map(unescaped).join("\n").trim_matches('\n').to_owned()
}

pub struct Example {
    pub code: String,
    /// `cargo test --doc` builds it, and expects it to work.
    pub is_tested: bool,
}

pub fn examples(doc: &str) -> Vec<Example> {
    let (mut found, mut is_open) = (Vec::new(), false);
    for event in events(doc) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) if is_rust_block(&kind) => {
                let is_marked = |word: &str| matches!(&kind, CodeBlockKind::Fenced(info) if info.contains(word));
                is_open = !is_marked("compile_fail") && !is_marked("should_panic");
                found.extend(is_open.then(|| Example { code: String::new(), is_tested: !is_marked("ignore") }));
            }
            Event::Text(part) if is_open => {
                found.last_mut().into_iter().for_each(|example| example.code.push_str(&part))
            }
            _ => is_open = false,
        }
    }
    found
}

/// The string in `name = "string"`.
pub(super) fn text_value(meta: &syn::Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}
