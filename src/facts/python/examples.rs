//! Calls in Python as examples: the imports that they need, and whether they run.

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
        ([], _) => Some(slice.index.external(slice.call.file, name).is_some()),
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
    let Some((line, is_doubtful)) = import_line(slice.index, slice.call.file, id) else { return false };
    slice.is_doubtful |= is_doubtful;
    slice.imports.insert(line);
    true
}

/// An import as another file would write it, and whether it may fail there. None if the module is missing.
pub fn import_line(index: &Index, file: FileId, id: ImportId) -> Option<(String, bool)> {
    let import = &index.module(file)[id];
    let (location, _) = &index[file].imported[id.index()];
    let modules = index
        .import_meaning(file, id)
        .iter()
        .filter_map(|value| if let Value::Module(file) = *value { Some(file) } else { None });
    // An example project has to be installed first.
    let is_apart = |file: FileId| index[file].is_test || FileRole::of(index, file) == FileRole::Example;
    let is_doubtful =
        !index.module(file).conditions(import.block).is_empty() || chain(location.file(), modules).any(is_apart);
    let from = match location {
        Location::Missing => return None,
        Location::File(file) if import.level > 0 => index[*file].name.clone(),
        Location::Folder(folder) if import.level > 0 => {
            index.files.layout.module_name(&paths::join(folder, "__init__.py"))
        }
        _ => import.module.clone(),
    };
    let alias = prefixed(" as ", import.alias.as_ref());
    let line = import.name.as_ref().map_or(format!("import {from}"), |name| format!("from {from} import {name}"));
    Some((line + &alias, is_doubtful))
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
