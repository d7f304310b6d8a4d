//! From a name as someone would type it to what it can mean.

use super::subject::{Subject, named_symbols};
use crate::facts::Codebase;
use crate::index::exports::export;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::SymbolKind;
use crate::prelude::*;
use crate::source::language_of;

pub fn ends_with_parts(whole: &str, end: &str, separator: char) -> bool {
    whole.strip_suffix(end).is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
}

/// The sources whose path is `written`, or else ends in it.
pub fn files_named(index: &Index, written: &str) -> Vec<FileId> {
    let path = paths::resolve("", written);
    let by_end = || index.files.ids().filter(|&file| ends_with_parts(&index[file].path, &path, '/')).collect();
    index.files.find(&path).map_or_else(by_end, |file| vec![file])
}

/// Everything that `written` can mean: a path, `path:Symbol`, or the end of a dotted name.
pub fn candidates<'i>(code @ Codebase { index, .. }: &'i Codebase, written: &str) -> Vec<Subject<'i>> {
    let written = written.trim().trim_end_matches("()");
    if let Some((path, name)) = written.split_once(':').filter(|(path, _)| path.contains(['/', '.'])) {
        let is_declared_there = |key: &Subject| key.name(index) == name && key.declaration(code).0 == path;
        if let Some(key) = Subject::keys(code).find(is_declared_there) {
            return vec![key];
        }
    }
    let (mut found, name) = (definitions_named(code, written), dotted_from_root(written));
    let is_file = |subject: &Subject| matches!(subject, Subject::Module(_)) && language_of(written).is_some();
    if !found.iter().any(is_file) {
        let is_key = |key: &Subject| {
            ends_with_parts(key.name(index), &name, '.') || name.strip_prefix("config.") == Some(key.name(index))
        };
        found.splice(..0, Subject::keys(code).filter(is_key));
    }
    or_inherited(code, written, found)
}

/// As [`candidates`], without keys, which take longer to find.
pub fn code_candidates<'i>(code: &'i Codebase, written: &str) -> Vec<Subject<'i>> {
    let written = written.trim().trim_end_matches("()");
    or_inherited(code, written, definitions_named(code, written))
}

fn dotted(name: &str) -> String {
    name.replace("::", ".")
}

fn definitions_named<'i>(code @ Codebase { index, .. }: &'i Codebase, written: &str) -> Vec<Subject<'i>> {
    let in_file = written.split_once(':').filter(|(path, _)| language_of(path).is_some());
    if let Some((path, name)) = in_file {
        let name = dotted(name.trim_start_matches(':'));
        let is_named = |symbol: SymbolRef| {
            ends_with_parts(&dotted(&index[symbol].name), &name, '.') || index[symbol].line.to_string() == name
        };
        let matching =
            files_named(index, path).into_iter().flat_map(|file| named_symbols(code, file, is_named)).collect_vec();
        let is_exact = |symbol: &SymbolRef| dotted(&index[*symbol].name) == name;
        let has_exact = matching.iter().any(is_exact);
        return matching.into_iter().filter(|symbol| !has_exact || is_exact(symbol)).map(Subject::Symbol).collect();
    }
    let files = if language_of(written).is_some() { files_named(index, written) } else { Vec::new() };
    if !files.is_empty() {
        return files.into_iter().map(Subject::Module).collect();
    }
    let name = dotted_from_root(written);
    let last = name.rsplit('.').next().unwrap_or_default();
    let mut found = Vec::new();
    for file in index.files.ids() {
        let module = dotted(&index[file].name);
        found.extend(ends_with_parts(&module, &name, '.').then_some(Subject::Module(file)));
        if index.module(file).symbols.iter().any(|symbol| symbol.short_name() == last) {
            let is_meant = |symbol: SymbolRef| {
                index[symbol].short_name() == last
                    && ends_with_parts(&format!("{module}.{}", dotted(&index[symbol].name)), &name, '.')
            };
            found.extend(named_symbols(code, file, is_meant).map(Subject::Symbol));
        }
    }
    let by_public_name = offered_as(index, &name).map(Subject::Symbol).filter(|symbol| !found.contains(symbol));
    found.extend(by_public_name);
    found
}

/// A name as the user wrote it, with dots and without Rust's `crate::`.
fn dotted_from_root(written: &str) -> String {
    dotted(written.strip_prefix("crate::").unwrap_or(written))
}

fn or_inherited<'i>(code: &'i Codebase, written: &str, mut found: Vec<Subject<'i>>) -> Vec<Subject<'i>> {
    let name = dotted_from_root(written);
    if found.is_empty() && !name.contains(':') {
        found.extend(inherited(code, &name).map(Subject::Symbol));
    }
    found
}

/// What `Class.method` is, where an ancestor defines it.
fn inherited(code @ Codebase { index, .. }: &Codebase, name: &str) -> Option<SymbolRef> {
    let (holder, method) = name.rsplit_once('.').filter(|_| name.matches('.').count() < 16)?;
    match code_candidates(code, holder)[..] {
        [Subject::Symbol(class)] if index[class].kind == SymbolKind::Class => index.method(class, method),
        _ => None,
    }
}

/// What `name` is for one who imports it, as in `package.Class.method`.
fn offered_as(index: &Index, name: &str) -> Option<SymbolRef> {
    let in_module = |file: FileId| {
        let rest = name
            .strip_prefix(&index[file].name.replace("::", "."))?
            .strip_prefix('.')
            .filter(|rest| rest.matches('.').count() < 4)?;
        export(index, file, rest)?.symbol()
    };
    index.files.ids().filter(|&file| !index[file].is_test).find_map(in_module)
}

/// Keeps the candidates that a person most likely means: tests and plain variables count only if there is nothing else.
pub fn keep_likely(index: &Index, written: &str, found: &mut Vec<Subject>) {
    let rank = |subject: &Subject| {
        let is_minor = |symbol: SymbolRef| matches!(index[symbol].kind, SymbolKind::Attribute | SymbolKind::Variable);
        let is_minor = matches!(*subject, Subject::Symbol(symbol) if is_minor(symbol) && !index.is_made_class(symbol));
        let is_whole_name =
            matches!(*subject, Subject::Module(file) if index[file].name == written && written.contains(['.', ':']));
        (!is_whole_name, subject.is_test(index), is_minor)
    };
    let file_of = |subject: &Subject| match *subject {
        Subject::Module(file) | Subject::Symbol(SymbolRef { file, .. }) => Some(index[file].path.as_str()),
        _ => None,
    };
    // A type stub only repeats the source beside it.
    let stubs: FxHashSet<String> = found.iter().filter_map(file_of).map(|path| format!("{path}i")).collect();
    found.retain(|subject| file_of(subject).is_none_or(|path| !stubs.contains(path)));
    let best = found.iter().map(rank).min();
    found.retain(|subject| Some(rank(subject)) == best);
}
