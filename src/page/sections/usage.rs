//! Section 6: real calls, and what to beware of.

use super::command_line::command_line;
use super::pairing;
use crate::analyze;
use crate::index::{FileId, SymbolRef, Use, UseKind, Value};
use crate::model::*;
use crate::page::Page;
use crate::page::drift::find_drift;
use crate::page::entries::raise_phrase;
use crate::page::examples::{Snippet, clarity, snippet};
use crate::page::markdown::{code, fenced, inline, short_code};
use crate::page::parts::*;
use crate::source::paths;
use serde::Serialize;

const CANDIDATES_A_SYMBOL: usize = 8;
const MOST_GUARDS: usize = 3;

#[derive(Serialize)]
pub struct Usage {
    command_line: Option<Example>,
    basic: Vec<Example>,
    advanced: Option<Example>,
    integration: Option<Example>,
    pairings: Vec<pairing::Pairing>,
    pitfalls: Option<List>,
    advice: Option<List>,
}

struct Candidate<'c> {
    call: &'c Use,
    snippet: Snippet,
}

pub(in crate::page) fn usage(page: &Page, paired: &[FileId]) -> Usage {
    let index = page.index;
    let others = page
        .callables()
        .chain(page.outline.classes.iter().map(|(class, _)| page.symbol(class.symbols[0])))
        .chain(index.symbols(page.file));
    let mut targets = distinct(page.ranked.iter().copied().chain(others));
    targets.retain(|it| page.shows(it.id) && index[*it].form() != Form::Variant);
    if page.module.is_rust() {
        // A struct literal shows less of how to use a type than a call does.
        targets.sort_by_key(|&it| (!index[it].is_public, !index[it].kind.is_function()));
    }
    let first =
        |is_wanted: &dyn Fn(&Use) -> bool| targets.iter().find_map(|&target| best_call(page, target, is_wanted));
    let is_from_outside = |call: &Use| call.file != page.file || call.is_in_test != page.source.is_test;
    let basic = first(&is_from_outside).or_else(|| {
        first(&|call| {
            index[call.target].is_public && index[call.target].name != "main" && index[call.target].parent.is_none()
        })
    });
    let is_shown = |call: &Use, shown: &Option<Candidate>| {
        shown.as_ref().is_some_and(|it| (it.call.file, it.call.expr) == (call.file, call.expr))
    };
    let advanced = basic.as_ref().and_then(|basic| {
        let has_more_arguments = |call: &Use| argument_count(page, call) > argument_count(page, basic.call);
        best_call(page, basic.call.target, &has_more_arguments)
    });
    let is_from_another_package =
        |call: &Use| !call.is_in_test && paths::parent(&index[call.file].path) != paths::parent(&page.source.path);
    let integration =
        first(&|call| is_from_another_package(call) && !is_shown(call, &basic) && !is_shown(call, &advanced));
    let is_new = |candidate: &Candidate| {
        [&basic, &advanced].into_iter().flatten().all(|it| it.snippet.code != candidate.snippet.code)
    };
    let integration = integration.filter(is_new);
    Usage {
        command_line: command_line(page),
        basic: docstring_example(page).into_iter().chain(basic.map(|it| example(page, it))).collect(),
        advanced: advanced.map(|it| example(page, it)),
        integration: integration.map(|it| example(page, it)),
        pairings: paired.iter().map(|&other| pairing::pairing(page, other)).collect(),
        pitfalls: List::new(pitfalls(page), 8),
        advice: List::new(advice(page), 5),
    }
}

fn argument_count(page: &Page, call: &Use) -> usize {
    page.index.module(call.file).as_call(call.expr).map_or(0, |call| call.args.len())
}

