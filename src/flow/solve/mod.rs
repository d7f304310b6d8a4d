//! Propagates values until no cell grows.
//!
//! A frame is one body in one context, with a cell for each slot and a task for each operation. A task reads cells and
//! adds to cells. It runs again whenever a cell that it read has grown, so the order of tasks does not change the result.

mod builtins;
mod calls;
mod cell;
mod classes;
mod collections;
mod contents;
mod decorators;
mod documents;
mod frames;
mod libraries;
mod members;
mod mocks;
mod operations;
mod places;
mod queue;
mod readers;
mod values;

use super::objects::Documents;
use super::program::*;
use super::selection::Selection;
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::calls::{Libraries, RowId};
use crate::model::*;
use crate::prelude::*;
use cell::Cell;
use classes::Hierarchy;
pub use contents::Contents;
pub use frames::Frame;
use frames::{Context, DEEPEST_CONTEXT};
use places::{Place, Places};
use queue::Queue;
use readers::Readers;
use smallvec::{SmallVec, smallvec};
use values::*;
pub use values::{ChoiceId, FrameId, TaskId};

#[derive(Clone, Copy)]
enum Task {
    Operation(FrameId),
    /// A position in `Solver::look_ups`.
    LookUp(u32),
}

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

/// What the last run of a task did.
#[derive(Default)]
pub struct Outcome {
    pub invocations: Vec<Invocation>,
    /// The functions that it gave to a library's row.
    pub given: Vec<(SymbolRef, RowId)>,
    pub has_target: bool,
    /// It may call more than a limit let through.
    pub is_incomplete: bool,
}

impl Outcome {
    /// Leaves `other` empty, with its room.
    fn take_from(&mut self, other: &mut Outcome) {
        self.invocations.clear();
        self.invocations.reserve_exact(other.invocations.len());
        self.invocations.append(&mut other.invocations);
        self.given = std::mem::take(&mut other.given);
        self.has_target = std::mem::take(&mut other.has_target);
        self.is_incomplete = std::mem::take(&mut other.is_incomplete);
    }
}

pub struct Solution {
    pub frames: Vec<Frame>,
    /// By task. None if it called nothing, as most do.
    pub outcomes: Vec<Option<Box<Outcome>>>,
    /// A choice's id is its position plus one.
    pub choices: Vec<Selection>,
}

struct Solver<'i> {
    index: &'i Index,
    libraries: &'i Libraries,
    programs: &'i [Program<'i>],
    method_names: &'i FxHashSet<&'i str>,
    documents: &'i Documents,
    hierarchy: Hierarchy<'i>,
    values: IndexSet<Value<'i>>,
    choices: IndexSet<Selection>,
    cells: Vec<Cell>,
    readers: Readers,
    places: Places,
    frames: Vec<Frame>,
    contexts: FxHashMap<(Closure, Context), FrameId>,
    /// By function, how many operations its frames for one caller or receiver have.
    operations_apart: FxHashMap<(FileId, BodyId), usize>,
    tasks: Vec<Task>,
    /// Each object and name that is looked up, with the cell for the result.
    look_ups: Vec<(ValueId, &'i str, CellId)>,
    outcomes: Vec<Option<Box<Outcome>>>,
    queue: Queue,
    /// No frame is made for a single caller once there are this many tasks.
    most_tasks: usize,
    /// How many values have been read. Past `most_steps`, costly tasks do not run again.
    steps: usize,
    most_steps: usize,
    current: Current,
}

/// The task that is running.
#[derive(Default)]
struct Current {
    task: TaskId,
    frame: FrameId,
    expr: ExprId,
    /// Identifies what it makes.
    site: CellId,
    may_grow: bool,
    /// As in [`Frame`].
    attribute: Option<ValueId>,
    outcome: Outcome,
    /// The callables whose call is under way, or that are not to be called again.
    entered: Vec<ValueId>,
}

pub fn solve<'i>(
    index: &'i Index,
    libraries: &'i Libraries,
    method_names: &'i FxHashSet<&'i str>,
    documents: &'i Documents,
    programs: &'i [Program<'i>],
) -> (Solution, Contents) {
    let operations: usize = programs.iter().flat_map(|program| &program.bodies).map(|body| body.operations.len()).sum();
    let mut solver = Solver {
        index,
        libraries,
        programs,
        method_names,
        documents,
        hierarchy: Hierarchy::new(index, programs),
        values: [Value::Foreign, Value::Unknown].into_iter().collect(),
        choices: Default::default(),
        // Room that is never used takes no memory, but a vector that moves takes it twice.
        cells: Vec::with_capacity(8 * operations),
        readers: Readers::with_capacity(16 * operations),
        places: Places::new(index, operations),
        frames: Vec::new(),
        contexts: FxHashMap::default(),
        operations_apart: FxHashMap::default(),
        tasks: Vec::with_capacity(6 * operations),
        look_ups: Vec::new(),
        outcomes: Vec::with_capacity(6 * operations),
        queue: Queue::default(),
        // A small program may cost more for its size than a large one.
        most_tasks: (60_000 + 4 * operations).min(200_000 + 3 * operations / 2),
        steps: 0,
        most_steps: (4_000_000 + 50 * operations).min(15_000_000 + 8 * operations),
        current: Current::default(),
    };
    // Cell 0 is the site of what has none.
    solver.cells.push(Cell::default());
    for file in index.files.ids().filter(|file| !programs[file.0 as usize].bodies.is_empty()) {
        solver.add_frame(file, MODULE_BODY);
    }
    while let Some(task) = solver.queue.pop() {
        solver.run(task);
    }
    let contents = Contents::new(solver.values.into_iter(), solver.cells, solver.places, &solver.frames);
    (
        Solution { frames: solver.frames, outcomes: solver.outcomes, choices: solver.choices.into_iter().collect() },
        contents,
    )
}

