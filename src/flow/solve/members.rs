//! Reads and assigns attributes.

use super::*;
use crate::index::Value as Resolved;
use crate::knowledge::calls::{Behaviour, Row};
use crate::knowledge::classes::is_empty_base;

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
    pub(super) fn load(&mut self, object: Held, name: &'i str) -> Set {
        match self.value(object) {
            Value::Unknown => smallvec![UNKNOWN],
            Value::Module(file) => {
                let variable = self.index[file].variable(MODULE_BLOCK, name);
                variable.map(|variable| self.read(Place::Global(file, variable))).unwrap_or_default()
            }
            Value::Collection { .. } if collections::METHODS.contains(&name) => {
                self.one(Value::CollectionMethod { collection: object.value, name })
            }
            Value::Instance { .. } | Value::Class(_) | Value::Super { .. } => {
                let members = self.read(Place::Member(object.value, name));
                self.each(&members, |this, member| this.get(member, object.choice))
            }
            Value::Wrapper { row, .. } | Value::Record { row, .. }
                if let Some(method) = self.libraries.method(self.libraries.name(row), name) =>
            {
                smallvec![Held { choice: object.choice, ..self.bind_row(method, object) }]
            }
            Value::Document { .. } if matches!(name, "get" | "values" | "items") => {
                self.one(Value::DocumentMethod { document: object.value, name })
            }
            Value::Document { .. } => self.part_of(object, Key::Name(name)),
            Value::Record { .. } => {
                self.read(Place::Attribute(object.value, name)).into_iter().chain([FOREIGN]).collect()
            }
            Value::Wrapper { .. } if matches!(name, "__wrapped__" | "module") => {
                self.read(Place::Wrapped(object.value))
            }
            Value::Partial { .. } if name == "func" => self.read(Place::Wrapped(object.value)),
            Value::Function(_) | Value::Bound { .. } | Value::Partial { .. } if name == "__call__" => {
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

    pub(super) fn store(&mut self, object: Held, name: &'i str, values: &[Held]) {
        let place = match self.value(object) {
            Value::Module(file) if let Some(variable) = self.index[file].variable(MODULE_BLOCK, name) => {
                Place::Global(file, variable)
            }
            Value::Class(class) => Place::ClassAttribute(self.owner(class.symbol, class), name),
            Value::Instance { class, site } => {
                if self.hierarchy.settable.contains(name) {
                    self.call_setters(object, name, values);
                }
                Place::Attribute(if site.is_some() { object.value } else { self.owner(class.symbol, class) }, name)
            }
            Value::Function(_) | Value::Partial { .. } | Value::Record { .. } => Place::Attribute(object.value, name),
            _ => return,
        };
        // Tests replace the functions of modules and classes with mocks, which says nothing about the program.
        if !self.index[self.file()].is_test || self.is_mock(object) {
            self.write(place, values);
        } else if let Place::Attribute(..) = place {
            let values: Set = values.iter().map(|&held| self.without_mock(held)).collect();
            self.write(place, &values);
        }
    }

    fn call_setters(&mut self, object: Held, name: &'i str, values: &[Held]) {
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

    fn declares(&self, class: SymbolRef, name: &str) -> bool {
        self.index[class].body.is_some_and(|body| self.index[class.file].variable(body, name).is_some())
    }

    /// Searches the method resolution order of each class that the value can have, from just past `after`.
    fn find(&self, class: Class, name: &str, after: Option<SymbolRef>) -> Found {
        let (mut found, may_be_assigned) = (Found::default(), self.hierarchy.may_be_assigned_outside(name));
        'classes: for candidate in self.hierarchy.candidates(class) {
            let order = self.index.mro(candidate);
            let start = after.map_or(0, |after| order.iter().take_while(|it| it.callable() != Some(after)).count() + 1);
            let mut is_foreign = false;
            for ancestor in order.iter().skip(start) {
                match *ancestor {
                    Resolved::Symbol(holder) if self.declares(holder, name) => {
                        found.holders.push(holder);
                        found.is_declared = true;
                        continue 'classes;
                    }
                    Resolved::Symbol(holder) => {
                        found.holders.extend(may_be_assigned.then_some(holder));
                        if name == "__init__" && self.generates_constructor(holder) {
                            found.generated.push(holder);
                            continue 'classes;
                        }
                    }
                    Resolved::External(ref base) if let Some(row) = self.libraries.method(base, name) => {
                        found.rows.push(row);
                        found.is_declared = true;
                        continue 'classes;
                    }
                    Resolved::External(ref base) => is_foreign |= !is_empty_base(base),
                    _ => {}
                }
            }
            found.is_foreign |= is_foreign;
        }
        found.holders = found.holders.into_iter().sorted().dedup().collect();
        found
    }

    /// A class that inherits a written constructor keeps it, unless a decorator generates another.
    fn generates_constructor(&self, class: SymbolRef) -> bool {
        self.index.family(class).is_some_and(|family| family.has_fields)
            && (!self.index[class].decorators.is_empty() || self.index.method(class, "__init__").is_none())
    }

    pub(super) fn look_up(&mut self, object: ValueId, name: &'i str) -> Set {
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
        let (mut found, mut members) = (self.find(class, name, after), Set::new());
        for &holder in &found.holders {
            let owner = self.owner(holder, class);
            let attributes = self.read(Place::ClassAttribute(owner, name));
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
            found.is_declared |= self.read_attributes(receiver, class, name, &mut members);
        }
        let is_special = name.starts_with("__") || is_computed(name);
        // A name that the repository gives to no method is more likely a library base class's than `__getattr__`'s.
        let is_method_name = self.method_names.contains(name);
        let is_missing = !found.is_declared && is_instance && !is_special && (is_method_name || !found.is_foreign);
        if is_missing && self.index.method(class.symbol, "__getattr__").is_some() {
            let argument = Some(if is_method_name { self.intern(Value::Text(name)).value } else { FOREIGN.value });
            for function in self.read(Place::Member(receiver.value, "__getattr__")) {
                members.push(self.intern(Value::Getter { function: function.value, argument }));
            }
        }
        // What no class defines comes from a library's base class, or from `object`.
        let is_inherited = found.is_foreign || after.is_some() || matches!(name, "__name__" | "__dict__" | "__doc__");
        members.extend((!found.is_declared && is_inherited && !is_computed(name)).then_some(FOREIGN));
        members
    }

    /// Adds what is assigned to the attribute on instances. True if one of the classes declares it.
    fn read_attributes(&mut self, object: Held, class: Class, name: &'i str, members: &mut Set) -> bool {
        let index = self.index;
        let is_shared = matches!(self.value(object), Value::Instance { site: None, .. });
        if let Value::Instance { site: Some(_), .. } = self.value(object) {
            members.extend(self.read(Place::Attribute(object.value, name)));
        }
        let relatives = self.relatives(class).sorted().dedup().collect_vec();
        let declares = |&holder: &SymbolRef| {
            self.declares(holder, name) || index[holder.file].own_writes(holder.id, name).next().is_some()
        };
        let is_declared = relatives.iter().any(declares);
        for holder in
            relatives.into_iter().filter(|_| is_declared || self.hierarchy.may_be_assigned_outside(name)).collect_vec()
        {
            let owner = self.owner(holder, class);
            if self.declares(holder, name) {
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
                let method =
                    self.symbol_of(function).map(|it| &self.index[it]).filter(|it| it.kind == SymbolKind::Method);
                smallvec![match method.map_or(Receiver::Instance, |method| method.receiver) {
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
            Value::Instance { class, .. } if self.index.method(class.symbol, "__get__").is_some() => {
                let (getters, argument) =
                    (self.read(Place::Member(attribute.value, "__get__")), is_instance.then_some(receiver.value));
                self.each(&getters, |this, getter| this.one(Value::Getter { function: getter.value, argument }))
            }
            Value::Foreign | Value::Text(_) if !is_instance && let Some(member) = self.enum_member(class) => {
                smallvec![member]
            }
            _ => smallvec![attribute],
        }
    }
}
