//! What the cells hold at the fixed point.

use super::*;
use crate::flow::Object;

/// It borrows nothing, so that the programs can be dropped before it is read.
pub struct Contents {
    cells: Cells,
    /// By value. A document's key is in `keys`.
    objects: Vec<Object<'static>>,
    keys: FxHashMap<ValueId, String>,
    /// By file and variable.
    globals: Vec<Vec<CellId>>,
    /// The first cell of each frame of a body.
    frames: FxHashMap<(FileId, BodyId), SmallVec<[CellId; 2]>>,
}

impl Contents {
    pub(super) fn new(
        values: impl Iterator<Item = Value>,
        names: &Names,
        cells: Cells,
        globals: Vec<Vec<CellId>>,
        all: &[Frame],
    ) -> Self {
        let mut keys = FxHashMap::default();
        let object = |(value, id)| match value {
            Value::Instance { class, .. } | Value::Class(class) => Object::Instance(class.symbol),
            Value::Document { source, key } => {
                keys.insert(id, names.text(key).to_owned());
                Object::Document(source, "")
            }
            Value::Module(_) | Value::Function(_) | Value::Bound { .. } => Object::Code,
            _ => Object::Other,
        };

        let mut frames = FxHashMap::<_, SmallVec<_>>::default();
        all.iter().for_each(|frame| frames.entry((frame.file, frame.body)).or_default().push(frame.first_cell));
        Contents { cells, objects: values.zip(0..).map(object).collect(), keys, globals, frames }
    }

    fn of_cells(&self, cells: impl Iterator<Item = CellId>) -> Vec<Object<'_>> {
        let mut found = Vec::new();
        for held in cells.flat_map(|cell| self.cells.values(cell)) {
            let object = match self.objects[held.value as usize] {
                Object::Document(source, _) => Object::Document(source, &self.keys[&held.value]),
                other => other,
            };
            if !found.contains(&object) {
                found.push(object);
            }
        }
        found
    }

    pub fn of_slot(&self, file: FileId, body: BodyId, slot: u32) -> Vec<Object<'_>> {
        self.of_cells(self.frames.get(&(file, body)).into_iter().flatten().map(|first| first + slot))
    }

    pub fn of_global(&self, file: FileId, variable: VariableId) -> Vec<Object<'_>> {
        self.of_cells(self.globals[file.0 as usize].get(variable.index()).copied().filter(|&cell| cell > 0).into_iter())
    }
}
