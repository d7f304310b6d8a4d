//! Lists, tuples, sets, dictionaries and generators. An item keeps its key or position where that is a constant.

use super::*;

/// The methods that move items.
pub const METHODS: [&str; 19] = [
    "add",
    "append",
    "appendleft",
    "copy",
    "extend",
    "get",
    "get_nowait",
    "insert",
    "items",
    "keys",
    "pop",
    "popleft",
    "put",
    "put_nowait",
    "set",
    "setdefault",
    "sort",
    "update",
    "values",
];

impl<'i> Solver<'i> {
    pub(super) fn new_collection(&mut self, shape: Shape) -> Held {
        self.intern(Value::Collection { site: self.current.site, shape })
    }

    /// Most collections hold plain data for good. Those count as plain data themselves, or they would fill every cell.
    pub(super) fn collection_of(&mut self, shape: Shape, contents: &[Held], fill: impl FnOnce(&mut Self, Held)) -> Set {
        let is_followed = self.current.may_grow || self.any_is_code(contents);
        let mut made: Set = (!contents.is_empty() && !self.current.may_grow).then_some(FOREIGN).into_iter().collect();
        if is_followed {
            let collection = self.new_collection(shape);
            fill(self, collection);
            made.push(collection);
        }
        made
    }

    fn any_is_code(&mut self, values: &[Held]) -> bool {
        values.iter().any(|&held| match self.value(held) {
            Value::Foreign | Value::Unknown => false,
            Value::Collection { .. } => !self.read(Place::HoldsCode(held.value)).is_empty(),
            _ => true,
        })
    }

    pub(super) fn sequence_of(&mut self, items: &[Held]) -> Set {
        self.collection_of(Shape::Sequence, items, |this, sequence| this.set_item(sequence, Key::Computed, items))
    }

    /// A sequence of tuples, from what each position holds.
    pub(super) fn tuples_of(&mut self, columns: &[Set]) -> Set {
        let tuples = self.collection_of(Shape::Tuple, &columns.concat(), |this, tuple| {
            (0..).zip(columns).for_each(|(position, values)| this.set_item(tuple, Key::Position(position), values))
        });
        self.sequence_of(&tuples)
    }

    pub(super) fn is_collection(&self, held: Held) -> bool {
        matches!(self.value(held), Value::Collection { .. })
    }

    pub(super) fn is_mapping(&self, held: Held) -> bool {
        matches!(self.value(held), Value::Collection { shape: Shape::Mapping, .. })
    }

    pub(super) fn set_item(&mut self, collection: Held, key: Key, values: &[Held]) {
        if self.write(Place::Item(collection.value, key), values) {
            let known = self.intern(Value::Key(key));
            self.write(Place::Keys(collection.value), &[known]);
            self.write(Place::AllItems(collection.value), values);
        }
        self.note_contents(collection, values);
    }

    fn note_contents(&mut self, collection: Held, values: &[Held]) {
        if self.any_is_code(values) {
            self.write(Place::HoldsCode(collection.value), &[FOREIGN]);
        }
        if values.iter().any(|&held| self.is_callable(held)) && self.holding_callables.insert(collection.value) {
            self.write(Place::HoldsCallable(collection.value), &[FOREIGN]);
        }
    }

    /// Without a key, `values` are collections whose items are added.
    pub(super) fn insert(&mut self, object: Held, key: Option<Key>, keys: &Set, values: &Set) {
        match key {
            Some(key) => self.assign_item(object, key, keys, values),
            None => self.extend(object, values),
        }
    }

    fn assign_item(&mut self, object: Held, key: Key, keys: &Set, values: &Set) {
        match self.value(object) {
            Value::Collection { .. } => {
                self.set_item(object, key, values);
                self.write(Place::KeyValues(object.value), keys);
                self.note_contents(object, keys);
            }
            Value::Instance { .. } => {
                self.call_special(object, "__setitem__", &Arguments::of([keys.clone(), values.clone()]));
            }
            _ => {}
        }
    }

    pub(super) fn item(&mut self, object: Held, key: Key) -> Set {
        match self.value(object) {
            Value::Collection { .. } if key == Key::Computed => self.read(Place::AllItems(object.value)),
            Value::Collection { .. } => {
                let mut values = self.read(Place::Item(object.value, key));
                values.extend(self.read(Place::Item(object.value, Key::Computed)));
                values
            }
            Value::Instance { class, .. }
                if let Key::Position(at) = key
                    && self.is_named_tuple(class) =>
            {
                self.unpack(object, at)
            }
            Value::Wrapper { .. } => self.next(object),
            Value::Document { .. } => self.part_of(object, key),
            Value::Class(class) if let Some(member) = self.enum_member(class) => smallvec![member],
            Value::Instance { .. } => self.call_special(object, "__getitem__", &Arguments::default()),
            // A generic class with its type arguments.
            Value::Class(_) | Value::Unknown => smallvec![object],
            _ => smallvec![FOREIGN],
        }
    }

    pub(super) fn slice(&mut self, object: Held) -> Set {
        let items = self.item(object, Key::Computed);
        if self.is_collection(object) { self.sequence_of(&items) } else { items }
    }

    pub(super) fn unpack(&mut self, whole: Held, position: u32) -> Set {
        match self.value(whole) {
            Value::Collection { .. } if !self.is_mapping(whole) => self.item(whole, Key::Position(position)),
            Value::Instance { class, .. } if self.is_named_tuple(class) => {
                let field = self.construction(class.symbol).fields.get(position as usize).map(|(name, _)| *name);
                field.map(|name| self.load(whole, name)).unwrap_or_default()
            }
            _ => self.iterate(whole),
        }
    }

