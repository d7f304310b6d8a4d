//! Environment variables that a file reads or writes.

use crate::index::{Access, EnvironmentUse, FileId, Index, Raise};
use crate::model::*;
use crate::prelude::*;

impl Index {
    pub(in crate::index) fn python_environment(&self, file: FileId) -> Vec<EnvironmentUse> {
        let module = self.module(file);
        let mut found = Vec::new();
        if !module.imports.iter().any(|import| import.module == "os" || import.module.starts_with("os.")) {
            return found;
        }
        let is_environ = |expr: ExprId| self.external(file, expr) == Some("os.environ");
        for expr in module.expr_ids() {
            let mut add = |name: Option<ExprId>, access: Access, value: Option<ExprId>, is_required: bool| {
                if let Some(name) = name.and_then(|name| self.name_pattern(file, name, 0)) {
                    found.push(EnvironmentUse { name, access, expr, value, is_required });
                }
            };
            match module[expr].kind {
                ExprKind::Index { object, key } if is_environ(object) => {
                    let write =
                        slice_by_key(&module.writes, (expr.get(), expr.get() + 1), |write| write.target.get()).first();
                    if write.is_none_or(|write| write.kind == WriteKind::Update) {
                        let (block, type_name) = (module[expr].block, "KeyError".to_owned());
                        let is_caught = self.is_caught(file, block, file, &Raise { type_name, ..Raise::default() });
                        add(Some(key), Access::Read, None, module.conditions(block).is_empty() && !is_caught);
                    }
                    if let Some(write) = write {
                        add(Some(key), Access::Write, write.value.filter(|_| write.kind == WriteKind::Assign), false);
                    }
                }
                ExprKind::Compare { left, operator: Comparison::In | Comparison::NotIn, right }
                    if is_environ(right) =>
                {
                    add(Some(left), Access::Read, None, false);
                }
                ExprKind::Call(call) => {
                    let call = &module[call];
                    let (name, second) = (module.arg(call, 0, "key"), module.arg(call, 1, "default"));
                    match self.external(file, call.callee).unwrap_or_default() {
                        "os.getenv" | "os.environ.get" => add(name, Access::Read, second, false),
                        "os.putenv" | "os.environ.setdefault" => add(name, Access::Write, second, false),
                        "os.unsetenv" | "os.environ.pop" => add(name, Access::Write, None, false),
                        "os.environ.update" => {
                            if let Some(ExprKind::Mapping(entries)) =
                                name.map(|name| module[module.through_names(name)].kind)
                            {
                                let pairs = module.items(entries).iter().tuples();
                                pairs.for_each(|(&key, &value)| add(Some(key), Access::Write, Some(value), false));
                            }
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        found
    }

    /// The value of a string expression that is at least partly known, such as `APP_{key.upper()}`.
    fn name_pattern(&self, file: FileId, expr: ExprId, depth: u32) -> Option<String> {
        let (file, expr) = self.origin(file, expr);
        let module = self.module(file);
        match module[expr].kind {
            _ if depth > 6 => None,
            ExprKind::Text(text) => Some(module.literal(text).to_owned()),
            ExprKind::Add(left, right) => {
                module.concatenated([left, right], |side| self.name_pattern(file, side, depth + 1))
            }
            ExprKind::Call(call) => {
                let function = self.symbol(file, module[call].callee)?;
                let [Statement { kind: StatementKind::Return(Some(value)), .. }] = self.body(function) else {
                    return None;
                };
                self.name_pattern(function.file, *value, depth + 1)
            }
            _ => None,
        }
    }
}
