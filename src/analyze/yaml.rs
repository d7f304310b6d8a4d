//! YAML with lines and comments. The only user of granit-parser.

use crate::model::{Data, DataEntry, DataFile, Problem, pasting_fault};
use granit_parser::{Event, Parser, ScalarStyle, Span};
use rustc_hash::FxHashMap;

const DEEPEST_NESTING: usize = 100;
/// Aliases can make a small file expand without bound.
const MOST_VALUES: usize = 1_000_000;

/// Reads the first document. A file whose top is not a mapping has no entries.
pub fn analyze(text: &str) -> DataFile {
    match read(text) {
        Ok((Some(root), comments)) => {
            let mut entries = Vec::new();
            flatten(&root, "", &comments, &mut entries);
            DataFile { entries, problem: None }
        }
        Ok((None, _)) => DataFile::default(),
        Err(problem) => DataFile { entries: Vec::new(), problem: Some(problem) },
    }
}

/// Reads one value, as given on a command line.
pub fn parse_value(text: &str) -> Result<Data, Problem> {
    Ok(read(text)?.0.map_or(Data::Text(String::new()), |node| node.data()))
}

#[derive(Clone)]
struct Node {
    line: u32,
    size: usize,
    depth: usize,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    Scalar { data: Data, written: String },
    List(Vec<Node>),
    Map(Vec<(String, u32, Node)>),
}

impl Node {
    fn data(&self) -> Data {
        match &self.shape {
            Shape::Scalar { data, .. } => data.clone(),
            Shape::List(items) => Data::List(items.iter().map(Node::data).collect()),
            Shape::Map(entries) => Data::Map(entries.iter().map(|(key, _, node)| (key.clone(), node.data())).collect()),
        }
    }

    fn written(&self) -> String {
        match &self.shape {
            Shape::Scalar { written, .. } => written.clone(),
            Shape::List(items) => format!("[{}]", items.iter().map(Node::written).collect::<Vec<_>>().join(", ")),
            Shape::Map(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, _, node)| format!("{key}: {}", node.written())).collect();
                format!("{{{}}}", entries.join(", "))
            }
        }
    }
}

/// By line: the comment's text, and whether it has the line to itself.
type Comments = FxHashMap<u32, (String, bool)>;

struct Open {
    line: u32,
    anchor: usize,
    is_map: bool,
    items: Vec<Node>,
}

fn read(text: &str) -> Result<(Option<Node>, Comments), Problem> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut comments, mut anchors) = (Comments::default(), FxHashMap::<usize, Node>::default());
    let (mut open, mut root, mut values) = (Vec::<Open>::new(), None, 0);
    for next in Parser::new_from_str(text) {
        let (event, span) = next.map_err(|error| {
            let (line, info) = (error.marker().line(), error.info());
            let (line, cause) = pasting_fault(text, line).unwrap_or((line, &info));
            Problem::at(line as u32, format!("not valid YAML: {cause}"))
        })?;
        let line = span.start.line() as u32;
        let (node, anchor) = match event {
            Event::DocumentStart { .. } if root.is_some() => break,
            Event::Comment { value, .. } => {
                let is_alone = lines.get(line as usize - 1).is_some_and(|it| it.trim_start().starts_with('#'));
                comments.insert(line, (value.trim().to_owned(), is_alone));
                continue;
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                open.push(Open { line, anchor: anchor_id, is_map, items: Vec::new() });
                continue;
            }
            Event::Scalar { value, style, anchor_id, .. } => (scalar(text, &value, style, span), anchor_id),
            Event::Alias { anchor_id, .. } => {
                let node = anchors
                    .get(&anchor_id)
                    .ok_or_else(|| Problem::at(line, "an alias refers to the value that holds it"))?;
                values += node.size;
                (node.clone(), 0)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match open.pop() {
                Some(collection @ Open { anchor, .. }) => (close(collection), anchor),
                None => continue,
            },
            _ => continue,
        };
        values += 1;
        if values > MOST_VALUES || node.depth + open.len() > DEEPEST_NESTING {
            let limits = format!(
                "more than {MOST_VALUES} values or {DEEPEST_NESTING} levels once aliases are expanded; exclude the file"
            );
            return Err(Problem::at(line, limits));
        }
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(collection) => collection.items.push(node),
            None => root = Some(node),
        }
    }
    Ok((root, comments))
}

fn close(collection: Open) -> Node {
    let size = 1 + collection.items.iter().map(|item| item.size).sum::<usize>();
    let depth = 1 + collection.items.iter().map(|item| item.depth).max().unwrap_or(0);
    let shape = if collection.is_map { Shape::Map(pair_up(collection.items)) } else { Shape::List(collection.items) };
    Node { line: collection.line, size, depth, shape }
}

