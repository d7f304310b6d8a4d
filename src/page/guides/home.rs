//! `README.md` at the top of the Library: what the repository is, and where to begin.

use super::folder::{Contents, contents};
use super::packages::packages;
use super::reading::{entry_points, learning_path};
use super::{LLMS, README, described};
use crate::index::FileId;
use crate::page::markdown::{code, inline};
use crate::page::parts::{List, Table, counted};
use crate::page::sections::command;
use crate::page::{Catalog, Linker, config_reference, sharding_report};
use crate::settings::{Group, Settings};
use serde::Serialize;

const MOST_ENTRY_POINTS: usize = 6;

#[derive(Serialize)]
pub struct HomeView {
    title: String,
    description: Option<String>,
    coverage: String,
    references: Option<String>,
    reading_order: Vec<GroupView>,
    learning_path: Vec<String>,
    diagram: Option<String>,
    diagram_caption: String,
    packages: Option<Table>,
    entry_points: Option<Table>,
    categories: Vec<GroupView>,
    #[serde(flatten)]
    contents: Contents,
}

#[derive(Serialize)]
struct GroupView {
    title: String,
    description: Option<String>,
    modules: Option<List>,
}

pub fn build(catalog: &Catalog, settings: &Settings) -> HomeView {
    let (index, link) = (catalog.index, Linker::new(catalog, README));
    let programs = entry_points(catalog);
    let packages = packages(&link);
    let references =
        [(config_reference::PAGE, "Configuration reference"), (sharding_report::PAGE, "Sharding"), (LLMS, LLMS)];
    let references: Vec<String> = references
        .into_iter()
        .filter(|(page, _)| catalog.pages.contains(page))
        .map(|(page, title)| format!("[{title}]({page})"))
        .collect();
    let stage =
        |(stage, number): (&Group, usize)| group(&link, stage, format!("Stage {number}: {}", inline(&stage.name)));
    let category = |category: &Group| {
        let priority = category.priority.map(|it| format!(" (priority {it})")).unwrap_or_default();
        group(&link, category, format!("{}{priority}", inline(&category.name)))
    };
    let described_in = |(text, path): &(String, String)| format!("{} ({})", inline(text), link.file(path));
    let top_folder = || index[*catalog.listed_modules().first()?].path.split('/').next();
    HomeView {
        title: catalog.title(),
        description: index
            .about
            .description
            .as_ref()
            .map(described_in)
            .or_else(|| catalog.folder_purpose(top_folder()?)),
        coverage: coverage(catalog),
        references: (!references.is_empty()).then(|| references.join(" · ")),
        reading_order: settings.reading_order.iter().zip(1..).map(stage).collect(),
        learning_path: learning_path(&link, &programs),
        diagram: packages.diagram,
        diagram_caption: packages.caption,
        packages: packages.table,
        entry_points: entry_table(&link, programs),
        categories: settings.categories.iter().map(category).collect(),
        contents: contents(&link, ""),
    }
}

fn coverage(catalog: &Catalog) -> String {
    let modules = || catalog.listed_modules().iter().filter(|&&file| !catalog.index[file].is_test);
    let (total, with_page) = (modules().count(), modules().filter(|&&file| catalog.has_page(file)).count());
    let percent = (100 * with_page).checked_div(total).unwrap_or(100);
    format!("**Documented:** {with_page} of {} ({percent}%), tests aside.", counted(total, "module"))
}

fn group(link: &Linker, group: &Group, title: String) -> GroupView {
    let (catalog, index) = (link.catalog, link.catalog.index);
    let mut members: Vec<(usize, FileId)> = catalog
        .listed_modules()
        .iter()
        .filter_map(|&file| Some((group.position_of(&index[file].path)?, file)))
        .collect();
    members.sort_unstable();
    let line = |(_, file): (usize, FileId)| {
        let remark = if catalog.has_page(file) { "" } else { " (no page yet)" };
        described(format!("{}{remark}", link.module(file)), catalog.one_line(file))
    };
    GroupView {
        title,
        description: group.description.as_deref().map(inline),
        modules: List::new(members.into_iter().map(line), 12),
    }
}

/// The main ones first. The rest stand by path, so that their ranks change nothing.
fn entry_table(link: &Linker, mut programs: Vec<FileId>) -> Option<Table> {
    let index = link.catalog.index;
    programs.get_mut(MOST_ENTRY_POINTS..).into_iter().for_each(<[FileId]>::sort_unstable);
    let row = |file: FileId| {
        let installed = index.outside.console_scripts.get(&file).into_iter().flatten().map(|it| it.command.clone());
        let commands: Vec<String> = installed.chain(command(index, file)).map(|it| code(&it)).collect();
        [link.module(file), commands.join("<br>"), link.catalog.one_line(file).to_owned()]
    };
    Table::new(["Module", "Command", "Purpose"], programs.into_iter().map(row).collect(), MOST_ENTRY_POINTS)
}
