//! How a key can be set without editing a file, as far as the code that loads the configuration shows.

use super::{Config, Override};
use crate::index::{Access, Index, SymbolRef};
use crate::knowledge::config::{COMMAND_LINE_PARSERS, is_loader};

pub fn find_overrides(index: &Index, config: &mut Config) {
    let loaders = index.files.ids().filter(|&file| {
        !index[file].is_test && index.module(file).imports.iter().any(|import| is_loader(&import.module))
    });
    for file in loaders {
        let module = index.module(file);
        let function_at = |expr: crate::model::ExprId| Some(SymbolRef { file, id: module.owner_of(expr)? });
        let is_parser = |name: &str| COMMAND_LINE_PARSERS.contains(&name);
        let parsers = module.calls.iter().filter(|call| index.external(file, call.callee).is_some_and(is_parser));
        let command_line =
            parsers.filter_map(|call| Some(Override { function: function_at(call.expr)?, environment_prefix: None }));
        let environment =
            index.environment(file).into_iter().filter(|found| found.access == Access::Read).filter_map(|found| {
                let (prefix, field) =
                    found.name.split_once('{').filter(|(prefix, field)| !prefix.is_empty() && !field.contains('{'))?;
                let environment_prefix = Some(field.ends_with(".upper()}").then(|| prefix.to_owned())?);
                Some(Override { function: function_at(found.expr)?, environment_prefix })
            });
        let found: Vec<Override> = command_line.take(1).chain(environment.take(1)).collect();
        // With a schema, the loader is the module that instantiates it. Without one, there must be only one base file.
        let only_file = config.families.iter().filter(|family| family.base.is_some() && family.is_read).count() == 1;
        let loaded = config.families.iter_mut().find(|family| match (family.loader, family.schema) {
            (Some(loader), _) if loader.file() == file => true,
            _ if let Some(app) = &family.app => app.sources.iter().any(|(user, _)| *user == file),
            (_, Some(schema)) => index.calls_of(schema).any(|call| call.file == file),
            _ => only_file && family.is_read,
        });
        if let Some(family) = loaded.filter(|family| family.overrides.is_empty()) {
            family.overrides = found;
        }
    }
}
