//! Text that names code: strings such as `mock.patch("app.db.open")` and `python -m app`, Hydra's targets, and what Rust
//! hides in macros and attributes.

use super::graph::{Link, Node, Reason};
use crate::index::{FileId, Index, Location, SymbolRef};
use crate::model::*;
use crate::prelude::*;

/// The words after which one plain word in a string is a module's name.
const BEFORE_MODULE: [&str; 4] = ["-m", "import", "from", "run"];

/// Those that stand beside a name in a Rust expression.
const KEYWORDS: [&str; 6] = ["as", "if", "else", "match", "&mut", "move"];

/// The strings of a module, docstrings aside.
pub fn strings(module: &Module) -> impl Iterator<Item = (ExprId, &str)> {
    let is_docstring =
        |expr: ExprId| module.statement_of(expr).is_some_and(|it| it.kind == StatementKind::Expression(expr));
    module.expr_ids().filter_map(move |expr| match module[expr].kind {
        ExprKind::Text(id) if module[expr].parent.is_some() || !is_docstring(expr) => Some((expr, module.literal(id))),
        _ => None,
    })
}

fn is_key(module: &Module, expr: ExprId) -> bool {
    module[expr].parent.is_some_and(|parent| match module[parent].kind {
        ExprKind::Index { key, .. } | ExprKind::Pair(key, _) => key == expr,
        ExprKind::Mapping(items) => module.items(items).binary_search(&expr).is_ok_and(|at| at % 2 == 0),
        _ => false,
    })
}

/// The names and paths in a string.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !is_name_char(c) && !"./:-".contains(c)).filter(|word| !word.is_empty())
}

/// The parts of a string in a Rust attribute that may be code: all of it, or of a message only the fields in braces.
fn code_in(text: &str) -> Vec<&str> {
    let are_plain_words = |(a, b): (&str, &str)| {
        a.ends_with(is_name_char) && starts_name(b) && [a, b].iter().all(|word| !KEYWORDS.contains(word))
    };
    match text.split_whitespace().tuple_windows().any(are_plain_words) {
        true => format_fields(text).collect(),
        false => vec![text],
    }
}

/// What stands in each pair of braces of a format string, without its format.
fn format_fields(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|field| field.split([':', '}']).next())
}

/// The functions and classes at the top of a module.
pub fn definitions(index: &Index, file: FileId) -> impl Iterator<Item = SymbolRef> {
    index.symbols(file).filter(|&symbol| index[symbol].parent.is_none() && index[symbol].kind.is_definition())
}

/// The calls that have Hydra compose a configuration, which only its files describe.
pub fn compositions(index: &Index, file: FileId) -> impl Iterator<Item = ExprId> {
    let composes = move |call: &&Call| {
        index.external(file, call.callee).is_some_and(|name| name.starts_with("hydra.") && name.ends_with(".compose"))
    };
    index.module(file).calls.iter().filter(composes).map(|call| call.expr)
}

pub struct Mentions<'i> {
    index: &'i Index,
    /// By the module's name, its file's, or that of a command that runs it.
    modules: FxHashMap<&'i str, Vec<FileId>>,
    /// Rust's functions, macros and constants, by their last name.
    items: FxHashMap<&'i str, Vec<SymbolRef>>,
}

impl<'i> Mentions<'i> {
    pub fn new(index: &'i Index) -> Self {
        let mut mentions = Mentions { index, modules: FxHashMap::default(), items: FxHashMap::default() };
        for file in index.files.ids() {
            let (path, name) = (&index[file].path, index[file].name.as_str());
            let commands =
                index.mentions.console_scripts.get(&file).into_iter().flatten().map(|script| &*script.command);
            let target =
                index.files.crates.target(file).filter(|(_, target)| target.is_program && target.path == *path);
            let names = match index.module(file).language {
                Language::Python => vec![name.strip_suffix(".__main__").unwrap_or(name), paths::file_name(path)],
                Language::Rust => {
                    target.into_iter().flat_map(|(_, target)| [target.name.as_str(), "CARGO_PKG_NAME"]).collect()
                }
            };
            names.into_iter().chain(commands).for_each(|name| mentions.modules.entry(name).or_default().push(file));
            for symbol in
                index.symbols(file).filter(|&it| index[it].item.is_some() && index[it].kind != SymbolKind::Attribute)
            {
                mentions.items.entry(index[symbol].short_name()).or_default().push(symbol);
            }
        }
        mentions
    }

