//! Inline Markdown: escaping and formatting within one line.

use super::markup::{Links, address, as_roles, label_and_target, split_role, target_key};
use super::text::code;
use crate::prelude::*;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

/// Escapes all Markdown syntax in `text`. Only web addresses become links.
pub fn escape(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len() + 8);
    push_plain(text.trim(), &mut markdown);
    guard_line_start(markdown)
}

/// Escapes text between other inline elements. In a link's label, a web address must not become a nested link.
pub(super) fn escaped_run(text: &str, is_label: bool) -> String {
    let mut markdown = String::new();
    for (position, part) in text.replace('\r', " ").split(if is_label { "://" } else { "\0" }).enumerate() {
        markdown.push_str(if position > 0 && is_label { "://" } else { "" });
        push_plain(part, &mut markdown);
    }
    markdown
}

/// Text from a docstring or comment. Code spans, bold phrases and web links keep their meaning; nothing else does.
pub fn inline(text: &str) -> String {
    inline_linked(text, &[])
}

/// The same, where the names in `links` are links too.
pub(super) fn inline_linked(text: &str, links: &Links) -> String {
    let text = &as_roles(text, links);
    if !text.contains('`') && !text.contains("](") && !text.contains("**") {
        return escape(text);
    }
    // The leading word makes the parser see a paragraph, however the text starts.
    let text = format!("x {}", text.trim().replace('\n', " "));
    let (mut markdown, mut done) = (String::new(), 2);
    for (event, range) in Parser::new(&text).into_offset_iter() {
        let (written, mut end) = (&text[range.clone()], range.end);
        let mut before = text.get(done..range.start).unwrap_or_default();
        let kept = match event {
            _ if range.start < done => continue,
            Event::Code(content) => {
                let (plain, role) = split_role(before).unzip();
                before = plain.unwrap_or(before);
                let after = &text[range.end..];
                let underscores = after.len() - after.trim_start_matches('_').len();
                let is_link = (1..=2).contains(&underscores) && !after[underscores..].starts_with(is_name_char);
                match role {
                    Some(role) => in_role(role, &content, links),
                    None if is_link && let Some(link) = named_link(&content, links) => {
                        end += underscores;
                        link
                    }
                    None => code(&content),
                }
            }
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, title, .. })
                if title.is_empty() && web_address(&dest_url) == Some(&dest_url) =>
            {
                let label = written.strip_suffix(&format!("]({dest_url})")).map(|rest| &rest[1..]);
                let Some(label) = label.filter(|label| !label.contains(['[', ']']) && !label.contains("://")) else {
                    continue;
                };
                format!("[{}]({dest_url})", inline(label))
            }
            Event::Start(Tag::Strong)
                if is_bold_phrase(written)
                    && text[..range.start].ends_with(' ')
                    && !text[range.end..].starts_with(|c: char| c.is_alphanumeric() || c == '*') =>
            {
                written.to_owned()
            }
            _ => continue,
        };
        push_plain(before, &mut markdown);
        separate(&mut markdown, &kept);
        markdown.push_str(&kept);
        done = end;
    }
    push_plain(&text[done..], &mut markdown);
    guard_line_start(markdown)
}

/// Keeps `next` from merging with the end of `markdown` into different syntax.
pub(super) fn separate(markdown: &mut String, next: &str) {
    if markdown.ends_with('`') && next.starts_with('`') {
        markdown.push(' ');
    } else if markdown.ends_with('!') && next.starts_with('[') {
        markdown.insert(markdown.len() - 1, '\\');
    }
}

fn is_bold_phrase(written: &str) -> bool {
    let phrase = written.strip_prefix("**").and_then(|rest| rest.strip_suffix("**")).unwrap_or_default();
    phrase.starts_with(char::is_alphabetic) && phrase.chars().all(|c| c.is_alphanumeric() || " -:,.'/()".contains(c))
}

/// The text of a Sphinx role such as `:class:`.
fn in_role(role: &str, content: &str, links: &Links) -> String {
    let (label, target) = label_and_target(content);
    match role {
        "math" | "code" | "file" | "samp" | "command" | "option" => code(content),
        "pep" | "rfc" if label == target => code(&format!("{} {label}", role.to_uppercase())),
        _ => address(links, target).map_or_else(|| code(label), |address| format!("[{}]({address})", code(label))),
    }
}

