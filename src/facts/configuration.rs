//! What steers a module: configuration keys, features, flags, environment variables and constants.

use super::declaration::Code;
use super::docs::Doc;
use super::keys::{ConfigOrigin, KeyFacts, place_of_read};
use super::sharding::{ShardedTensor, sharded_tensors};
use crate::analyze::attached_comment;
use crate::config::{Key, Override, Read};
use crate::facts::prelude::*;
use crate::index::{Access, EnvironmentUse};

/// With more keys than this, they are ranked. Up to here they stay in source order.
const MOST_UNRANKED_KEYS: usize = 10;
const MOST_KEYS_IN_EXAMPLE: usize = 2;

#[derive(Default, Serialize)]
pub struct Configuration<'c> {
    pub keys: Vec<KeyReads<'c>>,
    /// Of each configuration that `keys` are from.
    pub origins: Vec<ConfigOrigin<'c>>,
    /// Each validator that guards one of `keys`, with the condition that it rejects.
    pub validators: Vec<(SymbolName<'c>, &'c str)>,
    /// Some keys that the first origin's base file sets to short values.
    pub settable: Vec<&'c DataEntry>,
    /// The functions that let such keys be overridden: on the command line, or with this prefix in the environment.
    pub overriders: Vec<(SymbolName<'c>, Option<&'c str>)>,
    pub sharded: Vec<ShardedTensor<'c>>,
    /// The file whose rules give the specs in `sharded`.
    pub rules_file: Option<&'c str>,
    pub features: Vec<FeatureFacts<'c>>,
    pub flags: Vec<Flag<'c>>,
    pub environment: Vec<EnvironmentVariable<'c>>,
    pub exports: Option<&'c [String]>,
    pub constants: Vec<Constant<'c>>,
}

#[derive(Serialize)]
pub struct KeyReads<'c> {
    pub name: &'c str,
    /// None if no declaration was found.
    pub declared: Option<KeyFacts<'c>>,
    /// Its object is known to be a configuration that lacks it.
    pub is_undeclared: bool,
    /// This module picks code by it.
    pub picks_here: bool,
    pub reads: Vec<Place<'c>>,
}

#[derive(Serialize)]
pub struct FeatureFacts<'c> {
    pub name: &'c str,
    pub manifest: &'c str,
    pub is_declared: bool,
    pub is_default: bool,
    pub enables: &'c [String],
    pub comment: &'c str,
    /// The module is the root of a crate, whose page lists all its features.
    pub is_offered_here: bool,
    pub gates_whole_file: bool,
    pub gates: Vec<FeatureGate<'c>>,
}

#[derive(Serialize)]
pub struct FeatureGate<'c> {
    pub condition: &'c str,
    pub is_negated: bool,
    /// The module or item that it applies to.
    pub subject: Option<String>,
    pub place: Place<'c>,
}

#[derive(Serialize)]
pub struct Flag<'c> {
    /// None for a subcommand itself.
    pub names: Vec<String>,
    /// The path of each command that takes it. The program's own path is empty.
    pub commands: Vec<Vec<String>>,
    pub is_required: bool,
    pub default: Option<String>,
    pub choices: Option<String>,
    pub help: Option<String>,
    /// The environment variable that stands in for it.
    pub variable: Option<String>,
    pub place: Place<'c>,
}

#[derive(Serialize)]
pub struct EnvironmentVariable<'c> {
    pub name: String,
    pub access: Access,
    /// The fallback of a read, or the value of a write.
    pub value: Option<Code<'c>>,
    pub is_required: bool,
    pub place: Place<'c>,
}

#[derive(Serialize)]
pub struct Constant<'c> {
    pub id: SymbolId,
    /// Its docstring, or the comment beside it.
    pub doc: Option<Doc<'c>>,
    /// The other modules that use it, tests aside.
    pub users: Vec<ModuleName<'c>>,
    /// If it holds a function, such as a `partial`: the functions that call it, tests aside.
    pub callers: Vec<SymbolName<'c>>,
}

impl<'c> Configuration<'c> {
    pub(super) fn new(cx: &Context<'c>) -> Self {
        let (code, config) = (cx.code, cx.code.config());
        let keys = ranked_keys(cx);
        let key_reads = |reads: &Vec<&'c Read>| KeyReads {
            name: &reads[0].key,
            declared: config.key(reads[0]).map(|key| KeyFacts::new(code, key)),
            picks_here: config.key(reads[0]).is_some_and(|key| key.selected_in.contains(&cx.file)),
            is_undeclared: reads.iter().any(|read| config.is_undeclared(read)),
            reads: reads.iter().map(|read| place_of_read(code, cx.file, read)).collect(),
        };
        let families = keys.iter().map(|reads| reads[0].family).unique().map(|at| &config.families[at]).collect_vec();
        let guards = keys.iter().filter_map(|reads| config.key(reads[0])).flat_map(|key| &key.guards);
        // A rule matters here if it is mostly about this module's keys.
        let is_about_these = |condition: &str| {
            let named = condition
                .split(|c| !is_name_char(c))
                .filter(|word| families.iter().any(|it| it.keys.contains_key(*word)));
            let (own, others): (Vec<_>, Vec<_>) =
                named.unique().partition(|word| keys.iter().any(|reads| reads[0].key == *word));
            own.len() >= others.len()
        };
        let validators = guards
            .filter(|guard| is_about_these(&guard.condition))
            .map(|guard| (guard.function, guard.condition.as_str()))
            .unique();
        let overrider = |way: &'c Override| (cx.name(way.function), way.environment_prefix.as_deref());
        let variable = |found: &EnvironmentUse| EnvironmentVariable {
            name: found.name.clone(),
            access: found.access,
            value: found.value.map(|value| Code::new(cx.module, value)),
            is_required: found.is_required,
            place: cx.place_of(found.expr),
        };
        Configuration {
            keys: keys.iter().map(key_reads).collect(),
            origins: families.iter().map(|family| ConfigOrigin::new(code, family)).collect(),
            validators: validators.map(|(function, condition)| (cx.name(function), condition)).collect(),
            settable: settable(cx, &keys),
            overriders: families.iter().take(1).flat_map(|family| &family.overrides).map(overrider).collect(),
            sharded: sharded_tensors(code, cx.file),
            rules_file: code.sharding().map(|sharding| &*sharding.path),
            environment: cx.environment.iter().map(variable).collect(),
            exports: cx.module.exports.as_deref(),
            constants: constants(cx),
            ..Configuration::default()
        }
    }
}

