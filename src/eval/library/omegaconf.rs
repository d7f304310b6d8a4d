//! OmegaConf: nested dictionaries that merge, and whose keys are attributes too.

use super::*;
use crate::eval::heap::Object;

pub fn is_missing(value: &Value) -> bool {
    matches!(&value.kind, Kind::Text(text) if &**text == "???")
}

impl Interpreter<'_> {
    pub(super) fn call_omegaconf(&mut self, name: &str, args: Arguments) -> Eval {
        let first = args.at(0);
        let is_understood = |keyword: &Name| {
            matches!(
                &**keyword,
                "resolve" | "default" | "throw_on_missing" | "replace" | "use_cache" | "force_add" | "enum_to_str"
            )
        };
        match name {
            _ if let Some(keyword) =
                args.keywords.keys().find(|keyword| !is_understood(keyword)).filter(|_| name != "save") =>
            {
                self.unknown(format!("`{keyword}` of `OmegaConf.{name}` is not evaluated"))
            }
            "unsafe_merge" => {
                args.positional.iter().skip(1).try_for_each(|layer| self.merge(&first, layer)).map(|()| first)
            }
            "resolve" => self.resolve_in_place(&first).map(|()| Value::NONE),
            "load" => self.read_file(&first, Dialect::Other).and_then(|content| self.node_of(&content, None)),
            "create" | "structured" | "DictConfig" if args.positional.is_empty() => self.call_omegaconf("merge", args),
            "create" | "structured" | "DictConfig" if first.known()?.as_object().is_some() => {
                self.node_of(&first, None)
            }
            "merge" => {
                let empty = self.dictionary([]);
                let merged = self.node_of(args.positional.first().unwrap_or(&empty).known()?, None)?;
                args.positional.iter().skip(1).try_for_each(|layer| self.merge(&merged, layer))?;
                Ok(merged)
            }
            "from_cli" | "from_dotlist" => {
                let words = match args.positional.first().filter(|given| !given.is_none()) {
                    Some(given) => self.items(given)?,
                    None => self.settings_as_words(),
                };
                let node = self.call_omegaconf("merge", Arguments::default())?;
                for word in words {
                    let text = self.text(&word)?;
                    self.has_parsed_settings |= text.contains('=');
                    let (key, written) = text.split_once('=').unwrap_or((&text, "null"));
                    let written = if written.is_empty() { "null" } else { written };
                    let data = crate::analyze::yaml::parse_value(written)
                        .or_else(|problem| self.error("ValueError", format!("{text}: {}", problem.message)))?;
                    let value = self.value_of(&data, &word.origins().first().cloned().unwrap_or_else(|| self.here()));
                    self.set_dotted(&node, key, value)?;
                }
                Ok(node)
            }
            "to_container" if args.is_on("resolve") || !self.has_interpolation(&first) => self.plain_copy(&first),
            "to_object" => self.instances_from(&first),
            "select" => {
                let key = self.text(&args.at(1))?;
                Ok(self.at_dotted(&first, &key)?.or(args.keywords.get("default").cloned()).unwrap_or(Value::NONE))
            }
            "update" => {
                let key = self.text(&args.at(1))?;
                self.merge_at(&first, &key, args.at(2).set_at(self.here())).map(|()| Value::NONE)
            }
            "is_config" | "is_dict" | "is_list" => {
                let shape = first.known()?.as_object().map(|id| &self.heap[id].shape);
                Ok(matches!(shape, Some(&Shape::Node { is_list, .. }) if name == "is_config" || is_list == (name == "is_list")).into())
            }
            "register_new_resolver" | "register_resolver" => {
                self.resolvers.insert(self.text(&first)?, args.at(1));
                Ok(Value::NONE)
            }
            "set_struct" | "set_readonly" | "save" => Ok(Value::NONE),
            "open_dict" => self.allow_key(&first, "").map(|()| Value::record(name, args)),
            "read_write" => Ok(Value::record(name, args)),
            _ => self.unknown(format!("`OmegaConf.{name}` is not evaluated here")),
        }
    }

    fn resolve_in_place(&mut self, node: &Value) -> Eval<()> {
        let resolved = self.plain_copy(node)?;
        let (Some(id), Some(copy)) = (node.as_object(), self.node_of(&resolved, node.as_object())?.as_object()) else {
            return Ok(());
        };
        let Object { items, entries, .. } = self.heap[copy].clone();
        let own = self.heap.change(id);
        (own.items, own.entries) = (items, entries);
        Ok(())
    }

    fn has_interpolation(&self, value: &Value) -> bool {
        let inner =
            value.as_object().filter(|&id| matches!(self.heap[id].shape, Shape::Node { .. })).map(|id| &self.heap[id]);
        value.as_text().is_some_and(|text| text.contains("${"))
            || inner
                .is_some_and(|node| chain(&node.items, node.entries.values()).any(|held| self.has_interpolation(held)))
    }

    /// A copy of `value` made of nodes. A dataclass gives its fields, and types what is later put into them.
    pub fn node_of(&mut self, value: &Value, parent: Option<Id>) -> Eval {
        let schema = self.class_of(value).or(value.as_object()).filter(|&class| self.is_dataclass(class));
        let mut source = match (&value.kind, schema) {
            (Kind::Tuple(items), _) => self.list(items.to_vec()).as_object(),
            (_, Some(class)) => self.field_values(value, class)?.as_object(),
            _ => value.as_object().filter(|&id| self.heap[id].is_mapping() || self.heap[id].is_list()),
        }
        .map(|id| self.heap[id].clone());
        let Some(source) = &mut source else { return Ok(value.clone()) };
        let inherited = if let Shape::Node { schema, .. } = source.shape { schema } else { None };
        let id = self.heap.add(Shape::List);
        source.shape = Shape::Node { is_list: source.is_list(), parent, schema: schema.or(inherited) };
        for held in chain(&mut source.items, source.entries.values_mut()) {
            *held = or_unknown(self.nested(|this| this.node_of(held, Some(id))))?;
        }
        *self.heap.change(id) = source.clone();
        // A default such as `1` for a `float` is converted like any other value.
        for (key, held) in source.entries.iter().filter(|(_, held)| schema.is_some() && held.as_int().is_some()) {
            let converted = or_unknown(self.as_child(id, key, held.clone()))?;
            self.heap.set(id, key, converted);
        }
        Ok(value.converted(Kind::Object(id)))
    }

    /// What `value` becomes in the collection `id`: in a node, a copy of the field's type.
    pub(in crate::eval) fn as_child(&mut self, id: Id, key: &str, value: Value) -> Eval {
        let Shape::Node { schema, .. } = self.heap[id].shape else { return Ok(value) };
        let is_deferred = is_missing(&value) || value.as_text().is_some_and(|text| text.contains("${"));
        let Some(class) = schema.filter(|_| !is_deferred) else { return self.node_of(&value, Some(id)) };
        let converted = match self.fields(class)?.into_iter().find(|field| &*field.name == key) {
            Some(field) => self.annotation(&field).and_then(|annotation| self.convert_for_node(&value, &annotation))?,
            None => Err(format!(
                "Key '{key}' not in '{}'",
                self.class_at(class).map(|class| class.name.clone()).unwrap_or_default()
            )),
        };
        let value = converted.or_else(|problem| self.refuse(key, &value, &problem, None).map(|()| value.clone()))?;
        self.node_of(&value, Some(id))
    }

    /// Merges `layer` into the node `target`: mappings key by key, and anything else whole.
    pub fn merge(&mut self, target: &Value, layer: &Value) -> Eval<()> {
        let layer = self.node_of(layer.known()?, None)?;
        let (Some(id), Some(layer)) = (self.as_mapping(target), self.as_mapping(&layer)) else {
            return self.error("TypeError", "Cannot merge a mapping with something else");
        };
        let layer = self.heap[layer].clone();
        if let Some(reason) = &layer.gap {
            self.heap.forget(target, reason);
        }
        for (key, value) in layer.entries {
            let held = self.heap[id].entries.get(&key).cloned();
            let is_mapping = self.as_mapping(&value).is_some();
            // A reference to a mapping is replaced by a copy of it, before more is merged in.
            if let Some(referred) = held
                .as_ref()
                .filter(|held| is_mapping && held.as_text().is_some())
                .and_then(|held| self.resolved(id, held).ok())
                .filter(|it| self.as_mapping(it).is_some())
            {
                self.set_item(target, &self.key_value(&key), referred)?;
            }
            match self.heap[id].entries.get(&key).cloned() {
                Some(_) if is_missing(&value) => {}
                Some(held) if is_mapping && held.known().is_err() => {}
                Some(held) if is_mapping && self.as_mapping(&held).is_some() => {
                    self.nested(|this| this.merge(&held, &value))?
                }
                Some(held)
                    if [&held, &value].iter().all(|it| it.as_object().is_some())
                        && is_mapping != self.as_mapping(&held).is_some() =>
                {
                    return self.error("TypeError", format!("Cannot merge a mapping and a list at `{key}`"));
                }
                _ => self.set_item(target, &self.key_value(&key), value)?,
            }
        }
        if let (&Shape::Node { schema: Some(class), .. }, Shape::Node { schema, .. }) =
            (&layer.shape, &mut self.heap.change(id).shape)
        {
            *schema = Some(class);
        }
        Ok(())
    }

    /// As `OmegaConf.update`: a mapping is merged into the one that the dotted key holds.
    pub fn merge_at(&mut self, root: &Value, key: &str, value: Value) -> Eval<()> {
        match settled(self.at_dotted(root, key))? {
            Ok(Some(held)) if self.as_mapping(&held).is_some() && self.as_mapping(&value).is_some() => {
                self.merge(&held, &value)
            }
            _ => self.set_dotted(root, key, value),
        }
    }

    /// Lets the dataclass that types the node around a dotted key take any key, as Hydra's `+` does.
    pub fn allow_key(&mut self, root: &Value, key: &str) -> Eval<()> {
        for outer in key.rmatch_indices('.').map(|(dot, _)| &key[..dot]).chain([""]) {
            if let Some(id) = self.at_dotted(root, outer)?.and_then(|node| node.as_object()) {
                if let Shape::Node { schema, .. } = &mut self.heap.change(id).shape {
                    *schema = None;
                }
                break;
            }
        }
        Ok(())
    }

    /// Removes a dotted key. False if it was not there.
    pub fn remove_dotted(&mut self, root: &Value, key: &str) -> Eval<bool> {
        let (outer, last) = key.rsplit_once('.').unwrap_or(("", key));
        let holder = self.at_dotted(root, outer)?.and_then(|holder| self.as_mapping(&holder));
        Ok(holder.is_some_and(|id| self.heap.change(id).entries.shift_remove(last).is_some()))
    }

    /// Plain dictionaries and lists in place of nodes, models and dataclasses.
    pub fn plain_copy(&mut self, value: &Value) -> Eval {
        let class = self.class_of(value).filter(|&class| {
            value.as_object().is_some()
                && (self.is_dataclass(class) || self.class_at(class).is_some_and(|class| class.is_model()))
        });
        let source = class.map_or(Ok(value.clone()), |class| self.field_values(value, class))?;
        let Some(id) = source.as_object().filter(|&id| self.heap[id].is_mapping() || self.heap[id].is_list()) else {
            return Ok(value.clone());
        };
        let mut copy = self.heap[id].clone();
        copy.shape = if copy.is_list() { Shape::List } else { Shape::Dictionary };
        for held in chain(&mut copy.items, copy.entries.values_mut()).filter(|held| !is_missing(held)) {
            *held = or_unknown(self.resolved(id, held).and_then(|held| self.nested(|this| this.plain_copy(&held))))?;
        }
        let id = self.heap.add(Shape::List);
        *self.heap.change(id) = copy;
        Ok(value.converted(Kind::Object(id)))
    }

    fn instances_from(&mut self, value: &Value) -> Eval {
        let Some(&Shape::Node { schema: Some(class), .. }) = value.as_object().map(|id| &self.heap[id].shape) else {
            return self.plain_copy(value);
        };
        let mut entries = self.entries(value)?;
        entries
            .values_mut()
            .try_for_each(|held| self.nested(|this| this.instances_from(held)).map(|object| *held = object))?;
        self.construct(class, Arguments::named(entries))
    }
}