/// The clearest call of `target`. No measure here depends on comments or layout, so editing those moves no example.
fn best_call<'c>(page: &Page<'c>, target: SymbolRef, is_wanted: &dyn Fn(&Use) -> bool) -> Option<Candidate<'c>> {
    let index = page.index;
    let is_expected_to_fail = |call: &Use| {
        let module = index.module(call.file);
        super::testing::expected_exception(module, call.expr).is_some()
            || call.owner.is_some_and(|test| module.attribute(test, "should_panic").is_some())
    };
    let mut calls: Vec<&Use> = index
        .graph
        .uses_of(target)
        .iter()
        .filter(|it| it.kind == UseKind::Call && is_wanted(it) && !is_expected_to_fail(it))
        .collect();
    calls.sort_by_cached_key(|call| {
        let module = index.module(call.file);
        let hides_arguments = module.as_call(call.expr).is_some_and(|it| it.args.iter().any(|arg| arg.is_spread));
        let is_partial = module
            .as_call(call.expr)
            .is_some_and(|it| index.callees(call.file, it).iter().any(|callee| matches!(callee, Value::Partial(_))));
        (hides_arguments || is_partial, clarity(index, call.file), module.subtree(call.expr).count())
    });
    let mut candidates: Vec<Candidate> = calls
        .into_iter()
        .take(CANDIDATES_A_SYMBOL)
        .filter_map(|call| Some(Candidate { call, snippet: snippet(index, call)? }))
        .collect();
    candidates.sort_by_key(|it| {
        (
            !it.snippet.is_runnable,
            !it.snippet.code.contains(index[target].short_name()),
            it.snippet.unbound.len().min(2),
            it.snippet.code.len() / 200,
        )
    });
    candidates.into_iter().find(|it| it.snippet.is_valid(page.module.language))
}

fn example(page: &Page, Candidate { call, snippet }: Candidate) -> Example {
    let needs = match &snippet.unbound[..] {
        [] => String::new(),
        unbound => format!(", which provides {}", abridged(unbound.iter().map(|name| code(name)), 4)),
    };
    let mark = if snippet.is_runnable { "Runnable" } else { "Excerpt" };
    Example {
        caption: format!("**{mark}:** {}, from {}{needs}.", page.link.symbol(call.target), page.user(call)),
        code: fenced(page.module.language.tag(), &snippet.code),
    }
}

/// The statements of the first doctest, without prompts and output.
fn docstring_example(page: &Page) -> Option<Example> {
    if page.module.is_rust() {
        return crate::page::rust::doc_example(page);
    }
    let symbols = page.ranked.iter().map(|&it| (page.index[it].doc.as_deref(), Some(it)));
    std::iter::once((page.module.doc.as_deref(), None)).chain(symbols).find_map(|(doc, symbol)| {
        let lines = doc?
            .lines()
            .map(str::trim_start)
            .skip_while(|line| !line.starts_with(">>>"))
            .take_while(|line| !line.is_empty());
        let statements: Vec<&str> =
            lines.filter_map(|line| line.strip_prefix(">>> ").or(line.strip_prefix("... "))).collect();
        let code = Some(statements.join("\n")).filter(|code| {
            (1..=20).contains(&statements.len()) && code.contains('(') && analyze::is_valid(page.module.language, code)
        })?;
        let origin = symbol.map_or_else(|| "the module".to_owned(), |it| page.link.symbol(it));
        Some(Example {
            caption: format!("**Excerpt** from the docstring of {origin}."),
            code: fenced(page.module.language.tag(), &code),
        })
    })
}

