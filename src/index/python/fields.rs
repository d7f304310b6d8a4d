//! The fields from which dataclasses, attrs, pydantic and the like make a constructor.

use crate::index::{Index, SymbolRef};
use crate::knowledge::classes::{self, ClassFamily};
use crate::model::*;
use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Field {
    pub symbol: SymbolRef,
    /// The `field(…)` or `Field(…)` call, if the value is one.
    pub options: Option<ExprId>,
    pub default: FieldDefault,
    pub is_in_constructor: bool,
    pub is_keyword_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldDefault {
    Required,
    Value(ExprId),
    Factory(ExprId),
    /// The result of this method, as with attrs' `@name.default`.
    Method(SymbolId),
}

impl Index {
    /// The fields of `class`, inherited ones first.
    pub fn fields(&self, class: SymbolRef) -> Vec<Field> {
        let mut fields = IndexMap::default();
        let with_fields = |holder: SymbolRef| Some((holder, self.family(holder).filter(|family| family.has_fields)?));
        let Some((last, last_family)) = self.classes_above(class).find_map(with_fields) else { return Vec::new() };
        // attrs and dataclasses do not see each other's fields.
        let holders = self.classes_above(class).rev().filter_map(with_fields);
        for (holder, family) in holders.filter(|(_, family)| family.is_attrs() == last_family.is_attrs()) {
            for field in self.own_fields(holder, family) {
                // A field that is declared again keeps its place, except in attrs.
                if family.is_attrs() {
                    fields.shift_remove(self[field.symbol].short_name());
                }
                fields.insert(self[field.symbol].short_name(), field);
            }
        }
        // Only the classic attrs decorator makes inherited fields keyword-only too.
        let are_keyword_only =
            self.has_decorator(last, classes::is_classic_attrs) && self.class_option(last, "kw_only") == Some("True");
        fields.values_mut().for_each(|field| field.is_keyword_only |= are_keyword_only);
        fields.into_values().collect()
    }

    /// A keyword argument of one of the class's decorators, as written.
    pub fn class_option(&self, class: SymbolRef, keyword: &str) -> Option<&str> {
        let module = self.module(class.file);
        let mut calls = self[class].decorators.iter().filter_map(|&decorator| module.as_call(decorator));
        calls.find_map(|call| Some(module.source(module.keyword_arg(call, keyword)?)))
    }

    fn own_fields(&self, holder: SymbolRef, family: &ClassFamily) -> Vec<Field> {
        let module = self.module(holder.file);
        let class_has = |keyword: &str, wanted: &str| self.class_option(holder, keyword) == Some(wanted);
        let options_of = |id: SymbolId| {
            let annotated = module[id]
                .annotation
                .filter(|&whole| module.last_name(module.without_subscript(whole)) == Some("Annotated"));
            let mut calls = chain(module[id].value, annotated.into_iter().flat_map(|whole| module.subtree(whole)))
                .filter_map(|expr| module.as_call(expr));
            calls.find(|call| self.external(holder.file, call.callee).is_some_and(classes::is_field_maker))
        };
        let attributes = || module.members(holder.id).filter(|&id| module[id].kind == SymbolKind::Attribute);
        // In these cases attrs finds fields by their `field()` calls alone, not by annotations.
        let goes_by_calls = family.is_attrs()
            && !class_has("auto_attribs", "True")
            && (class_has("auto_attribs", "False")
                || self.has_decorator(holder, classes::is_classic_attrs)
                || attributes().any(|id| module[id].annotation.is_none() && options_of(id).is_some()));
        let mut are_keyword_only = family.is_keyword_only || class_has("kw_only", "True");
        let mut fields = Vec::new();
        for id in attributes() {
            let (annotation, options) = (module[id].annotation.map(|expr| module.source(expr)), options_of(id));
            let is_separator = annotation.is_some_and(|text| text.ends_with("KW_ONLY"));
            are_keyword_only |= is_separator;
            let is_annotated =
                annotation.and_then(|text| text.split('[').next()).is_some_and(|name| !name.ends_with("ClassVar"));
            let is_hidden = family.is_keyword_only
                && (module[id].short_name().starts_with('_') || module[id].short_name() == "model_config");
            let is_field = if goes_by_calls { options.is_some() } else { is_annotated && !is_separator && !is_hidden };
            let option = |keyword| Some(module.source(module.keyword_arg(options?, keyword)?));
            let symbol = SymbolRef { id, ..holder };
            fields.extend(is_field.then(|| Field {
                symbol,
                options: options.map(|call| call.expr),
                default: self.declared_default(symbol, options, family).unwrap_or(FieldDefault::Required),
                is_in_constructor: option("init") != Some("False"),
                is_keyword_only: option("kw_only").map_or(are_keyword_only, |value| value == "True"),
            }));
        }
        fields
    }

    fn declared_default(&self, field: SymbolRef, options: Option<&Call>, family: &ClassFamily) -> Option<FieldDefault> {
        let module = self.module(field.file);
        let of_value = |value: ExprId| {
            let is_factory =
                |call: &&Call| matches!(self.external(field.file, call.callee), Some("attr.Factory" | "attrs.Factory"));
            let factory = module.as_call(value).filter(is_factory).filter(|call| call.args.len() == 1);
            factory.map_or(FieldDefault::Value(value), |call| FieldDefault::Factory(call.args[0].value))
        };
        let Some(call) = options.filter(|call| self[field].value.is_none_or(|value| value == call.expr)) else {
            return self[field].value.map(of_value);
        };
        let by_method = || {
            let decorator = format!("{}.default", self[field].short_name());
            let mut methods = module.members(self[field].parent.filter(|_| family.is_attrs())?);
            methods.find(|&id| module[id].decorators.iter().any(|&expr| module.source(expr) == decorator))
        };
        let factory = ["default_factory", "factory"].iter().find_map(|name| module.keyword_arg(call, name));
        let value = module.arg(call, 0, "default");
        let value = value.filter(|&value| {
            module.source(value) != "..." && !matches!(module.last_name(value), Some("NOTHING" | "MISSING"))
        });
        factory.map(FieldDefault::Factory).or(value.map(of_value)).or_else(|| by_method().map(FieldDefault::Method))
    }

    /// The name of the constructor's parameter for `field` of a class in `family`. None if that is not certain.
    pub fn field_parameter(&self, field: &Field, family: &ClassFamily) -> Option<&str> {
        let (module, name) = (self.module(field.symbol.file), self[field.symbol].short_name());
        let options = field.options.and_then(|expr| module.as_call(expr));
        match options.and_then(|call| module.keyword_arg(call, "alias")) {
            Some(alias) if family.is_attrs() => self.constant_text(field.symbol.file, alias),
            // A name with two leading underscores is mangled first.
            None if family.is_attrs() => Some(name.trim_start_matches('_')).filter(|_| !name.starts_with("__")),
            _ => Some(name).filter(|_| field.options.is_none_or(|expr| !module.source(expr).contains("alias"))),
        }
    }

    /// The default of a field, as code.
    pub fn field_default(&self, field: &Field) -> Option<String> {
        let module = self.module(field.symbol.file);
        match field.default {
            FieldDefault::Required => None,
            FieldDefault::Value(value) => Some(module.quote(value)),
            FieldDefault::Method(id) => Some(format!("self.{}()", module[id].short_name())),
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
