//! `Cargo.toml`: a package's targets, dependencies and features, by Cargo's own rules.

mod conditions;
mod feature_search;
mod features;
mod manifest;
mod package;
mod targets;
mod workspace;

pub use conditions::Conditions;
pub use package::Package;
pub use targets::{Target, TargetKind};
pub use workspace::Selector;

use crate::index::manifest::invalid;
use crate::model::Diagnostic;
use crate::prelude::*;
use manifest::Manifest;
use workspace::Workspaces;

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
