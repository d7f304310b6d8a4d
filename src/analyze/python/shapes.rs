//! The syntax of one logical line by its shape. Most lines of a code base share theirs, so each is parsed only once.

use super::recover::{in_context, is_sound};
use super::syntax::{Entry, Kind, Syntax};
use crate::model::Span;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// Long lines seldom recur, and a server must not grow for ever.
const LONGEST_KEPT: usize = 160;
const MOST_KEPT: usize = 20_000;

/// Far below the limit on nesting, so that only a parse of the whole file has to count exactly.
const DEEPEST_LINE: usize = 500;

/// By whether it is a `case`, and by shape.
type Known = [FxHashMap<Box<[u8]>, Option<Rc<[Entry]>>>; 2];

thread_local! {
    static KNOWN: RefCell<Known> = RefCell::default();
}

/// The nodes of a line, with spans in its shape. If it ends in a colon, the last is the block that it opens, still
/// empty. None if the grammar rejects or misreads it.
pub fn nodes_of(shape: &[u8], is_case: bool) -> Option<Rc<[Entry]>> {
    if shape.len() > LONGEST_KEPT {
        return parse(shape, is_case);
    }
    KNOWN.with_borrow_mut(|known| {
        let known = &mut known[usize::from(is_case)];
        known.get(shape).cloned().unwrap_or_else(|| {
            if known.len() == MOST_KEPT {
                known.clear();
            }
            known.entry(shape.into()).or_insert(parse(shape, is_case)).clone()
        })
    })
}

fn parse(shape: &[u8], is_case: bool) -> Option<Rc<[Entry]>> {
    let (sample, from) = in_context(shape, is_case);
    let syntax = Syntax::parse(&sample).filter(|it| it.depth() <= DEEPEST_LINE && is_sound(it, &sample))?;
    let (from, len) = (from as u32, shape.len() as u32);
    let is_context = |(at, it): (usize, &Entry)| {
        at == 0 || it.span.start < from || it.kind == Kind::Decorated || (is_case && it.kind != Kind::CaseClause)
    };
    let first = syntax.entries.iter().enumerate().position(|it| !is_context(it))?;
    let entries = &syntax.entries[first..];
    let count = match shape.ends_with(b":") {
        true => entries.iter().position(|it| it.kind == Kind::Block)? + 1,
        false => entries.iter().take_while(|it| it.span.start < from + len).count(),
    };
    let relative = |it: &Entry| Entry {
        span: Span { start: (it.span.start - from).min(len - 1), end: (it.span.end - from).min(len) },
        end: (it.end - first as u32).min(count as u32),
        ..*it
    };
    Some(entries[..count].iter().map(relative).collect())
}
