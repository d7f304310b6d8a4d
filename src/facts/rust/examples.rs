//! Examples in Rust: calls with the `use` lines that they need, and code in doc comments.

use crate::analyze::rust::{doc, is_valid};
use crate::facts::examples::{CallExample, Slice};
use crate::facts::prelude::*;

const LONGEST_EXAMPLE: usize = 40;

pub fn slice<'c>(cx: &Context<'c>, call: &Use) -> CallExample<'c> {
    let (slice, module) = (Slice::new(cx.index, call, bind), cx.index.module(call.file));
    let is_short =
        |statement: &Statement| statement.span.range().len() < slice.module[call.expr].span.range().len() + 60;
    let last = slice.assignment().filter(|statement| slice.assigns_to_names(statement) || is_short(statement));
    let mut example = slice.into_example(cx, last, false);
    // Without these, the call would not run, or its error would be dropped.
    let sign = |outer: ExprId| match module[outer].kind {
        ExprKind::Await(_) => Some(".await"),
        kind => matches!(kind, ExprKind::Try(_)).then_some("?"),
    };
    example.code.extend(module.ancestors(call.expr).skip(1).map_while(sign).filter(|_| last.is_none()));
    example.code.extend((!example.code.ends_with(';')).then_some(';'));
    example
}

/// Binds items, which a `use` may bring, and the names that the expression itself declares.
fn bind(slice: &mut Slice, name: ExprId, expression: Span) -> Option<bool> {
    let module = slice.module;
    match module.reaching(name)[..] {
        [] => slice.imports.extend(use_line(module, name)),
        [binding] if (expression.start..=expression.end).contains(&binding.at) => {}
        _ => return None,
    }
    Some(true)
}

fn use_line(module: &Module, name: ExprId) -> Option<String> {
    let import = module.imports.iter().find(|import| {
        import.bound_name() == Some(module.source(name))
            && !import.module.is_empty()
            && module.is_within(module[name].block, import.block)
    })?;
    let alias = prefixed(" as ", import.alias.as_ref());
    Some(format!("use {}::{}{alias};", import.module, import.name.as_ref()?))
}

/// The doc comments with code in them: the file's, and then those of its items, the most used first.
pub fn docs_with_code<'c>(cx: &Context<'c>) -> impl Iterator<Item = (Option<SymbolRef>, &'c str)> {
    let symbols = cx.ranked.iter().copied().chain(cx.index.symbols(cx.file)).unique();
    let of_symbols = symbols.filter_map(|symbol| Some((Some(symbol), cx.index[symbol].doc.as_deref()?)));
    cx.module.doc.as_deref().map(|doc| (None, doc)).into_iter().chain(of_symbols).filter(|(_, doc)| doc.contains("```"))
}

pub fn doc_example<'c>(cx: &Context<'c>) -> Option<(Option<SymbolName<'c>>, String)> {
    docs_with_code(cx).find_map(|(symbol, text)| {
        let mut shown = doc::examples(text).into_iter().map(|example| doc::visible_code(&example.code));
        let code = shown.find(|code| {
            (1..=LONGEST_EXAMPLE).contains(&code.lines().count()) && !is_counter_example(code) && is_valid(code)
        })?;
        Some((symbol.map(|symbol| cx.name(symbol)), code))
    })
}

fn is_counter_example(code: &str) -> bool {
    let mut comments = code.lines().filter_map(|line| Some(line.split_once("//")?.1.trim().to_lowercase()));
    comments.any(|comment| {
        ["bad", "wrong", "incorrect", "don't", "do not", "error"].iter().any(|word| comment.starts_with(word))
    })
}
