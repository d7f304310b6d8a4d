//! Infers the type of an expression from declarations alone, never from later uses.

use super::names::{Def, is_path_step};
use super::{FileId, Resolver, SymbolRef, TypeKey};
use crate::knowledge::rust::{self as known, ITERATOR, ReturnShape, SLICE};
use crate::model::*;
use arcstr::ArcStr;
use std::rc::Rc;

/// A type. `&T` and `T` are not distinguished.
#[derive(Clone, Default, PartialEq)]
pub(super) enum Ty {
    #[default]
    Unknown,
    /// A type or trait of the repository, with its arguments.
    Own(SymbolRef, Rc<[Ty]>),
    /// An external type, by the last segment of its path, with its arguments.
    Foreign(ArcStr, Rc<[Ty]>),
    Tuple(Rc<[Ty]>),
    /// Any type that implements these traits.
    Bounds(Rc<[Ty]>),
}

/// Substitutions for type parameters.
pub(super) type Substitutions = [(VariableId, Ty)];

impl Ty {
    fn of(name: &str, args: impl Into<Rc<[Ty]>>) -> Ty {
        Ty::Foreign(name.into(), args.into())
    }

    pub fn key(&self) -> Option<TypeKey> {
        match self {
            Ty::Own(own, _) => Some(TypeKey::Own(*own)),
            Ty::Foreign(name, _) => Some(TypeKey::Foreign(name.clone())),
            Ty::Bounds(traits) => traits.first()?.key(),
            _ => None,
        }
    }

    pub fn as_def(&self) -> Option<Def> {
        if let Some(TypeKey::Own(own)) = self.key() { Some(Def::Item(own)) } else { None }
    }

    pub fn arg(&self, position: usize) -> Ty {
        match self {
            Ty::Own(_, args) | Ty::Foreign(_, args) | Ty::Tuple(args) => {
                args.get(position).cloned().unwrap_or_default()
            }
            _ => Ty::Unknown,
        }
    }

    /// The standard collection, iterator or cell that this type is or points to, with its name.
    fn container(&self) -> Option<(&str, &Ty)> {
        match self {
            Ty::Foreign(name, args) if known::is_pointer(name) => args.first()?.container(),
            Ty::Foreign(name, _) if known::is_sequence(name) || known::is_map(name) || known::is_cell(name) => {
                Some((name, self))
            }
            Ty::Bounds(traits) => traits.iter().find_map(Ty::container),
            _ => None,
        }
    }

    fn item(&self) -> Ty {
        match self.container() {
            Some((name, Ty::Foreign(_, args))) if known::is_map(name) => Ty::Tuple(args.clone()),
            Some((_, container)) => container.arg(0),
            None => Ty::Unknown,
        }
    }

    /// The result of indexing this type with `key`. A range gives a slice.
    fn index_result(&self, key: &Ty) -> Ty {
        match self.container() {
            Some((name, map)) if known::is_map(name) => map.arg(1),
            Some(_) if matches!(key, Ty::Foreign(name, _) if known::is_range(name)) => Ty::of(SLICE, [self.item()]),
            _ => self.item(),
        }
    }
}

impl<'f> Resolver<'f> {
    /// What `Self` is in `block`.
    pub(super) fn own_type(&mut self, file: FileId, block: BlockId) -> Ty {
        let module = self.files.module(file);
        let holder = module.nesting(module[block].symbol).find(|&id| module[id].kind == SymbolKind::Class);
        holder.map(|id| self.self_type(SymbolRef { file, id })).unwrap_or_default()
    }

    pub(super) fn in_enclosing_impl(&self, file: FileId, expr: ExprId, name: &str) -> Option<SymbolRef> {
        let module = self.files.module(file);
        let mut outer = module.nesting(module[module[expr].block].symbol);
        let block = outer.find(|&id| module[id].form() == Form::Impl)?;
        Some(SymbolRef { file, id: self.files[file].definition(Some(block), name)? })
    }

    pub(super) fn self_type(&mut self, holder: SymbolRef) -> Ty {
        match self.files[holder].annotation {
            Some(written) => self.type_of(holder.file, written),
            None => Ty::Own(holder, Rc::default()),
        }
    }

    pub(super) fn given(&self, item: SymbolRef, args: &[Ty]) -> Vec<(VariableId, Ty)> {
        self.files[item].item.iter().flat_map(|item| &item.type_params).copied().zip(args.iter().cloned()).collect()
    }