    /// The files that `word` can mean, and what follows a module's name in it.
    fn named_by<'w>(&self, word: &'w str) -> Option<(Vec<FileId>, &'w str)> {
        let index = self.index;
        if word == "__init__.py" {
            return None;
        } else if word.ends_with(".py") {
            let (namesakes, path) = (self.modules.get(paths::file_name(word))?, word.trim_start_matches(['.', '/']));
            let exact = namesakes.iter().copied().filter(|&file| paths::without_end(&index[file].path, path).is_some());
            return Some((
                Some(exact.collect_vec()).filter(|exact| !exact.is_empty()).unwrap_or_else(|| namesakes.clone()),
                "",
            ));
        }
        let word = word.strip_prefix("CARGO_BIN_EXE_").unwrap_or(word);
        let mut ends = once(word.len()).chain(word.rmatch_indices(['.', ':']).map(|(at, _)| at));
        ends.find_map(|end| Some((self.modules.get(&word[..end])?.clone(), word[end..].trim_start_matches(['.', ':']))))
    }

    /// What a dotted name or a path stands for. Of a whole module, that is the definitions which `is_taken` accepts.
    fn targets(&self, files: &[FileId], rest: &str, is_run: bool, is_taken: impl Fn(&str) -> bool) -> Vec<Node> {
        let (index, first) = (self.index, rest.split('.').next().unwrap_or(rest));
        let of_file = |&file: &FileId| {
            let is_meant = |name: &str| if rest.is_empty() { is_taken(name) } else { name == first };
            let symbols = index.symbols(file).filter(|&symbol| is_meant(&index[symbol].name));
            let whole = if rest.is_empty() && is_run { Node::Program(file) } else { Node::Module(file) };
            symbols.flat_map(|symbol| [Node::Symbol(symbol), Node::Escaped(symbol)]).chain([whole]).collect_vec()
        };
        files.iter().flat_map(of_file).collect()
    }

    pub fn links_from(&self, file: FileId) -> Vec<Link> {
        let (index, module, mut links) = (self.index, self.index.module(file), Vec::new());
        let mut add = |from: Node, offset: u32, targets: Vec<Node>| {
            links.extend(targets.into_iter().map(|to| Link {
                from,
                to,
                reason: Reason::Mentions,
                line: Some(module.line_at(offset)),
            }))
        };
        // A module that is loaded by its name gives an unknown object, so what is taken from it goes by name too.
        let attributes = module.expr_ids().filter_map(|expr| Some(module.as_attribute(expr)?.1));
        let taken: FxHashSet<&str> =
            attributes.chain(module.imports.iter().filter_map(|it| it.name.as_deref())).collect();
        let imports = |names: &[&str]| module.imports.iter().any(|import| names.contains(&import.module.as_str()));
        let (starts_programs, loads_files) =
            (imports(&["subprocess"]), imports(&["importlib.util", "importlib", "runpy"]));
        for (expr, text) in strings(module) {
            let (from, offset) = (Node::holding(index, file, expr), module.start_of(expr));
            let is_test = index[file].is_test || module.is_test_at(offset);
            let is_taken = |name: &str| taken.contains(name) || words(text).contains(&name);
            // A string that starts with a name may be a command, unless it is a key.
            let start = if is_key(module, expr) { "" } else { BEFORE_MODULE[0] };
            for (before, word) in once(start).chain(words(text)).tuple_windows() {
                let is_dotted = word.trim_end_matches('.').contains(['.', ':']);
                // One plain word, or a part of a message, is seldom meant as a module.
                let is_meant = if is_test || starts_programs {
                    is_dotted || BEFORE_MODULE.contains(&before)
                } else {
                    is_dotted && text == word && (loads_files || !word.ends_with(".py"))
                };
                let found = match text.strip_prefix(word).filter(|rest| word.ends_with('.') && rest.starts_with('{')) {
                    Some(_) => Some((index.files.ids().filter(|&it| index[it].name.starts_with(word)).collect(), "")),
                    None => self.named_by(word).filter(|_| is_meant),
                };
                found.into_iter().for_each(|(files, rest)| {
                    add(from, offset, self.targets(&files, rest, is_test || starts_programs, is_taken))
                });
            }
            let captured = format_fields(text);
            add(from, offset, self.items_named(captured.filter(|_| module.language == Language::Rust)));
        }
        // A folder that code adds to `sys.path` makes its files importable by their names alone.
        let unknown = module
            .imports
            .iter()
            .zip(&index[file].imported)
            .filter(|(_, (it, _))| matches!(it, Location::External | Location::Missing));
        for (import, _) in unknown.filter(|_| index[file].is_test || module.text.contains("sys.path")) {
            let files = self
                .modules
                .get(&*format!("{}.py", import.module))
                .filter(|_| !crate::knowledge::stdlib::contains(&import.module));
            let from = Node::running(index, file, import.span.start, import.block);
            add(
                from,
                import.span.start,
                self.targets(files.map_or(&[], Vec::as_slice), "", false, |name| taken.contains(name)),
            );
        }
        for call in compositions(index, file) {
            let entries = index
                .data_files
                .iter()
                .flat_map(|(_, data)| &data.entries)
                .filter(|entry| entry.key.ends_with("_target_"));
            let named = entries.filter_map(|entry| self.named_by(entry.value.as_text()?));
            let targets = named.flat_map(|(files, rest)| self.targets(&files, rest, false, |_| false));
            add(Node::holding(index, file, call), module.start_of(call), targets.collect());
        }
        for symbol in index.symbols(file).filter(|&symbol| index[symbol].item.is_some()) {
            let body = (index[symbol].form() == Form::Macro).then(|| module.slice(index[symbol].span));
            let quoted =
                index[symbol].decorators.iter().flat_map(|&it| module.source(it).split('"').skip(1).step_by(2));
            let names =
                body.into_iter().chain(quoted.flat_map(code_in)).flat_map(|text| text.split(|c| !is_name_char(c)));
            add(Node::Symbol(symbol), index[symbol].span.start, self.items_named(names));
        }
        links
    }

    fn items_named<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<Node> {
        names.filter_map(|name| self.items.get(name)).flatten().copied().map(Node::Symbol).collect()
    }
}
