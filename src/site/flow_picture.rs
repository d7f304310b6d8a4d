//! A data flow as SVG: its steps from top to bottom, in frames for their branches and loops.
//!
//! A value that the next step takes goes straight down. One that skips steps, as a residual does, goes round on the left.

use super::Site;
use super::addresses::{href, source_address};
use super::html::escape;
use crate::facts::{AroundKind, DataFlow, FlowStep};
use crate::page::data_flow::{opened_blocks, operation_text, output_text, shape_text};
use crate::prelude::*;
use unicode_width::UnicodeWidthStr;

const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 17.0;
/// In characters.
const LONGEST_LINE: usize = 50;
const LANE_WIDTH: f64 = 9.0;
const FRAME_GAP: f64 = 6.0;
/// From the left edge of the boxes to the arrows between them, and to the text beside those.
const ARROW_INSET: f64 = 16.0;
const LABEL_INSET: f64 = 28.0;
/// Of more steps than this on a page, only the longest flow is unfolded.
const MOST_UNFOLDED_STEPS: usize = 16;

/// A step, or a parameter that a step starts from.
struct Row<'f> {
    step: Option<&'f FlowStep<'f>>,
    /// Each with its CSS class.
    lines: Vec<(&'static str, String)>,
    /// The same for what comes out.
    output: Vec<(&'static str, String)>,
    /// The rows whose values it takes.
    takes: Vec<usize>,
}

pub fn figures(site: &Site, address: &str, flows: &[DataFlow]) -> String {
    let steps = flows.iter().map(|flow| flow.steps.len());
    let (are_few, longest) = (steps.clone().sum::<usize>() <= MOST_UNFOLDED_STEPS, steps.position_max());
    let figure = |(at, flow): (usize, &DataFlow)| {
        let source = source_address(flow.function.module.path);
        let link =
            |line: u32| site.items.contains_key(&source).then(|| href(address, &source, Some(&format!("L{line}"))));
        let has_shapes = flow.steps.iter().any(|step| shape_text(step).is_some());
        let remarks = chain(
            flow.is_cut.then(|| "Earlier steps are left out.".to_owned()),
            has_shapes.then(|| format!("Shapes recorded in {}.", escape(&flow.recordings.join(" and ")))),
        );
        format!(
            "<details class=\"flow\"{}><summary><code>{}</code></summary><figure class=\"diagram\">{}{}</figure></details>",
            optional(are_few || longest == Some(at), " open"),
            escape(flow.function.name),
            draw(flow, at, &link),
            non_empty(remarks.format(" ").to_string())
                .map(|text| format!("<figcaption>{text}</figcaption>"))
                .unwrap_or_default()
        )
    };
    flows.iter().enumerate().map(figure).collect()
}

/// Breaks at spaces, or within a word that is longer than a line. Later lines are indented.
fn wrapped(class: &'static str, text: &str) -> Vec<(&'static str, String)> {
    let mut lines = vec![String::new()];
    let pieces = text
        .split_inclusive([' ', '('])
        .flat_map(|word| word.chars().chunks(LONGEST_LINE - 4).into_iter().map(String::from_iter).collect_vec());
    for piece in pieces {
        match lines.last_mut().filter(|line| line.width() + piece.trim_end().width() <= LONGEST_LINE) {
            Some(line) => line.push_str(&piece),
            None => lines.push(format!("\u{a0}\u{a0}{piece}")),
        }
    }
    lines.into_iter().map(|line| (class, line.trim_end().to_owned())).collect()
}

/// The parameters that some step starts from, by the step above which they stand: the first that takes them, or else
/// the first of its outermost branch or loop.
fn parameters_by_step<'f>(flow: &'f DataFlow) -> IndexMap<usize, Vec<&'f str>> {
    let starts_anew = |&at: &usize| match flow.steps[at].around.first() {
        Some(outer) if at > 0 => {
            let is_same_block = flow.steps[at - 1].around.first().is_some_and(|other| other.block == outer.block);
            !is_same_block && !matches!(outer.kind, AroundKind::Otherwise | AroundKind::NextTest)
        }
        _ => true,
    };
    let main = flow.steps.iter().filter_map(|step| step.source.as_deref().filter(|it| step.parameters.contains(it)));
    grouped(main.unique().filter_map(|name| {
        let first = flow.steps.iter().position(|step| step.parameters.contains(&name))?;
        Some(((0..=first).rfind(starts_anew)?, name))
    }))
}

