//! What `path` says: how a run gets from one place to another.

use super::answer::{Answer, choose, resolve};
use super::describe::located;
use super::lookup::code_candidates;
use super::routes;
use super::subject::{Scope, Subject};
use crate::facts::{ChainStep, Route, Through};
use crate::flow::{Edge, Node, start_of};
use crate::index::{Index, SymbolRef};
use crate::markdown::shortened;
use crate::model::SymbolKind;
use crate::prelude::*;
use std::fmt;

#[derive(Serialize)]
pub struct Step {
    path: String,
    symbol: Option<String>,
    line: u32,
    /// Like the fields below, this is about the call of the next step.
    certain: bool,
    /// Unless it is certain: the recordings in which the call happened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    recorded: Vec<String>,
    through: Option<String>,
    when: Option<String>,
}

#[derive(Serialize)]
pub struct Chain {
    /// Empty if no chain is known.
    pub path: Vec<Step>,
    /// The settings that cut the chain that there would otherwise be.
    #[serde(skip_serializing_if = "Option::is_none")]
    because: Option<String>,
    #[serde(skip)]
    ends: [String; 2],
}

/// The error says that the name means nothing, or several things.
pub fn code_named<'i>(scope: Scope<'i>, name: &str) -> Result<Subject<'i>, Answer> {
    let found = code_candidates(scope.code, name);
    // `main` is the function, even if a `main.py` holds it.
    let symbols = found.iter().copied().filter(|subject| matches!(subject, Subject::Symbol(_))).collect();
    choose(scope, name, found).or_else(|unclear| match unclear {
        Answer::Several(..) => choose(scope, name, symbols).or(Err(unclear)),
        _ => Err(unclear),
    })
}

/// As [`code_named`], or else a configuration key.
pub fn code_or_key_named<'i>(scope: Scope<'i>, name: &str) -> Result<Subject<'i>, Answer> {
    let (code, index) = (scope.code, &scope.code.index);
    let is_main_key = |subject: Subject| matches!(subject, Subject::Key { family, .. } if code.config().families[family].base.is_some());
    let key = || {
        let any = || resolve(scope, name, |subject| matches!(subject, Subject::Key { .. }));
        resolve(scope, name, is_main_key).or_else(|_| any())
    };
    match code_named(scope, name) {
        // The field that declares a key stands for it, and a key matters more than a variable of its name.
        Ok(Subject::Symbol(it)) if matches!(index[it].kind, SymbolKind::Attribute | SymbolKind::Variable) => {
            Ok(key().unwrap_or(Subject::Symbol(it)))
        }
        Err(unknown @ Answer::Unknown(..)) => {
            key().map_err(|it| if matches!(it, Answer::Several(..)) { it } else { unknown })
        }
        found => found.or_else(|several| key().or(Err(several))),
    }
}

/// What runs first from a function, a class, or a file that is started as a script.
pub fn entry_named(scope: Scope, name: &str) -> Result<Vec<Node>, Answer> {
    let (index, start) = (&scope.code.index, code_named(scope, name)?);
    Ok(match start {
        Subject::Module(file) => start_of(index, file),
        Subject::Symbol(it) if index[it].kind == SymbolKind::Function => {
            index.with_subcommands(it).into_iter().map(Node::from).collect()
        }
        _ => nodes_of(index, start),
    })
}

/// None if nothing has this name, and an error if several things do.
pub fn symbol_named(scope: Scope, name: &str) -> Result<Option<SymbolRef>> {
    match resolve(scope, name, |subject| matches!(subject, Subject::Symbol(_))) {
        Ok(Subject::Symbol(symbol)) => Ok(Some(symbol)),
        Err(several @ Answer::Several(..)) => bail!("{several}"),
        _ => Ok(None),
    }
}

