//! What a function does as a whole: forwarding, logging, and passing on exceptions.

use super::{FileId, Index, Manner, SymbolRef, UseKind};
use crate::knowledge::effects::{Effect, effect_of, effect_of_path_method};
use crate::model::*;
use crate::prelude::*;

impl Index {
    /// Whether `method` only stands in for what subclasses define.
    pub fn is_abstract(&self, method: SymbolRef) -> bool {
        let module = self.module(method.file);
        let only_raises = || match self.body(method) {
            [Statement { kind: StatementKind::Raise(_), block, span }] => {
                Some(*block) == self[method].body && module.slice(*span).contains("NotImplementedError")
            }
            _ => false,
        };
        self[method].kind == SymbolKind::Method
            && (self.has_decorator(method, |name| name == "abc.abstractmethod") || only_raises())
    }

    /// The function to which `symbol` hands all its parameters, doing nothing else but warn.
    pub fn forwards_to(&self, symbol: SymbolRef) -> Option<SymbolRef> {
        let module = self.module(symbol.file);
        let (last, before) = self.body(symbol).split_last().filter(|_| self[symbol].branches == 0)?;
        let StatementKind::Return(Some(value)) = last.kind else { return None };
        let call = module.as_call(value).filter(|_| Some(last.block) == self[symbol].body)?;
        let only_warns = before.is_empty()
            || (before.len() == 1
                && self.deprecation(symbol).is_some_and(|warning| warning.at == before[0].span.start));
        let params = self[symbol].explicit_params();
        let is_given =
            |param: &Param| call.args.iter().any(|arg| module.as_variable(arg.value) == Some(param.variable));
        let passes_all = !params.is_empty() && call.args.len() == params.len() && params.iter().all(is_given);
        self.symbol(symbol.file, call.callee)
            .filter(|&target| only_warns && passes_all && self[target].kind.is_function() && !self[target].is_local)
    }

    /// The callees whose exceptions `symbol` does not catch, each with the exception types.
    pub fn raises_through_callees(&self, symbol: SymbolRef) -> Vec<(SymbolRef, Vec<String>)> {
        let module = self.module(symbol.file);
        let mut found: Vec<(SymbolRef, Vec<String>)> = Vec::new();
        let (mut named, mut tried) = (FxHashSet::default(), FxHashSet::default());
        let calls = self.uses_in(symbol).iter().filter(|usage| usage.kind == UseKind::Call && usage.target != symbol);
        for call in calls.filter(|usage| tried.insert((usage.target, module[usage.expr].block))) {
            let callee = self.function_behind(call.target);
            let Some(callee) = callee
                .filter(|&callee| !self[callee].is_generator && !self.is_abstract(callee) && !named.contains(&callee))
            else {
                continue;
            };
            let escaping = self.raises(callee).iter().filter(|raise| {
                raise.nested_in.is_none()
                    && raise.manner != Manner::Error
                    && !raise.is_reraise
                    && !self.is_caught(symbol.file, module[call.expr].block, callee.file, raise)
            });
            let types = escaping.map(|raise| &raise.type_name).sorted().dedup().cloned().collect_vec();
            named.extend((!types.is_empty()).then_some(callee));
            found.extend((!types.is_empty()).then_some((callee, types)));
        }
        found
    }

    pub fn effect_of(&self, file: FileId, call: &Call) -> Option<Effect> {
        let module = self.module(file);
        let mode = |position: usize| {
            module.arg(call, position, "mode").map_or(Some("r"), |mode| module.plain_text(mode)).map(str::to_owned)
        };
        if let Some((path, method)) = module.as_attribute(call.callee)
            && let Some(effect) = effect_of_path_method(method, || mode(0))
            && self.is_path_object(file, path)
        {
            return Some(effect);
        }
        effect_of(self.external(file, call.callee)?, || mode(1))
    }

    /// Whether `function` does nothing but log or print its argument.
    pub fn is_log_wrapper(&self, function: SymbolRef) -> bool {
        let module = self.module(function.file);
        let [Statement { kind: StatementKind::Expression(only), .. }] = self.body(function) else { return false };
        let logs = |call: &&Call| matches!(self.effect_of(function.file, call), Some(Effect::Logs | Effect::Prints));
        let mut arguments = module.as_call(*only).filter(logs).into_iter().flat_map(|call| &call.args);
        self[function].kind.is_function()
            && arguments.any(|arg| module.as_variable(arg.value).is_some_and(|name| module.as_param(name).is_some()))
    }
}