fn rows<'f>(flow: &'f DataFlow<'f>) -> Vec<Row<'f>> {
    let (mut rows, mut row_of_step, mut row_of_parameter) = (Vec::<Row>::new(), Vec::new(), FxHashMap::default());
    let mut parameters = parameters_by_step(flow);
    for (position, step) in flow.steps.iter().enumerate() {
        for name in parameters.shift_remove(&position).unwrap_or_default() {
            row_of_parameter.insert(name, rows.len());
            rows.push(Row { step: None, lines: wrapped("", name), output: Vec::new(), takes: Vec::new() });
        }
        let of_steps = step.reads.iter().filter_map(|&at| row_of_step.get(at));
        let takes = chain(of_steps, step.parameters.iter().filter_map(|name| row_of_parameter.get(name)));
        let takes = takes.copied().sorted().dedup().collect_vec();
        // The arrow from the row above is labelled with it already.
        let above = rows.last().filter(|_| takes.contains(&(rows.len() - 1)));
        let given = above.and_then(|row| row.step.map_or(Some(row.lines[0].1.clone()), output_text));
        let source = step.source.as_ref().filter(|_| given != step.source || step.operations.is_empty());
        let operations = step.operations.iter().enumerate().flat_map(|(at, operation)| {
            let text = optional(at > 0 || source.is_some(), "→ ") + &operation_text(operation, flow.is_detailed);
            let (name, others) = text.rsplit_once(", with ").filter(|_| !operation.with.is_empty()).unzip();
            let others = others.into_iter().flat_map(|others| wrapped("", &format!("\u{a0}\u{a0}with {others}")));
            wrapped("operation", name.unwrap_or(&text)).into_iter().chain(others).collect_vec()
        });
        let lines = chain!(
            step.label.into_iter().flat_map(|label| wrapped("comment", &crate::markdown::shortened(label, 96))),
            source.into_iter().flat_map(|source| wrapped("", &crate::markdown::shortened(source, 160))),
            operations
        );
        let output =
            chain(output_text(step).map(|it| wrapped("value", &it)), shape_text(step).map(|it| wrapped("shape", &it)));
        row_of_step.push(rows.len());
        rows.push(Row { step: Some(step), lines: lines.collect(), output: output.flatten().collect(), takes });
    }
    rows
}

/// For each row whose value skips the next, its lane and the rows that it goes to. Short ways get the inner lanes.
fn lanes(rows: &[Row]) -> Vec<(usize, usize, Vec<usize>)> {
    let skips = rows.iter().enumerate().flat_map(|(to, row)| row.takes.iter().map(move |&from| (from, to)));
    let ways = grouped(skips.filter(|(from, to)| from + 1 < *to)).into_iter();
    let mut placed: Vec<(usize, usize, Vec<usize>)> = Vec::new();
    for (from, targets) in ways.sorted_by_key(|(from, targets)| targets.last().map(|last| last - from)) {
        let crosses = |start: usize, ends: &[usize]| Some(&start) < targets.last() && Some(&from) < ends.last();
        let is_free = |lane: &usize| !placed.iter().any(|(start, other, ends)| other == lane && crosses(*start, ends));
        placed.push((from, (0..=placed.len()).find(is_free).unwrap_or_default(), targets));
    }
    placed
}

fn text_lines(lines: &[(&str, String)], x: f64, top: f64) -> String {
    let line = |((class, text), at): (&(&str, String), u32)| {
        let class = optional(!class.is_empty(), format!(" class={class}"));
        format!("<text x={x} y={}{class}>{}</text>", top + 12.5 + f64::from(at) * LINE_HEIGHT, escape(text))
    };
    lines.iter().zip(0..).map(line).collect()
}

