//! A data flow as lines of text, indented under the branches and loops that they are in.

use crate::page::prelude::*;
use crate::page::recorded::step_shape;

const LONGEST_PART: usize = 80;
const MOST_OTHER_INPUTS: usize = 2;

pub fn draw(flow: &DataFlow) -> String {
    let shape = |step: &FlowStep| step_shape(step.recorded.as_ref()?);
    let has_shapes = flow.steps.iter().any(|step| shape(step).is_some());
    let origin = optional(has_shapes, format!("  (shapes recorded in {})", flow.recordings.join(" and ")));
    let mut lines = vec![format!("{}{origin}", flow.function.name)];
    lines.extend(flow.is_cut.then(|| "  …".to_owned()));
    let mut open: &[Around] = &[];
    for step in &flow.steps {
        let shared = open.iter().zip(&step.around).take_while(|(a, b)| a.block == b.block).count();
        let (mut margin, mut is_next_test) = ("  ".to_owned(), false);
        for (depth, around) in step.around.iter().enumerate() {
            let header = header(around, is_next_test);
            is_next_test = header.is_none();
            lines.extend(header.filter(|_| depth >= shared).map(|header| format!("{margin}{header}:")));
            margin += &optional(!is_next_test, "  ");
        }
        // Of several variables, the shape is that of the first.
        let first = if let Output::Variables(names) = &step.output {
            names.split_once(',').map(|(first, _)| first)
        } else {
            None
        };
        let shape = shape(step)
            .map(|shape| format!("  ⟨{}{shape}⟩", first.map(|name| format!("{name}: ")).unwrap_or_default()));
        let label = shape.unwrap_or_default() + &prefixed("  # ", step.label.map(|label| shortened(label, 64)));
        lines.push(format!("{margin}{}{label}", chain_text(step, 1 + usize::from(flow.is_detailed))));
        open = &step.around;
    }
    lines.join("\n")
}

fn header(around: &Around, follows_else: bool) -> Option<String> {
    Some(match &around.kind {
        AroundKind::NextTest => return None,
        AroundKind::Otherwise => "else".to_owned(),
        AroundKind::Loop(header) => header.clone(),
        AroundKind::Branch(conditions) => match conditions.branches.first() {
            Some(Branch::Handler(types)) => format!("after {}", types.as_deref().unwrap_or("an exception")),
            Some(Branch::Case { subject, pattern, .. }) => format!("if {subject} matches {pattern}"),
            _ => format!("{}if {}", optional(follows_else, "else "), conditions.conjunction(..).unwrap_or_default()),
        },
    })
}

/// `room` multiplies the limits on what is shown.
fn chain_text(FlowStep { source, operations, output, .. }: &FlowStep, room: usize) -> String {
    let (most_inputs, longest) = (room * MOST_OTHER_INPUTS, room * LONGEST_PART);
    let operation = |Operation { code, class, with }: &Operation| {
        let others = with.iter().take(most_inputs).map(String::as_str);
        let others = others.chain((with.len() > most_inputs).then_some("…")).join(", ");
        let name = if class.is_some() { code.trim_start_matches("self.") } else { code };
        shortened(name, longest) + &bracketed(class.map(str::to_owned)) + &prefixed(", with ", non_empty(others))
    };
    let output = match output {
        Output::Variables(names) => Some(shortened(names, LONGEST_PART)),
        Output::Result => Some("result".to_owned()),
        Output::Yielded => Some("yielded".to_owned()),
        Output::Nothing => None,
    };
    chain!(source.as_ref().map(|source| shortened(source, longest)), operations.iter().map(operation), output)
        .join(" → ")
}
