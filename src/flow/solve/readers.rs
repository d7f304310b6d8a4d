//! The tasks that wait for each cell to grow, as linked lists in one vector. There are millions, and most are short.

use super::values::TaskId;

/// The position of a list's latest entry, plus one.
#[derive(Clone, Copy, Default)]
pub struct ReaderList(u32);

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
        if list.0 > 0 && self.entries[list.0 as usize - 1].0 == task {
            return;
        }
        if self.unused.0 == 0 {
            self.entries.push(Default::default());
            self.unused.0 = self.entries.len() as u32;
        }
        let taken = self.unused;
        self.unused = std::mem::replace(&mut self.entries[taken.0 as usize - 1], (task, *list)).1;
        *list = taken;
    }

    /// Empties the list, and gives its tasks in the order in which they were added.
    pub fn drain(&mut self, list: &mut ReaderList) -> impl Iterator<Item = TaskId> {
        while list.0 > 0 {
            let (task, before) = std::mem::replace(&mut self.entries[list.0 as usize - 1], (0, self.unused));
            self.drained.push(task);
            self.unused = std::mem::replace(list, before);
        }
        self.drained.drain(..).rev()
    }
}
