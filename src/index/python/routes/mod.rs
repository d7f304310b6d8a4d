//! The HTTP routes of FastAPI, Flask and Django, with their full paths, and the test code that requests them.

mod django;
mod requests;
mod routers;
mod text;

use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;

/// Routers and URL lists are followed this deep, which also ends a cycle.
const DEEPEST_MOUNT: usize = 8;

#[derive(Clone)]
pub struct HttpRoute {
    /// In capitals. Empty if the route takes any.
    pub methods: Vec<String>,
    /// A part that is not known stands as code in braces.
    pub path: String,
    /// What `reverse` or `url_for` knows it by.
    pub name: Option<String>,
    /// The first route that fits an address takes it, and not the one that fits best, as in Flask.
    pub is_ordered: bool,
    /// Where it is declared.
    pub file: FileId,
    /// For a nested function, the definition around it.
    pub handler: Option<SymbolRef>,
    /// The handler as written, unless `handler` is that very function or class.
    pub written: Option<String>,
    /// What runs before the handler: its `Depends`, those of its routers, and its other decorators.
    pub dependencies: Vec<(FileId, ExprId)>,
}

pub struct Routes {
    /// Those outside tests, by file and position.
    pub all: Vec<HttpRoute>,
    /// By the test code that makes it, each request with its handler.
    requests: FxHashMap<SymbolRef, Vec<(ExprId, SymbolRef)>>,
}

impl Routes {
    pub fn requested_by(&self, test_code: SymbolRef) -> impl Iterator<Item = (ExprId, SymbolRef)> {
        self.requests.get(&test_code).into_iter().flatten().copied()
    }
}

impl Index {
    pub fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| {
            let python = self.files.ids().filter(|&file| self.module(file).language == Language::Python).collect_vec();
            let is_framework = |import: &Import| {
                ["fastapi", "flask", "django", "quart"].contains(&import.module.split('.').next().unwrap_or_default())
            };
            let files = Some(python)
                .filter(|all| all.iter().any(|&it| self.module(it).imports.iter().any(is_framework)))
                .unwrap_or_default();
            let all = chain(routers::find(self, &files), django::find(self, &files));
            let (of_tests, all): (Vec<_>, Vec<_>) = all.partition(|route| self[route.file].is_test);
            // A test that builds an application of its own requests that one.
            let tests = files
                .into_iter()
                .filter(|&file| self[file].is_test && !all.is_empty() && of_tests.iter().all(|it| it.file != file));
            Routes { requests: requests::find(self, tests, &all), all }
        })
    }
}

/// The decorators of a handler, other than those that make it a route or a method.
fn guards(index: &Index, handler: SymbolRef, is_route: impl Fn(ExprId) -> bool) -> Vec<(FileId, ExprId)> {
    let module = index.module(handler.file);
    let others = index[handler]
        .decorators
        .iter()
        .filter(|&&it| !is_route(it) && !matches!(module.source(it), "staticmethod" | "classmethod"));
    others.map(|&decorator| (handler.file, decorator)).collect()
}
