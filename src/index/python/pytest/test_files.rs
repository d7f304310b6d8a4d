//! Which sources are test code.

use super::fixtures::is_fixture;
use super::settings::RunnerSettings;
use crate::model::*;
use crate::paths;

impl RunnerSettings {
    /// Whether a source is test code rather than the project's own.
    pub fn is_test(&self, path: &str, module: &Module) -> bool {
        if paths::is_named_as_test(path) {
            return true;
        }
        let settings = self.of(path);
        let definitions =
            || module.symbol_ids().filter(|&id| module[id].parent.is_none() && module[id].kind.is_definition());
        let is_test_method =
            |id: SymbolId| module[id].kind.is_function() && module[id].short_name().starts_with("test");
        // Bases are not resolved yet, so match them by name.
        let is_test_case = |id: SymbolId| {
            let mut names = module[id].bases.iter().filter_map(|base| module.last_name(base.value));
            names.any(|name| ["TestCase", "Test", "Tests", "TestBase"].iter().any(|end| name.ends_with(end)))
                && module.members(id).any(is_test_method)
        };
        let is_test = |id: SymbolId| match module[id].kind {
            SymbolKind::Class => {
                let has_tests = || module.members(id).any(|id| settings.is_test_function(module[id].short_name()));
                is_test_case(id) || (settings.is_test_class(&module[id].name) && has_tests())
            }
            _ => settings.is_test_function(&module[id].name),
        };
        // A package's `testing.py` provides base classes for other projects' tests.
        let is_found_by_unittest = paths::stem(path).starts_with("test") && paths::stem(path) != "testing";
        // Under `python_files = *.py`, a source may hold its own tests and still be a source.
        let is_for_tests = |id| is_test(id) || !module[id].is_public || is_fixture(module, &module[id]);
        (is_found_by_unittest && definitions().any(is_test_case))
            || (self.uncollected(path).is_none()
                && (settings.test_only_files.is_match(path)
                    || (definitions().any(is_test) && definitions().all(is_for_tests))))
    }
}
