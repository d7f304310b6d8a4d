//! Runs one operation.

use super::*;

impl<'i> Solver<'i> {
    fn cell_of(&mut self, operand: Operand) -> Option<CellId> {
        match operand {
            Operand::Slot(body, slot) => {
                let mut around = successors(Some(self.current.frame), |&frame| self.frames[frame.index()].scope);
                let home = around.find(|&frame| self.frames[frame.index()].body == body.get())?;
                Some(self.frames[home.index()].first_cell + slot)
            }
            Operand::Global(file, variable) => Some(self.cell(Place::Global(FileId(file.get()), variable))),
            _ => None,
        }
    }

    fn operand(&mut self, operand: Operand) -> Set {
        let declared =
            |file: U24, id| Class { symbol: SymbolRef { file: FileId(file.get()), id }, scope: None, is_exact: false };
        match operand {
            Operand::Foreign => smallvec![FOREIGN],
            Operand::Module(file) => self.one(Value::Module(file)),
            Operand::Library(row) => self.one(Value::Library(row)),
            Operand::Text(name) => self.one(Value::Text(name)),
            Operand::Document(expr) => {
                let key = self.names.intern("");
                smallvec![FOREIGN, self.intern(Value::Document { source: (self.file(), expr), key })]
            }
            Operand::Instance(file, id) => self.one(Value::Instance { class: declared(file, id), site: None }),
            Operand::Class(file, id) => self.one(Value::Class(declared(file, id))),
            _ => self.cell_of(operand).map(|cell| self.read_cell(cell)).unwrap_or_default(),
        }
    }

    fn map(&mut self, operand: Operand, step: impl FnMut(&mut Self, Held) -> Set) -> Set {
        let values = self.operand(operand);
        self.each(&values, step)
    }

    fn for_each(&mut self, operand: Operand, mut step: impl FnMut(&mut Self, Held)) -> Set {
        self.operand(operand).into_iter().for_each(|held| step(self, held));
        Set::new()
    }

    pub(super) fn operation(&mut self, operation: &Operation) {
        let target = self.cell_of(operation.target);
        (self.current.expr, self.current.site) = (operation.expr, target.unwrap_or_default());
        self.current.may_grow = operation.may_grow;
        let result = self.result_of(&operation.kind);
        target.into_iter().for_each(|cell| _ = self.add(cell, &result));
    }

