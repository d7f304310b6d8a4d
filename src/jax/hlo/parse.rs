//! Reads HLO text line by line, and keeps only the collectives and the calls that lead to them.

use super::module::Groups;
use super::{Collective, HloModule, Input, groups, shapes};
use crate::model::Problem;
use crate::prelude::*;
use std::io::{BufRead, Read};

const KINDS: [&str; 7] = [
    "all-reduce",
    "all-gather",
    "reduce-scatter",
    "all-to-all",
    "ragged-all-to-all",
    "collective-permute",
    "collective-broadcast",
];
/// The JAX operations that are collectives themselves.
const EXPLICIT: [&str; 9] = [
    "psum",
    "pmax",
    "pmin",
    "all_gather",
    "all_to_all",
    "ragged_all_to_all",
    "reduce_scatter",
    "ppermute",
    "pbroadcast",
];
const TABLES: [&str; 4] = ["FileNames", "FunctionNames", "FileLocations", "StackFrames"];
/// Longer lines hold only constants, and are truncated.
const LONGEST_LINE: u64 = 16 << 20;
const MOST_PROBLEMS: usize = 20;

/// A computation that contains collectives, directly or through calls.
#[derive(Default)]
struct Computation {
    collectives: Vec<usize>,
    /// Each callee, with how often it runs if that is known.
    calls: Vec<(usize, Option<u64>)>,
}

#[derive(Default)]
struct Parser {
    module: HloModule,
    replicas: u64,
    problems: Vec<Problem>,
    line: u32,
    table: &'static str,
    file_names: FxHashMap<u32, String>,
    locations: FxHashMap<u32, (u32, u32)>,
    frames: FxHashMap<u32, (u32, u32)>,
    /// By their text.
    groups: FxHashMap<String, Groups>,
    /// The name of the computation being read, and whether it is the entry.
    open: Option<(String, bool)>,
    /// The name and line of what may be the header of the next computation.
    bare_header: Option<(String, u32)>,
    current: Computation,
    computations: Vec<Computation>,
    by_name: FxHashMap<String, usize>,
    has_entry: bool,
    entry: Option<usize>,
}

/// The text after `key`, up to the end of that value.
fn value<'t>(text: &'t str, key: &str) -> Option<&'t str> {
    let (at, _) = text.match_indices(key).find(|(at, _)| text[..*at].ends_with([' ', '{', ',']))?;
    let rest = &text[at + key.len()..];
    match rest.strip_prefix('"') {
        Some(quoted) => Some(quoted.split_once('"')?.0),
        None if rest.starts_with('{') => Some(&rest[..shapes::bracketed_len(rest)?]),
        None => rest.split([',', ' ', '}']).next(),
    }
}

fn number<T: std::str::FromStr>(text: &str, key: &str) -> Option<T> {
    value(text, key)?.parse().ok()
}

/// The last component of an `op_name`. A collective that the compiler combined has several, as in `f/(a/x:b/y)`.
fn operations(path: &str) -> Vec<&str> {
    let paths = path.split('[').next().unwrap_or(path).split([':', ';']);
    let names = paths.filter_map(|path| path.trim_end_matches(')').rsplit(['/', '(']).next());
    names.filter(|name| !name.is_empty()).sorted().dedup().collect()
}

/// The name, shape and opcode of an instruction, and what follows the opcode.
fn split_instruction(line: &str) -> Option<[&str; 4]> {
    let (name, rest) = line.strip_prefix("ROOT ").unwrap_or(line).split_once(' ')?;
    let rest = rest.strip_prefix("= ")?;
    let (shape, rest) =
        rest.split_at(if rest.starts_with('(') { shapes::bracketed_len(rest)? } else { rest.find(' ')? });
    let (opcode, rest) = rest.trim_start().split_once('(')?;
    Some([name.trim_start_matches('%'), shape, opcode, rest])
}

/// Whether the line surely starts a computation, even if its end is damaged.
fn is_header(line: &str) -> bool {
    let has_signature = |(_, rest): (&str, &str)| rest.starts_with('(') && rest.contains(" -> ");
    line.starts_with("ENTRY ") || line.split_once(' ').is_some_and(has_signature)
}

