//! What the cards and the lists of calls show about one file's symbols, as data that is loaded on demand.

use super::Site;
use super::addresses::{href, page_address, source_address};
use super::names::BindingPlaces;
use crate::facts::{Codebase, Route};
use crate::flow::{CONSTRUCTORS, Edge, Node};
use crate::index::{FileId, SymbolRef};
use crate::markdown::shortened;
use crate::model::{Source, SymbolKind, VariableId};
use crate::prelude::*;
use crate::query::{Subject, routes};
use crate::recording::Observed;
use indexmap::IndexSet;
use serde_json::{Value, json};

const LONGEST_SIGNATURE: usize = 1500;

/// All calls between one symbol and another.
pub struct Calls<'c> {
    other: Node,
    /// Empty for the constructor that comes with a class.
    edges: Vec<&'c Edge>,
}

impl Calls<'_> {
    pub fn is_certain(&self) -> bool {
        self.edges.is_empty() || self.edges.iter().any(|edge| edge.through.is_none())
    }
}

fn incoming(code: &Codebase, symbol: SymbolRef) -> impl Iterator<Item = &Edge> {
    let class = code.index.parent(symbol).filter(|_| CONSTRUCTORS.contains(&code.index[symbol].short_name()));
    chain([symbol], class).flat_map(|target| code.calls.callers(target))
}

/// The certain ones first, and tests last.
pub fn callers(code: &Codebase, symbol: SymbolRef) -> Vec<Calls<'_>> {
    let by_caller = grouped(incoming(code, symbol).map(|edge| (Node { file: edge.file, symbol: edge.caller }, edge)));
    let is_test = |node: Node| node.symbol().map_or(code.index[node.file].is_test, |it| code.index.is_test_code(it));
    let all = by_caller.into_iter().map(|(other, edges)| Calls { other, edges });
    all.sorted_by_key(|calls| (is_test(calls.other), !calls.is_certain())).collect()
}

/// In the order of the calls.
pub fn callees(code: &Codebase, symbol: SymbolRef) -> Vec<Calls<'_>> {
    let by_callee = grouped(code.calls.onward(&code.index, symbol.into())).into_iter();
    by_callee.map(|(other, edges)| Calls { other, edges: edges.into_iter().flatten().collect() }).collect()
}

/// The files that a script refers to, each by its position.
#[derive(Default)]
pub struct Sources<'s>(IndexSet<&'s str>);

impl<'s> Sources<'s> {
    pub fn number(&mut self, path: &'s str) -> usize {
        self.0.insert_full(path).0
    }

    /// Each path, with the link to its listing from the top of the site, if it has one.
    pub fn to_json(&self, site: &Site) -> Value {
        let link = |path: &str| {
            Some(source_address(path)).filter(|it| site.items.contains_key(it)).map(|it| href("", &it, None))
        };
        self.0.iter().map(|path| json!([path, link(path)])).collect()
    }
}

/// What is the default is left out, since most symbols have little.
fn compact(mut object: Value) -> Value {
    let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty) || *value == false;
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_empty(value)));
    object
}

fn plain(value: &Observed) -> String {
    crate::page::recorded::observed(value).replace('`', "")
}

fn documentation<'s>(site: &'s Site, subject: Subject<'s>) -> (Option<String>, Option<String>) {
    let at = subject.definition(site.scope());
    let language = crate::source::language_of(at.path).unwrap_or_default();
    let summary = subject.doc(site.code).and_then(|doc| crate::analyze::doc_summary(language, &doc));
    let page = at.page.map(|page| href("", &page_address(&page), at.anchor.as_deref()));
    (summary.map(|text| shortened(&text, 300).replace('`', "")), page)
}

struct Writer<'s> {
    site: &'s Site<'s>,
    sources: Sources<'s>,
}

