//! The names of attributes, keywords and keys as numbers, which the solver compares and hashes without their text.

use crate::prelude::*;
use std::cell::RefCell;
use std::sync::{Mutex, PoisonError};

/// Its number depends on the order of threads, so names have no order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(pub u32);

#[derive(Default)]
pub struct Names<'i>(IndexSet<&'i str>);

impl<'i> Names<'i> {
    pub fn intern(&mut self, text: &'i str) -> Name {
        Name(self.0.insert_full(text).0 as u32)
    }

    pub fn text(&self, name: Name) -> &'i str {
        self.0[name.0 as usize]
    }
}

/// Interns the names of one file, and takes the lock once for each name.
pub struct SharedNames<'i, 'l> {
    all: &'l Mutex<Names<'i>>,
    known: RefCell<FxHashMap<&'i str, Name>>,
}

impl<'i, 'l> SharedNames<'i, 'l> {
    pub fn new(all: &'l Mutex<Names<'i>>) -> Self {
        SharedNames { all, known: RefCell::default() }
    }

    pub fn intern(&self, text: &'i str) -> Name {
        let intern = || self.all.lock().unwrap_or_else(PoisonError::into_inner).intern(text);
        *self.known.borrow_mut().entry(text).or_insert_with(intern)
    }
}
