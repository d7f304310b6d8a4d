use super::{conditions::Conditions, features::Feature, targets::Target, workspace::Selector};
use crate::prelude::*;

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

    pub fn is_on_by_default(&self, feature: &str) -> bool {
        self.enabled_by(["default"]).contains(feature)
    }

    pub(super) fn enabled_by<'f>(&'f self, features: impl IntoIterator<Item = &'f str>) -> BTreeSet<&'f str> {
        let (mut enabled, mut pending) = (BTreeSet::new(), Vec::from_iter(features));
        while let Some(written) = pending.pop() {
            // `dependency/feature` also enables the feature named after the dependency.
            let name = written.split('/').next().unwrap_or(written);
            if let Some(feature) = self.features.get(name).filter(|_| enabled.insert(name)) {
                pending.extend(feature.enables.iter().map(String::as_str));
            }
        }
        enabled
    }
}
