//! The entry of a class, or of a type or trait with its `impl` blocks.

use super::docs::{self, entry_cells, section};
use super::{function, routes, users};
use crate::model::Form;
use crate::page::prelude::*;

/// A constructor with more parameters than this, all in the table of attributes, says little more than the table.
const MOST_REPEATED_FIELDS: usize = 5;

#[derive(Serialize)]
pub struct View {
    #[serde(flatten)]
    entry: function::View,
    /// Fenced; made from the fields, where the class has no `__init__`.
    constructor: Option<String>,
    attributes: Option<Table>,
    methods: Vec<function::View>,
}

pub fn view(page: &Page, class: &ClassFacts) -> View {
    let (link, symbol, doc) = (&page.link, &page.facts[class.definitions[0]], &class.doc);
    let links = &page.links(&class.references);
    // An inherited attribute of which only the setter is known stands under that method.
    let says_something = |it: &&Attribute| {
        class.ancestors.is_empty()
            || it.annotation.is_some()
            || !it.descriptions.is_empty()
            || it.values.len() <= 2 && !it.values.is_empty()
            || it.field_default.is_some()
            || it.is_only_documented
    };
    let rows = class
        .attributes
        .iter()
        .filter(says_something)
        .map(|attribute| (attribute.is_init_parameter, attribute_row(attribute, links)));
    let (stored, rows): (Vec<_>, Vec<_>) = rows.partition(|(is_parameter, [name, types, value, meaning, _])| {
        *is_parameter && value == name && types.is_empty() && meaning.is_empty()
    });
    let points: Vec<String> = if symbol.declaration.form == Form::Impl {
        let defined =
            |own: SymbolName| format!("**Defined** in {}: {}.", link.module(own.module), link.symbol_as(own.name, own));
        chain(class.defined_as.map(defined), labelled("Implements", link.symbols(&class.traits_added), 8)).collect()
    } else {
        let stored = stored.into_iter().map(|(_, [name, ..])| name);
        let points = chain!(
            docs::public_name(symbol),
            routes::points(page, class.definitions[0]),
            docs::defined_when(symbol),
            docs::deprecation(page, symbol),
            ancestry(page, class, symbol),
            traits(page, class),
            methods_elsewhere(page, class),
            introduced("**Stores** these arguments of `__init__` as attributes:", stored, 15),
            section("Returns", &doc.returns, links),
            section("Yields", &doc.yields, links),
            section("Documented to raise", &doc.raises, links),
            users::points(page, symbol),
        );
        points.collect()
    };
    let repeats_table = |parameters: &[String]| {
        let is_own = |text: &String| class.attributes.iter().any(|it| text.split([':', '=']).next() == Some(&it.name));
        parameters.len() > MOST_REPEATED_FIELDS && parameters.iter().all(|it| it == "self" || it == "*" || is_own(it))
    };
    let constructor = |parameters: &Vec<String>| match parameters.join(", ") {
        line if line.len() < 80 => page.fenced(&format!("def __init__({line})")),
        _ => page.fenced(&format!("def __init__(\n    {},\n)", parameters.join(",\n    "))),
    };
    let shown_constructor = class.constructor.as_ref().filter(|it| !(page.is_brief() && repeats_table(it)));
    let is_told = |(_, [name, types, _, meaning, setters]): &(bool, [String; 5])| {
        let is_it = |text: &String| {
            text.split(':').next() == Some(name.trim_matches('`')) && text.contains(types.trim_matches('`'))
        };
        meaning.is_empty()
            && setters.is_empty()
            && shown_constructor.is_some_and(|parameters| parameters.iter().any(is_it))
    };
    let rows = if rows.iter().all(is_told) { Vec::new() } else { rows };
    let attributes = Table::new(
        ["Attribute", "Type", "Value", "Set by", "Meaning"],
        rows.into_iter().map(|(_, [name, types, value, meaning, setters])| [name, types, value, setters, meaning]),
        15,
    );
    View {
        entry: function::View {
            name: code(symbol.name.name),
            signature: page
                .fenced(&class.definitions.iter().map(|&id| &page.facts[id].declaration.signature).unique().join("\n")),
            doc: docs::prose(page, &class.prose, links),
            facts: points.into_iter().map(|point| page.compact(point)).collect(),
            source: page.at_definition("source", class.definitions[0]),
            has_line_link: link.catalog.has_line_links,
            parameters: Table::new(
                ["Parameter", "Type", "Meaning"],
                doc.params.iter().map(|entry| entry_cells(entry, links)),
                usize::MAX,
            ),
        },
        constructor: shown_constructor.map(constructor),
        attributes: attributes.or_else(|| members(page, symbol.declaration.form, &class.members)),
        methods: class.methods.iter().map(|method| function::view(page, method)).collect(),
    }
}

