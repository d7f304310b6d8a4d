//! Flask's `app.config`: the keys that the code gives it.

use super::{Family, Loader};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::config::{is_flask_config, is_flask_key};
use crate::model::*;
use crate::prelude::*;

/// One family for all applications, since `current_app` may be any of them.
pub fn find_family(index: &Index) -> Option<Family> {
    let mut family = Family::default();
    let uses_flask =
        |&file: &FileId| index.module(file).imports.iter().any(|import| import.module.starts_with("flask"));
    for file in index.files.ids_without_tests().filter(uses_flask) {
        let module = index.module(file);
        for config in module.expr_ids().filter(|&expr| index.external(file, expr).is_some_and(is_flask_config)) {
            family.sources.push((file, config));
            let given = given_keys(index, file, config);
            if !given.is_empty() && family.loader.is_none() {
                let app = || {
                    index
                        .meaning(file, module.as_attribute(config)?.0)
                        .iter()
                        .find_map(Value::named)
                        .map(Loader::Variable)
                };
                family.loader = module.owner_of(config).map(|id| Loader::Function(SymbolRef { file, id })).or_else(app);
            }
            let is_certain = module.conditions(module[config].block).is_empty();
            for (name, value) in given.into_iter().filter(|(name, _)| is_flask_key(name)) {
                let key = family.keys.entry(name.to_owned()).or_default();
                key.assigned = key.assigned.filter(|_| !is_certain).or(Some(value));
            }
        }
    }
    family.is_flask = true;
    Some(family).filter(|family| !family.keys.is_empty())
}

/// What the statement around `config` puts into it, each key with its value.
fn given_keys(index: &Index, file: FileId, config: ExprId) -> Vec<(&str, (FileId, ExprId))> {
    let module = index.module(file);
    let Some(outer) = module[config].parent else { return Vec::new() };
    let here = |(name, value)| (name, (file, value));
    match (module[outer].kind, module.call_of(outer), module.last_name(outer)) {
        (ExprKind::Index { key, .. }, ..) if module.is_target(outer) => {
            let value = module.writes.iter().find(|write| write.target == outer).and_then(|write| write.value);
            module.plain_text(key).zip(value).map(here).into_iter().collect()
        }
        (_, Some(call), Some("setdefault")) => module
            .arg(call, 0, "")
            .and_then(|key| module.plain_text(key))
            .zip(module.arg(call, 1, ""))
            .map(here)
            .into_iter()
            .collect(),
        (_, Some(call), Some("update" | "from_mapping")) => {
            let of_argument = |arg: &Argument| {
                arg.keyword
                    .map_or_else(|| module.entries(arg.value), |keyword| vec![(module.slice(keyword), arg.value)])
            };
            call.args.iter().flat_map(of_argument).map(here).collect()
        }
        (_, Some(call), Some("from_object" | "from_pyfile")) => {
            let members = module.arg(call, 0, "").map(|source| members_of(index, file, source)).unwrap_or_default();
            members
                .into_iter()
                .filter_map(|member| Some((index[member].short_name(), (member.file, index[member].value?))))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The variables of the class or module that `source` is or names, inherited ones first.
fn members_of(index: &Index, file: FileId, source: ExprId) -> Vec<SymbolRef> {
    let (module, folder) = (index.module(file), paths::parent(&index[file].path));
    // A factory takes the class as a parameter, and most runs leave it at its default.
    let parameter = module.as_variable(source).and_then(|variable| module.as_param(variable));
    let source = parameter.and_then(|(function, at)| module[function].params[at].default).unwrap_or(source);
    let text = index.constant_text(file, source);
    let by_text = text
        .and_then(|text| index.files.find(&paths::resolve(folder, text)).or(index.files.module_named(folder, text)));
    let whole = index
        .meaning(file, source)
        .iter()
        .find_map(|value| if let Value::Module(file) = value { Some(*file) } else { None });
    if let Some(whole) = whole.or(by_text) {
        return index.symbols(whole).filter(|&symbol| index[symbol].parent.is_none()).collect();
    }
    // Of a table of classes, only what all inherit is sure to be there.
    let (home, table) = index.origin(file, module.without_subscript(module.without_call(source)));
    let options =
        index.module(home).entries(table).into_iter().filter_map(|(_, class)| index.symbol(home, class)).collect_vec();
    let shared = || {
        index
            .classes_above(*options.first()?)
            .find(|base| options.iter().all(|&class| index.classes_above(class).contains(base)))
    };
    let named = || super::hydra::target_named(index, folder, &text?.replace(':', "."));
    let class = index.symbol(file, module.without_call(source)).or_else(named).or_else(shared);
    class
        .into_iter()
        .flat_map(|class| index.classes_above(class).rev())
        .flat_map(|holder| index.files.members(holder))
        .collect()
}
