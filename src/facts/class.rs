//! A class, or a type or trait with its `impl` blocks. Each language fills the fields that it has.

use super::docs::{Doc, DocReference, Passage};
use super::function::{Expression, FunctionFacts};
use crate::facts::prelude::*;

#[derive(Default, Serialize)]
pub struct ClassFacts<'c> {
    /// The class, and then its `impl` blocks in this file. Only the blocks, if the type is defined elsewhere.
    pub definitions: Vec<SymbolId>,
    pub methods: Vec<FunctionFacts<'c>>,
    pub bases: Vec<Named<'c>>,
    /// For a class that a call makes, the called function as written.
    pub made_by: Option<String>,
    pub prose: Vec<Passage<'c>>,
    pub references: Vec<DocReference<'c>>,
    /// The docstring's sections, other than prose and attributes.
    pub doc: Docstring,
    /// The parameters of an `__init__` that is made from the fields, as code.
    pub constructor: Option<Vec<String>>,
    pub attributes: Vec<Attribute<'c>>,
    /// Each ancestor in the repository, with the methods and attributes that the class inherits from it.
    pub ancestors: Vec<(SymbolName<'c>, Vec<SymbolName<'c>>)>,
    /// The type that the `impl` blocks are for, if another file defines it.
    pub defined_as: Option<SymbolName<'c>>,
    /// The traits of the repository that those blocks implement.
    pub traits_added: Vec<SymbolName<'c>>,
    pub supertraits: Vec<Named<'c>>,
    /// Each implemented trait, with the module of the `impl` block.
    pub traits: Vec<(Named<'c>, ModuleName<'c>)>,
    /// For a trait, each implementing type as written, with its `impl` block.
    pub implementors: Vec<Named<'c>>,
    pub methods_elsewhere: Vec<Method<'c>>,
    pub members: Vec<Member<'c>>,
}

#[derive(Serialize)]
pub struct Attribute<'c> {
    /// The limits of a field, such as `≤ 99`.
    pub bounds: Option<String>,
    pub name: String,
    pub annotation: Option<String>,
    pub documented_types: Vec<String>,
    pub field_default: Option<String>,
    /// The distinct values assigned to it, unless it is a field. None stands for a value such as a tuple's item.
    pub values: Vec<Option<Expression>>,
    pub descriptions: Vec<String>,
    /// The methods that change it, each with whether it assigns rather than alters it.
    pub setters: Vec<(SymbolName<'c>, bool)>,
    /// No code here or in an ancestor has it.
    pub is_only_documented: bool,
    /// `__init__` takes a parameter of this name, and no other method changes it.
    pub is_init_parameter: bool,
}

/// A method in an `impl` block of another file.
#[derive(Serialize)]
pub struct Method<'c> {
    pub name: SymbolName<'c>,
    pub trait_name: Option<String>,
    pub summary: Option<String>,
}

/// A field, a variant, or an associated constant or type.
#[derive(Serialize)]
pub struct Member<'c> {
    pub id: SymbolId,
    pub header: String,
    pub doc: Option<Doc<'c>>,
    /// Its own, without those of its type.
    pub gates: &'c [String],
    /// Each with whether it is a method under the same heading.
    pub changed_by: Vec<(SymbolName<'c>, bool)>,
}

impl<'c> ClassFacts<'c> {
    pub(super) fn new(cx: &Context<'c>, heading: &Heading, methods: Vec<FunctionFacts<'c>>) -> Self {
        let (module, class) = (cx.module, &cx.module[heading.symbols[0]]);
        let bases = heading.symbols.iter().flat_map(|&id| &module[id].bases).filter(|base| base.keyword.is_none());
        let base = |base: &Argument| Named {
            code: module.quote(base.value),
            symbol: cx.index.symbol(cx.file, base.value).map(|base| cx.name(base)),
        };
        let maker = class.value.filter(|_| class.kind != SymbolKind::Class);
        ClassFacts {
            definitions: heading.symbols.clone(),
            methods,
            bases: bases.map(base).collect(),
            made_by: maker.map(|value| module.quote(module.without_call(value))),
            ..ClassFacts::default()
        }
    }
}
