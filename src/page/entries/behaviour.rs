//! What a function returns, raises and changes.

use super::{entry_text, stray_entries};
use crate::index::behaviour::Changed;
use crate::index::raises::{Manner, Raise};
use crate::index::{SymbolRef, UseKind};
use crate::knowledge::effects::{Effect, effect_of};
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{blocks, code, escape, short_code, shortened};
use crate::page::outline::Heading;
use crate::page::parts::*;

const MOST_RAISES_SHOWN: usize = 6;

pub(super) fn facts(page: &Page, heading: &Heading, doc: &Docstring) -> Vec<String> {
    let main = page.symbol(heading.main(page.module));
    let mut facts = Vec::new();
    facts.extend(deprecation(page, main));
    facts.extend(returns(page, main, doc));
    facts.extend(documented("Yields", &doc.yields));
    let raises: Vec<Raise> = heading.symbols.iter().flat_map(|&id| page.index.raises(page.symbol(id))).collect();
    facts.extend(raise_facts(page, &raises));
    facts.extend(stray_entries("Documented to raise", &doc.raises));
    let through = page.index.raises_through_callees(main);
    if !through.is_empty() {
        let callees = through.into_iter().map(|(callee, types)| {
            format!("{} ({})", page.link.symbol(callee), types.iter().map(|it| code(it)).collect::<Vec<_>>().join(", "))
        });
        let verb = if page.module.is_rust() { "can panic" } else { "raises" };
        facts.push(format!("**Calls code that {verb}:** {}", sentence_list(callees, 4)));
    }
    facts.extend(changes(page, heading));
    facts.extend(effects(page, main));
    facts.extend(keys_not_from_parameters(page, main));
    facts
}

pub(super) fn deprecation(page: &Page, symbol: SymbolRef) -> Option<String> {
    let found = page.index.deprecation(symbol)?;
    let said = found.text.map(|text| format!(": \"{}\"", escape(&text))).unwrap_or_default();
    Some(format!("**{}**{said}", page.at("Deprecated", "deprecated", found.at)))
}

/// A `Returns` or `Yields` section, with its lists and code kept under the bullet.
fn documented(label: &str, entries: &[DocEntry]) -> Option<String> {
    let [DocEntry { name, type_text: None, text, .. }] = entries else { return stray_entries(label, entries) };
    let markdown = if name.is_empty() { blocks(text) } else { entry_text(&entries[0]) };
    let starts_with_block = markdown.starts_with("- ") || markdown.starts_with("```") || markdown.starts_with("1. ");
    Some(format!("**{label}**{}{markdown}", if starts_with_block { "\n" } else { " " }).replace('\n', "\n  "))
}

/// The `return`s under a condition that skip the rest of the function, with their values.
pub fn early_returns(module: &Module, function: SymbolId) -> Vec<(&Statement, Option<ExprId>)> {
    let statements = module.statements_in(module[function].span);
    let early = statements.iter().filter_map(|statement| {
        let StatementKind::Return(value) = statement.kind else { return None };
        let block = &module[statement.block];
        let BlockKind::If(test) = block.kind else { return None };
        let goes_on = statements.last().is_some_and(|last| {
            last.span.start > statement.span.start && !module.are_exclusive(last.block, statement.block)
        });
        let is_plain = value.is_none_or(|it| module.subtree(it).all(|part| module.as_call(part).is_none()));
        (block.parent == module[function].body && goes_on && is_plain && module.source(test).len() < 400)
            .then_some((statement, value))
    });
    early.collect()
}

