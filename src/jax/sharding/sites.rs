//! The tuples of logical axis names in code.
//!
//! A tuple counts if it goes to a Flax function or a name that takes only logical axes, or if it holds a name that has a rule and
//! is given to, or stored in, something named for axes. Its items are followed through constants and assignments.

use super::ShardingConfig;
use crate::index::{FileId, Index};
use crate::knowledge::sharding::{is_about_axes, names_logical_axes, takes_logical_axes};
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
}

impl<'i> Site<'i> {
    pub fn names(&self) -> impl Iterator<Item = &'i str> {
        self.dimensions
            .iter()
            .filter_map(|dimension| if let Dimension::Named(name) = dimension { Some(*name) } else { None })
    }
}

/// What receives a tuple: the subject, and whether that is certain to take logical axes.
type Receivers = FxHashMap<ExprId, (String, bool)>;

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
    let mut add = |value: ExprId, is_certain: bool, subject: &dyn Fn() -> String| {
        let mut pending = vec![(value, 0)];
        while let Some((expr, depth)) = pending.pop().filter(|_| pending.len() < 64) {
            match module[expr].kind {
                ExprKind::Sequence(_) => {
                    let was_certain = found.get(&expr).is_some_and(|(_, is_certain)| *is_certain);
                    found.insert(expr, (subject(), is_certain || was_certain));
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
        add(value, module.last_name(write.target).is_some_and(is_logical), &|| module.quote(write.target));
    }
    for param in module.symbols.iter().flat_map(|symbol| &symbol.params).filter(|param| is_about_axes(&param.name)) {
        let Some(default) = param.default else { continue };
        add(default, is_logical(&param.name), &|| format!("{}=", param.name));
    }
    for call in &module.calls {
        let is_certain = index.external(file, call.callee).is_some_and(takes_logical_axes);
        let callee = module.last_name(call.callee).unwrap_or_default();
        let is_named_so = is_certain || is_about_axes(callee);
        for (position, arg) in call.args.iter().enumerate() {
            match arg.keyword.map(|keyword| module.slice(keyword)) {
                Some("rules") => {}
                Some(keyword) if is_named_so || is_about_axes(keyword) => {
                    add(arg.value, is_certain || is_logical(keyword), &|| {
                        receiver(module, call).unwrap_or_else(|| format!("{callee}({keyword}=…)"))
                    })
                }
                None if is_named_so => {
                    let first = Some(call.args[0].value)
                        .filter(|&first| position > 0 && module.last_name(first) != Some("mesh"));
                    let subject = || first.map(|first| module.quote(first)).or_else(|| receiver(module, call));
                    add(arg.value, is_certain && position < 2, &|| subject().unwrap_or_else(|| format!("{callee}(…)")));
                }
                _ => {}
            }
        }
    }
    found
}

/// In source order.
pub fn find<'i>(index: &'i Index, file: FileId, config: &ShardingConfig) -> Vec<Site<'i>> {
    let module = index.module(file);
    let dimension = |&item: &ExprId| match index.constant_text(file, item) {
        Some(name) => Dimension::Named(name),
        None if module.source(item) == "None" => Dimension::Unnamed,
        None => Dimension::Computed(item),
    };
    let site = |(tuple, (subject, is_certain)): (ExprId, (String, bool))| {
        let site = Site { tuple, subject, dimensions: module.one_or_many(tuple).iter().map(dimension).collect() };
        let is_logical = |name: &str| config.has_rule(name) && !config.mesh_axes.iter().any(|axis| axis == name);
        Some(site).filter(|site| site.names().any(|name| is_certain || is_logical(name)))
    };
    let receivers = receivers(index, file, &config.conventions.logical_axes_suffixes);
    receivers.into_iter().filter_map(site).sorted_by_key(|site| site.tuple).collect()
}
