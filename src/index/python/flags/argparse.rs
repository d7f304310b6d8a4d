//! Flags and subcommands defined with `argparse`.

use super::{code::Code, model::*};
use crate::index::SymbolRef;
use crate::model::*;
use crate::prelude::*;

/// How far to follow a parser through groups, subparsers, parents and helper functions.
const DEEPEST_CHAIN: usize = 8;
const WITHOUT_VALUE: [&str; 7] =
    ["store_true", "store_false", "store_const", "append_const", "count", "help", "version"];

pub(super) fn add(code: Code, line: &mut CommandLine) {
    let imports_it = code.module.imports.iter().any(|import| import.module == "argparse");
    let calls = |method| {
        // A parser may come from another module. Its keywords then distinguish it from other libraries' methods.
        let is_likely = move |call: &Call| {
            imports_it
                || ["help", "required", "default", "action"].iter().any(|keyword| code.option(call, keyword).is_some())
        };
        let is_of_argparse = move |call: &Call| {
            code.external(call.callee).map_or_else(|| is_likely(call), |name| name.starts_with("argparse."))
        };
        code.method_calls(method).filter(move |(call, _)| is_of_argparse(call))
    };
    let parsers = Parsers { code, has_subcommands: calls("add_subparsers").next().is_some() };
    line.groups.extend(calls("add_subparsers").flat_map(|(_, parser)| parsers.commands(parser, 0)));
    line.subcommands.extend(calls("add_parser").flat_map(|(call, _)| parsers.own_commands(call, 0)));
    let defaults: Vec<_> = calls("set_defaults").map(|(call, parser)| (call, parsers.commands(parser, 0))).collect();
    let is_of_program = |call: &&Call| {
        code.external(call.callee) == Some("argparse.ArgumentParser") && code.option(call, "add_help").is_none()
    };
    let has_several_parsers = code.module.calls.iter().filter(is_of_program).count() > 1;
    let mut first_defaults = FxHashMap::default();
    // Cache the commands of each parser, since many flags share one.
    let (mut known, mut groups) = (FxHashMap::default(), Vec::new());
    for (call, receiver) in calls("add_argument") {
        let made = code.module.through_names(receiver);
        let commands = known.entry(made).or_insert_with(|| parsers.commands(made, 0));
        let set_later = |name: &str| {
            let mut same_parser = defaults.iter().rev().filter(|(_, others)| others == commands);
            let (setter, value) =
                same_parser.find_map(|(setter, _)| Some((setter.expr, code.module.keyword_arg(setter, name)?)))?;
            (setter > call.expr || code.option(call, "default").is_none()).then_some(value)
        };
        let Some(flag) = flag(code, call, &set_later) else { continue };
        let is_group = |maker: &&Call| code.module.last_name(maker.callee) == Some("add_mutually_exclusive_group");
        let group = code.module.as_call(made).filter(is_group);
        let stands_for_group = group.is_some_and(|call| code.is_true(call, "required")) && !groups.contains(&made);
        groups.extend(stands_for_group.then_some(made));
        // Other libraries also have an `add_argument`, with a single argument.
        let is_doubtful = code.external(call.callee).is_none() && call.args.len() == 1;
        line.is_uncertain |= flag.is_required && (commands.is_empty() || is_doubtful || has_several_parsers);
        // When flags share a destination, the first one sets the default.
        let default = first_defaults.entry((made, destination(code, call))).or_insert(flag.default.clone()).clone();
        line.flags.push(Flag { commands: commands.clone(), stands_for_group, default, ..flag });
    }
}

/// The attribute in which the parsed value ends up.
fn destination(code: Code, call: &Call) -> Option<String> {
    let names = code.names(call);
    let long = names.iter().find(|name| name.starts_with("--")).or(names.first())?;
    let given = code.module.keyword_arg(call, "dest").and_then(|value| code.text(value));
    Some(given.map_or_else(|| long.trim_start_matches('-').replace('-', "_"), str::to_owned))
}

