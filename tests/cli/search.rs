use crate::sandbox::*;

fn shop() -> Sandbox {
    let project = Sandbox::documented(&format!(
        r#"{SHOP}--- src/shop/billing.py
class HTTPInvoiceSender:
    """Posts bills to the accountant."""
    def total(self):
        """Calls no HTTPInvoiceSender, and no label, label or label."""
--- tests/test_labels.py
def label(): ...
"#
    ));
    project.replace(
        "Library/src/shop/cart.py.md",
        "Put an item in.",
        "Put an item in.\n\n<!-- libdoc:note -->\nBeware of zebras.\n<!-- /libdoc:note -->",
    );
    project
}

#[test]
fn search_puts_the_definition_first() {
    let project = shop();
    for (query, path, symbol) in [
        ("invoice sender", "src/shop/billing.py", "HTTPInvoiceSender"),
        ("http_invoice_sender", "src/shop/billing.py", "HTTPInvoiceSender"),
        ("HTTPInvoceSender", "src/shop/billing.py", "HTTPInvoiceSender"),
        ("accountant", "src/shop/billing.py", "HTTPInvoiceSender"),
        ("label", "src/shop/labels.py", "label"),
        ("restroe", "src/shop/checkout.py", "restore"),
        ("Cart.add", "src/shop/cart.py", "Cart.add"),
        ("maxItems", "configs/base.yml", "max_items"),
        ("zebras", "src/shop/cart.py", "Cart.add"),
        ("checkout", "src/shop/checkout.py", "null"),
    ] {
        let found = &project.sh(&format!("libdoc search --format json {query}")).json()["results"];
        assert_eq!([&field_of_each(found, "path")[0], &field_of_each(found, "symbol")[0]], [path, symbol], "{query}");
        assert!(project.has(found[0]["page"].as_str().unwrap()));
    }
    project.run("libdoc search xylophone").exits(1);
    project.run("libdoc search '?!'").exits(2);
}

#[test]
fn show_prints_one_thing_with_its_users_or_else_the_candidates() {
    let project = shop();
    for name in ["add", "Cart.add", "shop.cart.Cart.add", "cart.py:Cart.add"] {
        let shown = project.sh(&format!("libdoc show {name}")).stdout;
        assert_has(&shown, &["def add(self, item)", "Put an item in.", "src/shop/checkout.py:8  restore"]);
    }
    assert_has(
        &project.sh("libdoc show max_items").stdout,
        &["max_items: 50", "configs/base.yml:1", "src/shop/checkout.py:8"],
    );
    assert_has(
        &project.sh("cd src && libdoc show shop/cart.py").stdout,
        &["Shopping carts.", "src/shop/checkout.py:3", "tests/test_cart.py:1"],
    );
    assert_has(&project.sh("libdoc show label").stdout, &["src/shop/labels.py:1"]);
    let candidates =
        field_of_each(&project.run("libdoc show total --format json").exits(1).json()["candidates"], "name");
    assert_eq!(candidates, ["src/shop/billing.py:HTTPInvoiceSender.total", "src/shop/cart.py:total"]);
    assert_has(&project.sh(&format!("libdoc show {}", candidates[1])).stdout, &["tests/test_cart.py:6"]);
    assert_has(&project.run("libdoc show restor").exits(1).stdout, &["src/shop/checkout.py:restore"]);
}

#[test]
fn show_takes_public_and_inherited_names_and_cargo_features() {
    let project = Sandbox::new(
        r#"
--- net/__init__.py
from ._model import *
--- net/_model.py
from torch import nn
class Base(nn.Module):
    def forward(self, x): ...
class Model(Base): ...
--- train.py
import net, wrapping
if wrapping.on: step = wrapping.fast()
else: step = wrapping.slow()
def run(): step(); net.Model()(1)
run()
--- README.md
Start with train.py.
--- Cargo.toml
[package]
name = "r"
[features]
# Uses another allocator.
fast-alloc = []
--- src/lib.rs
#[cfg(all(not(windows), feature = "fast-alloc"))]
pub fn with() {}
#[cfg(not(any(windows, feature = "fast-alloc")))]
pub fn without() {}
"#,
    );
    project.sh("libdoc generate --all && libdoc check");
    assert_has(&project.sh("libdoc show net.Model.forward").stdout, &["method Base.forward", "train.py:4  run"]);
    assert_has(
        &project.sh("libdoc show fast-alloc").stdout,
        &["off by default", "Uses another allocator.", "src/lib.rs:1  with "],
    );
    assert_has(&project.sh("libdoc search allocator").stdout, &["fast-alloc"]);
    assert_has(&visible(&project.read("Library/src/lib.rs.md")), &["with and without (with not)"]);
    assert_has(
        &visible(&project.read("Library/train.py.md")),
        &["Entry point: python train.py", "Calls step, _model.Model and _model.Base.forward."],
    );
    assert_has(&project.sh("libdoc ask What does Model do").stdout, &["class Model(Base)"]);
    assert_has(&project.run("libdoc ask Why is Model slow").exits(2).stderr, &["libdoc search model slow"]);
    assert_has(&project.run("libdoc ask Delete the documentation for train.py").exits(2).stderr, &["only write pages"]);
    assert_has(
        &project.sh("mv train.py fit.py && libdoc ask Update the documentation for fit.py").stderr,
        &["train.py.md: its source has moved"],
    );
}

#[test]
fn a_type_stub_does_not_make_a_name_ambiguous() {
    let project =
        Sandbox::new("--- lib.py\ndef f(): return 1\n--- lib.pyi\ndef f() -> int: ...\ndef g() -> int: ...\n");
    for (name, path) in [("f", "lib.py"), ("lib", "lib.py"), ("g", "lib.pyi"), ("lib.pyi:f", "lib.pyi")] {
        assert_eq!(project.sh(&format!("libdoc show {name} --format json")).json()["path"], path, "{name}");
    }
}
