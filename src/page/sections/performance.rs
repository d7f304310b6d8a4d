//! Section 7: where the code is heavy, what it asks of libraries, and the collectives that were measured.

use crate::facts::{Bottleneck, FunctionSize, Performance, Place, Quote};
use crate::grouped;
use crate::jax::byte_size;
use crate::knowledge::performance::{Cost, cost_of};
use crate::markdown::{code, escape, short_code};
use crate::page::entries::users::transform_phrase;
use crate::page::module_page::{Page, introduced, name_or_module_level};
use crate::page::parts::*;
use crate::page::phrases::{brief, when};
use itertools::{Itertools, chain};
use serde::Serialize;

#[derive(Serialize)]
pub struct View {
    measured: Option<Table>,
    heaviest: Option<Table>,
    stated_costs: Option<List>,
    memory: Option<List>,
    optimisation: Option<List>,
    bottlenecks: Option<List>,
    benchmarks: Option<List>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (&page.facts.performance, &page.link);
    let size = |FunctionSize { function, lines, branches, loop_depth, is_recursive }: &FunctionSize| {
        [
            link.symbol(*function),
            lines.to_string(),
            branches.to_string(),
            loop_depth.to_string(),
            optional(*is_recursive, "calls itself"),
        ]
    };
    let stated = |quote: &Quote| format!("{}: \"{}\"", page.subject("cost", quote), brief(quote.text));
    View {
        measured: measured(page),
        heaviest: Table::new(
            ["Function", "Lines of code", "Branches", "Loop depth", "Recursion"],
            facts.heaviest.iter().map(size),
            usize::MAX,
        ),
        stated_costs: List::new(facts.stated_costs.iter().map(stated), 4),
        memory: List::new(memory(page, facts), 6),
        optimisation: List::new(optimisation(page, facts), 8),
        bottlenecks: List::new(facts.bottlenecks.iter().map(|(found, places)| bottleneck(page, found, places)), 6),
        benchmarks: List::new(
            facts.benchmarks.iter().map(|&module| format!("{} imports this module.", link.module_by_path(module))),
            4,
        ),
    }
}

fn measured(page: &Page) -> Option<Table> {
    let all = page
        .link
        .catalog
        .measurements
        .iter()
        .flat_map(|run| run.collectives.iter().map(move |collective| (run, collective)));
    let own = all.filter(|(_, collective)| collective.path == page.facts.module.path);
    let rows = own
        .sorted_by_key(|(_, collective)| std::cmp::Reverse(collective.bytes.saturating_mul(collective.executions)))
        .map(|(run, collective)| {
            let name = name_or_module_level(collective.symbol.as_deref());
            let is_current = collective.source == page.facts.text_hash
                && (1..=page.facts.line_count).contains(&(collective.line as usize));
            let (partitions, device) = (
                counted(run.num_partitions as usize, "partition"),
                prefixed(" of ", run.device.as_deref().map(escape)),
            );
            [
                if is_current {
                    page.at_line(&name, "collective", collective.line)
                } else {
                    name + " (**outdated**: the source has changed since)"
                },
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
    by_name
        .filter_map(|(name, places)| introduced(&format!("{prefix}{} in", code(name)), page.places(name, places), 4))
        .collect()
}

/// `detail` at the first of `places`, with numbered links to the others.
fn repeated(page: &Page, topic: &str, places: &[Place], detail: &str) -> String {
    let first = page.place(topic, &places[0]);
    let others =
        places.iter().zip(1..).skip(1).map(|(place, number)| page.at(&number.to_string(), topic, place)).join(", ");
    first + detail + &bracketed(non_empty(others).map(|others| format!("again: {others}")))
}

fn memory(page: &Page, facts: &Performance) -> impl Iterator<Item = String> {
    chain!(
        by_name(page, &[Cost::Recomputation], "Rematerialisation: "),
        by_name(page, &[Cost::Offload], "Offload: "),
        facts.donations.iter().map(|(argument, place)| format!(
            "Donation: {} in {}.",
            short_code(argument, 80),
            page.place("donate", place)
        )),
        facts
            .unbounded_caches
            .iter()
            .map(|place| format!("{} keeps every result, with no size limit.", page.place("cache", place))),
        facts.growing.iter().map(|(name, place)| {
            format!(
                "{} only grows in this module: {} adds to it and nothing here removes from it.",
                code(name),
                page.place(name, place)
            )
        }),
        facts.allocations.iter().map(|(call, places)| format!(
            "Allocates {} in {}.",
            short_code(call, 110),
            repeated(page, "allocation", places, "")
        )),
    )
}

fn optimisation(page: &Page, facts: &Performance) -> impl Iterator<Item = String> {
    use Cost::*;
    let compiled = page.facts.callables().map(|function| &page.facts[function.main]).flat_map(move |function| {
        let elsewhere = function
            .transforms
            .iter()
            .filter(|found| !page.link.is_own(found.module) && cost_of(&found.name) != Some(Differentiation));
        elsewhere
            .map(|found| format!("{} is given to {}.", page.link.symbol(function.name), transform_phrase(page, found)))
    });
    chain!(
        by_name(page, &[Compilation, PerShard, Scan, Vectorisation, Kernel, Cache, Threads], ""),
        compiled,
        introduced("Keys whose names suggest tuning:", page.keys(&facts.tuning_keys), 8),
        facts.todos.iter().map(|todo| page.quote("todo", todo)),
    )
}

fn bottleneck(
    page: &Page,
    Bottleneck { cost, name, nested_in, is_in_loop, conditions }: &Bottleneck,
    places: &[Place],
) -> String {
    let kind = match cost {
        Some(Cost::Collective) => "Collective",
        Some(_) => "Host sync",
        None => "I/O",
    };
    let inner = bracketed(nested_in.map(|function| format!("its inner {}", code(function))));
    let detail = inner + &optional(*is_in_loop, ", in a loop") + &when(conditions);
    format!("{kind}: {} in {}.", code(name), repeated(page, name, places, &detail))
}
