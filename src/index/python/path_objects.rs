//! Which expressions hold a `pathlib.Path`. Most paths are made from others, so no name or annotation says it.

use crate::index::{FileId, Index, Value};
use crate::knowledge::effects::{PATH_CLASSES, gives_path, gives_paths};
use crate::model::*;

/// How many steps may lie between a path and the one that it is made from.
const MOST_STEPS: usize = 12;

impl Index {
    pub(in crate::index) fn is_path_object(&self, file: FileId, expr: ExprId) -> bool {
        self.is_made_from_path(file, expr, &mut { MOST_STEPS })
    }

    fn is_made_from_path(&self, file: FileId, expr: ExprId, steps_left: &mut usize) -> bool {
        let Some(fewer) = steps_left.checked_sub(1) else { return false };
        *steps_left = fewer;
        let module = self.module(file);
        let is_path = |value: &Value| matches!(value, Value::Made(name) if PATH_CLASSES.contains(&name.trim_end_matches(".home").trim_end_matches(".cwd")));
        let member = |expr: ExprId| module.as_attribute(module.without_call(expr));
        match module[expr].kind {
            _ if self.meaning(file, expr).iter().any(is_path) => true,
            ExprKind::Name(_) => module.reaching(expr).iter().any(|binding| match binding.source {
                Source::Value { value: Some(value), .. } => self.is_made_from_path(file, value, steps_left),
                Source::Param { .. } => {
                    module.as_variable(expr).is_some_and(|it| self.declared_parameter(file, it).iter().any(is_path))
                }
                Source::Updated(before) => self.is_made_from_path(file, before, steps_left),
                Source::Element(items) => member(unsorted(module, items)).is_some_and(|(folder, name)| {
                    gives_paths(name) && self.is_made_from_path(file, folder, steps_left)
                }),
                _ => false,
            }),
            _ if let Some((class, name)) = module.own_attribute(expr) => {
                let mut values = self[file].own_writes(class, name).filter_map(|write| write.value);
                values.any(|value| self.is_made_from_path(file, value, steps_left))
            }
            ExprKind::Index { object, .. } if let Some((path, "parents")) = module.as_attribute(object) => {
                self.is_made_from_path(file, path, steps_left)
            }
            ExprKind::Attribute { .. } | ExprKind::Call(_) => member(expr)
                .is_some_and(|(path, name)| gives_path(name) && self.is_made_from_path(file, path, steps_left)),
            _ => left_of_slash(module, expr).is_some_and(|folder| self.is_made_from_path(file, folder, steps_left)),
        }
    }
}

/// `items` in `sorted(items)` and `list(items)`, through names.
fn unsorted(module: &Module, expr: ExprId) -> ExprId {
    let expr = module.through_names(expr);
    let call = module.as_call(expr).filter(|call| matches!(module.source(call.callee), "sorted" | "list"));
    call.and_then(|call| module.arg(call, 0, "")).map_or(expr, |items| module.through_names(items))
}

/// `a` in `a / b`.
fn left_of_slash(module: &Module, expr: ExprId) -> Option<ExprId> {
    let mut operands = module.subtree(expr).filter(|&part| module[part].parent == Some(expr));
    let (left, right) = (operands.next()?, operands.next()?);
    let between = Span { start: module[left].span.end, end: module.start_of(right) };
    (operator_in(module.slice(between)) == "/").then_some(left)
}