/// Reads an `add_argument` call. `set_later` returns the `set_defaults` value for a destination.
fn flag(code: Code, call: &Call, set_later: &dyn Fn(&str) -> Option<ExprId>) -> Option<Flag> {
    let module = code.module;
    let written = code.names(call);
    let is_positional = !written.first()?.starts_with('-');
    let text = |keyword: &str| module.keyword_arg(call, keyword).and_then(|value| code.text(value));
    let destination = destination(code, call)?;
    let (action, nargs) = (text("action").unwrap_or_default(), code.option(call, "nargs").unwrap_or_default());
    let has_negation = code.option(call, "action").is_some_and(|action| action.ends_with("BooleanOptionalAction"));
    let negations =
        written.iter().filter(|_| has_negation).filter_map(|name| Some(format!("--no-{}", name.strip_prefix("--")?)));
    let is_optional =
        nargs.contains(['?', '*']) || ["REMAINDER", "OPTIONAL", "ZERO_OR_MORE"].iter().any(|end| nargs.ends_with(end));
    let default = set_later(&destination).or(module.keyword_arg(call, "default"));
    let implied =
        [("store_true", "False"), ("store_false", "True")].into_iter().find(|pair| pair.0 == action).map(|pair| pair.1);
    let field = |name: &str| match name {
        "default" => Some(default.map_or_else(|| implied.unwrap_or("None").to_owned(), |value| shown(code, value))),
        "dest" => Some(destination.clone()),
        "prog" => Some(paths::file_name(&code.index[code.file].path).to_owned()),
        "type" => code.option(call, name),
        "choices" => {
            let items = module.one_or_many(module.through_names(module.keyword_arg(call, name)?));
            Some(items.into_iter().map(|item| shown(code, item)).join(", "))
        }
        _ => module.keyword_arg(call, name).map(|value| shown(code, value)),
    };
    let default_text = default.map(|value| module.quote(value)).or(implied.map(str::to_owned));
    Some(Flag {
        names: written.iter().map(|&name| name.to_owned()).chain(negations).collect(),
        expr: call.expr,
        is_required: if is_positional { !is_optional } else { code.is_true(call, "required") },
        values: if has_negation || WITHOUT_VALUE.contains(&action) { 0 } else { nargs.parse().unwrap_or(1) },
        default: default_text.filter(|value| !value.ends_with("SUPPRESS")),
        is_greedy: !is_positional && (is_optional || nargs.contains('+') || nargs.ends_with("ONE_OR_MORE")),
        choices: module.keyword_arg(call, "choices"),
        help: module.keyword_arg(call, "help").and_then(|help| module.message(help)).map(|help| expanded(&help, field)),
        ..Flag::default()
    })
}

/// A value as `--help` prints it. A computed value appears as code in braces, like an f-string field.
fn shown(code: Code, value: ExprId) -> String {
    let (file, origin) = code.index.origin(code.file, value);
    let written = code.index.module(file).quote(origin);
    match code.text(value) {
        Some(text) => text.to_owned(),
        None if code.index.module(file)[origin].kind == ExprKind::Literal || written.parse::<f64>().is_ok() => written,
        None => format!("{{{}}}", code.module.quote(value)),
    }
}

/// Formats `value` with a `%` conversion such as `s`, `r` or `.2f`.
fn formatted(value: String, format: &str) -> String {
    let is_text = !value.starts_with('{') && !matches!(&*value, "None" | "True" | "False");
    let digits = |spec: &str| spec.split_once('.').map_or(Some(6), |(_, digits)| digits.parse::<u8>().ok());
    match (value.parse::<f64>(), format.strip_suffix('f').and_then(digits)) {
        (Ok(number), Some(digits)) => format!("{number:.0$}", usize::from(digits)),
        (Err(_), _) if format == "r" && is_text => format!("'{value}'"),
        _ => value,
    }
}

