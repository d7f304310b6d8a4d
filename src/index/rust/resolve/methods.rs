//! Fields, methods and associated items of a type.

use super::names::Def;
use super::types::Ty;
use super::{FileId, Resolver, SymbolRef, TypeKey};
use crate::knowledge::rust as known;
use crate::model::*;
use crate::prelude::*;

const MOST_DEREFERENCES: usize = 6;
const MOST_TRAITS: usize = 64;

impl<'f> Resolver<'f> {
    fn trait_of(&mut self, block: SymbolRef) -> Ty {
        self.files[block].bases.first().map(|base| self.type_of(block.file, base.value)).unwrap_or_default()
    }

    fn holder(&self, member: SymbolRef) -> SymbolRef {
        SymbolRef { id: self.files[member].parent.unwrap_or(member.id), ..member }
    }

    fn members(&self, key: TypeKey, name: &'f str) -> &'f [SymbolRef] {
        self.tables.members.get(&(key, name)).map_or(&[], Vec::as_slice)
    }

    /// A type as written in `member`, with the parameters of its `impl` block taken from `receiver`.
    fn type_in(&mut self, member: SymbolRef, written: ExprId, receiver: &Ty) -> Ty {
        let (module, holder) = (self.files.module(member.file), &self.files[self.holder(member)]);
        let args = match holder.annotation.map(|expr| module[expr].kind) {
            Some(ExprKind::Type { args, .. }) if holder.form() == Form::Impl => module.items(args),
            _ => &[],
        };
        let parameter = |(position, &arg): (usize, &ExprId)| match module[arg].kind {
            ExprKind::Type { path, .. } => Some((module.as_variable(path)?, receiver.arg(position))),
            _ => None,
        };
        let given: Vec<_> =
            args.iter().enumerate().filter_map(parameter).filter(|(_, ty)| *ty != Ty::Unknown).collect();
        self.type_under(member.file, written, &given)
    }

    pub(super) fn returned(&mut self, function: SymbolRef, receiver: &Ty) -> Ty {
        let Some(written) = self.files[function].annotation else { return Ty::Unknown };
        let result = self.type_in(function, written, receiver);
        // In a trait, `Self` is the receiver's type.
        let is_self = self.files[self.holder(function)].form() == Form::Trait
            && self.files.module(function.file).source(written).ends_with("Self");
        if is_self && *receiver != Ty::Unknown { receiver.clone() } else { result }
    }

    fn dereferenced(&mut self, ty: &Ty) -> Option<Ty> {
        match ty {
            Ty::Foreign(name, _) if known::is_pointer(name) => Some(ty.arg(0)),
            Ty::Own(own, _) => {
                let &method = self.members(TypeKey::Own(*own), "deref").first()?;
                let target = self.defined_in(self.holder(method), "Target").next()?;
                Some(self.type_in(target, self.files[target].annotation?, ty))
            }
            _ => None,
        }
    }

    /// The type of `holder[key]`, if exactly one `impl Index` fits the key's type.
    pub(super) fn indexed(&mut self, holder: &Ty, key: &Ty) -> Option<Ty> {
        let Some(own @ TypeKey::Own(_)) = holder.key() else { return None };
        let all = self.members(own, "index");
        let fits = |&&method: &&SymbolRef| {
            all.len() == 1 || (key.key().is_some() && self.trait_of(self.holder(method)).arg(0).key() == key.key())
        };
        let Some(&method) = all.iter().filter(fits).exactly_one().ok() else { return Some(Ty::Unknown) };
        let output = self.defined_in(self.holder(method), "Output").next()?;
        Some(self.type_in(output, self.files[output].annotation?, holder))
    }

    /// A field of a struct or variant, and its type in a value of the type `whole`.
    pub(super) fn field_of(&mut self, holder: SymbolRef, whole: &Ty, name: &'f str) -> Option<(SymbolRef, Ty)> {
        let field = self.defined_in(holder, name).find(|&member| self.files[member].form() == Form::Field)?;
        let given = match whole {
            Ty::Own(own, args) if [holder, self.holder(holder)].contains(own) => self.given(*own, args),
            _ => Vec::new(),
        };
        Some((field, self.type_under(field.file, self.files[field].annotation?, &given)))
    }

    pub(super) fn field(&mut self, ty: &Ty, name: &'f str) -> Option<(SymbolRef, Ty)> {
        let mut ty = ty.clone();
        for _ in 0..MOST_DEREFERENCES {
            if let Ty::Own(own, _) = ty
                && let Some(found) = self.field_of(own, &ty, name)
            {
                return Some(found);
            }
            ty = self.dereferenced(&ty)?;
        }
        None
    }

    /// The methods that `receiver.name(…)` can run, and the type on which they were found.
    pub(super) fn method(&mut self, receiver: &Ty, name: &'f str, call: (FileId, &'f Call)) -> (Ty, Vec<SymbolRef>) {
        let mut ty = receiver.clone();
        for _ in 0..MOST_DEREFERENCES {
            let mut found = self.associated(&ty, name, Some(call));
            found.retain(|&method| self.files[method].receiver != Receiver::None);
            // A smart pointer's own `clone` and similar methods take precedence over the pointee's.
            let is_the_pointers = matches!(name, "clone" | "as_ref" | "as_mut" | "borrow" | "to_owned");
            match self.dereferenced(&ty).filter(|_| found.is_empty() && !is_the_pointers) {
                Some(inner) => ty = inner,
                None => return (ty, found),
            }
        }
        (ty, Vec::new())
    }

