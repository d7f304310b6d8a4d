//! Source text made fit to quote: comments and layout gone, so that editing them changes no other page.

use super::{code::*, ids::*, language::*, module::*};
use crate::prelude::*;

/// A branch on the way to some code: its test, and whether the test must hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Holds(ExprId),
    Fails(ExprId),
    /// Two values are, or are not, equal.
    Compared {
        left: ExprId,
        right: ExprId,
        are_equal: bool,
    },
    /// This many of the innermost conditions of a block do not all hold.
    NotAll {
        block: BlockId,
        innermost: usize,
    },
    Handles(Option<ExprId>),
    Matches {
        subject: ExprId,
        pattern: Span,
    },
}

impl Condition {
    pub fn of(kind: &BlockKind) -> Option<Condition> {
        match *kind {
            BlockKind::If(test) => Some(Condition::Holds(test)),
            BlockKind::Else(test) => Some(Condition::Fails(test)),
            BlockKind::Except(types) => Some(Condition::Handles(types)),
            BlockKind::Case { subject, pattern } => Some(Condition::Matches { subject, pattern }),
            _ => None,
        }
    }
}

/// A test as code, in the form in which it must hold.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Term {
    code: String,
    /// It needs brackets beside an `and`.
    binds_loosely: bool,
}

impl Term {
    /// The conjunction of `terms`. None if there are none.
    pub fn all<'t>(language: Language, terms: impl Iterator<Item = &'t Term>) -> Option<String> {
        let terms = terms.collect_vec();
        let shown = |term: &&Term| {
            if term.binds_loosely && terms.len() > 1 { format!("({})", term.code) } else { term.code.clone() }
        };
        (!terms.is_empty()).then(|| terms.iter().map(shown).join(language.conventions().and))
    }
}

impl Module {
    /// The code of `span` on one line.
    pub fn one_line(&self, span: Span) -> String {
        let written = self.slice(span);
        if !written.contains('\n') {
            return written.to_owned();
        }
        let mut joined = String::new();
        for line in self.without_comments(span).lines().map(|line| line.trim().trim_end_matches('\\').trim_end()) {
            if line.starts_with([')', ']', '}']) {
                // A comma before `)` may be what makes a tuple of one.
                let is_needed = line.starts_with(')') && ends_in_tuple_of_one(&joined);
                if joined.ends_with(',') && !is_needed {
                    joined.pop();
                }
            } else if !(line.is_empty()
                || joined.is_empty()
                || joined.ends_with(['(', '[', '{'])
                || self.language.conventions().has_braces && line.starts_with('.'))
            {
                joined.push(' ');
            }
            joined.push_str(line);
        }
        joined
    }

    pub fn quote(&self, expr: ExprId) -> String {
        self.one_line(self[expr].span)
    }

    /// The code of `span`, moved to the left margin, without comments and blank lines.
    pub fn excerpt(&self, span: Span) -> String {
        self.at_margin(span, &self.without_comments(span))
    }

    /// `text`, which stands for the code of `span`, moved to the left margin and without blank lines.
    pub fn at_margin(&self, span: Span, text: &str) -> String {
        let first = &self.text[span.start as usize - self.column_at(span.start)..];
        let indent = &first[..first.len() - first.trim_start_matches([' ', '\t']).len()];
        let lines = whole_lines(text).map(|line| line.strip_prefix(indent).unwrap_or(line).trim_end());
        lines.filter(|line| !line.is_empty()).collect_vec().join("\n")
    }

    /// The branches between the start of a function and `block`, outermost first.
    pub fn conditions(&self, block: BlockId) -> Vec<Condition> {
        self.enclosing_in_body(block).filter_map(Condition::of).collect_vec().into_iter().rev().collect()
    }

