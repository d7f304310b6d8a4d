//! Applies decorators.

use super::*;

impl<'i> Solver<'i> {
    pub(super) fn decorate(&mut self, decorators: &[Held], values: &Set) -> Set {
        let mut decorated = self.each(decorators, |this, decorator| match decorator {
            FOREIGN => values.clone(),
            _ => this.call_one(decorator, &Arguments::of([values.clone()]), Route::default()),
        });
        let takes_options = |&decorator: &SymbolRef| {
            self.index[decorator].explicit_params().first().is_some_and(|it| it.default.is_some())
        };
        let invoked = self.current.outcome.invocations.iter().filter_map(|invocation| invocation.target);
        let optional = invoked.filter(takes_options).collect_vec();
        decorated.retain(|&mut held| optional.is_empty() || !self.awaits_function(held, &optional));
        // Past a limit, the decorator counts as one that cannot be followed.
        if decorated.contains(&UNKNOWN) {
            decorated.retain(|held| *held != UNKNOWN);
            decorated.extend_from_slice(values);
        }
        decorated
    }

    /// Whether `result` is what one of `decorators` returns when it gets only options, as in `@retry(times=2)`.
    fn awaits_function(&mut self, result: Held, decorators: &[SymbolRef]) -> bool {
        let is_decorator = |this: &Self, function| this.symbol_of(function).is_some_and(|it| decorators.contains(&it));
        match self.value(result) {
            Value::Partial { .. } => self.read(Place::Wrapped(result.value)).iter().all(
                |&wrapped| matches!(self.value(wrapped), Value::Function(function) if is_decorator(self, function)),
            ),
            Value::Function(function) => {
                let Frame { body, scope, .. } = self.frames[function.scope.index()];
                matches!(self.code_of(function).params[..], [(name, ParamKind::Positional)] if self.names.text(name) != "self")
                    && scope.is_some_and(|scope| is_decorator(self, Closure { body, scope }))
            }
            _ => false,
        }
    }
}
