//! Resolves what a call runs and what it returns.

use super::*;
use crate::prelude::*;

impl<'f> Resolver<'f> {
    fn call_of_instance(&mut self, class: SymbolRef) -> Values {
        let own = self.class_member(class, "__call__", true, 0);
        if !own.is_empty() || self.files[class].kind != SymbolKind::Class {
            return own;
        }
        let handed_to =
            self.mro(class).iter().find_map(|value| crate::knowledge::classes::method_behind_call(value.external()?));
        let mut methods = handed_to.map(|name| self.class_member(class, name, true, 0)).unwrap_or_default();
        methods.retain(|value| value.callable().is_some());
        methods
    }

    pub(super) fn callees(&mut self, file: FileId, call: &Call) -> Values {
        let written = self.expr(file, call.callee);
        let mut callees = self.each(written.clone(), |this, value| match value {
            Value::Instance(class) => this.call_of_instance(class),
            Value::Symbol(_) | Value::Bound(_) | Value::Partial(_) | Value::External(_) => smallvec![value],
            _ => Values::new(),
        });
        callees.retain(|value| value.callable().is_some() || value.external().is_some());
        if callees.is_empty() {
            // After `step = jit(f)`, the callee is known only as the variable `step`.
            let is_variable =
                |&named: &SymbolRef| !self.files[named].kind.is_definition() && self.files[named].parent.is_none();
            let variables = written.iter().filter_map(Value::named).filter(is_variable);
            callees
                .extend(variables.unique_by(|&variable| (variable.file, &self.files[variable].name)).map(Value::Named));
        }
        callees
    }

    pub(super) fn call_result(&mut self, file: FileId, call: &'f Call) -> Values {
        let module = self.files.module(file);
        let callees = self.callees(file, call);
        self.each(callees, |this, callee| match (callee.callable(), callee.external()) {
            (Some(function), _) if this.files[function].kind.is_function() => {
                let mut values = this.returned(function, None);
                // A method that returns an instance of its own class usually returns the receiver's class.
                if let (Value::Bound(_), ExprKind::Attribute { object, .. }) = (&callee, module[call.callee].kind)
                    && this.returns_receiver(function)
                    && let [Value::Instance(class) | Value::Symbol(class)] = this.flowing(file, object)[..]
                {
                    values = smallvec![Value::Instance(class)];
                }
                values
            }
            (Some(class), _) => smallvec![Value::Instance(class)],
            (_, Some("importlib.import_module")) => {
                let written =
                    module.imports.iter().position(|import| import.is_dynamic && import.span == module[call.expr].span);
                written.map(|id| this.import(file, ImportId::new(id as u32))).unwrap_or_default()
            }
            (_, Some(name)) => this.external_result(file, call, name),
            _ => Values::new(),
        })
    }

    fn external_result(&mut self, file: FileId, call: &'f Call, name: &str) -> Values {
        let module = self.files.module(file);
        let first = module.arg(call, 0, "");
        let first_values =
            |this: &mut Self| first.map(|first| this.flowing(file, first)).unwrap_or_default().into_iter();
        match name {
            "functools.partial" | "jax.tree_util.Partial" => {
                first_values(self).filter_map(|value| value.callable().map(Value::Partial)).collect()
            }
            "super" if first.is_none() => {
                let outer = module.nesting(module[module[call.expr].block].symbol);
                let class = outer.skip(1).find(|&id| module[id].kind == SymbolKind::Class);
                class.map(|id| Value::Super(SymbolRef { file, id })).into_iter().collect()
            }
            "super" => first_values(self).filter_map(|value| value.callable().map(Value::Super)).collect(),
            "type" if call.args.len() == 1 => {
                first_values(self).filter_map(|value| value.instance_of().map(Value::Symbol)).collect()
            }
            "typing.cast" => first.map(|annotation| self.annotation(file, annotation)).unwrap_or_default(),
            "copy.copy" | "copy.deepcopy" | "dataclasses.replace" | "staticmethod" | "classmethod" => {
                first_values(self).collect()
            }
            "list" | "tuple" | "sorted" | "reversed" => {
                first_values(self).filter(|value| matches!(value, Value::Items(_))).collect()
            }
            "getattr" | "next" | "min" | "max" => Values::new(),
            _ => smallvec![Value::Made(name.into())],
        }
    }

