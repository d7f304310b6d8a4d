//! How a function's inputs become its result: the assignments that the result depends on, as chains of operations.

mod operations;
mod pass_through;
mod slice;
mod updates;

pub use operations::Operation;

use super::conditions::Conditions;
use super::recorded;
use crate::analyze::step_comment;
use crate::facts::prelude::*;
use crate::recording::Observed;
use slice::Assignment;

/// A module gets two flows, and one more for each of these numbers of expressions that it exceeds.
const SIZES_OF_FURTHER_FLOWS: [usize; 2] = [3000, 9000];
const MOST_FLOWS: usize = 4;
/// In expressions.
const LARGEST_IN_DETAIL: usize = 1500;
/// The assignments in the main line of the first flow or of a layer's, and in that of any other.
const MOST_ASSIGNMENTS: [usize; 2] = [20, 10];
/// A flow with fewer operations and steps says no more than the function's entry.
const FEWEST_OPERATIONS: usize = 3;
const MAIN_METHODS: [&str; 3] = ["__call__", "forward", "call"];

#[derive(Serialize)]
pub struct DataFlow<'c> {
    pub function: SymbolName<'c>,
    pub steps: Vec<FlowStep<'c>>,
    /// Those from which the shapes are.
    pub recordings: Vec<&'c str>,
    /// Its operations keep more of their arguments.
    pub is_detailed: bool,
    /// Further steps lie before the first.
    pub is_cut: bool,
}

/// A chain of operations from one value to the next that is used more than once.
#[derive(Serialize)]
pub struct FlowStep<'c> {
    /// The branches and loops around it, outermost first.
    pub around: Vec<Around>,
    pub source: Option<String>,
    pub operations: Vec<Operation<'c>>,
    pub output: Output,
    /// The author's comment.
    pub label: Option<&'c str>,
    /// What a recording saw of the output.
    pub recorded: Option<Observed>,
    #[serde(skip)]
    pub line: u32,
    /// The positions of the earlier steps whose outputs it takes.
    #[serde(skip)]
    pub reads: Vec<usize>,
    /// The parameters that it takes as they came in.
    #[serde(skip)]
    pub parameters: Vec<&'c str>,
    /// The statements that gave the output its value, those that only annotate it included.
    #[serde(skip)]
    statements: Vec<Span>,
}

#[derive(Clone, PartialEq, Serialize)]
pub enum Output {
    /// As written.
    Variables(String),
    Result,
    Yielded,
    /// The last operation is a call that is made for its effect.
    Nothing,
}

#[derive(Serialize)]
pub struct Around {
    /// Tells apart two blocks with the same header.
    #[serde(skip)]
    pub block: BlockId,
    pub kind: AroundKind,
}

#[derive(Serialize)]
pub enum AroundKind {
    Branch(Conditions),
    /// The `else` of the `if` whose block was left last.
    Otherwise,
    /// The same, where it holds only the next test of an `elif` chain.
    NextTest,
    /// The `else` of a `try`.
    NoException,
    /// The `else` of a loop.
    NoBreak,
    /// With its header.
    Loop(String),
}

pub fn data_flows_of(code: &Codebase, file: FileId) -> Vec<DataFlow<'_>> {
    data_flows(&Context::new(code, file))
}

/// The flows of the functions that matter most to the module's users, in source order.
pub(super) fn data_flows<'c>(cx: &Context<'c>) -> Vec<DataFlow<'c>> {
    let index = cx.index;
    let is_main = |function: SymbolRef| MAIN_METHODS.contains(&index[function].short_name());
    let rank = |&function: &SymbolRef| {
        let is_outside = |file: FileId| file != cx.file && !index[file].is_test;
        let is_called_from_outside = cx.code.calls.callers(function).any(|edge| is_outside(edge.file))
            || index.graph.uses_of(function).iter().any(|usage| is_outside(usage.file));
        let is_main = is_main(function);
        let is_offered = is_called_from_outside || is_main || index[function].is_public;
        // Only the order of magnitude counts, so that an edit seldom changes the choice.
        let has_result = cx.module.returns(function.id).any(|(_, value)| value.is_some());
        let weight = index[function].size().max(1).ilog2()
            + 2 * u32::from(is_main)
            + u32::from(is_called_from_outside)
            + u32::from(has_result);
        let has_inputs = index[function].receiver == Receiver::None || !index[function].explicit_params().is_empty();
        let has_shapes = cx.code.recorded.runs_of(function).iter().any(|run| !run.record.variables.is_empty());
        Reverse((is_offered, has_inputs, has_shapes, weight))
    };
    let constructors = cx.module.language.conventions().constructors;
    // Where hardly anything is documented, the flows are all the explanation that there is.
    let documented = cx.callables().filter(|&function| index[function].doc.is_some()).count();
    let is_detailed = 3 * documented < cx.callables().count() && cx.module.exprs.len() < LARGEST_IN_DETAIL;
    let is_candidate = |&function: &SymbolRef| {
        !constructors.contains(&index[function].short_name())
            && index[function].size() > if is_detailed { 12 } else { 20 }
            && !index.is_test_code(function)
    };
    let most = 2 + SIZES_OF_FURTHER_FLOWS.iter().filter(|&&size| cx.module.exprs.len() > size).count();
    let ranked = cx.callables().filter(is_candidate).sorted_by_cached_key(rank).take(4 * MOST_FLOWS);
    // Each layer's own flow is what a reader came for, and a function without documentation has nothing else.
    let is_needed = |function: SymbolRef| is_main(function) || index[function].doc.is_none();
    let mut flows = BTreeMap::new();
    for (at, function) in ranked.enumerate() {
        if flows.len() == if is_detailed { 2 * MOST_FLOWS } else { MOST_FLOWS } {
            break;
        } else if flows.len() < most || is_needed(function) {
            let most = MOST_ASSIGNMENTS[usize::from(at > 0 && !is_main(function) && !is_detailed)];
            let inner = returned_function(cx, function).and_then(|inner| data_flow(cx, inner, most, is_detailed));
            flows.extend(inner.or_else(|| data_flow(cx, function, most, is_detailed)).map(|flow| (function, flow)));
        }
    }
    flows.into_values().collect()
}

