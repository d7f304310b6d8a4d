//! Lowers variables, parameters and definitions. Each binding of a name has a slot, so order and branches count.

use super::*;
use crate::index::Value;
use crate::knowledge::calls::is_data_type;

impl<'i> Lowering<'i, '_> {
    pub(super) fn variable(&mut self, at: Position, id: VariableId) -> Operand {
        let (module, variable) = (self.module, &self.module[id]);
        let is_imported = variable.bindings.iter().all(|binding| matches!(binding.source, Source::Import(_)));
        if variable.scope == MODULE_BLOCK && at.body != MODULE_BODY && !is_imported {
            return Operand::global(self.file, id);
        }
        match module.reaching(at.expr)[..] {
            [only] => self.binding(id, only),
            ref several => {
                let operands: OperandList = several.iter().map(|binding| self.binding(id, binding)).collect();
                self.union(at, operands)
            }
        }
    }

    fn binding(&mut self, variable: VariableId, binding: &'i Binding) -> Operand {
        if let Some(&known) = self.bindings.get(&(variable, binding.at)) {
            return known;
        }
        let (home, at) = (self.body(self.module[variable].scope), self.position_of(binding));
        let operand = match binding.source {
            Source::Param { .. } if self.is_data(variable) => Operand::Foreign,
            Source::Param { position, .. } | Source::LambdaParam { position, .. } => Operand::slot(home, position + 1),
            Source::Import(_) if home == at.body => self.source(at, binding.source),
            Source::Value { value: Some(value), annotation: None }
                if home == at.body && value.index() < self.operands.len() =>
            {
                self.operand(value)
            }
            _ => {
                let slot = self.new_slot(home);
                self.unfilled.push((binding, slot));
                slot
            }
        };
        self.bindings.insert((variable, binding.at), operand);
        operand
    }

    /// Whether every type that the parameter's annotation names is a number, an array or the like.
    fn is_data(&self, parameter: VariableId) -> bool {
        let written = self.module.as_param(parameter).and_then(|(function, at)| self.module[function].params.get(at));
        let Some(annotation) = written.filter(|param| !param.kind.is_variadic()).and_then(|param| param.annotation)
        else {
            return false;
        };
        let declared = self.index.declared_parameter(self.file, parameter);
        let named = self.module.source(annotation).split(['|', ',']).filter(|part| part.trim() != "None").count();
        declared.len() >= named.max(1)
            && declared.iter().all(|it| matches!(it, Value::Made(name) if is_data_type(name)))
    }

    fn position_of(&self, binding: &Binding) -> Position {
        Position { body: self.body(binding.block), offset: binding.at, expr: ExprId::default() }
    }

    pub(super) fn fill_bindings(&mut self) {
        while let Some((binding, slot)) = self.unfilled.pop() {
            let (at, emitted) = (self.position_of(binding), self.operations.len());
            let value = match (binding.source, binding.symbol) {
                (Source::Definition, Some(symbol)) => self.definition(at, symbol),
                (Source::Value { value, annotation }, _) => {
                    self.declare(at, slot, self.declared(annotation));
                    value.map_or(Operand::Nothing, |value| self.operand(value))
                }
                (source, _) => self.source(at, source),
            };
            match self.operations[emitted..].last_mut() {
                // An operation that was made for this binding can fill its slot itself. Its own slot is the newest of its
                // body, and nothing else has it: only a union's slot is shared, and a copy fills that.
                Some((body, _, last)) if last.target == value && !matches!(last.kind, OperationKind::Copy(_)) => {
                    last.target = slot;
                    self.program.bodies[*body as usize].slots -= 1;
                }
                _ => self.emit(at, slot, OperationKind::Copy(value)),
            }
        }
    }

    pub(super) fn source(&mut self, at: Position, source: Source) -> Operand {
        match source {
            Source::Import(import) => self.imported(at, self.index.import_meaning(self.file, import)),
            Source::Value { value, annotation } => {
                let value = value.map_or(Operand::Nothing, |value| self.operand(value));
                let declared = self.annotation(at, annotation);
                self.union(at, [value, declared])
            }
            Source::Unpacked { value, position } => {
                let whole = self.operand(value);
                self.derive(Position { expr: value, ..at }, whole, OperationKind::Unpack(whole, position))
            }
            Source::Element(items) => {
                let whole = self.operand(items);
                self.derive(self.at(items), whole, OperationKind::Iterate(whole, self.protocol(items)))
            }
            Source::Entered(manager) => {
                let entered = self.operand(manager);
                self.derive(self.at(manager), entered, OperationKind::Enter(entered, self.protocol(manager)))
            }
            Source::Caught(types) => self.annotation(at, Some(types)),
            Source::Updated(before) => self.operand(before),
            Source::Part(part) => self.part(at, part).0,
            _ => Operand::Nothing,
        }
    }

    fn protocol(&self, subject: ExprId) -> Protocol {
        if self.module.async_subjects.contains(&subject) { Protocol::Async } else { Protocol::Plain }
    }

    /// The part, and the position of the whole that it is taken from.
    fn part(&mut self, at: Position, part: PartId) -> (Operand, Position) {
        let (whole, at) = match self.module[part] {
            Part::Whole(expr) => return (self.operand(expr), self.at(expr)),
            Part::Each(whole) | Part::Position(whole, _) | Part::Rest(whole) => self.part(at, whole),
            _ => return (Operand::Nothing, at),
        };
        let kind = match self.module[part] {
            Part::Position(_, position) => OperationKind::Unpack(whole, position),
            Part::Rest(_) => OperationKind::Slice(whole),
            Part::Each(of) if let Part::Whole(items) = self.module[of] => {
                OperationKind::Iterate(whole, self.protocol(items))
            }
            _ => OperationKind::Iterate(whole, Protocol::Plain),
        };
        (self.derive(at, whole, kind), at)
    }

    fn declared(&self, annotation: Option<ExprId>) -> &'i [Value] {
        annotation.map_or(&[], |annotation| self.index.declared(self.file, annotation))
    }

    fn annotation(&mut self, at: Position, annotation: Option<ExprId>) -> Operand {
        let declared = self.declared(annotation);
        if declared.is_empty() {
            return Operand::Nothing;
        }
        let target = self.new_slot(at.body);
        self.declare(at, target, declared);
        target
    }

    /// Gives `target` what a type says that it holds.
    pub(super) fn declare(&mut self, at: Position, target: Operand, declared: &[Value]) {
        for value in declared {
            let operand = match *value {
                Value::Instance(class) => Operand::instance(class),
                Value::Symbol(class) if self.index[class].kind == SymbolKind::Class => Operand::class(class),
                Value::Items(class) => {
                    let entry = Entry {
                        key: Some(Key::Computed),
                        key_value: Operand::Nothing,
                        value: Operand::instance(class),
                    };
                    self.compute_collection(at, false, &[entry])
                }
                // An abstract type such as `Callable` or `Sequence` may well hold code of the repository.
                Value::Made(ref name) if !name.starts_with("collections.abc.") && &**name != "type" => Operand::Foreign,
                _ => continue,
            };
            self.emit(at, target, OperationKind::Copy(operand));
        }
    }

    /// Lowers every definition, used or not, and offers each module's and class's variables to other code.
    pub(super) fn definitions(&mut self) {
        let module = self.module;
        for (id, variable) in (0..).map(VariableId::new).zip(&module.variables) {
            // A loop runs its iterator even if nothing reads its variable.
            let is_run = |binding: &&Binding| {
                matches!(binding.source, Source::Definition | Source::Element(_) | Source::Part(_))
            };
            variable.bindings.iter().filter(is_run).for_each(|binding| _ = self.binding(id, binding));
            if variable.scope != MODULE_BLOCK {
                continue;
            }
            let from_functions = variable.bindings.iter().filter(|binding| self.body(binding.block) != MODULE_BODY);
            for binding in module.final_bindings(id).into_iter().chain(from_functions).collect_vec() {
                let (at, value) = (self.position_of(binding), self.binding(id, binding));
                self.emit(at, Operand::global(self.file, id), OperationKind::Copy(value));
            }
        }
    }

    fn definition(&mut self, at: Position, id: SymbolId) -> Operand {
        let symbol = &self.module[id];
        let Some(block) = symbol.body else { return Operand::Nothing };
        let plain = if symbol.kind.is_function() { self.function(at, id, block) } else { self.class(at, id, block) };
        if symbol.kind == SymbolKind::Property {
            return self.compute(at, OperationKind::Property { function: plain, is_getter: !symbol.is_accessor });
        }
        let mut decorated = plain;
        for &expr in
            symbol.decorators.iter().rev().filter(|&&expr| self.operand(expr) != Operand::Foreign).collect_vec()
        {
            let kind = OperationKind::Decorate { decorator: self.operand(expr), value: decorated };
            decorated = self.compute(Position { expr, ..at }, kind);
        }
        // A decorator that cannot be followed most likely still runs the function.
        self.union(at, [plain, decorated])
    }

    fn function(&mut self, at: Position, id: SymbolId, block: BlockId) -> Operand {
        let symbol = &self.module[id];
        let start = Position { body: self.body(block), offset: 0, ..at };
        let has_receiver = symbol.explicit_params().len() < symbol.params.len();
        for (slot, param) in (1..).zip(&symbol.params).skip(usize::from(has_receiver)) {
            let target = Operand::slot(start.body, slot);
            if param.kind.is_variadic() {
                self.empty_collection(start, target, param.kind == ParamKind::VarKeyword);
            }
            // A table of callables is no plain data, whatever holds it.
            if !param.annotation.is_some_and(|written| holds_callables(self.module.source(written))) {
                self.declare(start, target, self.index.declared_parameter(self.file, param.variable));
            }
            param
                .default
                .into_iter()
                .for_each(|value| self.emit(start, target, OperationKind::Copy(self.operand(value))));
        }
        let says_self = symbol
            .annotation
            .is_some_and(|written| short_name(self.module.source(written).trim_matches(['"', '\''])) == "Self");
        let result = Operand::slot(start.body, RESULT);
        match says_self && has_receiver && symbol.receiver == Receiver::Instance {
            true => self.emit(start, result, OperationKind::Copy(Operand::slot(start.body, 1))),
            false => self.declare(start, result, self.declared(symbol.annotation)),
        }
        self.compute(at, OperationKind::Function(start.body))
    }

    fn class(&mut self, at: Position, id: SymbolId, block: BlockId) -> Operand {
        let (module, class) = (self.module, self.compute(at, OperationKind::Class(id)));
        for name in module.members(id).map(|member| module[member].short_name()).unique() {
            let Some(variable) = self.index[self.file].variable(block, name) else { continue };
            let name = self.names.intern(name);
            // A setter rebinds the name of its property, and the getter stays.
            let is_property =
                |binding: &&Binding| binding.symbol.is_some_and(|it| module[it].kind == SymbolKind::Property);
            let properties = module[variable].bindings.iter().filter(is_property);
            for binding in module.final_bindings(variable).into_iter().chain(properties) {
                let is_field = matches!(binding.source, Source::Value { annotation: Some(_), .. })
                    && self.index.family(self.symbol(id)).is_some_and(|family| family.has_fields);
                let value = self.binding(variable, binding);
                self.emit(at, Operand::Nothing, OperationKind::Define { class, name, value, is_field });
            }
        }
        class
    }
}

/// `dict[str, Callable]`, and not `Callable | Job`.
fn holds_callables(annotation: &str) -> bool {
    annotation.split_once('[').is_some_and(|(outer, inner)| {
        inner.contains("Callable") && !["Union", "Optional", "Callable"].iter().any(|name| outer.ends_with(name))
    })
}