    fn return_values(&self, function: SymbolRef) -> impl Iterator<Item = ExprId> + use<'f> {
        self.files.module(function.file).returns(function.id).filter_map(|(_, value)| value)
    }

    fn returns_receiver(&self, function: SymbolRef) -> bool {
        let module = self.files.module(function.file);
        let mut returns = self.return_values(function).peekable();
        let is_receiver = |value: ExprId| {
            let is_class = self.files[function].receiver == Receiver::Class;
            module.receiver_class(if is_class { module.without_call(value) } else { value }).is_some()
        };
        let written = self.files[function].annotation.map_or("", |annotation| module.source(annotation));
        let says_self = short_name(written.trim_matches(['"', '\''])) == "Self";
        says_self || (returns.peek().is_some() && returns.all(is_receiver))
    }

    /// What `function` returns or, given a position, that item of the tuple that it returns.
    pub(super) fn returned(&mut self, function: SymbolRef, position: Option<u32>) -> Values {
        self.answer(Question::Returned(function, position), |this| {
            let (file, symbol) = (function.file, &this.files[function]);
            let module = this.files.module(file);
            let item = |tuple: ExprId| match (module[tuple].kind, position) {
                (ExprKind::Sequence(items), Some(position)) => module.items(items).get(position as usize).copied(),
                _ => None,
            };
            let annotation = symbol.annotation.and_then(|annotation| match module[annotation].kind {
                _ if position.is_none() => Some(annotation),
                ExprKind::Index { object, key } if matches!(module.last_name(object), Some("tuple" | "Tuple")) => {
                    item(key)
                }
                _ => None,
            });
            let mut values = annotation.map(|annotation| this.annotation(file, annotation)).unwrap_or_default();
            let mut has_gap = false;
            if values.is_empty() && !symbol.is_generator {
                for value in this.return_values(function).take(MOST_VALUES) {
                    let more = match (position, item(module.through_names(value))) {
                        (None, _) => this.flowing(file, value),
                        (_, Some(item)) => this.flowing(file, item),
                        (Some(position), None) => this.unpacked(file, value, position),
                    };
                    has_gap |= more.is_empty() && !this.is_literal(file, value);
                    add(&mut values, more);
                }
            }
            with_gap(values, has_gap)
        })
    }

    /// The value that a fixture or a generator-based context manager yields or returns.
    pub(super) fn provided(&mut self, function: SymbolRef) -> Values {
        if !self.files[function].is_generator {
            return self.returned(function, None);
        }
        let module = self.files.module(function.file);
        let is_yield = |code: &str| code.starts_with("yield ") && !code.starts_with("yield from");
        let yielded =
            module.statements_in(module[function.id].span).iter().find_map(|statement| match statement.kind {
                StatementKind::Expression(expr) if is_yield(module.source(expr)) => Some(ExprId::new(expr.get() - 1)),
                _ => None,
            });
        yielded.map(|value| self.flowing(function.file, value)).unwrap_or_default()
    }

    fn called_functions(&mut self, file: FileId, expr: ExprId) -> Values {
        let module = self.files.module(file);
        let mut callees =
            module.as_call(module.through_names(expr)).map(|call| self.callees(file, call)).unwrap_or_default();
        callees.retain(|callee| callee.callable().is_some_and(|target| self.files[target].kind.is_function()));
        callees
    }

    pub(super) fn unpacked(&mut self, file: FileId, tuple: ExprId, position: u32) -> Values {
        let functions = self.called_functions(file, tuple);
        self.each(functions, |this, value| {
            value.callable().map(|function| this.returned(function, Some(position))).unwrap_or_default()
        })
    }

    pub(super) fn entered(&mut self, file: FileId, manager: ExprId) -> Values {
        let called = self.called_functions(file, manager);
        if let Some(generator) = called.iter().filter_map(Value::callable).find(|&id| self.files[id].is_generator) {
            return self.provided(generator);
        }
        let managers = self.flowing(file, manager);
        self.each(managers, |this, manager| match manager {
            Value::Instance(class) => {
                let methods = ["__enter__", "__aenter__"].map(|name| this.class_member(class, name, true, 0));
                match methods.iter().flatten().find_map(Value::callable) {
                    Some(enter) if this.returns_receiver(enter) => smallvec![manager],
                    enter => enter.map(|enter| this.returned(enter, None)).unwrap_or_default(),
                }
            }
            Value::Made(_) => smallvec![manager],
            _ => Values::new(),
        })
    }
}
