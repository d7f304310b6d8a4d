//! Reads and assigns attributes.

use super::*;

impl Interpreter<'_> {
    pub fn attribute(&mut self, object: &Value, name: &str) -> Eval {
        let method = || Ok(Kind::Method(object.clone().into(), name.into()).into());
        match &object.known()?.kind {
            _ if name == "__class__" => self.type_of(object),
            Kind::Module(file) => self.module_attribute(*file, name),
            Kind::Folder(path) => {
                self.submodule(path, name).map_or_else(|| self.unknown(format!("{path} has no module `{name}`")), Ok)
            }
            Kind::Library(outer) if name == "__name__" => Ok(Value::text(crate::model::short_name(outer))),
            Kind::Library(outer)
                if matches!(&**outer, "int" | "float" | "bool" | "str") && name.starts_with("model_") =>
            {
                self.no_attribute(object, name)
            }
            Kind::Library(outer) => self.library_value(&format!("{outer}.{name}")),
            Kind::Function(closure) if name == "__name__" => Ok(Value::text(&closure.code.name)),
            Kind::Member(member) => match (name, self.class_attribute(member.class, name)) {
                (_, Some(found)) => self.bound(found, object),
                ("value", _) => Ok(object.converted(member.value.kind.clone())),
                ("name", _) => Ok(object.converted(Kind::Text(member.name.clone()))),
                _ if member.is_mixed => self.attribute(&object.converted(member.value.kind.clone()), name),
                _ => self.unknown(format!("the attribute `{name}` is not evaluated")),
            },
            Kind::Path(path) => self.path_attribute(object, path, name),
            Kind::Record(record) => self.record_attribute(object, record, name),
            Kind::Object(id) => match self.heap[*id].shape {
                Shape::Instance(_) => match self.own_attribute(object, name)? {
                    Some(found) => Ok(found),
                    None => self.missing_attribute(object, name),
                },
                Shape::Class(ref class) => self.attribute_of_class(*id, &class.clone(), name),
                Shape::Node { is_list: false, .. }
                    if !collections::MAPPING_METHODS.contains(&name) && !name.starts_with("merge_with") =>
                {
                    match self.entry(*id, name)? {
                        Some(found) => Ok(found),
                        // It may be a method of a library's dictionary that is not evaluated.
                        None if self.catchers.is_empty() => {
                            Ok(Value::unknown(&self.reason(format!("there is no key `{name}`"))).may_be(object))
                        }
                        None => self.error("AttributeError", format!("Missing key {name}")),
                    }
                }
                Shape::Node { is_list: false, .. } => method(),
                Shape::Dictionary if name.starts_with("from_") => method(),
                _ if collections::is_method(name, self.heap[*id].is_mapping()) => method(),
                _ => self.no_attribute(object, name),
            },
            Kind::Text(_) if strings::METHODS.split(' ').any(|known| known == name) => method(),
            Kind::Tuple(_) | Kind::Float(_) | Kind::Int(_)
                if matches!(name, "index" | "count" | "is_integer" | "bit_length") =>
            {
                method()
            }
            // A dictionary gives a key that is a member of a `str` enum as its text.
            Kind::Text(_) if matches!(name, "name" | "value") && self.catchers.is_empty() => {
                self.unknown("text is used as an enum's member")
            }
            Kind::None | Kind::Text(_) if !name.starts_with('_') => self.no_attribute(object, name),
            _ => self.unknown(format!("the attribute `{name}` is not evaluated")),
        }
    }

    fn no_attribute(&self, object: &Value, name: &str) -> Eval {
        self.error("AttributeError", format!("'{}' object has no attribute '{name}'", self.type_name(object)))
    }

    /// An instance's attribute, without `__getattr__`.
    pub(super) fn own_attribute(&mut self, instance: &Value, name: &str) -> Eval<Option<Value>> {
        let Some(id) = instance.known()?.as_object() else { return Ok(None) };
        if name == "__dict__" {
            return Ok(Some(Value::record("vars", Arguments::of([instance.clone()]))));
        } else if let Some(found) = self.heap[id].entries.get(name) {
            return Ok(Some(found.clone()));
        } else if let Some(found) = self.class_of(instance).and_then(|class| self.class_attribute(class, name)) {
            let is_data = !matches!(found.kind, Kind::Function(_) | Kind::Record(_));
            return match self.heap[id].gap.clone().filter(|_| is_data) {
                Some(reason) => Err(Exit::Unknown(reason)),
                None => self.bound(found, instance).map(Some),
            };
        }
        self.heap[id].gap.clone().map_or(Ok(None), |reason| Err(Exit::Unknown(reason)))
    }

    fn missing_attribute(&mut self, instance: &Value, name: &str) -> Eval {
        let Some((id, class)) = self.class_of(instance).and_then(|id| Some((id, self.class_at(id)?))) else {
            return self.no_attribute(instance, name);
        };
        match self.class_attribute(id, "__getattr__") {
            _ if class.is_model() && library::pydantic::is_inherited(name) => self.model_attribute(instance, id, name),
            Some(hook) => self.call(&hook, Arguments::of([instance.clone(), Value::text(name)])),
            None if class.has_unknown_base() || name.starts_with('_') => {
                self.unknown(format!("`{}.{name}` is inherited from a library", class.name))
            }
            None => self.no_attribute(instance, name),
        }
    }

    fn attribute_of_class(&mut self, id: Id, class: &classes::Class, name: &str) -> Eval {
        let own = Kind::Object(id).into();
        match (self.class_attribute(id, name), name) {
            (Some(found), _) => self.bound(found, &own),
            (_, "__name__" | "__qualname__") => Ok(Value::text(&class.name)),
            (_, "__members__") => {
                let members = self.heap[id].entries.iter().filter(|(_, value)| matches!(value.kind, Kind::Member(_)));
                let members = members.map(|(name, value)| (name.clone(), value.clone())).collect_vec();
                Ok(self.heap.mapping(Shape::Dictionary, members))
            }
            (_, "__dataclass_fields__" | "__annotations__") => self.field_table(id),
            _ if class.is_model() && library::pydantic::is_inherited(name) => self.model_attribute(&own, id, name),
            _ if class.has_unknown_base() || name.starts_with('_') => {
                self.unknown(format!("`{}.{name}` is not evaluated", class.name))
            }
            _ => self.no_attribute(&own, name),
        }
    }

    /// What an attribute of a class becomes when it is read from `receiver`, which is an instance or the class.
    pub(super) fn bound(&mut self, attribute: Value, receiver: &Value) -> Eval {
        let class = self.class_of(receiver).map(|class| Value::from(Kind::Object(class)));
        let bind = |function: Value, first: &Value| Ok(Kind::Bound((function, first.clone()).into()).into());
        match &attribute.kind {
            Kind::Function(_) if class.is_some() => bind(attribute, receiver),
            Kind::Record(record) => match &*record.name {
                "staticmethod" => Ok(record.args.at(0)),
                "classmethod" => bind(record.args.at(0), class.as_ref().unwrap_or(receiver)),
                "property" if class.is_some() => self.call(&record.args.at(0), Arguments::of([receiver.clone()])),
                "cached_property" if class.is_some() => {
                    let (getter, value) =
                        (record.args.at(0), self.call(&record.args.at(0), Arguments::of([receiver.clone()]))?);
                    if let Kind::Function(closure) = &getter.kind {
                        self.store(receiver, &closure.code.name, value.clone());
                    }
                    Ok(value)
                }
                "validator" => self.bound(record.args.at(0), receiver),
                "field" => {
                    record.args.get(0, "default").cloned().map_or_else(|| self.unknown("a field has no default"), Ok)
                }
                _ => Ok(attribute),
            },
            // It may be a method under a decorator that is not evaluated.
            Kind::Unknown(_) => Ok(attribute.may_be(receiver)),
            _ if self.class_of(&attribute).is_some_and(|class| self.class_attribute(class, "__get__").is_some()) => {
                self.unknown("a descriptor is not evaluated")
            }
            _ => Ok(attribute),
        }
    }

    /// None if the object certainly lacks it.
    pub fn optional_attribute(&mut self, object: &Value, name: &str) -> Eval<Option<Value>> {
        let (missing, start) = (Value::library("AttributeError"), self.possible_exits.len());
        let result = self.catching(missing.clone(), |this| this.attribute(object, name));
        let doubt = self.take_exits(start, |exit| matches!(exit, Exit::Raise(_))).pop();
        match (result, doubt) {
            (Ok(_) | Err(Exit::Raise(_)), Some((_, reason))) => Err(Exit::Unknown(reason)),
            (Err(Exit::Raise(exception)), _) if self.is_instance(&exception, &missing)? => Ok(None),
            (result, _) => result.map(Some),
        }
    }

    /// `value` as it is stored under `key`: from this line, and then from where the old value was.
    pub(super) fn assigned_here(&mut self, object: &Value, key: &Value, value: Value) -> Value {
        let old = object.as_object().zip(key.as_text()).and_then(|(id, key)| self.heap[id].entries.get(key)).cloned();
        let is_conversion = old.is_some_and(|old| {
            let is_from_old = value
                .origins()
                .first()
                .map_or(matches!(value.kind, Kind::Tuple(_)), |first| old.origins().first() == Some(first));
            is_from_old
                && self.class_of(&old).and(old.as_object()).is_none()
                && matches!((self.data_of(&old), self.data_of(&value)), (Ok(old), Ok(new)) if old == new)
        });
        if is_conversion { value } else { value.set_at(self.here()) }
    }

    pub(super) fn set_attribute(&mut self, object: &Value, name: &str, value: Value) -> Eval<()> {
        let value = self.assigned_here(object, &Value::text(name), value);
        let class = self.class_of(object.known()?);
        if let Some(hook) = class.and_then(|class| self.class_attribute(class, "__setattr__")) {
            return self.call(&hook, Arguments::of([object.clone(), Value::text(name), value])).map(drop);
        }
        match (&object.kind, class.and_then(|class| self.class_attribute(class, name))) {
            (_, Some(ref found)) if let Some(property) = found.as_record("property") => {
                self.call(&property.at(1), Arguments::of([object.clone(), value])).map(drop)
            }
            (Kind::Module(file), _) => self.module_scope(*file).map(|scope| self.heap.set(scope, name, value)),
            (Kind::Object(id), _) if self.heap[*id].is_mapping() => self.set_item(object, &Value::text(name), value),
            _ => self.check_assignment(object, name, value).map(|value| self.store(object, name, value)),
        }
    }

    /// Assigns an attribute without any hook.
    pub(super) fn store(&mut self, object: &Value, name: &str, value: Value) {
        if let Some(id) = object.as_object() {
            let value = self.heap[id].entries.get(name).into_iter().fold(value, Value::also_from);
            self.heap.set(id, name, value);
        }
    }
}