fn attribute_row(attribute: &Attribute, links: &Links) -> [String; 5] {
    let annotation = chain(&attribute.annotation, &attribute.bounds).map(|annotation| short_code(annotation, 80));
    let abbreviated = |value: &Expression| match &value.call {
        Some((callee, _)) if value.code.len() > 80 => short_code(&format!("{callee}(…)"), 60),
        Some(_) => code(&value.code),
        _ => short_code(&value.code, 60),
    };
    let values: Option<Vec<String>> = attribute.values.iter().map(|value| value.as_ref().map(abbreviated)).collect();
    let assigned = values.map(|values| values.into_iter().unique().collect_vec()).filter(|values| values.len() <= 2);
    let assigned = assigned.map(|values| values.join(" or "));
    // A constructor is expected to set it, so alone it goes without saying.
    let is_usual = matches!(attribute.setters[..], [(only, _)] if only.short() == "__init__");
    let setters = attribute.setters.iter().filter(|_| !is_usual);
    let setter = |&(method, assigns): &(SymbolName, bool)| code(method.short()) + &optional(!assigns, " (changes it)");
    let absent = attribute.is_only_documented.then(|| "nothing here: only the docstring names it".to_owned());
    [
        code(&attribute.name),
        annotation.chain(attribute.documented_types.iter().map(|text| cell_blocks(text, links))).join("<br>"),
        attribute.field_default.as_ref().map(|default| short_code(default, 80)).or(assigned).unwrap_or_default(),
        attribute.descriptions.iter().map(|text| cell_blocks(text, links)).join("<br>"),
        setters.map(setter).chain(absent).join(", "),
    ]
}

fn ancestry(page: &Page, class: &ClassFacts, symbol: &SymbolFacts) -> impl Iterator<Item = String> {
    let link = &page.link;
    let inherited = class.ancestors.iter().filter_map(|(base, methods)| {
        // A class may inherit hundreds, so no link is made only to be dropped.
        let members =
            methods.iter().map(|&member| if page.is_brief() { code(member.short()) } else { link.short(member) });
        introduced(&format!("**Inherits** from {}:", link.symbol(*base)), members, 8)
    });
    let others = class.ancestors.iter().filter(|(_, methods)| methods.is_empty()).map(|(base, _)| link.symbol(*base));
    let subclasses = symbol.subclasses.iter().filter(|subclass| page.facts.module.is_test || !subclass.module.is_test);
    chain!(
        inherited,
        labelled("Derives from", others, 6),
        labelled_users("Subclassed by", subclasses.map(|&subclass| link.symbol(subclass)), 3)
    )
}

fn traits(page: &Page, class: &ClassFacts) -> impl Iterator<Item = String> {
    let link = &page.link;
    let written = |named: &Named| {
        named.symbol.map_or_else(|| short_code(&named.code, 80), |symbol| link.symbol_as(&named.code, symbol))
    };
    let implemented = |(named, module): &(Named, ModuleName)| {
        written(named) + &optional(!link.is_own(*module), format!(" (in {})", link.module(*module)))
    };
    let declared = |is_provided: bool| {
        let is_it =
            move |role: &TraitRole| matches!(role, TraitRole::Declares { has_body, .. } if *has_body == is_provided);
        let methods = class.methods.iter().filter(move |method| method.trait_role.as_ref().is_some_and(is_it));
        methods.map(|method| link.short(page.facts[method.main].name))
    };
    let namesakes = class.implementors.iter().counts_by(|named| &named.code);
    let implementor = |named: &Named| {
        let place =
            named.symbol.filter(|_| namesakes[&named.code] > 1).map(|it| format!("in {}", code(it.module.path)));
        written(named) + &bracketed(place)
    };
    chain!(
        labelled("Requires", class.supertraits.iter().map(written), 8),
        labelled("Implements", class.traits.iter().map(implemented).unique(), 8),
        labelled("Required methods:", declared(false), 12),
        labelled("Provided methods:", declared(true), 12),
        labelled("Implementors:", class.implementors.iter().map(implementor).unique(), 8),
    )
}

fn methods_elsewhere(page: &Page, class: &ClassFacts) -> impl Iterator<Item = String> {
    let lines = class.methods_elsewhere.iter().map(|Method { name, trait_name, summary }| {
        let of_trait = bracketed(trait_name.as_ref().map(|name| format!("of {}", short_code(name, 60))));
        let summary = prefixed(": ", summary.as_deref().map(inline));
        (name.module, format!("\n  - {}{of_trait}{summary}", page.link.symbol_as(name.name, *name)))
    });
    let by_module = grouped(lines).into_iter();
    by_module.map(|(module, lines)| format!("**Methods in** {}:{}", page.link.module(module), lines.concat()))
}

fn members(page: &Page, form: Form, members: &[Member]) -> Option<Table> {
    let row = |Member { id, header, doc, gates, changed_by }: &Member| {
        let meaning =
            chain(doc.iter().map(|doc| page.doc_cell(doc)), gate_phrase(*gates).map(|gates| capitalised(&gates) + "."))
                .join("<br>");
        let changers = changed_by
            .iter()
            .map(|&(function, is_own)| if is_own { page.link.short(function) } else { page.link.symbol(function) });
        [page.at_definition(&short_code(header, 160), *id), meaning, abridged(changers, 6)]
    };
    let title = match form {
        Form::Enum => "Variant or member",
        Form::Struct | Form::Union => "Field or member",
        _ => "Member",
    };
    Table::new([title, "Meaning", "Changed by"], members.iter().map(row), 20)
}
