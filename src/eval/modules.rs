//! Modules and their variables. A module runs when a name is first taken from it, and not when it is imported.

use super::*;
use crate::index::Value as Resolved;
use crate::model::tree::{Statement, StatementKind};
use crate::model::{ImportId, Span};

impl<'i> Interpreter<'i> {
    /// A module's variable, or an attribute of it such as `Class.Inner`.
    pub fn global(&mut self, file: FileId, dotted: &str) -> Eval {
        dotted.split('.').try_fold(Kind::Module(file).into(), |object, name| self.attribute(&object, name))
    }

    /// A function of a module as it is written, since a decorator such as `click.command` only supplies its arguments.
    pub fn undecorated(&mut self, file: FileId, name: &str) -> Eval {
        let tree = self.enter_module(file)?;
        let found = tree.iter().rev().find_map(|statement| match &statement.kind {
            StatementKind::Function(code, _) if &*code.name == name => Some(code),
            _ => None,
        });
        found.map_or(Ok(Value::unknown("the function is defined under a condition")), |code| self.closure(code))
    }

    fn enter_module(&mut self, file: FileId) -> Eval<&'i [Statement]> {
        self.frame = Frame { file: Some(file), scope: self.module_scope(file)?, ..Frame::default() };
        Ok(self.index[file].tree().map_or(&[], |tree| tree))
    }

    /// Runs a script into its `if __name__ == "__main__"` up to the offset `end`, and gives what its variable then holds.
    pub fn main_variable_after(&mut self, file: FileId, end: u32, variable: &str) -> Eval {
        let tree = self.enter_module(file)?;
        match tree.iter().rfind(|statement| statement.span.start < end).map(|statement| &statement.kind) {
            Some(StatementKind::If(_, body, _)) => self.run_until(body, end, variable),
            _ => self.variable(variable),
        }
    }

    pub(super) fn module_scope(&mut self, file: FileId) -> Eval<Id> {
        if let Some(&scope) = self.modules.get(&file) {
            return Ok(scope);
        }
        let (source, scope) = (&self.index[file], self.heap.add(Shape::Scope(None)));
        self.modules.insert(file, scope);
        self.heap.set(scope, "__name__", Value::text(&source.name));
        self.heap.set(scope, "__file__", Value::text(format!("{ROOT}/{}", source.path)));
        let tree = source.tree();
        let importer = std::mem::replace(&mut self.frame, Frame { file: Some(file), scope, ..Frame::default() });
        let (catchers, start) = (std::mem::take(&mut self.catchers), self.possible_exits.len());
        let result = match tree {
            Some(tree) => self.suite(tree),
            None => self.unknown("the file has a syntax error"),
        };
        self.possible_exits.truncate(start);
        (self.frame, self.catchers) = (importer, catchers);
        match result {
            Err(Exit::Unknown(reason) | Exit::Abort(reason)) => self.heap.forget(&Kind::Object(scope).into(), &reason),
            Err(exit) => {
                self.heap.change(scope).gap = Some(format!("{} raises an exception", source.path).into());
                return Err(exit);
            }
            Ok(()) => self.open_registries(scope),
        }
        Ok(scope)
    }

    /// Other modules may add to a table as they are imported, which the interpreter does not do.
    pub(super) fn open_registries(&mut self, scope: Id) {
        let (index, file) = (self.index, self.modules.iter().find(|(_, id)| **id == scope).map(|(file, _)| *file));
        for (name, value) in self.heap[scope].entries.clone() {
            let Some(id) = value
                .as_object()
                .filter(|&id| matches!(self.heap[id].shape, Shape::Dictionary | Shape::List | Shape::Set))
            else {
                continue;
            };
            let written = file.and_then(|file| {
                Some(index.module(file).source(index.module(file)[index[file].definition(None, &name)?].value?))
            });
            let starts_empty = written
                .map_or(self.heap[id].items.is_empty() && self.heap[id].entries.is_empty(), |written| {
                    matches!(written, "{}" | "[]" | "dict()" | "set()")
                });
            let is_declared_field =
                matches!(&self.heap[scope].shape, Shape::Class(class) if class.declares_field(&name, index));
            if starts_empty && !is_declared_field && !crate::knowledge::config::is_filled_by_loader(&name) {
                self.heap.change(id).gap = Some(format!("other modules may add to `{name}`").into());
            }
        }
    }

    pub(super) fn import(&mut self, statement: Span) {
        let Some(file) = self.frame.file else { return };
        for (import, id) in self.index.module(file).imports.iter().zip(0..) {
            if statement.contains(import.span) && !import.is_wildcard() {
                let name = import.bound_name().or(import.module.split('.').next()).unwrap_or_default();
                self.bind(&name.into(), Kind::Import(file, ImportId::new(id)).into());
                if self
                    .index
                    .import_meaning(file, ImportId::new(id))
                    .iter()
                    .any(|it| it.external().is_some_and(|name| !crate::knowledge::config::is_evaluated_package(name)))
                {
                    self.may_raise(&self.reason(format!("`{}` may not be installed", import.module)));
                }
            }
        }
    }

    fn imported(&mut self, value: Value) -> Eval {
        let Kind::Import(file, id) = value.kind else { return Ok(value) };
        let meaning = self.index.import_meaning(file, id);
        let named = meaning.iter().filter(|value| value.named().is_some()).collect_vec();
        let choices = if named.is_empty() { meaning.iter().collect() } else { named };
        match choices[..] {
            [&(Resolved::Named(symbol) | Resolved::Symbol(symbol))] => {
                self.global(symbol.file, &self.index[symbol].name)
            }
            [&Resolved::Module(file)] => Ok(Kind::Module(file).into()),
            [Resolved::Folder(path)] => Ok(Kind::Folder(Name::from(&**path)).into()),
            [Resolved::External(name)] => self.library_value(name),
            // Several definitions of one name, of which running the module picks one.
            [first, ..]
                if let Some(symbol) = first.named().or(first.callable())
                    && choices
                        .iter()
                        .all(|it| it.named().or(it.callable()).is_some_and(|other| other.file == symbol.file)) =>
            {
                self.global(symbol.file, &self.index[symbol].name)
            }
            _ => self.unknown(format!("the import of `{}` is not resolved", self.index.module(file)[id].module)),
        }
    }

    pub(super) fn variable(&mut self, name: &str) -> Eval {
        let found = self.scopes().find_map(|scope| self.heap[scope].entries.get(name)).cloned();
        if let Some(value) = found {
            return self.imported(value);
        }
        match self.frame.file.and_then(|file| self.wildcard_source(file, name)) {
            Some(source) => self.global(source, name),
            None if crate::knowledge::stdlib::is_builtin(name) || name == "exit" => Ok(Value::library(name)),
            None => {
                let imports = self.frame.file.into_iter().flat_map(|file| &self.index.module(file).imports);
                match imports.filter(|import| import.is_wildcard() && import.level == 0).exactly_one() {
                    Ok(import) => self.library_value(&format!("{}.{name}", import.module)),
                    Err(_) => self.unknown(format!("`{name}` is not defined")),
                }
            }
        }
    }

    fn wildcard_source(&self, file: FileId, name: &str) -> Option<FileId> {
        let has_it = |&other: &FileId| {
            let defines = |file: FileId| self.index[file].variable(crate::model::MODULE_BLOCK, name).is_some();
            self.index.files.may_export(other, name)
                && (defines(other) || self.index[other].wildcards.iter().any(|&it| defines(it)))
        };
        self.index[file].wildcards.iter().rev().copied().find(has_it)
    }

    pub(super) fn module_attribute(&mut self, file: FileId, name: &str) -> Eval {
        let source = &self.index[file];
        if source.variable(crate::model::MODULE_BLOCK, name).is_none()
            && let Some(inner) = source.package_folder().and_then(|folder| self.submodule(folder, name))
        {
            return Ok(inner);
        }
        let scope = self.module_scope(file)?;
        match (self.heap[scope].entries.get(name).cloned(), self.wildcard_source(file, name)) {
            (Some(value), _) => self.nested(|this| this.imported(value)),
            (None, Some(other)) => self.nested(|this| this.module_attribute(other, name)),
            (None, None) => Err(Exit::Unknown(
                self.heap[scope]
                    .gap
                    .clone()
                    .unwrap_or_else(|| self.reason(format!("{} does not define `{name}`", source.path))),
            )),
        }
    }

    pub(super) fn submodule(&self, folder: &str, name: &str) -> Option<Value> {
        let path = paths::join(folder, name);
        let file =
            [format!("{path}/__init__.py"), format!("{path}.py")].iter().find_map(|path| self.index.files.find(path));
        let is_folder = || self.index.files.list.iter().any(|source| paths::below(&path, &source.path).is_some());
        file.map(Kind::Module).or_else(|| is_folder().then(|| Kind::Folder(path.as_str().into()))).map(Value::from)
    }
}
