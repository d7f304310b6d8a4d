//! Django's routes: `urlpatterns`, followed through `include`.

use super::text::text_of;
use super::{DEEPEST_MOUNT, HttpRoute, guards};
use crate::index::{FileId, Index, Value};
use crate::model::*;
use crate::prelude::*;

/// Lists that include each other many times over are followed only this far.
const MOST_STEPS: usize = 100_000;

struct Walk<'i> {
    index: &'i Index,
    included: FxHashSet<FileId>,
    found: Vec<HttpRoute>,
    steps: usize,
}

/// Where in the tree of includes a list stands.
#[derive(Clone)]
struct Position {
    path: String,
    /// Each followed by a colon.
    namespaces: String,
    depth: usize,
}

pub fn find(index: &Index, files: &[FileId]) -> Vec<HttpRoute> {
    let mut walk = Walk { index, included: FxHashSet::default(), found: Vec::new(), steps: 0 };
    let mut by_start = Vec::new();
    for &file in files.iter().filter(|&&file| index[file].variable(MODULE_BLOCK, "urlpatterns").is_some()) {
        let included = index[file].is_test.then(|| walk.included.clone());
        walk.module(file, &Position { path: "/".to_owned(), namespaces: String::new(), depth: 0 });
        walk.included = included.unwrap_or(walk.included);
        by_start.push((file, std::mem::take(&mut walk.found)));
    }
    let roots = by_start.into_iter().filter(|(file, _)| !walk.included.contains(file) && !index[*file].is_test);
    roots.flat_map(|(_, routes)| routes).collect()
}

