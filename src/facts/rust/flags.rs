//! Command-line flags and subcommands, as clap's derive macros and its builder make them.

use crate::analyze::rust::{VariantField, attribute_options, doc, variant_fields};
use crate::facts::configuration::Flag;
use crate::facts::prelude::*;
use heck::{ToKebabCase, ToLowerCamelCase, ToPascalCase, ToShoutySnakeCase, ToSnakeCase};

const DEEPEST_SUBCOMMAND: usize = 8;
const ATTRIBUTES: [&str; 5] = ["arg", "clap", "command", "structopt", "value"];

struct Options(Vec<(String, Option<String>)>);

/// `name` as clap spells it under the `rename_all` of `symbol` or of what holds that.
fn renamed(index: &Index, symbol: SymbolRef, name: &str) -> String {
    let style =
        successors(Some(symbol), |&it| index.parent(it)).find_map(|it| Options::of(index, it).value("rename_all"));
    match &*style.unwrap_or_default().to_lowercase().replace(['-', '_'], "").replace("case", "") {
        "snake" => name.to_snake_case(),
        "screamingsnake" => name.to_shouty_snake_case(),
        "camel" => name.to_lower_camel_case(),
        "pascal" => name.to_pascal_case(),
        "lower" => name.to_snake_case().replace('_', ""),
        "upper" => name.to_shouty_snake_case().replace('_', ""),
        "verbatim" => name.to_owned(),
        _ => name.to_kebab_case(),
    }
}

impl Options {
    fn of(index: &Index, symbol: SymbolRef) -> Options {
        let lists = ATTRIBUTES.iter().flat_map(|name| index.module(symbol.file).attributes(symbol.id, name));
        Options(lists.flat_map(attribute_options).collect())
    }

    fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(known, value)| known == key && value.as_deref() != Some("false"))
    }

    /// Whether a field of this type must be given.
    fn requires(&self, type_text: &str) -> bool {
        let is_optional = ["Option<", "Vec<", "bool", "()"].iter().any(|start| {
            type_text.trim_start_matches("std::option::").trim_start_matches("std::vec::").starts_with(start)
        });
        !is_optional && !self.has("action") && !self.0.iter().any(|(key, _)| key.starts_with("default_"))
    }

    fn value(&self, key: &str) -> Option<String> {
        self.0.iter().find(|(known, _)| known == key)?.1.clone()
    }

    /// `long` is the name as a long flag has it.
    fn flag<'c>(&self, name: &str, long: String, place: Place<'c>) -> Flag<'c> {
        let short = self.has("short").then(|| self.value("short").unwrap_or_else(|| name.chars().take(1).collect()));
        let long = self.has("long").then(|| self.value("long").unwrap_or(long));
        let mut names = chain(short.map(|it| format!("-{it}")), long.map(|it| format!("--{it}"))).collect_vec();
        names.extend(names.is_empty().then(|| self.value("value_name").unwrap_or_else(|| name.to_shouty_snake_case())));
        let variable = self.has("env").then(|| self.value("env").unwrap_or_else(|| name.to_shouty_snake_case()));
        let defaults = ["default_value", "default_value_t", "default_values", "default_values_t", "default_value_os"];
        Flag {
            names,
            commands: Vec::new(),
            is_required: self.has("required"),
            default: defaults.iter().find_map(|key| self.value(key)),
            choices: self.value("value_parser").filter(|parser| parser.starts_with('[')),
            help: self.value("help").or(self.value("about")),
            variable,
            place,
        }
    }
}

pub fn of_module<'c>(cx: &Context<'c>) -> Vec<Flag<'c>> {
    let may_have_flags = ["clap", "structopt", "#[arg(", "#[command("].iter().any(|sign| cx.module.text.contains(sign));
    let derived =
        cx.index.symbols(cx.file).filter(|_| may_have_flags).filter_map(|symbol| Some((symbol, derived(cx, symbol)?)));
    let derived = derived.flat_map(|(symbol, flag)| {
        let is_variant = cx.index[symbol].form() == Form::Variant;
        let fields = if is_variant { variant_fields(cx.module.slice(cx.index[symbol].span)) } else { Vec::new() };
        let inner = fields.iter().filter_map(|field| of_variant_field(cx, symbol, field, &flag)).collect_vec();
        once(flag).chain(inner)
    });
    let built = cx.module.calls.iter().filter(|_| may_have_flags).filter_map(|call| built(cx, call));
    derived.chain(built).filter(|flag| !flag.place.is_in_test).collect()
}

fn derives(index: &Index, symbol: SymbolRef, traits: &[&str]) -> bool {
    let mut names =
        index.module(symbol.file).attributes(symbol.id, "derive").flat_map(|list| list.split(|c| !is_name_char(c)));
    names.any(|name| traits.contains(&name))
}

fn is_command(index: &Index, symbol: SymbolRef) -> bool {
    derives(index, symbol, &["Parser", "Args", "Subcommand", "StructOpt"])
}

fn variant_name(index: &Index, variant: SymbolRef) -> String {
    Options::of(index, variant).value("name").unwrap_or_else(|| renamed(index, variant, index[variant].short_name()))
}

/// The subcommands that lead to a type or to a part of one, in each way that it is used.
fn command_paths(index: &Index, symbol: SymbolRef, depth: usize) -> Vec<Vec<String>> {
    if let Some(holder) = index.parent(symbol) {
        let mut paths = command_paths(index, holder, depth);
        let is_subcommand = index[symbol].form() == Form::Variant && !Options::of(index, symbol).has("flatten");
        paths.iter_mut().filter(|_| is_subcommand).for_each(|path| path.push(variant_name(index, symbol)));
        return paths;
    }
    let holder = |usage: &Use| {
        let user =
            usage.user().filter(|&user| user != symbol && depth < DEEPEST_SUBCOMMAND && is_command(index, user))?;
        index.files.members(user).find(|&member| index[member].span.contains(index.module(user.file)[usage.expr].span))
    };
    let holders = index.graph.uses_of(symbol).iter().filter_map(holder);
    let paths = holders.flat_map(|member| command_paths(index, member, depth + 1)).unique().take(64).collect_vec();
    if paths.is_empty() { vec![Vec::new()] } else { paths }
}

