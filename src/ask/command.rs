//! The command that answers a question.

use super::question::{Question, Topic};
use crate::config::load::Loading;
use crate::facts::Codebase;
use crate::facts::guides::main_program;
use crate::library::Workspace;
use crate::prelude::*;
use crate::query::{Scope, Subject, code_named};
use crate::spelling::did_you_mean;

/// Words that stand for the program, or only say what kind of file is named.
const ANY_PROGRAM: [&str; 6] = ["run", "program", "code", "execution", "it", "training"];
const KINDS_OF_FILE: [&str; 3] = ["model", "config", "configuration"];
const DEVICES: [&str; 5] = ["device", "tpu", "gpu", "chip", "cpu"];

/// The command line, without the program's name. None if the names are no names, as in "what is going on here".
pub fn command_for(workspace: &Workspace, scope: Scope, question: &Question) -> Result<Option<Vec<String>>> {
    let (code, names) = (scope.code, question.names.iter().map(String::as_str).collect_vec());
    let goal = names.last().filter(|_| question.topic == Topic::Path).and_then(|name| code_named(scope, name).ok());
    let main_program = || {
        let file = goal.and_then(|goal| code.index.files.find(goal.declaration(code).0));
        let program = main_program(code, file).or_else(|| main_program(code, None));
        let program = program.context("no entry point was found; say where the run starts")?;
        anyhow::Ok(workspace.project.as_typed(&code.index[program].path))
    };
    let start = |name: Option<&str>| {
        let named = name.filter(|name| !ANY_PROGRAM.contains(name) || code_named(scope, name).is_ok());
        named.map_or_else(main_program, |name| Ok(name.to_owned()))
    };
    let is_key = |name: &&str| {
        let is_it = |key: &str| key.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        Subject::keys(code).any(|key| matches!(key, Subject::Key { name, .. } if is_it(name)))
    };
    let words = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect_vec();
    let (command, takes_options) = match (question.topic, &names[..]) {
        (Topic::Impact, []) => (words(&["impact"]), false),
        (Topic::Tests, []) => (words(&["impact", "--tests"]), false),
        (Topic::Impact, [name]) => (words(&["impact", "--symbol", name]), false),
        (Topic::Tests, [name]) => (words(&["impact", "--tests", "--symbol", name]), false),
        (Topic::Impact | Topic::Tests, _)
            if names.iter().all(|name| is_key(name) || code_named(scope, name).is_ok()) =>
        {
            bail!("ask about one of them at a time, or make the changes and run `libdoc impact`")
        }
        (Topic::LastCommit, _) => (words(&["diff", "HEAD~1..HEAD"]), false),
        (Topic::Path, [to]) => (words(&["path", &start(None)?, to]), true),
        (Topic::Path, [from, to]) | (Topic::PathBackwards, [to, from]) => {
            (words(&["path", &start(Some(from))?, to]), true)
        }
        (Topic::Reach, [] | [_]) => (words(&["reach", &start(names.first().copied())?]), true),
        (Topic::Sharding, _) => (words(&[&["sharding", "resolve"], &names[..]].concat()), true),
        (Topic::Changes, []) => (words(&["diff", "--working-tree"]), false),
        (Topic::Changes, _) => (words(&["diff", &names.join("..")]), false),
        (Topic::Value, _) if names.iter().all(is_key) => (words(&[&["config"], &names[..]].concat()), true),
        (Topic::Value, _) if is_key(&&*names.join("_")) => (words(&["config", &names.join("_")]), true),
        (Topic::Value, [name]) if !question.circumstances.is_empty() => {
            // It may be a misspelt key, for which `config` has a suggestion.
            let options = config_options(workspace, code, &question.circumstances).ok();
            return Ok(options.map(|options| [words(&["config", name]), options].concat()));
        }
        (Topic::Value | Topic::Users, [name]) => (words(&["show", name]), false),
        _ => return Ok(None),
    };
    if takes_options {
        return Ok(Some([command, config_options(workspace, code, &question.circumstances)?].concat()));
    }
    // "What does `f` do in a.py" is about `a.py:f`.
    match (&question.circumstances[..], command.split_last().filter(|_| names.len() == 1)) {
        ([], _) => Ok(Some(command)),
        ([file], Some((name, rest))) if crate::source::language_of(file).is_some() => {
            Ok(Some([rest, &[format!("{file}:{name}")]].concat()))
        }
        (other, _) => bail!("`libdoc {}` cannot take `{}` into account; ask without it", command[0], other.join(" ")),
    }
}

fn config_options(workspace: &Workspace, code: &Codebase, circumstances: &[String]) -> Result<Vec<String>> {
    let (mut options, is_device) =
        (Vec::new(), |word: &str| DEVICES.contains(&word.to_lowercase().trim_end_matches('s')));
    for (word, next) in circumstances.iter().map(String::as_str).chain([""]).tuple_windows() {
        options.extend(match word {
            _ if word.contains('=') => ["--set".to_owned(), word.to_owned()],
            _ if is_device(next) && word.parse::<u64>().is_ok() => ["--devices".to_owned(), word.to_owned()],
            _ if KINDS_OF_FILE.contains(&word) || is_device(word) => continue,
            _ => option_for_file(workspace, code, word)?,
        });
    }
    let subjects = options.iter().tuples().map(|(option, value)| value.split_once('=').map_or(&**option, |it| it.0));
    if let Some(twice) = subjects.duplicates().next() {
        bail!(
            "the question gives `{twice}` two values; ask about one at a time, or compare with `libdoc config --against`"
        );
    }
    Ok(options)
}

/// The option by which the program would be given the configuration file of this name.
fn option_for_file(workspace: &Workspace, code: &Codebase, name: &str) -> Result<[String; 2]> {
    let (index, config) = (&code.index, code.config());
    let path_of = |file: usize| index.data_files[file].0.as_str();
    let without_ending = |file: usize| path_of(file).rsplit_once('.').map_or(path_of(file), |(start, _)| start);
    let families = config.families.iter().enumerate();
    let files = families.flat_map(|(at, family)| family.files.iter().map(move |&file| (at, file))).unique_by(|it| it.1);
    let is_named = |&(_, file): &(usize, usize)| {
        let ends_so = |path: &str| paths::without_end(&path.to_lowercase(), &name.to_lowercase()).is_some();
        ends_so(path_of(file)) || ends_so(without_ending(file))
    };
    let read = |path: &str| index.data_at(path).cloned();
    let profiles = &workspace.project.settings.profiles;
    let loading = Loading { index, config, profiles, read: &read };
    let setting = |(at, file): (usize, usize)| (file, loading.load_file(at, file).ok().and_then(|it| it.setting));
    match &files.clone().filter(is_named).map(setting).max_set_by_key(|(_, setting)| setting.is_some())[..] {
        [(_, Some(setting))] => Ok(["--set".to_owned(), setting.clone()]),
        [(file, None)] => Ok(["--config".to_owned(), workspace.project.as_typed(path_of(*file))]),
        [] => bail!(
            "`{name}` is neither a configuration file nor a setting written as KEY=VALUE{}",
            did_you_mean(name, files.map(|(_, file)| paths::file_name(without_ending(file))))
        ),
        several => {
            bail!("`{name}` may be {}; give its folder too", several.iter().map(|it| path_of(it.0)).join(" or "))
        }
    }
}
