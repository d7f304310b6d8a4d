//! Resolves expressions to values. A name is followed through scopes, imports and assignments, never matched by its
//! spelling; an expression that cannot be followed has no value.

mod annotations;
mod calls;
mod members;
mod memo;

use super::layout::Location;
use super::pytest::fixtures;
use crate::index::{FileId, Files, Resolutions, SetId, Subject, SymbolRef, Value, Values};
use crate::knowledge::stdlib;
use crate::model::*;
use crate::prelude::*;
use memo::Memo;
use smallvec::smallvec;

const DEEPEST_CHAIN: usize = 120;
const MOST_VALUES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question<'f> {
    Expr(FileId, ExprId),
    Import(FileId, ImportId),
    ModuleMember(FileId, &'f str),
    ClassMember { class: SymbolRef, name: &'f str, on_instance: bool, skip: usize },
    Returned(SymbolRef, Option<u32>),
    Annotation(FileId, ExprId),
    Mro(SymbolRef),
}

/// Each file gets a resolver of its own, so no answer depends on the order in which threads take the files.
struct Resolver<'f> {
    files: &'f Files,
    memo: Memo<Question<'f>, Values>,
    file: FileId,
    /// Of `file`, so far. Most questions are about an operand, which is here already.
    meanings: Resolutions,
    repeated: FxHashMap<Repeated<'f>, SetId>,
}

