"""What pages say about tests, against what pytest does."""

import re

import pytest

NAMES = """
--- tests/__init__.py
--- tests/shared.py
import unittest
class TestShared:
    def test_inherited(self): ...
    def test_dropped(self): ...
class Case(unittest.TestCase):
    def test_case(self): ...
def test_imported(): ...
--- tests/starred.py
__all__ = ["test_starred"]
def test_starred(): ...
def test_withheld(): ...
--- tests/test_off.py
__test__ = False
def test_off(): ...
--- tests/test_names.py
import abc, dataclasses, unittest, pytest
from .shared import TestShared as Base, Case as Renamed, test_imported
from .starred import *
def test_twice(): ...
def test_twice(): ...
test_alias = test_twice
def test_deleted(): ...
del test_deleted
def test_switched_off(): ...
def switched_on(): ...
test_switched_off.__test__ = False
switched_on.__test__ = True
def check_one(): ...
@pytest.fixture
def test_fixture(): ...
class TestChild(Base):
    test_dropped = None
    @property
    def test_property(self): ...
    @staticmethod
    def test_static(): ...
    class TestInner:
        def test_inner(self): ...
class Helper:
    class TestHidden:
        def test_hidden(self): ...
class TestAbstract(metaclass=abc.ABCMeta):
    @abc.abstractmethod
    def make(self): ...
    def test_made(self): ...
class TestStillAbstract(TestAbstract): ...
class TestConcrete(TestAbstract):
    def make(self): ...
class TestNoMetaclass:
    @abc.abstractmethod
    def test_plain(self): ...
class TestInit:
    def __init__(self): ...
    def test_never(self): ...
class TestError(Exception):
    def test_never(self): ...
class TestInheritedInit(TestInit): ...
@dataclasses.dataclass
class TestData:
    def test_never(self): ...
class TestOff:
    __test__ = False
    def test_flag(self): ...
class TestStillOff(TestOff): ...
class OnAgain(TestOff):
    __test__ = True
class WithInit(unittest.TestCase):
    def __init__(self, *args): super().__init__(*args)
    def testCamel(self): ...
    def check_two(self): ...
class Single(unittest.TestCase):
    def runTest(self): ...
if __name__ == "__main__":
    def test_in_main(): ...
"""

TEST = "def test_it(): ...\ndef check_it(): ..."
PATHS = "test_top.py a/test_a.py a/slow/test_b.py a/x_test.py a/check_c.py b/test_d.py b/.hidden/test_e.py c/plain.py"
FILES = "".join(f"--- {path}\n{TEST}\n" for path in PATHS.split())


@pytest.mark.parametrize(
    "files",
    [
        NAMES,
        f"{NAMES}--- pytest.ini\n[pytest]\npython_functions = check *_tw?ce\npython_classes = Help Test",
        f"{NAMES}--- pytest.toml\n[pytest]\ncollect_imported_tests = false",
        FILES,
        f"{FILES}--- tox.ini\n[pytest]\n; why\ntestpaths =\n  'a'\n  c/plain.py\npython_files = \"check_*.py\" test_*",
        f"{FILES}--- setup.cfg\n[tool:pytest]\ntestpaths = gone\nnorecursedirs = slow",
        f"{FILES}--- .pytest.toml\n[pytest]\ntestpaths = ['*/slow', 'b']",
        f"{FILES}--- pyproject.toml\n[tool.pytest.ini_options]\naddopts = '--ignore a/slow --ignore-glob=*_d.py'",
        f"{FILES}--- pyproject.toml\n[tool.pytest]\naddopts = ['-o', 'python_files=a/*.py plain.py']",
        f"{FILES}--- pytest.ini\n--- tox.ini\n[pytest]\ntestpaths = a",
        f"{FILES}--- conftest.py\ncollect_ignore = ['b']\ncollect_ignore.append('test_top.py')\n"
        "--- a/conftest.py\ncollect_ignore_glob = ['*_test.py']",
    ],
    ids=lambda files: files.rpartition("--- ")[2][:40],
)
def test_the_same_tests_are_collected(make_project, files):
    project = make_project(files)
    modules = [module for module in project.modules().values() if module["collected"]]
    found = [f"{module['path']}::{name}" for module in modules for name in module["test_names"]]
    listing = project.shell("python -m pytest --collect-only -q").split("\n\n")[0]
    assert sorted(found) == sorted(listing.splitlines())


