//! `mod`, `use` and `extern crate`.

use super::doc;
use super::items::is_written;
use super::lower::{Lowering, between, nested, span, text_value};
use crate::model::*;
use syn::Visibility;

impl Lowering<'_, '_> {
    pub fn namespace(&mut self, it: &syn::ItemMod) -> Span {
        let (name, keyword) = (self.slice(span(&it.ident)), span(&it.mod_token));
        let metas = it.attrs.iter().flat_map(|attribute| match &attribute.meta {
            syn::Meta::List(list) if list.path.is_ident("cfg_attr") => nested(list),
            meta => vec![meta.clone()],
        });
        let mut namespace = Namespace {
            name: name.to_owned(),
            at: keyword.start,
            block: self.block,
            body: None,
            paths: metas.filter(|meta| meta.path().is_ident("path")).filter_map(|meta| text_value(&meta)).collect(),
            has_fixed_path: it.attrs.iter().any(|attribute| attribute.path().is_ident("path")),
            is_visible: is_written(&it.vis),
            doc: doc::text_of(&it.attrs),
            gates: self.gates.clone(),
        };
        let Some((braces, items)) = &it.content else {
            self.module.namespaces.push(namespace);
            return between(keyword, span(&it.ident));
        };
        self.in_block(BlockKind::Body, |this| {
            namespace.body = Some(this.block);
            this.module.namespaces.push(namespace);
            let outer = this.prefix.len();
            this.prefix.extend([name, "::"]);
            items.iter().for_each(|item| this.item(item));
            this.prefix.truncate(outer);
        });
        between(keyword, span(&braces.span.close()))
    }

    fn imports(&mut self, tree: &syn::UseTree, above: &[String], shared: &Import) {
        let (name, alias) = match tree {
            syn::UseTree::Path(it) => {
                return self.imports(&it.tree, &[above, &[it.ident.to_string()]].concat(), shared);
            }
            syn::UseTree::Group(it) => return it.items.iter().for_each(|item| self.imports(item, above, shared)),
            syn::UseTree::Name(it) => (it.ident.to_string(), None),
            syn::UseTree::Rename(it) => (it.ident.to_string(), Some(it.rename.to_string())),
            syn::UseTree::Glob(_) => ("*".to_owned(), None),
        };
        let (name, above) = above.split_last().filter(|_| name == "self").map_or((&name, above), |split| split);
        let (module, name) = (above.join("::"), Some(name.clone()));
        self.module.imports.push(Import { module, name, alias, span: span(tree), ..shared.clone() });
    }

    fn import(&self, visibility: &Visibility, starts_at_crate: bool, span: Span) -> Import {
        let (level, is_exported) = (u32::from(starts_at_crate), is_written(visibility));
        Import { level, is_exported, span, block: self.block, ..Import::default() }
    }

    pub fn use_declaration(&mut self, it: &syn::ItemUse) {
        let shared =
            self.import(&it.vis, it.leading_colon.is_some(), between(span(&it.use_token), span(&it.semi_token)));
        self.gated(&it.attrs, |this| {
            this.imports(&it.tree, &[], &shared);
            shared.span
        });
    }

    pub fn extern_crate(&mut self, it: &syn::ItemExternCrate) {
        let (name, alias) = (Some(it.ident.to_string()), it.rename.as_ref().map(|(_, alias)| alias.to_string()));
        let import = Import { name, alias, ..self.import(&it.vis, true, span(&it.ident)) };
        self.module.imports.push(import);
        self.gated(&it.attrs, |_| span(&it.ident));
    }
}
