//! Reads and analyses every file of an inventory, in parallel.

use crate::analyze;
use crate::model::{DataFile, Diagnostic, Introduction, Language, Mention, Module, Problem};
use crate::prelude::*;
use crate::source::{File, FileKind, Project};
use crate::store::cache::{Cache, Digest};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// Far above any file that a person wrote, and low enough to keep a run quick.
const LARGEST_SOURCE: u64 = 16 << 20;
const LARGEST_OTHER_FILE: u64 = 2 << 20;

/// A file's bytes, or why there are none.
pub struct Content {
    pub file: File,
    pub bytes: Result<Vec<u8>, Unread>,
    pub hash: Digest,
}

#[derive(Debug)]
pub enum Unread {
    /// Git should have it and does not, as in a partial clone.
    Unfetched,
    /// With the limit, in bytes.
    TooLarge(u64),
    Disk(std::io::Error),
}

impl Unread {
    pub fn problem(&self) -> Problem {
        Problem::whole_file(match self {
            Unread::Unfetched => {
                "is outside the sparse checkout, and this partial clone has not fetched it; add it to the checkout"
                    .into()
            }
            Unread::TooLarge(limit) => {
                format!("is larger than the limit of {} MiB; exclude it in libdoc.toml", limit >> 20)
            }
            Unread::Disk(error) => crate::store::read_fault(error),
        })
    }
}

impl Content {
    /// Whether it is a source or YAML that a partial clone lacks.
    pub fn is_unfetched(&self) -> bool {
        (self.file.is_source() || self.file.kind == FileKind::Data) && matches!(self.bytes, Err(Unread::Unfetched))
    }

    /// Why the disk did not give this file.
    pub fn disk_fault(&self) -> Option<Diagnostic> {
        let Err(fault @ Unread::Disk(_)) = &self.bytes else { return None };
        Some(fault.problem().in_file(&self.file.path))
    }
}

pub fn read_all(project: &Project, files: Vec<&File>) -> Vec<Content> {
    let ids = files.iter().filter_map(|file| file.blob.as_deref()).collect_vec();
    let mut blobs = project.repo.as_ref().map(|repo| repo.read_blobs(&ids)).unwrap_or_default().into_iter();
    let files: Vec<_> =
        files.into_iter().map(|file| (file, file.blob.as_ref().map(|_| blobs.next().flatten()))).collect();
    let root = &project.root;
    let read = |(file, blob): (&File, Option<Option<Vec<u8>>>)| {
        let limit = if file.is_source() { LARGEST_SOURCE } else { LARGEST_OTHER_FILE };
        let bytes = match blob {
            Some(Some(bytes)) if bytes.len() as u64 > limit => Err(Unread::TooLarge(limit)),
            Some(blob) => blob.ok_or(Unread::Unfetched),
            None => read_file(&root.join(&file.path), limit),
        };
        let mut hasher = blake3::Hasher::new();
        let fault = bytes.as_ref().err().map(|fault| fault.problem().message).unwrap_or_default();
        hasher
            .update(format!("{:?}{}{fault}", file.kind, optional(file.path.ends_with(".toml"), "toml")).as_bytes())
            .update(bytes.as_deref().unwrap_or_default());
        Content { file: file.clone(), bytes, hash: hasher.finalize().into() }
    };
    files.into_par_iter().map(read).collect()
}

/// Reads one configuration file, be it in the inventory or not.
pub fn read_data_file(path: &Path) -> DataFile {
    match read_file(path, LARGEST_OTHER_FILE) {
        Ok(bytes) => analyze::analyze_data(
            &path.extension().unwrap_or_default().to_string_lossy(),
            &analyze::decode_text(&bytes),
        ),
        Err(fault) => DataFile::refused(fault.problem()),
    }
}

fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, Unread> {
    if path.metadata().map_err(Unread::Disk)?.len() > limit {
        Err(Unread::TooLarge(limit))
    } else {
        std::fs::read(path).map_err(Unread::Disk)
    }
}

/// Everything analysed, each list sorted by path.
#[derive(Default)]
pub struct Analyses {
    pub modules: Vec<(String, Module)>,
    pub data_files: Vec<(String, DataFile)>,
    pub documents: Vec<(String, Vec<Mention>)>,
    /// The text of each of `documents`.
    pub guides: Vec<(String, String)>,
    pub scripts: Vec<(String, Vec<Mention>)>,
    pub manifests: Vec<(String, String)>,
    pub readme: Option<(String, Introduction)>,
    /// The documents, scripts and manifests that could not be read. Sources and YAML carry their own problems.
    pub diagnostics: Vec<Diagnostic>,
}

