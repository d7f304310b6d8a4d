//! The keys of `libdoc.toml`.

use super::profile::Profile;
use crate::prelude::*;
use globset::GlobSet;

pub const FILE_NAME: &str = "libdoc.toml";

/// What `libdoc init` writes.
pub const STARTER: &str = include_str!("starter.toml");

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub required_version: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub roots: Vec<String>,
    #[serde(default = "default_output")]
    pub output: String,
    pub templates: Option<String>,
    pub coverage: Coverage,
    pub line_links: bool,
    pub gate: Gate,
    /// The name of a built-in profile, `none`, or the path of a TOML file.
    pub profile: Option<String>,
    /// The one that `profile` names, or else the built-in ones.
    #[serde(skip)]
    pub profiles: Vec<Profile>,
    pub config: ConfigSettings,
    pub sharding: ShardingSettings,
    /// What libraries without a built-in row do with what they are given.
    pub libraries: Vec<crate::knowledge::calls::Row>,
    pub categories: Vec<Group>,
    pub reading_order: Vec<Group>,
    /// The text of the file and of the project's own profile, for the cache to hash.
    #[serde(skip)]
    pub text: String,
}

fn default_output() -> String {
    "Library".to_owned()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    #[default]
    Existing,
    All,
}

/// What makes `check` fail, besides dead links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Gate {
    /// Any stale page
    #[default]
    Source,
    /// A stale page whose visible text would change
    Content,
    /// A note whose symbol's code has changed
    Notes,
}

/// Where the documented project keeps its own configuration, for when libdoc cannot tell.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ConfigSettings {
    pub files: Vec<String>,
    pub schemas: Vec<String>,
    pub names: Vec<String>,
    pub ignore_names: Vec<String>,
    /// From the profile. Unlike `names`, they count only where the keys read from them fit.
    #[serde(skip)]
    pub likely_names: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShardingSettings {
    /// Names that `sharding lint` passes over.
    pub allow: Vec<String>,
    /// Mesh axes in another vocabulary.
    pub aliases: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub name: String,
    pub description: Option<String>,
    /// 1 comes first. Only categories have one.
    pub priority: Option<u32>,
    pub modules: Vec<String>,
    #[serde(skip)]
    pub(super) patterns: Vec<GlobSet>,
}

impl Group {
    pub fn holds(&self, path: &str) -> bool {
        self.position_of(path).is_some()
    }

    /// Which of its entries is the first to match `path`.
    pub fn position_of(&self, path: &str) -> Option<usize> {
        self.patterns.iter().position(|pattern| pattern.is_match(path))
    }
}
