//! Strings that name a module, a program or a file, as in `mock.patch("app.db.open")` and `python -m app`.

use super::graph::{Link, Node, Reason};
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;

/// The words of each string in the file, docstrings aside.
pub fn words(module: &Module) -> impl Iterator<Item = (ExprId, &str)> {
    let is_docstring = |expr: ExprId| {
        module[expr].parent.is_none()
            && module.statement_of(expr).is_some_and(|statement| statement.kind == StatementKind::Expression(expr))
    };
    module.expr_ids().flat_map(move |expr| {
        let text = if let ExprKind::Text(id) = module[expr].kind { &*module[id].value } else { "" };
        let text = if !text.is_empty() && is_docstring(expr) { "" } else { text };
        text.split(|c: char| !is_name_char(c) && !"./:-".contains(c))
            .filter(|word| !word.is_empty())
            .map(move |word| (expr, word))
    })
}

pub struct Modules<'i> {
    index: &'i Index,
    /// By the module's name, its file's, or that of a command that runs it.
    by_name: FxHashMap<&'i str, Vec<FileId>>,
}

impl<'i> Modules<'i> {
    pub fn new(index: &'i Index) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for file in index.files.ids() {
            let (path, name) = (&index[file].path, index[file].name.as_str());
            let commands =
                index.mentions.console_scripts.get(&file).into_iter().flatten().map(|script| &*script.command);
            let target =
                index.files.crates.target(file).filter(|(_, target)| target.is_program && target.path == *path);
            let names = match index.module(file).language {
                Language::Python => vec![name.strip_suffix(".__main__").unwrap_or(name), paths::file_name(path)],
                Language::Rust => Vec::from_iter(target.map(|(_, target)| target.name.as_str())),
            };
            names.into_iter().chain(commands).for_each(|name| by_name.entry(name).or_default().push(file));
        }
        Modules { index, by_name }
    }

    /// The files that `word` can mean, and what follows a module's name in it.
    fn named_by<'w>(&self, word: &'w str) -> Option<(Vec<FileId>, &'w str)> {
        if word.ends_with(".py") {
            let (namesakes, path) = (self.by_name.get(paths::file_name(word))?, word.trim_start_matches(['.', '/']));
            let exact =
                namesakes.iter().copied().filter(|&file| paths::without_end(&self.index[file].path, path).is_some());
            let exact = exact.collect_vec();
            return Some((if exact.is_empty() { namesakes.clone() } else { exact }, ""));
        }
        let word = word.strip_prefix("CARGO_BIN_EXE_").unwrap_or(word);
        let mut ends = once(word.len()).chain(word.rmatch_indices(['.', ':']).map(|(at, _)| at));
        ends.find_map(|end| Some((self.by_name.get(&word[..end])?.clone(), word[end..].trim_start_matches(['.', ':']))))
    }

    pub fn links_from(&self, file: FileId) -> Vec<Link> {
        let (index, module, mut links) = (self.index, self.index.module(file), Vec::new());
        for (expr, word) in words(module) {
            let is_test = index[file].is_test || module.is_test_at(module.start_of(expr));
            // Outside tests, one plain word or a part of a message is seldom meant as a module.
            let is_meant = is_test || (word.contains(['.', ':']) && module.plain_text(expr) == Some(word));
            let Some((files, rest)) = self.named_by(word).filter(|_| is_meant) else { continue };
            for other in files {
                let first = rest.split('.').next().unwrap_or(rest);
                let symbol = index[other].definition(None, first).map(|id| SymbolRef { file: other, id });
                let whole = if rest.is_empty() && is_test { Node::Program(other) } else { Node::Module(other) };
                let targets = chain!([whole], symbol.map(Node::Symbol), symbol.filter(|_| !is_test).map(Node::Escaped));
                let (from, line) = (Node::holding(index, file, expr), Some(module.name_line(expr)));
                links.extend(targets.map(|to| Link { from, to, reason: Reason::Mentions, line }));
            }
        }
        links
    }
}
