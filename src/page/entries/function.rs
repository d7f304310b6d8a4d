//! The entry of a function or method.

use super::docs::{self, entry_text, section};
use super::{calls, parameters, users};
use crate::knowledge::effects::Effect;
use crate::model::DocEntry;
use crate::page::prelude::*;

const MOST_RAISES_SHOWN: usize = 6;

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
    let callees = function.raising_callees.iter();
    let raising = callees.map(|(callee, types)| format!("{} ({})", link.symbol(*callee), codes(types).join(", ")));
    let mismatch =
        |entry| format!("**Docstring mismatch:** it describes a parameter that does not exist, {}", entry_text(entry));
    let points = chain!(
        docs::defined_when(symbol),
        function.trait_role.as_ref().map(|role| trait_role(page, role)),
        docs::deprecation(page, symbol),
        documented("Returns", &doc.returns),
        returns(page, function),
        early_returns(page, function),
        documented("Yields", &doc.yields),
        raises(page, &definitions().flat_map(|definition| &definition.raises).collect_vec()),
        section("Documented to raise", &doc.raises),
        labelled(&format!("Calls code that {}:", page.terms.may_raise), raising, 4),
        labelled("Changes", function.changes.iter().map(|change| change_phrase(page, change)), 6),
        effects(page, function),
        sentence_list(link.symbols(&function.failing_callees), 5)
            .map(|callees| format!("**Passes on errors** with `?` from {callees}")),
        labelled("Calls", link.symbols(&function.callees), 6),
        calls::possible_callees(page, &function.possible_callees),
        users::points(page, symbol),
        function.absent_parameters.iter().map(mismatch),
        section("Attributes", &doc.attributes),
    );
    View {
        name: code(symbol.name.name),
        signature: page.fenced(&definitions().map(|definition| &definition.declaration.signature).join("\n")),
        doc: docs::prose(page, &function.prose),
        facts: points.collect(),
        source: page.at_definition("source", function.main),
        has_line_link: link.catalog.has_line_links,
        parameters: parameters::table(page, function),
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
fn documented(label: &str, entries: &[DocEntry]) -> Option<String> {
    let [entry @ DocEntry { type_text: None, .. }] = entries else { return section(label, entries) };
    let text = if entry.name.is_empty() { blocks(&entry.text) } else { entry_text(entry) };
    let starts_with_block = ["- ", "```", "1. "].iter().any(|start| text.starts_with(start));
    Some(format!("**{label}**{}{text}", if starts_with_block { "\n" } else { " " }).replace('\n', "\n  "))
}

fn returns(page: &Page, function: &FunctionFacts) -> Option<String> {
    if let Some(target) = function.forwards_to {
        return Some(format!("**Forwards to** {}.", page.link.symbol(target)));
    }
    let value = |value: &Expression| match &value.call {
        Some((callee, true)) if value.code.len() > 90 => code(&format!("{}(…)", shortened(callee, 60))),
        _ => short_code(&value.code, 90),
    };
    let values = function.returned.iter().map(value).unique().collect_vec();
    // What it calls is listed anyway.
    let is_only_call = function.returned.iter().all(|value| value.call.is_some());
    (function.doc.returns.is_empty() && !is_only_call && (1..=4).contains(&values.len()))
        .then(|| format!("**Returns** {}.", joined_with(values, "or")))
}

fn early_returns(page: &Page, function: &FunctionFacts) -> Option<String> {
    let phrase =
        |early: &EarlyReturn| page.at(&short_code(&early.value, 60), "return", &early.place) + &when(&early.conditions);
    let others = optional(function.has_earlier_return, " Another `return` may come first.");
    Some(labelled("Returns early", function.early_returns.iter().map(phrase), 3)? + &others)
}

fn raises(page: &Page, raises: &[&Raise]) -> Vec<String> {
    let mut points = Vec::new();
    for (manner, label, word) in
        [(Manner::Exception, "Raises", ""), (Manner::Error, "Fails", "with "), (Manner::Panic, "Panics", "by ")]
    {
        let phrases = raises.iter().filter(|raise| raise.manner == manner).map(|raise| page.raise(raise));
        let Some(List { shown, folded, .. }) = List::new(phrases, MOST_RAISES_SHOWN) else { continue };
        points.extend(shown.iter().map(|phrase| format!("**{label}** {word}{phrase}")));
        let rest = format!("<details><summary> in more places</summary>{}</details>", folded.join("<br>"));
        points.extend((!folded.is_empty()).then(|| format!("**{label}** also{rest}")));
    }
    points
}

fn change_phrase(page: &Page, Change { what, name, root, place }: &Change) -> String {
    let (before, shown) = match what {
        Changed::Global => ("the module's ", name),
        Changed::Argument => ("its argument ", name),
        Changed::OwnAttribute => ("", &format!("{root}.{name}")),
        Changed::Foreign => ("", name),
    };
    format!("{before}{}", page.at(&short_code(shown, 60), name, place))
}

fn effects(page: &Page, function: &FunctionFacts) -> Option<String> {
    let variables =
        non_empty(listed(function.environment.iter().map(|(name, place)| page.at(&code(name), name, place))));
    let mut phrases = Vec::from_iter(variables.map(|variables| format!("changes {variables} in the environment")));
    for (effect, calls) in
        grouped(function.effects.iter().map(|call| (call.effect, call))).sorted_unstable_by(|a, _, b, _| a.cmp(b))
    {
        if matches!(effect, Effect::Prints | Effect::Logs | Effect::Warns | Effect::Sleeps) {
            phrases.push(page.at(effect.phrase(), effect.phrase(), &calls[0].place));
            continue;
        }
        let is_setting = effect == Effect::ChangesGlobalSettings;
        let by_callee = grouped(calls.into_iter().map(|call| (&call.callee, call))).into_values();
        let shown = by_callee.flat_map(|calls| calls.into_iter().take(if is_setting { usize::MAX } else { 1 }));
        let mut links = shown.map(|EffectCall { callee, first_text, place, .. }| match first_text {
            Some(setting) if is_setting => page.at(&code(&format!("{callee}(\"{setting}\", …)")), callee, place),
            _ => page.at(&short_code(callee, 50), callee, place),
        });
        phrases.push(format!("{} ({})", effect.phrase(), links.join(", ")));
    }
    phrases.extend(function.logs_through.map(|logger| format!("logs through {}", page.link.symbol(logger))));
    (!phrases.is_empty()).then(|| format!("**Side effects:** {}.", phrases.join("; ")))
}
