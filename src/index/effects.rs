//! What code does besides returning, in the same terms for every language.

use crate::model::*;
use crate::prelude::*;

pub struct Effects {
    pub raises: Box<[Raise]>,
    pub changes: Box<[Change]>,
    pub deprecation: Option<Box<Deprecation>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub enum Changed {
    Global,
    Argument,
    OwnAttribute,
    /// A variable or attribute of another module.
    Foreign,
}

pub struct Change {
    pub what: Changed,
    pub name: String,
    pub expr: ExprId,
    /// Replaced, rather than altered in place.
    pub is_assigned: bool,
}

pub struct Deprecation {
    pub at: u32,
    pub text: Option<String>,
}

#[derive(Default)]
pub struct Raise {
    pub at: u32,
    /// The exception type, as written.
    pub type_name: String,
    /// The expression that names the class.
    pub class: Option<ExprId>,
    pub conditions: Vec<Condition>,
    pub message: Option<String>,
    /// The HTTP status that it is given.
    pub status: Option<ExprId>,

    /// The statement re-raises what a handler caught.
    pub is_reraise: bool,
    /// The nested function that contains the statement.
    pub nested_in: Option<SymbolId>,
    /// An earlier `return` may skip it, under conditions too complex to state.
    pub follows_return: bool,
    pub manner: Manner,
    /// The failure occurs when this expression holds no value, with the variant that it then is, if its type is known.
    pub unwrapped: Option<(ExprId, Option<Empty>)>,
}

/// The variant of an `Option` or a `Result` that holds no value.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Empty {
    None,
    Err,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    #[default]
    Exception,
    Panic,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
    /// Read at compile time.
    #[serde(rename = "read")]
    Build,
}

pub struct EnvironmentUse {
    /// Computed parts of the name appear in braces.
    pub name: String,
    pub access: Access,
    pub expr: ExprId,
    /// The fallback of a read, or the value of a write.
    pub value: Option<ExprId>,
    /// A read that fails if the variable is not set.
    pub is_required: bool,
}

#[derive(Serialize)]
pub enum ExpectedFailure {
    /// With its type, as written.
    Exception(String),
    /// With the expected message.
    Panic(Option<String>),
}
