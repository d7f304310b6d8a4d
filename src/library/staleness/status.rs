//! Documentation coverage, and what to document next.

use crate::catalog::source_of;
use crate::library::Workspace;
use crate::library::staleness::check::Staleness;
use crate::page::parts::counted;
use crate::prelude::*;
use crate::settings::Group;

/// Counts of sources by the state of their page. Overviews are not counted.
#[derive(Default, Serialize)]
pub struct Tally {
    pub fresh: usize,
    pub stale: usize,
    pub missing: usize,
    pub unverified: usize,
}

#[derive(Serialize)]
pub struct Suggestion {
    pub source: String,
    pub reason: String,
}

/// The state of the sources that `is_counted` accepts.
pub fn tally(workspace: &Workspace, staleness: &Staleness, is_counted: impl Fn(&str) -> bool) -> Tally {
    let mut tally = Tally {
        missing: staleness.undocumented.iter().filter(|source| is_counted(source)).count(),
        ..Tally::default()
    };
    for page in workspace.stored.source_pages().filter(|page| source_of(page).is_some_and(&is_counted)) {
        match (staleness.outdated.contains(page), staleness.unverified.contains(page)) {
            (true, _) => tally.stale += 1,
            (_, true) => tally.unverified += 1,
            _ => tally.fresh += 1,
        }
    }
    tally
}

/// The sources without a page: by the priority of their category, then by how many modules import them.
pub fn suggestions(workspace: &Workspace, staleness: &Staleness) -> Vec<Suggestion> {
    let (index, categories) = (&staleness.inputs.codebase(workspace).index, &workspace.project.settings.categories);
    let rank = |source: &String| {
        let file = index.files.find(source)?;
        let category = categories.iter().position(|group| group.holds(source)).unwrap_or(usize::MAX);
        let importers = index.importer_count(file);
        let launchers = index.mentions.launchers.get(&file).map_or(0, |scripts| scripts.len());
        let named = |category: &Group| format!("in the category \"{}\"", category.name);
        let mut reasons = chain!(
            categories.get(category).map(named),
            (importers > 0).then(|| format!("imported by {}", counted(importers, "module"))),
            (launchers > 0).then(|| format!("launched by {}", counted(launchers, "script")))
        );
        let reason =
            non_empty(reasons.join(", ")).unwrap_or_else(|| counted(index.module(file).text.lines().count(), "line"));
        let order = (category, Reverse(importers + launchers), Reverse(index.module(file).exprs.len()));
        Some((order, Suggestion { source: source.clone(), reason }))
    };
    let ranked = staleness.undocumented.iter().filter_map(rank).sorted_by_key(|(order, _)| *order);
    ranked.map(|(_, suggestion)| suggestion).collect()
}