impl<'i> Solver<'i> {
    fn run(&mut self, task: TaskId) {
        let steps_before = self.steps;
        if steps_before > self.most_steps && self.queue.is_costly(task) {
            self.outcomes[task as usize].get_or_insert_default().is_incomplete = true;
            return;
        }
        self.current.task = task;
        self.current.entered.clear();
        match self.tasks[task as usize] {
            Task::Operation(frame) => {
                let operations = &self.body_of(frame).operations;
                (self.current.frame, self.current.attribute) = (frame, self.frames[frame as usize].attribute);
                self.operation(&operations[(task - self.frames[frame as usize].first_task) as usize]);
                let (new, old) = (&mut self.current.outcome, &mut self.outcomes[task as usize]);
                let is_empty =
                    new.invocations.is_empty() && new.given.is_empty() && !new.has_target && !new.is_incomplete;
                if is_empty { *old = None } else { old.get_or_insert_default().take_from(new) }
            }
            Task::LookUp(at) => {
                let (object, name, cell) = self.look_ups[at as usize];
                let found = self.look_up(object, name);
                self.add(cell, &found);
            }
        }
        self.queue.set_cost(task, self.steps - steps_before);
    }

    fn add_task(&mut self, task: Task) {
        self.queue.push_new();
        self.tasks.push(task);
        self.outcomes.push(None);
    }

    fn body_of(&self, frame: FrameId) -> &'i Body<'i> {
        let Frame { file, body, .. } = self.frames[frame as usize];
        &self.programs[file.0 as usize].bodies[body as usize]
    }

    fn file(&self) -> FileId {
        self.frames[self.current.frame as usize].file
    }

    fn depth(&self) -> u8 {
        self.frames[self.current.frame as usize].depth
    }

    fn value(&self, held: Held) -> Value<'i> {
        self.values[held.value as usize]
    }

    fn intern(&mut self, value: Value<'i>) -> Held {
        Held::new(self.values.insert_full(value).0 as ValueId)
    }

    fn one(&mut self, value: Value<'i>) -> Set {
        smallvec![self.intern(value)]
    }

    fn cell(&mut self, place: Place<'i>) -> CellId {
        let fresh = self.cells.len() as CellId;
        let cell = self.places.get_or(place, fresh);
        if cell == fresh {
            self.cells.push(Cell::default());
            if let Place::Member(object, name) = place {
                self.add_task(Task::LookUp(self.look_ups.len() as u32));
                self.look_ups.push((object, name, cell));
            }
        }
        cell
    }

    /// The cell's values so far. The current task runs again when there are more.
    fn read_cell(&mut self, cell: CellId) -> Set {
        let Cell { values, readers, .. } = &mut self.cells[cell as usize];
        self.steps += 1 + values.len();
        self.readers.add(readers, self.current.task);
        Set::from_slice(values)
    }

    fn read(&mut self, place: Place<'i>) -> Set {
        let cell = self.cell(place);
        self.read_cell(cell)
    }

    fn add(&mut self, cell: CellId, more: &[Held]) {
        let (cell, mut has_changed) = (&mut self.cells[cell as usize], false);
        for &held in more {
            has_changed |= cell.add(held, |value| matches!(self.values[value as usize], Value::Collection { .. }));
        }
        if has_changed {
            self.readers.drain(&mut cell.readers).for_each(|task| self.queue.push(task));
        }
    }

    fn write(&mut self, place: Place<'i>, values: &[Held]) {
        if !values.is_empty() {
            let cell = self.cell(place);
            self.add(cell, values);
        }
    }

    /// The union of what `step` gives for each value.
    fn each(&mut self, values: &[Held], mut step: impl FnMut(&mut Self, Held) -> Set) -> Set {
        if let [only] = values {
            return step(self, *only);
        }
        let mut all = Set::new();
        values.iter().for_each(|&held| all.extend_from_slice(&step(self, held)));
        all.sort_unstable();
        all.dedup();
        all
    }
}
