//! Estimates the syntax tree's depth from tokens alone, since syn and the lowering recurse once per level.
//!
//! A level is a nested pair of brackets, or one link in a chain of operators, calls or `else if`s. The estimate may be
//! too low, but only by a small constant factor.

use proc_macro2::{Delimiter, Spacing, TokenTree};

pub const DEEPEST_NESTING: usize = 1500;

/// Keywords followed by a block that counts as the same level as the keyword.
const BLOCK_WORDS: [&str; 4] = ["if", "match", "while", "for"];
const PREFIX_WORDS: [&str; 7] = ["return", "break", "yield", "become", "box", "dyn", "impl"];
/// Keywords that cannot end an operand.
const OTHER_WORDS: [&str; 12] =
    ["in", "let", "move", "mut", "const", "ref", "async", "static", "unsafe", "loop", "try", "use"];

/// What the previous token was.
#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    #[default]
    Other,
    Operand,
    Block,
    Dot,
    MethodName,
    /// The `'` of a label or lifetime, which is not an operand.
    Quote,
    /// `#` or `#!`.
    Hash,
    /// A character of a multi-character operator, other than its last.
    Joint(char),
}

/// The kind of the open brackets, which decides how they add to the height.
#[derive(Clone, Copy, Default)]
enum Brackets {
    #[default]
    Plain,
    Call,
    OfKeyword,
    Attribute,
}

/// The state within one pair of brackets. Each statement, item or argument there is called a run.
#[derive(Default)]
pub struct Level {
    /// The height of the tallest finished run.
    height: usize,
    /// The number of operators and keywords in this run. At worst, each nests inside the previous one.
    links: usize,
    /// The heights of this run's current operand, and of its tallest finished one.
    operand: usize,
    tallest: usize,
    /// `links` at the latest of [`BLOCK_WORDS`]. Links in its condition do not deepen its block or its `else`.
    links_at_keyword: Option<usize>,
    awaits_block: bool,
    /// While a `<` or `|` is open, a comma does not end the run.
    open_angles: usize,
    has_shift: bool,
    is_in_closure_head: bool,
    /// syn nests the segments of `use a::a::…`, whereas other paths are flat lists.
    is_in_use: bool,
    previous: Previous,
    brackets: Brackets,
}

impl Level {
    pub fn height(&self) -> usize {
        self.height.max(self.links + self.tallest.max(self.operand))
    }

    /// The initial state inside the brackets that were just opened.
    pub fn inside(&self) -> Level {
        Level { is_in_use: self.is_in_use, ..Level::default() }
    }

    pub fn close_brackets(&mut self, inner: usize) {
        match self.brackets {
            Brackets::Plain => self.operand = self.operand.max(inner + 1),
            Brackets::Call => self.operand = self.operand.max(inner) + 1,
            Brackets::OfKeyword => self.operand = self.operand.max(inner),
            Brackets::Attribute => self.height = self.height.max(inner + 1),
        }
    }

    pub fn count(&mut self, token: &TokenTree) {
        let starts_anew = match token {
            TokenTree::Ident(word) => word != "else" && word != "as" && word != "in",
            TokenTree::Punct(sign) => matches!(sign.as_char(), '#' | '\''),
            other => matches!(other, TokenTree::Literal(_)),
        };
        if self.previous == Previous::Block && starts_anew {
            self.end_run();
        }
        self.previous = match token {
            TokenTree::Group(group) => self.open_brackets(group.delimiter() == Delimiter::Brace),
            TokenTree::Ident(word) => self.word(word),
            TokenTree::Punct(sign) => self.sign(sign.as_char(), sign.spacing() == Spacing::Joint),
            TokenTree::Literal(_) => Previous::Operand,
        };
    }

    fn end_run(&mut self) {
        *self = Level { height: self.height(), is_in_use: self.is_in_use, ..Level::default() };
    }

    fn add_link(&mut self) {
        self.links += 1;
        self.tallest = self.tallest.max(std::mem::take(&mut self.operand));
    }

