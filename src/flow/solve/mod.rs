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
mod outcomes;
mod packed;
mod places;
mod queue;
mod readers;
mod values;

use super::hierarchy::Hierarchy;
use super::names::{Name, Names};
use super::objects::Documents;
use super::program::*;
use super::selection::Selection;
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::calls::{Libraries, RowId};
use crate::model::*;
use crate::prelude::*;
use cell::{Cells, Worth};
use classes::Construction;
pub use contents::Contents;
pub use frames::Frame;
use frames::{Context, DEEPEST_CONTEXT};
pub use outcomes::{Invocation, Outcome, Outcomes, Route};
use places::{Place, Places};
use queue::Queue;
use readers::Readers;
use smallvec::{SmallVec, smallvec};
use std::rc::Rc;
pub use values::FrameId;
use values::*;

/// Three bytes are enough: a million lines of Python take under 200,000 frames or look-ups.
#[derive(Clone, Copy)]
enum Task {
    /// Of this frame.
    Operation(U24),
    /// A position in `Solver::look_ups`.
    LookUp(U24),
}

pub struct Solution<'i> {
    pub frames: Vec<Frame<'i>>,
    pub outcomes: Outcomes,
    /// A choice's id is its position plus one.
    pub choices: Vec<Selection>,
}

struct Solver<'i> {
    index: &'i Index,
    libraries: &'i Libraries,
    programs: &'i [Program],
    method_names: &'i FxHashSet<&'i str>,
    documents: &'i Documents,
    hierarchy: &'i Hierarchy<'i>,
    names: Names<'i>,
    constructions: FxHashMap<SymbolRef, Rc<Construction>>,
    values: IndexSet<Value>,
    /// The collections whose [`Place::HoldsCallable`] is set, for a cell to ask while it changes.
    holding_callables: FxHashSet<ValueId>,
    choices: IndexSet<Selection>,
    cells: Cells,
    readers: Readers,
    places: Places,
    frames: Vec<Frame<'i>>,
    contexts: FxHashMap<(Closure, Context), FrameId>,
    /// By function, how many operations its frames for one caller or receiver have.
    operations_apart: FxHashMap<(FileId, BodyId), usize>,
    tasks: Vec<Task>,
    /// Each object and name that is looked up, with the cell for the result.
    look_ups: Vec<(ValueId, Name, CellId)>,
    outcomes: Outcomes,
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
    /// How many values it has read.
    steps: usize,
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
    names: Names<'i>,
    hierarchy: &'i Hierarchy<'i>,
    documents: &'i Documents,
    programs: &'i [Program],
) -> (Solution<'i>, Contents) {
    let operations: usize = programs.iter().flat_map(|program| &program.bodies).map(|body| body.operations.len()).sum();
    let mut solver = Solver {
        index,
        libraries,
        programs,
        method_names,
        documents,
        hierarchy,
        names,
        constructions: FxHashMap::default(),
        values: [Value::Foreign, Value::Unknown].into_iter().collect(),
        holding_callables: FxHashSet::default(),
        choices: Default::default(),
        // Room that is never used takes no memory, but a vector that moves takes it twice.
        cells: Cells::with_capacity(8 * operations),
        readers: Readers::with_capacity(16 * operations),
        places: Places::new(index, operations),
        frames: Vec::new(),
        contexts: FxHashMap::default(),
        operations_apart: FxHashMap::default(),
        tasks: Vec::with_capacity(6 * operations),
        look_ups: Vec::new(),
        outcomes: Outcomes::with_capacity(6 * operations),
        queue: Queue::default(),
        // A small program may cost more for its size than a large one.
        most_tasks: (60_000 + 4 * operations).min(200_000 + 3 * operations / 2),
        steps: 0,
        most_steps: (4_000_000 + 50 * operations).min(15_000_000 + 8 * operations),
        current: Current::default(),
    };
    // Cell 0 is the site of what has none.
    solver.cells.add_empty(1);
    for file in index.files.ids().filter(|file| !programs[file.0 as usize].bodies.is_empty()) {
        solver.add_frame(file, MODULE_BODY);
    }
    while let Some(task) = solver.queue.pop() {
        solver.run(task);
    }
    solver.finish()
}

