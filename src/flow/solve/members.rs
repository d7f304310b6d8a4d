//! Reads and assigns attributes.

use super::*;
use crate::flow::hierarchy::{Ancestor, Attribute};
use crate::knowledge::calls::{Behaviour, Row};

/// Where a name was found in the classes that a value can have.
#[derive(Default)]
struct Found {
    /// The classes whose attribute of that name is to be read.
    holders: Vec<SymbolRef>,
    generated: Vec<SymbolRef>,
    rows: Vec<RowId>,
    is_declared: bool,
    /// Some class leaves the name to a library's base class.
    is_foreign: bool,
}

impl<'i> Solver<'i> {
    pub(super) fn load_named(&mut self, object: Held, name: &'i str) -> Set {
        let name = self.names.intern(name);
        self.load(object, name)
    }

    pub(super) fn load(&mut self, object: Held, name: Name) -> Set {
        match self.value(object) {
            Value::Foreign => smallvec![FOREIGN],
            Value::Instance { .. } | Value::Class(_) | Value::Super { .. } => {
                let members = self.read(Place::Member(object.value, name));
                self.each(&members, |this, member| this.get(member, object.choice))
            }
            _ => self.load_from_other(object, name),
        }
    }

    /// From a value that has no class of the repository.
    fn load_from_other(&mut self, object: Held, name: Name) -> Set {
        let text = self.names.text(name);
        match self.value(object) {
            Value::Unknown => smallvec![UNKNOWN],
            Value::Module(file) => {
                let variable = self.index[file].variable(MODULE_BLOCK, text);
                variable.map(|variable| self.read(Place::Global(file, variable))).unwrap_or_default()
            }
            Value::Collection { .. } if collections::METHODS.contains(&text) => {
                self.one(Value::CollectionMethod { collection: object.value, name })
            }
            Value::Wrapper { row, .. } | Value::Record { row, .. }
                if let Some(method) = self.libraries.method(self.libraries.name(row), text) =>
            {
                smallvec![Held { choice: object.choice, ..self.bind_row(method, object) }]
            }
            Value::Document { .. } if matches!(text, "get" | "values" | "items") => {
                self.one(Value::DocumentMethod { document: object.value, name })
            }
            Value::Document { .. } => self.part_of(object, Key::Name(name)),
            Value::Record { .. } => {
                self.read(Place::Attribute(object.value, name)).into_iter().chain([FOREIGN]).collect()
            }
            Value::Wrapper { .. } if matches!(text, "__wrapped__" | "module") => {
                self.read(Place::Wrapped(object.value))
            }
            Value::Partial { .. } if text == "func" => self.read(Place::Wrapped(object.value)),
            Value::Function(_) | Value::Bound { .. } | Value::Partial { .. } if text == "__call__" => {
                smallvec![object]
            }
            Value::Function(_) | Value::Partial { .. } => self.read(Place::Attribute(object.value, name)),
            Value::Wrapper { .. } => {
                let mut wrapped = self.read(Place::Wrapped(object.value));
                wrapped.retain(|&mut inner| matches!(self.value(inner), Value::Class(_) | Value::Instance { .. }));
                self.each(&wrapped, |this, inner| this.load(inner, name)).into_iter().chain([FOREIGN]).collect()
            }
            _ => smallvec![FOREIGN],
        }
    }

    /// What reading a member gives. A method inherits the condition under which its object was picked.
    fn get(&mut self, member: Held, choice: ChoiceId) -> Set {
        match self.value(member) {
            Value::Getter { function, argument } => {
                let args = Arguments::of(argument.map(|argument| smallvec![Held::new(argument)]));
                let attribute = argument.filter(|&name| matches!(self.value(Held::new(name)), Value::Text(_)));
                self.serving(attribute, |this| this.call_one(Held { value: function, choice }, &args, Route::default()))
            }
            Value::Setter(_) => Set::new(),
            Value::Bound { .. } if member.choice == 0 => smallvec![Held { choice, ..member }],
            _ => smallvec![member],
        }
    }

    pub(super) fn store(&mut self, object: Held, name: Name, values: &[Held]) {
        let place = match self.value(object) {
            Value::Module(file)
                if let Some(variable) = self.index[file].variable(MODULE_BLOCK, self.names.text(name)) =>
            {
                Place::Global(file, variable)
            }
            Value::Class(class) => Place::ClassAttribute(self.owner(class.symbol, class), name),
            Value::Instance { class, site } => {
                if self.hierarchy.attribute(self.names.text(name)).is_settable {
                    self.call_setters(object, name, values);
                }
                Place::Attribute(if site.is_some() { object.value } else { self.owner(class.symbol, class) }, name)
            }
            Value::Function(_) | Value::Partial { .. } | Value::Record { .. } => Place::Attribute(object.value, name),
            _ => return,
        };
        // Tests replace the functions of modules and classes with mocks, which says nothing about the program.
        if !self.frame().program.is_test || self.is_mock(object) {
            self.write(place, values);
        } else if let Place::Attribute(..) = place {
            let values: Set = values.iter().map(|&held| self.without_mock(held)).collect();
            self.write(place, &values);
        }
    }

