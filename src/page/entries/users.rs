//! Who uses a symbol, and which tests reach it.

use super::calls;
use crate::model::SymbolKind;
use crate::page::prelude::*;

/// Further test files are named without their tests.
const MOST_DETAILED_FILES: usize = 2;

pub fn points(page: &Page, symbol: &SymbolFacts) -> Vec<String> {
    let (mut points, mut listed_users) = calls::callers(page, symbol);
    for (kind, label) in [
        (UseKind::Read, "Read by"),
        (UseKind::Decorates, "Decorates"),
        (UseKind::Passed, "Passed on by"),
        (UseKind::Mention, "Also named in"),
    ] {
        let is_new = |usage: &Reference| {
            let is_listed = listed_users.contains(&usage.place.owner_key());
            match kind {
                UseKind::Mention => !(usage.is_internal || is_listed),
                UseKind::Read | UseKind::Passed => {
                    !is_listed || usage.passed_to.as_deref().is_some_and(|to| !to.ends_with("partial"))
                }
                _ => true,
            }
        };
        let uses =
            symbol.references.iter().filter(|usage| usage.kind == kind && page.shows(&usage.place) && is_new(usage));
        let users = grouped(uses.map(|usage| (usage.place.owner_key(), usage)));
        let phrase = |uses: &Vec<&Reference>| {
            let receivers = uses.iter().filter_map(|usage| usage.passed_to.as_ref()).unique();
            let receivers = receivers.map(|receiver| short_code(receiver, 60));
            page.user(&uses[0].place) + &optional(kind == UseKind::Passed, format!(" (to {})", listed(receivers)))
        };
        let phrases = users.values().map(phrase).unique();
        points.extend(match kind {
            // Beside its callers, the annotations that name a class say little.
            UseKind::Mention if !listed_users.is_empty() => None,
            _ => labelled_users(label, phrases, 2).map(|point| page.without_own_links(point)),
        });
        listed_users.extend(users.into_keys());
    }
    let transforms = symbol.transforms.iter().map(|transform| transform_phrase(page, transform));
    points.extend(labelled("Ends up in", transforms, 3));
    points.extend(tested_by(page, &symbol.tested_by).filter(|_| !symbol.is_abstract));
    points
}

pub fn transform_phrase(page: &Page, Transform { name, module, function }: &Transform) -> String {
    let place = function.map_or_else(|| page.link.module(*module), |function| page.link.symbol(function));
    format!("{} in {place}", code(name))
}

fn tested_by(page: &Page, files: &[TestFile]) -> Option<String> {
    let remark = |file: &TestFile| match file.uncollected? {
        Uncollected::Ignored => Some("ignored by pytest's settings"),
        Uncollected::LeftToUnittest => None,
        _ => Some("not collected"),
    };
    let phrase = |(position, file): (usize, &TestFile)| {
        let callers =
            || format!("test code in {}", abridged(file.callers.iter().copied().map(name_or_module_level), 3));
        let tests = non_empty(test_names(&file.tests)).unwrap_or_else(callers);
        let details = chain((position < MOST_DETAILED_FILES).then_some(&*tests), remark(file)).join("; ");
        page.repeated(page.link.module(file.module)) + &bracketed(non_empty(details))
    };
    labelled_users("Tested by", files.iter().enumerate().map(phrase), 2)
}

/// The tests of a class that share a helper go by the class, and only the first is named, so that one more changes nothing.
fn test_names(tests: &[TestName]) -> String {
    let groups = grouped(tests.iter().map(|test| (test.through, test))).into_iter().map(|(through, tests)| {
        let are_many = tests.len() > if through.is_some() { 1 } else { 4 };
        let names = match tests.iter().map(|test| test.class).collect::<Option<Vec<_>>>().filter(|_| are_many) {
            Some(classes) => format!("tests of {}", first_few(codes(classes).unique(), 1)),
            None => first_few(tests.iter().map(|test| code(test.function)).unique(), 3),
        };
        let helper = through.filter(|(_, kind)| *kind != SymbolKind::Class).map(|(helper, _)| code(helper.short()));
        names + &prefixed(" through ", helper)
    });
    groups.unique().join("; ")
}
