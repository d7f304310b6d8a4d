//! What the solver follows.

use crate::flow::names::Name;
use crate::flow::objects::DocumentSource;
use crate::flow::program::{BodyId, Key};
use crate::index::{FileId, SymbolRef};
use crate::knowledge::calls::RowId;
use smallvec::SmallVec;

pub type ValueId = u32;
pub type CellId = u32;
crate::model::ids!(FrameId);
pub type TaskId = u32;

/// The condition under which a function or class was picked: a position in `Solver::choices` plus one, or else 0.
pub type ChoiceId = u32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Held {
    pub value: ValueId,
    pub choice: ChoiceId,
}

impl Held {
    pub const fn new(value: ValueId) -> Held {
        Held { value, choice: 0 }
    }
}

pub type Set = SmallVec<[Held; 4]>;

pub const FOREIGN: Held = Held::new(0);
pub const UNKNOWN: Held = Held::new(1);

/// A function, with the frame that defined it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Closure {
    pub body: BodyId,
    pub scope: FrameId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    pub symbol: SymbolRef,
    /// For a class inside a function, the frame that defined it.
    pub scope: Option<FrameId>,
    /// Otherwise, it may also be any subclass.
    pub is_exact: bool,
}

/// A value with a `site` is everything that one operation of one frame makes. The site is that operation's target.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    /// Plain data, or an object of a library.
    Foreign,
    /// Stands for the values that a full cell could not take.
    Unknown,
    Module(FileId),
    Text(Name),
    Key(Key),
    Function(Closure),
    Class(Class),
    /// Instances of one class share their attributes, unless the class wraps callables. Then each site has its own.
    Instance {
        class: Class,
        site: Option<(CellId, u8)>,
    },
    Bound {
        function: ValueId,
        receiver: ValueId,
    },
    /// The constructor that a dataclass or the like generates.
    Initialiser(SymbolRef),
    Property {
        function: ValueId,
        is_getter: bool,
    },
    /// Found by a look-up: reading the attribute calls this.
    Getter {
        function: ValueId,
        argument: Option<ValueId>,
    },
    /// Found by a look-up: assigning the attribute calls this.
    Setter(ValueId),
    Super {
        class: SymbolRef,
        receiver: ValueId,
    },
    Collection {
        site: CellId,
        shape: Shape,
    },
    CollectionMethod {
        collection: ValueId,
        name: Name,
    },
    /// With the number of positional arguments that it holds, if that is known.
    Partial {
        site: CellId,
        given: Option<u32>,
        attribute: Option<ValueId>,
    },
    /// What a `wraps` row returns.
    Wrapper {
        site: CellId,
        row: RowId,
    },
    /// What a `holds` row returns.
    Record {
        site: CellId,
        row: RowId,
    },
    Library(RowId),
    /// The content of a configuration file, or the mapping under a dotted key of it.
    Document {
        source: DocumentSource,
        key: Name,
    },
    DocumentMethod {
        document: ValueId,
        name: Name,
    },
    /// A decorator that returns what it is given.
    Identity,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Sequence,
    Mapping,
    /// The tuples that `zip`, `enumerate` or `items` yields, which share their site with the sequence that holds them.
    Tuple,
}

/// Attributes with computed names are told apart by how their format string ends: `}_norm` stands for `f"{n}_norm"`.
pub fn is_computed(name: &str) -> bool {
    name.starts_with('}')
}

/// Stands for the computed names whose end is not known.
pub const UNKNOWN_ENDING: &str = "}";
/// Stands for all computed names.
pub const ANY_ENDING: &str = "}*";

#[derive(Clone, Default)]
pub struct Arguments {
    pub positional: Vec<Set>,
    pub keywords: Vec<(Name, Set)>,
    /// Positional arguments whose positions are not known.
    pub uncounted: Set,
    /// The contents of configuration files that are given with `**`.
    pub spread_documents: Set,
}

impl Arguments {
    pub fn of(positional: impl IntoIterator<Item = Set>) -> Self {
        Arguments { positional: positional.into_iter().collect(), ..Arguments::default() }
    }

    pub fn at(&self, position: usize) -> Set {
        self.positional.get(position).cloned().unwrap_or_default()
    }

    pub fn by_keyword(&self, is_wanted: impl Fn(Name) -> bool) -> impl Iterator<Item = Held> {
        self.keywords.iter().filter(move |(name, _)| is_wanted(*name)).flat_map(|(_, values)| values).copied()
    }

    pub fn with_first(&self, first: Held) -> Self {
        let Arguments { positional, keywords, uncounted, spread_documents } = self;
        Arguments {
            positional: std::iter::once(Set::from_elem(first, 1))
                .chain(positional.iter().map(|set| Set::from_slice(set)))
                .collect(),
            keywords: keywords.iter().map(|(name, set)| (*name, Set::from_slice(set))).collect(),
            uncounted: Set::from_slice(uncounted),
            spread_documents: Set::from_slice(spread_documents),
        }
    }

    pub fn without_first(&self, count: usize) -> Self {
        let mut rest = self.clone();
        rest.positional.drain(..count.min(self.positional.len()));
        rest
    }
}
