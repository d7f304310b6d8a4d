//! The shortest command lines that a Python program accepts.

use super::commands::run_command;
use crate::facts::prelude::*;
use crate::facts::usage::{Arguments, CommandLine};
use crate::index::flags::{self, Flag};
use crate::paths::shell_word;

const MOST_VALUES: usize = 8;

pub fn shortest<'c>(cx: &Context<'c>) -> Option<CommandLine<'c>> {
    let (module, start) = (cx.module, run_command(cx.index, cx.file)?);
    let line = cx.index.command_line(cx.file);
    let is_last = |path: &&Vec<String>| {
        line.subcommands.iter().all(|other| other.len() <= path.len() || !other.starts_with(path))
    };
    let of_subcommands = line.subcommands.iter().filter(is_last).map(|path| {
        let help = line.groups.contains(path).then(|| "--help".to_owned());
        required_words(cx, line, path).into_iter().chain(help).collect()
    });
    let of_program = (!line.groups.contains(&Vec::new())).then(|| required_words(cx, line, &[]));
    let is_certain = !line.is_uncertain && !cx.index.requires_flags_elsewhere(cx.file);
    let mut all = of_program.into_iter().chain(of_subcommands).filter(|_| is_certain).unique().collect_vec();
    let reads_argv =
        || module.expr_ids().any(|expr| matches!(cx.index.external(cx.file, expr), Some("sys.argv" | "absl.app.run")));
    let arguments = match &all[..] {
        [] => Arguments::Help,
        _ if !line.subcommands.is_empty() => Arguments::Subcommands,
        [words] if !words.is_empty() => Arguments::RequiredFlags,
        _ if line.flags.is_empty() && reads_argv() => Arguments::Argv,
        _ => Arguments::None,
    };
    all.extend(all.is_empty().then(|| vec!["--help".to_owned()]));
    let guard = match module.main_block.map(|block| &module[block].kind) {
        Some(BlockKind::If(test)) => Some(cx.place_of(*test)),
        _ => None,
    };
    Some(CommandLine { lines: all.iter().map(|words| once(&start).chain(words).join(" ")).collect(), arguments, guard })
}

/// Each command on the way to `path` takes its own flags, before the name of the next.
fn required_words(cx: &Context, line: &flags::CommandLine, path: &[String]) -> Vec<String> {
    let of_level = |depth: usize| {
        let is_needed = move |flag: &&Flag| {
            (flag.is_required || flag.stands_for_group) && flag.commands.iter().any(|command| command == &path[..depth])
        };
        let flags = line.flags.iter().filter(is_needed).flat_map(|flag| words(cx, flag));
        flags.chain(path.get(depth).map(|name| shell_word(name)))
    };
    (0..=path.len()).flat_map(of_level).collect()
}

/// The flag with its first choice, or else with a placeholder for each value.
fn words(cx: &Context, flag: &Flag) -> Vec<String> {
    let plain = || flag.names.iter().filter(|name| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)));
    let Some(name) = plain().find(|name| name.starts_with("--")).or(plain().next()) else { return Vec::new() };
    let first_choice = flag.choices.and_then(|choices| {
        let (file, list) = cx.index.origin(cx.file, choices);
        let (module, first) = (cx.index.module(file), *cx.index.module(file).one_or_many(list).first()?);
        let number = Some(module.source(first)).filter(|text| text.parse::<u64>().is_ok());
        let text = cx.index.constant_text(file, first).or(number);
        text.filter(|text| !text.is_empty() && !text.starts_with('-')).map(shell_word)
    });
    let value = first_choice.unwrap_or_else(|| name.trim_start_matches('-').replace('-', "_").to_uppercase());
    if flag.is_greedy {
        return vec![format!("{name}={value}")];
    }
    let values = std::iter::repeat_n(value, flag.values.min(MOST_VALUES));
    name.starts_with('-').then(|| name.clone()).into_iter().chain(values).collect()
}
