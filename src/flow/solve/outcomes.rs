//! What the last run of each task called.

use super::values::{ChoiceId, FrameId, TaskId};
use crate::index::SymbolRef;
use crate::knowledge::calls::RowId;
use smallvec::SmallVec;

/// How a call gets to its target.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Route {
    /// The outermost library on the way.
    pub library: Option<RowId>,
    pub choice: ChoiceId,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Invocation {
    /// None for a lambda.
    pub target: Option<SymbolRef>,
    pub frame: Option<FrameId>,
    pub route: Route,
}

#[derive(Default)]
pub struct Outcome {
    pub invocations: SmallVec<[Invocation; 1]>,
    /// The functions that it gave to a library's row.
    pub given: Vec<(SymbolRef, RowId)>,
    pub has_target: bool,
    /// It may call more than a limit let through.
    pub is_incomplete: bool,
}

/// Most tasks have one of these two outcomes, which they share.
const NO_CALL: u32 = 0;
const ONLY_LIBRARIES: u32 = 1;

pub struct Outcomes {
    /// By task, a position in `all`.
    positions: Vec<u32>,
    all: Vec<Outcome>,
}

impl Outcomes {
    pub fn with_capacity(tasks: usize) -> Outcomes {
        let mut all = Vec::with_capacity(tasks / 4);
        all.extend([Outcome::default(), Outcome { has_target: true, ..Outcome::default() }]);
        Outcomes { positions: Vec::with_capacity(tasks), all }
    }

    pub fn add_task(&mut self) {
        self.positions.push(NO_CALL);
    }

    pub fn of(&self, task: TaskId) -> &Outcome {
        &self.all[self.positions[task as usize] as usize]
    }

    /// The task's outcome, which from now on it does not share.
    pub fn own(&mut self, task: TaskId) -> &mut Outcome {
        let position = &mut self.positions[task as usize];
        if *position <= ONLY_LIBRARIES {
            self.all.push(Outcome { has_target: *position == ONLY_LIBRARIES, ..Outcome::default() });
            *position = self.all.len() as u32 - 1;
        }
        &mut self.all[*position as usize]
    }

    /// Leaves `new` empty, with its room.
    pub fn replace(&mut self, task: TaskId, new: &mut Outcome) {
        let (has_target, is_incomplete) = (std::mem::take(&mut new.has_target), std::mem::take(&mut new.is_incomplete));
        let is_common = new.invocations.is_empty() && new.given.is_empty() && !is_incomplete;
        if is_common && self.positions[task as usize] <= ONLY_LIBRARIES {
            self.positions[task as usize] = if has_target { ONLY_LIBRARIES } else { NO_CALL };
        } else {
            let (invocations, given) = (SmallVec::from_slice(&new.invocations), std::mem::take(&mut new.given));
            *self.own(task) = Outcome { invocations, given, has_target, is_incomplete };
            new.invocations.clear();
        }
    }
}
