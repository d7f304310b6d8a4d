//! What must be known before syn runs: where the comments are, and that the code will not overflow its stack.

use crate::model::{Problem, Span};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// syn recurses for each bracket, operator and `else`, with several kilobytes of stack each time.
const DEEPEST_NESTING: usize = 1500;

/// One pair of brackets on the way down.
struct Level {
    tokens: proc_macro2::token_stream::IntoIter,
    /// The most that syn can have recursed outside these brackets, and since they opened.
    outside: usize,
    run: usize,
    /// While a `<` or `|` is open, a comma does not end what it is in.
    open_angles: usize,
    is_in_closure_head: bool,
    follows_block: bool,
    previous: char,
}

impl Level {
    fn new(stream: TokenStream, outside: usize) -> Level {
        let tokens = stream.into_iter();
        Level {
            tokens,
            outside,
            run: 0,
            open_angles: 0,
            is_in_closure_head: false,
            follows_block: false,
            previous: ' ',
        }
    }

    fn end_run(&mut self) {
        (self.run, self.open_angles, self.is_in_closure_head) = (0, 0, false);
    }

    fn count(&mut self, token: &TokenTree) {
        let sign = if let TokenTree::Punct(sign) = token { sign.as_char() } else { ' ' };
        let starts_anew = match token {
            TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
            _ => sign == '#' || matches!(token, TokenTree::Literal(_)),
        };
        if self.follows_block && starts_anew {
            self.end_run();
        }
        match (sign, token) {
            (';', _) => self.end_run(),
            ('>', _) if self.previous == '=' => self.end_run(),
            (',', _) if self.open_angles == 0 && !self.is_in_closure_head => self.end_run(),
            // A long doc comment is a run of attributes, which do not nest.
            (',' | '#' | ':', _) | (_, TokenTree::Literal(_)) => {}
            ('!', _) | (_, TokenTree::Group(_)) if self.previous == '#' => {}
            (_, TokenTree::Ident(word)) if !NESTING_WORDS.iter().any(|it| word == it) => {}
            _ => self.run += 1,
        }
        match sign {
            '<' if self.previous == '<' => self.open_angles = self.open_angles.saturating_sub(1),
            '<' => self.open_angles += 1,
            '>' if self.previous != '-' => self.open_angles = self.open_angles.saturating_sub(1),
            '|' if matches!(self.previous, 'a' | '0') => self.is_in_closure_head = false,
            '|' => self.is_in_closure_head = !self.is_in_closure_head,
            _ => {}
        }
        self.follows_block = matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        self.previous = match token {
            TokenTree::Punct(_) if sign == '!' && self.previous == '#' => '#',
            TokenTree::Punct(_) => sign,
            TokenTree::Ident(word) if NESTING_WORDS.iter().any(|it| word == it) => ' ',
            TokenTree::Ident(_) | TokenTree::Group(_) => 'a',
            TokenTree::Literal(_) => '0',
        };
        // `use a::a::a::…` is a tree, though other paths are lists.
        self.run += usize::from(
            sign == ':' && matches!(token, TokenTree::Punct(it) if it.spacing() == proc_macro2::Spacing::Joint),
        );
    }
}

const NESTING_WORDS: [&str; 13] =
    ["if", "match", "while", "for", "return", "break", "yield", "become", "as", "move", "let", "dyn", "impl"];

/// The tokens of `text`, and its comments.
pub fn lex(text: &str) -> Result<(TokenStream, Vec<Span>), Problem> {
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let blanked = has_shebang.then(|| format!("//{}", &text[2..]));
    let text = blanked.as_deref().unwrap_or(text);
    let stream: TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
        let message = "an unmatched bracket or quote, or a stray character; nothing is documented until it is mended";
        Problem::at(error.span().start().line.max(1) as u32, message)
    })?;
    let (mut levels, mut comments, mut scanned) = (vec![Level::new(stream.clone(), 0)], Vec::new(), 0);
    while let Some(level) = levels.last_mut() {
        let Some(token) = level.tokens.next() else {
            levels.pop();
            continue;
        };
        level.count(&token);
        let depth = level.outside + level.run;
        if depth > DEEPEST_NESTING {
            let message = format!(
                "code nested or chained more than {DEEPEST_NESTING} levels deep; simplify it or exclude the file"
            );
            return Err(Problem::at(token.span().start().line as u32, message));
        }
        match token {
            TokenTree::Group(group) => levels.push(Level::new(group.stream(), depth + 1)),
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

/// Cuts a file after each `;` and `}` at its top. Each piece comes with its first line.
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
