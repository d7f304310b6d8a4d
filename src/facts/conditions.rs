//! The branches that lead to some code.

use crate::facts::prelude::*;
#[derive(PartialEq, Eq, Hash, Serialize)]
pub enum Branch {
    Test(Term),
    /// A `cfg` attribute on a statement or a block.
    Gate(String),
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
        let branches = module.without_implied(conditions).iter().filter_map(branch).collect();
        Conditions { language: module.language, branches }
    }

    /// With the gates around `offset` inside its function.
    pub(super) fn at(module: &Module, offset: u32, conditions: &[Condition]) -> Conditions {
        let start = module.owner_at(offset).map_or(offset, |function| module[function].header.end);
        let inside = slice_by_key(&module.gates, (start, offset + 1), |gate| gate.span.start);
        let gates =
            inside.iter().filter(|gate| offset < gate.span.end).map(|gate| Branch::Gate(gate.condition.clone()));
        let mut found = Conditions::new(module, conditions);
        found.branches.splice(..0, gates);
        found
    }

    pub(super) fn of_block(module: &Module, block: BlockId) -> Conditions {
        Conditions::new(module, &module.conditions(block))
    }

    /// The tests of some of the branches, as one expression.
    pub fn conjunction(&self, range: impl std::slice::SliceIndex<[Branch], Output = [Branch]>) -> Option<String> {
        let branches = self.branches[range].iter();
        Term::all(
            self.language,
            branches.filter_map(|branch| if let Branch::Test(term) = branch { Some(term) } else { None }),
        )
    }
}
