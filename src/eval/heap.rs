//! The objects that can change, with a journal that can undo or weaken what a stretch of code did to them.

use super::classes::Class;
use super::value::{Kind, Value};
use crate::model::tree::Name;
use crate::prelude::*;
use std::rc::Rc;

pub type Id = usize;

#[derive(Clone)]
pub enum Shape {
    List,
    /// A list that `next` consumes.
    Iterator,
    Set,
    Dictionary,
    /// OmegaConf's dictionary or list, with the node around it and the dataclass that types it.
    Node {
        is_list: bool,
        parent: Option<Id>,
        schema: Option<Id>,
    },
    /// With its class. A namespace of a library has none.
    Instance(Option<Id>),
    Class(Rc<Class>),
    /// The variables of a function or module, with the scope around it.
    Scope(Option<Id>),
}

#[derive(Clone)]
pub struct Object {
    pub shape: Shape,
    pub items: Vec<Value>,
    /// Keys, attributes or variables.
    pub entries: IndexMap<Name, Value>,
    /// Why its items, or the set of its keys, are not known.
    pub gap: Option<Name>,
}

impl Object {
    pub fn is_mapping(&self) -> bool {
        matches!(self.shape, Shape::Dictionary | Shape::Node { is_list: false, .. })
    }

    pub fn is_list(&self) -> bool {
        matches!(self.shape, Shape::List | Shape::Node { is_list: true, .. })
    }

    fn unknowns(&self) -> usize {
        let values = chain(&self.items, self.entries.values()).filter(|_| self.gap.is_none() || self.items.is_empty());
        values.filter(|value| value.known().is_err()).count() + if self.gap.is_some() { usize::MAX / 2 } else { 0 }
    }

    /// Keeps only what `earlier` agrees with.
    fn weaken(&mut self, earlier: &Object, reason: &Name) {
        let unknown = Value::unknown(reason);
        let has_same_keys = self.entries.keys().eq(earlier.entries.keys());
        for (name, value) in &mut self.entries {
            *value = value.clone().or(earlier.entries.get(name).unwrap_or(&unknown), reason);
        }
        earlier.entries.keys().for_each(|name| _ = self.entries.entry(name.clone()).or_insert(unknown.clone()));
        self.items.iter_mut().zip(&earlier.items).for_each(|(item, was)| *item = item.clone().or(was, reason));
        let has_gap = self.items.len() != earlier.items.len() || (self.is_mapping() && !has_same_keys);
        self.gap = self.gap.take().or(earlier.gap.clone()).or(has_gap.then(|| reason.clone()));
    }
}

/// The objects that a stretch of code has changed, as they were before.
struct Journal {
    /// Objects from this one on were made during the stretch.
    first_new: Id,
    before: FxHashMap<Id, Object>,
}

#[derive(Default)]
pub struct Heap {
    objects: Vec<Object>,
    journals: Vec<Journal>,
    /// How often a known value has become unknown.
    pub losses: usize,
    /// How many items and entries were copied. The interpreter counts them against its budget.
    pub copied: usize,
}

impl Heap {
    pub fn add(&mut self, shape: Shape) -> Id {
        self.objects.push(Object { shape, items: Vec::new(), entries: IndexMap::default(), gap: None });
        self.objects.len() - 1
    }

    pub fn sequence(&mut self, shape: Shape, items: Vec<Value>) -> Value {
        let id = self.add(shape);
        self.objects[id].items = items;
        Kind::Object(id).into()
    }

    pub fn mapping(&mut self, shape: Shape, entries: impl IntoIterator<Item = (Name, Value)>) -> Value {
        let id = self.add(shape);
        self.objects[id].entries = entries.into_iter().collect();
        Kind::Object(id).into()
    }

    pub fn copy(&mut self, id: Id) -> Id {
        self.copied += self.objects[id].items.len() + self.objects[id].entries.len();
        self.objects.push(self.objects[id].clone());
        self.objects.len() - 1
    }

    pub fn change(&mut self, id: Id) -> &mut Object {
        if let Some(journal) = self.journals.last_mut().filter(|journal| id < journal.first_new) {
            journal.before.entry(id).or_insert_with(|| self.objects[id].clone());
        }
        &mut self.objects[id]
    }

    pub fn set(&mut self, id: Id, name: &str, value: Value) {
        self.change(id).entries.insert(name.into(), value);
    }

    pub fn begin(&mut self) {
        self.journals.push(Journal { first_new: self.objects.len(), before: FxHashMap::default() });
    }

    /// Ends a stretch that did not run after all.
    pub fn undo(&mut self) {
        for (id, object) in self.journals.pop().into_iter().flat_map(|journal| journal.before) {
            self.objects[id] = object;
        }
    }

    /// Ends a stretch. With a `doubt`, it may not have run, so what it changed is unknown. Returns the work done.
    pub fn end(&mut self, doubt: Option<&Name>) -> usize {
        let mut work = 0;
        for (id, earlier) in self.journals.pop().into_iter().flat_map(|journal| journal.before) {
            work += earlier.entries.len() + earlier.items.len();
            doubt.into_iter().for_each(|reason| self.objects[id].weaken(&earlier, reason));
            self.losses += usize::from(self.objects[id].unknowns() > earlier.unknowns());
            if let Some(outer) = self.journals.last_mut().filter(|outer| id < outer.first_new) {
                outer.before.entry(id).or_insert(earlier);
            }
        }
        work
    }

    /// Makes all that `value` holds unknown, since code that is not evaluated may have changed it.
    pub fn forget(&mut self, value: &Value, reason: &Name) {
        let (mut pending, mut seen) = (value.objects(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) || matches!(self.objects[id].shape, Shape::Class(_)) {
                continue;
            }
            let object = self.change(id);
            object.gap.get_or_insert(reason.clone());
            for held in chain(&mut object.items, object.entries.values_mut()) {
                pending.extend(held.objects());
                *held = held.converted(Kind::Unknown(reason.clone()));
            }
        }
    }
}

impl std::ops::Index<Id> for Heap {
    type Output = Object;
    fn index(&self, id: Id) -> &Object {
        &self.objects[id]
    }
}
