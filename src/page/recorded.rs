//! The wording of what recordings show: shapes, times and tests.

use crate::facts::recorded::{FunctionRuns, RecordedTests, RecordedTime};
use crate::page::prelude::*;
use crate::recording::{Array, Counts, Observed, WHOLE};

const MOST_ARRAYS: usize = 6;
const MOST_TYPES: usize = 4;
const MOST_TIMES: usize = 8;

pub fn recorded_in<S: AsRef<str>>(recordings: impl IntoIterator<Item = S>) -> String {
    format!("Recorded in {}", listed(codes(recordings)))
}

/// `mark` turns a piece of code into its form in the text.
fn array_text(array: &Array, mark: fn(&str) -> String) -> String {
    let place = non_empty(array.at.clone()).map(|at| format!("{}: ", mark(&at))).unwrap_or_default();
    let specs = non_empty(joined_with(array.specs.iter().filter(|spec| *spec != WHOLE).map(|spec| mark(spec)), "or"));
    let specs = specs.map(|specs| specs + &optional(array.specs.contains(WHOLE), " or not at all"));
    place + &mark(&array.type_text()) + &prefixed(", sharded ", specs)
}

/// For a table cell or a point. An array stands for its type.
pub fn observed(Observed { types, arrays, has_more }: &Observed) -> String {
    let (whole, parts): (Vec<_>, Vec<_>) = arrays.iter().partition(|array| array.at.is_empty());
    let is_array = |name: &str| {
        ["Tracer", "Tensor", "ArrayImpl", "Array", "ndarray", "Parameter"].iter().any(|it| name.ends_with(it))
    };
    let others = types.iter().filter(|name| whole.is_empty() || !is_array(name)).map(|name| code(name));
    let mut kinds = chain(whole.iter().map(|array| array_text(array, code)), others).collect_vec();
    if kinds.len() > MOST_TYPES + 1 {
        kinds.splice(MOST_TYPES.., ["others".to_owned()]);
    }
    let rest = (*has_more || parts.len() > MOST_ARRAYS).then(|| "and more".to_owned());
    let parts = parts.iter().take(MOST_ARRAYS).map(|array| array_text(array, code)).chain(rest).join("; ");
    joined_with(kinds, "or") + &prefixed(" with ", non_empty(parts))
}

/// For a step of a data flow, which is plain text. None unless the value is an array.
pub fn step_shape(value: &Observed) -> Option<String> {
    let whole = value.arrays.iter().filter(|array| array.at.is_empty());
    non_empty(whole.take(2).map(|array| array_text(array, str::to_owned)).join(" or "))
}

/// None if the annotation says the same.
pub fn beyond_annotation(value: &Observed, annotation: Option<&str>) -> Option<String> {
    let is_told =
        value.arrays.is_empty() && annotation.is_some_and(|written| value.types.iter().all(|name| name == written));
    (!is_told).then(|| observed(value))
}

pub fn points(runs: &FunctionRuns, annotation: Option<&str>) -> Vec<String> {
    let result = runs.result.as_ref().filter(|value| value.types.iter().any(|name| name != "None"));
    let result = result.and_then(|value| beyond_annotation(value, annotation));
    let outdated = non_empty(listed(codes(runs.outdated)));
    chain(
        result.map(|value| format!("**Recorded result**, in {}: {value}.", listed(codes(&runs.recordings)))),
        outdated.map(|names| format!("**Outdated recording:** its code has changed since {names}.")),
    )
    .collect()
}

fn duration(microseconds: u64) -> String {
    match microseconds {
        0..1000 => format!("{microseconds} µs"),
        1000..1_000_000 => format!("{} ms", microseconds as f64 / 1e3),
        _ => format!("{} s", microseconds as f64 / 1e6),
    }
}

/// What the times mean.
pub fn times_caption(page: &Page) -> String {
    let is_traced = page.facts.runs.times.iter().any(|it| it.counts.tracing_microseconds > 0);
    "Each time includes callees.".to_owned()
        + &optional(is_traced, " Tracing time is spent while JAX builds a program, and not when that runs.")
}

pub fn times(page: &Page) -> Option<Table> {
    let row = |&RecordedTime { function, recording, counts }: &RecordedTime| {
        let Counts { calls, has_more, timed, microseconds, tracing_microseconds } = counts;
        let running = (microseconds > 0 || tracing_microseconds == 0).then(|| duration(microseconds));
        let tracing = (tracing_microseconds > 0).then(|| format!("{} of tracing time", duration(tracing_microseconds)));
        let time = listed(chain(running, tracing))
            + &optional(timed < calls, format!(", in the first {}", counted(timed as usize, "call")));
        [page.link.symbol(function), code(recording), optional(has_more, "at least ") + &calls.to_string(), time]
    };
    let most = if page.is_brief() { MOST_TIMES } else { usize::MAX };
    Table::new(["Function", "Recording", "Calls", "Time"], page.facts.runs.times.iter().take(most).map(row), MOST_TIMES)
}

pub fn tests(page: &Page) -> Option<Table> {
    let file = |(file, tests): &(ModuleName, Vec<&str>)| {
        format!("{} ({})", page.repeated(page.link.module(*file)), abridged(codes(tests), 2))
    };
    let row = |RecordedTests { function, files }: &RecordedTests| {
        [page.link.symbol(*function), abridged(files.iter().map(file), 3)]
    };
    Table::new(["Function", "Ran in"], page.facts.runs.tested.iter().map(row), 12)
}
