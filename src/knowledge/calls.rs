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
    /// Returns an object whose attributes are the keyword arguments.
    Holds,
    /// A method that calls other methods of its object.
    Runs,
    /// A method that returns its object, or a copy of it, with the keyword arguments as attributes.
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

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "expected a position such as 0, a keyword such as \"fun\", or \"*\" for all positions")]
pub enum Parameter {
    Position(u8),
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
    /// The result is the library's own, such as a gradient, and not what the function returned. For `registers`, it
    /// is a wrapper of the same kind as the method's object.
    #[serde(default)]
    pub own_result: bool,
}

fn first_argument() -> Vec<Parameter> {
    vec![Parameter::Position(0)]
}

impl Row {
    /// The position of the first argument that follows those in `arguments`.
    pub fn rest(&self) -> usize {
        let after =
            |parameter: &Parameter| if let Parameter::Position(at) = parameter { usize::from(*at) + 1 } else { 0 };
        self.arguments.iter().map(after).max().unwrap_or(0)
    }

    /// What keeps a project's own row from having any effect, with the remedy.
    pub fn fault(&self) -> Option<String> {
        let is_word = |part: &str| {
            part.chars().all(|c| c.is_alphanumeric() || c == '_') && part.starts_with(|c: char| !c.is_numeric())
        };
        let bad_name = chain(&self.packages, &self.names).find(|name| !name.split('.').all(is_word));
        let bad_keyword = self.arguments.iter().find_map(|parameter| match parameter {
            Parameter::Keyword(name) if name != ALL_POSITIONS && !is_word(name) => Some(name),
            _ => None,
        });
        let is_runs = self.does == Behaviour::Runs;
        Some(match self.does {
            _ if self.names.is_empty() => "has no `names`; give at least one".to_owned(),
            _ if let Some(name) = bad_name => {
                format!("has {name:?} for a name; write a dotted name such as \"lib.run\"")
            }
            _ if let Some(name) = bad_keyword => {
                format!("has {name:?} in `arguments`; write a keyword, or a position without quotes")
            }
            Behaviour::Builtin => "does \"python\", which only built-in rows can; choose another behaviour".to_owned(),
            Behaviour::Wraps | Behaviour::Calls | Behaviour::Returns if self.arguments.is_empty() => {
                "has no `arguments` to act on; give at least one".to_owned()
            }
            _ if is_runs && self.methods.is_empty() => "does \"runs\" without `methods`; name at least one".to_owned(),
            _ if !is_runs && !self.methods.is_empty() => {
                "has `methods`, which only \"runs\" takes; remove them".to_owned()
            }
            does if self.passes != Passing::Nothing && !is_runs && does != Behaviour::Calls => {
                "has `passes`, which only \"calls\" and \"runs\" take; remove it".to_owned()
            }
            _ => return None,
        })
    }
}

/// In `arguments`, it stands for any number of positional arguments.
pub const ALL_POSITIONS: &str = "*";

crate::model::ids! {
    /// One name of a row.
    RowId
}

pub struct Libraries {
    rows: Vec<Row>,
    /// Each dotted name, with the position of its row.
    names: IndexMap<String, usize>,
    /// Those names without their last part.
    owners: FxHashSet<String>,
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
        let owners = names.keys().filter_map(|name| Some(name.rsplit_once('.')?.0.to_owned())).collect();
        Libraries { rows, names, owners }
    }

    pub fn find(&self, name: &str) -> Option<RowId> {
        self.names.get_index_of(name).map(|at| RowId::new(at as u32))
    }

    pub fn method(&self, class: &str, name: &str) -> Option<RowId> {
        self.owners.contains(class).then(|| self.find(&[class, ".", name].concat()))?
    }

    pub fn name(&self, id: RowId) -> &str {
        self.names.get_index(id.index()).map_or("", |(name, _)| name)
    }
}

impl std::ops::Index<RowId> for Libraries {
    type Output = Row;
    fn index(&self, id: RowId) -> &Row {
        &self.rows[self.names[id.index()]]
    }
}

/// A type whose values hold no function or object of the repository.
pub fn is_data_type(name: &str) -> bool {
    matches!(name, "int" | "float" | "bool" | "complex" | "bytes")
        || matches!(name, "jax.Array" | "jax.numpy.ndarray" | "numpy.ndarray" | "torch.Tensor")
}

/// A function whose result may be any object of the repository.
pub fn returns_anything(name: &str) -> bool {
    matches!(
        name,
        "globals" | "locals" | "eval" | "__import__" | "importlib.import_module" | "pickle.load" | "pickle.loads"
    )
}

/// Whether a resolved name such as `pickle.loads().run` leads through such a result.
pub fn is_from_anywhere(name: &str) -> bool {
    name.split_once('(').is_some_and(|(function, _)| returns_anything(function))
}