impl<'s> Writer<'s> {
    /// The source and the number of the other symbol, its name and line, the lines of the calls, how a possible call
    /// gets there, the condition, and whether the list goes on from there.
    fn row(&mut self, calls: &Calls, goes_on: bool) -> Value {
        let (code, index, other) = (self.site.code, &self.site.code.index, calls.other.symbol());
        let plainest = calls.edges.iter().min_by_key(|edge| &edge.through);
        let route = plainest.map(|edge| Route::new(code, edge)).unwrap_or_default();
        let is_one_choice = calls.edges.iter().map(|edge| edge.chosen_in).all_equal();
        let through = route.through.as_ref().map(|way| match &route.recordings[..] {
            [] => format!("possibly, through {}", routes::through(way)),
            names => format!("recorded in {}", names.join(" and ")),
        });
        let lines = calls.edges.iter().filter(|edge| edge.through.is_none() || !calls.is_certain());
        json!([
            self.sources.number(&index[calls.other.file].path),
            calls.other.symbol.map(|id| id.get()),
            other.map(|it| &index[it].name),
            other.map(|it| index[it].line),
            lines.map(|edge| edge.line(index)).sorted().dedup().collect_vec(),
            through,
            route.choice.as_ref().filter(|_| is_one_choice).and_then(routes::choice).map(|it| shortened(&it, 160)),
            u8::from(goes_on),
        ])
    }

    fn callee_row(&mut self, calls: &Calls) -> Value {
        let code = self.site.code;
        self.row(calls, !code.calls.onward(&code.index, calls.other).is_empty())
    }

    fn symbol(&mut self, symbol: SymbolRef) -> Value {
        let (code, index, module) = (self.site.code, &self.site.code.index, self.site.code.index.module(symbol.file));
        let (own, runs) = (&index[symbol], code.recorded.runs_of(symbol));
        let (summary, page) = documentation(self.site, Subject::Symbol(symbol));
        let signature = if own.kind.is_definition() { module.signature(symbol.id) } else { module.excerpt(own.span) };
        let parameters = own.params.iter().filter_map(|parameter| {
            let seen = Observed::merged(runs.iter().filter_map(|run| run.record.parameters.get(&*parameter.name)))?;
            Some(format!("{}: {}", parameter.name, plain(&seen)))
        });
        let result = Observed::merged(runs.iter().filter_map(|run| run.record.result.as_ref()));
        let has_callers = |calls: &Calls| calls.other.symbol().is_some_and(|it| incoming(code, it).next().is_some());
        let has_calls = own.kind.is_definition() && !own.is_local;
        let unknown = has_calls.then(|| code.calls.unresolved(index, symbol)).into_iter().flatten();
        let unknown =
            unknown.map(|call| (module.name_line(call), shortened(&module.quote(module.without_call(call)), 60)));
        compact(json!({
            "id": symbol.id.get(),
            "line": own.line,
            "name": own.name,
            "kind": Subject::Symbol(symbol).kind(index),
            "signature": signature[..signature.floor_char_boundary(LONGEST_SIGNATURE)].to_owned() + &optional(signature.len() > LONGEST_SIGNATURE, "…"),
            "summary": summary,
            "page": page,
            "recorded": parameters.chain(result.map(|seen| format!("result: {}", plain(&seen)))).collect_vec(),
            "recordings": runs.iter().map(|run| &run.recording).collect_vec(),
            "callers": callers(code, symbol).iter().map(|it| self.row(it, has_callers(it))).collect_vec(),
            "callees": has_calls.then(|| callees(code, symbol).iter().map(|it| self.callee_row(it)).collect_vec()),
            "unknown": unknown.unique_by(|(_, text)| text.clone()).collect_vec(),
        }))
    }

    /// By expression, the targets of the calls whose name may not tell them.
    fn targets(&mut self, file: FileId) -> BTreeMap<u32, Vec<Value>> {
        let (code, index) = (self.site.code, &self.site.code.index);
        let is_plain = |edges: &[Edge]| {
            let module = index.module(file);
            let named = module.last_name(module.without_call(edges[0].expr));
            matches!(edges, [only] if only.through.is_none() && named == Some(index[only.target].short_name()))
        };
        let calls = code.calls.in_file(file).chunk_by(|a, b| a.expr == b.expr).filter(|edges| !is_plain(edges));
        let mut row = |edge: &Edge| self.callee_row(&Calls { other: edge.target.into(), edges: vec![edge] });
        calls.map(|edges| (edges[0].expr.get(), edges.iter().map(&mut row).collect())).collect()
    }
}

