//! Paths, types and generics.

use super::lower::{Lowering, between, span};
use crate::model::*;
use syn::{GenericArgument, PathArguments, Type};

impl Lowering<'_, '_> {
    fn generic_args(&mut self, arguments: &PathArguments) -> Vec<ExprId> {
        match arguments {
            PathArguments::None => Vec::new(),
            PathArguments::AngleBracketed(list) => self.angled_args(list),
            PathArguments::Parenthesized(function) => {
                function.inputs.iter().for_each(|input| _ = self.written_type(&input.ty));
                self.return_type(&function.output).into_iter().collect()
            }
        }
    }

    pub fn angled_args(&mut self, list: &syn::AngleBracketedGenericArguments) -> Vec<ExprId> {
        let lower = |argument: &GenericArgument| match argument {
            GenericArgument::Type(ty) | GenericArgument::AssocType(syn::AssocType { ty, .. }) => {
                Some(self.written_type(ty))
            }
            _ => None,
        };
        list.args.iter().filter_map(lower).collect()
    }

    pub fn return_type(&mut self, output: &syn::ReturnType) -> Option<ExprId> {
        if let syn::ReturnType::Type(_, ty) = output { Some(self.written_type(ty)) } else { None }
    }

    /// Lowers `a::b::c` as a name and its attributes. Also returns the last segment's generic arguments.
    pub fn path(
        &mut self,
        qualifier: Option<&syn::QSelf>,
        path: &syn::Path,
        sees_locals: bool,
    ) -> (ExprId, Vec<ExprId>) {
        let first = self.next_id();
        let start = qualifier.map(|qualifier| span(&qualifier.lt_token)).or(path.leading_colon.as_ref().map(span));
        // In `<T as Trait>::f`, the trait's path says which `f` it is.
        let mut object =
            qualifier.and_then(|qualifier| Some(self.written_type(&qualifier.ty)).filter(|_| qualifier.position == 0));
        let mut args = Vec::new();
        for segment in &path.segments {
            let name = span(&segment.ident);
            object = Some(match object {
                Some(object) => {
                    let whole = between(start.unwrap_or(self.span_of(object)), name);
                    self.push(first, whole, ExprKind::Attribute { object, name: name.into() })
                }
                None => {
                    let is_generic =
                        |variable: &VariableId| matches!(self.module[*variable].bindings[0].source, Source::Generic(_));
                    let is_plain = sees_locals && path.segments.len() == 1;
                    let variable =
                        self.local(name).filter(|variable| start.is_none() && (is_plain || is_generic(variable)));
                    self.leaf(name, ExprKind::Name(variable))
                }
            });
            args = self.generic_args(&segment.arguments);
        }
        (object.unwrap_or_else(|| self.leaf(span(path), ExprKind::Other)), args)
    }

    pub fn path_type(&mut self, qualifier: Option<&syn::QSelf>, path: &syn::Path, whole: Span) -> ExprId {
        let first = self.next_id();
        let (path, args) = self.path(qualifier, path, false);
        let args = self.module.add_operands(args);
        self.push(first, whole, ExprKind::Type { path, args })
    }

    pub fn traits<'b>(&mut self, bounds: impl IntoIterator<Item = &'b syn::TypeParamBound>) -> Vec<ExprId> {
        let lower = |bound: &syn::TypeParamBound| match bound {
            syn::TypeParamBound::Trait(bound) if bound.maybe.is_none() => {
                Some(self.path_type(None, &bound.path, span(&bound.path)))
            }
            _ => None,
        };
        bounds.into_iter().filter_map(lower).collect()
    }

    pub fn written_type(&mut self, ty: &Type) -> ExprId {
        let (first, whole) = (self.next_id(), span(ty));
        let kind = match ty {
            Type::Path(node) => return self.path_type(node.qself.as_ref(), &node.path, whole),
            Type::Reference(syn::TypeReference { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. })
            | Type::Group(syn::TypeGroup { elem, .. }) => ExprKind::Through(self.written_type(elem)),
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                ExprKind::Comprehension(self.written_type(elem))
            }
            Type::Tuple(node) => {
                let items = node.elems.iter().map(|item| self.written_type(item)).collect();
                ExprKind::Sequence(self.module.add_operands(items))
            }
            Type::ImplTrait(syn::TypeImplTrait { bounds, .. })
            | Type::TraitObject(syn::TypeTraitObject { bounds, .. }) => {
                let traits = self.traits(bounds);
                ExprKind::Bounds(self.module.add_operands(traits))
            }
            Type::Ptr(node) => {
                self.written_type(&node.elem);
                ExprKind::Other
            }
            Type::FnPtr(node) => {
                node.inputs.iter().for_each(|input| _ = self.written_type(&input.ty));
                self.return_type(&node.output);
                ExprKind::Other
            }
            _ => ExprKind::Other,
        };
        self.push(first, whole, kind)
    }

    /// Binds the type parameters, each with its bounds, those of the `where` clause included.
    pub fn generics(&mut self, generics: &syn::Generics) -> Vec<VariableId> {
        let names: Vec<Span> = generics.type_params().map(|param| span(&param.ident)).collect();
        let unbounded = self.module.add_operands(Vec::new());
        let mut variables = Vec::new();
        for &name in &names {
            let bounds = self.leaf(name, ExprKind::Bounds(unbounded));
            variables.push((self.bind(name, Source::Generic(bounds)), bounds));
        }
        let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let predicates: Vec<_> = predicates
            .filter_map(|clause| if let syn::WherePredicate::Type(predicate) = clause { Some(predicate) } else { None })
            .collect();
        for ((param, &name), &(_, bounds)) in generics.type_params().zip(&names).zip(&variables) {
            let of_it: Vec<_> = predicates
                .iter()
                .filter(|predicate| self.slice(span(&predicate.bounded_ty)) == self.slice(name))
                .collect();
            let traits =
                self.traits(param.bounds.iter().chain(of_it.into_iter().flat_map(|predicate| &predicate.bounds)));
            self.module[bounds].kind = ExprKind::Bounds(self.module.add_operands(traits));
        }
        variables.into_iter().map(|(variable, _)| variable).collect()
    }
}
