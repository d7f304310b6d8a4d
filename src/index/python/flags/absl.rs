//! Flags defined with `absl.flags`.

use super::{code::Code, model::*};
use crate::model::*;
use crate::prelude::*;

const MODULES: [&str; 4] =
    ["absl.flags.", "absl.app.flags.", "ml_collections.config_flags.", "ml_collections.config_flags.config_flags."];

/// The name of the function that `call` calls, if it is from one of [`MODULES`].
fn function_of<'i>(code: Code<'i>, call: &Call) -> Option<&'i str> {
    let path = code.external(call.callee)?;
    MODULES.iter().rev().find_map(|module| path.strip_prefix(module))
}

pub(super) fn add(code: Code, line: &mut CommandLine) {
    let module = code.module;
    let calls = || module.calls.iter().filter_map(|call| Some((call, function_of(code, call)?)));
    let listed = |call: &Call| call.args.first().map(|arg| module.one_or_many(module.through_names(arg.value)));
    let marks = calls().filter(|(_, function)| matches!(*function, "mark_flag_as_required" | "mark_flags_as_required"));
    let marked = marks.filter_map(|(call, _)| listed(call)).flatten().collect_vec();
    for (call, function) in calls() {
        let flag = match function {
            "DEFINE_alias" => alias(code, call, &line.flags),
            "DEFINE_flag" => None,
            _ => function.strip_prefix("DEFINE").and_then(|kind| defined(code, call, kind, &marked)),
        };
        line.flags.extend(flag);
    }
    let position = |flags: &[Flag], mark: ExprId| {
        let name = code.text(mark).map(|name| format!("--{name}"));
        flags.iter().position(|flag| flag.expr == module.through_names(mark) || flag.names.first() == name.as_ref())
    };
    line.is_uncertain |= marked.iter().any(|&mark| position(&line.flags, mark).is_none());
    let groups =
        calls().filter(|(call, function)| function.ends_with("_as_mutual_exclusive") && code.is_true(call, "required"));
    for first in groups.filter_map(|(call, _)| listed(call)?.first().copied()) {
        match position(&line.flags, first) {
            Some(at) => line.flags[at].stands_for_group = true,
            None => line.is_uncertain = true,
        }
    }
}

/// Reads a `DEFINE*` call. `marked` lists the flag names and flag holders that are marked as required.
fn defined(code: Code, call: &Call, kind: &str, marked: &[ExprId]) -> Option<Flag> {
    let module = code.module;
    // The general forms take a parser, and `DEFINE_multi` also a serialiser, before the name.
    let first = ["", "_multi"].iter().position(|general| *general == kind).map_or(0, |at| at + 1);
    let name = code.text(module.arg(call, first, "name")?)?;
    let has_choices = kind.contains("enum");
    let default = module.arg(call, first + 1, "default").map(|value| module.quote(value));
    let is_marked = marked.iter().any(|&mark| code.text(mark) == Some(name) || module.through_names(mark) == call.expr);
    let short_name = module.keyword_arg(call, "short_name").and_then(|value| code.text(value));
    let help =
        module.arg(call, first + 2 + usize::from(has_choices), "help").or(module.keyword_arg(call, "help_string"));
    Some(Flag {
        names: [format!("--{name}")].into_iter().chain(short_name.map(|name| format!("-{name}"))).collect(),
        expr: call.expr,
        // "Required" only rules out None, so any other default satisfies it.
        is_required: (is_marked || code.is_true(call, "required"))
            && default.as_ref().is_none_or(|value| value == "None"),
        values: usize::from(!kind.contains("bool")),
        default,
        choices: module.arg(call, 2, "enum_values").or(module.keyword_arg(call, "enum_class")).filter(|_| has_choices),
        help: help.and_then(|help| module.message(help)),
        commands: vec![Vec::new()],
        ..Flag::default()
    })
}

fn alias(code: Code, call: &Call, earlier: &[Flag]) -> Option<Flag> {
    let name = |position, keyword| Some(format!("--{}", code.text(code.module.arg(call, position, keyword)?)?));
    let (own, other) = (name(0, "name")?, name(1, "original_name")?);
    let original = earlier.iter().find(|flag| flag.names.contains(&other));
    Some(Flag {
        names: vec![own],
        expr: call.expr,
        default: original.and_then(|flag| flag.default.clone()),
        choices: original.and_then(|flag| flag.choices),
        help: Some(format!("Alias for {other}.")),
        commands: vec![Vec::new()],
        ..Flag::default()
    })
}
