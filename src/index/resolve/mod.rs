//! Resolves expressions to values. A name is followed through scopes, imports and assignments, never matched by its
//! spelling; an expression that cannot be followed has no value.

mod annotations;
mod calls;
mod members;

use super::files::Files;
use super::layout::Location;
use super::{FileId, SymbolRef, testing};
use crate::model::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Module(FileId),
    /// A package without `__init__.py`.
    Folder(Arc<str>),
    /// A function or class, or a variable that holds a class made by a call.
    Symbol(SymbolRef),
    /// A method bound to its receiver.
    Bound(SymbolRef),
    /// A function or class with some arguments already given.
    Partial(SymbolRef),
    Instance(SymbolRef),
    /// A collection of instances.
    Items(SymbolRef),
    Super(SymbolRef),
    /// An external object, by dotted name. `a.b().c` is the attribute `c` of the result of `a.b()`.
    External(Arc<str>),
    /// What an external function returns, or an instance of an external class.
    Made(Arc<str>),
    /// A literal, including a collection literal.
    Data,
    /// Accompanies other values when the expression may also have an unresolved one.
    Unknown,
    /// Accompanies other values when the expression names a variable or property. Assignments do not propagate it.
    Named(SymbolRef),
}

pub type Values = SmallVec<[Value; 2]>;

impl Value {
    /// The function or class that this value refers to.
    pub fn callable(&self) -> Option<SymbolRef> {
        match *self {
            Value::Symbol(symbol) | Value::Bound(symbol) | Value::Partial(symbol) => Some(symbol),
            _ => None,
        }
    }

    pub fn external(&self) -> Option<&str> {
        match self {
            Value::External(name) => Some(name),
            _ => None,
        }
    }
}

/// A class in a method resolution order.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Ancestor {
    Class(SymbolRef),
    External(Arc<str>),
}

impl Ancestor {
    /// The class, if it is defined in the repository.
    pub fn class(&self) -> Option<SymbolRef> {
        if let Ancestor::Class(class) = self { Some(*class) } else { None }
    }
}

/// The resolved values of one file's expressions, calls and imports.
#[derive(Default, Hash, Serialize, Deserialize)]
pub struct Meanings {
    pool: Vec<Values>,
    of_exprs: Vec<u32>,
    of_calls: Vec<u32>,
    of_imports: Vec<u32>,
    /// The method resolution order of each class.
    pub lineages: std::collections::BTreeMap<SymbolId, Arc<[Ancestor]>>,
    /// The target of each of [`Module::doc_links`].
    pub doc_links: Vec<Option<Value>>,
}

impl Meanings {
    /// Interns the values of each import, expression and call of a file.
    pub fn new(
        imports: impl Iterator<Item = Values>,
        exprs: impl Iterator<Item = Values>,
        calls: impl Iterator<Item = Values>,
    ) -> Meanings {
        let mut pool = vec![Values::new()];
        let mut positions: FxHashMap<Values, u32> = FxHashMap::default();
        let mut store = |values: Values| match values.is_empty() {
            true => 0,
            false => *positions.entry(values).or_insert_with_key(|values| {
                pool.push(values.clone());
                pool.len() as u32 - 1
            }),
        };
        let of_imports = imports.map(&mut store).collect();
        let (of_exprs, of_calls) = (exprs.map(&mut store).collect(), calls.map(&mut store).collect());
        Meanings { pool, of_imports, of_exprs, of_calls, ..Meanings::default() }
    }

    pub fn of(&self, expr: ExprId) -> &[Value] {
        &self.pool[self.of_exprs[expr.0 as usize] as usize]
    }

    /// What a call runs: for an instance, its `__call__`.
    pub fn callees(&self, call: CallId) -> &[Value] {
        &self.pool[self.of_calls[call.0 as usize] as usize]
    }

    pub fn of_import(&self, import: ImportId) -> &[Value] {
        &self.pool[self.of_imports[import.0 as usize] as usize]
    }
}

const DEEPEST_CHAIN: u32 = 120;
const MOST_VALUES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question<'f> {
    Expr(FileId, ExprId),
    Import(FileId, ImportId),
    ModuleMember(FileId, &'f str),
    ClassMember { class: SymbolRef, name: &'f str, on_instance: bool, skip: usize },
    Returned(SymbolRef, Option<u32>),
    Annotation(FileId, ExprId),
}

/// Each file gets a resolver of its own, so no answer depends on the order in which threads take the files.
struct Resolver<'f> {
    files: &'f Files,
    answers: FxHashMap<Question<'f>, Values>,
    /// The cache for this file's own expressions. Most queries are for those, and a vector is faster than the map.
    own: (FileId, Vec<Option<Values>>),
    lineages: FxHashMap<SymbolRef, Arc<[Ancestor]>>,
    depth: u32,
}

