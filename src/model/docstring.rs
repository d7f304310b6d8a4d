/// A docstring split into its parts. Google, NumPy and Sphinx styles all give this one shape.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Docstring {
    /// Everything outside the sections below, in order.
    pub prose: Vec<Prose>,
    pub params: Vec<DocEntry>,
    pub attributes: Vec<DocEntry>,
    pub raises: Vec<DocEntry>,
    pub returns: Vec<DocEntry>,
    pub yields: Vec<DocEntry>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prose {
    /// The section's title, such as `Note` or `Examples`.
    pub title: Option<String>,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DocEntry {
    /// As written, stars included. Empty for a return value without a name.
    pub name: String,
    pub type_text: Option<String>,
    pub text: String,
    /// Marked as a keyword argument, so it may arrive through `**kwargs`.
    pub is_keyword: bool,
}

impl DocEntry {
    pub fn bare_name(&self) -> &str {
        self.name.trim_start_matches(['*', '\\'])
    }
}
