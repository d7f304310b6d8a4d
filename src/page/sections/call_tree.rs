//! A call tree as text.

use crate::page::prelude::*;
use crate::query::routes::{choice, through};

pub fn draw(link: &Linker, tree: &[CallNode]) -> String {
    lines(link, tree, &tree[0]).join("\n")
}

fn lines(link: &Linker, tree: &[CallNode], node: &CallNode) -> Vec<String> {
    let names = chain([&node.function], &node.alternatives).map(|function| link.qualified(*function));
    let mut title = optional(!node.alternatives.is_empty(), "one of ") + &abridged(names, 2);
    title.extend(chain(remarks(&node.site).as_deref(), node.is_cut.then_some(" …")));
    let omitted = (node.omitted > 0).then(|| vec![format!("and {} more", node.omitted)]);
    let unknown = non_empty(abridged(node.unknown.iter().map(|callee| shortened(callee, 40)), 3));
    let unknown = unknown.map(|callees| vec![format!("{callees}  [target unknown]")]);
    let children =
        chain!(node.children.iter().map(|&child| lines(link, tree, &tree[child])), omitted, unknown).collect_vec();
    let mut drawn = vec![title];
    for (child, number) in children.iter().zip(1..) {
        let (branch, stem) = if number == children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        drawn.extend(
            child.iter().enumerate().map(|(at, line)| format!("{}{line}", if at == 0 { branch } else { stem })),
        );
    }
    drawn
}

fn remarks(site: &CallSite) -> Option<String> {
    let (branches, remark) = (&site.conditions.branches, |applies: bool, text: &str| applies.then(|| text.to_owned()));
    let pattern =
        branches.iter().find_map(|branch| if let Branch::Case { pattern, .. } = branch { Some(pattern) } else { None });
    let remarks = chain!(
        remark(site.is_passed, "passed on"),
        remark(site.has_other_targets, "one possible target"),
        site.route.through.as_ref().map(|way| format!("possibly, through {}", through(way))),
        site.route.choice.as_ref().and_then(choice).map(|choice| format!("when {}", shortened(&choice, 70))),
        site.nested_in.map(|function| format!("in {function}")),
        remark(site.is_in_loop, "in a loop"),
        remark(branches.iter().any(|branch| matches!(branch, Branch::Handler(_))), "after an exception"),
        pattern.map(|pattern| format!("case {}", shortened(pattern, 50))),
        site.conditions.conjunction(0).map(|tests| format!("if {}", shortened(&tests, 90))),
        remark(site.is_in_several_branches, "in several branches"),
    )
    .join(", ");
    (!remarks.is_empty()).then(|| format!("  [{remarks}]"))
}
