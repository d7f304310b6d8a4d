//! The tasks that wait to run. Cheap ones go first, so that a costly one finds its inputs complete and seldom runs again.

use super::values::TaskId;
use std::collections::VecDeque;

const LEVELS: usize = 4;

#[derive(Default)]
pub struct Queue {
    waiting: [VecDeque<TaskId>; LEVELS],
    /// By task.
    is_waiting: Vec<bool>,
    levels: Vec<u8>,
}

impl Queue {
    /// Tasks are numbered in the order in which they are added.
    pub fn add_task(&mut self) -> TaskId {
        self.is_waiting.push(false);
        self.levels.push(0);
        self.levels.len() as TaskId - 1
    }

    pub fn push(&mut self, task: TaskId) {
        if !std::mem::replace(&mut self.is_waiting[task as usize], true) {
            self.waiting[self.levels[task as usize] as usize].push_back(task);
        }
    }

    pub fn pop(&mut self) -> Option<TaskId> {
        let task = self.waiting.iter_mut().find_map(VecDeque::pop_front)?;
        self.is_waiting[task as usize] = false;
        Some(task)
    }

    pub fn is_costly(&self, task: TaskId) -> bool {
        self.levels[task as usize] > 0
    }

    pub fn set_cost(&mut self, task: TaskId, steps: usize) {
        self.levels[task as usize] = (steps.max(1).ilog(12) as usize).min(LEVELS - 1) as u8;
    }
}
