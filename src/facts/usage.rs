//! How a module is used, and what to beware of.

use super::docs::Drift;
use super::examples::{self, CallExample, Slicer};

use crate::analyze::first_command;
use crate::analyze::guides::{code_blocks, is_history};
use crate::facts::prelude::*;

#[derive(Default, Serialize)]
pub struct Usage<'c> {
    pub command_line: Option<CommandLine<'c>>,
    pub real_command: Option<RealCommand<'c>>,
    pub doc_example: Option<DocExample<'c>>,
    pub guide_example: Option<GuideExample<'c>>,
    /// A whole test, with its set-up.
    pub test_example: Option<CallExample<'c>>,
    /// A basic call, one with more arguments, and one from another package.
    pub examples: [Option<CallExample<'c>>; 3],
    /// `unsafe` functions and traits, each with whether its documentation has a Safety section.
    pub unsafe_functions: Vec<(SymbolName<'c>, bool)>,
    pub unsafe_traits: Vec<(SymbolName<'c>, bool)>,
    /// The header of each `unsafe impl`.
    pub unsafe_impls: Vec<(String, Place<'c>)>,
    pub unsafe_blocks: Vec<Place<'c>>,
    /// Functions that can panic, each with the macros and methods by which it does.
    pub panics: Vec<(SymbolName<'c>, Vec<String>)>,
    pub mutable_defaults: Vec<MutableDefault<'c>>,
    /// Keys that are read without a fallback, and never declared.
    pub undeclared_keys: Vec<&'c str>,
    pub drift: &'c [Drift],

    pub advice: Vec<Advice<'c>>,
}

#[derive(Serialize)]
pub struct DocExample<'c> {
    /// Whose documentation it is from. None for the module's.
    pub symbol: Option<SymbolName<'c>>,
    pub code: String,
    pub is_runnable: bool,
}

#[derive(Serialize)]
pub struct GuideExample<'c> {
    pub subject: SymbolName<'c>,
    pub path: &'c str,
    pub code: &'c str,
}

/// How a script or a guide starts the module.
#[derive(Serialize)]
pub struct RealCommand<'c> {
    pub line: String,
    pub path: &'c str,
}

#[derive(Serialize)]
pub struct CommandLine<'c> {
    /// The shortest command lines that the program accepts, one for each subcommand.
    pub lines: Vec<String>,
    pub arguments: Arguments,
    /// The `if __name__ == "__main__"`.
    pub guard: Option<Place<'c>>,
}

/// What follows the program's name in [`CommandLine::lines`].
#[derive(Serialize)]
pub enum Arguments {
    None,
    /// `--help`, since what it requires is not known.
    Help,
    Subcommands,
    RequiredFlags,
    /// Nothing, though the code reads `argv` itself.
    Argv,
}

#[derive(Serialize)]
pub struct MutableDefault<'c> {
    pub function: SymbolName<'c>,
    pub parameter: &'c str,
    pub value: String,
    pub place: Place<'c>,
}

