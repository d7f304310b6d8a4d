//! FastAPI's and Flask's routes: a decorator or a call on a router, under the prefixes with which that is mounted.

use super::text::text_of;
use super::{DEEPEST_MOUNT, HttpRoute, guards};
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;

const ROUTER_CLASSES: [&str; 5] = ["FastAPI", "APIRouter", "Flask", "Blueprint", "Quart"];
pub const VERBS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

/// The call that makes a router or an application.
type Router = (FileId, ExprId);

/// A call that mounts a router on `parent`.
struct Mount<'i> {
    file: FileId,
    call: &'i Call,
    parent: Router,
}

/// What the routers above a route give it.
#[derive(Clone, Default)]
struct Prefix {
    path: String,
    dependencies: Vec<(FileId, ExprId)>,
}

pub fn find(index: &Index, files: &[FileId]) -> Vec<HttpRoute> {
    let calls = |file: FileId| {
        let module = index.module(file);
        module.calls.iter().filter_map(move |call| Some((file, call, module.as_attribute(call.callee)?)))
    };
    let mount = |(file, call, (object, method)): (FileId, _, (ExprId, &str))| {
        let child = match method {
            "include_router" | "register_blueprint" => index.module(file).arg(call, 0, "router"),
            "mount" => index.module(file).arg(call, 1, "app"),
            _ => None,
        }?;
        (!index[file].is_test)
            .then(|| (index.origin(file, child), Mount { file, call, parent: index.origin(file, object) }))
    };
    let mounts = grouped(files.iter().copied().flat_map(calls).filter_map(mount));
    let mut found = Vec::new();
    for (file, call, (object, method)) in files.iter().copied().flat_map(calls) {
        let Some(route) = declared(index, file, call, method).filter(|_| is_router(index, file, object)) else {
            continue;
        };
        let router = index.origin(file, object);
        let name = route.name.as_ref().map(|name| chain(blueprint_name(index, router), [&**name]).join("."));
        for Prefix { path, dependencies } in prefixes(index, &mounts, router, 0) {
            let path =
                format!("{}{}", if route.path.is_empty() { &path } else { path.trim_end_matches('/') }, route.path);
            let dependencies = [dependencies, route.dependencies.clone()].concat();
            found.push(HttpRoute { path, dependencies, name: name.clone(), ..route.clone() });
        }
    }
    found
}

fn is_router(index: &Index, file: FileId, object: ExprId) -> bool {
    let is_known = |name: &str| ROUTER_CLASSES.contains(&short_name(name));
    let is_one = |value: &Value| match value {
        Value::Made(class) => is_known(class),
        Value::Instance(class) => {
            chain(index.classes_above(*class).map(|it| &*index[it].name), index.external_bases(*class)).any(is_known)
        }
        _ => false,
    };
    index.meaning(file, object).iter().any(is_one)
}

fn blueprint_name(index: &Index, (file, made): Router) -> Option<&str> {
    let module = index.module(file);
    let call = module.as_call(made).filter(|call| module.last_name(call.callee) == Some("Blueprint"))?;
    index.constant_text(file, module.arg(call, 0, "name")?)
}

fn is_route_method(method: &str) -> bool {
    VERBS.contains(&method) || matches!(method, "route" | "api_route" | "websocket" | "add_url_rule" | "add_api_route")
}

