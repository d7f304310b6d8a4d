//! Defines classes and enums, makes instances, and tells types apart.

use super::*;
use crate::index::SymbolRef;
use crate::knowledge::config::{is_caught_by, library_types};
use crate::model::short_name;
use crate::model::tree::*;

#[derive(Clone)]
pub struct Class {
    pub name: Name,
    pub symbol: Option<SymbolRef>,
    /// The repository's classes above it, in the order in which they are searched.
    pub ancestors: Vec<Id>,
    /// The classes of libraries above it.
    pub library_bases: Vec<Name>,
    pub annotations: IndexMap<Name, Arc<Expr>>,
    pub keywords: IndexMap<Name, Value>,
    pub file: Option<FileId>,
    /// Where it is defined.
    pub scope: Id,
    /// The arguments of its `dataclass` decorator, if it has one.
    pub dataclass: Option<Arguments>,
}

impl Class {
    pub fn derives_from(&self, name: &str) -> bool {
        self.library_bases.iter().any(|base| short_name(base) == name)
    }

    pub fn is_enum(&self) -> bool {
        self.library_bases.iter().any(|base| base.starts_with("enum."))
    }

    pub fn is_model(&self) -> bool {
        self.library_bases
            .iter()
            .any(|base| base.starts_with("pydantic") && matches!(short_name(base), "BaseModel" | "BaseSettings"))
    }

    pub fn declares_field(&self, name: &str, index: &Index) -> bool {
        let written = self.annotations.get(name).zip(self.file).map(|(expr, file)| index.module(file).slice(expr.span));
        written.is_some_and(|written| !written.contains("ClassVar") && !written.ends_with("KW_ONLY"))
            && !(self.is_model() && (name.starts_with('_') || name == "model_config"))
    }

    /// Whether it may inherit behaviour that the interpreter does not know.
    pub fn has_unknown_base(&self) -> bool {
        let is_known = |base: &Name| {
            matches!(
                short_name(base),
                "object" | "ABC" | "Generic" | "Protocol" | "BaseModel" | "BaseSettings" | "NamedTuple"
            ) || base.ends_with("Error")
                || &**base == "Exception"
        };
        // pydantic 1 converts values by other rules.
        !self.is_enum() && !self.library_bases.iter().all(|base| is_known(base) && !base.starts_with("pydantic.v1"))
    }
}