/// The largest nested function that `function` returns or wraps, and that so does its work.
fn returned_function(cx: &Context, function: SymbolRef) -> Option<SymbolRef> {
    let module = cx.module;
    let names = module.returns(function.id).filter_map(|(_, value)| value).flat_map(|value| module.subtree(value));
    let inner = names.flat_map(|name| module.reaching(name)).filter_map(|binding| binding.symbol);
    let inner = inner.filter(|&id| module[id].is_local && module[id].kind.is_function());
    inner
        .max_by_key(|&id| module[id].size())
        .filter(|&id| 2 * module[id].size() > cx.index[function].size())
        .map(|id| cx.symbol(id))
}

fn data_flow<'c>(cx: &Context<'c>, function: SymbolRef, most: usize, is_detailed: bool) -> Option<DataFlow<'c>> {
    let (assignments, is_cut) = slice::of_result(cx, function.id, most, is_detailed);
    let readers = assignments.iter().flat_map(|it| &it.reads).counts();
    let is_read_once = assignments.iter().map(|it| readers.get(&it.value) == Some(&1)).collect_vec();
    let (mut steps, mut said_up_to) = (Vec::<FlowStep>::new(), cx.index[function].header.end);
    let mut previous: Option<(usize, BlockId)> = None;
    let updates = cx.module.writes_in(function.id).iter().filter(|write| write.kind == WriteKind::Update);
    let updates = updates.map(|write| (cx.module[write.target].span, write.target)).collect_vec();
    // For each assignment, the steps and the parameters that its value is.
    let mut origins: FxHashMap<ExprId, (Vec<usize>, Vec<&str>)> = FxHashMap::default();
    for (position, Assignment { value, span, output, chain, reads }) in assignments.into_iter().enumerate() {
        // `x += y` also takes `x`.
        let updated = updates.iter().filter(|(target, _)| span.contains(*target)).map(|(_, name)| *name).collect_vec();
        let bindings = updated.iter().flat_map(|&name| cx.module.reaching(name));
        let reads = itertools::chain(reads, bindings.filter_map(|it| operations::bound_value(cx.module, it.source)));
        let taken = reads.flat_map(|read| cx.module.outcomes(read).into_iter().chain([read]));
        let taken = taken.filter_map(|read| origins.get(&read)).collect_vec();
        let is_parameter =
            |name: &ExprId| cx.module.reaching(*name).iter().any(|it| matches!(it.source, Source::Param { .. }));
        let own = chain
            .inputs
            .iter()
            .map(|(name, _)| *name)
            .chain(updated)
            .filter(is_parameter)
            .map(|name| cx.module.source(name));
        let parameters = own.chain(taken.iter().flat_map(|it| &it.1).copied()).unique().collect_vec();
        let reads = taken.iter().flat_map(|it| &it.0).copied().unique().collect_vec();
        let (block, statement) = (cx.module[value].block, cx.module.statement_of(value).map(|it| it.span));
        if chain.operations.is_empty() && output == Output::Variables(chain.source.clone().unwrap_or_default()) {
            let annotated = steps.last_mut().filter(|last| {
                first_variable(&last.output) == first_variable(&output)
                    && previous.is_some_and(|(_, other)| other == block)
            });
            origins.insert(value, (reads, parameters));
            annotated.into_iter().for_each(|last| last.statements.extend(statement));
            previous = previous.map(|(at, block)| (if is_read_once[position] { at } else { position }, block));
            continue;
        }
        let label = step_comment(cx.module, said_up_to, span);
        said_up_to = span.end;
        let follows = previous.replace((position, block)).is_some_and(|(at, other)| other == block && is_read_once[at]);
        let source = chain.source.clone().map(Output::Variables);
        // The comment on a bare `return x` names no step.
        let label = label.filter(|_| output != Output::Result || !chain.operations.is_empty());
        let has_shape = |step: &FlowStep| recorded::of_step(cx, function, &step.output, &step.statements).is_some();
        let is_bare_result = output == Output::Result && chain.operations.is_empty();
        match steps.last_mut().filter(|last| {
            follows && label.is_none() && (is_bare_result || !has_shape(last)) && Some(&last.output) == source.as_ref()
        }) {
            Some(last) => {
                last.operations.extend(chain.operations);
                last.reads.extend(reads);
                last.parameters.extend(parameters);
                (last.output, last.statements) = (output, Vec::from_iter(statement));
            }
            None => {
                let around = around(cx.module, block, steps.last());
                steps.push(FlowStep {
                    around,
                    source: chain.source,
                    operations: chain.operations,
                    output,
                    label,
                    recorded: None,
                    line: cx.module.line_at(cx.module.start_of(value)),
                    reads,
                    parameters,
                    statements: Vec::from_iter(statement),
                });
            }
        }
        origins.insert(value, (vec![steps.len() - 1], Vec::new()));
    }
    // The entry says which of several values is returned when. An early return stays, since it limits what follows.
    let is_told =
        |step: &FlowStep| step.output == Output::Result && step.operations.is_empty() && !step.around.is_empty();
    while steps.pop_if(|step| is_told(step)).is_some() {}
    let runs = cx.code.recorded.runs_of(function);
    let has_one_result = cx.module.returns(function.id).count() == 1
        && steps.iter().filter(|it| it.output == Output::Result).count() == 1;
    for step in &mut steps {
        step.recorded = match step.output {
            Output::Result if has_one_result => {
                Observed::merged(runs.iter().filter_map(|run| run.record.result.as_ref()))
            }
            _ => recorded::of_step(cx, function, &step.output, &step.statements),
        };
    }
    let operations: usize = steps.iter().map(|step| step.operations.len()).sum();
    let has_arguments = steps.iter().flat_map(|step| &step.operations).any(|it| !it.with.is_empty());
    ((operations.max(steps.len()) >= FEWEST_OPERATIONS && operations > 1) || (is_detailed && has_arguments)).then(
        || DataFlow {
            recordings: runs.iter().map(|run| &*run.recording).collect(),
            function: cx.name(function),
            steps,
            is_detailed,
            is_cut,
        },
    )
}

