//! The tuples of logical axis names in code.
//!
//! A tuple counts if it goes to a Flax function or a name that takes only logical axes, or if it holds a name that has a rule and
//! is given to, or stored in, something named for axes. Its items are followed through constants and assignments.

use super::ShardingConfig;
use crate::index::{FileId, Index, SymbolRef, Value};
use crate::knowledge::sharding::{is_about_axes, names_logical_axes, takes_logical_axes, takes_nnx_axes};
use crate::model::*;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Dimension<'i> {
    Named(&'i str),
    Unnamed,
    /// Not known without running the code.
    Computed(ExprId),
}

pub struct Site<'i> {
    pub tuple: ExprId,
    /// What is sharded, or what holds the names, as code.
    pub subject: String,
    pub dimensions: Vec<Dimension<'i>>,
    /// NNX is given the names, and goes by the last rule for each.
    pub is_nnx: bool,
}

impl<'i> Site<'i> {
    pub fn names(&self) -> impl Iterator<Item = &'i str> {
        self.dimensions
            .iter()
            .filter_map(|dimension| if let Dimension::Named(name) = dimension { Some(*name) } else { None })
    }
}

/// How much is known of what receives a tuple.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Receiver {
    NamedForAxes,
    TakesLogicalAxes,
    Nnx,
}

impl Receiver {
    fn certain_if(is_certain: bool) -> Receiver {
        if is_certain { Receiver::TakesLogicalAxes } else { Receiver::NamedForAxes }
    }
}

/// For each tuple, its subject and its receiver.
type Receivers = FxHashMap<ExprId, (String, Receiver)>;

/// The variable or attribute to which the expression around `call` is assigned.
fn receiver(module: &Module, call: &Call) -> Option<String> {
    let whole = module.ancestors(call.expr).last()?;
    let write = module.writes.get(module.writes.partition_point(|write| write.target < whole))?;
    (write.value == Some(whole)).then(|| module.quote(write.target))
}

fn receivers(index: &Index, file: FileId, suffixes: &[String]) -> Receivers {
    let is_logical = |name: &str| names_logical_axes(name) || suffixes.iter().any(|suffix| name.ends_with(suffix));
    let module = index.module(file);
    let mut found = Receivers::default();
    let mut add = |value: ExprId, kind: Receiver, subject: &dyn Fn() -> String| {
        let mut pending = vec![(value, 0)];
        while let Some((expr, depth)) = pending.pop().filter(|_| pending.len() < 64) {
            match module[expr].kind {
                ExprKind::Sequence(_) => {
                    let best = found.get(&expr).map_or(kind, |(_, earlier)| kind.max(*earlier));
                    found.insert(expr, (subject(), best));
                }
                ExprKind::Choice { then, otherwise } => pending.extend([(then, depth), (otherwise, depth)]),
                ExprKind::Name(_) if depth < 2 => {
                    pending.extend(module.reaching(expr).iter().filter_map(|binding| {
                        if let Source::Value { value, .. } = binding.source { Some((value?, depth + 1)) } else { None }
                    }));
                }
                _ => {}
            }
        }
    };
    for write in module.writes.iter().filter(|write| module.last_name(write.target).is_some_and(is_about_axes)) {
        let Some(value) = write.value else { continue };
        add(value, Receiver::certain_if(module.last_name(write.target).is_some_and(is_logical)), &|| {
            module.quote(write.target)
        });
    }
    for param in module.symbols.iter().flat_map(|symbol| &symbol.params).filter(|param| is_about_axes(&param.name)) {
        let Some(default) = param.default else { continue };
        add(default, Receiver::certain_if(is_logical(&param.name)), &|| format!("{}=", param.name));
    }
    for call in &module.calls {
        let is_certain = index.external(file, call.callee).is_some_and(takes_logical_axes);
        let is_nnx = index.external(file, call.callee).is_some_and(takes_nnx_axes);
        let kind = |is_certain: bool| if is_nnx { Receiver::Nnx } else { Receiver::certain_if(is_certain) };
        let callee = module.last_name(call.callee).unwrap_or_default();
        let is_named_so = is_certain || is_about_axes(callee);
        for (position, arg) in call.args.iter().enumerate() {
            match arg.keyword.map(|keyword| module.slice(keyword)) {
                Some("rules") => {}
                Some(keyword) if is_named_so || is_about_axes(keyword) => {
                    add(arg.value, kind(is_certain || is_logical(keyword)), &|| {
                        receiver(module, call).unwrap_or_else(|| format!("{callee}({keyword}=…)"))
                    })
                }
                None if is_named_so => {
                    let first = Some(call.args[0].value)
                        .filter(|&first| position > 0 && module.last_name(first) != Some("mesh"));
                    let subject = || first.map(|first| module.quote(first)).or_else(|| receiver(module, call));
                    add(arg.value, kind(is_certain && position < 2), &|| {
                        subject().unwrap_or_else(|| format!("{callee}(…)"))
                    });
                }
                _ => {}
            }
        }
    }
    found.extend(
        stacked_axes(index, file).into_iter().map(|name| (name, (STACKED_AXIS.to_owned(), Receiver::TakesLogicalAxes))),
    );
    found
}

