//! Patterns: the names that they bind, and the variants and constants that they name.

use super::lower::{Lowering, span};
use crate::model::*;
use syn::Pat;

impl Lowering<'_, '_> {
    pub fn part(&mut self, part: Part) -> PartId {
        self.module.parts.push(part);
        PartId(self.module.parts.len() as u32 - 1)
    }

    /// Binds each name in `pattern` to the matching part of the value `of`.
    pub fn pattern(&mut self, pattern: &Pat, of: PartId) {
        match pattern {
            // By convention, a capitalised name is a variant or a constant, not a binding.
            Pat::Ident(it) if it.subpat.is_none() && self.slice(span(&it.ident)).starts_with(char::is_uppercase) => {
                self.leaf(span(&it.ident), ExprKind::Name(None));
            }
            Pat::Ident(it) => {
                self.bind(span(&it.ident), Source::Part(of));
                it.subpat.iter().for_each(|(_, inner)| self.pattern(inner, of));
            }
            Pat::Type(it) => {
                let declared = self.written_type(&it.ty);
                let whole = self.part(Part::Whole(declared));
                self.pattern(&it.pat, whole);
            }
            Pat::Reference(syn::PatReference { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.pattern(pat, of)
            }
            Pat::Guard(it) => {
                self.pattern(&it.pat, of);
                self.expr(&it.guard);
            }
            Pat::Or(it) => it.cases.iter().for_each(|case| self.pattern(case, of)),
            Pat::Path(it) => drop(self.path(it.qself.as_ref(), &it.path, false)),
            Pat::Tuple(it) => self.by_position(&it.elems, |position| Part::Position(of, position)),
            Pat::TupleStruct(it) => {
                let (path, _) = self.path(it.qself.as_ref(), &it.path, false);
                self.by_position(&it.elems, |position| Part::Field { of, path, name: position.to_string() });
            }
            Pat::Struct(it) => {
                let path = self.path_type(it.qself.as_ref(), &it.path, span(&it.path));
                for field in &it.fields {
                    let part = self.part(Part::Field { of, path, name: self.slice(span(&field.member)).to_owned() });
                    self.pattern(&field.pat, part);
                }
            }
            Pat::Slice(it) => {
                let each = self.part(Part::Each(of));
                let is_rest = |item: &Pat| matches!(item, Pat::Ident(it) if it.subpat.as_ref().is_some_and(|(_, it)| matches!(**it, Pat::Rest(_))));
                it.elems.iter().for_each(|item| self.pattern(item, if is_rest(item) { of } else { each }));
            }
            _ => {}
        }
    }

    fn by_position<'p>(&mut self, items: impl IntoIterator<Item = &'p Pat>, part_at: impl Fn(u32) -> Part) {
        let mut is_counted = true;
        for (item, position) in items.into_iter().zip(0..) {
            is_counted &= !matches!(item, Pat::Rest(_));
            let part = self.part(if is_counted { part_at(position) } else { Part::Unknown });
            self.pattern(item, part);
        }
    }
}
