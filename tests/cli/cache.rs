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
const EDITS: [(&str, &str, &str); 18] = [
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
    fn the_cache_changes_no_answer(edits in Just(EDITS.to_vec()).prop_shuffle(), updates in any::<[bool; 18]>()) {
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
