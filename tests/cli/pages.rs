//! The form of a page.

use crate::sandbox::*;

#[test]
fn a_page_has_one_title_and_nine_sections_whatever_its_docstrings_hold() {
    let project = Sandbox::new(
        r#"
--- mod.py
"""Top.

# A heading
Another
=======
<script>alert(1)</script> [click](javascript:alert(1)) <!-- libdoc:note -->

```
## 3. Classes & Methods
<!-- libdoc:note -->
"""
def f(x):
    """Rings \a and \x1b[31m. Uses [f] and a|b.

    :param int x: A *starred* `code|span`.
    :returns: Nothing.
    :rtype: None
    :raises KeyError: Never.

    .. note:: Kept.
    """
"#,
    );
    let page = project.page("mod.py");
    let markdown = project.read("Library/mod.py.md");
    let mut headings = Vec::new();
    for (event, range) in pulldown_cmark::Parser::new(&markdown).into_offset_iter() {
        if matches!(event, pulldown_cmark::Event::Start(pulldown_cmark::Tag::Heading { level, .. }) if level <= pulldown_cmark::HeadingLevel::H2)
        {
            headings.push(markdown[range].trim().to_owned());
        }
    }
    assert_eq!(
        headings.join(","),
        "# `mod.py`,## 1. Module Overview,## 2. Architecture,## 3. Classes & Methods,## 4. Functions,## 5. Configuration & Parameters,\
         ## 6. Usage Examples,## 7. Performance Characteristics,## 8. Testing & Verification,## 9. Related Modules & References"
    );
    assert_has(
        &page,
        &[
            "<script>alert(1)</script> [click](javascript:alert(1))",
            "Uses [f] and a|b.",
            "x | int | A *starred* code|span.",
            "KeyError: Never.",
            "Kept.",
        ],
    );
    assert!(!markdown.contains(['\x07', '\x1b']));
}

#[test]
fn output_is_the_same_at_any_thread_count_with_or_without_cache_or_git() {
    let project = Sandbox::documented(SHOP);
    project.sh("cp -R . ../copy && rm -rf ../copy/.git ../copy/Library && RAYON_NUM_THREADS=1 libdoc -C ../copy --no-cache generate --all && diff -r Library ../copy/Library");
    project.sh("rm -r Library && RAYON_NUM_THREADS=7 libdoc generate --all && diff -r Library ../copy/Library");
    assert_has(&project.sh("libdoc generate --all").stdout, &["4 pages already up to date"]);
}

#[test]
fn a_new_page_mends_links_in_fresh_pages_only() {
    let project = Sandbox::repo(SHOP);
    project.sh("libdoc generate src/shop/checkout.py");
    assert_has(&project.read("Library/src/shop/checkout.py.md"), &["(../../../src/shop/cart.py)"]);
    project.sh("libdoc generate src/shop/cart.py && libdoc check");
    assert_has(&project.read("Library/src/shop/checkout.py.md"), &["(cart.py.md#cartadd)"]);
    project.replace("src/shop/cart.py", "return 0", "return 1");
    let before = project.read("Library/src/shop/cart.py.md");
    project.sh("libdoc generate tests/test_cart.py");
    assert_eq!(project.read("Library/src/shop/cart.py.md"), before);
}

#[test]
fn the_purpose_passes_over_a_licence() {
    let licence = "\"\"\"\nCopyright 2025 Someone\n\nLicensed under the Apache License, Version 2.0\n\"\"\"\n";
    let project = Sandbox::new(&format!(
        "--- a.py\n{licence}\n\"\"\"Pairs preferences.\"\"\"\nx = 1\n--- b.py\n{licence}\ndef sort(): ..."
    ));
    assert_has(&project.page("a.py"), &["1. Module Overview\nPairs preferences.\n"]);
    assert_has(&project.page("b.py"), &["No docstring. Defines sort."]);
    assert_lacks(&project.page("b.py"), &["Apache"]);
}

