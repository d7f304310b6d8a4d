//! Section 5: configuration keys, sharded tensors, features, flags, environment variables and constants.

use crate::facts::sharding::{ShardedTensor, Spec};
use crate::jax::sharding::spec_text;
use crate::model::Data;
use crate::page::keys;
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
    features_origin: Option<String>,
    features: Option<Table>,
    /// Where the defaults are from.
    keys_origin: Option<String>,
    keys: Option<Table>,
    selections: Option<Table>,
    validators: Option<List>,
    override_example: Option<Example>,
    other_overrides: Option<List>,
    sharded: Option<Table>,
    /// The file whose rules give the specs.
    rules_origin: Option<String>,
    flags: Option<Table>,
    environment: Option<Table>,
    exports: Option<String>,
    constants: Option<Table>,
}

pub fn view(page: &Page) -> View {
    let (facts, link) = (&page.facts.configuration, &page.link);
    let features = features(page, &facts.features);
    let manifest = facts.features.first().filter(|_| features.is_some()).map(|feature| link.file(feature.manifest));
    let validator = |(function, condition): &(SymbolName, &str)| {
        format!("{} rejects {}.", link.short(*function), short_code(condition, 240))
    };
    let keys = facts.keys.iter().map(|key| key_row(page, key));
    let picking =
        facts.keys.iter().filter(|key| key.picks_here).filter_map(|key| Some((key.name, key.declared.as_ref()?)));
    let selections = picking.flat_map(|(name, key)| keys::selections(link, name, key));
    let flags = facts.flags.iter().map(|flag| flag_row(page, flag));
    let constants = facts.constants.iter().map(|constant| constant_row(page, constant));
    View {
        features_origin: manifest.map(|manifest| format!("Declared in {manifest}, and switched on with `--features`.")),
        features,
        keys_origin: keys_origin(page, facts),
        keys: Table::new(["Key", "Default", "Valid values", "Meaning", "Read in"], keys, 12),
        selections: Table::new(["Key", "Value", "Selects"], selections, 8),
        validators: List::new(facts.validators.iter().map(validator), 3),
        override_example: override_example(page, facts),
        other_overrides: other_overrides(page, facts),
        sharded: sharded(page, &facts.sharded),
        rules_origin: facts.rules_file.map(|path| link.file(path)),
        flags: Table::new(["Flag", "Subcommand", "Default", "Choices", "Meaning"], flags, 15),
        environment: environment(page, &facts.environment),
        exports: sentence_list(codes(facts.exports.unwrap_or_default()), 20),
        constants: Table::new(["Name", "Type", "Value", "Meaning", "Used by"], constants, 15),
    }
}

fn keys_origin(page: &Page, facts: &Configuration) -> Option<String> {
    let origins = non_empty(listed(facts.origins.iter().flat_map(|origin| keys::origins(&page.link, origin))))?;
    let target = page.link.page_target(CONFIG_REFERENCE);
    let reference = format!(" The [configuration reference]({target}) lists overrides and other readers.");
    let reference = optional(page.link.catalog.pages.generated.contains(CONFIG_REFERENCE), reference);
    Some(format!("Declared by {origins}.{reference}"))
}

fn key_row(page: &Page, KeyReads { name, declared, is_undeclared, reads, .. }: &KeyReads) -> [String; 5] {
    let [default, range, meaning] = declared
        .as_ref()
        .map_or([if *is_undeclared { "not declared" } else { "unknown" }, "", ""].map(str::to_owned), |key| {
            keys::cells(&page.link, key)
        });
    let key = format!("<a id=\"{}\"></a>{}", key_anchor(name), code(name));
    [key, default, range, meaning, first_few(page.places(name, reads).into_iter(), 4)]
}

fn override_example(page: &Page, facts: &Configuration) -> Option<Example> {
    let base = facts.origins.first().filter(|_| !facts.settable.is_empty())?.base_file?;
    let (mut lines, mut open): (Vec<String>, Vec<&str>) = Default::default();
    for entry in facts.settable.iter().sorted_by_key(|entry| &entry.key) {
        let parts = entry.key.split('.').collect_vec();
        let shared = open.iter().zip(&parts[..parts.len() - 1]).take_while(|(a, b)| a == b).count();
        let new_parts = parts.iter().enumerate().skip(shared);
        lines.extend(new_parts.map(|(depth, part)| format!("{}{part}:", "  ".repeat(depth))));
        lines.last_mut()?.extend([" ", &entry.written]);
        open = parts;
    }
    let caption = format!("As {} sets them:", page.link.file(base));
    Some(Example { caption, code: fenced("yaml", &lines.join("\n")) })
}

fn other_overrides(page: &Page, facts: &Configuration) -> Option<List> {
    let is_scalar = |value: &Data| !matches!(value, Data::Null | Data::List(_) | Data::Map(_));
    let key = &facts.settable.iter().find(|entry| !entry.key.contains('.') && is_scalar(&entry.value))?.key;
    List::whole(facts.overriders.iter().map(|&(function, prefix)| match (page.link.symbol(function), prefix) {
        (function, None) => format!("On the command line: {}, parsed by {function}.", code(&format!("{key}=…"))),
        (function, Some(prefix)) => {
            format!("In the environment: {}, read by {function}.", code(&format!("{prefix}{}=…", key.to_uppercase())))
        }
    }))
}

