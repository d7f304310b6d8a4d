//! pytest's settings files, as lists of words.

use crate::index::manifest::{ini_section, lookup, parse_toml, strings};
use crate::model::*;
use crate::prelude::*;

/// pytest's settings files in order of precedence, each with its section.
pub const SETTINGS_FILES: [(&str, &str); 7] = [
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];

#[derive(Default)]
pub struct Options(BTreeMap<String, Vec<String>>);

/// Splits words as a shell does, except that pytest treats `#` as a plain character.
fn words(text: &str) -> Vec<String> {
    let split = shlex::split(&text.replace('#', "\0")).unwrap_or_default();
    split.into_iter().map(|word| word.replace('\0', "#")).collect()
}

impl Options {
    /// None if pytest would ignore the file. It never ignores one named after it, even an empty one.
    pub fn read(file_name: &str, section: &str, text: &str) -> Option<Options> {
        let options = if file_name.ends_with(".toml") {
            parse_toml(text).and_then(|document| {
                let table = lookup(&document, section)?;
                let list = |value: &toml::Value| {
                    value.as_bool().map(|flag| vec![flag.to_string()]).or(value.as_str().map(words))
                };
                let options = table.get("ini_options").unwrap_or(table).as_table()?.iter();
                let options = options.map(|(key, value)| {
                    (key.clone(), list(value).unwrap_or_else(|| strings(value).map(str::to_owned).collect()))
                });
                Some(options.collect())
            })
        } else {
            ini_section(text, section)
                .map(|options| options.into_iter().map(|(key, value)| (key, words(&value))).collect())
        };
        let mut options = options.map(Options).or_else(|| file_name.contains("pytest").then(Options::default))?;
        let overrides = ["-o", "--override-ini"].into_iter().flat_map(|flag| options.added(flag));
        let overrides: Vec<_> = overrides
            .filter_map(|option| option.split_once('='))
            .map(|(key, value)| (key.to_owned(), words(value)))
            .collect();
        options.0.extend(overrides);
        Some(options)
    }

    pub fn get(&self, key: &str) -> Option<&[String]> {
        self.0.get(key).map(Vec::as_slice)
    }

    pub fn list<'o>(&'o self, key: &str, default: &[&'o str]) -> Vec<&'o str> {
        self.get(key).map_or_else(|| default.to_vec(), |words| words.iter().map(String::as_str).collect())
    }

    /// The values that `addopts` gives a flag, as `--flag value`, `--flag=value` or `-fvalue`.
    pub fn added(&self, flag: &str) -> Vec<&str> {
        let words = self.get("addopts").unwrap_or_default();
        let value = |at: usize| match words[at].strip_prefix(flag)? {
            "" => words.get(at + 1).map(String::as_str),
            rest => rest.strip_prefix('=').or(Some(rest).filter(|_| !flag.starts_with("--"))),
        };
        (0..words.len()).filter_map(value).collect()
    }
}

/// The strings that module-level code unconditionally puts in the list `name`. None if there is no such list.
pub fn listed_strings(module: &Module, name: &str) -> Option<Vec<String>> {
    let is_list = |expr: ExprId| module.source(expr) == name && module[expr].block == MODULE_BLOCK;
    let assigned: Vec<ExprId> =
        module.writes.iter().filter(|write| is_list(write.target)).filter_map(|write| write.value).collect();
    let added = module.calls.iter().filter_map(|call| {
        let (object, method) = module.as_attribute(call.callee)?;
        module.arg(call, 0, "").filter(|_| is_list(object) && matches!(method, "append" | "extend"))
    });
    let items = assigned.iter().copied().chain(added).flat_map(|list| module.one_or_many(module.through_names(list)));
    (!assigned.is_empty()).then(|| items.filter_map(|item| module.plain_text(item)).map(str::to_owned).collect())
}
