use crate::paths;
use cargo_toml::Dependency;
use toml::{Table, Value};

/// One `Cargo.toml`.
pub struct Manifest<'m> {
    pub path: &'m str,
    pub text: &'m str,
    /// The parsed manifest, without `[package]`.
    pub tables: cargo_toml::Manifest,
    /// `[package]`, untyped: some rules ask whether a key is present, and an unknown edition must not fail the parse.
    pub package: Table,
    /// `[workspace.package]`, also untyped.
    pub shared: Table,
    pub resolver: Option<Value>,
}

/// Before the 2024 edition, Cargo also takes these keys with underscores.
pub fn spell_with_hyphens(table: &mut Table, depth: usize) {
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
    pub fn parse(path: &'m str, text: &'m str) -> Result<Self, toml::de::Error> {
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

    pub fn folder(&self) -> &'m str {
        paths::parent(self.path)
    }

    /// Dependencies of every kind and for every platform. Plain `[dependencies]` come last.
    pub fn dependencies(&self) -> impl Iterator<Item = (&String, &Dependency)> {
        let all = &self.tables;
        let for_platforms = all
            .target
            .values()
            .flat_map(|target| [&target.build_dependencies, &target.dev_dependencies, &target.dependencies]);
        for_platforms.chain([&all.build_dependencies, &all.dev_dependencies, &all.dependencies]).flatten()
    }
}
