//! A call tree as a nested list, in which one more call changes no other line.

use crate::page::prelude::*;
use crate::query::routes::{choice, through};

pub fn draw(link: &Linker, tree: &[CallNode]) -> String {
    lines(link, tree, &tree[0]).join("\n")
}

fn lines(link: &Linker, tree: &[CallNode], node: &CallNode) -> Vec<String> {
    let names = chain([&node.function], &node.alternatives).map(|function| code(&link.qualified(*function)));
    let mut title = optional(!node.alternatives.is_empty(), "one of ") + &abridged(names, 2);
    title.extend(chain(remarks(&node.site).as_deref(), node.is_cut.then_some(" …")));
    let omitted = (node.omitted > 0).then(|| "- and more".to_owned());
    let unknown = non_empty(abridged(node.unknown.iter().map(|callee| short_code(callee, 40)), 3));
    let unknown = unknown.map(|callees| format!("- {callees} (target unknown)"));
    let below =
        chain!(node.children.iter().map(|&child| lines(link, tree, &tree[child])).dedup().flatten(), omitted, unknown);
    once(format!("- {title}")).chain(below.map(|line| format!("  {line}"))).collect()
}

fn remarks(site: &CallSite) -> Option<String> {
    let (branches, remark) = (&site.conditions.branches, |applies: bool, text: &str| applies.then(|| text.to_owned()));
    let pattern =
        branches.iter().find_map(|branch| if let Branch::Case { pattern, .. } = branch { Some(pattern) } else { None });
    let remarks = chain!(
        remark(site.is_passed, "passed on"),
        remark(site.has_other_targets, "one possible target"),
        site.route.through.as_ref().map(|way| format!("possibly, through {}", escape(&through(way)))),
        site.route.choice.as_ref().and_then(choice).map(|choice| format!("when {}", long_code(&choice))),
        site.nested_in.map(|function| format!("in {}", code(function))),
        remark(site.is_in_loop, "in a loop"),
        remark(branches.iter().any(|branch| matches!(branch, Branch::Handler(_))), "after an exception"),
        pattern.map(|pattern| format!("case {}", long_code(pattern))),
        site.conditions.conjunction(..).map(|tests| format!("if {}", long_code(&tests))),
        remark(site.is_in_several_branches, "in several branches"),
    )
    .join(", ");
    (!remarks.is_empty()).then(|| format!(" ({remarks})"))
}
