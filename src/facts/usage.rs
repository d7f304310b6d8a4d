//! How a module is used, and what to beware of.

use super::docs::{Drift, find_drift};
use super::examples::{self, CallExample, Slicer};
use super::symbol::Raise;
use crate::facts::prelude::*;

#[derive(Default, Serialize)]
pub struct Usage<'c> {
    pub command_line: Option<CommandLine<'c>>,
    /// Code from the documentation of a symbol, or else of the module.
    pub doc_example: Option<(Option<SymbolName<'c>>, String)>,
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
    pub drift: Vec<Drift>,
    /// Checks with a message, in the most used functions.
    pub guards: Vec<(SymbolName<'c>, Raise<'c>)>,
    pub advice: Vec<Advice<'c>>,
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
        let (module, config) = (cx.module, &cx.code.config);
        let undeclared =
            config.reads_in_file(cx.file).iter().filter(|read| !read.is_optional && config.is_undeclared(read));
        let notes = module.remarks.iter().filter(|remark| !remark.is_todo && cx.shows(remark.at));
        let classes = cx.ranked.iter().copied().filter(|&symbol| cx.index[symbol].kind == SymbolKind::Class);
        let of_symbols = cx.callables().chain(classes).flat_map(|symbol| [alternative(cx, symbol), habit(cx, symbol)]);
        Usage {
            examples: examples::choose(cx, subjects, slicer),
            undeclared_keys: undeclared.map(|read| read.key.as_str()).unique().collect(),
            drift: find_drift(module),
            advice: notes.map(|note| Advice::Note(cx.quote(&note.text, note.at))).chain(of_symbols.flatten()).collect(),
            ..Usage::default()
        }
    }
}

fn alternative<'c>(cx: &Context<'c>, symbol: SymbolRef) -> Option<Advice<'c>> {
    let text = cx.index[symbol].doc.as_ref().filter(|doc| doc.contains("instead"))?.split_whitespace().join(" ");
    let sentence = text.split_inclusive(". ").find(|sentence| {
        ["Use ", "Please use ", "Prefer "].iter().any(|start| sentence.starts_with(start))
            && sentence.trim_end().ends_with("instead.")
    })?;
    Some(Advice::Alternative(cx.name(symbol), sentence.to_owned()))
}

/// The optional arguments that at least four in five callers give.
fn habit<'c>(cx: &Context<'c>, function: SymbolRef) -> Option<Advice<'c>> {
    let callers = Some(grouped(cx.calls_of(function).map(|call| ((call.file, call.owner), call))))
        .filter(|callers| callers.len() >= 5)?;
    let given = callers.values().flat_map(|calls| {
        let parameters = calls.iter().flat_map(|call| cx.index.arguments(call)).map(|(param, _)| param);
        parameters.filter(|param| param.default.is_some()).map(|param| (param.name.as_str(), ())).unique()
    });
    let counts = grouped(given).into_iter().map(|(name, givers)| (givers.len(), name));
    let common = grouped(counts.filter(|(count, _)| count * 5 >= callers.len() * 4));
    let (passing, parameters) = common.into_iter().max_by_key(|(count, _)| *count)?;
    Some(Advice::Habit { function: cx.name(function), parameters, passing, callers: callers.len() })
}
