//! Which handler each request in a test gets to.

use super::HttpRoute;
use super::routers::VERBS;
use super::text::{assigned, text_of};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;

pub fn find(
    index: &Index,
    tests: impl Iterator<Item = FileId>,
    routes: &[HttpRoute],
) -> FxHashMap<SymbolRef, Vec<(ExprId, SymbolRef)>> {
    let requests = tests.flat_map(|file| {
        index.module(file).calls.iter().filter_map(move |call| {
            let holder = SymbolRef { file, id: index.module(file).owner_of(call.expr)? };
            Some((holder, (call.expr, handler(index, file, call, routes)?)))
        })
    });
    grouped(requests).into_iter().collect()
}

/// None unless one handler fits best.
fn handler(index: &Index, file: FileId, call: &Call, routes: &[HttpRoute]) -> Option<SymbolRef> {
    let module = index.module(file);
    let (_, verb) = module.as_attribute(call.callee)?;
    // WebTest has `post_json` and the like.
    let verb = verb.trim_end_matches("_json");
    let verb =
        if verb == "websocket_connect" { "websocket" } else { VERBS.into_iter().find(|known| *known == verb)? };
    let address = module.arg(call, 0, "url").or(module.keyword_arg(call, "path"))?;
    let (holder, value) = assigned(index, file, address);
    let is_by_name = |call: &&Call| {
        matches!(
            index.module(holder).last_name(call.callee),
            Some("reverse" | "reverse_lazy" | "url_for" | "url_path_for")
        )
    };
    let name = index
        .module(holder)
        .as_call(value)
        .filter(is_by_name)
        .and_then(|call| index.constant_text(holder, call.args.first()?.value));
    let path = Some(text_of(index, file, address)).filter(|path| name.is_some() || path.starts_with('/'))?;
    let fit = |route: &HttpRoute| {
        let takes_verb =
            route.methods.is_empty() || route.methods.iter().any(|method| method.eq_ignore_ascii_case(verb));
        let literals = if name.is_some() {
            (route.name.as_deref() == name).then_some(0)
        } else {
            matching_literals(&route.path, &path)
        };
        // Of several applications in one repository, a test requests the nearest.
        let nearness =
            index[route.file].path.split('/').zip(index[file].path.split('/')).take_while(|(a, b)| a == b).count();
        Some((literals.filter(|_| takes_verb)?, nearness))
    };
    let fitting = routes.iter().filter_map(|route| Some((fit(route)?, route))).collect_vec();
    // A typed converter, or the lack of a closing slash, lets the address pass to a later route.
    let takes_all = |route: &HttpRoute| {
        route.is_ordered
            && name.is_none()
            && !route.path.contains(['<', ':'])
            && route.path.ends_with('/') == path.ends_with('/')
    };
    let is_shadowed = |at: usize| fitting[..at].iter().any(|(_, it)| takes_all(it) && it.file == fitting[at].1.file);
    let best = (0..fitting.len()).filter(|&at| !is_shadowed(at)).map(|at| fitting[at]).max_set_by_key(|(fit, _)| *fit);
    best.into_iter().map(|(_, route)| route.handler.filter(|_| route.written.is_none())).all_equal_value().ok()?
}

/// How many fixed segments of `route` the address has, if it fits the route.
fn matching_literals(route: &str, address: &str) -> Option<usize> {
    let address = address.split(['?', '#']).next()?;
    let mut literals = usize::from(route.ends_with('/') == address.ends_with('/'));
    let mut given = address.trim_matches('/').split('/');
    for wanted in route.trim_matches('/').split('/') {
        let segment = given.next()?;
        if wanted.starts_with("<path:") || wanted.ends_with(":path}") {
            return Some(literals);
        }
        let is_fixed = !wanted.contains(['{', '<']);
        let is_number = || segment.contains('{') || segment.parse::<u64>().is_ok();
        if if is_fixed {
            segment != wanted
        } else {
            segment.is_empty() || (wanted.starts_with("<int:") && !is_number())
        } {
            return None;
        }
        literals += 2 * usize::from(is_fixed);
    }
    given.next().is_none().then_some(literals)
}
