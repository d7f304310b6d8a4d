//! The inline markup of MkDocs, epytext and reStructuredText, brought to one form: Sphinx's roles and links.

use crate::prelude::*;

/// For each name that a docstring refers to, the address of its link.
pub type Links = [(String, String)];

pub(super) fn address<'l>(links: &'l Links, name: &str) -> Option<&'l str> {
    links.iter().find(|(known, _)| known == name).map(|(_, address)| &**address)
}

fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(is_identifier)
}

/// Rewrites what stands outside code spans.
pub(super) fn as_roles(text: &str, links: &Links) -> String {
    if !text.bytes().any(|byte| matches!(byte, b'\\' | b'[' | b'{') || (byte == b'_' && !links.is_empty())) {
        return text.to_owned();
    }
    let (mut done, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(character) = rest.chars().next() {
        let starts_word = !done.ends_with(|c: char| is_name_char(c) || "\\])`".contains(c));
        let markup = match character {
            '`' => code_span(rest).map(|span| (span.to_owned(), span.len())),
            '\\' if rest[1..].starts_with(['_', '*']) => Some((rest[1..2].to_owned(), 2)),
            '[' if starts_word => cross_reference(rest).or_else(|| footnote(rest)),
            _ if starts_word => epytext(rest).or_else(|| if links.is_empty() { None } else { bare_link(rest, links) }),
            _ => None,
        };
        match &markup {
            Some((shown, _)) => done.push_str(shown),
            None => done.push(character),
        }
        rest = &rest[markup.map_or(character.len_utf8(), |(_, len)| len)..];
    }
    done
}

fn code_span(text: &str) -> Option<&str> {
    let fence = &text[..text.len() - text.trim_start_matches('`').len()];
    Some(&text[..text[fence.len()..].find(fence).map_or(fence.len(), |end| end + 2 * fence.len())])
}

/// mkdocstrings' `[label][a.b]` and `[a.b][]`.
fn cross_reference(text: &str) -> Option<(String, usize)> {
    let (label, rest) = text[1..].split_once(']')?;
    let (target, _) = rest.strip_prefix('[')?.split_once(']')?;
    let (len, name) = (label.len() + target.len() + 4, label.trim_matches('`'));
    // `[batch][seq]` is a shape.
    let is_reference = if target.is_empty() {
        is_dotted_name(name)
    } else {
        is_dotted_name(target) && (target.contains('.') || name != label)
    };
    let role = if target.is_empty() {
        format!(":obj:`{name}`")
    } else {
        format!(":obj:`{} <{target}>`", label.replace('`', ""))
    };
    is_reference.then_some((role, len))
}

/// `[1]_`
fn footnote(text: &str) -> Option<(String, usize)> {
    let (label, rest) = text[1..].split_once(']')?;
    let is_footnote = label.chars().all(char::is_alphanumeric)
        && rest.strip_prefix('_').is_some_and(|it| !it.starts_with(is_name_char));
    is_footnote.then(|| (format!("[{label}]"), label.len() + 3))
}

/// `C{code}`, `L{name}` and the like.
fn epytext(text: &str) -> Option<(String, usize)> {
    let (tag, rest) = text.split_at_checked(2).filter(|(tag, _)| tag.ends_with('{'))?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })?;
    let inner = &rest[..end];
    let spaced =
        inner.split_once('<').map_or(inner.to_owned(), |(label, target)| format!("{} <{target}", label.trim_end()));
    let shown = match tag {
        _ if inner.contains('`') || inner.is_empty() => return None,
        "C{" | "M{" => format!("`{inner}`"),
        "L{" => format!(":obj:`{spaced}`"),
        "U{" if inner.ends_with('>') => format!("`{spaced}`_"),
        "U{" | "I{" | "B{" => inner.to_owned(),
        _ => return None,
    };
    Some((shown, end + 3))
}

/// `name_`, where the docstring defines that target. Otherwise it is a name such as `coef_`.
fn bare_link(text: &str, links: &Links) -> Option<(String, usize)> {
    let word = text.split(|c| !is_name_char(c)).next()?;
    let name = word.strip_suffix('_').filter(|name| address(links, &target_key(name)).is_some())?;
    Some((format!("`{name}`_"), word.len()))
}

/// How the target that `.. _name:` defines is listed in [`Links`].
pub(super) fn target_key(name: &str) -> String {
    format!("_{}", name.split_whitespace().join(" ").to_lowercase())
}

/// The name and the address in `.. _name: address`.
pub(super) fn link_target_in(line: &str) -> Option<(&str, &str)> {
    let (name, address) = line.trim().strip_prefix(".. _")?.split_once(':')?;
    Some((name.trim_matches('`'), address.trim()))
}

/// The web addresses to which a docstring gives names.
pub fn named_addresses(doc: &str) -> Vec<(String, String)> {
    let lines = doc.lines().chain([""]).tuple_windows();
    let targets = lines.filter_map(|(line, next)| {
        let (name, address) = link_target_in(line)?;
        let address = if address.is_empty() { next.trim() } else { address };
        let safe = super::rewrite::Dialect::address(&mut super::rewrite::Plain, address)?;
        Some((target_key(name), safe))
    });
    targets.collect()
}

/// The text before a trailing role such as `:py:class:`, and the last part of that role.
pub(super) fn split_role(text: &str) -> Option<(&str, &str)> {
    let before = text.trim_end_matches(|c: char| c.is_ascii_lowercase() || c == ':' || c == '-');
    let start = before.len() + text[before.len()..].find(':')?;
    let name = text[start + 1..].strip_suffix(':')?.rsplit(':').next().filter(|name| !name.is_empty())?;
    Some((&text[..start], name))
}

/// The label and the target in a role's text, `label <target>` or `~target`.
pub(super) fn label_and_target(content: &str) -> (&str, &str) {
    let bare = content.trim_start_matches(['~', '!']);
    let (label, target) = content.strip_suffix('>').and_then(|rest| rest.rsplit_once(" <")).unwrap_or((bare, bare));
    (label.trim_start_matches('.'), target.trim_start_matches(['~', '.']).trim_end_matches("()"))
}

/// The dotted names that a docstring refers to with markup.
pub fn referred_names(doc: &str) -> Vec<String> {
    if !doc.contains(":`") && !doc.contains("][") && !doc.contains("L{") {
        return Vec::new();
    }
    let text = as_roles(&doc.split_whitespace().join(" "), &[]);
    let name = |(at, _): (usize, &str)| {
        split_role(&text[..=at])
            .filter(|(_, role)| !matches!(*role, "math" | "code" | "file" | "ref" | "doc" | "term" | "envvar"))?;
        let (_, target) = label_and_target(code_span(&text[at + 1..])?.trim_matches('`'));
        is_dotted_name(target).then(|| target.to_owned())
    };
    text.match_indices(":`").filter_map(name).unique().collect()
}
