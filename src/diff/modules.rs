//! Pairs the modules of two versions, and compares each pair.

use super::{change::*, interface::module_changes};
use crate::facts::Interface;
use crate::index::{Index, SourceFile};
use crate::markdown::code;
use crate::model::Diagnostic;
use crate::prelude::*;

/// A file that does not parse is not compared, and is given to `skip`.
pub fn api_changes(old: &Index, new: &Index, skip: impl Fn(Diagnostic)) -> Vec<FileChange> {
    let mut added: Vec<&SourceFile> =
        new.files.list.iter().filter(|file| !file.is_test && old.files.find(&file.path).is_none()).collect();
    let mut entries = Vec::new();
    let mut add = |path: &str, change: Change| entries.push(FileChange { path: path.to_owned(), area: "api", change });
    let whole = |kind, breaking, description| Change { kind, breaking, symbol: None, description, is_public: true };
    for was in old.files.list.iter().filter(|file| !file.is_test) {
        let same_path = new.files.find(&was.path).map(|file| &new[file]);
        let Some(is) = same_path.or_else(|| Some(added.remove(added.iter().position(|file| is_moved(was, file))?)))
        else {
            let description = format!("removed module {}", code(&was.name));
            add(&was.path, whole(ChangeKind::Removed, !was.module.symbols.is_empty(), description));
            continue;
        };
        if is.path != was.path {
            let description = format!("module {} moved here from {}", code(&was.name), code(&was.path));
            add(&is.path, whole(ChangeKind::Changed, is.name != was.name, description));
        }
        match was.module.problems.first().or(is.module.problems.first()) {
            _ if was.module.text_hash == is.module.text_hash => {}
            Some(problem) => skip(problem.in_file(&is.path)),
            None => module_changes(&Interface::new(&was.module), &Interface::new(&is.module))
                .into_iter()
                .for_each(|change| add(&is.path, change)),
        }
    }
    for file in added.into_iter().filter(|file| !file.module.symbols.is_empty()) {
        add(&file.path, whole(ChangeKind::Added, false, format!("new module {}", code(&file.name))));
    }
    entries
}

/// Whether two files define mostly the same things.
fn is_moved(old: &SourceFile, new: &SourceFile) -> bool {
    let [before, after] = [old, new].map(|file| {
        let symbols = file.module.symbols.iter().filter(|symbol| !symbol.is_local && symbol.name != "main");
        symbols.map(|symbol| &symbol.name).collect::<BTreeSet<_>>()
    });
    !before.is_empty() && before.intersection(&after).count() * 3 >= before.len().max(after.len()) * 2
}
