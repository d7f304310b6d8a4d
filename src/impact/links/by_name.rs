//! Links by name, where it is unknown which object or definition is meant.

use super::Finder;
use crate::impact::graph::{Node, Reason};
use crate::impact::mentions::definitions;
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;

impl Finder<'_> {
    /// Where it is unknown whose member `x.name` or `getattr(x, …)` is, any class's counts.
    pub(super) fn add_unknown_receivers(&mut self) {
        let (index, module, file, calls) = (self.index, self.module, self.file, &self.code.calls);
        let resolved: FxHashSet<ExprId> =
            calls.in_file(file).iter().map(|edge| module.without_call(edge.expr)).collect();
        let open: FxHashSet<ExprId> = calls.unresolved_in(file).iter().map(|&call| module.without_call(call)).collect();
        // A library may hand back an object of the repository.
        let is_known = |value: &Value| !matches!(value, Value::Unknown | Value::Named(_) | Value::Made(_));
        for expr in module.expr_ids() {
            let Some((object, name)) = module.as_attribute(expr) else { continue };
            let Some(members) = self.members.get(name) else { continue };
            let is_settled = index.meaning(file, object).iter().any(is_known) || resolved.contains(&expr);
            if open.contains(&expr) || !is_settled {
                self.add(
                    Node::holding(index, file, expr),
                    Reason::Name,
                    members.iter().copied().map(Node::Symbol),
                    Some(expr),
                );
            }
        }
        for call in module.calls.iter().filter(|call| module.source(call.callee) == "getattr") {
            let Some(name) = module.arg(call, 1, "") else { continue };
            let written = if let ExprKind::Text(text) = module[module.through_names(name)].kind {
                module.literal(text)
            } else {
                "{"
            };
            let members: Vec<SymbolRef> =
                match (written.split_once('{'), module.arg(call, 0, "").and_then(|it| module.receiver_class(it))) {
                    (None, _) => self.members.get(written).cloned().unwrap_or_default(),
                    // The name may be one of the strings around, as in a list of parameters.
                    (Some(("", _)), None) => {
                        let around = self.runner(call.expr).symbol().into_iter().flat_map(|it| index[it].expr_ids());
                        around
                            .filter_map(|expr| self.members.get(module.plain_text(expr)?))
                            .flatten()
                            .copied()
                            .collect()
                    }
                    (Some(("", _)), Some(id)) => {
                        self.family_of(SymbolRef { file, id }).flat_map(|class| index.methods(class)).collect()
                    }
                    (Some((start, _)), _) => self
                        .members
                        .iter()
                        .filter(|(name, _)| name.starts_with(start))
                        .flat_map(|(_, all)| all)
                        .copied()
                        .collect(),
                };
            self.add(self.runner(call.expr), Reason::Name, members.into_iter().map(Node::Symbol), Some(call.expr));
        }
    }

    /// The class with its ancestors and all that derive from it.
    fn family_of(&self, class: SymbolRef) -> impl Iterator<Item = SymbolRef> {
        self.index.classes_above(class).chain(reachable([class], |class| self.index.subclasses(class)))
    }

    /// A module that is used as a value, as by `getattr(module, name)` or `globals()`, may have any definition taken from it.
    pub(super) fn add_whole_modules(&mut self) {
        let (index, module, file) = (self.index, self.module, self.file);
        for expr in module.expr_ids().filter(|_| module.language == Language::Python) {
            let parent = module[expr].parent;
            let is_globals = module.as_call(expr).is_some_and(|call| module.source(call.callee) == "globals");
            let other = match *index.meaning(file, expr) {
                [Value::Module(other)] => other,
                _ if is_globals => file,
                _ => continue,
            };
            let taken = parent.and_then(|parent| match module[parent].kind {
                ExprKind::Attribute { name, .. } => {
                    Some(module.slice(name)).filter(|&name| !is_globals && name != "__dict__")
                }
                ExprKind::Index { key, .. } => module.plain_text(key),
                ExprKind::Call(call) => module.plain_text(module.arg(&module[call], 1, "")?),
                _ => None,
            });
            let targets = match taken {
                Some("__file__") => vec![Node::Program(other)],
                Some(name) if parent.is_some_and(|it| module.as_attribute(it).is_some()) => {
                    fallback_of(index, other, name).into_iter().collect()
                }
                _ => definitions(index, other)
                    .filter(|&it| taken.is_none_or(|name| index[it].name == name))
                    .map(Node::Symbol)
                    .collect(),
            };
            self.add(Node::holding(index, file, expr), Reason::Name, targets, Some(expr));
        }
    }
}

/// The `__getattr__` of a module that does not itself have `name`.
pub(super) fn fallback_of(index: &Index, file: FileId, name: &str) -> Option<Node> {
    let id =
        index[file].definition(None, "__getattr__").filter(|_| index[file].variable(MODULE_BLOCK, name).is_none())?;
    Some(Node::Symbol(SymbolRef { file, id }))
}