    /// Whether a pattern only binds names.
    pub fn matches_anything(&self, pattern: Span) -> bool {
        let is_binding = |word: &str| {
            !word.starts_with(|c: char| c.is_ascii_digit())
                && !matches!(word, "true" | "false")
                && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        };
        let pattern = self.slice(pattern);
        if self.language == Language::Rust {
            pattern.split(['(', ')', ',', ' ']).all(is_binding)
        } else {
            is_binding(pattern)
        }
    }

    /// The tests among `conditions` as one expression in the module's language.
    pub fn conjunction(&self, conditions: &[Condition]) -> Option<String> {
        Term::all(self.language, conditions.iter().filter_map(|&condition| self.term(condition)).collect_vec().iter())
    }

    /// None for a handler or a case.
    pub fn term(&self, condition: Condition) -> Option<Term> {
        let code = match condition {
            Condition::Holds(test) => {
                let code = self.quote(test);
                let binds_loosely =
                    matches!(self[test].kind, ExprKind::Or(..) | ExprKind::Choice { .. }) || code.contains(":=");
                return Some(Term { code, binds_loosely });
            }
            Condition::Fails(test) if let ExprKind::Not(inner) = self[test].kind => {
                return self.term(Condition::Holds(inner));
            }
            Condition::Fails(test) => self.negated(test),
            Condition::NotAll { block, innermost } => {
                let all = self.conditions(block);
                let tests = self.conjunction(&all[all.len().saturating_sub(innermost)..])?;
                format!("{}({tests})", self.language.conventions().not)
            }
            Condition::Compared { left, right, are_equal } => {
                format!("{} {} {}", self.quote(left), if are_equal { "==" } else { "!=" }, self.quote(right))
            }
            _ => return None,
        };
        Some(Term { code, binds_loosely: false })
    }

    /// For `Annotated[T, Doc("…")]`: the text, and the annotation as it would be written without it.
    pub fn annotated_doc(&self, annotation: ExprId) -> Option<(&str, String)> {
        let ExprKind::Index { object, key } = self[annotation].kind else { return None };
        let text = |item: ExprId| {
            let call = self.as_call(item).filter(|call| self.last_name(call.callee) == Some("Doc"))?;
            self.plain_text(self.arg(call, 0, "")?)
        };
        let items = Some(self.one_or_many(key)).filter(|_| self.last_name(object) == Some("Annotated"))?;
        let doc = items.iter().find_map(|&item| text(item))?;
        let rest = items.into_iter().filter(|&item| text(item).is_none()).map(|item| self.quote(item)).collect_vec();
        Some((
            doc,
            if rest.len() == 1 { rest.concat() } else { format!("{}[{}]", self.quote(object), rest.join(", ")) },
        ))
    }

    /// The decorators and the header, as written, less the documentation in annotations.
    pub fn signature(&self, id: SymbolId) -> String {
        let symbol = &self[id];
        // A header ends with its last expression, before any brackets around a return type.
        let after = self.slice(Span { start: symbol.header.end, ..symbol.span }).split(':').next();
        let closing = after.filter(|rest| symbol.item.is_none() && !rest.contains('#')).unwrap_or_default().trim_end();
        let whole = Span { end: symbol.header.end + closing.len() as u32, ..symbol.span };
        let (mut header, mut start) = (String::new(), whole.start);
        for annotation in symbol.params.iter().filter_map(|param| param.annotation).chain(symbol.annotation) {
            if let Some((_, plain)) = self.annotated_doc(annotation) {
                header.extend([self.without_comments(Span { start, end: self.start_of(annotation) }), plain]);
                start = self[annotation].span.end;
            }
        }
        let header = self.at_margin(whole, &(header + &self.without_comments(Span { start, ..whole })));
        let rules = symbol.item.iter().flat_map(|item| &item.rules);
        let rules = rules.map(|&rule| format!("    {} => {{ /* … */ }};\n", self.one_line(rule))).join("");
        if rules.is_empty() { header } else { format!("{header} {{\n{rules}}}") }
    }

