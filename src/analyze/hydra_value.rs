//! The values of Hydra's command line, which are like those of YAML's flow style, with fewer spellings.

use crate::model::Data;
use crate::prelude::*;

const DEEPEST_NESTING: usize = 100;

/// Splits at the commas outside brackets and quotes.
pub fn split(text: &str) -> Vec<&str> {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    let is_separator = |c: char| {
        match (c, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            ('\\', _) => is_escaped = true,
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) => quote = Some(open).filter(|&open| open != c),
            ('[' | '{' | '(', _) => depth += 1,
            (']' | '}' | ')', _) => depth = depth.saturating_sub(1),
            _ => return c == ',' && depth == 0,
        }
        false
    };
    text.split(is_separator).collect()
}

/// The error says why Hydra would not take it as one value.
pub fn parse(text: &str) -> Result<Data, String> {
    if split(text).len() > 1 {
        return Err(format!("`{text}` is a sweep over several values; give one, or a list in brackets"));
    }
    parse_within(text, 0)
}

fn parse_within(text: &str, depth: usize) -> Result<Data, String> {
    let text = text.trim();
    let inside = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
    let parts = |inner| split(inner).into_iter().filter(move |_| !str::trim(inner).is_empty());
    if depth > DEEPEST_NESTING {
        Err(format!("a value is nested more than {DEEPEST_NESTING} levels deep"))
    } else if let Some(inner) = inside('[', ']') {
        parts(inner).map(|item| parse_within(item, depth + 1)).try_collect().map(Data::List)
    } else if let Some(inner) = inside('{', '}') {
        let entry = |entry: &str| {
            let (key, value) = entry.split_once(':').ok_or_else(|| format!("`{entry}` lacks a `:`"))?;
            Ok((key.trim().to_owned(), parse_within(value, depth + 1)?))
        };
        parts(inner).map(entry).try_collect().map(Data::Map)
    } else if let Some(inner) = inside('"', '"').or(inside('\'', '\'')) {
        Ok(Data::Text(inner.replace(&format!("\\{}", &text[..1]), &text[..1])))
    } else {
        Ok(scalar(text))
    }
}

fn scalar(text: &str) -> Data {
    let (lower, digits) = (text.to_ascii_lowercase(), text.replace('_', ""));
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let has_leading_zero = unsigned.starts_with('0') && unsigned[1..].starts_with(|c: char| c.is_ascii_digit());
    let is_number = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') && !has_leading_zero;
    match lower.as_str() {
        "null" => Data::Null,
        "true" | "false" => Data::Bool(lower == "true"),
        _ if is_number && let Ok(number) = digits.parse() => Data::Int(number),
        _ if (is_number || unsigned.eq_ignore_ascii_case("inf"))
            && let Ok(number) = digits.parse() =>
        {
            Data::Float(number)
        }
        _ => Data::Text(text.replace("\\,", ",").replace("\\ ", " ").replace("\\=", "=")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn values_are_typed_as_hydra_types_them() {
        let parsed = parse("[1_000, 1e-3, yes, 010, NULL, 'a,b', {k: True}]").unwrap();
        assert_eq!(parsed.to_json(), serde_json::json!([1000, 0.001, "yes", "010", null, "a,b", {"k": true}]));
        assert!(parse("1,2").unwrap_err().contains("sweep"));
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]
        #[test]
        fn quoted_text_is_itself_and_splitting_loses_nothing(text in "[a-z0-9é ,:\\[\\]{}'\"]{0,12}") {
            prop_assert_eq!(split(&text).join(","), text.clone());
            let _ = parse(&text);
            let plain = text.replace('"', "");
            prop_assert_eq!(parse(&format!("\"{plain}\"")), Ok(Data::Text(plain)));
        }
    }
}
