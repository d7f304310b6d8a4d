//! Diagrams as SVG, drawn when the site is built so that they need no script.

use super::addresses::data_address;
use super::html::escape;
use crate::prelude::*;
use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, RankDir};
use std::fmt::Write;

const CHARACTER_WIDTH: f64 = 7.8;
const NODE_HEIGHT: f64 = 32.0;
const MARGIN: f64 = 6.0;
/// Layout takes more than linear time.
const LONGEST_SOURCE: usize = 8000;

pub struct Node {
    pub label: String,
    pub href: Option<String>,
    pub is_current: bool,
}

/// Boxes and arrows, in the site's colours and with links.
#[derive(Default)]
pub struct Flowchart {
    pub nodes: Vec<Node>,
    /// Each arrow's start node, its end node, and whether it points both ways.
    pub arrows: Vec<(usize, usize, bool)>,
}

impl Flowchart {
    /// Parses the small subset of Mermaid that libdoc itself writes.
    fn parse(source: &str, rewrite_link: &dyn Fn(&str) -> Option<String>) -> Option<Flowchart> {
        let mut chart = Flowchart::default();
        let mut lines = source.lines().map(str::trim);
        lines.next().filter(|first| *first == "flowchart LR")?;
        for line in lines {
            let id = |name: &str| name.strip_prefix('n')?.parse().ok().filter(|&id: &usize| id < chart.nodes.len());
            match line.split(' ').collect_vec()[..] {
                [from, sign @ ("-->" | "<-->"), to] if from != to => {
                    chart.arrows.push((id(from)?, id(to)?, sign == "<-->"))
                }
                ["click", node, target] => {
                    let node = id(node)?;
                    chart.nodes[node].href = rewrite_link(target.trim_matches('"'));
                }
                _ => {
                    let label = line.strip_prefix(&format!("n{}[\"", chart.nodes.len()))?.strip_suffix("\"]")?;
                    chart.nodes.push(Node { label: with_characters(label), href: None, is_current: false });
                }
            }
        }
        Some(chart)
    }

    pub fn draw(&self, title: &str) -> Option<String> {
        let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
        for (id, node) in self.nodes.iter().enumerate() {
            let width = node.label.chars().count() as f64 * CHARACTER_WIDTH + 24.0;
            graph.set_node(id.to_string(), Some(NodeLabel { width, height: NODE_HEIGHT, ..NodeLabel::default() }));
        }
        for (from, to, _) in &self.arrows {
            graph.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
        }
        let options = LayoutOptions {
            rankdir: RankDir::LR,
            nodesep: 10.0,
            ranksep: 48.0,
            edgesep: 10.0,
            marginx: MARGIN,
            marginy: MARGIN,
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));
        let (mut shapes, mut width, mut height) = (String::new(), 0.0f64, 0.0f64);
        let frame = |id: usize| graph.node(&id.to_string()).and_then(|label| Some((label.x?, label.y?, label.width)));
        for &(from, to, is_mutual) in &self.arrows {
            let mut points: Vec<(f64, f64)> = graph
                .edge(&from.to_string(), &to.to_string(), None)?
                .points
                .iter()
                .map(|point| (point.x, point.y))
                .collect();
            // Attach arrows to the boxes' sides, since dagre's straight line to a centre may cross other boxes.
            let ((x1, y1, w1), (x2, y2, w2)) = (frame(from)?, frame(to)?);
            let (way, between) = ((x2 - x1).signum(), points.get(1..points.len().checked_sub(1)?)?);
            let (first, last) = (between.first()?.0, between.last()?.0);
            let leaving = [(x1 + way * w1 / 2.0, y1), (first - way * 12.0, y1)];
            let arriving = [(last + way * 8.0, y2), (x2 - way * w2 / 2.0, y2)];
            points = [&leaving, between.get(1..between.len() - 1).unwrap_or_default(), &arriving].concat();
            points.iter().for_each(|(x, y)| (width, height) = (width.max(x + MARGIN), height.max(y + MARGIN)));
            let back = if is_mutual { " marker-start=\"url(#arrow)\"" } else { "" };
            let path = curve(&points)?;
            shapes += &format!(
                "<path class=\"edge\" data-ends=\"{from} {to}\" d=\"{path}\" marker-end=\"url(#arrow)\"{back}/>"
            );
        }
        for (id, node) in self.nodes.iter().enumerate() {
            let (x, y, box_width) = frame(id)?;
            (width, height) = (width.max(x + box_width / 2.0 + MARGIN), height.max(y + NODE_HEIGHT / 2.0 + MARGIN));
            let shape = format!(
                "<g class=\"node{}\" data-id=\"{id}\"><rect x=\"{:.1}\" y=\"{:.1}\" width=\"{box_width:.1}\" height=\"{NODE_HEIGHT}\" rx=\"6\"/><text x=\"{x:.1}\" y=\"{y:.1}\">{}</text></g>",
                if node.is_current { " current" } else { "" },
                x - box_width / 2.0,
                y - NODE_HEIGHT / 2.0,
                escape(&node.label)
            );
            let linked = node.href.as_ref().map(|href| format!("<a href=\"{}\">{shape}</a>", escape(href)));
            shapes += &linked.unwrap_or(shape);
        }
        Some(format!(
            "<figure class=\"diagram\"><svg viewBox=\"0 0 {width:.0} {height:.0}\" style=\"width:{width:.0}px;min-width:{:.0}px\" role=\"group\" aria-label=\"{}\"><marker id=\"arrow\" viewBox=\"0 0 10 10\" refX=\"9\" refY=\"5\" markerWidth=\"8\" markerHeight=\"8\" markerUnits=\"userSpaceOnUse\" orient=\"auto-start-reverse\"><path d=\"M0 0L10 5L0 10z\"/></marker>{shapes}</svg></figure>",
            width * 0.7,
            escape(title)
        ))
    }
}

