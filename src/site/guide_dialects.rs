//! The admonitions of MkDocs and the directives of MyST, as plain Markdown. Every line keeps its number.

use crate::markdown::{Fences, escape};
use crate::prelude::*;

const ADMONITIONS: [&str; 11] =
    ["note", "tip", "hint", "important", "warning", "caution", "danger", "attention", "error", "seealso", "admonition"];

#[derive(PartialEq)]
enum Content {
    Markdown,
    Code,
    /// One document a line.
    Toctree,
    Hidden,
}

struct Block {
    /// The fence that ends it. Empty for an admonition of MkDocs, which ends with its indentation.
    fence: String,
    content: Content,
    is_quoted: bool,
    /// Lines such as `:maxdepth: 2` may still come.
    takes_options: bool,
}

fn label(kind: &str, title: &str) -> String {
    let is_title_only = kind == "admonition" && !title.is_empty();
    format!(
        "> **{}** {}",
        if is_title_only { escape(title) } else { capitalised(kind) + ":" },
        optional(!is_title_only, title)
    )
}

/// The block that `line` opens, and what to write in its place.
fn opening(line: &str) -> Option<(Block, String)> {
    let block = |fence: &str, content, is_quoted| Block {
        takes_options: !fence.is_empty(),
        fence: fence.to_owned(),
        content,
        is_quoted,
    };
    if let Some(rest) = ["!!! ", "??? ", "???+ "].iter().find_map(|start| line.strip_prefix(start)) {
        let (kind, title) = rest.split_once(' ').unwrap_or((rest, ""));
        return Some((block("", Content::Markdown, true), label(&escape(kind), title.trim().trim_matches('"'))));
    }
    let (fence, rest) =
        line.split_once('{').filter(|(fence, _)| fence.starts_with("```") || fence.starts_with(":::"))?;
    let (kind, argument) = rest.split_once('}').filter(|_| fence.trim_end().chars().all_equal())?;
    let (fence, argument) = (fence.trim_end(), argument.trim());
    Some(match kind {
        _ if ADMONITIONS.contains(&kind) => (block(fence, Content::Markdown, true), label(kind, argument)),
        "code" | "code-block" | "code-cell" => (block(fence, Content::Code, false), format!("~~~~~~{argument}")),
        "mermaid" | "math" | "eval-rst" => (block(fence, Content::Code, false), format!("~~~~~~{kind}")),
        "toctree" => (block(fence, Content::Toctree, false), String::new()),
        "raw" => (block(fence, Content::Hidden, false), String::new()),
        "image" | "figure" => (block(fence, Content::Markdown, false), format!("![]({argument})")),
        "include" | "literalinclude" => {
            (block(fence, Content::Hidden, false), format!("[{}]({argument})", escape(argument)))
        }
        _ => (
            block(fence, Content::Markdown, false),
            optional(argument.contains(char::is_alphabetic), format!("**{argument}**")),
        ),
    })
}

fn toctree_entry(entry: &str) -> String {
    let (title, target) = entry.strip_suffix('>').and_then(|rest| rest.rsplit_once(" <")).unwrap_or((entry, entry));
    let has_ending = target.ends_with(".md") || target.ends_with(".rst") || target.contains("://");
    optional(!entry.is_empty(), format!("- [{}](<{target}{}>)", escape(title), optional(!has_ending, ".md")))
}

pub fn plain_markdown(text: &str) -> String {
    let (mut open, mut fences, mut done) = (Vec::<Block>::new(), Fences::default(), String::new());
    for mut line in text.lines() {
        for at in 0..open.len() {
            match (open[at].fence.is_empty(), line.strip_prefix("    ").or(line.strip_prefix('\t'))) {
                (true, Some(rest)) => line = rest,
                (true, None) if !line.trim().is_empty() => {
                    open.truncate(at);
                    break;
                }
                _ => {}
            }
        }
        done += &"> ".repeat(open.iter().filter(|block| block.is_quoted).count());
        let (trimmed, is_in_code) = (line.trim(), fences.closing().is_some());
        let is_option = trimmed.starts_with(':') && !trimmed.starts_with("::");
        done += &match open.last_mut() {
            Some(block) if !is_in_code && !trimmed.is_empty() && trimmed == block.fence => {
                optional(open.pop().is_some_and(|block| block.content == Content::Code), "~~~~~~")
            }
            Some(block) if block.content == Content::Hidden || (block.takes_options && is_option) => String::new(),
            Some(block) if block.content == Content::Toctree => toctree_entry(trimmed),
            Some(block) if block.content == Content::Code => line.to_owned(),
            innermost => {
                innermost.into_iter().for_each(|block| block.takes_options = false);
                let is_target = trimmed.starts_with('(') && trimmed.ends_with(")=");
                match opening(line).filter(|_| !is_in_code) {
                    Some((block, first_line)) => {
                        open.push(block);
                        first_line
                    }
                    None => optional(fences.is_code(line) || !is_target, line),
                }
            }
        };
        done.push('\n');
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn every_line_keeps_its_number(lines in prop::collection::vec(prop::sample::select(vec![
            "!!! tip \"T\"", "    word", "", "```", "```{note}", ":::{toctree}", ":::", ":hidden:", "# Title", "````{code} py", "````", "(a)=",
        ]), 1..16)) {
            let plain = plain_markdown(&(lines.join("\n") + "\n"));
            prop_assert_eq!(plain.lines().count(), lines.len());
            for (_, line) in lines.iter().zip(plain.lines()).filter(|(line, _)| **line == "# Title") {
                prop_assert!(line.contains("Title"), "{plain}");
            }
        }
    }
}
