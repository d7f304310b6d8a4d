//! Raises, side effects, deprecation and docstring drift.

use crate::sandbox::*;

const GUARDS: &str = r#"
--- mod.py
class Stop(ValueError): ...

def choose(kind, size):
    assert size is not None, "give a size"
    if kind == "a":
        pass
    elif not size:
        raise KeyError(f"no {kind}")
    else:
        raise Stop
    def inner(axis):
        if axis < 0:
            raise IndexError()

def catches(x):
    try:
        if x:
            raise Stop("done")
        choose(x, 1)
    except ValueError:
        pass

def passes_on(x):
    try:
        return int(x)
    except TypeError as error:
        raise RuntimeError("bad") from error
    except OSError:
        raise

def last_resort(x):
    if x in (1, 2):
        return None
    raise LookupError(x)
"#;

#[test]
fn raises_carry_their_conditions_negated_in_else_arms() {
    let project = Sandbox::new(GUARDS);
    let raises = &project.symbol("mod.py", "choose")["raises"];
    assert_eq!(field_of_each(raises, "type"), ["AssertionError", "KeyError", "Stop", "IndexError"]);
    assert_eq!(
        field_of_each(raises, "when"),
        ["size is None", "kind != \"a\" and not size", "kind != \"a\" and size", "axis < 0"]
    );
    assert_eq!(field_of_each(raises, "line"), ["4", "8", "10", "13"]);
    assert_has(
        &project.page("mod.py"),
        &[
            "RuntimeError while handling TypeError: \"bad\"",
            "OSError again after handling it",
            "LookupError when x not in (1, 2).",
            "Returns None when x in (1, 2).",
        ],
    );
}

#[test]
fn what_a_function_catches_it_does_not_raise() {
    let project = Sandbox::new(GUARDS);
    assert_eq!(project.symbol("mod.py", "catches")["raises"], serde_json::json!([]));
    assert_has(&project.page("mod.py"), &["choose (raises AssertionError, KeyError)."]);
}

#[test]
fn side_effects_and_the_environment_are_listed() {
    let project = Sandbox::new(
        r#"
--- mod.py
import os, subprocess, jax
from os import getenv
SEEN = set()
NAME = "APP_HOME"

def start(job, copy, path):
    SEEN.add(job)
    job["started"] = True
    copy = dict(copy)
    copy["x"] = 1
    os.environ["APP_MODE"] = "on"
    home = getenv(NAME, "/srv")
    jax.config.update("jax_enable_x64", True)
    open(path, "w")
    subprocess.run(["ls"])
"#,
    );
    let environment = &project.module("mod.py")["env"];
    assert_eq!(
        [field_of_each(environment, "name"), field_of_each(environment, "access")],
        [["APP_MODE", "APP_HOME"], ["write", "read"]]
    );
    assert_has(
        &project.page("mod.py"),
        &[
            "Changes the module's SEEN and its argument job.",
            "jax.config.update(\"jax_enable_x64\", …)",
            "writes or removes files (open)",
            "runs programs",
            "read, with the fallback \"/srv\"",
            "SEEN only grows",
        ],
    );
}

#[test]
fn deprecation_is_seen_in_decorators_warnings_and_logged_text() {
    let project = Sandbox::new(
        r#"
--- mod.py
import warnings, applog
def new(a): ...
def shim(a):
    applog.log("WARNING: shim is " "deprecated. Use new.")
    return new(a)
@warnings.deprecated("Gone soon.")
def decorated(): ...
def warned():
    warnings.warn("Old.", DeprecationWarning)
def only_an_argument(old=None):
    if old:
        warnings.warn("old is deprecated")
"#,
    );
    assert_has(
        &project.page("mod.py"),
        &[
            "Deprecated: shim, decorated and warned.",
            "Forwarding shim: shim (to new).",
            "\"WARNING: shim is deprecated. Use new.\"",
        ],
    );
}