/// `cuts` says why settings rule a call out, if they do.
pub fn shortest_path(
    scope: Scope,
    from: &str,
    to: &str,
    cuts: &mut dyn FnMut(&Edge) -> Option<String>,
) -> Result<Chain, Answer> {
    let (code, index) = (scope.code, &scope.code.index);
    let (starts, goal) = (entry_named(scope, from)?, code_named(scope, to)?);
    let goals = nodes_of(index, goal);
    let is_goal = |node: Node| goals.contains(&node) || goal == Subject::Module(node.file);
    // click runs the commands of an installed group, though no code calls the group.
    let groups = starts.iter().filter_map(|start| start.symbol());
    let mut group_of = FxHashMap::<Node, Node>::default();
    for (group, command) in groups.flat_map(|it| index.with_subcommands(it).into_iter().skip(1).map(move |to| (it, to)))
    {
        group_of.entry(command.into()).or_insert(group.into());
    }
    let outermost = starts.iter().copied().filter(|start| !group_of.contains_key(start)).collect_vec();
    let mut search = |starts: &[Node]| code.calls.shortest_path(index, starts, is_goal, |edge| cuts(edge).is_none());
    let steps = search(&outermost).or_else(|| search(&starts)).unwrap_or_default();
    // Of the many cuts on the many ways there, the one nearest to the goal says most.
    let is_cut = steps.is_empty() && code.calls.shortest_path(index, &starts, is_goal, |_| true).is_some();
    let otherwise = is_cut.then(|| {
        let live = reachable(starts.iter().copied(), |node| {
            let onward = code.calls.onward(index, node).into_iter();
            let open = onward.filter(|(_, edge)| edge.is_none_or(|edge| !edge.is_forwarded && cuts(edge).is_none()));
            open.map(|(next, _)| next).filter(|next| !index[next.file].is_test).collect_vec()
        });
        code.calls.shortest_path(index, &Vec::from_iter(live), is_goal, |edge| !edge.is_forwarded)
    });
    let otherwise = otherwise.flatten();
    let because = otherwise.into_iter().flatten().find_map(|(_, edge)| cuts(edge?));
    let step = |ChainStep { module, symbol, line, route, conditions }: ChainStep| Step {
        path: module.path.to_owned(),
        symbol: symbol.map(|symbol| symbol.name.to_owned()),
        line,
        certain: route.through.is_none(),
        through: route.through.as_ref().map(routes::through),
        recorded: route.recordings.iter().map(|&name| name.to_owned()).collect(),
        when: non_empty(chain(routes::when(&conditions), route.choice.as_ref().and_then(routes::choice)).join(" and ")),
    };
    let dispatch = steps.first().and_then(|(first, _)| group_of.get(first)).map(|&group| {
        let route = Route { through: Some(Through::Library("click.group".into())), ..Route::default() };
        ChainStep { route, ..ChainStep::new(code, (group, None)) }
    });
    let path =
        dispatch.into_iter().chain(steps.into_iter().map(|found| ChainStep::new(code, found))).map(step).collect();
    Ok(Chain { path, because, ends: [from, to].map(str::to_owned) })
}

/// A class stands for its methods too.
fn nodes_of(index: &Index, subject: Subject) -> Vec<Node> {
    let Subject::Symbol(symbol) = subject else { return Vec::new() };
    let methods = index.methods(symbol).into_iter().filter(|_| index[symbol].kind == SymbolKind::Class);
    chain([symbol], methods).map(Node::from).collect()
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((last, earlier)) = self.path.split_last() else {
            let ([from, to], because) =
                (&self.ends, prefixed(" under these settings, because ", self.because.as_ref()));
            return write!(f, "No chain of calls from `{from}` to `{to}` is known{because}.");
        };
        let head = |step: &Step| {
            format!("{}  {}", located(&step.path, Some(step.line)), step.symbol.as_deref().unwrap_or("(module level)"))
        };
        for step in earlier {
            let verb = match &step.recorded[..] {
                [] => if step.certain { "calls" } else { "may call" }.to_owned(),
                names => format!("called, as recorded in {}", names.join(" and ")),
            };
            let through = step.through.as_ref().filter(|through| !through.starts_with(routes::RECORDED));
            let when = step.when.as_deref().map(|when| shortened(when, 300));
            writeln!(f, "{}\n    {verb}{}{}", head(step), prefixed(", through ", through), prefixed(", when ", when))?;
        }
        write!(f, "{}", head(last))
    }
}
