//! Calls a value of any kind.

use super::*;

const DEEPEST_NESTING: usize = 400;

impl<'i> Solver<'i> {
    pub(super) fn is_callable(&self, held: Held) -> bool {
        matches!(
            self.value(held),
            Value::Function(_)
                | Value::Class(_)
                | Value::Bound { .. }
                | Value::Partial { .. }
                | Value::Wrapper { .. }
                | Value::Library(_)
                | Value::Instance { site: Some(_), .. }
        )
    }

    /// As `is_callable`, and for any instance whose class or framework gives it a `__call__`.
    pub(super) fn can_be_called(&self, held: Held) -> bool {
        let Value::Instance { class: Class { symbol, .. }, .. } = self.value(held) else {
            return self.is_callable(held);
        };
        let lineage = self.hierarchy.lineage(symbol);
        lineage.has_call || lineage.call_row.is_some()
    }

    pub(super) fn call(&mut self, callees: &[Held], args: &Arguments, route: Route) -> Set {
        self.each(callees, |this, callee| this.call_one(callee, args, route))
    }

    pub(super) fn call_one(&mut self, callee: Held, args: &Arguments, route: Route) -> Set {
        if callee == FOREIGN {
            self.current.outcome.has_target = true;
            return smallvec![FOREIGN];
        }
        let route = if callee.choice == 0 { route } else { Route { choice: callee.choice, ..route } };
        let value = self.value(callee);
        let is_indirect = matches!(value, Value::Partial { .. } | Value::Wrapper { .. } | Value::Instance { .. });
        if self.current.entered.contains(&callee.value) && (is_indirect || self.current.entered.len() > DEEPEST_NESTING)
        {
            return Set::new();
        }
        let before = self.current.entered.len();
        self.current.entered.push(callee.value);
        let result = self.dispatch(callee, args, route);
        // Wrappers can hold each other, so each is followed once for a task, and not once for each way to it.
        if !is_indirect {
            self.current.entered.remove(before);
        }
        result
    }

    fn dispatch(&mut self, callee: Held, args: &Arguments, route: Route) -> Set {
        let result = match self.value(callee) {
            Value::Function(function) => self.call_function(function, args, route),
            Value::Class(class) => self.construct(class, args, route),
            Value::Initialiser(class) => self.initialise(class, args, route),
            Value::Library(row) => self.call_library(row, args, route),
            Value::CollectionMethod { collection, name } => {
                self.call_collection(Held::new(collection), self.names.text(name), args)
            }
            Value::DocumentMethod { document, name } => self.call_document(Held::new(document), self.names.text(name)),
            Value::Identity => args.at(0),
            Value::Unknown => {
                self.current.outcome.is_incomplete = true;
                return smallvec![UNKNOWN];
            }
            Value::Bound { function, receiver } => {
                return self.call_one(Held::new(function), &args.with_first(Held::new(receiver)), route);
            }
            Value::Instance { class, .. } => return self.call_instance(callee, class, args, route),
            Value::Partial { site, given, attribute } => {
                return self.serving(attribute, |this| this.call_partial(callee, site, given, args, route));
            }
            Value::Wrapper { row, .. } => return self.call_wrapper(callee, row, args, route),
            _ => return Set::new(),
        };
        self.current.outcome.has_target = true;
        result
    }

    /// Keeps what a proxy does for one attribute apart from what it does for others.
    pub(super) fn serving(&mut self, attribute: Option<ValueId>, call: impl FnOnce(&mut Self) -> Set) -> Set {
        let before = std::mem::replace(&mut self.current.attribute, attribute);
        let result = call(self);
        self.current.attribute = before;
        result
    }

    /// Calls the methods that a statement or an operator runs.
    pub(super) fn call_special(&mut self, object: Held, name: &'i str, args: &Arguments) -> Set {
        let methods = self.load_named(object, name);
        self.call(&methods, args, Route::default())
    }

    fn call_instance(&mut self, instance: Held, class: Class, args: &Arguments, route: Route) -> Set {
        let methods = self.load_named(Held::new(instance.value), "__call__");
        // A framework may do more around a `__call__` of the repository, as Flax Linen runs `setup`.
        if let Some(row) = self.hierarchy.lineage(class.symbol).call_row {
            self.call_library(row, &Arguments::of([smallvec![Held::new(instance.value)]]), route);
        }
        self.call(&methods, args, route)
    }

    fn call_partial(&mut self, partial: Held, site: CellId, given: Option<u32>, args: &Arguments, route: Route) -> Set {
        let (stored, mut all) = (self.intern(Value::Collection { site, shape: Shape::Tuple }), Arguments::default());
        self.spread(stored, Some(0), &mut all);
        match given {
            Some(count) => {
                all.positional.resize(count as usize, Set::new());
                all.positional.extend_from_slice(&args.positional);
            }
            None => all.uncounted.extend(args.positional.iter().flatten().copied()),
        }
        all.keywords.extend_from_slice(&args.keywords);
        all.uncounted.extend_from_slice(&args.uncounted);
        let targets = self.read(Place::Wrapped(partial.value));
        self.call(&targets, &all, route)
    }
}
