//! `Cargo.toml`: a package's targets, dependencies and features, by Cargo's own rules.

mod conditions;
mod features;
mod targets;
mod workspace;

pub use conditions::Conditions;
pub use features::Feature;
pub use targets::{Target, TargetKind};
pub use workspace::Selector;

use crate::index::manifest::invalid;
use crate::model::Diagnostic;
use crate::prelude::*;
use crate::source::paths;
use cargo_toml::Dependency;
use toml::{Table, Value};
use workspace::Workspaces;

#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub manifest: String,
    pub selector: Selector,
    pub targets: Vec<Target>,
    /// Maps each name used in code to its package's folder, or None if that is outside the repository.
    pub dependencies: BTreeMap<String, Option<String>>,
    pub features: BTreeMap<String, Feature>,
    pub conditions: Conditions,
}

impl Package {
    pub fn folder(&self) -> &str {
        paths::parent(&self.manifest)
    }
}

/// One `Cargo.toml`.
struct Manifest<'m> {
    path: &'m str,
    text: &'m str,
    /// The parsed manifest, without `[package]`.
    tables: cargo_toml::Manifest,
    /// `[package]`, untyped: some rules ask whether a key is present, and an unknown edition must not fail the parse.
    package: Table,
    /// `[workspace.package]`, also untyped.
    shared: Table,
    resolver: Option<Value>,
}

/// Before the 2024 edition, Cargo also takes these keys with underscores.
fn spell_with_hyphens(table: &mut Table, depth: usize) {
    for key in ["crate_type", "proc_macro", "dev_dependencies", "build_dependencies"] {
        if let Some(value) = table.remove(key) {
            table.insert(key.replace('_', "-"), value);
        }
    }
    let may_hold = |key: &str| depth == 1 || (depth == 2 && matches!(key, "lib" | "example" | "target"));
    for (_, holder) in table.iter_mut().filter(|(key, _)| may_hold(key)) {
        match holder {
            Value::Table(inner) => spell_with_hyphens(inner, depth - 1),
            Value::Array(items) => {
                items.iter_mut().filter_map(Value::as_table_mut).for_each(|table| spell_with_hyphens(table, 0))
            }
            _ => {}
        }
    }
}

impl<'m> Manifest<'m> {
    fn parse(path: &'m str, text: &'m str) -> Result<Self, toml::de::Error> {
        let mut document: Table = text.parse()?;
        spell_with_hyphens(&mut document, 2);
        let table = |value: Option<Value>| if let Some(Value::Table(table)) = value { table } else { Table::new() };
        let package = table(document.remove("package").or_else(|| document.remove("project")));
        let mut workspace = document.get_mut("workspace").and_then(Value::as_table_mut);
        let shared = table(workspace.as_mut().and_then(|table| table.remove("package")));
        let resolver =
            workspace.as_mut().and_then(|table| table.remove("resolver")).or(package.get("resolver").cloned());
        // Drop settings that affect no page.
        workspace.into_iter().for_each(|table| table.retain(|key, _| key != "lints"));
        document.retain(|key, _| !matches!(key, "profile" | "lints" | "badges"));
        Ok(Manifest { path, text, tables: document.try_into()?, package, shared, resolver })
    }

    fn folder(&self) -> &'m str {
        paths::parent(self.path)
    }

    /// Dependencies of every kind and for every platform. Plain `[dependencies]` come last.
    fn dependencies(&self) -> impl Iterator<Item = (&String, &Dependency)> {
        let all = &self.tables;
        let for_platforms = all
            .target
            .values()
            .flat_map(|target| [&target.build_dependencies, &target.dev_dependencies, &target.dependencies]);
        for_platforms.chain([&all.build_dependencies, &all.dev_dependencies, &all.dependencies]).flatten()
    }
}

/// `sources` are the paths of the Rust files, sorted.
pub fn read_packages(files: &[(String, String)], sources: &[&str], faults: &mut Vec<Diagnostic>) -> Vec<Package> {
    let mut manifests = BTreeMap::new();
    for (path, text) in files.iter().filter(|(path, _)| paths::file_name(path) == "Cargo.toml") {
        match Manifest::parse(path, text) {
            Ok(manifest) => _ = manifests.insert(manifest.folder(), manifest),
            Err(error) => faults.push(invalid(path, text, &error, "targets and features")),
        }
    }
    let workspaces = Workspaces::new(&manifests);
    let package = |manifest: &Manifest| {
        let name = manifest.package.get("name")?.as_str()?;
        let place = |(name, dependency): (&String, _)| {
            (name.replace('-', "_"), workspaces.place_of(manifest, name, dependency))
        };
        Some(Package {
            name: name.to_owned(),
            manifest: manifest.path.to_owned(),
            selector: workspaces.selector(manifest),
            targets: targets::targets(manifest, name, workspaces.setting(manifest, "edition"), sources),
            dependencies: manifest.dependencies().map(place).collect(),
            features: features::declared(manifest),
            conditions: Conditions::default(),
        })
    };
    manifests.values().filter_map(package).collect()
}
