//! Section 2: the module's parts, how calls flow through them, and what it depends on.

use super::{call_tree, patterns};
use crate::index::{Dependency, FileId, SymbolRef};
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{code, short_code};
use crate::page::outline::Heading;
use crate::page::parts::*;
use serde::Serialize;

#[derive(Serialize)]
pub struct Architecture {
    components: Option<List>,
    /// Fenced.
    call_trees: Option<String>,
    patterns: Option<List>,
    dependencies: Option<List>,
}

pub(in crate::page) fn architecture(page: &Page) -> Architecture {
    let dependency = |(&file, found): (&FileId, &Dependency)| {
        let through = found.through.map(|it| format!(" (through {})", page.link.module(it))).unwrap_or_default();
        let link = |name: &String| match page.index[file]
            .definition(None, name)
            .filter(|&id| page.index.module(file)[id].kind.is_definition())
        {
            Some(id) => page.link.symbol_as(name, SymbolRef { file, id }),
            None => code(name),
        };
        let names = if found.names.is_empty() {
            String::new()
        } else {
            format!(": {}", sentence_list(found.names.iter().map(link), 8))
        };
        format!("{}{through}{names}", page.link.module(file))
    };
    Architecture {
        components: List::new(components(page), 12),
        call_trees: call_tree::call_trees(page),
        patterns: List::new(patterns::patterns(page), 8),
        dependencies: List::new(page.index.graph.dependencies(page.file).iter().map(dependency), 10),
    }
}

fn components(page: &Page) -> Vec<String> {
    let module = page.module;
    let short_link = |heading: &Heading| {
        page.link.symbol_as(module[heading.symbols[0]].short_name(), page.symbol(heading.symbols[0]))
    };
    let is_public = |heading: &&Heading| {
        module[heading.symbols[0]].is_public
            || module[heading.symbols[0]].item.as_ref().is_some_and(|it| !it.visibility.is_empty())
    };
    let mut lines = crate::page::rust::modules(page);
    for (label, functions) in [("Functions", true), ("Private functions", false)]
        .map(|(label, wanted)| (label, page.outline.functions.iter().filter(move |it| is_public(it) == wanted)))
    {
        let links: Vec<String> = functions.map(short_link).collect();
        lines.extend((!links.is_empty()).then(|| format!("{label}: {}", sentence_list(links, 15))));
    }
    for (heading, methods) in &page.outline.classes {
        let class = &module[heading.symbols[0]];
        let bases = heading.symbols.iter().flat_map(|&id| &module[id].bases).filter(|base| base.keyword.is_none()).map(
            |base| match page.index.symbol(page.file, base.value) {
                Some(known) => page.link.symbol(known),
                None => short_code(&module.quote(base.value), 50),
            },
        );
        let origin = match class.value.filter(|_| class.kind != SymbolKind::Class) {
            Some(value) => format!("made by {}", code(&module.quote(module.without_call(value)))),
            None => abridged(bases, 3),
        };
        let origin = if origin.is_empty() { origin } else { format!(" ({origin})") };
        let methods: Vec<String> = methods
            .iter()
            .filter(is_public)
            .chain(methods.iter().filter(|it| !is_public(it)))
            .map(short_link)
            .collect();
        let methods = if methods.is_empty() { String::new() } else { format!(": {}", sentence_list(methods, 8)) };
        let noun = match class.form() {
            Form::Plain => "Class".to_owned(),
            Form::Impl => "For".to_owned(),
            _ => capitalised(class.noun()),
        };
        lines.push(format!("{noun} {}{origin}{methods}", page.own_link(heading.symbols[0])));
    }
    lines
}