    /// Whether `call` runs a trait's default method on a struct or enum of the repository.
    pub(super) fn is_concrete(&mut self, file: FileId, call: &'f Call) -> bool {
        let module = self.files.module(file);
        let is_of_trait =
            |def: &Def| matches!(*def, Def::Item(it) if self.files[self.holder(it)].form() == Form::Trait);
        let Some((object, name)) = module.as_attribute(call.callee) else { return false };
        self.meanings.get(&(file, call.callee)).is_some_and(|found| found.iter().any(is_of_trait))
            && {
                let receiver = self.type_of(file, object);
                matches!(self.method(&receiver, name, (file, call)).0, Ty::Own(own, _) if self.files[own].form() != Form::Trait)
            }
    }

    /// Resolves `Type::name`: a variant, else an item of an inherent `impl`, else that of the one trait with it.
    pub(super) fn associated(&mut self, ty: &Ty, name: &'f str, call: Option<(FileId, &'f Call)>) -> Vec<SymbolRef> {
        let mut traits: Vec<Ty> = match ty {
            Ty::Bounds(traits) => traits.to_vec(),
            Ty::Own(own, _) if self.files[*own].form() == Form::Trait => vec![ty.clone()],
            _ => Vec::new(),
        };
        let Some(key) = ty.key() else { return Vec::new() };
        let is_foreign = matches!(key, TypeKey::Foreign(_));
        let is_concrete = traits.is_empty();
        if let TypeKey::Own(own) = key {
            let variants: Vec<_> =
                self.defined_in(own, name).filter(|&member| self.files[member].form() == Form::Variant).collect();
            if !variants.is_empty() {
                return variants;
            }
        } else if is_concrete && known::is_common_method(name) {
            return Vec::new();
        }
        let all = self.members(key.clone(), name).iter().copied();
        let (inherent, mut of_traits): (Vec<_>, Vec<_>) =
            all.partition(|&item| self.files[self.holder(item)].bases.is_empty());
        if !inherent.is_empty() {
            return inherent;
        } else if !of_traits.is_empty() && is_concrete {
            // In `impl Trait for Foreign { fn f(&self) { self.f() } }`, the call is of the foreign type's own `f`.
            let caller = call
                .and_then(|(file, call)| Some(SymbolRef { file, id: self.files.module(file).owner_of(call.expr)? }));
            of_traits.retain(|&method| {
                !is_foreign || (Some(method) != caller && matches!(self.trait_of(self.holder(method)), Ty::Own(..)))
            });
            return self.chosen_by_argument(of_traits, call);
        }
        for &block in self.tables.impls.get(&key).into_iter().flatten().filter(|_| is_concrete).take(MOST_TRAITS) {
            traits.push(self.trait_of(block));
        }
        self.declared_in_traits(traits, name)
    }

    /// Chooses by argument type between methods of the same name, as in `impl From<A>` and `impl From<B>`.
    fn chosen_by_argument(&mut self, mut methods: Vec<SymbolRef>, call: Option<(FileId, &'f Call)>) -> Vec<SymbolRef> {
        let argument = call.and_then(|(file, call)| self.type_of(file, call.args.last()?.value).key());
        let parameter = |this: &mut Self, method: SymbolRef| {
            this.type_of(method.file, this.files[method].params.last()?.annotation?).key()
        };
        // The standard library has blanket impls such as `From<T> for T`, so even a single candidate may be wrong.
        let is_conversion =
            |this: &Self, method: SymbolRef| matches!(this.files[method].short_name(), "from" | "try_from");
        if methods.len() > 1 {
            methods.retain(|&method| argument.is_some() && parameter(self, method) == argument);
        } else {
            methods.retain(|&method| {
                !is_conversion(self, method)
                    || argument.is_none()
                    || argument != self.self_type(self.holder(method)).key()
            });
        }
        methods.truncate(if methods.len() == 1 { 1 } else { 0 });
        methods
    }

    fn declared_in_traits(&mut self, mut traits: Vec<Ty>, name: &'f str) -> Vec<SymbolRef> {
        for next in 0..MOST_TRAITS {
            let Some(ty) = traits.get(next) else { break };
            let Ty::Own(own, _) = *ty else { continue };
            let found: Vec<_> = self.defined_in(own, name).filter(|_| self.files[own].form() == Form::Trait).collect();
            if !found.is_empty() {
                return found;
            }
            for base in &self.files[own].bases {
                traits.push(self.type_of(own.file, base.value));
            }
        }
        Vec::new()
    }
}