/// Fills in `%(name)s` and `%%`.
fn expanded(help: &str, field: impl Fn(&str) -> Option<String>) -> String {
    let (mut text, mut rest) = (String::new(), help);
    while let Some((before, after)) = rest.split_once('%') {
        let placeholder = after.strip_prefix('(').and_then(|rest| rest.split_once(')')).and_then(|(name, format)| {
            let conversion = format.trim_start_matches(|c: char| c.is_ascii_digit() || "#+-.".contains(c));
            let next = conversion.strip_prefix(|c: char| c.is_ascii_alphabetic())?;
            Some((formatted(field(name)?, &format[..format.len() - next.len()]), next))
        });
        let (value, next) = placeholder.unwrap_or_else(|| ("%".to_owned(), after.strip_prefix('%').unwrap_or(after)));
        text.extend([before, &value]);
        rest = next;
    }
    text + rest
}

/// Follows parser objects to the commands that they parse for.
struct Parsers<'i> {
    code: Code<'i>,
    has_subcommands: bool,
}

impl Parsers<'_> {
    /// The commands that `object` belongs to. It is a parser, an argument group or a set of subparsers.
    fn commands(&self, object: ExprId, depth: usize) -> Vec<CommandPath> {
        let (code, module) = (self.code, self.code.module);
        let made = module.through_names(object);
        if !self.has_subcommands {
            return vec![Vec::new()];
        } else if depth > DEEPEST_CHAIN {
            return Vec::new();
        }
        let mut commands: Vec<CommandPath> = if let Some(call) = module.as_call(made) {
            let inherits_it = |heir: &&Call| {
                let parents = module.keyword_arg(heir, "parents").into_iter().flat_map(|list| module.one_or_many(list));
                parents.into_iter().any(|parent| module.through_names(parent) == made)
            };
            match module.calls.iter().filter(inherits_it).collect_vec() {
                heirs if heirs.is_empty() => self.own_commands(call, depth),
                heirs => heirs.into_iter().flat_map(|heir| self.commands(heir.expr, depth + 1)).collect(),
            }
        } else if let Some((id, position)) = module.as_variable(made).and_then(|variable| module.as_param(variable)) {
            let (function, name) = (SymbolRef { file: code.file, id }, &module[id].params[position].name);
            let calls = module.calls.iter().filter(|call| code.index.symbol(code.file, call.callee) == Some(function));
            let bound = calls.flat_map(|call| {
                code.index
                    .callees(code.file, call)
                    .iter()
                    .flat_map(|value| code.index.bound_args(code.file, call, value))
            });
            bound
                .filter(|(_, param, _)| param.name == *name)
                .flat_map(|(.., value)| self.commands(value, depth + 1))
                .collect()
        } else {
            let attribute = module.own_attribute(made).into_iter();
            let writes = attribute.flat_map(|(class, name)| code.index[code.file].own_writes(class, name));
            writes.filter_map(|write| write.value).take(1).flat_map(|value| self.commands(value, depth + 1)).collect()
        };
        commands.dedup();
        commands
    }

    /// The commands of the parser or group that `call` creates.
    fn own_commands(&self, call: &Call, depth: usize) -> Vec<CommandPath> {
        match self.code.module.as_attribute(call.callee) {
            Some((subparsers, "add_parser")) => {
                let name = self.code.module.arg(call, 0, "name").and_then(|name| self.code.text(name));
                let above = self.commands(subparsers, depth + 1).into_iter();
                above.filter_map(|path| Some([path, vec![name?.to_owned()]].concat())).collect()
            }
            Some((parser, "add_subparsers" | "add_argument_group" | "add_mutually_exclusive_group")) => {
                self.commands(parser, depth + 1)
            }
            _ => vec![Vec::new()],
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn help_is_filled_in_as_python_would(parts in prop::collection::vec(prop::sample::select(vec![
            ("é ", "é "), ("%%", "%"), ("%(default)s", "7"), ("%(default)5d", "7"), ("(default)s", "(default)s"),
        ]), 0..8)) {
            let (help, filled): (String, String) = parts.into_iter().unzip();
            prop_assert_eq!(super::expanded(&help, |_| Some("7".to_owned())), filled);
        }
    }
}