pub fn resolve_file(files: &Files, file: FileId) -> Meanings {
    let module = files.module(file);
    let own = (file, vec![None; module.exprs.len()]);
    let resolver = Resolver { files, answers: FxHashMap::default(), own, lineages: FxHashMap::default(), depth: 0 };
    let resolver = std::cell::RefCell::new(resolver);
    let mut meanings = Meanings::new(
        (0..module.imports.len() as u32).map(|id| resolver.borrow_mut().import(file, ImportId(id))),
        module.expr_ids().map(|expr| resolver.borrow_mut().expr(file, expr)),
        module.calls.iter().map(|call| resolver.borrow_mut().callees(file, call)),
    );
    for id in module.symbol_ids().filter(|&id| module[id].kind == SymbolKind::Class) {
        meanings.lineages.insert(id, resolver.borrow_mut().lineage(SymbolRef { file, id }));
    }
    meanings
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
    let is_type_helper = |call: &Call| {
        matches!(module.last_name(call.callee), Some("TypeVar" | "ParamSpec" | "TypeVarTuple" | "NewType"))
    };
    symbol.kind == SymbolKind::Variable
        && !module.is_rust()
        && name.starts_with(char::is_uppercase)
        && !values.iter().any(|value| matches!(value, Value::Partial(_) | Value::Instance(_) | Value::Data))
        && symbol.value.and_then(|value| module.as_call(value)).is_some_and(|call| !is_type_helper(call))
}

impl<'f> Resolver<'f> {
    /// Memoises `work`. A cyclic query gets no values, which ends the recursion.
    fn answer(&mut self, question: Question<'f>, work: impl FnOnce(&mut Self) -> Values) -> Values {
        if let Some(known) = self.answers.get(&question) {
            return known.clone();
        } else if self.depth > DEEPEST_CHAIN {
            return Values::new();
        }
        self.answers.insert(question, Values::new());
        self.depth += 1;
        let values = work(self);
        self.depth -= 1;
        if !values.is_empty() {
            self.answers.insert(question, values.clone());
        }
        values
    }

    fn each(&mut self, values: Values, mut step: impl FnMut(&mut Self, Value) -> Values) -> Values {
        if let [only] = &values[..] {
            return step(self, only.clone());
        }
        let mut results = Values::new();
        for value in values {
            add(&mut results, step(self, value));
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
        match self.files.module(file)[expr].kind {
            ExprKind::Text(_) | ExprKind::Mapping(_) => smallvec![Value::Data],
            ExprKind::Literal | ExprKind::Other | ExprKind::Not(_) | ExprKind::Compare { .. } | ExprKind::Add(..) => {
                Values::new()
            }
            _ if file == self.own.0 => self.own_expr(expr),
            _ => self.answer(Question::Expr(file, expr), |this| this.evaluate(file, expr)),
        }
    }

    /// Like [`Resolver::answer`], for an expression of this resolver's own file.
    fn own_expr(&mut self, expr: ExprId) -> Values {
        match &mut self.own.1[expr.0 as usize] {
            Some(known) => return known.clone(),
            _ if self.depth > DEEPEST_CHAIN => return Values::new(),
            unknown => *unknown = Some(Values::new()),
        }
        self.depth += 1;
        let values = self.evaluate(self.own.0, expr);
        self.depth -= 1;
        self.own.1[expr.0 as usize] = Some(values.clone());
        values
    }

    fn evaluate(&mut self, file: FileId, expr: ExprId) -> Values {
        let module = self.files.module(file);
        match module[expr].kind {
            ExprKind::Name(Some(_)) if module[expr].is_target => Values::new(),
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
            ExprKind::Comprehension(item) => self.collection(file, &[item]),
            ExprKind::Sequence(items) => self.collection(file, module.items(items)),
            _ => Values::new(),
        }
    }

    fn collection(&mut self, file: FileId, items: &[ExprId]) -> Values {
        let mut classes = items.iter().map(|&item| match self.flowing(file, item)[..] {
            [Value::Instance(class)] => Some(class),
            _ => None,
        });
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
                && !matches!(binding.source, Source::Value { value: Some(it), .. } if self.is_literal(file, it));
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
            Source::Part(_) | Source::Generic(_) | Source::Unknown => Values::new(),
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
        if declared.iter().any(|it| matches!(it, Value::Instance(_) | Value::Items(_))) {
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
            .filter_map(|it| if let Value::Items(class) = it { Some(Value::Instance(class)) } else { None })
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
            _ if param.is_variadic() => Values::new(),
            (_, _, Some(annotation)) => self.annotation(function.file, annotation),
            _ if !testing::asks_for_fixture(self.files, function, param) => Values::new(),
            _ => {
                let lineage = symbol.parent.map(|id| self.lineage(SymbolRef { id, ..function }));
                let classes = lineage.iter().flat_map(|it| it.iter()).filter_map(Ancestor::class);
                let fixture = testing::fixture_for(self.files, function, classes.collect(), &param.name);
                fixture.map(|fixture| self.provided(fixture)).unwrap_or_default()
            }
        }
    }

    fn import(&mut self, file: FileId, id: ImportId) -> Values {
        self.answer(Question::Import(file, id), |this| {
            let import = &this.files.module(file)[id];
            let (whole, first) = &this.files[file].imported[id.0 as usize];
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
