//! Turns the logs of a run's processes into a recording. Whatever is not a name from the sources stays behind.

use super::format::{FORMAT, ranges};
use super::symbols::Definitions;
use super::{Array, Callee, Counts, FunctionRecord, Observed, Recording};
use crate::flow::Node;
use crate::index::{FileId, Index, SymbolRef};
use crate::model::*;
use crate::prelude::*;
use crate::testing::Tests;

/// A function's path, first line and bare name.
type Code = (String, u32, String);
/// The steps to an array, its dtype, its shape and its partition spec.
type LoggedArray = (Vec<String>, String, Vec<Option<u64>>, Option<String>);
/// The name of a type, the arrays inside, and whether there are more.
type Description = (String, Vec<LoggedArray>, bool);

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Started(()),
    Ended(()),
    Fault(String),
    Argument(Code, String, Description),
    Result(Code, Description),
    /// With the line that assigned it, or 0 if that is not known.
    Variable(Code, String, u32, Description),
    Caller(Code, String, u32),
    Test(Code, String),
    /// So far in its process: calls, whether counting stopped, timed calls, and nanoseconds running and tracing.
    Counts(Code, u64, bool, u64, u64, u64),
}

pub struct Outcome {
    pub recording: Recording,
    pub faults: BTreeSet<String>,
    /// How many of the processes that ran the repository's code came to a regular end, and how many did not.
    pub ended: usize,
    pub cut_short: usize,
}

struct Reader<'i> {
    index: &'i Index,
    defined: FxHashMap<FileId, Definitions<'i>>,
    records: FxHashMap<Node, FunctionRecord>,
    /// Every word of the Python sources.
    words: FxHashSet<&'i str>,
}

/// `logs` holds the text that each process wrote. A line that a kill cut short is skipped.
pub fn read(index: &Index, tests: &Tests, logs: &[String]) -> Outcome {
    let files = index.files.ids().filter(|&file| index.module(file).language == Language::Python).collect_vec();
    let mut reader = Reader {
        index,
        defined: files.iter().map(|&file| (file, Definitions::new(index.module(file)))).collect(),
        records: FxHashMap::default(),
        words: files.iter().flat_map(|&file| index.module(file).text.split(|c| !is_name_char(c))).collect(),
    };
    let (mut faults, mut ended, mut cut_short, mut ran) = (BTreeSet::new(), 0, 0, Vec::new());
    for log in logs {
        let (mut counts, mut has_run, mut has_ended) = (FxHashMap::default(), false, false);
        for line in log.lines().filter_map(|line| serde_json::from_str(line).ok()) {
            has_run |= !matches!(line, Line::Started(()) | Line::Ended(()));
            match line {
                Line::Ended(()) => has_ended = true,
                Line::Fault(fault) => _ = faults.insert(fault),
                Line::Test(code, test) => ran.extend(reader.function(&code).map(|function| (test, function))),
                Line::Counts(code, calls, has_more, timed, running, tracing) => {
                    let (microseconds, tracing_microseconds) = (running / 1000, tracing / 1000);
                    counts.insert(code, Counts { calls, has_more, timed, microseconds, tracing_microseconds });
                }
                other => _ = reader.add(other),
            }
        }
        *if has_ended { &mut ended } else { &mut cut_short } += usize::from(has_run);
        for (code, counts) in counts {
            reader
                .add_counts(&code, Counts { has_more: counts.has_more || !has_ended || !faults.is_empty(), ..counts });
        }
    }
    let ran = grouped(ran).into_iter().filter_map(|(id, functions)| Some((test_named(index, tests, &id)?, functions)));
    let ran: BTreeMap<_, _> = grouped(ran).into_iter().collect();
    let positions = ran.values().enumerate().flat_map(|(at, all)| all.iter().flatten().map(move |&it| (it, at)));
    for (function, positions) in grouped(positions.unique()) {
        reader.ran(function).tests = ranges(&positions);
    }
    let idle = if ran.is_empty() || !faults.is_empty() || ended == 0 { BTreeMap::new() } else { reader.idle() };
    let mut functions = reader.records.into_values().collect_vec();
    functions.sort_by(|a, b| (&a.path, &a.name).cmp(&(&b.path, &b.name)));
    for Counts { microseconds, tracing_microseconds, .. } in functions.iter_mut().map(|it| &mut it.counts) {
        (*microseconds, *tracing_microseconds) = (two_digits(*microseconds), two_digits(*tracing_microseconds));
    }
    let recording =
        Recording { format: FORMAT, name: String::new(), tests: ran.into_keys().collect(), functions, idle };
    Outcome { recording, faults, ended, cut_short }
}

