//! One symbol, module or key, with those who use it.

use super::{Subject, named_symbols};
use crate::index::{Dependency, FileId, Index, Location, SymbolRef, UseKind};
use crate::page::parts::distinct;
use crate::page::{Catalog, signature};
use serde::Serialize;
use std::fmt;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    pub path: String,
    pub line: Option<u32>,
    pub symbol: Option<String>,
    /// How it is used or set there, unless the list's title says it all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Description {
    pub kind: &'static str,
    pub name: String,
    pub path: String,
    pub line: Option<u32>,
    pub page: Option<String>,
    /// For a key, its line of YAML.
    pub signature: Option<String>,
    pub doc: Option<String>,
    /// Of a module, its importers; of a key, its readers.
    pub callers: Vec<Place>,
    pub references: Vec<Place>,
    pub members: Vec<Place>,
    pub raises: Vec<Place>,
    pub overrides: Vec<Place>,
}

fn place(index: &Index, symbol: SymbolRef) -> Place {
    let (path, found) = (index[symbol.file].path.clone(), &index[symbol]);
    Place { path, line: Some(found.line), symbol: Some(found.name.clone()), detail: None }
}

/// `output` is the folder of the pages, as shown to the user.
pub fn describe<'i>(catalog: &Catalog<'i>, subject: Subject<'i>, output: &str) -> Description {
    let (index, at) = (catalog.index, subject.whereabouts(catalog));
    let mut found = Description {
        kind: subject.kind(index),
        name: subject.name(index).to_owned(),
        path: at.path.to_owned(),
        line: at.line,
        page: at.page.map(|page| crate::source::paths::join(output, &page)),
        doc: subject.doc(index),
        ..Description::default()
    };
    match subject {
        Subject::Module(file) => add_module(index, file, &mut found),
        Subject::Symbol(symbol) => add_symbol(index, symbol, &mut found),
        Subject::Key { family, name } => add_key(index, family, name, &mut found),
        Subject::Feature { package, name } => add_feature(index, package, name, &mut found),
    }
    found
}

