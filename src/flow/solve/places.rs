//! The cells that belong to no frame. Finding them is the solver's most frequent step.

use super::values::{CellId, ValueId};
use crate::flow::names::Name;
use crate::flow::program::Key;
use crate::index::{FileId, Index};
use crate::model::VariableId;
use crate::prelude::*;

/// A cell that is not a slot of a frame.
#[derive(Clone, Copy)]
pub enum Place {
    Global(FileId, VariableId),
    /// What a class's body, or an assignment to the class, binds.
    ClassAttribute(ValueId, Name),
    /// Its owner is the class for instances without a site, and otherwise the object itself.
    Attribute(ValueId, Name),
    /// What a field's declaration gives to every instance.
    FieldDefault(ValueId, Name),
    /// The result of looking a name up on a value, which all reads of it share.
    Member(ValueId, Name),
    Item(ValueId, Key),
    AllItems(ValueId),
    /// Not empty once the collection holds, at any depth, something other than plain data.
    HoldsCode(ValueId),
    /// Not empty once an item of the collection is callable.
    HoldsCallable(ValueId),
    /// The [`Value::Key`]s under which a collection holds something.
    Keys(ValueId),
    /// The objects that a mapping uses as keys.
    KeyValues(ValueId),
    /// What a partial or a wrapper calls.
    Wrapped(ValueId),
    /// What else a wrapper runs, such as the rules of a derivative.
    Registered(ValueId),
}

/// The cell of each place, or 0 while it has none.
pub struct Places {
    /// By file and variable.
    pub globals: Vec<Vec<CellId>>,
    /// By value, the places that have no name.
    of_values: Vec<[CellId; 8]>,
    /// By owner and kind, and by name or position.
    named: FxHashMap<(u32, u32), CellId>,
}

impl Places {
    pub fn new(index: &Index, operations: usize) -> Places {
        let named = FxHashMap::with_capacity_and_hasher(operations / 2, Default::default());
        Places { globals: vec![Vec::new(); index.files.list.len()], of_values: Vec::with_capacity(operations), named }
    }

    /// The cell of `place`, which becomes `fresh` if it has none.
    pub fn get_or(&mut self, place: Place, fresh: CellId) -> CellId {
        let Places { globals, of_values, named } = self;
        let key = |kind: u32, owner: ValueId, detail: u32| (owner * 8 + kind, detail);
        let cell = match place {
            Place::Global(file, variable) => grown(&mut globals[file.0 as usize], variable.get()),
            Place::ClassAttribute(owner, name) => named.entry(key(0, owner, name.0)).or_default(),
            Place::Attribute(owner, name) => named.entry(key(1, owner, name.0)).or_default(),
            Place::FieldDefault(owner, name) => named.entry(key(2, owner, name.0)).or_default(),
            Place::Member(owner, name) => named.entry(key(3, owner, name.0)).or_default(),
            Place::Item(owner, Key::Name(name)) => named.entry(key(4, owner, name.0)).or_default(),
            Place::Item(owner, Key::Position(at)) => named.entry(key(5, owner, at)).or_default(),
            Place::Item(owner, Key::Computed) => &mut grown(of_values, owner)[0],
            Place::AllItems(owner) => &mut grown(of_values, owner)[1],
            Place::HoldsCode(owner) => &mut grown(of_values, owner)[2],
            Place::HoldsCallable(owner) => &mut grown(of_values, owner)[3],
            Place::Keys(owner) => &mut grown(of_values, owner)[4],
            Place::KeyValues(owner) => &mut grown(of_values, owner)[5],
            Place::Wrapped(owner) => &mut grown(of_values, owner)[6],
            Place::Registered(owner) => &mut grown(of_values, owner)[7],
        };
        if *cell == 0 {
            *cell = fresh;
        }
        *cell
    }
}

/// The item at a position, for which the table grows if it must.
fn grown<T: Default>(table: &mut Vec<T>, at: u32) -> &mut T {
    if table.len() <= at as usize {
        table.resize_with(at as usize + 1, T::default);
    }
    &mut table[at as usize]
}
