//! Parses natural-language requests for pages. No model is involved: a request is a few fixed phrases and some paths.

use crate::prelude::*;
use crate::source::language_of;
#[derive(Debug, Default, PartialEq)]
pub struct ParsedRequest {
    /// Paths and globs, as written.
    pub targets: Vec<String>,
    /// The modules whose integration with the targets should be shown.
    pub partners: Vec<String>,
    /// An extra topic, which needs prose from a writer.
    pub topic: Option<String>,
}

const PARTNER_PHRASES: [&str; 6] =
    ["integrates with", "integrate with", "integration with", "interacts with", "works with", "work with"];
const TOPIC_PHRASES: [&str; 5] = [" to include ", " including ", " to cover ", " to explain ", " and explain "];

/// A word without the quotes, brackets and punctuation of the sentence around it.
pub(super) fn bare(word: &str) -> &str {
    let word = word
        .trim_start_matches(['`', '"', '\'', '(', '“', '‘', '@'])
        .trim_end_matches(['`', '"', '\'', ')', '”', '’', ',', ';', ':', '.', '?', '!']);
    word.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).map_or(word, bare)
}

fn is_path(word: &str) -> bool {
    let has_extension = [".py", ".pyi", ".rs", ".md"].iter().any(|end| word.ends_with(end));
    let is_dotted_name =
        word.contains("::") || (word.contains('.') && word.split('.').all(|part| part.len() > 1 && starts_name(part)));
    word.contains(char::is_alphanumeric)
        && !word.contains("://")
        && word != "and/or"
        && (has_extension || is_dotted_name || word.contains(['/', '*']))
}

/// The paths in `text`. A quoted path may contain spaces.
fn paths_in(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let quoted =
            rest.chars().next().filter(|c| "`\"'".contains(*c)).and_then(|quote| Some(rest[1..].find(quote)? + 2));
        let is_one_path = |&end: &usize| {
            is_path(bare(&rest[..end])) && rest[..end].split(' ').next().is_some_and(|first| first.contains('/'))
        };
        let end = quoted.filter(is_one_path).or(rest.find(char::is_whitespace)).unwrap_or(rest.len());
        let pieces = if rest[..end].contains('{') { vec![&rest[..end]] } else { rest[..end].split(',').collect() };
        found.extend(pieces.into_iter().map(bare).filter(|word| is_path(word)).map(str::to_owned));
        rest = rest[end..].trim_start();
    }
    found
}

fn listed_paths(item: &str) -> Vec<String> {
    let (whole, words) = (bare(item), paths_in(item));
    let is_one_path_with_spaces = language_of(whole).is_some()
        && !item.contains(" - ")
        && words.iter().filter(|word| language_of(word).is_some()).count() == 1;
    if is_one_path_with_spaces || words.is_empty() { vec![whole.to_owned()] } else { words }
}

/// Splits `text` around the earliest of `phrases`, ignoring case.
fn split_at_phrase<'t>(text: &'t str, phrases: &[&str]) -> Option<(&'t str, &'t str)> {
    let lower = text.to_ascii_lowercase();
    let (at, len) = phrases.iter().filter_map(|phrase| Some((lower.find(phrase)?, phrase.len()))).min()?;
    Some((&text[..at], &text[at + len..]))
}

pub fn parse(text: &str) -> ParsedRequest {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    // In a pasted hook banner, skip the explanation above the request.
    let is_request = |line: &&str| split_at_phrase(line, &["documentation for"]).is_some();
    let first = lines.iter().position(is_request).filter(|_| text.contains("Documentation Update Needed")).unwrap_or(0);
    let (mut parsed, mut sentence) = (ParsedRequest::default(), String::from(" "));
    let mut has_reached_topic = false;
    for line in lines[first..].iter().take_while(|line| first == 0 || !line.starts_with("=====")) {
        let is_bullet = |word: &str| {
            matches!(word, "-" | "*" | "•" | "+")
                || word.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
        };
        match line.split_once(' ').filter(|(bullet, item)| {
            is_bullet(bullet) && !has_reached_topic && split_at_phrase(item, &TOPIC_PHRASES).is_none()
        }) {
            Some((_, item)) => parsed.targets.extend(listed_paths(item.trim())),
            None => {
                sentence.extend([line, " "]);
                has_reached_topic |= split_at_phrase(&format!(" {line} ").replace(':', " "), &TOPIC_PHRASES).is_some();
            }
        }
    }
    let sentence = sentence.replace("include:", "include").replace("including:", "including");
    let (subject, addition) = split_at_phrase(&sentence, &TOPIC_PHRASES).unwrap_or((&sentence, ""));
    let (subject, partners) = split_at_phrase(subject, &PARTNER_PHRASES).unwrap_or((subject, ""));
    parsed.targets.splice(0..0, paths_in(subject));
    parsed.partners = paths_in(partners);
    let mut is_only_about_partners = false;
    if let Some((before, partners)) = split_at_phrase(addition, &PARTNER_PHRASES) {
        let mut named = paths_in(partners);
        named.retain(|word| word.contains('/') || language_of(word).is_some());
        let other_words = partners
            .split_whitespace()
            .filter(|word| !is_path(bare(word)) && !matches!(bare(word), "and" | "with" | ""));
        is_only_about_partners =
            !named.is_empty() && before.split_whitespace().count() <= 3 && other_words.count() == 0;
        parsed.partners.extend(named);
    }
    parsed.topic = Some(addition.trim().trim_end_matches('.').to_owned())
        .filter(|topic| !topic.is_empty() && !is_only_about_partners);
    parsed
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn listed_paths_come_back_however_they_are_laid_out(
            paths in prop::collection::vec("[a-zé_]{1,5}/[a-z*]{0,4}x\\.(py|rs)", 1..4),
            opening in prop::sample::select(vec!["Generate comprehensive documentation for:", "update the DOCUMENTATION for the following modules:"]),
            separator in prop::sample::select(vec!["\n- ", "\r\n  * ", " - ", ", ", " and ", "\n1. "]),
            quote in prop::sample::select(vec!["", "`", "\""]),
        ) {
            let text: String = paths.iter().map(|path| format!("{separator}{quote}{path}{quote}")).collect();
            prop_assert_eq!(parse(&format!("{opening}{text}")), ParsedRequest { targets: paths, ..ParsedRequest::default() });
        }
    }
}
