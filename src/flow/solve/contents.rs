//! What the cells hold at the fixed point.

use super::*;
use crate::flow::Object;

pub struct Contents<'i> {
    cells: Vec<Cell>,
    /// By value.
    objects: Vec<Object<'i>>,
    places: FxHashMap<PlaceKey, CellId>,
    /// The first cell of each frame of a body.
    frames: FxHashMap<(FileId, BodyId), SmallVec<[CellId; 2]>>,
}

impl<'i> Contents<'i> {
    pub(super) fn new(
        values: impl Iterator<Item = Value<'i>>,
        cells: Vec<Cell>,
        places: FxHashMap<PlaceKey, CellId>,
        all: &[Frame],
    ) -> Self {
        let object = |value| match value {
            Value::Instance { class, .. } | Value::Class(class) => Object::Instance(class.symbol),
            Value::Document { source, key } => Object::Document(source, key),
            Value::Module(_) | Value::Function(_) | Value::Bound { .. } => Object::Code,
            _ => Object::Other,
        };

        let mut frames = FxHashMap::<_, SmallVec<_>>::default();
        all.iter().for_each(|frame| frames.entry((frame.file, frame.body)).or_default().push(frame.first_cell));
        Contents { cells, objects: values.map(object).collect(), places, frames }
    }

    fn of_cells(&self, cells: impl Iterator<Item = CellId>) -> Vec<Object<'i>> {
        let mut found = Vec::new();
        for held in cells.flat_map(|cell| &self.cells[cell as usize].values) {
            let object = self.objects[held.value as usize];
            if !found.contains(&object) {
                found.push(object);
            }
        }
        found
    }

    pub fn of_slot(&self, file: FileId, body: BodyId, slot: u32) -> Vec<Object<'i>> {
        self.of_cells(self.frames.get(&(file, body)).into_iter().flatten().map(|first| first + slot))
    }

    pub fn of_global(&self, file: FileId, variable: VariableId) -> Vec<Object<'i>> {
        self.of_cells(self.places.get(&Place::Global(file, variable).key(|_| 0)).copied().into_iter())
    }
}