/// The route that a call of a router's `method` declares, without any prefix.
fn declared(index: &Index, file: FileId, call: &Call, method: &str) -> Option<HttpRoute> {
    let module = index.module(file);
    let path = Some(call)
        .filter(|_| is_route_method(method))
        .and_then(|call| module.arg(call, 0, "path").or(module.keyword_arg(call, "rule")))?;
    let given = match method {
        "add_url_rule" => module.arg(call, 2, "view_func"),
        "add_api_route" => module.arg(call, 1, "endpoint"),
        _ => None,
    };
    let decorated = || {
        let next =
            module.symbols.partition_point(|symbol| symbol.span.start <= module.start_of(call.expr)).checked_sub(1)?;
        module.symbols[next]
            .decorators
            .contains(&call.expr)
            .then_some(SymbolRef { file, id: SymbolId::new(next as u32) })
    };
    let class_view =
        |view: ExprId| module.as_attribute(module.as_call(view)?.callee).filter(|(_, name)| *name == "as_view");
    let function =
        given.map_or_else(decorated, |view| index.symbol(file, class_view(view).map_or(view, |(class, _)| class)));
    let written = function.filter(|&it| index[it].is_local).map(|it| index[it].short_name().to_owned());
    let written = written.or(given.filter(|_| function.is_none()).map(|view| module.quote(view)));
    let listed = module.keyword_arg(call, "methods").map(|list| index.origin(file, list));
    let listed = listed.map(|(file, list)| {
        index.module(file).one_or_many(list).into_iter().map(|it| text_of(index, file, it).to_uppercase()).collect()
    });
    let usual = if VERBS.contains(&method) || method == "websocket" { method.to_uppercase() } else { "GET".to_owned() };
    // The router gets the function before the decorators above it apply.
    let is_route = |decorator: ExprId| {
        module.last_name(module.without_call(decorator)).is_some_and(is_route_method)
            || (given.is_none() && module.start_of(decorator) < module.start_of(call.expr))
    };
    let of_handler = function
        .into_iter()
        .flat_map(|it| chain(guards(index, it, |expr| it.file == file && is_route(expr)), injected(index, it)));
    let endpoint = module.keyword_arg(call, "endpoint").and_then(|name| module.plain_text(name));
    (function.is_some() || written.is_some()).then(|| HttpRoute {
        is_ordered: !module.imports.iter().any(|it| it.module.starts_with("flask") || it.module.starts_with("quart"))
            && !matches!(method, "route" | "add_url_rule"),
        methods: listed.unwrap_or_else(|| Vec::from_iter(given.and_then(class_view).is_none().then_some(usual))),
        path: text_of(index, file, path),
        name: endpoint.or(function.map(|it| index[it].short_name())).map(str::to_owned),
        file,
        handler: function.and_then(|it| {
            Some(SymbolRef {
                id: index.module(it.file).nesting(Some(it.id)).find(|&id| !index.module(it.file)[id].is_local)?,
                ..it
            })
        }),
        written,
        dependencies: listed_dependencies(index, file, call).into_iter().chain(of_handler).collect(),
    })
}

/// What each `Depends(…)` in `expr` is given, looking through an alias such as `User = Annotated[…]`.
fn depended_on(index: &Index, file: FileId, expr: ExprId) -> Vec<(FileId, ExprId)> {
    let (file, expr) = index.origin(file, expr);
    let module = index.module(file);
    let calls = module.subtree(expr).filter_map(|part| module.as_call(part));
    let markers = calls.filter(|call| matches!(module.last_name(call.callee), Some("Depends" | "Security")));
    markers.filter_map(|call| Some((file, module.arg(call, 0, "dependency")?))).collect()
}

fn injected(index: &Index, handler: SymbolRef) -> Vec<(FileId, ExprId)> {
    let written = index[handler].params.iter().flat_map(|param| chain(param.annotation, param.default));
    written.flat_map(|expr| depended_on(index, handler.file, expr)).collect()
}

fn listed_dependencies(index: &Index, file: FileId, call: &Call) -> Vec<(FileId, ExprId)> {
    index.module(file).keyword_arg(call, "dependencies").map(|list| depended_on(index, file, list)).unwrap_or_default()
}

/// One for each way in which `router` is mounted.
fn prefixes(index: &Index, mounts: &IndexMap<Router, Vec<Mount>>, router: Router, depth: usize) -> Vec<Prefix> {
    let path = |file: FileId, call: &Call, keyword: &str| {
        Some(text_of(index, file, index.module(file).keyword_arg(call, keyword)?))
    };
    let made = index.module(router.0).as_call(router.1);
    let own = made
        .and_then(|call| path(router.0, call, "prefix").or_else(|| path(router.0, call, "url_prefix")))
        .unwrap_or_default();
    let dependencies = made.map(|call| listed_dependencies(index, router.0, call)).unwrap_or_default();
    let Some(all) = mounts.get(&router).filter(|_| depth < DEEPEST_MOUNT) else {
        return vec![Prefix { path: own, dependencies }];
    };
    let below = |&Mount { file, call, parent }: &Mount| {
        // Flask's `url_prefix` replaces the blueprint's own, and FastAPI's `prefix` goes before the router's.
        let module = index.module(file);
        let place = module.arg(call, 0, "path").filter(|_| module.last_name(call.callee) == Some("mount"));
        let outer = place.map(|place| text_of(index, file, place)).or_else(|| path(file, call, "prefix"));
        let added = path(file, call, "url_prefix").unwrap_or_else(|| outer.unwrap_or_default() + &own);
        let extended = |outer: Prefix| Prefix {
            path: outer.path.trim_end_matches('/').to_owned() + &added,
            dependencies: [outer.dependencies, listed_dependencies(index, file, call), dependencies.clone()].concat(),
        };
        prefixes(index, mounts, parent, depth + 1).into_iter().map(extended).collect_vec()
    };
    all.iter().flat_map(below).unique_by(|prefix| prefix.path.clone()).take(4).collect()
}
