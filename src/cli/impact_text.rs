//! The impact of a change in words, for a terminal and for a pull request.

use crate::impact::{Impact, Step};
use crate::markdown::{code, fenced, inline, shortened};
use crate::model::Difference;
use crate::page::parts::{abridged, counted, listed};
use crate::prelude::*;

/// The first line of a comment, by which the action finds it again.
const COMMENT_MARKER: &str = "<!-- libdoc:impact -->";
const MOST_IN_TERMINAL: usize = 20;
const MOST_IN_COMMENT: usize = 8;
const MOST_FILES: usize = 40;
const MOST_STEPS: usize = 5;
const LONGEST_NAME: usize = 120;

/// Writes a name or a phrase, as Markdown or as it is.
type Style = fn(&str) -> String;

struct Section {
    title: String,
    items: Vec<String>,
}

fn chain_text(steps: &[Step], style: Style, prose: Style) -> String {
    let name = |step: &Step| step.symbol.as_deref().map_or_else(|| style(&step.path), style);
    let link = |pair: &[Step]| format!("{} {}", pair[0].how.map_or("", |how| how.phrase()), name(&pair[1]));
    let mut links = steps.windows(2).map(link).collect_vec();
    if links.len() > MOST_STEPS {
        links.splice(2..links.len() - (MOST_STEPS - 3), ["…".to_owned()]);
    }
    let cause = steps.last().and_then(|step| step.because.as_deref()).map(prose);
    non_empty(links.into_iter().chain(cause).join(" → ")).unwrap_or_else(|| "changed".to_owned())
}

fn sections(impact: &Impact, style: Style, prose: Style) -> Vec<Section> {
    let place = |path: &str, line: Option<u32>, symbol: &Option<String>| {
        let name = symbol.as_deref().map_or("top level".to_owned(), style);
        format!("{name} in {}", style(&format!("{path}{}", prefixed(":", line))))
    };
    let changed = impact.changed.iter().map(|it| {
        let remark = match it.change {
            Difference::Added => " (new)",
            Difference::Removed => " (removed)",
            Difference::Documentation => " (documentation only)",
            Difference::Code => "",
        };
        place(&it.path, it.line, &it.symbol) + remark
    });
    let affected = impact
        .affected
        .iter()
        .map(|it| format!("{}: {}", place(&it.path, it.line, &it.symbol), chain_text(&it.chain, style, prose)));
    let with_chain = |path: &String| format!("{}: {}", style(path), chain_text(&impact.chains[path], style, prose));
    let by_cause = grouped(impact.configs.iter().map(|it| (&it.because, style(&it.label))));
    let configs =
        |(because, files): (&String, Vec<String>)| format!("{}: {}", abridged(files, MOST_FILES), prose(because));
    let section = |title: &str, items: Vec<String>| Section { title: format!("{title} ({})", items.len()), items };
    let sections = [
        section("Changed", changed.collect()),
        section("Changed keys", impact.keys.iter().map(|key| style(key)).collect()),
        section("Reached from", affected.collect()),
        section("Entry points", impact.entry_points.iter().map(with_chain).collect()),
        Section {
            title: format!("Configurations ({})", impact.configs.len()),
            items: by_cause.into_iter().map(configs).collect(),
        },
        section("Pages", impact.pages.iter().map(|page| style(page)).collect()),
        Section {
            title: format!("Tests to run ({} of {})", impact.tests.len(), counted(impact.test_files, "file")),
            items: impact.tests.iter().map(with_chain).collect(),
        },
        section(
            "Changed files that no code is known to read",
            impact.unread_files.iter().map(|path| style(path)).collect(),
        ),
    ];
    sections.into_iter().filter(|section| !section.items.is_empty()).collect()
}

fn summary(impact: &Impact) -> String {
    let count = |count: usize, noun: &str| (count > 0).then(|| counted(count, noun));
    let Some(changes) =
        non_empty(listed(chain(count(impact.changed.len(), "definition"), count(impact.keys.len(), "key"))))
    else {
        let tests = count(impact.tests.len(), "test file").map(|tests| format!(" Other files may affect {tests}."));
        return format!("No code and no configuration key changed.{}", tests.unwrap_or_default());
    };
    let reached = [
        (impact.entry_points.len(), "entry point"),
        (impact.configs.len(), "configuration"),
        (impact.tests.len(), "test file"),
    ];
    let reached = non_empty(listed(reached.into_iter().filter_map(|(number, noun)| count(number, noun))));
    let reach = reached
        .map_or("No entry point or test is known to reach that".to_owned(), |it| format!("That can affect {it}"));
    format!("{changes} changed. {reach}.")
}

fn first_items(section: &Section, limit: usize) -> impl Iterator<Item = String> {
    let more = (section.items.len() > limit).then(|| format!("and {} more", section.items.len() - limit));
    section.items.iter().take(limit).cloned().chain(more)
}

/// With every item, and the summary first.
pub fn whole_text(impact: &Impact) -> String {
    let sections = sections(impact, str::to_owned, str::to_owned);
    let blocks = sections.iter().map(|it| format!("{}\n    {}", it.title, it.items.join("\n    ")));
    chain([summary(impact)], blocks).join("\n\n")
}

pub fn text(impact: &Impact) -> String {
    let sections = sections(impact, str::to_owned, str::to_owned);
    let mut blocks =
        sections.iter().map(|it| format!("{}\n    {}\n\n", it.title, first_items(it, MOST_IN_TERMINAL).join("\n    ")));
    let is_cut = sections.iter().any(|section| section.items.len() > MOST_IN_TERMINAL);
    blocks.join("")
        + &summary(impact)
        + &optional(is_cut, " --format json lists everything, and --tests every test file.")
}

pub fn markdown(impact: &Impact) -> String {
    let sections = sections(impact, |name| code(&shortened(name, LONGEST_NAME)), inline);
    let folded = |section: &Section| {
        let items = first_items(section, MOST_IN_COMMENT).map(|item| format!("- {item}")).join("\n");
        format!("<details><summary>{}</summary>\n\n{items}\n\n</details>", section.title)
    };
    let command = (impact.tests.len() > MOST_IN_COMMENT).then(|| fenced("sh", "libdoc impact BASE...HEAD --tests"));
    let command = command.map(|command| format!("To list every test file:\n\n{command}"));
    let head = format!("{COMMENT_MARKER}\n### Impact of this change\n\n{}", summary(impact));
    chain!([head], sections.iter().map(folded), command).join("\n\n")
}
