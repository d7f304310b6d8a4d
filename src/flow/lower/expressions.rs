//! Lowers expressions.

use super::*;
use crate::index::Value;
use crate::knowledge::calls::{RowId, is_from_anywhere, returns_anything};
use crate::knowledge::config::{is_flask_config, reads_file};

impl<'i> Lowering<'i, '_> {
    /// The operands of `expr` are lowered already.
    pub(super) fn expr(&mut self, expr: ExprId) -> Operand {
        let (module, at) = (self.module, self.at(expr));
        let is_assigned = || {
            let write = module.writes.binary_search_by_key(&expr, |write| write.target);
            write.is_ok_and(|found| module.writes[found].kind != WriteKind::Update)
        };
        match module[expr].kind {
            _ if module.is_target(expr) && is_assigned() => Operand::Nothing,
            ExprKind::Name(_) | ExprKind::Attribute { .. } => {
                let operand = self.name(at);
                self.selected(at, operand)
            }
            ExprKind::Index { object, key } => {
                let object = self.operand(object);
                match module[key].kind {
                    ExprKind::Range => self.derive(at, object, OperationKind::Slice(object)),
                    _ => self.derive(at, object, OperationKind::Item { object, key: self.key(key) }),
                }
            }
            ExprKind::Call(call) => self.call(at, &module[call]),
            ExprKind::Text(_) => {
                let name = module.plain_text(expr).filter(|text| self.method_names.contains(text));
                name.map_or(Operand::Foreign, |name| Operand::Text(self.names.intern(name)))
            }
            ExprKind::Literal if matches!(module.source(expr), "None" | "...") => Operand::Nothing,
            ExprKind::Sequence(_) | ExprKind::Entries(_) | ExprKind::Mapping(_) | ExprKind::Comprehension(_) => {
                self.collection(at)
            }
            ExprKind::Or(a, b) | ExprKind::Choice { then: a, otherwise: b } => {
                self.union(at, [self.operand(a), self.operand(b)])
            }
            ExprKind::And(_, inner) | ExprKind::Await(inner) | ExprKind::Through(inner) => self.operand(inner),
            ExprKind::Add(left, right) => self.combine(at, left, right, "__add__"),
            ExprKind::Union(left, right) => self.combine(at, left, right, "__or__"),
            ExprKind::Lambda(value) => {
                let inner = self.at(value);
                self.emit(inner, Operand::slot(inner.body, RESULT), OperationKind::Copy(self.operand(value)));
                self.compute(at, OperationKind::Function(inner.body))
            }
            ExprKind::Yield(value) => {
                let generator = Operand::slot(at.body, RESULT);
                self.empty_collection(at, generator, false);
                let insertion = self.insertion(generator, self.entry(Key::Computed, value));
                self.emit(at, Operand::Nothing, insertion);
                Operand::Nothing
            }
            _ => Operand::Foreign,
        }
    }

    fn name(&mut self, at: Position) -> Operand {
        let (module, meaning) = (self.module, self.index.meaning(self.file, at.expr));
        match module[at.expr].kind {
            ExprKind::Name(Some(variable)) => {
                let value = self.variable(at, variable);
                self.narrowed(at, variable, value)
            }
            ExprKind::Attribute { .. } if meaning.iter().filter_map(Value::external).any(is_flask_config) => {
                Operand::Document(at.expr)
            }
            ExprKind::Attribute { object, name } => match self.operand(object) {
                Operand::Module(_) | Operand::Nothing => self.imported(at, meaning),
                object => {
                    let loaded = self.load(at, object, module.slice(name));
                    let row = meaning.iter().find_map(|value| self.row(value.external()?));
                    row.map_or(loaded, Operand::Library)
                }
            },
            _ => self.imported(at, meaning),
        }
    }

    fn load(&mut self, at: Position, object: Operand, name: &'i str) -> Operand {
        if matches!(object, Operand::Foreign) {
            return object;
        }
        let name = self.names.intern(name);
        if let Some(&(slot, first)) = self.loads.get(&(at.body, object, name)) {
            self.program.repeated_loads.push((first, at.expr));
            return slot;
        }
        let slot = self.derive(at, object, OperationKind::Load { object, name });
        self.loads.insert((at.body, object, name), (slot, at.expr));
        slot
    }

    /// The row for a resolved name such as `a.B().c`. A method that needs its object is left to the solver.
    fn row(&self, name: &str) -> Option<RowId> {
        if !name.contains('(') {
            return self.libraries.find(name);
        }
        self.libraries.find(&name.replace("()", "")).filter(|&row| !self.libraries[row].does.needs_receiver())
    }

    /// What the resolver found for an import, a built-in name or a module's attribute.
    pub(super) fn imported(&mut self, at: Position, meaning: &[Value]) -> Operand {
        let is_named = meaning.iter().any(|value| value.named().is_some());
        let operand = |value: &Value| match *value {
            Value::Named(symbol) | Value::Symbol(symbol) if self.index[symbol].parent.is_none() => {
                let variable = self.index[symbol.file].variable(MODULE_BLOCK, &self.index[symbol].name)?;
                Some(Operand::global(symbol.file, variable))
            }
            Value::Module(file) => Some(Operand::Module(file)),
            Value::External(ref name) if !is_named && !is_from_anywhere(name) => {
                Some(self.row(name).map_or(Operand::Foreign, Operand::Library))
            }
            _ => None,
        };
        let operands: OperandList = meaning.iter().filter_map(operand).collect();
        self.union(at, operands)
    }

    fn call(&mut self, at: Position, call: &'i Call) -> Operand {
        let (module, callee) = (self.module, self.operand(call.callee));
        let external = self.index.external(self.file, call.callee);
        if external == Some("super") {
            return self.super_of(at, call).unwrap_or(Operand::Nothing);
        } else if external.is_some_and(|name| reads_file(name) || name == "hydra.compose")
            && !self.index[self.file].is_test
        {
            return Operand::Document(call.expr);
        } else if callee == Operand::Foreign {
            let meaning = self.index.meaning(self.file, call.expr);
            return match meaning {
                [Value::Module(_)] => self.imported(at, meaning),
                _ if external.is_some_and(returns_anything) => Operand::Nothing,
                _ => Operand::Foreign,
            };
        }
        let start = self.program.arguments.len();
        for arg in &call.args {
            let passed = match arg.keyword {
                Some(keyword) => Passed::Keyword(self.names.intern(module.slice(keyword))),
                None if arg.is_spread => Passed::Spread,
                None => Passed::Position,
            };
            self.program.arguments.push((passed, self.operand(arg.value)));
        }
        let result = self.compute(at, OperationKind::Call { callee, args: Span::new(start, start + call.args.len()) });
        if external == Some("typing.cast") {
            self.declare(at, result, self.index.meaning(self.file, call.expr));
        }
        result
    }

    fn super_of(&mut self, at: Position, call: &Call) -> Option<Operand> {
        let module = self.module;
        let mut around = module.nesting(module[module[call.expr].block].symbol);
        let method = &module[around.find(|&id| module[id].receiver != Receiver::None)?];
        let receiver = Operand::slot(self.body(method.body.filter(|_| !method.params.is_empty())?), 1);
        Some(self.compute(at, OperationKind::Super { class: method.parent?, receiver }))
    }

    fn combine(&mut self, at: Position, left: ExprId, right: ExprId, method: &'static str) -> Operand {
        let (left, right) = (self.operand(left), self.operand(right));
        self.derive(at, left, OperationKind::Combine { left, right, method: self.names.intern(method) })
    }

    pub(super) fn key(&self, expr: ExprId) -> Key {
        constant_key(self.index, self.file, expr, |text| self.names.intern(text))
    }
}

pub fn constant_key<'i>(index: &'i Index, file: FileId, expr: ExprId, intern: impl FnOnce(&'i str) -> Name) -> Key {
    let (file, expr) = index.origin(file, expr);
    match index.module(file).plain_text(expr) {
        Some(name) => Key::Name(intern(name)),
        None => index.module(file).source(expr).parse().map_or(Key::Computed, Key::Position),
    }
}
