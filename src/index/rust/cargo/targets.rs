//! The targets that a package declares, and those that Cargo discovers by path.

use super::manifest::Manifest;
use crate::prelude::*;
use cargo_toml::Product;
use toml::Value;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum TargetKind {
    Lib,
    Bin,
    Example,
    Test,
    Bench,
    Build,
}

impl TargetKind {
    /// Cargo's name for the kind, as in `[[bin]]` and `--bin`.
    pub fn word(self) -> &'static str {
        ["lib", "bin", "example", "test", "bench", "build"][self as usize]
    }
}

#[derive(Debug)]
pub struct Target {
    pub kind: TargetKind,
    pub name: String,
    pub path: String,
    pub required_features: Vec<String>,
    /// `cargo run` can start it.
    pub is_program: bool,
    pub has_doctests: bool,
    /// Without the harness, no `#[test]` is run.
    pub has_harness: bool,
}

impl Target {
    fn new(kind: TargetKind, name: &str, path: String, settings: &Product) -> Target {
        let is_built_as = |types: &[&str]| {
            settings.crate_type.is_empty() || settings.crate_type.iter().any(|kind| types.contains(&kind.as_str()))
        };
        Target {
            kind,
            name: name.to_owned(),
            path,
            required_features: if kind == TargetKind::Lib { Vec::new() } else { settings.required_features.clone() },
            is_program: matches!(kind, TargetKind::Bin | TargetKind::Example) && is_built_as(&["bin"]),
            has_doctests: kind == TargetKind::Lib && settings.doctest && is_built_as(&["lib", "rlib", "proc-macro"]),
            has_harness: settings.harness,
        }
    }
}

/// The package's targets. One whose file is not in `sources`, which must be sorted, is left out.
pub(super) fn targets(manifest: &Manifest, package: &str, edition: Option<&str>, sources: &[&str]) -> Vec<Target> {
    use TargetKind::*;
    let (tables, is_2015) = (&manifest.tables, edition.is_none_or(|year| year == "2015"));
    let source = |path: &str| {
        Some(paths::resolve(manifest.folder(), path)).filter(|path| sources.binary_search(&path.as_str()).is_ok())
    };
    let mut targets = Vec::new();
    for (kind, declared, switch, top, folder) in [
        (Lib, tables.lib.as_slice(), "autolib", Some("src/lib.rs"), None),
        (Bin, &tables.bin[..], "autobins", Some("src/main.rs"), Some("src/bin")),
        (Example, &tables.example[..], "autoexamples", None, Some("examples")),
        (Test, &tables.test[..], "autotests", None, Some("tests")),
        (Bench, &tables.bench[..], "autobenches", None, Some("benches")),
    ] {
        let in_folder =
            folder.into_iter().flat_map(|folder| found_in(&paths::join(manifest.folder(), folder), sources));
        let mut found: Vec<(&str, String)> =
            top.and_then(source).map(|path| (package, path)).into_iter().chain(in_folder).collect();
        for settings in declared {
            let name = settings.name.as_deref().unwrap_or(package);
            let usual = found.extract_if(.., |(other, _)| kind == Lib || *other == name).last().map(|(_, path)| path);
            let before_2018 =
                || [&format!("src/{name}.rs"), "src/main.rs"].into_iter().find_map(source).filter(|_| is_2015);
            let path = settings.path.as_deref().map_or_else(|| usual.or_else(before_2018), source);
            found.retain(|(_, other)| Some(other) != path.as_ref());
            targets.extend(path.map(|path| Target::new(kind, name, path, settings)));
        }
        // Before the 2018 edition, declaring a target turns off auto-discovery for its kind.
        if manifest.package.get(switch).and_then(Value::as_bool).unwrap_or(!is_2015 || declared.is_empty()) {
            targets.extend(found.into_iter().map(|(name, path)| Target::new(kind, name, path, &Product::default())));
        }
    }
    let script = match manifest.package.get("build") {
        Some(Value::Boolean(false)) => None,
        other => source(other.and_then(Value::as_str).unwrap_or("build.rs")),
    };
    targets.extend(script.map(|path| Target::new(Build, "build", path, &Product::default())));
    targets
}

/// The name and path of each `NAME.rs` and `NAME/main.rs` in `folder`.
fn found_in<'s>(folder: &str, sources: &[&'s str]) -> Vec<(&'s str, String)> {
    let prefix = format!("{folder}/");
    let inside = sources[sources.partition_point(|path| **path < *prefix)..].iter();
    let named = |(path, rest): (&str, &'s str)| {
        let name = rest.strip_suffix("/main.rs").or(rest.strip_suffix(".rs"))?;
        (!name.contains('/') && !name.starts_with('.')).then(|| (name, path.to_owned()))
    };
    inside.map_while(|&path| Some((path, path.strip_prefix(&prefix)?))).filter_map(named).collect()
}