fn add_module(index: &Index, file: FileId, found: &mut Description) {
    let importer = |&user: &FileId| {
        let Dependency { names, through } = &index.graph.dependencies(user)[&file];
        let detail = Some(names.iter().cloned().collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
        let imports = |file: FileId| index[user].imported.iter().any(|(it, _)| *it == Location::File(file));
        let line = index.import_line(user, through.filter(|&it| imports(it)).unwrap_or(file));
        Place { path: index[user].path.clone(), line, symbol: None, detail }
    };
    let mut users = index.graph.dependents(file).to_vec();
    users.sort_by_key(|&user| index[user].is_test);
    found.callers = users.iter().map(importer).collect();
    let is_listed = |&it: &SymbolRef| {
        index[it].parent.is_none() && index[it].kind.is_definition() && index.is_test_code(it) == index[file].is_test
    };
    found.members = named_symbols(index, file).filter(is_listed).map(|it| place(index, it)).collect();
}

fn add_symbol(index: &Index, symbol: SymbolRef, found: &mut Description) {
    let module = index.module(symbol.file);
    found.signature = Some(match index[symbol].kind.is_definition() {
        true => signature(module, symbol.id),
        false => crate::page::markdown::shortened(&module.excerpt(index[symbol].span), 600),
    });
    let mut uses: Vec<_> = index.graph.uses_of(symbol).iter().collect();
    uses.sort_by_key(|it| it.is_in_test);
    let places = uses.into_iter().map(|it| Place {
        path: index[it.file].path.clone(),
        line: Some(index.line_of(it)),
        symbol: it.user().map(|user| index[user].name.clone()),
        detail: match it.kind {
            UseKind::Call => None,
            UseKind::Passed => Some("passes it on"),
            UseKind::Decorates => Some("is decorated with it"),
            UseKind::Subclassed => Some("derives from it"),
            UseKind::Read => Some("reads it"),
            UseKind::Mention => Some("names it"),
        }
        .map(str::to_owned),
    });
    (found.callers, found.references) = distinct(places).into_iter().partition(|it| it.detail.is_none());
    found.members = index.methods(symbol).into_iter().map(|it| place(index, it)).collect();
    let raise = |raise: crate::index::raises::Raise| Place {
        path: found.path.clone(),
        line: Some(module.line_at(raise.at)),
        detail: module.conjunction(&raise.conditions).map(|tests| format!("when {tests}")),
        symbol: Some(raise.type_name),
    };
    found.raises = index.raises(symbol).into_iter().map(raise).collect();
}

fn add_key(index: &Index, family: usize, name: &str, found: &mut Description) {
    let key = &index.config.families[family].keys[name];
    let default = index.default_of(key).map_or("(no default)".to_owned(), |default| default.written);
    let mut lines = vec![format!("{name}: {default}")];
    lines.extend(index.valid_range(key).map(|range| format!("# valid: {range}")));
    lines.extend(key.computed_in.iter().map(|&(function, is_always)| {
        format!("# {} in {}", if is_always { "computed" } else { "may be replaced" }, index[function].name)
    }));
    found.signature = Some(lines.join("\n"));
    let mut files: Vec<FileId> = index.files.ids().collect();
    files.sort_by_key(|&file| index[file].is_test);
    found.callers = distinct(files.into_iter().flat_map(|file| {
        let module = index.module(file);
        let reads = index.config.reads_in_file(file).iter().filter(move |it| it.family == family && it.key == name);
        reads.map(move |read| Place {
            path: index[file].path.clone(),
            line: Some(module.line_at(module[read.expr].span.end - 1)),
            symbol: module.owner_at(module[read.expr].span.start).map(|id| module[id].name.clone()),
            detail: None,
        })
    }));
    let setting = |(path, entry): (&str, &crate::model::DataEntry)| Place {
        path: path.to_owned(),
        line: Some(entry.line),
        symbol: None,
        detail: Some(entry.written.clone()),
    };
    found.overrides = key.overrides.iter().map(|&at| setting(index.entry(at))).collect();
}

fn add_feature(index: &Index, package: usize, name: &str, found: &mut Description) {
    let (crates, package) = (&index.files.crates, &index.files.crates.packages[package]);
    let default = if package.is_on_by_default(name) { "on" } else { "off" };
    found.signature = Some(format!("{name} = {:?}\n# {default} by default", package.features[name].enables));
    for file in index.files.ids().filter(|&it| crates.target(it).is_some_and(|(it, _)| it.manifest == package.manifest))
    {
        let module = index.module(file);
        let gates = module.gates.iter().filter(|gate| Index::features_in(&gate.condition).any(|it| it == name));
        found.callers.extend(gates.map(|gate| Place {
            path: index[file].path.clone(),
            line: Some(module.line_at(gate.span.start)),
            symbol: module.owner_at(gate.span.start).map(|id| module[id].name.clone()),
            detail: Some(gate.condition.clone()),
        }));
    }
}

/// `path:line`, as editors and terminals follow it.
pub fn located(path: &str, line: Option<u32>) -> String {
    line.map_or_else(|| path.to_owned(), |line| format!("{path}:{line}"))
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", located(&self.path, self.line))?;
        self.symbol.iter().try_for_each(|symbol| write!(f, "  {symbol}"))?;
        self.detail.iter().try_for_each(|detail| write!(f, "  ({})", crate::page::markdown::shortened(detail, 160)))
    }
}

impl fmt::Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}\n{}", self.kind, self.name, located(&self.path, self.line))?;
        self.page.iter().try_for_each(|page| write!(f, "\n{page}"))?;
        for text in [&self.signature, &self.doc].into_iter().flatten() {
            writeln!(f)?;
            text.lines().try_for_each(|line| write!(f, "\n{}", format!("    {line}").trim_end()))?;
        }
        let (callers, nobody) = match self.kind {
            "module" => ("Imported by", "No file imports it."),
            "key" => ("Read by", "No read of it was found."),
            "feature" => ("Gates", "No `cfg` attribute names it."),
            _ => ("Called by", "No use of it was found."),
        };
        if self.callers.is_empty() && self.references.is_empty() {
            write!(f, "\n\n{nobody}")?;
        }
        let lists = [
            ("Raises", &self.raises),
            (callers, &self.callers),
            ("Used by", &self.references),
            ("Also set in", &self.overrides),
            ("Defines", &self.members),
        ];
        for (title, places) in lists.into_iter().filter(|(_, places)| !places.is_empty()) {
            write!(f, "\n\n{title} ({}):", places.len())?;
            places.iter().try_for_each(|place| write!(f, "\n  {place}"))?;
        }
        Ok(())
    }
}