/// The flag that a field makes, or the subcommand that a variant makes.
fn derived<'c>(cx: &Context<'c>, member: SymbolRef) -> Option<Flag<'c>> {
    let (index, module, symbol) = (cx.index, cx.module, &cx.index[member]);
    let is_member = matches!(symbol.form(), Form::Field | Form::Variant) && starts_name(symbol.short_name());
    let options = (is_member && is_command(index, index.top_level(member))).then(|| Options::of(index, member))?;
    if ["flatten", "skip", "external_subcommand"].iter().any(|key| options.has(key))
        || (options.has("subcommand") && symbol.form() == Form::Field)
    {
        return None;
    }
    let name = symbol.short_name().trim_start_matches("r#");
    let mut flag = options.flag(name, renamed(index, member, name), cx.place(symbol.header.start));
    flag.help = flag.help.or_else(|| doc::summary(symbol.doc.as_deref()?));
    flag.commands = command_paths(index, member, 0);
    let Some(written) = symbol.annotation else { return Some(Flag { names: Vec::new(), ..flag }) };
    flag.is_required |= options.requires(module.source(written));
    let named = module.subtree(written).filter_map(|part| index.symbol(cx.file, part));
    let choices = named.filter(|&it| derives(index, it, &["ValueEnum"])).flat_map(|it| index.files.members(it));
    let choices =
        choices.filter(|&variant| !Options::of(index, variant).has("skip")).map(|variant| variant_name(index, variant));
    flag.choices = flag.choices.or(non_empty(choices.format(", ").to_string()));
    Some(flag)
}

fn of_variant_field<'c>(
    cx: &Context,
    variant: SymbolRef,
    field: &VariantField,
    subcommand: &Flag<'c>,
) -> Option<Flag<'c>> {
    let lists = field.attributes.iter().filter(|(name, _)| ATTRIBUTES.contains(&&**name));
    let options = Options(lists.flat_map(|(_, list)| attribute_options(list)).collect());
    let name = field.name.trim_start_matches("r#");
    let mut flag = options.flag(name, renamed(cx.index, variant, name), subcommand.place);
    flag.help = flag.help.or_else(|| doc::summary(&field.doc));
    flag.commands = subcommand.commands.clone();
    flag.is_required |= options.requires(&field.type_text);
    (!["flatten", "skip", "subcommand"].iter().any(|key| options.has(key))).then_some(flag)
}

/// The calls of `a.b().c()` from the first on, given any of them.
fn method_chain(module: &Module, link: ExprId) -> Vec<&Call> {
    let inner = |call: &&Call| module.as_attribute(call.callee).and_then(|(object, _)| module.as_call(object));
    let outer = |call: &&Call| {
        module[call.expr].parent.filter(|&it| module.as_attribute(it).is_some()).and_then(|it| module.call_of(it))
    };
    successors(successors(module.as_call(link), inner).last(), outer).collect()
}

/// The flag that `Arg::new(…)` or `arg!(…)` starts.
fn built<'c>(cx: &Context<'c>, call: &Call) -> Option<Flag<'c>> {
    let module = cx.module;
    let is_new = |call: &Call, types: &[&str]| {
        let written = module.source(call.callee).trim_start_matches("clap::").split_once("::");
        written.is_some_and(|(name, maker)| types.contains(&name) && matches!(maker, "new" | "with_name"))
    };
    let is_macro = module.macro_name(call) == Some("arg");
    let calls = (is_macro || is_new(call, &["Arg"])).then(|| method_chain(module, call.expr))?;
    let value = |call: &Call| {
        let value = module.arg(call, 0, "")?;
        Some(
            cx.index
                .constant_text(cx.file, value)
                .map_or_else(|| module.quote(value).trim_matches('\'').to_owned(), str::to_owned),
        )
    };
    let options = Options(
        calls.iter().filter_map(|call| Some((module.last_name(call.callee)?.to_owned(), value(call)))).collect(),
    );
    let name = value(call).unwrap_or_default();
    let mut flag = options.flag(&name, name.to_kebab_case(), cx.place_of(call.expr));
    if is_macro {
        let (usage, help) =
            module.source(call.expr).split_once('(')?.1.split_once('"').unwrap_or((module.source(call.expr), ""));
        let words =
            usage.trim_start_matches("arg!").split([' ', '(', ')']).filter(|word| word.starts_with(['-', '<', '[']));
        let (named, values): (Vec<_>, Vec<_>) = words.map(str::to_owned).partition(|word| word.starts_with('-'));
        flag.is_required |= named.is_empty() && values.iter().any(|value| value.starts_with('<'));
        flag.names = Some(if named.is_empty() { values } else { named }).filter(|names| !names.is_empty())?;
        flag.help = flag.help.or(help.rsplit_once('"').map(|(help, _)| help.to_owned()));
    }
    let holders = module.ancestors(calls.last()?.expr).filter_map(|outer| method_chain(module, outer).first().copied());
    let commands =
        holders.filter(|call| is_new(call, &["Command", "App", "SubCommand"])).dedup_by(|a, b| a.expr == b.expr);
    let names = commands.filter_map(value).collect_vec();
    Some(Flag { commands: vec![names.into_iter().rev().skip(1).collect()], ..flag })
}
