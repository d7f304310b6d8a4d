use crate::facts::Declaration;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Removed,
    Changed,
    Added,
}

#[derive(Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    /// Code or settings that worked before can now fail.
    pub breaking: bool,
    /// A symbol's name or a configuration key; None for a whole module.
    pub symbol: Option<String>,
    /// Markdown.
    pub description: String,
    #[serde(skip)]
    pub is_public: bool,
}

impl Change {
    /// Only a change to a public symbol can break anything.
    pub fn of(kind: ChangeKind, symbol: &Declaration, breaks: bool, description: String) -> Change {
        let (is_public, symbol) = (symbol.is_public, Some(symbol.name.to_owned()));
        Change { kind, breaking: breaks && is_public, symbol, description, is_public }
    }
}

#[derive(Serialize)]
pub struct FileChange {
    pub path: String,
    /// `api` or `config`.
    pub area: &'static str,
    #[serde(flatten)]
    pub change: Change,
}
