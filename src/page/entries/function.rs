//! The entry of a function or method.

use super::docs::{self, entry_text, section};
use super::{calls, parameters, routes, users};
use crate::knowledge::effects::Effect;
use crate::model::{DocEntry, is_within};
use crate::page::prelude::*;
use crate::page::recorded;

const MOST_RAISES_SHOWN: usize = 6;
const MOST_RETURNS_SHOWN: usize = 4;
const LONGEST_VALUE: usize = 70;

#[derive(Serialize)]
pub struct View {
    pub name: String,
    /// Fenced.
    pub signature: String,
    pub doc: String,
    /// The bullet points.
    pub facts: Vec<String>,
    pub source: String,
    /// Without it, `source` would be the same link under every entry.
    pub has_line_link: bool,
    pub parameters: Option<Table>,
}

pub fn view(page: &Page, function: &FunctionFacts) -> View {
    let (link, symbol, doc) = (&page.link, &page.facts[function.main], &function.doc);
    let definitions = || function.definitions.iter().map(|&id| &page.facts[id]);
    let links = &page.links(&function.references);
    let mismatch = |entry| {
        format!("**Docstring mismatch:** it describes a parameter that does not exist, {}", entry_text(entry, links))
    };
    let inherited = function.doc_from.map(|method| format!("As {} documents it:", link.symbol(method)));
    // What a private helper calls is a detail, and each callee's entry names the helper.
    let short = symbol.name.short();
    let is_helper = short.starts_with('_') && !short.ends_with("__");
    let shows_calls = !(is_helper && page.is_brief());
    let points = chain!(
        docs::public_name(symbol),
        routes::points(page, function.main),
        docs::defined_when(symbol),
        function.trait_role.as_ref().map(|role| trait_role(page, role)),
        definitions().filter_map(|definition| docs::deprecation(page, definition)),
        documented("Returns", &doc.returns, links),
        returns(page, function),
        recorded::points(&function.runs, symbol.declaration.annotation.as_ref().map(|it| &*it.one_line)),
        documented("Yields", &doc.yields, links),
        raises(page, &definitions().flat_map(|definition| &definition.raises).collect_vec()),
        section("Documented to raise", &doc.raises, links),
        labelled("Changes", function.changes.iter().map(|change| change_phrase(page, change)), 3)
            .map(|it| page.repeated(it)),
        effects(page, function).map(|it| page.repeated(it)),
        sentence_list(link.symbols(&function.failing_callees), 5)
            .map(|callees| format!("**Passes on errors** with `?` from {callees}")),
        calls::callees(page, function).filter(|_| shows_calls),
        labelled(
            "Builds",
            function.built.iter().filter(|it| !is_within(symbol.name.name, it.name)).map(|&it| link.symbol(it)),
            6
        ),
        calls::possible_callees(page, &function.possible_callees).into_iter().filter(|_| shows_calls),
        users::points(page, symbol),
        function.absent_parameters.iter().map(mismatch),
        section("Attributes", &doc.attributes, links),
    );
    View {
        name: code(symbol.name.name),
        signature: page.fenced(&definitions().map(|definition| &definition.declaration.signature).join("\n")),
        doc: chain(inherited, non_empty(docs::prose(page, &function.prose, links))).join("\n\n"),
        facts: points.map(|point| page.compact(point)).collect(),
        source: page.at_definition("source", function.main),
        has_line_link: link.catalog.has_line_links,
        parameters: parameters::table(page, function, links),
    }
}

fn trait_role(page: &Page, role: &TraitRole) -> String {
    match role {
        TraitRole::Implements(method) => {
            format!("**Implements** {}, where calls through the trait are listed.", page.link.symbol(*method))
        }
        TraitRole::PartOf(header) => format!("**Part of** {}.", short_code(header, 120)),
        TraitRole::Declares { has_body, implementations } => {
            let (label, verb) = if *has_body { ("Provided", "overridden") } else { ("Required", "implemented") };
            let others = sentence_list(page.link.symbols(implementations), 6);
            others.map_or(format!("**{label}** by the trait."), |others| format!("**{label}**; {verb} by {others}"))
        }
    }
}

/// A `Returns` or `Yields` section, with its lists and code kept under the bullet.
fn documented(label: &str, entries: &[DocEntry], links: &Links) -> Option<String> {
    let [entry @ DocEntry { type_text: None, .. }] = entries else { return section(label, entries, links) };
    let text = if entry.name.is_empty() { blocks(&entry.text, links) } else { entry_text(entry, links) };
    let starts_with_block = ["- ", "```", "1. ", "| "].iter().any(|start| text.starts_with(start));
    Some(format!("**{label}**{}{text}", if starts_with_block { "\n" } else { " " }).replace('\n', "\n  "))
}

