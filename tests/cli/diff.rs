use crate::sandbox::*;

fn changed() -> Sandbox {
    let project =
        Sandbox::repo(&format!("{SHOP}--- src/shop/old.py\ndef a(x, y=1): ...\ndef b(): ...\ndef _private(): ..."));
    project.replace("src/shop/cart.py", "self, item", "self, item, count=1");
    project.replace("src/shop/cart.py", "def total(cart)", "def grand_total(cart)");
    project.replace("configs/base.yml", "50", "80");
    project.add("--- src/shop/old.py\ndef a(y, *, x): ...\ndef b(): ...");
    project.sh("git mv src/shop/labels.py src/shop/tags.py");
    project.commit();
    project.sh("rm -r src");
    project
}

#[test]
fn diff_reads_commits_and_puts_breaking_changes_first() {
    let report = changed().sh("libdoc diff HEAD~1..HEAD").stdout;
    let (breaking, rest) = report.split_once("## Configuration").unwrap();
    assert_has(
        breaking,
        &[
            "removed function `total`",
            "parameter `x` of `a` is now keyword-only",
            "default of `y` on `a` `1` → none",
            "module `shop.labels` moved",
        ],
    );
    assert_has(
        rest,
        &["default of `max_items` `50` → `80`", "new parameter `count` on `Cart.add`", "new function `grand_total`"],
    );
    assert_lacks(&report, &["_private"]);
}

#[test]
fn diff_gives_json_and_refuses_an_unknown_revision() {
    let project = changed();
    let flags = field_of_each(&project.sh("libdoc diff HEAD~1 --format json").json()["changes"], "breaking");
    assert!(flags.is_sorted_by(|a, b| a >= b) && flags[0] == "true" && flags[flags.len() - 1] == "false", "{flags:?}");
    assert_has(&project.run("libdoc diff nowhere..HEAD").exits(2).stderr, &["`nowhere` is no commit"]);
}

const PACKAGE: &str = "
--- pkg/__init__.py
from pkg._impl import helper
from pkg.shapes import Square
--- pkg/_impl.py
def helper(x): ...
def inner(): ...
--- pkg/shapes.py
class Base: ...
class Square(Base):
    def area(self, unit=1):
        return 1
def draw(shape):
    return shape
--- docs/conf.py
project = 'x'
def setup(app): ...
--- scripts/release.py
def bump(): ...
";

/// Each change in the working tree, after a `!` if it is breaking.
fn changes_after(files: &str) -> Vec<String> {
    let project = Sandbox::repo(PACKAGE);
    project.add(files);
    let ran = project.run("libdoc diff --working-tree --fail-on breaking --format json");
    let changes = &ran.json()["changes"];
    let flags = field_of_each(changes, "breaking");
    assert_eq!(ran.code, i32::from(flags.contains(&"true".to_owned())));
    let marked = |(flag, text): (&String, String)| if flag == "true" { format!("!{text}") } else { text };
    flags.iter().zip(field_of_each(changes, "description")).map(marked).collect()
}

#[test]
fn a_changed_body_is_reported_and_breaks_nothing() {
    let shapes = "--- pkg/shapes.py\nclass Base: ...\nclass Square(Base):\n    def area(self, unit=1):\n        # One.\n        return 1";
    assert_eq!(changes_after(&format!("{shapes}\ndef draw(shape):\n    return [shape]")), ["body of `draw` changed"]);
}

#[test]
fn what_is_still_offered_is_not_removed() {
    let base = "--- pkg/shapes.py\nclass Base:\n    def area(self, unit=1): ...\nclass Square(Base): ...\n";
    let moved = "\n--- pkg/_draw.py\ndef draw(shape): ...";
    for offer in [
        "from pkg._draw import draw",
        "from pkg._draw import *",
        "try:\n    from pkg._draw import draw\nexcept ImportError:\n    pass",
        "from pkg import _draw\ndraw = _draw.draw",
    ] {
        let changes = changes_after(&format!("{base}{offer}{moved}")).join("\n");
        assert_has(&changes, &["`Square.area` is now inherited from `Base`", "`draw` is now "]);
        assert_lacks(&changes, &["!", "removed"]);
    }
    let changes = changes_after(&format!(
        "{}from pkg._draw import draw{}",
        base.replace("unit=1", "unit"),
        moved.replace("shape", "")
    ));
    assert_eq!(
        changes[..2],
        ["!default of `unit` on `Square.area` `1` → none", "!removed parameter `shape` from `draw`"]
    );
}

#[test]
fn a_class_that_moved_is_compared_with_what_is_imported_in_its_place() {
    let changes = changes_after(
        "--- pkg/shapes.py\nfrom pkg.core import Base, Square\ndef draw(shape):\n    return shape\n--- pkg/core.py\nclass Base: ...\nclass Square(Base): ...",
    );
    assert_eq!(changes.iter().filter(|it| it.starts_with('!')).collect::<Vec<_>>(), ["!removed method `Square.area`"]);
}

#[test]
fn only_what_importers_can_rely_on_breaks() {
    let changes = changes_after("--- docs/conf.py\n--- scripts/release.py\n--- pkg/_impl.py\ndef helper(x): ...");
    assert_eq!(changes, ["removed function `inner`", "removed function `bump`"]);
    assert_eq!(
        changes_after("--- pkg/_impl.py\ndef helper(): ...\ndef inner(): ..."),
        ["!removed parameter `x` from `helper`"]
    );
    assert_eq!(
        changes_after("--- pkg/__init__.py\nfrom pkg.shapes import Square"),
        ["!`helper` is no longer re-exported"]
    );
}

#[test]
fn a_click_command_is_compared_by_its_flags() {
    let project = Sandbox::repo(
        "
--- tool/__init__.py
--- tool/cli.py
import click
@click.command()
@click.option('--name', default='x')
def hello(name):
    print(name)",
    );
    project.replace("tool/cli.py", "def hello(name)", "@click.option('--loud', is_flag=True)\ndef hello(loud, name)");
    let diff = || project.run("libdoc diff HEAD --working-tree --fail-on breaking");
    assert_has(&diff().exits(0).stdout, &["new flag `--loud` on `hello`"]);
    let shared =
        "def named(function):\n    return click.option('--name', default='x')(function)\n@click.command()\n@named";
    project.replace("tool/cli.py", "@click.command()\n@click.option('--name', default='x')", shared);
    assert_lacks(&diff().exits(0).stdout, &["flag `--name`"]);
    project.commit();
    project.replace("tool/cli.py", "'--name',", "'--who', 'name',");
    project.replace("tool/cli.py", "command()", "command(help='Greets.')");
    assert_has(&diff().exits(1).stdout, &["removed flag `--name` from `hello`"]);
}
