//! The `cargo` commands that run a file's program, tests and doctests.

use super::sections::docs;
use crate::analyze::rust::doc;
use crate::index::rust::CargoAction;
use crate::index::testing::Test;
use crate::index::{FileId, Index};
use crate::page::Page;
use crate::page::markdown::shell_word;
use crate::page::parts::{distinct, grouped};

fn command_line(words: &[String]) -> String {
    let is_option = |word: &str| word.starts_with('-') && word.chars().all(|it| it == '-' || it.is_ascii_lowercase());
    words.iter().map(|word| if is_option(word) { word.clone() } else { shell_word(word) }).collect::<Vec<_>>().join(" ")
}

/// How to run the program whose top is `file`.
pub(in crate::page) fn run_command(index: &Index, file: FileId) -> Option<String> {
    index.files.crates.target(file).filter(|(_, target)| target.path == index[file].path)?;
    let main = index[file].definition(None, "main").into_iter().flat_map(|id| index.module(file)[id].gates());
    index.cargo_words(CargoAction::Run, file, &main.collect::<Vec<_>>()).map(|words| command_line(&words))
}

/// The commands that run `tests`, which stand in `file`; with none, all of that file. Tests that need contrary features
/// get a command each.
pub(in crate::page) fn test_commands(index: &Index, file: FileId, tests: &[Test]) -> Vec<String> {
    let wanted = if tests.is_empty() { index.tests.in_file(file) } else { tests };
    let mut builds: Vec<(Vec<String>, Vec<&String>, Vec<Test>)> = Vec::new();
    for (own_gates, alike) in grouped(wanted.iter().map(|&test| (index[test.function].gates(), test))) {
        let with = |gates: &[_]| {
            let gates: Vec<&String> = gates.iter().copied().chain(own_gates).collect();
            Some((index.cargo_words(CargoAction::Test, file, &gates)?, gates))
        };
        match builds.iter_mut().find_map(|build| Some((with(&build.1)?, build))) {
            Some(((words, gates), build)) => *build = (words, gates, [&build.2[..], &alike].concat()),
            None => builds.extend(with(&[]).map(|(words, gates)| (words, gates, alike))),
        }
    }
    let command = |(mut words, _, chosen): (Vec<String>, _, Vec<Test>)| {
        let is_ignored = |test: &Test| {
            let mut conditional = index.module(file).attributes(test.function.id, "cfg_attr");
            index.marks(*test).iter().any(|mark| mark.is_skip)
                || conditional.any(|it| it.contains("feature") && it.contains("ignore"))
        };
        let needs_ignored =
            if tests.is_empty() { chosen.iter().all(is_ignored) } else { chosen.iter().any(is_ignored) };
        let filters = filters(index, file, if tests.is_empty() { &[] } else { &chosen });
        words.extend((filters.len() > 1 || needs_ignored).then(|| "--".to_owned()));
        words.extend(needs_ignored.then(|| "--include-ignored".to_owned()).into_iter().chain(filters));
        command_line(&words)
    };
    builds.into_iter().map(command).collect()
}

fn filters(index: &Index, file: FileId, tests: &[Test]) -> Vec<String> {
    let names: Vec<String> = tests.iter().map(|test| index.path_in_crate(test.function)).collect();
    match &names[..] {
        [] => index[file].name.split_once("::").map(|(_, module)| format!("{module}::")).into_iter().collect(),
        // Unit tests are run by module, since macros often write more of them than can be seen.
        [_] | [_, _] if index[file].is_test || !names[0].contains("::") => names,
        _ => distinct(names.iter().map(|name| name.rsplit_once("::").map(|(module, _)| format!("{module}::"))))
            .into_iter()
            .collect::<Option<_>>()
            .unwrap_or_default(),
    }
}

pub(in crate::page) fn doctest_command(page: &Page) -> Option<String> {
    let mut words = docs(page).find_map(|(symbol, text)| {
        let gates: Vec<&String> = symbol.iter().flat_map(|&it| page.index[it].gates()).collect();
        let is_tested = doc::examples(text).iter().any(|it| it.is_tested);
        page.index.cargo_words(CargoAction::Doctest, page.file, &gates).filter(|_| is_tested)
    })?;
    // The name of a doctest starts with the path of its file.
    words.push(crate::source::paths::file_name(&page.source.path).to_owned());
    Some(command_line(&words))
}