enum Analysis {
    Module(Box<Module>),
    Data(DataFile),
    Mentions(Vec<Mention>, String),
    Text(String),
}

/// `on_progress` is called once a file, from any thread.
pub fn analyze_all(mut contents: Vec<Content>, cache: &Cache, on_progress: &(dyn Fn() + Sync)) -> Analyses {
    let is_readme = |path: &str| ["readme.md", "readme.rst"].iter().any(|name| path.eq_ignore_ascii_case(name));
    let readme = contents.iter().find(|content| is_readme(&content.file.path)).map(|content| {
        let text = analyze::decode_text(content.bytes.as_deref().unwrap_or_default());
        (content.file.path.clone(), analyze::introduction(&text))
    });
    let others = contents.iter().filter(|content| !content.file.is_source() && content.file.kind != FileKind::Data);
    let others = others.filter(|content| !matches!(content.bytes, Err(Unread::Unfetched)));
    let diagnostics = others
        .filter_map(|content| Some(content.bytes.as_ref().err()?.problem().in_file(&content.file.path)))
        .collect();
    // Starting with the largest files keeps every thread busy to the end.
    contents.sort_by_key(|content| Reverse(content.bytes.as_ref().map_or(0, Vec::len)));
    let analyze_one = |content: Content| {
        let analysis = analyze_file(&content, cache);
        on_progress();
        (content.file, analysis)
    };
    let mut results: Vec<(File, Analysis)> = contents.into_iter().par_bridge().map(analyze_one).collect();
    results.sort_by(|a, b| a.0.path.cmp(&b.0.path));
    let mut all = Analyses { readme, diagnostics, ..Analyses::default() };
    for (File { path, kind, .. }, analysis) in results {
        match analysis {
            Analysis::Module(module) => all.modules.push((path, *module)),
            Analysis::Data(data) => all.data_files.push((path, data)),
            Analysis::Mentions(found, _) if kind == FileKind::Script => all.scripts.push((path, found)),
            Analysis::Mentions(found, text) => {
                all.guides.push((path.clone(), text));
                all.documents.push((path, found));
            }
            Analysis::Text(text) => all.manifests.push((path, text)),
        }
    }
    for (path, module) in all.modules.iter_mut().filter(|(_, module)| module.language == Language::Rust) {
        analyze::rust::doc::include_files(module, |included| {
            let included = paths::resolve(paths::parent(path), included);
            all.guides.binary_search_by(|(known, _)| known.cmp(&included)).ok().map(|at| &*all.guides[at].1)
        });
    }
    all
}

fn analyze_file(content @ Content { hash, .. }: &Content, cache: &Cache) -> Analysis {
    let text = || analyze::decode_text(content.bytes.as_deref().unwrap_or_default());
    match (content.file.kind, &content.bytes) {
        (FileKind::Source(language), Ok(bytes)) => {
            let (text, problem) = analyze::decode_source(language, bytes);
            // A model from the cache lacks its text.
            let mut unused = Some(text);
            let analyze = || analyze::analyze_text(language, unused.take().unwrap_or_default(), problem);
            let module = catch_unwind(AssertUnwindSafe(|| cache.get_or(*hash, analyze)));
            let module = module.map(|module| Module { text: unused.unwrap_or(module.text), ..module });
            let failure = "libdoc failed on this file; please report it, and exclude the file meanwhile";
            Analysis::Module(module.unwrap_or_else(|_| unread_module(language, Problem::whole_file(failure))).into())
        }
        (FileKind::Source(language), Err(fault)) => Analysis::Module(unread_module(language, fault.problem()).into()),
        (FileKind::Data, Err(fault)) => {
            Analysis::Data(DataFile { is_refused: !content.is_unfetched(), ..DataFile::refused(fault.problem()) })
        }
        (FileKind::Data, Ok(_)) => {
            Analysis::Data(cache.get_or(*hash, || analyze::analyze_data(paths::extension(&content.file.path), &text())))
        }
        (FileKind::Document | FileKind::Script, _) => {
            Analysis::Mentions(cache.get_or(*hash, || analyze::find_mentions(&text())), text())
        }
        (FileKind::Manifest, _) => Analysis::Text(text()),
    }
}

fn unread_module(language: Language, problem: Problem) -> Module {
    analyze::analyze_text(language, String::new(), Some(problem))
}