    fn end_condition(&mut self) {
        let of_keyword = self.links_at_keyword.unwrap_or(self.links);
        self.tallest = self.tallest.max(std::mem::take(&mut self.operand) + self.links - of_keyword);
        (self.links, self.open_angles) = (of_keyword, 0);
    }

    fn open_brackets(&mut self, is_block: bool) -> Previous {
        if is_block && self.awaits_block && matches!(self.previous, Previous::Operand | Previous::MethodName) {
            self.end_condition();
        }
        self.brackets = match self.previous {
            Previous::Hash => Brackets::Attribute,
            _ if is_block && self.awaits_block => Brackets::OfKeyword,
            Previous::Operand | Previous::Block if !is_block => Brackets::Call,
            _ => Brackets::Plain,
        };
        self.awaits_block &= !is_block;
        match self.brackets {
            Brackets::Attribute => Previous::Other,
            _ if is_block => Previous::Block,
            _ => Previous::Operand,
        }
    }

    fn word(&mut self, word: &proc_macro2::Ident) -> Previous {
        let is_among = |words: &[&str]| words.iter().any(|known| word == known);
        self.is_in_use |= word == "use";
        if word == "else" {
            self.end_condition();
            (self.links_at_keyword, self.awaits_block) = (None, true);
        } else if is_among(&BLOCK_WORDS) {
            self.add_link();
            self.awaits_block = true;
            self.links_at_keyword = Some(self.links);
        } else if is_among(&PREFIX_WORDS) || word == "as" {
            self.add_link();
        } else if !is_among(&OTHER_WORDS) && self.previous != Previous::Quote {
            return if self.previous == Previous::Dot { Previous::MethodName } else { Previous::Operand };
        }
        Previous::Other
    }

    fn sign(&mut self, sign: char, is_joint: bool) -> Previous {
        let follows_operand = matches!(self.previous, Previous::Operand | Previous::MethodName | Previous::Block);
        match (self.previous, sign) {
            (_, ';') => {
                self.end_run();
                self.is_in_use = false;
            }
            (Previous::Joint('='), '>') => self.end_run(),
            (_, ',') if self.open_angles == 0 && !self.is_in_closure_head => self.end_run(),
            (_, '#') | (Previous::Hash, '!') => return Previous::Hash,
            (_, ':') => self.links += usize::from(self.is_in_use && is_joint),
            (_, ',' | '$') => {}
            (_, '\'') => return Previous::Quote,
            // A block after a return type belongs to a closure, not to a keyword.
            (Previous::Joint('-'), '>') => self.awaits_block = false,
            // The `!` of a macro invocation, whose brackets count like those of a call.
            (_, '!') if follows_operand && !is_joint => return Previous::Operand,
            (_, '.' | '?') if follows_operand && !(sign == '.' && is_joint) => {
                self.operand += 1;
                return if sign == '.' { Previous::Dot } else { Previous::Operand };
            }
            (_, '|') if self.is_in_closure_head => self.is_in_closure_head = false,
            (Previous::Joint('<'), '<' | '=') => {
                self.open_angles = self.open_angles.saturating_sub(1);
                self.has_shift |= sign == '<';
            }
            // The `<<` was not a shift, but the start of `A<<B as C>::D, …>`.
            (Previous::Operand, '>') if self.has_shift => {
                (self.open_angles, self.has_shift) = (self.open_angles + 1, false)
            }
            (Previous::Joint(first), _) if sign == '=' || first == sign => {}
            (_, '>') if self.open_angles > 0 => self.open_angles -= 1,
            _ => {
                self.add_link();
                self.open_angles += usize::from(sign == '<');
                self.is_in_closure_head |= sign == '|' && !follows_operand;
                return if is_joint && (follows_operand || sign == '=') {
                    Previous::Joint(sign)
                } else {
                    Previous::Other
                };
            }
        }
        Previous::Other
    }
}
