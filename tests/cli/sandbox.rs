//! A project in a temporary folder, cut off from the user's git configuration.

use pulldown_cmark::{Event, Options, Parser};
use serde_json::Value;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

pub const LIBDOC: &str = env!("CARGO_BIN_EXE_libdoc");

pub const NOBODY: u32 = 65534;

pub fn is_root() -> bool {
    Command::new("id").arg("-u").output().unwrap().stdout == b"0\n"
}

/// The markers of a note around `words`.
pub fn note(words: &str) -> String {
    format!("<!-- libdoc:note -->\n{words}\n<!-- /libdoc:note -->")
}

pub struct Sandbox {
    pub root: PathBuf,
    home: Rc<tempfile::TempDir>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ran { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "stdout: {}\nstderr: {}", self.stdout, self.stderr);
        self
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Sandbox {
    /// `files` holds each file after a line `--- path`.
    pub fn new(files: &str) -> Sandbox {
        let home = Rc::new(tempfile::tempdir().unwrap());
        let config = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n[pull]\nrebase = false\n[uploadpack]\nallowFilter = true\n";
        std::fs::write(home.path().join(".gitconfig"), config).unwrap();
        let sandbox = Sandbox { root: home.path().canonicalize().unwrap().join("project"), home };
        std::fs::create_dir(&sandbox.root).unwrap();
        sandbox.add(files);
        sandbox
    }

    /// A repository with the files committed.
    pub fn repo(files: &str) -> Sandbox {
        let sandbox = Sandbox::new(files);
        sandbox.sh("git init -q");
        sandbox.commit();
        sandbox
    }

    /// A repository with all its pages generated and committed.
    pub fn documented(files: &str) -> Sandbox {
        let sandbox = Sandbox::repo(files);
        sandbox.sh("libdoc generate --all");
        sandbox.commit();
        sandbox
    }

    /// Another folder in the same temporary one.
    pub fn at(&self, path: &str) -> Sandbox {
        Sandbox { root: self.root.join(path), home: self.home.clone() }
    }

    pub fn add(&self, files: &str) {
        for file in format!("\n{files}").split("\n--- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap_or((file, ""));
            self.write(path, format!("{}\n", text.trim_end()));
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Adds a note at the end of a page.
    #[track_caller]
    pub fn add_note(&self, page: &str, words: &str) {
        self.write(page, format!("{}\n{}\n", self.read(page), note(words)));
    }

    /// Runs a shell command with libdoc on the PATH.
    pub fn run(&self, script: &str) -> Ran {
        Ran::of(&mut self.shell(script, Path::new(LIBDOC).parent().unwrap()))
    }

    /// The same as a user whom permissions bind. They do not bind root, so root hands the project to another user.
    pub fn run_unprivileged(&self, script: &str) -> Ran {
        if !is_root() {
            return self.run(script);
        }
        self.sh(&format!("test -e ~/libdoc || cp {LIBDOC} ~; chmod 755 ~ && chown -R {NOBODY} ."));
        let ran = Ran::of(self.shell(script, self.home.path()).uid(NOBODY).gid(NOBODY));
        self.sh("chown -R 0 .");
        ran
    }

    fn shell(&self, script: &str, libdoc_folder: &Path) -> Command {
        let folders = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let path = std::env::join_paths([libdoc_folder.to_owned()].into_iter().chain(folders)).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(&self.root).env("PATH", path).env("GIT_EDITOR", "true");
        command
            .env("HOME", self.home.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("LIBDOC_WRITER")
            .env_remove("LIBDOC_BIN");
        command
    }

    /// Runs a shell command that must succeed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Ran {
        self.run(script).exits(0)
    }

    #[track_caller]
    pub fn commit(&self) {
        self.sh("git add -A && git commit -qm change --allow-empty");
    }

    /// Generates everything, and gives the visible text of one page.
    #[track_caller]
    pub fn page(&self, source: &str) -> String {
        self.sh("libdoc generate --all && libdoc check");
        visible(&self.read(&format!("Library/{source}.md")))
    }

    #[track_caller]
    pub fn module(&self, path: &str) -> Value {
        let mut dump = self.sh("libdoc dump").json();
        dump["modules"].as_array_mut().unwrap().iter_mut().find(|module| module["path"] == path).unwrap().take()
    }

    #[track_caller]
    pub fn symbol(&self, path: &str, name: &str) -> Value {
        let module = self.module(path);
        ["symbols", "variables"]
            .iter()
            .flat_map(|list| module[list].as_array().unwrap())
            .rfind(|it| it["name"] == name)
            .unwrap()
            .clone()
    }

    /// The symbols that call `name`, sorted.
    #[track_caller]
    pub fn callers(&self, path: &str, name: &str) -> Vec<String> {
        let mut callers = field_of_each(&self.symbol(path, name)["callers"], "symbol");
        callers.sort();
        callers
    }

    /// Each stale source, or overview page, with its reasons.
    #[track_caller]
    pub fn stale(&self, options: &str) -> Vec<String> {
        let found = self.sh(&format!("libdoc stale --format json {options}")).json();
        let line = |it: &Value| {
            let reasons: Vec<&str> = it["reasons"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
            format!("{}: {}", it["source"].as_str().or(it["page"].as_str()).unwrap(), reasons.join("; "))
        };
        found["stale"].as_array().unwrap().iter().map(line).collect()
    }
}

pub fn field_of_each(list: &Value, field: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| it[field].as_str().map_or_else(|| it[field].to_string(), str::to_owned))
        .collect()
}

/// What a reader sees: one line a block, with ` | ` between the cells of a table.
pub fn visible(markdown: &str) -> String {
    use pulldown_cmark::TagEnd;
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak => text.push(' '),
            Event::End(TagEnd::TableCell) => text.push_str(" | "),
            Event::End(
                TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_) | TagEnd::TableRow | TagEnd::TableHead,
            ) => text.push('\n'),
            _ => {}
        }
    }
    text
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} should not be in:\n{text}");
    }
}

/// A small shop with a configuration, a caller and a test.
pub const SHOP: &str = r#"
--- configs/base.yml
max_items: 50 # The most that a cart holds.
currency: EUR
--- src/shop/__init__.py
--- src/shop/cart.py
"""Shopping carts."""


class Cart:
    """Holds items."""

    def add(self, item):
        """Put an item in."""
        return item


def total(cart):
    """Add up the prices."""
    return 0
--- src/shop/checkout.py
"""Paying."""

from shop.cart import Cart


def restore(config):
    cart = Cart()
    cart.add(config.max_items)
--- src/shop/labels.py
def label(text):
    """Print a label."""
    return text
--- tests/test_cart.py
from shop.cart import total


def test_total():
    # An empty cart.
    assert total(None) == 0
"#;
