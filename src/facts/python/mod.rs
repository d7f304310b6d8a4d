//! The facts that only Python has, or that it derives in its own way.

mod class;
mod command_line;
mod commands;
mod doctests;
mod examples;
pub mod guides;
mod patterns;
mod test_example;

pub use commands::run_command;

use super::class::ClassFacts;
use super::configuration::{Configuration, Flag};
use super::function::FunctionFacts;
use super::module::LanguageFacts;
use super::overview::{Overview, Reexport};
use super::patterns::Pattern;
use super::performance::Performance;
use super::related::Related;
use super::routes::RouteFacts;

use super::testing::Testing;
use super::usage::{MutableDefault, Usage};
use crate::facts::prelude::*;
use crate::index::exports::{export, reexports};
use crate::index::{HttpRoute, Location};
use crate::knowledge::{performance, stdlib};

pub struct Python;

impl LanguageFacts for Python {
    fn overview<'c>(cx: &Context<'c>) -> Overview<'c> {
        let is_here = |route: &&HttpRoute| route.file == cx.file || route.handler.is_some_and(|it| it.file == cx.file);
        Overview {
            command: run_command(cx.index, cx.file),
            reexports: Reexport::all(cx.code, cx.file),
            routes: cx.index.routes().all.iter().filter(is_here).map(|route| RouteFacts::new(cx.code, route)).collect(),
            ..Overview::new(cx)
        }
    }

    fn patterns<'c>(cx: &Context<'c>) -> Vec<Pattern<'c>> {
        patterns::find(cx)
    }

    fn class<'c>(cx: &Context<'c>, heading: &Heading, shared: ClassFacts<'c>) -> ClassFacts<'c> {
        class::complete(cx, cx.symbol(heading.symbols[0]), shared)
    }

    fn function<'c>(cx: &Context<'c>, heading: &Heading) -> FunctionFacts<'c> {
        FunctionFacts::new(cx, heading)
    }

    fn configuration<'c>(cx: &Context<'c>) -> Configuration<'c> {
        let flags = cx.index.command_line(cx.file).flags.iter().map(|flag| Flag {
            choices: flag.choices.map(|choices| cx.module.quote(choices)),
            place: cx.place_of(flag.expr),
            names: flag.names.clone(),
            commands: flag.commands.clone(),
            is_required: flag.is_required,
            default: flag.default.clone(),
            help: flag.help.clone(),
            variable: None,
        });
        Configuration { flags: flags.collect(), ..Configuration::new(cx) }
    }

    fn usage<'c>(cx: &Context<'c>) -> Usage<'c> {
        let subjects = super::examples::subjects(cx);
        let offered =
            reexports(cx.index, cx.file).into_iter().filter_map(|name| export(cx.index, cx.file, name)?.symbol());
        let offered = offered.sorted_by_key(|&symbol| Reverse(cx.index.graph.uses_of(symbol).len().checked_ilog(4)));
        let shown = subjects.iter().copied().chain(offered).collect_vec();
        Usage {
            command_line: command_line::shortest(cx),
            doc_example: doctests::first(cx),
            guide_example: cx.code.guide_examples().of(cx, &shown),
            test_example: test_example::best(cx, &shown),
            mutable_defaults: mutable_defaults(cx),

            ..Usage::new(cx, &subjects, examples::slice)
        }
    }

    fn performance<'c>(cx: &Context<'c>) -> Performance<'c> {
        Performance::new(cx, performance::cost_of_method)
    }

    fn testing<'c>(cx: &Context<'c>) -> Testing<'c> {
        Testing::new(cx, |cx, file, tests| commands::test_command(cx.code, file, tests).into_iter().collect())
    }

    fn related<'c>(cx: &Context<'c>) -> Related<'c> {
        let (module, path) = (cx.module, &cx.source.path);
        let imports = |wanted: Location| {
            let located = module.imports.iter().zip(&cx.source.imported);
            located.filter(move |(_, (location, _))| *location == wanted).map(|(import, _)| import)
        };
        let packages = imports(Location::External).filter_map(|import| import.module.split('.').next());
        let (standard_modules, others): (BTreeSet<_>, _) = packages
            .filter(|package| !["__future__", "typing"].contains(package))
            .partition(|package| stdlib::contains(package));
        let mut libraries: BTreeMap<&str, BTreeSet<&str>> =
            others.into_iter().map(|name| (name, BTreeSet::new())).collect();
        let is_whole = |&expr: &ExprId| {
            !module[expr].parent.is_some_and(|parent| matches!(module[parent].kind, ExprKind::Attribute { .. }))
        };
        let used = module.expr_ids().filter(is_whole).filter_map(|expr| cx.index.external(cx.file, expr));
        let used: FxHashSet<&str> = used.collect();
        for (package, name) in
            used.into_iter().filter(|name| !name.contains("()")).filter_map(|name| name.split_once('.'))
        {
            libraries.entry(package).and_modify(|names| names.extend([name]));
        }
        let missing = imports(Location::Missing).map(|import| (import.written_module(), cx.place(import.span.start)));
        let source = path.strip_suffix(".pyi").map(|stem| cx.index.files.find(&format!("{stem}.py")));
        Related {
            unresolved: missing.unique_by(|(name, _)| name.clone()).collect(),
            stub_or_source: source
                .unwrap_or_else(|| cx.index.files.stub_of(cx.file))
                .map(|file| cx.code.module_name(file)),
            libraries,
            standard_modules,
            ..Related::new(cx)
        }
    }
}

fn mutable_defaults<'c>(cx: &Context<'c>) -> Vec<MutableDefault<'c>> {
    let is_mutable = |text: &str| text.starts_with(['[', '{']) || matches!(text, "list()" | "dict()" | "set()");
    let parameters =
        cx.callables().flat_map(|function| cx.index[function].params.iter().map(move |param| (function, param)));
    let found = parameters.filter_map(|(function, param)| {
        let default = param.default.filter(|&default| is_mutable(cx.module.source(default)))?;
        let (value, place) = (cx.module.quote(default), cx.place_of(default));
        Some(MutableDefault { function: cx.name(function), parameter: &param.name, value, place })
    });
    found.collect()
}
