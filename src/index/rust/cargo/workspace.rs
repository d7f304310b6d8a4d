//! Which workspace a package is in, and what it inherits: settings, dependencies and patches.

use super::manifest::Manifest;
use crate::prelude::*;
use cargo_toml::Dependency;
use globset::GlobBuilder;

/// How a command that is run at the root picks a package.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selector {
    /// Cargo selects the package without any option.
    Default,
    Name,
    ManifestPath,
    /// Cargo rejects the package: the enclosing workspace neither lists nor excludes it.
    Refused,
}

/// Manifests by folder.
type Manifests<'m> = BTreeMap<&'m str, Manifest<'m>>;

pub(super) struct Workspaces<'m> {
    manifests: &'m Manifests<'m>,
    /// The folders of the packages that their workspace counts as members.
    members: BTreeSet<&'m str>,
}

fn excludes(top: &Manifest, member: &Manifest) -> bool {
    let is_under = |folder: &String| paths::below(&paths::resolve(top.folder(), folder), member.path).is_some();
    // `exclude` does not apply to a member that is listed by path rather than by glob.
    top.tables
        .workspace
        .as_ref()
        .is_some_and(|workspace| workspace.exclude.iter().any(is_under) && !workspace.members.iter().any(is_under))
}

fn lists(top: &Manifest, member: &Manifest) -> bool {
    let covers = |pattern: &String| {
        let glob =
            GlobBuilder::new(&paths::resolve(&globset::escape(top.folder()), pattern)).literal_separator(true).build();
        glob.is_ok_and(|glob| glob.compile_matcher().is_match(member.folder()))
    };
    top.path == member.path || top.tables.workspace.iter().flat_map(|workspace| &workspace.members).any(covers)
}

impl<'m> Workspaces<'m> {
    pub fn new(manifests: &'m Manifests<'m>) -> Self {
        let mut workspaces = Workspaces { manifests, members: BTreeSet::new() };
        let mut pending: Vec<&Manifest> = manifests
            .values()
            .filter(|manifest| workspaces.workspace_root(manifest).is_some_and(|top| lists(top, manifest)))
            .collect();
        // A member's path dependencies are members too.
        while let Some(member) = pending.pop() {
            if workspaces.members.insert(member.folder()) {
                let folders = member.dependencies().filter_map(|(name, written)| {
                    let (holder, dependency) = workspaces.declaration(member, name, written)?;
                    folder_of(holder, dependency)
                });
                let top = |manifest: &'m Manifest| workspaces.workspace_root(manifest).map(|top| top.path);
                pending.extend(
                    folders
                        .filter_map(|folder| manifests.get(folder.as_str()))
                        .filter(|manifest| top(manifest) == top(member)),
                );
            }
        }
        workspaces
    }

    /// The manifest of the workspace root of `member`.
    fn workspace_root(&self, member: &Manifest) -> Option<&'m Manifest<'m>> {
        if let Some(named) = member.package.get("workspace").and_then(toml::Value::as_str) {
            return self.manifests.get(paths::resolve(member.folder(), named).as_str());
        }
        let mut above = paths::ancestors(member.path).filter_map(|folder| self.manifests.get(folder));
        above.find(|top| top.tables.workspace.is_some() && !excludes(top, member))
    }

    pub fn selector(&self, manifest: &Manifest) -> Selector {
        let has_default_members =
            manifest.tables.workspace.as_ref().is_some_and(|workspace| !workspace.default_members.is_empty());
        match self.workspace_root(manifest) {
            Some(_) if !self.members.contains(manifest.folder()) => Selector::Refused,
            _ if manifest.folder().is_empty() && !has_default_members => Selector::Default,
            Some(top) if top.folder().is_empty() && self.is_name_enough(top, manifest) => Selector::Name,
            _ => Selector::ManifestPath,
        }
    }

    /// Whether `-p` can select `member`. It is ambiguous if a dependency has the same name, and with resolver 1
    /// `--features` would apply to the root package.
    fn is_name_enough(&self, top: &Manifest, member: &Manifest) -> bool {
        let is_namesake = |manifest: &Manifest| {
            manifest.dependencies().any(|(key, written)| {
                let name = self
                    .declaration(manifest, key, written)
                    .and_then(|(_, dependency)| dependency.package())
                    .unwrap_or(key);
                Some(name) == self.setting(member, "name") && self.place_of(manifest, key, written).is_none()
            })
        };
        let has_first_resolver = match &top.resolver {
            Some(resolver) => resolver.as_str() == Some("1"),
            None => matches!(self.setting(top, "edition"), None | Some("2015" | "2018")),
        };
        (top.package.is_empty() || top.path == member.path || !has_first_resolver)
            && !self.manifests.values().any(is_namesake)
    }

    /// A string in `[package]`, which may be inherited from the workspace.
    pub fn setting<'s>(&'s self, manifest: &'s Manifest, key: &str) -> Option<&'s str> {
        let value = manifest.package.get(key)?;
        // If the workspace is above the root, the key is known to be set but its value is unknown.
        value.as_str().or_else(|| self.workspace_root(manifest)?.shared.get(key)?.as_str()).or(Some(""))
    }

    /// Resolves `workspace = true`: returns the full declaration and the manifest that contains it.
    fn declaration<'s>(
        &self,
        manifest: &'s Manifest<'s>,
        name: &str,
        dependency: &'s Dependency,
    ) -> Option<(&'s Manifest<'s>, &'s Dependency)>
    where
        'm: 's,
    {
        let Dependency::Inherited(_) = dependency else { return Some((manifest, dependency)) };
        let top = self.workspace_root(manifest)?;
        Some((top, top.tables.workspace.as_ref()?.dependencies.get(name)?))
    }

    /// The repository folder that a dependency resolves to, through its `path` or a `[patch]`.
    pub fn place_of(&self, manifest: &Manifest, name: &str, dependency: &Dependency) -> Option<String> {
        let (holder, dependency) = self.declaration(manifest, name, dependency)?;
        folder_of(holder, dependency).or_else(|| {
            let top = self.workspace_root(manifest).unwrap_or(manifest);
            let registry = dependency.detail().and_then(|detail| detail.registry.as_deref());
            let origin = bare_url(dependency.git().or(registry).unwrap_or("crates-io"));
            let patches =
                top.tables.patch.iter().filter(|(url, _)| bare_url(url) == origin).flat_map(|(_, patches)| patches);
            let namesakes =
                patches.filter(|(key, patch)| patch.package().unwrap_or(key) == dependency.package().unwrap_or(name));
            namesakes.filter_map(|(_, patch)| folder_of(top, patch)).find(|folder| self.satisfies(folder, dependency))
        })
    }

    /// Cargo ignores a patch whose version does not meet the dependency's requirement.
    fn satisfies(&self, folder: &str, dependency: &Dependency) -> bool {
        let version = self.manifests.get(folder).and_then(|manifest| self.setting(manifest, "version")?.parse().ok());
        let known = version.zip(dependency.try_req().ok());
        known.is_none_or(|(version, wanted)| wanted.comparators.is_empty() || wanted.matches(&version))
    }
}

fn folder_of(holder: &Manifest, dependency: &Dependency) -> Option<String> {
    Some(paths::resolve(holder.folder(), dependency.detail()?.path.as_deref()?))
}

fn bare_url(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git")
}
