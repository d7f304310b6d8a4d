//! Flags and subcommands defined with `click` or a drop-in replacement.

use super::{code::Code, model::*};
use crate::index::SymbolRef;
use crate::model::*;
use crate::prelude::*;

const MODULES: [&str; 5] = ["click.decorators.", "click.", "rich_click.", "asyncclick.", "cloup."];
const DEEPEST_GROUP: usize = 8;

fn function_of<'i>(code: Code<'i>, callee: ExprId) -> Option<&'i str> {
    let path = code.external(callee)?;
    MODULES.iter().find_map(|module| path.strip_prefix(module))
}

struct Command {
    function: SymbolId,
    name: String,
    is_group: bool,
    /// The group that the command is added to, which may be in another file.
    group: Option<SymbolRef>,
}

pub(super) fn add(code: Code, line: &mut CommandLine) {
    let module = code.module;
    let commands: Vec<Command> = module.symbol_ids().filter_map(|id| command(code, id)).collect();
    let is_called = |command: &&Command| {
        let uses = code.index.graph.uses_in_file(code.file).iter();
        uses.filter(|found| found.target == SymbolRef { file: code.file, id: command.function }).any(|found| {
            found.kind == crate::index::UseKind::Call
                && module.as_call(found.expr).is_some_and(|call| module.as_attribute(call.callee).is_none())
        })
    };
    let tops: Vec<&Command> = commands.iter().filter(|command| command.group.is_none()).collect();
    let program = if let [only] = tops[..] { Some(only) } else { tops.iter().copied().find(is_called) };
    let path_of = |command: &Command| -> Option<CommandPath> {
        let above = |command: &&Command| {
            commands.iter().find(|other| command.group == Some(SymbolRef { file: code.file, id: other.function }))
        };
        let own = commands.iter().find(|other| other.function == command.function);
        let mut chain: Vec<&Command> = successors(own, above).take(DEEPEST_GROUP).collect();
        (chain.pop()?.function == program?.function)
            .then(|| chain.iter().rev().map(|command| command.name.clone()).collect())
    };
    let needs_subcommand = |command: &Command| {
        let mut calls = module[command.function].decorators.iter().filter_map(|&decorator| module.as_call(decorator));
        command.is_group && !calls.any(|call| code.is_true(call, "invoke_without_command"))
    };
    line.functions.extend(commands.iter().map(|command| command.function));
    line.groups.extend(commands.iter().filter(|command| needs_subcommand(command)).filter_map(path_of));
    let makes_group = |call: &Call| matches!(function_of(code, call.callee), Some("Group" | "CommandCollection"));
    line.is_uncertain |= module.calls.iter().any(makes_group);
    line.subcommands.extend(commands.iter().filter_map(path_of).filter(|path| !path.is_empty()));
    for call in &module.calls {
        let Some(kind @ ("option" | "argument")) = function_of(code, call.callee) else { continue };
        // A decorator may be the call, a variable that holds it, or a function that applies it.
        let applies_it = |decorator: ExprId| {
            let helper =
                code.index.symbol(code.file, module.without_call(decorator)).filter(|helper| helper.file == code.file);
            let is_within = |span: Span| span.contains(module[call.expr].span);
            module.through_names(decorator) == call.expr
                || helper.is_some_and(|helper| is_within(module[helper.id].span))
        };
        let takers: Vec<&Command> = commands
            .iter()
            .filter(|command| module[command.function].decorators.iter().any(|&expr| applies_it(expr)))
            .collect();
        let Some(flag) = flag(code, call, kind == "argument") else { continue };
        line.is_uncertain |= flag.is_required && takers.is_empty() && !commands.is_empty();
        let functions = takers.iter().map(|command| command.function).collect();
        line.flags.push(Flag { functions, commands: takers.into_iter().filter_map(path_of).collect(), ..flag });
    }
}

fn command(code: Code, function: SymbolId) -> Option<Command> {
    let module = code.module;
    let (decorator, kind, mut group) = module[function].decorators.iter().find_map(|&decorator| {
        let callee = module.without_call(decorator);
        let kind = module.last_name(callee).filter(|name| matches!(*name, "command" | "group"))?;
        match module[callee].kind {
            _ if function_of(code, callee).is_some() => Some((decorator, kind, None)),
            ExprKind::Attribute { object, .. } => Some((decorator, kind, Some(code.index.symbol(code.file, object)?))),
            _ => None,
        }
    })?;
    let mut name = module.as_call(decorator).and_then(|call| module.arg(call, 0, "name"));
    let own = Some(SymbolRef { file: code.file, id: function });
    for (call, receiver) in code.method_calls("add_command") {
        if module.arg(call, 0, "cmd").and_then(|cmd| code.index.symbol(code.file, cmd)) == own {
            (group, name) = (code.index.symbol(code.file, receiver), module.arg(call, 1, "name").or(name));
        }
    }
    let by_default = || Some(default_name(module[function].short_name()));
    let name = name.map_or_else(by_default, |given| Some(code.text(given)?.to_owned()))?;
    Some(Command { function, name, is_group: kind == "group", group })
}

/// The name that click 8.2 and later derive from a function's name.
fn default_name(function: &str) -> String {
    let name = function.to_lowercase().replace('_', "-");
    ["-command", "-cmd", "-group", "-grp"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name).to_owned()
}

fn flag(code: Code, call: &Call, is_argument: bool) -> Option<Flag> {
    let module = code.module;
    let written = code.names(call);
    let has_off_switch = written.iter().any(|name| name.contains('/'));
    let names = written
        .iter()
        .flat_map(|name| name.split('/'))
        .map(str::trim)
        .filter(|name| is_argument || name.starts_with('-'));
    let (is_count, is_switch) = (code.is_true(call, "count"), has_off_switch || code.is_true(call, "is_flag"));
    let is_variadic = code.option(call, "nargs").is_some_and(|nargs| nargs == "-1");
    // With a `flag_value`, `default=True` picks that value.
    let default =
        code.option(call, "flag_value").filter(|_| code.is_true(call, "default")).or(code.option(call, "default"));
    let types = module.keyword_arg(call, "type").map_or(1, |types| module.one_or_many(types).len());
    let is_demanded = code.option(call, "required").map_or(is_argument && !is_variadic, |value| value == "True");
    let choices = module.keyword_arg(call, "type").and_then(|value| module.as_call(module.through_names(value)));
    Some(Flag {
        names: Some(names.map(str::to_owned).collect()).filter(|names: &Vec<_>| !names.is_empty())?,
        expr: call.expr,
        // A default or a prompt satisfies `required`.
        is_required: is_demanded
            && default.as_ref().is_none_or(|value| value == "None")
            && code.option(call, "prompt").is_none(),
        values: match is_count || is_switch || code.option(call, "flag_value").is_some() {
            true => 0,
            false => code.option(call, "nargs").and_then(|nargs| nargs.parse().ok()).unwrap_or(types),
        },
        default: default.or(is_switch.then(|| "False".to_owned())).or(is_count.then(|| "0".to_owned())),
        choices: choices
            .filter(|call| module.last_name(call.callee) == Some("Choice"))
            .and_then(|call| module.arg(call, 0, "choices")),
        help: module.keyword_arg(call, "help").and_then(|help| module.message(help)),
        ..Flag::default()
    })
}
