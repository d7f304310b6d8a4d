//! Items: functions, types, traits, `impl` blocks, constants and macros.

use super::lower::{Lowering, between, span};
use super::{doc, macros};
use crate::model::*;
use crate::prelude::*;
use syn::{Attribute, Visibility};

/// The parts common to all definitions.
struct Head<'s> {
    attributes: &'s [Attribute],
    /// None if the item inherits the visibility of its trait or enum.
    visibility: Option<&'s Visibility>,
    /// From its first word after the visibility to its last token.
    span: Span,
    keyword: Span,
    name: Span,
    generics: Option<&'s syn::Generics>,
}

/// Builds the [`Head`] of a syn item from its keyword and its last token.
macro_rules! head {
    ($item:expr, $visibility:expr, $keyword:ident, $end:expr, $generics:expr) => {
        Head {
            attributes: &$item.attrs,
            visibility: $visibility,
            span: between(span(&$item.$keyword), span(&$end)),
            keyword: span(&$item.$keyword),
            name: span(&$item.ident),
            generics: $generics,
        }
    };
}

fn function_head<'s>(
    attributes: &'s [Attribute],
    visibility: Option<&'s Visibility>,
    signature: &'s syn::Signature,
    body: Option<&syn::Block>,
) -> Head<'s> {
    let written = span(signature);
    let whole = between(written, body.map_or(written, |body| span(&body.brace_token.span.close())));
    let (keyword, name) = (span(&signature.fn_token), span(&signature.ident));
    Head { attributes, visibility, span: whole, keyword, name, generics: Some(&signature.generics) }
}

fn outer_attributes<'s>(head: &Head<'s>) -> impl Iterator<Item = &'s Attribute> {
    head.attributes.iter().filter(|attribute| matches!(attribute.style, syn::AttrStyle::Outer))
}

pub fn is_written(visibility: &Visibility) -> bool {
    !matches!(visibility, Visibility::Inherited)
}

impl Lowering<'_, '_> {
    /// Adds a symbol, and runs `fill` to lower its contents.
    fn define(&mut self, head: &Head, kind: SymbolKind, form: Form, fill: impl FnOnce(&mut Self, SymbolId)) {
        self.gated(head.attributes, |this| {
            let (id, first) = (SymbolId::new(this.module.symbols.len() as u32), this.next_id());
            let symbol = this.symbol(head, kind, form);
            let whole = symbol.span;
            this.module.symbols.push(symbol);
            if form != Form::Impl {
                this.bind_item(head.name, id);
            }
            outer_attributes(head)
                .filter(|_| !kind.is_function())
                .for_each(|attribute| this.named_functions(&attribute.meta));
            let shown = outer_attributes(head).filter(|attribute| !attribute.path().is_ident("doc"));
            this.module[id].decorators =
                shown.map(|attribute| this.leaf(span(&attribute.meta), ExprKind::Other)).collect();
            this.in_scope(|this| {
                let type_params = head.generics.map(|generics| this.generics(generics)).unwrap_or_default();
                this.edit(id, |item| item.type_params = type_params);
                fill(this, id);
            });
            this.module[id].exprs = (first, this.next_id());
            this.detach(first);
            whole
        });
    }

    fn symbol(&self, head: &Head, kind: SymbolKind, form: Form) -> Symbol {
        let parent = self.module[self.block].symbol;
        let outer = parent.map(|id| &self.module[id]);
        let visibility = head.visibility.filter(|written| is_written(written)).map(span);
        let header = between(visibility.unwrap_or(head.span), head.span);
        let (docs, others): (Vec<_>, Vec<_>) =
            outer_attributes(head).partition(|attribute| attribute.path().is_ident("doc"));
        let around = outer.map_or_else(|| self.prefix.clone(), |outer| format!("{}::", outer.name));
        let is_public = match head.visibility {
            Some(written) => matches!(written, Visibility::Public(_)),
            None => outer.is_none_or(|outer| outer.is_public),
        };
        Symbol {
            name: format!("{around}{}", self.slice(head.name)),
            kind,
            line: self.module.line_at(head.keyword.start),
            span: between(others.first().map_or(header, |attribute| span(&attribute.pound_token)), header),
            header,
            block: self.block,
            parent,
            is_local: outer.is_some_and(|outer| outer.is_local || outer.kind != SymbolKind::Class),
            is_public,
            doc: doc::text_of(head.attributes),
            doc_span: (!docs.is_empty()).then_some(Span { end: header.start, ..header }),
            item: Some(Box::new(Item {
                form,
                visibility: visibility.map(|span| self.one_line(span)).unwrap_or_default(),
                generics: head.generics.filter(|generics| !generics.params.is_empty()).map(span),
                gates: self.gates.clone(),
                ..Item::default()
            })),
            ..Symbol::default()
        }
    }

