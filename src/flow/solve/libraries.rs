//! Does what a library's row says.

use super::*;
use crate::flow::lower::constant_key;
use crate::knowledge::calls::{ALL_POSITIONS, Behaviour, Parameter, Passing, Row};

impl<'i> Solver<'i> {
    /// The call that the current operation stands for, unless it applies a decorator.
    fn written_call(&self) -> Option<(&'i Module, &'i Call)> {
        let (module, frame) = (self.index.module(self.file()), self.frame());
        let operation = &frame.code.operations[(self.current.task - frame.first_task) as usize];
        matches!(operation.kind, OperationKind::Call { .. })
            .then(|| Some((module, module.as_call(self.current.expr)?)))?
    }

    pub(super) fn written_argument(&self, position: usize, keyword: &str) -> Option<(&'i Module, ExprId)> {
        self.written_call().and_then(|(module, call)| Some((module, module.arg(call, position, keyword)?)))
    }

    pub(super) fn constant_argument(&mut self, position: usize) -> Key {
        let Some((_, expr)) = self.written_argument(position, "") else { return Key::Computed };
        constant_key(self.index, self.file(), expr, |text| self.names.intern(text))
    }

    /// The arguments that the row names. None if the call gives none of them.
    fn taken(&self, row: &Row, args: &Arguments) -> Option<Set> {
        let given = row.arguments.iter().flat_map(|parameter| match parameter {
            Parameter::Position(at) => args.positional.get(usize::from(*at)).into_iter().collect_vec(),
            Parameter::Keyword(name) if name == ALL_POSITIONS => chain(&args.positional, [&args.uncounted]).collect(),
            Parameter::Keyword(name) => {
                args.keywords.iter().filter(|it| self.names.text(it.0) == name).map(|it| &it.1).collect()
            }
        });
        given.cloned().reduce(|all, more| all.into_iter().chain(more).collect())
    }

    /// As `taken`, with a list of functions standing for its items.
    fn functions(&mut self, id: RowId, args: &Arguments) -> Option<Set> {
        let taken = self.taken(&self.libraries[id], args)?;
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

    fn passed_on(&mut self, row: &Row, args: &Arguments) -> Arguments {
        match row.passes {
            Passing::Nothing => Arguments::default(),
            Passing::Rest => args.without_first(row.rest()),
            Passing::Items => {
                Arguments::of(args.positional.iter().skip(row.rest()).map(|values| self.items_of(values)))
            }
            Passing::Args => {
                let mut rest = Arguments::default();
                let given = chain(self.keyword(args, "args"), self.keyword(args, "kwargs"));
                given.for_each(|collection| self.spread(collection, Some(0), &mut rest));
                rest
            }
        }
    }

    pub(super) fn call_library(&mut self, id: RowId, args: &Arguments, route: Route) -> Set {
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
            Behaviour::Returns => self.taken(row, args).unwrap_or_default(),
            Behaviour::Decorates | Behaviour::Validates => self.one(Value::Identity),
            Behaviour::Partial => self.partial(args),
            Behaviour::Collects => {
                let name = self.libraries.name(id).to_ascii_lowercase();
                let is_mapping = name.ends_with("dict") || name.ends_with("freeze");
                let given = Arguments { positional: self.taken(row, args).into_iter().collect(), ..args.clone() };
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
            Behaviour::Holds => {
                let record = self.intern(Value::Record { site: self.current.site, row: id });
                args.keywords.iter().for_each(|(name, values)| self.store(record, *name, values));
                chain([record], args.spread_documents.iter().copied()).collect()
            }
            Behaviour::Runs => {
                self.each(&args.at(0), |this, object| this.run_methods(row, object, &args.without_first(1), through))
            }
            Behaviour::Clones => {
                for (object, (name, values)) in args.at(0).into_iter().cartesian_product(&args.keywords) {
                    self.store(object, *name, values);
                }
                args.at(0)
            }
            Behaviour::Invokes => {
                let result = self.call(&args.at(0), &args.without_first(1), through);
                result.into_iter().chain([FOREIGN]).collect()
            }
            Behaviour::Registers => return self.register(id, args),
            Behaviour::Builtin => self.call_builtin(id, args, through),
        };
        if row.own_result { smallvec![FOREIGN] } else { result }
    }

    pub(super) fn call_wrapper(&mut self, wrapper: Held, id: RowId, args: &Arguments, route: Route) -> Set {
        let route = Route { library: route.library.or(Some(id)), ..route };
        let (wrapped, registered) =
            (self.read(Place::Wrapped(wrapper.value)), self.read(Place::Registered(wrapper.value)));
        self.call(&registered, args, route);
        let result = self.call(&wrapped, args, route);
        if self.libraries[id].own_result { smallvec![FOREIGN] } else { result }
    }

    /// Keeps the given arguments in a collection of the same site.
    fn partial(&mut self, args: &Arguments) -> Set {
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
        args.keywords.iter().for_each(|(name, values)| self.set_item(stored, Key::Name(*name), values));
        smallvec![partial]
    }

    fn run_methods(&mut self, row: &'i Row, object: Held, args: &Arguments, route: Route) -> Set {
        let Some((last, earlier)) = row.methods.split_last() else { return Set::new() };
        for name in earlier {
            let methods = self.load_named(object, name);
            self.call(&methods, &Arguments::default(), route);
        }
        let passed = self.passed_on(row, args);
        let mut methods = self.each(&self.keyword(args, "method"), |this, method| match this.value(method) {
            Value::Text(name) => this.load(object, name),
            Value::Function(_) => this.one(Value::Bound { function: method.value, receiver: object.value }),
            _ => smallvec![method],
        });
        // A variable that is given as `method=` may hold `None`.
        let named = self.written_call().and_then(|(module, call)| Some((module, module.keyword_arg(call, "method")?)));
        if named.is_none_or(|(module, method)| matches!(module[method].kind, ExprKind::Name(_) | ExprKind::Literal)) {
            methods.extend(self.load_named(object, last));
        }
        self.call(&methods, &passed, route)
    }

    /// Returns the functions, and itself for use as a decorator.
    fn register(&mut self, id: RowId, args: &Arguments) -> Set {
        let mut functions = self.taken(&self.libraries[id], &args.without_first(1)).unwrap_or_default();
        functions.retain(|&mut held| self.can_be_called(held) && !matches!(self.value(held), Value::Class(_)));
        let (mut result, function) = (functions.clone(), self.intern(Value::Library(id)).value);
        for wrapper in args.at(0) {
            self.write(Place::Registered(wrapper.value), &functions);
            if let Value::Wrapper { row, .. } = self.value(wrapper)
                && self.libraries[id].own_result
                && !functions.is_empty()
            {
                let nested = self.intern(Value::Wrapper { site: self.current.site, row });
                self.write(Place::Registered(wrapper.value), &[nested]);
                result.push(nested);
            }
            if self.written_call().is_some() {
                result.push(self.intern(Value::Bound { function, receiver: wrapper.value }));
            }
        }
        result
    }
}
