//! Reading the TOML and INI files in which a project's tools keep their settings.

use crate::model::{Diagnostic, Problem};
use crate::prelude::*;
use configparser::ini::{Ini, IniDefault};
use toml::Value;

/// The value at a dotted `path`.
pub fn lookup<'v>(document: &'v Value, path: &str) -> Option<&'v Value> {
    path.split('.').try_fold(document, |table, key| table.get(key))
}

/// A string, or the strings in a list.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

pub fn parse_toml(text: &str) -> Option<Value> {
    text.parse().ok().map(Value::Table)
}

/// The diagnostic for a manifest that does not parse. `lost` names what the pages omit as a result.
pub fn invalid(path: &str, text: &str, error: &toml::de::Error, lost: &str) -> Diagnostic {
    let line = error.span().and_then(|span| Some(text.get(..span.start)?.matches('\n').count() as u32 + 1));
    let expected = if error.span().is_some() { "valid TOML" } else { "a valid manifest" };
    let cause = error.message().trim();
    let message = format!("is not {expected} ({cause}); its {lost} are left off the pages until it is fixed");
    Problem { line, message }.in_file(path)
}

/// Reports invalid TOML settings at the root only: nested files are often templates or deliberately invalid fixtures.
pub fn invalid_python_settings(manifests: &[(String, String)]) -> impl Iterator<Item = Diagnostic> {
    let at_root =
        manifests.iter().filter(|(path, _)| matches!(&**path, "pyproject.toml" | "pytest.toml" | ".pytest.toml"));
    at_root.filter_map(|(path, text)| Some(invalid(path, text, &text.parse::<toml::Table>().err()?, "settings")))
}

/// The options of one section. As in Python, an indented line continues a value, and only whole lines are comments.
pub fn ini_section(text: &str, section: &str) -> Option<BTreeMap<String, String>> {
    let mut dialect = IniDefault::default();
    (dialect.multiline, dialect.case_sensitive, dialect.enable_inline_comments) = (true, true, false);
    let options = Ini::new_from_defaults(dialect).read(text.to_owned()).ok()?.remove(section)?;
    Some(options.into_iter().map(|(key, value)| (key, value.unwrap_or_default())).collect())
}
