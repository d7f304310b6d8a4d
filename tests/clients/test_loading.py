"""What `libdoc config` gives, compared with running the loader under CPython, pydantic and Flask."""

import json
import os
import random
import subprocess
import sys

import pytest

SEEDS = range(int(os.environ.get("SEEDS", 40)))

PRINT = """
import dataclasses, enum, json, pathlib, pydantic
def plain(value):
    if isinstance(value, pydantic.BaseModel) or dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {str(key): plain(part) for key, part in value.items()}
    if isinstance(value, (list, tuple, set)):
        return [plain(part) for part in (sorted(value) if isinstance(value, set) else value)]
    return value.value if isinstance(value, enum.Enum) else str(value) if isinstance(value, pathlib.Path) else value
def leaves(value, key=""):
    if isinstance(value, dict) and value:
        return {k: v for name, part in value.items() for k, v in leaves(part, f"{key}.{name}").items()}
    return {key[1:]: value}
print(json.dumps(leaves(plain(result))))
"""


def really(project, code, **environment):
    """The leaves of the `result` that `code` assigns, or None if it raises."""
    command = [sys.executable, "-B", "-c", code + PRINT]
    ran = subprocess.run(command, cwd=project.root, env=environment, capture_output=True, text=True, check=False)
    return json.loads(ran.stdout) if ran.returncode == 0 else None


def typed_values(answer):
    return {key: json.dumps(entry["value"]) for key, entry in answer["values"].items()}


def assert_agrees(answer, theirs):
    assert (answer["rejected"] != []) == (theirs is None), (answer["rejected"], theirs)
    if theirs is not None:
        assert typed_values(answer) == {key: json.dumps(value) for key, value in theirs.items()}, answer["unknown"]