/// A smooth path from the first point to the last, with the others as control points.
fn curve(points: &[(f64, f64)]) -> Option<String> {
    let (first, last) = (points.first()?, points.last()?);
    let mut path = format!("M{:.1} {:.1}", first.0, first.1);
    for pair in points[1..].windows(2) {
        let end = if pair[1] == *last { *last } else { ((pair[0].0 + pair[1].0) / 2.0, (pair[0].1 + pair[1].1) / 2.0) };
        write!(path, "Q{:.1} {:.1} {:.1} {:.1}", pair[0].0, pair[0].1, end.0, end.1).ok()?;
    }
    Some(if points.len() == 2 { format!("{path}L{:.1} {:.1}", last.0, last.1) } else { path })
}

/// Turns Mermaid's `#60;` back into a character.
fn with_characters(label: &str) -> String {
    let mut parts = label.split('#');
    let first = parts.next().unwrap_or_default().to_owned();
    let decoded = |part: &str| {
        let (number, rest) = part.split_once(';')?;
        Some(format!("{}{rest}", char::from_u32(number.parse().ok()?)?))
    };
    parts.fold(first, |text, part| text + &decoded(part).unwrap_or_else(|| format!("#{part}")))
}

/// Renders Mermaid `source` as HTML. None if it cannot be drawn.
pub fn mermaid(source: &str, rewrite_link: &dyn Fn(&str) -> Option<String>) -> Option<String> {
    if source.len() > LONGEST_SOURCE {
        return None;
    }
    let own = Flowchart::parse(source, rewrite_link).and_then(|chart| chart.draw("Dependencies"));
    own.or_else(|| written_by_hand(source))
}

/// Renders a diagram from a note as an `<img>`, in which nothing can run or load.
fn written_by_hand(source: &str) -> Option<String> {
    // Given a real font, the renderer would copy it into the user's home, and the site would differ by machine.
    const NO_FONT: &str = "libdoc-unmeasured";
    let mut options = mermaid_rs_renderer::RenderOptions::default();
    options.theme.font_family = NO_FONT.to_owned();
    let svg = std::panic::catch_unwind(|| mermaid_rs_renderer::render_strict(source, options)).ok()?.ok()?;
    let address = data_address("image/svg+xml", svg.replace(NO_FONT, "sans-serif").as_bytes());
    Some(format!("<figure class=\"diagram picture\"><img src=\"{address}\" alt=\"{}\"></figure>", escape(source)))
}
