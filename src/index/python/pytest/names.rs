//! The functions and classes in a loaded module's namespace, where pytest looks for tests and fixtures.

use crate::index::{FileId, Files, SymbolRef};
use crate::model::*;
use crate::prelude::*;

/// How many imports and aliases to follow in a row.
const LONGEST_CHAIN: usize = 8;

pub struct ModuleMember<'f> {
    pub name: &'f str,

    pub definition: SymbolRef,
}

/// What `file` defines or imports.
pub fn module_members(files: &Files, file: FileId) -> Vec<ModuleMember<'_>> {
    let mut members = Vec::new();
    add_members(files, file, &|_| true, &mut vec![file], &mut members);
    let module = files.module(file);
    let deleted = module
        .writes
        .iter()
        .filter(|write| write.kind == WriteKind::Delete && module[write.target].block == MODULE_BLOCK);
    let mut seen: FxHashSet<&str> = deleted.map(|write| module.source(write.target)).collect();
    members.retain(|member| seen.insert(member.name));
    members
}

fn add_members<'f>(
    files: &'f Files,
    file: FileId,
    is_wanted: &dyn Fn(&str) -> bool,
    seen: &mut Vec<FileId>,
    members: &mut Vec<ModuleMember<'f>>,
) {
    let module = files.module(file);
    for id in (0..module.variables.len() as u32).map(VariableId::new).filter(|&id| module[id].scope == MODULE_BLOCK) {
        let name = module.slice(module[id].name);
        let definition = is_wanted(name).then(|| definition_of(files, file, id, 0)).flatten();
        members.extend(definition.map(|definition| ModuleMember { name, definition }));
    }
    for &from in files[file].wildcards.iter().rev() {
        if !seen.contains(&from) {
            seen.push(from);
            add_members(files, from, &|name| is_wanted(name) && files.may_export(from, name), seen, members);
        }
    }
}

fn definition_of(files: &Files, file: FileId, variable: VariableId, depth: usize) -> Option<SymbolRef> {
    let module = files.module(file);
    let runs_on_import =
        |binding: &&Binding| !module.is_for_type_checkers(binding.block) && !module.is_in_main_block(binding.block);
    let binding =
        module.final_bindings(variable).into_iter().rfind(runs_on_import).filter(|_| depth < LONGEST_CHAIN)?;
    match binding.source {
        Source::Definition => Some(SymbolRef { file, id: binding.symbol? }),
        Source::Value { value: Some(value), .. } => definition_of(files, file, module.as_variable(value)?, depth + 1),
        Source::Import(id) => {
            let from = files[file].imported[id.index()].0.file()?;
            definition_named(files, from, module[id].name.as_deref()?, depth + 1)
        }
        _ => None,
    }
}

fn definition_named(files: &Files, file: FileId, name: &str, depth: usize) -> Option<SymbolRef> {
    match files[file].variable(MODULE_BLOCK, name) {
        Some(variable) => definition_of(files, file, variable, depth),
        None if depth >= LONGEST_CHAIN => None,
        None => {
            let mut sources = files[file].wildcards.iter().rev().filter(|&&from| files.may_export(from, name));
            sources.find_map(|&from| definition_named(files, from, name, depth + 1))
        }
    }
}
