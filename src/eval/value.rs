//! The interpreter's values, each with the places that it comes from.

use super::heap::Id;
use super::{Arguments, Eval, Exit};
use crate::index::{FileId, Index};
use crate::model::ImportId;
use crate::model::tree::{Function, Name};
use crate::prelude::*;
use std::rc::Rc;
use std::sync::Arc;

const MOST_ORIGINS: usize = 12;

/// Stands for the root in absolute paths, since where it lies differs between machines.
pub const ROOT: &str = "/\u{1}root";

pub const MANDATORY: &str = "it is `???`, so it must be given with --set";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// An offset in a source.
    Code(FileId, u32),
    /// A line of a configuration file.
    File(Name, u32),
    /// One of libdoc's options, such as `--set`.
    Option(&'static str),
}

impl Origin {
    /// The path and the line.
    pub fn place(&self, index: &Index) -> Option<(String, u32)> {
        match *self {
            Origin::Code(file, offset) => Some((index[file].path.clone(), index.module(file).line_at(offset))),
            Origin::File(ref path, line) => Some((path.to_string(), line)),
            Origin::Option(_) => None,
        }
    }
}

#[derive(Clone)]
pub struct Value {
    pub kind: Kind,
    /// The deciding one first.
    origins: Option<Rc<[Origin]>>,
    /// For an unknown value, the objects that it may be or lie in, which a change through it may reach.
    pub(super) aliases: Option<Rc<[Id]>>,
}

#[derive(Clone)]
pub enum Kind {
    /// With the reason.
    Unknown(Name),
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Name),
    Path(Name),
    Tuple(Rc<[Value]>),
    /// Anything that can change: a collection, an instance or a class.
    Object(Id),
    Member(Rc<Member>),
    Function(Rc<Closure>),
    /// A function with its receiver.
    Bound(Rc<(Value, Value)>),
    /// A method that Python or a library gives to the value.
    Method(Rc<Value>, Name),
    Module(FileId),
    /// A package without `__init__.py`.
    Folder(Name),
    /// A name that is imported only once it is read.
    Import(FileId, ImportId),
    /// A name outside the repository, with dots.
    Library(Name),
    Record(Rc<Record>),
}

/// A member of an enum.
pub struct Member {
    pub class: Id,
    pub name: Name,
    pub value: Value,
    /// The enum derives from `str` or `int`, so the member equals its value.
    pub is_mixed: bool,
}

pub struct Closure {
    pub code: Arc<Function>,
    pub file: Option<FileId>,
    pub scope: Id,
    pub class: Option<Id>,
    /// By parameter.
    pub defaults: Vec<Option<Value>>,
}

/// What a library makes that only holds its arguments, such as `Field(1)`, `list[int]` or an exception.
pub struct Record {
    pub name: Name,
    pub args: Arguments,
}

impl From<Kind> for Value {
    fn from(kind: Kind) -> Value {
        Value { kind, origins: None, aliases: None }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Kind::Bool(value).into()
    }
}

impl Value {
    pub const NONE: Value = Value { kind: Kind::None, origins: None, aliases: None };

    pub fn unknown(reason: &str) -> Value {
        Kind::Unknown(reason.into()).into()
    }

    pub fn text(text: impl AsRef<str>) -> Value {
        Kind::Text(text.as_ref().into()).into()
    }

    pub fn int(number: i64) -> Value {
        Kind::Int(number).into()
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Kind::Tuple(items.into_iter().collect()).into()
    }

    pub(super) fn library(name: &str) -> Value {
        Kind::Library(name.into()).into()
    }

    pub(super) fn record(name: &str, args: Arguments) -> Value {
        Kind::Record(Record { name: name.into(), args }.into()).into()
    }

    pub fn origins(&self) -> &[Origin] {
        self.origins.as_deref().unwrap_or_default()
    }

    /// With `origin` as the deciding one.
    pub fn set_at(self, origin: Origin) -> Value {
        let origins = once(origin).chain(self.origins().iter().cloned()).unique().take(MOST_ORIGINS).collect();
        Value { origins: Some(origins), ..self }
    }

    /// With the origins of `other` after its own.
    pub fn also_from(self, other: &Value) -> Value {
        let origins = match (&self.origins, &other.origins) {
            (Some(own), Some(more)) => Some(chain(&**own, &**more).unique().take(MOST_ORIGINS).cloned().collect()),
            (own, more) => own.clone().or(more.clone()),
        };
        Value { origins, ..self }
    }

    /// The same setting in another form.
    pub(super) fn converted(&self, kind: Kind) -> Value {
        Value { kind, origins: self.origins.clone(), aliases: None }
    }

