//! One symbol, module or key, with those who use it.

use super::routes;
use super::subject::{Scope, Subject, named_symbols};
use crate::facts::{self, Codebase, KeyEntry, Route, SymbolFacts, UseKind};
use crate::flow::Edge;
use crate::index::{FileId, SymbolRef};
use crate::markdown::shortened;
use crate::prelude::*;
use std::fmt;

const LONGEST_CALLEE: usize = 80;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    pub path: String,
    pub line: Option<u32>,
    pub symbol: Option<String>,
    /// How it is used or set there, unless the list's title says it all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Description {
    pub kind: &'static str,
    pub name: String,
    pub path: String,
    pub line: Option<u32>,
    pub page: Option<String>,
    /// For a key, its line of YAML.
    pub signature: Option<String>,
    pub doc: Option<String>,
    /// Of a module, its importers; of a key, its readers.
    pub callers: Vec<Place>,
    pub possible_callers: Vec<Place>,
    /// Of a function, the definitions that it calls.
    pub callees: Vec<Place>,
    pub possible_callees: Vec<Place>,
    /// Each with what it calls, as written, for its symbol.
    pub unresolved_calls: Vec<Place>,
    /// Of a module, the programs that can get to it.
    pub reached_from: Vec<Place>,
    pub references: Vec<Place>,
    pub members: Vec<Place>,
    pub raises: Vec<Place>,
    pub overrides: Vec<Place>,
}

impl Place {
    fn new(path: &str, line: u32, symbol: Option<&str>, detail: Option<String>) -> Place {
        Place { path: path.to_owned(), line: Some(line), symbol: symbol.map(str::to_owned), detail }
    }

    fn of(place: &facts::Place, detail: Option<String>) -> Place {
        Place::new(place.module.path, place.line, place.owner.map(|owner| owner.name), detail)
    }
}

pub fn describe<'i>(scope: Scope<'i>, subject: Subject<'i>) -> Description {
    let (code, at) = (scope.code, subject.definition(scope));
    let details = match subject {
        Subject::Module(file) => of_module(code, file),
        Subject::Symbol(symbol) => {
            let (callees, possible_callees) = callees(code, symbol);
            Description { callees, possible_callees, ..of_symbol(&SymbolFacts::new(code, symbol)) }
        }
        Subject::Key { family, name } => {
            of_key(KeyEntry::new(code, &code.config().families[family], name), facts::reads_of_key(code, family, name))
        }
        Subject::Feature { package, name } => {
            let feature = facts::feature_of_package(code, &code.index.files.crates.packages[package], name);
            let state = if feature.is_default { "on" } else { "off" };
            let signature = Some(format!("{name} = {:?}\n# {state} by default", feature.enables));
            let gates = feature.gates.iter().map(|gate| Place::of(&gate.place, Some(gate.condition.to_owned())));
            Description { signature, callers: gates.collect(), ..Description::default() }
        }
    };
    Description {
        kind: subject.kind(&code.index),
        name: subject.name(&code.index).to_owned(),
        path: at.path.to_owned(),
        line: at.line,
        page: at.page.map(|page| crate::paths::join(scope.output, &page)),
        doc: subject.doc(code),
        ..details
    }
}

fn of_module(code @ Codebase { index, .. }: &Codebase, file: FileId) -> Description {
    let importers = facts::dependents(code, file).into_iter().sorted_by_key(|user| user.module.is_test).map(|user| {
        let detail = (!user.names.is_empty()).then(|| user.names.iter().join(", "));
        Place { path: user.module.path.to_owned(), line: user.line, symbol: None, detail }
    });
    let is_listed = |&symbol: &SymbolRef| {
        index[symbol].parent.is_none()
            && index[symbol].kind.is_definition()
            && index.is_test_code(symbol) == index[file].is_test
    };
    let members = named_symbols(code, file, |symbol| is_listed(&symbol))
        .map(|symbol| Place::new(&index[file].path, index[symbol].line, Some(&index[symbol].name), None));
    let program = |program: FileId| Place { path: index[program].path.clone(), line: None, symbol: None, detail: None };
    let reached_from = code.entry_points().reaching(file).map(program).collect();
    let launcher =
        |path: &String| Place { path: path.clone(), line: None, symbol: None, detail: Some("launches it".into()) };
    let references = index.mentions.launchers.get(&file).into_iter().flatten().map(launcher).collect();
    Description {
        callers: importers.collect(),
        members: members.collect(),
        reached_from,
        references,
        ..Description::default()
    }
}

/// What a function certainly calls, and what else it may call.
fn callees(code @ Codebase { index, .. }: &Codebase, function: SymbolRef) -> (Vec<Place>, Vec<Place>) {
    let edges = code.calls.calls_in(index, function).iter().filter(|_| index[function].kind.is_function());
    let callee = |(target, edges): (SymbolRef, Vec<&Edge>)| {
        let route = Route::shared(code, edges.into_iter());
        Place::new(&index[target.file].path, index[target].line, Some(&index[target].name), route_detail(&route))
    };
    grouped(edges.map(|edge| (edge.target, edge))).into_iter().map(callee).partition(|callee| callee.detail.is_none())
}

/// None for a certain call.
fn route_detail(route: &Route) -> Option<String> {
    let (through, choice) = (routes::through(route.through.as_ref()?), route.choice.as_ref());
    Some(format!("through {through}{}", prefixed(", when ", choice.and_then(routes::choice))))
}

/// In a long chain of calls, the end names the method.
fn last_part(callee: &str) -> String {
    match callee.char_indices().rev().nth(LONGEST_CALLEE) {
        Some((at, _)) => format!("…{}", &callee[at..]),
        None => callee.to_owned(),
    }
}

