//! The languages, and the conventions in which they differ.

use crate::prelude::*;
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    Python,
    Rust,
}

impl Language {
    pub fn conventions(self) -> &'static Conventions {
        match self {
            Language::Python => &Conventions {
                starts_at_main: false,
                is_checked: false,
                has_braces: false,
                has_markdown_docs: false,
                no_value: "None",
                constructors: &["__init__", "__post_init__", "setup"],
                and: " and ",
                not: "not ",
            },
            Language::Rust => &Conventions {
                starts_at_main: true,
                is_checked: true,
                has_braces: true,
                has_markdown_docs: true,
                no_value: "()",
                constructors: &[],
                and: " && ",
                not: "!",
            },
        }
    }

    /// The tag of a Markdown code fence.
    pub fn tag(self) -> &'static str {
        match self {
            Language::Python => "python",
            Language::Rust => "rust",
        }
    }
}

pub struct Conventions {
    /// A function called `main` starts the program, without a guard that calls it.
    pub starts_at_main: bool,
    /// A compiler enforces visibility and types.
    pub is_checked: bool,
    pub has_braces: bool,
    pub has_markdown_docs: bool,
    /// What a bare `return` gives.
    pub no_value: &'static str,
    /// The methods that are expected to set their object's attributes.
    pub constructors: &'static [&'static str],
    pub and: &'static str,
    pub not: &'static str,
}
