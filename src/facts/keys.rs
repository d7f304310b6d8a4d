//! Configuration keys: their defaults, valid values and readers.

use crate::config::{Family, Formula, Key, Read};
use crate::facts::prelude::*;
use std::borrow::Cow;

#[derive(Serialize)]
pub struct KeyFacts<'c> {
    pub default: Option<KeyDefault<'c>>,
    /// The field of the schema that declares it.
    pub field: Option<SymbolName<'c>>,
    pub annotation: Option<String>,
    /// What the schema allows, such as `> 0`.
    pub range: Option<String>,
    pub description: Option<String>,
    /// The functions that assign it, each with whether it always does.
    pub computed_in: Vec<(SymbolName<'c>, bool)>,
    pub formulas: Vec<KeyFormula<'c>>,
    /// The environment variable that gives it.
    pub variable: Option<String>,
    /// Each value that picks classes or functions, with those.
    pub selects: Vec<(String, Vec<SymbolName<'c>>)>,
}

#[derive(Serialize)]
pub struct KeyFormula<'c> {
    pub function: SymbolName<'c>,
    pub code: String,
    pub condition: Option<String>,
}

#[derive(Serialize)]
pub struct KeyDefault<'c> {
    pub written: String,
    /// None for a default in the schema that is no literal.
    pub value: Option<Cow<'c, Data>>,
    pub path: &'c str,
    pub origin: DefaultOrigin,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum DefaultOrigin {
    BaseFile,
    Schema,
    /// The only file that sets a key which neither the base nor the schema has.
    OtherFile,
}

impl<'c> KeyFacts<'c> {
    pub fn new(code: &'c Codebase, key: &Key) -> Self {
        let index = &code.index;
        let of_schema = || index.schema_default(key).map(Cow::Owned);
        let default = index.default_of(key).map(|default| KeyDefault {
            value: default.entry.map_or_else(of_schema, |entry| Some(Cow::Borrowed(&entry.value))),
            origin: match (key.default, default.entry) {
                (Some(_), _) => DefaultOrigin::BaseFile,
                (_, None) => DefaultOrigin::Schema,
                _ => DefaultOrigin::OtherFile,
            },
            written: default.written,
            path: default.path,
        });
        let field = key.field.map(|field| field.symbol);
        let formula = |it: &Formula| KeyFormula {
            function: code.name(it.function),
            code: it.code.clone(),
            condition: it.condition.clone(),
        };
        KeyFacts {
            default,
            field: field.map(|field| code.name(field)),
            annotation: field.and_then(|field| Some(index.module(field.file).quote(index[field].annotation?))),
            range: index.valid_range(key),
            description: index.description_of(key),
            computed_in: key.computed_in.iter().map(|&(function, always)| (code.name(function), always)).collect(),
            formulas: key.formulas.iter().map(formula).collect(),
            variable: key.variable.clone(),
            selects: key
                .selects
                .iter()
                .map(|(value, targets)| (value.clone(), code.names(targets.iter().copied())))
                .collect(),
        }
    }

    pub fn is_always_computed(&self) -> bool {
        self.computed_in.iter().any(|(_, is_always)| *is_always)
    }
}

/// What declares a configuration: a base file, a schema, or both.
#[derive(Serialize)]
pub struct ConfigOrigin<'c> {
    pub base_file: Option<&'c str>,
    pub schema: Option<SymbolName<'c>>,
    /// It is Flask's `app.config`.
    pub is_flask: bool,
    /// The loader may build a related class in place of the schema.
    pub has_variants: bool,
}

impl<'c> ConfigOrigin<'c> {
    pub(super) fn new(code: &'c Codebase, family: &Family) -> Self {
        ConfigOrigin {
            base_file: family.base.map(|base| &*code.index.data_files[base].0),
            schema: family.schema.map(|class| code.name(class)),
            is_flask: family.is_flask,
            has_variants: !family.variants.is_empty(),
        }
    }
}

#[derive(Serialize)]
pub struct KeyEntry<'c> {
    pub name: &'c str,
    pub facts: KeyFacts<'c>,
    /// The modules that read it, tests aside.
    pub readers: Vec<ModuleName<'c>>,
    pub is_read_by_schema: bool,
    pub is_unread: bool,
    pub overrides: Vec<KeyOverride<'c>>,
    /// The schema's default as written, if the base file has another.
    pub differing_default: Option<String>,
}

#[derive(Serialize)]
pub struct KeyOverride<'c> {
    pub path: &'c str,
    pub line: u32,
    pub written: &'c str,
}

impl<'c> KeyEntry<'c> {
    pub fn new(code: &'c Codebase, family: &Family, name: &'c str) -> Self {
        let (index, key) = (&code.index, &family.keys[name]);
        let overrides = key.overrides.iter().map(|&at| index.entry(at));
        let overrides = overrides.map(|(path, entry)| KeyOverride { path, line: entry.line, written: &entry.written });
        let both = key.default.zip(index.schema_default(key));
        let differs = both.is_some_and(|(at, of_schema)| !is_same(&index.entry(at).1.value, &of_schema));
        KeyEntry {
            name,
            facts: KeyFacts::new(code, key),
            readers: code.module_names(family.readers_of(name).iter().copied()),
            is_read_by_schema: key.is_read_by_schema,
            is_unread: key.is_unread,
            overrides: overrides.collect(),
            differing_default: key.field.filter(|_| differs).and_then(|field| index.field_default(&field)),
        }
    }
}

/// Every read of one key, tests included.
pub fn reads_of_key<'c>(code: &'c Codebase, family: usize, name: &str) -> Vec<Place<'c>> {
    let of_file = |file: FileId| {
        let reads = code.config().reads_in_file(file).iter().filter(|read| read.family == family && read.key == name);
        reads.map(move |read| place_of_read(code, file, read))
    };
    code.index.files.ids().flat_map(of_file).collect()
}

/// The line of the key's own name, which ends the expression.
pub(super) fn place_of_read<'c>(code: &'c Codebase, file: FileId, read: &Read) -> Place<'c> {
    code.place(file, code.index.module(file)[read.expr].span.end - 1)
}

/// Equal once a loader has converted them: `1` and `1.0`, `"none"` and null.
fn is_same(a: &Data, b: &Data) -> bool {
    let is_null =
        |data: &Data| *data == Data::Null || data.as_text().is_some_and(|text| text.eq_ignore_ascii_case("none"));
    match (a, b) {
        (Data::List(a), Data::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        _ => a == b || (is_null(a) && is_null(b)) || a.as_number().is_some_and(|number| b.as_number() == Some(number)),
    }
}