/// More would only be noise in a diff.
fn two_digits(number: u64) -> u64 {
    let unit = 10u64.pow(number.checked_ilog10().unwrap_or(0).saturating_sub(1));
    (number.saturating_add(unit / 2)) / unit * unit
}

/// The test that pytest calls `id`, whose path starts at pytest's own root.
fn test_named(index: &Index, tests: &Tests, id: &str) -> Option<String> {
    let (path, name) = id.split_once("::")?;
    let has_name = |file: FileId| {
        tests.of_file(file).tests.iter().any(|test| test.name == name)
            || name.split("::").all(|part| is_identifier(part) && index.module(file).text.contains(part))
    };
    let is_there = |&file: &FileId| {
        let own = &index[file].path;
        (paths::without_end(own, path).is_some() || paths::without_end(path, own).is_some()) && has_name(file)
    };
    let file =
        index.files.find(path).filter(is_there).or_else(|| index.files.ids().filter(is_there).exactly_one().ok())?;
    Some(format!("{}::{name}", index[file].path))
}

impl Reader<'_> {
    /// None for test code.
    fn function(&self, (path, line, name): &Code) -> Option<SymbolRef> {
        let file = self.index.files.find(path).filter(|&file| !self.index[file].is_test)?;
        let module = self.index.module(file);
        // Python's first line is that of the first decorator.
        let first = module.symbols.partition_point(|symbol| module.line_at(symbol.span.start) < *line);
        let mut there = (first..module.symbols.len()).map(|at| SymbolId::new(at as u32));
        let is_it = |&id: &SymbolId| module[id].kind.is_function() && module[id].short_name() == name;
        let id = there.by_ref().take_while(|&id| module.line_at(module[id].span.start) == *line).find(is_it)?;
        Some(SymbolRef { file, id })
    }

    fn record(&mut self, node: Node) -> &mut FunctionRecord {
        let defined = &self.defined[&node.file];
        self.records.entry(node).or_insert_with(|| FunctionRecord {
            path: self.index[node.file].path.clone(),
            name: defined.name(node.symbol),
            fingerprint: defined.fingerprint(node.symbol),
            ..FunctionRecord::default()
        })
    }

    /// The record of a function that is known to have run, though a killed process may not have counted it.
    fn ran(&mut self, function: SymbolRef) -> &mut FunctionRecord {
        let record = self.record(function.into());
        if record.counts.calls == 0 {
            (record.counts.calls, record.counts.has_more) = (1, true);
        }
        record
    }

    fn add_counts(&mut self, code: &Code, new: Counts) -> Option<()> {
        let total = &mut self.record(self.function(code)?.into()).counts;
        if total.timed == 0 && total.calls == 1 && total.has_more {
            *total = Counts::default();
        }
        total.calls += new.calls;
        total.has_more |= new.has_more;
        total.timed += new.timed;
        total.microseconds += new.microseconds;
        total.tracing_microseconds += new.tracing_microseconds;
        Some(())
    }

    fn add(&mut self, line: Line) -> Option<()> {
        match line {
            Line::Argument(code, name, value) => {
                let (function, value) = (self.function(&code)?, self.observed(value));
                self.index[function].explicit_params().iter().find(|param| param.name == name)?;
                self.ran(function).parameters.entry(name).or_default().merge(&value);
            }
            Line::Result(code, value) => {
                let (function, value) = (self.function(&code)?, self.observed(value));
                self.ran(function).result.get_or_insert_default().merge(&value);
            }
            Line::Variable(code, name, line, value) => {
                let (function, value) = (self.function(&code)?, self.observed(value));
                let number = self.assignment(function, &name, line)?;
                self.ran(function).variables.entry(format!("{name}#{number}")).or_default().merge(&value);
            }
            Line::Caller(code, path, line) => {
                let function = self.function(&code)?;
                self.ran(function);
                self.add_call(function, &path, line)?;
            }
            _ => {}
        }
        Some(())
    }

    /// Which binding of the variable the statement at `line` makes, counted from 1.
    fn assignment(&self, function: SymbolRef, name: &str, line: u32) -> Option<usize> {
        let module = self.index.module(function.file);
        let bindings = super::bindings_of(module, function.id, name)?;
        let is_made_there = |binding: &Binding| {
            let statement =
                module.statements_in(Span { start: self.index[function].header.end, end: binding.at }).last();
            let statement = statement.filter(|it| it.kind == StatementKind::Assignment && binding.at <= it.span.end);
            statement.is_some_and(|it| (module.line_at(it.span.start)..=module.line_at(it.span.end)).contains(&line))
        };
        let only = (line == 0 && bindings.len() == 1).then_some(0);
        Some(only.or_else(|| bindings.iter().position(is_made_there))? + 1)
    }

    /// A nested function has no entry, and its calls count as those of the definition around it.
    fn add_call(&mut self, callee: SymbolRef, path: &str, line: u32) -> Option<()> {
        let index = self.index;
        let file = index.files.find(path).filter(|&file| !index[file].is_test && !index[callee].is_local)?;
        let module = index.module(file);
        let start = *module.line_starts.get((line as usize).checked_sub(1)?)?;
        let text = module.text[start as usize..].lines().next()?;
        let holder = module.owner_at(start + text.trim_end().len().saturating_sub(1) as u32);
        let is_there = |call: &&Call| {
            let Span { start, end } = module[call.expr].span;
            (module.line_at(start)..=module.line_at(end)).contains(&line)
        };
        let calls = holder.map_or(&module.calls[..], |id| module.calls_in(id)).iter().filter(is_there);
        let call = calls.min_by_key(|call| {
            (
                module.last_name(call.callee) != Some(index[callee].short_name()),
                module.name_line(call.expr) != line,
                Reverse(call.expr),
            )
        });
        // A decorator and a default run where the definition stands.
        let in_header = |&id: &SymbolId| line < module.line_at(module[id].header.end);
        let outer = holder.filter(in_header).map(|id| module.owner(module[id].block));
        let symbol = call.map(|call| module.owner_of(call.expr)).or(outer).unwrap_or(holder);
        let callee = Callee {
            path: index[callee.file].path.clone(),
            name: self.defined[&callee.file].name(Some(callee.id)),
            call: call.map(|call| module.quote(call.callee)).unwrap_or_default(),
        };
        self.record(Node { file, symbol }).callees.insert(callee);
        Some(())
    }

    fn observed(&self, (name, arrays, has_more): Description) -> Observed {
        // A key that the sources do not spell may be data.
        let step = |step: String| match step.trim_matches(['.', '[', ']']) {
            key if key.parse::<u32>().is_ok() => step,
            key if !self.words.contains(key) => "[*]".to_owned(),
            key if step.starts_with('[') => format!("[\"{key}\"]"),
            _ => step,
        };
        let array = |(steps, dtype, shape, spec): LoggedArray| Array {
            at: steps.into_iter().map(step).collect(),
            dtype,
            shape,
            specs: spec.into_iter().collect(),
        };
        Observed { types: [name].into(), arrays: arrays.into_iter().map(array).collect(), has_more }
    }

    fn idle(&self) -> BTreeMap<String, BTreeMap<String, String>> {
        let of_file = |(&file, defined): (&FileId, &Definitions)| {
            let module = self.index.module(file);
            let is_idle = |&id: &SymbolId| {
                let record = self.records.get(&Node { file, symbol: Some(id) });
                module[id].kind.is_function() && !module[id].is_local && record.is_none_or(|it| it.counts.calls == 0)
            };
            let idle = defined.all().filter(is_idle).map(|id| (defined.name(Some(id)), defined.fingerprint(Some(id))));
            (self.index[file].path.clone(), idle.collect::<BTreeMap<_, _>>())
        };
        let sources = self
            .defined
            .iter()
            .filter(|(file, _)| !self.index[**file].is_test && !self.index[**file].path.ends_with(".pyi"));
        sources.map(of_file).filter(|(_, idle)| !idle.is_empty()).collect()
    }
}
