//! Shows whether time and memory grow in step with the input: `cargo bench --bench scaling`.

mod timing;

use anyhow::Result;
use std::process::Command;
use timing::{measure, run};

const SIZES: [usize; 2] = [5_000, 20_000];

/// What is repeated, the file's name, its first lines, and the part to repeat, with `#` for its number.
const SHAPES: [(&str, &str, &str, &str); 5] = [
    ("functions in one file", "many.py", "", "def f#(a, b=1):\n    \"Adds.\"\n    return a + b\n"),
    ("callers of one function", "many.py", "from base import target\n", "def f#():\n    target()\n"),
    ("tests of one function", "test_many.py", "from base import target\n", "def test_#():\n    target()\n"),
    (
        "methods in one class",
        "many.py",
        "class A:\n",
        "    def m#(self):\n        self.x# = 1\n        raise ValueError\n",
    ),
    ("Rust callers in one file", "lib.rs", "pub fn target() {}\n", "pub fn f#(a: u8) { target(); assert!(a > 1); }\n"),
];

fn main() -> Result<()> {
    println!("--no-cache generate --all, at {} and at {}; median of 3 runs", SIZES[0], SIZES[1]);
    for (what, name, head, part) in SHAPES {
        let [small, large] = SIZES.map(|size| {
            let folder = tempfile::tempdir()?;
            let parts: String = (0..size).map(|number| part.replace('#', &number.to_string())).collect();
            std::fs::write(folder.path().join(name), head.to_owned() + &parts)?;
            std::fs::write(folder.path().join("base.py"), "def target(): ...\n")?;
            let mut command = Command::new(env!("CARGO_BIN_EXE_libdoc"));
            command.current_dir(&folder).args(["--no-cache", "generate", "--all"]);
            measure(3, || std::fs::remove_dir_all(folder.path().join("Library")).or(Ok(())), || run(&mut command))
        });
        let (small, large) = (small?, large?);
        let (time, memory) = (large.seconds / small.seconds, large.megabytes / small.megabytes);
        println!("{what:<26} {:>6.2} s ({time:.1}×) {:>5.0} MB ({memory:.1}×)", large.seconds, large.megabytes);
    }
    Ok(())
}