    fn edit(&mut self, id: SymbolId, change: impl FnOnce(&mut Item)) {
        if let Some(item) = &mut self.module[id].item {
            change(item);
        }
    }

    /// Runs `work` in the body of `id`, which starts at `opening`.
    fn in_body(&mut self, id: SymbolId, opening: u32, work: impl FnOnce(&mut Self)) {
        let start = self.module[id].header.start;
        self.module[id].header.end = start + self.slice(Span { start, end: opening }).trim_end().len() as u32;
        self.in_block(BlockKind::Body, |this| {
            let block = this.block;
            (this.module[block].symbol, this.module[id].body) = (Some(id), Some(block));
            work(this);
        });
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        visibility: Option<&Visibility>,
        signature: &syn::Signature,
        body: Option<&syn::Block>,
    ) {
        let is_member = self.module[self.block].symbol.is_some_and(|id| self.module[id].kind == SymbolKind::Class);
        let head = function_head(attributes, visibility, signature, body);
        let kind = if is_member { SymbolKind::Method } else { SymbolKind::Function };
        self.define(&head, kind, Form::Plain, |this, id| {
            let typed = |input: &syn::FnArg| {
                if let syn::FnArg::Typed(node) = input { Some(this.written_type(&node.ty)) } else { None }
            };
            let annotations: Vec<Option<ExprId>> = signature.inputs.iter().map(typed).collect();
            this.module[id].annotation = this.return_type(&signature.output);
            this.module[id].is_async = signature.asyncness.is_some();
            this.edit(id, |item| item.is_unsafe = matches!(signature.safety, syn::Safety::Unsafe(_)));
            let opening = body.map_or(head.span.end, |body| span(&body.brace_token.span.open()).start);
            this.in_body(id, opening, |this| {
                let inputs = signature.inputs.iter().zip(annotations).zip(0..);
                this.module[id].params =
                    inputs.map(|((input, annotation), position)| this.param(input, annotation, id, position)).collect();
                let result = body.and_then(|body| this.statements(body));
                this.edit(id, |item| item.result = result);
                let is_result = |last: &&mut Statement| Some(last.kind) == result.map(StatementKind::Expression);
                if let Some(last) = this.module.statements.last_mut().filter(is_result) {
                    last.kind = StatementKind::Return(result);
                }
            });
        });
    }

