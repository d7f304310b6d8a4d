//! `mod`, `use` and `extern crate`.

use super::doc;
use super::doc::text_value;
use super::items::is_written;
use super::lower::{Lowering, between, nested, span};
use crate::model::*;
use syn::Visibility;

impl Lowering<'_, '_> {
    pub fn namespace(&mut self, node: &syn::ItemMod) -> Span {
        let (name, keyword) = (self.slice(span(&node.ident)), span(&node.mod_token));
        let metas = node.attrs.iter().flat_map(|attribute| match &attribute.meta {
            syn::Meta::List(list) if list.path.is_ident("cfg_attr") => nested(list),
            meta => vec![meta.clone()],
        });
        let mut namespace = Namespace {
            name: name.to_owned(),
            at: keyword.start,
            block: self.block,
            body: None,
            paths: metas.filter(|meta| meta.path().is_ident("path")).filter_map(|meta| text_value(&meta)).collect(),
            has_fixed_path: node.attrs.iter().any(|attribute| attribute.path().is_ident("path")),
            is_visible: is_written(&node.vis),
            doc: doc::text_of(&node.attrs),
            gates: self.gates.clone(),
        };
        let Some((braces, items)) = &node.content else {
            self.module.namespaces.push(namespace);
            return between(keyword, span(&node.ident));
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
            syn::UseTree::Path(node) => {
                return self.imports(&node.tree, &[above, &[node.ident.to_string()]].concat(), shared);
            }
            syn::UseTree::Group(node) => return node.items.iter().for_each(|item| self.imports(item, above, shared)),
            syn::UseTree::Name(node) => (node.ident.to_string(), None),
            syn::UseTree::Rename(node) => (node.ident.to_string(), Some(node.rename.to_string())),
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

    pub fn use_declaration(&mut self, node: &syn::ItemUse) {
        let shared = self.import(
            &node.vis,
            node.leading_colon.is_some(),
            between(span(&node.use_token), span(&node.semi_token)),
        );
        self.gated(&node.attrs, |this| {
            this.imports(&node.tree, &[], &shared);
            shared.span
        });
    }

    pub fn extern_crate(&mut self, node: &syn::ItemExternCrate) {
        let (name, alias) = (Some(node.ident.to_string()), node.rename.as_ref().map(|(_, alias)| alias.to_string()));
        let import = Import { name, alias, ..self.import(&node.vis, true, span(&node.ident)) };
        self.module.imports.push(import);
        self.gated(&node.attrs, |_| span(&node.ident));
    }
}
