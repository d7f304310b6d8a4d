//! A small interpreter for the Python that loads a configuration.
//!
//! It works on syntax trees and on files that are already read, so it runs nothing and touches no disk. What it cannot
//! evaluate is an unknown value with a reason. Code that may or may not run makes whatever it changes unknown.

mod attributes;
mod branches;
mod builtins;
mod calls;
mod classes;
mod collections;
mod data;
mod expressions;
mod format;
mod heap;
mod library;
mod modules;
mod operators;
mod statements;
mod strings;
mod value;

pub use calls::Arguments;
pub use data::Dialect;
pub use expressions::literal;
pub use value::{Origin, Value};

use crate::index::{FileId, Index};
use crate::model::DataFile;
use crate::model::tree::Name;
use crate::prelude::*;
use heap::{Heap, Id, Shape};
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use value::*;

/// MaxText's loader takes about a tenth of this.
const MOST_STEPS: usize = 3_000_000;
const DEEPEST_NESTING: usize = 600;
/// For strings and lists, so that repeated doubling cannot fill the memory.
const LONGEST_VALUE: usize = 200_000;

/// Gives the configuration file at a path from the root, if there is one.
pub type Reader<'r> = &'r dyn Fn(&str) -> Option<DataFile>;

/// What the program finds around it.
#[derive(Default)]
pub struct Surroundings {
    pub environment: Vec<(String, String)>,
    /// Over all slices.
    pub devices: Option<u64>,
    pub slices: u64,
    /// The configuration file that the user chose. It is read where the code's own path is unknown or is `base_file`.
    pub file: Option<String>,
    pub base_file: Option<String>,
    /// `KEY=VALUE`, as on the program's command line.
    pub settings: Vec<String>,
    /// Values to put into `file` as it is read, by dotted key, for a program that takes no settings itself.
    pub overlay: Vec<(String, Value)>,
}

/// A check of the program's own that the settings fail.
#[derive(Clone)]
pub struct Rejection {
    pub message: String,
    pub origin: Origin,
    /// If a field's declaration refuses a value: the key, and where the value is from.
    pub field: Option<(String, Option<Origin>)>,
}

/// Why code stops before its end.
#[derive(Clone)]
pub enum Exit {
    Return(Value),
    Raise(Value),
    Break,
    Continue,
    /// The expression that is being evaluated has no known value.
    Unknown(Name),
    /// Nothing more can be said about the run.
    Abort(Name),
}

pub type Eval<T = Value> = Result<T, Exit>;

/// The function, class body or module that is running.
#[derive(Clone, Default)]
struct Frame {
    file: Option<FileId>,
    offset: u32,
    scope: Id,
    /// The class in whose body the code stands, and the first argument.
    class: Option<Id>,
    receiver: Option<Value>,
    /// The names declared `global` or `nonlocal`, with their scopes.
    outer_names: Vec<(Name, Id)>,
    yielded: Option<Id>,
    /// The exception that a handler has caught.
    handled: Option<Value>,
    /// The running expression is the message of an exception.
    is_in_message: bool,
}

pub struct Interpreter<'i> {
    index: &'i Index,
    read: Reader<'i>,
    pub surroundings: Surroundings,
    heap: Heap,
    frame: Frame,
    modules: FxHashMap<FileId, Id>,
    environment: Id,
    /// The keys of dictionaries that are not strings, by the text that stands for them.
    keys: FxHashMap<Name, Kind>,
    resolvers: FxHashMap<Name, Value>,
    /// The `${…}` that are being resolved, each with its node.
    interpolations: Vec<(Id, Name)>,
    /// The fields around the one that is being validated, each with a dot.
    key_prefix: String,
    is_reading_yaml: bool,
    /// The exits that may have been taken and that nothing has received yet, each with the reason for the doubt.
    possible_exits: Vec<(Exit, Name)>,
    /// The exception types of the handlers around the running code that can resume.
    catchers: Vec<Value>,
    /// Why the running code may not run, for each such reason.
    doubts: Vec<Name>,
    steps: Cell<usize>,
    depth: Cell<usize>,
    /// After the first, the run goes on as if each check had passed.
    pub rejections: Vec<Rejection>,
    /// In the order in which they were read.
    pub files_read: Vec<String>,
    /// The instances of models and dataclasses, in the order in which their construction began.
    pub instances: Vec<Value>,
    /// The `config` of the last Flask application.
    pub flask_config: Option<Value>,
    /// A library has taken `KEY=VALUE` words from the settings.
    pub has_parsed_settings: bool,
    /// The settings' keys that are options of the program's own parser.
    pub options_given: Vec<String>,
    /// The program would read a `.env` file, which counts as part of the environment.
    pub reads_dotenv: bool,
}

