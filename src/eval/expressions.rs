//! Evaluates expressions.

use super::*;
use crate::model::tree::*;

impl Interpreter<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Eval {
        or_unknown(self.nested(|this| this.evaluate(expr)))
    }

    fn evaluate(&mut self, expr: &Expr) -> Eval {
        match &expr.kind {
            ExprKind::Name(name) => self.variable(name),
            ExprKind::Literal(written) => {
                literal(written).map_or_else(|| self.unknown(format!("`{written}` is not evaluated")), Ok)
            }
            ExprKind::Text(parts) => self.text_literal(parts),
            ExprKind::Attribute(object, name) => {
                let object = self.expr(object)?;
                let found = or_unknown(self.attribute(&object, name))?;
                Ok(if object.known().is_err() { found.may_be(&object) } else { found })
            }
            ExprKind::Index(object, key) => {
                let (object, key) = (self.expr(object)?, self.expr(key)?);
                let found = or_unknown(self.item(&object, &key))?;
                let is_unsure = key.known().is_err() || object.as_object().is_none_or(|id| self.heap[id].gap.is_some());
                Ok(if is_unsure { found.may_be(&object) } else { found })
            }
            ExprKind::Slice(bounds) => {
                let bounds = bounds.iter().map(|bound| bound.as_ref().map_or(Ok(Value::NONE), |it| self.expr(it)));
                Ok(Value::record("slice", Arguments::of(bounds.collect::<Eval<Vec<_>>>()?)))
            }
            ExprKind::Call(callee, args) => self.call_expr(callee, args, false),
            ExprKind::Collection(kind, parts) => {
                self.build(*kind, |this, id| parts.iter().try_for_each(|part| this.add_part(id, part)))
            }
            ExprKind::Comprehension(kind, part, clauses) => {
                let outer = self.frame.scope;
                self.frame.scope = self.heap.add(Shape::Scope(Some(outer)));
                let result = self.build(*kind, |this, id| this.comprehend(id, part, clauses));
                self.frame.scope = outer;
                result
            }
            ExprKind::Unary(operator, operand) => self.expr(operand).and_then(|operand| self.unary(operator, &operand)),
            ExprKind::Binary(left, operator, right) => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                Ok(or_unknown(self.binary(&left, operator, &right))?.also_from(&left).also_from(&right))
            }
            ExprKind::Boolean(left, is_and, right) => {
                let left = self.expr(left)?;
                match settled(self.is_truthy(&left))? {
                    Ok(holds) if holds == *is_and => Ok(self.expr(right)?.also_from(&left)),
                    Ok(_) => Ok(left),
                    Err(reason) => self.doubtful_expr(&reason, right).and(Err(Exit::Unknown(reason))),
                }
            }
            ExprKind::Compare(first, links) => {
                let mut left = self.expr(first)?;
                let mut result = Value::from(true).also_from(&left);
                for (operator, right) in links {
                    let right = self.expr(right)?;
                    if !self.compare(&left, operator, &right)? {
                        return Ok(result.converted(Kind::Bool(false)));
                    }
                    (result, left) = (result.also_from(&right), right);
                }
                Ok(result)
            }
            ExprKind::Choice(parts) => match self.test(&parts[0])? {
                Ok(holds) => self.expr(&parts[if holds { 1 } else { 2 }]),
                Err(reason) => {
                    Ok(self.doubtful_expr(&reason, &parts[1])?.or(&self.doubtful_expr(&reason, &parts[2])?, &reason))
                }
            },
            ExprKind::Lambda(code) => self.closure(code),
            ExprKind::Walrus(name, value) => self.expr(value).inspect(|value| self.bind(name, value.clone())),
            ExprKind::Yield(value) if let Some(id) = self.frame.yielded => {
                self.add_part(id, value).map(|()| Value::NONE)
            }
            _ => self.unknown("this expression is not evaluated"),
        }
    }

    /// As `expr`, and `a and b` is false where `b` is, even if `a` is unknown.
    pub(super) fn truth_of(&mut self, expr: &Expr) -> Eval<bool> {
        match &expr.kind {
            ExprKind::Unary(operator, operand) if &**operator == "not" => {
                self.nested(|this| this.truth_of(operand)).map(|it| !it)
            }
            ExprKind::Boolean(left, is_and, right) => match settled(self.nested(|this| this.truth_of(left)))? {
                Ok(holds) if holds == *is_and => self.nested(|this| this.truth_of(right)),
                Ok(holds) => Ok(holds),
                Err(reason) => {
                    let mut holds = Err(reason.clone());
                    self.maybe(&reason, |this| settled(this.truth_of(right)).map(|right| holds = right))?;
                    if holds == Ok(!is_and) { Ok(!is_and) } else { Err(Exit::Unknown(reason)) }
                }
            },
            _ => self.expr(expr).and_then(|value| self.is_truthy(&value)),
        }
    }

    fn doubtful_expr(&mut self, reason: &Name, expr: &Expr) -> Eval {
        let mut value = Value::unknown(reason);
        self.maybe(reason, |this| this.expr(expr).map(|result| value = result))?;
        Ok(value)
    }

    fn text_literal(&mut self, parts: &[TextPart]) -> Eval {
        if let [TextPart::Plain(text)] = parts {
            return Ok(Kind::Text(text.clone()).into());
        }
        let (mut text, mut sources) = (String::new(), Value::NONE);
        for part in parts {
            match part {
                TextPart::Plain(plain) => text += plain,
                TextPart::Field { value: expr, is_repr, format } => {
                    let value = self.expr(expr)?;
                    let shown = if *is_repr { self.repr(&value).map(Value::text) } else { Ok(value.clone()) };
                    match (shown.and_then(|shown| self.formatted(&shown, format)), self.frame.file) {
                        (Err(Exit::Unknown(_)), Some(file)) if self.frame.is_in_message => {
                            text += &format!("{{{}}}", self.index.module(file).slice(expr.span))
                        }
                        (shown, _) => text += &shown?,
                    }
                    sources = sources.also_from(&value);
                }
            }
        }
        self.check_length(text.len())?;
        Ok(Value::text(text).also_from(&sources))
    }

    fn build(&mut self, kind: Collection, fill: impl FnOnce(&mut Self, Id) -> Eval<()>) -> Eval {
        let id = self.heap.add(match kind {
            Collection::Tuple | Collection::List => Shape::List,
            Collection::Set => Shape::Set,
            Collection::Dictionary => Shape::Dictionary,
            Collection::Generator => Shape::Iterator,
        });
        match fill(self, id) {
            // A generator is evaluated whole here, though the program may stop taking items before the one that fails.
            Err(Exit::Raise(_)) if kind == Collection::Generator && !self.heap[id].items.is_empty() => {
                return self.unknown("a later item of this generator raises an exception");
            }
            result => result?,
        }
        let built = Kind::Object(id).into();
        if kind == Collection::Tuple { self.items(&built).map(Value::tuple) } else { Ok(built) }
    }

    fn add_part(&mut self, id: Id, part: &Expr) -> Eval<()> {
        let whole = Kind::Object(id).into();
        let (method, args) = match &part.kind {
            ExprKind::Pair(key, value) => {
                let is_named = matches!(key.kind, ExprKind::Text(_));
                let (key, mut value) = (self.expr(key)?, self.expr(value)?);
                if let Some(file) = self.frame.file.filter(|_| is_named && value.origins().is_empty()) {
                    value = value.set_at(Origin::Code(file, part.span.start));
                }
                return self.change(&whole, |this| this.set_item(&whole, &key, value));
            }
            ExprKind::Spread(inner) if matches!(self.heap[id].shape, Shape::Set | Shape::Dictionary) => {
                ("update", self.expr(inner)?)
            }
            ExprKind::Spread(inner) => ("extend", self.expr(inner)?),
            _ => (if matches!(self.heap[id].shape, Shape::Set) { "add" } else { "append" }, self.expr(part)?),
        };
        or_unknown(self.collection_method(id, method, Arguments::of([args]))).map(drop)
    }

    fn comprehend(&mut self, id: Id, part: &Expr, clauses: &[Clause]) -> Eval<()> {
        match clauses.split_first() {
            None => self.add_part(id, part),
            Some((Clause::If(test), rest)) => {
                let holds = self.test(test)?;
                self.branch(holds, |this| this.comprehend(id, part, rest), |_| Ok(()))
            }
            Some((Clause::For(target, items), rest)) => {
                let mut items = self.expr(items)?;
                if self.heap[id].is_list() && self.is_set(&items) && !self.frame.is_in_message {
                    items = or_unknown(self.ordered_items(&items).map(Value::tuple))?;
                }
                self.for_each(&items, &[], |this, item| {
                    this.assign(target, item).and_then(|()| this.comprehend(id, part, rest))
                })
            }
        }
    }
}

/// A number, `True`, `False`, `None` or `...`.
pub fn literal(written: &str) -> Option<Value> {
    let digits = written.replace(['_', ' '], "").to_ascii_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    let kind = match (written, radix) {
        ("None", _) => Kind::None,
        ("True" | "False", _) => Kind::Bool(written == "True"),
        ("...", _) => Kind::Library("Ellipsis".into()),
        (_, Some((_, radix))) => Kind::Int(i64::from_str_radix(&digits[2..], radix).ok()?),
        _ if digits.contains(['.', 'e']) => Kind::Float(digits.parse().ok()?),
        _ => Kind::Int(digits.parse().ok()?),
    };
    Some(kind.into())
}