/// reStructuredText's `` `title <address>`_ `` and `` `name`_ ``.
fn named_link(content: &str, links: &Links) -> Option<String> {
    let (title, target) =
        content.strip_suffix('>').and_then(|rest| rest.rsplit_once(" <")).unwrap_or((content, content));
    let written = web_address(target).filter(|address| *address == target);
    let address = written.or_else(|| address(links, &target_key(target.trim_end_matches('_'))));
    Some(match address.filter(|_| !title.contains("://")) {
        Some(address) => format!("[{}]({address})", escape(title)),
        None if title == content => code(title),
        None => return None,
    })
}

/// The web address at the start of `text`.
pub fn web_address(text: &str) -> Option<&str> {
    let host = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
    let end = text.find(|c: char| !c.is_ascii_graphic() || "<>\"'`\\|[](){}*$".contains(c)).unwrap_or(text.len());
    host.starts_with(|c: char| c.is_ascii_alphanumeric())
        .then(|| text[..end].trim_end_matches(['.', ',', ';', ':', '!', '?']))
}

/// `__init__`, `*args` or `**kwargs` at the start of `text`, which read better as code than with backslashes.
fn marked_name(text: &str) -> Option<&str> {
    let name = text.trim_start_matches('*');
    let len = name.find(|c| !is_name_char(c)).unwrap_or(name.len());
    let stars = text.len() - name.len();
    let is_emphasis =
        name.split_once('*').is_some_and(|(phrase, _)| phrase.ends_with(|c: char| c.is_alphanumeric() || c == '.'));
    let is_marked = (stars == 0 && name.starts_with('_')) || (matches!(stars, 1 | 2) && !is_emphasis);
    (is_marked && name[..len].contains(char::is_alphabetic) && !name[len..].starts_with(['*', '`']))
        .then(|| &text[..stars + len])
}

fn push_plain(text: &str, markdown: &mut String) {
    let (mut at, mut previous) = (0, ' ');
    while let Some(character) = text[at..].chars().next() {
        let rest = &text[at..];
        let is_plain = |byte: &u8| previous == ' ' && (byte.is_ascii_alphanumeric() || b" ,.".contains(byte));
        let plain = rest.bytes().take_while(is_plain).count();
        // The last word may be the scheme of a web address.
        if let Some((words, _)) = split_at_last(&rest[..plain], *b" ") {
            markdown.push_str(&rest[..=words.len()]);
            (at, previous) = (at + words.len() + 1, ' ');
            continue;
        }
        if matches!(character, 'h' | '_' | '*') && !previous.is_alphanumeric() {
            let name = marked_name(rest)
                .filter(|_| matches!(previous, ' ' | '(') && !markdown.ends_with('`'))
                .map(|name| (name, code(name)));
            if let Some((whole, shown)) = web_address(rest).map(|address| (address, format!("<{address}>"))).or(name) {
                markdown.push_str(&shown);
                (at, previous) = (at + whole.len(), '`');
                continue;
            }
        }
        at += character.len_utf8();
        let next = text[at..].chars().next();
        let needs_escape = match character {
            '\\' | '`' | '[' | ']' | '~' | '$' => true,
            '*' => !(previous == ' ' && next == Some(' ')) || at == 1,
            '_' => !(previous.is_alphanumeric() && next.is_some_and(char::is_alphanumeric)),
            '<' => next != Some(' '),
            '&' => next.is_none_or(|next| next.is_alphanumeric() || next == '#'),
            _ => false,
        };
        if needs_escape {
            markdown.push('\\');
        }
        markdown.push(if character == '\n' { ' ' } else { character });
        previous = character;
    }
}

/// Escapes what would start a heading, list, quotation or rule.
pub(super) fn guard_line_start(mut markdown: String) -> String {
    let digits = markdown.bytes().take_while(u8::is_ascii_digit).count();
    let rest = &markdown[digits..];
    let is_numbered = rest.starts_with(['.', ')']) && (rest.len() == 1 || rest[1..].starts_with([' ', '\t']));
    if if digits > 0 { is_numbered } else { rest.starts_with(['#', '>', '-', '+', '=']) } {
        markdown.insert(digits, '\\');
    }
    markdown
}
