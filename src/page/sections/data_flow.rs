//! A data flow as lines of text, indented under the branches and loops that they are in. The site draws the same words.

use crate::page::prelude::*;
use crate::page::recorded::step_shape;

const LONGEST_PART: usize = 80;
const MOST_OTHER_INPUTS: usize = 2;

pub fn draw(flow: &DataFlow) -> String {
    let has_shapes = flow.steps.iter().any(|step| shape_text(step).is_some());
    let origin = optional(has_shapes, format!("  (shapes recorded in {})", flow.recordings.join(" and ")));
    let mut lines = vec![format!("{}{origin}", flow.function.name)];
    lines.extend(flow.is_cut.then(|| "  …".to_owned()));
    for (step, (kept, headers)) in flow.steps.iter().zip(opened_blocks(flow)) {
        let margin = |depth: usize| "  ".repeat(1 + kept + depth);
        lines.extend(headers.iter().enumerate().map(|(depth, header)| format!("{}{header}:", margin(depth))));
        let shape = shape_text(step).map(|shape| format!("  ⟨{shape}⟩"));
        let label = shape.unwrap_or_default() + &prefixed("  # ", step.label.map(|label| shortened(label, 64)));
        let source = step.source.as_ref().map(|source| shortened(source, room(flow.is_detailed) * LONGEST_PART));
        let operations = step.operations.iter().map(|operation| operation_text(operation, flow.is_detailed));
        let chain = chain!(source, operations, output_text(step)).join(" → ");
        lines.push(format!("{}{chain}{label}", margin(headers.len())));
    }
    lines.join("\n")
}

/// For each step: how many of the blocks around the step before stay open, and the headers of those that it opens.
pub fn opened_blocks(flow: &DataFlow) -> Vec<(usize, Vec<String>)> {
    let (mut open, mut found): (&[Around], _) = (&[], Vec::new());
    for step in &flow.steps {
        let shared = open.iter().zip(&step.around).take_while(|(a, b)| a.block == b.block).count();
        let (mut kept, mut headers, mut is_next_test) = (0, Vec::new(), false);
        for (depth, around) in step.around.iter().enumerate() {
            let header = header(around, is_next_test);
            is_next_test = header.is_none();
            kept += usize::from(depth < shared && !is_next_test);
            headers.extend(header.filter(|_| depth >= shared));
        }
        found.push((kept, headers));
        open = &step.around;
    }
    found
}

fn header(around: &Around, follows_else: bool) -> Option<String> {
    Some(match &around.kind {
        AroundKind::NextTest => return None,
        AroundKind::Otherwise => "else".to_owned(),
        AroundKind::NoException => "without an exception".to_owned(),
        AroundKind::NoBreak => "without a break".to_owned(),
        AroundKind::Loop(header) => header.clone(),
        AroundKind::Branch(conditions) => match conditions.branches.first() {
            Some(Branch::Handler(types)) => format!("after {}", types.as_deref().unwrap_or("an exception")),
            Some(Branch::Case { subject, pattern, .. }) => format!("if {subject} matches {pattern}"),
            _ => format!("{}if {}", optional(follows_else, "else "), conditions.conjunction(..).unwrap_or_default()),
        },
    })
}

/// It multiplies the limits on what is shown.
fn room(is_detailed: bool) -> usize {
    1 + usize::from(is_detailed)
}

pub fn operation_text(Operation { code, class, with }: &Operation, is_detailed: bool) -> String {
    let (most_inputs, longest) = (room(is_detailed) * MOST_OTHER_INPUTS, room(is_detailed) * LONGEST_PART);
    let others = with.iter().take(most_inputs).map(String::as_str);
    let others = others.chain((with.len() > most_inputs).then_some("…")).join(", ");
    let name = if class.is_some() { code.trim_start_matches("self.") } else { code };
    shortened(name, longest) + &bracketed(class.map(str::to_owned)) + &prefixed(", with ", non_empty(others))
}

pub fn output_text(step: &FlowStep) -> Option<String> {
    match &step.output {
        Output::Variables(names) => Some(shortened(names, LONGEST_PART)),
        Output::Result => Some("result".to_owned()),
        Output::Yielded => Some("yielded".to_owned()),
        Output::Nothing => None,
    }
}

/// Of several variables, the shape is that of the first.
pub fn shape_text(step: &FlowStep) -> Option<String> {
    let first = if let Output::Variables(names) = &step.output { names.split_once(',') } else { None };
    Some(first.map(|(name, _)| format!("{name}: ")).unwrap_or_default() + &step_shape(step.recorded.as_ref()?)?)
}
