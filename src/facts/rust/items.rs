//! A Rust type or trait with its `impl` blocks from every file, and how its methods relate to traits.

use crate::analyze::rust::doc::summary;
use crate::facts::class::{ClassFacts, Member, Method};
use crate::facts::docs::{Doc, Passage};
use crate::facts::function::TraitRole;
use crate::facts::patterns::Role;
use crate::facts::prelude::*;
use crate::index::Changed;

pub fn complete<'c>(cx: &Context<'c>, heading: &Heading, mut facts: ClassFacts<'c>) -> ClassFacts<'c> {
    let (index, module, first) = (cx.index, cx.module, cx.symbol(heading.symbols[0]));
    let passage = |&id: &SymbolId| {
        let block =
            (module[id].form() == Form::Impl && heading.symbols.len() > 1).then(|| module.one_line(module[id].header));
        Some(Passage { title: None, block, doc: Doc::new(cx, Some(id), module[id].doc.as_deref()?) })
    };
    facts.prose = heading.symbols.iter().filter_map(passage).collect();
    facts.members = members(cx, heading, &facts);
    if index[first].form() == Form::Impl {
        let traits = heading.symbols.iter().flat_map(|&id| index.own_traits(cx.symbol(id))).unique();
        let defined_as =
            index.implemented_type(first).filter(|_| !index.is_blanket_impl(first)).map(|own| cx.name(own));
        return ClassFacts { defined_as, traits_added: cx.code.names(traits), ..facts };
    }
    let shown = |symbols: Vec<SymbolRef>| symbols.into_iter().filter(|&symbol| cx.may_name(symbol));
    let trait_of = |block: SymbolRef| Some(trait_name(cx, block, index[block].bases.first()?));
    let implemented = |block: SymbolRef| Some((trait_of(block)?, cx.code.module_name(block.file)));
    let implementor = |block: SymbolRef| {
        let module = index.module(block.file);
        let has_bounds = index.is_blanket_impl(block);
        let code = has_bounds.then(|| module.one_line(index[block].header));
        let code = code.or_else(|| index[block].annotation.map(|written| module.quote(written)));
        Named { code: code.unwrap_or_default(), symbol: Some(cx.name(block)) }
    };
    let method = |method: SymbolRef| Method {
        name: cx.name(method),
        trait_name: index[method].parent.and_then(|id| Some(trait_of(SymbolRef { id, ..method })?.code)),
        summary: index[method].doc.as_deref().and_then(summary),
    };
    ClassFacts {
        supertraits: index[first].bases.iter().map(|base| trait_name(cx, first, base)).collect(),
        // An `impl` for any type with a trait is no implementation by that trait.
        traits: shown(index.impls_of(first))
            .filter(|_| index[first].form() != Form::Trait)
            .filter_map(implemented)
            .collect(),
        implementors: shown(index.implementors(first)).map(implementor).collect(),
        methods_elsewhere: shown(index.methods(first))
            .filter(|&it| it.file != cx.file && !index.parent(it).is_some_and(|block| index.is_blanket_impl(block)))
            .map(method)
            .collect(),
        ..facts
    }
}

/// A trait as written in an `impl` block or after a trait's name.
fn trait_name<'c>(cx: &Context<'c>, holder: SymbolRef, base: &Argument) -> Named<'c> {
    let symbol = cx.index.own_trait(holder.file, base).map(|own| cx.name(own));
    Named { code: cx.index.module(holder.file).quote(base.value), symbol }
}

