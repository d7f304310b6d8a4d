//! Groups of modules that the settings name: categories, and the stages of a reading order.

use super::patterns::path_patterns;
use super::schema::{FILE_NAME, Group, Settings};
use crate::model::Diagnostic;
use crate::spelling::closest;
use anyhow::{Result, anyhow, bail};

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
                group.patterns = group
                    .modules
                    .iter()
                    .map(|it| path_patterns(key, std::slice::from_ref(it)))
                    .collect::<Result<_>>()?;
            }
        }
        if let Some(stage) = self.reading_order.iter().find(|stage| stage.priority.is_some()) {
            bail!(
                "{FILE_NAME}: `{}` in `reading-order` has a `priority`; stages are read as written, so remove it",
                stage.name
            );
        }
        for (at, category) in self.categories.iter().enumerate() {
            if self.categories[..at].iter().any(|earlier| is_same_name(&earlier.name, &category.name)) {
                bail!("{FILE_NAME}: two categories are named `{}`; join or rename them", category.name);
            }
        }
        self.categories.sort_by_key(|category| category.priority.unwrap_or(u32::MAX));
        Ok(())
    }

    pub fn category(&self, name: &str) -> Result<&Group> {
        let names = || self.categories.iter().map(|category| category.name.as_str());
        self.categories.iter().find(|category| is_same_name(&category.name, name)).ok_or_else(|| {
            let advice = match closest(name, names()) {
                _ if self.categories.is_empty() => {
                    "add a `[[categories]]` table with a `name` and `modules`".to_owned()
                }
                Some(likely) => format!("did you mean `{likely}`?"),
                None => format!("there are: {}", names().collect::<Vec<_>>().join(", ")),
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

/// Case and punctuation aside, so that `core-training` finds "Core training".
fn is_same_name(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    letters(a) == letters(b)
}
