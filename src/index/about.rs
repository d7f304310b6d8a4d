//! What the repository says that it is.

use super::manifest::{lookup, parse_toml};
use crate::model::Introduction;
use crate::prelude::*;

#[derive(Serialize)]
pub struct About {
    name: Option<String>,
    /// A sentence or paragraph, and the file that holds it.
    pub description: Option<(String, String)>,
}

impl About {
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or("Library")
    }

    /// The folder's name is never used, since each clone has its own.
    pub fn new(readme: Option<(String, Introduction)>, manifests: &[(String, String)]) -> About {
        let places = [("pyproject.toml", "project"), ("pyproject.toml", "tool.poetry"), ("Cargo.toml", "package")];
        let declared = |key: &str| {
            places.iter().find_map(|(file, table)| {
                let (_, text) = manifests.iter().find(|(path, _)| path == file)?;
                let document = parse_toml(text)?;
                let value = lookup(&document, table)?.get(key)?;
                Some((value.as_str()?.trim().to_owned(), (*file).to_owned())).filter(|(text, _)| !text.is_empty())
            })
        };
        let (path, Introduction { title, lead }) = readme.unwrap_or_default();
        let name = declared("name").map(|(name, _)| name);
        // A title such as "Introduction" or a slogan names nothing, so the manifest wins unless the two agree.
        let title = title.filter(|title| name.as_ref().is_none_or(|name| name.eq_ignore_ascii_case(title)));
        About { name: title.or(name), description: lead.map(|lead| (lead, path)).or_else(|| declared("description")) }
    }
}
