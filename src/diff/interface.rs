//! Changes to what a module offers.

use super::change::Change;
use super::change::ChangeKind::*;
use crate::facts::{Code, Declaration, Interface, Parameter};
use crate::markdown::{code, short_code};
use crate::model::{ParamKind, Receiver, SymbolKind, outer_name};
use crate::prelude::*;

pub fn module_changes(old: &Interface, new: &Interface) -> Vec<Change> {
    let (before, after, mut changes) = (&old.declarations, &new.declarations, Vec::new());
    let mut add =
        |kind, symbol: &Declaration, breaks, description| changes.push(Change::of(kind, symbol, breaks, description));
    // The members of a class that came or went are not listed.
    let is_outermost =
        |name: &str| outer_name(name).is_none_or(|class| before.contains_key(class) == after.contains_key(class));
    for (&name, was) in before {
        match after.get(name) {
            None if is_outermost(name) => add(Removed, was, true, format!("removed {} {}", was.noun(), code(name))),
            None => {}
            Some(is) => symbol_changes(was, is, new.language.conventions().is_checked)
                .into_iter()
                .for_each(|(breaks, text)| add(Changed, was, breaks, text)),
        }
    }
    for (&name, is) in after.iter().filter(|(name, _)| !before.contains_key(*name) && is_outermost(name)) {
        let mut decorators =
            outer_name(name).and_then(|class| after.get(class)).into_iter().flat_map(|class| &class.decorators);
        let is_required_field = is.kind == SymbolKind::Attribute
            && is.value.is_none()
            && decorators.any(|decorator| decorator.written.contains("dataclass"));
        let needs_arguments = is.name.ends_with(".__init__")
            && outer_name(name)
                .and_then(|class| before.get(class))
                .is_some_and(|it| it.bases.is_empty() && it.decorators.is_empty())
            && is.explicit_parameters().iter().any(|it| it.default.is_none() && !it.kind.is_variadic());
        add(Added, is, is_required_field || needs_arguments, format!("new {} {}", is.noun(), code(name)));
    }
    changes
}

/// Code without what a formatter may change.
pub fn without_style(code: &str) -> String {
    code.replace([' ', ','], "").replace('\'', "\"")
}

/// Each difference, with whether it can break a caller.
pub fn symbol_changes(was: &Declaration, is: &Declaration, are_types_checked: bool) -> Vec<(bool, String)> {
    let (name, mut changes, mut moves) = (code(is.name), Vec::new(), Vec::new());
    let mut compare = |breaks: bool, what: String, [before, after]: [String; 2]| {
        // Of long texts, a common start would be all that is shown.
        let common = before.char_indices().zip(after.chars()).take_while(|((_, a), b)| a == b).map(|((at, _), _)| at);
        let common = common.collect_vec();
        let start = if common.len() > 40 { common[common.len() - 20] } else { 0 };
        let shown = |text: &str| match text {
            "" => "none".to_owned(),
            _ => short_code(&(optional(start > 0, "…") + &text[start..]), 60),
        };
        if without_style(&before) != without_style(&after) {
            changes.push((breaks, format!("{what} {} → {}", shown(&before), shown(&after))));
        }
    };
    let both = |part: &dyn Fn(&Declaration) -> String| [was, is].map(part);
    let text = |code: &Option<Code>| code.iter().map(|code| &code.one_line).join("");
    let nature = |symbol: &Declaration| {
        optional(symbol.is_async, "async ")
            + if symbol.kind == SymbolKind::Constant { "variable" } else { symbol.noun() }
    };
    let needs_instance = was.receiver == Receiver::None && is.receiver == Receiver::Instance;
    let type_noun = if is.kind.is_function() { "return type" } else { "type" };
    compare(was.kind.is_definition() && is.kind.is_definition(), format!("kind of {name}"), both(&nature));
    let decorators = both(&|symbol| symbol.decorators.iter().map(|code| &code.one_line).join(", "));
    compare(needs_instance, format!("decorators of {name}"), decorators);
    let bases = both(&|symbol| symbol.bases.iter().map(|base| &base.code.one_line).join(", "));
    compare(false, format!("bases of {name}"), bases);
    compare(are_types_checked, format!("{type_noun} of {name}"), both(&|symbol| text(&symbol.annotation)));
    let visibilities = both(&|symbol| symbol.visibility.to_owned());
    compare(was.is_public && !is.is_public, format!("visibility of {name}"), visibilities);
    compare(false, format!("value of {name}"), both(&|symbol| text(&symbol.value)));

    let (old, new) = (was.explicit_parameters(), is.explicit_parameters());
    // A parameter that callers cannot name is known by its position.
    let key = |all: &[Parameter], at: usize| match all[at].kind {
        ParamKind::VarPositional => "*".to_owned(),
        ParamKind::VarKeyword => "**".to_owned(),
        _ => all[at].name.to_owned(),
    };
    let is_unnamed = |param: &Parameter| are_types_checked || param.kind == ParamKind::PositionalOnly;
    let is_renamed = |at: usize| {
        old.get(at).is_some_and(is_unnamed)
            && at < new.len()
            && new.iter().all(|it| it.name != old[at].name)
            && old.iter().all(|it| it.name != new[at].name)
    };
    let is_same = |was: usize, is: usize| key(old, was) == key(new, is) || (was == is && is_renamed(is));
    for (position, before) in old.iter().enumerate() {
        let param = code(&before.starred_name());
        let Some((moved_to, after)) = new.iter().enumerate().find(|(at, _)| is_same(position, *at)) else {
            moves.push((true, format!("removed parameter {param} from {name}")));
            continue;
        };
        let (defaults, types) = ([&before.default, &after.default], [&before.annotation, &after.annotation]);
        compare(after.default.is_none(), format!("default of {param} on {name}"), defaults.map(text));
        compare(are_types_checked, format!("type of {param} on {name}"), types.map(text));
        let (breaks, change) = match (before.kind == after.kind, after.kind) {
            (false, ParamKind::KeywordOnly) => (true, "is now keyword-only"),
            (false, ParamKind::PositionalOnly) => (true, "is now positional-only"),
            (false, _) => (false, "can now be given by position or keyword"),
            (_, ParamKind::Positional | ParamKind::PositionalOnly) if moved_to != position => {
                (true, &*format!("moved from position {} to {}", position + 1, moved_to + 1))
            }
            _ => continue,
        };
        moves.push((breaks, format!("parameter {param} of {name} {change}")));
    }
    let added =
        new.iter().enumerate().filter(|(at, _)| !(0..old.len()).any(|was| is_same(was, *at))).map(|(_, param)| param);
    let added = added.map(|param| {
        let is_required = param.default.is_none() && !param.kind.is_variadic();
        (is_required, format!("new parameter {} on {name}", code(&param.starred_name())))
    });
    added.chain(moves).chain(changes).collect()
}
