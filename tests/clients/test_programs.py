"""What pages say about programs and constructors, against Python, argparse, absl, click and attrs."""

import re

import pytest

MAIN = 'if __name__ == "__main__":\n    print("started")'


@pytest.mark.parametrize(
    ("source", "text", "others"),
    [
        (".github/scripts/tool.py", "", ""),
        (".github/scripts/tool.py", "import app, helper", "--- app/__init__.py\n--- .github/scripts/helper.py"),
        ("src/app/tool.py", "from . import other", "--- src/app/__init__.py\n--- src/app/other.py"),
        ("my-tools/tool.py", "from . import other", "--- my-tools/other.py"),
        ("scripts/v1.2.py", "import app", "--- src/app/__init__.py"),
        ("app/__init__.py", "", ""),
        ("app/__main__.py", "", "--- app/__init__.py"),
        ("app/tool.py", "", "--- app/tool/__init__.py"),
        ("code/tool.py", "", ""),
    ],
)
def test_the_command_starts_the_program(make_project, source, text, others):
    project = make_project(f"--- {source}\n{text}\n{MAIN}\n{others}")
    [command] = project.commands(source)
    assert "started" in project.shell(command)


ARGPARSE = """import argparse
HEAT = 940
def add_kiln(parser):
    parser.add_argument("--kiln", required=True, nargs="+")
if __name__ == "__main__":
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--day", required=True, choices=["mon", "tue"])
    parser = argparse.ArgumentParser()
    parser.add_argument("--heat", default=HEAT, help="peak %(default)d of %(prog)s, 100%% safe")
    parser.add_argument("--cone", choices=[4, 6], type=int, help="%(type)s in %(choices)s, or %(default)s")
    parser.add_argument("--vent", action=argparse.BooleanOptionalAction, required=True)
    parser.add_argument("--clay", help="made of %(default)s")
    parser.set_defaults(clay="china")
    subparsers = parser.add_subparsers(required=True)
    fire = subparsers.add_parser("fire", parents=[common])
    fire.add_argument("size", nargs=2)
    fire.add_argument("rest", nargs="*")
    add_kiln(fire)
    either = subparsers.add_parser("glaze").add_mutually_exclusive_group(required=True)
    either.add_argument("--matt", action="store_const", const=1)
    either.add_argument("--gloss")
    print("started", parser.parse_args())
"""

CLICK = """import click
loud = click.option("--loud/--quiet", required=True, help="Make noise.")
@click.group()
@click.option("--kiln", required=True, type=click.Choice(["gas", "wood"]))
def cli(kiln): ...
@cli.command()
@loud
@click.option("--degrees", required=True, default=940)
@click.argument("size", nargs=2)
@click.argument("rest", nargs=-1)
def fire_up_cmd(**given): print("started")
@cli.group("glaze")
def glazing(): ...
@click.command()
@click.argument("colour")
def dip(colour): print("started")
glazing.add_command(dip, "dunk")
@click.command()
@click.option("--unrelated", required=True)
def other(unrelated): ...
if __name__ == "__main__":
    cli()
"""

ABSL = """from absl import app, flags
from absl.flags import DEFINE_enum as choice
KILN = flags.DEFINE_string("kiln", None, "Which kiln.", short_name="k")
choice("cone", None, ["four", "six"], "How hot.", required=True)
flags.DEFINE_integer("heat", 940, "Peak heat.")
flags.DEFINE_alias("warmth", "heat")
flags.DEFINE(flags.ArgumentParser(), "clay", None, "Which clay.")
flags.mark_flags_as_required([KILN, "clay"])
if __name__ == "__main__":
    app.run(lambda _: print("started"))
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ARGPARSE, ["--vent fire --kiln=KILN --day mon SIZE SIZE", "--vent glaze --matt"]),
        (CLICK, ["--kiln gas fire-up --loud SIZE SIZE", "--kiln gas glaze dunk COLOUR"]),
        (ABSL, ["--kiln KILN --cone four --clay CLAY"]),
    ],
    ids=["argparse", "click", "absl"],
)
def test_each_command_line_is_accepted_and_the_help_is_the_programs_own(make_project, text, expected):
    project = make_project(f"--- pot.py\n{text}")
    commands = project.commands("pot.py")
    assert [command.removeprefix("python pot.py ") for command in commands] == expected
    for command in commands:
        assert "started" in project.shell(command)
    flags = [flag for flag in project.modules()["pot.py"]["flags"] if flag["help"]]
    assert flags
    for flag in flags:
        start = expected[0].partition(" --loud")[0] if flag["commands"][0] else ""
        assert flag["help"] in " ".join(project.shell(f"python pot.py {start} --help || true").split())


ATTRS = """import attr, attrs
from typing import ClassVar
@attrs.define
class Pot:
    count: ClassVar[int] = 0
    _glaze: str
    size: int = attrs.field(alias="height")
    _fired: bool = attrs.field(init=False)
    marks: list = attrs.Factory(list)
    lid: bool = attrs.field(kw_only=True)
@attrs.define
class Jug(Pot):
    _glaze: str = "clear"
    spout: int = attrs.field()
    @spout.default
    def _usual_spout(self): return 1
@attr.s
class Classic:
    ignored: int = 0
    _clay = attr.ib()
    heat = attr.ib(940)
@attr.s(auto_attribs=True)
class Automatic:
    clay: str
@attrs.frozen
class Mixed:
    ignored: int = 0
    clay = attrs.field(factory=str)
"""

SIGNATURES = """import inspect, pot
for name in "Pot Jug Classic Automatic Mixed".split():
    parameters = inspect.signature(getattr(pot, name)).parameters.values()
    marks = [("*, " * (it.kind == it.KEYWORD_ONLY), it.name, "=" * (it.default is not it.empty)) for it in parameters]
    print(", ".join(map("".join, marks)))
"""


def test_constructors_are_those_that_attrs_makes(make_project):
    project = make_project(f"--- pot.py\n{ATTRS}--- show.py\n{SIGNATURES}")
    written = re.findall(
        r"^def __init__\(\s*self,\s+(.*?),?\s*\)$", project.run("generate", "pot.py", "--stdout"), re.M | re.S
    )
    bare = [re.sub(r" ?= ?[^,]+", "=", re.sub(r": \w+", "", " ".join(it.split()))) for it in written]
    assert bare == project.shell("python show.py").splitlines()
