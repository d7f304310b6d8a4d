//! Source paths and module names in documents and shell scripts.

use crate::model::Mention;
use crate::prelude::*;

const LAUNCHERS: [&str; 4] = ["python", "torchrun", "$PYTHON", "${PYTHON"];

/// Finds the mentions in `text`. A command in a comment or an `echo` does not count as a launch.
pub fn find_mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for line in text.lines().filter(|line| line.contains(".py") || line.contains(".rs") || line.contains("-m")) {
        let offset = |part: &str| part.as_ptr() as usize - text.as_ptr() as usize;
        let mut start = 0;
        let is_comment = ["#", "echo ", "printf "].iter().any(|start| line.trim_start().starts_with(start))
            && !line.contains(['|', '&'])
            || line.trim_start().starts_with('#');
        let (mut after_launcher, mut after_module_flag) = (false, false);
        for word in
            line.split(|c: char| c.is_whitespace() || "\"'`()[]<>,;=*|&".contains(c)).filter(|word| !word.is_empty())
        {
            let name = word.split('#').next().unwrap_or(word).trim_end_matches(['.', ':']);
            let name = name.find(".py:").or(name.find(".rs:")).map_or(name, |end| &name[..end + 3]);
            let is_launched = after_launcher && !is_comment;
            let command = || is_launched.then(|| first_command(&text[start..])).flatten();
            if after_module_flag && name.chars().all(|c| c.is_alphanumeric() || "._".contains(c)) {
                mentions.push(Mention { name: name.to_owned(), is_module_name: true, is_launched, command: command() });
            } else if name.ends_with(".py") || name.ends_with(".rs") {
                mentions.push(Mention {
                    name: name.to_owned(),
                    is_module_name: false,
                    is_launched,
                    command: command(),
                });
            }
            if !(after_launcher && word.starts_with('-')) {
                start = offset(word);
            }
            after_module_flag = after_launcher && word == "-m";
            let program = word.rsplit('/').next().unwrap_or(word);
            after_launcher = (after_launcher && word.starts_with('-'))
                || (LAUNCHERS.iter().any(|launcher| program.starts_with(launcher)) && !program.ends_with(".py"));
        }
    }
    mentions.into_iter().sorted().dedup().collect()
}

/// The shell command that `text` starts with, continuation lines included. It ends where a pipe, a redirection or a
/// comment starts, or where a quote that was opened before it closes.
pub fn first_command(text: &str) -> Option<String> {
    let lines = text.lines().map(str::trim).take_while_inclusive(|line| line.ends_with('\\')).take(40).join("\n");
    let (mut quote, mut depth, mut end, mut previous) = (None, 0, lines.len(), ' ');
    for (at, character) in lines.char_indices() {
        let is_placeholder =
            character == '>' && lines[..at].rsplit([' ', '=']).next().is_some_and(|word| word.contains('<'));
        match (quote, character) {
            _ if previous == '\\' => {}
            (Some((open, _)), _) if open == character => quote = None,
            (Some(_), _) => {}
            (_, '"' | '\'') => quote = Some((character, at)),
            (_, '(' | '<') => depth += 1,
            (_, ')' | '>') if depth > 0 || is_placeholder => depth -= 1,
            (_, '|' | ';' | '&' | '>' | ')' | '`') => end = at,
            (_, '#') if previous == ' ' => end = at,
            _ => {}
        }
        if end == at {
            break;
        }
        previous = character;
    }
    let command = &lines[..quote.map_or(end, |(_, at)| at)];
    let before_stream =
        command.strip_suffix('2').filter(|rest| rest.ends_with([' ', '\n']) && lines[end..].starts_with('>'));
    let command = before_stream.unwrap_or(command).trim_end_matches([' ', '\\', '\n']);
    (!command.ends_with('=') && depth == 0).then(|| command.replace('\n', "\n  "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn a_command_keeps_its_quoted_arguments_and_ends_before_what_follows_it(
            arguments in prop::collection::vec(
                prop::sample::select(vec!["a=1", "é.yml", "'x | y'", "\"a; b\"", "$(date)", "<path>", "\\\n  --b"]), 0..6),
            ending in prop::sample::select(vec!["", " | tee log", "; ls", " && ls", " > log", " 2>&1", " \\\n  2> log", " # why", "\" x", "\nls"]),
        ) {
            let command = chain(["python run.py"], arguments).join(" ");
            prop_assert_eq!(first_command(&format!("{command}{ending}")), Some(command));
        }
    }
}
