//! `libdoc record`, with each Python in `LIBDOC_TEST_PYTHONS`, or else with `python3`.

use crate::sandbox::*;
use serde_json::Value;

const STORED: &str = "Library/recordings/run.json";

const MILL: &str = r#"
--- mill.py
class Fine:
    def grind(self, grain):
        return [grain]

class Coarse:
    def grind(self, grain):
        return grain

def hidden(sacks):
    return len(sacks)

def unused():
    return 0

def work(stone, grain):
    flour = stone.grind(grain)
    return eval("hid" + "den")(flour)

def start(is_fine):
    return work(Fine() if is_fine else Coarse(), "secret-rye")
--- main.py
import sys
import mill
print(mill.start(True), sys.stdin.read())
sys.exit(int(sys.argv[1]))
--- tests/test_mill.py
import unittest
import mill
class MillTest(unittest.TestCase):
    def test_start(self):
        for _ in range(12000):
            mill.start(True)
    def test_then(self):
        mill.hidden([])
"#;

fn pythons() -> Vec<String> {
    std::env::var("LIBDOC_TEST_PYTHONS").unwrap_or("python3".to_owned()).split(' ').map(str::to_owned).collect()
}

fn function(project: &Sandbox, name: &str) -> Value {
    let mut stored: Value = serde_json::from_str(&project.read(STORED)).unwrap();
    stored["functions"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .find(|it| it["name"] == name)
        .map_or(Value::Null, Value::take)
}

fn recorded_mill() -> Sandbox {
    let project = Sandbox::documented(MILL);
    project.sh("libdoc record --name run -- python3 main.py 0 </dev/null && libdoc update");
    project
}

#[test]
fn a_run_keeps_its_input_output_and_status_and_leaves_no_value() {
    for python in pythons() {
        let project = Sandbox::documented(MILL);
        let ran = project
            .run(&format!("echo typed | TOKEN=secret libdoc record --name run -- {python} main.py 7 secret"))
            .exits(7);
        assert_eq!(ran.stdout, "1 typed\n\n");
        assert_has(&ran.stderr, &["recorded 4 functions in Library/recordings/run.json"]);
        assert_lacks(&project.read(STORED), &["secret", "typed", "/tmp", "python"]);
        assert_eq!(function(&project, "work")["parameters"]["stone"]["types"][0], "Fine", "{python}");
        assert_eq!(function(&project, "work")["counts"]["calls"], 1, "{python}");
        assert_eq!(function(&project, "Fine.grind")["result"]["types"][0], "list");
    }
}

#[test]
fn pages_path_and_a_clone_show_confirmed_and_missed_calls() {
    let project = recorded_mill();
    let page = visible(&project.read("Library/mill.py.md"));
    assert_has(
        &page,
        &[
            "Parameter | Recorded in run",
            "stone | Fine",
            "Recorded result, in run: list.",
            "Recorded to call Fine.grind (through parameter stone, when is_fine in start, confirmed by run)",
            "hidden (missed by reading, seen in run)",
            "May call Coarse.grind",
            "Recorded time",
        ],
    );
    assert_has(&project.sh("libdoc path main.py hidden").stdout, &["called, as recorded in run"]);
    assert_eq!(project.sh("libdoc impact --symbol hidden --format json").json()["affected"][0]["symbol"], "work");
    project.commit();
    project.sh("git clone -q . ../clone && libdoc -C ../clone check");
    project.sh("libdoc record --remove run && libdoc update");
    assert_lacks(&project.read("Library/mill.py.md"), &["Recorded"]);
    project.run("libdoc path main.py hidden").exits(1);
}

#[test]
fn an_edit_outdates_only_its_function_and_a_comment_none() {
    let project = recorded_mill();
    project.replace("mill.py", "def work(stone, grain):\n", "# Hard.\ndef work(stone, grain):\n    'Works.'\n");
    assert_eq!(project.sh("libdoc record --list").stdout, "run: 4 of 4 functions still match the code\n");
    project.replace("mill.py", "[grain]", "[grain, grain]");
    assert_eq!(project.sh("libdoc record --list --format json").json()["recordings"][0]["matching"], 3);
    let page = project.page("mill.py");
    assert_has(&page, &["Outdated recording: its code has changed since run.", "stone | Fine"]);
    assert_lacks(&page, &["Recorded result, in run: list."]);
}

#[test]
fn tests_are_recorded_also_for_a_function_that_is_no_longer_counted() {
    for python in pythons() {
        let project = Sandbox::documented(MILL);
        project.sh(&format!("libdoc record --name run -- {python} -m unittest tests/test_mill.py"));
        assert_has(
            &project.page("mill.py"),
            &[
                "hidden | test_mill.py (MillTest::test_start and MillTest::test_then)",
                "work | test_mill.py (MillTest::test_start)",
                "No recorded test ran Coarse.grind and unused.",
                "at least 1",
                "in the first 100 calls",
            ],
        );
    }
}

#[test]
fn threads_forks_and_child_processes_are_followed() {
    for python in pythons() {
        let project = Sandbox::repo(
            r#"
--- jobs.py
import multiprocessing, subprocess, sys, threading
def in_thread(): ...
def in_fork(): ...
def in_pool(x): ...
def in_child(): ...
def numbers():
    yield 1
    yield 2
if __name__ == "__main__":
    list(numbers())
    fork = multiprocessing.get_context("fork").Process(target=in_fork)
    fork.start(), fork.join()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(in_pool, [1])
    thread = threading.Thread(target=in_thread)
    thread.start(), thread.join()
    subprocess.run([sys.executable, "-c", "import jobs; jobs.in_child()"], check=True)
"#,
        );
        project.sh(&format!("libdoc record --name run -- sh -c '{python} jobs.py'"));
        for name in ["in_thread", "in_fork", "in_pool", "in_child", "numbers"] {
            assert_eq!(function(&project, name)["counts"]["calls"], 1, "{name} in {python}");
        }
    }
}

#[test]
fn no_code_of_the_program_runs_for_the_recorder() {
    for python in pythons() {
        let project = Sandbox::repo(
            r#"
--- site/sitecustomize.py
import builtins
builtins.customised = True
--- traps.py
import dataclasses, os, sys, weakref
def trap(*_):
    os._exit(9)
class Meta(type):
    __hash__ = __eq__ = __repr__ = trap
class Wary(metaclass=Meta):
    __repr__ = __getattribute__ = __len__ = __iter__ = __bool__ = __hash__ = __eq__ = trap
    __class__ = __dict__ = shape = property(trap)
class Table(dict):
    items = values = __iter__ = __len__ = __getitem__ = trap
class Row(list):
    __iter__ = __len__ = __getitem__ = trap
@dataclasses.dataclass(init=False)
class Fields:
    size: int = property(trap)
    __getattr__ = trap
class Plain: ...
def take(*values, **named):
    return values[0]
def drop(value):
    alive = weakref.ref(value)
    del value
    return alive() is None
take(Wary(), Table(a=Wary()), Row([Wary()]), Fields(), key=Wary())
print(customised, [name for name in sys.modules if "libdoc" in name], [it for it in sys.path if "libdoc-record" in it])
print(sys.version_info < (3, 12) or drop(Plain()))
"#,
        );
        let ran = project.sh(&format!("PYTHONPATH=site libdoc record --name run -- {python} traps.py"));
        assert_eq!(ran.stdout, "True [] []\nTrue\n", "{python}");
        assert_lacks(&ran.stderr, &["warning"]);
        assert_eq!(function(&project, "take")["result"]["types"][0], "Wary");
    }
}

#[test]
fn a_run_without_python_or_a_killed_one_loses_no_recording() {
    let project = recorded_mill();
    let before = project.read(STORED);
    let killed = "python3 -c 'import mill, os; mill.unused(); os.kill(os.getpid(), 9)'";
    for (command, code, message) in [
        ("true", 0, "started no Python"),
        ("python3 -I -c 1", 0, "without -I"),
        ("python3 -c 1", 0, "none of the repository's functions ran"),
        ("no-such-program", 2, "no-such-program: cannot be started"),
        (killed, 137, "was killed"),
    ] {
        assert_has(&project.run(&format!("libdoc record --name run -- {command}")).exits(code).stderr, &[message]);
        assert_eq!(project.read(STORED), before);
    }
    assert_has(&project.run(&format!("libdoc record --name other -- {killed}")).exits(137).stderr, &["only what ran"]);
    assert_has(&project.read("Library/recordings/other.json"), &["\"unused\""]);
    project.run("libdoc record --name ../up -- true").exits(2);
}

#[test]
fn a_signal_reaches_the_command_and_a_fault_only_ends_the_recording() {
    let project = Sandbox::repo(
        r#"
--- wait.py
import os, signal, sys, time
def stop(*_):
    sys.exit(5)
signal.signal(signal.SIGTERM, stop)
time.sleep(0.3)
os.kill(os.getppid(), signal.SIGTERM)
time.sleep(60)
--- fault.py
import os, shutil
def step(x): ...
step(1)
shutil.rmtree(os.environ["PYTHONPATH"])
step("a")
print("went on")
"#,
    );
    project.run("libdoc record --name run -- python3 wait.py").exits(5);
    assert_eq!(function(&project, "stop")["counts"]["calls"], 1);
    let ran = project.sh("libdoc record --name run -- python3 fault.py");
    assert_has(&ran.all(), &["went on", "recording ends here"]);
    assert_eq!(function(&project, "stop")["counts"]["calls"], 1);
}

#[test]
fn a_damaged_recording_is_named_and_can_be_replaced_or_removed() {
    let project = recorded_mill();
    let whole = project.read(STORED);
    project.write(STORED, format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    project.sh("libdoc check");
    project.write("Library/recordings/next.json", "{\"format\": 2}");
    assert_has(&project.run("libdoc update").exits(2).stderr, &["next.json", "upgrade libdoc"]);
    project.sh("libdoc record --remove next");
    project.write(STORED, &whole[..whole.len() / 2]);
    assert_has(&project.run("libdoc update").exits(2).stderr, &[STORED, "damaged", "libdoc record --remove run"]);
    assert_has(&project.read("Library/mill.py.md"), &["Recorded in"]);
    project.run("libdoc record --list").exits(1);
    project.sh("libdoc record --name run -- python3 main.py 0 </dev/null && libdoc update");
    assert_has(&project.run("libdoc record --remove next").exits(2).stderr, &["does not exist"]);
}

#[test]
fn threads_signal_handlers_and_patched_built_ins_behave_as_without_the_recorder() {
    for python in pythons() {
        let project = Sandbox::repo(
            r#"
--- busy.py
import json, signal, sys, threading, time
from unittest import mock
def step(): ...
def nap():
    time.sleep(0.05)
def count():
    total, lock = 0, threading.Lock()
    def add():
        nonlocal total
        nap()
        for _ in range(5000):
            with lock:
                total += 1
    threads = [threading.Thread(target=add) for _ in range(4)]
    [it.start() for it in threads], [it.join() for it in threads]
    return total
sys.setswitchinterval(1e-5)
with mock.patch("builtins.id") as patched:
    step()
print(patched.call_count, count())
signal.signal(signal.SIGALRM, lambda *_: json.loads(""))
try:
    signal.setitimer(signal.ITIMER_REAL, 0.002)
    for _ in range(5_000_000):
        step()
except ValueError:
    print("raised")
"#,
        );
        let ran = project.sh(&format!("libdoc record --name run -- {python} busy.py"));
        assert_eq!(ran.stdout, "0 20000\nraised\n", "{python}");
        assert_eq!(function(&project, "nap")["counts"]["timed"], 4, "{python}");
    }
}

#[test]
fn a_forked_worker_has_no_caller_and_its_death_makes_counts_a_lower_bound() {
    let project = Sandbox::repo(
        r#"
--- pool.py
import multiprocessing, os, sys
def step(): ...
def work():
    for _ in range(50):
        step()
    os.kill(os.getpid(), 9)
def start():
    worker = multiprocessing.get_context("fork").Process(target=work)
    worker.start(), worker.join()
start()
sys.exit(137)
"#,
    );
    assert_has(&project.run("libdoc record --name run -- python3 pool.py").exits(137).stderr, &["was killed"]);
    assert_eq!(function(&project, "step")["counts"]["has_more"], true);
    assert_eq!(function(&project, "start")["callees"], Value::Null);
}
