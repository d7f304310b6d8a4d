//! Attributes of modules, classes and instances, and the order in which base classes are searched.

use super::*;
use crate::index::python::lazy::{self, Lazy};
use crate::prelude::*;

/// Longer chains of external calls match no table in `knowledge`.
const LONGEST_EXTERNAL_NAME: usize = 120;

impl<'f> Resolver<'f> {
    pub(super) fn member(&mut self, object: Value, name: &'f str) -> Values {
        match object {
            Value::Module(file) => self.module_member(file, name),
            Value::Folder(folder) => located(&self.files.layout.child(&folder, name), "").into_iter().collect(),
            Value::Instance(class) if name == "__class__" => smallvec![Value::Symbol(class)],
            Value::Instance(class) => self.class_member(class, name, true, 0),
            Value::Symbol(class) => self.class_member(class, name, false, 0),
            Value::Super(class) => self.class_member(class, name, true, 1),
            Value::External(path) | Value::Made(path) if path.len() >= LONGEST_EXTERNAL_NAME => Values::new(),
            Value::External(path) => smallvec![Value::External([&path, ".", name].concat().into())],
            Value::Made(path) => smallvec![Value::External([&path, "().", name].concat().into())],
            _ => Values::new(),
        }
    }

    pub(super) fn module_member(&mut self, file: FileId, name: &'f str) -> Values {
        let values = self.answer(Question::ModuleMember(file, name), |this| {
            match this.files[file].variable(MODULE_BLOCK, name) {
                Some(variable) => this.bindings(file, this.files.module(file).final_bindings(variable)),
                None => Some(this.through_wildcards(file, name))
                    .filter(|values| !values.is_empty())
                    .unwrap_or_else(|| this.lazy_member(file, name)),
            }
        });
        if values.is_empty() { self.submodule(file, name) } else { values }
    }

    fn lazy_member(&mut self, file: FileId, name: &'f str) -> Values {
        let source = &self.files[file];
        let later = &source.lazy[source.lazy.partition_point(|(key, _)| key.as_str() < name)..];
        for (_, candidate) in later.iter().take_while(|(key, _)| key == name) {
            let values = match candidate {
                Lazy::Attribute(from, attribute) => self.module_member(*from, attribute),
                Lazy::Value(value) => self.expr(file, *value),
                Lazy::MemberOf(object) => {
                    let objects = self.flowing(file, *object);
                    self.each(objects, |this, object| this.member(object, name))
                }
            };
            if !values.is_empty() {
                return values;
            }
        }
        // A lazy module's `.pyi` stub lists its exports.
        let stub = self.files.stub_of(file).filter(|_| lazy::is_lazy(&source.module));
        stub.map(|stub| self.module_member(stub, name)).unwrap_or_default()
    }

    pub(super) fn submodule(&mut self, package: FileId, name: &str) -> Values {
        let folder = self.files[package].package_folder().filter(|_| self.files.layout.may_have(name));
        folder.and_then(|folder| located(&self.files.layout.child(folder, name), "")).into_iter().collect()
    }

    pub(super) fn through_wildcards(&mut self, file: FileId, name: &'f str) -> Values {
        let files = self.files;
        // Asking each of many modules for each of many names would fill the memo with empty answers.
        let may_have = |source: &crate::index::SourceFile| {
            source.variable(MODULE_BLOCK, name).is_some()
                || !(source.wildcards.is_empty() && source.lazy.is_empty() && source.package_folder().is_none())
                || source.variable(MODULE_BLOCK, "__getattr__").is_some()
        };
        let sources = files[file].wildcards.iter().rev();
        let sources = sources.filter(|&&from| may_have(&files[from]) && files.may_export(from, name));
        sources.map(|&from| self.module_member(from, name)).find(|values| !values.is_empty()).unwrap_or_default()
    }

