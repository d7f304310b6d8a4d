//! Section 5: configuration keys, sharded tensors, features, flags, environment variables and constants.

use crate::facts::sharding::{ShardedTensor, Spec};
use crate::jax::sharding::spec_text;
use crate::model::{Data, SymbolKind};
use crate::page::keys;
use crate::page::prelude::*;

#[derive(Serialize)]
pub struct View {
    features_origin: Option<String>,
    features: Option<Table>,
    /// Where the defaults are from.
    keys_origin: Option<String>,
    keys: Option<Table>,
    /// The folded rows of `keys` in short, where the reference describes them.
    more_keys: Option<String>,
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
    let validators = grouped(facts.validators.iter().map(|(function, condition)| (*function, long_code(condition))));
    let validator = |(function, conditions): (SymbolName, Vec<String>)| {
        format!("{} rejects {}.", link.short(function), first_few(conditions.into_iter(), 2))
    };
    let more_keys = facts.keys[page.described_keys()..]
        .iter()
        .map(|key| code(key.name) + &prefixed(" = ", key.declared.as_ref().and_then(keys::plain_default)));
    let keys = facts.keys.iter().map(|key| key_row(page, key));
    let picking =
        facts.keys.iter().filter(|key| key.picks_here).filter_map(|key| Some((key.name, key.declared.as_ref()?)));
    let selections = picking.flat_map(|(name, key)| keys::selections(link, name, key));
    let flags = facts.flags.iter().map(|flag| flag_row(page, flag));
    let is_logger = |constant: &Constant| {
        page.facts[constant.id]
            .declaration
            .value
            .as_ref()
            .is_some_and(|it| it.one_line.ends_with("getLogger(__name__)"))
    };
    // In a script that nothing imports, a plain variable is a step of the work and no setting.
    let is_script = page.facts.related.dependents.is_empty() && page.facts.overview.command.is_some();
    let is_temporary = |constant: &Constant| {
        let is_variable = page.facts[constant.id].declaration.kind == SymbolKind::Variable;
        page.is_brief() && is_script && is_variable && constant.callers.is_empty()
    };
    let constants = facts
        .constants
        .iter()
        .filter(|it| !(is_logger(it) || is_temporary(it)) || !it.users.is_empty())
        .map(|constant| constant_row(page, constant));
    View {
        features_origin: manifest.map(|manifest| format!("Declared in {manifest}, and switched on with `--features`.")),
        features,
        keys_origin: keys_origin(page, facts),
        keys: Table::new(["Key", "Default", "Valid values", "Meaning", "Read in"], keys, page.described_keys().min(15)),
        more_keys: non_empty(more_keys.format(", ").to_string()).map(|keys| {
            format!("More keys, which the [reference]({}) describes: {keys}.", link.page_target(CONFIG_REFERENCE))
        }),
        selections: Table::new(["Key", "Value", "Selects"], selections, 8),
        validators: List::new(validators.into_iter().map(validator), 3),
        override_example: override_example(facts),
        other_overrides: other_overrides(page, facts),
        sharded: sharded(page, &facts.sharded),
        rules_origin: facts.rules_file.map(|path| link.file_by_name(path)),
        flags: Table::new(["Flag", "Subcommand", "Default", "Choices", "Meaning"], flags, 15),
        environment: environment(page, &facts.environment),
        exports: sentence_list(codes(facts.exports.unwrap_or_default()), 20),
        constants: Table::new(["Name", "Type", "Value", "Used by", "Meaning"], constants, 15),
    }
}

fn keys_origin(page: &Page, facts: &Configuration) -> Option<String> {
    let origins = non_empty(listed(facts.origins.iter().flat_map(|origin| keys::origins(&page.link, origin))))?;
    let target = page.link.page_target(CONFIG_REFERENCE);
    let reference = format!(" See also the [reference]({target}).");
    let is_whole = page.described_keys() == facts.keys.len();
    let reference = optional(is_whole && page.link.catalog.pages.generated.contains(CONFIG_REFERENCE), reference);
    Some(format!("Declared by {origins}.{reference}"))
}