const STACKED_AXIS: &str = "PARTITION_NAME";

/// The names that `scan` and `vmap` are given for the axis along which they stack parameters, here or through a call.
fn stacked_axes(index: &Index, file: FileId) -> Vec<ExprId> {
    let in_tables = |module: &Module, exprs: &mut dyn Iterator<Item = ExprId>| {
        let tables =
            exprs.filter_map(|expr| if let ExprKind::Mapping(items) = module[expr].kind { Some(items) } else { None });
        let entries = tables.flat_map(|items| module.items(items).iter().tuples());
        entries.filter(|&(&key, _)| module.last_name(key) == Some(STACKED_AXIS)).map(|(_, &name)| name).collect_vec()
    };
    let module = index.module(file);
    let takes_it = |&(callee, param, _): &(SymbolRef, &Param, ExprId)| {
        let home = index.module(callee.file);
        in_tables(home, &mut index[callee].expr_ids())
            .into_iter()
            .any(|name| home.as_variable(name) == Some(param.variable))
    };
    let may_take_it = |callee: &&Value| {
        callee.callable().is_some_and(|it| index[it].params.iter().any(|param| param.name.contains("axis_name")))
    };
    let given = module.calls.iter().flat_map(|call| {
        index
            .callees(file, call)
            .iter()
            .filter(may_take_it)
            .flat_map(move |callee| index.bound_args(file, call, callee))
    });
    let own = module.text.contains(STACKED_AXIS).then(|| in_tables(module, &mut module.expr_ids()));
    own.into_iter().flatten().chain(given.filter(takes_it).map(|(.., name)| name)).collect()
}

/// In source order.
pub fn find<'i>(index: &'i Index, file: FileId, config: &ShardingConfig) -> Vec<Site<'i>> {
    let module = index.module(file);
    let dimension = |&item: &ExprId| match index.constant_text(file, item) {
        Some(name) => Dimension::Named(name),
        None if module.source(item) == "None" => Dimension::Unnamed,
        None => Dimension::Computed(item),
    };
    let site = |(tuple, (subject, kind)): (ExprId, (String, Receiver))| {
        let (dimensions, is_certain) =
            (module.one_or_many(tuple).iter().map(dimension).collect(), kind == Receiver::TakesLogicalAxes);
        let site = Site { tuple, subject, dimensions, is_nnx: kind == Receiver::Nnx };
        let is_logical = |name: &str| config.has_rule(name) && !config.mesh_axes.iter().any(|axis| axis == name);
        Some(site).filter(|site| site.names().any(|name| is_certain || is_logical(name)))
    };
    let receivers = receivers(index, file, &config.conventions.logical_axes_suffixes);
    receivers.into_iter().filter_map(site).sorted_by_key(|site| site.tuple).collect()
}
