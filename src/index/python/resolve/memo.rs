//! Memoises recursive questions, so that no answer depends on which member of a cycle was asked first.
//!
//! A question that depends on itself sees an empty answer there. What was worked out from that empty answer holds only
//! for this way into the cycle, so it is dropped once the cycle's first question is answered. Cycles are found as in
//! Tarjan's algorithm for strongly connected components.

use crate::prelude::*;
use std::hash::Hash;

const NO_CYCLE: usize = usize::MAX;

pub struct Memo<Q, A> {
    /// Each answer, with the number of the earliest open question that it rests on. None once it is dropped.
    answers: IndexMap<Q, Option<(A, usize)>>,
    /// The positions of the answered questions of the cycles that are still open.
    provisional: Vec<usize>,
    /// The earliest open question that the current one rests on so far.
    earliest: usize,
    asked: usize,
    depth_left: usize,
}

/// A question that is being answered.
pub struct Frame {
    position: usize,
    number: usize,
    provisional_before: usize,
    outer_earliest: usize,
}

impl<Q: Copy + Eq + Hash, A: Clone + Default> Memo<Q, A> {
    pub fn new(deepest: usize, expected_questions: usize) -> Self {
        Memo {
            answers: IndexMap::with_capacity_and_hasher(expected_questions, Default::default()),
            provisional: Vec::new(),
            earliest: NO_CYCLE,
            asked: 0,
            depth_left: deepest,
        }
    }

    /// The answer, or else a frame to give to [`Memo::finish`]. Beyond the depth limit, the answer is empty.
    pub fn begin(&mut self, question: Q) -> Result<A, Frame> {
        let entry = self.answers.entry(question);
        let (position, known) = (entry.index(), entry.or_default());
        if let Some((answer, rests_on)) = known {
            self.earliest = self.earliest.min(*rests_on);
            return Ok(answer.clone());
        } else if self.depth_left == 0 {
            return Ok(A::default());
        }
        (self.asked, self.depth_left) = (self.asked + 1, self.depth_left - 1);
        *known = Some((A::default(), self.asked));
        let outer_earliest = std::mem::replace(&mut self.earliest, NO_CYCLE);
        Err(Frame { position, number: self.asked, provisional_before: self.provisional.len(), outer_earliest })
    }

    pub fn finish(&mut self, frame: Frame, answer: A) -> A {
        self.depth_left += 1;
        self.answers[frame.position] = Some((answer.clone(), self.earliest));
        self.provisional.extend((self.earliest != NO_CYCLE).then_some(frame.position));
        if self.earliest == frame.number {
            self.provisional.drain(frame.provisional_before..).for_each(|member| self.answers[member] = None);
            self.earliest = NO_CYCLE;
        }
        self.earliest = self.earliest.min(frame.outer_earliest);
        answer
    }
}
