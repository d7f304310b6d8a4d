//! Macros are not expanded. Their arguments are read where they parse as expressions or as items.

use super::lower::{Lowering, between, span};
use crate::model::*;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};

/// Macros whose arguments are never evaluated.
const QUOTING: [&str; 6] = ["quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "stringify", "cfg"];

/// Parses expressions separated by commas or semicolons, up to the first syntax error.
fn leading_expressions(tokens: TokenStream) -> Vec<syn::Expr> {
    let mut found = Vec::new();
    let parse = |input: ParseStream| {
        while !input.is_empty() {
            let expr = input.parse()?;
            let is_whole = input.is_empty() || input.peek(syn::Token![,]) || input.peek(syn::Token![;]);
            found.extend(is_whole.then_some(expr));
            if !input.is_empty() && input.parse::<Option<syn::Token![,]>>()?.is_none() {
                input.parse::<syn::Token![;]>()?;
            }
        }
        Ok(())
    };
    let _ = parse.parse2(tokens);
    found
}

fn matches_arguments(input: ParseStream) -> syn::Result<(syn::Expr, syn::Pat, Option<syn::Expr>)> {
    let subject = input.parse()?;
    input.parse::<syn::Token![,]>()?;
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<syn::Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<syn::Token![,]>>()?;
    Ok((subject, pattern, guard))
}

/// The pattern of each rule of a `macro_rules!`.
pub(super) fn rules(body: TokenStream) -> Vec<Span> {
    let groups =
        body.into_iter().filter_map(|token| if let TokenTree::Group(group) = token { Some(group) } else { None });
    groups.step_by(2).map(|group| span(&group.span())).collect()
}

impl Lowering<'_, '_> {
    pub fn macro_call(&mut self, mac: &syn::Macro) -> ExprId {
        let first = self.next_id();
        let (callee, _) = self.path(None, &mac.path, false);
        let whole = between(self.span_of(callee), span(&mac.delimiter.span().close()));
        let name = mac.path.segments.last().map_or("", |last| self.slice(span(&last.ident)));
        let mut values = Vec::new();
        if name == "cfg" {
            self.module.gates.push(Gate { span: whole, condition: self.one_line(whole).replacen('!', "", 1) });
        } else if name.ends_with("matches") {
            if let Ok((subject, pattern, guard)) = matches_arguments.parse2(mac.tokens.clone()) {
                values.push(self.expr(&subject));
                let of = self.part(Part::Whole(values[0]));
                self.in_scope(|this| {
                    this.pattern(&pattern, of);
                    guard.map(|guard| this.expr(&guard))
                });
            }
        } else if !QUOTING.contains(&name) {
            for argument in leading_expressions(mac.tokens.clone()) {
                // `name = value` names an argument of a format string, and assigns nothing.
                values.push(self.expr(if let syn::Expr::Assign(named) = &argument { &named.right } else { &argument }));
            }
        }
        let args = values.into_iter().map(Argument::positional).collect();
        self.call(first, whole, callee, args)
    }

    /// Lowers the items that a macro is given, as in `cfg_if!` and `thread_local!`.
    pub fn wrapped_items(&mut self, mac: &syn::Macro) -> Span {
        let whole = between(span(&mac.path), span(&mac.delimiter.span().close()));
        let name = mac.path.segments.last().map_or("", |last| self.slice(span(&last.ident)));
        let bodies: Vec<TokenStream> = match name {
            "cfg_if" | "cfg_select" => {
                let braced = |token| match token {
                    TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
                    _ => None,
                };
                mac.tokens.clone().into_iter().filter_map(braced).collect()
            }
            _ => vec![mac.tokens.clone()],
        };
        let items: Vec<syn::Item> = bodies
            .into_iter()
            .filter_map(|body| syn::parse2::<syn::File>(body).ok())
            .flat_map(|file| file.items)
            .collect();
        if items.is_empty() {
            let first = self.next_id();
            let invoked = self.macro_call(mac);
            self.statement(whole, StatementKind::Expression(invoked));
            self.detach(first);
        } else {
            self.gates.push(format!("{name}!"));
            items.iter().for_each(|item| self.item(item));
            self.gates.pop();
        }
        whole
    }
}