    /// The type that an item names, through aliases.
    pub(super) fn type_of_item(&mut self, item: SymbolRef, args: &[Ty]) -> Ty {
        match &self.files[item] {
            Symbol { kind: SymbolKind::Class, .. } => Ty::Own(item, args.into()),
            Symbol { kind: SymbolKind::TypeAlias, annotation: Some(written), .. } => {
                self.type_under(item.file, *written, &self.given(item, args))
            }
            _ => Ty::Unknown,
        }
    }

    pub(super) fn path_type(&mut self, file: FileId, path: ExprId, args: &[Ty], given: &Substitutions) -> Ty {
        let module = self.files.module(file);
        match module[path].kind {
            ExprKind::Name(Some(param)) => {
                let substitute = given.iter().find(|(variable, ty)| *variable == param && *ty != Ty::Unknown);
                match (substitute, module[param].bindings[0].source) {
                    (Some((_, ty)), _) => ty.clone(),
                    (_, Source::Generic(bounds)) => self.type_of(file, bounds),
                    _ => Ty::Unknown,
                }
            }
            ExprKind::Name(None) if module.source(path) == "Self" => {
                let holder =
                    module.nesting(module[module[path].block].symbol).find(|&id| module[id].form() == Form::Impl);
                match holder.and_then(|id| module[id].annotation) {
                    Some(written) => self.type_under(file, written, given),
                    None => self.own_type(file, module[path].block),
                }
            }
            ExprKind::Name(None) | ExprKind::Attribute { .. } => match self.meaning(file, path).first() {
                Some(Def::Item(item)) => self.type_of_item(*item, args),
                Some(Def::External(path)) => Ty::of(path.rsplit(':').next().unwrap_or_default(), args),
                _ => Ty::Unknown,
            },
            _ => self.type_under(file, path, given),
        }
    }

    /// The type of `expr`, with the type parameters in `given` substituted.
    pub(super) fn type_under(&mut self, file: FileId, expr: ExprId, given: &Substitutions) -> Ty {
        if given.is_empty() {
            self.type_of(file, expr)
        } else if self.is_out_of_steps() {
            Ty::Unknown
        } else {
            self.deeper(|this| this.evaluate_type(file, expr, given))
        }
    }

    pub(super) fn type_of(&mut self, file: FileId, expr: ExprId) -> Ty {
        if let Some(known) = self.types.get(&(file, expr)) {
            return known.clone();
        }
        self.types.insert((file, expr), Ty::Unknown);
        let found = self.deeper(|this| this.evaluate_type(file, expr, &[]));
        self.types.insert((file, expr), found.clone());
        found
    }

    fn evaluate_type(&mut self, file: FileId, expr: ExprId, given: &Substitutions) -> Ty {
        let module = self.files.module(file);
        let mut each = |items: Operands| {
            module.items(items).iter().map(|&item| self.type_under(file, item, given)).collect::<Rc<[Ty]>>()
        };
        match module[expr].kind {
            ExprKind::Type { path, args } => {
                let args = each(args);
                self.path_type(file, path, &args, given)
            }
            ExprKind::Bounds(traits) => Ty::Bounds(each(traits)),
            ExprKind::Sequence(items) => Ty::Tuple(each(items)),
            ExprKind::OneOf(values) => each(values).iter().find(|ty| **ty != Ty::Unknown).cloned().unwrap_or_default(),
            ExprKind::Comprehension(item) => Ty::of(SLICE, [self.type_under(file, item, given)]),
            ExprKind::Through(inner) | ExprKind::Await(inner) => self.type_under(file, inner, given),
            ExprKind::Try(inner) => self.type_of(file, inner).item(),
            ExprKind::Text(_) => Ty::of("str", []),
            ExprKind::Range => Ty::of("Range", []),
            ExprKind::Name(Some(variable)) => self.variable_type(file, variable),
            ExprKind::Attribute { object, name } if !is_path_step(module, expr) => {
                let holder = self.type_of(file, object);
                let position = module.slice(name).parse().ok().filter(|_| matches!(holder, Ty::Tuple(_)));
                let field = self.field(&holder, module.slice(name)).map(|(_, ty)| ty);
                field.or(position.map(|at| holder.arg(at))).unwrap_or_default()
            }
            ExprKind::Name(None) | ExprKind::Attribute { .. } => match self.meaning(file, expr).first() {
                Some(&Def::Item(item)) if !self.files[item].kind.is_function() => self.value_type(item),
                _ => Ty::Unknown,
            },
            ExprKind::Index { object, key } => {
                let (holder, key_type) = (self.type_of(file, object), self.type_of(file, key));
                self.indexed(&holder, &key_type).unwrap_or_else(|| holder.index_result(&key_type))
            }
            ExprKind::Call(call) => self.result(file, &module[call]),
            _ => Ty::Unknown,
        }
    }

