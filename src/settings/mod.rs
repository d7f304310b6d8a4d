//! `libdoc.toml`.

mod groups;

pub use groups::Group;

use anyhow::{Context, Result, anyhow, bail};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use std::path::Path;

pub const FILE_NAME: &str = "libdoc.toml";

/// What `libdoc init` writes.
pub const STARTER: &str = include_str!("starter.toml");

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub required_version: Option<String>,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub roots: Vec<String>,
    pub output: String,
    pub templates: Option<String>,
    pub coverage: Coverage,
    pub config: ConfigSettings,
    pub sharding: ShardingSettings,
    pub categories: Vec<Group>,
    pub reading_order: Vec<Group>,
    /// The file as it was read, by which the cache tells one set of settings from another.
    #[serde(skip)]
    pub text: String,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            required_version: None,
            include: Vec::new(),
            exclude: Vec::new(),
            roots: Vec::new(),
            output: "Library".to_owned(),
            templates: None,
            coverage: Coverage::Existing,
            config: ConfigSettings::default(),
            sharding: ShardingSettings::default(),
            categories: Vec::new(),
            reading_order: Vec::new(),
            text: String::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coverage {
    Existing,
    All,
}

/// Where the documented project keeps its own configuration, for when libdoc cannot tell.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ConfigSettings {
    pub files: Vec<String>,
    pub schemas: Vec<String>,
    pub names: Vec<String>,
    pub ignore_names: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShardingSettings {
    /// Names that `sharding lint` passes over.
    pub allow: Vec<String>,
    /// Mesh axes in another vocabulary.
    pub aliases: std::collections::BTreeMap<String, String>,
}

impl Settings {
    pub fn load(root: &Path) -> Result<Settings> {
        let path = root.join(FILE_NAME);
        if path.is_symlink() && !path.canonicalize().is_ok_and(|target| target.starts_with(root)) {
            bail!("{FILE_NAME}: is a link that leads out of the root; replace it with a file");
        }
        match std::fs::read(path) {
            Ok(bytes) => Settings::parse(&bytes),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Settings::default()),
            Err(error) => Err(error).context(format!("{FILE_NAME}: cannot be read")),
        }
    }

    fn parse(bytes: &[u8]) -> Result<Settings> {
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        if has_errors {
            bail!("{FILE_NAME}: is not UTF-8; save it as UTF-8");
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // A file for a later version may hold keys that this one does not know, so the version is looked at first.
        let table: toml::Table = toml::from_str(&text).map_err(|error| explain(&text, &error))?;
        if let Some(required) = table.get("required-version").and_then(toml::Value::as_str) {
            check_version(required)?;
        }
        let mut settings: Settings = toml::from_str(&text).map_err(|error| explain(&text, &error))?;
        settings.output = inside_root("output", &settings.output)?;
        if settings.output.is_empty() || settings.output.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
            bail!("{FILE_NAME}: `output` must name a folder of its own, such as \"Library\"");
        }
        settings.templates = settings.templates.map(|folder| inside_root("templates", &folder)).transpose()?;
        for (key, paths) in [("roots", &mut settings.roots), ("config.files", &mut settings.config.files)] {
            *paths = paths.iter().map(|path| inside_root(key, path)).collect::<Result<_>>()?;
        }
        settings.prepare_groups()?;
        Ok(Settings { text, ..settings })
    }

    pub fn filter(&self) -> Result<PathFilter> {
        let include = (!self.include.is_empty()).then(|| path_patterns("include", &self.include)).transpose()?;
        Ok(PathFilter { include, exclude: path_patterns("exclude", &self.exclude)? })
    }
}

/// The `include` and `exclude` settings, compiled.
pub struct PathFilter {
    include: Option<GlobSet>,
    exclude: GlobSet,
}

impl PathFilter {
    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.is_match(path)
    }

    pub fn includes(&self, path: &str) -> bool {
        self.include.as_ref().is_none_or(|patterns| patterns.is_match(path))
    }
}

/// As in `.gitignore`, a pattern covers everything under a folder that it matches, and one without `/` fits any depth.
pub fn path_patterns(key: &str, patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for written in patterns {
        let pattern = written.trim_end_matches('/');
        let depth = if pattern.contains('/') { "" } else { "**/" };
        let pattern = pattern.trim_start_matches("./").trim_start_matches('/');
        for suffix in ["", "/**"] {
            let glob = GlobBuilder::new(&format!("{depth}{pattern}{suffix}")).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                anyhow!("{FILE_NAME}: `{written}` in `{key}` is not a valid pattern: {}", error.kind())
            })?);
        }
    }
    Ok(set.build()?)
}

fn inside_root(key: &str, path: &str) -> Result<String> {
    let parts: Vec<&str> = path.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".").collect();
    if path.starts_with(['/', '\\']) || path.get(1..2) == Some(":") || parts.contains(&"..") {
        bail!(
            "{FILE_NAME}: `{key}` names `{path}`, which leaves the root; give a path below the folder of {FILE_NAME}"
        );
    }
    Ok(parts.join("/"))
}

fn check_version(required: &str) -> Result<()> {
    // A bare version pins that version; to Cargo it would mean "or any compatible one".
    let pinned = if required.starts_with(|first: char| first.is_ascii_digit()) { "=" } else { "" };
    let requirement = semver::VersionReq::parse(&format!("{pinned}{}", required.replace("==", "=")))
        .map_err(|error| anyhow!("{FILE_NAME}: `required-version` is not like \"0.1\" or \">=0.1.2\": {error}"))?;
    let version = env!("CARGO_PKG_VERSION");
    if !requirement.matches(&semver::Version::parse(version)?) {
        bail!(
            "{FILE_NAME}: `required-version` is \"{required}\" and this is libdoc {version}; install that version or change the setting"
        );
    }
    Ok(())
}

fn explain(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let line = error
        .span()
        .map_or(1, |span| text.as_bytes()[..span.start.min(text.len())].iter().filter(|&&it| it == b'\n').count() + 1);
    if let Some((line, fault)) = crate::model::pasting_fault(text, line) {
        return anyhow!("{FILE_NAME}:{line}: not valid TOML: {fault}; remove it");
    }
    let message =
        error.message().trim().replace("unknown field", "unknown key").replace("unknown variant", "unknown value");
    let mut quoted = message.split('`').skip(1).step_by(2);
    let suggestion = quoted
        .next()
        .filter(|_| message.starts_with("unknown"))
        .and_then(|wrong| Some((wrong, closest(wrong, quoted)?)));
    match suggestion {
        Some((wrong, right)) => {
            let what = message.split('`').next().unwrap_or_default();
            anyhow!("{FILE_NAME}:{line}: {what}`{wrong}`; did you mean `{right}`?")
        }
        None => anyhow!("{FILE_NAME}:{line}: {message}"),
    }
}

/// The candidate most like `wrong`, if one is near enough to be what was meant.
pub fn closest<'c>(wrong: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let wrong = wrong.to_lowercase();
    let scored =
        candidates.into_iter().map(|candidate| (strsim::jaro_winkler(&wrong, &candidate.to_lowercase()), candidate));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}
