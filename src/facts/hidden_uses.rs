//! What could make a negative statement false: uses of a module or a symbol that no import or call shows.

use crate::analyze::rust::doc;
use crate::facts::prelude::*;
use crate::index::Location;

#[derive(Serialize)]
pub enum HiddenImport<'c> {
    /// The module is a package, and this one imports something from inside it.
    Submodule(ModuleName<'c>),
    /// This file has its name in a string, or in an import that leads nowhere.
    Named(&'c str),
    Possible,
}

/// Names as the whole repository spells them, whatever they resolve to.
#[derive(Default)]
pub struct SpelledNames {
    /// Dotted names in strings, configuration files and unresolved imports, each with the first file that has it.
    dotted: FxHashMap<String, String>,
    /// What a name must start with to be imported by a computed one. Empty if anything goes.
    computed_prefixes: BTreeSet<String>,
    /// The attributes and unresolved names in tests, and every word of the doctests.
    in_tests: FxHashSet<String>,
}

impl SpelledNames {
    pub(super) fn new(index: &Index) -> Self {
        let mut names = SpelledNames::default();
        for file in index.files.ids() {
            let (source, module) = (&index[file], index.module(file));
            let texts = module.literals().filter_map(|(value, is_formatted)| (!is_formatted).then_some(value));
            texts.filter(|text| text.contains('.')).for_each(|text| names.add_dotted(text, &source.path));
            for (import, _) in module
                .imports
                .iter()
                .zip(&source.imported)
                .filter(|(_, (at, _))| matches!(at, Location::Missing | Location::External))
            {
                let is_standard =
                    crate::knowledge::stdlib::contains(import.module.split('.').next().unwrap_or_default());
                let written =
                    chain([import.module.clone()], import.name.iter().map(|name| format!("{}.{name}", import.module)));
                written.filter(|_| !is_standard).for_each(|name| names.add_dotted(&name, &source.path));
            }
            names.computed_prefixes.extend(module.calls.iter().filter_map(|call| computed_import(index, file, call)));
            // A syntax error may have hidden an import.
            let damaged = if module.problems.is_empty() { "" } else { &module.text };
            let lines = damaged.lines().filter(|line| line.contains("import "));
            lines.flat_map(|line| line.split(|c| !is_name_char(c))).for_each(|word| {
                names.dotted.entry(word.to_owned()).or_insert_with(|| source.path.to_string());
            });
            let in_tests = module.expr_ids().filter(|&expr| source.is_test || module.is_test_at(module.start_of(expr)));
            let unresolved = in_tests.filter(|&expr| {
                index.meaning(file, expr).iter().all(|it| *it == Value::Unknown || module.language == Language::Rust)
            });
            let spelled: FxHashSet<&str> = unresolved.filter_map(|expr| module.last_name(expr)).collect();
            names.in_tests.extend(spelled.into_iter().map(str::to_owned));
            for text in chain(&module.doc, module.symbols.iter().filter_map(|symbol| symbol.doc.as_ref())) {
                let doctests = match module.language {
                    Language::Rust if text.contains("```") => {
                        doc::examples(text).into_iter().map(|it| it.code).join("\n")
                    }
                    _ if !text.contains(">>>") => continue,
                    _ => text.lines().filter(|line| line.trim_start().starts_with(">>>")).join("\n"),
                };
                names.in_tests.extend(doctests.split(|c| !is_name_char(c)).map(str::to_owned));
            }
        }
        for (path, data) in &index.data_files {
            let texts = data.entries.iter().flat_map(|entry| {
                if let Data::List(items) = &entry.value { items } else { std::slice::from_ref(&entry.value) }
            });
            texts
                .filter_map(Data::as_text)
                .filter(|text| text.contains('.'))
                .for_each(|text| names.add_dotted(text, path));
        }
        names
    }

    /// `a.b.C` and `a.b:c` also name `a.b`.
    fn add_dotted(&mut self, text: &str, path: &str) {
        if text.len() < 200 && text.split(['.', ':']).all(is_identifier) {
            let outer = text
                .rfind(['.', ':'])
                .map(|end| &text[..end])
                .filter(|outer| outer.contains('.') || text.contains(':'));
            chain([text], outer)
                .for_each(|name| _ = self.dotted.entry(name.to_owned()).or_insert_with(|| path.to_owned()));
        }
    }

    /// Whether a test or a doctest has this name where it could not be resolved.
    pub(super) fn is_in_tests(&self, name: &str) -> bool {
        self.in_tests.contains(name)
    }
}

/// If `call` imports a module whose name is computed: what that name is known to start with.
fn computed_import(index: &Index, file: FileId, call: &Call) -> Option<String> {
    let module = index.module(file);
    let importers = [
        "import_module",
        "__import__",
        "import_string",
        "spec_from_file_location",
        "iter_modules",
        "walk_packages",
        "run_module",
    ];
    module.last_name(call.callee).filter(|name| importers.contains(name))?;
    let name = module.arg(call, 0, "name")?;
    let start = match module[module.through_names(name)].kind {
        ExprKind::Text(text) if module[text].is_formatted => {
            module.literal(text).split('{').next().filter(|it| !it.starts_with('.'))
        }
        ExprKind::Text(_) if module.last_name(call.callee) != Some("spec_from_file_location") => return None,
        _ => None,
    };
    Some(start.unwrap_or_default().to_owned())
}

pub fn hidden_import(code: &Codebase, file: FileId) -> Option<HiddenImport<'_>> {
    let (index, source) = (&code.index, &code.index[file]);
    let is_inside = |other: &FileId| {
        source.package_folder().is_some_and(|folder| paths::below(folder, &index[*other].path).is_some())
    };
    let users = index.files.ids().filter(is_inside).flat_map(|inner| index.graph.dependents(inner).iter().copied());
    if let Some(user) = users.min_by_key(|user| (is_inside(user), index[*user].is_test, *user)) {
        return Some(HiddenImport::Submodule(code.module_name(user)));
    } else if source.module.language != Language::Python {
        return None;
    }
    let names = code.spelled_names();
    let ends = once(&*source.name).chain(source.name.match_indices('.').map(|(at, _)| &source.name[at + 1..]));
    let named = ends.filter_map(|name| names.dotted.get(name)).find(|path| **path != source.path);
    let is_possible = names.computed_prefixes.iter().any(|prefix| source.name.starts_with(prefix));
    named.map(|path| HiddenImport::Named(path)).or(is_possible.then_some(HiddenImport::Possible))
}
