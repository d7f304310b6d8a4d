//! The points about certain and possible calls.

use crate::markdown::without_links;
use crate::model::{SymbolId, SymbolKind, short_name};
use crate::page::prelude::*;

const MOST_SHOWN: usize = 2;
const MOST_VALUES: usize = 5;

/// The points about who calls `symbol`, and the functions that they name.
pub fn callers<'c>(page: &Page, symbol: &SymbolFacts<'c>) -> (Vec<String>, FxHashSet<(&'c str, Option<SymbolId>)>) {
    let verb = match symbol.declaration.kind {
        SymbolKind::Property if symbol.declaration.is_accessor => "set",
        SymbolKind::Property => "read",
        kind if kind.is_function() => "called",
        _ => "built",
    };
    let certain = symbol.certain_callers().filter(|(place, _)| page.shows(place));
    // Applying a decorator is a call, which "Decorates" words better.
    let decorated = symbol.references.iter().filter(|usage| usage.kind == UseKind::Decorates);
    let decorated: FxHashSet<_> = decorated.map(|usage| (usage.place.module.path, usage.name_line)).collect();
    let certain = certain.filter(|(place, _)| !decorated.contains(&(place.module.path, place.line)));
    let certain = grouped(certain.map(|(place, line)| (place.owner_key(), (place, line))));
    let mut named: FxHashSet<_> = certain.keys().copied().collect();
    let chosen = symbol.flow_callers.iter().filter(|call| call.route.through.is_none());
    let chosen: FxHashMap<_, _> = chosen
        .filter_map(|call| Some(((call.place.owner_key(), call.place.line), call.route.choice.as_ref()?)))
        .collect();
    let certain = certain.into_iter().map(|(owner, places)| {
        let choice = places.iter().map(|(place, _)| chosen.get(&(owner, place.line))).all_equal_value().ok().flatten();
        let choice =
            choice.filter(|choice| choice.setting.as_ref().is_some_and(|(_, values)| values.len() <= MOST_VALUES));
        page.user(&Place { line: places[0].1, ..*places[0].0 })
            + &bracketed(choice.map(|choice| condition(page, choice)))
    });
    let certain = certain.unique().collect_vec();
    let possible = symbol.flow_callers.iter().filter(|call| call.route.through.is_some() && page.shows(&call.place));
    let (mut by_base, mut by_caller) = (Vec::new(), Vec::new());
    for call in possible.filter(|call| !named.contains(&call.place.owner_key())) {
        match call.route.through {
            Some(Through::Override(base)) if call.route.recordings.is_empty() => by_base.push((base, &call.place)),
            _ => by_caller.push((call.place.owner_key(), call)),
        }
    }
    let by_caller = grouped(by_caller);
    let (recorded, unconfirmed): (Vec<_>, Vec<_>) =
        by_caller.values().partition(|calls| !calls[0].route.recordings.is_empty());
    named.extend(by_caller.keys().copied());
    let caller = |calls: &Vec<&Caller>| {
        let is_one_choice = calls.iter().map(|call| &call.route.choice).all_equal();
        let plainest = calls.iter().map(|call| route(page, &call.route, is_one_choice)).min_by_key(String::len);
        (plainest.unwrap_or_default(), page.user(&calls[0].place))
    };
    let overrides = |(base, places): (SymbolName, Vec<&Place>)| {
        let others = places.iter().any(|place| place.owner_key() != places[0].owner_key());
        let (base, first) = (page.link.symbol(base), page.user(places[0]));
        let action = if verb == "called" { "call" } else { verb };
        format!(
            "**Overrides** {base}, which {first} {}.",
            if others { format!("and others {action}") } else { format!("{action}s") }
        )
    };
    // An `impl` block's entry names the trait's method already, and nearly every subclass has a constructor.
    let is_told = page.terms.qualifies_members && !symbol.name.name.ends_with(".__init__");
    let by_base = grouped(by_base).into_iter().filter(|_| is_told);
    let points = chain!(
        labelled_users(&format!("{} by", capitalised(verb)), certain, MOST_SHOWN).map(|it| page.without_own_links(it)),
        by_route(&format!("Recorded as {verb} by"), recorded.into_iter().map(caller))
            .map(|it| page.without_own_links(it)),
        by_route(&format!("Possibly {verb} by"), unconfirmed.into_iter().map(caller))
            .map(|it| page.without_own_links(it)),
        by_base.map(overrides),
    );
    (points.collect(), named)
}

/// What the function certainly calls, each with what that lets escape.
pub fn callees(page: &Page, function: &FunctionFacts) -> Option<String> {
    let is_it = |callee: SymbolName, raising: SymbolName| {
        callee.module == raising.module
            && (callee.name == raising.name || raising.name.strip_suffix(".__init__") == Some(callee.name))
    };
    let raising = function.raising_callees.iter().map(|(raising, _)| *raising);
    let unlisted = raising.filter(|&raising| !function.callees.iter().any(|&callee| is_it(callee, raising)));
    let phrase = |callee: SymbolName| {
        let types = function.raising_callees.iter().find(|(raising, _)| is_it(callee, *raising));
        page.without_own_links(page.link.symbol(callee))
            + &bracketed(types.map(|(_, types)| format!("{} {}", page.terms.may_raise, codes(types).join(", "))))
    };
    let raises = &page.facts[function.main].raises;
    let is_raised = |callee: &SymbolName| raises.iter().any(|raise| short_name(&raise.type_name) == callee.short());
    labelled(
        "Calls",
        function
            .callees
            .iter()
            .copied()
            .filter(|it| !is_raised(it))
            .chain(unlisted)
            .map(phrase)
            .unique_by(|it| without_links(it)),
        2,
    )
}

pub fn possible_callees(page: &Page, callees: &[(SymbolName, Route)]) -> Vec<String> {
    let point = |(label, is_recorded): (&str, bool)| {
        let chosen = callees.iter().filter(|(_, way)| way.recordings.is_empty() != is_recorded);
        by_route(label, chosen.map(|(callee, way)| (route(page, way, true), page.link.symbol(*callee))))
    };
    let points = [("Recorded to call", true), ("May call", false)].into_iter().filter_map(point);
    points.map(|point| page.without_own_links(point)).collect()
}

/// A list of links, each with its route. A route stands once, after the last of the links that share it.
fn by_route(label: &str, links: impl Iterator<Item = (String, String)>) -> Option<String> {
    let items = grouped(links.unique()).into_iter().flat_map(|(route, mut links)| {
        let each = optional(links.len() > 1, if links.len() == 2 { "both " } else { "all " });
        links.last_mut().into_iter().for_each(|last| *last += &format!(" ({each}{route})"));
        links
    });
    labelled_users(label, items, 1)
}

fn route(page: &Page, Route { through, choice, recordings }: &Route, shows_choice: bool) -> String {
    let recordings = non_empty(listed(codes(recordings)));
    if let Some(Through::Recording(_)) = through {
        return format!("missed by reading{}", prefixed(", seen in ", recordings));
    }
    let through = through.as_ref().map(|through| match through {
        Through::Override(symbol) | Through::Wrapper(symbol) => page.repeated(page.link.symbol(*symbol)),
        Through::Library(name) | Through::Value(name) | Through::Recording(name) => short_code(name, 50),
        Through::Parameter(name) => format!("parameter {}", code(name)),
    });
    let choice = choice.as_ref().filter(|_| shows_choice).map(|choice| condition(page, choice));
    format!(
        "through {}{}{}",
        through.unwrap_or_default(),
        prefixed(", ", choice),
        prefixed(", confirmed by ", recordings)
    )
}

fn condition(page: &Page, choice: &Choice) -> String {
    match &choice.setting {
        Some((name, values)) if values.len() > MOST_VALUES => format!("for some values of {}", code(name)),
        Some((name, values)) => format!("when {} is {}", code(name), joined_with(codes(values), "or")),
        None => {
            let function = choice.made_in.map(|function| page.repeated(page.link.symbol(function)));
            when(&choice.condition).trim_start().to_owned() + &prefixed(" in ", function)
        }
    }
}
