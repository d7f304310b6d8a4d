//! What the solver asks about Python classes, worked out before it starts.

use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::calls::{Libraries, RowId};
use crate::knowledge::classes::is_empty_base;
use crate::model::*;
use crate::prelude::*;

/// The subclasses of a class with more than this many are not searched for overrides.
const MOST_SUBCLASSES: usize = 200;

pub struct Hierarchy<'i> {
    classes: FxHashMap<SymbolRef, Lineage<'i>>,
    attributes: FxHashMap<&'i str, Attribute>,
    no_lineage: Lineage<'i>,
    no_attribute: Attribute,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ancestor<'i> {
    Own(SymbolRef),
    /// An empty one, such as `object`, adds no attribute.
    Library {
        name: &'i str,
        is_empty: bool,
    },
}

#[derive(Default)]
pub struct Lineage<'i> {
    /// The method resolution order.
    pub order: Box<[Ancestor<'i>]>,
    /// Empty if there are too many.
    pub subclasses: Box<[SymbolRef]>,
    /// The class and those above it, sorted.
    pub above: Box<[SymbolRef]>,
    /// The same with its subclasses and all above those.
    pub relatives: Box<[SymbolRef]>,
    /// The row for the `__call__` of the first library class above it that has one.
    pub call_row: Option<RowId>,
    pub has_call: bool,
    pub has_get: bool,
    pub has_getattr: bool,
    pub has_new: bool,
}

/// Where one name is an attribute.
#[derive(Default)]
pub struct Attribute {
    /// The classes whose body binds it, sorted.
    declared_in: Vec<SymbolRef>,
    /// The classes whose methods assign it to `self`, sorted.
    assigned_in: Vec<SymbolRef>,
    /// It is assigned on something other than `self`, and so may be on any class.
    pub is_assigned_outside: bool,
    /// Some property of this name has a setter.
    pub is_settable: bool,
}

impl Attribute {
    pub fn is_declared_in(&self, class: SymbolRef) -> bool {
        self.declared_in.binary_search(&class).is_ok()
    }

    pub fn is_assigned_in(&self, class: SymbolRef) -> bool {
        self.assigned_in.binary_search(&class).is_ok()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Occurrence {
    Declared(SymbolRef),
    Assigned(SymbolRef),
    AssignedOutside,
    Setter,
}

/// Sorted by the kind of occurrence.
fn occurrences(index: &Index, file: FileId) -> Vec<(Occurrence, &str)> {
    let (module, mut found) = (index.module(file), Vec::new());
    for variable in index[file].attribute_variables() {
        let class = module[variable.scope].symbol;
        found.extend(class.map(|id| (Occurrence::Declared(SymbolRef { file, id }), module.slice(variable.name))));
    }
    for (object, name) in module.writes.iter().filter_map(|write| module.as_attribute(write.target)) {
        let class = module.receiver_class(object);
        found.extend(class.map(|id| (Occurrence::Assigned(SymbolRef { file, id }), name)));
        if class.is_none() || matches!(index.meaning(file, object), [Value::Symbol(_)]) {
            found.push((Occurrence::AssignedOutside, name));
        }
    }
    let by_call = module.calls.iter().filter(|call| module.source(call.callee) == "setattr");
    let by_call = by_call.filter_map(|call| index.constant_text(file, module.arg(call, 1, "")?));
    found.extend(by_call.map(|name| (Occurrence::AssignedOutside, name)));
    let setters = module.symbols.iter().filter(|symbol| symbol.is_accessor);
    found.extend(setters.map(|symbol| (Occurrence::Setter, symbol.short_name())));
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

impl<'i> Lineage<'i> {
    fn new(index: &'i Index, libraries: &Libraries, class: SymbolRef, subclasses: &[SymbolRef]) -> Self {
        let ancestor = |value: &'i Value| match value {
            Value::Symbol(holder) => Some(Ancestor::Own(*holder)),
            _ => value.external().map(|name| Ancestor::Library { name, is_empty: is_empty_base(name) }),
        };
        let subclasses = if subclasses.len() <= MOST_SUBCLASSES { subclasses } else { &[] };
        let above_all = |classes: &mut dyn Iterator<Item = &SymbolRef>| {
            classes.flat_map(|&class| index.classes_above(class)).sorted_unstable().dedup().collect()
        };
        let has = |name: &str| index.method(class, name).is_some();
        Lineage {
            order: index.mro(class).iter().filter_map(ancestor).collect(),
            subclasses: subclasses.into(),
            above: above_all(&mut once(&class)),
            relatives: above_all(&mut once(&class).chain(subclasses)),
            call_row: index.external_bases(class).find_map(|base| libraries.method(base, "__call__")),
            has_call: has("__call__"),
            has_get: has("__get__"),
            has_getattr: has("__getattr__"),
            has_new: has("__new__"),
        }
    }
}

impl<'i> Hierarchy<'i> {
    pub fn new(index: &'i Index, libraries: &Libraries) -> Self {
        let files = index.files.ids().filter(|&file| index.module(file).language == Language::Python).collect_vec();
        let mut attributes = FxHashMap::<_, Attribute>::default();
        for (occurrence, name) in files.iter().flat_map(|&file| occurrences(index, file)) {
            let attribute = attributes.entry(name).or_default();
            let add = |classes: &mut Vec<_>, class| classes.extend((classes.last() != Some(&class)).then_some(class));
            match occurrence {
                Occurrence::Declared(class) => add(&mut attribute.declared_in, class),
                Occurrence::Assigned(class) => add(&mut attribute.assigned_in, class),
                Occurrence::AssignedOutside => attribute.is_assigned_outside = true,
                Occurrence::Setter => attribute.is_settable = true,
            }
        }
        let symbols =
            files.iter().flat_map(|&file| index.module(file).symbol_ids().map(move |id| SymbolRef { file, id }));
        let classes = symbols.filter(|&symbol| index[symbol].kind == SymbolKind::Class).collect_vec();
        let subclasses = grouped(classes.iter().flat_map(|&class| {
            let bases = index.classes_above(class).skip(1);
            bases
                .filter(move |base| index[base.file].is_test || !index[class.file].is_test)
                .map(move |base| (base, class))
        }));
        let lineage = |&class: &SymbolRef| {
            (class, Lineage::new(index, libraries, class, subclasses.get(&class).map_or(&[], Vec::as_slice)))
        };
        let (no_lineage, no_attribute) = Default::default();
        Hierarchy { classes: classes.par_iter().map(lineage).collect(), attributes, no_lineage, no_attribute }
    }

    /// Empty for a class that a call makes.
    pub fn lineage(&self, class: SymbolRef) -> &Lineage<'i> {
        self.classes.get(&class).unwrap_or(&self.no_lineage)
    }

    pub fn attribute(&self, name: &str) -> &Attribute {
        self.attributes.get(name).unwrap_or(&self.no_attribute)
    }
}
