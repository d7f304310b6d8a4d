//! Look-ups of `impl` blocks, traits, fields and doc links.

use crate::index::{FileId, Index, SymbolRef, Use, Value};
use crate::model::*;
use crate::prelude::*;

impl Index {
    /// The repository type that an `impl` block is for.
    pub fn implemented_type(&self, block: SymbolRef) -> Option<SymbolRef> {
        let written = self[block].annotation.filter(|_| self[block].form() == Form::Impl)?;
        self.meaning(block.file, written).first()?.instance_of()
    }

    /// Whether `block` is for any type with one of the repository's traits, as in `impl<T: Read> Read for &T`.
    pub fn is_blanket_impl(&self, block: SymbolRef) -> bool {
        let is_bound =
            |own: SymbolRef| self[own].form() == Form::Trait && self[own].short_name() != self[block].short_name();
        self.implemented_type(block).is_some_and(is_bound) && !self[block].bases.is_empty()
    }

    /// Whether a trait declares `method` without a body.
    pub fn is_required(&self, method: SymbolRef) -> bool {
        self.parent(method).is_some_and(|holder| self[holder].form() == Form::Trait)
            && !self.module(method.file).slice(self[method].span).ends_with('}')
    }

    /// The repository trait that a base of an `impl` block or trait names.
    pub fn own_trait(&self, file: FileId, base: &Argument) -> Option<SymbolRef> {
        if let ExprKind::Type { path, .. } = self.module(file)[base.value].kind {
            self.symbol(file, path)
        } else {
            None
        }
    }

    pub fn own_traits(&self, holder: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        self[holder].bases.iter().filter_map(move |base| self.own_trait(holder.file, base))
    }

    /// The resolved links in the doc comment of `subject`, or of the file, by path.
    pub fn doc_links(&self, file: FileId, subject: Option<SymbolId>) -> impl Iterator<Item = (&str, &Value)> {
        let (links, order) = (&self.module(file).doc_links, |id: Option<SymbolId>| id.map_or(u32::MAX, |id| id.get()));
        let first = links.partition_point(|(id, _)| order(*id) < order(subject));
        let later = links[first..].iter().zip(&self.meanings_of(file).doc_links[first..]);
        let own = later.take_while(move |((id, _), _)| *id == subject);
        own.filter_map(|((_, path), target)| Some((&**path, target.as_ref()?)))
    }

    fn blocks_naming(&self, named: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        self.graph.uses_of(named).iter().filter_map(Use::user).filter(|&user| self[user].form() == Form::Impl).dedup()
    }

    /// The `impl` blocks of a type, in any file.
    pub fn impls_of(&self, own: SymbolRef) -> Vec<SymbolRef> {
        self.blocks_naming(own).filter(|&block| self.implemented_type(block) == Some(own)).collect()
    }

    pub fn implementors(&self, own_trait: SymbolRef) -> Vec<SymbolRef> {
        self.blocks_naming(own_trait).filter(|&block| self.own_traits(block).any(|other| other == own_trait)).collect()
    }

    /// The functions that assign `field` or a part of it, borrow it mutably, or call a method such as `push` on it.
    pub fn mutations_of(&self, field: SymbolRef) -> impl Iterator<Item = &Use> {
        self.graph.uses_of(field).iter().filter(|found| {
            let (module, mut place) = (self.module(found.file), found.expr);
            while let Some(parent) = module[place].parent.filter(|_| !module.is_target(place)) {
                match module[parent].kind {
                    ExprKind::Attribute { name, .. } if module.call_of(parent).is_some() => {
                        return crate::knowledge::rust::is_mutator(module.slice(name));
                    }
                    ExprKind::Attribute { .. } => place = parent,
                    ExprKind::Index { object, .. } if object == place => place = parent,
                    ExprKind::Through(_) => return module.source(parent).starts_with("&mut "),
                    _ => return false,
                }
            }
            module.is_target(place)
        })
    }
}