impl<'i> Solver<'i> {
    fn finish(self) -> (Solution<'i>, Contents) {
        // The block frees the other tables before more memory is taken.
        let Solver { values, names, cells, places: Places { globals, .. }, frames, outcomes, choices, .. } = { self };
        let contents = Contents::new(values.into_iter(), &names, cells, globals, &frames);
        (Solution { frames, outcomes, choices: choices.into_iter().collect() }, contents)
    }

    fn run(&mut self, task: TaskId) {
        if self.steps > self.most_steps && self.queue.is_costly(task) {
            self.outcomes.own(task).is_incomplete = true;
            return;
        }
        // A look-up first runs within the task that asks for it.
        let outer = (std::mem::replace(&mut self.current.task, task), std::mem::take(&mut self.current.steps));
        match self.tasks[task as usize] {
            Task::Operation(frame) => {
                let frame = FrameId::new(frame.get());
                let Frame { code, first_task, attribute, .. } = self.frames[frame.index()];
                (self.current.frame, self.current.attribute) = (frame, attribute);
                self.current.entered.clear();
                self.operation(&code.operations[(task - first_task) as usize]);
                self.outcomes.replace(task, &mut self.current.outcome);
            }
            Task::LookUp(at) => {
                let (object, name, cell) = self.look_ups[at.get() as usize];
                let found = self.look_up(object, name);
                self.add(cell, &found);
            }
        }
        self.queue.set_cost(task, self.current.steps);
        self.steps += self.current.steps;
        (self.current.task, self.current.steps) = outer;
    }

    fn add_task(&mut self, task: Task) -> TaskId {
        self.tasks.push(task);
        self.outcomes.add_task();
        self.queue.add_task()
    }

    fn frame(&self) -> &Frame<'i> {
        &self.frames[self.current.frame.index()]
    }

    fn file(&self) -> FileId {
        self.frame().file
    }

    fn depth(&self) -> u8 {
        self.frame().depth
    }

    fn value(&self, held: Held) -> Value {
        self.values[held.value as usize]
    }

    fn intern(&mut self, value: Value) -> Held {
        Held::new(self.values.insert_full(value).0 as ValueId)
    }

    fn one(&mut self, value: Value) -> Set {
        smallvec![self.intern(value)]
    }

    fn cell(&mut self, place: Place) -> CellId {
        let fresh = self.cells.next_id();
        let cell = self.places.get_or(place, fresh);
        if cell == fresh {
            self.cells.add_empty(1);
            if let Place::Member(object, name) = place {
                let task = self.add_task(Task::LookUp(U24::new(self.look_ups.len() as u32)));
                self.look_ups.push((object, name, cell));
                self.run(task);
            }
        }
        cell
    }

    /// The cell's values so far. The current task runs again when there are more.
    fn read_cell(&mut self, cell: CellId) -> Set {
        let values = self.cells.values(cell);
        self.current.steps += 1 + values.len();
        self.readers.add(self.cells.readers(cell), self.current.task);
        values
    }

    fn read(&mut self, place: Place) -> Set {
        let cell = self.cell(place);
        self.read_cell(cell)
    }

    /// Whether the cell changed.
    fn add(&mut self, cell: CellId, more: &[Held]) -> bool {
        let worth = |value| match self.values[value as usize] {
            Value::Collection { .. } if self.holding_callables.contains(&value) => Worth::CollectionOfCallables,
            Value::Collection { .. } => Worth::Collection,
            _ => Worth::Other,
        };
        let has_changed = self.cells.add(cell, more, worth);
        if has_changed {
            self.readers.drain(self.cells.readers(cell)).for_each(|task| self.queue.push(task));
        }
        has_changed
    }

    /// Whether the place changed.
    fn write(&mut self, place: Place, values: &[Held]) -> bool {
        !values.is_empty() && {
            let cell = self.cell(place);
            self.add(cell, values)
        }
    }

    /// What `args` gives under this keyword.
    fn keyword(&self, args: &Arguments, keyword: &str) -> Set {
        args.by_keyword(|name| self.names.text(name) == keyword).collect()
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
