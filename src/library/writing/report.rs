//! What a run did to each page.

use crate::model::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Written,
    Unchanged,
    Moved { from: String },
    Removed,
    LeftAlone(Diagnostic),
}

/// What happened to each page, by the path shown to the user.
#[derive(Default)]
pub struct Report {
    pub outcomes: Vec<(String, Outcome)>,
    pub warnings: Vec<Diagnostic>,
}

impl Report {
    /// Reports a page that was left unchanged. `reason` must end with the remedy.
    pub fn of_page_kept(path: &str, reason: &str) -> Report {
        let outcome = Outcome::LeftAlone(Diagnostic::new(path, format!("is kept as it was, since {reason}")));
        Report { outcomes: vec![(path.to_owned(), outcome)], warnings: Vec::new() }
    }

    pub fn pages(&self, wanted: &Outcome) -> Vec<&String> {
        self.outcomes.iter().filter(|(_, outcome)| outcome == wanted).map(|(page, _)| page).collect()
    }

    /// The old and new path of each moved page.
    pub fn moved(&self) -> impl Iterator<Item = (&String, &String)> {
        self.outcomes
            .iter()
            .filter_map(|(page, outcome)| if let Outcome::Moved { from } = outcome { Some((from, page)) } else { None })
    }

    pub fn left_alone(&self) -> impl Iterator<Item = &Diagnostic> {
        self.outcomes
            .iter()
            .filter_map(|(_, outcome)| if let Outcome::LeftAlone(reason) = outcome { Some(reason) } else { None })
    }

    pub fn merge(mut self, other: Report) -> Report {
        self.outcomes.extend(other.outcomes);
        self.warnings.extend(other.warnings);
        self
    }
}
