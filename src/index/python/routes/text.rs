//! A path or an address as text.

use crate::index::{FileId, Index, Value};
use crate::model::*;
use crate::prelude::*;

/// The string that `expr` gives, with each unknown part as code in braces.
pub fn text_of(index: &Index, file: FileId, expr: ExprId) -> String {
    known(index, file, expr, 0).unwrap_or_else(|| format!("{{{}}}", index.module(file).quote(expr)))
}

/// Follows names and attributes to what was assigned: for an attribute of a class of settings, its default.
pub fn assigned(index: &Index, file: FileId, expr: ExprId) -> (FileId, ExprId) {
    let (file, expr) = index.origin(file, expr);
    let own_write = || {
        let (class, name) = index.module(file).own_attribute(expr)?;
        Some((file, index[file].own_writes(class, name).exactly_one().ok()?.value?))
    };
    let default = || {
        let attribute = index.meaning(file, expr).iter().find_map(Value::named)?;
        Some((attribute.file, index[attribute].value?))
    };
    own_write().or_else(default).map_or((file, expr), |(file, value)| index.origin(file, value))
}

fn known(index: &Index, file: FileId, expr: ExprId, depth: usize) -> Option<String> {
    let (file, expr) = Some(assigned(index, file, expr)).filter(|_| depth < 6)?;
    let module = index.module(file);
    match module[expr].kind {
        ExprKind::Text(id) => {
            let fields = module.subtree(expr).filter(|&field| module[field].parent == Some(expr));
            let filled = |text: String, field: ExprId| match known(index, file, field, depth + 1) {
                Some(value) => text.replace(&format!("{{{}}}", module.source(field)), &value),
                None => text,
            };
            Some(fields.fold(module.literal(id).to_owned(), filled))
        }
        ExprKind::Add(left, right) => module.concatenated([left, right], |side| known(index, file, side, depth + 1)),
        _ => module.message(expr).map(|text| text.replace("%s", "{}").replace("%d", "{}")),
    }
}