    /// Looks through the member of an enum that equals its value.
    pub(super) fn plain(&self) -> &Kind {
        match &self.kind {
            Kind::Member(member) if member.is_mixed => &member.value.kind,
            kind => kind,
        }
    }

    pub fn known(&self) -> Eval<&Value> {
        if let Kind::Unknown(reason) = &self.kind { Err(Exit::Unknown(reason.clone())) } else { Ok(self) }
    }

    /// Whether it was read from OmegaConf's `???`.
    pub fn is_mandatory(&self) -> bool {
        matches!(&self.kind, Kind::Unknown(reason) if &**reason == MANDATORY)
    }

    pub fn is_none(&self) -> bool {
        matches!(self.kind, Kind::None)
    }

    pub(super) fn is_true(&self) -> bool {
        matches!(self.kind, Kind::Bool(true))
    }

    pub fn as_text(&self) -> Option<&Name> {
        if let Kind::Text(text) = self.plain() { Some(text) } else { None }
    }

    pub(super) fn as_int(&self) -> Option<i64> {
        match *self.plain() {
            Kind::Int(number) => Some(number),
            Kind::Bool(value) => Some(value.into()),
            _ => None,
        }
    }

    pub(super) fn as_float(&self) -> Option<f64> {
        if let Kind::Float(number) = *self.plain() { Some(number) } else { self.as_int().map(|number| number as f64) }
    }

    pub(super) fn as_object(&self) -> Option<Id> {
        if let Kind::Object(id) = self.kind { Some(id) } else { None }
    }

    pub(super) fn as_library(&self) -> Option<&str> {
        if let Kind::Library(name) = &self.kind { Some(name) } else { None }
    }

    pub(super) fn as_record(&self, name: &str) -> Option<&Arguments> {
        if let Kind::Record(record) = &self.kind { (&*record.name == name).then_some(&record.args) } else { None }
    }

    /// Whether one can stand for the other without any change to the run.
    pub fn is_same(&self, other: &Value) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::None, Kind::None) => true,
            (Kind::Bool(a), Kind::Bool(b)) => a == b,
            (Kind::Int(a), Kind::Int(b)) => a == b,
            (Kind::Float(a), Kind::Float(b)) => a.to_bits() == b.to_bits(),
            (Kind::Text(a), Kind::Text(b))
            | (Kind::Path(a), Kind::Path(b))
            | (Kind::Folder(a), Kind::Folder(b))
            | (Kind::Library(a), Kind::Library(b)) => a == b,
            (Kind::Tuple(a), Kind::Tuple(b)) => {
                let is_flat = |item: &Value| !matches!(item.kind, Kind::Tuple(_));
                Rc::ptr_eq(a, b) || (a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| is_flat(a) && a.is_same(b)))
            }
            (Kind::Object(a), Kind::Object(b)) => a == b,
            (Kind::Member(a), Kind::Member(b)) => Rc::ptr_eq(a, b),
            (Kind::Function(a), Kind::Function(b)) => Rc::ptr_eq(a, b),
            (Kind::Bound(a), Kind::Bound(b)) => Rc::ptr_eq(a, b),
            (Kind::Record(a), Kind::Record(b)) => Rc::ptr_eq(a, b),
            (Kind::Method(a, x), Kind::Method(b, y)) => Rc::ptr_eq(a, b) && x == y,
            (Kind::Module(a), Kind::Module(b)) => a == b,
            (Kind::Import(a, x), Kind::Import(b, y)) => (a, x) == (b, y),
            _ => false,
        }
    }

    /// The value where it may be either of two, for this reason.
    pub(super) fn or(self, other: &Value, reason: &Name) -> Value {
        if self.is_same(other) {
            return self;
        }
        let merged = if self.known().is_err() { self.clone() } else { self.converted(Kind::Unknown(reason.clone())) };
        merged.also_from(other).may_be(&self).may_be(other)
    }

    /// Notes that it may be `other`, or a part of it, if it is unknown.
    pub(super) fn may_be(self, other: &Value) -> Value {
        let all = chain(self.objects(), other.objects()).unique().collect_vec();
        Value { aliases: (self.known().is_err() && !all.is_empty()).then(|| all.into()), ..self }
    }

    /// The objects that it is, may be, or holds as a tuple.
    pub(super) fn objects(&self) -> Vec<Id> {
        let items = if let Kind::Tuple(items) = &self.kind { &items[..] } else { &[] };
        chain([self], items)
            .filter_map(Value::as_object)
            .chain(self.aliases.iter().flat_map(|all| all.iter().copied()))
            .collect()
    }
}
