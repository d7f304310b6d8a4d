//! The sharding report: the mesh, the rules, and the functions that lead from them to a placed array.

use crate::facts::sharding::{Gather, MeshAxis, ShardingFacts, StepFunction};
use crate::jax::sharding::Rule;
use crate::knowledge::sharding::Step;
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
    config: String,
    axes: Option<Table>,
    has_fsdp_axis: bool,
    steps: Vec<StepView>,
    rules: Option<Table>,
    names_by_axis: Option<List>,
    gathers: Option<List>,
}

#[derive(Serialize)]
struct StepView {
    title: &'static str,
    functions: Option<List>,
}

pub fn view(link: &Linker, facts: &ShardingFacts) -> View {
    let axis_row = |axis: &MeshAxis| {
        let sizes = axis.sizes.map(|size| size.map(|(key, value)| code(&format!("{key}: {}", value.to_json()))));
        let [within, between] = sizes.map(Option::unwrap_or_default);
        [code(axis.name), axis.alias.map(code).unwrap_or_default(), within, between]
    };
    let rule_row = |(at, rule): (usize, &Rule)| {
        let is_first = facts.rules[..at].iter().all(|earlier| earlier.name != rule.name);
        let users =
            facts.users.get(&*rule.name).filter(|_| is_first).into_iter().flatten().map(|&user| link.module(user));
        let axes = if rule.axes.is_empty() { "none".to_owned() } else { code(&rule.axes.join(", ")) };
        [(at + 1).to_string(), code(&rule.name), axes, sentence_list(users, 3).unwrap_or_default()]
    };
    let names_on = |axis: &MeshAxis| {
        let rules = facts.rules.iter().filter(|rule| rule.axes.iter().any(|name| name == axis.name));
        let names = sentence_list(rules.map(|rule| code(&rule.name)).unique(), 8);
        format!("{}: {}", code(axis.name), names.as_deref().unwrap_or("no rule names it."))
    };
    let step = |(step, functions): &(Step, Vec<StepFunction>)| StepView {
        title: match step {
            Step::Mesh => "Configuration to mesh",
            Step::Spec => "Logical names to `PartitionSpec`",
            Step::Sharding => "`PartitionSpec` to `NamedSharding`",
            Step::Placing => "Placing an array",
        },
        functions: List::new(functions.iter().map(|function| step_line(link, function)), 2),
    };
    let (axes, rules) = (facts.axes.iter().map(axis_row), facts.rules.iter().enumerate().map(rule_row));
    View {
        config: link.file(facts.config_file),
        axes: Table::new(["Mesh axis", "Elsewhere called", "Within a slice", "Between slices"], axes, usize::MAX),
        has_fsdp_axis: facts.axes.iter().any(|axis| axis.name == "fsdp"),
        steps: facts.steps.iter().map(step).collect(),
        rules: Table::new(["Priority", "Logical name", "Mesh axes", "Used in"], rules, usize::MAX),
        names_by_axis: List::whole(facts.axes.iter().map(names_on)),
        gathers: List::whole(facts.gathers.iter().map(|gather| gather_line(link, gather))),
    }
}

fn step_line(link: &Linker, StepFunction { function, calls }: &StepFunction) -> String {
    let call = |(name, tests): &(&str, Option<String>)| {
        code(name) + &prefixed(" when ", tests.as_ref().map(|tests| short_code(tests, 160)))
    };
    format!("{} calls {}.", link.symbol(*function), listed(calls.iter().map(call)))
}

fn gather_line(link: &Linker, Gather { function, drops, callers }: &Gather) -> String {
    let action = drops.as_ref().map_or("calls `jax.lax.all_gather`".to_owned(), |(dropper, axes)| {
        let (dropper, axes) = (link.symbol(*dropper), listed(codes(axes)));
        format!("places arrays, and uses a sharding from which {dropper} removes {axes}")
    });
    format!("{} {action}.{}", link.symbol(*function), prefixed(" Called by ", sentence_list(link.symbols(callers), 4)))
}
