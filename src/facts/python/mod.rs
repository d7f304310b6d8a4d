//! The facts that only Python has, or that it derives in its own way.

mod class;
mod command_line;
mod commands;
mod examples;
mod patterns;

pub use commands::run_command;

use super::class::ClassFacts;
use super::configuration::{Configuration, Flag};
use super::function::{Expression, FunctionFacts, early_returns};
use super::module::LanguageFacts;
use super::overview::Overview;
use super::patterns::Pattern;
use super::performance::Performance;
use super::related::Related;
use super::symbol::raises;
use super::testing::Testing;
use super::usage::{MutableDefault, Usage};
use crate::facts::prelude::*;
use crate::index::Location;
use crate::knowledge::{performance, stdlib};

const MOST_GUARDS: usize = 3;

const ENTRY_METHODS: [&str; 3] = ["__init__", "__post_init__", "__call__"];

pub struct Python;

impl LanguageFacts for Python {
    fn overview<'c>(cx: &Context<'c>) -> Overview<'c> {
        Overview { command: run_command(cx.index, cx.file), ..Overview::new(cx) }
    }

    fn patterns<'c>(cx: &Context<'c>) -> Vec<Pattern<'c>> {
        patterns::find(cx)
    }

    fn class<'c>(cx: &Context<'c>, heading: &Heading, shared: ClassFacts<'c>) -> ClassFacts<'c> {
        class::complete(cx, cx.symbol(heading.symbols[0]), shared)
    }

    fn function<'c>(cx: &Context<'c>, heading: &Heading) -> FunctionFacts<'c> {
        let (module, symbol) = (cx.module, &cx.module[heading.main]);
        let early = early_returns(module, heading.main);
        let returns = module.returns(heading.main).take_while(|_| symbol.annotation.is_none() && !symbol.is_generator);
        let values = returns.filter(|(statement, _)| early.iter().all(|(other, _)| other.span != statement.span));
        let returned = values.filter_map(|(_, value)| Some(Expression::new(module, value?))).unique().collect();
        FunctionFacts { returned, ..FunctionFacts::new(cx, heading) }
    }

    fn configuration<'c>(cx: &Context<'c>) -> Configuration<'c> {
        let flags = cx.index.command_line(cx.file).flags.into_iter().map(|flag| Flag {
            choices: flag.choices.map(|choices| cx.module.quote(choices)),
            place: cx.place_of(flag.expr),
            names: flag.names,
            commands: flag.commands,
            is_required: flag.is_required,
            default: flag.default,
            help: flag.help,
        });
        Configuration { flags: flags.collect(), ..Configuration::new(cx) }
    }

    fn usage<'c>(cx: &Context<'c>) -> Usage<'c> {
        let entered_by = |&top: &SymbolRef| match cx.index[top].kind {
            SymbolKind::Class => ENTRY_METHODS.iter().filter_map(|name| cx.index.files.member(top, name)).collect(),
            _ => vec![top],
        };
        let entries = cx.ranked.iter().take(5).flat_map(entered_by);
        let raises = entries
            .flat_map(|function| raises(cx.code, function).into_iter().map(move |raise| (cx.name(function), raise)));
        let guards = raises.filter(|(_, raise)| raise.message.is_some() && !raise.conditions.branches.is_empty());
        Usage {
            command_line: command_line::shortest(cx),
            doc_example: examples::doctest(cx),
            mutable_defaults: mutable_defaults(cx),
            guards: guards.take(MOST_GUARDS).collect(),
            ..Usage::new(cx, &super::examples::subjects(cx), examples::slice)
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
        let (standard_modules, others): (BTreeSet<_>, _) = packages.partition(|package| stdlib::contains(package));
        let mut libraries: BTreeMap<&str, BTreeSet<&str>> =
            others.into_iter().map(|name| (name, BTreeSet::new())).collect();
        let is_whole = |&expr: &ExprId| {
            !module[expr].parent.is_some_and(|parent| matches!(module[parent].kind, ExprKind::Attribute { .. }))
        };
        let used = module.expr_ids().filter(is_whole).filter_map(|expr| cx.index.external(cx.file, expr));
        for (package, name) in used.filter(|name| !name.contains("()")).filter_map(|name| name.split_once('.')) {
            libraries.entry(package).and_modify(|names| names.extend([name]));
        }
        let missing = imports(Location::Missing).map(|import| (import.written_module(), cx.place(import.span.start)));
        let twin = path.strip_suffix(".pyi").map_or_else(|| format!("{path}i"), |stem| format!("{stem}.py"));
        Related {
            unresolved: missing.unique_by(|(name, _)| name.clone()).collect(),
            stub_or_source: cx.index.files.find(&twin).map(|file| cx.code.module_name(file)),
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