    /// The type of a constant, a variant, or a struct that is being built.
    fn value_type(&mut self, item: SymbolRef) -> Ty {
        let symbol = &self.files[item];
        match (symbol.form(), symbol.parent, symbol.annotation) {
            (Form::Variant, Some(id), _) => Ty::Own(SymbolRef { id, ..item }, Rc::default()),
            (_, _, Some(written)) => self.type_of(item.file, written),
            _ => self.type_of_item(item, &[]),
        }
    }

    fn variable_type(&mut self, file: FileId, variable: VariableId) -> Ty {
        let last = self.files.module(file)[variable].bindings.last();
        last.map(|binding| self.bound_type(file, variable, binding.source)).unwrap_or_default()
    }

    /// The type of `expr`. A variable has several if `cfg` chooses among its `let`s.
    pub(super) fn types_of(&mut self, file: FileId, expr: ExprId) -> Vec<Ty> {
        let module = self.files.module(file);
        match module.as_variable(expr).filter(|&variable| module[variable].bindings.len() > 1) {
            Some(variable) => {
                module[variable].bindings.iter().map(|it| self.bound_type(file, variable, it.source)).collect()
            }
            None => vec![self.type_of(file, expr)],
        }
    }

    fn bound_type(&mut self, file: FileId, variable: VariableId, source: Source) -> Ty {
        let module = self.files.module(file);
        match source {
            Source::Param { function, position } => match module[function].params[position as usize].annotation {
                Some(written) => self.type_of(file, written),
                None => self.own_type(file, module[variable].scope),
            },
            Source::Value { value, annotation } => {
                let [value, declared] =
                    [value, annotation].map(|expr| expr.map(|expr| self.type_of(file, expr)).unwrap_or_default());
                match &declared {
                    Ty::Unknown => value,
                    Ty::Foreign(name, args) if **args == [Ty::Unknown] && &**name == "Vec" => {
                        Ty::of(name, [self.collected(file, source)])
                    }
                    _ => declared,
                }
            }
            Source::Part(part) => self.part_type(file, part),
            _ => Ty::Unknown,
        }
    }

    /// The item type in `let name: Vec<_> = items.collect()`.
    fn collected(&mut self, file: FileId, source: Source) -> Ty {
        let module = self.files.module(file);
        let Source::Value { value: Some(value), .. } = source else { return Ty::Unknown };
        let collection = module.as_attribute(module.without_call(value)).filter(|(_, name)| *name == "collect");
        self.type_of(file, collection.map_or(value, |(items, _)| items)).item()
    }

    fn part_type(&mut self, file: FileId, part: PartId) -> Ty {
        let module = self.files.module(file);
        match &module[part] {
            Part::Unknown | Part::Rest(_) => Ty::Unknown,
            Part::Whole(expr) => self.type_of(file, *expr),
            Part::Each(of) => self.part_type(file, *of).item(),
            Part::Position(of, position) => Some(self.part_type(file, *of))
                .filter(|ty| matches!(ty, Ty::Tuple(_)))
                .unwrap_or_default()
                .arg(*position as usize),
            Part::Handed { receiver, method } if known::hands_items(module.slice(*method)) => {
                self.type_of(file, *receiver).item()
            }
            Part::Handed { .. } => Ty::Unknown,
            Part::Field { of, path, name } => {
                let whole = self.part_type(file, *of);
                let path = if let ExprKind::Type { path, .. } = module[*path].kind { path } else { *path };
                match self.meaning(file, path).first() {
                    Some(&Def::Item(holder)) => {
                        self.field_of(holder, &whole, name).map(|(_, ty)| ty).unwrap_or_default()
                    }
                    Some(Def::External(variant)) if matches!(&**variant, "Some" | "Ok") => whole.item(),
                    Some(Def::External(variant)) if &**variant == "Err" => whole.arg(1),
                    _ => Ty::Unknown,
                }
            }
        }
    }

