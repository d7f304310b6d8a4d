//! Turns the model of one Python file into a [`Program`].

mod bindings;
mod collections;
mod documents;
mod expressions;
mod methods;
mod narrowing;
mod selections;
mod sensitivity;

pub use expressions::constant_key;
pub use selections::table_subjects;

use super::names::{Name, SharedNames};
use super::program::*;
use crate::index::{FileId, Index, SymbolRef};
use crate::knowledge::calls::Libraries;
use crate::model::*;
use crate::prelude::*;

struct Lowering<'i, 'l> {
    index: &'i Index,
    libraries: &'l Libraries,
    /// Only a string that names a method can matter to `getattr`, so no other is followed.
    method_names: &'l FxHashSet<&'i str>,
    names: SharedNames<'i, 'l>,
    file: FileId,
    module: &'i Module,
    growing: FxHashSet<ExprId>,
    tested: FxHashSet<VariableId>,
    tables: FxHashMap<ExprId, ExprId>,
    /// Without its operands and operations.
    program: Program,
    /// By expression, as far as they are lowered.
    operands: Vec<Operand>,
    /// By block.
    body_of: Vec<BodyId>,
    /// By body, object and name: the slot with the attribute, and the expression that first read it.
    loads: FxHashMap<(BodyId, Operand, Name), (Operand, ExprId)>,
    /// The slot in which a body has these operands together.
    unions: FxHashMap<(BodyId, OperandList), Operand>,
    /// By variable and by the offset of the binding.
    bindings: FxHashMap<(VariableId, u32), Operand>,
    /// The bindings that have a slot, and nothing that fills it yet.
    unfilled: Vec<(&'i Binding, Operand)>,
    /// Each operation with its body, and the offset at which it runs.
    operations: Vec<(BodyId, u32, Operation)>,
}

type OperandList = smallvec::SmallVec<[Operand; 4]>;

/// Where an operation runs.
#[derive(Clone, Copy)]
struct Position {
    body: BodyId,
    offset: u32,
    expr: ExprId,
}

pub fn lower<'i>(
    index: &'i Index,
    libraries: &Libraries,
    method_names: &FxHashSet<&'i str>,
    names: SharedNames<'i, '_>,
    file: FileId,
) -> Program {
    let module = index.module(file);
    if module.language != Language::Python {
        return Program::default();
    }
    let (body_of, loads, unions, unfilled) = Default::default();
    let growing = collections::growing(module);
    let mut lowering = Lowering {
        index,
        libraries,
        method_names,
        names,
        file,
        module,
        growing,
        tested: narrowing::tested(module),
        tables: table_subjects(index, file),
        program: Program { is_test: index[file].is_test, ..Program::default() },
        operands: Vec::with_capacity(module.exprs.len()),
        body_of,
        loads,
        unions,
        bindings: FxHashMap::with_capacity_and_hasher(module.variables.len(), Default::default()),
        unfilled,
        operations: Vec::with_capacity(module.exprs.len() / 2),
    };
    lowering.open_bodies();
    for expr in module.expr_ids() {
        let operand = lowering.expr(expr);
        lowering.operands.push(operand);
    }
    lowering.statements();
    lowering.definitions();
    lowering.hydra_parameters();
    lowering.merged_documents();
    lowering.fill_bindings();
    lowering.finish()
}

