//! What `path` says: how a run gets from one place to another.

use super::answer::{Answer, resolve};
use super::describe::located;
use super::routes;
use super::subject::{Scope, Subject};
use crate::facts::ChainStep;
use crate::flow::{Node, start_of};
use crate::index::Index;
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
    through: Option<String>,
    when: Option<String>,
}

#[derive(Serialize)]
pub struct Chain {
    /// Empty if no chain is known.
    pub path: Vec<Step>,
    #[serde(skip)]
    ends: [String; 2],
}

/// The error says that a name means nothing, or several things.
pub fn shortest_path(scope: Scope, from: &str, to: &str) -> Result<Chain, Answer> {
    let (code, index) = (scope.code, &scope.code.index);
    let is_code = |subject: Subject| matches!(subject, Subject::Module(_) | Subject::Symbol(_));
    // `main` is the function, even if a `main.py` holds it.
    let find = |name: &str| {
        let is_symbol = |subject: Subject| matches!(subject, Subject::Symbol(_));
        resolve(scope, name, is_code).or_else(|unclear| match unclear {
            Answer::Several(..) => resolve(scope, name, is_symbol).or(Err(unclear)),
            _ => Err(unclear),
        })
    };
    let (start, goal) = (find(from)?, find(to)?);
    let starts = if let Subject::Module(file) = start { start_of(index, file) } else { nodes_of(index, start) };
    let goals = nodes_of(index, goal);
    let is_goal = |node: Node| goals.contains(&node) || goal == Subject::Module(node.file);
    let steps = code.calls.shortest_path(index, &starts, is_goal).unwrap_or_default();
    let step = |ChainStep { module, symbol, line, route, conditions }: ChainStep| Step {
        path: module.path.to_owned(),
        symbol: symbol.map(|symbol| symbol.name.to_owned()),
        line,
        certain: route.through.is_none(),
        through: route.through.as_ref().map(routes::through),
        when: non_empty(chain(routes::when(&conditions), route.choice.as_ref().and_then(routes::choice)).join(" and ")),
    };
    let path = steps.into_iter().map(|found| step(ChainStep::new(code, found))).collect();
    Ok(Chain { path, ends: [from, to].map(str::to_owned) })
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
            return write!(f, "No chain of calls from `{}` to `{}` is known.", self.ends[0], self.ends[1]);
        };
        let head = |step: &Step| {
            format!("{}  {}", located(&step.path, Some(step.line)), step.symbol.as_deref().unwrap_or("(module level)"))
        };
        for step in earlier {
            let verb = if step.certain { "calls" } else { "may call" };
            let when = step.when.as_deref().map(|when| shortened(when, 300));
            writeln!(
                f,
                "{}\n    {verb}{}{}",
                head(step),
                prefixed(", through ", step.through.as_ref()),
                prefixed(", when ", when)
            )?;
        }
        write!(f, "{}", head(last))
    }
}
