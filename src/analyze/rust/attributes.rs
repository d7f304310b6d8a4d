//! The options of attributes such as `#[serde(default = "f")]` and `#[arg(long, value_parser = f)]`.

use super::lower::{Lowering, nested, span};
use crate::knowledge::rust::names_function;
use crate::model::*;
use crate::prelude::*;
use proc_macro2::TokenTree;
use syn::spanned::Spanned;

impl Lowering<'_, '_> {
    /// Lowers the paths by which an attribute names functions for a derive macro to call.
    pub fn named_functions(&mut self, meta: &syn::Meta) {
        match meta {
            syn::Meta::List(list) if !list.path.is_ident("cfg") => {
                nested(list).iter().for_each(|it| self.named_functions(it))
            }
            syn::Meta::NameValue(option) => match &option.value {
                syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. })
                    if names_function(self.slice(span(&option.path))) =>
                {
                    self.quoted_path(span(text))
                }
                value @ (syn::Expr::Path(_) | syn::Expr::Call(_)) => _ = self.expr(value),
                _ => {}
            },
            _ => {}
        }
    }

    fn quoted_path(&mut self, literal: Span) {
        let (first, start, path) = (self.next_id(), literal.start + 1, self.slice(literal).trim_matches('"'));
        let (mut object, mut at) = (None, start);
        for part in path.split("::").filter(|_| path.split("::").all(is_identifier)) {
            let name = Span { start: at, end: at + part.len() as u32 };
            let kind = object.map_or(ExprKind::Name(None), |object| ExprKind::Attribute { object, name: name.into() });
            (object, at) = (Some(self.push(first, Span { start, ..name }, kind)), name.end + 2);
        }
    }
}

/// A field of an enum's variant, which is no symbol of its own.
pub struct VariantField {
    pub name: String,
    pub type_text: String,
    pub doc: String,
    /// The name of each attribute, and its list with the brackets.
    pub attributes: Vec<(String, String)>,
}

/// `variant` is the source of one variant.
pub fn variant_fields(variant: &str) -> Vec<VariantField> {
    let parsed = super::tokens::lex(variant).ok().and_then(|(stream, _)| syn::parse2::<syn::Variant>(stream).ok());
    let text = |span: proc_macro2::Span| variant.get(span.byte_range()).unwrap_or_default().to_owned();
    let field = |field: &syn::Field| {
        let doc = field.attrs.iter().filter_map(|attribute| match &attribute.meta.require_name_value().ok()?.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        });
        let lists = field.attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
        Some(VariantField {
            name: field.ident.as_ref()?.to_string(),
            type_text: text(field.ty.span()),
            doc: doc.format("\n").to_string(),
            attributes: lists.map(|list| (text(list.path.span()), text(list.delimiter.span().join()))).collect(),
        })
    };
    let fields = parsed.iter().flat_map(|variant| &variant.fields).filter_map(field).collect();
    proc_macro2::extra::invalidate_current_thread_spans();
    fields
}

/// Each option in `(a, b = 1, c("x"))` with its value as written, but without the quotes of a string or a character.
pub fn attribute_options(list: &str) -> Vec<(String, Option<String>)> {
    let tokens = super::tokens::lex(list).ok().and_then(|(stream, _)| stream.into_iter().next());
    let tokens =
        if let Some(TokenTree::Group(group)) = tokens { group.stream().into_iter().collect() } else { Vec::new() };
    let option = |tokens: &[TokenTree]| {
        let value = match tokens.get(1..)? {
            [TokenTree::Group(group)] => Some(group.stream().into_iter().collect_vec()),
            rest => rest.get(1..).map(<[_]>::to_vec),
        };
        let text = |value: Vec<TokenTree>| match syn::parse2(value.iter().cloned().collect()) {
            Ok(syn::Lit::Str(text)) => Some(text.value()),
            Ok(syn::Lit::Char(character)) => Some(character.value().to_string()),
            _ => Some(
                list.get(value.first()?.span().byte_range().start..value.last()?.span().byte_range().end)?.to_owned(),
            ),
        };
        Some((tokens[0].to_string(), value.and_then(text)))
    };
    let found = tokens
        .split(|token| matches!(token, TokenTree::Punct(sign) if sign.as_char() == ','))
        .filter_map(option)
        .collect();
    proc_macro2::extra::invalidate_current_thread_spans();
    found
}