    fn result(&mut self, file: FileId, call: &'f Call) -> Ty {
        use SymbolKind::{Constant, Variable};
        let module = self.files.module(file);
        let first = |this: &mut Self| call.args.first().map(|arg| this.type_of(file, arg.value)).unwrap_or_default();
        let name = module.last_name(call.callee).unwrap_or_default();
        let object = module.as_attribute(call.callee).map(|(object, _)| object);
        if let Some(object) = object.filter(|_| !is_path_step(module, call.callee)) {
            let receiver = self.type_of(file, object);
            return match self.method(&receiver, name, (file, call)) {
                (holder, methods) if !methods.is_empty() => self.returned(methods[0], &holder),
                _ if name == "clone" => receiver,
                _ if known::returns_range(name) && call.args.is_empty() => Ty::of("Range", []),
                _ => self.standard_result(file, call, &receiver, name).unwrap_or_default(),
            };
        }
        let holder = object.map(|path| self.path_type(file, path, &[], &[])).unwrap_or_default();
        match (self.meaning(file, call.callee).first(), &holder) {
            (Some(&Def::Item(item)), _) if self.files[item].kind.is_function() => self.returned(item, &holder),
            (Some(&Def::Item(item)), _) if !matches!(self.files[item].kind, Constant | Variable) => {
                self.value_type(item)
            }
            (Some(Def::External(path)), _) if &**path == "Some" => Ty::of("Option", [first(self)]),
            (Some(Def::External(path)), _) if &**path == "Ok" => Ty::of("Result", [first(self)]),
            (Some(Def::External(path)), _) if &**path == "vec!" => Ty::of("Vec", [first(self)]),
            (_, Ty::Foreign(pointer, _)) if known::is_pointer(pointer) && name == "clone" => first(self),
            (_, Ty::Foreign(kind, _))
                if matches!(&**kind, "Box" | "Rc" | "Arc" | "RefCell" | "Mutex" | "RwLock") && name == "new" =>
            {
                Ty::of(kind, [first(self)])
            }
            // The method is derived, or comes from an external trait.
            (None, Ty::Own(..)) if known::makes_own_type(name, call.args.len()) => holder,
            (None, _) if object.is_none() => self.closure_result(file, call.callee),
            _ => Ty::Unknown,
        }
    }

    /// The return type of a closure, or of a function passed by name.
    fn closure_result(&mut self, file: FileId, callable: ExprId) -> Ty {
        let module = self.files.module(file);
        match (module[module.through_names(callable)].kind, self.meaning(file, callable).first()) {
            (ExprKind::Lambda(body), _) => self.type_of(file, body),
            (_, Some(&Def::Item(function))) if self.files[function].kind.is_function() => {
                self.returned(function, &Ty::Unknown)
            }
            _ => Ty::Unknown,
        }
    }

    fn standard_result(&mut self, file: FileId, call: &Call, receiver: &Ty, method: &str) -> Option<Ty> {
        let module = self.files.module(file);
        if matches!(receiver, Ty::Foreign(name, _) if known::is_pointer(name)) && matches!(method, "as_ref" | "as_mut")
        {
            return Some(receiver.arg(0));
        }
        let ((name, container), argument) = (receiver.container()?, call.args.last().map(|arg| arg.value));
        let mut mapped = || argument.map(|expr| self.closure_result(file, expr)).unwrap_or_default();
        Some(match known::result_of(method) {
            None if module.text[module[call.callee].span.end as usize..].starts_with("::<Vec<_>>") => {
                Ty::of("Vec", [container.item()])
            }
            None => return None,
            Some(ReturnShape::Receiver) => container.clone(),
            Some(ReturnShape::Content) => container.arg(0),
            Some(ReturnShape::LockedContent) if known::is_cell(name) => Ty::of("Result", [container.arg(0)]),
            Some(ReturnShape::LockedContent) => return None,
            Some(ReturnShape::MaybeItem) => Ty::of("Option", [container.item()]),
            Some(ReturnShape::MaybeValue) => {
                let key = argument.map(|key| self.type_of(file, key)).unwrap_or_default();
                Ty::of("Option", [container.index_result(&key)])
            }
            Some(ReturnShape::Items) => Ty::of(ITERATOR, [container.item()]),
            Some(ReturnShape::Keys) => Ty::of(ITERATOR, [container.arg(0)]),
            Some(ReturnShape::Values) => Ty::of(ITERATOR, [container.arg(1)]),
            Some(ReturnShape::NumberedItems) => Ty::of(ITERATOR, [Ty::Tuple([Ty::Unknown, container.item()].into())]),
            Some(ReturnShape::FlattenedItems) => Ty::of(name, [container.item().item()]),
            Some(ReturnShape::Mapped) => Ty::of(name, [mapped()]),
            Some(ReturnShape::MappedAndFlattened) => Ty::of(name, [mapped().item()]),
            Some(ReturnShape::MaybeMapped) => Ty::of("Option", [mapped().item()]),
        })
    }
}