/// What has the same values wherever one file has it. Most expressions are of these kinds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Repeated<'f> {
    /// A read of a variable that only this binding reaches, by its offset.
    Binding(VariableId, u32),
    UnboundName(&'f str),
    Attribute(SetId, &'f str),
    Callees(SetId),
}

pub fn resolve_file(files: &Files, file: FileId) -> Resolutions {
    let module = files.module(file);
    let (memo, meanings) = (Memo::new(DEEPEST_CHAIN, module.exprs.len() / 8), Resolutions::new(module));
    let repeated = FxHashMap::with_capacity_and_hasher(module.exprs.len() / 4, Default::default());
    let mut resolver = Resolver { files, memo, file, meanings, repeated };
    for id in (0..module.imports.len() as u32).map(ImportId::new) {
        resolver.record(Subject::NextImport, |this| this.import(file, id));
    }
    for expr in module.expr_ids() {
        let set = resolver.own_expr(module, expr);
        resolver.meanings.add_set(Subject::NextExpr, set);
    }
    for call in &module.calls {
        let key = Repeated::Callees(resolver.meanings.known(call.callee).unwrap_or_default());
        let set = resolver.once(key, |this| this.callees(file, call));
        resolver.meanings.add_set(Subject::NextCall, set);
    }
    for id in module.symbol_ids().filter(|&id| module[id].kind == SymbolKind::Class) {
        resolver.record(Subject::Mro(id), |this| this.mro(SymbolRef { file, id }));
    }
    let returns = module.symbols.iter().filter_map(|symbol| symbol.annotation);
    let caught =
        module.blocks.iter().filter_map(|block| if let BlockKind::Except(types) = block.kind { types } else { None });
    for annotation in chain!(returns, caught, module.writes.iter().filter_map(|write| write.annotation)) {
        resolver.record(Subject::Annotation(annotation), |this| this.annotation(file, annotation));
    }
    for id in module.symbol_ids() {
        for (position, param) in module[id].params.iter().enumerate() {
            resolver.record(Subject::Parameter(param.variable), |this| this.param(SymbolRef { file, id }, position));
        }
    }
    resolver.meanings.finished()
}

fn add(values: &mut Values, more: impl IntoIterator<Item = Value>) {
    for value in more {
        if !values.contains(&value) && values.len() < MOST_VALUES {
            values.push(value);
        }
    }
}

fn with_gap(mut values: Values, has_gap: bool) -> Values {
    let is_partly_known = has_gap && !values.is_empty();
    add(&mut values, is_partly_known.then_some(Value::Unknown));
    values
}

/// Whether `symbol` is a variable such as `Point = namedtuple(…)`.
pub fn is_made_class(module: &Module, symbol: &Symbol, values: &[Value]) -> bool {
    let name = symbol.short_name().trim_start_matches('_');
    let is_instance = |value: &Value| match value {
        Value::Made(maker) => stdlib::makes_instance(maker),
        _ => matches!(value, Value::Partial(_) | Value::Instance(_) | Value::Data),
    };
    let is_type_helper = |call: &Call| {
        matches!(module.last_name(call.callee), Some("TypeVar" | "ParamSpec" | "TypeVarTuple" | "NewType"))
    };
    symbol.kind == SymbolKind::Variable
        && symbol.item.is_none()
        && name.starts_with(char::is_uppercase)
        && !name.rsplit_once('_').is_some_and(|(_, last)| last.len() > 1 && !last.contains(char::is_lowercase))
        && !values.iter().any(is_instance)
        && symbol.value.and_then(|value| module.as_call(value)).is_some_and(|call| !is_type_helper(call))
}

impl<'f> Resolver<'f> {
    fn record(&mut self, subject: Subject, work: impl FnOnce(&mut Self) -> Values) {
        let values = work(self);
        self.meanings.add(subject, values);
    }

    /// The values of the file's next expression.
    fn own_expr(&mut self, module: &'f Module, expr: ExprId) -> SetId {
        let file = self.file;
        let values = match module[expr].kind {
            ExprKind::Name(Some(variable)) if !module.is_target(expr) => match module.reaching(expr)[..] {
                [only] => return self.once(Repeated::Binding(variable, only.at), |this| this.bindings(file, [only])),
                ref several => self.bindings(file, several.iter().copied()),
            },
            ExprKind::Name(None) => {
                return self.once(Repeated::UnboundName(module.source(expr)), |this| this.evaluate(file, expr));
            }
            ExprKind::Attribute { object, name } => match self.meanings.known(object) {
                Some(SetId::EMPTY) => Values::new(),
                Some(set) => {
                    return self.once(Repeated::Attribute(set, module.slice(name)), |this| this.evaluate(file, expr));
                }
                None => self.evaluate(file, expr),
            },
            _ => self.evaluate(file, expr),
        };
        self.meanings.intern(values)
    }

    fn once(&mut self, key: Repeated<'f>, work: impl FnOnce(&mut Self) -> Values) -> SetId {
        self.repeated.get(&key).copied().unwrap_or_else(|| {
            let values = work(self);
            let set = self.meanings.intern(values);
            self.repeated.insert(key, set);
            set
        })
    }

    fn answer(&mut self, question: Question<'f>, work: impl FnOnce(&mut Self) -> Values) -> Values {
        self.memo.begin(question).unwrap_or_else(|frame| {
            let values = work(self);
            self.memo.finish(frame, values)
        })
    }

    fn each(&mut self, values: Values, mut step: impl FnMut(&mut Self, Value) -> Values) -> Values {
        let mut results = Values::new();
        for value in values {
            let more = step(self, value);
            if results.is_empty() && more.len() <= 1 { results = more } else { add(&mut results, more) }
        }
        results
    }

    /// The values of `expr` that propagate through an assignment, an argument or a `return`.
    fn flowing(&mut self, file: FileId, expr: ExprId) -> Values {
        let mut values = self.expr(file, expr);
        values.retain(|value| !matches!(value, Value::Named(_)));
        values
    }

    fn expr(&mut self, file: FileId, expr: ExprId) -> Values {
        if let Some(set) = self.meanings.known(expr).filter(|_| file == self.file) {
            return self.meanings.values(set).into();
        }
        let module = self.files.module(file);
        let is_definite = |binding: &Binding| matches!(binding.source, Source::Import(_) | Source::Definition);
        match module[expr].kind {
            // These lead to no other expression except through a question of their own, so they need no memo.
            ExprKind::Name(variable)
                if module.is_target(expr) || variable.is_none_or(|id| module[id].bindings.iter().all(is_definite)) =>
            {
                self.evaluate(file, expr)
            }
            ExprKind::Text(_)
            | ExprKind::Mapping(_)
            | ExprKind::Literal
            | ExprKind::Other
            | ExprKind::Not(_)
            | ExprKind::Compare { .. }
            | ExprKind::Add(..) => self.evaluate(file, expr),
            _ => self.answer(Question::Expr(file, expr), |this| this.evaluate(file, expr)),
        }
    }

    fn evaluate(&mut self, file: FileId, expr: ExprId) -> Values {
        let module = self.files.module(file);
        match module[expr].kind {
            ExprKind::Name(Some(_)) if module.is_target(expr) => Values::new(),
            ExprKind::Name(Some(_)) => self.bindings(file, module.reaching(expr)),
            ExprKind::Name(None) => self.unbound_name(file, module.source(expr)),
            ExprKind::Attribute { object, name } => {
                let objects = self.expr(file, object);
                self.each(objects, |this, object| this.member(object, module.slice(name)))
            }
            ExprKind::Index { object, key } => {
                let (objects, is_slice) = (self.flowing(file, object), module.source(key).contains(':'));
                self.each(objects, |_, object| match object {
                    Value::Items(class) if !is_slice => smallvec![Value::Instance(class)],
                    Value::Items(_) | Value::Symbol(_) => smallvec![object],
                    _ => Values::new(),
                })
            }
            ExprKind::Call(call) => self.call_result(file, &module[call]),
            ExprKind::Or(a, b) | ExprKind::Choice { then: a, otherwise: b } => {
                let mut values = self.flowing(file, a);
                add(&mut values, self.flowing(file, b));
                values
            }
            ExprKind::And(_, inner) | ExprKind::Await(inner) => self.flowing(file, inner),
            ExprKind::Text(_) | ExprKind::Mapping(_) => smallvec![Value::Data],
            ExprKind::Comprehension(item) => self.collection(file, &[item]),
            ExprKind::Sequence(items) => self.collection(file, module.items(items)),
            _ => Values::new(),
        }
    }

    fn collection(&mut self, file: FileId, items: &[ExprId]) -> Values {
        let mut classes = items.iter().map(|&item| self.flowing(file, item).iter().exactly_one().ok()?.instance_of());
        let shared = classes.next().flatten().filter(|&first| classes.all(|class| class == Some(first)));
        smallvec![shared.map_or(Value::Data, Value::Items)]
    }

    fn is_literal(&self, file: FileId, expr: ExprId) -> bool {
        self.files.module(file)[expr].kind == ExprKind::Literal
    }

    fn unbound_name(&mut self, file: FileId, name: &'f str) -> Values {
        let values = self.through_wildcards(file, name);
        if values.is_empty() && crate::knowledge::stdlib::is_builtin(name) {
            return smallvec![Value::External(name.into())];
        }
        values
    }

    fn bindings(&mut self, file: FileId, bindings: impl IntoIterator<Item = &'f Binding>) -> Values {
        let mut values = Values::new();
        let mut has_gap = false;
        for binding in bindings {
            let more = self.binding(file, binding);
            has_gap |= more.is_empty()
                && !matches!(binding.source, Source::Value { value: Some(value), .. } if self.is_literal(file, value));
            if values.is_empty() { values = more } else { add(&mut values, more) }
        }
        with_gap(values, has_gap)
    }

    fn binding(&mut self, file: FileId, binding: &'f Binding) -> Values {
        let module = self.files.module(file);
        let symbol = binding.symbol.map(|id| SymbolRef { file, id });
        let mut values = match binding.source {
            Source::Definition => return symbol.map(Value::Symbol).into_iter().collect(),
            Source::Import(import) => self.import(file, import),
            Source::Param { function, position } => self.param(SymbolRef { file, id: function }, position as usize),
            Source::Value { value, annotation } => self.assigned(file, value, annotation),
            Source::Unpacked { value, position } => self.unpacked(file, value, position),
            Source::Element(items) => self.elements(file, items),
            Source::Entered(manager) => self.entered(file, manager),
            Source::Caught(types) => self.annotation(file, types),
            _ => Values::new(),
        };
        if let Some(symbol) = symbol {
            if is_made_class(module, &self.files[symbol], &values) {
                return smallvec![Value::Symbol(symbol)];
            }
            values.insert(0, Value::Named(symbol));
        }
        values
    }

    /// A variable's values: from its annotation if that names a repository class, else preferably from its value.
    fn assigned(&mut self, file: FileId, value: Option<ExprId>, annotation: Option<ExprId>) -> Values {
        let declared = annotation.map(|annotation| self.annotation(file, annotation)).unwrap_or_default();
        if declared.iter().any(|value| matches!(value, Value::Instance(_) | Value::Items(_))) {
            return declared;
        }
        let values = value.map(|value| self.flowing(file, value)).unwrap_or_default();
        let is_field =
            |value: &Value| matches!(value, Value::Made(maker) if maker.to_ascii_lowercase().ends_with(".field"));
        if values.is_empty() || values.iter().any(is_field) { declared } else { values }
    }

    fn elements(&mut self, file: FileId, items: ExprId) -> Values {
        let module = self.files.module(file);
        if let ExprKind::Sequence(written) = module[module.through_names(items)].kind {
            let mut values = Values::new();
            module.items(written).iter().for_each(|&item| add(&mut values, self.flowing(file, item)));
            return values;
        }
        let collections = self.flowing(file, items).into_iter();
        collections
            .filter_map(|value| if let Value::Items(class) = value { Some(Value::Instance(class)) } else { None })
            .collect()
    }

    fn param(&mut self, function: SymbolRef, position: usize) -> Values {
        let symbol = &self.files[function];
        let param = &symbol.params[position];
        let class =
            symbol.parent.map(|id| SymbolRef { id, ..function }).filter(|_| position == 0 && param.is_positional());
        match (class, symbol.receiver, param.annotation) {
            (Some(class), Receiver::Instance, _) => smallvec![Value::Instance(class)],
            (Some(class), Receiver::Class, _) => smallvec![Value::Symbol(class)],
            _ if param.kind.is_variadic() => Values::new(),
            (_, _, Some(annotation)) => self.annotation(function.file, annotation),
            _ if !fixtures::asks_for_fixture(self.files, function, param) => Values::new(),
            _ => {
                let mro = symbol.parent.map(|id| self.mro(SymbolRef { id, ..function }));
                let classes = mro.iter().flat_map(|mro| mro.iter()).filter_map(Value::callable);
                let fixture = fixtures::chosen(
                    fixtures::visible(self.files, function.file, classes.collect()),
                    &param.name,
                    function,
                );
                fixture.map(|fixture| self.provided(fixture.function)).unwrap_or_default()
            }
        }
    }

    fn import(&mut self, file: FileId, id: ImportId) -> Values {
        self.answer(Question::Import(file, id), |this| {
            let import = &this.files.module(file)[id];
            let (whole, first) = &this.files[file].imported[id.index()];
            let binds_first_part = import.name.is_none() && import.alias.is_none() && !import.is_dynamic;
            let (location, dotted) = match binds_first_part {
                true => (first, import.module.split('.').next().unwrap_or_default()),
                false => (whole, import.module.as_str()),
            };
            let Some(module) = located(location, dotted) else { return Values::new() };
            match import.name.as_deref() {
                None | Some("*") => smallvec![module],
                Some(name) if module == Value::Module(file) => this.submodule(file, name),
                Some(name) => this.member(module, name),
            }
        })
    }
}

fn located(location: &Location, dotted: &str) -> Option<Value> {
    match location {
        Location::File(file) => Some(Value::Module(*file)),
        Location::Folder(folder) => Some(Value::Folder(folder.as_str().into())),
        Location::External => Some(Value::External(dotted.into())),
        Location::Missing => None,
    }
}
