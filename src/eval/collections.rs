//! Lists, tuples, sets and dictionaries: their items and their methods.

use super::*;
use crate::knowledge::config::changes_collection;

pub const MAPPING_METHODS: [&str; 9] =
    ["get", "keys", "values", "items", "pop", "setdefault", "update", "copy", "clear"];
const OTHER_METHODS: &str = "index count union intersection difference issubset issuperset isdisjoint symmetric_difference difference_update intersection_update fromkeys move_to_end";

/// Whether a dictionary, or else a list or a set, may have this attribute.
pub fn is_method(name: &str, is_mapping: bool) -> bool {
    let of_sequences = changes_collection(name) || OTHER_METHODS.split(' ').contains(&name) || name == "copy";
    name.starts_with("__")
        || if is_mapping {
            MAPPING_METHODS.contains(&name) || matches!(name, "popitem" | "fromkeys" | "move_to_end")
        } else {
            of_sequences
        }
}

impl Interpreter<'_> {
    pub fn list(&mut self, items: Vec<Value>) -> Value {
        self.heap.sequence(Shape::List, items)
    }

    pub fn dictionary(&mut self, entries: impl IntoIterator<Item = (Name, Value)>) -> Value {
        self.heap.mapping(Shape::Dictionary, entries)
    }

    pub(super) fn text(&self, value: &Value) -> Eval<Name> {
        match value.known()?.plain() {
            Kind::Text(text) | Kind::Path(text) => Ok(text.clone()),
            _ => self.unknown(format!("a `{}` stands where text is expected", self.type_name(value))),
        }
    }

    pub(super) fn int(&self, value: &Value) -> Eval<i64> {
        value.known()?.as_int().map_or_else(|| self.unknown("a whole number is expected"), Ok)
    }

    /// The text under which a dictionary keeps `value`.
    pub(super) fn key(&mut self, value: &Value) -> Eval<Name> {
        if let Some(text) = value.known()?.as_text() {
            return Ok(text.clone());
        }
        let key: Name = match (value.as_float(), value.as_object()) {
            (Some(number), _) => format!("\0{number}"),
            (_, Some(id)) => format!("\0#{id}"),
            _ => format!("\0{}", self.repr(value)?),
        }
        .into();
        self.keys.entry(key.clone()).or_insert_with(|| value.kind.clone());
        Ok(key)
    }

    pub(super) fn key_value(&self, key: &Name) -> Value {
        self.keys.get(key).cloned().unwrap_or_else(|| Kind::Text(key.clone())).into()
    }

    /// A dictionary, or the attributes of an instance as `vars` gives them.
    pub(super) fn as_mapping(&self, value: &Value) -> Option<Id> {
        let viewed = value.as_record("vars").and_then(|args| args.at(0).as_object());
        viewed.or(value.as_object().filter(|&id| self.heap[id].is_mapping()))
    }

    pub(super) fn entry(&mut self, id: Id, key: &str) -> Eval<Option<Value>> {
        match (self.heap[id].entries.get(key).cloned(), &self.heap[id].gap) {
            (Some(value), _) => {
                let resolved = self.resolved(id, &value)?;
                // What an interpolation gives takes the type of its field.
                let needs_type =
                    !resolved.is_same(&value) && resolved.known().is_ok() && resolved.as_object().is_none();
                if needs_type { self.as_child(id, key, resolved) } else { Ok(resolved) }.map(Some)
            }
            (None, Some(reason)) => Err(Exit::Unknown(reason.clone())),
            (None, None) => Ok(None),
        }
    }

    /// The entries that are known, and why there may be more.
    pub(super) fn known_entries(&mut self, mapping: &Value) -> Eval<(IndexMap<Name, Value>, Option<Name>)> {
        let Some(id) = self.as_mapping(mapping) else {
            let reason = settled(mapping.known())?.err();
            return Ok((IndexMap::default(), Some(reason.unwrap_or_else(|| self.reason("a dictionary is expected")))));
        };
        let mut entries = self.heap[id].entries.clone();
        self.spend(entries.len() / 16)?;
        for (key, value) in entries.iter_mut().filter(|(_, value)| value.as_text().is_some()) {
            *value = or_unknown(self.entry(id, key).map(|found| found.unwrap_or(Value::NONE)))?;
        }
        Ok((entries, self.heap[id].gap.clone()))
    }

    pub(super) fn entries(&mut self, mapping: &Value) -> Eval<IndexMap<Name, Value>> {
        let (entries, gap) = self.known_entries(mapping)?;
        gap.map_or(Ok(entries), |reason| Err(Exit::Unknown(reason)))
    }

    pub(super) fn items(&mut self, whole: &Value) -> Eval<Vec<Value>> {
        let id = match (whole.known()?.plain(), self.as_mapping(whole)) {
            (_, Some(id)) | (&Kind::Object(id), _) => id,
            (Kind::Tuple(items), _) => return self.spend(items.len() / 4).map(|()| items.to_vec()),
            (Kind::Text(text), _) => {
                return self.spend(text.len()).map(|()| text.chars().map(|c| Value::text(c.to_string())).collect());
            }
            (Kind::None | Kind::Int(_) | Kind::Float(_) | Kind::Bool(_), _) => {
                return self.error("TypeError", format!("'{}' object is not iterable", self.type_name(whole)));
            }
            _ => return self.unknown("these items are not evaluated"),
        };
        let object = &self.heap[id];
        self.spend((object.items.len() + object.entries.len()) / 4)?;
        match (&object.shape, &object.gap) {
            (_, Some(reason)) => Err(Exit::Unknown(reason.clone())),
            _ if self.as_mapping(whole).is_some() => Ok(object.entries.keys().map(|key| self.key_value(key)).collect()),
            (Shape::Instance(_), _) => self.unknown("the items of an instance are not evaluated"),
            (Shape::Iterator, _) => Ok(std::mem::take(&mut self.heap.change(id).items)),
            (Shape::Node { .. }, _) => {
                object.items.clone().iter().map(|item| or_unknown(self.resolved(id, item))).collect()
            }
            _ => Ok(object.items.clone()),
        }
    }

    /// As `items`, where the order matters.
    pub(super) fn ordered_items(&mut self, whole: &Value) -> Eval<Vec<Value>> {
        let items = self.items(whole)?;
        if self.is_set(whole) && items.len() > 1 { self.unknown("the order of a set is not fixed") } else { Ok(items) }
    }

    pub(super) fn length(&mut self, value: &Value) -> Eval<usize> {
        match value.as_text() {
            Some(text) => Ok(text.chars().count()),
            None => self.items(value).map(|items| items.len()),
        }
    }

    fn position(&self, key: &Value, length: usize) -> Eval<usize> {
        let at = self.int(key)?;
        let at = usize::try_from(if at < 0 { at + length as i64 } else { at }).ok().filter(|&at| at < length);
        at.map_or_else(|| self.error("IndexError", "index out of range"), Ok)
    }

    pub fn item(&mut self, whole: &Value, key: &Value) -> Eval {
        let generic = || Ok(Value::record("generic", Arguments::of([whole.clone(), key.clone()])));
        if let Some(id) = self.as_mapping(whole.known()?) {
            let name = self.key(key)?;
            return self
                .entry(id, &name)?
                .map_or_else(|| self.repr(key).and_then(|key| self.error("KeyError", key)), Ok);
        } else if let Some(class) = self.class_of_class(whole) {
            return if class.is_enum() {
                self.attribute(whole, "__members__").and_then(|all| Ok(self.item(&all, key)?.also_from(key)))
            } else {
                generic()
            };
        } else if let Some(name) = whole.as_library() {
            let is_type =
                !name.contains('.') || ["typing", "collections", "dataclasses"].iter().any(|it| name.starts_with(it));
            return if is_type { generic() } else { self.unknown(format!("`{name}` belongs to a library")) };
        } else if let Some(class) = self.class_of(whole).filter(|_| whole.as_object().is_some()) {
            return match self.class_attribute(class, "__getitem__") {
                Some(hook) => self.call(&hook, Arguments::of([whole.clone(), key.clone()])),
                None => self.unknown("this item is not evaluated"),
            };
        }
        let items = self.ordered_items(whole)?;
        let Some(bounds) = key.as_record("slice") else {
            return Ok(items[self.position(key, items.len())?].clone().also_from(whole));
        };
        let part = self.slice(&items, bounds)?;
        Ok(match whole.plain() {
            Kind::Text(_) => Value::text(part.iter().filter_map(Value::as_text).join("")),
            Kind::Tuple(_) => Value::tuple(part),
            _ => self.list(part),
        }
        .also_from(whole))
    }

    fn slice(&self, items: &[Value], bounds: &Arguments) -> Eval<Vec<Value>> {
        let given = |at: usize| Some(bounds.at(at)).filter(|it| !it.is_none()).map(|it| self.int(&it)).transpose();
        let (length, step) = (items.len() as i64, given(2)?.unwrap_or(1));
        let (low, high) = if step < 0 { (-1, length - 1) } else { (0, length) };
        let bound = |at: usize, default: i64| {
            Ok(given(at)?.map_or(default, |it| if it < 0 { it + length } else { it }.clamp(low, high)))
        };
        let (start, stop) =
            if step < 0 { (bound(0, high)?, bound(1, low)?) } else { (bound(0, low)?, bound(1, high)?) };
        Ok(self.range(start, stop, step)?.map(|at| items[at as usize].clone()).collect())
    }

    pub(super) fn range(&self, start: i64, stop: i64, step: i64) -> Eval<impl Iterator<Item = i64> + use<>> {
        let span = (i128::from(stop) - i128::from(start)) * i128::from(step.signum());
        let Some(count) = (span + i128::from(step).abs() - 1).checked_div(i128::from(step).abs()) else {
            return self.error("ValueError", "a step cannot be zero");
        };
        let count = count.clamp(0, i64::MAX.into()) as i64;
        self.check_length(count as usize)?;
        Ok((0..count).map(move |at| start.wrapping_add(at.wrapping_mul(step))))
    }

    pub(super) fn set_item(&mut self, whole: &Value, key: &Value, value: Value) -> Eval<()> {
        match (self.as_mapping(whole), whole.known()?.as_object()) {
            (Some(id), _) => {
                let key = self.key(key)?;
                let value = self.as_child(id, &key, value)?;
                self.store(&Kind::Object(id).into(), &key, value);
            }
            (_, Some(id)) if self.heap[id].is_list() => {
                let at = self.length(whole).and_then(|length| self.position(key, length))?;
                self.heap.change(id).items[at] = self.as_child(id, "", value)?;
            }
            (_, Some(_)) => _ = self.call_method(whole, "__setitem__", Arguments::of([key.clone(), value]))?,
            _ => return self.unknown("this item is not assigned"),
        }
        Ok(())
    }

    pub(super) fn collection_method(&mut self, id: Id, name: &str, args: Arguments) -> Eval {
        let is_mapping = self.heap[id].is_mapping() || matches!(self.heap[id].shape, Shape::Instance(_));
        let result =
            if is_mapping { self.mapping_method(id, name, args) } else { self.sequence_method(id, name, args) };
        if let Err(Exit::Unknown(reason)) = &result
            && (changes_collection(name)
                || name.ends_with("_update")
                || name.starts_with("from_")
                || name.starts_with("__"))
        {
            match is_mapping {
                true => self.heap.forget(&Kind::Object(id).into(), reason),
                false => self.heap.change(id).gap = Some(reason.clone()),
            }
        }
        result
    }

    fn mapping_method(&mut self, id: Id, name: &str, args: Arguments) -> Eval {
        let whole = Value::record("vars", Arguments::of([Kind::Object(id).into()]));
        let fallback = args.get(1, "default").cloned();
        match name {
            "get" | "pop" | "setdefault" => {
                let key = self.key(&args.at(0))?;
                let is_there = settled(self.contains(&whole, &args.at(0)))?;
                let found = if is_there == Ok(true) { self.entry(id, &key)? } else { None };
                let value = is_there.map_or_else(|reason| Some(Value::unknown(&reason)), |_| found.or(fallback));
                match (name, value) {
                    ("pop", None) => self.repr(&args.at(0)).and_then(|key| self.error("KeyError", key)),
                    ("pop", Some(value)) => {
                        self.heap.change(id).entries.shift_remove(&key);
                        Ok(value)
                    }
                    ("setdefault", value) if !self.heap[id].entries.contains_key(&key) => {
                        let value = value.unwrap_or(Value::NONE).set_at(self.here());
                        self.set_item(&whole, &args.at(0), value).and_then(|()| self.item(&whole, &args.at(0)))
                    }
                    (_, value) => Ok(value.unwrap_or(Value::NONE)),
                }
            }
            "keys" | "values" | "items" => {
                let entries = self.entries(&whole)?.into_iter().map(|(key, value)| match name {
                    "keys" => self.key_value(&key),
                    "values" => value,
                    _ => Value::tuple([self.key_value(&key), value]),
                });
                let items = entries.collect();
                Ok(self.list(items))
            }
            "update" => {
                let mut more = IndexMap::default();
                for given in &args.positional {
                    if self.as_mapping(given).is_some() {
                        more.extend(self.entries(given)?);
                        continue;
                    }
                    for pair in self.items(given)? {
                        let pair = Arguments::of(self.items(&pair)?);
                        more.insert(self.key(&pair.at(0))?, pair.at(1));
                    }
                }
                args.gap.map_or(Ok(()), |reason| Err(Exit::Unknown(reason)))?;
                chain(more, args.keywords)
                    .try_for_each(|(key, value)| self.set_item(&whole, &self.key_value(&key), value))?;
                Ok(Value::NONE)
            }
            "copy" => {
                let copy = self.heap.copy(id);
                if matches!(self.heap[copy].shape, Shape::Instance(_)) {
                    self.heap.change(copy).shape = Shape::Dictionary;
                }
                Ok(Kind::Object(copy).into())
            }
            "clear" => {
                self.heap.change(id).entries.clear();
                Ok(Value::NONE)
            }
            "merge_with" | "merge_with_dotlist" | "merge_with_cli" => {
                let layer = if name == "merge_with" {
                    Ok(args.at(0))
                } else {
                    self.call_library("omegaconf.OmegaConf.from_cli", args)
                };
                let whole = Kind::Object(id).into();
                self.change(&whole, |this| this.merge(&whole, &layer?)).map(|()| Value::NONE)
            }
            _ => self.flask_method(id, name, args),
        }
    }

    fn sequence_method(&mut self, id: Id, name: &str, args: Arguments) -> Eval {
        let (whole, first): (Value, _) = (Kind::Object(id).into(), args.at(0));
        match name {
            "append" | "extend" => {
                let more = if name == "append" { vec![first] } else { self.ordered_items(&first)? };
                if self.heap[id].items.len() + more.len() > LONGEST_VALUE {
                    return self.unknown("a list is too long to evaluate");
                }
                let more: Vec<Value> = more.into_iter().map(|item| self.as_child(id, "", item)).try_collect()?;
                self.heap.change(id).items.extend(more);
            }
            "add" | "update" => {
                for item in if name == "add" { vec![first] } else { self.items(&first)? } {
                    let is_there = self.heap[id].items.iter().any(|held| held.is_same(&item));
                    let is_text = item.known()?.as_text().is_some() && !matches!(item.kind, Kind::Member(_));
                    self.spend(self.heap[id].items.len() / 64)?;
                    if !is_there && (is_text || !self.contains(&whole, &item)?) {
                        self.heap.change(id).items.push(item);
                    }
                }
            }
            "insert" => {
                let (length, at) = (self.length(&whole)? as i64, self.int(&first)?);
                self.heap
                    .change(id)
                    .items
                    .insert(if at < 0 { at + length } else { at }.clamp(0, length) as usize, args.at(1));
            }
            "pop" if !self.is_set(&whole) => {
                let last = args.positional.first().cloned().unwrap_or(Value::int(-1));
                let at = self.length(&whole).and_then(|length| self.position(&last, length))?;
                return Ok(self.heap.change(id).items.remove(at));
            }
            "index" | "count" | "remove" | "discard" => {
                let equal: Vec<bool> = self.items(&whole)?.iter().map(|item| self.equal(item, &first)).try_collect()?;
                match (name, equal.iter().position(|&is_equal| is_equal)) {
                    _ if args.positional.len() > 1 => return self.unknown("a search within bounds is not evaluated"),
                    ("count", _) => return Ok(Value::int(equal.iter().filter(|&&is_equal| is_equal).count() as i64)),
                    ("index", Some(at)) => return Ok(Value::int(at as i64)),
                    (_, Some(at)) => _ = self.heap.change(id).items.remove(at),
                    ("discard", None) => {}
                    _ => {
                        return self
                            .repr(&first)
                            .and_then(|item| self.error("ValueError", format!("{item} is not in list")));
                    }
                }
            }
            "sort" => self.heap.change(id).items = self.sorted(&whole, &args)?,
            "reverse" => self.heap.change(id).items.reverse(),
            "clear" => self.heap.change(id).items.clear(),
            "copy" => return Ok(Kind::Object(self.heap.copy(id)).into()),
            "union" | "intersection" | "difference" if args.positional.len() == 1 => {
                let mut kept = if name == "union" { self.items(&first)? } else { Vec::new() };
                for item in self.items(&whole)? {
                    let is_kept = self.contains(&first, &item)? == (name == "intersection");
                    kept.extend(is_kept.then_some(item));
                }
                return self.call_library("set", Arguments::of([Value::tuple(kept)]));
            }
            "issubset" => return self.compare(&whole, "<=", &first).map(Value::from),
            _ => return self.unknown(format!("`{name}` is not evaluated")),
        }
        Ok(Value::NONE)
    }

    pub(super) fn sorted(&mut self, whole: &Value, args: &Arguments) -> Eval<Vec<Value>> {
        let by = args.keywords.get("key").filter(|key| !key.is_none());
        let is_reversed = args.keywords.get("reverse").map_or(Ok(false), |reverse| self.is_truthy(reverse))?;
        let mut sorted: Vec<(Value, Value)> = Vec::new();
        for item in self.items(whole)? {
            let key = by.map_or(Ok(item.clone()), |by| self.call(by, Arguments::of([item.clone()])))?;
            // A binary search by hand, since a comparison can fail.
            let (mut low, mut high) = (0, sorted.len());
            while low < high {
                let middle = low.midpoint(high);
                let order = self.order(&key, &sorted[middle].0)?;
                if if is_reversed { order.is_gt() } else { order.is_lt() } { high = middle } else { low = middle + 1 }
            }
            self.spend(1 + sorted.len() / 256)?;
            sorted.insert(low, (key, item));
        }
        Ok(sorted.into_iter().map(|(_, item)| item).collect())
    }
}
