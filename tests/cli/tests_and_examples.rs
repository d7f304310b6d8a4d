//! Sections 6 and 8.

use crate::sandbox::*;

const TESTED: &str = r#"
--- pytest.ini
[pytest]
python_files = *_test.py
addopts = -q
    --ignore=tests/slow_test.py
--- grid.py
def make_grid(rows, wrap=False):
    return [rows]
def forgotten(): ...
--- tests/conftest.py
import pytest, grid
@pytest.fixture
def board():
    return grid.make_grid(1)
--- tests/grid_test.py
from vendor import grid
def test_namesake():
    grid.make_grid(2)
--- tests/fixture_test.py
import pytest
@pytest.mark.tpu_only
def test_board(board):
    assert board
--- tests/slow_test.py
import unittest, grid
class SlowTest(unittest.TestCase):
    def setUp(self):
        self.grid = grid.make_grid(self.rows)
    @unittest.skip("takes an hour")
    def test_large(self): ...
--- tests/test_named_otherwise.py
import pytest
from grid import make_grid
def test_rows():
    unrelated = 5
    rows = 3  # A few.
    made = make_grid(rows)
    assert made == [3]
def test_wrap():
    assert make_grid(1, wrap=True)
def test_nothing():
    with pytest.raises(TypeError):
        make_grid()
"#;

#[test]
fn tests_are_found_through_set_up_and_fixtures_and_never_by_name() {
    let project = Sandbox::new(TESTED);
    let tests = project.symbol("grid.py", "make_grid")["tested_by"].to_string();
    assert_has(&tests, &["tests/fixture_test.py::test_board", "tests/slow_test.py::SlowTest::test_large"]);
    let page = project.page("grid.py");
    assert_lacks(&page, &["grid_test.py"]);
    assert_has(
        &page,
        &[
            "test_board through board",
            "fixture_test.py | make_grid | tpu_only",
            "ignored by pytest.ini",
            "not collected: its name does not match the python_files in force under pytest.ini",
            "pytest tests/slow_test.py::SlowTest::test_large",
            "skips test_large: \"takes an hour\"",
            "expects TypeError around make_grid()",
            "No test was seen to call these directly: forgotten.",
        ],
    );
}

#[test]
fn an_example_is_cut_to_what_it_needs() {
    let page = Sandbox::new(TESTED).page("grid.py");
    assert_has(
        &page,
        &[
            "Runnable: make_grid, from test_named_otherwise.test_rows.\nfrom grid import make_grid\n\nrows = 3\nmade = make_grid(rows)\n",
        ],
    );
}

#[test]
fn a_call_that_depends_on_what_was_cut_is_only_an_excerpt() {
    for body in
        ["def test_it(rows):\n    first(rows)", "def test_it():\n    rows = []\n    rows.append(1)\n    first(rows)"]
    {
        let page = Sandbox::new(&format!(
            "--- mod.py\ndef first(rows):\n    return rows[0]\n--- test_mod.py\nfrom mod import first\n{body}"
        ))
        .page("mod.py");
        assert_has(&page, &["Excerpt: first"]);
        assert_lacks(&page, &["Runnable"]);
    }
}

#[test]
fn an_automatic_fixture_counts_only_for_what_it_always_does() {
    let project = Sandbox::new(
        "--- mod.py\ndef reset(): ...\ndef mop(): ...\n--- test_it.py\ndef test_it(): ...\n--- conftest.py\nimport pytest, mod\n\
         @pytest.fixture(autouse=True)\ndef clean(leak=None):\n    mod.reset()\n    if leak:\n        mod.mop()",
    );
    assert_eq!(project.symbol("mod.py", "reset")["tested_by"][0], "test_it.py::test_it");
    assert_eq!(project.symbol("mod.py", "mop")["tested_by"], serde_json::json!([]));
}

#[test]
fn the_tests_of_a_django_project_are_run_by_its_own_command() {
    let project = Sandbox::new(
        "--- site/manage.py\n--- site/shop/__init__.py\n--- site/shop/kiln.py\ndef fire(): ...\n--- site/shop/tests.py\n\
         from django.test import TestCase\nfrom .kiln import fire\nclass Glaze(TestCase):\n    def test_hot(self): fire()",
    );
    assert_has(&project.page("site/shop/kiln.py"), &["python site/manage.py test shop.tests.Glaze.test_hot"]);
}

#[test]
fn a_source_is_no_test_for_a_name_that_only_looks_like_one() {
    let project = Sandbox::new(
        "--- jinja/tests.py\ndef test_odd(value): ...\n--- jinja/testing.py\nimport unittest\nclass Base(unittest.TestCase):\n    def test_api(self): ...\n\
         --- jinja/testbench.py\nclass Db(BaseTester):\n    def test_connection(self): ...",
    );
    assert_eq!(field_of_each(&project.sh("libdoc dump").json()["modules"], "is_test"), ["false"; 3]);
}

#[test]
fn a_file_that_skips_itself_gets_no_command() {
    let project = Sandbox::new(
        "--- kiln.py\ndef fire(): ...\n--- test_it.py\nimport kiln, pytest\n\
         pytest.skip('no gas', allow_module_level=True)\ndef test_hot(): kiln.fire()",
    );
    assert_has(&project.page("kiln.py"), &["skips test_hot: \"no gas\""]);
    assert_lacks(&project.page("kiln.py"), &["python -m pytest"]);
}

#[test]
fn an_example_from_a_generator_says_that_it_needs_the_item() {
    let project = Sandbox::new(
        "--- lib.py\ndef double(x): ...\n--- use.py\nfrom lib import double\ndef total(xs):\n    return sum(double(v) for v in xs)",
    );
    assert_has(&project.page("lib.py"), &["which provides v"]);
}