    fn negated(&self, test: ExprId) -> String {
        let not = self.language.conventions().not;
        match self[test].kind {
            ExprKind::Matches { subject, pattern } => {
                format!("!matches!({}, {})", self.quote(subject), self.one_line(pattern.into()))
            }

            // `a < b` and `a >= b` can both fail, for NaN and for sets, so orderings are not turned round.
            ExprKind::Compare { left, operator, right } if operator != Comparison::Order => {
                let opposite = match operator {
                    Comparison::Equal => "!=",
                    Comparison::NotEqual => "==",
                    Comparison::Is => "is not",
                    Comparison::IsNot => "is",
                    Comparison::In => "not in",
                    Comparison::NotIn | Comparison::Order => "in",
                };
                // Spans leave out the brackets around an operand; they lie between the two.
                let between = self.without_comments(Span { start: self[left].span.end, end: self[right].span.start });
                let closing: String = between.matches(')').collect();
                let opening: String = between.matches('(').collect();
                let before = self.one_line(Span { start: self[test].span.start, end: self[left].span.end });
                let after = self.one_line(Span { start: self[right].span.start, end: self[test].span.end });
                format!("{before}{closing} {opposite} {opening}{after}")
            }
            ExprKind::Name(_) | ExprKind::Attribute { .. } | ExprKind::Call(_) | ExprKind::Index { .. } => {
                format!("{not}{}", self.quote(test))
            }
            _ => format!("{not}({})", self.quote(test)),
        }
    }

    /// The words of a message: a string, a sum of strings, or a string that is being formatted.
    pub fn message(&self, expr: ExprId) -> Option<String> {
        non_empty(self.message_part(expr, 0)?.split_whitespace().collect_vec().join(" "))
    }

    /// The sum of two strings, with an unknown side as code in braces. None if both are unknown.
    pub fn concatenated(&self, sides: [ExprId; 2], text_of: impl Fn(ExprId) -> Option<String>) -> Option<String> {
        let texts = Some(sides.map(text_of)).filter(|texts| texts.iter().any(Option::is_some))?;
        Some(
            texts
                .into_iter()
                .zip(sides)
                .map(|(text, side)| text.unwrap_or_else(|| format!("{{{}}}", self.quote(side))))
                .join(""),
        )
    }

    fn message_part(&self, expr: ExprId, depth: u32) -> Option<String> {
        if depth > 16 {
            return None;
        }
        match self[expr].kind {
            ExprKind::Text(id) => Some(self.literal(id).to_owned()),
            ExprKind::Name(_) => self.message_part(self.assigned_value(expr)?, depth + 1),
            ExprKind::Add(left, right) => self.concatenated([left, right], |side| self.message_part(side, depth + 1)),
            ExprKind::Call(id) if let Some((text, "format")) = self.as_attribute(self[id].callee) => {
                self.message_part(text, depth + 1)
            }
            ExprKind::Other => {
                let first = self.subtree(expr).find(|&id| self[id].parent == Some(expr))?;
                let rest = self.slice(Span { start: self[first].span.end, end: self[expr].span.end });
                let is_percent_format = rest.trim_start_matches([' ', '\n', ')']).starts_with('%');
                self.plain_text(first).filter(|_| is_percent_format).map(str::to_owned)
            }
            _ => None,
        }
    }
}

/// Whether `text` ends inside a bracket that is not a call's and holds one item and a comma.
fn ends_in_tuple_of_one(text: &str) -> bool {
    let (mut depth, mut commas) = (0, 0);
    for (at, character) in text.char_indices().rev() {
        match character {
            ')' | ']' | '}' => depth += 1,
            '(' if depth == 0 => {
                return commas == 1 && !text[..at].ends_with(|c: char| c.is_alphanumeric() || "_)]".contains(c));
            }
            '(' | '[' | '{' => depth -= 1,
            ',' if depth == 0 => commas += 1,
            _ => {}
        }
    }
    false
}
