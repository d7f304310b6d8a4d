//! The table of the repository's packages, and a diagram of how they depend on each other.

use crate::facts::guides::PackageFacts;
use crate::page::prelude::*;

const MOST_NODES: usize = 12;
const MOST_ARROWS_A_NODE: usize = 2;

#[derive(Serialize)]
pub struct View {
    diagram: Option<String>,
    diagram_caption: String,
    packages: Option<Table>,
}

pub fn view(link: &Linker, all: &[PackageFacts]) -> View {
    let row = |PackageFacts { path, summary, uses, .. }: &PackageFacts| {
        let uses = sentence_list(uses.keys().map(|&other| link.folder(label(all, other), all[other].path)), 4);
        let purpose = super::folder::mention_folder(link, summary).unwrap_or_default();
        [link.folder(&folder_label(path), path), purpose, uses.unwrap_or_default()]
    };
    let by_size =
        all.iter().filter(|package| package.is_folder).sorted_by_key(|package| Reverse(package.modules.len().ilog2()));
    let (drawn, noun) = (drawn_nodes(all), if by_size.len() == 0 { "module" } else { "package" });
    let selection =
        optional(drawn.len() < all.len(), format!(" Only the largest and most connected {noun}s are drawn."));
    View {
        diagram: diagram(link, all, &drawn),
        diagram_caption: format!(
            "An arrow leads from a {noun} to one that it imports from. Each shows its {MOST_ARROWS_A_NODE} main dependencies at most.{selection}"
        ),
        packages: Table::new(["Package", "Purpose", "Imports from"], by_size.map(row), MOST_NODES),
    }
}

/// The shortest end of a package's path that no other package has.
fn label<'c>(all: &[PackageFacts<'c>], at: usize) -> &'c str {
    let path = all[at].path;
    let is_unique =
        |end: &&str| all.iter().filter(|package| paths::without_end(package.path, end).is_some()).count() == 1;
    let mut ends = path.rmatch_indices('/').map(|(slash, _)| &path[slash + 1..]);
    ends.find(is_unique).unwrap_or(if path.is_empty() { "(top level)" } else { path })
}

fn drawn_nodes(all: &[PackageFacts]) -> Vec<usize> {
    let mut weights = vec![0; all.len()];
    for (at, package) in all.iter().enumerate() {
        for (&other, &count) in &package.uses {
            weights[at] += count;
            weights[other] += count;
        }
    }
    let connected = (0..all.len()).filter(|&at| weights[at] > 0);
    let by_weight = connected.sorted_by_key(|&at| Reverse(usize::ilog2(weights[at]) + all[at].modules.len().ilog2()));
    by_weight.take(MOST_NODES).sorted().collect()
}

fn diagram(link: &Linker, all: &[PackageFacts], nodes: &[usize]) -> Option<String> {
    let arrows_from = |(from, &at): (usize, &usize)| {
        let uses = all[at].uses.iter();
        let used = uses.filter_map(|(other, count)| Some((Reverse(count.ilog2()), nodes.binary_search(other).ok()?)));
        used.sorted().take(MOST_ARROWS_A_NODE).map(move |(_, to)| (from, to))
    };
    let arrows = nodes.iter().enumerate().flat_map(arrows_from).sorted().collect_vec();
    let mut lines = vec!["flowchart LR".to_owned()];
    lines.extend(nodes.iter().enumerate().map(|(id, &at)| format!("  n{id}[\"{}\"]", mermaid_text(label(all, at)))));
    lines.extend(arrows.iter().filter_map(|&(from, to)| match arrows.contains(&(to, from)) {
        true => (from < to).then(|| format!("  n{from} <--> n{to}")),
        false => Some(format!("  n{from} --> n{to}")),
    }));
    // GitHub resolves no relative link in a diagram, and an absolute one would differ from fork to fork.
    for (id, package) in nodes.iter().map(|&at| &all[at]).enumerate().filter(|_| link.catalog.is_for_display) {
        let guide = Some(paths::join(package.path, README)).filter(|page| link.catalog.pages.contains(page));
        let target = match package.is_folder {
            true => guide.map(|page| link.page_target(&page)),
            false => Some(link.module_target(package.modules[0], None)),
        };
        lines.extend(target.map(|target| format!("  click n{id} \"{target}\"")));
    }
    (!arrows.is_empty()).then(|| fenced("mermaid", &lines.join("\n")))
}

/// Mermaid reads HTML and Markdown in a label, so all but plain characters are given by number.
fn mermaid_text(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " ./-()".contains(c) || (c == '_' && !text.contains("__"));
    text.chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", c as u32) }).collect()
}
