//! All tests, by file and by the symbols that they reach.

use super::test::{Mark, Test, TestModule};
use super::{collect, reach};
use crate::flow::CallGraph;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::{Language, TEST_ATTRIBUTES};
use crate::prelude::*;

pub struct Tests {
    by_file: Vec<TestModule>,
    /// Each test's file and position there, with the test code that uses the symbol.
    by_symbol: IndexMap<SymbolRef, Vec<(FileId, usize, SymbolRef)>>,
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
        let by_symbol = grouped(index.files.ids().zip(&by_file).flat_map(|(file, module)| {
            let each = module
                .tests
                .chunk_by(|a, b| a.class == b.class)
                .flat_map(|tests| reach::reached_by(index, calls, tests));
            each.enumerate().flat_map(move |(at, reached)| {
                reached.into_iter().map(move |(symbol, user)| (symbol, (file, at, user)))
            })
        }));
        Tests { by_file, by_symbol }
    }

    pub fn of_file(&self, file: FileId) -> &TestModule {
        &self.by_file[file.0 as usize]
    }

    /// The tests that reach `symbol`, each with the helper or fixture that uses it, unless the test itself does.
    pub fn reaching(&self, symbol: SymbolRef) -> impl Iterator<Item = (&Test, Option<SymbolRef>)> {
        self.by_symbol.get(&symbol).into_iter().flatten().map(|&(file, at, user)| {
            let test = &self.of_file(file).tests[at];
            (test, (user != test.function).then_some(user))
        })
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
