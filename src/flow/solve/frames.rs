//! Calls a function: picks its frames, binds the arguments, and reads the result.
//!
//! Most functions have one frame for all callers. One that would mix up its callers' values gets further frames, each
//! for one caller or one receiver.

use super::*;

/// How many functions deep one caller's values are kept apart from another's.
pub const DEEPEST_CONTEXT: u8 = 4;
/// For the further frames of one function together.
const MOST_OPERATIONS: usize = 50_000;

pub struct Frame<'i> {
    pub file: FileId,
    pub body: BodyId,
    pub program: &'i Program,
    pub code: &'i Body,
    /// The frame of the body around it.
    pub(super) scope: Option<FrameId>,
    /// The frame that it serves, if that is a single caller.
    caller: Option<FrameId>,
    /// It, or a frame around it, serves a single caller or receiver.
    pub is_own: bool,
    /// 0 if it serves all callers.
    pub(super) depth: u8,
    /// The name that a `__getattr__` was asked for, if the frame serves only that.
    pub(super) attribute: Option<ValueId>,
    pub(super) first_cell: CellId,
    /// Its tasks follow in the order of its operations.
    pub first_task: TaskId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Context {
    Shared,
    Caller(TaskId),
    Receiver {
        object: ValueId,
        attribute: Option<ValueId>,
    },
    /// For the callers that are past a limit.
    Overflow,
}

/// One call of one function.
#[derive(Clone, Copy)]
struct Application<'a> {
    function: Closure,
    target: Option<SymbolRef>,
    code: &'a Body,
    args: &'a Arguments,
    /// 1 if the first argument is the receiver, and otherwise 0.
    receivers: usize,
    route: Route,
}

impl<'i> Solver<'i> {
    pub(super) fn add_frame(&mut self, file: FileId, body: BodyId) -> FrameId {
        let (id, program) = (FrameId::new(self.frames.len() as u32), &self.programs[file.0 as usize]);
        let (code, first_cell, first_task) =
            (&program.bodies[body as usize], self.cells.next_id(), self.tasks.len() as TaskId);
        let (scope, caller, is_own, depth, attribute) = Default::default();
        self.frames.push(Frame {
            file,
            body,
            program,
            code,
            scope,
            caller,
            is_own,
            depth,
            attribute,
            first_cell,
            first_task,
        });
        self.cells.add_empty(code.slots);
        code.data_slots.iter().for_each(|slot| _ = self.add(first_cell + slot, &[FOREIGN]));
        for _ in &code.operations {
            let task = self.add_task(Task::Operation(U24::new(id.get())));
            self.queue.push(task);
        }
        id
    }

    pub(super) fn file_of(&self, function: Closure) -> FileId {
        self.frames[function.scope.index()].file
    }

