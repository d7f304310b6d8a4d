//! A profile: the conventions of one family of projects, as settings.

use crate::model::DataFile;
use crate::prelude::*;

/// By name.
pub const BUILT_IN: [(&str, &str); 1] = [("maxtext", include_str!("../../profiles/maxtext.toml"))];

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Profile {
    /// It applies if a YAML file has one of these keys, or if there are none.
    pub detect_keys: Vec<String>,
    /// Further names that suggest a configuration object.
    pub config_names: Vec<String>,
    pub sharding: Option<MeshConventions>,
}

impl Profile {
    pub fn applies_to<'d>(&self, mut files: impl Iterator<Item = &'d DataFile>) -> bool {
        self.detect_keys.is_empty() || files.any(|data| self.detect_keys.iter().any(|key| data.get(key).is_some()))
    }
}

/// The keys by which a project configures a JAX mesh.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct MeshConventions {
    pub mesh_axes_key: String,
    pub rules_key: String,
    /// A switch with which a file's rules replace all earlier ones.
    pub replace_rules_key: Option<String>,
    /// Within a slice, and between slices.
    pub levels: [String; 2],
    /// With `{level}` and `{axis}` to fill in.
    size_key: String,
    #[serde(default)]
    size_synonyms: BTreeMap<String, String>,
    /// Endings of the names that hold only logical axes.
    #[serde(default)]
    pub logical_axes_suffixes: Vec<String>,
    pub overlay: Option<Overlay>,
    pub pipeline: Option<Pipeline>,
}

/// A key whose value, unless it is `default`, names a file in `folder` that is applied after the bases.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overlay {
    pub key: String,
    pub folder: String,
    pub default: Option<String>,
}

/// If `axis` is larger than 1, it swaps places with an earlier `before`, and `rules` get other mesh axes.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pipeline {
    pub axis: String,
    pub before: String,
    #[serde(default)]
    pub rules: BTreeMap<String, Vec<String>>,
}

impl MeshConventions {
    /// The keys that may hold the size of `axis` at a level, the likelier first.
    pub fn size_keys(&self, level: usize, axis: &str) -> Vec<String> {
        let names = [axis].into_iter().chain(self.size_synonyms.get(axis).map(String::as_str));
        names.map(move |name| self.size_key.replace("{level}", &self.levels[level]).replace("{axis}", name)).collect()
    }
}
