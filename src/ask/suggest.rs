//! Suggests a command for a request that names no file.

use crate::paths::shell_word;
use crate::prelude::*;
use crate::settings::Group;

use crate::source::TargetFinder;

pub fn likely_command(finder: &TargetFinder, request: &str) -> String {
    let words = crate::query::search::words(request);
    if super::question::is_question(request) {
        let asked =
            words.iter().skip(1).filter(|word| !matches!(&***word, "do" | "does" | "is" | "are" | "the" | "calls"));
        return format!("libdoc search {}", asked.map(|word| shell_word(word)).join(" "));
    }
    let is_named = |name: &str| {
        let name = name.to_lowercase();
        words.iter().any(|word| {
            word.trim_end_matches('s') == name.trim_end_matches('s')
                && !matches!(&**word, "docs" | "doc" | "documentation" | "update" | "generate")
        })
    };
    let sources = || finder.inventory.sources().map(|file| file.path.as_str());
    let folders =
        sources().flat_map(paths::ancestors).filter(|folder| !folder.is_empty() && is_named(paths::file_name(folder)));
    let largest =
        folders.unique().min_by_key(|folder| Reverse(sources().filter_map(|path| paths::below(folder, path)).count()));
    let is_meant = |category: &&Group| category.name.split(' ').any(|word| word.len() > 3 && is_named(word));
    let category = finder.project.settings.categories.iter().find(is_meant);
    match (largest.or_else(|| sources().find(|path| is_named(paths::stem(path)))), category) {
        (Some(path), _) => {
            let typed = non_empty(finder.project.as_typed(path));
            format!("libdoc generate {}", shell_word(typed.as_deref().unwrap_or(".")))
        }
        (_, Some(category)) => format!("libdoc generate --category {}", shell_word(&category.name)),
        _ if words.iter().any(|word| matches!(&**word, "update" | "refresh" | "stale")) => "libdoc update".to_owned(),
        _ => "libdoc generate --all".to_owned(),
    }
}
