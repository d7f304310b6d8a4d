//! Parses YAML, keeping line numbers and comments. The only user of granit-parser.

use crate::model::{Data, DataEntry, DataFile, Problem, paste_artefact};
use crate::prelude::*;
use granit_parser::{Event, Parser, ScalarStyle, Span, Tag};
use std::rc::Rc;

const DEEPEST_NESTING: usize = 100;
/// Aliases can make a small file expand without bound.
const MOST_VALUES: usize = 1_000_000;
/// Limits the total size of the flattened entries: their full keys, comments and values.
const MOST_BYTES: usize = 16 << 20;

/// Reads the first document. A file whose root is not a mapping has no entries.
pub fn analyze(text: &str) -> DataFile {
    let entries = read(text).and_then(|(root, comments)| {
        let mut flattener = Flattener { comments, entries: Vec::new(), bytes: 0 };
        root.iter().try_for_each(|root| flattener.add(root, ""))?;
        Ok(flattener.entries)
    });
    match entries {
        Ok(entries) => DataFile { entries, package: package_header(text), ..DataFile::default() },
        Err(Fault::Limit(problem)) => DataFile::refused(problem),
        Err(Fault::Syntax(problem)) => DataFile { problem: Some(problem), ..DataFile::default() },
    }
}

fn package_header(text: &str) -> Option<String> {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut header = lines.map_while(|line| line.strip_prefix('#')?.trim_start().strip_prefix('@'));
    header.find_map(|line| Some(line.strip_prefix("package")?.trim().to_owned()))
}

enum Fault {
    Syntax(Problem),
    Limit(Problem),
}

fn check_limits(line: u32, values: usize, depth: usize, bytes: usize) -> Result<(), Fault> {
    let limit = match () {
        _ if values > MOST_VALUES => format!("{MOST_VALUES} keys and values"),
        _ if depth > DEEPEST_NESTING => format!("{DEEPEST_NESTING} levels"),
        _ if bytes > MOST_BYTES => format!("{} MiB", MOST_BYTES >> 20),
        _ => return Ok(()),
    };
    let message =
        format!("more than {limit} once aliases are expanded; simplify the file, or exclude it in libdoc.toml");
    Err(Fault::Limit(Problem::at(line, message)))
}

/// Reads one value, as given on a command line.
pub fn parse_value(text: &str) -> Result<Data, Problem> {
    let (root, _) = read(text).map_err(|(Fault::Syntax(problem) | Fault::Limit(problem))| problem)?;
    Ok(root.map_or(Data::Text(String::new()), |node| node.data()))
}

/// Cheap to clone, so an alias costs nothing until the limits have been checked.
#[derive(Clone)]
struct Node {
    line: u32,
    /// How many keys and values it holds, itself included.
    size: usize,
    depth: usize,
    /// Its length when written on one line.
    bytes: usize,
    shape: Shape,
}

#[derive(Clone)]
enum Shape {
    /// The value and its source text.
    Scalar(Rc<(Data, String)>),
    List(Rc<[Node]>),
    /// Each key, its line number and its value.
    Map(Rc<[(Rc<str>, u32, Node)]>),
}

impl Node {
    fn data(&self) -> Data {
        match &self.shape {
            Shape::Scalar(scalar) => scalar.0.clone(),
            Shape::List(items) => Data::List(items.iter().map(Node::data).collect()),
            Shape::Map(entries) => {
                Data::Map(entries.iter().map(|(key, _, node)| (key.to_string(), node.data())).collect())
            }
        }
    }

    fn written(&self) -> String {
        match &self.shape {
            Shape::Scalar(scalar) => scalar.1.clone(),
            Shape::List(items) => format!("[{}]", items.iter().map(Node::written).join(", ")),
            Shape::Map(entries) => {
                format!("{{{}}}", entries.iter().map(|(key, _, node)| format!("{key}: {}", node.written())).join(", "))
            }
        }
    }
}

/// Maps a line number to its comment's text, and whether the comment is alone on the line.
type Comments = FxHashMap<u32, (String, bool)>;

