//! Analyses Rust source into the model.

mod attributes;
pub mod doc;
mod expressions;
mod items;
mod lower;
mod macros;
mod modules;
mod nesting;
mod patterns;
mod tokens;
mod types;

pub use attributes::{VariantField, attribute_options, variant_fields};

use crate::model::{Module, Problem};
use proc_macro2::TokenStream;
use syn::parse::Parser;

/// Fills in `module` from its text.
pub fn analyze(module: &mut Module) {
    let text = std::mem::take(&mut module.text);
    match tokens::lex(&text) {
        Ok((stream, comments)) => {
            module.comments = comments;
            let (attributes, items) = parse_file(stream, &mut module.problems);
            lower::lower(&text, &attributes, &items, module);
        }
        Err(problem) => module.problems.push(problem),
    }
    module.text = text;
    // proc-macro2 keeps every text lexed on this thread until this is called.
    proc_macro2::extra::invalidate_current_thread_spans();
}

/// Parses the file or, if that fails, each item separately.
fn parse_file(stream: TokenStream, problems: &mut Vec<Problem>) -> (Vec<syn::Attribute>, Vec<syn::Item>) {
    if let Ok(file) = syn::parse2::<syn::File>(stream.clone()) {
        return (file.attrs, file.items);
    }
    let (mut attributes, mut items) = (Vec::new(), Vec::new());
    for (line, piece) in tokens::split_items(stream) {
        match syn::parse2::<syn::File>(piece) {
            Ok(file) => {
                attributes.extend(file.attrs);
                items.extend(file.items);
            }
            Err(error) if problems.len() < 20 => {
                let message = format!("a syntax error ({})", error.to_string().replace(';', "semicolon"));
                problems.push(Problem::at(error.span().start().line.max(line) as u32, message));
            }
            Err(_) => {}
        }
    }
    (attributes, items)
}

/// Whether `code` parses as items and statements, as in a file or a doctest.
pub fn is_valid(code: &str) -> bool {
    let as_statements = |input: syn::parse::ParseStream| {
        input.call(syn::Attribute::parse_inner)?;
        syn::Block::parse_within(input)
    };
    let is_valid = tokens::lex(code).is_ok_and(|(stream, _)| as_statements.parse2(stream).is_ok());
    proc_macro2::extra::invalidate_current_thread_spans();
    is_valid
}
