use crate::sandbox::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const MORE: &str = r#"
--- src/shop/base.py
LIMIT = 3
class Base:
    def check(self): raise ValueError("no")
def make(): return Base()
--- src/shop/api.py
from shop.base import Base, make
--- src/shop/far.py
from shop import api
class Child(api.Base): ...
def run(config): api.make().check(); return config.currency
--- src/shop/star.py
from shop.api import *
def use(): make().check()
--- src/shop/schema.py
from dataclasses import dataclass
@dataclass
class ShopConfig:
    max_items: int = 1
    currency: str = "EUR"
def load(): return ShopConfig()
--- src/shop/holder.py
from shop.schema import load
class Keeper:
    def __init__(self): self.kept = load()
def pay(given): return given.currency
--- src/shop/heir.py
from shop.holder import Keeper, pay
class Heir(Keeper):
    def limit(self): pay(self.kept); return self.kept.max_items
--- tests/conftest.py
import pytest
from shop.base import Base
@pytest.fixture
def thing(): return Base()
--- tests/test_base.py
def test_thing(thing): thing.check()
--- docs/guide.md
Nothing.
--- Cargo.toml
[package]
name = "till"
[features]
fast = []
--- src/lib.rs
mod coin;
mod more;
pub fn first(coin: coin::Coin) { coin.inner.flip() }
--- src/coin.rs
pub struct Coin { pub inner: Heads }
pub struct Heads;
pub struct Tails;
--- src/more.rs
impl crate::coin::Heads { pub fn flip(&self) {} }
impl crate::coin::Tails { pub fn flip(&self) {} }
"#;

/// Each changes some other file's page, most of them at a distance.
const EDITS: [(&str, &str, &str); 24] = [
    ("src/shop/api.py", "from shop.base", "__all__ = ['Base']\nfrom shop.base"),
    ("src/shop/schema.py", "return ShopConfig()", "return open('x')"),
    ("src/shop/schema.py", "@dataclass\n", "def first(): ...\n@dataclass\n"),
    ("src/shop/holder.py", "def pay(given)", "def pay(other, given)"),
    ("tests/conftest.py", "return Base()", "return None"),
    ("src/shop/labels.py", "Print a label.", "Stick a label on."),
    ("src/shop/base.py", "return Base()", "return None"),
    ("src/shop/base.py", "ValueError", "KeyError"),
    ("src/shop/base.py", "LIMIT = 3", "def check(): ...\nLIMIT = 3"),
    ("src/shop/api.py", "import Base, make", "import Base\nfrom shop.cart import Cart as make"),
    ("src/shop/far.py", "config.currency", "config.max_items"),
    ("src/shop/far.py", "Child(api.Base)", "Child"),
    ("src/shop/labels.py", "    return text", "    from shop.cart import total\n    return total(text)"),
    ("src/shop/checkout.py", "cart = Cart()", "cart = Cart(); other = Cart(1)"),
    ("src/shop/cart.py", "Shopping carts.", "Trolleys."),
    ("tests/test_cart.py", "total(None) == 0", "True"),
    ("tests/test_cart.py", "def test_total", "import pytest\n@pytest.mark.slow\ndef test_total"),
    ("configs/base.yml", "EUR", "GBP"),
    ("src/shop/base.py", "class Base:", "NAMES = ['unused']\nclass Base:"),
    ("configs/base.yml", "currency:", "unused: 1\ncurrency:"),
    ("docs/guide.md", "Nothing.", "See src/shop/far.py."),
    ("Cargo.toml", "fast = []", "default = [\"fast\"]\nfast = []"),
    ("src/coin.rs", "inner: Heads", "inner: Tails"),
    ("src/lib.rs", "mod more;", "#[cfg(test)]\nmod more;"),
];

proptest! {
    #![proptest_config(Config { cases: 6, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_cache_changes_no_answer(edits in Just(EDITS.to_vec()).prop_shuffle(), updates in any::<[bool; 24]>()) {
        let project = Sandbox::documented(&format!("{SHOP}{MORE}"));
        for ((path, old, new), is_updated) in edits.into_iter().zip(updates) {
            project.replace(path, old, new);
            prop_assert_eq!(project.stale(""), project.stale("--no-cache"), "after {}: {}", path, new);
            if is_updated {
                project.sh("libdoc update && libdoc --no-cache check");
            }
        }
    }
}

const AFAR: &str = r#"
--- pack/__init__.py
from .deep import *
--- pack/deep/__init__.py
from .end import *
--- pack/deep/end.py
def near(): ...
--- pack/deep/sub.py
def g(): ...
--- pack/a.py
def f(): ...
--- pack/empty.py
--- pack/kinds.py
from dataclasses import dataclass
@dataclass
class Knobs:
    rate: int = 1
--- pack/inner.py
from pack.kinds import Knobs
def build(): return Knobs()
--- pack/maker.py
from pack.inner import build
def make(): return build()
--- configs/base.yml
other: 1
--- user.py
import pack
from pack.maker import make
def run():
    made = make()
    return pack.a.f(made.rate), pack.far(), pack.sub.g()
"#;

#[test]
fn what_is_kept_about_a_file_goes_when_anything_that_it_rests_on_changes() {
    let project = Sandbox::documented(AFAR);
    assert_eq!(project.callers("pack/deep/sub.py", "g").len(), 1);
    for (change, affected) in [
        ("echo 'def far(): ...' >> pack/deep/end.py", "user.py"),
        ("echo 'def g(): ...' > pack/empty.py", "pack/README.md"),
        ("printf '[config]\\nschemas = [\"Knobs\"]' > libdoc.toml", "user.py"),
        ("echo 'def build(): return 1' > pack/inner.py", "user.py"),
        ("git mv pack/a.py pack/aa.py", "user.py"),
    ] {
        project.sh(change);
        let stale = project.stale("");
        assert!(stale.iter().any(|it| it.contains(&format!("{affected}: "))), "{change}: {stale:?}");
        project.sh("libdoc update && libdoc --no-cache check");
    }
}

const TOOLED: &str = r#"
--- code/kiln/__init__.py
import importlib
LAZY = {"fire": ".gas"}
def __getattr__(name): return getattr(importlib.import_module(LAZY[name], __name__), name)
--- code/kiln/gas.py
def fire(): ...
class Pot:
    def glaze(self): ...
--- code/kiln/wood.py
def fire(): ...
--- setup.py
setup()
--- plugin.py
import pytest
from kiln.gas import Pot
@pytest.fixture(name="jug")
def pot(): return Pot()
--- conftest.py
--- tests/test_it.py
import kiln
def test_it(pot): kiln.fire(); pot.glaze()
"#;

#[test]
fn the_cache_follows_what_packaging_fixtures_and_lazy_exports_rest_on() {
    let project = Sandbox::documented(TOOLED);
    for (path, text) in [
        ("conftest.py", "pytest_plugins = ['plugin']".to_owned()),
        ("plugin.py", project.read("plugin.py").replace("jug", "pot")),
        ("setup.py", "setup(package_dir={'': 'code'})".to_owned()),
        ("conftest.py", "pytest_plugins = ['plugin']\ncollect_ignore = ['tests']".to_owned()),
        ("code/kiln/__init__.py", project.read("code/kiln/__init__.py").replace(".gas", ".wood")),
    ] {
        project.write(path, &text);
        project.sh("libdoc update && libdoc --no-cache check");
    }
    assert_eq!(project.callers("code/kiln/gas.py", "Pot.glaze"), ["test_it"]);
    assert_eq!(project.callers("code/kiln/wood.py", "fire"), ["test_it"]);
}
