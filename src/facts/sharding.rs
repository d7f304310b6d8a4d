//! JAX sharding: the logical axes in a module, and the mesh, rules and placing functions of the whole repository.

use crate::facts::prelude::*;
use crate::jax::sharding::sites::{self, Dimension, Site};
use crate::jax::sharding::{Rule, ShardingConfig, resolve, resolve_as_nnx};
use crate::knowledge::sharding::{ALIASES, Step};

#[derive(Serialize)]
pub struct ShardedTensor<'c> {
    /// What is sharded, or what holds the names, as code.
    pub subject: String,
    pub place: Place<'c>,
    /// The logical axis of each dimension, as code.
    pub axes: Vec<String>,
    pub spec: Spec,
}

#[derive(Serialize)]
pub enum Spec {
    /// The mesh axes of each dimension.
    Known(Vec<Vec<String>>),
    RepeatedName,
    ComputedName,
}

pub(super) fn sharded_tensors(code: &Codebase, file: FileId) -> Vec<ShardedTensor<'_>> {
    let (Some(config), module) = (code.sharding(), code.index.module(file)) else { return Vec::new() };
    let tensor = |site: Site| {
        let code_and_name = |dimension| match dimension {
            Dimension::Named(name) => (format!("'{name}'"), Some(Some(name))),
            Dimension::Unnamed => ("None".to_owned(), Some(None)),
            Dimension::Computed(expr) => (module.quote(expr), None),
        };
        let (axes, names): (_, Vec<_>) = site.dimensions.into_iter().map(code_and_name).unzip();
        let spec = Option::<Vec<_>>::from_iter(names).map_or(Spec::ComputedName, |names| match site.is_nnx {
            true => Spec::Known(resolve_as_nnx(&names, &config.rules).spec),
            false => {
                resolve(&names, &config.rules).map_or(Spec::RepeatedName, |resolution| Spec::Known(resolution.spec))
            }
        });
        ShardedTensor { subject: site.subject, place: code.place(file, module.start_of(site.tuple)), axes, spec }
    };
    sites::find(&code.index, file, config).into_iter().map(tensor).collect()
}

#[derive(Serialize)]
pub struct ShardingFacts<'c> {
    pub config_file: &'c str,
    pub axes: Vec<MeshAxis<'c>>,
    /// In order of priority.
    pub rules: &'c [Rule],
    /// The modules that use each logical name, tests aside.
    pub users: BTreeMap<&'c str, Vec<ModuleName<'c>>>,
    /// For each step, the functions that make it, the most used first.
    pub steps: Vec<(Step, Vec<StepFunction<'c>>)>,
    pub gathers: Vec<Gather<'c>>,
}

#[derive(Serialize)]
pub struct MeshAxis<'c> {
    pub name: &'c str,
    pub alias: Option<&'c str>,
    /// The key and value of its size within a slice, and between slices.
    pub sizes: [Option<(&'c String, &'c Data)>; 2],
}

#[derive(Serialize)]
pub struct StepFunction<'c> {
    pub function: SymbolName<'c>,
    /// The library functions that it calls for the step, each with the condition of an only call.
    pub calls: Vec<(&'c str, Option<String>)>,
}

#[derive(Serialize)]
pub struct Gather<'c> {
    pub function: SymbolName<'c>,
    /// For a gather by placing an array: the function that drops mesh axes from the sharding, and those axes. None for
    /// a call of `all_gather`.
    pub drops: Option<(SymbolName<'c>, Vec<&'c str>)>,
    pub callers: Vec<SymbolName<'c>>,
}

impl<'c> ShardingFacts<'c> {
    /// None in a repository without a mesh. `aliases` are the user's other names for mesh axes.
    pub fn new(code: &'c Codebase, aliases: &'c BTreeMap<String, String>) -> Option<Self> {
        let (index, config) = (&code.index, code.sharding()?);
        let known_alias = |name: &str| ALIASES.iter().find(|(axis, _)| *axis == name).map(|(_, alias)| *alias);
        let axis = |name: &'c String| MeshAxis {
            name,
            alias: aliases.get(name).map(String::as_str).or(known_alias(name)),
            sizes: [0, 1].map(|level| config.size_setting(level, name)),
        };
        let mut users: BTreeMap<&str, Vec<ModuleName>> = BTreeMap::new();
        for file in index.files.ids_without_tests() {
            for name in sites::find(index, file, config).iter().flat_map(Site::names).unique() {
                users.entry(name).or_default().push(code.module_name(file));
            }
        }
        let symbols = index.files.ids_without_tests().flat_map(|file| index.symbols(file));
        let functions = symbols.filter(|&symbol| index[symbol].kind.is_function()).collect_vec();
        let gathers = functions.iter().filter_map(|&function| gather(code, config, function));
        Some(ShardingFacts {
            config_file: &config.path,
            axes: config.mesh_axes.iter().map(axis).collect(),
            rules: &config.rules,
            users,
            steps: Step::ALL.map(|step| (step, step_functions(code, &functions, step))).into(),
            gathers: gathers.sorted_by_key(|gather| gather.drops.is_none()).collect(),
        })
    }
}