fn draw(flow: &DataFlow, number: usize, link: &dyn Fn(u32) -> Option<String>) -> String {
    let (rows, mut blocks) = (rows(flow), opened_blocks(flow).into_iter());
    let lanes = lanes(&rows);
    let titles = blocks.clone().flat_map(|(_, titles)| titles).map(|title| wrapped("", &title)).collect_vec();
    let deepest = blocks.clone().map(|(kept, titles)| kept + titles.len()).max().unwrap_or(0) as f64;
    let widest = |lines: &[(&str, String)]| {
        lines.iter().map(|(_, text)| text.width()).max().unwrap_or(0) as f64 * CHARACTER_WIDTH
    };
    let beside_arrows = chain(&titles, rows.iter().map(|row| &row.output)).map(|lines| widest(lines) + LABEL_INSET);
    let width = rows.iter().map(|row| widest(&row.lines) + 20.0).chain(beside_arrows).fold(120.0, f64::max).ceil();
    let lanes_end = lanes.iter().map(|(_, lane, _)| (lane + 1) as f64 * LANE_WIDTH + 8.0).fold(2.0, f64::max);
    let left = lanes_end + deepest * FRAME_GAP;

    let (mut frames, mut nodes, mut open, mut y) = (String::new(), String::new(), Vec::<f64>::new(), 2.0);
    let mut close = |open: &mut Vec<f64>, kept: usize, y: &mut f64| {
        while let Some(top) = (open.len() > kept).then(|| open.pop()).flatten() {
            let margin = (deepest - open.len() as f64) * FRAME_GAP;
            let (x, wide, high) = (left - margin, width + 2.0 * margin, *y - top);
            frames += &format!("<rect class=block x={x} y={top} width={wide} height={high} rx=8 />");
            *y += FRAME_GAP;
        }
    };
    let mut extents = Vec::new();
    for (id, row) in rows.iter().enumerate() {
        let (kept, titles) = row.step.and_then(|_| blocks.next()).unwrap_or_default();
        close(&mut open, kept, &mut y);
        for title in titles.iter().map(|title| wrapped("condition", title)) {
            open.push(y);
            nodes += &text_lines(&title, left + LABEL_INSET, y + 3.0);
            y += title.len() as f64 * LINE_HEIGHT + 6.0;
        }
        let height = row.lines.len() as f64 * LINE_HEIGHT + 12.0;
        let (wide, radius) =
            if row.step.is_some() { (width, 6) } else { ((widest(&row.lines) + 20.0).ceil().max(44.0), 14) };
        let node = format!(
            "<g class=\"node{}\" data-id={id}><rect x={left} y={y} width={wide} height={height} rx={radius} />{}</g>",
            optional(row.step.is_none(), " parameter"),
            text_lines(&row.lines, left + 10.0, y + 6.0)
        );
        let linked = row.step.and_then(|step| link(step.line)).map(|href| format!("<a href=\"{href}\">{node}</a>"));
        nodes += &(linked.unwrap_or(node) + &text_lines(&row.output, left + LABEL_INSET, y + height + 3.0));
        extents.push((y, y + height));
        y += height + (row.output.len() as f64 * LINE_HEIGHT + 10.0).max(20.0);
    }
    close(&mut open, 0, &mut y);

    let edge = |from: usize, to: usize, path: String| {
        format!("<path class=edge data-ends=\"{from} {to}\" d=\"{path}\" marker-end=\"url(#flow-arrow-{number})\"/>")
    };
    let straight = (1..rows.len()).filter(|&to| rows[to].takes.contains(&(to - 1)));
    let straight =
        straight.map(|to| edge(to - 1, to, format!("M{} {}V{}", left + ARROW_INSET, extents[to - 1].1, extents[to].0)));
    let round = lanes.iter().flat_map(|(from, lane, targets)| targets.iter().map(move |&to| (*from, *lane, to)));
    let round = round.map(|(from, lane, to)| {
        let (x, start, end) =
            (lanes_end - 6.0 - (lane + 1) as f64 * LANE_WIDTH, extents[from].1 - 8.0, extents[to].0 + 10.0);
        edge(from, to, format!("M{left} {start}H{}q-5 0 -5 5V{}q0 5 5 5H{left}", x + 5.0, end - 5.0))
    });
    let whole = left + width + deepest * FRAME_GAP + 2.0;
    format!(
        "<svg viewBox=\"0 0 {whole} {y}\" style=\"width:{whole}px;min-width:{:.0}px\" role=\"group\" aria-label=\"Data flow of {}\">\
         <marker id=\"flow-arrow-{number}\" viewBox=\"0 0 10 10\" refX=9 refY=5 markerWidth=7 markerHeight=7 \
         markerUnits=userSpaceOnUse orient=auto><path d=\"M0 0L10 5L0 10z\"/></marker>{frames}{}{nodes}</svg>",
        whole * 0.7,
        escape(flow.function.name),
        straight.chain(round).format("")
    )
}