fn members<'c>(cx: &Context<'c>, heading: &Heading, facts: &ClassFacts) -> Vec<Member<'c>> {
    let (index, module) = (cx.index, cx.module);
    let changers = grouped(facts.methods.iter().map(|method| cx.symbol(method.main)).flat_map(|method| {
        let changes = index.changes(method).iter().filter(|change| change.what == Changed::OwnAttribute);
        changes.map(move |change| (change.name.clone(), method))
    }));
    let member = |id: SymbolId| {
        let symbol = &module[id];
        let mutations = index.mutations_of(cx.symbol(id)).filter(|usage| cx.source.is_test || !usage.is_in_test);
        let others = mutations.filter_map(Use::user);
        let changed_by = changers.get(symbol.short_name()).into_iter().flatten().copied().chain(others).unique();
        let is_own = |changer: SymbolRef| {
            changer.file == cx.file && index[changer].parent.is_some_and(|block| heading.symbols.contains(&block))
        };
        Member {
            id,
            header: module.one_line(symbol.header).trim_end_matches(';').to_owned(),
            doc: symbol.doc.as_deref().map(|text| Doc::new(cx, Some(id), text)),
            gates: &symbol.gates()[symbol.parent.map_or(0, |parent| module[parent].gates().len())..],
            changed_by: changed_by.map(|changer| (cx.name(changer), is_own(changer))).collect(),
        }
    };
    let all = heading.symbols.iter().flat_map(|&id| module.members(id));
    all.filter(|&id| !module[id].kind.is_function()).map(member).collect()
}

pub fn trait_role<'c>(cx: &Context<'c>, method: SymbolRef) -> Option<TraitRole<'c>> {
    let (index, holder) = (cx.index, cx.symbol(cx.index[method].parent?));
    let namesake = |other: SymbolRef| Some(cx.name(index.files.member(other, index[method].short_name())?));
    match index[holder].form() {
        Form::Impl if !index[holder].bases.is_empty() => {
            let declared = index.own_traits(holder).find_map(namesake);
            let part_of = || TraitRole::PartOf(cx.module.one_line(index[holder].header));
            Some(declared.map_or_else(part_of, TraitRole::Implements))
        }
        Form::Trait => {
            let blocks = index.implementors(holder).into_iter().filter(|&block| cx.may_name(block));
            let has_body = !index.is_required(method);
            Some(TraitRole::Declares { has_body, implementations: blocks.filter_map(namesake).collect() })
        }
        _ => None,
    }
}

/// The functions whose errors `function` passes on with `?`.
pub fn failing_callees(cx: &Context, function: SymbolRef) -> Vec<SymbolRef> {
    let (index, module) = (cx.index, cx.module);
    let is_tried = |expr: ExprId| {
        let is_in_closure = module.enclosing_in_body(module[expr].block).any(|kind| *kind == BlockKind::Lambda);
        let outer = module[crate::index::rust::with_same_error(module, expr)].parent;
        !is_in_closure && outer.is_some_and(|outer| matches!(module[outer].kind, ExprKind::Try(_)))
    };
    let returns_result = index[function].annotation.is_some_and(|written| module.source(written).contains("Result"));
    let tried = index.uses_in(function).iter().filter(|usage| returns_result && is_tried(usage.expr));
    tried.map(|usage| usage.target).filter(|&callee| index[callee].kind.is_function()).unique().collect()
}

pub fn roles(cx: &Context, heading: &Heading, methods: &[Heading]) -> Vec<Role> {
    let (module, own) = (cx.module, &cx.module[heading.symbols[0]]);
    let is_newtype =
        own.form() == Form::Struct && module.members(heading.symbols[0]).map(|id| module[id].short_name()).eq(["0"]);
    let is_setter = |&&Heading { main, .. }: &&Heading| {
        let returned = module[main].annotation.map(|written| module.source(written).trim_start_matches("&mut "));
        returned.is_some_and(|name| name == "Self" || name == own.short_name())
            && module[main].receiver != Receiver::None
            && cx.index.changes(cx.symbol(main)).len() == 1
    };
    let is_builder = methods.iter().filter(is_setter).count() > 1;
    let blocks = heading.symbols.iter().filter(|&&id| module[id].form() == Form::Impl);
    let by_trait = blocks.flat_map(|&id| &module[id].bases).filter_map(|base| {
        let ExprKind::Type { path, .. } = module[base.value].kind else { return None };
        match cx.index.external(cx.file, path)?.trim_start_matches("core::").trim_start_matches("std::") {
            "Drop" | "ops::Drop" => Some(Role::Drop),
            "Iterator" | "iter::Iterator" => Some(Role::Iterator),
            "error::Error" => Some(Role::Error),
            _ => None,
        }
    });
    chain!(is_newtype.then_some(Role::Newtype), is_builder.then_some(Role::Builder), by_trait).collect()
}