    fn result_of(&mut self, kind: &OperationKind) -> Set {
        let (&Frame { file, program, .. }, frame) = (self.frame(), self.current.frame);
        match *kind {
            OperationKind::Copy(from) => self.operand(from),
            OperationKind::Choose(from, selection) => {
                let choice = self.choices.insert_full(selection).0 as ChoiceId + 1;
                self.map(from, |this, held| {
                    let is_chosen = held.choice == 0 && this.is_callable(held);
                    smallvec![if is_chosen { Held { choice, ..held } } else { held }]
                })
            }
            OperationKind::Narrow { value, classes, is_instance, is_receiver } => {
                let written = self.index.module(file).one_or_many(classes);
                let classes = written.into_iter().flat_map(|class| self.index.meaning(file, class)).collect_vec();
                let mut values = self.operand(value);
                values.retain(|&mut held| match is_instance {
                    true => classes.iter().any(|class| self.is_instance(held, class) != Some(false)),
                    false => classes.iter().all(|class| self.is_instance(held, class) != Some(true)),
                });
                if is_receiver && (values.contains(&FOREIGN) || values.contains(&UNKNOWN)) {
                    let index = self.index;
                    let own =
                        classes.iter().filter_map(|it| it.callable()).filter(|&it| index[it].kind == SymbolKind::Class);
                    values.extend(own.flat_map(|class| self.operand(Operand::instance(class))));
                }
                values
            }
            OperationKind::Documents(from) => {
                let mut values = self.operand(from);
                values.retain(|&mut held| matches!(self.value(held), Value::Document { key, .. } if self.names.text(key).is_empty()));
                values
            }
            OperationKind::Function(body) => {
                // A function is solved even if nothing calls it, since a caller may lie outside the repository.
                let function = Closure { body, scope: frame };
                self.frame_for(function, Context::Shared, 0);
                self.one(Value::Function(function))
            }
            OperationKind::Class(id) => {
                let class = self.class_in(SymbolRef { file, id }, Some(frame));
                self.init_subclass(class);
                self.one(Value::Class(class))
            }
            OperationKind::Super { class, receiver } => self.map(receiver, |this, receiver| {
                this.one(Value::Super { class: SymbolRef { file, id: class }, receiver: receiver.value })
            }),
            OperationKind::Load { object, name } => self.map(object, |this, object| this.load(object, name)),
            OperationKind::Store { object, name, value } => {
                let values = self.operand(value);
                self.for_each(object, |this, object| this.store(object, name, &values))
            }
            OperationKind::Define { class, name, value, is_field } => {
                let (values, place) =
                    (self.operand(value), if is_field { Place::FieldDefault } else { Place::ClassAttribute });
                self.for_each(class, |this, class| _ = this.write(place(class.value, name), &values))
            }
            OperationKind::Property { function, is_getter } => {
                self.map(function, |this, function| this.one(Value::Property { function: function.value, is_getter }))
            }
            OperationKind::Collection { is_mapping, entries } => {
                let entries = &program.entries[entries.range()];
                let parts = entries
                    .iter()
                    .map(|entry| (entry.key, self.operand(entry.key_value), self.operand(entry.value)))
                    .collect_vec();
                let contents = parts.iter().flat_map(|(_, keys, values)| chain(keys, values)).copied().collect_vec();
                let shape = if is_mapping { Shape::Mapping } else { Shape::Sequence };
                self.current.may_grow |= entries.is_empty();
                self.collection_of(shape, &contents, |this, collection| {
                    parts.iter().for_each(|(key, keys, values)| this.insert(collection, *key, keys, values))
                })
            }
            OperationKind::Item { object, key } => self.map(object, |this, object| this.item(object, key)),
            OperationKind::Insert { object, entry } => {
                let entry = &program.entries[entry as usize];
                let (keys, values) = (self.operand(entry.key_value), self.operand(entry.value));
                self.for_each(object, |this, object| this.insert(object, entry.key, &keys, &values))
            }
            OperationKind::Slice(object) => self.map(object, Self::slice),
            OperationKind::Unpack(whole, position) => self.map(whole, |this, whole| this.unpack(whole, position)),
            OperationKind::Iterate(items, protocol) => self.map(items, |this, it| this.iterate_by(it, protocol)),
            OperationKind::Enter(manager, protocol) => self.map(manager, |this, it| this.enter_manager(it, protocol)),
            OperationKind::Raise(raised) => self.for_each(raised, |this, raised| {
                if let Value::Class(_) = this.value(raised) {
                    this.call_one(raised, &Arguments::default(), Route::default());
                }
            }),
            OperationKind::Combine { left, right, method } => {
                let (left, right) = (self.operand(left), self.operand(right));
                self.combine(&left, &right, method)
            }
            OperationKind::Call { callee, args } => {
                let callees = self.operand(callee);
                let is_own = callees.iter().any(|&callee| callee != FOREIGN);
                let arguments = self.arguments(if is_own { &program.arguments[args.range()] } else { &[] });
                self.call(&callees, &arguments, Route::default())
            }
            OperationKind::Decorate { decorator, value } => {
                let (decorators, values) = (self.operand(decorator), self.operand(value));
                self.decorate(&decorators, &values)
            }
        }
    }

    fn arguments(&mut self, args: &[(Passed, Operand)]) -> Arguments {
        let (mut arguments, mut is_counted) = (Arguments::default(), true);
        for &(how, operand) in args {
            let values = self.operand(operand);
            match how {
                Passed::Keyword(name) => arguments.keywords.push((name, values)),
                Passed::Position if is_counted => arguments.positional.push(values),
                Passed::Position => arguments.uncounted.extend(values),
                Passed::Spread => {
                    let documents = values.iter().filter(|&&held| matches!(self.value(held), Value::Document { .. }));
                    arguments.spread_documents.extend(documents.copied());
                    let start = is_counted.then_some(arguments.positional.len());
                    values.into_iter().for_each(|collection| self.spread(collection, start, &mut arguments));
                    is_counted = false;
                }
            }
        }
        arguments
    }

    pub(super) fn enter_manager(&mut self, manager: Held, protocol: Protocol) -> Set {
        match self.value(manager) {
            Value::Instance { .. } => {
                self.call_special(manager, protocol.pick("__exit__", "__aexit__"), &Arguments::default());
                let mut entered =
                    self.call_special(manager, protocol.pick("__enter__", "__aenter__"), &Arguments::default());
                // A library's base class most often returns the manager itself.
                entered.extend(entered.contains(&FOREIGN).then_some(manager));
                entered
            }
            // What a generator under `contextmanager` yields.
            _ => self.iterate(manager),
        }
    }

    fn combine(&mut self, left: &Set, right: &Set, method: Name) -> Set {
        let mut result = self.each(left, |this, left| match this.value(left) {
            Value::Instance { .. } => this.call_special(left, this.names.text(method), &Arguments::of([right.clone()])),
            Value::Collection { .. } => Set::new(),
            _ => smallvec![FOREIGN],
        });
        let parts = chain(left, right).copied().filter(|&held| self.is_collection(held)).collect_vec();
        let (mappings, sequences): (Vec<_>, Vec<_>) = parts.into_iter().partition(|&part| self.is_mapping(part));
        for (shape, parts) in [(Shape::Mapping, mappings), (Shape::Sequence, sequences)] {
            if !parts.is_empty() {
                result.extend(self.collection_of(shape, &parts, |this, sum| this.extend(sum, &parts)));
            }
        }
        result
    }
}
