//! An HTTP route, with what handles it and what runs first.

use crate::facts::prelude::*;
use crate::index::HttpRoute;

#[derive(Serialize)]
pub struct RouteFacts<'c> {
    /// Empty if it takes any.
    pub methods: &'c [String],
    pub path: &'c str,
    pub handler: Option<SymbolName<'c>>,
    /// The handler as written, if it is nested in `handler` or lies outside the repository.
    pub written: Option<&'c str>,
    pub dependencies: Vec<Named<'c>>,
}

impl<'c> RouteFacts<'c> {
    pub(super) fn new(code: &'c Codebase, route: &'c HttpRoute) -> Self {
        let named = |&(file, expr): &(FileId, ExprId)| {
            let module = code.index.module(file);
            let symbol = code.index.symbol(file, module.without_call(expr)).filter(|&it| !code.index[it].is_local);
            Named { code: module.quote(expr), symbol: symbol.map(|symbol| code.name(symbol)) }
        };
        RouteFacts {
            methods: &route.methods,
            path: &route.path,
            handler: route.handler.map(|handler| code.name(handler)),
            written: route.written.as_deref(),
            dependencies: route.dependencies.iter().map(named).unique_by(|it| it.code.clone()).collect(),
        }
    }
}
