//! The `cargo` commands that run a file's program, tests and doctests.

use super::examples::docs_with_code;
use crate::analyze::rust::doc;
use crate::facts::prelude::*;
use crate::facts::testing::TestCommand;
use crate::index::TargetKind;
use crate::index::rust::cargo::Selector;
use crate::paths::{self, shell_word};
use crate::testing::Test;

#[derive(Clone, Copy, PartialEq)]
enum CargoAction {
    Run,
    Test,
    Doctest,
}

/// The Cargo command that selects the crate of `file` and enables the features that it and `gates` need. None if
/// there is no such command.
fn cargo_words(index: &Index, action: CargoAction, file: FileId, gates: &[&String]) -> Option<Vec<String>> {
    let (crates, module) = (&index.files.crates, index.module(file));
    let (package, target) = crates.target(file).filter(|(_, target)| match action {
        CargoAction::Run => target.is_program,
        CargoAction::Test => target.has_harness && target.kind != TargetKind::Build,
        CargoAction::Doctest => target.has_doctests,
    })?;
    let mut words = vec!["cargo", if action == CargoAction::Run { "run" } else { "test" }];
    match package.selector {
        Selector::Default => {}
        Selector::Name => words.extend(["-p", &package.name]),
        Selector::ManifestPath => words.extend(["--manifest-path", &package.manifest]),
        Selector::Refused => return None,
    }
    let option = format!("--{}", if action == CargoAction::Doctest { "doc" } else { target.kind.word() });
    words.push(&option);
    words.extend((target.kind != TargetKind::Lib).then_some(target.name.as_str()));
    let of_file =
        module.gates.iter().filter(|gate| gate.span.range().len() == module.text.len()).map(|gate| &gate.condition);
    let needed: Vec<&String> =
        crates.placements[&file].gates.iter().chain(of_file).chain(gates.iter().copied()).collect();
    let features = package.feature_options(&target.required_features, &needed, action == CargoAction::Test)?;
    Some(words.into_iter().map(str::to_owned).chain(features).collect())
}

fn command_line(words: &[String]) -> String {
    let is_option = |word: &str| word.starts_with('-') && word.chars().all(|c| c == '-' || c.is_ascii_lowercase());
    words.iter().map(|word| if is_option(word) { word.clone() } else { shell_word(word) }).join(" ")
}

/// How to run the program whose top is `file`.
pub fn run_command(index: &Index, file: FileId) -> Option<String> {
    index.files.crates.target(file).filter(|(_, target)| target.path == index[file].path)?;
    let main = index[file].definition(None, "main").into_iter().flat_map(|id| index.module(file)[id].gates());
    cargo_words(index, CargoAction::Run, file, &main.collect_vec()).map(|words| command_line(&words))
}

/// The commands that run `tests`, which are in `file`, or all of its tests if none is given. Tests that need
/// contrary features get a command each.
pub fn test_commands(cx: &Context, file: FileId, tests: &[&Test]) -> Vec<TestCommand> {
    let index = cx.index;
    let wanted = if tests.is_empty() { cx.code.tests().of_file(file).tests.iter().collect() } else { tests.to_vec() };
    let mut builds: Vec<(Vec<String>, Vec<&String>, Vec<&Test>)> = Vec::new();
    for (own_gates, alike) in grouped(wanted.iter().map(|&test| (index[test.function].gates(), test))) {
        let with = |gates: &[_]| {
            let gates: Vec<&String> = gates.iter().copied().chain(own_gates).collect();
            Some((cargo_words(index, CargoAction::Test, file, &gates)?, gates))
        };
        match builds.iter_mut().find_map(|build| Some((with(&build.1)?, build))) {
            Some(((words, gates), build)) => *build = (words, gates, [&build.2[..], &alike].concat()),
            None => builds.extend(with(&[]).map(|(words, gates)| (words, gates, alike))),
        }
    }
    let command = |(mut words, _, chosen): (Vec<String>, _, Vec<&Test>)| {
        let is_ignored = |test: &&Test| {
            let mut conditional = index.module(file).attributes(test.function.id, "cfg_attr");
            test.marks.iter().any(|mark| mark.is_skip)
                || conditional.any(|text| text.contains("feature") && text.contains("ignore"))
        };
        let needs_ignored =
            if tests.is_empty() { chosen.iter().all(is_ignored) } else { chosen.iter().any(is_ignored) };
        let filters = filters(index, file, if tests.is_empty() { &[] } else { &chosen });
        words.extend((filters.len() > 1 || needs_ignored).then(|| "--".to_owned()));
        words.extend(needs_ignored.then(|| "--include-ignored".to_owned()).into_iter().chain(filters));
        TestCommand { line: command_line(&words), is_skipped: false }
    };
    builds.into_iter().map(command).collect()
}

fn filters(index: &Index, file: FileId, tests: &[&Test]) -> Vec<String> {
    let module = index[file].name.split_once("::").map(|(_, module)| format!("{module}::"));
    let names = tests.iter().map(|test| module.clone().unwrap_or_default() + &test.name).collect_vec();
    let modules = names.iter().map(|name| name.rsplit_once("::").map(|(module, _)| format!("{module}::")));
    match &names[..] {
        [] => module.into_iter().collect(),
        // Unit tests are run by module, since macros often write more of them than can be seen.
        [_] | [_, _] if index[file].is_test || !names[0].contains("::") => names,
        _ => modules.unique().collect::<Option<_>>().unwrap_or_default(),
    }
}

pub fn doctest_command(cx: &Context) -> Option<TestCommand> {
    let mut words = docs_with_code(cx).find_map(|(symbol, text)| {
        let gates: Vec<&String> = symbol.iter().flat_map(|&symbol| cx.index[symbol].gates()).collect();
        let is_tested = doc::examples(text).iter().any(|example| example.is_tested);
        cargo_words(cx.index, CargoAction::Doctest, cx.file, &gates).filter(|_| is_tested)
    })?;
    // The name of a doctest starts with the path of its file.
    words.push(paths::file_name(&cx.source.path).to_owned());
    Some(TestCommand { line: command_line(&words), is_skipped: false })
}