/// The reads of each key. Of many keys, those that decide the most code come first.
fn ranked_keys<'c>(cx: &Context<'c>) -> Vec<Vec<&'c Read>> {
    let reads = cx.code.config().reads_in_file(cx.file);
    let mut keys = grouped(reads.iter().map(|read| ((read.family, &read.key), read))).into_values().collect_vec();
    if keys.len() > MOST_UNRANKED_KEYS {
        let weights = branch_weights(cx);
        let weight = |read: &&Read| cx.module.ancestors(read.expr).filter_map(|expr| weights.get(&expr)).sum::<u32>();
        // Only the order of magnitude counts, so that an edit seldom moves a row.
        keys.sort_by_cached_key(|reads| Reverse(reads.iter().map(weight).max().and_then(|it| it.checked_ilog(4))));
    }
    keys
}

/// For each test of an `if`, how much code depends on it, counting the functions of this module that it calls.
fn branch_weights(cx: &Context) -> FxHashMap<ExprId, u32> {
    let module = cx.module;
    let uses = cx.index.graph.uses_in_file(cx.file).iter();
    let calls = uses.filter(|usage| usage.kind == UseKind::Call && usage.target.file == cx.file);
    let calls = calls.map(|call| (module[call.expr].block, cx.index[call.target].size()));
    let mut weights = FxHashMap::default();
    for (block, weight) in module.statements.iter().map(|statement| (statement.block, 10)).chain(calls) {
        for kind in module.enclosing_in_body(block) {
            if let BlockKind::If(test) | BlockKind::Else(test) = kind {
                let total: &mut u32 = weights.entry(*test).or_default();
                *total = total.saturating_add(weight);
            }
        }
    }
    weights
}

fn settable<'c>(cx: &Context<'c>, keys: &[Vec<&Read>]) -> Vec<&'c DataEntry> {
    let config = cx.code.config();
    let entries = keys.iter().filter(|reads| reads[0].family == keys[0][0].family).filter_map(|reads| {
        let is_computed = |key: &Key| key.computed_in.iter().any(|(_, is_always)| *is_always);
        let key = config.key(reads[0]).filter(|key| !key.is_group && !is_computed(key))?;
        let (_, entry) =
            cx.index.entry(key.default.filter(|at| Some(at.file) == config.families[reads[0].family].base)?);
        (entry.written.len() <= 70 && entry.key.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)))
            .then_some(entry)
    });
    // The first in the file, which change less often than the most important.
    entries.sorted_by_key(|entry| entry.line).take(MOST_KEYS_IN_EXAMPLE).collect()
}

fn constants<'c>(cx: &Context<'c>) -> Vec<Constant<'c>> {
    let (index, module) = (cx.index, cx.module);
    let is_listed = |&id: &SymbolId| {
        let symbol = &module[id];
        symbol.parent.is_none()
            && matches!(symbol.kind, SymbolKind::Constant | SymbolKind::Variable)
            && symbol.name != "__all__"
            && !module.is_in_main_block(symbol.block)
            && module.loop_depth(symbol.block) == 0
            && cx.shows(symbol.span.start)
            && !index.is_made_class(cx.symbol(id))
    };
    let constant = |id: SymbolId| {
        let users = index.graph.uses_of(cx.symbol(id)).iter().map(|usage| usage.file).dedup();
        let doc = module[id].doc.clone().or_else(|| attached_comment(module, module[id].span));
        let is_call = |usage: &&Use| !usage.is_in_test && index.module(usage.file).call_of(usage.expr).is_some();
        let callers = index.graph.uses_of(cx.symbol(id)).iter().filter(is_call).filter_map(Use::user).unique();
        Constant {
            id,
            callers: cx.code.names(callers),
            doc: doc.map(|text| Doc::new(cx, Some(id), &text)),
            users: cx.code.module_names(users.filter(|&user| user != cx.file && !index[user].is_test)),
        }
    };
    let listed = module.symbol_ids().filter(is_listed);
    listed.sorted_by_key(|&id| (!module[id].is_public, module[id].kind != SymbolKind::Constant)).map(constant).collect()
}
