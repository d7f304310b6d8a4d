//! Calls a value: picks the frame, binds the arguments, and reads the result.

use super::*;

const DEEPEST_NESTING: usize = 400;

impl<'i> Solver<'i> {
    pub(super) fn is_callable(&self, held: Held) -> bool {
        matches!(
            self.value(held),
            Value::Function { .. }
                | Value::Class(_)
                | Value::Bound { .. }
                | Value::Partial { .. }
                | Value::Wrapper { .. }
                | Value::Library(_)
                | Value::Instance { site: Some(_), .. }
        )
    }

    pub(super) fn call(&mut self, callees: &[Held], args: &Arguments<'i>, route: Route) -> Set {
        self.each(callees, |this, callee| this.call_one(callee, args, route))
    }

    pub(super) fn call_one(&mut self, callee: Held, args: &Arguments<'i>, route: Route) -> Set {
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

    fn dispatch(&mut self, callee: Held, args: &Arguments<'i>, route: Route) -> Set {
        let result = match self.value(callee) {
            Value::Foreign => smallvec![FOREIGN],
            Value::Function { body, scope } => self.call_function(body, scope, args, route),
            Value::Class(class) => self.construct(class, args, route),
            Value::Initialiser(class) => self.initialise(class, args, route),
            Value::Library(row) => self.call_library(row, args, route),
            Value::CollectionMethod { collection, name } => self.call_collection(Held::new(collection), name, args),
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
    pub(super) fn call_special(&mut self, object: Held, names: &[&'i str], args: &Arguments<'i>) -> Set {
        let methods: Set = names.iter().flat_map(|name| self.load(object, name)).collect();
        self.call(&methods, args, Route::default())
    }

    fn call_instance(&mut self, instance: Held, class: Class, args: &Arguments<'i>, route: Route) -> Set {
        let methods = self.load(Held::new(instance.value), "__call__");
        // A framework may do more around a `__call__` of the repository, as Flax Linen runs `setup`.
        if let Some(row) = self.inherited_row(class.symbol, "__call__") {
            self.call_library(row, &Arguments::of([smallvec![Held::new(instance.value)]]), route);
        }
        self.call(&methods, args, route)
    }

    fn call_partial(
        &mut self,
        partial: Held,
        site: CellId,
        given: Option<u32>,
        args: &Arguments<'i>,
        route: Route,
    ) -> Set {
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

    pub(super) fn symbol_of(&self, body: BodyId, scope: FrameId) -> Option<SymbolRef> {
        let file = self.frames[scope as usize].file;
        Some(SymbolRef { file, id: self.programs[file.0 as usize].bodies[body as usize].symbol? })
    }

    /// The class, if the function's first parameter is its `self` or `cls`.
    fn receiver_class(&self, function: Option<SymbolRef>) -> Option<SymbolRef> {
        let (function, symbol) = (function?, &self.index[function?]);
        let id = symbol.parent.filter(|_| symbol.explicit_params().len() < symbol.params.len())?;
        Some(SymbolRef { id, ..function })
    }

    pub(super) fn frame_for(&mut self, body: BodyId, scope: FrameId, context: Context, depth: u8) -> FrameId {
        if let Some(&frame) = self.contexts.get(&(scope, body, context)) {
            return frame;
        }
        let outer = &self.frames[scope as usize];
        let attribute = if let Context::Receiver { attribute, .. } = context { attribute } else { outer.attribute };
        let is_own = context != Context::Overflow && (context != Context::Shared || outer.is_own);
        let frame = self.add_frame(outer.file, body, Some(scope), depth.max(outer.depth));
        (self.frames[frame as usize].attribute, self.frames[frame as usize].is_own) = (attribute, is_own);
        self.contexts.insert((scope, body, context), frame);
        let function = self.symbol_of(body, scope);
        if let Some((method, class)) = function.zip(self.receiver_class(function))
            && !matches!(context, Context::Receiver { .. })
        {
            let class = Class { is_exact: false, ..self.class_in(class, Some(scope)) };
            let takes_class = self.index[method].receiver == Receiver::Class;
            let receiver =
                self.one(if takes_class { Value::Class(class) } else { Value::Instance { class, site: None } });
            self.add(self.frames[frame as usize].first_cell + 1, &receiver);
        }
        frame
    }

    fn may_add_context(&self, key: (FrameId, BodyId, Context), depth: u8) -> bool {
        depth <= DEEPEST_CONTEXT && (self.tasks.len() < self.most_tasks || self.contexts.contains_key(&key))
    }

    fn call_function(&mut self, body: BodyId, scope: FrameId, args: &Arguments<'i>, route: Route) -> Set {
        let target = self.symbol_of(body, scope);
        let file = self.frames[scope as usize].file;
        let Body { sensitivity, ref params, .. } = self.programs[file.0 as usize].bodies[body as usize];
        let acts_as_method = || {
            let is_apart = |held: &Held| matches!(self.value(*held), Value::Instance { site: Some(_), .. });
            matches!(params[..], [("self", _), ..]) && matches!(&args.at(0)[..], [only] if is_apart(only))
        };
        let skipped = usize::from(self.receiver_class(target).is_some() || acts_as_method());
        let outside_test =
            (self.index[self.file()].is_test && !self.index[file].is_test).then(|| self.outside_test(args, skipped));
        let args = outside_test.as_ref().unwrap_or(args);
        let (mut result, mut is_shared) = (Set::new(), skipped == 0);
        let run = |this: &mut Self, frame: FrameId, is_passed: &dyn Fn(&Self, Held) -> bool| {
            this.bind(frame, args, skipped, is_passed);
            this.current.outcome.invocations.push(Invocation { target, frame: Some(frame), route });
            this.read_cell(this.frames[frame as usize].first_cell + RESULT)
        };
        for &receiver in args.positional.iter().take(skipped).flatten() {
            let is_proxy = target.is_some_and(|method| self.index[method].short_name() == "__getattr__");
            let depth = match self.value(receiver) {
                Value::Instance { site: Some((_, depth)), .. } => Some(depth + 1),
                Value::Instance { .. } | Value::Class(_) => sensitivity.returns_receiver.then_some(1),
                _ => None,
            };
            let forwards = is_proxy || sensitivity.forwards;
            let context =
                Context::Receiver { object: receiver.value, attribute: self.current.attribute.filter(|_| forwards) };
            match depth.filter(|&depth| self.may_add_context((scope, body, context), depth)) {
                Some(depth) => {
                    let frame = self.frame_for(body, scope, context, depth);
                    self.add(self.frames[frame as usize].first_cell + 1, &[Held::new(receiver.value)]);
                    result.extend(run(self, frame, &|_, _| true));
                }
                None => is_shared = true,
            }
        }
        let receivers = args.positional.iter().take(skipped).flatten();
        result.extend(receivers.filter_map(|&receiver| self.type_argument(target?, receiver)));
        if !is_shared {
            self.current.outcome.invocations.push(Invocation { target, frame: None, route });
            return result;
        }
        // The values that a generic function would mix up go only to a frame for this caller.
        let (context, depth) = (Context::Caller(self.current.task), self.depth() + 1);
        let has_room = self.may_add_context((scope, body, context), depth);
        let (context, depth) = if has_room { (context, depth) } else { (Context::Overflow, DEEPEST_CONTEXT) };
        let may_separate = sensitivity.is_generic;
        let keeps_instances = sensitivity.depends_on_class || (sensitivity.forwards && depth > 1);
        let is_separate = |this: &Self, held: Held| {
            may_separate
                && (this.is_callable(held) || (keeps_instances && matches!(this.value(held), Value::Instance { .. })))
        };
        let shared = self.frame_for(body, scope, Context::Shared, 0);
        result.extend(run(self, shared, &|this, held| !is_separate(this, held)));
        let given = chain(args.positional.iter().skip(skipped), args.keywords.iter().map(|(_, values)| values));
        if may_separate && given.flatten().any(|&held| is_separate(self, held)) {
            let own = self.frame_for(body, scope, context, depth);
            result.extend(run(self, own, &|_, _| true));
        }
        result
    }

    fn bind(&mut self, frame: FrameId, args: &Arguments<'i>, skipped: usize, is_passed: &dyn Fn(&Self, Held) -> bool) {
        let (params, first) = (&self.body_of(frame).params, self.frames[frame as usize].first_cell + 1);
        let named =
            params.iter().take_while(|(_, kind)| matches!(kind, ParamKind::PositionalOnly | ParamKind::Positional));
        let counted = named.count();
        let positional = args.positional.iter().enumerate().skip(skipped).map(|(at, values)| {
            let extra = Key::Position(at.saturating_sub(counted) as u32);
            ((at < counted).then_some(at), ParamKind::VarPositional, extra, values)
        });
        let keywords = args.keywords.iter().map(|(keyword, values)| {
            let takes_it = |(name, kind): &(&str, ParamKind)| {
                name == keyword && matches!(kind, ParamKind::Positional | ParamKind::KeywordOnly)
            };
            (params.iter().position(takes_it), ParamKind::VarKeyword, Key::Name(keyword), values)
        });
        let uncounted = (None, ParamKind::VarPositional, Key::Computed, &args.uncounted);
        for (param, variadic, key, values) in chain!(positional, keywords, [uncounted]) {
            let values: Set = values.iter().copied().filter(|&held| is_passed(self, held)).collect();
            if let Some(at) = param {
                self.add(first + at as CellId, &values);
            } else if let Some(at) = params.iter().position(|(_, kind)| *kind == variadic) {
                let shape = if variadic == ParamKind::VarKeyword { Shape::Mapping } else { Shape::Sequence };
                let collection = self.intern(Value::Collection { site: first + at as CellId, shape });
                self.set_item(collection, key, &values);
            }
        }
    }
}