impl<'i> Lowering<'i, '_> {
    fn finish(mut self) -> Program {
        let mut operations = std::mem::take(&mut self.operations);
        operations.sort_by_cached_key(|(body, offset, _)| (*body, *offset));
        for of_body in operations.chunk_by(|a, b| a.0 == b.0) {
            self.program.bodies[of_body[0].0 as usize].operations = of_body.iter().map(|it| it.2).collect();
        }
        self.find_sensitivities();
        for (id, body) in (0..).zip(&mut self.program.bodies) {
            let data_slot = |operation: &Operation| match operation.kind {
                OperationKind::Copy(Operand::Foreign) => operation.target.slot_of(id),
                _ => None,
            };
            body.data_slots = body.operations.iter().filter_map(data_slot).dedup().collect();
            body.operations.retain(|operation| data_slot(operation).is_none());
            body.operations = without_spare_room(std::mem::take(&mut body.operations));
        }
        let Program { bodies, arguments, entries, mut repeated_loads, .. } = self.program;
        repeated_loads.sort_unstable();
        let is_data =
            |operand| matches!(operand, Operand::Nothing | Operand::Foreign | Operand::Library(_) | Operand::Text(_));
        let operands = self.module.expr_ids().zip(self.operands).filter(|&(_, operand)| !is_data(operand));
        Program {
            operands: without_spare_room(operands.collect()),
            bodies: without_spare_room(bodies),
            arguments: without_spare_room(arguments),
            entries: without_spare_room(entries),
            repeated_loads,
            ..self.program
        }
    }

    fn open_bodies(&mut self) {
        let module = self.module;
        for block in &module.blocks {
            let function = block.symbol.filter(|&id| block.kind == BlockKind::Body && module[id].kind.is_function());
            match block.parent {
                Some(parent) if function.is_none() && block.kind != BlockKind::Lambda => {
                    self.body_of.push(self.body_of[parent.index()])
                }
                _ => {
                    let params = function.iter().flat_map(|&id| &module[id].params);
                    let params = params.map(|param| (self.names.intern(&param.name), param.kind)).collect();
                    let method = function.map(|id| methods::describe(module, id)).unwrap_or_default();
                    self.body_of.push(self.program.bodies.len() as BodyId);
                    self.program.bodies.push(Body { symbol: function, params, method, ..Body::default() });
                }
            }
        }
        for variable in &module.variables {
            if let Some(&Binding { source: Source::LambdaParam { kind, position }, block, .. }) =
                variable.bindings.first()
            {
                let (body, name) = (self.body(block) as usize, module.slice(variable.name));
                self.program.bodies[body].params.push((self.names.intern(name), kind));
                self.program.bodies[body].method.names_self |= position == 0 && name == "self";
            }
        }
        self.program.bodies.iter_mut().for_each(|body| body.slots = body.params.len() as u32 + 1);
    }

    fn body(&self, block: BlockId) -> BodyId {
        self.body_of[block.index()]
    }

    fn at(&self, expr: ExprId) -> Position {
        Position { body: self.body(self.module[expr].block), offset: self.module[expr].span.end, expr }
    }

    fn operand(&self, expr: ExprId) -> Operand {
        self.operands.get(expr.index()).copied().unwrap_or(Operand::Nothing)
    }

    fn symbol(&self, id: SymbolId) -> SymbolRef {
        SymbolRef { file: self.file, id }
    }

    fn new_slot(&mut self, body: BodyId) -> Operand {
        self.program.bodies[body as usize].slots += 1;
        Operand::slot(body, self.program.bodies[body as usize].slots - 1)
    }

    fn emit(&mut self, at: Position, target: Operand, kind: OperationKind) {
        if !matches!(kind, OperationKind::Copy(Operand::Nothing)) {
            let may_grow = self.growing.contains(&at.expr);
            self.operations.push((at.body, at.offset, Operation { expr: at.expr, target, kind, may_grow }));
        }
    }

    /// Emits an operation whose result goes to a new slot.
    fn compute(&mut self, at: Position, kind: OperationKind) -> Operand {
        let target = self.new_slot(at.body);
        self.emit(at, target, kind);
        target
    }

    /// Emits an operation on `object`, unless its result is plain without solving.
    fn derive(&mut self, at: Position, object: Operand, kind: OperationKind) -> Operand {
        match object {
            Operand::Nothing => Operand::Nothing,
            Operand::Foreign | Operand::Text(_) | Operand::Library(_) => Operand::Foreign,
            _ => self.compute(at, kind),
        }
    }

    fn union(&mut self, at: Position, operands: impl IntoIterator<Item = Operand>) -> Operand {
        let operands: OperandList =
            operands.into_iter().filter(|operand| *operand != Operand::Nothing).dedup().collect();
        if operands.len() <= 1 {
            return operands.first().copied().unwrap_or(Operand::Nothing);
        }
        let key = (at.body, operands);
        if let Some(&known) = self.unions.get(&key) {
            return known;
        }
        let target = self.new_slot(at.body);
        key.1.iter().for_each(|&operand| self.emit(at, target, OperationKind::Copy(operand)));
        self.unions.insert(key, target);
        target
    }

    fn statements(&mut self) {
        let module = self.module;
        for statement in &module.statements {
            match statement.kind {
                StatementKind::Return(Some(value)) => {
                    let at = self.at(value);
                    self.emit(at, Operand::slot(at.body, RESULT), OperationKind::Copy(self.operand(value)));
                }
                StatementKind::Raise(Some(raised)) if module.as_call(raised).is_none() => {
                    self.derive(self.at(raised), self.operand(raised), OperationKind::Raise(self.operand(raised)));
                }
                _ => {}
            }
        }
        for write in &module.writes {
            let at = self.at(write.target);
            let kind = match (module[write.target].kind, write.kind) {
                (ExprKind::Attribute { object, name }, WriteKind::Assign) => {
                    let value = self.source(at, write.source);
                    OperationKind::Store {
                        object: self.operand(object),
                        name: self.names.intern(module.slice(name)),
                        value,
                    }
                }
                (ExprKind::Index { object, key }, WriteKind::Assign) => {
                    let value = self.source(at, write.source);
                    self.insertion(self.operand(object), self.pair(key, value))
                }
                (_, WriteKind::Update) if let Some(value) = write.value => {
                    let entry = Entry { key: None, key_value: Operand::Nothing, value: self.operand(value) };
                    self.insertion(self.operand(write.target), entry)
                }
                _ => continue,
            };
            self.emit(at, Operand::Nothing, kind);
        }
        for block in &module.blocks {
            // A manager with `as` is entered a second time for its value, which adds no call.
            for &manager in if let BlockKind::With(managers) = &block.kind { &managers[..] } else { &[] } {
                self.source(self.at(manager), Source::Entered(manager));
            }
        }
    }
}
