//! Shows whether time and memory grow in step with the input: `cargo bench --bench scaling [-- WORDS]`.
//!
//! With WORDS, only the shapes whose names hold them are run. `LIBDOC` names another program to time.

mod timing;

use anyhow::Result;
use std::path::Path;
use std::process::Command;
use timing::{measure, run};

/// A project that grows. In its text, a line `--- path` starts a file. `«…»` is repeated, with `#` for the turn and `§`
/// for the next one. A file with `#` in its path is repeated as a whole.
struct Shape {
    name: &'static str,
    size: usize,
    files: &'static str,
    command: &'static str,
}

const GENERATE: &str = "--no-cache generate --all";
const BASE: &str = "--- base.py\ndef target(): ...\n";
/// The shape whose package is moved, and edited, before the command.
const MOVED: &str = "files in a moved package";

const fn shape(name: &'static str, size: usize, files: &'static str) -> Shape {
    Shape { name, size, files, command: GENERATE }
}

const SHAPES: &[Shape] = &[
    shape("functions in one file", 20_000, "--- a.py\n«def f#(a, b=1):\n    \"Adds.\"\n    return a + b\n»"),
    shape("callers of one function", 20_000, "--- a.py\nfrom base import target\n«def f#():\n    target()\n»"),
    shape("tests of one function", 20_000, "--- test_a.py\nfrom base import target\n«def test_#():\n    target()\n»"),
    shape(
        "methods in one class",
        20_000,
        "--- a.py\nclass A:\n«    def m#(self):\n        self.x# = 1\n        raise ValueError\n»",
    ),
    shape(
        "Rust callers in one file",
        20_000,
        "--- lib.rs\npub fn target() {}\n«pub fn f#(a: u8) { target(); assert!(a > 1); }\n»",
    ),
    shape("files that import one", 4_000, "--- p/m#.py\nfrom base import target\ndef f#():\n    return target()\n"),
    shape("files in a chain of imports", 4_000, "--- m#.py\nimport m§\ndef f():\n    return m§.f()\n"),
    shape(
        "functions under one decorator",
        10_000,
        "--- a.py\ndef logged(function):\n    def wrapper(*args):\n        return function(*args)\n    return wrapper\n\
         «@logged\ndef f#(a):\n    return a\ndef g#():\n    return f#(1)\n»",
    ),
    shape(
        "classes in a table",
        10_000,
        "--- a.py\n«class C#:\n    def run(self):\n        return #\n»TABLE = {«'c#': C#,\n»}\n\
         def make(name):\n    return TABLE[name]().run()\n",
    ),
    shape(
        "calls in a chain",
        10_000,
        "--- a.py\nfrom base import target\n«def f#(then):\n    return f§(then)\n»if __name__ == '__main__':\n    f0(target)\n",
    ),
    shape(
        "subclasses of one class",
        10_000,
        "--- a.py\nclass Base:\n    def run(self):\n        return self.step()\n    def step(self): ...\n\
         «class C#(Base):\n    def step(self):\n        return #\ndef use#():\n    return C#().run()\n»",
    ),
    shape(
        "classes in a chain",
        2_000,
        "--- a.py\nclass C0: ...\n«class C§(C#):\n    def step(self):\n        return #\n»",
    ),
    shape(
        "steps in one function",
        10_000,
        "--- a.py\nfrom base import target\ndef f(x):\n«    if x > #:\n        x = target(x)\n»    return x\n",
    ),
    shape("guards in one function", 10_000, "--- a.py\ndef f(x):\n«    if x == #:\n        raise ValueError\n»"),
    shape(
        "modules behind one star import",
        2_000,
        "--- p/m#.py\ndef f#(): ...\n--- p/__init__.py\n«from .m# import *\n»--- a.py\nfrom p import *\n«f#()\n»",
    ),
    Shape {
        command: "--no-cache impact --symbol f0",
        ..shape("callers in a chain, for impact", 10_000, "--- a.py\ndef f0(): ...\n«def f§():\n    f#()\n»")
    },
    shape(
        "keys, each with a reader",
        10_000,
        "--- configs/base.yml\n«key_#: #\n»--- a.py\n«def f#(config):\n    return config.key_#\n»",
    ),
    shape(
        "unrelated YAML files",
        4_000,
        "--- k8s/s#/v.yml\nk#_1: 1\nk#_2: 1\nk#_3: 1\n--- a.py\n«def f#(config):\n    return config.k#_1\n»",
    ),
    shape(
        "tests that share a helper",
        10_000,
        "--- a.py\n«def f#(): pass\n»--- tests/test_a.py\nimport a\ndef helper():\n«    a.f#()\n»«def test_#():\n    helper()\n»",
    ),
    Shape {
        command: "--no-cache stale",
        ..shape(
            MOVED,
            1_200,
            "--- old/m#.py\nfrom old.base import t\ndef f#(a):\n    \"Number #.\"\n    return t(a) + #\n",
        )
    },
    Shape {
        command: "hlo dump.txt",
        ..shape(
            "collectives of 4,096 devices",
            40_000,
            "--- dump.txt\nHloModule m, num_partitions=4096\nENTRY e {\n\
             «  a# = f32[8]{0} all-reduce(p), replica_groups=[1024,4]<=[4096], to_apply=add\n»}\n",
        )
    },
];

