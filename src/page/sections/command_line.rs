//! In section 6: the shortest command lines that a program accepts.

use super::overview;
use crate::index::flags::{CommandLine, Flag};
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{fenced, shell_word};
use crate::page::parts::{Example, distinct};

const MOST_SUBCOMMANDS: usize = 8;
const MOST_VALUES: usize = 8;

pub(super) fn command_line(page: &Page) -> Option<Example> {
    let (module, start) = (page.module, overview::command(page.index, page.file)?);
    let line = page.index.command_line(page.file);
    let is_last = |path: &&Vec<String>| {
        line.subcommands.iter().all(|other| other.len() <= path.len() || !other.starts_with(path))
    };
    let of_subcommands = line.subcommands.iter().filter(is_last).map(|path| {
        let help = line.groups.contains(path).then(|| "--help".to_owned());
        arguments(page, &line, path).into_iter().chain(help).collect()
    });
    let of_program = (!line.groups.contains(&Vec::new())).then(|| arguments(page, &line, &[]));
    let is_certain = !line.is_uncertain && !page.index.requires_flags_elsewhere(page.file);
    let mut all = distinct(of_program.into_iter().chain(of_subcommands).filter(|_| is_certain));
    let reads_arguments =
        || module.expr_ids().any(|it| matches!(page.index.external(page.file, it), Some("sys.argv" | "absl.app.run")));
    let detail = match &all[..] {
        [] => ", to list the arguments that it needs".to_owned(),
        _ if all.len() > MOST_SUBCOMMANDS => format!(", with {MOST_SUBCOMMANDS} of its {} subcommands", all.len()),
        _ if !line.subcommands.is_empty() => ", with each subcommand and what that requires".to_owned(),
        [words] if !words.is_empty() => ", with its required flags".to_owned(),
        _ if line.flags.is_empty() && reads_arguments() => {
            ", followed by the arguments that its code reads from `argv`".to_owned()
        }
        _ => String::new(),
    };
    all.extend(all.is_empty().then(|| vec!["--help".to_owned()]));
    let guard = module
        .main_block
        .and_then(|block| if let BlockKind::If(test) = module[block].kind { Some(test) } else { None });
    let program = guard.map_or_else(|| "program".to_owned(), |test| page.at_expr("program", "main", test));
    let lines = all.iter().take(MOST_SUBCOMMANDS).map(|words| [std::slice::from_ref(&start), words].concat().join(" "));
    Some(Example {
        caption: format!("As a {program}{detail}:"),
        code: fenced("sh", &lines.collect::<Vec<_>>().join("\n")),
    })
}

/// Each command on the way to `path` takes its own flags, before the name of the next.
fn arguments(page: &Page, line: &CommandLine, path: &[String]) -> Vec<String> {
    let of_level = |depth: usize| {
        let is_needed = move |it: &&Flag| {
            (it.is_required || it.stands_for_group) && it.commands.iter().any(|it| it == &path[..depth])
        };
        let flags = line.flags.iter().filter(is_needed).flat_map(|flag| words(page, flag));
        flags.chain(path.get(depth).map(|name| shell_word(name)))
    };
    (0..=path.len()).flat_map(of_level).collect()
}

/// The flag with its first choice, or else with a placeholder for each value.
fn words(page: &Page, flag: &Flag) -> Vec<String> {
    let is_plain = |name: &&String| name.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it));
    let plain = || flag.names.iter().filter(is_plain);
    let Some(name) = plain().find(|it| it.starts_with("--")).or(plain().next()) else { return Vec::new() };
    let first_choice = flag.choices.and_then(|choices| {
        let (file, list) = page.index.origin(page.file, choices);
        let (module, first) = (page.index.module(file), *page.index.module(file).one_or_many(list).first()?);
        let number = Some(module.source(first)).filter(|it| it.parse::<u64>().is_ok());
        page.index
            .constant_text(file, first)
            .or(number)
            .filter(|it| !it.is_empty() && !it.starts_with('-'))
            .map(shell_word)
    });
    let value = first_choice.unwrap_or_else(|| name.trim_start_matches('-').replace('-', "_").to_uppercase());
    if flag.is_greedy {
        return vec![format!("{name}={value}")];
    }
    name.starts_with('-')
        .then(|| name.clone())
        .into_iter()
        .chain(std::iter::repeat_n(value, flag.values.min(MOST_VALUES)))
        .collect()
}
