//! Who calls a symbol, whom it calls, and which tests reach it.

use super::behaviour::is_log_wrapper;
use crate::index::testing::Reach;
use crate::index::{SymbolRef, Use, UseKind};
use crate::model::SymbolKind;
use crate::page::Page;
use crate::page::markdown::code;
use crate::page::parts::*;

pub(super) fn facts(page: &Page, symbol: SymbolRef) -> Vec<String> {
    let index = page.index;
    let mut facts = Vec::new();
    if index[symbol].kind.is_function() {
        let forwarded = index.forwards_to(symbol);
        let calls = index
            .uses_in(symbol)
            .iter()
            .filter(|it| it.kind == UseKind::Call && Some(it.target) != forwarded && it.target != symbol);
        let callees: Vec<_> =
            distinct(calls.map(|it| it.target)).into_iter().filter(|&it| !is_log_wrapper(index, it)).collect();
        if !callees.is_empty() {
            facts.push(format!("**Calls** {}", sentence_list(callees.into_iter().map(|it| page.link.symbol(it)), 6)));
        }
    }
    let uses: Vec<&Use> =
        index.graph.uses_of(symbol).iter().filter(|it| page.source.is_test || !index[it.file].is_test).collect();
    let is_class = !index[symbol].kind.is_function();
    for (kind, label) in [
        (UseKind::Call, if is_class { "Built by" } else { "Called by" }),
        (UseKind::Read, "Read by"),
        (UseKind::Decorates, "Decorates"),
        (UseKind::Passed, "Passed on by"),
        (UseKind::Mention, "Also named in"),
    ] {
        let of_kind = uses.iter().copied().filter(|it| {
            it.kind == kind
                && (kind != UseKind::Mention || it.user().is_none_or(|user| index.top_level(user) != symbol))
        });
        let users = grouped(of_kind.map(|it| ((it.file, it.owner), it)));
        let phrases = users
            .iter()
            .map(|(_, uses)| if kind == UseKind::Passed { passing(page, uses) } else { page.user(uses[0]) });
        if !users.is_empty() {
            facts.push(format!("**{label}** {}", sentence_list(phrases, 5)));
        }
    }
    facts.extend(tested_by(page, symbol));
    facts
}

/// Who passes the function on, to what, and which transformation receives it in the end.
fn passing(page: &Page, uses: &[&Use]) -> String {
    let (index, module) = (page.index, page.index.module(uses[0].file));
    let receivers = distinct(
        uses.iter().filter_map(|it| module.as_call(module[it.expr].parent?)).map(|call| module.quote(call.callee)),
    );
    let mut phrase = format!(
        "{} (to {}",
        page.user(uses[0]),
        listed(receivers.iter().map(|it| crate::page::markdown::short_code(it, 60)))
    );
    let is_direct = |name: &str| {
        uses.iter().any(|it| {
            module[it.expr]
                .parent
                .and_then(|it| module.as_call(it))
                .is_some_and(|call| index.external(it.file, call.callee) == Some(name))
        })
    };
    for handover in
        distinct(uses.iter().flat_map(|it| index.handovers(it))).into_iter().filter(|it| !is_direct(&it.transformation))
    {
        let place = handover.owner.map_or_else(
            || page.link.module(handover.file),
            |id| page.link.symbol(SymbolRef { file: handover.file, id }),
        );
        phrase.push_str(&format!("; it reaches {} in {place}", code(&handover.transformation)));
    }
    phrase + ")"
}

fn tested_by(page: &Page, symbol: SymbolRef) -> Option<String> {
    let by_file = grouped(page.index.tests.reaching(symbol).iter().map(|reach| (reach.test.file, reach)));
    let files =
        by_file.iter().map(|(file, reaches)| format!("{} ({})", page.link.module(*file), test_names(page, reaches)));
    let count = if by_file.len() > 3 { format!("{}: ", counted(by_file.len(), "file")) } else { String::new() };
    (!by_file.is_empty()).then(|| format!("**Tested by** {count}{}", sentence_list(files, 2)))
}

/// A large group that shares one helper is named by its class, so that one more test in it changes nothing here.
fn test_names(page: &Page, reaches: &[&Reach]) -> String {
    let index = page.index;
    let groups =
        grouped(reaches.iter().map(|reach| (reach.through, reach.test))).into_iter().map(|(through, tests)| {
            let classes: Option<Vec<SymbolRef>> = tests.iter().map(|test| test.class).collect();
            let names = match classes.filter(|_| tests.len() > 4) {
                Some(classes) => format!(
                    "tests of {}",
                    abridged(distinct(classes).into_iter().map(|class| code(&index[class].name)), 4)
                ),
                None => abridged(
                    distinct(tests.iter().map(|test| index[test.function].short_name())).into_iter().map(code),
                    4,
                ),
            };
            match through {
                Some(helper) if index[helper].kind != SymbolKind::Class => {
                    format!("{names} through {}", code(index[helper].short_name()))
                }
                _ => names,
            }
        });
    groups.collect::<Vec<_>>().join("; ")
}
