//! Parses TOML into the entries that YAML gives too.

use crate::model::{Data, DataEntry, DataFile, Problem};
use crate::prelude::*;
use ::toml::de::{DeTable, DeValue};

pub fn analyze(text: &str) -> DataFile {
    let starts = memchr::memchr_iter(b'\n', text.as_bytes()).collect_vec();
    let line_at = |offset: usize| starts.partition_point(|&end| end < offset) as u32 + 1;
    match DeTable::parse(text) {
        Ok(table) => {
            let mut entries = Vec::new();
            add_entries(text, table.get_ref(), "", &line_at, &mut entries);
            DataFile { entries, ..DataFile::default() }
        }
        Err(error) => {
            let line = line_at(error.span().map_or(0, |span| span.start));
            DataFile {
                problem: Some(Problem::at(line, format!("not valid TOML: {}", error.message()))),
                ..DataFile::default()
            }
        }
    }
}

fn add_entries(
    text: &str,
    table: &DeTable,
    prefix: &str,
    line_at: &dyn Fn(usize) -> u32,
    entries: &mut Vec<DataEntry>,
) {
    for (name, value) in table.iter().sorted_by_key(|(name, _)| name.span().start) {
        let (key, data) = (format!("{prefix}{}", name.get_ref()), data_of(value.get_ref()));
        let is_scalar = !matches!(data, Data::List(_) | Data::Map(_));
        let source = text.get(value.span()).filter(|source| is_scalar && !source.contains('\n'));
        let after = text.get(value.span().end..).and_then(|rest| rest.lines().next()).unwrap_or_default();
        let above = text[..name.span().start].rsplit('\n').skip(1).map_while(|line| line.trim().strip_prefix('#'));
        let above = above.map(str::trim).collect_vec().into_iter().rev().join(" ");
        let beside = after.trim_start().strip_prefix('#').map(|comment| comment.trim().to_owned());
        entries.push(DataEntry {
            key: key.clone(),
            written: source.map_or_else(|| data.to_json().to_string(), str::to_owned),
            value: data,
            line: line_at(name.span().start),
            item_lines: value
                .get_ref()
                .as_array()
                .into_iter()
                .flat_map(|items| items.iter())
                .map(|item| line_at(item.span().start))
                .collect(),
            is_comment_above: beside.is_none(),
            comment: beside.or(non_empty(above)).filter(|comment| !super::docstring::is_licence(comment)),
        });
        if let DeValue::Table(inner) = value.get_ref() {
            add_entries(text, inner, &format!("{key}."), line_at, entries);
        }
    }
}

fn data_of(value: &DeValue) -> Data {
    match value {
        DeValue::String(text) => Data::Text(text.to_string()),
        DeValue::Integer(number) => {
            i64::from_str_radix(number.as_str(), number.radix()).map_or(Data::Tagged("integer".into()), Data::Int)
        }
        DeValue::Float(number) => number.as_str().parse().map_or(Data::Tagged("float".into()), Data::Float),
        DeValue::Boolean(value) => Data::Bool(*value),
        DeValue::Datetime(moment) => Data::Text(moment.to_string()),
        DeValue::Array(items) => Data::List(items.iter().map(|item| data_of(item.get_ref())).collect()),
        DeValue::Table(table) => {
            let entries = table.iter().sorted_by_key(|(name, _)| name.span().start);
            Data::Map(entries.map(|(name, value)| (name.get_ref().to_string(), data_of(value.get_ref()))).collect())
        }
    }
}
