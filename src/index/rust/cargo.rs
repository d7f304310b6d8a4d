//! `Cargo.toml`: a package's targets, dependencies and features.

use crate::model::Diagnostic;
use crate::source::paths;
use std::collections::BTreeMap;
use toml::Value;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum TargetKind {
    Lib,
    Bin,
    Example,
    Test,
    Bench,
    Build,
}

impl TargetKind {
    /// As in `[[bin]]` and `--bin`.
    pub fn word(self) -> &'static str {
        ["lib", "bin", "example", "test", "bench", "build"][self as usize]
    }
}

#[derive(Debug, Hash)]
pub struct Target {
    pub kind: TargetKind,
    pub name: String,
    pub path: String,
    pub required_features: Vec<String>,
}

#[derive(Debug, Hash)]
pub struct Feature {
    pub enables: Vec<String>,
    pub comment: String,
}

#[derive(Debug, Hash)]
pub struct Package {
    pub name: String,
    pub manifest: String,
    /// The workspace at the root lists it, so `-p` finds it from there.
    pub is_member: bool,
    pub targets: Vec<Target>,
    /// By the name under which code knows it: the folder of a package in the repository, or None for any other.
    pub dependencies: BTreeMap<String, Option<String>>,
    pub features: BTreeMap<String, Feature>,
}

impl Package {
    pub fn folder(&self) -> &str {
        paths::parent(&self.manifest)
    }

    pub fn is_on_by_default(&self, feature: &str) -> bool {
        let mut enabled = vec!["default"];
        let mut next = 0;
        while let Some(name) = enabled.get(next) {
            let more =
                self.features.get(*name).into_iter().flat_map(|it| &it.enables).filter_map(|it| it.split('/').next());
            let more: Vec<&str> = more.filter(|it| !enabled.contains(it)).collect();
            enabled.extend(more);
            next += 1;
        }
        enabled.contains(&feature)
    }
}

