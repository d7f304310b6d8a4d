//! Examples in Python: the imports that they need, whether they run, and doctests.

use crate::facts::examples::{CallExample, FileRole, Slice};
use crate::facts::prelude::*;
use crate::index::Location;

pub fn slice<'c>(cx: &Context<'c>, call: &Use) -> CallExample<'c> {
    let slice = Slice::new(cx.index, call, bind);
    let is_runnable = slice.unbound.is_empty() && !slice.is_doubtful && stands_alone(&slice) == Some(true);
    let last = slice.assignment().filter(|statement| slice.assigns_to_names(statement));
    slice.into_example(cx, last, is_runnable)
}

/// Binds built-in names, imported ones, and the top-level definitions of a module that can be imported.
fn bind(slice: &mut Slice, name: ExprId, _: Span) -> Option<bool> {
    let (module, source) = (slice.module, &slice.index[slice.call.file]);
    let is_plain = |part: &str| part != "__main__" && part.chars().all(is_name_char);
    let is_importable = |binding: &Binding| {
        binding.symbol.is_some_and(|id| module[id].parent.is_none())
            && module.conditions(binding.block).is_empty()
            && !source.is_test
            && source.name.split('.').all(is_plain)
    };
    let bindings = module.reaching(name);
    let import_of = |binding: &&Binding| if let Source::Import(import) = binding.source { Some(import) } else { None };
    match (&bindings[..], bindings.iter().map(import_of).collect::<Option<Vec<_>>>()) {
        ([], _) => Some(slice.index.external(slice.call.file, name).is_some() && module.source(name) != "super"),
        (_, Some(imports)) => Some(imports.into_iter().all(|import| add_import(slice, import))),
        ([binding], _) if is_importable(binding) && slice.function().is_some() => {
            slice.imports.insert(format!("from {} import {}", source.name, module.source(name)));
            Some(true)
        }
        _ => None,
    }
}

/// Returns false if the imported module is missing.
fn add_import(slice: &mut Slice, id: ImportId) -> bool {
    let (index, file, import) = (slice.index, slice.call.file, &slice.module[id]);
    let (location, _) = &index[file].imported[id.0 as usize];
    let modules = index
        .import_meaning(file, id)
        .iter()
        .filter_map(|value| if let Value::Module(file) = *value { Some(file) } else { None });
    slice.is_doubtful |= !slice.module.conditions(import.block).is_empty()
        || chain(location.file(), modules).any(|file| index[file].is_test);
    let from = match location {
        Location::Missing => return false,
        Location::File(file) if import.level > 0 => index[*file].name.clone(),
        Location::Folder(folder) if import.level > 0 => {
            index.files.layout.module_name(&paths::join(folder, "__init__.py"))
        }
        _ => import.module.clone(),
    };
    let alias = prefixed(" as ", import.alias.as_ref());
    let line = import.name.as_ref().map_or(format!("import {from}"), |name| format!("from {from} import {name}"));
    slice.imports.insert(line + &alias);
    true
}

/// Whether the call would behave the same with only the slice before it. None if it is in no function.
fn stands_alone(slice: &Slice) -> Option<bool> {
    let (index, module, Use { file, expr, .. }) = (slice.index, slice.module, slice.call);
    let statement = module.statement_of(expr)?;
    let function = Some(&module[slice.function()?]).filter(|found| found.kind.is_function() && !found.is_local)?;
    let is_unconditional = module.enclosing_in_body(module[expr].block).next().is_none();
    // Decorators patch and skip, and fixtures and `setUp` set up state that the call may need.
    let is_prepared = !function.decorators.is_empty()
        || !function.explicit_params().is_empty()
        || function.parent.is_some_and(|id| crate::testing::has_setup(index, SymbolRef { file, id }));
    let is_known_to_run = match FileRole::of(index, file) {
        FileRole::Test => function.short_name().starts_with("test"),
        role => role == FileRole::Example,
    };
    let is_harmless = |other: &Statement| {
        let text = module.slice(other.span);
        let touches = |part: ExprId| {
            other.span.contains(module[part].span)
                && module.as_variable(part).is_some_and(|variable| slice.variables.contains(&variable))
        };
        let only_looks = matches!(other.kind, StatementKind::Assert { .. }) || text.starts_with("self.assert");
        let assigns_name =
            other.kind == StatementKind::Assignment && !text.split('=').next().unwrap_or_default().contains(['.', '[']);
        slice.set_up.contains_key(&other.span.start)
            || Some(other.span) == function.doc_span
            || other.kind == StatementKind::Import
            || ((only_looks || assigns_name) && !function.expr_ids().any(touches))
    };
    let earlier = module.statements_in(Span { end: statement.span.start, ..function.span });
    Some(is_unconditional && is_known_to_run && !is_prepared && earlier.iter().all(is_harmless))
}

/// The statements of the first doctest, without prompts and output.
pub fn doctest<'c>(cx: &Context<'c>) -> Option<(Option<SymbolName<'c>>, String)> {
    let of_symbols = cx.ranked.iter().map(|&symbol| (&cx.index[symbol].doc, Some(symbol)));
    once((&cx.module.doc, None)).chain(of_symbols).find_map(|(doc, symbol)| {
        let rest = doc.as_ref()?.lines().map(str::trim_start).skip_while(|line| !line.starts_with(">>>"));
        let lines = rest.take_while(|line| !line.is_empty());
        let statements: Vec<&str> =
            lines.filter_map(|line| line.strip_prefix(">>> ").or(line.strip_prefix("... "))).collect();
        let code = statements.join("\n");
        let is_fit = statements.len() <= 20 && code.contains('(') && crate::analyze::python::is_valid(&code);
        is_fit.then(|| (symbol.map(|symbol| cx.name(symbol)), code))
    })
}