impl Walk<'_> {
    fn module(&mut self, file: FileId, position: &Position) {
        let module = self.index.module(file);
        let lists = module
            .writes
            .iter()
            .filter(|write| module.source(write.target) == "urlpatterns")
            .filter_map(|write| write.value);
        lists.for_each(|list| self.patterns(file, list, position));
    }

    fn patterns(&mut self, file: FileId, expr: ExprId, position: &Position) {
        self.steps += 1;
        if position.depth > DEEPEST_MOUNT
            || self.steps > MOST_STEPS
            || self.index.module(file).source(expr) == "urlpatterns"
        {
            return;
        }
        let (file, expr) = self.index.origin(file, expr);
        let module = self.index.module(file);
        match module[expr].kind {
            ExprKind::Sequence(items) => {
                module.items(items).iter().for_each(|&item| self.patterns(file, item, position))
            }
            ExprKind::Add(left, right) => {
                [left, right].into_iter().for_each(|side| self.patterns(file, side, position))
            }
            ExprKind::Spread(inner) => self.patterns(file, inner, position),
            ExprKind::Call(call) => _ = self.pattern(file, &module[call], position),
            ExprKind::Attribute { object, name } if module.slice(name) == "urls" => {
                self.view_sets(file, object, position)
            }
            _ => {}
        }
    }

    fn pattern(&mut self, file: FileId, call: &Call, position: &Position) -> Option<()> {
        let (index, module) = (self.index, self.index.module(file));
        let maker = module.last_name(call.callee).filter(|name| matches!(*name, "path" | "re_path" | "url"))?;
        let (written, view) = (text_of(index, file, module.arg(call, 0, "route")?), module.arg(call, 1, "view")?);
        let path = position.path.clone() + &if maker == "path" { written } else { without_regex(&written) };
        let Some(include) = module.as_call(view).filter(|call| module.last_name(call.callee) == Some("include")) else {
            let name =
                module.keyword_arg(call, "name").map(|name| position.namespaces.clone() + &text_of(index, file, name));
            self.add(file, view, path, name);
            return Some(());
        };
        let given = module.arg(include, 0, "arg")?;
        let is_pair = module.source(given).starts_with('(');
        let (given, app) = if is_pair {
            module.one_or_many(given).into_iter().collect_tuple().map(|(list, app)| (list, Some(app)))?
        } else {
            (given, None)
        };
        let by_name = index
            .constant_text(file, given)
            .and_then(|name| index.files.module_named(paths::parent(&index[file].path), name));
        let other = by_name.or_else(|| {
            index
                .meaning(file, given)
                .iter()
                .find_map(|it| if let Value::Module(file) = *it { Some(file) } else { None })
        });
        let app_name = other.and_then(|other| {
            index.constant_text(other, index.module(other)[index[other].definition(None, "app_name")?].value?)
        });
        let namespace = module
            .keyword_arg(include, "namespace")
            .or(app)
            .and_then(|name| index.constant_text(file, name))
            .or(app_name);
        let namespaces = position.namespaces.clone() + &namespace.map(|name| format!("{name}:")).unwrap_or_default();
        let inner = Position { path, namespaces, depth: position.depth + 1 };
        self.included.extend(other);
        match other {
            Some(other) => self.module(other, &inner),
            None => self.patterns(file, given, &inner),
        }
        Some(())
    }

    /// What Django REST framework's `router.register(prefix, view_set)` adds: the list, and each item.
    fn view_sets(&mut self, file: FileId, router: ExprId, position: &Position) {
        let (index, router) = (self.index, self.index.origin(file, router));
        for file in [router.0, file].into_iter().dedup() {
            let module = index.module(file);
            let is_on_it = |call: &&Call| {
                module
                    .as_attribute(call.callee)
                    .is_some_and(|(it, name)| name == "register" && index.origin(file, it) == router)
            };
            for call in module.calls.iter().filter(is_on_it) {
                let Some((prefix, view)) = module.arg(call, 0, "prefix").zip(module.arg(call, 1, "viewset")) else {
                    continue;
                };
                let list = position.path.clone() + &without_regex(&text_of(index, file, prefix));
                let maker = index.module(router.0);
                let slash = maker.as_call(router.1).and_then(|call| maker.keyword_arg(call, "trailing_slash"));
                let end = if slash.is_some_and(|it| maker.source(it) == "False") { "" } else { "/" };
                self.view_set(file, view, &list, end);
            }
        }
    }

    fn view_set(&mut self, file: FileId, view: ExprId, list: &str, end: &str) {
        let (index, class) = (self.index, self.index.symbol(file, view));
        let classes =
            class.into_iter().flat_map(|class| chain([class], index.classes_above(class))).unique().collect_vec();
        let member = |name: &str| classes.iter().find_map(|&class| index.files.member(class, name));
        let text = |name: &str| member(name).and_then(|it| index.constant_text(it.file, index[it].value?));
        let item = format!("{list}/<{}>", text("lookup_url_kwarg").or(text("lookup_field")).unwrap_or("pk"));
        let bases = class.into_iter().flat_map(|class| index.external_bases(class)).map(short_name).collect_vec();
        let has = |methods: &[&str], mixins: &[&str]| {
            methods.iter().any(|it| member(it).is_some())
                || bases
                    .iter()
                    .any(|base| base.ends_with("ModelViewSet") || mixins.iter().any(|it| base.starts_with(it)))
        };
        if class.is_none() || has(&["list", "create"], &["List", "Create"]) {
            self.add(file, view, format!("{list}{end}"), None);
        }
        if has(&["retrieve", "update", "partial_update", "destroy"], &["Retrieve", "Update", "Destroy"]) {
            self.add(file, view, format!("{item}{end}"), None);
        }
        for method in classes.iter().flat_map(|&class| index.files.members(class)) {
            let module = index.module(method.file);
            let mut calls = index[method].decorators.iter().filter_map(|&it| module.as_call(it));
            let Some(action) = calls.find(|call| module.last_name(call.callee) == Some("action")) else { continue };
            let option = |name: &str| module.keyword_arg(action, name);
            let is_detail = option("detail").is_some_and(|it| module.source(it) == "True");
            let name = option("url_path")
                .map_or(index[method].short_name().to_owned(), |it| without_regex(&text_of(index, method.file, it)));
            let verbs = option("methods").map(|list| module.one_or_many(list));
            self.found.push(HttpRoute {
                methods: verbs.map_or(vec!["GET".to_owned()], |all| {
                    all.iter().map(|&it| text_of(index, method.file, it).to_uppercase()).collect()
                }),
                path: format!("{}/{name}{end}", if is_detail { &item } else { list }),
                name: None,
                is_ordered: false,
                file,
                handler: Some(method),
                written: None,
                dependencies: guards(index, method, |it| it == action.expr),
            });
        }
    }

    fn add(&mut self, file: FileId, view: ExprId, path: String, name: Option<String>) {
        let (index, module) = (self.index, self.index.module(file));
        let (mut inner, mut dependencies) = (view, Vec::new());
        while let Some(wrapper) = module.as_call(inner) {
            match (module.as_attribute(wrapper.callee), module.arg(wrapper, 0, "")) {
                (Some((class, "as_view")), _) => inner = class,
                (_, Some(wrapped)) if !module.is_constant(wrapped) => {
                    dependencies.push((file, wrapper.callee));
                    inner = wrapped;
                }
                _ => break,
            }
        }
        let handler = index.symbol(file, inner).filter(|&it| !index[it].is_local);
        dependencies.extend(handler.into_iter().flat_map(|handler| guards(index, handler, |_| false)));
        let written = handler.is_none().then(|| module.quote(inner));
        self.found.push(HttpRoute {
            methods: Vec::new(),
            is_ordered: true,
            path,
            name,
            file,
            handler,
            written,
            dependencies,
        });
    }
}

/// A regular expression without its anchors, and with `<name>` for each named group.
fn without_regex(pattern: &str) -> String {
    let mut parts = pattern.trim_start_matches('^').trim_end_matches('$').split("(?P");
    let start = parts.next().unwrap_or_default().to_owned();
    let group = |part: &str| {
        let mut depth = 1;
        let end = part.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        Some(format!("{}{}", &part[..=part.find('>')?], &part[end? + 1..]))
    };
    parts.fold(start, |path, part| path + &group(part).unwrap_or_else(|| format!("(?P{part}")))
}