#[test]
fn classes_show_fields_state_ancestry_and_patterns() {
    let project = Sandbox::new(
        r#"
--- mod.py
from dataclasses import KW_ONLY, dataclass, field
from pydantic import BaseModel, Field

@dataclass
class Base:
    name: str  # Shown to people.
    def greet(self): ...

@dataclass
class Box(Base):
    items: list = field(default_factory=list)
    hidden: int = field(init=False)
    _: KW_ONLY
    size: int = 1
    def put(self, item):
        self.items.append(item)
        self.last = item

class Limits(BaseModel):
    depth: int = Field(3, description="How far to look.")

KINDS = {"base": Base, "box": Box}

def make(kind):
    if kind:
        return Box("a")
    return Base("b")
"#,
    );
    assert_has(
        &project.page("mod.py"),
        &[
            "def __init__(self, name: str, items: list = list(), *, size: int = 1)",
            "name | str | Shown to people.",
            "put (changes it)",
            "Inherits from Base: name and greet.",
            "Subclassed by Box.",
            "depth | int | 3 | How far to look.",
            "Dataclass: Base and Box.",
            "Factory: make (builds Box or Base).",
            "Registry: KINDS",
        ],
    );
}

#[test]
fn performance_names_what_the_code_asks_of_libraries() {
    let project = Sandbox::new(
        r#"
--- mod.py
import functools, jax, numpy as np

@functools.cache
def depth(n):
    """Takes O(n) steps."""
    return depth(n - 1) if n else 0

@functools.partial(jax.jit, donate_argnums=0)
def step(x, sharded):
    buffer = np.zeros((4, 8))
    for row in x:
        for cell in row:
            if sharded:
                jax.lax.psum(cell, "data")
    # TODO: this is slow,
    # so fuse it.
--- benchmarks/run.py
import mod
"#,
    );
    assert_has(
        &project.page("mod.py"),
        &[
            "step | for row in x › for cell in row",
            "calls itself",
            "\"Takes O(n) steps.\"",
            "depth keeps every result",
            "Donation: donate_argnums=0 in step.",
            "step allocates np.zeros((4, 8)).",
            "jax.jit in step.",
            "Collective: jax.lax.psum in step, in a loop when sharded.",
            "TODO: this is slow, so fuse it.",
            "Benchmarks that use it\nrun.py",
        ],
    );
}

#[test]
fn with_adds_what_joins_two_modules_until_without() {
    let project = Sandbox::repo(&format!("{SHOP}--- src/shop/app.py\nimport shop.checkout"));
    project
        .sh("libdoc generate src/shop/cart.py --with src/shop/checkout.py --with src/shop/labels.py --with shop.app");
    assert_has(
        &project.page("src/shop/cart.py"),
        &[
            "checkout.restore calls Cart and Cart.add.",
            "No call, shared type or import path joins this module and labels.py.",
            "app.py → checkout.py → cart.py",
        ],
    );
    project.sh("libdoc generate src/shop/cart.py --without src/shop/checkout.py");
    assert_lacks(&project.page("src/shop/cart.py"), &["Together with src/shop/checkout.py"]);
}

#[test]
fn the_example_library_is_up_to_date() {
    let project = Sandbox::new("");
    project.sh(concat!("cp -R '", env!("CARGO_MANIFEST_DIR"), "/examples/tinylm/.' . && libdoc check"));
    assert!(project.has("Library/tinylm/train.py.md"));
}

#[test]
fn what_never_runs_and_what_only_looks_like_a_class_is_not_claimed() {
    let project = Sandbox::new(
        r#"
--- mod.py
from typing import TYPE_CHECKING
def stub(): ...
def route(): ...
class Top:
    def run(self): ...
class _Middle(Top):
    def run(self): ...
class Leaf(_Middle):
    if TYPE_CHECKING:
        x = stub()
Single = Leaf()
@route()
def view():
    """Shows *this one*. See `Guide <https://docs.invalid/a>`_.

    .. versionadded:: 2.1
    """
"#,
    );
    let page = project.page("mod.py");
    assert_has(&page, &["Inherits from _Middle: run.", "Class Leaf", "Shows *this one*. See Guide.", "Added in 2.1."]);
    assert_lacks(&page, &["Called by Leaf", "Calls route"]);
}

#[test]
fn a_link_is_not_labelled_like_a_neighbour() {
    let project = Sandbox::new(
        "--- app/core.py\ndef f(): ...\n--- app/views.py\nx = 1\n--- demo/views.py\nfrom app.core import f\ndef show():\n    f()",
    );
    assert_has(&project.page("app/core.py"), &["Used by demo/views.py (f).", "Called by demo.views.show."]);
}
