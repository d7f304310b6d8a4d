//! The branches that lead to some code.

use crate::facts::prelude::*;
#[derive(PartialEq, Eq, Hash, Serialize)]
pub enum Branch {
    Test(Term),
    /// An exception handler, with the types that it catches. None catches all.
    Handler(Option<String>),
    Case {
        subject: String,
        pattern: String,
        matches_anything: bool,
    },
}

#[derive(Default, PartialEq, Eq, Hash, Serialize)]
pub struct Conditions {
    pub language: Language,
    /// Outermost first.
    pub branches: Vec<Branch>,
}

impl Conditions {
    pub(super) fn new(module: &Module, conditions: &[Condition]) -> Conditions {
        let branch = |&condition: &Condition| match condition {
            Condition::Handles(types) => Some(Branch::Handler(types.map(|types| module.quote(types)))),
            Condition::Matches { subject, pattern } => Some(Branch::Case {
                subject: module.quote(subject),
                pattern: module.one_line(pattern),
                matches_anything: module.matches_anything(pattern),
            }),
            _ => module.term(condition).map(Branch::Test),
        };
        Conditions { language: module.language, branches: conditions.iter().filter_map(branch).collect() }
    }

    pub(super) fn of_block(module: &Module, block: BlockId) -> Conditions {
        Conditions::new(module, &module.conditions(block))
    }

    /// The tests as one expression, without those in the first `skipped` branches.
    pub fn conjunction(&self, skipped: usize) -> Option<String> {
        let branches = self.branches[skipped..].iter();
        Term::all(
            self.language,
            branches.filter_map(|branch| if let Branch::Test(term) = branch { Some(term) } else { None }),
        )
    }
}
