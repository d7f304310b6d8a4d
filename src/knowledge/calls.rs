//! What libraries do with the functions, classes and objects that they are given.
//!
//! The built-in rows are in `calls.toml`. `[[libraries]]` in `libdoc.toml` adds rows of the same form.

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    /// Returns a callable that calls the argument with its own arguments. Without the argument, it is a decorator.
    Wraps,
    /// Calls the arguments now.
    Calls,
    /// Returns the argument, or a copy of it.
    Returns,
    /// Returns a decorator that returns what it decorates.
    Decorates,
    /// Returns a callable with some arguments already given.
    Partial,
    /// Returns a new collection that holds the items of the argument, and the keyword arguments.
    Collects,
    /// A method that calls other methods of its object.
    Runs,
    /// A method that returns its object, or a copy of it.
    Clones,
    /// A method of what a `wraps` row returned, which calls the wrapped function.
    Invokes,
    /// A method of what a `wraps` row returned, which adds functions for a call of that to run.
    Registers,
    /// A decorator of the methods that run when their class is constructed.
    Validates,
    /// A part of Python that the engine knows by name.
    #[serde(rename = "python")]
    Builtin,
}

impl Behaviour {
    pub fn needs_receiver(self) -> bool {
        matches!(self, Behaviour::Runs | Behaviour::Clones | Behaviour::Invokes | Behaviour::Registers)
    }
}

/// What a library passes to the function that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Passing {
    #[default]
    Nothing,
    /// The arguments that follow those in `arguments`.
    Rest,
    /// An item of each of those.
    Items,
    /// What is given as `args=` and `kwargs=`.
    Args,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a position such as 0, or a keyword such as \"fun\"")]
pub enum Parameter {
    Position(usize),
    Keyword(String),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Row {
    /// Put before each name. A method's package is its class, or the function that returned its object.
    #[serde(default)]
    pub packages: Vec<String>,
    pub names: Vec<String>,
    pub does: Behaviour,
    #[serde(default = "first_argument")]
    pub arguments: Vec<Parameter>,
    #[serde(default)]
    pub passes: Passing,
    /// For `runs`. The last one gets the arguments, and `method=` replaces it.
    #[serde(default)]
    pub methods: Vec<String>,
    /// The result is the library's own, such as a gradient, and not what the function returned.
    #[serde(default)]
    pub own_result: bool,
}

fn first_argument() -> Vec<Parameter> {
    vec![Parameter::Position(0)]
}

impl Row {
    /// The position of the first argument that follows those in `arguments`.
    pub fn rest(&self) -> usize {
        let after = |parameter: &Parameter| if let Parameter::Position(at) = parameter { at + 1 } else { 0 };
        self.arguments.iter().map(after).max().unwrap_or(0)
    }
}

/// One name of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(u32);

pub struct Libraries {
    rows: Vec<Row>,
    /// Each dotted name, with the position of its row.
    names: IndexMap<String, usize, rustc_hash::FxBuildHasher>,
}

impl Libraries {
    /// A row in `added` replaces the built-in row of the same name.
    pub fn new(added: &[Row]) -> Libraries {
        let built_in: BTreeMap<String, Vec<Row>> =
            toml::from_str(include_str!("calls.toml")).expect("every test reads the built-in rows");
        let rows = built_in.into_values().flatten().chain(added.iter().cloned()).collect_vec();
        let mut names = IndexMap::default();
        for (at, row) in rows.iter().enumerate() {
            let qualified =
                row.packages.iter().cartesian_product(&row.names).map(|(outer, name)| format!("{outer}.{name}"));
            let plain = row.names.iter().filter(|_| row.packages.is_empty()).cloned();
            names.extend(qualified.chain(plain).map(|name| (name, at)));
        }
        Libraries { rows, names }
    }

    pub fn find(&self, name: &str) -> Option<RowId> {
        self.names.get_index_of(name).map(|at| RowId(at as u32))
    }

    pub fn method(&self, class: &str, name: &str) -> Option<RowId> {
        self.find(&[class, ".", name].concat())
    }

    pub fn name(&self, id: RowId) -> &str {
        self.names.get_index(id.0 as usize).map_or("", |(name, _)| name)
    }
}

impl std::ops::Index<RowId> for Libraries {
    type Output = Row;
    fn index(&self, id: RowId) -> &Row {
        &self.rows[self.names[id.0 as usize]]
    }
}

/// A type whose values hold no function or object of the repository.
pub fn is_data_type(name: &str) -> bool {
    matches!(name, "int" | "float" | "bool" | "complex" | "bytes")
        || matches!(name, "jax.Array" | "jax.numpy.ndarray" | "numpy.ndarray" | "torch.Tensor")
}
