use super::outcomes::{PolicyArgs, print_outcome, warn_about_inputs, warn_about_orphans};
use super::questions::Question;
use super::{Context, Format, Status, prose};
use crate::ask::explain::Scope;
use crate::ask::{command_for, likely_command, question, request};
use crate::library::generate::{Generation, Request};
use crate::prelude::*;
use crate::source::Selector;
use std::io::{IsTerminal, Read};

#[derive(clap::Args)]
pub struct Args {
    /// The question or request, quoted or not; - or nothing reads it from standard input
    #[arg(value_name = "TEXT")]
    words: Vec<String>,
    #[command(flatten)]
    policy: PolicyArgs,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    writer: prose::WriterArgs,
}

fn read_request(words: &[String]) -> Result<String> {
    if words.is_empty() && std::io::stdin().is_terminal() {
        bail!("no request was given; try: libdoc ask Update the documentation for PATH");
    } else if !words.is_empty() && words != ["-"] {
        // Restore the quotes that the shell removed from a path with a space.
        let requoted = |word: &String| {
            let is_path = words.len() > 1 && word.contains(' ') && std::path::Path::new(word).exists();
            if is_path { format!("`./{word}`") } else { word.clone() }
        };
        return Ok(words.iter().map(requoted).join(" "));
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes).context("standard input cannot be read")?;
    Ok(crate::analyze::decode_text(&bytes))
}

pub fn run(args: &Args, context: &Context) -> Result<Status> {
    let text = read_request(&args.words)?;
    if text.split_whitespace().next().is_some_and(|verb| ["delete", "remove"].contains(&&*verb.to_lowercase())) {
        bail!("requests only write pages; delete the page's file, then run `libdoc update` to fix the links to it");
    }
    let parsed = request::parse(&text);
    let mut workspace = context.workspace(None)?;
    if let Some(asked) = question::parse(&text) {
        workspace.keep_codebases();
        if let Some(mut words) = workspace.query(|_| false, |scope| command_for(&workspace, scope, &asked))? {
            let typed = |word: &String| if word.starts_with("--") { word.clone() } else { paths::shell_word(word) };
            context.console.note(format_args!("libdoc {}", words.iter().map(typed).join(" ")));
            words.extend((args.format == Format::Json).then(|| "--format=json".to_owned()));
            return Question::from_words(&words)?.answer(&workspace, &context.console);
        }
    }

    if question::is_question(&text) {
        let command = likely_command(&workspace.targets(), &text);
        bail!(
            "libdoc does not know this question. It knows \"what breaks if I change X\", \"what is KEY for MODEL\" and \
             \"how does A get to B\", among others; you may mean: {command}"
        );
    } else if parsed.targets.is_empty() {
        let command = likely_command(&workspace.targets(), &text);
        bail!("the request names no file, and libdoc does not guess; you may mean: {command}");
    }
    let [targets, with] =
        [parsed.targets, parsed.partners].map(|paths| paths.into_iter().map(Selector::Abbreviated).collect());
    let request = Request { targets, with, policy: args.policy.policy(), ..Request::default() };
    let generation = Generation::new(&workspace, &request)?;
    warn_about_inputs(&context.console, &workspace, &generation.inputs);
    let report = generation.write()?;
    let pages = generation.pages.into_iter().collect();
    warn_about_orphans(&context.console, &workspace);
    drop(workspace);
    match parsed.topic {
        Some(topic) => prose::finish(context, &args.writer, None, &report, &Scope::Pages(pages, topic), args.format),
        None => print_outcome(&context.console, &report, args.format, false),
    }
}
