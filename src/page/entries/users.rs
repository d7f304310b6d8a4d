//! Who calls a symbol, whom it calls, and which tests reach it.

use super::behaviour::is_log_wrapper;
use crate::index::handover::Handover;
use crate::index::testing::{Reach, Uncollected};
use crate::index::{FileId, SymbolRef, Use, UseKind};
use crate::model::{Form, SymbolKind};
use crate::page::Page;
use crate::page::markdown::{code, short_code};
use crate::page::parts::*;

pub(super) fn facts(page: &Page, symbol: SymbolRef) -> Vec<String> {
    let index = page.index;
    let mut facts = Vec::new();
    if index[symbol].kind.is_function() {
        let forwarded = index.forwards_to(symbol);
        let calls = index.uses_in(symbol).iter().filter(|it| {
            it.kind == UseKind::Call
                && index[it.target].form() != Form::Variant
                && Some(it.target) != forwarded
                && it.target != symbol
        });
        let callees: Vec<_> =
            distinct(calls.map(|it| it.target)).into_iter().filter(|&it| !is_log_wrapper(index, it)).collect();
        if !callees.is_empty() {
            facts.push(format!("**Calls** {}", sentence_list(callees.into_iter().map(|it| page.link.symbol(it)), 6)));
        }
    }
    let uses: Vec<&Use> =
        index.graph.uses_of(symbol).iter().filter(|it| page.source.is_test || !it.is_in_test).collect();
    let mut listed_users = rustc_hash::FxHashSet::default();
    let is_class = !index[symbol].kind.is_function();
    for (kind, label) in [
        (UseKind::Call, if is_class { "Built by" } else { "Called by" }),
        (UseKind::Read, "Read by"),
        (UseKind::Decorates, "Decorates"),
        (UseKind::Passed, "Passed on by"),
        (UseKind::Mention, "Also named in"),
    ] {
        let is_news = |it: &&Use| {
            kind != UseKind::Mention
                || (!listed_users.contains(&(it.file, it.owner))
                    && it.user().is_none_or(|user| index.top_level(user) != symbol))
        };
        let users = grouped(
            uses.iter().copied().filter(|it| it.kind == kind).filter(is_news).map(|it| ((it.file, it.owner), it)),
        );
        listed_users.extend(users.iter().map(|(user, _)| *user));
        let phrases = users
            .iter()
            .map(|(_, uses)| if kind == UseKind::Passed { passing(page, uses) } else { page.user(uses[0]) });
        if !users.is_empty() {
            facts.push(format!("**{label}** {}", sentence_list(distinct(phrases), 5)));
        }
    }
    let handovers: Vec<String> = handovers(page, symbol).into_iter().map(|(_, phrase)| phrase).collect();
    facts.extend((!handovers.is_empty()).then(|| format!("**Ends up in** {}", sentence_list(handovers, 3))));
    facts.extend(tested_by(page, symbol).filter(|_| !index.is_abstract(symbol)));
    facts
}

fn passing(page: &Page, uses: &[&Use]) -> String {
    let module = page.index.module(uses[0].file);
    let receivers = distinct(
        uses.iter().filter_map(|it| module.as_call(module[it.expr].parent?)).map(|call| module.quote(call.callee)),
    );
    format!("{} (to {})", page.user(uses[0]), listed(receivers.iter().map(|it| short_code(it, 60))))
}

/// The transformations that receive `function` at second hand, each with its name and place in words.
pub(in crate::page) fn handovers(page: &Page, function: SymbolRef) -> Vec<(Handover, String)> {
    let index = page.index;
    let passings = index.graph.uses_of(function).iter().filter(|it| it.kind == UseKind::Passed && !it.is_in_test);
    let later = passings.flat_map(|passed| {
        index.handovers(passed).into_iter().filter(|it| (it.file, it.owner) != (passed.file, passed.owner))
    });
    let phrase = |it: Handover| {
        let place =
            it.owner.map_or_else(|| page.link.module(it.file), |id| page.link.symbol(SymbolRef { file: it.file, id }));
        let phrase = format!("{} in {place}", code(&it.transformation));
        (it, phrase)
    };
    distinct(later).into_iter().map(phrase).collect()
}

fn tested_by(page: &Page, symbol: SymbolRef) -> Option<String> {
    let index = page.index;
    let by_file = grouped(index.tests.reaching(symbol).iter().map(|reach| (reach.test.file, reach)));
    let mut files: Vec<(FileId, String)> =
        by_file.iter().map(|(file, reaches)| (*file, test_names(page, reaches))).collect();
    let calls = index
        .graph
        .uses_of(symbol)
        .iter()
        .filter(|it| it.kind == UseKind::Call && it.is_in_test && !page.source.is_test);
    for (file, owners) in
        grouped(calls.filter(|it| by_file.iter().all(|(file, _)| *file != it.file)).map(|it| (it.file, it.user())))
    {
        let names =
            distinct(owners).into_iter().map(|it| it.map_or("module level".to_owned(), |it| code(&index[it].name)));
        files.push((file, format!("test code in {}", abridged(names, 3))));
    }
    let remark = |file: FileId| match index.uncollected(file)?.0 {
        Uncollected::Ignored => Some("ignored"),
        Uncollected::LeftToUnittest => None,
        _ => Some("not collected"),
    };
    let remarks = grouped(files.iter().filter_map(|(file, _)| Some((remark(*file)?, ()))))
        .into_iter()
        .map(|(remark, files)| format!("{} {remark}", files.len()));
    let count = match listed(remarks) {
        _ if files.len() <= 3 => String::new(),
        remarks if remarks.is_empty() => format!("{}: ", counted(files.len(), "file")),
        remarks => format!("{} ({remarks} by pytest's settings): ", counted(files.len(), "file")),
    };
    let phrases = files.iter().map(|(file, names)| {
        format!(
            "{} ({names}{})",
            page.link.module(*file),
            remark(*file).map(|it| format!("; {it}")).unwrap_or_default()
        )
    });
    (!files.is_empty()).then(|| format!("**Tested by** {count}{}", sentence_list(phrases, 2)))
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