fn library_calls(index: &Index, function: SymbolRef) -> impl Iterator<Item = (&str, &Call)> {
    let calls = index.module(function.file).calls_in(function.id).iter();
    calls.filter_map(move |call| Some((index.external(function.file, call.callee)?, call)))
}

fn makes_step(index: &Index, function: SymbolRef, step: Step) -> bool {
    library_calls(index, function).any(|(name, _)| step.is_made_by(name))
}

fn callers(index: &Index, function: SymbolRef) -> impl Iterator<Item = SymbolRef> {
    index.calls_of(function).filter(|call| !call.is_in_test).filter_map(Use::user).unique()
}

fn step_functions<'c>(code: &'c Codebase, functions: &[SymbolRef], step: Step) -> Vec<StepFunction<'c>> {
    let index = &code.index;
    let facts = |function: SymbolRef| {
        let module = index.module(function.file);
        let calls = grouped(library_calls(index, function).filter(|(name, _)| step.is_made_by(name))).into_iter();
        let condition = |call: &Call| module.conjunction(&module.conditions(module[call.expr].block));
        let calls = calls.map(|(name, calls)| (name, condition(calls[0]).filter(|_| calls.len() == 1)));
        StepFunction { function: code.name(function), calls: calls.collect() }
    };
    let makers = functions.iter().copied().filter(|&function| makes_step(index, function, step));
    let rank = |&maker: &SymbolRef| (Reverse(callers(index, maker).count() / 4), index[maker].size());
    makers.sorted_by_cached_key(rank).map(facts).collect()
}

fn builds_sharding(index: &Index, function: SymbolRef) -> bool {
    library_calls(index, function).any(|(name, _)| Step::Sharding.is_made_by(name) || name.ends_with(".PartitionSpec"))
}

/// Whether `function` builds a sharding without what `param` names, itself or through the functions that it hands it to.
fn drops_parameter(index: &Index, function: SymbolRef, param: &Param, depth: u8) -> bool {
    let module = index.module(function.file);
    let is_it = |expr: ExprId| module.as_variable(expr) == Some(param.variable);
    let filters = |expr: ExprId| match module[expr].kind {
        ExprKind::Compare { operator: Comparison::NotIn, right, .. } => is_it(right),
        // `None if axis in dropped else axis`
        ExprKind::Choice { then, .. } if module.source(then) == "None" => {
            matches!(module[module[then].block].kind, BlockKind::If(test) if matches!(module[test].kind, ExprKind::Compare { operator: Comparison::In, right, .. } if is_it(right)))
        }
        _ => false,
    };
    (builds_sharding(index, function) && index[function].expr_ids().any(filters))
        || (depth < 4
            && given_in(index, function)
                .any(|(callee, inner, value)| is_it(value) && drops_parameter(index, callee, inner, depth + 1)))
}

/// The arguments that `function` gives to functions of the repository.
fn given_in(index: &Index, function: SymbolRef) -> impl Iterator<Item = (SymbolRef, &Param, ExprId)> {
    let (file, calls) = (function.file, index.module(function.file).calls_in(function.id).iter());
    calls.flat_map(move |call| {
        index.callees(file, call).iter().flat_map(move |callee| index.bound_args(file, call, callee))
    })
}

/// The mesh axes that `function` filters out of a sharding, or has filtered out.
fn dropped_axes<'i>(index: &'i Index, config: &ShardingConfig, function: SymbolRef) -> Vec<&'i str> {
    let (module, is_builder) = (index.module(function.file), builds_sharding(index, function));
    let given = given_in(index, function).filter(|&(callee, param, _)| drops_parameter(index, callee, param, 0));
    let excluded = index[function].expr_ids().filter(|_| is_builder).filter_map(|expr| match module[expr].kind {
        ExprKind::Compare { operator: Comparison::NotIn | Comparison::NotEqual, right, .. } => Some(right),
        _ => None,
    });
    let constants = excluded.chain(given.map(|(.., value)| value)).map(|axes| index.origin(function.file, axes));
    let names = constants.flat_map(|(file, axes)| {
        index.module(file).subtree(axes).filter_map(move |part| index.module(file).plain_text(part))
    });
    names.filter(|name| config.mesh_axes.iter().any(|axis| axis == name)).unique().collect()
}

fn gather<'c>(code: &'c Codebase, config: &ShardingConfig, function: SymbolRef) -> Option<Gather<'c>> {
    let index = &code.index;
    let found = |drops| Gather { function: code.name(function), drops, callers: code.names(callers(index, function)) };
    if library_calls(index, function).any(|(name, _)| name == "jax.lax.all_gather") {
        return Some(found(None));
    }
    let direct = index.called_or_passed(function).unique().collect_vec();
    let places = |function: SymbolRef| makes_step(index, function, Step::Placing);
    let only_forwards = |callee: SymbolRef| index.body(callee).len() == 1 && index.called_or_passed(callee).any(places);
    if !places(function) && !direct.iter().any(|&callee| places(callee) || only_forwards(callee)) {
        return None;
    }
    let near = chain!([function], direct.clone(), direct.iter().flat_map(|&callee| index.called_or_passed(callee)));
    let (dropper, axes) =
        near.map(|other| (other, dropped_axes(index, config, other))).find(|(_, axes)| !axes.is_empty())?;
    Some(found(Some((code.name(dropper), axes))))
}
