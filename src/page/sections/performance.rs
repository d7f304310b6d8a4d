//! Section 7: where the code is heavy, what it asks of libraries, and the collectives that were measured.

use crate::jax::byte_size;
use crate::knowledge::performance::{Cost, cost_of};
use crate::page::entries::users::transform_phrase;
use crate::page::prelude::*;
use crate::page::recorded;

#[derive(Serialize)]
pub struct View {
    measured: Option<Table>,
    recorded: Option<Table>,
    recorded_caption: String,
    heaviest: Option<Table>,
    has_loop: bool,
    stated_costs: Option<List>,
    memory: Option<List>,
    optimisation: Option<List>,
    bottlenecks: Option<List>,
    benchmarks: Option<List>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (&page.facts.performance, &page.link);
    let size = |FunctionSize { function, loops, is_recursive }: &FunctionSize| {
        let loops = non_empty(loops.iter().map(|header| short_code(header, 60)).join(" › "));
        [
            page.repeated(link.symbol(*function)),
            chain(loops, is_recursive.then(|| "calls itself".to_owned())).join("; "),
        ]
    };
    let stated = |quote: &Quote| format!("{}: \"{}\"", page.subject("cost", quote), brief(quote.text));
    let benchmark = |&module: &ModuleName| link.module(module);
    let titles = ["Function", "Deepest loops"];
    View {
        measured: measured(page),
        recorded: recorded::times(page),
        recorded_caption: recorded::times_caption(page),
        heaviest: Table::new(titles, facts.heaviest.iter().map(size), usize::MAX),
        has_loop: facts.has_loop,
        stated_costs: List::new(facts.stated_costs.iter().map(stated), 4),
        memory: List::new(memory(page, facts), 6),
        optimisation: List::new(optimisation(page, facts), 8),
        bottlenecks: List::new(facts.bottlenecks.iter().map(|(found, places)| bottleneck(page, found, places)), 6),
        benchmarks: List::new(facts.benchmarks.iter().map(benchmark), 4),
    }
}

fn measured(page: &Page) -> Option<Table> {
    let runs = page.link.catalog.measurements.iter();
    let all = runs.flat_map(|run| run.collectives.iter().map(move |collective| (run, collective)));
    let own = all.filter(|(_, collective)| collective.path == page.facts.module.path);
    let by_traffic =
        own.sorted_by_key(|(_, collective)| Reverse(collective.bytes.saturating_mul(collective.executions)));
    let rows = by_traffic.map(|(run, collective)| {
        let name = name_or_module_level(collective.symbol.as_deref());
        let is_current = collective.source == page.facts.text_hash
            && (1..=page.facts.line_count).contains(&(collective.line as usize));
        let partitions = counted(run.num_partitions as usize, "partition");
        let device = prefixed(" of ", run.device.as_deref().map(escape));
        let outdated = || format!("{name} (**outdated**: the source has changed since)");
        [
            if is_current { page.at_line(&name, "collective", collective.line) } else { outdated() },
            escape(&collective.kind),
            byte_size(collective.bytes),
            collective.executions.to_string() + &optional(!collective.executions_known, " (uncertain)"),
            collective.group_size.map(|size| size.to_string()).unwrap_or_default(),
            if collective.explicit { "the program" } else { "the compiler" }.to_owned(),
            format!("{}, {partitions}{device}{}", code(&run.module), optional(!run.complete, " (incomplete dump)")),
        ]
    });
    Table::new(["In", "Collective", "Size", "Executions", "Devices a group", "Asked for by", "Run"], rows, 8)
}

/// One line for each library function with one of `costs`, with the places that use it.
fn by_name(page: &Page, costs: &[Cost], prefix: &str) -> Vec<String> {
    let uses = page.facts.performance.costs.iter().filter(|(cost, ..)| costs.contains(cost));
    let by_name = grouped(uses.map(|(_, name, place)| (name, place))).into_iter();
    let line =
        |(name, places): (&String, _)| introduced(&format!("{prefix}{} in", code(name)), page.places(name, places), 4);
    by_name.filter_map(line).collect()
}

/// `detail` at the first of `places`, with numbered links to the others.
fn repeated(page: &Page, topic: &str, places: &[Place], detail: &str) -> String {
    let first = page.place(topic, &places[0]);
    if !page.link.catalog.has_line_links {
        return first + detail + &optional(places.len() > 1, " (more than once)");
    }
    let others =
        places.iter().zip(1..).skip(1).map(|(place, number)| page.at(&number.to_string(), topic, place)).join(", ");
    first + detail + &bracketed(non_empty(others).map(|others| format!("again: {others}")))
}

fn memory(page: &Page, facts: &Performance) -> impl Iterator<Item = String> {
    let donation = |(argument, place): &(String, Place)| {
        format!("Donation: {} in {}.", short_code(argument, 80), page.place("donate", place))
    };
    let cache = |place: &Place| format!("{} keeps every result, with no size limit.", page.place("cache", place));
    let growing = |(name, place): &(String, Place)| {
        let (variable, adder) = (code(name), page.place(name, place));
        format!("{variable} only grows in this module: {adder} adds to it and nothing here removes from it.")
    };
    let by_function = grouped(facts.allocations.iter().map(|(call, places)| (places[0].owner_id, (call, &places[0]))));
    let allocation = |calls: Vec<(&String, &Place)>| {
        let each = calls.iter().map(|(call, _)| short_code(call, 80));
        format!("{} allocates {}.", page.place("allocation", calls[0].1), first_few(each, 3))
    };
    chain!(
        by_name(page, &[Cost::Recomputation], "Rematerialisation: "),
        by_name(page, &[Cost::Offload], "Offload: "),
        facts.donations.iter().map(donation),
        facts.unbounded_caches.iter().map(cache),
        facts.growing.iter().map(growing),
        by_function.into_values().map(allocation),
    )
}

fn optimisation(page: &Page, facts: &Performance) -> impl Iterator<Item = String> {
    use Cost::*;
    let compiled = page.facts.callables().map(|function| &page.facts[function.main]).flat_map(move |function| {
        let elsewhere = function.transforms.iter().filter(|found| !page.link.is_own(found.module));
        let listed = elsewhere.filter(|found| cost_of(&found.name) != Some(Differentiation));
        listed
            .map(|found| format!("{} is given to {}.", page.link.symbol(function.name), transform_phrase(page, found)))
    });
    chain!(
        by_name(page, &[Compilation, PerShard, Scan, Vectorisation, Kernel, Cache, Threads], ""),
        compiled,
        non_empty(first_few(page.keys(&facts.tuning_keys).into_iter(), 6))
            .map(|keys| format!("Keys whose names suggest tuning: {keys}.")),
        facts.todos.iter().map(|todo| page.quote("todo", todo)),
    )
}

fn bottleneck(page: &Page, found: &Bottleneck, places: &[Place]) -> String {
    let Bottleneck { cost, name, nested_in, is_in_loop, conditions } = found;
    let kind = match cost {
        Some(Cost::Collective) => "Collective",
        Some(_) => "Host sync",
        None => "I/O",
    };
    let inner = bracketed(nested_in.map(|function| format!("its inner {}", code(function))));
    let detail = inner + &optional(*is_in_loop, ", in a loop") + &when(conditions);
    format!("{kind}: {} in {}.", code(name), repeated(page, name, places, &detail))
}
