//! Suggests a command for a request that names no file.

use crate::source::paths::shell_word;
use itertools::Itertools;

use crate::source::{TargetFinder, paths};

pub fn likely_command(finder: &TargetFinder, request: &str) -> String {
    let words = crate::query::search::words(request);
    if words.first().is_some_and(|word| matches!(&**word, "what" | "who" | "where" | "which" | "how" | "why")) {
        let asked =
            words.iter().skip(1).filter(|word| !matches!(&***word, "do" | "does" | "is" | "are" | "the" | "calls"));
        return format!("libdoc search {}", asked.map(|word| shell_word(word)).collect::<Vec<_>>().join(" "));
    }
    let is_named = |name: &str| {
        let name = name.to_lowercase();
        words.iter().any(|word| {
            word.trim_end_matches('s') == name.trim_end_matches('s')
                && !matches!(&**word, "docs" | "doc" | "documentation" | "update" | "generate")
        })
    };
    let sources = || finder.inventory.sources().map(|file| file.path.as_str());
    let mut folders = sources()
        .flat_map(paths::ancestors)
        .filter(|it| !it.is_empty() && is_named(paths::file_name(it)))
        .unique()
        .collect_vec();
    folders
        .sort_by_key(|folder| std::cmp::Reverse(sources().filter(|path| paths::below(folder, path).is_some()).count()));
    let category = finder
        .project
        .settings
        .categories
        .iter()
        .find(|it| it.name.split(' ').any(|word| word.len() > 3 && is_named(word)));
    match (folders.first().copied().or_else(|| sources().find(|path| is_named(paths::stem(path)))), category) {
        (Some(path), _) => format!(
            "libdoc generate {}",
            shell_word(Some(finder.project.as_typed(path)).filter(|it| !it.is_empty()).as_deref().unwrap_or("."))
        ),
        (_, Some(category)) => format!("libdoc generate --category {}", shell_word(&category.name)),
        _ if words.iter().any(|word| matches!(&**word, "update" | "refresh" | "stale")) => "libdoc update".to_owned(),
        _ => "libdoc generate --all".to_owned(),
    }
}