fn key_row(page: &Page, KeyReads { name, declared, is_undeclared, reads, .. }: &KeyReads) -> [String; 5] {
    let [default, range, meaning] = declared
        .as_ref()
        .map_or([if *is_undeclared { "not declared" } else { "unknown" }, "", ""].map(str::to_owned), |key| {
            keys::brief_cells(&page.link, key)
        });
    let anchor = optional(page.is_key_linked(name), format!("<a id=\"{}\"></a>", key_anchor(name)));
    let key = anchor + &code(name);
    [
        key,
        default,
        range,
        meaning,
        page.repeated(first_few(page.places(name, reads).into_iter(), if page.is_brief() { 1 } else { 3 })),
    ]
}

fn override_example(facts: &Configuration) -> Option<Example> {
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
    let caption = format!("As {} sets them:", code(paths::file_name(base)));
    Some(Example { caption, code: fenced("yaml", &lines.join("\n")) })
}

fn other_overrides(page: &Page, facts: &Configuration) -> Option<List> {
    let is_scalar = |value: &Data| !matches!(value, Data::Null | Data::List(_) | Data::Map(_));
    let key = &facts.settable.iter().find(|entry| !entry.key.contains('.') && is_scalar(&entry.value))?.key;
    let way = |&(_, prefix): &(SymbolName, Option<&str>)| match prefix {
        None => format!("{} on the command line", code(&format!("{key}=…"))),
        Some(prefix) => format!("{} in the environment", code(&format!("{prefix}{}=…", key.to_uppercase()))),
    };
    let by_function = grouped(facts.overriders.iter().map(|overrider| (overrider.0, way(overrider)))).into_iter();
    List::whole(by_function.map(|(function, ways)| format!("{} takes {}.", page.link.short(function), listed(ways))))
}

fn sharded(page: &Page, tensors: &[ShardedTensor]) -> Option<Table> {
    let most = if page.is_brief() { 2 } else { 20 };
    let row = |(axes, tensors): (String, Vec<&ShardedTensor>)| {
        let spec = match &tensors[0].spec {
            Spec::Known(spec) => code(&spec_text(spec)),
            Spec::RepeatedName => "none: a name stands twice".to_owned(),
            Spec::ComputedName => "depends on a computed name".to_owned(),
        };
        let by_owner = grouped(tensors.into_iter().map(|tensor| (tensor.place.owner_id, tensor))).into_values();
        let uses = by_owner.map(|own| {
            let subjects = own.iter().map(|tensor| short_code(&tensor.subject, 60)).unique();
            format!("{} in {}", first_few(subjects, most), page.repeated(page.place("axes", &own[0].place)))
        });
        [first_few(uses, most), short_code(&axes, 200), spec]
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
        match flag.names.first() {
            Some(first) => page.at(&code(&flag.names.join(", ")), first, &flag.place),
            None => page.at("a subcommand", "subcommand", &flag.place),
        },
        flag.commands.iter().filter(|path| !path.is_empty()).map(|path| code(&path.join(" "))).join(", "),
        if flag.is_required { "required".to_owned() } else { default.unwrap_or_default() },
        flag.choices.as_ref().map(|choices| short_code(choices, 160)).unwrap_or_default(),
        chain(flag.help.as_deref().map(inline), flag.variable.as_ref().map(|name| format!("Or from {}.", code(name))))
            .join(" "),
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

fn constant_row(page: &Page, Constant { id, doc, users, callers }: &Constant) -> [String; 5] {
    let Declaration { name, annotation, value, gates, conditions, .. } = &page.facts[*id].declaration;
    let shown =
        |code: &Option<Code>, limit| code.as_ref().map(|code| short_code(&code.one_line, limit)).unwrap_or_default();
    let links = chain(
        page.link.symbols(callers),
        users
            .iter()
            .filter(|&&user| callers.iter().all(|caller| caller.module != user))
            .map(|&user| page.link.module(user)),
    );
    [
        page.repeated(page.at_definition(&code(name), *id)),
        shown(annotation, 60),
        shown(value, 60) + &gate_phrase(*gates).map_or_else(|| when(conditions), |gates| format!(" {gates}")),
        if callers.is_empty() {
            page.repeated(first_few(links, 1))
        } else {
            page.without_own_links(first_few(links, 3))
        },
        doc.as_ref().map(|doc| page.doc_cell(doc)).unwrap_or_default(),
    ]
}
