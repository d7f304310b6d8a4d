//! Describes how a function acts as a method.

use super::*;

pub(super) fn describe(module: &Module, function: SymbolId) -> Method {
    let symbol = &module[function];
    Method {
        class: symbol.parent.filter(|_| symbol.explicit_params().len() < symbol.params.len()),
        takes_class: symbol.receiver == Receiver::Class,
        binding: (symbol.kind == SymbolKind::Method).then_some(symbol.receiver),
        names_self: symbol.params.first().is_some_and(|first| first.name == "self"),
        is_getattr: symbol.name.ends_with(".__getattr__"),
        is_init_subclass: symbol.short_name() == "__init_subclass__",
        type_parameter: type_parameter(module, symbol),
    }
}

/// The position of `T`, for a method that returns `T` in `class Box(Generic[T])`.
fn type_parameter(module: &Module, method: &Symbol) -> Option<u8> {
    let returned = module.source(method.annotation?).trim_end_matches(" | None");
    let (_, parameters) = module.slice(module[method.parent?].header).split_once('[')?;
    parameters.split(']').next()?.split(',').position(|name| name.trim() == returned)?.try_into().ok()
}
