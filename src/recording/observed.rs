//! The types and arrays that were seen in one place, merged over calls and recordings.

use crate::prelude::*;

const MOST_ARRAYS: usize = 12;
pub const WHOLE: &str = "()";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observed {
    pub types: BTreeSet<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arrays: Vec<Array>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_more: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Array {
    /// Where it lies in the value, such as `[0].weights`. Empty if it is the value.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub at: String,
    pub dtype: String,
    /// None for a dimension that varies.
    pub shape: Vec<Option<u64>>,
    /// The partition specs that were seen. [`WHOLE`] splits nothing.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub specs: BTreeSet<String>,
}

impl Array {
    fn identity(&self) -> (&str, &str, usize) {
        (&self.at, &self.dtype, self.shape.len())
    }

    /// Such as `bfloat16[8, varies]`.
    pub fn type_text(&self) -> String {
        let size = |size: &Option<u64>| size.map_or("varies".to_owned(), |size| size.to_string());
        format!("{}[{}]", self.dtype, self.shape.iter().map(size).join(", "))
    }
}

impl Observed {
    /// The order of merging does not matter.
    pub fn merge(&mut self, other: &Observed) {
        self.types.extend(other.types.iter().cloned());
        for new in &other.arrays {
            match self.arrays.iter_mut().find(|old| old.identity() == new.identity()) {
                Some(old) => {
                    old.shape
                        .iter_mut()
                        .zip(&new.shape)
                        .for_each(|(size, other)| *size = size.filter(|_| size == other));
                    old.specs.extend(new.specs.iter().cloned());
                }
                None => self.arrays.push(new.clone()),
            }
        }
        self.arrays.sort_by(|a, b| a.identity().cmp(&b.identity()));
        self.has_more |= other.has_more || self.arrays.len() > MOST_ARRAYS;
        self.arrays.truncate(MOST_ARRAYS);
    }

    /// None if there are none.
    pub fn merged<'o>(all: impl IntoIterator<Item = &'o Observed>) -> Option<Observed> {
        let mut merged = None;
        all.into_iter().for_each(|it| merged.get_or_insert_with(Observed::default).merge(it));
        merged
    }
}