    fn call_setters(&mut self, object: Held, name: Name, values: &[Held]) {
        for member in self.read(Place::Member(object.value, name)) {
            if let Value::Setter(setter) = self.value(member) {
                self.call_one(Held::new(setter), &Arguments::of([Set::from_slice(values)]), Route::default());
            }
        }
    }

    /// The value that owns the attributes of `holder`, which is `class` or a relative of it.
    fn owner(&mut self, holder: SymbolRef, class: Class) -> ValueId {
        let holder = self.class_in(holder, class.scope);
        self.intern(Value::Class(holder)).value
    }

    fn bind_row(&mut self, row: RowId, receiver: Held) -> Held {
        let function = self.intern(Value::Library(row));
        if self.libraries[row].does.needs_receiver() { self.bound(function, receiver) } else { function }
    }

    fn bound(&mut self, function: Held, receiver: Held) -> Held {
        Held {
            choice: function.choice,
            ..self.intern(Value::Bound { function: function.value, receiver: receiver.value })
        }
    }

    /// Searches the method resolution order of each class that the value can have, from just past `after`.
    fn find(&self, class: Class, name: &str, attribute: &Attribute, after: Option<SymbolRef>) -> Found {
        let (mut found, may_be_assigned) = (Found::default(), attribute.is_assigned_outside || is_computed(name));
        'classes: for candidate in self.candidates(class) {
            let order = &self.hierarchy.lineage(candidate).order;
            let start = after.map_or(0, |after| order.iter().take_while(|&&it| it != Ancestor::Own(after)).count() + 1);
            let mut is_foreign = false;
            for &ancestor in order.iter().skip(start) {
                match ancestor {
                    Ancestor::Own(holder) if attribute.is_declared_in(holder) => {
                        found.holders.push(holder);
                        found.is_declared = true;
                        continue 'classes;
                    }
                    Ancestor::Own(holder) => {
                        found.holders.extend(may_be_assigned.then_some(holder));
                        if name == "__init__" && self.generates_constructor(holder) {
                            found.generated.push(holder);
                            continue 'classes;
                        }
                    }
                    Ancestor::Library { name: base, .. } if let Some(row) = self.libraries.method(base, name) => {
                        found.rows.push(row);
                        found.is_declared = true;
                        continue 'classes;
                    }
                    Ancestor::Library { is_empty, .. } => is_foreign |= !is_empty,
                }
            }
            found.is_foreign |= is_foreign;
        }
        found.holders.sort_unstable();
        found.holders.dedup();
        found
    }

    /// A class that inherits a written constructor keeps it, unless a decorator generates another.
    fn generates_constructor(&self, class: SymbolRef) -> bool {
        self.index.family(class).is_some_and(|family| family.has_fields)
            && (!self.index[class].decorators.is_empty() || self.index.method(class, "__init__").is_none())
    }

    pub(super) fn look_up(&mut self, object: ValueId, id: Name) -> Set {
        let name = self.names.text(id);
        let (receiver, after) = match self.value(Held::new(object)) {
            Value::Super { class, receiver } => (Held::new(receiver), Some(class)),
            _ => (Held::new(object), None),
        };
        let (class, is_instance) = match self.value(receiver) {
            Value::Instance { class, .. } if name == "__class__" => return self.one(Value::Class(class)),
            Value::Instance { class, .. } => (class, true),
            Value::Class(class) => (class, false),
            _ => return Set::new(),
        };
        let attribute = self.hierarchy.attribute(name);
        let (mut found, mut members) = (self.find(class, name, attribute, after), Set::new());
        for &holder in &found.holders {
            let owner = self.owner(holder, class);
            let attributes = self.read(Place::ClassAttribute(owner, id));
            members.extend(self.each(&attributes, |this, attribute| this.bind_attribute(attribute, receiver, class)));
        }
        for &holder in &found.generated {
            let function = self.intern(Value::Initialiser(holder));
            members.push(if is_instance { self.bound(function, receiver) } else { function });
        }
        for &row in &found.rows {
            let Row { does, methods, .. } = &self.libraries[row];
            let is_static = |name: &String| {
                self.index.method(class.symbol, name).is_some_and(|it| self.index[it].receiver != Receiver::Instance)
            };
            let is_bound = is_instance || *does == Behaviour::Invokes || methods.last().is_some_and(is_static);
            members.push(if is_bound { self.bind_row(row, receiver) } else { self.intern(Value::Library(row)) });
        }
        if after.is_none() {
            found.is_declared |= self.read_attributes(receiver, class, id, attribute, &mut members);
        }
        let is_special = name.starts_with("__") || is_computed(name);
        // A name that the repository gives to no method is more likely a library base class's than `__getattr__`'s.
        let is_method_name = || self.method_names.contains(name);
        let is_missing = !found.is_declared && is_instance && !is_special && (!found.is_foreign || is_method_name());
        if is_missing && self.hierarchy.lineage(class.symbol).has_getattr {
            let argument = Some(if is_method_name() { self.intern(Value::Text(id)).value } else { FOREIGN.value });
            for function in self.members_named(receiver, "__getattr__") {
                members.push(self.intern(Value::Getter { function: function.value, argument }));
            }
        }
        // What no class defines comes from a library's base class, or from `object`.
        let is_inherited = found.is_foreign || after.is_some() || matches!(name, "__name__" | "__dict__" | "__doc__");
        members.extend((!found.is_declared && is_inherited && !is_computed(name)).then_some(FOREIGN));
        members
    }

    fn members_named(&mut self, object: Held, name: &'i str) -> Set {
        let name = self.names.intern(name);
        self.read(Place::Member(object.value, name))
    }

    /// Adds what is assigned to the attribute on instances. True if one of the classes declares it.
    fn read_attributes(
        &mut self,
        object: Held,
        class: Class,
        name: Name,
        attribute: &Attribute,
        members: &mut Set,
    ) -> bool {
        let is_shared = matches!(self.value(object), Value::Instance { site: None, .. });
        if let Value::Instance { site: Some(_), .. } = self.value(object) {
            members.extend(self.read(Place::Attribute(object.value, name)));
        }
        let relatives = self.relatives(class);
        let has_it = |&it: &SymbolRef| attribute.is_declared_in(it) || attribute.is_assigned_in(it);
        let declaring: SmallVec<[SymbolRef; 4]> = relatives.iter().copied().filter(has_it).collect();
        let (is_declared, hierarchy) = (!declaring.is_empty(), self.hierarchy);
        let is_anywhere = attribute.is_assigned_outside || is_computed(self.names.text(name));
        // A class with many bases would otherwise have a cell in each for every attribute.
        let inherits_it = |holder: SymbolRef| {
            hierarchy.lineage(holder).above.iter().any(|above| declaring.binary_search(above).is_ok())
        };
        for &holder in relatives.iter().filter(|&&holder| is_anywhere || (is_declared && inherits_it(holder))) {
            let owner = self.owner(holder, class);
            if attribute.is_declared_in(holder) {
                members.extend(self.read(Place::FieldDefault(owner, name)));
            }
            if is_shared {
                members.extend(self.read(Place::Attribute(owner, name)));
            }
        }
        is_declared
    }

    /// What an attribute of a class becomes when it is read from `receiver`, which is that class or an instance.
    fn bind_attribute(&mut self, attribute: Held, receiver: Held, class: Class) -> Set {
        let is_instance = matches!(self.value(receiver), Value::Instance { .. });
        match self.value(attribute) {
            Value::Function(function) => {
                smallvec![match self.code_of(function).method.binding.unwrap_or(Receiver::Instance) {
                    Receiver::Instance if is_instance => self.bound(attribute, receiver),
                    Receiver::Class => {
                        let class = self.intern(Value::Class(class));
                        self.bound(attribute, class)
                    }
                    _ => attribute,
                }]
            }
            Value::Wrapper { .. } if is_instance => smallvec![self.bound(attribute, receiver)],
            Value::Property { .. } if !is_instance => smallvec![FOREIGN],
            Value::Property { function, is_getter } => {
                let function = self.bound(Held::new(function), receiver).value;
                self.one(if is_getter { Value::Getter { function, argument: None } } else { Value::Setter(function) })
            }
            Value::Instance { class, .. } if self.hierarchy.lineage(class.symbol).has_get => {
                let (getters, argument) =
                    (self.members_named(attribute, "__get__"), is_instance.then_some(receiver.value));
                self.each(&getters, |this, getter| this.one(Value::Getter { function: getter.value, argument }))
            }
            Value::Foreign | Value::Text(_) if !is_instance && let Some(member) = self.enum_member(class) => {
                smallvec![member]
            }
            _ => smallvec![attribute],
        }
    }
}
