use super::{Entry, behaviour, defined_when, function_entry, prose, signature, stray_entries, users};
use crate::analyze::{attached_comment, docstring};
use crate::index::behaviour::{Change, Changed};
use crate::index::fields::Field;
use crate::index::{Ancestor, SymbolRef};
use crate::model::*;
use crate::page::Page;
use crate::page::markdown::{cell_blocks, code, fenced, short_code};
use crate::page::outline::Heading;
use crate::page::parts::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Serialize)]
pub struct ClassEntry {
    #[serde(flatten)]
    pub(super) entry: Entry,
    /// Fenced; made from the fields, where the class has no `__init__`.
    pub(super) constructor: Option<String>,
    pub(super) attributes: Option<Table>,
    pub(super) methods: Vec<Entry>,
}

pub(in crate::page) fn class_entry(page: &Page, heading: &Heading, methods: &[Heading]) -> ClassEntry {
    if page.module.is_rust() {
        return super::item::type_entry(page, heading, methods);
    }
    let (module, class) = (page.module, page.symbol(heading.symbols[0]));
    let symbol = &page.index[class];
    let fields = page.index.fields(class);
    let init = page.index.method(class, "__init__");
    let changes: Vec<(SymbolId, Change)> = methods
        .iter()
        .flat_map(|it| &it.symbols)
        .flat_map(|&id| page.index.changes(page.symbol(id)).into_iter().map(move |change| (id, change)))
        .collect();
    let changes = grouped(
        changes
            .iter()
            .filter(|(_, change)| change.what == Changed::OwnAttribute)
            .map(|entry| (entry.1.name.as_str(), entry)),
    );
    let declared: Vec<SymbolId> = module.members(class.id).filter(|&id| !module[id].kind.is_definition()).collect();
    let names =
        distinct(declared.iter().map(|&id| module[id].short_name()).chain(changes.iter().map(|(name, _)| *name)));
    let known: Vec<&str> = names
        .iter()
        .copied()
        .chain(init.iter().flat_map(|&it| &page.index[it].params).map(|param| param.name.as_str()))
        .collect();
    let doc = symbol.doc.as_ref().map(|doc| docstring::parse(doc, &known)).unwrap_or_default();

    let is_attribute = |entry: &&DocEntry| init.is_none() && names.contains(&entry.bare_name());
    let described: Vec<&DocEntry> = doc.attributes.iter().chain(doc.params.iter().filter(is_attribute)).collect();
    let names = distinct(names.iter().copied().chain(described.iter().map(|entry| entry.bare_name())));
    let declared: FxHashMap<&str, SymbolId> = declared.iter().map(|&id| (module[id].short_name(), id)).collect();
    let changes: FxHashMap<&str, &[_]> = changes.iter().map(|(name, changes)| (*name, &changes[..])).collect();
    let by_symbol: FxHashMap<SymbolRef, &Field> = fields.iter().map(|field| (field.symbol, field)).collect();
    let attribute = |name: &str| Attribute {
        declared: declared.get(name).copied(),
        field: declared.get(name).and_then(|&id| by_symbol.get(&page.symbol(id)).copied()),
        changes: changes.get(name).copied().unwrap_or_default(),
        entries: described.iter().copied().filter(|entry| entry.bare_name() == name).collect(),
    };
    let rows = names.iter().map(|name| (*name, attribute_row(page, class, name, &attribute(name))));
    let is_stored_parameter = |(name, [title, annotation, value, meaning, _]): &(&str, [String; 5])| {
        let only_init = attribute(name).changes.iter().all(|(method, _)| module[*method].short_name() == "__init__");
        let is_parameter = init.is_some_and(|it| page.index[it].params.iter().any(|param| param.name == *name));
        value == title && annotation.is_empty() && meaning.is_empty() && only_init && is_parameter
    };
    let (stored, attributes): (Vec<_>, Vec<_>) = rows.partition(is_stored_parameter);
    let attributes = attributes.into_iter().map(|(_, row)| row).collect();
    let row = |entry: &DocEntry| {
        [code(&entry.name), entry.type_text.as_deref().map(cell_blocks).unwrap_or_default(), cell_blocks(&entry.text)]
    };
    let parameters = doc.params.iter().filter(|entry| !is_attribute(entry)).map(row).collect();

    let mut facts: Vec<String> =
        defined_when(page, class.id).into_iter().chain(behaviour::deprecation(page, class)).collect();
    facts.extend(ancestry(page, class));
    facts.extend((!stored.is_empty()).then(|| {
        format!(
            "**Stores** these arguments of `__init__` as attributes: {}",
            sentence_list(stored.iter().map(|(name, _)| code(name)), 15)
        )
    }));
    facts.extend(
        [("Returns", &doc.returns), ("Yields", &doc.yields), ("Documented to raise", &doc.raises)]
            .into_iter()
            .filter_map(|(label, entries)| stray_entries(label, entries)),
    );
    facts.extend(users::facts(page, class));
    let entry = Entry {
        name: code(&symbol.name),
        signature: fenced(module.language.tag(), &signature(module, class.id)),
        doc: prose(&doc),
        source: page.at_definition("source", class.id),
        parameters: Table::new(["Parameter", "Type", "Meaning"], parameters, usize::MAX),
        facts,
    };
    ClassEntry {
        entry,
        constructor: constructor(page, class, &fields).filter(|_| init.is_none()),
        attributes: Table::new(["Attribute", "Type", "Value", "Meaning", "Set by"], attributes, 15),
        methods: methods.iter().map(|method| function_entry(page, method)).collect(),
    }
}

