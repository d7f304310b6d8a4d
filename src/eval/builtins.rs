//! Python's built-in functions, and the pure ones of its standard library.

use super::branches::{all, any};
use super::*;
use crate::model::tree::{Expr, ExprKind, Statement, StatementKind, TextPart};

impl Interpreter<'_> {
    pub(super) fn call_builtin(&mut self, name: &str, args: Arguments) -> Eval {
        let (first, count) = (args.at(0), args.positional.len());
        let items = |this: &mut Self| if count == 0 { Ok(Vec::new()) } else { this.ordered_items(&first) };
        Ok(match name {
            "bool" => first.converted(Kind::Bool(count > 0 && self.is_truthy(&first)?)),
            "int" | "float" if count == 0 => {
                if name == "int" {
                    Value::int(0)
                } else {
                    Kind::Float(0.0).into()
                }
            }
            "int" | "float" if count == 1 => first.converted(self.number(name, &first)?),
            "str" if count == 0 => Value::text(""),
            "str" => Value::text(self.text_of(&first)?).also_from(&first),
            "repr" => Value::text(self.repr(&first)?),
            "len" => Value::int(self.length(&first)? as i64).also_from(&first),
            "tuple" => Value::tuple(items(self)?).also_from(&first),
            "list" => items(self).map(|items| self.list(items))?.also_from(&first),
            "iter" if count == 1 => items(self).map(|items| self.heap.sequence(Shape::Iterator, items))?,
            "reversed" => {
                items(self).map(|items| self.heap.sequence(Shape::Iterator, items.into_iter().rev().collect()))?
            }
            "sorted" => self.sorted(&first, &args).map(|items| self.list(items))?.also_from(&first),
            "set" | "frozenset" | "dict" | "collections.OrderedDict" => {
                let id = self.heap.add(if name.ends_with("set") { Shape::Set } else { Shape::Dictionary });
                if count > 0 || name == "dict" {
                    self.collection_method(id, "update", args)?;
                }
                Kind::Object(id).into()
            }
            "next" => match first.known()?.as_object().filter(|&id| matches!(self.heap[id].shape, Shape::Iterator)) {
                Some(id) if let Some(reason) = &self.heap[id].gap => return Err(Exit::Unknown(reason.clone())),
                Some(id) if !self.heap[id].items.is_empty() => self.heap.change(id).items.remove(0),
                Some(_) if count > 1 => args.at(1),
                _ => return self.unknown("this `next` is not evaluated"),
            },
            "range" => {
                let bounds: Vec<i64> = args.positional.iter().map(|bound| self.int(bound)).try_collect()?;
                let (start, stop) = if count > 1 { (bounds[0], bounds[1]) } else { (0, self.int(&first)?) };
                let numbers = self.range(start, stop, bounds.get(2).copied().unwrap_or(1))?;
                self.list(numbers.map(Value::int).collect())
            }
            "enumerate" => {
                let start = args.get(1, "start").map_or(Ok(0), |start| self.int(start))?;
                let pairs = items(self)?
                    .into_iter()
                    .zip(0..)
                    .map(|(item, at)| Value::tuple([Value::int(start.saturating_add(at)), item]));
                self.heap.sequence(Shape::Iterator, pairs.collect())
            }
            "zip" | "map" | "filter" | "itertools.chain" => self.combine(name, &args)?,
            "any" | "all" => {
                let items = self.items(&first)?;
                let answers = items.iter().map(|item| self.is_truthy(item));
                if name == "any" { any(answers)? } else { all(answers)? }.into()
            }
            "sum" | "math.prod" => {
                let (operator, start) = if name == "sum" { ("+", 0) } else { ("*", 1) };
                let start = args.get(1, "start").cloned().unwrap_or(Value::int(start));
                let mut total = start;
                for item in self.items(&first)? {
                    total = self.binary(&total, operator, &item)?.also_from(&total).also_from(&item);
                }
                total
            }
            "min" | "max" => {
                let all = if count > 1 { Value::tuple(args.positional.clone()) } else { first };
                let mut options = args.clone();
                options.keywords.insert("reverse".into(), (name == "max").into());
                let best = self.sorted(&all, &options)?.into_iter().next().or(args.keywords.get("default").cloned());
                best.map_or_else(|| self.error("ValueError", format!("{name}() of nothing")), Ok)?
            }
            "divmod" => Value::tuple(
                [self.binary(&first, "//", &args.at(1))?, self.binary(&first, "%", &args.at(1))?]
                    .map(|it| it.also_from(&first)),
            ),
            "pow" if count == 2 => self.binary(&first, "**", &args.at(1))?,
            "abs" if self.compare(&first, "<", &Value::int(0))? => self.unary("-", &first)?,
            "abs" => first,
            "isinstance" => self.is_instance(&first, &args.at(1))?.into(),
            "issubclass" => self.is_subclass(&first, &args.at(1))?.into(),
            "type" if count == 1 => self.type_of(&first)?,
            "callable" if first.known()?.as_library().is_none() && self.class_of(&first).is_none() => {
                (matches!(first.kind, Kind::Function(_) | Kind::Bound(_) | Kind::Method(..))
                    || self.class_of_class(&first).is_some())
                .into()
            }
            "getattr" | "hasattr" => {
                let attribute = self.text(&args.at(1))?;
                match (name, count) {
                    ("getattr", 2) => self.attribute(&first, &attribute)?,
                    ("getattr", _) => self.optional_attribute(&first, &attribute)?.unwrap_or(args.at(2)),
                    _ => match self.optional_attribute(&first, &attribute)? {
                        Some(found) if found.as_library().is_some() => {
                            return self.unknown("a library's attribute is tested");
                        }
                        found => found.map(|found| found.known().map(drop)).transpose()?.is_some().into(),
                    },
                }
            }
            "setattr" | "object.__setattr__" => {
                self.change(&first, |this| {
                    let attribute = this.text(&args.at(1))?;
                    if name == "setattr" {
                        return this.set_attribute(&first, &attribute, args.at(2));
                    }
                    let value = this.assigned_here(&first, &args.at(1), args.at(2));
                    this.store(&first, &attribute, value);
                    Ok(())
                })?;
                Value::NONE
            }
            "object.__getattribute__" => {
                let attribute = self.text(&args.at(1))?;
                self.own_attribute(&first, &attribute)?.map_or_else(|| self.error("AttributeError", &*attribute), Ok)?
            }
            "vars" if count == 1 => self.attribute(&first, "__dict__")?,
            "super" => {
                let class = self.frame.class.map(|class| Kind::Object(class).into());
                Value::record(
                    "super",
                    if count == 2 { args } else { Arguments::of(chain(class, self.frame.receiver.clone())) },
                )
            }
            "staticmethod" | "classmethod" | "property" | "object" => Value::record(name, args),
            "copy.copy" => {
                first.known()?.as_object().map_or(first.clone(), |id| first.converted(Kind::Object(self.heap.copy(id))))
            }
            "copy.deepcopy" => self.deep_copy(&first)?,
            "ast.literal_eval" => self.literal_eval(&first)?,
            _ => first.converted(self.math(name, &args)?),
        })
    }

    fn number(&mut self, name: &str, value: &Value) -> Eval<Kind> {
        let parsed = match (name, value.known()?.plain()) {
            ("int", Kind::Text(text)) => match text.trim().replace('_', "").parse::<i128>().map(i64::try_from) {
                Ok(Err(_)) => return self.unknown("a number is out of range"),
                parsed => parsed.ok().and_then(Result::ok).map(Kind::Int),
            },
            (_, Kind::Text(text)) => text.trim().replace('_', "").parse().ok().map(Kind::Float),
            ("int", Kind::Float(number)) => return self.whole(number.trunc()),
            ("int", _) if let Some(number) = value.as_int() => Some(Kind::Int(number)),
            _ if let Some(number) = value.as_float() => Some(Kind::Float(number)),
            (_, Kind::None) => {
                return self
                    .error("TypeError", format!("{name}() argument must be a string or a number, not 'NoneType'"));
            }
            _ => return self.unknown(format!("this `{name}` is not evaluated")),
        };
        let problem =
            if name == "int" { "invalid literal for int() with base 10" } else { "could not convert string to float" };
        parsed.map_or_else(
            || self.repr(value).and_then(|shown| self.error("ValueError", format!("{problem}: {shown}"))),
            Ok,
        )
    }

    fn whole(&self, number: f64) -> Eval<Kind> {
        if number.abs() < 9e18 { Ok(Kind::Int(number as i64)) } else { self.unknown("a number is out of range") }
    }

    fn math(&mut self, name: &str, args: &Arguments) -> Eval<Kind> {
        let is_known = name == "round" || name.starts_with("math.");
        let numbers: Option<Vec<f64>> = args.positional.iter().map(Value::as_float).collect();
        args.positional.iter().filter(|_| is_known).try_for_each(|number| number.known().map(drop))?;
        let number = match (name, numbers.as_deref().filter(|_| args.keywords.is_empty()).unwrap_or_default()) {
            ("round", [x]) => return self.whole(x.round_ties_even()),
            ("math.floor", [x]) => return self.whole(x.floor()),
            ("math.ceil", [x]) => return self.whole(x.ceil()),
            ("round", [x, places]) if (0.0..20.0).contains(places) && args.at(0).as_int().is_none() => {
                format!("{x:.*}", *places as usize).parse().unwrap_or(f64::NAN)
            }
            ("math.sqrt", [x]) => x.sqrt(),
            ("math.log2", [x]) => x.log2(),
            ("math.log10", [x]) => x.log10(),
            ("math.log", [x]) => x.ln(),
            ("math.log", [x, base]) => x.ln() / base.ln(),
            ("math.exp", [x]) => x.exp(),
            ("math.pow", [x, y]) => x.powf(*y),
            ("math.isfinite", [x]) => return Ok(Kind::Bool(x.is_finite())),
            _ => f64::NAN,
        };
        if number.is_finite() { Ok(Kind::Float(number)) } else { self.unknown(format!("`{name}` is not evaluated")) }
    }

    fn combine(&mut self, name: &str, args: &Arguments) -> Eval {
        let (function, skipped) = (args.at(0), usize::from(matches!(name, "map" | "filter")));
        let columns: Vec<Vec<Value>> =
            args.positional.iter().skip(skipped).map(|it| self.ordered_items(it)).try_collect()?;
        let mut results = if name == "itertools.chain" { columns.concat() } else { Vec::new() };
        for at in 0..columns.iter().map(Vec::len).min().filter(|_| name != "itertools.chain").unwrap_or(0) {
            let row = columns.iter().map(|column| column[at].clone());
            let result = match name {
                "zip" => Value::tuple(row),
                _ if function.is_none() => columns[0][at].clone(),
                _ => or_unknown(self.call(&function, Arguments::of(row)))?,
            };
            if name != "filter" {
                results.push(result);
            } else if self.is_truthy(&result)? {
                results.push(columns[0][at].clone());
            }
        }
        self.check_length(results.len())?;
        Ok(self.heap.sequence(Shape::Iterator, results))
    }

    pub(super) fn deep_copy(&mut self, value: &Value) -> Eval {
        self.copy_into(value, None)
    }

    /// `parent` is the copy that will hold this one.
    fn copy_into(&mut self, value: &Value, parent: Option<Id>) -> Eval {
        if let Kind::Tuple(items) = &value.kind {
            let items = items.iter().map(|item| self.nested(|this| this.copy_into(item, None)));
            return Ok(value.converted(Kind::Tuple(items.collect::<Eval<_>>()?)));
        }
        let Some(id) = value.as_object().filter(|&id| self.class_at(id).is_none()) else { return Ok(value.clone()) };
        let (copy, mut object) = (self.heap.copy(id), self.heap[id].clone());
        if let Shape::Node { parent: own, .. } = &mut object.shape {
            *own = parent.or(*own);
        }
        for held in chain(&mut object.items, object.entries.values_mut()) {
            *held = self.nested(|this| this.copy_into(held, Some(copy)))?;
        }
        *self.heap.change(copy) = object;
        Ok(value.converted(Kind::Object(copy)))
    }

    fn literal_eval(&mut self, value: &Value) -> Eval {
        match self.parse_expression(value)? {
            expr if is_literal(&expr) => self.evaluate_text(value),
            Expr { kind: ExprKind::Unsupported, .. } => self.unknown("this `literal_eval` is not evaluated"),
            _ => self.error("ValueError", "malformed node or string"),
        }
    }

    fn parse_expression(&self, code: &Value) -> Eval<Expr> {
        let text = self.text(code)?;
        self.spend(100 + text.len())?;
        match crate::analyze::python::tree_of(text.trim())
            .filter(|tree| tree.len() == 1)
            .and_then(|mut tree| tree.pop())
        {
            Some(Statement { kind: StatementKind::Expression(expr), .. }) => Ok(expr),
            _ => self.error("SyntaxError", "invalid syntax"),
        }
    }

    /// `eval`, in the running scope.
    pub(super) fn evaluate_text(&mut self, code: &Value) -> Eval {
        let expr = self.parse_expression(code)?;
        // Its offsets are not those of the running file.
        let frame = Frame { scope: self.frame.scope, ..Frame::default() };
        let caller = std::mem::replace(&mut self.frame, frame);
        let result = self.expr(&expr);
        self.frame = caller;
        Ok(code.converted(result?.kind))
    }
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) => true,
        ExprKind::Text(parts) => parts.iter().all(|part| matches!(part, TextPart::Plain(_))),
        ExprKind::Unary(_, operand) => matches!(operand.kind, ExprKind::Literal(_)),
        ExprKind::Collection(_, parts) => parts.iter().all(is_literal),
        ExprKind::Pair(key, value) => is_literal(key) && is_literal(value),
        _ => false,
    }
}
