//! Times libdoc beside a bare tree-sitter parse of the same files on the same threads, the floor, and beside its peers.
//!
//! `cargo bench --bench speed -- ROOT [OPTION VALUE]…`. It works on a copy of the root's text files. A peer runs if it
//! is on the PATH.

mod timing;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use std::path::{Path, PathBuf};
use std::process::Command;
use timing::{Cost, run};

const TEXT_FILES: [&str; 9] = ["py", "yml", "yaml", "md", "rst", "sh", "ini", "toml", "cfg"];

#[derive(Parser)]
struct Options {
    root: PathBuf,
    /// A folder in the root, for griffe2md and pydoc-markdown
    #[arg(long)]
    package: Option<PathBuf>,
    /// The arguments of a libdoc command to time after an edit, such as "path train.py Model"
    #[arg(long)]
    question: Vec<String>,
    #[arg(long, default_value = "7")]
    runs: std::num::NonZeroUsize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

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
    let Options { root, package, question: questions, runs, .. } = Options::parse();
    let runs = runs.get();
    let folder = tempfile::tempdir()?;
    let copy = folder.path();
    let sources = copy_text_files(&root, copy)?;
    // Each edit is to another file, from the largest to the middling.
    let ordinary: Vec<&PathBuf> = sources
        .iter()
        .filter(|path| !path.strip_prefix(copy).unwrap_or(path).to_string_lossy().contains("test"))
        .collect();
    ensure!(!ordinary.is_empty(), "{} holds no Python source", root.display());
    let sample = |turn: usize| ordinary[turn % runs * ordinary.len() / (2 * runs)].to_string_lossy().into_owned();
    let libdoc = |args: &[&str]| run(Command::new(env!("CARGO_BIN_EXE_libdoc")).current_dir(copy).args(args), &[0]);
    let nothing = || Ok(());
    let removing = |name: &'static str| move || std::fs::remove_dir_all(copy.join(name)).or(Ok(()));

    // A shared machine changes speed from second to second, so the floor is timed again before each run.
    let floors = std::cell::RefCell::new(Vec::new());
    let measure = |prepare: &dyn Fn() -> Result<()>, work: &dyn Fn() -> Result<f64>| {
        floors.take();
        let prepare = || {
            prepare()?;
            floors.borrow_mut().push(timing::measure(1, nothing, || parse_all(&sources))?.seconds);
            Ok(())
        };
        timing::measure(runs, prepare, work)
    };
    println!("{} Python files, {} threads, median of {runs} runs", sources.len(), rayon::current_num_threads());
    let report = |what: &str, cost: &Cost| {
        let memory = if cost.megabytes > 0.0 { format!("{:>5.0} MB", cost.megabytes) } else { String::new() };
        let floor = timing::median(floors.take());
        println!(
            "{what:<44} {:>7.3} s {:>6.2}× the floor of {floor:.3} s {memory}",
            cost.seconds,
            cost.seconds / floor
        );
    };
    let cold = measure(&removing("Library"), &|| libdoc(&["--no-cache", "generate", "--all"]))?;
    report("--no-cache generate --all, empty Library", &cold);
    let start_afresh = || ["Library", ".libdoc-cache"].into_iter().try_for_each(|name| removing(name)());
    report("generate --all, filling the cache", &measure(&start_afresh, &|| libdoc(&["generate", "--all"]))?);
    let generate = || start_afresh().and_then(|()| libdoc(&["generate", "--all"])).map(drop);
    report("check, right after generate", &measure(&generate, &|| libdoc(&["check"]))?);
    report("generate of one page, warm", &measure(&nothing, &|| libdoc(&["generate", &sample(3)]))?);
    report("check, nothing changed", &measure(&nothing, &|| libdoc(&["check"]))?);
    report("the hook, nothing changed", &measure(&nothing, &|| libdoc(&["hooks", "run"]))?);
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
    report("stale after a one-file edit", &measure(&edit, &|| libdoc(&["stale"]))?);
    report(
        "generate of one page after an edit to it",
        &measure(&edit, &|| libdoc(&["generate", &sample(turn.get())]))?,
    );
    for question in &questions {
        let words: Vec<&str> = question.split_whitespace().collect();
        report(&format!("{question}, after an edit"), &measure(&edit, &|| libdoc(&words))?);
    }
    libdoc(&["update"])?;
    report("--no-cache site, empty folder", &measure(&removing("Library-site"), &|| libdoc(&["--no-cache", "site"]))?);
    ["Library", "Library-site"].into_iter().try_for_each(|name| removing(name)())?;

    // A type checker exits 1 if it has findings.
    let mut peers = vec![("ty", vec!["check"], copy, &[0, 1][..]), ("pyrefly", vec!["check"], copy, &[0, 1])];
    let package = package.map(|it| copy.join(it));
    if let Some(package) = &package {
        let name = package.file_name().and_then(|it| it.to_str());
        let (above, name) = package.parent().zip(name).context("--package must be a folder")?;
        peers.push(("griffe2md", vec![name], above, &[0]));
        peers.push(("pydoc-markdown", vec!["-I", ".", "-p", name], above, &[0]));
    }
    for (peer, args, folder, statuses) in peers {
        let work = || run(Command::new(peer).args(&args).current_dir(folder).env("PYTHONPATH", folder), statuses);
        // The first run fills the disk cache and compiles the peer's bytecode.
        match work().and_then(|_| measure(&nothing, &work)) {
            Ok(cost) => {
                report(&format!("{peer} {}", args.join(" ")), &cost);
                println!("That is {:.2}× libdoc's cold run.", cost.seconds / cold.seconds);
            }
            Err(error) => println!("{peer} was not measured: {error}"),
        }
    }
    Ok(())
}
