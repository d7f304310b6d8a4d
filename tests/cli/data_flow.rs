//! How inputs become a result, and under which conditions a function returns or raises.

use crate::sandbox::*;

#[test]
fn a_flow_follows_values_through_layers_branches_and_residuals() {
    let project = Sandbox::new(
        r#"
--- block.py
import logging
import jax

class Norm:
    def __call__(self, x): return x * 2
class Attention:
    def __call__(self, x, mask): return x * mask
class Mlp:
    def __call__(self, x): return x * 2

class Block:
    def __init__(self, config):
        self.config = config
        self.norm_1, self.norm_2 = Norm(), Norm()
        self.attention = Attention()
        self.mlp = Mlp()
        self.experts = Mlp()

    def __call__(self, x, mask):
        logging.info("shape %s", x.shape)
        assert x.ndim == 3
        unused = tally(x)
        # Self-attention
        y = self.norm_1(x)
        y = jax.lax.with_sharding_constraint(y, None)
        y = self.attention(y, mask)
        h = y + x
        z = self.norm_2(h)
        if self.config.num_experts > 1:
            z = self.experts(z)
        else:
            z = self.mlp(z)
        return z + h
"#,
    );
    let page = project.page("block.py");
    let flow = page.split("Data flow\n").nth(1).unwrap().split("3. Classes").next().unwrap();
    assert_has(
        flow,
        &[
            "x → norm_1 (Norm) → attention (Attention), with mask → + x → h  # Self-attention",
            "  if self.config.num_experts > 1:\n    z → experts (Mlp) → z\n  else:\n    z → mlp (Mlp) → z",
            "z → + h → result",
        ],
    );
    assert_lacks(flow, &["logging", "ndim", "tally", "with_sharding_constraint"]);
}

#[test]
fn the_flow_of_a_class_starts_at_the_method_that_other_files_call() {
    let body = "(self, text):\n        'Does it.'\n        words = split(text)\n        kept = keep(words, 3)\n        ranked = rank(kept, True)\n        return join(ranked, ' ', [1, 2, 3])\n";
    let project = Sandbox::new(&format!(
        "--- text.py\nclass Text:\n    def first{body}    def second{body}    def third{body}\
         --- main.py\nfrom text import Text\nText().third('a')\n"
    ));
    let page = project.page("text.py");
    assert_has(&page, &["Text.third\n  text → split → keep, with 3 → rank"]);
    assert_lacks(&page, &["Text.second\n  text"]);
}

#[test]
fn a_rust_flow_goes_through_method_chains_and_loops() {
    let project = Sandbox::new(
        r#"
--- Cargo.toml
[package]
name = "sums"
--- src/lib.rs
pub fn total(text: &str, limit: usize) -> u32 {
    // Only the first lines count.
    let lines = first_lines(text, limit);
    let mut sum = 0;
    for line in lines {
        sum += weigh(parse(line));
    }
    round(sum)
}
"#,
    );
    assert_has(
        &project.page("src/lib.rs"),
        &[
            "text → first_lines, with limit → lines  # Only the first lines count",
            "for line in lines:",
            "→ round → result",
        ],
    );
}

#[test]
fn each_result_and_each_raise_has_its_whole_condition() {
    let long = (1..=14).map(|number| format!("order.flag_number_{number}")).collect::<Vec<_>>().join(" and ");
    let project = Sandbox::new(&format!(
        r#"
--- shop.py
def price(order):
    if order is None:
        return 0
    if order.is_gift:
        return order.wrapping
    if order.count < 1:
        raise ValueError("empty")
    return order.count * 3

def check(order):
    if {long}:
        raise KeyError("all")

def forward(order):
    return price(order or None)
"#
    ));
    let page = project.page("shop.py");
    assert_has(
        &page,
        &[
            "Returns 0 when order is None; else order.wrapping when order.is_gift; otherwise order.count * 3.",
            "Raises ValueError when order is not None and not order.is_gift and order.count < 1",
            &long,
        ],
    );
    assert_lacks(&page, &["Returns price("]);
}

