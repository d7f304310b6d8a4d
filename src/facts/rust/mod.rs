//! The facts that only Rust has, or that it derives in its own way.

mod commands;
mod examples;
mod features;
mod flags;
mod items;

pub use commands::run_command;
pub use features::feature_of_package;

use super::class::ClassFacts;
use super::configuration::Configuration;
use super::docs::{Doc, Passage};
use super::function::FunctionFacts;
use super::module::LanguageFacts;
use super::overview::{CargoTarget, Overview, Reexport, Submodule};
use super::patterns::Pattern;
use super::performance::Performance;
use super::related::Related;
use super::testing::Testing;
use super::usage::{Arguments, CommandLine, DocExample, Usage};
use crate::analyze::rust::doc;
use crate::facts::prelude::*;
use crate::index::Manner;
use crate::knowledge::rust::{is_in_prelude, is_standard_crate};

pub struct Rust;

impl LanguageFacts for Rust {
    fn overview<'c>(cx: &Context<'c>) -> Overview<'c> {
        let (index, module, crates) = (cx.index, cx.module, &cx.index.files.crates);
        let placed = crates.target(cx.file).filter(|_| crates.declaration(cx.file).is_none());
        let targets =
            crates.packages.iter().flat_map(|package| package.targets.iter().map(move |target| (package, target)));
        let targets =
            targets.filter(|(_, target)| target.path == cx.source.path).map(|(package, target)| CargoTarget {
                name: &target.name,
                kind: target.kind,
                package: &package.name,
                manifest: &package.manifest,
                required_features: &target.required_features,
                features: package.features.keys().collect(),
                has_doctests: target.has_doctests,
                is_placed_here: placed.is_some_and(|(_, placed)| std::ptr::eq(placed, target)),
            });
        let submodules =
            module.namespaces.iter().enumerate().filter(|(_, found)| cx.shows(found.at)).map(|(position, found)| {
                let child = crates.children.get(&(cx.file, position)).and_then(|files| files.first().copied());
                let summary =
                    found.doc.as_deref().or_else(|| index.module(child?).doc.as_deref()).and_then(doc::summary);
                let file = child.map(|file| cx.code.module_name(file));
                Submodule { name: &found.name, place: cx.place(found.at), file, gates: &found.gates, summary }
            });
        let exported =
            module.imports.iter().zip(0..).filter(|(import, _)| import.is_exported && cx.shows(import.span.start));
        let reexports = exported.map(|(import, id)| {
            let name = import.bound_name().unwrap_or_default();
            let name = optional(import.is_wildcard(), format!("{}::", import.module)) + name;
            Reexport::new(cx.code, name, index.import_meaning(cx.file, ImportId::new(id)).first())
        });
        let placement = crates.placements.get(&cx.file).filter(|_| placed.is_none());
        Overview {
            command: run_command(index, cx.file),
            targets: targets.collect(),
            gates: placement.map_or(&[], |placement| &placement.gates),
            submodules: submodules.collect(),
            reexports: reexports.collect(),
            ..Overview::new(cx)
        }
    }

    fn patterns<'c>(cx: &Context<'c>) -> Vec<Pattern<'c>> {
        let patterns = cx.outline.classes.iter().flat_map(|(heading, methods)| {
            let name = cx.name_of(heading.symbols[0]);
            items::roles(cx, heading, methods).into_iter().map(move |role| Pattern::Plays(role, name))
        });
        patterns.collect()
    }

    fn class<'c>(cx: &Context<'c>, heading: &Heading, shared: ClassFacts<'c>) -> ClassFacts<'c> {
        items::complete(cx, heading, shared)
    }

    fn function<'c>(cx: &Context<'c>, heading: &Heading) -> FunctionFacts<'c> {
        let main = cx.symbol(heading.main);
        let doc = cx.index[main].doc.iter().map(|text| Doc::new(cx, Some(main.id), text));
        let prose = doc.map(|doc| Passage { title: None, block: None, doc });
        FunctionFacts {
            prose: prose.collect(),
            trait_role: items::trait_role(cx, main),
            failing_callees: cx.code.names(items::failing_callees(cx, main)),
            ..FunctionFacts::new(cx, heading)
        }
    }

    fn configuration<'c>(cx: &Context<'c>) -> Configuration<'c> {
        Configuration { features: features::of_module(cx), flags: flags::of_module(cx), ..Configuration::new(cx) }
    }

    fn usage<'c>(cx: &Context<'c>) -> Usage<'c> {
        let (index, module) = (cx.index, cx.module);
        let marked = |is_wanted: fn(&Symbol) -> bool| {
            let is_unsafe = |&symbol: &SymbolRef| {
                cx.may_name(symbol) && index[symbol].item.as_ref().is_some_and(|item| item.is_unsafe)
            };
            index.symbols(cx.file).filter(is_unsafe).filter(move |&symbol| is_wanted(&index[symbol]))
        };
        let with_contract = |symbol: SymbolRef| {
            let mut lines = index[symbol].doc.iter().flat_map(|doc| doc.lines());
            (cx.name(symbol), lines.any(|line| line.trim_start_matches('#').trim().eq_ignore_ascii_case("safety")))
        };
        let headers = marked(|symbol| symbol.form() == Form::Impl).map(|block| index[block].header);
        let panics = cx.callables().map(|function| {
            let panics = index.raises(function).iter().filter(|raise| raise.manner == Manner::Panic);
            (cx.name(function), panics.map(|panic| panic.type_name.clone()).unique().collect_vec())
        });
        let mut subjects = super::examples::subjects(cx);
        // A struct literal shows less of how to use a type than a call does.
        subjects.sort_by_key(|&symbol| (!index[symbol].is_public, !index[symbol].kind.is_function()));
        let command_line = run_command(index, cx.file).map(|line| CommandLine {
            lines: vec![line],
            arguments: Arguments::None,
            guard: None,
        });
        let blocks = module.unsafe_blocks.iter().filter(|span| cx.shows(span.start));
        Usage {
            command_line,
            doc_example: examples::doc_example(cx).map(|(symbol, code)| DocExample {
                symbol,
                code,
                is_runnable: false,
            }),
            unsafe_functions: marked(|symbol| symbol.kind.is_function()).map(with_contract).collect(),
            unsafe_traits: marked(|symbol| symbol.form() == Form::Trait).map(with_contract).collect(),
            unsafe_impls: headers.map(|header| (module.one_line(header), cx.place(header.start))).collect(),
            unsafe_blocks: blocks.map(|span| cx.place(span.start)).collect(),
            panics: panics.filter(|(_, ways)| !ways.is_empty()).collect(),
            ..Usage::new(cx, &subjects, examples::slice)
        }
    }

    fn performance<'c>(cx: &Context<'c>) -> Performance<'c> {
        Performance::new(cx, |_| None)
    }

    fn testing<'c>(cx: &Context<'c>) -> Testing<'c> {
        let mut testing = Testing::new(cx, commands::test_commands);
        testing.commands.extend(commands::doctest_command(cx));
        testing
    }

    fn related<'c>(cx: &Context<'c>) -> Related<'c> {
        let (index, module) = (cx.index, cx.module);
        let imports = module.imports.iter().zip(0..).filter(|(import, _)| cx.shows(import.span.start));
        let imported =
            imports.flat_map(|(_, id)| index.import_meaning(cx.file, ImportId::new(id))).filter_map(Value::external);
        let shown = module.expr_ids().filter(|&expr| cx.shows(module.start_of(expr)));
        let written = shown.filter_map(|expr| index.external(cx.file, expr));
        let mut related = Related::new(cx);
        for (name, second) in imported.chain(written).filter_map(|path| path.split("::").next_tuple()) {
            if name.starts_with(char::is_lowercase) && !is_in_prelude(name) {
                let Related { standard_modules, libraries, .. } = &mut related;
                let used = if is_standard_crate(name) { standard_modules } else { libraries.entry(name).or_default() };
                used.insert(second.trim_end_matches('!'));
            }
        }
        related
    }
}
