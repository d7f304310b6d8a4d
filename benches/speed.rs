//! Times libdoc beside a bare tree-sitter parse of the same files on the same threads: the floor.
//!
//! `cargo bench --bench speed -- ROOT`. It works on a copy of the root's text files.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const RUNS: usize = 7;

/// The median time of `work` in seconds. `prepare` is not timed.
fn median(mut prepare: impl FnMut() -> Result<()>, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        prepare()?;
        let start = Instant::now();
        work()?;
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}

/// Returns the Python files of the copy.
fn copy_text_files(from: &Path, to: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(from)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|it| it.file_name() != ".git" && it.file_name() != "Library")
    {
        let entry = entry?;
        let extension = entry.path().extension().and_then(|it| it.to_str()).unwrap_or_default();
        if entry.file_type().is_file()
            && ["py", "yml", "yaml", "md", "rst", "sh", "ini", "toml", "cfg"].contains(&extension)
        {
            let copy = to.join(entry.path().strip_prefix(from)?);
            std::fs::create_dir_all(copy.parent().context("a file has a folder")?)?;
            std::fs::copy(entry.path(), &copy)?;
            sources.extend((extension == "py").then_some(copy));
        }
    }
    Ok(sources)
}

fn parse_all(sources: &[PathBuf]) -> Result<()> {
    sources.par_iter().with_max_len(1).try_for_each_init(tree_sitter::Parser::new, |parser, path| {
        parser.set_language(&tree_sitter_python::LANGUAGE.into())?;
        parser.parse(std::fs::read(path)?, None).map(drop).context("the parser gave no tree")
    })
}

fn main() -> Result<()> {
    let root = std::env::args()
        .skip(1)
        .find(|it| !it.starts_with("--"))
        .context("usage: cargo bench --bench speed -- ROOT")?;
    let copy = tempfile::tempdir()?;
    let mut sources = copy_text_files(Path::new(&root), copy.path())?;
    sources.sort_by_key(|path| std::cmp::Reverse(path.metadata().map_or(0, |it| it.len())));
    let is_ordinary =
        |path: &&PathBuf| !path.strip_prefix(copy.path()).unwrap_or(path).to_string_lossy().contains("test");
    let typical = sources
        .iter()
        .skip(sources.len() / 5)
        .find(is_ordinary)
        .context("the root holds no Python source")?
        .to_string_lossy()
        .into_owned();
    let libdoc = |args: &[&str]| {
        let status = Command::new(env!("CARGO_BIN_EXE_libdoc"))
            .current_dir(copy.path())
            .args(args)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()?;
        ensure!(status.success(), "libdoc {args:?} ended with {status}");
        Ok(())
    };
    let nothing = || Ok(());
    let floor = median(nothing, || parse_all(&sources))?;
    println!("{} Python files, {} threads, median of {RUNS} runs", sources.len(), rayon::current_num_threads());
    let report = |what: &str, seconds: f64| println!("{what:<42} {seconds:>7.3} s {:>6.2}× floor", seconds / floor);
    report("tree-sitter parse alone", floor);
    let empty_library = || std::fs::remove_dir_all(copy.path().join("Library")).or(Ok(()));
    report(
        "--no-cache generate --all, empty Library",
        median(empty_library, || libdoc(&["--no-cache", "generate", "--all"]))?,
    );
    libdoc(&["check"])?;
    report("generate of one page, warm", median(nothing, || libdoc(&["generate", &typical]))?);
    report("check, nothing changed", median(nothing, || libdoc(&["check"]))?);
    let edit = || Ok(std::fs::write(&typical, [std::fs::read(&typical)?, b"\nedited = 1\n".to_vec()].concat())?);
    report("stale after a one-file edit", median(edit, || libdoc(&["stale"]))?);
    Ok(())
}