#[test]
fn rust_says_what_is_built_and_what_an_unwrap_finds() {
    let project = Sandbox::new(
        r#"
--- Cargo.toml
[package]
name = "kiln"
--- src/lib.rs
pub struct Pot { pub size: u32 }
pub trait Fired { fn fire(&self); }
impl Fired for Pot { fn fire(&self) {} }
pub fn throw(size: Option<u32>) -> Pot { Pot { size: size.unwrap() } }
pub fn read(size: Result<u32, String>) -> u32 { size.unwrap() }
"#,
    );
    let page = project.page("src/lib.rs");
    assert_has(&page, &["Builds Pot.", "if size is None", "if size is an Err", "Implementors: Pot."]);
    assert_lacks(&page, &["Calls Pot", "None or an Err"]);
    assert_eq!(page.matches("Implements Fired.").count(), 1);
}

#[test]
fn a_todo_ends_where_the_next_comment_starts() {
    let project = Sandbox::new(
        "--- a.py\ndef f(x):\n    # TODO: cache this, since it is\n    # slow on large inputs.\n    # Scale the input.\n    return x * 2\n",
    );
    assert_has(&project.page("a.py"), &["\"TODO: cache this, since it is slow on large inputs.\""]);
}

#[test]
fn a_flow_keeps_changes_in_place_swaps_and_early_returns_and_enters_a_closure() {
    let project = Sandbox::new(
        r#"
--- steps.py
def load(path, skip):
    with open(path) as f:
        rows = parse(f)
    rows.sort(key=len)
    if skip:
        return rows
    rows += extra(path)
    return pack(rows, count=len(rows))

def make_step(rate):
    def step(a, b):
        a, b = b, a
        c = clip(scale(a), 0.5)
        return normalise(mix(c, b) * rate)
    return step
"#,
    );
    assert_has(
        &project.page("steps.py"),
        &[
            "path → open → f",
            "rows → .sort → rows",
            "if skip:\n    rows → result",
            "path → extra → rows + … → rows\n  rows → pack, with count=len(rows) → result",
            "make_step.step\n  b, a → a, b",
            "scale → clip, with 0.5",
        ],
    );
}

#[test]
fn a_guard_does_not_count_once_its_value_has_changed() {
    let project = Sandbox::new(
        r#"
--- a.py
EMPTY = "nothing is left"
def last(queue):
    if not queue:
        return 0
    queue.pop()
    if not queue:
        raise IndexError(EMPTY)
def size(n):
    if n > 1:
        return "big"
"#,
    );
    assert_has(
        &project.page("a.py"),
        &[
            "IndexError when not queue, unless an earlier exit is taken: \"nothing is left\"",
            "Returns \"big\" when n > 1; otherwise None.",
        ],
    );
}

#[test]
fn a_branch_that_assigns_a_constant_stands_beside_the_others() {
    let project = Sandbox::new(
        "
--- schedule.py
import math
def rate(step, warmup):
    if step < warmup:
        factor = math.sqrt(step / warmup)
    elif step < 100:
        factor = 1.5
    else:
        factor = math.exp(step * 2)
    return math.floor(factor)",
    );
    assert_has(&project.page("schedule.py"), &["else if step < 100", "1.5 → factor"]);
}

#[test]
fn a_keyword_keeps_its_name_and_an_else_its_condition() {
    let project = Sandbox::new(
        "
--- table.py
def ranked(rows, state):
    try:
        best = rows.sort(by='age').head(n=3)
    except KeyError:
        best = state.fallback(rows)
    else:
        best = state.polish(best)
    return state.finish(best)",
    );
    assert_has(&project.page("table.py"), &[".sort(by='age')", "without an exception:\n    state → .polish"]);
}
