//! What the repository is, and where to begin.

use super::listing::{FolderFacts, Listing, ModuleSummary};
use super::packages::{PackageFacts, packages};
use super::reading::{ReadingStep, learning_path, programs};
use crate::facts::language::run_command;
use crate::facts::prelude::*;
use crate::facts::{Reexport, RouteFacts};
use crate::index::About;
use crate::index::exports::{Audience, audience};
use crate::settings::{Group, Settings};

/// How many entry points are ranked. The rest follow by path, so that their ranks change no page.
pub const MAIN_ENTRY_POINTS: usize = 6;

#[derive(Serialize)]
pub struct HomeFacts<'c> {
    pub about: &'c About,
    /// The purpose of the first top-level folder, for a repository that does not describe itself.
    pub top_purpose: Option<String>,
    /// The listed modules, tests aside.
    pub modules: Vec<ModuleName<'c>>,
    pub reading_order: Vec<GroupFacts<'c>>,
    pub categories: Vec<GroupFacts<'c>>,
    pub learning_path: Vec<ReadingStep<'c>>,
    pub packages: Vec<PackageFacts<'c>>,
    /// Each program with the commands that start it.
    pub entry_points: Vec<(ModuleSummary<'c>, Vec<String>)>,
    /// Each top-level package with the names that it offers from its modules.
    pub public_names: Vec<(ModuleName<'c>, Vec<Reexport<'c>>)>,
    pub routes: Vec<RouteFacts<'c>>,
    pub contents: FolderFacts<'c>,
}

/// A category or a stage of the reading order, from the settings.
#[derive(Serialize)]
pub struct GroupFacts<'c> {
    pub name: &'c str,
    pub description: Option<&'c str>,
    pub priority: Option<u32>,
    pub modules: Vec<ModuleSummary<'c>>,
}

impl<'c> HomeFacts<'c> {
    pub fn new(listing: &Listing<'c>, settings: &'c Settings) -> Self {
        let (code, index) = (listing.code, &listing.code.index);
        let group = |group: &'c Group| {
            let members = listing.files.iter().filter_map(|&file| Some((group.position_of(&index[file].path)?, file)));
            let modules = members.sorted().map(|(_, file)| listing.summary(file)).collect();
            let Group { name, description, priority, .. } = group;
            GroupFacts { name, description: description.as_deref(), priority: *priority, modules }
        };
        let entry_point = |file: FileId| {
            let installed =
                index.mentions.console_scripts.get(&file).into_iter().flatten().map(|script| script.command.clone());
            (listing.summary(file), installed.chain(run_command(code, file)).collect())
        };
        let mut programs = programs(listing);
        let learning_path = learning_path(listing, &programs);
        programs.get_mut(MAIN_ENTRY_POINTS..).into_iter().for_each(<[FileId]>::sort_unstable);
        let top_folder = listing.files.first().and_then(|&file| index[file].path.split('/').next());
        let is_top =
            |&file: &FileId| !index[file].name.contains(['.', ':']) && audience(index, file) == Audience::Importers;
        HomeFacts {
            public_names: listing
                .without_tests()
                .filter(is_top)
                .map(|it| (code.module_name(it), Reexport::all(code, it)))
                .collect(),
            routes: index.routes().all.iter().map(|route| RouteFacts::new(code, route)).collect(),
            about: &index.about,
            top_purpose: top_folder.and_then(|folder| listing.folder_purpose(folder)),
            modules: code.module_names(listing.without_tests()),
            reading_order: settings.reading_order.iter().map(group).collect(),
            categories: settings.categories.iter().map(group).collect(),
            learning_path,
            packages: packages(listing),
            entry_points: programs.into_iter().map(entry_point).collect(),
            contents: listing.folder(""),
        }
    }
}