impl<'i> Interpreter<'i> {
    pub fn new(index: &'i Index, read: Reader<'i>, surroundings: Surroundings) -> Self {
        let mut heap = Heap::default();
        let (scope, environment) = (heap.add(Shape::Scope(None)), heap.add(Shape::Dictionary));
        let given = |value: &String| Value::text(value).set_at(Origin::Option("--env"));
        let variables = surroundings.environment.iter().map(|(name, value)| (name.as_str().into(), given(value)));
        heap.change(environment).entries = variables.collect();
        Interpreter {
            index,

            read,
            surroundings,
            heap,
            frame: Frame { scope, ..Frame::default() },
            modules: FxHashMap::default(),
            environment,
            keys: FxHashMap::default(),
            resolvers: FxHashMap::default(),
            interpolations: Vec::new(),
            key_prefix: String::new(),
            is_reading_yaml: false,
            possible_exits: Vec::new(),
            catchers: Vec::new(),
            doubts: Vec::new(),
            steps: Cell::new(0),
            depth: Cell::new(0),
            rejections: Vec::new(),
            files_read: Vec::new(),
            instances: Vec::new(),
            flask_config: None,
            has_parsed_settings: false,
            options_given: Vec::new(),
            reads_dotenv: false,
        }
    }

    /// Runs `step` as the whole of a program, with a budget of its own. An exception that it raises is a rejection.
    pub fn run(&mut self, step: impl FnOnce(&mut Self) -> Eval) -> Value {
        (self.steps, self.heap.copied) = (Cell::new(0), 0);
        let result = step(self);
        self.possible_exits.clear();
        match result {
            Ok(value) | Err(Exit::Return(value)) => value,
            Err(Exit::Raise(exception)) => {
                self.reject(&exception);
                Value::unknown("the loader refuses these settings")
            }
            Err(Exit::Unknown(reason) | Exit::Abort(reason)) => Kind::Unknown(reason).into(),
            Err(Exit::Break | Exit::Continue) => Value::unknown("the code jumps out of no loop"),
        }
    }

    fn here(&self) -> Origin {
        self.frame.file.map_or(Origin::Option("the loader"), |file| Origin::Code(file, self.frame.offset))
    }

    /// `why`, with the place of the running code.
    fn reason(&self, why: impl std::fmt::Display) -> Name {
        match self.here().place(self.index) {
            Some((path, line)) => format!("{why} ({path}:{line})").into(),
            None => why.to_string().into(),
        }
    }

    fn unknown<T>(&self, why: impl std::fmt::Display) -> Eval<T> {
        Err(Exit::Unknown(self.reason(why)))
    }

    fn spend(&self, steps: usize) -> Eval<()> {
        self.steps.set(self.steps.get() + steps);
        if self.steps.get() + self.heap.copied / 4 > MOST_STEPS || self.depth.get() > DEEPEST_NESTING {
            return Err(Exit::Abort(self.reason("the code takes too many steps to evaluate")));
        }
        Ok(())
    }

    /// Runs one level of a recursion, within the budget.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.spend(1)?;
        self.depth.set(self.depth.get() + 1);
        let result = step(self);
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn check_length(&self, length: usize) -> Eval<()> {
        if length > LONGEST_VALUE { self.unknown("a value is too long to evaluate") } else { self.spend(length / 4) }
    }
}

/// An expression that cannot be evaluated has an unknown value, and the run goes on.
fn or_unknown(result: Eval) -> Eval {
    match result {
        Err(Exit::Unknown(reason)) => Ok(Kind::Unknown(reason).into()),
        other => other,
    }
}

/// Separates an unknown answer, with its reason, from the exits that end the statement.
fn settled<T>(result: Eval<T>) -> Eval<Result<T, Name>> {
    match result {
        Err(Exit::Unknown(reason)) => Ok(Err(reason)),
        other => other.map(Ok),
    }
}