#[test]
fn docstring_drift_is_a_pitfall_and_fails_check_on_request() {
    let project = Sandbox::new(
        "--- mod.py\ndef f(a, b, c=[]):\n    \"\"\"Do.\n\n    Args:\n      a: First,\n      sloppily continued.\n      gone: Old.\n        c: Indented too far.\n    \"\"\"",
    );
    let page = project.page("mod.py");
    assert_has(
        &page,
        &[
            "a | First, sloppily continued.",
            "c | Indented too far.",
            "does not exist, gone: Old.",
            "Docstrings leave parameters out: f (b).",
            "mutable default c=[]",
        ],
    );
    assert_lacks(&page, &["gone |"]);
    assert_has(
        &project.run("libdoc check --docstrings").exits(1).stdout,
        &["mod.py:7: the docstring of `f` describes `gone`", "mod.py:1: the docstring of `f` leaves `b`"],
    );
}

#[test]
fn a_return_beside_a_raise_is_part_of_its_condition() {
    let project = Sandbox::new(
        "--- mod.py\ndef f(value, silent):\n    if not value:\n        if silent:\n            return False\n        raise KeyError",
    );
    assert_eq!(project.symbol("mod.py", "f")["raises"][0]["when"], "not value and not silent");
}

#[test]
fn a_raise_in_a_case_is_not_unconditional() {
    let project =
        Sandbox::new("--- mod.py\ndef f(x):\n    match x:\n        case [a] if a:\n            raise KeyError");
    assert_eq!(project.symbol("mod.py", "f")["raises"][0]["when"], "x matches [a] and a");
}

#[test]
fn a_path_made_from_a_path_has_its_side_effects() {
    let project = Sandbox::new(
        "
--- files.py
from pathlib import Path
def save(folder):
    target = Path(folder) / 'out'
    (target.parent / 'a').with_suffix('.txt').write_text('')
def clear(folder: Path):
    folder /= 'old'
    for old in sorted(folder.glob('*')):
        old.unlink()
def detach(graph, count):
    (graph / count).unlink()
def dump(value):
    print(value)
def report():
    dump(1)",
    );
    let page = visible(&project.page("files.py"));
    let effects = |function: &str| {
        let entry = page.split(&format!("def {function}(")).nth(1).unwrap().split("def ").next().unwrap();
        entry.split("Side effects: ").nth(1).map(|rest| rest.split(['(', '.']).next().unwrap().trim().to_owned())
    };
    let writes = Some("writes or removes files".to_owned());
    assert_eq!(
        ["save", "clear", "detach", "report"].map(effects),
        [writes.clone(), writes, None, Some("prints".into())]
    );
}

#[test]
fn a_guard_that_an_exception_can_skip_is_no_condition() {
    let project = Sandbox::new(
        "
--- table.py
def get(rows, key):
    try:
        if key in rows:
            return int(rows[key])
    except ValueError:
        pass
    raise KeyError(key)",
    );
    assert_has(&visible(&project.page("table.py")), &["Raises KeyError, unless an earlier exit is taken"]);
}

#[test]
fn users_and_habits_count_every_use() {
    let caller =
        |at: usize| format!("\n--- user{at}.py\nfrom db import *\ndef run():\n    save(1, 2)\n    save(fast=2)");
    let project = Sandbox::new(&format!(
        "
--- db.py
import sqlite3
Failure = sqlite3.OperationalError
def save(path=None, fast=False):
    raise Failure()
--- catcher.py
import db
def attempt(work):
    try:
        work()
    except db.Failure:
        pass{}",
        (0..5).map(caller).collect::<String>()
    ));
    let page = visible(&project.page("db.py"));
    assert_has(&page, &["save and catcher.py", "pass the optional fast."]);
}

#[test]
fn a_caught_variable_is_optional_and_a_session_is_no_growing_collection() {
    let project = Sandbox::new(
        "
--- main.py
import src.store
--- src/store.py
import os, sqlalchemy
db, seen = sqlalchemy.Database(), set()
try:
    RANK = os.environ['RANK']
except KeyError:
    pass
def save(row):
    db.session.add(row)
    seen.add(row)",
    );
    let page = project.page("src/store.py");
    assert_has(&page, &["Module src.store", "seen only grows"]);
    assert_lacks(&page, &["must be set", "db only grows"]);
}
