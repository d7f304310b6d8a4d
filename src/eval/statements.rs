//! Runs statements.

use super::*;
use crate::model::tree::*;

impl Interpreter<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) -> Eval<()> {
        self.frame.offset = statement.span.start;
        match &statement.kind {
            StatementKind::Expression(Expr { kind: ExprKind::Call(callee, args), .. }) => {
                or_unknown(self.call_expr(callee, args, true))?;
            }
            StatementKind::Expression(expr) => _ = self.expr(expr)?,
            StatementKind::Assign { targets, annotation, value } => {
                if let (Some(annotation), [Expr { kind: ExprKind::Name(name), .. }]) = (annotation, &targets[..]) {
                    self.declare(name, annotation);
                }
                if let Some(value) = value {
                    let value = self.expr(value)?;
                    self.frame.offset = statement.span.start;
                    targets.iter().try_for_each(|target| self.assign(target, value.clone()))?;
                }
            }
            StatementKind::Update { target, operator, value } => {
                let (old, change) = (self.expr(target)?, self.expr(value)?);
                let new = or_unknown(self.update(&old, operator, &change))?;
                self.assign(target, new)?;
            }
            StatementKind::Return(value) => {
                return Err(Exit::Return(value.as_ref().map_or(Ok(Value::NONE), |value| self.expr(value))?));
            }
            StatementKind::Raise(raised) => {
                let exception = self.message(raised.as_ref())?.or(self.frame.handled.clone()).unwrap_or(Value::NONE);
                let is_class = exception.as_library().is_some() || self.class_of_class(&exception).is_some();
                let exception =
                    if is_class { or_unknown(self.call(&exception, Arguments::default()))? } else { exception };
                self.frame.offset = statement.span.start;
                // An exception that is raised again keeps its first place.
                let is_new = !self.frame.handled.as_ref().is_some_and(|handled| handled.is_same(&exception));
                self.raise(if is_new { exception.kind.into() } else { exception })?;
            }
            StatementKind::Assert(test, message) => {
                let holds = self.test(test)?;
                let fail = |this: &mut Self| {
                    let written = this.frame.file.map(|file| this.index.module(file).one_line(test.span));
                    let default = || Value::text(format!("`{}` does not hold", written.unwrap_or_default()));
                    let message = this.message(message.as_ref())?.unwrap_or_else(default);
                    this.frame.offset = statement.span.start;
                    this.raise(Value::record("AssertionError", Arguments::of([message])))
                };
                self.branch(holds, |_| Ok(()), fail)?;
            }
            StatementKind::Delete(targets) => targets.iter().try_for_each(|target| self.delete(target))?,
            StatementKind::Import => self.import(statement.span),
            StatementKind::Global(names) => {
                let module = self.scopes().last().unwrap_or_default();
                self.frame.outer_names.extend(names.iter().map(|name| (name.clone(), module)));
            }
            StatementKind::Nonlocal(names) => {
                for name in names {
                    let home = self.scopes().skip(1).find(|&scope| self.heap[scope].entries.contains_key(name));
                    self.frame.outer_names.extend(home.map(|scope| (name.clone(), scope)));
                }
            }
            StatementKind::Break => return Err(Exit::Break),
            StatementKind::Continue => return Err(Exit::Continue),
            StatementKind::Pass => {}
            StatementKind::If(test, then, otherwise) => {
                let holds = self.test(test)?;
                self.branch(holds, |this| this.suite(then), |this| this.suite(otherwise))?;
            }
            StatementKind::For { target, items, body, otherwise } => {
                let items = self.expr(items)?;
                self.for_each(&items, otherwise, |this, item| {
                    this.assign(target, item).and_then(|()| this.suite(body))
                })?;
            }
            StatementKind::While { test, body, otherwise } => self.while_loop(test, body, otherwise)?,
            StatementKind::Try { body, handlers, otherwise, finally } => {
                let result = self.try_statement(body, handlers, otherwise);
                self.suite(finally).and(result)?;
            }
            StatementKind::With(managers, body) => self.with_statement(managers, body)?,
            StatementKind::Match(subject, cases) => self.expr(subject).and_then(|it| self.match_cases(&it, cases))?,
            StatementKind::Function(code, decorators) => {
                let function = self.closure(code)?;
                self.define(&code.name, function, decorators)?;
            }
            StatementKind::Class { name, bases, body, decorators } => {
                let class = or_unknown(self.class(name, bases, body))?;
                self.define(name, class, decorators)?;
            }
            StatementKind::Unsupported => return Err(Exit::Abort(self.reason("this statement is not evaluated"))),
        }
        Ok(())
    }

    /// An unknown field of a message is kept as written, since the rest still helps.
    fn message(&mut self, expr: Option<&Expr>) -> Eval<Option<Value>> {
        let before = std::mem::replace(&mut self.frame.is_in_message, true);
        let message = expr.map(|expr| self.expr(expr)).transpose();
        self.frame.is_in_message = before;
        message
    }

    fn define(&mut self, name: &Name, mut value: Value, decorators: &[Expr]) -> Eval<()> {
        for decorator in decorators.iter().rev() {
            let decorator = self.expr(decorator)?;
            value = or_unknown(self.call(&decorator, Arguments::of([value])))?;
        }
        self.bind(name, value);
        Ok(())
    }

    fn with_statement(&mut self, managers: &[(Expr, Option<Expr>)], body: &[Statement]) -> Eval<()> {
        let (mut suppressed, mut entered_objects) = (Vec::new(), Vec::new());
        for (manager, target) in managers {
            let manager = match &manager.kind {
                // A manager is there for its effects, as a call whose result is dropped is.
                ExprKind::Call(callee, args) => or_unknown(self.call_expr(callee, args, true))?,
                _ => self.expr(manager)?,
            };
            suppressed.extend(manager.as_record("suppress").into_iter().flat_map(|args| args.positional.clone()));
            entered_objects.extend(self.class_of(&manager).map(|_| manager.clone()));
            let entered = match manager.kind {
                Kind::Record(_) | Kind::Unknown(_) => manager,
                _ => or_unknown(self.call_method(&manager, "__enter__", Arguments::default()))?,
            };
            target.iter().try_for_each(|target| self.assign(target, entered.clone()))?;
        }
        let result = self.protected(Value::tuple(suppressed.clone()), body, &[], |this, exception| {
            match this.is_instance(exception, &Value::tuple(suppressed.clone())) {
                Ok(false) => Err(Exit::Raise(exception.clone())),
                _ => Ok(()),
            }
        });
        for manager in entered_objects.iter().rev() {
            or_unknown(self.call_method(manager, "__exit__", Arguments::of([Value::NONE; 3])))?;
        }
        result
    }

    /// The running scope and those around it.
    pub(super) fn scopes(&self) -> impl Iterator<Item = Id> {
        successors(Some(self.frame.scope), |&scope| match &self.heap[scope].shape {
            Shape::Scope(outer) => *outer,
            Shape::Class(class) => Some(class.scope),
            _ => None,
        })
    }

    pub(super) fn bind(&mut self, name: &Name, value: Value) {
        let outer = self.frame.outer_names.iter().find(|(declared, _)| declared == name);
        let scope = outer.map_or(self.frame.scope, |(_, scope)| *scope);
        // A constant of a module or a class is a place where a setting can come from.
        let is_lasting = !matches!(self.heap[scope].shape, Shape::Scope(Some(_)));
        let value = if is_lasting && value.origins().is_empty() { value.set_at(self.here()) } else { value };
        self.heap.change(scope).entries.insert(name.clone(), value);
    }

    pub(super) fn assign(&mut self, target: &Expr, value: Value) -> Eval<()> {
        match &target.kind {
            ExprKind::Name(name) => self.bind(name, value),
            ExprKind::Attribute(object, name) => {
                let object = self.expr(object)?;
                self.frame.offset = target.span.start;
                self.change(&object, |this| this.set_attribute(&object, name, value))?;
            }
            ExprKind::Index(object, key) => {
                // Code that copies every key decides none of them.
                let is_named = matches!(key.kind, ExprKind::Text(_));
                let (object, key) = (self.expr(object)?, self.expr(key)?);
                let value = if is_named { self.assigned_here(&object, &key, value) } else { value };
                self.change(&object, |this| this.set_item(&object, &key, value))?;
            }
            ExprKind::Collection(_, targets) => self.unpack(targets, &value)?,
            ExprKind::Spread(inner) => self.assign(inner, value)?,
            _ => return Err(Exit::Abort(self.reason("this assignment is not evaluated"))),
        }
        Ok(())
    }

    /// If the change cannot be evaluated, nothing is known of `object` any more.
    pub(super) fn change(&mut self, object: &Value, change: impl FnOnce(&mut Self) -> Eval<()>) -> Eval<()> {
        if let Err(reason) = settled(change(self))? {
            self.heap.forget(object, &reason);
        }
        Ok(())
    }

    fn unpack(&mut self, targets: &[Expr], value: &Value) -> Eval<()> {
        let mut items =
            settled(self.items(value))?.unwrap_or_else(|reason| vec![Value::unknown(&reason); targets.len()]);
        let starred = targets.iter().position(|target| matches!(target.kind, ExprKind::Spread(_)));
        if let Some(at) = starred.filter(|_| items.len() + 1 >= targets.len()) {
            let rest = items.drain(at..at + items.len() + 1 - targets.len()).collect();
            items.insert(at, if value.known().is_ok() { self.list(rest) } else { value.clone() });
        }
        if items.len() != targets.len() {
            return self
                .error("ValueError", format!("expected {} values to unpack, got {}", targets.len(), items.len()));
        }
        targets.iter().zip(items).try_for_each(|(target, item)| self.assign(target, item))
    }

    fn delete(&mut self, target: &Expr) -> Eval<()> {
        match &target.kind {
            ExprKind::Name(name) => _ = self.heap.change(self.frame.scope).entries.shift_remove(name),
            ExprKind::Collection(_, targets) => targets.iter().try_for_each(|target| self.delete(target))?,
            ExprKind::Attribute(object, name) => {
                let id = self.expr(object)?.as_object();
                id.into_iter().for_each(|id| _ = self.heap.change(id).entries.shift_remove(name));
            }
            ExprKind::Index(object, key) => {
                let (object, key) = (self.expr(object)?, self.expr(key)?);
                self.change(&object, |this| this.call_method(&object, "pop", Arguments::of([key])).map(drop))?;
            }
            _ => {}
        }
        Ok(())
    }
}
