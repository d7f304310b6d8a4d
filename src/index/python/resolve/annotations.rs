//! Resolves type annotations to values.

use super::*;

const WRAPPERS: [&str; 7] = ["Optional", "Final", "ClassVar", "InitVar", "Annotated", "Required", "NotRequired"];
const COLLECTIONS: [&str; 12] = [
    "list",
    "List",
    "set",
    "Set",
    "frozenset",
    "Sequence",
    "MutableSequence",
    "Iterable",
    "Iterator",
    "Collection",
    "deque",
    "Generator",
];

impl<'f> Resolver<'f> {
    pub(super) fn annotation(&mut self, file: FileId, expr: ExprId) -> Values {
        self.answer(Question::Annotation(file, expr), |this| {
            let module = this.files.module(file);
            match module[expr].kind {
                ExprKind::Union(a, b) => this.any_of(file, &[a, b]),
                ExprKind::Sequence(items) => this.any_of(file, module.items(items)),
                ExprKind::Index { object, key } => this.subscripted(file, object, key),
                ExprKind::Text(text) => this.quoted(file, module.literal(text)),
                ExprKind::Name(_) | ExprKind::Attribute { .. } => {
                    let types = this.expr(file, expr);
                    this.instances(types)
                }
                _ => Values::new(),
            }
        })
    }

    fn any_of(&mut self, file: FileId, annotations: &[ExprId]) -> Values {
        let mut values = Values::new();
        annotations.iter().for_each(|&annotation| add(&mut values, self.annotation(file, annotation)));
        values
    }

    fn instances(&mut self, types: Values) -> Values {
        self.each(types, |this, value| match value {
            Value::Symbol(class) if !this.files[class].kind.is_function() => smallvec![Value::Instance(class)],
            Value::Named(alias) => {
                this.files[alias].value.map(|value| this.annotation(alias.file, value)).unwrap_or_default()
            }
            Value::External(name) if !name.starts_with("typing") && &*name != "object" => smallvec![Value::Made(name)],
            _ => Values::new(),
        })
    }

    fn subscripted(&mut self, file: FileId, object: ExprId, key: ExprId) -> Values {
        let module = self.files.module(file);
        let types = self.flowing(file, object);
        let name = types.iter().find_map(Value::external).and_then(|name| name.rsplit('.').next()).unwrap_or_default();
        let first =
            if let ExprKind::Sequence(items) = module[key].kind { module.items(items).first().copied() } else { None };
        let wrap: fn(SymbolRef) -> Value = match name {
            "Union" => return self.annotation(file, key),
            _ if WRAPPERS.contains(&name) => return self.annotation(file, first.unwrap_or(key)),
            "type" | "Type" => Value::Symbol,
            _ if COLLECTIONS.contains(&name)
                || (name.eq_ignore_ascii_case("tuple") && module.source(key).ends_with("...")) =>
            {
                Value::Items
            }
            _ => return self.instances(types),
        };
        let inner = self.annotation(file, first.unwrap_or(key));
        inner.into_iter().filter_map(|value| value.instance_of().map(wrap)).collect()
    }

    /// A forward reference: `"Node"`, `"tree.Node | None"` or `"Optional[Node]"`.
    fn quoted(&mut self, file: FileId, text: &'f str) -> Values {
        let text = text
            .split_once("Optional[")
            .filter(|(before, _)| !before.contains('['))
            .map_or(text, |(_, inner)| inner.trim_end_matches(']'));
        let mut values = Values::new();
        for dotted in text.split('[').next().unwrap_or_default().split('|') {
            let mut parts = dotted.trim().split('.');
            let mut types = parts.next().map(|name| self.module_member(file, name)).unwrap_or_default();
            for part in parts {
                types = self.each(types, |this, object| this.member(object, part));
            }
            add(&mut values, self.instances(types));
        }
        values
    }
}
