//! Python reduced to the operations that move values, which is what the solver runs.

use super::names::Name;
use super::selection::Selection;
use crate::index::{FileId, SymbolRef};
use crate::knowledge::calls::RowId;
use crate::model::*;

/// A position in [`Program::bodies`]. The module's own code comes first.
pub type BodyId = u32;

pub const MODULE_BODY: BodyId = 0;

/// The slot that holds what a body returns.
pub const RESULT: u32 = 0;

/// The code of one file.
#[derive(Default)]
pub struct Program {
    pub bodies: Vec<Body>,
    /// In order, the expressions that may hold more than plain data.
    pub operands: Vec<(ExprId, Operand)>,
    pub arguments: Vec<(Passed, Operand)>,
    pub entries: Vec<Entry>,
    /// A body reads an attribute of one value once. This pairs the expression of that operation with each later read.
    pub repeated_loads: Vec<(ExprId, ExprId)>,
    pub is_test: bool,
}

/// A module, function or lambda. A class's body is part of the body around it.
#[derive(Default)]
pub struct Body {
    /// None for a module or a lambda.
    pub symbol: Option<SymbolId>,
    /// Parameter `n` is in slot `n + 1`.
    pub params: Vec<(Name, ParamKind)>,
    pub slots: u32,
    /// The slots that hold plain data from the start, which takes no operation.
    pub data_slots: Box<[u32]>,
    /// In source order, as far as that is known.
    pub operations: Vec<Operation>,
    /// The parameters that it returns as they are. The call adds those arguments to its result, and the body does not.
    pub returned: Vec<usize>,
    pub sensitivity: Sensitivity,
    pub method: Method,
}

impl Body {
    /// Whether the operation calls a value as a wrapper does, with arguments that the body takes by `*` or `**`.
    pub fn forwards(&self, id: BodyId, operation: &Operation, arguments: &[(Passed, Operand)]) -> bool {
        let OperationKind::Call { callee: Operand::Slot(..), args } = operation.kind else { return false };
        let takes = |wanted: ParamKind| self.params.iter().position(|(_, kind)| *kind == wanted);
        let keywords = || takes(ParamKind::VarKeyword).map(|at| Operand::slot(id, at as u32 + 1));
        let is_own = |value: Operand| takes(ParamKind::VarPositional).is_some() || Some(value) == keywords();
        arguments[args.range()].iter().any(|&(how, value)| how == Passed::Spread && is_own(value))
    }
}

/// How a function acts as a method. Every call asks this.
#[derive(Clone, Copy, Default)]
pub struct Method {
    /// The class, if the first parameter is its `self` or `cls`.
    pub class: Option<SymbolId>,
    pub takes_class: bool,
    /// What it is bound to when it is read from a class. None for the usual way, to an instance.
    pub binding: Option<Receiver>,
    /// Its first parameter is called `self`, though it may stand outside a class.
    pub names_self: bool,
    pub is_getattr: bool,
    pub is_init_subclass: bool,
    /// Its declared result is the type parameter of its class at this position.
    pub type_parameter: Option<u8>,
}

/// How a function's result depends on its arguments, which decides when it is solved for each caller apart.
#[derive(Clone, Copy, Default)]
pub struct Sensitivity {
    /// It returns something made from an argument, or forwards.
    pub is_generic: bool,
    /// It passes its arguments on with `*` or `**`.
    pub forwards: bool,
    /// It returns an argument, or reads an attribute whose name is in a variable.
    pub depends_on_class: bool,
    /// It returns `self` or an instance of `cls`, or it runs once for each subclass.
    pub depends_on_receiver: bool,
}

/// There are millions, so a body or a file takes three bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    /// `None`, or something that cannot be followed.
    Nothing,
    /// Plain data, or an object of a library.
    Foreign,
    /// A variable or intermediate value of this body, or of one around it.
    Slot(U24, u32),
    /// A module's variable as other code sees it.
    Global(U24, VariableId),
    Module(FileId),
    Library(RowId),
    /// A string that is the name of some method.
    Text(Name),
    /// The content of a configuration file, which this expression gives.
    Document(ExprId),
    /// From an annotation: an instance of the class or of a subclass.
    Instance(U24, SymbolId),
    /// From an annotation: the class or a subclass.
    Class(U24, SymbolId),
}

