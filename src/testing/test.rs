use crate::index::{FileId, SymbolRef, Uncollected};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    /// The file in which the runner finds it.
    pub file: FileId,
    pub class: Option<SymbolRef>,
    pub function: SymbolRef,
    /// Its name within that file, as the runner writes it.
    pub name: String,
    pub marks: Vec<Mark>,
}

/// A marker or skip on a test, its class or its file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark {
    pub name: String,
    pub is_skip: bool,
    pub is_conditional: bool,
    pub reason: Option<String>,
}

#[derive(Default)]
pub struct TestModule {
    pub tests: Vec<Test>,
    /// Why a bare `pytest` does not collect it, and the file that says so (empty for the defaults).
    pub uncollected: Option<(Uncollected, String)>,
    /// It calls `pytest.skip` when it is imported.
    pub is_skipped: bool,
}
