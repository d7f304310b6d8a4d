//! A Python class's attributes, constructor and ancestors.

use crate::analyze::python::clean_doc;
use crate::analyze::{attached_comment, docstring};
use crate::facts::class::{Attribute, ClassFacts};
use crate::facts::docs::{passages, references_of};
use crate::facts::function::Expression;
use crate::facts::prelude::*;
use crate::index::{Changed, Field};
use crate::knowledge::classes::family_of;

/// What the class's code and docstring say about one attribute.
#[derive(Default)]
struct Sources<'a> {
    declared: Option<SymbolId>,
    field: Option<&'a Field>,
    /// The method of each change, and whether the change is an assignment.
    changes: Vec<(SymbolId, bool)>,
    entries: Vec<DocEntry>,
}

pub fn complete<'c>(cx: &Context<'c>, class: SymbolRef, shared: ClassFacts<'c>) -> ClassFacts<'c> {
    let (index, module) = (cx.index, cx.module);
    let (fields, init) = (index.fields(class), index.method(class, "__init__"));
    let by_symbol: FxHashMap<SymbolRef, &Field> = fields.iter().map(|field| (field.symbol, field)).collect();
    let mut attributes: IndexMap<String, Sources> = IndexMap::default();
    for id in module.members(class.id).filter(|&id| !module[id].kind.is_definition()) {
        let sources = attributes.entry(module[id].short_name().to_owned()).or_default();
        (sources.declared, sources.field) = (Some(id), by_symbol.get(&cx.symbol(id)).copied());
    }
    for &method in shared.methods.iter().flat_map(|method| &method.definitions) {
        for change in index.changes(cx.symbol(method)).iter().filter(|change| change.what == Changed::OwnAttribute) {
            attributes.entry(change.name.clone()).or_default().changes.push((method, change.is_assigned));
        }
    }
    for &method in shared.methods.iter().flat_map(|method| &method.definitions) {
        for name in module.calls_in(method).iter().filter_map(|call| set_by_name(module, call)) {
            attributes.entry(name.to_owned()).or_default().changes.push((method, true));
        }
    }
    let parameters = init.iter().flat_map(|&init| &index[init].params).map(|param| param.name.as_str()).collect_vec();
    let known = attributes.keys().map(String::as_str).chain(parameters.iter().copied()).collect_vec();
    let mut doc = index[class].doc.as_ref().map(|doc| docstring::parse(doc, &known)).unwrap_or_default();
    // Without an `__init__`, the fields are the parameters.
    let of_fields =
        doc.params.extract_if(.., |entry| init.is_none() && attributes.contains_key(entry.bare_name())).collect_vec();
    for entry in doc.attributes.drain(..).chain(of_fields) {
        attributes.entry(entry.bare_name().to_owned()).or_default().entries.push(entry);
    }
    let attributes = attributes.into_iter().map(|(name, sources)| attribute(cx, class, name, sources, &parameters));
    ClassFacts {
        prose: passages(std::mem::take(&mut doc.prose)),
        doc,
        constructor: constructor(cx, class, &fields).filter(|_| init.is_none()),
        attributes: attributes.collect(),
        ancestors: ancestors(cx, class),
        references: references_of(cx, class),
        ..shared
    }
}

/// For a call such as `setattr(self, "name", value)`: the name, if it is a literal.
fn set_by_name<'m>(module: &'m Module, call: &Call) -> Option<&'m str> {
    match (module.last_name(call.callee)?, &call.args[..]) {
        ("__setattr__", [name, _]) => module.plain_text(name.value),
        ("setattr" | "__setattr__", [object, name, _]) => {
            module.receiver_class(object.value).and(module.plain_text(name.value))
        }
        _ => None,
    }
}

/// Whether the class may get attributes in a way that names none of them, or from code that cannot be read.
fn is_open_ended(index: &Index, class: SymbolRef) -> bool {
    let is_dynamic = |holder: SymbolRef| {
        let text = index.module(holder.file).slice(index[holder].span);
        !index[holder].decorators.is_empty() && index.family(holder).is_none()
            || ["setattr", "__getattr", "__dict__", "vars(self", "__slots__"].iter().any(|sign| text.contains(sign))
    };
    let is_known = |base: &str| {
        family_of(base).is_some() || base == "object" || base.starts_with("typing.") || base.starts_with("abc.")
    };
    index.classes_above(class).any(is_dynamic)
        || !index.external_bases(class).all(is_known)
        || !index.subclasses(class).is_empty()
}