fn returns(page: &Page, function: SymbolRef, doc: &Docstring) -> Vec<String> {
    let (module, symbol) = (page.module, &page.index[function]);
    let mut facts: Vec<String> = documented("Returns", &doc.returns).into_iter().collect();
    let early = early_returns(module, function.id);
    if let Some(target) = page.index.forwards_to(function) {
        facts.push(format!("**Forwards to** {}.", page.link.symbol(target)));
    } else if facts.is_empty() && symbol.annotation.is_none() && !symbol.is_generator && !module.is_rust() {
        let values = page.index.body(function).iter().filter(|it| {
            module[it.block].symbol == Some(function.id) && early.iter().all(|(other, _)| other.span != it.span)
        });
        let values = distinct(
            values
                .filter_map(|it| if let StatementKind::Return(value) = it.kind { value } else { None })
                .map(|it| returned_value(module, it)),
        );
        if (1..=4).contains(&values.len()) {
            facts.push(format!("**Returns** {}.", joined_with(values, "or")));
        }
    }
    let phrase = |&(statement, value): &(&Statement, Option<ExprId>)| {
        let value = value.map_or(if module.is_rust() { "()" } else { "None" }.to_owned(), |it| module.quote(it));
        format!(
            "{}{}",
            page.at(&short_code(&value, 60), "return", statement.span.start),
            page.when(&module.conditions(statement.block))
        )
    };
    if let Some((last, _)) = early.last() {
        let before = module.statements_in(Span { start: symbol.span.start, end: last.span.end }).iter();
        let is_return = |it: &&Statement| {
            matches!(it.kind, StatementKind::Return(_)) && module[it.block].symbol == Some(function.id)
        };
        let others =
            if before.filter(is_return).count() > early.len() { " Another `return` may come first." } else { "" };
        facts.push(format!("**Returns early** {}{others}", sentence_list(early.iter().map(phrase), 3)));
    }
    facts
}

/// A long call is given by its callee alone.
fn returned_value(module: &Module, value: ExprId) -> String {
    let text = module.quote(value);
    match module.as_call(value) {
        Some(call) if text.len() > 90 && !call.args.is_empty() => {
            code(&format!("{}(…)", shortened(&module.quote(call.callee), 60)))
        }
        _ => short_code(&text, 90),
    }
}

pub(in crate::page) fn raise_phrase(page: &Page, raise: &Raise) -> String {
    let mut phrase = page.at(&short_code(&raise.type_name, 80), "raise", raise.at);
    if raise.is_reraise {
        phrase.push_str(" again after handling it");
    }
    if let Some(nested) = raise.nested_in {
        phrase.push_str(&format!(" in its inner {}", code(page.module[nested].short_name())));
    }
    if let Some(empty) = raise.empty {
        let states = if raise.manner == Manner::Error { "`None`" } else { "`None` or an `Err`" };
        phrase.push_str(&format!(
            " if {} is {states}{}",
            short_code(&page.module.quote(empty), 90),
            if raise.conditions.is_empty() { "" } else { "," }
        ));
    }
    phrase.push_str(&page.when(&raise.conditions));
    if raise.follows_return {
        phrase.push_str(", unless an earlier `return`, `break` or `continue` is taken");
    }
    match &raise.message {
        Some(message) => format!("{phrase}: \"{}\"", escape(&shortened(message, 160))),
        None => format!("{phrase}."),
    }
}

fn raise_facts(page: &Page, raises: &[Raise]) -> Vec<String> {
    let mut facts = Vec::new();
    for (manner, label, word) in
        [(Manner::Exception, "Raises", ""), (Manner::Error, "Fails", "with "), (Manner::Panic, "Panics", "by ")]
    {
        let mut phrases: Vec<String> =
            raises.iter().filter(|it| it.manner == manner).map(|raise| raise_phrase(page, raise)).collect();
        let folded =
            if phrases.len() > MOST_RAISES_SHOWN + 2 { phrases.split_off(MOST_RAISES_SHOWN) } else { Vec::new() };
        facts.extend(phrases.into_iter().map(|phrase| format!("**{label}** {word}{phrase}")));
        if !folded.is_empty() {
            facts.push(format!(
                "**{label}** also <details><summary>in {} more places</summary>{}</details>",
                folded.len(),
                folded.join("<br>")
            ));
        }
    }
    facts
}

fn changes(page: &Page, heading: &Heading) -> Option<String> {
    let is_constructor = !page.module.is_rust()
        && matches!(page.module[heading.symbols[0]].short_name(), "__init__" | "__post_init__" | "setup");
    let all = heading.symbols.iter().flat_map(|&id| page.index.changes(page.symbol(id)));
    let all = all.filter(|change| !(is_constructor && change.what == Changed::OwnAttribute));
    let phrases = grouped(all.map(|change| ((change.what, change.name), change.expr))).into_iter().map(
        |((what, name), places)| {
            let (before, shown) = match what {
                Changed::Global => ("the module's ", name.clone()),
                Changed::Argument => ("its argument ", name.clone()),
                Changed::OwnAttribute => {
                    ("", format!("{}.{name}", page.module.source(page.module.chain_root(places[0]))))
                }
                Changed::Foreign => ("", name.clone()),
            };
            format!("{before}{}", page.at_expr(&short_code(&shown, 60), &name, places[0]))
        },
    );
    let phrases: Vec<String> = phrases.collect();
    (!phrases.is_empty()).then(|| format!("**Changes** {}", sentence_list(phrases, 6)))
}

