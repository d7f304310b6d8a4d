//! A token pass before syn runs: finds the comments, and rejects code nested deeply enough to overflow the stack.

use super::nesting::{DEEPEST_NESTING, Level};
use crate::model::{Problem, Span};
use crate::prelude::*;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The tokens of `text`, and its comments.
pub fn lex(text: &str) -> Result<(TokenStream, Vec<Span>), Problem> {
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let blanked = has_shebang.then(|| format!("//{}", &text[2..]));
    let text = blanked.as_deref().unwrap_or(text);
    let stream: TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
        let message = "an unmatched bracket or quote, or a stray character; nothing is documented until it is fixed";
        Problem::at(error.span().start().line.max(1) as u32, message)
    })?;
    let (mut levels, mut comments, mut scanned) = (vec![(stream.clone().into_iter(), Level::default())], Vec::new(), 0);
    let mut latest = proc_macro2::Span::call_site();
    while let Some((tokens, level)) = levels.last_mut() {
        if level.height() > DEEPEST_NESTING {
            let message = format!(
                "code nested or chained more than {DEEPEST_NESTING} levels deep; simplify it or exclude the file"
            );
            return Err(Problem::at(latest.start().line as u32, message));
        }
        let Some(token) = tokens.next() else {
            let height = level.height();
            levels.pop();
            levels.last_mut().into_iter().for_each(|(_, outer)| outer.close_brackets(height));
            continue;
        };
        level.count(&token);
        latest = token.span();
        match token {
            TokenTree::Group(group) => {
                let inner = level.inside();
                levels.push((group.stream().into_iter(), inner));
            }
            // Outside literals, `//` can only start a comment. A doc comment comes as a literal that spans it.
            TokenTree::Literal(literal) => {
                let range = literal.span().byte_range();
                if range.start >= scanned && !text[range.start..].starts_with('/') {
                    find_comments(text, scanned, range.start, &mut comments);
                    scanned = range.end;
                }
            }
            _ => {}
        }
    }
    find_comments(text, scanned, text.len(), &mut comments);
    Ok((stream, comments))
}

fn find_comments(text: &str, mut at: usize, end: usize, comments: &mut Vec<Span>) {
    while let Some(start) = text.get(at..end).and_then(|rest| rest.find('/')).map(|found| at + found) {
        let rest = &text.as_bytes()[start..];
        let mut len = 1;
        if rest.starts_with(b"//") {
            len = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        } else if rest.starts_with(b"/*") {
            let mut depth = 1;
            len = 2;
            while depth > 0 && len < rest.len() {
                let step = i32::from(rest[len..].starts_with(b"/*")) - i32::from(rest[len..].starts_with(b"*/"));
                (depth, len) = (depth + step, len + 1 + usize::from(step != 0));
            }
        }
        comments.extend((len > 1).then(|| Span::new(start, start + len)));
        at = start + len;
    }
}

/// Splits a file after each top-level `;` and `}`. Returns each piece with its first line number.
pub fn split_items(stream: TokenStream) -> Vec<(usize, TokenStream)> {
    let (mut pieces, mut piece) = (Vec::new(), Vec::<TokenTree>::new());
    let mut tokens = stream.into_iter().peekable();
    while let Some(token) = tokens.next() {
        let is_last = match &token {
            TokenTree::Punct(sign) => sign.as_char() == ';',
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                !matches!(tokens.peek(), Some(TokenTree::Punct(next)) if !"#<=>".contains(next.as_char()))
            }
            _ => false,
        };
        piece.push(token);
        if is_last || tokens.peek().is_none() {
            pieces.push((piece[0].span().start().line, piece.drain(..).collect()));
        }
    }
    pieces
}
