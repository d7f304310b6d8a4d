//! What can lead to what, when a test or a program runs.

use crate::index::{FileId, Index, SymbolRef, Value};
use crate::model::*;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    /// A function that runs, a variable that is read, or a class that is in use.
    Symbol(SymbolRef),
    /// The top level of a module.
    Module(FileId),
    /// A file that is started as a program.
    Program(FileId),
    /// A class of which a library has been given an object.
    Escaped(SymbolRef),
    /// A file whose tests are run.
    Tests(FileId),
}

impl Node {
    pub fn file(self) -> FileId {
        match self {
            Node::Symbol(symbol) | Node::Escaped(symbol) => symbol.file,
            Node::Module(file) | Node::Program(file) | Node::Tests(file) => file,
        }
    }

    pub fn symbol(self) -> Option<SymbolRef> {
        if let Node::Symbol(symbol) | Node::Escaped(symbol) = self { Some(symbol) } else { None }
    }

    /// What runs the code at `offset`. In Python, all but the bodies of functions runs on import.
    pub fn running(index: &Index, file: FileId, offset: u32, block: BlockId) -> Node {
        let module = index.module(file);
        let is_python = module.language == Language::Python;
        let runs_it = |&id: &SymbolId| !is_python || (module[id].kind.is_function() && offset >= module[id].header.end);
        match symbols_at(module, offset).find(runs_it) {
            Some(id) => Node::Symbol(SymbolRef { file, id }),
            None if module.is_in_main_block(block) => Node::Program(file),
            None => Node::Module(file),
        }
    }

    /// What holds the value of `expr`: the function around it, the variable or class that it helps to define, or the
    /// variable that a statement such as `app.add(value)` gives it to.
    pub fn holding(index: &Index, file: FileId, expr: ExprId) -> Node {
        let (module, offset) = (index.module(file), index.module(file).start_of(expr));
        match symbols_at(module, offset).next().filter(|_| !module.is_in_main_block(module[expr].block)) {
            Some(id) => Node::Symbol(SymbolRef { file, id }),
            None => match Node::running(index, file, offset, module[expr].block) {
                Node::Module(_) if let Some(variable) = receiving_variable(index, file, expr) => Node::Symbol(variable),
                runner => runner,
            },
        }
    }
}

/// The variable of this module that a statement at its top level gives `expr` to, as an argument of a method.
fn receiving_variable(index: &Index, file: FileId, expr: ExprId) -> Option<SymbolRef> {
    let module = index.module(file);
    let call = module.as_call(module.ancestors(expr).last()?)?;
    let (object, _) =
        module.as_attribute(call.callee).filter(|_| module.start_of(expr) >= module[call.callee].span.end)?;
    index.meaning(file, object).iter().find_map(Value::named).filter(|variable| variable.file == file)
}

/// The symbols whose text holds `offset`, innermost first and local ones aside.
fn symbols_at(module: &Module, offset: u32) -> impl Iterator<Item = SymbolId> {
    let last = module.symbols.partition_point(|symbol| symbol.span.start <= offset).checked_sub(1);
    module
        .nesting(last.map(|at| SymbolId::new(at as u32)))
        .filter(move |&id| !module[id].is_local && offset < module[id].span.end)
}

/// Why one node leads to another. The surest come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Runs,
    Calls,
    Uses,
    ThroughLibrary,
    /// A recording has the call, or the test ran the function there.
    Recorded,
    MayCall,
    Imports,
    /// Python or Rust itself calls the member, as for an operator.
    Implies,
    Escapes,
    Registers,
    /// The receiver is unknown, and a class in use has a member of that name.
    Name,
    /// A string has the name of the module or file.
    Mentions,
}

impl Reason {
    pub fn phrase(self) -> &'static str {
        match self {
            Reason::Runs => "runs",
            Reason::Calls => "calls",
            Reason::Uses => "uses",
            Reason::ThroughLibrary => "has a library call",
            Reason::Recorded => "was recorded to run",
            Reason::MayCall => "may call",
            Reason::Imports => "imports",
            Reason::Implies => "brings",
            Reason::Escapes => "lets a library call",
            Reason::Registers => "registers",
            Reason::Name => "may, by name, call",
            Reason::Mentions => "names",
        }
    }

    /// Whether the code or a run shows it, so that it is no mere precaution.
    pub fn is_derived(self) -> bool {
        self <= Reason::MayCall
    }

    /// Whether a chain through it says more than one through a precaution does.
    pub fn is_telling(self) -> bool {
        self.is_derived() || self == Reason::Imports
    }

    /// Whether the link leads nowhere until an object of the target's class can exist.
    pub fn needs_object(self) -> bool {
        matches!(self, Reason::MayCall | Reason::Name)
    }
}

#[derive(Clone, Copy)]
pub struct Link {
    pub from: Node,
    pub to: Node,
    pub reason: Reason,
    /// In the file of `from`.
    pub line: Option<u32>,
}

/// The links by the nodes at each end.
pub struct Graph {
    outgoing: FxHashMap<Node, Vec<Link>>,
    incoming: FxHashMap<Node, Vec<Link>>,
}

impl Graph {
    pub fn new(mut links: Vec<Link>) -> Graph {
        links.retain(|link| link.from != link.to);
        links.par_sort_unstable_by_key(|link| (link.from, link.reason, link.to, link.line));
        links.dedup_by_key(|link| (link.from, link.reason, link.to));
        let mut graph = Graph { outgoing: FxHashMap::default(), incoming: FxHashMap::default() };
        for link in links {
            graph.outgoing.entry(link.from).or_default().push(link);
            graph.incoming.entry(link.to).or_default().push(link);
        }
        graph
    }

    pub fn from(&self, node: Node) -> &[Link] {
        self.outgoing.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn to(&self, node: Node) -> &[Link] {
        self.incoming.get(&node).map_or(&[], Vec::as_slice)
    }
}
