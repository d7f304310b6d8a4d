//! Files that are not code: configuration, and documents and scripts that name code.

use super::Problem;
use crate::prelude::*;

/// A configuration value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Data {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    /// A value with this YAML tag, which code of the project's own turns into something.
    Tagged(String),
    List(Vec<Data>),
    Map(Vec<(String, Data)>),
}

impl Data {
    pub fn as_text(&self) -> Option<&str> {
        if let Data::Text(text) = self { Some(text) } else { None }
    }

    /// Text as it is, and anything else as JSON.
    pub fn to_text(&self) -> String {
        self.as_text().map_or_else(|| self.to_json().to_string(), str::to_owned)
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Data::Int(number) => Some(*number as f64),
            Data::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Data::Null | Data::Tagged(_) => serde_json::Value::Null,
            Data::Bool(value) => (*value).into(),
            Data::Int(value) => (*value).into(),
            Data::Float(value) => (*value).into(),
            Data::Text(value) => value.as_str().into(),
            Data::List(items) => items.iter().map(Data::to_json).collect(),
            Data::Map(entries) => entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect(),
        }
    }
}

/// One key of a configuration file. A nested mapping gives an entry for itself and one for each key in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DataEntry {
    /// The dotted path through nested mappings.
    pub key: String,
    pub value: Data,
    /// The value on one line, with scalars spelled as in the file.
    pub written: String,
    pub line: u32,
    /// For a list, the line of each item.
    pub item_lines: Vec<u32>,
    pub comment: Option<String>,
    /// The comment is above the key, so it may describe a whole group of keys.
    pub is_comment_above: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DataFile {
    pub entries: Vec<DataEntry>,
    /// From a `# @package` line at the top, which tells Hydra where the keys go.
    pub package: Option<String>,
    pub problem: Option<Problem>,
    /// The problem is a size limit or a read error, not a syntax error.
    pub is_refused: bool,
}

impl DataFile {
    pub fn refused(problem: Problem) -> DataFile {
        DataFile { problem: Some(problem), is_refused: true, ..DataFile::default() }
    }

    pub fn get(&self, key: &str) -> Option<&DataEntry> {
        self.entries.iter().rev().find(|entry| entry.key == key)
    }
}

/// A source path or module name in a document or shell script.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mention {
    pub name: String,
    pub is_module_name: bool,
    /// Whether it is the program argument of an interpreter, as in `python train.py`.
    pub is_launched: bool,
    /// The whole of that command, if it can be told where it ends.
    pub command: Option<String>,
}

/// The top of a README.
#[derive(Clone, Debug, Default)]
pub struct Introduction {
    pub title: Option<String>,
    pub lead: Option<String>,
}