pub(super) fn first_variable(output: &Output) -> Option<&str> {
    let Output::Variables(names) = output else { return None };
    names.trim_start_matches('(').split(',').next()
}

fn around(module: &Module, block: BlockId, previous: Option<&FlowStep>) -> Vec<Around> {
    let before = previous.map_or(&[][..], |step| &step.around);
    let blocks = module.enclosing(block).take_while(|&id| module[id].kind != BlockKind::Body).collect_vec();
    let conditions = module.without_implied(&module.conditions(block));
    let header = |block: BlockId| {
        let is_its_if = |other: &Around| match (&module[other.block].kind, &module[block].kind) {
            (BlockKind::If(a), BlockKind::Else(b)) => a == b,
            _ => other.block == block && matches!(other.kind, AroundKind::Otherwise | AroundKind::NextTest),
        };
        let kind = match Condition::of(&module[block].kind) {
            Some(_) if before.iter().any(is_its_if) => {
                let inner =
                    blocks.iter().find(|&&inner| module[inner].parent == Some(block)).map(|&inner| &module[inner].kind);
                let follows_else = |test: ExprId| {
                    let before = module.text[..module.start_of(test) as usize].trim_end_matches([' ', '(', '\n']);
                    before.ends_with("elif") || before.ends_with("else if")
                };
                match inner {
                    Some(&BlockKind::If(test) | &BlockKind::Else(test)) if follows_else(test) => AroundKind::NextTest,
                    _ => AroundKind::Otherwise,
                }
            }
            Some(condition) if conditions.contains(&condition) => {
                AroundKind::Branch(Conditions::new(module, &[condition]))
            }
            _ if module[block].kind == BlockKind::Afterwards => {
                let beside =
                    module.blocks[..block.index()].iter().rfind(|other| other.parent == module[block].parent)?;
                if beside.kind == BlockKind::Loop { AroundKind::NoBreak } else { AroundKind::NoException }
            }
            _ => AroundKind::Loop(module.one_line(module.loop_header(block)?).trim_end().to_owned()),
        };
        Some(Around { block, kind })
    };
    blocks.iter().copied().rev().filter_map(header).collect()
}
