//! The examples in the repository's own guides, by the symbols that they import and use.

use crate::analyze::guides::{code_blocks, is_history};
use crate::analyze::python::is_valid;
use crate::facts::prelude::*;
use crate::facts::usage::GuideExample;
use crate::index::exports::export;

const MOST_LINES: usize = 20;

pub struct GuideExamples {
    /// Each with the position of its guide.
    blocks: Vec<(usize, String)>,
    by_symbol: FxHashMap<SymbolRef, Vec<usize>>,
}

impl GuideExamples {
    pub fn new(index: &Index) -> Self {
        let guides =
            index.guides.iter().enumerate().filter(|(_, (path, text))| !is_history(path) && text.contains("import "));
        let blocks = guides.flat_map(|(at, (_, text))| code_blocks(text).into_iter().map(move |code| (at, code)));
        let blocks = blocks
            .filter(|(_, code)| code.contains("import ") && (2..=MOST_LINES).contains(&code.lines().count()))
            .collect_vec();
        let uses = blocks
            .iter()
            .enumerate()
            .flat_map(|(at, (_, code))| used_symbols(index, code).into_iter().map(move |it| (it, at)));
        GuideExamples { by_symbol: grouped(uses).into_iter().collect(), blocks }
    }

    /// The example of the first of `subjects` that has one. A README's comes first, and then the shortest.
    pub fn of<'c>(&'c self, cx: &Context<'c>, subjects: &[SymbolRef]) -> Option<GuideExample<'c>> {
        subjects.iter().find_map(|subject| {
            let blocks = self
                .by_symbol
                .get(subject)?
                .iter()
                .map(|&at| (&*cx.index.guides[self.blocks[at].0].0, &*self.blocks[at].1));
            let is_start = |path: &str| ["readme", "quickstart"].contains(&&*paths::stem(path).to_lowercase());
            let blocks = blocks.sorted_by_key(|(path, code)| (!is_start(path), code.lines().count() / 8));
            let (path, code) = blocks.take(5).find(|(_, code)| is_valid(code))?;
            Some(GuideExample { subject: cx.name(*subject), path, code })
        })
    }
}

/// What `code` imports from the repository and then uses.
fn used_symbols(index: &Index, code: &str) -> Vec<SymbolRef> {
    let words = code.split(|c| !is_name_char(c) && c != '.').collect_vec();
    let mut found = Vec::new();
    for line in code.lines() {
        let (module, names) = match line.split([' ', ',']).filter(|word| !word.is_empty()).collect_vec()[..] {
            ["from", module, "import", ref names @ ..] => {
                let is_used =
                    |name: &&str| words.iter().filter(|word| word.split('.').next() == Some(name)).count() > 1;
                (module, names.iter().copied().filter(is_used).collect_vec())
            }
            ["import", module] | ["import", module, "as", _] => {
                let prefix = format!("{}.", line.rsplit(' ').next().unwrap_or(module));
                (module, words.iter().filter_map(|word| word.strip_prefix(&prefix)?.split('.').next()).collect())
            }
            _ => continue,
        };
        let Some(file) = index.files.module_named("", module) else { continue };
        found.extend(names.into_iter().filter_map(|name| export(index, file, name)?.symbol()));
    }
    found.into_iter().unique().collect()
}
