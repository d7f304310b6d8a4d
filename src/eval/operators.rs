//! Truth, comparison and arithmetic.

use super::branches::{all, any};
use super::*;
use std::cmp::Ordering;

impl Interpreter<'_> {
    pub fn is_truthy(&mut self, value: &Value) -> Eval<bool> {
        Ok(match value.known()?.plain() {
            Kind::None => false,
            Kind::Text(text) => !text.is_empty(),
            Kind::Tuple(items) => !items.is_empty(),
            Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) => value.as_float() != Some(0.0),
            Kind::Library(name) => return self.unknown(format!("`{name}` belongs to a library")),
            Kind::Object(id) => match self.heap[*id].shape {
                Shape::Instance(Some(class))
                    if let Some(hook) =
                        ["__bool__", "__len__"].iter().find_map(|name| self.class_attribute(class, name)) =>
                {
                    return self
                        .call(&hook, Arguments::of([value.clone()]))
                        .and_then(|answer| self.nested(|this| this.is_truthy(&answer)));
                }
                Shape::Instance(_) | Shape::Class(_) | Shape::Iterator => true,
                _ if self.heap[*id].entries.values().any(|entry| entry.known().is_ok()) => true,
                _ => self.length(value)? > 0,
            },
            _ => true,
        })
    }

    pub(super) fn equal(&mut self, a: &Value, b: &Value) -> Eval<bool> {
        let is_opaque = |value: &Value| match &value.kind {
            Kind::Library(name) => name.contains('.'),
            kind => matches!(kind, Kind::Record(_)),
        };
        self.nested(|this| match (a.known()?.plain(), b.known()?.plain()) {
            _ if a.is_same(b) => Ok(true),
            (Kind::Int(a), Kind::Int(b)) => Ok(a == b),
            _ if a.as_float().is_some() && b.as_float().is_some() => Ok(a.as_float() == b.as_float()),
            (Kind::Text(a), Kind::Text(b)) => Ok(a == b),
            (Kind::Tuple(a), Kind::Tuple(b)) => this.equal_items(a, b),
            (Kind::None, _) | (_, Kind::None) if a.as_library().or(b.as_library()).is_none() => Ok(false),
            _ if is_opaque(a) || is_opaque(b) => this.unknown("a library's object is compared"),
            (&Kind::Object(x), &Kind::Object(y)) => match (&this.heap[x], &this.heap[y]) {
                (x, y) if x.is_list() && y.is_list() => {
                    let (a, b) = (this.items(a)?, this.items(b)?);
                    this.equal_items(&a, &b)
                }
                (x, y) if x.is_mapping() && y.is_mapping() => {
                    let (a, b) = (this.entries(a)?, this.entries(b)?);
                    Ok(a.len() == b.len()
                        && all(a.iter().map(|(key, a)| b.get(key).map_or(Ok(false), |b| this.equal(a, b))))?)
                }
                _ => match (&this.heap[x].shape, &this.heap[y].shape) {
                    (Shape::Set, Shape::Set) => Ok(this.compare(a, "<=", b)? && this.compare(b, "<=", a)?),
                    // The keys of a dictionary are a list here, and Python compares them as a set.
                    (Shape::Set, Shape::List) | (Shape::List, Shape::Set) => {
                        this.unknown("a set is compared with a list")
                    }
                    (Shape::Instance(_), _) | (_, Shape::Instance(_)) => this.unknown("instances are compared"),
                    _ => Ok(false),
                },
            },
            _ if [a, b]
                .iter()
                .any(|it| this.class_of(it).is_some_and(|class| this.class_attribute(class, "__eq__").is_some())) =>
            {
                this.unknown("`__eq__` is not evaluated")
            }
            _ => Ok(false),
        })
    }

    fn equal_items(&mut self, a: &[Value], b: &[Value]) -> Eval<bool> {
        Ok(a.len() == b.len() && all(a.iter().zip(b).map(|(a, b)| self.equal(a, b)))?)
    }

    pub(super) fn order(&mut self, a: &Value, b: &Value) -> Eval<Ordering> {
        let is_sequence = |this: &Self, value: &Value| {
            matches!(value.kind, Kind::Tuple(_)) || value.as_object().is_some_and(|id| this.heap[id].is_list())
        };
        match (a.known()?.plain(), b.known()?.plain()) {
            (Kind::Int(a), Kind::Int(b)) => Ok(a.cmp(b)),
            (Kind::Text(a), Kind::Text(b)) | (Kind::Path(a), Kind::Path(b)) => Ok(a.cmp(b)),
            _ if let Some(order) = a.as_float().zip(b.as_float()).and_then(|(a, b)| a.partial_cmp(&b)) => Ok(order),
            _ if is_sequence(self, a) && is_sequence(self, b) => {
                let (a, b) = (self.items(a)?, self.items(b)?);
                for (a, b) in a.iter().zip(&b) {
                    if !self.equal(a, b)? {
                        return self.nested(|this| this.order(a, b));
                    }
                }
                Ok(a.len().cmp(&b.len()))
            }
            (Kind::None | Kind::Text(_), Kind::Int(_) | Kind::Float(_))
            | (Kind::Int(_) | Kind::Float(_), Kind::None | Kind::Text(_)) => self
                .error("TypeError", format!("'{}' and '{}' cannot be ordered", self.type_name(a), self.type_name(b))),
            _ => self.unknown("these values are not ordered"),
        }
    }

    pub(super) fn is_set(&self, value: &Value) -> bool {
        value.as_object().is_some_and(|id| matches!(self.heap[id].shape, Shape::Set))
    }

    /// `operator` is written without spaces.
    pub fn compare(&mut self, a: &Value, operator: &str, b: &Value) -> Eval<bool> {
        match operator {
            "==" | "!=" => Ok(self.equal(a, b)? == (operator == "==")),
            "is" | "isnot" => {
                let is_opaque = |value: &Value| value.as_library().is_some_and(|name| name.contains('.'));
                let is_same = a.known()?.is_same(b.known()?);
                if !is_same && (is_opaque(a) || is_opaque(b)) {
                    return self.unknown("a library's object is compared");
                }
                Ok(is_same == (operator == "is"))
            }
            "in" | "notin" => Ok(self.contains(b, a)? == (operator == "in")),
            "<=" if self.is_set(a) => all(self.items(a)?.iter().map(|item| self.contains(b, item))),
            ">=" if self.is_set(a) => self.compare(b, "<=", a),
            "<" | "<=" | ">" | ">=" => Ok(match self.order(a, b)? {
                Ordering::Less => operator.starts_with('<'),
                Ordering::Equal => operator.ends_with('='),
                Ordering::Greater => operator.starts_with('>'),
            }),
            _ => self.unknown(format!("`{operator}` is not evaluated")),
        }
    }

    pub(super) fn contains(&mut self, whole: &Value, part: &Value) -> Eval<bool> {
        match whole.known()?.plain() {
            Kind::Text(text) => Ok(text.contains(&*self.text(part)?)),
            Kind::Library(name) if &**name == "sys.modules" && matches!(&*self.text(part)?, "pytest" | "unittest") => {
                Ok(false)
            }
            Kind::Object(_) if self.class_of(whole).is_some() => {
                let answer = self.call_method(whole, "__contains__", Arguments::of([part.clone()]));
                if let Ok(answer) = answer {
                    self.is_truthy(&answer)
                } else {
                    self.unknown("`in` is not evaluated here")
                }
            }
            _ if let Some(id) = self.as_mapping(whole) => {
                let (key, object) = (self.key(part)?, &self.heap[id]);
                match (object.entries.get(&key), &object.gap) {
                    (Some(found), Some(reason)) if found.known().is_err() => Err(Exit::Unknown(reason.clone())),
                    (None, Some(reason)) => Err(Exit::Unknown(reason.clone())),
                    (found, _) => Ok(found.is_some_and(|found| {
                        !(matches!(object.shape, Shape::Node { .. }) && library::omegaconf::is_missing(found))
                    })),
                }
            }
            _ => any(self.items(whole)?.iter().map(|item| self.equal(item, part))),
        }
    }

    pub fn unary(&mut self, operator: &str, operand: &Value) -> Eval {
        let kind = match (operator, operand.known()?.plain()) {
            ("not", _) => Kind::Bool(!self.is_truthy(operand)?),
            ("-", Kind::Float(number)) => Kind::Float(-number),
            ("-", _) if let Some(negated) = operand.as_int().and_then(i64::checked_neg) => Kind::Int(negated),
            ("+", kind @ (Kind::Int(_) | Kind::Float(_))) => kind.clone(),
            _ => return self.unknown(format!("`{operator}` is not evaluated here")),
        };
        Ok(operand.converted(kind))
    }

    /// `old += change` and the like, which change a collection in place.
    pub(super) fn update(&mut self, old: &Value, operator: &str, change: &Value) -> Eval {
        let result = match (old.as_object().filter(|_| self.class_of(old).is_none()), operator) {
            (Some(id), "+") => {
                self.collection_method(id, "extend", Arguments::of([change.clone()])).map(|_| old.clone())
            }
            (Some(id), "|") => {
                self.collection_method(id, "update", Arguments::of([change.clone()])).map(|_| old.clone())
            }
            (Some(id), _) => self.binary(old, operator, change).and_then(|new| self.items(&new)).map(|items| {
                self.heap.change(id).items = items;
                old.clone()
            }),
            _ => self.binary(old, operator, change),
        };
        Ok(or_unknown(result)?.also_from(old).also_from(change))
    }

    pub fn binary(&mut self, a: &Value, operator: &str, b: &Value) -> Eval {
        let is_type = |this: &Self, value: &Value| {
            matches!(value.kind, Kind::Library(_) | Kind::Record(_) | Kind::None | Kind::Unknown(_))
                || this.class_of_class(value).is_some()
        };
        if operator == "|" && is_type(self, a) && is_type(self, b) && (a.known().is_ok() || b.known().is_ok()) {
            let options = [a, b]
                .into_iter()
                .flat_map(|side| side.as_record("union").map_or(vec![side.clone()], |args| args.positional.clone()))
                .collect_vec();
            return self.check_length(options.len()).map(|()| Value::record("union", Arguments::of(options)));
        }
        let is_list = |value: &Value| value.as_object().is_some_and(|id| self.heap[id].is_list());
        match (a.known()?.plain(), operator, b.known()?.plain()) {
            _ if a.as_float().is_some() && b.as_float().is_some() => self.arithmetic(a, operator, b).map(Value::from),
            (Kind::Text(a), "+", Kind::Text(b)) => {
                self.check_length(a.len() + b.len()).map(|()| Value::text(format!("{a}{b}")))
            }
            (Kind::Text(text), "*", &Kind::Int(times)) => {
                let times = times.max(0) as usize;
                self.check_length(text.len().saturating_mul(times)).map(|()| Value::text(text.repeat(times)))
            }
            (Kind::Text(template), "%", _) => self.percent_format(template, b).map(Value::text),
            (Kind::Path(_), "/", _) | (_, "/", Kind::Path(_)) => {
                self.call_library("pathlib.Path", Arguments::of([a.clone(), b.clone()]))
            }
            (Kind::Int(_), "*", Kind::Text(_) | Kind::Tuple(_) | Kind::Object(_)) => self.binary(b, operator, a),
            (kind, "+" | "*", _) if is_list(a) || matches!(kind, Kind::Tuple(_)) => {
                let mut items = self.items(a)?;
                if operator == "+" {
                    items.extend(self.items(b)?);
                    self.check_length(items.len())?;
                } else {
                    let length = items.len().saturating_mul(self.int(b)?.max(0) as usize);
                    self.check_length(length)?;
                    items = items.iter().cycle().take(length).cloned().collect();
                }
                Ok(if matches!(kind, Kind::Tuple(_)) { Value::tuple(items) } else { self.list(items) })
            }
            (&Kind::Object(id), "|", Kind::Object(_)) if self.heap[id].is_mapping() => {
                let merged = self.heap.copy(id);
                self.collection_method(merged, "update", Arguments::of([b.clone()]))
                    .map(|_| Kind::Object(merged).into())
            }
            (&Kind::Object(id), "|" | "&" | "-", Kind::Object(_)) if self.class_of(a).is_none() => {
                let method = match operator {
                    "|" => "union",
                    "&" => "intersection",
                    _ => "difference",
                };
                self.collection_method(id, method, Arguments::of([b.clone()]))
            }
            _ => self.unknown(format!("`{operator}` is not evaluated for these values")),
        }
    }

    fn arithmetic(&self, a: &Value, operator: &str, b: &Value) -> Eval<Kind> {
        let (x, y) = (a.as_float().unwrap_or_default(), b.as_float().unwrap_or_default());
        if y == 0.0 && matches!(operator, "/" | "//" | "%") {
            return self.error("ZeroDivisionError", "division by zero");
        }
        let result = match (a.as_int(), operator, b.as_int()) {
            (_, "/", _) => Some(Kind::Float(x / y)),
            (Some(_), "|" | "&" | "^", Some(_)) if matches!((&a.kind, &b.kind), (Kind::Bool(_), Kind::Bool(_))) => {
                whole_arithmetic(x as i64, operator, y as i64).map(|bit| Kind::Bool(bit == 1))
            }
            (Some(x), _, Some(y)) if operator != "**" || y >= 0 => whole_arithmetic(x, operator, y).map(Kind::Int),
            _ => {
                let rest = if x % y != 0.0 && (x % y < 0.0) != (y < 0.0) { x % y + y } else { x % y };
                let number = match operator {
                    "+" => x + y,
                    "-" => x - y,
                    "*" => x * y,
                    "//" => ((x - rest) / y).round().copysign(x / y),
                    "%" => rest.copysign(y),
                    "**" => x.powf(y),
                    _ => f64::NAN,
                };
                (!number.is_nan()).then_some(Kind::Float(number))
            }
        };
        result.map_or_else(|| self.unknown(format!("the result of `{operator}` is out of range")), Ok)
    }
}

/// None where the result needs more than 64 bits.
fn whole_arithmetic(x: i64, operator: &str, y: i64) -> Option<i64> {
    let rest = || x.checked_rem(y).map(|rest| if rest != 0 && (rest < 0) != (y < 0) { rest + y } else { rest });
    match operator {
        "+" => x.checked_add(y),
        "-" => x.checked_sub(y),
        "*" => x.checked_mul(y),
        "//" => x.checked_sub(rest()?)?.checked_div(y),
        "%" => rest(),
        "**" => x.checked_pow(y.try_into().ok()?),
        "<<" => x.checked_mul(2i64.checked_pow(y.try_into().ok()?)?),
        ">>" => x.checked_shr(y.try_into().ok()?),
        "|" => Some(x | y),
        "&" => Some(x & y),
        "^" => Some(x ^ y),
        _ => None,
    }
}