struct Attribute<'a> {
    declared: Option<SymbolId>,
    field: Option<&'a Field>,
    changes: &'a [&'a (SymbolId, Change)],
    entries: Vec<&'a DocEntry>,
}

fn attribute_row(page: &Page, class: SymbolRef, name: &str, attribute: &Attribute) -> [String; 5] {
    let module = page.module;
    let declared = attribute.declared.map(|id| &module[id]);
    let field = attribute.field;
    let writes: Vec<&Write> = page.source.own_writes(class.id, name).collect();
    let annotation = declared
        .and_then(|it| it.annotation)
        .or_else(|| writes.iter().find_map(|write| write.annotation))
        .map(|it| module.quote(it));
    let documented_types = attribute
        .entries
        .iter()
        .filter_map(|it| it.type_text.as_deref())
        .filter(|text| Some(*text) != annotation.as_deref());
    let types: Vec<String> =
        annotation.iter().map(|it| short_code(it, 80)).chain(documented_types.map(cell_blocks)).collect();
    let assigned = distinct(
        writes
            .iter()
            .filter(|it| it.kind == WriteKind::Assign)
            .map(|write| write.value.map(|it| abbreviated(module, it))),
    );
    let value = match (field, declared, &assigned[..]) {
        (Some(field), ..) => page.index.field_default(field).map(|it| short_code(&it, 80)),
        (_, Some(declared), _) => declared.value.map(|it| abbreviated(module, it)),
        (.., [only]) => only.clone(),
        _ => None,
    };
    let mut meaning: Vec<String> = attribute.entries.iter().map(|entry| entry.text.clone()).collect();
    meaning.extend(declared.and_then(|it| it.doc.clone()).or_else(|| {
        writes.iter().find_map(|write| Some(crate::analyze::python::clean_doc(&module[write.doc?].value)))
    }));
    meaning.extend(field.and_then(|field| page.index.field_description(field)));
    if meaning.is_empty() {
        let first_write = writes.first().and_then(|write| module.statement_at(module[write.target].span.start));
        meaning.extend(
            declared
                .map(|it| it.span)
                .or(first_write.map(|it| it.span))
                .and_then(|span| attached_comment(module, span)),
        );
    }
    let setters = grouped(attribute.changes.iter().map(|(method, change)| (*method, change))).into_iter().map(
        |(method, changes)| {
            let link = page.link.symbol_as(module[method].short_name(), page.symbol(method));
            if changes.iter().any(|change| change.is_assigned) { link } else { format!("{link} (changes it)") }
        },
    );
    let is_inherited = || {
        page.index.classes_above(class).any(|it| {
            page.index[it.file].definition(Some(it.id), name).is_some()
                || page.index[it.file].own_writes(it.id, name).next().is_some()
        })
    };
    let only_documented = (attribute.changes.is_empty() && !is_inherited())
        .then(|| "nothing here: only the docstring names it".to_owned());
    let setters = setters.chain(only_documented);
    let meaning: Vec<String> = meaning.iter().map(|text| cell_blocks(text)).collect();
    [
        code(name),
        types.join("<br>"),
        value.unwrap_or_default(),
        meaning.join("<br>"),
        setters.collect::<Vec<_>>().join(", "),
    ]
}