fn returns(page: &Page, function: &FunctionFacts) -> Option<String> {
    if let Some(target) = function.forwards_to {
        return Some(format!("**Forwards to** {}.", page.link.symbol(target)));
    }
    let value = |Returned { value, place, .. }: &Returned| {
        let shown = match &value.call {
            Some((callee, true)) if value.code.len() > LONGEST_VALUE && !matches!(&**callee, "Ok" | "Some") => {
                code(&format!("{}(…)", shortened(callee, 60)))
            }
            _ => short_code(&value.code, LONGEST_VALUE),
        };
        if page.link.catalog.has_line_links { page.at(&shown, "return", place) } else { shown }
    };
    let condition = |case: &Returned| optional(case.is_in_loop, " from a loop") + &when(&case.conditions);
    let (last, earlier) = function.returned.split_last()?;
    if earlier.iter().all(|case| case.value == last.value) && condition(last).is_empty() {
        let is_told = !function.doc.returns.is_empty()
            || last.is_opaque
            || last.value.code == "Ok(())"
            || last.value.code.len() > LONGEST_VALUE;
        return (!is_told).then(|| format!("**Returns** {}.", value(last)));
    }
    let case = |(position, case): (usize, &Returned)| match condition(case) {
        _ if position == 0 => value(case) + &condition(case),
        // Only an exception leads past a return that has no condition.
        text if text.is_empty() && condition(&earlier[position - 1]).is_empty() => {
            format!("or, after an exception, {}", value(case))
        }
        text if text.is_empty() => format!("otherwise {}", value(case)),
        text if earlier[..position].iter().any(|other| condition(other) == text) => {
            format!("else, at a later test, {}{text}", value(case))
        }
        text => format!("else {}{text}", value(case)),
    };
    let List { shown, folded, .. } = List::new(function.returned.iter().enumerate().map(case), MOST_RETURNS_SHOWN)?;
    let rest = non_empty(folded.join(";\n  ")).map_or(".".to_owned(), |rest| fold("and more", &rest));
    Some(format!("**Returns** {}{rest}", shown.join("; ")))
}

fn raises(page: &Page, raises: &[&Raise]) -> Vec<String> {
    let mut points = Vec::new();
    for (manner, label, word) in
        [(Manner::Exception, "Raises", ""), (Manner::Error, "Fails", "with "), (Manner::Panic, "Panics", "by ")]
    {
        let phrases = raises.iter().filter(|raise| raise.manner == manner).map(|raise| page.raise(raise));
        let Some(List { shown, folded, .. }) = List::new(phrases, MOST_RAISES_SHOWN) else { continue };
        // They all lead to the same file, so the first link serves for the rest.
        let shown =
            shown.into_iter().enumerate().map(|(at, phrase)| if at == 0 { phrase } else { page.repeated(phrase) });
        points.extend(shown.map(|phrase| format!("**{label}** {word}{phrase}")));
        let rest =
            format!("<details><summary> in more places</summary>{}</details>", page.repeated(folded.join("<br>")));
        points.extend((!folded.is_empty()).then(|| format!("**{label}** also{rest}")));
    }
    points
}

fn change_phrase(page: &Page, Change { what, name, root, place, deferred_in }: &Change) -> String {
    let (before, shown) = match what {
        Changed::Global => ("the module's ", name),
        Changed::Argument => ("its argument ", name),
        Changed::OwnAttribute => ("", &format!("{root}.{name}")),
        Changed::Foreign => ("", name),
    };
    format!("{before}{}{}", page.at(&short_code(shown, 60), name, place), bracketed(deferred_in.map(in_inner)))
}

fn in_inner(function: &str) -> String {
    format!("in its inner {}", code(function))
}

fn effects(page: &Page, function: &FunctionFacts) -> Option<String> {
    let variables =
        non_empty(listed(function.environment.iter().map(|(name, place)| page.at(&code(name), name, place))));
    let mut phrases = Vec::from_iter(variables.map(|variables| format!("changes {variables} in the environment")));
    let by_kind = grouped(function.effects.iter().map(|call| ((call.deferred_in, call.effect), call)));
    for ((inner, effect), calls) in by_kind.sorted_unstable_by(|a, _, b, _| a.cmp(b)) {
        let subject = inner.map(|function| format!("its inner {}, when called, ", code(function))).unwrap_or_default();
        if matches!(effect, Effect::Prints | Effect::Logs | Effect::Warns | Effect::Sleeps) {
            phrases.push(subject + &page.at(effect.phrase(), effect.phrase(), &calls[0].place));
            continue;
        }
        let is_setting = effect == Effect::ChangesGlobalSettings;
        let by_callee = grouped(calls.into_iter().map(|call| (&call.callee, call))).into_values();
        let shown = by_callee.flat_map(|calls| calls.into_iter().take(if is_setting { usize::MAX } else { 1 }));
        let mut links = shown.map(|EffectCall { callee, first_text, place, .. }| match first_text {
            Some(setting) if is_setting => page.at(&code(&format!("{callee}(\"{setting}\", …)")), callee, place),
            _ => page.at(&short_code(callee, 50), callee, place),
        });
        phrases.push(format!("{subject}{} ({})", effect.phrase(), links.join(", ")));
    }
    let has_itself =
        |effect: Effect| function.effects.iter().any(|call| call.effect == effect && call.deferred_in.is_none());
    let through_wrapper = function.logs_at.filter(|(effect, _)| !has_itself(*effect));
    phrases.extend(through_wrapper.map(|(effect, place)| page.at(effect.phrase(), effect.phrase(), &place)));
    (!phrases.is_empty()).then(|| format!("**Side effects:** {}.", phrases.join("; ")))
}
