//! Patterns: the names that they bind, and the variants and constants that they name.

use super::lower::{Lowering, span};
use crate::model::*;
use syn::Pat;

impl Lowering<'_, '_> {
    pub fn part(&mut self, part: Part) -> PartId {
        self.module.parts.push(part);
        PartId::new(self.module.parts.len() as u32 - 1)
    }

    /// Binds each name in `pattern` to the matching part of the value `of`.
    pub fn pattern(&mut self, pattern: &Pat, of: PartId) {
        match pattern {
            // By convention, a capitalised name is a variant or a constant, not a binding.
            Pat::Ident(node)
                if node.subpat.is_none() && self.slice(span(&node.ident)).starts_with(char::is_uppercase) =>
            {
                self.leaf(span(&node.ident), ExprKind::Name(None));
            }
            Pat::Ident(node) => {
                self.bind(span(&node.ident), Source::Part(of));
                node.subpat.iter().for_each(|(_, inner)| self.pattern(inner, of));
            }
            Pat::Type(node) => {
                let declared = self.written_type(&node.ty);
                let whole = self.part(Part::Whole(declared));
                self.pattern(&node.pat, whole);
            }
            Pat::Reference(syn::PatReference { pat, .. }) | Pat::Paren(syn::PatParen { pat, .. }) => {
                self.pattern(pat, of)
            }
            Pat::Guard(node) => {
                self.pattern(&node.pat, of);
                self.expr(&node.guard);
            }
            Pat::Or(node) => node.cases.iter().for_each(|case| self.pattern(case, of)),
            Pat::Path(node) => drop(self.path(node.qself.as_ref(), &node.path, false)),
            Pat::Tuple(node) => self.by_position(&node.elems, |position| Part::Position(of, position)),
            Pat::TupleStruct(node) => {
                let (path, _) = self.path(node.qself.as_ref(), &node.path, false);
                self.by_position(&node.elems, |position| Part::Field { of, path, name: position.to_string() });
            }
            Pat::Struct(node) => {
                let path = self.path_type(node.qself.as_ref(), &node.path, span(&node.path));
                for field in &node.fields {
                    let part = self.part(Part::Field { of, path, name: self.slice(span(&field.member)).to_owned() });
                    self.pattern(&field.pat, part);
                }
            }
            Pat::Slice(slice) => {
                let each = self.part(Part::Each(of));
                let is_rest = |item: &Pat| matches!(item, Pat::Ident(node) if node.subpat.as_ref().is_some_and(|(_, inner)| matches!(**inner, Pat::Rest(_))));
                slice.elems.iter().for_each(|item| self.pattern(item, if is_rest(item) { of } else { each }));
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
