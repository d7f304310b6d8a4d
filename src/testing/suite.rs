//! All tests, by file and by the symbols that they reach.

use super::collect;
use super::reach::{Helpers, Holder};
use super::test::{Mark, Test, TestModule};
use crate::flow::CallGraph;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::{Language, TEST_ATTRIBUTES};
use crate::prelude::*;

/// A page names only a few tests, so it is given at most this many of one class or file that share a helper.
const MOST_ALIKE: usize = 50;

/// A test that runs a [`Holder`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Visit {
    file: FileId,
    /// Its position in the file.
    test: u32,
    /// How many holders the test gets to before this one.
    order: u32,
}

#[derive(Default)]
struct Visits {
    all: Vec<Visit>,
    /// The first [`MOST_ALIKE`] of each class or file.
    sample: Vec<Visit>,
}

/// Symbols lead to holders and holders to tests, since pairs of symbols and tests grow as their product.
pub struct Tests {
    by_file: Vec<TestModule>,
    visits: IndexMap<Holder, Visits>,
    /// Positions in `visits`.
    holders_using: IndexMap<SymbolRef, Vec<usize>>,
}

impl Tests {
    pub fn new(index: &Index, calls: &CallGraph) -> Tests {
        let collect = |file: FileId| match index.module(file).language {
            Language::Python => collect::collect(index, file),
            Language::Rust => TestModule {
                tests: index.symbols(file).filter_map(|symbol| cargo_test(index, symbol)).collect(),
                ..TestModule::default()
            },
        };
        let by_file: Vec<TestModule> = index.files.ids().map(collect).collect();
        let (mut helpers, mut visits) = (Helpers::new(index, calls), IndexMap::<Holder, Visits>::default());
        for (file, module) in index.files.ids().zip(&by_file) {
            let mut first = 0;
            for tests in module.tests.chunk_by(|a, b| a.class == b.class) {
                for (test, holders) in (first..).zip(helpers.holders_of(tests)) {
                    for (order, holder) in (0..).zip(holders) {
                        let (visit, Visits { all, sample }) =
                            (Visit { file, test, order }, visits.entry(holder).or_default());
                        let oldest = sample.iter().nth_back(MOST_ALIKE - 1);
                        let is_enough = oldest.is_some_and(|oldest| oldest.file == file && oldest.test >= first);
                        sample.extend((!is_enough).then_some(visit));
                        all.push(visit);
                    }
                }
                first += tests.len() as u32;
            }
        }
        let uses = visits.keys().enumerate().flat_map(|(at, &holder)| helpers.used_by(holder).map(move |it| (it, at)));
        let holders_using = grouped(uses);
        Tests { by_file, visits, holders_using }
    }

    pub fn of_file(&self, file: FileId) -> &TestModule {
        &self.by_file[file.0 as usize]
    }

    fn test(&self, visit: Visit) -> &Test {
        &self.of_file(visit.file).tests[visit.test as usize]
    }

    fn holders_using(&self, symbol: SymbolRef) -> impl Iterator<Item = usize> {
        self.holders_using.get(&symbol).into_iter().flatten().copied()
    }

    /// Tests that reach `symbol`, each with the helper or fixture that uses it, unless the test itself does. Of many
    /// that share a class and a helper, only the first are given.
    pub fn reaching(&self, symbol: SymbolRef) -> impl Iterator<Item = (&Test, Option<SymbolRef>)> {
        let each = self.holders_using(symbol).filter_map(|at| self.visits.get_index(at));
        let all = each.map(|(holder, visits)| visits.sample.iter().map(|&visit| (visit, holder.function))).kmerge();
        all.dedup_by(|(a, _), (b, _)| (a.file, a.test) == (b.file, b.test)).map(move |(visit, user)| {
            let test = self.test(visit);
            (test, (user != test.function && user != symbol).then_some(user))
        })
    }

    /// Every test that reaches one of `symbols`, by file and position.
    pub fn all_reaching(&self, symbols: impl IntoIterator<Item = SymbolRef>) -> impl Iterator<Item = &Test> {
        let holders = symbols.into_iter().flat_map(|symbol| self.holders_using(symbol)).unique();
        let all = holders.map(|at| &self.visits[at].all).kmerge();
        all.dedup_by(|a, b| (a.file, a.test) == (b.file, b.test)).map(|&visit| self.test(visit))
    }
}

fn cargo_test(index: &Index, function: SymbolRef) -> Option<Test> {
    let attribute = |name: &str| index.module(function.file).attribute(function.id, name);
    TEST_ATTRIBUTES.into_iter().find_map(attribute)?;
    let mark = |name: &str| {
        let reason = attribute(name)?.split('"').nth(1).map(str::to_owned);
        Some(Mark { name: name.to_owned(), is_skip: name == "ignore", is_conditional: false, reason })
    };
    let marks = ["ignore", "should_panic"].into_iter().filter_map(mark).collect();
    Some(Test { file: function.file, class: None, function, name: index[function].name.clone(), marks })
}
