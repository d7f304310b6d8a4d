use crate::sandbox::*;
use serde_json::json;

const WORKSPACE: &str = r#"
--- .gitignore
target
--- Cargo.toml
[workspace]
resolver = "2"
members = ["crates/*"]
[workspace.dependencies]
geo = { path = "crates/geo-core", package = "geo-core" }
--- crates/geo-core/Cargo.toml
[package]
name = "geo-core"
version = "0.1.0"
edition = "2021"
[features]
default = ["exact"]
exact = []
# Drawing, which needs a terminal.
draw = []
--- crates/geo-core/src/lib.rs
//! Shapes. Start with [`Circle`] and [its size](Shape::area), not with [`Nothing`].
#[macro_use]
mod checks;
#[path = "odd/place.rs"]
mod scale;
pub mod shapes;
#[cfg(feature = "draw")]
pub mod draw;
pub use shapes::{circle::Circle, Shape as Figure, *};
--- crates/geo-core/src/checks.rs
/// Wants a positive number.
macro_rules! positive {
    ($value:expr) => { $value > 0.0 };
}
--- crates/geo-core/src/odd/place.rs
use crate::Circle;

impl Circle {
    /// Makes it larger.
    pub fn grow(&mut self, by: f64) {
        self.radius += by;
    }
}
--- crates/geo-core/src/draw.rs
pub fn outline() -> u8 { 1 }

#[test]
fn is_thin() { assert_eq!(outline(), 1); }
--- crates/geo-core/src/shapes.rs
pub mod circle;

pub trait Shape {
    fn area(&self) -> f64;
    fn is_large(&self) -> bool { self.area() > 10.0 }
}

pub struct Square;

impl Square {
    pub fn area(&self) -> f64 { 1.0 }
}
--- crates/geo-core/src/shapes/circle.rs
use super::Shape;
use std::env;

#[derive(Debug)]
pub enum Fault { Negative(f64) }

/// A round <b>thing</b>.
#[derive(Debug, Clone)]
pub struct Circle {
    /// From the centre.
    pub radius: f64,
}

impl Circle {
    /// Makes one.
    ///
    /// # Errors
    ///
    /// [`Fault::Negative`] below zero.
    ///
    /// # Examples
    ///
    /// ```
    /// # use geo_core::Circle;
    /// let unit = Circle::new(1.0).unwrap();
    /// ```
    pub fn new(radius: f64) -> Result<Self, Fault> {
        if !positive!(radius) {
            return Err(Fault::Negative(radius));
        }
        Ok(Self { radius })
    }

    #[cfg(feature = "exact")]
    pub(crate) unsafe fn raw<T: Copy>(&self, from: *const T) -> T {
        assert!(!from.is_null(), "no pointer");
        let _ = env::var("GEO_DIGITS").unwrap_or_else(|_| "6".into());
        unsafe { *from }
    }
}