fn attribute<'c>(cx: &Context<'c>, class: SymbolRef, name: String, sources: Sources, params: &[&str]) -> Attribute<'c> {
    let (index, module) = (cx.index, cx.module);
    let Sources { declared, field, changes, entries } = sources;
    let (declared, writes) = (declared.map(|id| &module[id]), cx.source.own_writes(class.id, &name).collect_vec());
    let annotation =
        declared.and_then(|symbol| symbol.annotation).or_else(|| writes.iter().find_map(|write| write.annotation));
    let (annotated, plain) = annotation.and_then(|expr| module.annotated_doc(expr)).unzip();
    let annotation = plain.or(annotation.map(|expr| module.quote(expr)));
    let values = match (field, declared) {
        (Some(_), _) => Vec::new(),
        (_, Some(symbol)) => vec![symbol.value],
        _ => writes.iter().filter(|write| write.kind == WriteKind::Assign).map(|write| write.value).collect(),
    };
    let mut descriptions = entries.iter().map(|entry| entry.text.clone()).collect_vec();
    let below_write = || writes.iter().find_map(|write| Some(clean_doc(module.literal(write.doc?))));
    descriptions.extend(declared.and_then(|symbol| symbol.doc.clone()).or_else(below_write));
    descriptions.extend(field.and_then(|field| index.field_description(field)));
    descriptions.extend(annotated.map(clean_doc));
    if descriptions.is_empty() {
        let first_write = || Some(module.statement_of(writes.first()?.target)?.span);
        let span = declared.map(|symbol| symbol.span).or_else(first_write);
        descriptions.extend(span.and_then(|span| attached_comment(module, span)));
    }
    let types = entries.into_iter().filter_map(|entry| entry.type_text);
    let setter = |(method, assigns): (SymbolId, Vec<bool>)| (cx.name_of(method), assigns.contains(&true));
    Attribute {
        documented_types: types.filter(|text| Some(text) != annotation.as_ref()).collect(),
        annotation,
        field_default: field.and_then(|field| index.field_default(field)),
        bounds: field.and_then(|field| index.field_bounds(field)),
        values: values.into_iter().map(|value| Some(Expression::new(module, value?))).unique().collect(),
        descriptions,
        is_only_documented: changes.is_empty()
            && index.declaring_class(class, &name).is_none()
            && !is_open_ended(index, class)
            && !module.writes.iter().any(|write| module.last_name(write.target) == Some(&name)),
        is_init_parameter: params.contains(&&*name)
            && changes.iter().all(|&(method, _)| module[method].short_name() == "__init__"),
        setters: grouped(changes).into_iter().map(setter).collect(),
        name,
    }
}

fn constructor(cx: &Context, class: SymbolRef, fields: &[Field]) -> Option<Vec<String>> {
    let index = cx.index;
    let family = index.family(class).filter(|family| family.has_fields)?;
    let is_switched_off =
        index.class_option(class, "init") == Some("False") || index.class_option(class, "these").is_some();
    // An external base may add fields of its own.
    let has_unknown_base = index.external_bases(class).any(|base| {
        family_of(base).is_none() && !base.starts_with("typing.") && !base.starts_with("abc.") && base != "object"
    });
    if is_switched_off || has_unknown_base || fields.is_empty() || (family.is_keyword_only && fields.len() > 12) {
        return None;
    }
    let param = |field: &Field| {
        let module = index.module(field.symbol.file);
        let annotation = index[field.symbol].annotation.map(|written| match module[written].kind {
            ExprKind::Index { object, key } if module.last_name(object) == Some("InitVar") => {
                format!(": {}", module.quote(key))
            }
            _ => format!(": {}", module.quote(written)),
        });
        let sign = if annotation.is_some() { " = " } else { "=" };
        let default = index.field_default(field).map(|value| format!("{sign}{value}")).unwrap_or_default();
        Some(format!("{}{}{default}", index.field_parameter(field, family)?, annotation.unwrap_or_default()))
    };
    let (by_keyword, positional): (Vec<&Field>, Vec<&Field>) =
        fields.iter().filter(|field| field.is_in_constructor).partition(|field| field.is_keyword_only);
    let star = (!by_keyword.is_empty()).then(|| Some("*".to_owned()));
    let (first, last) = (positional.into_iter().map(param), by_keyword.into_iter().map(param));
    chain!([Some("self".to_owned())], first, star, last).collect()
}

fn ancestors<'c>(cx: &Context<'c>, class: SymbolRef) -> Vec<(SymbolName<'c>, Vec<SymbolName<'c>>)> {
    let mut defined: FxHashSet<&str> = cx.module.members(class.id).map(|id| cx.module[id].short_name()).collect();
    let with_inherited = |base: SymbolRef| {
        let module = cx.index.module(base.file);
        let inherited = module.members(base.id).filter(|&id| {
            let (member, name) = (&module[id], module[id].short_name());
            defined.insert(name)
                && member.kind != SymbolKind::Class
                && (!name.starts_with('_') || name.ends_with("__"))
                && !module.is_for_type_checkers(member.block)
        });
        (cx.name(base), cx.code.names(inherited.map(|id| SymbolRef { id, ..base })))
    };
    cx.index.classes_above(class).skip(1).map(with_inherited).collect()
}
