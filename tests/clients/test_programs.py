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
        ("pytest/tool.py", "", ""),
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
    parser.add_argument("--rate", default=0.5, help="%(default).2f for %(dest)r")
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
def timed(command): return click.option("--hours", required=True, type=(str, str))(command)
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
@timed
@click.argument("colour")
def dip(colour, hours): print("started")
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
flags.DEFINE_string("lid", None, "Which lid.")
flags.DEFINE_string("cork", None, "Which cork.")
flags.mark_flags_as_mutual_exclusive(["lid", "cork"], required=True)
flags.mark_flags_as_required([KILN, "clay"])
if __name__ == "__main__":
    app.run(lambda _: print("started"))
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ARGPARSE, ["--vent fire --kiln=KILN --day mon SIZE SIZE", "--vent glaze --matt"]),
        (CLICK, ["--kiln gas fire-up --loud SIZE SIZE", "--kiln gas glaze dunk --hours HOURS HOURS COLOUR"]),
        (ABSL, ["--kiln KILN --cone four --clay CLAY --lid LID"]),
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


PARSE = "import argparse, sys, other\nif __name__ == '__main__':\n    parser = argparse.ArgumentParser()\n    {}\n"
PARSE += "    parser.parse_args()\n--- other.py\ndef add(parser): parser.add_argument('--kiln', required=True)"


@pytest.mark.parametrize(
    "files",
    [
        PARSE.format("other.add(parser)"),
        PARSE.format("if sys.platform == 'win32': parser.add_argument('--drive', required=True)"),
        PARSE.format("argparse.ArgumentParser().add_argument('--unused', required=True)"),
        f"from other import cli\nif __name__ == '__main__':\n    cli()\n--- other.py\n{CLICK}",
        "import click\n@click.command()\n@click.argument('size')\ndef fire(size): ...\n"
        "if __name__ == '__main__':\n    click.Group(commands=[fire])()",
    ],
    ids=["added elsewhere", "conditional", "two parsers", "group elsewhere", "group object"],
)
def test_where_the_required_flags_are_uncertain_the_command_asks_for_help(make_project, files):
    project = make_project(f"--- pot.py\n{files}")
    assert project.commands("pot.py") == ["python pot.py --help"]
    assert "usage: pot.py" in project.shell("python pot.py --help").lower()


ATTRS = """import attr, attrs, dataclasses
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
@attr.s(kw_only=True)
class Named(Classic):
    lid = attr.ib(default=attr.NOTHING)
@dataclasses.dataclass
class Plain:
    unseen: int = 0
@attrs.define(kw_only=True)
class Apart(Plain):
    size: int = attrs.field(kw_only=False)
    lid: int
@attrs.frozen
class Mixed:
    ignored: int = 0
    clay = attrs.field(factory=str)
"""

SIGNATURES = """import inspect, pot
for name in "Pot Jug Classic Automatic Named Plain Apart Mixed".split():
    parameters = inspect.signature(getattr(pot, name)).parameters.values()
    bare = [it.replace(annotation=it.empty, default=it.empty if it.default is it.empty else 0) for it in parameters]
    print(str(inspect.Signature(bare))[1:-1].replace("=0", "="))
"""


def test_constructors_are_those_that_attrs_makes(make_project):
    project = make_project(f"--- pot.py\n{ATTRS}--- show.py\n{SIGNATURES}")
    written = re.findall(
        r"^def __init__\(\s*self,\s+(.*?),?\s*\)$", project.run("generate", "pot.py", "--stdout"), re.M | re.S
    )
    bare = [re.sub(r" ?= ?[^,]+", "=", re.sub(r": \w+", "", " ".join(it.split()))) for it in written]
    assert bare == project.shell("python show.py").splitlines()