fn of_symbol(symbol: &SymbolFacts) -> Description {
    let SymbolFacts { declaration, references, methods, raises, .. } = symbol;
    let certain = symbol.certain_callers().sorted_by_key(|(place, _)| place.is_in_test);
    let callers =
        certain.map(|(place, line)| Place { line: Some(line), ..Place::of(place, None) }).unique().collect_vec();
    let called_at: FxHashSet<_> = callers.iter().map(|call| (call.path.clone(), call.line)).collect();
    let uses = references.iter().sorted_by_key(|usage| usage.place.is_in_test).filter_map(|usage| {
        let detail = match usage.kind {
            UseKind::Call => return None,
            UseKind::Passed => "passes it on",
            UseKind::Decorates => "is decorated with it",
            UseKind::Subclassed => "derives from it",
            UseKind::Read => "reads it",
            UseKind::Mention => "names it",
        };
        Some(Place { line: Some(usage.name_line), ..Place::of(&usage.place, Some(detail.to_owned())) })
    });
    let references = uses.unique().collect();
    let possible = symbol
        .flow_callers
        .iter()
        .sorted_by_key(|call| call.place.is_in_test)
        .filter_map(|call| Some(Place::of(&call.place, Some(route_detail(&call.route)?))));
    let possible_callers =
        possible.unique().filter(|call| !called_at.contains(&(call.path.clone(), call.line))).collect();
    let unresolved = symbol.unresolved_calls.iter();
    let unresolved =
        unresolved.map(|call| Place::new(symbol.name.module.path, call.line, Some(&last_part(&call.code)), None));
    let unresolved_calls = unresolved.unique().collect();
    let raise = |facts::Raise { place, type_name, conditions, .. }: &facts::Raise| {
        let detail = routes::when(conditions).map(|tests| format!("when {tests}"));
        Place::new(place.module.path, place.line, Some(type_name), detail)
    };
    let limit = if declaration.kind.is_definition() { usize::MAX } else { 600 };
    let (signature, raises) = (Some(shortened(&declaration.signature, limit)), raises.iter().map(raise).collect());
    let members = methods.iter().map(|(method, line)| Place::new(method.module.path, *line, Some(method.name), None));
    Description {
        signature,
        members: members.collect(),
        raises,
        callers,
        possible_callers,
        unresolved_calls,
        references,
        ..Description::default()
    }
}

fn of_key(KeyEntry { name, facts, overrides, .. }: KeyEntry, reads: Vec<facts::Place>) -> Description {
    let mut lines =
        vec![format!("{name}: {}", facts.default.as_ref().map_or("(no default)", |default| &default.written))];
    lines.extend(facts.range.map(|range| format!("# valid: {range}")));
    lines.extend(facts.computed_in.iter().map(|&(function, is_always)| {
        format!("# {} in {}", if is_always { "computed" } else { "may be replaced" }, function.name)
    }));
    lines.extend(
        facts.formulas.iter().map(|it| format!("#   as {}{}", it.code, prefixed(" when ", it.condition.as_ref()))),
    );
    lines.extend(facts.variable.map(|name| format!("# from the environment variable {name}")));
    lines.extend(
        facts
            .selects
            .iter()
            .map(|(value, targets)| format!("# {value} → {}", targets.iter().map(|it| it.name).unique().join(", "))),
    );
    let reads = reads.iter().sorted_by_key(|read| read.module.is_test).map(|read| Place::of(read, None));
    let overrides = overrides.iter().map(|set| Place::new(set.path, set.line, None, Some(set.written.to_owned())));
    let (callers, overrides) = (reads.unique().collect(), overrides.collect());
    Description { signature: Some(lines.join("\n")), callers, overrides, ..Description::default() }
}

/// `path:line`, as editors and terminals follow it.
pub fn located(path: &str, line: Option<u32>) -> String {
    line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}"))
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", located(&self.path, self.line))?;
        self.symbol.iter().try_for_each(|symbol| write!(f, "  {symbol}"))?;
        self.detail.iter().try_for_each(|detail| write!(f, "  ({})", shortened(detail, 160)))
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}\n{}", self.kind, self.name, located(&self.path, self.line))?;
        self.page.iter().try_for_each(|page| write!(f, "\n{page}"))?;
        for text in [&self.signature, &self.doc].into_iter().flatten() {
            writeln!(f)?;
            text.lines().try_for_each(|line| write!(f, "\n{}", format!("    {line}").trim_end()))?;
        }
        let (callers, nobody) = match self.kind {
            "module" => ("Imported by", "No import of it was found."),
            "key" => ("Read by", "No read of it was found."),
            "feature" => ("Gates", "No `cfg` attribute names it."),
            "class" if self.path.ends_with(".rs") => ("Built by", "No use of it was found."),
            _ => ("Called by", "No use of it was found."),
        };
        let has_other_users = self.kind != "module" && self.possible_callers.len() + self.references.len() > 0;
        if self.callers.is_empty() && !has_other_users {
            write!(f, "\n\n{nobody}")?;
        }
        let lists = [
            ("Raises", &self.raises),
            (callers, &self.callers),
            ("Possibly called by", &self.possible_callers),
            ("Reached from", &self.reached_from),
            ("Used by", &self.references),
            ("Calls", &self.callees),
            ("May call", &self.possible_callees),
            ("Calls whose target is unknown", &self.unresolved_calls),
            ("Also set in", &self.overrides),
            ("Defines", &self.members),
        ];
        for (title, places) in lists.into_iter().filter(|(_, places)| !places.is_empty()) {
            write!(f, "\n\n{title} ({}):", places.len())?;
            places.iter().try_for_each(|place| write!(f, "\n  {place}"))?;
        }
        Ok(())
    }
}