    pub(super) fn iterate(&mut self, items: Held) -> Set {
        self.iterate_by(items, Protocol::Plain)
    }

    pub(super) fn iterate_by(&mut self, items: Held, protocol: Protocol) -> Set {
        match self.value(items) {
            Value::Instance { .. } => {
                let iterators = self.iterator(items, protocol);
                self.each(&iterators, |this, iterator| this.next_by(iterator, protocol))
            }
            _ => self.next(items),
        }
    }

    /// A collection stands for its own iterator.
    pub(super) fn iterator(&mut self, items: Held, protocol: Protocol) -> Set {
        match self.value(items) {
            Value::Instance { .. } => {
                self.call_special(items, protocol.pick("__iter__", "__aiter__"), &Arguments::default())
            }
            _ => smallvec![items],
        }
    }

    fn next(&mut self, iterator: Held) -> Set {
        self.next_by(iterator, Protocol::Plain)
    }

    pub(super) fn next_by(&mut self, iterator: Held, protocol: Protocol) -> Set {
        match self.value(iterator) {
            Value::Collection { .. } if self.is_mapping(iterator) => self.read(Place::KeyValues(iterator.value)),
            Value::Collection { .. } => self.read(Place::AllItems(iterator.value)),
            Value::Instance { .. } => {
                self.call_special(iterator, protocol.pick("__next__", "__anext__"), &Arguments::default())
            }
            // The layers of a `Sequential`.
            Value::Wrapper { .. } => {
                chain!(self.read(Place::Wrapped(iterator.value)), self.read(Place::Registered(iterator.value)))
                    .collect()
            }
            Value::Class(class) if let Some(member) = self.enum_member(class) => smallvec![member],
            Value::Unknown => smallvec![UNKNOWN],
            _ => smallvec![FOREIGN],
        }
    }

    pub(super) fn items_of(&mut self, collections: &[Held]) -> Set {
        self.each(collections, Self::iterate)
    }

    fn entries(&mut self, collection: Held) -> Vec<(Key, Set)> {
        let keys = self.read(Place::Keys(collection.value));
        let keys = keys.iter().filter_map(|&key| if let Value::Key(key) = self.value(key) { Some(key) } else { None });
        keys.collect_vec().into_iter().map(|key| (key, self.read(Place::Item(collection.value, key)))).collect()
    }

    pub(super) fn extend(&mut self, collection: Held, sources: &[Held]) {
        for &source in sources.iter().filter(|&&source| source != collection) {
            if self.is_mapping(collection) && self.is_mapping(source) {
                self.entries(source).into_iter().for_each(|(key, values)| self.set_item(collection, key, &values));
                let keys = self.read(Place::KeyValues(source.value));
                self.write(Place::KeyValues(collection.value), &keys);
                self.note_contents(collection, &keys);
            } else if self.is_mapping(collection) {
                let pairs =
                    if self.is_collection(source) || source == FOREIGN { self.next(source) } else { Set::new() };
                let [keys, values] = [0, 1].map(|position| self.each(&pairs, |this, pair| this.unpack(pair, position)));
                self.assign_item(collection, Key::Computed, &keys, &values);
            } else if self.is_collection(collection) {
                let items = self.iterate(source);
                self.set_item(collection, Key::Computed, &items);
            }
        }
    }

    /// Adds the items of `*collection` or `**collection`. `start` is the position of the first, if that is known.
    pub(super) fn spread(&mut self, collection: Held, start: Option<usize>, args: &mut Arguments) {
        for (key, values) in if self.is_collection(collection) { self.entries(collection) } else { Vec::new() } {
            match (key, start) {
                (Key::Name(name), _) => args.keywords.push((name, values)),
                _ if self.is_mapping(collection) => {}
                // The limit ends the growth of a wrapper that calls itself with one more argument.
                (Key::Position(position), Some(start)) if position < 32 => {
                    let at = start + position as usize;
                    args.positional.resize(args.positional.len().max(at + 1), Set::new());
                    args.positional[at].extend(values);
                }
                _ => args.uncounted.extend(values),
            }
        }
    }

    pub(super) fn call_collection(&mut self, collection: Held, name: &str, args: &Arguments) -> Set {
        let key = if self.is_mapping(collection) { self.constant_argument(0) } else { Key::Computed };
        match name {
            "append" | "appendleft" | "add" | "put" | "put_nowait" | "set" => {
                self.set_item(collection, key, &args.at(0))
            }
            "insert" => self.set_item(collection, key, &args.at(1)),
            "extend" | "update" | "copy" => {
                self.extend(collection, &args.at(0));
                args.keywords.iter().for_each(|(name, values)| self.set_item(collection, Key::Name(*name), values));
                return smallvec![collection];
            }
            "setdefault" => {
                self.assign_item(collection, key, &args.at(0), &args.at(1));
                return self.item(collection, key);
            }
            "get" | "get_nowait" | "pop" | "popleft" => {
                let default = args.at(usize::from(self.is_mapping(collection) || name != "get"));
                return self.item(collection, key).into_iter().chain(default).collect();
            }
            "keys" | "values" | "items" => {
                let (keys, values) = (self.iterate(collection), self.item(collection, Key::Computed));
                return match name {
                    "items" => self.tuples_of(&[keys, values]),
                    _ => self.sequence_of(if name == "keys" { &keys } else { &values }),
                };
            }
            "sort" => {
                let items = self.iterate(collection);
                self.call(&self.keyword(args, "key"), &Arguments::of([items]), Route::default());
            }
            _ => {}
        }
        smallvec![FOREIGN]
    }
}
