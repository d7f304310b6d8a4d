//! Changed files other than sources, and the code that may read them.

use super::keys::is_config;
use super::{Cause, Changes};
use crate::facts::Codebase;
use crate::impact::graph::Node;
use crate::impact::mentions::{compositions, strings, words};
use crate::index::Index;
use crate::knowledge::config::is_tool_file;
use crate::prelude::*;
use crate::source::is_manifest;

impl Changes {
    /// Files that code may read: by a string with their name or folder, or else because they lie in its package.
    pub(super) fn add_files(&mut self, code @ Codebase { index, .. }: &Codebase, paths: &[&String]) {
        let is_known = |path: &str| is_config(code, path);
        let holds_code = |folder: &&str| index.files.list.iter().any(|it| paths::below(folder, &it.path).is_some());
        // In a configuration file, only a changed value counts.
        let paths =
            paths.iter().copied().filter(|path| !is_known(path) || self.config_files.contains(*path)).collect_vec();
        let mut by_name = FxHashMap::<&str, Vec<&String>>::default();
        for &path in &paths {
            // A configuration is often chosen by its name alone, as in `model=small`, and data by its folder.
            let other = if is_known(path) {
                Some(paths::stem(path))
            } else {
                Some(paths::file_name(paths::parent(path))).filter(|_| !holds_code(&paths::parent(path)))
            };
            chain([paths::file_name(path)], other).for_each(|name| by_name.entry(name).or_default().push(path));
        }
        let mut read: FxHashSet<&String> =
            paths.iter().copied().filter(|path| self.config_files.contains(*path)).collect();
        for file in index.files.ids().filter(|_| !paths.is_empty()) {
            for (expr, text) in strings(index.module(file)) {
                for word in words(text).map(|word| word.trim_matches(['.', '/'])) {
                    for &path in by_name.get(paths::file_name(word)).into_iter().flatten() {
                        let is_whole = paths::without_end(path, word).is_some();
                        // A plain word counts only where it is all of the string, or a test's setting.
                        if is_whole || !text.contains(' ') || index[file].is_test {
                            read.extend(is_whole.then_some(path));
                            self.mark(Node::holding(index, file, expr), Cause::MayRead(format!("may read {path}")));
                        }
                    }
                }
            }
            for (call, path) in compositions(index, file).cartesian_product(self.config_files.first().cloned()) {
                self.mark(Node::holding(index, file, call), Cause::MayRead(format!("may compose {path}")));
            }
        }
        for &path in paths.iter().filter(|path| !read.contains(*path) || sets_up_project(path)) {
            let is_package = |folder: &&str| paths::is_test_folder(folder) || index.files.package_at(folder).is_some();
            let is_for_people =
                matches!(paths::extension(path), "md" | "rst") && !paths::is_test_folder(paths::parent(path));
            let package = paths::ancestors(path)
                .filter(is_package)
                .find(holds_code)
                .filter(|_| !is_for_people && !is_tool_file(path));
            match sets_up_project(path).then(|| paths::parent(path)).or(package) {
                Some(folder) => self.mark_folder(index, folder, path),
                None => self.unread_files.push(path.clone()),
            }
        }
    }

    pub(super) fn mark_folder(&mut self, index: &Index, folder: &str, changed: &str) {
        for file in index.files.ids().filter(|&file| paths::below(folder, &index[file].path).is_some()) {
            self.mark(Node::Module(file), Cause::MayRead(format!("may depend on {changed}")));
        }
    }
}

/// Whether the file says which dependencies are installed, or how tests are run.
fn sets_up_project(path: &str) -> bool {
    let name = paths::file_name(path);
    is_manifest(path) || name.ends_with(".lock") || (name.contains("requirements") && name.ends_with(".txt"))
}