pub fn effect_of_call(index: &crate::index::Index, file: crate::index::FileId, call: &Call) -> Option<Effect> {
    let module = index.module(file);
    let mode = || module.arg(call, 1, "mode").map_or(Some("r"), |mode| module.plain_text(mode)).map(str::to_owned);
    effect_of(index.external(file, call.callee)?, mode)
}

fn effects(page: &Page, function: SymbolRef) -> Option<String> {
    let (index, module) = (page.index, page.module);
    let mut direct: Vec<(Effect, &Call)> = module
        .calls_in(function.id)
        .iter()
        .filter_map(|call| Some((effect_of_call(index, page.file, call)?, call)))
        .collect();
    direct.sort_by_key(|(effect, _)| *effect);
    let mut phrases = Vec::new();
    let written = page.environment.iter().filter(|it| {
        it.access == crate::index::environment::Access::Write
            && module.owner(module[it.expr].block) == Some(function.id)
    });
    let written = grouped(written.map(|it| (it.name.as_str(), it.expr)));
    if !written.is_empty() {
        phrases.push(format!(
            "changes {} in the environment",
            listed(written.iter().map(|(name, places)| page.at_expr(&code(name), name, places[0])))
        ));
    }
    for (effect, calls) in grouped(direct) {
        let by_callee = grouped(calls.into_iter().map(|call| (module.quote(call.callee), call)));
        let link = |(callee, calls): &(String, Vec<&Call>)| match effect {
            Effect::ChangesGlobalSettings => {
                let setting = |call: &Call| {
                    module
                        .arg(call, 0, "")
                        .and_then(|it| module.plain_text(it))
                        .map_or(callee.clone(), |name| format!("{callee}(\"{name}\", …)"))
                };
                calls
                    .iter()
                    .map(|call| page.at_expr(&code(&setting(call)), callee, call.expr))
                    .collect::<Vec<_>>()
                    .join(", ")
            }
            _ => page.at_expr(&short_code(callee, 50), callee, calls[0].expr),
        };
        phrases.push(match effect {
            Effect::Prints | Effect::Logs | Effect::Warns | Effect::Sleeps => {
                page.at_expr(effect.phrase(), effect.phrase(), by_callee[0].1[0].expr)
            }
            _ => format!("{} ({})", effect.phrase(), by_callee.iter().map(link).collect::<Vec<_>>().join(", ")),
        });
    }
    let logger = index.uses_in(function).iter().find(|it| it.kind == UseKind::Call && is_log_wrapper(index, it.target));
    phrases.extend(logger.map(|it| format!("logs through {}", page.link.symbol(it.target))));
    (!phrases.is_empty()).then(|| format!("**Side effects:** {}.", phrases.join("; ")))
}

/// A function that does nothing but log or print its argument.
pub fn is_log_wrapper(index: &crate::index::Index, function: SymbolRef) -> bool {
    let module = index.module(function.file);
    let [Statement { kind: StatementKind::Expression(only), .. }] = index.body(function) else { return false };
    let logs = |call: &&Call| matches!(effect_of_call(index, function.file, call), Some(Effect::Logs | Effect::Prints));
    index[function].kind.is_function()
        && module.as_call(*only).filter(logs).is_some_and(|call| {
            call.args.iter().any(|arg| module.as_variable(arg.value).is_some_and(|it| module.as_param(it).is_some()))
        })
}

fn keys_not_from_parameters(page: &Page, function: SymbolRef) -> Option<String> {
    let (module, symbol) = (page.module, &page.index[function]);
    let is_param = |expr: ExprId| {
        module
            .as_variable(module.through_names(expr))
            .is_some_and(|it| symbol.explicit_params().iter().any(|param| param.variable == it))
    };
    let reads = page
        .index
        .config
        .reads_among(page.file, symbol.exprs)
        .iter()
        .filter(|read| !module.subtree(read.expr).take(2).any(is_param));
    let keys = distinct(reads.map(|read| read.key.as_str()));
    (!keys.is_empty())
        .then(|| format!("**Reads the keys** {}", sentence_list(keys.into_iter().map(|key| page.key_link(key)), 8)))
}