impl Operand {
    pub fn slot(body: BodyId, slot: u32) -> Operand {
        Operand::Slot(U24::new(body), slot)
    }

    pub fn global(file: FileId, variable: VariableId) -> Operand {
        Operand::Global(U24::new(file.0), variable)
    }

    pub fn instance(class: SymbolRef) -> Operand {
        Operand::Instance(U24::new(class.file.0), class.id)
    }

    pub fn class(class: SymbolRef) -> Operand {
        Operand::Class(U24::new(class.file.0), class.id)
    }

    /// Its position, if it is a slot of `body`.
    pub fn slot_of(self, body: BodyId) -> Option<u32> {
        if let Operand::Slot(home, slot) = self { (home.get() == body).then_some(slot) } else { None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Position(u32),
    Name(Name),
    /// Not a constant, so it may equal any other key.
    Computed,
}

#[derive(Clone, Copy)]
pub struct Operation {
    /// The expression to which a call made here is credited.
    pub expr: ExprId,
    /// Where the result goes.
    pub target: Operand,
    pub kind: OperationKind,
    /// A collection made here may get more items later, so it is followed even if it starts with plain data.
    pub may_grow: bool,
}

/// One part of a list, tuple, set or dictionary as it is written.
#[derive(Clone, Copy)]
pub struct Entry {
    /// None for `*value` or `**value`.
    pub key: Option<Key>,
    /// What a computed key holds.
    pub key_value: Operand,
    pub value: Operand,
}

#[derive(Clone, Copy)]
pub enum OperationKind {
    Copy(Operand),
    /// Copies, and notes what picked the values.
    Choose(Operand, Selection),
    /// Copies the values that can pass, or fail, `isinstance` with these classes.
    Narrow {
        value: Operand,
        /// A class, or a tuple of classes.
        classes: ExprId,
        is_instance: bool,
        /// A method is called on the result, so a value that is not known becomes an instance of the classes.
        is_receiver: bool,
    },
    /// Copies only the whole content of configuration files.
    Documents(Operand),
    Function(BodyId),
    Class(SymbolId),
    Super {
        class: SymbolId,
        receiver: Operand,
    },
    Load {
        object: Operand,
        name: Name,
    },
    Store {
        object: Operand,
        name: Name,
        value: Operand,
    },
    /// Binds a name in a class's body. A field is not bound to the instance that it is read from.
    Define {
        class: Operand,
        name: Name,
        value: Operand,
        is_field: bool,
    },
    /// Makes a function the getter, or else the setter or deleter, of a property.
    Property {
        function: Operand,
        is_getter: bool,
    },
    Collection {
        is_mapping: bool,
        /// A range of [`Program::entries`].
        entries: Span,
    },
    Item {
        object: Operand,
        key: Key,
    },
    Insert {
        object: Operand,
        /// A position in [`Program::entries`].
        entry: u32,
    },
    Slice(Operand),
    /// An item by position, as an assignment to several targets takes it.
    Unpack(Operand, u32),
    Iterate(Operand, Protocol),
    Enter(Operand, Protocol),
    Raise(Operand),
    /// `+` or `|`, by the name of its method.
    Combine {
        left: Operand,
        right: Operand,
        method: Name,
    },
    Call {
        callee: Operand,
        /// A range of [`Program::arguments`].
        args: Span,
    },
    Decorate {
        decorator: Operand,
        value: Operand,
    },
}

/// Which special methods a `for` or a `with` runs.
#[derive(Clone, Copy)]
pub enum Protocol {
    Plain,
    Async,
}

impl Protocol {
    pub fn pick(self, plain: &'static str, asynchronous: &'static str) -> &'static str {
        if let Protocol::Async = self { asynchronous } else { plain }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passed {
    Position,
    Keyword(Name),
    Spread,
}