impl Interpreter<'_> {
    pub(super) fn class(&mut self, name: &Name, bases: &[Argument], body: &[Statement]) -> Eval {
        let Arguments { positional, keywords, .. } = self.arguments(bases)?;
        let (mut orders, mut library_bases) = (Vec::new(), Vec::new());
        for base in &positional {
            let base = base.as_record("generic").map_or(base.clone(), |args| args.at(0));
            match (self.class_of_class(&base), base.as_object()) {
                (Some(class), Some(id)) => {
                    orders.push(self.lineage(id));
                    library_bases.extend(class.library_bases.iter().cloned());
                }
                _ => library_bases.push(base.as_library().unwrap_or("an unknown class").into()),
            }
        }
        orders.push(orders.iter().map(|order| order[0]).collect());
        let Frame { file, offset, scope, .. } = self.frame;
        let symbol = file.and_then(|file| Some(SymbolRef { file, id: self.index.module(file).owner_at(offset)? }));
        let symbol = symbol.filter(|&symbol| self.index[symbol].short_name() == &**name);
        let (ancestors, library_bases) = (linearise(orders), library_bases.into_iter().unique().collect());
        let (name, annotations) = (name.clone(), IndexMap::default());
        let class =
            Class { name, symbol, ancestors, library_bases, annotations, keywords, file, scope, dataclass: None };
        let id = self.heap.add(Shape::Class(class.into()));
        let outer =
            std::mem::replace(&mut self.frame, Frame { file, offset, scope: id, class: Some(id), ..Frame::default() });
        let result = self.suite(body);
        self.frame = outer;
        result?;
        self.open_registries(id);
        if self.class_at(id).is_some_and(|class| class.is_enum()) {
            self.make_members(id);
        }
        Ok(Kind::Object(id).into())
    }

    /// Notes an annotation, if the running code is a class's body.
    pub(super) fn declare(&mut self, name: &Name, annotation: &Arc<Expr>) {
        if self.class_at(self.frame.scope).is_some() {
            self.change_class(self.frame.scope, |class| _ = class.annotations.insert(name.clone(), annotation.clone()));
        }
    }

    pub(super) fn change_class(&mut self, id: Id, change: impl FnOnce(&mut Class)) {
        if let Shape::Class(class) = &mut self.heap.change(id).shape {
            change(Rc::make_mut(class));
        }
    }

    fn make_members(&mut self, id: Id) {
        let Some(class) = self.class_at(id) else { return };
        let is_mixed = ["str", "int", "StrEnum", "IntEnum"].iter().any(|base| class.derives_from(base));
        let mut members: Vec<Rc<Member>> = Vec::new();
        for (name, given) in self.heap[id].entries.clone() {
            let is_method =
                matches!(given.kind, Kind::Function(_) | Kind::Record(_)) && given.as_record("auto").is_none();
            if name.starts_with('_') || is_method {
                continue;
            }
            let value = match given.as_record("auto") {
                None => given.clone(),
                Some(_)
                    if self.class_attribute(id, "_generate_next_value_").is_some()
                        || class.library_bases.iter().any(|base| base.ends_with("Flag")) =>
                {
                    Value::unknown("this enum's `auto()` is not evaluated")
                }
                Some(_) if class.derives_from("StrEnum") => Value::text(name.to_lowercase()),
                Some(_) => {
                    let next =
                        members.iter().filter_map(|member| member.value.as_int()).max().unwrap_or(0).saturating_add(1);
                    if class.derives_from("str") { Value::text(next.to_string()) } else { Value::int(next) }
                }
            };
            let alias = members.iter().find(|member| member.value.is_same(&value)).cloned();
            members.push(alias.unwrap_or_else(|| Member { class: id, name: name.clone(), value, is_mixed }.into()));
            self.heap.set(id, &name, Kind::Member(members[members.len() - 1].clone()).into());
        }
        let members = members.into_iter().unique_by(Rc::as_ptr).map(|member| Kind::Member(member).into());
        self.heap.change(id).items = members.collect();
    }

    /// The member of the enum that has this value.
    pub(super) fn member_with(&mut self, class: Id, value: &Value) -> Eval<Option<Value>> {
        for member in self.heap[class].items.clone() {
            if let Kind::Member(found) = &member.kind
                && (member.is_same(value) || self.equal(&found.value, value)?)
            {
                return Ok(Some(value.converted(member.kind)));
            }
        }
        match self.class_attribute(class, "_missing_") {
            Some(_) => {
                Ok(Some(self.call_method(&Kind::Object(class).into(), "_missing_", Arguments::of([value.clone()]))?)
                    .filter(|it| !it.is_none()))
            }
            None => Ok(None),
        }
    }

    pub(super) fn class_at(&self, id: Id) -> Option<Rc<Class>> {
        if let Shape::Class(class) = &self.heap[id].shape { Some(class.clone()) } else { None }
    }

    pub(super) fn class_of_class(&self, value: &Value) -> Option<Rc<Class>> {
        self.class_at(value.as_object()?)
    }

    /// The class of an instance or of an enum's member.
    pub(super) fn class_of(&self, value: &Value) -> Option<Id> {
        match value.kind {
            Kind::Member(ref member) => Some(member.class),
            Kind::Object(id) if let Shape::Instance(class) = self.heap[id].shape => class,
            _ => None,
        }
    }

    /// The class of the repository of which `value` is an instance.
    pub fn symbol_of_class(&self, value: &Value) -> Option<SymbolRef> {
        self.class_at(self.class_of(value)?)?.symbol
    }

    /// The class and its ancestors.
    pub(super) fn lineage(&self, class: Id) -> Vec<Id> {
        once(class).chain(self.class_at(class).into_iter().flat_map(|class| class.ancestors.clone())).collect()
    }

    pub(super) fn class_attribute(&self, class: Id, name: &str) -> Option<Value> {
        self.lineage(class).into_iter().find_map(|holder| self.heap[holder].entries.get(name).cloned())
    }

    pub(super) fn construct(&mut self, id: Id, args: Arguments) -> Eval {
        let Some(class) = self.class_at(id) else { return self.unknown("what is called is not a class") };
        if class.is_enum() {
            let missing = |this: &mut Self| {
                let shown = this.repr(&args.at(0))?;
                this.error("ValueError", format!("{shown} is not a valid {}", class.name))
            };
            return self.member_with(id, &args.at(0))?.map_or_else(|| missing(self), Ok);
        } else if class.derives_from("TypedDict") {
            return self.call_library("dict", args);
        } else if class.derives_from("dict")
            && self.heap[id].entries.keys().all(|name| name.ends_with("attr__"))
            && class.ancestors.is_empty()
        {
            // A dictionary whose keys are attributes too.
            return self.call_library("easydict.EasyDict", args);
        } else if self.class_attribute(id, "__new__").is_some()
            || class.keywords.contains_key("metaclass")
                && class.keywords["metaclass"].as_library() != Some("abc.ABCMeta")
        {
            return self.unknown(format!("the construction of `{}` is not evaluated", class.name));
        }
        let instance: Value = Kind::Object(self.heap.add(Shape::Instance(Some(id)))).into();
        self.initialise(&instance, &self.lineage(id), args)?;
        Ok(instance)
    }

    /// Runs the first constructor that one of `classes` has.
    pub(super) fn initialise(&mut self, instance: &Value, classes: &[Id], args: Arguments) -> Eval<()> {
        for &holder in classes {
            if let Some(written) = self.heap[holder].entries.get("__init__").cloned() {
                return self.call(&written, args.with_first(instance.clone())).map(drop);
            } else if self
                .class_at(holder)
                .is_some_and(|class| class.dataclass.is_some() || class.derives_from("NamedTuple"))
            {
                return self.initialise_dataclass(instance, holder, args);
            }
        }
        let Some((id, class)) = instance.as_object().zip(self.class_of(instance).and_then(|id| self.class_at(id)))
        else {
            return Ok(());
        };
        if class.is_model() {
            return self.initialise_model(instance, args);
        } else if class.has_unknown_base() {
            return self.unknown(format!("the base class of `{}` is not evaluated", class.name));
        } else if !args.positional.is_empty() {
            self.heap.set(id, "args", Value::tuple(args.positional));
        }
        Ok(())
    }

    pub(super) fn type_of(&self, value: &Value) -> Eval {
        if let Some(class) = self.class_of(value) {
            return Ok(Kind::Object(class).into());
        }
        Ok(Value::library(match &value.known()?.kind {
            Kind::None => "NoneType",
            Kind::Bool(_) => "bool",
            Kind::Int(_) => "int",
            Kind::Float(_) => "float",
            Kind::Text(_) => "str",
            Kind::Path(_) => "pathlib.Path",
            Kind::Tuple(_) => "tuple",
            Kind::Function(_) | Kind::Bound(_) | Kind::Method(..) => "function",
            Kind::Module(_) | Kind::Folder(_) => "module",
            Kind::Record(record) => &record.name,
            Kind::Object(id) => match self.heap[*id].shape {
                Shape::List => "list",
                Shape::Set => "set",
                Shape::Dictionary => "dict",
                Shape::Iterator => "generator",
                Shape::Node { is_list: true, .. } => "omegaconf.ListConfig",
                Shape::Node { .. } => "omegaconf.DictConfig",
                Shape::Class(_) => "type",
                _ => "types.SimpleNamespace",
            },
            _ => return self.unknown("the type of a library's object is not known"),
        }))
    }

    pub(super) fn type_name(&self, value: &Value) -> String {
        let kind = self.type_of(value).unwrap_or(Value::library("Exception"));
        self.class_of_class(&kind).map_or_else(
            || short_name(kind.as_library().unwrap_or_default()).to_owned(),
            |class| class.name.to_string(),
        )
    }

    pub(super) fn is_instance(&self, value: &Value, wanted: &Value) -> Eval<bool> {
        if matches!(wanted.as_library(), Some("object" | "BaseException")) {
            return Ok(true);
        }
        self.is_subclass(&self.type_of(value)?, wanted)
    }

    pub(super) fn is_subclass(&self, class: &Value, wanted: &Value) -> Eval<bool> {
        self.spend(1)?;
        let own = self.class_of_class(class.known()?);
        match &wanted.known()?.kind {
            Kind::Tuple(options) => branches::any(options.iter().map(|option| self.is_subclass(class, option))),
            Kind::Record(union) if &*union.name == "union" => {
                self.is_subclass(class, &Value::tuple(union.args.positional.clone()))
            }
            Kind::None => Ok(class.as_library() == Some("NoneType")),
            Kind::Object(wanted) => Ok(class.as_object().is_some_and(|id| self.lineage(id).contains(wanted))),
            Kind::Library(wanted) => {
                let wanted = short_name(wanted);
                let bases = own.as_ref().map_or_else(
                    || class.as_library().into_iter().collect_vec(),
                    |own| own.library_bases.iter().map(|base| &**base).collect(),
                );
                let is_error = |name: &str| name.ends_with("Error") || name == "Exception";
                let fits = |base: &str| {
                    let base = short_name(base);
                    base == wanted
                        || library_types(base).contains(&wanted)
                        || (is_error(base) && is_caught_by(base, wanted))
                        || (wanted == "Exception" && is_error(base))
 // What a validator raises reaches the caller so.
 || (wanted == "ValidationError" && matches!(base, "ValueError" | "AssertionError"))
                };
                let is_settled = is_error(wanted)
                    || !library_types(wanted).is_empty()
                    || (own.is_none()
                        && ["NoneType", "str", "int", "float", "bool", "list", "dict", "tuple"]
                            .iter()
                            .any(|plain| library_types(plain).contains(&wanted)));
                match bases.into_iter().any(fits) {
                    true => Ok(true),
                    false if is_settled && !own.is_some_and(|own| own.has_unknown_base()) => Ok(false),
                    false => self.unknown(format!("`{wanted}` is a type of a library")),
                }
            }
            _ => self.unknown("this type is not evaluated"),
        }
    }
}

/// Python's C3 merge of the orders of the bases.
fn linearise(mut orders: Vec<Vec<Id>>) -> Vec<Id> {
    let mut merged = Vec::new();
    loop {
        orders.retain(|order| !order.is_empty());
        let mut heads = orders.iter().map(|order| order[0]);
        let Some(next) = heads.find(|head| orders.iter().all(|order| !order[1..].contains(head))) else {
            return merged;
        };
        orders.iter_mut().for_each(|order| order.retain(|&class| class != next));
        merged.push(next);
    }
}
