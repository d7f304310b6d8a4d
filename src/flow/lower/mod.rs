//! Turns the model of one Python file into a [`Program`].

mod bindings;
mod collections;
mod documents;
mod expressions;
mod narrowing;
mod selections;
mod sensitivity;

pub use expressions::constant_key;
pub use selections::table_subjects;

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
    file: FileId,
    module: &'i Module,
    growing: FxHashSet<ExprId>,
    tested: FxHashSet<VariableId>,
    tables: FxHashMap<ExprId, ExprId>,
    bodies: Vec<Body<'i>>,
    /// By block.
    body_of: Vec<BodyId>,
    /// By expression, as far as they are lowered.
    operands: Vec<Operand>,
    /// By variable and by the offset of the binding.
    bindings: FxHashMap<(VariableId, u32), Operand>,
    /// The bindings that have a slot, and nothing that fills it yet.
    unfilled: Vec<(&'i Binding, Operand)>,
    /// Each operation with its body, and the offset at which it runs.
    operations: Vec<(BodyId, u32, Operation<'i>)>,
}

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
    file: FileId,
) -> Program<'i> {
    let module = index.module(file);
    if module.language != Language::Python {
        return Program::default();
    }
    let (bodies, body_of, operands, bindings, unfilled, operations) = Default::default();
    let growing = collections::growing(module);
    let mut lowering = Lowering {
        index,
        libraries,
        method_names,
        file,
        module,
        growing,
        tested: narrowing::tested(module),
        tables: table_subjects(index, file),
        bodies,
        body_of,
        operands,
        bindings,
        unfilled,
        operations,
    };
    lowering.open_bodies();
    lowering.operands.reserve_exact(module.exprs.len());
    for expr in module.expr_ids() {
        let operand = lowering.expr(expr);
        lowering.operands.push(operand);
    }
    lowering.statements();
    lowering.definitions();
    lowering.hydra_parameters();
    lowering.merged_documents();
    lowering.fill_bindings();
    let Lowering { mut bodies, mut operations, operands, .. } = lowering;
    operations.sort_by_cached_key(|(body, offset, _)| (*body, *offset));
    for of_body in operations.chunk_by(|a, b| a.0 == b.0) {
        bodies[of_body[0].0 as usize].operations.reserve_exact(of_body.len());
    }
    operations.into_iter().for_each(|(body, _, operation)| bodies[body as usize].operations.push(operation));
    for id in 1..bodies.len() {
        sensitivity::summarise(&mut bodies[id], id as BodyId);
        bodies[id].sensitivity = sensitivity::of(module, libraries, &bodies, id as BodyId);
    }
    Program { bodies: without_spare_room(bodies), operands }
}

impl<'i> Lowering<'i, '_> {
    fn open_bodies(&mut self) {
        let module = self.module;
        for block in &module.blocks {
            let function = block.symbol.filter(|&id| block.kind == BlockKind::Body && module[id].kind.is_function());
            match block.parent {
                Some(parent) if function.is_none() && block.kind != BlockKind::Lambda => {
                    self.body_of.push(self.body_of[parent.0 as usize])
                }
                _ => {
                    let params = function.iter().flat_map(|&id| &module[id].params);
                    let params = params.map(|param| (&*param.name, param.kind)).collect();
                    self.body_of.push(self.bodies.len() as BodyId);
                    self.bodies.push(Body { symbol: function, params, ..Body::default() });
                }
            }
        }
        for variable in &module.variables {
            if let Some(&Binding { source: Source::LambdaParam { kind, .. }, block, .. }) = variable.bindings.first() {
                let body = self.body(block);
                self.bodies[body as usize].params.push((module.slice(variable.name), kind));
            }
        }
        self.bodies.iter_mut().for_each(|body| body.slots = body.params.len() as u32 + 1);
    }

    fn body(&self, block: BlockId) -> BodyId {
        self.body_of[block.0 as usize]
    }

    fn at(&self, expr: ExprId) -> Position {
        Position { body: self.body(self.module[expr].block), offset: self.module[expr].span.end, expr }
    }

    fn operand(&self, expr: ExprId) -> Operand {
        self.operands.get(expr.0 as usize).copied().unwrap_or(Operand::Nothing)
    }

    fn symbol(&self, id: SymbolId) -> SymbolRef {
        SymbolRef { file: self.file, id }
    }

    fn new_slot(&mut self, body: BodyId) -> Operand {
        self.bodies[body as usize].slots += 1;
        Operand::Slot(body, self.bodies[body as usize].slots - 1)
    }

    fn emit(&mut self, at: Position, target: Operand, kind: OperationKind<'i>) {
        if !matches!(kind, OperationKind::Copy(Operand::Nothing)) {
            let may_grow = self.growing.contains(&at.expr);
            self.operations.push((at.body, at.offset, Operation { expr: at.expr, target, kind, may_grow }));
        }
    }

    /// Emits an operation whose result goes to a new slot.
    fn compute(&mut self, at: Position, kind: OperationKind<'i>) -> Operand {
        let target = self.new_slot(at.body);
        self.emit(at, target, kind);
        target
    }

    /// Emits an operation on `object`, unless its result is plain without solving.
    fn derive(&mut self, at: Position, object: Operand, kind: OperationKind<'i>) -> Operand {
        match object {
            Operand::Nothing => Operand::Nothing,
            Operand::Foreign | Operand::Text(_) | Operand::Library(_) => Operand::Foreign,
            _ => self.compute(at, kind),
        }
    }

    fn union(&mut self, at: Position, mut operands: Vec<Operand>) -> Operand {
        operands.retain(|operand| *operand != Operand::Nothing);
        operands.dedup();
        if operands.len() <= 1 {
            return operands.pop().unwrap_or(Operand::Nothing);
        }
        let target = self.new_slot(at.body);
        operands.into_iter().for_each(|operand| self.emit(at, target, OperationKind::Copy(operand)));
        target
    }

    fn statements(&mut self) {
        let module = self.module;
        for statement in &module.statements {
            match statement.kind {
                StatementKind::Return(Some(value)) => {
                    let at = self.at(value);
                    self.emit(at, Operand::Slot(at.body, RESULT), OperationKind::Copy(self.operand(value)));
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
                    OperationKind::Store { object: self.operand(object), name: module.slice(name), value }
                }
                (ExprKind::Index { object, key }, WriteKind::Assign) => {
                    let value = self.source(at, write.source);
                    OperationKind::Insert { object: self.operand(object), entry: self.pair(key, value).into() }
                }
                (_, WriteKind::Update) if let Some(value) = write.value => {
                    let entry = Entry { key: None, key_value: Operand::Nothing, value: self.operand(value) };
                    OperationKind::Insert { object: self.operand(write.target), entry: entry.into() }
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
