//! Times libdoc beside a bare tree-sitter parse of the same files on the same threads, the floor, and beside its peers.
//!
//! `cargo bench --bench speed -- ROOT [PACKAGE]`. It works on a copy of the root's text files. PACKAGE is a folder in
//! the root, such as `src/MaxText`, for griffe2md and pydoc-markdown; each runs if it is on the PATH.

mod timing;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;
use timing::{Cost, run};

const RUNS: usize = 7;
const RUNS_OF_A_PEER: usize = 3;
const TEXT_FILES: [&str; 9] = ["py", "yml", "yaml", "md", "rst", "sh", "ini", "toml", "cfg"];

/// Returns the Python files of the copy, largest first.
fn copy_text_files(from: &Path, to: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    let is_wanted =
        |it: &walkdir::DirEntry| [".git", "Library", "Library-site"].iter().all(|name| it.file_name() != *name);
    for entry in walkdir::WalkDir::new(from).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        let extension = entry.path().extension().and_then(|it| it.to_str()).unwrap_or_default();
        if entry.file_type().is_file() && TEXT_FILES.contains(&extension) {
            let copy = to.join(entry.path().strip_prefix(from)?);
            std::fs::create_dir_all(copy.parent().context("a file has a folder")?)?;
            std::fs::copy(entry.path(), &copy)?;
            sources.extend((extension == "py").then_some(copy));
        }
    }
    sources.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().map_or(0, |it| it.len())));
    Ok(sources)
}

fn parse_all(sources: &[PathBuf]) -> Result<f64> {
    let parsed = sources.iter().par_bridge().try_for_each_init(tree_sitter::Parser::new, |parser, path| {
        parser.set_language(&tree_sitter_python::LANGUAGE.into())?;
        parser.parse(std::fs::read(path)?, None).map(drop).context("the parser gave no tree")
    });
    parsed.map(|()| 0.0)
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|it| !it.starts_with("--"));
    let root = arguments.next().context("usage: cargo bench --bench speed -- ROOT [PACKAGE]")?;
    let folder = tempfile::tempdir()?;
    let copy = folder.path();
    let sources = copy_text_files(Path::new(&root), copy)?;
    // Each edit is to another file, from the largest to the middling.
    let ordinary: Vec<&PathBuf> = sources
        .iter()
        .filter(|path| !path.strip_prefix(copy).unwrap_or(path).to_string_lossy().contains("test"))
        .collect();
    ensure!(!ordinary.is_empty(), "{root} holds no Python source");
    let sample = |turn: usize| ordinary[turn % RUNS * ordinary.len() / (2 * RUNS)].to_string_lossy().into_owned();
    let libdoc = |args: &[&str]| run(Command::new(env!("CARGO_BIN_EXE_libdoc")).current_dir(copy).args(args));
    let nothing = || Ok(());
    let removing = |name: &'static str| move || std::fs::remove_dir_all(copy.join(name)).or(Ok(()));

    // A shared machine changes speed from second to second, so the floor is timed again before each run.
    let floors = std::cell::RefCell::new(Vec::new());
    let measure = |runs: usize, prepare: &dyn Fn() -> Result<()>, work: &dyn Fn() -> Result<f64>| {
        floors.take();
        let prepare = || {
            prepare()?;
            floors.borrow_mut().push(timing::measure(1, nothing, || parse_all(&sources))?.seconds);
            Ok(())
        };
        timing::measure(runs, prepare, work)
    };
    println!("{} Python files, {} threads, median of {RUNS} runs", sources.len(), rayon::current_num_threads());
    let report = |what: &str, cost: &Cost| {
        let memory = if cost.megabytes > 0.0 { format!("{:>5.0} MB", cost.megabytes) } else { String::new() };
        let floor = timing::median(floors.take());
        println!(
            "{what:<44} {:>7.3} s {:>6.2}× the floor of {floor:.3} s {memory}",
            cost.seconds,
            cost.seconds / floor
        );
    };
    let cold = measure(RUNS, &removing("Library"), &|| libdoc(&["--no-cache", "generate", "--all"]))?;
    report("--no-cache generate --all, empty Library", &cold);
    libdoc(&["check"])?;
    report("generate of one page, warm", &measure(RUNS, &nothing, &|| libdoc(&["generate", &sample(3)]))?);
    report("check, nothing changed", &measure(RUNS, &nothing, &|| libdoc(&["check"]))?);
    report("the hook, nothing changed", &measure(RUNS, &nothing, &|| libdoc(&["hooks", "run"]))?);
    let turn = std::cell::Cell::new(0);
    let edit = || {
        libdoc(&["update"])?;
        turn.set(turn.get() + 1);
        let path = sample(turn.get());
        Ok(std::fs::write(
            &path,
            [std::fs::read(&path)?, format!("\ndef edit_{}(): ...\n", turn.get()).into_bytes()].concat(),
        )?)
    };
    report("stale after a one-file edit", &measure(RUNS, &edit, &|| libdoc(&["stale"]))?);
    report(
        "generate of one page after an edit to it",
        &measure(RUNS, &edit, &|| libdoc(&["generate", &sample(turn.get())]))?,
    );
    libdoc(&["update"])?;
    let site = measure(RUNS, &removing("Library-site"), &|| libdoc(&["--no-cache", "site"]))?;
    report("--no-cache site, empty folder", &site);
    println!("The site takes {:.1}× as long as the cold run.", site.seconds / cold.seconds);

    let Some(package) = arguments.next().map(|it| copy.join(it)) else { return Ok(()) };
    let (above, name) =
        package.parent().zip(package.file_name().and_then(|it| it.to_str())).context("PACKAGE must be a folder")?;
    for (peer, args) in [("griffe2md", &[name][..]), ("pydoc-markdown", &["-I", ".", "-p", name])] {
        match measure(RUNS_OF_A_PEER, &nothing, &|| {
            run(Command::new(peer).args(args).current_dir(above).env("PYTHONPATH", above))
        }) {
            Ok(cost) => {
                report(&format!("{peer} on {name} alone"), &cost);
                println!("That is {:.1}× libdoc's cold run.", cost.seconds / cold.seconds);
            }
            Err(error) => println!("{peer} was not measured: {error}"),
        }
    }
    Ok(())
}