impl Shape for Circle {
    fn area(&self) -> f64 { self.radius * self.radius * 3.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit() -> Circle { Circle::new(1.0).unwrap() }

    #[test]
    fn has_an_area() { assert_eq!(unit().area(), 3.0); }

    #[test]
    #[should_panic(expected = "no pointer")]
    fn needs_a_pointer() { unsafe { unit().raw::<u8>(std::ptr::null()) }; }
}
--- crates/geo-core/tests/growing.rs
#[test]
fn grows() {
    let mut circle = geo_core::Circle::new(1.0).expect("is valid");
    circle.grow(1.0);
    assert_eq!(circle.radius, 2.0);
}
--- crates/app/Cargo.toml
[package]
name = "app"
version = "0.1.0"
edition = "2021"
[dependencies]
geo.workspace = true
--- crates/app/src/main.rs
use geo::{shapes::{self, circle::Fault}, Circle as Round, Figure};

struct Scene { circles: Vec<Box<Round>> }

fn through_items(scene: &Scene) -> f64 { scene.circles.iter().map(|it| it.area()).sum() }
fn through_a_trait(shape: &impl Figure) -> f64 { shape.area() }
fn through_a_result() -> Result<bool, Fault> { Ok(Round::new(2.0)?.is_large()) }
fn of_a_namesake(round: Round) -> f64 { let round = shapes::Square; round.area() }
fn in_a_macro() { if let Ok(round) = Round::new(1.0) { println!("{}", round.area()) } }
fn main() {}
"#;

const CIRCLE: &str = "crates/geo-core/src/shapes/circle.rs";

#[test]
fn names_are_followed_through_modules_crates_and_types() {
    let project = Sandbox::repo(WORKSPACE);
    assert_eq!(project.callers(CIRCLE, "Circle::area"), ["in_a_macro", "tests::has_an_area", "through_items"]);
    assert_eq!(project.callers(CIRCLE, "Circle::new"), ["grows", "in_a_macro", "tests::unit", "through_a_result"]);
    let shapes = "crates/geo-core/src/shapes.rs";
    assert_eq!(project.callers(shapes, "Shape::area"), ["Shape::is_large", "through_a_trait"]);
    assert_eq!(project.callers(shapes, "Shape::is_large"), ["through_a_result"]);
    assert_eq!(project.callers(shapes, "Square::area"), ["of_a_namesake"]);
    assert_eq!(project.callers("crates/geo-core/src/checks.rs", "positive"), ["Circle::new"]);
    assert_eq!(project.callers("crates/geo-core/src/odd/place.rs", "Circle::grow"), ["grows"]);
    assert_eq!(project.module("crates/geo-core/src/odd/place.rs")["name"], "geo_core::scale");
    assert_eq!(project.module("crates/app/src/main.rs")["dependencies"], json!([shapes, CIRCLE]));
    let raw = project.symbol(CIRCLE, "Circle::raw");
    assert_eq!(
        json!([raw["line"], raw["visibility"], raw["generics"], raw["cfg"], raw["unsafe"], raw["raises"][0]["when"]]),
        json!([35, "pub(crate)", "<T: Copy>", ["cfg(feature = \"exact\")"], true, "from.is_null()"])
    );
}

#[test]
fn a_page_has_docs_impls_failures_features_and_pitfalls() {
    let project = Sandbox::repo(WORKSPACE);
    let page = project.page(CIRCLE);
    assert_has(
        &page,
        &[
            "A round <b>thing</b>.",
            "pub radius: f64 | From the centre.",
            "Methods in place.rs:Circle::grow: Makes it larger.",
            "Errors\nFault::Negative below zero.",
            "Fails with Fault::Negative when !positive!(radius).",
            "Panics by assert! when from.is_null(): \"no pointer\"",
            "Defined only under cfg(feature = \"exact\").",
            "exact | on | Circle::raw",
            "GEO_DIGITS | read, with the fallback \"6\".into()",
            "unsafe to call: Circle::raw (no Safety section)",
            "expects a panic: \"no pointer\"",
        ],
    );
    assert_lacks(&page, &["# use geo_core", "fn unit()", "pytest"]);
    assert_eq!(project.read(&format!("Library/{CIRCLE}.md")).matches("\n## ").count(), 9);
    let top = project.read("Library/crates/geo-core/src/lib.rs.md");
    assert_has(
        &top,
        &["[`Circle`](shapes/circle.rs.md#circle) and [its size](shapes.rs.md#shapearea), not with `Nothing`"],
    );
    assert_has(&visible(&top), &["draw | off | Drawing, which needs a terminal. | mod draw"]);
    assert_has(&project.page("crates/app/src/main.rs"), &["cargo run -p app --bin app"]);
}

#[test]
fn each_test_command_runs_some_test() {
    let project = Sandbox::documented(WORKSPACE);
    let commands = crate::cargo::working_commands(&project).join("\n");
    assert_has(&commands, &["--doc", "--test growing", "--features draw", "shapes::circle::tests::"]);
}

#[test]
fn staleness_search_and_the_site_work_for_rust() {
    let project = Sandbox::documented(WORKSPACE);
    project.replace("crates/geo-core/src/odd/place.rs", "by: f64", "by: f64, times: u8");
    assert_eq!(project.stale(""), ["crates/geo-core/src/odd/place.rs: new parameter `times` on `Circle::grow`"]);
    assert_has(
        &project.sh("libdoc show geo_core::Circle::new").stdout,
        &["crates/app/src/main.rs:7  through_a_result"],
    );
    assert_eq!(project.sh("libdoc search 'is large' --format json").json()["results"][0]["symbol"], "Shape::is_large");
    project.sh("libdoc generate geo_core::shapes::circle && libdoc update && libdoc site");
    assert_has(
        &project.read(&format!("Library-site/{CIRCLE}.html")),
        &["<a href=\"#fault\"><span class=t>Fault</span></a>"],
    );
}

#[test]
fn faulty_deep_and_circular_rust_is_survived() {
    let project = Sandbox::new("--- good.rs\npub fn fine() {}");
    let nested = |opening: &str, closing: &str| {
        format!("fn f() {{ {} x {} }}", opening.repeat(100_000), closing.repeat(100_000))
    };
    for deep in [
        nested("(", ")"),
        nested("- ", ""),
        nested("", ".a()"),
        nested("if a {} else ", ""),
        nested("|a, b| ", ""),
        nested("", " + 1"),
    ]
    .into_iter()
    .chain([format!("type T = {};", "V<A, ".repeat(100_000)), format!("use {}a;", "a::".repeat(100_000))])
    {
        project.write("bad.rs", deep);
        assert_has(&project.sh("libdoc generate --all").stderr, &["bad.rs:1: code nested or chained more than"]);
    }
    for (opening, closing) in [("(", ")"), ("{", "}"), ("f(", ")"), ("m!(", ")"), ("|| ", ""), ("match x { _ => ", "}")]
    {
        project.write("bad.rs", format!("fn f() {{ {} x {} }}", opening.repeat(450), closing.repeat(450)));
        assert_eq!(project.sh("libdoc dump").stderr, "");
    }
    project.write("bad.rs", "pub fn first() {}\npub fn broken() { let = ; }\npub fn last() {}\n");
    assert_has(&project.sh("libdoc dump").stderr, &["bad.rs:2: a syntax error"]);
    assert_eq!(field_of_each(&project.module("bad.rs")["symbols"], "name"), ["first", "last"]);
    project.write(
        "bad.rs",
        "#[path = \"bad.rs\"] mod again;\nmod a { pub use super::b::*; pub use self::X as Y; pub use self::Y as X; }\nmod b { pub use super::a::*; }\n\
         type A<T> = (B<T>, B<T>); type B<T> = (A<T>, A<T>);\ntrait P: Q {} trait Q: P {}\nfn f(x: A<u8>, p: &dyn P) { a::g(); a::X::h(); x.0.i(); p.j(); }",
    );
    assert_eq!(project.sh("libdoc generate --all --strict && libdoc check").stderr, "");
}

#[test]
fn failures_changes_and_examples_say_no_more_than_the_code_does() {
    let project = Sandbox::new(
        r#"
--- Cargo.toml
[package]
name = "r"
[features]
extra = []
--- src/lib.rs
/// ```
/// // Bad code, do not use!
/// r::misuse();
/// ```
/// ```
/// r::proper();
/// ```
pub struct S { pub count: u8, pub list: Vec<u8> }
/// Converts a byte.
impl TryFrom<u8> for S {
    type Error = E;
    fn try_from(_: u8) -> Result<S, E> { make().map_err(|mut e: Self::Error| { e.add(); e }) }
}
impl TryFrom<u16> for S { type Error = E; }
pub struct E(&'static str);
impl E { fn add(&mut self) {} }
pub fn reset(s: &mut S) { s.count = 0; }
pub fn first(s: &mut S) -> &mut u8 { &mut s.list[0] }
pub fn read(s: &S) -> usize { s.list.len() + s.count as usize }
pub fn guarded(o: Option<u8>) {
    #[cfg(test)]
    { panic!("only in tests"); }
    if o.is_some() { o.unwrap(); }
}
pub fn decorated() -> Result<(), Option<E>> { let error = E("no metadata"); Err(Some(error.with_path("a path"))) }
pub fn rest(n: u8) -> Result<(), String> { match n { 0 => Ok(()), other => Err(format!("bad {other}")) } }
pub fn early(o: Option<u8>, b: bool) -> u8 { let Some(_) = o else { return 0 }; if b { return 2; } drop(o); 3 }
--- tests/t.rs
#![cfg(feature = "extra")]
use r::S;
#[test]
fn t() {}
"#,
    );
    project.sh("libdoc generate --all --strict");
    let page = visible(&project.read("Library/src/lib.rs.md"));
    assert_has(
        &page,
        &[
            "On impl TryFrom<u8> for S:",
            "Called by S::try_from",
            "count: u8 | reset |",
            "list: Vec<u8> | first |",
            "Fails with E: \"no metadata\"",
            "Fails with String if no other case matches",
            "else 2 when b; otherwise 3.",
            "cargo test --test t --features extra",
        ],
    );
    assert_eq!((page.matches("r::misuse").count(), page.matches("r::proper").count()), (1, 2));
    assert!(!page.contains("Panics"), "{page}");
}

#[test]
fn an_index_gives_a_slice_by_its_type_and_not_by_its_name() {
    let project = Sandbox::new(
        r#"
--- Cargo.toml
[package]
name = "r"
version = "0.1.0"
--- src/lib.rs
pub struct Row;
impl Row { pub fn len(&self) -> usize { 0 } }
pub fn by_position(rows: Vec<Row>, orange: usize) -> usize { rows[orange].len() }
pub fn by_computed_position(rows: Vec<Row>) -> usize { rows[(0..3).count()].len() }
pub fn by_written_range(rows: Vec<Row>) -> usize { rows[1..].len() }
pub fn by_given_range(rows: Vec<Row>, part: std::ops::Range<usize>) -> usize { rows[part].len() }
pub fn by_match(rows: Vec<Row>, found: regex::Match) -> usize { rows[found.range()].len() }
pub fn by_bound_range(rows: Vec<Row>) -> usize { let part = 1..2; rows[part].len() }
"#,
    );
    assert_eq!(project.callers("src/lib.rs", "Row::len"), ["by_computed_position", "by_position"]);
}

#[test]
fn a_trait_lists_required_and_provided_methods_and_then_implementors() {
    let project = Sandbox::new(
        r#"
--- Cargo.toml
[package]
name = "kiln"
version = "0.1.0"
--- src/lib.rs
pub trait Fire {
    fn twice(&self) -> u32 { 2 * self.heat() }
    fn heat(&self) -> u32;
}
impl<T: Fire> Fire for &T {
    fn heat(&self) -> u32 { (**self).heat() }
}
pub struct Pot;
impl Fire for Pot {
    fn heat(&self) -> u32 { 900 }
}
"#,
    );
    let page = project.page("src/lib.rs");
    let (entry, blanket) = page.split_once("pub trait Fire").unwrap().1.split_once("\nT\n").unwrap();
    assert_has(
        entry,
        &["Required methods: heat.\nProvided methods: twice.\nImplementors: impl<T: Fire> Fire for &T and Pot."],
    );
    assert!(entry.find("\nFire::heat\n").unwrap() < entry.find("\nFire::twice\n").unwrap());
    assert_lacks(entry, &["Implements"]);
    assert_has(blanket, &["impl<T: Fire> Fire for &T\nImplements Fire."]);
}

#[test]
fn each_let_under_a_cfg_may_be_the_receiver() {
    let project = Sandbox::new(
        "
--- src/lib.rs
pub struct Unix;
pub struct Windows;
pub struct Hidden;
impl Unix { pub fn stop(&self) {} }
impl Windows { pub fn stop(&self) {} }
impl Hidden { pub fn stop(&self) {} }
pub fn measure() {
    let timer = Hidden;
    #[cfg(unix)]
    let timer = Unix;
    #[cfg(not(unix))]
    let mut timer = Windows;
    timer.stop();
    #[cfg(unix)]
    timer.pause();
}
impl Unix { pub fn pause(&self) {} }
impl Windows { pub fn pause(&self) {} }",
    );
    let is_called = |name: &str| !project.callers("src/lib.rs", name).is_empty();
    assert_eq!(["Unix::stop", "Windows::stop", "Hidden::stop"].map(is_called), [true, true, false]);
    assert_eq!(["Unix::pause", "Windows::pause"].map(is_called), [true, false]);
}

#[test]
fn errors_keep_their_way_through_context_and_clap_gives_its_own_type() {
    let project = Sandbox::new(
        r#"
--- src/main.rs
mod store;
#[derive(clap::Parser)]
struct Cli;
impl Cli {
    fn run(&self) -> anyhow::Result<()> {
        store::open()?;
        store::write().context("cannot write")?;
        match std::fs::read("a") {
            Ok(_) => Ok(()),
            Err(fault) => Err(fault).context("cannot read"),
        }
    }
}
fn main() { Cli::parse().run(); }
--- src/store.rs
pub fn open() -> anyhow::Result<()> { Ok(()) }
pub fn write() -> anyhow::Result<()> { Ok(()) }"#,
    );
    assert_eq!(project.callers("src/main.rs", "Cli::run").len(), 1);
    assert_has(&visible(&project.page("src/main.rs")), &["from store::open and store::write", "matches Err(fault)"]);
    assert_has(&project.page("src/store.rs"), &["store::open()?;"]);
}
