//! A recording as it is stored beside the pages. It names only what the repository's sources name, and types.

use super::Observed;
use crate::model::Problem;
use crate::prelude::*;

pub const FOLDER: &str = "recordings";
pub(super) const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Recording {
    pub format: u32,
    /// From the file's name.
    #[serde(skip_deserializing)]
    pub name: String,
    /// Each as `path::name`, without parameters.
    pub tests: Vec<String>,
    pub functions: Vec<FunctionRecord>,
    /// If tests ran: by path, the functions that did not, each with its fingerprint.
    pub idle: BTreeMap<String, BTreeMap<String, String>>,
}

/// Also stands for a class or a module whose own statements made calls.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FunctionRecord {
    pub path: String,
    /// Empty for a module. A later definition of the same name, such as a setter, has `#2` and so on.
    pub name: String,
    pub fingerprint: String,
    #[serde(skip_serializing_if = "is_default")]
    pub counts: Counts,
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: BTreeMap<String, Observed>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Option<Observed>,
    /// By name and the number of the assignment, as in `x#2`.
    #[serde(skip_serializing_if = "is_default")]
    pub variables: BTreeMap<String, Observed>,
    #[serde(skip_serializing_if = "is_default")]
    pub callees: BTreeSet<Callee>,
    /// Positions in [`Recording::tests`], as in `0-4,7`.
    #[serde(skip_serializing_if = "is_default")]
    pub tests: String,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub calls: u64,
    /// The recorder stopped counting.
    #[serde(skip_serializing_if = "is_default")]
    pub has_more: bool,
    /// How many of the calls the times cover.
    pub timed: u64,
    /// Callees included.
    #[serde(skip_serializing_if = "is_default")]
    pub microseconds: u64,
    /// Spent while JAX traced it, which says nothing about how long the compiled code takes.
    #[serde(skip_serializing_if = "is_default")]
    pub tracing_microseconds: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Callee {
    pub path: String,
    pub name: String,
    /// What the caller calls there, as written. Empty where it has no call, as for an operator.
    pub call: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A name is part of a file's name, on any system.
pub fn is_valid_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.len() <= 64 && name.chars().all(is_plain)
}

/// The path within the output folder.
pub fn file_of(name: &str) -> String {
    format!("{FOLDER}/{name}.json")
}

pub fn name_of(file: &str) -> Option<&str> {
    paths::file_name(file).strip_suffix(".json").filter(|name| paths::parent(file) == FOLDER && is_valid_name(name))
}

impl Recording {
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Recording, Problem> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let faulty = |error| {
            let remedy = format!("restore it from git, record it again, or run `libdoc record --remove {name}`");
            Problem::whole_file(format!("is a damaged recording ({error}); {remedy}"))
        };
        let text = crate::analyze::decode_text(bytes);
        match serde_json::from_str::<Recording>(&text) {
            Ok(recording) if recording.format <= FORMAT => Ok(Recording { name: name.to_owned(), ..recording }),
            Err(error) if !serde_json::from_str::<Version>(&text).is_ok_and(|it| it.format > FORMAT) => {
                Err(faulty(error))
            }
            _ => Err(Problem::whole_file("was written by a later libdoc; upgrade libdoc")),
        }
    }

    /// JSON with a line for each test, function and idle file, so that a diff shows what changed.
    pub fn to_text(&self) -> Result<String> {
        fn lines<T: Serialize>(items: &[T]) -> Result<String> {
            Ok(items.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?.join(",\n"))
        }
        let idle = |(path, names)| Ok(format!("{}:{}", serde_json::to_string(path)?, serde_json::to_string(names)?));
        let idle = self.idle.iter().map(idle).collect::<Result<Vec<_>>>()?.join(",\n");
        let (format, tests, functions) = (self.format, lines(&self.tests)?, lines(&self.functions)?);
        Ok(format!(
            "{{\"format\":{format},\n\"tests\":[\n{tests}\n],\n\"functions\":[\n{functions}\n],\n\"idle\":{{\n{idle}\n}}}}\n"
        ))
    }

    pub fn tests_of<'r>(&'r self, function: &'r FunctionRecord) -> impl Iterator<Item = &'r String> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            self.tests.get(first.parse().ok()?..=last.parse().ok()?)
        };
        function.tests.split(',').filter_map(range).flatten()
    }
}

/// Ascending positions, in the form of [`FunctionRecord::tests`].
pub(super) fn ranges(positions: &[usize]) -> String {
    let range = |run: &[usize]| [run[0], run[run.len() - 1]].into_iter().dedup().join("-");
    positions.chunk_by(|a, b| a + 1 == *b).map(range).join(",")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn a_recording_reads_back_as_written_and_any_part_of_it_is_refused(
            name in "\\PC{0,6}",
            positions in prop::collection::btree_set(0..12usize, 0..8),
            cut in any::<prop::sample::Index>(),
        ) {
            let tests = (0..12).map(|at| format!("{name}{at}")).collect_vec();
            let function = FunctionRecord { tests: ranges(&Vec::from_iter(positions.clone())), name, ..Default::default() };
            let text = Recording { format: FORMAT, tests: tests.clone(), functions: vec![function], ..Default::default() }.to_text().unwrap();
            let read = Recording::parse("a", text.as_bytes()).unwrap();
            prop_assert!(read.tests_of(&read.functions[0]).eq(positions.iter().map(|&at| &tests[at])));
            prop_assert_eq!(read.to_text().unwrap(), text.clone());
            prop_assert!(Recording::parse("a", &text.as_bytes()[..cut.index(text.len() - 1)]).is_err());
        }
    }
}
