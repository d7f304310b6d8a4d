//! Does what a library's row says, and what Python's own functions do.

use super::*;
use crate::flow::lower::constant_key;
use crate::knowledge::calls::{Behaviour, Parameter, Passing, Row};

impl<'i> Solver<'i> {
    /// The call that the current operation stands for, unless it applies a decorator.
    fn written_call(&self) -> Option<(&'i Module, &'i Call)> {
        let (module, frame) = (self.index.module(self.file()), &self.frames[self.current.frame as usize]);
        let operation = &self.body_of(self.current.frame).operations[(self.current.task - frame.first_task) as usize];
        matches!(operation.kind, OperationKind::Call { .. })
            .then(|| Some((module, module.as_call(self.current.expr)?)))?
    }

    fn written_argument(&self, position: usize, keyword: &str) -> Option<(&'i Module, ExprId)> {
        self.written_call().and_then(|(module, call)| Some((module, module.arg(call, position, keyword)?)))
    }

    pub(super) fn constant_argument(&self, position: usize) -> Key<'i> {
        self.written_argument(position, "")
            .map_or(Key::Computed, |(_, expr)| constant_key(self.index, self.file(), expr))
    }

    /// The arguments that the row names. None if the call gives none of them.
    fn taken(row: &Row, args: &Arguments<'i>) -> Option<Set> {
        let given = row.arguments.iter().filter_map(|parameter| match parameter {
            Parameter::Position(at) => args.positional.get(*at),
            Parameter::Keyword(name) => args.keywords.iter().find(|(given, _)| given == name).map(|(_, values)| values),
        });
        let uncounted = Some(&args.uncounted).filter(|values| !values.is_empty() && row.rest() > 3);
        given.chain(uncounted).cloned().reduce(|all, more| all.into_iter().chain(more).collect())
    }

    /// As `taken`, with a list of functions standing for its items.
    fn functions(&mut self, id: RowId, args: &Arguments<'i>) -> Option<Set> {
        let taken = Self::taken(&self.libraries[id], args)?;
        let functions =
            self.each(
                &taken,
                |this, held| {
                    if this.is_collection(held) { this.item(held, Key::Computed) } else { smallvec![held] }
                },
            );
        let mut pending = functions.to_vec();
        let mut seen = FxHashSet::default();
        while let Some(held) = pending.pop() {
            match self.value(held) {
                Value::Function(function) => {
                    let given = self.symbol_of(function).map(|function| (function, id));
                    self.current.outcome.given.extend(given);
                }
                Value::Bound { function, .. } => pending.push(Held::new(function)),
                Value::Partial { .. } if seen.insert(held.value) => {
                    pending.extend(self.read(Place::Wrapped(held.value)))
                }
                _ => {}
            }
        }
        Some(functions)
    }

    fn passed_on(&mut self, row: &Row, args: &Arguments<'i>) -> Arguments<'i> {
        let mut rest = args.without_first(row.rest());
        match row.passes {
            Passing::Nothing => Arguments::default(),
            Passing::Rest => rest,
            Passing::Items => Arguments::of(rest.positional.iter().map(|values| self.items_of(values))),
            Passing::Args => {
                rest = Arguments::default();
                let given = chain(args.keyword("args"), args.keyword("kwargs"));
                given.for_each(|collection| self.spread(collection, Some(0), &mut rest));
                rest
            }
        }
    }

    pub(super) fn call_library(&mut self, id: RowId, args: &Arguments<'i>, route: Route) -> Set {
        let (row, through) = (&self.libraries[id], Route { library: route.library.or(Some(id)), ..route });
        let result = match row.does {
            Behaviour::Wraps => {
                let is_option = self.written_argument(0, "").is_some_and(|(module, first)| module.is_constant(first));
                let Some(functions) = self.functions(id, args).filter(|_| !is_option) else {
                    return self.one(Value::Library(id));
                };
                let wrapper = self.intern(Value::Wrapper { site: self.current.site, row: id });
                self.write(Place::Wrapped(wrapper.value), &functions);
                return smallvec![wrapper];
            }
            Behaviour::Calls => {
                let Some(functions) = self.functions(id, args) else { return smallvec![FOREIGN] };
                let passed = self.passed_on(row, args);
                self.call(&functions, &passed, through)
            }
            Behaviour::Returns => Self::taken(row, args).unwrap_or_default(),
            Behaviour::Decorates | Behaviour::Validates => self.one(Value::Identity),
            Behaviour::Partial => self.partial(args),
            Behaviour::Collects => {
                let name = self.libraries.name(id).to_ascii_lowercase();
                let is_mapping = name.ends_with("dict") || name.ends_with("freeze");
                let given = Arguments { positional: Self::taken(row, args).into_iter().collect(), ..args.clone() };
                let mut contents = given.at(0);
                contents.extend(args.keywords.iter().flat_map(|(_, values)| values).copied());
                self.current.may_grow |= given.positional.is_empty();
                self.collection_of(
                    if is_mapping { Shape::Mapping } else { Shape::Sequence },
                    &contents,
                    |this, collection| {
                        this.call_collection(collection, "update", &given);
                    },
                )
            }
            Behaviour::Runs => {
                self.each(&args.at(0), |this, object| this.run_methods(row, object, &args.without_first(1), through))
            }
            Behaviour::Clones => {
                for (object, (name, values)) in args.at(0).into_iter().cartesian_product(&args.keywords) {
                    self.store(object, name, values);
                }
                args.at(0)
            }
            Behaviour::Invokes => {
                let result = self.call(&args.at(0), &args.without_first(1), through);
                result.into_iter().chain([FOREIGN]).collect()
            }
            Behaviour::Registers => self.register(id, args),
            Behaviour::Builtin => self.call_builtin(id, args, through),
        };
        if row.own_result { smallvec![FOREIGN] } else { result }
    }

    pub(super) fn call_wrapper(&mut self, wrapper: Held, id: RowId, args: &Arguments<'i>, route: Route) -> Set {
        let route = Route { library: route.library.or(Some(id)), ..route };
        let (wrapped, registered) =
            (self.read(Place::Wrapped(wrapper.value)), self.read(Place::Registered(wrapper.value)));
        self.call(&registered, args, route);
        let result = self.call(&wrapped, args, route);
        if self.libraries[id].own_result { smallvec![FOREIGN] } else { result }
    }

    /// Keeps the given arguments in a collection of the same site.
    fn partial(&mut self, args: &Arguments<'i>) -> Set {
        let is_spread = |(module, call): (&Module, &Call)| {
            call.args
                .iter()
                .any(|arg| arg.is_spread && !module.text[..module.start_of(arg.value) as usize].ends_with("**"))
        };
        let count = args.positional.len().saturating_sub(1) as u32;
        let given = (!self.written_call().is_some_and(is_spread)).then_some(count);
        let (partial, stored) = (
            self.intern(Value::Partial { site: self.current.site, given, attribute: self.current.attribute }),
            self.new_collection(Shape::Tuple),
        );
        self.write(Place::Wrapped(partial.value), &args.at(0));
        (0..)
            .zip(args.positional.iter().skip(1))
            .for_each(|(at, values)| self.set_item(stored, Key::Position(at), values));
        args.keywords.iter().for_each(|(name, values)| self.set_item(stored, Key::Name(name), values));
        smallvec![partial]
    }

    fn run_methods(&mut self, row: &'i Row, object: Held, args: &Arguments<'i>, route: Route) -> Set {
        let Some((last, earlier)) = row.methods.split_last() else { return Set::new() };
        for name in earlier {
            let methods = self.load(object, name);
            self.call(&methods, &Arguments::default(), route);
        }
        let passed = self.passed_on(row, args);
        let mut methods = self.each(&args.keyword("method"), |this, method| match this.value(method) {
            Value::Text(name) => this.load(object, name),
            Value::Function(_) => this.one(Value::Bound { function: method.value, receiver: object.value }),
            _ => smallvec![method],
        });
        // A variable that is given as `method=` may hold `None`.
        let named = self.written_argument(usize::MAX, "method");
        if named.is_none_or(|(module, method)| matches!(module[method].kind, ExprKind::Name(_) | ExprKind::Literal)) {
            methods.extend(self.load(object, last));
        }
        self.call(&methods, &passed, route)
    }

    /// Returns the functions, and itself for use as a decorator.
    fn register(&mut self, id: RowId, args: &Arguments<'i>) -> Set {
        let mut functions = Self::taken(&self.libraries[id], &args.without_first(1)).unwrap_or_default();
        functions.retain(|&mut held| self.is_callable(held) && !matches!(self.value(held), Value::Class(_)));
        let (mut result, function) = (functions.clone(), self.intern(Value::Library(id)).value);
        for wrapper in args.at(0) {
            self.write(Place::Registered(wrapper.value), &functions);
            if self.written_call().is_some() {
                result.push(self.intern(Value::Bound { function, receiver: wrapper.value }));
            }
        }
        result
    }

    fn call_builtin(&mut self, id: RowId, args: &Arguments<'i>, route: Route) -> Set {
        let (name, first) = (short_name(self.libraries.name(id)), args.at(0));
        let mut columns =
            |skipped: usize| args.positional.iter().skip(skipped).map(|it| self.items_of(it)).collect_vec();
        match name {
            "zip" => {
                let columns = columns(0);
                self.tuples_of(&columns)
            }
            "enumerate" => {
                let items = self.items_of(&first);
                self.tuples_of(&[smallvec![FOREIGN], items])
            }
            "map" | "filter" => {
                let items = Arguments::of(columns(1));
                let results = self.call(&first, &items, route);
                if name == "map" { self.sequence_of(&results) } else { args.at(1) }
            }
            "sorted" | "min" | "max" => {
                let items =
                    if args.positional.len() > 1 { args.positional.concat().into() } else { self.items_of(&first) };
                self.call(&args.keyword("key"), &Arguments::of([Set::clone(&items)]), route);
                if name == "sorted" { self.sequence_of(&items) } else { items }
            }
            "iter" | "aiter" => self.each(&first, Self::iterator),
            "next" | "anext" => self.each(&first, Self::next).into_iter().chain(args.at(1)).collect(),
            "type" => self.each(&first, |this, object| match this.value(object) {
                Value::Instance { class, .. } => {
                    smallvec![Held { choice: object.choice, ..this.intern(Value::Class(class)) }]
                }
                _ => smallvec![FOREIGN],
            }),
            "getattr" => {
                let found = self.each(&first, |this, object| {
                    let names = this.attribute_names(object, args);
                    names.into_iter().flat_map(|name| this.load(object, name)).collect()
                });
                found.into_iter().chain(args.at(2)).collect()
            }
            "setattr" => {
                let mut values = args.at(2);
                let names = match self.constant_argument(1) {
                    Key::Name(name) => vec![name],
                    _ => vec![self.known_ending().unwrap_or(UNKNOWN_ENDING), ANY_ENDING],
                };
                // Code that copies settings by name would otherwise give every setting all of their values.
                if names[0] == UNKNOWN_ENDING {
                    values.iter_mut().filter(|held| !self.can_be_called(**held)).for_each(|held| *held = FOREIGN);
                }
                first.into_iter().cartesian_product(names).for_each(|(object, name)| self.store(object, name, &values));
                Set::new()
            }
            "property" | "cached_property" => {
                let getters = chain(first, args.keyword("fget")).map(|function| (function, true));
                let all = getters.chain(chain(args.at(1), args.keyword("fset")).map(|function| (function, false)));
                all.map(|(function, is_getter)| self.intern(Value::Property { function: function.value, is_getter }))
                    .collect()
            }
            "defaultdict" => {
                // The factory's collections need a site other than the dictionary's, which `Shape` tells apart.
                let (mapping, made) =
                    (self.new_collection(Shape::Mapping), self.call(&first, &Arguments::default(), route));
                self.set_item(mapping, Key::Computed, &made);
                smallvec![mapping]
            }
            // NNX's graph definition stands for the module, which `merge` then returns.
            "split" => {
                let parts = self.new_collection(Shape::Sequence);
                self.set_item(parts, Key::Position(0), &first);
                self.set_item(parts, Key::Computed, &[FOREIGN]);
                smallvec![parts]
            }
            _ => smallvec![FOREIGN],
        }
    }

    /// `}_norm`, if the second argument is `f"{n}_norm"`.
    fn known_ending(&self) -> Option<&'i str> {
        let (module, name) = self.written_argument(1, "")?;
        let ExprKind::Text(text) = module[module.through_names(name)].kind else { return None };
        let format = &module[text].value;
        Some(&format[format.rfind('}')?..]).filter(|&ending| ending != UNKNOWN_ENDING)
    }

    /// The attributes that `getattr(object, …)` may read.
    fn attribute_names(&self, object: Held, args: &Arguments<'i>) -> Vec<&'i str> {
        if let Key::Name(name) = self.constant_argument(1) {
            return vec![name];
        }
        let text = |&held: &Held| if let Value::Text(name) = self.value(held) { Some(name) } else { None };
        let computed = self.known_ending().map_or(vec![ANY_ENDING], |ending| vec![ending, UNKNOWN_ENDING]);
        let mut names = args.at(1).iter().filter_map(text).chain(computed).collect_vec();
        let (index, prefix) =
            (self.index, self.written_argument(1, "").map_or("", |(module, name)| known_prefix(module, name)));
        if let Value::Instance { class, .. } | Value::Class(class) = self.value(object)
            && !prefix.trim_matches('_').is_empty()
        {
            let holders =
                self.hierarchy.candidates(class).into_iter().flat_map(|candidate| index.classes_above(candidate));
            let members =
                holders.flat_map(|holder| index.files.members(holder)).map(|member| index[member].short_name());
            names.extend(members.filter(|name| name.starts_with(prefix)).unique());
        }
        names
    }
}

/// `visit_` in `f"visit_{kind}"` and in `"visit_" + kind`.
fn known_prefix(module: &Module, name: ExprId) -> &str {
    match module[module.through_names(name)].kind {
        ExprKind::Text(text) => module[text].value.split('{').next().unwrap_or_default(),
        ExprKind::Add(left, _) => module.plain_text(left).unwrap_or_default(),
        _ => "",
    }
}