fn abbreviated(module: &Module, value: ExprId) -> String {
    let text = module.quote(value);
    match module.as_call(value) {
        Some(call) if text.len() > 60 => short_code(&format!("{}(…)", module.quote(call.callee)), 60),
        _ => short_code(&text, 60),
    }
}

fn constructor(page: &Page, class: SymbolRef, fields: &[Field]) -> Option<String> {
    let (index, module) = (page.index, page.module);
    let family = index.family(class).filter(|family| family.has_fields)?;
    let is_switched_off =
        index.class_option(class, "init") == Some("False") || index.class_option(class, "these").is_some();
    // An external base may add fields of its own.
    let has_unknown_base = index.external_bases(class).any(|base| {
        crate::knowledge::classes::family_of(base).is_none()
            && !base.starts_with("typing.")
            && !base.starts_with("abc.")
            && base != "object"
    });
    if is_switched_off || has_unknown_base || fields.is_empty() || (family.is_keyword_only && fields.len() > 12) {
        return None;
    }
    let param = |field: &Field| {
        let (symbol, module) = (&index[field.symbol], index.module(field.symbol.file));
        let annotation = symbol.annotation.map(|it| match module[it].kind {
            ExprKind::Index { object, key } if module.last_name(object) == Some("InitVar") => module.quote(key),
            _ => module.quote(it),
        });
        let sign = if annotation.is_some() { " = " } else { "=" };
        let default = index.field_default(field).map(|it| format!("{sign}{it}")).unwrap_or_default();
        let annotation = annotation.map(|it| format!(": {it}")).unwrap_or_default();
        Some(format!("{}{annotation}{default}", index.field_parameter(field, family)?))
    };
    let (by_keyword, positional): (Vec<&Field>, Vec<&Field>) =
        fields.iter().filter(|field| field.is_in_constructor).partition(|field| field.is_keyword_only);
    let star = (!by_keyword.is_empty()).then(|| "*".to_owned());
    let params: Vec<String> = [Some("self".to_owned())]
        .into_iter()
        .chain(positional.into_iter().map(param))
        .chain(star.map(Some))
        .chain(by_keyword.into_iter().map(param))
        .collect::<Option<_>>()?;
    let one_line = params.join(", ");
    let params = if one_line.len() < 80 { one_line } else { format!("\n    {},\n", params.join(",\n    ")) };
    Some(fenced(module.language.tag(), &format!("def __init__({params})")))
}

fn ancestry(page: &Page, class: SymbolRef) -> Vec<String> {
    let index = page.index;
    let mut facts = Vec::new();
    let mut defined: rustc_hash::FxHashSet<&str> =
        page.module.members(class.id).map(|id| page.module[id].short_name()).collect();
    let mut plain_bases = Vec::new();
    for ancestor in index.lineage(class).iter().skip(1) {
        let Ancestor::Class(base) = *ancestor else { continue };
        let module = index.module(base.file);
        let members = module.members(base.id).filter(|&id| defined.insert(module[id].short_name()));
        let is_offered = |&id: &SymbolId| {
            let name = module[id].short_name();
            module[id].kind.is_function()
                && (!name.starts_with('_') || name.ends_with("__"))
                && !module.is_for_type_checkers(module[id].block)
        };
        let inherited: Vec<String> = members
            .filter(is_offered)
            .map(|id| page.link.symbol_as(module[id].short_name(), SymbolRef { id, ..base }))
            .collect();
        if inherited.is_empty() {
            plain_bases.push(page.link.symbol(base));
        } else {
            facts.push(format!("**Inherits** from {}: {}", page.link.symbol(base), sentence_list(inherited, 6)));
        }
    }
    if !plain_bases.is_empty() {
        facts.push(format!("**Derives from** {}", sentence_list(plain_bases, 6)));
    }
    let subclasses: Vec<String> = index
        .subclasses(class)
        .into_iter()
        .filter(|it| page.source.is_test || !index[it.file].is_test)
        .map(|it| page.link.symbol(it))
        .collect();
    if !subclasses.is_empty() {
        facts.push(format!("**Subclassed by** {}", sentence_list(subclasses, 6)));
    }
    facts
}
