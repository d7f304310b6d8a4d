//! The tasks that wait for each cell to grow, as linked lists in one vector. There are millions, and most have one task.

use super::packed::{Packed, Unpacked};
use super::values::TaskId;

/// Its only task, or else the position of its latest in `Readers::entries`.
pub type ReaderList = Packed;

#[derive(Default)]
pub struct Readers {
    /// Each task, with the list before it.
    entries: Vec<(TaskId, ReaderList)>,
    unused: ReaderList,
    drained: Vec<TaskId>,
}

impl Readers {
    pub fn with_capacity(capacity: usize) -> Self {
        Readers { entries: Vec::with_capacity(capacity), ..Readers::default() }
    }

    pub fn add(&mut self, list: &mut ReaderList, task: TaskId) {
        let link = match (list.get(), self.unused.get()) {
            (Unpacked::Empty, _) => Unpacked::One(task),
            (Unpacked::One(latest), _) if latest == task => return,
            (Unpacked::Many(at), _) if self.entries[at as usize].0 == task => return,
            (_, Unpacked::Many(at)) => {
                self.unused = std::mem::replace(&mut self.entries[at as usize], (task, *list)).1;
                Unpacked::Many(at)
            }
            _ => {
                self.entries.push((task, *list));
                Unpacked::Many(self.entries.len() as u32 - 1)
            }
        };
        *list = ReaderList::new(link);
    }

    /// Empties the list, and gives its tasks in the order in which they were added.
    pub fn drain(&mut self, list: &mut ReaderList) -> impl Iterator<Item = TaskId> {
        while let Unpacked::Many(at) = list.get() {
            let (task, before) = std::mem::replace(&mut self.entries[at as usize], (0, self.unused));
            self.drained.push(task);
            self.unused = std::mem::replace(list, before);
        }
        let first = if let Unpacked::One(task) = std::mem::take(list).get() { Some(task) } else { None };
        first.into_iter().chain(self.drained.drain(..).rev())
    }
}