#[derive(Serialize)]
pub enum Advice<'c> {
    /// A `NOTE` comment.
    Note(Quote<'c>),
    /// A sentence such as "Use X instead." in a symbol's documentation.
    Alternative(SymbolName<'c>, String),
    /// `passing` of the function's `callers` give these optional arguments.
    Habit { function: SymbolName<'c>, parameters: Vec<&'c str>, passing: usize, callers: usize },
}

impl<'c> Usage<'c> {
    /// The examples are calls of the first of `subjects` that have any.
    pub(super) fn new(cx: &Context<'c>, subjects: &[SymbolRef], slicer: Slicer) -> Self {
        let (module, config) = (cx.module, cx.code.config());
        let undeclared =
            config.reads_in_file(cx.file).iter().filter(|read| !read.is_optional && config.is_undeclared(read));
        let notes = module.remarks.iter().filter(|remark| !remark.is_todo && cx.shows(remark.at));
        let classes = cx.ranked.iter().copied().filter(|&symbol| cx.index[symbol].kind == SymbolKind::Class);
        let of_symbols = cx.callables().chain(classes).flat_map(|symbol| [alternative(cx, symbol), habit(cx, symbol)]);
        Usage {
            real_command: real_command(cx),
            examples: examples::choose(cx, subjects, slicer),
            undeclared_keys: undeclared.map(|read| read.key.as_str()).unique().collect(),
            drift: cx.drift,
            advice: notes.map(|note| Advice::Note(cx.quote(&note.text, note.at))).chain(of_symbols.flatten()).collect(),
            ..Usage::default()
        }
    }
}

/// The plainest command that gives the program arguments: with few shell variables, from a guide, and short.
fn real_command<'c>(cx: &Context<'c>) -> Option<RealCommand<'c>> {
    let (index, mentions) = (cx.index, &cx.index.mentions);
    let launches = mentions.commands.get(&cx.file).into_iter().flatten().map(|(line, path)| (line.clone(), &**path));
    let installed = mentions.console_scripts.get(&cx.file).into_iter().flatten().map(|script| &*script.command);
    let built =
        index.files.crates.target(cx.file).filter(|(_, target)| target.is_program && target.path == cx.source.path);
    let by_name = installed
        .chain(
            built.into_iter().flat_map(|(_, target)| {
                chain([&*target.name], (target.path == "src/main.rs").then_some("cargo run --"))
            }),
        )
        .flat_map(|name| {
            let guides = index.guides.iter().filter(move |(_, text)| text.contains(name));
            guides.flat_map(move |(path, text)| commands_named(name, text).into_iter().map(move |line| (line, &**path)))
        });
    let arguments = |line: &str| {
        let words = line.split_whitespace().filter(|word| *word != "\\").collect_vec();
        let program = words
            .iter()
            .position(|word| *word == "-m")
            .map(|at| at + 1)
            .or(words.iter().position(|word| word.ends_with(".py")));
        words[program.unwrap_or(0)..]
            .iter()
            .skip(1)
            .filter(|word| !matches!(**word, "-h" | "--help" | "--version" | "-V" | "run" | "--"))
            .count()
    };
    let usable = launches
        .chain(by_name)
        .filter(|(line, path)| arguments(line) > 0 && !is_history(path) && !line.contains("..."));
    let rank = |(line, path): &(String, &str)| {
        let unknowns = line.matches(['$', '<', '[']).count();
        (
            unknowns.checked_ilog2(),
            !matches!(paths::extension(path), "md" | "rst"),
            line.len().ilog2(),
            path.matches('/').count(),
        )
    };
    usable.min_by_key(rank).map(|(line, path)| RealCommand { line, path })
}

/// The commands in the code of a guide that start with the word `name`.
fn commands_named(name: &str, guide: &str) -> Vec<String> {
    let in_block = |block: String| {
        let starts = block.match_indices(&format!("{name} ")).map(|(at, _)| at).collect_vec();
        let opens_line =
            |&at: &usize| matches!(block[..at].rsplit('\n').next().map(str::trim), Some("" | "$" | ">" | "%"));
        starts.into_iter().filter(opens_line).filter_map(|at| first_command(&block[at..])).collect_vec()
    };
    code_blocks(guide).into_iter().flat_map(in_block).collect()
}

fn alternative<'c>(cx: &Context<'c>, symbol: SymbolRef) -> Option<Advice<'c>> {
    let text = cx.index[symbol].doc.as_ref().filter(|doc| doc.contains("instead"))?.split_whitespace().join(" ");
    let sentence = text.split_inclusive(". ").find(|sentence| {
        ["Use ", "Please use ", "Prefer "].iter().any(|start| sentence.starts_with(start))
            && sentence.trim_end().ends_with("instead.")
    })?;
    Some(Advice::Alternative(cx.name(symbol), sentence.to_owned()))
}

/// The optional arguments that at least four in five callers give, each in all its calls.
fn habit<'c>(cx: &Context<'c>, function: SymbolRef) -> Option<Advice<'c>> {
    let callers = Some(grouped(cx.calls_of(function).map(|call| ((call.file, call.owner), call))))
        .filter(|callers| callers.len() >= 5)?;
    let given = callers.values().flat_map(|calls| {
        let optional = |call| cx.index.arguments(call).filter(|(param, _)| param.default.is_some());
        let names = calls.iter().flat_map(|call| optional(call).map(|(param, _)| (param.name.as_str(), ())).unique());
        grouped(names).into_iter().filter(|(_, times)| times.len() == calls.len()).map(|(name, _)| (name, ()))
    });
    let counts = grouped(given).into_iter().map(|(name, givers)| (givers.len(), name));
    let common = grouped(counts.filter(|(count, _)| count * 5 >= callers.len() * 4));
    let (passing, parameters) = common.into_iter().max_by_key(|(count, _)| *count)?;
    Some(Advice::Habit { function: cx.name(function), parameters, passing, callers: callers.len() })
}
