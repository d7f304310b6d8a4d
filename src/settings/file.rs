//! Reads and checks `libdoc.toml`, and the profile that it names.

use super::profile::{BUILT_IN, Profile};
use super::schema::{FILE_NAME, Settings};
use crate::prelude::*;
use crate::spelling::closest;
use std::path::Path;

impl Settings {
    pub fn load(root: &Path) -> Result<Settings> {
        let settings = Settings::parse(read_text(root, FILE_NAME)?.unwrap_or_default())?;
        let (named, mut profiles) = (settings.profile.as_deref(), Vec::new());
        let mut texts: Vec<(&str, &str)> =
            BUILT_IN.into_iter().filter(|(name, _)| named.is_none_or(|named| named == *name)).collect();
        let read_own = |path| {
            let missing = || {
                format!("{FILE_NAME}: `profile` names `{path}`, which does not exist; create it or correct the path")
            };
            anyhow::Ok((path, read_text(root, &inside_root("profile", path)?)?.with_context(missing)?))
        };
        let own = settings.profile_file().map(read_own).transpose()?;
        texts.extend(own.iter().map(|(path, text)| (*path, text.as_str())));
        if let Some(name) = named.filter(|name| texts.is_empty() && *name != "none") {
            let known = BUILT_IN.map(|(name, _)| name).join("\", \"");
            bail!("{FILE_NAME}: there is no profile `{name}`; give \"{known}\", \"none\", or the path of a .toml file");
        }
        for (path, text) in texts {
            let mut profile: Profile = toml::from_str(text).map_err(|error| explain(path, text, &error))?;
            profile.detect_keys.retain(|_| named.is_none());
            profiles.push(profile);
        }
        let text = settings.text.clone() + own.as_ref().map_or("", |(_, text)| text);
        Ok(Settings { profiles, text, ..settings })
    }

    /// The path of the project's own profile, if it has one.
    pub fn profile_file(&self) -> Option<&str> {
        self.profile.as_deref().filter(|name| name.ends_with(".toml"))
    }

    fn parse(text: String) -> Result<Settings> {
        // A file for a later version may hold keys that this one does not know, so the version is looked at first.
        let table: toml::Table = toml::from_str(&text).map_err(|error| explain(FILE_NAME, &text, &error))?;
        if let Some(required) = table.get("required-version").and_then(toml::Value::as_str) {
            check_version(required)?;
        }
        let mut settings: Settings = toml::from_str(&text).map_err(|error| explain(FILE_NAME, &text, &error))?;
        settings.output = inside_root("output", &settings.output)?;
        if settings.output.is_empty() || settings.output.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
            bail!("{FILE_NAME}: `output` must name a folder of its own, such as \"Library\"");
        }
        settings.templates = settings.templates.map(|folder| inside_root("templates", &folder)).transpose()?;
        for (key, paths) in [("roots", &mut settings.roots), ("config.files", &mut settings.config.files)] {
            *paths = paths.iter().map(|path| inside_root(key, path)).collect::<Result<_>>()?;
        }
        if let Some((at, fault)) = (1..).zip(&settings.libraries).find_map(|(at, row)| Some((at, row.fault()?))) {
            bail!("{FILE_NAME}: entry {at} of `libraries` {fault}");
        }
        settings.prepare_groups()?;
        Ok(Settings { text, ..settings })
    }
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

fn explain(path: &str, text: &str, error: &toml::de::Error) -> anyhow::Error {
    let line = 1 + text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count();
    if let Some((line, fault)) = crate::model::paste_artefact(text, line) {
        return anyhow!("{path}:{line}: not valid TOML: {fault}; remove it");
    }
    let message =
        error.message().trim().replace("unknown field", "unknown key").replace("unknown variant", "unknown value");
    let mut quoted = message.split('`').skip(1).step_by(2);
    let wrong = quoted.next().filter(|_| message.starts_with("unknown"));
    match wrong.and_then(|wrong| Some((wrong, closest(wrong, quoted)?))) {
        Some((wrong, right)) => {
            let what = message.split('`').next().unwrap_or_default();
            anyhow!("{path}:{line}: {what}`{wrong}`; did you mean `{right}`?")
        }
        None => anyhow!("{path}:{line}: {message}"),
    }
}

/// None if there is no such file.
fn read_text(root: &Path, name: &str) -> Result<Option<String>> {
    let path = root.join(name);
    if path.symlink_metadata().is_ok() && !path.canonicalize().is_ok_and(|target| target.starts_with(root)) {
        bail!("{name}: is a link that leads out of the root; replace it with a file");
    }
    let Some(bytes) = crate::store::read_if_present(&path).with_context(|| format!("{name}: cannot be read"))? else {
        return Ok(None);
    };
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors {
        bail!("{name}: is not UTF-8; save it as UTF-8");
    }
    Ok(Some(text.replace("\r\n", "\n").replace('\r', "\n")))
}