/// What recordings saw in each parameter and variable, by `LINE:NAME` of the place that binds it.
fn recorded_variables(code: &Codebase, file: FileId) -> BTreeMap<String, String> {
    let (module, mut found) = (code.index.module(file), BTreeMap::new());
    let places = std::cell::LazyCell::new(|| BindingPlaces::new(module));
    for (variable, id) in module.variables.iter().zip((0..).map(VariableId::new)) {
        let function = module[variable.scope].symbol.filter(|&it| module[it].body == Some(variable.scope));
        let runs = function.map_or(&[][..], |id| code.recorded.runs_of(SymbolRef { file, id }));
        let name = module.slice(variable.name);
        for (binding, number) in variable.bindings.iter().zip(1..).filter(|_| !runs.is_empty()) {
            let seen = runs.iter().filter_map(|run| match binding.source {
                Source::Param { .. } => Some((&run.recording, run.record.parameters.get(name)?)),
                _ => Some((&run.recording, run.record.variables.get(&format!("{name}#{number}"))?)),
            });
            let (recordings, values): (Vec<_>, Vec<_>) = seen.unzip();
            found.extend(Observed::merged(values).map(|value| {
                let text = format!("Recorded in {}: {}", recordings.iter().join(" and "), plain(&value));
                (format!("{}:{name}", places.line(module, id, binding)), text)
            }));
        }
    }
    found
}

/// The keys that a configuration file declares.
fn keys(site: &Site, file: usize) -> Vec<Value> {
    let (code, index) = (site.code, &site.code.index);
    let declared = Subject::keys(code).filter_map(|subject| {
        let Subject::Key { family, name } = subject else { return None };
        let key = &code.config().families[family].keys[name];
        let at = key.default.or(key.overrides.first().copied()).filter(|at| at.file == file)?;
        let ((summary, page), entry) = (documentation(site, subject), index.entry(at).1);
        let valid = prefixed("\n# valid: ", index.valid_range(key).map(|range| shortened(&range, 300)));
        let changed = key.computed_in.iter().map(|(function, is_always)| {
            format!("\n# {} in {}", if *is_always { "computed" } else { "may be replaced" }, index[*function].name)
        });
        let others = (!key.overrides.is_empty()).then(|| crate::page::parts::counted(key.overrides.len(), "file"));
        let signature = format!("{name}: {}{valid}{}{}", shortened(&entry.written, 300), changed.format(""), prefixed("\n# also set in ", others));
        Some(compact(json!({"line": entry.line, "name": name, "kind": "key", "signature": signature, "summary": summary, "page": page})))
    });
    declared.collect()
}

pub fn of_file(site: &Site, path: &str) -> Value {
    let (code, index) = (site.code, &site.code.index);
    let Some(file) = index.files.find(path) else {
        return json!({"symbols": index.data_file(path).map(|file| keys(site, file)).unwrap_or_default()});
    };
    let mut writer = Writer { site, sources: Sources::default() };
    // The scripts take the first source for the file itself.
    writer.sources.number(&index[file].path);
    let is_named = |&symbol: &SymbolRef| !(index[symbol].is_local && index[symbol].kind == SymbolKind::Variable);
    let symbols = index.symbols(file).filter(is_named).map(|symbol| writer.symbol(symbol)).collect_vec();
    let (summary, page) = documentation(site, Subject::Module(file));
    json!({
        "module": compact(json!({"name": index[file].name, "kind": "module", "summary": summary, "page": page})),
        "symbols": symbols,
        "targets": writer.targets(file),
        "variables": recorded_variables(code, file),
        "sources": writer.sources.to_json(site),
    })
}
