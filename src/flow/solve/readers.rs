//! The tasks that wait for each cell to grow, as linked lists in one vector. There are millions, and most have one task.

use super::values::TaskId;

/// A packed [`Link`].
#[derive(Clone, Copy, Default)]
pub struct ReaderList(u32);

#[derive(Clone, Copy)]
enum Link {
    Empty,
    /// The earliest task of a list takes no entry.
    First(TaskId),
    /// A position in `Readers::entries`.
    Entry(u32),
}

impl ReaderList {
    fn new(link: Link) -> ReaderList {
        ReaderList(match link {
            Link::Empty => 0,
            Link::First(task) => task * 2 + 1,
            Link::Entry(at) => (at + 1) * 2,
        })
    }

    fn link(self) -> Link {
        match self.0 {
            0 => Link::Empty,
            odd if odd % 2 == 1 => Link::First(odd / 2),
            even => Link::Entry(even / 2 - 1),
        }
    }
}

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
        let link = match (list.link(), self.unused.link()) {
            (Link::Empty, _) => Link::First(task),
            (Link::First(latest), _) if latest == task => return,
            (Link::Entry(at), _) if self.entries[at as usize].0 == task => return,
            (_, Link::Entry(at)) => {
                self.unused = std::mem::replace(&mut self.entries[at as usize], (task, *list)).1;
                Link::Entry(at)
            }
            _ => {
                self.entries.push((task, *list));
                Link::Entry(self.entries.len() as u32 - 1)
            }
        };
        *list = ReaderList::new(link);
    }

    /// Empties the list, and gives its tasks in the order in which they were added.
    pub fn drain(&mut self, list: &mut ReaderList) -> impl Iterator<Item = TaskId> {
        while let Link::Entry(at) = list.link() {
            let (task, before) = std::mem::replace(&mut self.entries[at as usize], (0, self.unused));
            self.drained.push(task);
            self.unused = std::mem::replace(list, before);
        }
        let first = if let Link::First(task) = std::mem::take(list).link() { Some(task) } else { None };
        first.into_iter().chain(self.drained.drain(..).rev())
    }
}
