//! Plain words for how a call gets to its target, and under which condition.

use crate::facts::{Branch, Choice, Conditions, Through};
use crate::markdown::shortened;
use crate::prelude::*;

pub const RECORDED: &str = "a call recorded in";

pub fn through(through: &Through) -> String {
    match through {
        Through::Override(base) => format!("override of {}", base.name),
        Through::Library(name) => name.clone(),
        Through::Wrapper(wrapper) => wrapper.name.to_owned(),
        Through::Recording(name) => format!("{RECORDED} {name}"),
        Through::Parameter(name) => format!("parameter {name}"),
        Through::Value(code) => format!("value of {}", shortened(code, 60)),
    }
}

pub fn choice(choice: &Choice) -> Option<String> {
    let setting = choice.setting.as_ref().map(|(name, values)| format!("{name} is {}", values.join(" or ")));
    setting.or_else(|| Some(when(&choice.condition)? + &prefixed(" in ", choice.made_in.map(|function| function.name))))
}

/// The tests on the way as one expression, after any `case` that must match.
pub fn when(conditions: &Conditions) -> Option<String> {
    let cases = conditions.branches.iter().filter_map(|branch| match branch {
        Branch::Case { subject, pattern, .. } => Some(format!("{subject} matches {pattern}")),
        _ => None,
    });
    Some(cases.chain(conditions.conjunction(..)).join(" and ")).filter(|text| !text.is_empty())
}
