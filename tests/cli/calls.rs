//! Name resolution.

use crate::sandbox::*;

#[test]
fn locals_parameters_and_namesakes_make_no_edge() {
    let project = Sandbox::new(
        r#"
--- pkg/__init__.py
--- pkg/layout.py
def gather(): ...
--- pkg/other/layout.py
def gather(): ...
--- pkg/user.py
from pkg import layout
from vendor import layout as theirs

def real():
    layout.gather()
def as_parameter(layout):
    layout.gather()
def as_local(make):
    layout = make()
    layout.gather()
def in_comprehension(all):
    return [layout.gather() for layout in all]
def in_lambda():
    return lambda layout: layout.gather()
def third_party():
    theirs.gather()
def inner_import():
    from pkg.layout import gather as fetch
    def nested():
        fetch()
def rebound(other):
    from pkg.layout import gather
    gather = other
    gather()
class Stage:
    def gather(self): ...
    def run(self):
        self.gather()
"#,
    );
    assert_eq!(project.callers("pkg/layout.py", "gather"), ["inner_import", "real"]);
    assert_eq!(project.callers("pkg/other/layout.py", "gather"), [""; 0]);
    assert_eq!(project.callers("pkg/user.py", "Stage.gather"), ["Stage.run"]);
}

#[test]
fn receivers_are_known_from_annotations_constructors_and_inheritance() {
    let project = Sandbox::new(
        r#"
--- mod.py
from typing import Optional

class Base:
    def ping(self): ...
    def __call__(self): ...
    def __enter__(self):
        return self
    @classmethod
    def make(cls):
        return cls()
class Child(Base):
    def inherited(self):
        self.ping()
class Override(Base):
    def ping(self):
        super().ping()
class Holder:
    def __init__(self):
        self.part = Child()
    @property
    def view(self):
        return self.part
    def attribute(self):
        self.part.ping()
    def instance_call(self):
        self.part()

def pair():
    return 1, Child()
def annotated(x: Optional[Child]):
    x.ping()
def quoted(x: "Child | None"):
    x.ping()
def constructed():
    Child().ping()
def by_property():
    Holder().view.ping()
def unpacked():
    _, x = pair()
    x.ping()
def looped(xs: list[Child]):
    for x in xs:
        x.ping()
def entered():
    with Child() as x:
        x.ping()
def overridden():
    Override.make().ping()
def unknown(x):
    x.ping()
"#,
    );
    assert_eq!(
        project.callers("mod.py", "Base.ping"),
        [
            "Child.inherited",
            "Holder.attribute",
            "Override.ping",
            "annotated",
            "by_property",
            "constructed",
            "entered",
            "looped",
            "quoted",
            "unpacked"
        ]
    );
    assert_eq!(project.callers("mod.py", "Override.ping"), ["overridden"]);
    assert_eq!(project.callers("mod.py", "Base.__call__"), ["Holder.instance_call"]);
    assert_eq!(project.callers("mod.py", "Base"), ["Base.make"]);
}

#[test]
fn re_exports_aliases_partials_and_made_classes_are_followed() {
    let project = Sandbox::new(
        r#"
--- pkg/__init__.py
from .middle import *
--- pkg/core.py
from frame import wrap
def work(a, b): ...
class Layer: ...
Wrapped = wrap(Layer)
--- pkg/middle.py
from pkg.core import work, Wrapped
alias = work
--- app.py
import functools, importlib
import pkg
from pkg.middle import work as job

def through_package():
    pkg.work(1, 2)
def through_module():
    job(1, 2)
def through_alias():
    pkg.alias(1, 2)
def through_partial():
    bound = functools.partial(job, 1)
    bound(2)
def builds():
    pkg.Wrapped()
--- plugin.py
import importlib
importlib.import_module("pkg.core")
"#,
    );
    assert_eq!(
        project.callers("pkg/core.py", "work"),
        ["through_alias", "through_module", "through_package", "through_partial"]
    );
    assert_eq!(project.callers("pkg/core.py", "Wrapped"), ["builds"]);
    assert_eq!(
        project.module("pkg/core.py")["dependents"],
        serde_json::json!(["app.py", "pkg/middle.py", "plugin.py"])
    );
    assert_has(&project.page("pkg/core.py"), &["Class Wrapped (made by wrap)", "Built by app.builds."]);
}

#[test]
fn a_function_that_is_passed_on_is_not_called_and_is_followed_to_jit() {
    let project = Sandbox::new(
        r#"
--- train.py
import compiling
def step(model): ...
def loop(fast):
    if fast:
        compiling.prepare(step, 1)
--- compiling.py
import functools, jax
def bind(function, model):
    bound = functools.partial(function, model)
    return bound, model
def prepare(function, model):
    bound, other = bind(function, model)
    jax.vmap(other)
    return jax.jit(bound)
"#,
    );
    assert_eq!(project.callers("train.py", "step"), [""; 0]);
    assert_has(
        &project.page("train.py"),
        &[
            "Passed on by loop (to compiling.prepare).",
            "Ends up in jax.jit in compiling.prepare.",
            "compiling.prepare (if fast)",
        ],
    );
}

#[test]
fn cycles_end() {
    let project = Sandbox::new(
        "--- a.py\nfrom b import B, x\nclass A(B):\n    def f(self):\n        self.g()\ny = x\n--- b.py\nfrom a import A, y\nclass B(A):\n    def g(self): ...\nx = y\n\
         --- configs/one.yml\nbase_config: two.yml\nk: 1\n--- configs/two.yml\nbase_config: one.yml\n--- c.py\ndef f(config):\n    return config.k",
    );
    assert_eq!(project.callers("b.py", "B.g"), ["A.f"]);
    assert_eq!(project.module("c.py")["config"][0]["default"], 1);
}

