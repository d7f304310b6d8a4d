use crate::prelude::*;
use std::fmt;

/// An error in one file, without the file's path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Hash)]
pub struct Problem {
    pub line: Option<u32>,
    pub message: String,
}

impl Problem {
    pub fn at(line: u32, message: impl Into<String>) -> Self {
        Problem { line: Some(line), message: message.into() }
    }

    pub fn whole_file(message: impl Into<String>) -> Self {
        Problem { line: None, message: message.into() }
    }

    pub fn in_file(&self, path: &str) -> Diagnostic {
        Diagnostic { path: path.to_owned(), line: self.line, message: self.message.clone() }
    }
}

/// Finds a copy-and-paste artefact at or just above the rejected `line`, which the parser's message would not name.
pub fn paste_artefact(text: &str, line: usize) -> Option<(usize, &'static str)> {
    let mut near = text.lines().zip(1..).take(line).skip(line.saturating_sub(2));
    near.find_map(|(text, number)| match text.split('#').next()? {
        code if code.starts_with("```") => Some((number, "a Markdown code fence")),
        code if code.contains('\u{a0}') => Some((number, "a no-break space (U+00A0)")),
        _ => None,
    })
}

/// A message for the user about a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub path: String,
    pub line: Option<u32>,
    pub message: String,
}

impl Diagnostic {
    pub fn new(path: &str, message: impl Into<String>) -> Self {
        Diagnostic { path: path.to_owned(), line: None, message: message.into() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.path, self.message),
            None => write!(f, "{}: {}", self.path, self.message),
        }
    }
}