pub fn parse(mut reader: impl BufRead) -> std::io::Result<(HloModule, Vec<Problem>)> {
    let module = HloModule { num_partitions: 1, complete: true, ..HloModule::default() };
    let mut parser = Parser { replicas: 1, module, ..Parser::default() };
    let mut bytes = Vec::new();
    while reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? > 0 {
        if !bytes.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        parser.line = parser.line.saturating_add(1);
        match std::str::from_utf8(&bytes) {
            Ok(line) => parser.read_line(line.trim()),
            Err(_) => parser.read_line(String::from_utf8_lossy(&bytes).trim()),
        }
        bytes.clear();
    }
    if parser.open.is_some() || !parser.has_entry {
        parser.problems.truncate(MOST_PROBLEMS - 1);
        parser.report("the dump ends before its entry computation does");
        parser.close();
    }
    parser.count_executions();
    Ok((parser.module, parser.problems))
}

impl Parser {
    fn report(&mut self, cause: &str) {
        self.report_at(self.line, cause);
    }

    fn report_at(&mut self, line: u32, cause: &str) {
        self.module.complete = false;
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(Problem::at(line, format!("{cause}, so the totals may be too low; dump it again")));
        }
    }

    fn read_line(&mut self, line: &str) {
        let line = line.trim_start_matches('\u{feff}');
        if line.is_empty() || line.starts_with("//") {
            return;
        }
        // A name and a brace start a computation only if its body follows.
        if let Some((name, number)) = self.bare_header.take() {
            if line.starts_with('}') || split_instruction(line).is_some() {
                self.open = Some((name, false));
            } else {
                self.report_at(number, "this line is in an unknown form");
            }
        }
        if self.open.is_some() && line.starts_with('}') {
            self.close();
        } else if self.open.is_some() && !is_header(line) {
            if split_instruction(line).and_then(|parts| self.read_instruction(parts)).is_none() {
                self.report("this instruction is cut short or in an unknown form");
            }
        } else if let Some(header) = line.strip_prefix("HloModule ") {
            self.module.name = header.split([',', ' ']).next().unwrap_or_default().to_owned();
            self.module.num_partitions = number(header, "num_partitions=").unwrap_or(1);
            self.replicas = number(header, "replica_count=").unwrap_or(1);
        } else if is_header(line) {
            if !line.ends_with('{') {
                self.report("this header does not end in `{`");
            }
            if self.open.is_some() {
                self.report("the computation before this line has no closing `}`");
                self.close();
            }
            let name = line.trim_start_matches("ENTRY ").split(' ').next().unwrap_or_default();
            self.open = Some((name.trim_start_matches('%').to_owned(), line.starts_with("ENTRY ")));
        } else if let Some(table) = TABLES.iter().find(|table| line.starts_with(*table)) {
            self.table = table;
        } else if let Some(name) = line.strip_suffix(" {").filter(|name| !name.contains(' ')) {
            self.bare_header = Some((name.trim_start_matches('%').to_owned(), self.line));
        } else if self.read_table_row(line).is_none() {
            self.report("this line is in an unknown form");
        }
    }

    fn read_table_row(&mut self, line: &str) -> Option<()> {
        let (id, row) = line.split_once(' ')?;
        let id = id.parse().ok()?;
        match self.table {
            "FileNames" => self.file_names.extend([(id, row.trim_matches('"').replace("\\\\", "\\"))]),
            "FileLocations" => self.locations.extend([(id, (number(row, "file_name_id=")?, number(row, "line=")?))]),
            "StackFrames" => self
                .frames
                .extend([(id, (number(row, "file_location_id=")?, number(row, "parent_frame_id=").unwrap_or(0)))]),
            "FunctionNames" => {}
            _ => return None,
        }
        Some(())
    }

    fn close(&mut self) {
        let (Some((name, is_entry)), computation) = (self.open.take(), std::mem::take(&mut self.current)) else {
            return;
        };
        self.has_entry |= is_entry;
        if !computation.collectives.is_empty() || !computation.calls.is_empty() {
            self.entry = self.entry.or(is_entry.then_some(self.computations.len()));
            self.by_name.insert(name, self.computations.len());
            self.computations.push(computation);
        }
    }

    /// Callees precede their callers in the text, so any that has collectives is already known.
    fn add_call(&mut self, name: &str, count: Option<u64>) -> Option<usize> {
        let callee = *self.by_name.get(name.trim_matches(['%', ' ', '{', '}']))?;
        self.current.calls.push((callee, count));
        Some(callee)
    }

    fn read_instruction(&mut self, [name, shape, opcode, rest]: [&str; 4]) -> Option<()> {
        let kind = opcode.strip_suffix("-start").unwrap_or(opcode);
        match opcode {
            _ if KINDS.contains(&kind) => {
                // Except for all-reduce, a `-start` returns a tuple of the operand, the result and context.
                let result = if kind != opcode && kind != "all-reduce" { shapes::second_item(shape)? } else { shape };
                self.add_collective(name, kind, result, rest)?;
            }
            "while" => {
                let count = rest.split_once("known_trip_count").and_then(|(_, after)| {
                    after.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse::<u64>().ok()
                });
                self.add_call(value(rest, "body=")?, count);
                self.add_call(value(rest, "condition=")?, count.map(|count| count.saturating_add(1)));
            }
            "conditional" => {
                let keys = ["branch_computations=", "true_computation=", "false_computation="];
                let branches = keys.into_iter().filter_map(|key| value(rest, key)).flat_map(|names| names.split(','));
                branches.for_each(|branch| _ = self.add_call(branch, None));
            }
            "call" | "call-start" | "fusion" | "fusion-start" | "async-start" if !self.by_name.is_empty() => {
                let callee = self.add_call(value(rest, "calls=").or(value(rest, "to_apply="))?, Some(1));
                if let Some(&[only]) =
                    callee.filter(|_| opcode == "async-start").map(|callee| &self.computations[callee].collectives[..])
                {
                    self.module.collectives[only].name = name.to_owned();
                }
            }
            "parameter" if self.open.as_ref().is_some_and(|(_, is_entry)| *is_entry) => {
                let sharding = value(rest, "sharding=").map(shapes::sharding_in_words);
                let name = value(rest, "op_name=").unwrap_or(name).replace('\\', "");
                self.module.inputs.push(Input { name, shape: shapes::plain(shape), sharding });
            }
            _ if ["all-", "collective-", "send", "recv"].iter().any(|start| opcode.starts_with(start))
                && !opcode.ends_with("-done")
                && !opcode.ends_with("-update") =>
            {
                return None;
            }
            _ => {}
        }
        Some(())
    }

    fn add_collective(&mut self, name: &str, kind: &str, shape: &str, rest: &str) -> Option<()> {
        let is_whole = rest.matches('{').count() == rest.matches('}').count() && rest.contains(')');
        let groups = match rest.split_once("replica_groups=").map_or("{}", |(_, groups)| groups) {
            _ if kind == "collective-permute" => None,
            text => Some(self.shared_groups(text)?),
        };
        let operations = value(rest, "op_name=").map(operations).unwrap_or_default();
        let frames = match value(rest, "source_file=").zip(number(rest, "source_line=")) {
            Some((file, line)) => vec![(file.replace("\\\\", "\\"), line)],
            None => number(rest, "stack_frame_id=").map(|frame| self.stack(frame)).unwrap_or_default(),
        };
        self.module.collectives.push(Collective {
            name: name.to_owned(),
            kind: kind.to_owned(),
            shape: shapes::plain(shape),
            bytes: shapes::bytes(shape).filter(|_| is_whole)?,
            groups,
            explicit: operations.iter().any(|name| EXPLICIT.iter().any(|explicit| name.starts_with(explicit))),
            operation: non_empty(operations.join(", ")),
            frames,
            ..Collective::default()
        });
        self.current.collectives.push(self.module.collectives.len() - 1);
        Some(())
    }

    /// The groups at the start of `text`.
    fn shared_groups(&mut self, text: &str) -> Option<Groups> {
        // The next attribute ends them, unless it gives the devices of a mesh.
        let is_attribute = |after: &str| starts_name(after) && !after.starts_with("device_ids=");
        let end = text.match_indices(", ").map(|(at, _)| at).find(|&at| is_attribute(&text[at + 2..]));
        let text = &text[..end.unwrap_or(text.len())];
        if !self.groups.contains_key(text) {
            let groups = groups::expand(text, self.module.num_partitions.saturating_mul(self.replicas))?;
            self.groups.insert(text.to_owned(), groups.into());
        }
        self.groups.get(text).cloned()
    }

    /// The stack of a frame. Some XLA versions print parent ids plus 1, which makes frame 1 its own parent.
    fn stack(&self, innermost: u32) -> Vec<(String, u32)> {
        let shift = self.frames.get(&1).map_or(0, |(_, parent)| *parent);
        let ids =
            successors(Some(innermost), |id| self.frames.get(id)?.1.checked_sub(shift).filter(|parent| parent < id));
        let locations = ids.filter_map(|id| self.locations.get(&self.frames.get(&id)?.0));
        locations.filter_map(|(file, line)| Some((self.file_names.get(file)?.clone(), *line))).collect()
    }

    fn count_executions(&mut self) {
        let mut runs: Vec<Option<(u64, bool)>> = vec![None; self.computations.len()];
        for (position, computation) in self.computations.iter().enumerate().rev() {
            let (count, is_known) = runs[position].unwrap_or((1, self.entry == Some(position)));
            for &(callee, times) in &computation.calls {
                let (total, was_known) = runs[callee].unwrap_or((0, true));
                let total = total.saturating_add(count.saturating_mul(times.unwrap_or(1)));
                runs[callee] = Some((total, was_known && is_known && times.is_some()));
            }
            for &collective in &computation.collectives {
                let collective = &mut self.module.collectives[collective];
                (collective.executions, collective.executions_known) = (count, is_known);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    const DUMP: &str = "HloModule m, num_partitions=8\n\nbody {\n  a = (f32[2]{0}, f32[16]{0}) all-gather-start(x), replica_groups=mesh['x'=2,'y'=4], device_ids=([4,2]T(1,0)) {'y':(2)2}\n}\n\nENTRY e {\n  b = s8[4] all-reduce(y), replica_groups=[4,2]<=[2,4]T(1,0), metadata={op_name=\"é/psum\"}\n  w = () while(t), condition=c, body=body, backend_config={\"known_trip_count\":{\"n\":\"5\"}}\n}";

    #[test]
    fn a_line_with_an_unbalanced_brace_costs_only_itself() {
        let executions = |text: &str| {
            let (module, problems) = super::parse(text.as_bytes()).unwrap();
            (module.collectives.iter().map(|it| it.executions).collect::<Vec<_>>(), !problems.is_empty())
        };
        let dump = DUMP.replace("body {", "body (x: f32[2]) -> f32[16] {");
        assert_eq!(executions(&dump), (vec![5, 1], false));
        for header in ["f32[16] {", "ENTRY e {"] {
            for damaged in [format!("{header} {{x"), header.replace('{', "")] {
                assert_eq!(executions(&dump.replace(header, &damaged)), (vec![5, 1], true), "{damaged}");
            }
        }
        let with_tables = dump.replacen("\n\n", "\njunk {\nFileNames {\n1 \"a.py\"\n\n", 1);
        let (_, problems) = super::parse(with_tables.as_bytes()).unwrap();
        assert_eq!(problems.iter().map(|it| it.line).collect::<Vec<_>>(), [Some(2)]);
        for damaged in ["{", "junk {", "two words {", "c = f32[2]{0 all-reduce(x), replica_groups={{0,1},{"] {
            for at in 1..dump.lines().count() {
                let mut lines: Vec<&str> = dump.lines().collect();
                lines.insert(at, damaged);
                assert_eq!(executions(&lines.join("\n")), (vec![5, 1], true), "{damaged} at {at}");
            }
        }
    }

    proptest! {
        #![proptest_config(crate::seeded_properties())]

        #[test]
        fn a_cut_dump_is_never_taken_for_whole(cut in 0..DUMP.len(), at in 0..DUMP.len(), byte in prop::sample::select(b"0919{}[](),:=' \n\xff".to_vec())) {
            let (module, problems) = super::parse(&DUMP.as_bytes()[..cut]).unwrap();
            prop_assert!(!module.complete && !problems.is_empty());
            let mut damaged = DUMP.as_bytes().to_vec();
            damaged[at] = byte;
            let (module, problems) = super::parse(&damaged[..]).unwrap();
            prop_assert_eq!(module.complete, problems.is_empty());
        }
    }
}
