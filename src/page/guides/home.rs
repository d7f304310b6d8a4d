//! `README.md` at the top of the Library: what the repository is, and where to begin.

use super::folder::{Contents, contents, describe, module_line};
use super::packages;
use crate::facts::guides::{GroupFacts, HomeFacts, MAIN_ENTRY_POINTS, ModuleSummary, ReadingStep, Reason};
use crate::page::prelude::*;

const REFERENCES: [(&str, &str); 3] =
    [(CONFIG_REFERENCE, "Configuration reference"), (SHARDING_REPORT, "Sharding"), (LLMS, LLMS)];

#[derive(Serialize)]
pub struct View {
    title: String,
    description: Option<String>,
    coverage: String,
    references: Option<String>,
    reading_order: Vec<GroupView>,
    learning_path: Vec<String>,
    #[serde(flatten)]
    packages: packages::View,
    entry_points: Option<Table>,
    public_names: Option<List>,
    routes: Option<Table>,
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

pub fn home(link: &Linker, facts: &HomeFacts) -> View {
    let references = REFERENCES.into_iter().filter(|(page, _)| link.catalog.pages.contains(page));
    let group = |group: &GroupFacts, title: String| {
        let modules = group.modules.iter().map(|summary| module_line(link, link.label(summary.module.path), summary));
        GroupView { title, description: group.description.map(inline), modules: List::new(modules, 12) }
    };
    let stage = |(stage, number): (&GroupFacts, usize)| group(stage, format!("Stage {number}: {}", inline(stage.name)));
    let category = |category: &GroupFacts| {
        group(category, inline(category.name) + &bracketed(category.priority.map(|rank| format!("priority {rank}"))))
    };
    let entry_point = |(summary, commands): &(ModuleSummary, Vec<String>)| {
        let path = summary.module.path;
        let distinct = paths::distinct_end(path, facts.entry_points.iter().map(|(other, _)| other.module.path));
        let label = std::cmp::max_by_key(link.label(path), distinct, |label| label.len());
        [link.module_as(label, summary.module), codes(commands).join("<br>"), describe(summary).unwrap_or_default()]
    };
    let description =
        facts.about.description.as_ref().map(|(text, path)| format!("{} ({})", inline(text), link.file(path)));
    let (total, documented) =
        (facts.modules.len(), facts.modules.iter().filter(|&&module| link.has_page(module)).count());
    let percent = (100 * documented).checked_div(total).unwrap_or(100);
    // Any two branches that add modules would conflict over a count.
    let share = if documented == total {
        "every module".to_owned()
    } else {
        format!("{documented} of {}", counted(total, "module"))
    };
    let entry_points = facts.entry_points.iter().map(entry_point);
    View {
        title: inline(facts.about.title()),
        description: description.or_else(|| facts.top_purpose.as_deref().map(brief)),
        coverage: format!("**Documented:** {share} ({percent}%), tests aside."),
        references: non_empty(references.map(|(page, title)| format!("[{title}]({page})")).join(" · ")),
        reading_order: facts.reading_order.iter().zip(1..).map(stage).collect(),
        learning_path: facts.learning_path.iter().zip(1..).map(|(step, at)| reading_step(link, step, at)).collect(),
        packages: packages::view(link, &facts.packages),
        entry_points: Table::new(["Module", "Command", "Purpose"], entry_points, MAIN_ENTRY_POINTS),
        public_names: List::new(
            facts.public_names.iter().filter_map(|(package, names)| offered(link, *package, names)),
            6,
        ),
        routes: crate::page::entries::routes::table(link, &facts.routes, 12),
        categories: facts.categories.iter().map(category).collect(),
        contents: contents(link, &facts.contents),
    }
}

fn offered(link: &Linker, package: ModuleName, names: &[Reexport]) -> Option<String> {
    let name = |Reexport { name, target, .. }: &Reexport| {
        target.map_or_else(|| code(name), |it| code_link(name, &link.target(it)))
    };
    Some(format!("{} offers {}", link.module_as(package.name, package), open_list(names.iter().map(name), 8)?))
}

fn reading_step(link: &Linker, ReadingStep { summary, reason }: &ReadingStep, number: usize) -> String {
    let reason = match reason {
        Reason::Program { command, is_launched } => {
            let launched = optional(*is_launched, ", which the repository's scripts launch");
            format!("An entry point{launched}: {}", code(command))
        }
        Reason::TopOfPackage => format!("The top of {}, which its users import", code(summary.module.name)),
        Reason::NotImported => "No other module imports it, so reading can start here".to_owned(),
        Reason::Called { module, caller, callee, is_certain } => {
            let caller = caller.map_or_else(|| code(link.label(module.path)), |caller| link.symbol(caller));
            format!("{caller} {} its {}", if *is_certain { "calls" } else { "may call" }, code(callee.name))
        }
        Reason::Imported(user) if user.names.is_empty() => {
            format!("{} {} it", code(link.label(user.module.path)), import_verb(user))
        }
        Reason::Imported(user) => {
            format!("{} uses its {}", code(link.label(user.module.path)), first_few(codes(user.names), 2))
        }
    };
    let purpose = describe(summary).map(|text| text + "<br>").unwrap_or_default();
    format!("{number}. {}: {purpose}*Why:* {reason}.", link.module_by_path(summary.module))
}
