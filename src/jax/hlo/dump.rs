//! Reads the files of a dump, and finds the source line of each collective.

use super::module::{Collective, HloModule};
use super::parse;
use crate::index::{FileId, Index};
use crate::model::Diagnostic;
use crate::prelude::*;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

const OPTIMISED: &str = "after_optimizations.txt";

/// Reads a dump folder, or one file of it.
pub fn read_dump(dump: &Path, shown: &str, index: &Index) -> Result<(Vec<HloModule>, Vec<Diagnostic>)> {
    let mut files = vec![dump.to_owned()];
    if dump.is_dir() {
        let entries = walkdir::WalkDir::new(dump).max_depth(2).sort_by_file_name().into_iter().flatten();
        let paths = entries.map(walkdir::DirEntry::into_path);
        files = paths.filter(|path| path.to_string_lossy().ends_with(OPTIMISED)).collect();
    }
    if files.is_empty() {
        bail!("{shown}: holds no *{OPTIMISED}; run the program with XLA_FLAGS=--xla_dump_to={shown}");
    }
    let (mut modules, mut warnings) = (Vec::new(), Vec::new());
    for file in files {
        let inside = file.strip_prefix(dump).ok().filter(|_| file != dump);
        let name = inside.map_or(shown.to_owned(), |inside| Path::new(shown).join(inside).display().to_string());
        let opened = std::fs::File::open(&file).map(|file| BufReader::with_capacity(1 << 20, file));
        let (mut module, problems) =
            opened.and_then(parse::parse).with_context(|| format!("{name}: cannot be read"))?;
        if module.name.is_empty() && file == dump {
            bail!("{name}: has no `HloModule` line; name a dump folder, or a *{OPTIMISED} in it");
        } else if name.ends_with("before_optimizations.txt") {
            let message = format!("lacks the collectives that the compiler adds; name the *{OPTIMISED}");
            warnings.push(Diagnostic::new(&name, message));
        }
        warnings.extend(problems.iter().map(|problem| problem.in_file(&name)));
        read_companions(&file, &mut module);
        module.collectives.iter_mut().for_each(|collective| place(collective, index));
        module.collectives.sort_by_key(|collective| Reverse(collective.traffic()));
        modules.push(module);
    }
    Ok((modules, warnings))
}

fn read_companions(file: &Path, module: &mut HloModule) {
    let value = |path: PathBuf, labels: &[&str]| {
        let mut lines = BufReader::new(std::fs::File::open(path).ok()?).lines().map_while(Result::ok).take(1000);
        lines.find_map(|line| labels.iter().find_map(|label| Some(line.trim().strip_prefix(label)?.trim().to_owned())))
    };
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.strip_suffix(".txt").unwrap_or(&name);
    let memory =
        value(file.with_file_name(format!("{stem}-memory-usage-report.txt")), &["Total bytes used:", "Total bytes:"]);
    module.memory_bytes = memory.and_then(|text| text.split(' ').next()?.parse().ok());
    let prefix = name.find(&format!(".{}.", module.name)).map_or(stem, |at| &name[..at + 1 + module.name.len()]);
    // Newer versions state the shardings of inputs only before optimisation.
    if module.num_partitions > 1
        && !module.collectives.is_empty()
        && module.inputs.iter().all(|input| input.sharding.is_none())
        && let Ok(before) = std::fs::File::open(file.with_file_name(format!("{prefix}.before_optimizations.txt")))
        && let Ok((before, _)) = parse::parse(BufReader::new(before))
    {
        for input in &mut module.inputs {
            input.sharding =
                before.inputs.iter().find(|other| other.name == input.name).and_then(|input| input.sharding.clone());
        }
    }
    let device = value(file.with_file_name(format!("{prefix}.gpu_target_config.pbtxt")), &["device_description_str:"]);
    module.device = device.map(|text| text.trim_matches('"').to_owned());
}

fn is_installed(path: &str) -> bool {
    path.contains("/site-packages/") || path.contains("/dist-packages/")
}

/// The source for a path from another machine: the one whose full import path is a suffix of it.
fn find_source(index: &Index, path: &str) -> Option<FileId> {
    let matches = index.files.ids().filter_map(|file| {
        let shared = index[file].path.rsplit('/').zip(path.rsplit(['/', '\\'])).take_while(|(a, b)| a == b).count();
        let needed = index[file].name.split('.').count().max(1 + usize::from(is_installed(path)));
        (shared >= needed).then_some((shared, file))
    });
    matches.max_set_by_key(|(shared, _)| *shared).into_iter().exactly_one().ok().map(|(_, file)| file)
}

/// Takes the innermost frame in the repository; else the innermost outside installed packages; else the innermost.
fn place(collective: &mut Collective, index: &Index) {
    let frames = std::mem::take(&mut collective.frames);
    let in_repository = frames.iter().find_map(|frame| Some((frame, find_source(index, &frame.0)?)));
    let not_installed = frames.iter().find(|(path, _)| !is_installed(path));
    let frame = in_repository.map(|(frame, _)| frame).or(not_installed).or(frames.first());
    (collective.source_file, collective.source_line) = frame.cloned().unzip();
    if let Some(((_, line), file)) = in_repository {
        let module = index.module(file);
        let start = module.line_starts.get((*line as usize).wrapping_sub(1));
        let code = start.and_then(|&start| {
            Some(start + module.text.get(start as usize..)?.find(|c: char| !c.is_whitespace())? as u32)
        });
        collective.path = Some(index[file].path.clone());
        collective.symbol = code.and_then(|offset| module.owner_at(offset)).map(|id| module[id].name.clone());
    }
}