fn sharded(page: &Page, tensors: &[ShardedTensor]) -> Option<Table> {
    let row = |(axes, tensors): (String, Vec<&ShardedTensor>)| {
        let spec = match &tensors[0].spec {
            Spec::Known(spec) => code(&spec_text(spec)),
            Spec::RepeatedName => "none: a name stands twice".to_owned(),
            Spec::ComputedName => "depends on a computed name".to_owned(),
        };
        let by_owner = grouped(tensors.into_iter().map(|tensor| (tensor.place.owner_id, tensor))).into_values();
        let mut uses = by_owner.map(|own| {
            let subjects = own.iter().map(|tensor| short_code(&tensor.subject, 60)).unique();
            format!("{} in {}", listed(subjects), page.place("axes", &own[0].place))
        });
        [uses.join("<br>"), short_code(&axes, 200), spec]
    };
    let rows = grouped(tensors.iter().map(|tensor| (tensor.axes.join(", "), tensor))).into_iter().map(row);
    Table::new(["Tensors and arguments", "Logical axes", "Spec"], rows, 10)
}

fn features(page: &Page, features: &[FeatureFacts]) -> Option<Table> {
    let row = |feature: &FeatureFacts| {
        let shown = feature.gates.iter().filter(|gate| page.shows(&gate.place));
        let gates = shown.unique_by(|gate| (&gate.subject, gate.is_negated)).map(|gate| {
            page.at(&name_or_module_level(gate.subject.as_deref()), feature.name, &gate.place)
                + &optional(gate.is_negated, " (with `not`)")
        });
        let places =
            sentence_list(feature.gates_whole_file.then(|| "the whole file".to_owned()).into_iter().chain(gates), 5);
        let places = places.or(feature.is_offered_here.then(String::new))?;
        let default = match (feature.is_default, feature.is_declared) {
            (true, _) => "on",
            (_, true) => "off",
            _ => "not declared",
        };
        let enables = codes(feature.enables).join(", ");
        Some([code(feature.name), default.to_owned(), enables, inline(feature.comment), places])
    };
    let rows = features.iter().sorted_by_key(|feature| feature.name).filter_map(row);
    Table::new(["Feature", "Default", "Enables", "Meaning", "Tested for in"], rows, 15)
}

fn flag_row(page: &Page, flag: &Flag) -> [String; 5] {
    let default = flag.default.as_ref().map(|default| short_code(default, 70));
    [
        page.at(&code(&flag.names.join(", ")), &flag.names[0], &flag.place),
        flag.commands.iter().filter(|path| !path.is_empty()).map(|path| code(&path.join(" "))).join(", "),
        if flag.is_required { "required".to_owned() } else { default.unwrap_or_default() },
        flag.choices.as_ref().map(|choices| short_code(choices, 160)).unwrap_or_default(),
        flag.help.as_deref().map(inline).unwrap_or_default(),
    ]
}

fn environment(page: &Page, variables: &[EnvironmentVariable]) -> Option<Table> {
    let uses = variables.iter().filter(|variable| page.shows(&variable.place)).map(|variable| {
        let required = optional(variable.is_required, ", and must be set");
        let usage = match (variable.access, variable.value.as_ref().map(|value| short_code(&value.one_line, 90))) {
            (Access::Read, Some(fallback)) => format!("read, with the fallback {fallback}"),
            (Access::Read, None) => format!("read{required}"),
            (Access::Build, _) => format!("read when compiling{required}"),
            (Access::Write, Some(value)) => format!("written: {value}"),
            (Access::Write, None) => "changed or removed".to_owned(),
        };
        ((&variable.name, usage), &variable.place)
    });
    let rows =
        grouped(uses).into_iter().map(|((name, usage), places)| [code(name), usage, listed(page.places(name, places))]);
    Table::new(["Variable", "Use", "In"], rows, 15)
}

fn constant_row(page: &Page, Constant { id, doc, users }: &Constant) -> [String; 5] {
    let Declaration { name, annotation, value, gates, conditions, .. } = &page.facts[*id].declaration;
    let shown =
        |code: &Option<Code>, limit| code.as_ref().map(|code| short_code(&code.one_line, limit)).unwrap_or_default();
    let links = users.iter().map(|&user| page.link.module(user));
    [
        page.at_definition(&code(name), *id),
        shown(annotation, 60),
        shown(value, 100) + &gate_phrase(*gates).map_or_else(|| when(conditions), |gates| format!(" {gates}")),
        doc.as_ref().map(|doc| page.doc_cell(doc)).unwrap_or_default(),
        if users.len() > 3 { links.take(2).join(", ") + " and others" } else { listed(links) },
    ]
}