/// Pairs keys with values. A repeated key takes its last value, and `<<` merges in what the mapping lacks.
fn pair_up(items: Vec<Node>) -> Vec<(String, u32, Node)> {
    let (mut entries, mut merged) = (Vec::new(), Vec::new());
    let mut positions = FxHashMap::default();
    let mut items = items.into_iter();
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let name = key.data().as_text().map_or_else(|| key.written(), str::to_owned);
        match (name.as_str(), value.shape) {
            ("<<", Shape::List(maps)) => merged.extend(maps.into_iter().map(|map| map.shape)),
            ("<<", map) => merged.push(map),
            (_, shape) => {
                let entry = (name.clone(), key.line, Node { shape, ..value });
                match *positions.entry(name).or_insert(entries.len()) {
                    position if position < entries.len() => entries[position] = entry,
                    _ => entries.push(entry),
                }
            }
        }
    }
    for map in merged {
        if let Shape::Map(more) = map {
            entries.extend(more.into_iter().filter(|(name, ..)| positions.insert(name.clone(), 0).is_none()));
        }
    }
    entries
}

fn scalar(text: &str, value: &str, style: ScalarStyle, span: Span) -> Node {
    let source = span.slice(text).unwrap_or(value);
    let (data, written) = match style {
        ScalarStyle::Plain { .. } if source.is_empty() => (Data::Null, "null".to_owned()),
        ScalarStyle::Plain { .. } if !source.contains('\n') => (plain_scalar(value), value.to_owned()),
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. } if !source.contains('\n') => {
            (Data::Text(value.to_owned()), source.to_owned())
        }
        _ => (Data::Text(value.to_owned()), serde_json::Value::from(value).to_string()),
    };
    Node { line: span.start.line() as u32, size: 1, depth: 0, shape: Shape::Scalar { data, written } }
}

/// Types a plain scalar as Python's YAML readers do, which follow YAML 1.1.
fn plain_scalar(value: &str) -> Data {
    match value {
        "" | "~" | "null" | "Null" | "NULL" => return Data::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Data::Bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => return Data::Bool(false),
        _ => {}
    }
    let unsigned = value.trim_start_matches(['-', '+']).trim_start_matches('.');
    let digits = value.replace('_', "");
    let hex = digits.strip_prefix("0x").and_then(|hex| i64::from_str_radix(hex, 16).ok());
    let octal = digits.strip_prefix('0').and_then(|octal| i64::from_str_radix(octal, 8).ok());
    let number =
        || octal.or(digits.parse().ok()).or(hex).map(Data::Int).or_else(|| digits.parse().ok().map(Data::Float));
    unsigned
        .starts_with(|first: char| first.is_ascii_digit())
        .then(number)
        .flatten()
        .unwrap_or_else(|| Data::Text(value.to_owned()))
}

fn flatten(node: &Node, prefix: &str, comments: &Comments, entries: &mut Vec<DataEntry>) {
    let Shape::Map(map) = &node.shape else { return };
    for (name, line, value) in map {
        let key = format!("{prefix}{name}");
        let item_lines = match &value.shape {
            Shape::List(items) => items.iter().map(|item| item.line).collect(),
            _ => Vec::new(),
        };
        let comment = comment_of(*line, comments);
        entries.push(DataEntry {
            key: key.clone(),
            value: value.data(),
            written: value.written(),
            line: *line,
            item_lines,
            comment,
            is_comment_above: comments.get(line).is_none_or(|(text, _)| text.is_empty()),
        });
        flatten(value, &format!("{key}."), comments, entries);
    }
}

/// The comment beside a key, or else the comment lines directly above it, up to a banner.
fn comment_of(line: u32, comments: &Comments) -> Option<String> {
    if let Some((beside, _)) = comments.get(&line).filter(|(text, _)| !text.is_empty()) {
        return Some(beside.trim_start_matches('#').trim().to_owned());
    }
    let is_banner = |text: &str| ["##", "--", "==", "**"].iter().any(|rule| text.starts_with(rule));
    let above = (1..line)
        .rev()
        .map_while(|above| comments.get(&above).filter(|(text, is_alone)| *is_alone && !is_banner(text)));
    let mut lines: Vec<&str> = above.map(|(text, _)| text.as_str()).filter(|text| !text.is_empty()).collect();
    lines.reverse();
    Some(lines.join(" ")).filter(|text| !text.is_empty() && !super::docstring::is_licence(text))
}
