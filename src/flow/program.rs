//! Python reduced to the operations that move values, which is what the solver runs.

use super::selection::Selection;
use crate::index::{FileId, SymbolRef, Value};
use crate::knowledge::calls::RowId;
use crate::model::*;

/// A position in [`Program::bodies`]. The module's own code comes first.
pub type BodyId = u32;

pub const MODULE_BODY: BodyId = 0;

/// The slot that holds what a body returns.
pub const RESULT: u32 = 0;

/// The code of one file.
#[derive(Default)]
pub struct Program<'i> {
    pub bodies: Vec<Body<'i>>,
    /// By expression.
    pub operands: Vec<Operand>,
}

/// A module, function or lambda. A class's body is part of the body around it.
#[derive(Default)]
pub struct Body<'i> {
    /// None for a module or a lambda.
    pub symbol: Option<SymbolId>,
    /// Parameter `n` is in slot `n + 1`.
    pub params: Vec<(&'i str, ParamKind)>,
    pub slots: u32,
    /// In source order, as far as that is known.
    pub operations: Vec<Operation<'i>>,
    /// The parameters that it returns as they are. The call adds those arguments to its result, and the body does not.
    pub returned: Vec<usize>,
    pub sensitivity: Sensitivity,
}

impl Body<'_> {
    /// Whether the operation calls a value as a wrapper does, with arguments that the body takes by `*` or `**`.
    pub fn forwards(&self, id: BodyId, operation: &Operation) -> bool {
        let OperationKind::Call { callee: Operand::Slot(..), args } = &operation.kind else { return false };
        let takes = |wanted: ParamKind| self.params.iter().position(|(_, kind)| *kind == wanted);
        let keywords = takes(ParamKind::VarKeyword).map(|at| Operand::Slot(id, at as u32 + 1));
        let is_own = |value: Operand| takes(ParamKind::VarPositional).is_some() || Some(value) == keywords;
        args.iter().any(|&(how, value)| how == Passed::Spread && is_own(value))
    }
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

#[derive(Clone, Copy, PartialEq)]
pub enum Operand {
    /// `None`, or something that cannot be followed.
    Nothing,
    /// Plain data, or an object of a library.
    Foreign,
    /// A variable or intermediate value of this body, or of one around it.
    Slot(BodyId, u32),
    /// A module's variable as other code sees it.
    Global(FileId, VariableId),
    Module(FileId),
    Library(RowId),
    /// A string that is the name of some method.
    Text(ExprId),
    /// The content of a configuration file, which this expression gives.
    Document(ExprId),
    /// From an annotation: an instance of the class or of a subclass.
    Instance(SymbolRef),
    /// From an annotation: the class or a subclass.
    Class(SymbolRef),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key<'i> {
    Position(u32),
    Name(&'i str),
    /// Not a constant, so it may equal any other key.
    Computed,
}

pub struct Operation<'i> {
    /// The expression to which a call made here is credited.
    pub expr: ExprId,
    /// Where the result goes.
    pub target: Operand,
    pub kind: OperationKind<'i>,
    /// A collection made here may get more items later, so it is followed even if it starts with plain data.
    pub may_grow: bool,
}

/// One part of a list, tuple, set or dictionary as it is written.
#[derive(Clone, Copy)]
pub struct Entry<'i> {
    /// None for `*value` or `**value`.
    pub key: Option<Key<'i>>,
    /// What a computed key holds.
    pub key_value: Operand,
    pub value: Operand,
}

pub enum OperationKind<'i> {
    Copy(Operand),
    /// Copies, and notes what picked the values.
    Choose(Operand, Selection),
    /// Copies the values that can pass, or fail, `isinstance` with these classes.
    Narrow {
        value: Operand,
        classes: Box<[&'i Value]>,
        is_instance: bool,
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
        name: &'i str,
    },
    Store {
        object: Operand,
        name: &'i str,
        value: Operand,
    },
    /// Binds a name in a class's body. A field is not bound to the instance that it is read from.
    Define {
        class: Operand,
        name: &'i str,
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
        entries: Vec<Entry<'i>>,
    },
    Item {
        object: Operand,
        key: Key<'i>,
    },
    Insert {
        object: Operand,
        entry: Box<Entry<'i>>,
    },
    Slice(Operand),
    /// An item by position, as an assignment to several targets takes it.
    Unpack(Operand, u32),
    Iterate(Operand),
    Enter(Operand),
    Raise(Operand),
    /// `+` or `|`, by the name of its method.
    Combine {
        left: Operand,
        right: Operand,
        method: &'static str,
    },
    Call {
        callee: Operand,
        args: Box<[(Passed<'i>, Operand)]>,
    },
    Decorate {
        decorator: Operand,
        value: Operand,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Passed<'i> {
    Position,
    Keyword(&'i str),
    Spread,
}