STEPS = (
    "plugin nested option imported starred renamed outer inner late marked listed base setup direct auto ini".split()
)
FIXTURES = """
--- pytest.ini
[pytest]
addopts = -p helpers.by_option
usefixtures = from_ini
--- conftest.py
pytest_plugins = "helpers.plugin"
import pytest, app
@pytest.fixture
def from_ini(): app.ini()
@pytest.fixture
def depends(overridden): ...
@pytest.fixture
def overridden(): app.outer()
--- helpers/__init__.py
--- helpers/plugin.py
import pytest, app
pytest_plugins = ["helpers.nested"]
@pytest.fixture
def of_plugin(): app.plugin()
--- helpers/nested.py
import app
from pytest import fixture as provides
@provides
def of_nested(): app.nested()
--- helpers/by_option.py
import pytest, app
@pytest.fixture
def of_option(): app.option()
--- helpers/shared.py
import pytest, app
@pytest.fixture
def original(): app.imported()
@pytest.fixture
def not_imported(): app.direct()
--- helpers/all.py
import pytest, app
@pytest.fixture
def of_star(): app.starred()
@pytest.fixture(name="nickname")
def fixture_with_a_name(): app.renamed()
--- tests/conftest.py
from helpers.shared import original as alias
from helpers.all import *
--- tests/test_extending.py
import pytest, app
@pytest.fixture
def overridden(overridden): app.inner()
def test_both(depends): ...
--- tests/test_it.py
import pytest, app
from unittest import mock
pytestmark = [pytest.mark.usefixtures("for_module")]
@pytest.fixture
def for_module(): app.listed()
@pytest.fixture
def overridden(): app.inner()
@pytest.fixture
def by_mark(): app.marked()
@pytest.fixture
def by_call(): app.late()
def test_plugins(of_plugin, of_nested, of_option): ...
def test_imports(alias, of_star, nickname): ...
def test_override(depends): ...
def test_late(request): request.getfixturevalue("by_call")
@mock.patch("os.getcwd")
def test_patched(by_mark, by_call): ...
def test_default(by_mark=None): ...
@pytest.mark.parametrize("overridden", [1])
def test_direct(depends): ...
@pytest.mark.parametrize("by_mark, by_call", [(1, 2)], indirect=["by_call"])
def test_indirect(by_mark, by_call): ...
@pytest.mark.usefixtures("by_mark")
class Base:
    @pytest.fixture
    def inherited(self): app.base()
    @pytest.fixture(autouse=True)
    def always(self): app.auto()
    def teardown_method(self): app.setup()
    def setUp(self): app.direct()
class TestChild(Base):
    def test_child(self, inherited): ...
"""


def test_a_test_reaches_what_its_fixtures_really_call(make_project):
    report = 'def {0}(): print("\\nRAN {0}", os.environ["PYTEST_CURRENT_TEST"])\n'
    project = make_project(f"{FIXTURES}--- app.py\nimport os\n{''.join(map(report.format, STEPS))}")
    ran = set(re.findall(r"^RAN (\w+) ([^[ ]+)", project.shell("python -m pytest -s"), re.MULTILINE))
    symbols = project.modules()["app.py"]["symbols"]
    assert {(symbol["name"], test) for symbol in symbols for test in symbol["tested_by"]} == ran
    assert {name for name, _ in ran} == set(STEPS) - {"direct"}


KILN = "def fire(): return 1"
USE = "import pytest\nfrom app.kiln import fire\n@pytest.mark.slow\ndef test_hot(): assert fire()"
CASE = "import unittest\nfrom app.kiln import fire\nclass Glaze(unittest.TestCase):\n    def test_hot(self): fire()"
GENERATED = """from absl.testing import parameterized
from app.kiln import fire
class Glaze(parameterized.TestCase):
    @parameterized.parameters([1])
    def test_hot(self, heat): fire()"""


@pytest.mark.parametrize(
    ("source", "others"),
    [
        ("app/kiln.py", f"--- tests/test_a.py\n{USE}"),
        ("src/app/kiln.py", f"--- tests/test_a.py\n{USE}"),
        ("lib/app/kiln.py", f"--- tests/test_a.py\n{USE}\n--- pytest.ini\n[pytest]\npythonpath = lib"),
        ("one/src/app/kiln.py", f"--- one/pyproject.toml\n[project]\nname = 'one'\n--- one/tests/test_a.py\n{USE}"),
        ("app/kiln.py", f"--- tests/test_a.py\n{USE}\n--- pytest.ini\n[pytest]\naddopts = -m 'not slow' -k cold"),
        (
            "src/app/kiln.py",
            "--- tests/conftest.py\n--- tests/helpers.py\nfrom app.kiln import fire\ndef warm(): fire()\n"
            "--- tests/unit/test_a.py\nimport helpers\ndef test_hot(): helpers.warm()",
        ),
        ("src/app/kiln.py", f"--- pyproject.toml\n[tool.uv]\npackage = false\n[project]\n--- test_a.py\n{USE}"),
        ("src/app/kiln.py", f"--- tests/test_a.py\nimport sys\nsys.path.append('.')\n{USE}"),
        ("app/kiln.py", f"--- test/tests.py\n{CASE}"),
        ("app/kiln.py", f"--- app/tests.py\n{CASE}"),
        ("src/app/kiln.py", f"--- src/app/testkiln.py\n{CASE}"),
        ("app/kiln.py", f"--- tests/test_a.py\n{GENERATED}"),
        ("app/kiln.py", f"--- app/shop.py\n{USE}\ndef sell(): ...\n--- pytest.ini\n[pytest]\npython_files = *.py"),
    ],
    ids=range(13),
)
def test_the_command_on_a_page_runs_the_test(make_project, source, others):
    project = make_project(f"--- {source}\n{KILN}\n--- {source.replace('kiln', '__init__')}\n{others}")
    [command] = project.commands(source)
    assert re.search(r"1 passed|Ran 1 test", project.shell(command))