    /// Looks `name` up in the method resolution order of `class`, skipping the first `skip` classes.
    pub(super) fn class_member(&mut self, class: SymbolRef, name: &'f str, on_instance: bool, skip: usize) -> Values {
        if self.files[class].kind != SymbolKind::Class {
            return Values::new();
        }
        self.answer(Question::ClassMember { class, name, on_instance, skip }, |this| {
            let mut external = None;
            for ancestor in this.mro(class).iter().skip(skip) {
                match ancestor {
                    Value::Symbol(holder) if let Some(values) = this.declared_member(*holder, name, on_instance) => {
                        return values;
                    }
                    Value::External(base) if crate::knowledge::classes::is_empty_base(base) => {}
                    // An external base is likely to define special methods, and would then come first.
                    Value::External(_) if name.starts_with("__") => return Values::new(),
                    Value::External(base) => external = external.or(Some(base.clone())),
                    _ => {}
                }
            }
            external.map(|base| this.member(Value::Made(base), name)).unwrap_or_default()
        })
    }

    /// None if `class` itself neither defines nor assigns `name`.
    fn declared_member(&mut self, class: SymbolRef, name: &'f str, on_instance: bool) -> Option<Values> {
        let (source, module) = (&self.files[class.file], self.files.module(class.file));
        let variable = source.variable(module[class.id].body?, name);
        if let Some(id) = source.definition(Some(class.id), name).filter(|&id| module[id].kind == SymbolKind::Property)
        {
            let getter = SymbolRef { id, ..class };
            let returned = if on_instance { self.returned(getter, None) } else { Values::new() };
            return Some(once(Value::Named(getter)).chain(returned).unique().take(MOST_VALUES).collect());
        }
        let mut values =
            variable.map(|variable| self.bindings(class.file, module.final_bindings(variable))).unwrap_or_default();
        for value in &mut values {
            if let Value::Symbol(method) = *value
                && (self.files[method].receiver == Receiver::Class
                    || (on_instance && self.files[method].receiver == Receiver::Instance))
            {
                *value = Value::Bound(method);
            }
        }
        let mut is_declared = variable.is_some();
        let is_settled =
            values.iter().any(|value| matches!(value, Value::Bound(_) | Value::Instance(_) | Value::Items(_)));
        for write in source.own_writes(class.id, name).filter(|_| on_instance && !is_settled).take(MOST_VALUES) {
            is_declared = true;
            if write.kind == WriteKind::Assign {
                let assigned = self.assigned(class.file, write.value, write.annotation);
                add(&mut values, assigned);
            }
        }
        is_declared.then_some(values)
    }

    /// The class and its ancestors in Python's method resolution order, each a `Symbol` or an `External`.
    pub(super) fn mro(&mut self, class: SymbolRef) -> Values {
        let known = self.answer(Question::Mro(class), |this| {
            let module = this.files.module(class.file);
            let lines = module[class.id].bases.iter().filter(|base| base.keyword.is_none()).map(|base| {
                let written = module.without_subscript(base.value);
                match this.flowing(class.file, written).into_iter().next() {
                    Some(Value::Symbol(base)) if base != class => this.mro(base),
                    Some(Value::External(name) | Value::Made(name)) => smallvec![Value::External(name)],
                    _ => smallvec![Value::External(module.quote(written).into())],
                }
            });
            linearise(Value::Symbol(class), lines.collect())
        });
        if known.is_empty() { smallvec![Value::Symbol(class)] } else { known }
    }
}

/// C3 linearisation. Where Python would reject the bases, the first candidate is taken.
fn linearise(class: Value, mut lines: Vec<Values>) -> Values {
    lines.iter_mut().for_each(|line| line.retain(|ancestor| *ancestor != class));
    let mut order: Values = smallvec![class];
    if let [only] = &mut lines[..] {
        order.extend(only.drain(..).take(DEEPEST_CHAIN));
    }
    loop {
        lines.retain(|line| !line.is_empty());
        let mut heads = lines.iter().map(|line| &line[0]);
        let free = heads.clone().find(|head| lines.iter().all(|line| !line[1..].contains(head)));
        let Some(next) = free.or(heads.next()).cloned() else { return order };
        lines.iter_mut().for_each(|line| line.retain(|ancestor| *ancestor != next));
        order.push(next);
    }
}
