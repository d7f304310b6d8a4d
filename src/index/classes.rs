//! Ancestors, subclasses and fields.

use super::{Ancestor, Index, SymbolRef, UseKind};
use crate::knowledge::classes::{self, ClassFamily};
use crate::model::*;

/// An annotated attribute from which a constructor is made.
#[derive(Clone, Copy, Hash)]
pub struct Field {
    pub symbol: SymbolRef,
    /// The `field(…)` or `Field(…)` call, if the value is one.
    pub options: Option<ExprId>,
    pub default: FieldDefault,
    pub is_in_constructor: bool,
    pub is_keyword_only: bool,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum FieldDefault {
    Required,
    Value(ExprId),
    Factory(ExprId),
}

impl Index {
    /// The class and those of its ancestors that lie in the repository.
    pub fn classes_above(&self, class: SymbolRef) -> impl DoubleEndedIterator<Item = SymbolRef> + '_ {
        self.lineage(class)
            .iter()
            .filter_map(|ancestor| if let Ancestor::Class(class) = ancestor { Some(*class) } else { None })
    }

    /// Whether `symbol` is a variable that holds a class made by a call, such as `Point = namedtuple(…)`.
    pub fn is_made_class(&self, symbol: SymbolRef) -> bool {
        let values = self[symbol].value.map_or(&[][..], |value| self.meaning(symbol.file, value));
        super::resolve::is_made_class(self.module(symbol.file), &self[symbol], values)
    }

    pub fn external_bases(&self, class: SymbolRef) -> impl Iterator<Item = &str> {
        self.lineage(class)
            .iter()
            .filter_map(|ancestor| if let Ancestor::External(name) = ancestor { Some(&**name) } else { None })
    }

    pub fn subclasses(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let bases = self.graph.uses_of(class).iter().filter(|found| found.kind == UseKind::Subclassed);
        let mut found: Vec<_> = bases
            .filter_map(|found| found.user())
            .filter(|&user| user != class && self.classes_above(user).any(|it| it == class))
            .collect();
        found.dedup();
        found
    }

    /// The method called `name` that `class` defines or inherits from the repository.
    pub fn method(&self, class: SymbolRef, name: &str) -> Option<SymbolRef> {
        let defined = self
            .classes_above(class)
            .find_map(|it| Some(SymbolRef { id: self[it.file].definition(Some(it.id), name)?, ..it }));
        defined.filter(|&method| self[method].kind.is_function())
    }

    /// The methods that `class` or its `impl` blocks define.
    pub fn methods(&self, class: SymbolRef) -> Vec<SymbolRef> {
        let holders = std::iter::once(class).chain(self.impls_of(class));
        let members = holders.flat_map(|it| self.module(it.file).members(it.id).map(move |id| SymbolRef { id, ..it }));
        members.filter(|&it| self[it].kind.is_function() && !self[it].is_local).collect()
    }

    /// The framework that makes `class` what it is, by a decorator or a base.
    pub fn family(&self, class: SymbolRef) -> Option<&'static ClassFamily> {
        let decorators =
            self[class].decorators.iter().filter_map(|&decorator| self.decorator_name(class.file, decorator));
        decorators.chain(self.external_bases(class)).find_map(classes::family_of)
    }

    /// The fields of a dataclass, pydantic model or the like, inherited ones first.
    pub fn fields(&self, class: SymbolRef) -> Vec<Field> {
        let mut fields: Vec<Field> = Vec::new();
        let mut positions = rustc_hash::FxHashMap::default();
        for holder in
            self.classes_above(class).rev().filter(|&it| self.family(it).is_some_and(|family| family.has_fields))
        {
            let module = self.module(holder.file);
            let is_true = |call: &Call, keyword: &str, wanted: &str| {
                module.keyword_arg(call, keyword).is_some_and(|it| module.source(it) == wanted)
            };
            let mut are_keyword_only = self.family(holder).is_some_and(|family| family.is_keyword_only)
                || self[holder]
                    .decorators
                    .iter()
                    .filter_map(|&it| module.as_call(it))
                    .any(|call| is_true(call, "kw_only", "True"));
            for id in module.members(holder.id).filter(|&id| module[id].kind == SymbolKind::Attribute) {
                let Some(annotation) = module[id].annotation.map(|it| module.source(it)) else { continue };
                are_keyword_only |= annotation.ends_with("KW_ONLY");
                let is_hidden = module[id].short_name().starts_with('_')
                    && self.family(holder).is_some_and(|family| family.is_keyword_only);
                if is_hidden
                    || annotation.ends_with("KW_ONLY")
                    || annotation.split('[').next().is_some_and(|it| it.ends_with("ClassVar"))
                {
                    continue;
                }
                let is_options =
                    |call: &&Call| self.external(holder.file, call.callee).is_some_and(classes::is_field_maker);
                let options = module[id].value.and_then(|value| module.as_call(value)).filter(is_options);
                let default = match options {
                    None => module[id].value.map(FieldDefault::Value),
                    Some(call) => {
                        let factory =
                            ["default_factory", "factory"].iter().find_map(|name| module.keyword_arg(call, name));
                        let value = module.arg(call, 0, "default").filter(|&it| module.source(it) != "...");
                        factory.map(FieldDefault::Factory).or(value.map(FieldDefault::Value))
                    }
                };
                let field = Field {
                    symbol: SymbolRef { id, ..holder },
                    options: options.map(|call| call.expr),
                    default: default.unwrap_or(FieldDefault::Required),
                    is_in_constructor: !options.is_some_and(|call| is_true(call, "init", "False")),
                    is_keyword_only: are_keyword_only || options.is_some_and(|call| is_true(call, "kw_only", "True")),
                };
                match *positions.entry(module[id].short_name()).or_insert(fields.len()) {
                    position if position < fields.len() => fields[position] = field,
                    _ => fields.push(field),
                }
            }
        }
        fields
    }

    /// The default of a field, as code.
    pub fn field_default(&self, field: &Field) -> Option<String> {
        let module = self.module(field.symbol.file);
        match field.default {
            FieldDefault::Required => None,
            FieldDefault::Value(value) => Some(module.quote(value)),
            FieldDefault::Factory(factory) => Some(match module[factory].kind {
                ExprKind::Lambda(value) => module.quote(value),
                _ => format!("{}()", module.quote(factory)),
            }),
        }
    }

    /// The `description` given to a field's `Field(…)`.
    pub fn field_description(&self, field: &Field) -> Option<String> {
        let module = self.module(field.symbol.file);
        module.message(module.keyword_arg(module.as_call(field.options?)?, "description")?)
    }
}