fn strings(value: Option<&Value>) -> Vec<String> {
    value.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// `sources` are the paths of the Rust files, sorted.
pub fn read_packages(manifests: &[(String, String)], sources: &[&str], faults: &mut Vec<Diagnostic>) -> Vec<Package> {
    let mut parsed: BTreeMap<&str, (&String, &String, Value)> = BTreeMap::new();
    for (path, text) in manifests.iter().filter(|(path, _)| paths::file_name(path) == "Cargo.toml") {
        match text.parse::<toml::Table>() {
            Ok(table) => _ = parsed.insert(paths::parent(path), (path, text, Value::Table(table))),
            Err(error) => faults.push(Diagnostic {
                line: error.span().and_then(|span| Some(text.get(..span.start)?.matches('\n').count() as u32 + 1)),
                ..Diagnostic::new(
                    path,
                    format!(
                        "is not valid TOML ({}); its targets and features are left off the pages until it is mended",
                        error.message().trim()
                    ),
                )
            }),
        }
    }
    let package = |(folder, (path, text, document)): (&&str, &(&String, &String, Value))| {
        let name = document.get("package")?.get("name")?.as_str()?;
        let workspace = paths::ancestors(path).find_map(|above| Some((above, parsed.get(above)?.2.get("workspace")?)));
        Some(Package {
            name: name.to_owned(),
            manifest: (*path).clone(),
            is_member: workspace.is_some_and(|(base, table)| {
                let covers = |pattern: &String| {
                    globset::Glob::new(pattern.trim_start_matches("./").trim_end_matches('/'))
                        .is_ok_and(|it| it.compile_matcher().is_match(folder))
                };
                base.is_empty() && strings(table.get("members")).iter().any(covers)
            }),
            targets: targets(name, folder, document, sources),
            dependencies: dependencies(folder, document, workspace),
            features: features(text, document),
        })
    };
    parsed.iter().filter_map(package).collect()
}

fn targets(package: &str, folder: &str, document: &Value, sources: &[&str]) -> Vec<Target> {
    use TargetKind::*;
    let target = |kind, name: &str, path: &str| Target {
        kind,
        name: name.to_owned(),
        path: paths::resolve(folder, path),
        required_features: Vec::new(),
    };
    let mut found = vec![target(Lib, package, "src/lib.rs"), target(Bin, package, "src/main.rs")];
    let build = document.get("package").and_then(|it| it.get("build")?.as_str());
    found.push(target(Build, "build", build.unwrap_or("build.rs")));
    for (kind, home) in [(Bin, "src/bin"), (Example, "examples"), (Test, "tests"), (Bench, "benches")] {
        let home = paths::join(folder, home);
        let inside = sources[sources.partition_point(|it| **it < *format!("{home}/"))..]
            .iter()
            .map_while(|it| Some((*it, paths::below(&home, it)?)));
        let name = |rest: &'_ str| {
            rest.strip_suffix("/main.rs").or(rest.strip_suffix(".rs")).filter(|it| !it.contains('/')).map(str::to_owned)
        };
        found.extend(
            inside.filter_map(|(path, rest)| Some(Target { path: path.to_owned(), ..target(kind, &name(rest)?, "") })),
        );
    }
    for kind in [Lib, Bin, Example, Test, Bench] {
        let declared = document
            .get(kind.word())
            .map_or(&[][..], |it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
        for table in declared {
            let name = table.get("name").and_then(Value::as_str).unwrap_or(package);
            let path = table.get("path").and_then(Value::as_str).map(|path| paths::resolve(folder, path));
            let is_same = |it: &mut Target| {
                it.kind == kind && (kind == Lib || it.name == name || Some(&it.path) == path.as_ref())
            };
            let usual = found.extract_if(.., is_same).last().map(|it| it.path);
            let required_features = strings(table.get("required-features"));
            found.extend(path.or(usual).map(|path| Target { kind, name: name.to_owned(), path, required_features }));
        }
    }
    found.retain(|it| sources.binary_search(&it.path.as_str()).is_ok());
    found
}

fn dependencies(folder: &str, document: &Value, workspace: Option<(&str, &Value)>) -> BTreeMap<String, Option<String>> {
    let for_platforms = document.get("target").and_then(Value::as_table).into_iter().flat_map(|it| it.values());
    let tables = for_platforms.chain([document]).flat_map(|holder| {
        ["dependencies", "dev-dependencies", "build-dependencies"]
            .into_iter()
            .filter_map(|key| holder.get(key)?.as_table())
    });
    let place = |name: &str, entry: &Value| {
        let (base, entry) = match entry.get("workspace") {
            Some(_) => workspace.and_then(|(base, table)| Some((base, table.get("dependencies")?.get(name)?)))?,
            None => (folder, entry),
        };
        Some(paths::resolve(base, entry.get("path")?.as_str()?))
    };
    tables.flatten().map(|(name, entry)| (name.replace('-', "_"), place(name, entry))).collect()
}

fn features(text: &str, document: &Value) -> BTreeMap<String, Feature> {
    // The parser keeps no comments.
    let (mut comments, mut above) = (BTreeMap::new(), Vec::new());
    let lines = text.lines().map(str::trim).skip_while(|line| *line != "[features]").skip(1);
    for line in lines.take_while(|line| !line.starts_with('[')) {
        match (line.strip_prefix('#'), line.split_once('=')) {
            (Some(comment), _) => above.push(comment.trim_start_matches(['#', '!']).trim()),
            (_, Some((name, rest))) => {
                above.extend(rest.split_once('#').map(|(_, beside)| beside.trim()));
                comments.insert(name.trim().trim_matches('"'), std::mem::take(&mut above).join(" "));
            }
            _ => above.clear(),
        }
    }
    let declared = document.get("features").and_then(Value::as_table).into_iter().flatten();
    let mut all: BTreeMap<String, Feature> = declared
        .map(|(name, enables)| {
            (
                name.clone(),
                Feature {
                    enables: strings(Some(enables)),
                    comment: comments.remove(name.as_str()).unwrap_or_default(),
                },
            )
        })
        .collect();
    // An optional dependency is a feature too, unless some feature names it with `dep:`.
    for (name, entry) in document.get("dependencies").and_then(Value::as_table).into_iter().flatten() {
        let enables = vec![format!("dep:{name}")];
        if entry.get("optional").and_then(Value::as_bool) == Some(true)
            && all.values().all(|it| !it.enables.contains(&enables[0]))
        {
            all.entry(name.clone()).or_insert(Feature { enables, comment: String::new() });
        }
    }
    all
}