fn numbered(text: &str, turn: usize) -> String {
    text.replace('#', &turn.to_string()).replace('§', &(turn + 1).to_string())
}

fn write_files(folder: &Path, files: &str, size: usize) -> Result<()> {
    for (path, text) in files.split("--- ").filter_map(|file| file.split_once('\n')) {
        for turn in 0..if path.contains('#') { size } else { 1 } {
            let part = |(at, part): (usize, &str)| match at % 2 {
                0 => numbered(part, turn),
                _ => (0..size).map(|turn| numbered(part, turn)).collect(),
            };
            let file = folder.join(numbered(path, turn));
            std::fs::create_dir_all(file.parent().unwrap_or(folder))?;
            std::fs::write(file, text.split(['«', '»']).enumerate().map(part).collect::<String>())?;
        }
    }
    Ok(())
}

fn commit(folder: &Path) -> Result<()> {
    ["init", "add -A", "-c user.name=Test -c user.email=test@example.invalid commit -m Change"]
        .iter()
        .try_for_each(|args| run(Command::new("git").current_dir(folder).args(args.split(' ')), &[0]).map(drop))
}

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with("--")).collect();
    let program = std::env::var_os("LIBDOC").unwrap_or(env!("CARGO_BIN_EXE_libdoc").into());
    println!("The median of 3 runs, and its ratio to that for a quarter of the size");
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(&words.join(" "))) {
        let [small, large] = [shape.size / 4, shape.size].map(|size| {
            let folder = tempfile::tempdir()?;
            let root = folder.path();
            let libdoc = |args: &str| run(Command::new(&program).current_dir(root).args(args.split(' ')), &[0]);
            write_files(root, &[BASE, shape.files].concat(), size)?;
            if shape.name == MOVED {
                libdoc(GENERATE)?;
                commit(root)?;
                std::fs::remove_dir_all(root.join("old"))?;
                write_files(root, &shape.files.replace("old", "new").replace("/m#", "/n#"), size)?;
                commit(root)?;
            }
            let prepare = || match shape.command {
                GENERATE => std::fs::remove_dir_all(root.join("Library")).or(Ok(())),
                _ => Ok(()),
            };
            measure(3, prepare, || libdoc(shape.command))
        });
        let (small, large, Shape { name, size, .. }) = (small?, large?, shape);
        let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
        println!(
            "{size:>6} {name:<30} {:>6.2} s ({time:.1}×) {:>5.0} MB ({memory:.1}×)",
            large.seconds, large.megabytes
        );
    }
    Ok(())
}