SCHEMA = """--- schema.py
import enum, pathlib, yaml
from typing import Annotated, Literal, Optional, Union
from pydantic import BaseModel, Field, PositiveInt, BeforeValidator, field_validator, model_validator
class Mode(str, enum.Enum):
    FAST = "fast"
    EXACT = "exact"
class Inner(BaseModel):
    rate: float = 1
    tags: list[str] = Field(default_factory=lambda: ["a"])
class Base(BaseModel):
    model_config = {{"extra": "{extra}"}}
    width: int = 4
    area: int | None = None
    @field_validator("width")
    @classmethod
    def even(cls, value):
        return value + value % 2
class Settings(Base):
{fields}
    @model_validator(mode="after")
    def derive(self):
        assert self.width < 100
        self.area = self.width**2
        return self
def load(path="config.yaml"):
    with open(path) as file:
        return Settings(**yaml.safe_load(file))
--- config.yaml
{values}
"""
# Each type with a default, and values that it takes as they are, converts, or refuses.
TYPES = [
    ("int", "3", ["7", "'7'", "7.0", "true", "1_000", "7.5"]),
    ("float", "1", ["2", "1e-3", "'2.5'", "1.0e+2", "x"]),
    ("bool", "False", ["true", "'yes'", "1", "'off'", "2"]),
    ("str", "'a'", ["b", "'1'", "1e-3", "1"]),
    ("Optional[int]", "None", ["null", "4", "'4'", "none"]),
    ("Union[int, str]", "0", ["4", "'4'", "4.0"]),
    ("float | str | None", "None", ["4", "'4'", "null"]),
    ("int | float", "0", ["4", "4.5", "'4.5'"]),
    ("Literal['a', 2]", "'a'", ["a", "2", "b"]),
    ("Mode", "Mode.FAST", ["exact", "fast", "EXACT"]),
    ("list[int]", "[1]", ["[]", "[1, '2']", "1"]),
    ("tuple[int, str]", "(1, 'a')", ["[2, b]", "['2', b]", "[2]"]),
    ("tuple[float, ...]", "()", ["[1, 2.5]", "[]"]),
    ("set[str]", "Field(default_factory=set)", ["[b, a, b]"]),
    ("dict[str, float]", "{'k': 1}", ["{j: 2}", "{}", "[]"]),
    ("Inner", "Inner()", ["{rate: '2'}", "{tags: [x], other: 1}", "{rate: x}"]),
    ("Inner | None", "Field(default_factory=Inner)", ["null", "{}"]),
    ("PositiveInt", "1", ["5", "'5'", "0"]),
    ("int", "Field(5, ge=1, multiple_of=5)", ["10", "15", "7"]),
    ("Annotated[str, Field(default='z', max_length=2)]", None, ["ab", "a", "abc"]),
    ("Annotated[list[str], BeforeValidator(lambda text: text.split(','))]", "[]", ["a,b"]),
    ("pathlib.Path", "pathlib.Path('a')", ["x//y/", "./z"]),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_defaults_and_conversions_are_those_of_pydantic(make_project, seed):
    draw = random.Random(seed)
    chosen = list(enumerate(draw.sample(TYPES, 7)))
    fields = [f"    f{at}: {kind}" + (f" = {default}" if default else "") for at, (kind, default, _) in chosen]
    given = [f"f{at}: {draw.choice(values)}" for at, (*_, values) in draw.sample(chosen, 3)]
    given.append(f"width: {draw.choice([3, 8, 8, 8, 99])}")
    extra = draw.choice(["forbid", "ignore"])
    project = make_project(SCHEMA.format(extra=extra, fields="\n".join(fields), values="\n".join(given)))
    assert_agrees(project.config(), really(project, "import schema; result = schema.load()"))


SETTINGS = """--- settings.py
from pydantic import BaseModel, Field
from pydantic_settings import BaseSettings, SettingsConfigDict
class Database(BaseModel):
    host: str = "here"
    port: int = 1
class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="KILN_", env_nested_delimiter="__")
    degrees: float = 940
    is_hot: bool = False
    shelves: list[int] = [1]
    token: str = Field("none", alias="TOKEN")
    database: Database = Database()
settings = Settings()
def fire():
    return settings.degrees
"""


@pytest.mark.parametrize(
    "environment",
    [
        {},
        {"KILN_DEGREES": "1e3", "kiln_is_hot": "yes", "DEGREES": "1"},
        {"KILN_SHELVES": '[2, "3"]', "TOKEN": "t", "KILN_TOKEN": "u"},
        {"KILN_DATABASE": '{"host": "far", "port": 2}', "KILN_DATABASE__PORT": "5"},
        {"KILN_DEGREES": "hot"},
        {"KILN_SHELVES": "a"},
    ],
)
def test_the_environment_counts_as_for_pydantic_settings(make_project, environment):
    project = make_project(SETTINGS)
    answer = project.config(*(f"--env={name}={value}" for name, value in environment.items()))
    assert_agrees(answer, really(project, "from settings import settings as result", **environment))


def test_an_application_of_flask_gets_the_same_keys(make_project):
    project = make_project("""--- config.py
import os
class Base:
    PAGE_SIZE = 20
    SECRET = os.environ.get("SECRET") or "dev"
    lower = 1
class Development(Base):
    PAGE_SIZE = Base.PAGE_SIZE // 2
CHOICES = {"development": Development, "base": Base}
--- app.py
import flask
from config import CHOICES
def create_app(name="development"):
    app = flask.Flask(__name__)
    app.config.from_mapping(LIMIT=3, PAGE_SIZE=1)
    app.config.from_object(CHOICES[name])
    app.config.from_pyfile("local.cfg", silent=True)
    app.config.from_prefixed_env()
    app.config["TOTAL"] = app.config["LIMIT"] * app.config["PAGE_SIZE"]
    return app
""")
    theirs = really(
        project, "import app; result = dict(app.create_app().config, PERMANENT_SESSION_LIFETIME=0)", FLASK_LIMIT="4"
    )
    ours = {key: entry["value"] for key, entry in project.config("--env=FLASK_LIMIT=4")["values"].items()}
    assert ours == {key: theirs[key] for key in ["LIMIT", "PAGE_SIZE", "SECRET", "TOTAL"]}


def draw_number(draw, depth=0):
    if depth > 1 or draw.random() < 0.4:
        return draw.choice(["a", "b", "self.x", "self.y", "len(self.items)", "table.get('k', 0)", "-7", "2", "0.5"])
    left, right = draw_number(draw, depth + 1), draw_number(draw, depth + 1)
    forms = ["({} + {})", "({} - {})", "({} // (abs({}) + 1))", "({} % (abs({}) + 2))", "max({}, {})", "({} or {})"]
    forms += ["({} if {} > 1 else 3)", "helper({}, {})", "int({} * {} % 50)", "sum(n + {} for n in (1, {}))"]
    return draw.choice(forms).format(left, right)


def draw_block(draw, depth, is_in_loop, is_random):
    """Lines of a validator. With `is_random`, some tests ask a library, so libdoc cannot decide them."""
    lines = []
    for _ in range(draw.randint(1, 3) + 3 * (depth == 0)):
        number, test = draw_number(draw), f"{draw_number(draw)} > {draw_number(draw)}"
        if is_random and draw.random() < 0.4:
            test = draw.choice(["coin()", f"coin() and {test}", f"{test} or coin()"])
        simple = [f"{name} = {number}" for name in ["a", "b", "self.x", "self.y", "self.z", "table['k']"]]
        simple += [f"self.items.append({number})", f"self.text = f'{{{number}}}:' + self.text[:3]", "a, b = b, a"]
        exits = ["return", "raise KeyError(a)", *(["break", "continue"] * is_in_loop)]

        def block(is_in_loop=is_in_loop):
            return ["    " + line for line in draw_block(draw, depth + 1, is_in_loop, is_random)]

        kind = draw.randrange(9 if depth < 2 else 5)
        if kind < 4:
            lines.append(draw.choice(simple))
        elif kind == 4:
            lines += [f"if {test}:", f"    {draw.choice(exits)}"]
        elif kind < 7:
            lines += [f"if {test}:", *block(), "else:", *block()]
        elif kind == 7:
            lines += ["for b in range(3):", *block(True), *(["else:", *block()] if draw.random() < 0.3 else [])]
        else:
            lines += ["try:", *block(), "except LookupError:", *block()]
    return lines


VALIDATOR = """--- run.py
import dataclasses, random
def coin():
    return random.random() < 0.5
def helper(left, right):
    if left > right:
        return left - right
    return [right, left][-1]
@dataclasses.dataclass
class RunConfig:
    x: float = 3
    y: float = 4
    z: float = 0
    text: str = "t"
    items: list = dataclasses.field(default_factory=list)
    def __post_init__(self):
        a, b, table = 1, 5, {{}}
        {body}
"""


@pytest.mark.parametrize("seed", SEEDS)
def test_a_validator_computes_what_python_does(make_project, seed):
    project = make_project(VALIDATOR.format(body="\n        ".join(draw_block(random.Random(seed), 0, False, False))))
    assert_agrees(project.config(), really(project, "import run; result = run.RunConfig()"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_value_that_is_known_holds_whichever_way_unknown_tests_go(make_project, seed):
    text = VALIDATOR.format(body="\n        ".join(draw_block(random.Random(seed), 0, False, True)))
    answer, scope = make_project(text).config(), {}
    exec(text.removeprefix("--- run.py\n"), scope)
    for attempt in range(200):
        random.seed(attempt)
        try:
            theirs = vars(scope["RunConfig"]())
        except KeyError:
            continue
        assert answer["rejected"] == []
        assert typed_values(answer).items() <= {key: json.dumps(value) for key, value in theirs.items()}.items()


@pytest.mark.parametrize(
    "lines",
    [
        ["\u00b5 = 1", "if (\u00b5 := 2): pass", "self.z = \u00b5"],
        ["def first(a=0, /, **more): return a", "self.z = first(a=2)"],
        ["self.text = f'{self.x = }|{self.text!r}{{'"],
    ],
)
def test_rare_syntax_means_what_it_does_to_python(make_project, lines):
    project = make_project(VALIDATOR.format(body="\n        ".join(lines)))
    assert_agrees(project.config(), really(project, "import run; result = run.RunConfig()"))