#[test]
fn a_starred_method_call_is_a_call() {
    let project =
        Sandbox::new("--- a.py\nclass A:\n    def pair(self): ...\n    def triple(self): return *self.pair(), None");
    assert_eq!(project.callers("a.py", "A.pair"), ["A.triple"]);
}

const FACADE: &str = r#"
--- pyproject.toml
[project.scripts]
shop = "shop:main"
--- shop/__init__.py
try:
    from ._cli import start as main
except ImportError:
    def main(): ...
--- shop/_cli.py
class Till:
    @property
    def cash(self): ...
    @cash.setter
    def cash(self, value): ...
def start(): return Till().cash
--- user.py
import shop

shop.main()
"#;

#[test]
fn a_command_and_an_import_are_followed_through_a_re_export() {
    let project = Sandbox::new(FACADE);
    assert_has(&project.page("shop/_cli.py"), &["Command shop runs its start"]);
    assert_has(&project.sh("libdoc show shop/_cli.py").stdout, &["user.py:1"]);
}

#[test]
fn a_setter_is_no_use_of_its_property() {
    let found = Sandbox::new(FACADE).sh("libdoc show Till.cash --format json").json();
    assert_eq!(field_of_each(&found["references"], "symbol"), ["start"]);
}

#[test]
fn functions_that_return_each_other_give_the_same_callers_in_any_order() {
    let makers = "--- makers.py\nclass Odd:\n    def ping(self): ...\nclass Even:\n    def ping(self): ...\n\
        def odd(n):\n    return even(n - 1) if n else Odd()\ndef even(n):\n    return odd(n - 1) if n else Even()\n";
    let (first, second) = ("def use_odd():\n    odd(1).ping()\n", "def use_even():\n    even(1).ping()\n");
    for users in [[first, second], [second, first]] {
        let project = Sandbox::new(&format!("{makers}--- users.py\nfrom makers import odd, even\n{}", users.concat()));
        for method in ["Odd.ping", "Even.ping"] {
            assert_eq!(project.callers("makers.py", method), ["use_even", "use_odd"], "{method}");
        }
    }
}

#[test]
fn a_binding_in_a_branch_that_has_left_the_function_reaches_no_later_call() {
    let project = Sandbox::new(
        r#"
--- mod.py
from contextlib import suppress
def early(): ...
def usual(): ...

def returned(flag):
    step = usual
    if flag:
        step = early
        return
    step()
def raised(flag):
    step = usual
    if flag:
        step = early
        raise ValueError(step)
    step()
def both_arms_returned(flag, other):
    step = usual
    if flag:
        step = early
        if other:
            return 1
        else:
            return 2
    step()
def in_a_loop(flags):
    step = usual
    for flag in flags:
        step()
        if flag:
            step = early
            return
def handler_returned(flag):
    step = usual
    try:
        if flag:
            step = early
            return
    except ValueError:
        raise
    step()
def unrelated_finally(flag):
    step = usual
    if flag:
        step = early
        return
    try:
        pass
    finally:
        step()

def retried(flags):
    step = usual
    for flag in flags:
        try:
            step()
            if flag:
                step = early
                raise ValueError
        except ValueError:
            pass
def swallowed(manager, flag):
    step = usual
    with manager:
        if flag:
            step = early
            raise ValueError
    step()
def may_go_on(flag, other):
    step = usual
    if flag:
        step = early
        if other:
            return
    step()
def handled(flag):
    step = usual
    try:
        if flag:
            step = early
            raise ValueError
    except ValueError:
        pass
    step()
def suppressed():
    step = usual
    with suppress(ValueError):
        step = early
        raise ValueError
    step()
def cleaned_up(flag):
    step = usual
    try:
        if flag:
            step = early
            return
    finally:
        step()
def broke_out(flags):
    step = usual
    for flag in flags:
        step = early
        if flag:
            break
        return
    step()
"#,
    );
    assert_eq!(
        project.callers("mod.py", "early"),
        ["broke_out", "cleaned_up", "handled", "may_go_on", "retried", "suppressed", "swallowed"]
    );
    assert_eq!(project.callers("mod.py", "usual").len(), 13);
}

#[test]
fn an_installed_group_of_commands_reaches_them() {
    let project = Sandbox::new(
        r#"
--- pyproject.toml
[build-system]
build-backend = "flit_core.buildapi"
[project]
name = "tool"
scripts = { tool = "tool.cli:cli" }
[tool.setuptools.packages.find]
where = ["tool"]
--- tool/__init__.py
--- tool/cli.py
import click
from tool.more import later
@click.group()
def cli(): ...
@cli.group()
def data(): ...
@data.command()
def load():
    """Loads.

    \b
    tool data load
    """
cli.add_command(later)
--- tool/more.py
import click
@click.command()
def later():
    work()
def work(): ...
@click.command()
def apart(): ..."#,
    );
    for (start, goal, status) in [("tool/cli.py", "work", 0), ("tool.cli.cli", "load", 0), ("tool/cli.py", "apart", 1)]
    {
        project.run(&format!("libdoc path {start} {goal}")).exits(status);
    }
    let chain = project.sh("libdoc path tool/cli.py work --format json").json();
    assert_eq!(field_of_each(&chain["path"], "symbol"), ["cli", "later", "work"]);
    assert_eq!(chain["path"][0]["through"], "click.group");
    assert_lacks(&project.page("tool/cli.py"), &["␈"]);
}