fn pitfalls(page: &Page) -> Vec<String> {
    let (index, module) = (page.index, page.module);
    let mut pitfalls = if module.is_rust() { crate::page::rust::pitfalls(page) } else { Vec::new() };
    let deprecated: Vec<String> = index
        .symbols(page.file)
        .filter(|&it| index[it].kind.is_definition() && index.deprecation(it).is_some())
        .map(|it| page.link.symbol(it))
        .collect();
    pitfalls.extend((!deprecated.is_empty()).then(|| format!("**Deprecated:** {}", sentence_list(deprecated, 10))));
    for function in page.callables() {
        let is_mutable = |default: ExprId| {
            module.source(default).starts_with(['[', '{'])
                || matches!(module.source(default), "list()" | "dict()" | "set()")
        };
        for (param, default) in
            index[function].params.iter().filter_map(|param| Some((param, param.default.filter(|&it| is_mutable(it))?)))
        {
            let shown = page.at_expr(
                &short_code(&format!("{}={}", param.name, module.quote(default)), 60),
                &param.name,
                default,
            );
            pitfalls.push(format!(
                "{} has the mutable default {shown}, which all its calls share.",
                page.link.symbol(function)
            ));
        }
    }
    let undeclared = index
        .config
        .reads_in_file(page.file)
        .iter()
        .filter(|read| !read.is_optional && index.config.key(read).is_none());
    let undeclared = distinct(undeclared.map(|read| page.key_link(&read.key)));
    pitfalls.extend(
        (!undeclared.is_empty())
            .then(|| format!("Reads keys that the configuration does not declare: {}", sentence_list(undeclared, 6))),
    );
    let drift = find_drift(module);
    let mut drift = grouped(drift.iter().map(|it| ((it.symbol, it.is_absent), code(&it.parameter))));
    drift.sort_by_key(|((_, is_absent), _)| !is_absent);
    let (absent, undocumented): (Vec<_>, Vec<_>) = drift.into_iter().partition(|((_, is_absent), _)| *is_absent);
    pitfalls.extend(absent.into_iter().map(|((id, _), names)| {
        format!("The docstring of {} describes {}, which it does not take.", page.own_link(id), listed(names))
    }));
    let guards = page.ranked.iter().take(5).flat_map(|&top| {
        let methods = ["__init__", "__post_init__", "__call__"]
            .into_iter()
            .filter_map(move |name| Some(page.symbol(page.source.definition(Some(top.id), name)?)));
        let functions: Vec<SymbolRef> =
            if index[top].kind == SymbolKind::Class { methods.collect() } else { vec![top] };
        functions
            .into_iter()
            .flat_map(|function| index.raises(function).into_iter().map(move |raise| (function, raise)))
    });
    let guards = guards
        .filter(|(_, raise)| raise.message.is_some() && !raise.conditions.is_empty() && !module.is_rust())
        .take(MOST_GUARDS);
    pitfalls.extend(
        guards.map(|(function, raise)| format!("{} raises {}", page.link.symbol(function), raise_phrase(page, &raise))),
    );
    pitfalls.extend(undocumented.into_iter().map(|((id, _), names)| {
        format!("The docstring of {} leaves {} undocumented.", page.own_link(id), abridged(names, 8))
    }));
    pitfalls
}

fn advice(page: &Page) -> Vec<String> {
    let notes = page.module.remarks.iter().filter(|remark| !remark.is_todo && page.shows_code_at(remark.at));
    let mut advice: Vec<String> =
        notes.map(|note| format!("{}: \"{}\"", page.place("note", note.at), inline(&note.text))).collect();
    for symbol in
        page.callables().chain(page.ranked.iter().copied().filter(|&it| page.index[it].kind == SymbolKind::Class))
    {
        let text = page.index[symbol]
            .doc
            .as_deref()
            .filter(|doc| doc.contains("instead"))
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let advised = text.split_inclusive(". ").find(|it| {
            (it.starts_with("Use ") || it.starts_with("Please use ") || it.starts_with("Prefer "))
                && it.trim_end().ends_with("instead.")
        });
        advice.extend(advised.map(|sentence| format!("{}: \"{}\"", page.link.symbol(symbol), inline(sentence))));
        advice.extend(habit(page, symbol));
    }
    advice
}

/// The optional arguments that at least four in five callers give.
fn habit(page: &Page, target: SymbolRef) -> Option<String> {
    let index = page.index;
    let callers = grouped(page.real_calls(target).map(|call| ((call.file, call.owner), call)));
    if callers.len() < 5 {
        return None;
    }
    let given = callers.iter().flat_map(|(_, calls)| {
        let bound = calls.iter().filter_map(|it| Some((it.file, index.module(it.file).as_call(it.expr)?))).flat_map(
            |(file, call)| {
                index
                    .callees(file, call)
                    .iter()
                    .filter(|it| it.callable() == Some(target))
                    .flat_map(move |callee| index.bound_args(file, call, callee))
            },
        );
        distinct(bound.filter(|(_, param, _)| param.default.is_some()).map(|(_, param, _)| (param.name.as_str(), ())))
    });
    let common = grouped(given)
        .into_iter()
        .filter(|(_, givers)| givers.len() * 5 >= callers.len() * 4)
        .map(|(name, givers)| (givers.len(), code(name)));
    let (count, names) = grouped(common).into_iter().max_by_key(|(count, _)| *count)?;
    Some(format!(
        "{count} of the {} callers of {} pass the optional {}.",
        callers.len(),
        page.link.symbol(target),
        abridged(names, 6)
    ))
}
