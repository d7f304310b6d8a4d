//! A docstring's `>>>` session as a script, with the imports that it takes for granted.

use super::examples::import_line;
use crate::analyze::{analyze_text, python::is_valid};
use crate::facts::prelude::*;
use crate::facts::usage::DocExample;
use crate::knowledge::stdlib;

const MOST_LINES: usize = 24;
/// Signs of a session that fails, or that needs something outside it.
const DOUBTS: [&str; 8] = ["doctest: +SKIP", "open(", "://", "input(", "load", "read", "path", "await "];

/// That of the module, or else of the most used symbol that has one.
pub fn first<'c>(cx: &Context<'c>) -> Option<DocExample<'c>> {
    let of_symbols =
        cx.ranked.iter().copied().chain(cx.callables()).map(|symbol| (&cx.index[symbol].doc, Some(symbol)));
    let all =
        once((&cx.module.doc, None)).chain(of_symbols).filter_map(|(doc, symbol)| example(cx, doc.as_deref()?, symbol));
    all.take(5).min_by_key(|example| !example.is_runnable)
}

fn example<'c>(cx: &Context<'c>, doc: &str, symbol: Option<SymbolRef>) -> Option<DocExample<'c>> {
    let session = doc.lines().skip_while(|line| !line.trim_start().starts_with(">>>"));
    let mut session =
        session.map(str::trim_start).take_while(|line| !line.is_empty() && !line.starts_with("```")).collect_vec();
    // A script would end at a call that fails.
    if let Some(failure) = session.iter().position(|line| line.starts_with("Traceback")) {
        session.truncate(session[..failure].iter().rposition(|line| line.starts_with(">>>"))?);
    }
    let statement = |line: &str| {
        line.strip_prefix(">>>").or(line.strip_prefix("...")).map(|rest| rest.get(1..).unwrap_or_default().to_owned())
    };
    let code = session.iter().map(|line| statement(line).unwrap_or_else(|| format!("# {line}"))).join("\n");
    if session.len() > MOST_LINES || !code.contains('(') || !is_valid(&code) {
        return None;
    }
    let script = analyze_text(Language::Python, code.clone(), None);
    let free =
        script.expr_ids().filter(|&expr| script[expr].kind == ExprKind::Name(None)).map(|expr| script.source(expr));
    let import = |name: &str| {
        let binding = *cx.module.final_bindings(cx.source.variable(MODULE_BLOCK, name)?).first()?;
        match (binding.source, binding.symbol) {
            (Source::Import(id), _) => {
                import_line(cx.index, cx.file, id).filter(|(_, is_doubtful)| !is_doubtful).map(|(line, _)| line)
            }
            (_, Some(id)) => {
                let public = cx
                    .code
                    .public_names()
                    .of(cx.symbol(id))
                    .and_then(|public| public.strip_suffix(name)?.strip_suffix('.'));
                Some(public.unwrap_or(&cx.source.name))
                    .filter(|from| from.split('.').all(is_identifier))
                    .map(|from| format!("from {from} import {name}"))
            }
            _ => None,
        }
    };
    let imports = free
        .unique()
        .filter_map(|name| import(name).map(Some).or((!stdlib::is_builtin(name)).then_some(None)))
        .collect_vec();
    let shows_result = session.iter().any(|line| statement(line).is_none());
    let is_runnable =
        shows_result && imports.iter().all(Option::is_some) && !DOUBTS.iter().any(|sign| code.contains(sign));
    let imports = non_empty(imports.into_iter().flatten().sorted().join("\n"));
    Some(DocExample {
        symbol: symbol.map(|symbol| cx.name(symbol)),
        code: chain(imports, [code]).join("\n\n"),
        is_runnable,
    })
}
