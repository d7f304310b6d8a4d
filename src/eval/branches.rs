//! Control flow, where a test may be unknown.
//!
//! Both arms of an unknown test run, and what they change becomes unknown. If an arm leaves early, the exit is noted as
//! possible, and the code that it would skip runs in the same doubt. An arm that makes the whole load fail is dropped:
//! the values are those of a run that gets past its checks.

use super::*;
use crate::model::tree::*;

impl Interpreter<'_> {
    /// Runs code that may not run. A fatal exception undoes it, unless it may have left before that.
    pub(super) fn in_doubt<T>(&mut self, reason: &Name, code: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.heap.begin();
        self.doubts.push(reason.clone());
        let start = self.possible_exits.len();
        let result = code(self);
        self.doubts.pop();
        if self.is_fatal(&result) && self.possible_exits.len() <= start {
            self.heap.undo();
        } else {
            let work = self.heap.end(Some(reason));
            self.spend(work / 8)?;
        }
        result
    }

    fn is_fatal<T>(&self, result: &Eval<T>) -> bool {
        matches!(result, Err(Exit::Raise(exception)) if !self.may_be_caught(exception))
    }

    fn may_be_caught(&self, exception: &Value) -> bool {
        self.catchers.iter().any(|types| !matches!(self.is_instance(exception, types), Ok(false)))
    }

    /// As `in_doubt`, and the code after it runs whatever this one does. True if it cannot have run.
    pub(super) fn maybe(&mut self, reason: &Name, code: impl FnOnce(&mut Self) -> Eval<()>) -> Eval<bool> {
        let start = self.possible_exits.len();
        let result = self.in_doubt(reason, code);
        let is_fatal = self.is_fatal(&result);
        if !is_fatal {
            self.note_as_possible(result, reason)?;
        }
        Ok(is_fatal && self.possible_exits.len() <= start)
    }

    fn note_as_possible(&mut self, result: Eval<()>, reason: &Name) -> Eval<()> {
        match result {
            Ok(()) => {}
            Err(Exit::Abort(why) | Exit::Unknown(why)) => return Err(Exit::Abort(why)),
            Err(exit) => self.possible_exits.push((exit, reason.clone())),
        }
        Ok(())
    }

    /// Code that is not evaluated may raise anything.
    pub(super) fn may_raise(&mut self, reason: &Name) {
        if !self.catchers.is_empty() {
            self.possible_exits.push((Exit::Raise(Value::unknown(reason)), reason.clone()));
        }
    }

    /// Removes the possible exits from `start` on that `receives` accepts.
    pub(super) fn take_exits(&mut self, start: usize, receives: impl Fn(&Exit) -> bool) -> Vec<(Exit, Name)> {
        let start = start.min(self.possible_exits.len());
        self.possible_exits.extract_if(start.., |(exit, _)| receives(exit)).collect()
    }

    fn doubt_since(&self, start: usize) -> Option<Name> {
        self.possible_exits.get(start).map(|(_, reason)| reason.clone())
    }

    /// Runs code that the possible exits from `start` on would skip.
    fn unless_left(&mut self, start: usize, code: impl FnOnce(&mut Self) -> Eval<()>) -> Eval<()> {
        match self.doubt_since(start) {
            Some(reason) => self.in_doubt(&reason, code),
            None => code(self),
        }
    }

    pub(super) fn suite(&mut self, statements: &[Statement]) -> Eval<()> {
        let start = self.possible_exits.len();
        for (at, statement) in statements.iter().enumerate() {
            self.nested(|this| this.statement(statement))?;
            if let Some(reason) = self.doubt_since(start) {
                return self.in_doubt(&reason, |this| this.nested(|this| this.suite(&statements[at + 1..])));
            }
        }
        Ok(())
    }

    pub(super) fn test(&mut self, expr: &Expr) -> Eval<Result<bool, Name>> {
        settled(self.truth_of(expr))
    }

    pub(super) fn branch(
        &mut self,
        test: Result<bool, Name>,
        then: impl FnOnce(&mut Self) -> Eval<()>,
        otherwise: impl FnOnce(&mut Self) -> Eval<()>,
    ) -> Eval<()> {
        match test {
            Ok(true) => then(self),
            Ok(false) => otherwise(self),
            Err(reason) if self.maybe(&reason, then)? => otherwise(self),
            Err(reason) => self.maybe(&reason, otherwise).map(drop),
        }
    }

    /// Runs a loop. `round` runs the body once, and says whether there was a round to run.
    fn repeat(&mut self, otherwise: &[Statement], mut round: impl FnMut(&mut Self) -> Eval<bool>) -> Eval<()> {
        let start = self.possible_exits.len();
        let mut once = |this: &mut Self| {
            let before = this.possible_exits.len();
            let result = match round(this) {
                Err(Exit::Continue) => Ok(true),
                result => result,
            };
            match (this.take_exits(before, |exit| matches!(exit, Exit::Continue)).pop(), result) {
                (Some(_), ref failed @ Err(_)) if this.is_fatal(failed) => Ok(true),
                (Some((_, reason)), Err(exit)) => this.note_as_possible(Err(exit), &reason).map(|()| true),
                (_, result) => result,
            }
        };
        let mut result = Ok(true);
        while matches!(result, Ok(true)) && self.doubt_since(start).is_none() {
            result = self.spend(1).and_then(|()| once(self));
        }
        if let (Ok(true), Some(reason)) = (&result, self.doubt_since(start)) {
            // The loop may have ended after any round, so each is in doubt by itself.
            for _ in 0..LONGEST_VALUE / 100 {
                result = self.in_doubt(&reason, &mut once);
                if !matches!(result, Ok(true)) {
                    break;
                }
            }
            if matches!(result, Ok(true)) {
                result = self.in_doubt(&reason, |_| Err(Exit::Abort(reason.clone())));
            }
        }
        match (self.take_exits(start, |exit| matches!(exit, Exit::Break)).pop(), result) {
            (_, Err(Exit::Break)) => Ok(()),
            (None, result) => result.and_then(|_| self.unless_left(start, |this| this.suite(otherwise))),
            (Some((_, reason)), result) => {
                self.maybe(&reason, |this| result.and_then(|_| this.suite(otherwise))).map(drop)
            }
        }
    }

    pub(super) fn for_each(
        &mut self,
        items: &Value,
        otherwise: &[Statement],
        mut body: impl FnMut(&mut Self, Value) -> Eval<()>,
    ) -> Eval<()> {
        match settled(self.items(items))? {
            Ok(items) => {
                let mut items = items.into_iter();
                self.repeat(otherwise, |this| items.next().map_or(Ok(false), |item| body(this, item).map(|()| true)))
            }
            Err(reason) => {
                self.unknown_rounds(&reason, otherwise, |this| body(this, Value::unknown(&reason).may_be(items)))
            }
        }
    }

    fn unknown_rounds(
        &mut self,
        reason: &Name,
        otherwise: &[Statement],
        mut body: impl FnMut(&mut Self) -> Eval<()>,
    ) -> Eval<()> {
        // What one round makes unknown spreads in the next, so rounds go on until one loses nothing.
        let mut losses = None;
        self.repeat(otherwise, |this| {
            let is_settled = losses.replace(this.heap.losses) == Some(this.heap.losses);
            if is_settled { Ok(false) } else { this.maybe(reason, &mut body).map(|_| true) }
        })
    }

    pub(super) fn while_loop(&mut self, test: &Expr, body: &[Statement], otherwise: &[Statement]) -> Eval<()> {
        let (start, mut losses) = (self.possible_exits.len(), None);
        self.repeat(otherwise, |this| {
            let test = this.test(test)?;
            let is_in_doubt = test.is_err() || this.doubt_since(start).is_some();
            match test {
                Ok(false) => Ok(false),
                _ if is_in_doubt && losses.replace(this.heap.losses) == Some(this.heap.losses) => Ok(false),
                Ok(true) => this.suite(body).map(|()| true),
                Err(reason) => this.maybe(&reason, |this| this.suite(body)).map(|_| true),
            }
        })
    }

    /// Runs `code`, and gives an exception of these `types` to the caller instead of rejecting it.
    pub(super) fn catching<T>(&mut self, types: Value, code: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.catchers.push(types);
        let result = code(self);
        self.catchers.pop();
        result
    }

    pub(super) fn try_statement(
        &mut self,
        body: &[Statement],
        handlers: &[Handler],
        otherwise: &[Statement],
    ) -> Eval<()> {
        // A handler that raises in its turn cannot make the load succeed, so it is passed over.
        let (mut caught, mut resuming) = (Vec::new(), Vec::new());
        for handler in handlers {
            let types = handler.types.as_ref().map_or(Ok(Value::library("BaseException")), |types| self.expr(types))?;
            resuming.extend((!self.always_fails(&handler.body) || !self.catchers.is_empty()).then(|| types.clone()));
            caught.push((types, handler));
        }
        let types = Value::tuple(resuming);
        self.protected(types, body, otherwise, |this, exception| {
            let mut doubt = None;
            for (types, handler) in &caught {
                let handle = |this: &mut Self| {
                    handler.name.iter().for_each(|name| this.bind(name, exception.clone()));
                    this.frame.handled = Some(exception.clone());
                    this.suite(&handler.body)
                };
                match (settled(this.is_instance(exception, types))?, &doubt) {
                    (Ok(false), _) => {}
                    (Ok(true), None) => return handle(this),
                    (Ok(true), Some(reason)) => return this.maybe(&Name::clone(reason), handle).map(drop),
                    (Err(reason), _) => _ = this.maybe(doubt.insert(reason), handle)?,
                }
            }
            if doubt.is_some() { Ok(()) } else { Err(Exit::Raise(exception.clone())) }
        })
    }

    pub(super) fn protected(
        &mut self,
        types: Value,
        body: &[Statement],
        otherwise: &[Statement],
        mut handle: impl FnMut(&mut Self, &Value) -> Eval<()>,
    ) -> Eval<()> {
        let start = self.possible_exits.len();
        if matches!(&types.kind, Kind::Tuple(types) if types.is_empty()) {
            return self.suite(body).and_then(|()| self.unless_left(start, |this| this.suite(otherwise)));
        }
        self.heap.begin();
        let result = self.catching(types, |this| this.suite(body));
        let possible = self.take_exits(start, |exit| matches!(exit, Exit::Raise(_)));
        self.heap.end(possible.first().map(|(_, reason)| reason));
        let mut finish = |this: &mut Self| match result.clone() {
            Err(Exit::Raise(exception)) => handle(this, &exception),
            result => result.and_then(|()| this.suite(otherwise)),
        };
        let Some((_, reason)) = possible.first() else {
            return self.unless_left(start, finish);
        };
        self.maybe(reason, &mut finish)?;
        self.maybe(reason, |this| handle(this, &Value::unknown(reason)))?;
        self.may_raise(reason);
        Ok(())
    }

    fn always_fails(&self, body: &[Statement]) -> bool {
        let is_exit = |callee: &Expr| {
            self.frame
                .file
                .is_some_and(|file| matches!(self.index.module(file).slice(callee.span), "sys.exit" | "exit"))
        };
        let may_leave = |statement: &Statement| match &statement.kind {
            StatementKind::If(_, then, otherwise) => chain(then, otherwise)
                .any(|it| !matches!(it.kind, StatementKind::Raise(_) | StatementKind::Expression(_))),
            kind => {
                !matches!(kind, StatementKind::Expression(_) | StatementKind::Assign { .. } | StatementKind::Raise(_))
            }
        };
        !body.iter().any(may_leave)
            && body.last().is_some_and(|last| match &last.kind {
                StatementKind::Expression(Expr { kind: ExprKind::Call(callee, _), .. }) => is_exit(callee),
                kind => matches!(kind, StatementKind::Raise(_)),
            })
    }

    /// A check that certainly fails the load is recorded, and the run goes on.
    pub(super) fn raise(&mut self, exception: Value) -> Eval<()> {
        let exception = exception.set_at(self.here());
        if !self.doubts.is_empty() || self.may_be_caught(&exception) {
            return Err(Exit::Raise(exception));
        }
        self.reject(&exception);
        Ok(())
    }

    pub(super) fn error<T>(&self, kind: &str, message: impl AsRef<str>) -> Eval<T> {
        Err(Exit::Raise(Value::record(kind, Arguments::of([Value::text(message)])).set_at(self.here())))
    }

    pub(super) fn reject(&mut self, exception: &Value) {
        let kind = self.type_name(exception);
        let text = self.text_of(exception).ok().filter(|text| !text.is_empty());
        let message = match (&*kind, text) {
            ("ValueError" | "AssertionError", Some(text)) => text,
            (_, text) => format!("{kind}{}", prefixed(": ", text)),
        };
        let origin = exception.origins().last().cloned().unwrap_or_else(|| self.here());
        self.rejections.push(Rejection { message: message.replace(&format!("{ROOT}/"), ""), origin, field: None });
    }

    pub(super) fn match_cases(&mut self, subject: &Value, cases: &[Case]) -> Eval<()> {
        let Some((case, rest)) = cases.split_first() else { return Ok(()) };
        let mut test = settled(self.matches(subject, &case.pattern))?;
        if let Some(guard) = case.guard.as_ref().filter(|_| test != Ok(false)) {
            let holds = self.test(guard)?;
            test = if holds == Ok(false) { holds } else { test.and(holds) };
        }
        self.branch(test, |this| this.suite(&case.body), |this| this.nested(|this| this.match_cases(subject, rest)))
    }

    fn matches(&mut self, subject: &Value, pattern: &Pattern) -> Eval<bool> {
        match pattern {
            Pattern::Capture(name) => {
                name.iter().for_each(|name| self.bind(name, subject.clone()));
                Ok(true)
            }
            Pattern::Value(expr) => {
                let value = self.expr(expr)?;
                self.compare(subject, if matches!(value.kind, Kind::Bool(_)) { "is" } else { "==" }, &value)
            }
            Pattern::Instance(class) => self.expr(class).and_then(|class| self.is_instance(subject, &class)),
            Pattern::AnyOf(options) => any(options.iter().map(|option| self.matches(subject, option))),
            Pattern::Sequence(parts) => {
                let is_sequence = self.is_instance(subject, &Value::tuple(["list", "tuple"].map(Value::library)));
                let items = match settled(is_sequence.and_then(|is_so| is_so.then(|| self.items(subject)).transpose()))?
                {
                    Ok(items) => items.filter(|items| items.len() == parts.len()),
                    Err(reason) => {
                        parts.iter().for_each(|part| _ = self.matches(&Value::unknown(&reason), part));
                        return Err(Exit::Unknown(reason));
                    }
                };
                items.map_or(Ok(false), |items| {
                    all(items.iter().zip(parts).map(|(item, part)| self.matches(item, part)))
                })
            }
            Pattern::Unsupported(names) => {
                let reason = self.reason("this pattern is not evaluated");
                names.iter().for_each(|name| self.bind(name, Value::unknown(&reason)));
                Err(Exit::Unknown(reason))
            }
        }
    }
}

/// True if one answer is, even where others are unknown.
pub(super) fn any(answers: impl Iterator<Item = Eval<bool>>) -> Eval<bool> {
    let mut result = Ok(false);
    for answer in answers {
        match answer {
            Ok(false) => {}
            Err(Exit::Unknown(_)) => result = answer,
            _ => return answer,
        }
    }
    result
}

pub(super) fn all(answers: impl Iterator<Item = Eval<bool>>) -> Eval<bool> {
    any(answers.map(|answer| answer.map(|holds| !holds))).map(|fails| !fails)
}
