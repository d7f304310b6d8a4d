//! The names and fingerprints by which a recording refers to the definitions of one file.

use crate::model::*;
use crate::prelude::*;

pub(super) struct Definitions<'m> {
    module: &'m Module,
    /// In source order, local ones included.
    by_name: IndexMap<&'m str, Vec<SymbolId>>,
    code: IndexMap<String, Vec<String>>,
}

impl<'m> Definitions<'m> {
    pub fn new(module: &'m Module) -> Self {
        let defined = module.symbol_ids().filter(|&id| module[id].kind.is_definition() && !module[id].is_overload);
        Definitions {
            module,
            by_name: grouped(defined.map(|id| (&*module[id].name, id))),
            code: grouped(module.fingerprints().into_iter().map(|part| (part.name, part.code))),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = SymbolId> {
        self.by_name.values().flatten().copied()
    }

    /// None stands for the module.
    pub fn name(&self, symbol: Option<SymbolId>) -> String {
        let Some(id) = symbol else { return String::new() };
        let name = &*self.module[id].name;
        let position = self.by_name.get(name).and_then(|all| all.iter().position(|&other| other == id));
        name.to_owned() + &prefixed("#", position.filter(|&at| at > 0).map(|at| at + 1))
    }

    pub fn find(&self, name: &str) -> Option<SymbolId> {
        let (name, number) = name.split_once('#').unwrap_or((name, "1"));
        self.by_name.get(name)?.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
    }

    /// A nested function has that of the definition around it. Comments and docstrings do not count.
    pub fn fingerprint(&self, symbol: Option<SymbolId>) -> String {
        let owner = self.module.nesting(symbol).find(|&id| !self.module[id].is_local);
        let parts = self.code.get(owner.map_or("", |id| &self.module[id].name));
        hash_digits(&parts.into_iter().flatten().join(""), 8)
    }
}

/// The places that give a value to a variable of `function`, in source order.
pub fn bindings_of<'m>(module: &'m Module, function: SymbolId, name: &str) -> Option<&'m [Binding]> {
    let mut variables = module[function].expr_ids().filter_map(|expr| module.as_variable(expr)).map(|id| &module[id]);
    variables
        .find(|it| module.slice(it.name) == name && Some(it.scope) == module[function].body)
        .map(|it| &it.bindings[..])
}
