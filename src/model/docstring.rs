use crate::prelude::*;
/// A docstring split into its parts. Google, NumPy and Sphinx styles all give this one shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Docstring {
    /// Everything outside the sections below, in order.
    pub prose: Vec<Prose>,
    pub params: Vec<DocEntry>,
    pub attributes: Vec<DocEntry>,
    pub raises: Vec<DocEntry>,
    pub returns: Vec<DocEntry>,
    pub yields: Vec<DocEntry>,
}

impl Docstring {
    /// Adds what `other` says anew, as for the docstring of an overload.
    pub fn merge(mut self, other: Docstring) -> Docstring {
        fn extend<T: PartialEq>(all: &mut Vec<T>, mut more: Vec<T>) {
            more.retain(|item| !all.contains(item));
            all.extend(more);
        }
        extend(&mut self.prose, other.prose);
        extend(&mut self.params, other.params);
        extend(&mut self.attributes, other.attributes);
        extend(&mut self.raises, other.raises);
        extend(&mut self.returns, other.returns);
        extend(&mut self.yields, other.yields);
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Prose {
    /// The section's title, such as `Note` or `Examples`.
    pub title: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct DocEntry {
    /// As written, stars included. Empty for a return value without a name.
    pub name: String,
    pub type_text: Option<String>,
    pub text: String,
}

impl DocEntry {
    pub fn bare_name(&self) -> &str {
        self.name.trim_start_matches(['*', '\\'])
    }
}
