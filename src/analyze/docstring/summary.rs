use super::{headers::header, lines::is_blank, sphinx};
use crate::prelude::*;

const LICENCE_PHRASES: [&str; 12] = [
    "licensed under",
    "spdx-license-identifier",
    "all rights reserved",
    "you may not use this file",
    "you may obtain a copy",
    "apache.org/licenses",
    "unless required by applicable law",
    "limitations under the license",
    "permission is hereby granted",
    "without any warranty",
    "the software is provided \"as is\"",
    "gnu general public license",
];

pub fn is_licence(text: &str) -> bool {
    let text = text.trim_start().to_ascii_lowercase();
    let is_notice = text
        .strip_prefix("copyright")
        .is_some_and(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || "(©:".contains(c)));
    is_notice || LICENCE_PHRASES.iter().any(|phrase| text.contains(phrase))
}

/// The first sentence of a docstring, on one line. Skips a licence, a rule or an underlined title if more follows.
pub fn summary(doc: &str) -> Option<String> {
    let lines: Vec<&str> = doc.split('\n').collect();
    let is_rule = |line: &str| !line.contains(char::is_alphanumeric);
    let mut title = None;
    let mut at = 0;
    while at < lines.len() {
        let len = lines[at..].iter().take_while(|line| !is_blank(line)).count();
        let paragraph = &lines[at..at + len];
        at += len + 1;
        if len == 0 || is_licence(&paragraph.join(" ")) {
            continue;
        }
        let words: Vec<&str> = paragraph.iter().copied().filter(|line| !is_rule(line)).collect();
        if words.len() == 1
            && len > 1
            && header(paragraph, 0).is_none_or(|header| header.section == super::Section::Prose)
        {
            title.get_or_insert(words[0].trim().to_owned());
            continue;
        }
        let is_prose = |at: &usize| {
            let line = paragraph[*at].trim_start();
            header(paragraph, *at).is_none()
                && sphinx::field(line).is_none()
                && ![">>>", "```", ".. ", "- ", "* "].iter().any(|start| line.starts_with(start))
        };
        let prose = (0..len).take_while(is_prose).map(|at| paragraph[at].trim_start_matches(['#', ' ']));
        let text = prose.flat_map(str::split_whitespace).join(" ");
        if text.contains(char::is_alphanumeric) {
            return Some(first_sentence(&text).to_owned());
        } else if !words.is_empty() {
            break;
        }
    }
    title
}

pub fn first_sentence(text: &str) -> &str {
    let ends = text.match_indices(". ").map(|(at, _)| at).find(|&at| {
        let word = text[..at].rsplit([' ', '(']).next().unwrap_or_default();
        let is_abbreviation =
            matches!(word, "e.g" | "i.e" | "vs" | "etc" | "al" | "cf" | "approx" | "resp" | "w.r.t" | "a.k.a")
                || word.ends_with('.');
        let is_balanced = text[..at].matches('`').count().is_multiple_of(2)
            && text[..at].matches('(').count() == text[..at].matches(')').count();
        !is_abbreviation && is_balanced && word.len() > 1
    });
    ends.map_or(text, |at| &text[..=at])
}