struct Open {
    line: u32,
    anchor: usize,
    is_map: bool,
    tag: Option<String>,
    items: Vec<Node>,
}

fn read(text: &str) -> Result<(Option<Node>, Comments), Fault> {
    let lines: Vec<&str> = text.lines().collect();
    let (mut comments, mut anchors) = (Comments::default(), FxHashMap::<usize, Node>::default());
    let (mut open, mut root, mut values, mut bytes) = (Vec::<Open>::new(), None, 0, 0);
    for next in Parser::new_from_str(text) {
        let (event, span) = next.map_err(|error| {
            let (line, info) = (error.marker().line(), error.info());
            let (line, cause) = paste_artefact(text, line).unwrap_or((line, &info));
            Fault::Syntax(Problem::at(line as u32, format!("not valid YAML: {cause}")))
        })?;
        let line = span.start.line() as u32;
        // A closed collection counts only as one value, since its items were already counted.
        let is_closed = matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. });
        let (node, anchor) = match event {
            Event::DocumentStart { .. } if root.is_some() => break,
            Event::Comment { value, .. } => {
                let is_alone = lines.get(line as usize - 1).is_some_and(|text| text.trim_start().starts_with('#'));
                comments.insert(line, (value.trim().to_owned(), is_alone));
                continue;
            }
            Event::SequenceStart { anchor_id, ref tag, .. } | Event::MappingStart { anchor_id, ref tag, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                open.push(Open {
                    line,
                    anchor: anchor_id,
                    is_map,
                    tag: tag.as_deref().map(tag_name),
                    items: Vec::new(),
                });
                check_limits(line, values, open.len(), bytes)?;
                continue;
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                (tagged(scalar(text, &value, style, span), tag.as_deref().map(tag_name), &value), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors
                    .get(&anchor_id)
                    .ok_or_else(|| Fault::Syntax(Problem::at(line, "an alias refers to the value that holds it")))?;
                (node.clone(), 0)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match open.pop() {
                Some(collection @ Open { anchor, .. }) => (close(collection), anchor),
                None => continue,
            },
            _ => continue,
        };
        values += if is_closed { 1 } else { node.size };
        bytes += if is_closed { 0 } else { node.bytes };
        check_limits(line, values, node.depth + open.len(), bytes)?;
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
    let Open { line, is_map, tag, items, .. } = collection;
    let size = 1 + items.iter().map(|item| item.size).sum::<usize>();
    let depth = 1 + items.iter().map(|item| item.depth).max().unwrap_or(0);
    // Each item adds two bytes, for a separator or the brackets.
    let bytes = items.iter().map(|item| item.bytes + 2).sum::<usize>().max(2);
    let shape = if is_map { Shape::Map(pair_up(&items).into()) } else { Shape::List(items.into()) };
    tagged(Node { line, size, depth, bytes, shape }, tag, "")
}

/// As it is usually written: `!!str` or `!ENV`.
fn tag_name(tag: &Tag) -> String {
    format!("{}{}", tag.handle().replace("tag:yaml.org,2002:", "!!"), tag.suffix())
}

/// A standard tag types the scalar `text`. Any other is part of the value.
fn tagged(node: Node, tag: Option<String>, text: &str) -> Node {
    let Some(tag) = tag.filter(|tag| !matches!(&**tag, "!" | "!!map" | "!!seq" | "!!python/tuple")) else {
        return node;
    };
    let data = match (&*tag, plain_scalar(text)) {
        ("!!str", _) => Data::Text(text.to_owned()),
        ("!!float", data) if let Some(number) = data.as_number() => Data::Float(number),
        ("!!int", data @ Data::Int(_)) | ("!!bool", data @ Data::Bool(_)) | ("!!null", data @ Data::Null) => data,
        _ => Data::Tagged(tag.clone()),
    };
    // Writing out what aliases expand to must wait until the limits are checked.
    let written = if node.bytes < 1000 { format!("{tag} {}", node.written()) } else { format!("{tag} …") };
    Node { size: 1, depth: 0, bytes: written.len(), shape: Shape::Scalar((data, written).into()), ..node }
}

/// Pairs keys with values. A repeated key takes its last value, and `<<` merges in what the mapping lacks.
fn pair_up(items: &[Node]) -> Vec<(Rc<str>, u32, Node)> {
    let (mut entries, mut merged) = (IndexMap::default(), Vec::new());
    for [key, value] in items.as_chunks().0 {
        let name: Rc<str> = key.data().as_text().map_or_else(|| key.written().into(), Rc::from);
        match (&*name, &value.shape) {
            ("<<", Shape::List(maps)) => merged.extend(maps.iter()),
            ("<<", _) => merged.push(value),
            _ => _ = entries.insert(name, (key.line, value.clone())),
        }
    }
    for map in merged {
        if let Shape::Map(more) = &map.shape {
            more.iter().for_each(|(name, line, node)| _ = entries.entry(name.clone()).or_insert((*line, node.clone())));
        }
    }
    entries.into_iter().map(|(name, (line, node))| (name, line, node)).collect()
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
    let (line, bytes) = (span.start.line() as u32, written.len());
    Node { line, size: 1, depth: 0, bytes, shape: Shape::Scalar((data, written).into()) }
}

/// Types a plain scalar as Python's YAML readers do, which follow YAML 1.1.
fn plain_scalar(value: &str) -> Data {
    match value {
        "" | "~" | "null" | "Null" | "NULL" => return Data::Null,
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Data::Bool(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => return Data::Bool(false),
        ".inf" | "+.inf" | ".Inf" | ".INF" => return Data::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => return Data::Float(f64::NEG_INFINITY),
        _ => {}
    }
    let unsigned = value.trim_start_matches(['-', '+']).trim_start_matches('.');
    let digits = value.replace('_', "");
    let hex = digits.strip_prefix("0x").and_then(|hex| i64::from_str_radix(hex, 16).ok());
    let octal = digits.strip_prefix('0').and_then(|octal| i64::from_str_radix(octal, 8).ok());
    let number =
        || octal.or(digits.parse().ok()).or(hex).map(Data::Int).or_else(|| digits.parse().ok().map(Data::Float));
    // YAML 1.1 counts `12:30` in sixties.
    if let Some((whole, parts)) =
        value.split_once(':').filter(|(whole, _)| whole.starts_with(|c| matches!(c, '1'..='9')))
    {
        let add = |total: i64, part: &str| {
            total.checked_mul(60)?.checked_add(part.parse::<u8>().ok().filter(|it| *it < 60 && part.len() < 3)?.into())
        };
        if let Some(number) = whole.parse().ok().and_then(|whole| parts.split(':').try_fold(whole, add)) {
            return Data::Int(number);
        }
    }
    let is_numeric = unsigned.starts_with(|first: char| first.is_ascii_digit());
    is_numeric.then(number).flatten().unwrap_or_else(|| Data::Text(value.to_owned()))
}

/// Makes an entry of each key, at any depth of mappings.
struct Flattener {
    comments: Comments,
    entries: Vec<DataEntry>,
    bytes: usize,
}

impl Flattener {
    fn add(&mut self, node: &Node, prefix: &str) -> Result<(), Fault> {
        let Shape::Map(map) = &node.shape else { return Ok(()) };
        for (name, line, value) in map.iter() {
            let (key, comment) = (format!("{prefix}{name}"), comment_of(*line, &self.comments));
            self.bytes += key.len() + comment.as_ref().map_or(0, String::len) + value.bytes;
            check_limits(*line, 0, 0, self.bytes)?;
            let item_lines = match &value.shape {
                Shape::List(items) => items.iter().map(|item| item.line).collect(),
                _ => Vec::new(),
            };
            self.entries.push(DataEntry {
                key: key.clone(),
                value: value.data(),
                written: value.written(),
                line: *line,
                item_lines,
                comment,
                is_comment_above: self.comments.get(line).is_none_or(|(text, _)| text.is_empty()),
            });
            self.add(value, &format!("{key}."))?;
        }
        Ok(())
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
