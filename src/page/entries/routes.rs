//! HTTP routes: in a table of a module or of the repository, and in the entry of a handler.

use crate::model::SymbolId;
use crate::page::prelude::*;

fn title(route: &RouteFacts) -> String {
    code(&chain(non_empty(route.methods.join(", ")).as_deref(), [route.path]).join(" "))
}

pub fn table(link: &Linker, routes: &[RouteFacts], limit: usize) -> Option<Table> {
    let row = |route: &RouteFacts| {
        let handler =
            chain(route.written.map(|written| short_code(written, 60)), route.handler.map(|it| link.symbol(it)));
        [title(route), handler.format(" in ").to_string()]
    };
    Table::new(["Route", "Handler"], routes.iter().map(row).unique(), limit)
}

pub fn points(page: &Page, id: SymbolId) -> Vec<String> {
    let own =
        page.facts.overview.routes.iter().filter(|it| it.written.is_none() && it.handler == Some(page.facts[id].name));
    let dependency = |Named { code, symbol }: &Named| {
        symbol.map_or_else(|| short_code(code, 60), |symbol| page.link.symbol_as(&shortened(code, 60), symbol))
    };
    let by_dependencies = grouped(own.map(|route| (listed(route.dependencies.iter().map(dependency)), title(route))));
    let point = |(dependencies, titles): (String, Vec<String>)| {
        format!("**Serves** {}{}.", listed(titles.into_iter().unique()), prefixed(", behind ", non_empty(dependencies)))
    };
    by_dependencies.into_iter().map(point).collect()
}
