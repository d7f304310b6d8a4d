//! Groups of modules that the settings name: categories, and the stages of a reading order.

use super::patterns::path_patterns;
use super::schema::{FILE_NAME, Group, Settings};
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::spelling::closest;

impl Settings {
    fn groups(&self) -> impl Iterator<Item = (&'static str, &Group)> {
        let categories = self.categories.iter().map(|group| ("categories", group));
        categories.chain(self.reading_order.iter().map(|group| ("reading-order", group)))
    }

    /// Compiles the patterns, and puts the categories in order of priority.
    pub(super) fn prepare_groups(&mut self) -> Result<()> {
        for (key, groups) in [("categories", &mut self.categories), ("reading-order", &mut self.reading_order)] {
            for group in groups {
                if group.name.trim().is_empty() {
                    bail!("{FILE_NAME}: an entry of `{key}` has an empty `name`; give it one");
                }
                group.patterns = group.modules.chunks(1).map(|entry| path_patterns(key, entry)).try_collect()?;
            }
        }
        if let Some(Group { name, .. }) = self.reading_order.iter().find(|stage| stage.priority.is_some()) {
            bail!(
                "{FILE_NAME}: `{name}` in `reading-order` has a `priority`; stages are read as written, so remove it"
            );
        }
        if let Some(category) = self.categories.iter().duplicates_by(|category| letters(&category.name)).next() {
            bail!("{FILE_NAME}: two categories are named `{}`; join or rename them", category.name);
        }
        self.categories.sort_by_key(|category| category.priority.unwrap_or(u32::MAX));
        Ok(())
    }

    pub fn category(&self, name: &str) -> Result<&Group> {
        let names = || self.categories.iter().map(|category| category.name.as_str());
        self.categories.iter().find(|category| letters(&category.name) == letters(name)).ok_or_else(|| {
            let advice = match closest(name, names()) {
                _ if self.categories.is_empty() => {
                    "add a `[[categories]]` table with a `name` and `modules`".to_owned()
                }
                Some(likely) => format!("did you mean `{likely}`?"),
                None => format!("there are: {}", names().join(", ")),
            };
            anyhow!("{FILE_NAME}: has no category `{name}`; {advice}")
        })
    }

    /// A warning for each entry of a group that matches none of `sources`.
    pub fn unmatched_entries<'s>(&self, sources: impl Iterator<Item = &'s str> + Clone) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for (key, group) in self.groups() {
            for (entry, pattern) in group.modules.iter().zip(&group.patterns) {
                if !sources.clone().any(|path| pattern.is_match(path)) {
                    let message =
                        format!("`{entry}` under `{}` in `{key}` matches no source; correct or remove it", group.name);
                    warnings.push(Diagnostic::new(FILE_NAME, message));
                }
            }
        }
        warnings
    }
}

/// A name without case and punctuation, so that `core-training` finds "Core training".
fn letters(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