    pub(super) fn code_of(&self, function: Closure) -> &'i Body {
        &self.frames[function.scope.index()].program.bodies[function.body as usize]
    }

    pub(super) fn symbol_of(&self, function: Closure) -> Option<SymbolRef> {
        Some(SymbolRef { file: self.file_of(function), id: self.code_of(function).symbol? })
    }

    pub(super) fn is_of_test(&self, function: Closure) -> bool {
        self.frames[function.scope.index()].program.is_test
    }

    pub(super) fn frame_for(&mut self, function: Closure, context: Context, depth: u8) -> FrameId {
        if let Some(&frame) = self.contexts.get(&(function, context)) {
            return frame;
        }
        let Frame { file, is_own, depth: outer_depth, attribute, .. } = self.frames[function.scope.index()];
        let id = self.add_frame(file, function.body);
        let frame = &mut self.frames[id.index()];
        (frame.scope, frame.depth) = (Some(function.scope), depth.max(outer_depth));
        (frame.is_own, frame.caller, frame.attribute) = match context {
            Context::Shared => (is_own, None, attribute),
            Context::Caller(_) => (true, Some(self.current.frame), attribute),
            Context::Receiver { attribute, .. } => (true, None, attribute),
            Context::Overflow => (false, None, attribute),
        };
        let first_parameter = frame.first_cell + 1;
        self.contexts.insert((function, context), id);
        let Method { class, takes_class, is_init_subclass, .. } = self.code_of(function).method;
        if let Context::Receiver { object, .. } = context {
            self.add(first_parameter, &[Held::new(object)]);
        } else if let Some(id) = class.filter(|_| !is_init_subclass) {
            let class = Class { is_exact: false, ..self.class_in(SymbolRef { file, id }, Some(function.scope)) };
            let receiver =
                self.one(if takes_class { Value::Class(class) } else { Value::Instance { class, site: None } });
            self.add(first_parameter, &receiver);
        }
        id
    }

    /// None if a further frame would go past a limit.
    fn own_frame(&mut self, function: Closure, context: Context, depth: u8) -> Option<FrameId> {
        if !self.contexts.contains_key(&(function, context)) {
            let (key, size) = ((self.file_of(function), function.body), self.code_of(function).operations.len());
            let spent = self.operations_apart.entry(key).or_default();
            if depth > DEEPEST_CONTEXT || self.tasks.len() > self.most_tasks || *spent > MOST_OPERATIONS {
                return None;
            }
            *spent += size;
        }
        Some(self.frame_for(function, context, depth))
    }

    pub(super) fn call_function(&mut self, function: Closure, args: &Arguments, route: Route) -> Set {
        let (target, code @ Body { params, returned, method, .. }) = (self.symbol_of(function), self.code_of(function));
        let acts_as_method = || {
            let is_apart = |held: &Held| matches!(self.value(*held), Value::Instance { site: Some(_), .. });
            method.names_self && matches!(&args.at(0)[..], [only] if is_apart(only))
        };
        let receivers = usize::from(method.class.is_some() || acts_as_method());
        let leaves_test = self.frame().program.is_test && !self.is_of_test(function);
        let outside_test = leaves_test.then(|| self.outside_test(args, receivers));
        let call =
            Application { function, target, code, args: outside_test.as_ref().unwrap_or(args), receivers, route };
        let (mut result, mut is_shared) = (Set::new(), receivers == 0);
        for &at in returned {
            let is_positional = params[at].1.is_positional();
            result.extend(args.positional.get(at).filter(|_| is_positional).into_iter().flatten().copied());
            result.extend(args.by_keyword(|name| name == params[at].0));
        }
        for &receiver in args.positional.iter().take(receivers).flatten() {
            result.extend(
                target.zip(method.type_parameter).and_then(|(method, at)| self.type_argument(method, at, receiver)),
            );
            match self.receivers_frame(&call, receiver) {
                Some(frame) => result.extend(self.enter(frame, &call, &[])),
                None => is_shared = true,
            }
        }
        if is_shared {
            result.extend(self.call_for_any_receiver(&call));
        } else {
            self.current.outcome.invocations.push(Invocation { target, frame: None, route });
        }
        result
    }

    fn receivers_frame(&mut self, call: &Application, receiver: Held) -> Option<FrameId> {
        let &Body { sensitivity, method: Method { is_getattr: is_proxy, .. }, .. } = call.code;
        let depth = match self.value(receiver) {
            Value::Instance { site: Some((_, depth)), .. } => depth + 1,
            Value::Instance { .. } | Value::Class(_) if is_proxy || sensitivity.depends_on_receiver => 1,
            _ => return None,
        };
        let attribute = self.current.attribute.filter(|_| is_proxy || sensitivity.forwards);
        self.own_frame(call.function, Context::Receiver { object: receiver.value, attribute }, depth)
    }

    /// The values that a generic function would mix up go only to a frame for this caller.
    fn call_for_any_receiver(&mut self, call: &Application) -> Set {
        let (Application { function, code: &Body { sensitivity, .. }, args, .. }, depth) = (*call, self.depth() + 1);
        let keeps_instances = sensitivity.depends_on_class || (sensitivity.forwards && depth > 1);
        let given = chain(args.positional.iter().skip(call.receivers), args.keywords.iter().map(|(_, values)| values));
        let is_separate = |held: &Held| match self.value(*held) {
            Value::Collection { .. } => !self.read(Place::HoldsCallable(held.value)).is_empty(),
            Value::Instance { .. } if keeps_instances => true,
            _ => self.is_callable(*held),
        };
        let separate: Set =
            if sensitivity.is_generic { given.flatten().copied().filter(is_separate).collect() } else { Set::new() };
        let shared = self.frame_for(function, Context::Shared, 0);
        let mut result = self.enter(shared, call, &separate);
        if separate.is_empty() {
            return result;
        }
        let is_recursion = |&frame: &FrameId| {
            let Frame { body, scope, caller, .. } = self.frames[frame.index()];
            caller.is_some() && (body, scope) == (function.body, Some(function.scope))
        };
        let running =
            successors(Some(self.current.frame), |&frame| self.frames[frame.index()].caller).find(is_recursion);
        match running.or_else(|| self.own_frame(function, Context::Caller(self.current.task), depth)) {
            Some(own) => result.extend(self.enter(own, call, &[])),
            // A closure that was made for one caller has few others.
            None if self.frames[function.scope.index()].is_own => result.extend(self.enter(shared, call, &[])),
            // That frame's result holds the values of other callers too.
            None => {
                let overflow = self.frame_for(function, Context::Overflow, DEEPEST_CONTEXT);
                let mixed = self.enter(overflow, call, &[]);
                result.extend(mixed.iter().map(|&held| if held == FOREIGN { FOREIGN } else { UNKNOWN }).dedup());
            }
        }
        result
    }

    /// Gives the frame the arguments, less the values in `withheld`, and returns its result.
    fn enter(&mut self, frame: FrameId, call: &Application, withheld: &[Held]) -> Set {
        self.bind(frame, call.args, call.receivers, withheld);
        self.current.outcome.invocations.push(Invocation {
            target: call.target,
            frame: Some(frame),
            route: call.route,
        });
        self.read_cell(self.frames[frame.index()].first_cell + RESULT)
    }

    fn bind(&mut self, frame: FrameId, args: &Arguments, skipped: usize, withheld: &[Held]) {
        let (params, first) = (&self.frames[frame.index()].code.params, self.frames[frame.index()].first_cell + 1);
        let counted = params.iter().take_while(|(_, kind)| kind.is_positional()).count();
        let positional = args.positional.iter().enumerate().skip(skipped).map(|(at, values)| {
            let extra = Key::Position(at.saturating_sub(counted) as u32);
            ((at < counted).then_some(at), ParamKind::VarPositional, extra, values)
        });
        let keywords = args.keywords.iter().map(|(keyword, values)| {
            let takes_it = |(name, kind): &(Name, ParamKind)| {
                name == keyword && matches!(kind, ParamKind::Positional | ParamKind::KeywordOnly)
            };
            (params.iter().position(takes_it), ParamKind::VarKeyword, Key::Name(*keyword), values)
        });
        let uncounted = (None, ParamKind::VarPositional, Key::Computed, &args.uncounted);
        for (param, variadic, key, values) in
            chain!(positional, keywords, [uncounted]).filter(|(.., values)| !values.is_empty())
        {
            let kept = || values.iter().copied().filter(|held| !withheld.contains(held)).collect::<Set>();
            let values = if withheld.is_empty() { values } else { &kept() };
            if let Some(at) = param {
                self.add(first + at as CellId, values);
            } else if let Some(at) = params.iter().position(|(_, kind)| *kind == variadic) {
                let shape = if variadic == ParamKind::VarKeyword { Shape::Mapping } else { Shape::Sequence };
                let collection = self.intern(Value::Collection { site: first + at as CellId, shape });
                self.set_item(collection, key, values);
            }
        }
    }
}