    fn param(&mut self, input: &syn::FnArg, annotation: Option<ExprId>, function: SymbolId, position: u32) -> Param {
        let name = match input {
            syn::FnArg::Receiver(receiver) => {
                self.module[function].receiver = Receiver::Instance;
                span(&receiver.self_token)
            }
            syn::FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(node) => span(&node.ident),
                pattern => {
                    let of = self.part(annotation.map_or(Part::Unknown, Part::Whole));
                    self.pattern(pattern, of);
                    span(pattern)
                }
            },
        };
        let variable = self.bind(name, Source::Param { function, position });
        Param { name: self.one_line(name).into(), kind: ParamKind::Positional, annotation, default: None, variable }
    }

    /// Defines a constant or a static.
    fn constant(&mut self, head: &Head, form: Form, ty: &syn::Type, value: Option<&syn::Expr>) {
        let kind = if form == Form::Static { SymbolKind::Variable } else { SymbolKind::Constant };
        self.define(head, kind, form, |this, id| this.type_and_value(id, Some(ty), value));
    }

    fn type_alias(&mut self, head: &Head, ty: Option<&syn::Type>) {
        self.define(head, SymbolKind::TypeAlias, Form::Plain, |this, id| this.type_and_value(id, ty, None));
    }

    fn type_and_value(&mut self, id: SymbolId, ty: Option<&syn::Type>, value: Option<&syn::Expr>) {
        self.module[id].annotation = ty.map(|ty| self.written_type(ty));
        // A body block makes the items declared inside the value local.
        self.in_body(id, self.module[id].header.end, |this| {
            this.module[id].value = value.map(|value| this.expr(value))
        });
    }

    fn fields<'f>(&mut self, fields: impl IntoIterator<Item = &'f syn::Field>, are_of_variant: bool) {
        for (field, position) in fields.into_iter().zip(0..) {
            let ty = span(&field.ty);
            let name = field.ident.as_ref().map_or(Span { end: ty.start, ..ty }, span);
            let visibility = Some(&field.vis).filter(|_| !are_of_variant);
            let (attributes, span) = (&field.attrs, between(name, ty));
            let head = Head { attributes, visibility, span, keyword: name, name, generics: None };
            self.define(&head, SymbolKind::Attribute, Form::Field, |this, id| {
                this.module[id].name.extend(field.ident.is_none().then(|| u32::to_string(&position)));
                this.module[id].annotation = Some(this.written_type(&field.ty));
            });
        }
    }

    fn struct_definition(&mut self, node: &syn::ItemStruct) {
        let braces = if let syn::Fields::Named(fields) = &node.fields {
            Some(span(&fields.brace_token.span.join()))
        } else {
            None
        };
        let mut head = head!(node, Some(&node.vis), struct_token, node.ident, Some(&node.generics));
        head.span.end = braces.or(node.semi_token.as_ref().map(span)).unwrap_or(head.span).end;
        self.define(&head, SymbolKind::Class, Form::Struct, |this, id| {
            this.in_body(id, braces.map_or(head.span.end, |span| span.start), |this| this.fields(&node.fields, false));
        });
    }

    fn variant(&mut self, variant: &syn::Variant) {
        let mut head = head!(variant, None, ident, variant.ident, None);
        let fields = Some(&variant.fields).filter(|fields| !matches!(fields, syn::Fields::Unit)).map(span);
        head.span.end = variant.discriminant.as_ref().map(|(_, value)| span(value)).or(fields).unwrap_or(head.span).end;
        self.define(&head, SymbolKind::Attribute, Form::Variant, |this, id| {
            this.in_body(id, head.span.end, |this| this.fields(&variant.fields, true));
        });
    }

    fn trait_definition(&mut self, node: &syn::ItemTrait) {
        let mut head = head!(node, Some(&node.vis), trait_token, node.brace_token.span.close(), Some(&node.generics));
        head.span.start = node.unsafety.as_ref().map_or(head.span, span).start;
        self.define(&head, SymbolKind::Class, Form::Trait, |this, id| {
            let bases = this.traits(&node.supertraits);
            this.module[id].bases = bases.into_iter().map(Argument::positional).collect();
            this.edit(id, |item| item.is_unsafe = node.unsafety.is_some());
            this.in_body(id, span(&node.brace_token.span.open()).start, |this| {
                for member in &node.items {
                    match member {
                        syn::TraitItem::Fn(node) => this.function(&node.attrs, None, &node.sig, node.default.as_ref()),
                        syn::TraitItem::Const(node) => {
                            let value = node.default.as_ref().map(|(_, value)| value);
                            let head = head!(node, None, const_token, node.semi_token, None);
                            this.constant(&head, Form::Plain, &node.ty, value);
                        }
                        syn::TraitItem::Type(node) => {
                            let head = head!(node, None, type_token, node.semi_token, Some(&node.generics));
                            this.type_alias(&head, None);
                        }
                        _ => {}
                    }
                }
            });
        });
    }

    fn impl_block(&mut self, node: &syn::ItemImpl) {
        let mut named = &*node.self_ty;
        while let syn::Type::Reference(syn::TypeReference { elem, .. })
        | syn::Type::Paren(syn::TypeParen { elem, .. }) = named
        {
            named = elem;
        }
        let last = match named {
            syn::Type::Path(ty) => ty.path.segments.last(),
            syn::Type::TraitObject(ty) => ty.bounds.iter().find_map(|written| {
                if let syn::TypeParamBound::Trait(bound) = written { bound.path.segments.last() } else { None }
            }),
            _ => None,
        };
        let (keyword, name) = (span(&node.impl_token), last.map_or_else(|| span(named), |last| span(&last.ident)));
        let whole = between(node.unsafety.as_ref().map_or(keyword, span), span(&node.brace_token.span.close()));
        let head = Head {
            attributes: &node.attrs,
            visibility: None,
            span: whole,
            keyword,
            name,
            generics: Some(&node.generics),
        };
        self.define(&head, SymbolKind::Class, Form::Impl, |this, id| {
            this.module[id].name = this.module[id].name.split_whitespace().join(" ");
            let implemented = node.trait_.as_ref().filter(|_| node.modifiers.polarity.is_none());
            let base = implemented.map(|(path, _)| this.path_type(None, path, span(path)));
            this.module[id].bases = base.into_iter().map(Argument::positional).collect();
            this.module[id].annotation = Some(this.written_type(&node.self_ty));
            this.edit(id, |item| item.is_unsafe = node.unsafety.is_some());
            let own = |visibility| Some(visibility).filter(|_| node.trait_.is_none());
            this.in_body(id, span(&node.brace_token.span.open()).start, |this| {
                for member in &node.items {
                    match member {
                        syn::ImplItem::Fn(node) => {
                            this.function(&node.attrs, own(&node.vis), &node.sig, Some(&node.block))
                        }
                        syn::ImplItem::Const(node) => {
                            let head = head!(node, own(&node.vis), const_token, node.semi_token, None);
                            this.constant(&head, Form::Plain, &node.ty, Some(&node.expr));
                        }
                        syn::ImplItem::Type(node) => {
                            let head = head!(node, own(&node.vis), type_token, node.semi_token, Some(&node.generics));
                            this.type_alias(&head, Some(&node.ty));
                        }
                        _ => {}
                    }
                }
            });
        });
    }

    fn foreign(&mut self, block: &syn::ItemForeignMod) -> Span {
        for member in &block.items {
            match member {
                syn::ForeignItem::Fn(node) => {
                    let id = SymbolId::new(self.module.symbols.len() as u32);
                    self.function(&node.attrs, Some(&node.vis), &node.sig, None);
                    self.edit(id, |item| item.is_unsafe = !matches!(node.sig.safety, syn::Safety::Safe(_)));
                }
                syn::ForeignItem::Static(node) => {
                    let head = head!(node, Some(&node.vis), static_token, node.semi_token, None);
                    self.constant(&head, Form::Static, &node.ty, None);
                }
                _ => {}
            }
        }
        between(span(&block.abi), span(&block.brace_token.span.close()))
    }

    fn macro_definition(&mut self, node: &syn::ItemMacro, name: &syn::Ident) {
        let (keyword, body) = (span(&node.mac.path), span(&node.mac.delimiter.span().join()));
        let (name, whole) = (span(name), between(keyword, body));
        let head = Head { attributes: &node.attrs, visibility: None, span: whole, keyword, name, generics: None };
        self.define(&head, SymbolKind::Function, Form::Macro, |this, id| {
            this.module[id].is_public = node.attrs.iter().any(|attribute| attribute.path().is_ident("macro_export"));
            this.edit(id, |item| item.rules = macros::rules(node.mac.tokens.clone()));
            this.in_body(id, body.start, |_| {});
        });
    }

    pub fn item(&mut self, item: &syn::Item) {
        use syn::Item as I;
        match item {
            I::Fn(node) => self.function(&node.attrs, Some(&node.vis), &node.sig, Some(&node.block)),
            I::Struct(node) => self.struct_definition(node),
            I::Trait(node) => self.trait_definition(node),
            I::Impl(node) => self.impl_block(node),
            I::Enum(node) => {
                let head =
                    head!(node, Some(&node.vis), enum_token, node.brace_token.span.close(), Some(&node.generics));
                self.define(&head, SymbolKind::Class, Form::Enum, |this, id| {
                    this.in_body(id, span(&node.brace_token.span.open()).start, |this| {
                        node.variants.iter().for_each(|variant| this.variant(variant))
                    });
                });
            }
            I::Union(node) => {
                let braces = &node.fields.brace_token.span;
                let head = head!(node, Some(&node.vis), union_token, braces.close(), Some(&node.generics));
                self.define(&head, SymbolKind::Class, Form::Union, |this, id| {
                    this.in_body(id, span(&braces.open()).start, |this| this.fields(&node.fields.named, false));
                });
            }
            I::Const(node) => {
                let head = head!(node, Some(&node.vis), const_token, node.semi_token, None);
                self.constant(&head, Form::Plain, &node.ty, Some(&node.expr));
            }
            I::Static(node) => {
                let head = head!(node, Some(&node.vis), static_token, node.semi_token, None);
                self.constant(&head, Form::Static, &node.ty, Some(&node.expr));
            }
            I::Type(node) => {
                let head = head!(node, Some(&node.vis), type_token, node.semi_token, Some(&node.generics));
                self.type_alias(&head, Some(&node.ty));
            }
            I::Macro(node) => match &node.ident {
                Some(name) => self.macro_definition(node, name),
                None => _ = self.gated(&node.attrs, |this| this.wrapped_items(&node.mac)),
            },
            I::Mod(node) => _ = self.gated(&node.attrs, |this| this.namespace(node)),
            I::ForeignMod(node) => _ = self.gated(&node.attrs, |this| this.foreign(node)),
            I::Use(node) => self.use_declaration(node),
            I::ExternCrate(node) => self.extern_crate(node),
            _ => {}
        }
    }
}
